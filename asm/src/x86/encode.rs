//! Encodes an instruction in one of its forms.

use super::REX;
use super::form::{self, Class, Form, Role, Scheme, Slot};
use super::instruction::{Instruction, Memory, Operand, Rounding, Wish};
use super::registers::{IP, Register};
use crate::expression::{Expr, Modifier};
use crate::fixups::Usage;

pub const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65];
const MANDATORY_PREFIXES: [u8; 4] = [0, 0x66, 0xf3, 0xf2];
const FWAIT: u8 = 0x9b;
const MOV_LOAD: u16 = 0x8b;
/// In ModRM: a byte with the index follows. In that byte: there is no index.
const INDEXED: u8 = 4;
/// In either: there is no base register, and in ModRM the address counts from the instruction's end.
const NO_BASE: u8 = 5;

/// A field whose value is not known yet.
#[derive(Clone, Copy)]
pub struct Open {
    pub at: u8,
    pub size: u8,
    pub usage: Usage,
    pub value: Expr,
}

#[derive(Clone, Copy, Default)]
pub struct Encoded {
    bytes: [u8; 32],
    len: u8,
    pub open: [Option<Open>; 2],
}

impl Encoded {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    fn push(&mut self, byte: u8) {
        self.bytes[usize::from(self.len)] = byte;
        self.len += 1;
    }

    fn extend(&mut self, bytes: impl IntoIterator<Item = u8>) {
        bytes.into_iter().for_each(|byte| self.push(byte));
    }

    fn field(&mut self, size: u8, usage: Usage, value: Expr) {
        let known = value.constant().filter(|_| usage != Usage::Branch);
        if known.is_none() {
            self.open[usize::from(self.open[0].is_some())] = Some(Open { at: self.len, size, usage, value });
        }
        self.extend(known.unwrap_or(0).to_le_bytes().into_iter().take(size.into()));
    }
}

/// The operands, by where they go.
#[derive(Default)]
struct Fields {
    reg: Option<u8>,
    rm: Option<u8>,
    memory: Option<(Memory, Role)>,
    vvvv: u8,
    in_opcode: u8,
    last_byte: Option<u8>,
    segment: u8,
    is_short: bool,
    needs_rex: bool,
    forbids_rex: bool,
}

impl Fields {
    fn of(form: &Form, instruction: &Instruction) -> Fields {
        let mut fields = Fields {
            reg: form.reg,
            rm: form.rm,
            is_short: form.has(form::SHORT_ADDRESS),
            ..Fields::default()
        };
        for (Slot(_, role), operand) in form.slots().zip(instruction.operands()) {
            match (*operand, role) {
                (Operand::Register(register), _) => fields.add_register(register, role),
                (Operand::Memory(memory), _) => fields.add_memory(memory, role),
                (Operand::Immediate(value), Role::Nibble) => {
                    *fields.last_byte.get_or_insert(0) |= value.number as u8
                }
                (Operand::Immediate(_), _) => {}
            }
        }
        fields
    }

    fn add_register(&mut self, Register { class, number, is_high }: Register, role: Role) {
        self.needs_rex |= class == Class::Byte && number >= 4 && !is_high;
        self.forbids_rex |= is_high;
        match role {
            Role::Reg => self.reg = Some(number),
            Role::Rm | Role::RmOrMemory => self.rm = Some(number),
            Role::Vvvv => self.vvvv = number,
            Role::InOpcode => self.in_opcode = number,
            Role::InImmediate => self.last_byte = Some(number << 4),
            _ => {}
        }
    }

    fn add_memory(&mut self, memory: Memory, role: Role) {
        let usual = match (role, memory.base) {
            (Role::Implied(7), _) => 0,
            (_, Some(Register { number: 4 | 5, .. })) => 2,
            _ => 3,
        };
        if let Some(segment) = memory.segment.filter(|&it| it != usual) {
            self.segment = SEGMENT_PREFIXES[usize::from(segment)];
        }
        self.is_short |= memory.is_short();
        if !matches!(role, Role::Implied(_) | Role::Absolute | Role::Branch(_)) {
            self.memory = Some((memory, role));
        }
    }

    /// The bits R, X and B of a prefix.
    fn extensions(&self) -> u8 {
        let number = |register: Option<Register>| register.map_or(0, |it| it.number);
        let (index, base) = match self.memory {
            Some((memory, _)) => (number(memory.index), number(memory.base)),
            None => (self.rm.unwrap_or(0) >> 1, self.rm.unwrap_or(self.in_opcode)),
        };
        (self.reg.unwrap_or(0) & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3
    }
}

/// Gives nothing if its registers cannot be encoded together.
pub fn encode(form: &Form, instruction: &Instruction) -> Option<Encoded> {
    let (fields, mut out) = (Fields::of(form, instruction), Encoded::default());
    legacy_prefixes(&mut out, form, instruction, &fields);
    match form.scheme {
        Scheme::Legacy | Scheme::Now => escape(&mut out, form, instruction, &fields)?,
        Scheme::Vex | Scheme::Xop => vex(&mut out, form, instruction, &fields),
        Scheme::Evex => evex(&mut out, form, instruction, &fields),
    }
    out.extend(form.has(form::TWO_OPCODE_BYTES).then_some((form.opcode >> 8) as u8));
    out.extend((form.scheme != Scheme::Now).then_some(form.opcode as u8 + (fields.in_opcode & 7)));
    let reg = (fields.reg.unwrap_or(0) & 7) << 3;
    match (fields.memory, fields.rm) {
        (Some((memory, role)), _) => address(&mut out, reg, (memory, role), form, instruction),
        (None, Some(rm)) => out.push(0xc0 | reg | rm & 7),
        (None, None) => {}
    }
    for (Slot(class, role), operand) in form.slots().zip(instruction.operands()) {
        match (*operand, role) {
            (Operand::Immediate(value), Role::Immediate(size)) => {
                out.field(size, if class.bytes() == Some(size) { Usage::Data } else { Usage::Signed }, value)
            }
            (Operand::Memory(memory), Role::Absolute) => out.field(8, Usage::Data, memory.displacement),
            (Operand::Memory(memory), Role::Branch(size)) => {
                out.field(size, Usage::Branch, memory.displacement)
            }
            _ => {}
        }
    }
    out.extend(fields.last_byte.or((form.scheme == Scheme::Now).then_some(form.opcode as u8)));
    for open in out.open.iter_mut().flatten().filter(|it| !matches!(it.usage, Usage::Data | Usage::Signed)) {
        open.value = open.value.plus(i64::from(open.at) - i64::from(out.len));
    }
    Some(out)
}

fn legacy_prefixes(out: &mut Encoded, form: &Form, instruction: &Instruction, fields: &Fields) {
    let mut prefixes = instruction.prefixes;
    let mandatory =
        if form.scheme == Scheme::Legacy { MANDATORY_PREFIXES[usize::from(form.prefix)] } else { 0 };
    out.extend(form.has(form::WAITS).then_some(FWAIT));
    if fields.segment != 0 {
        out.extend(Some(std::mem::replace(&mut prefixes.segment, fields.segment)).filter(|&it| it != 0));
    }
    prefixes.address |= if fields.is_short { 0x67 } else { 0 };
    prefixes.data |= if form.has(form::WORD) { 0x66 } else { 0 };
    prefixes.repeat = if prefixes.repeat == mandatory { 0 } else { prefixes.repeat };
    out.extend(prefixes.bytes().chain((mandatory != 0).then_some(mandatory)));
}

fn escape(out: &mut Encoded, form: &Form, instruction: &Instruction, fields: &Fields) -> Option<()> {
    let rex = instruction.prefixes.rex | u8::from(form.has(form::W)) << 3 | fields.extensions();
    if rex != 0 || fields.needs_rex {
        (!fields.forbids_rex).then(|| out.push(REX | rex))?;
    }
    let escapes: [&[u8]; 4] = [&[], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]];
    out.extend(
        if form.scheme == Scheme::Now { &[0x0f, 0x0f] } else { escapes[usize::from(form.map)] }
            .iter()
            .copied(),
    );
    Some(())
}

fn vex(out: &mut Encoded, form: &Form, instruction: &Instruction, fields: &Fields) {
    let (extensions, last) = (fields.extensions(), (!fields.vvvv & 15) << 3 | form.length << 2 | form.prefix);
    if form.map == 1 && extensions & 3 == 0 && !form.has(form::W) && instruction.wish != Wish::LongVex {
        return out.extend([0xc5, (!extensions & 4) << 5 | last]);
    }
    let first = if form.scheme == Scheme::Xop { 0x8f } else { 0xc4 };
    out.extend([first, !extensions << 5 | form.map, u8::from(form.has(form::W)) << 7 | last]);
}

fn evex(out: &mut Encoded, form: &Form, instruction: &Instruction, fields: &Fields) {
    let index = fields.memory.and_then(|it| it.0.index).map_or(0, |it| it.number);
    let (length, is_special) = match instruction.rounding {
        Some(Rounding::Toward(way)) => (way, true),
        Some(Rounding::Unchanged) => (0, true),
        None => (form.length, instruction.broadcast.is_some()),
    };
    out.extend([
        0x62,
        !fields.extensions() << 5 | !fields.reg.unwrap_or(0) & 16 | form.map,
        u8::from(form.has(form::W)) << 7 | (!fields.vvvv & 15) << 3 | 4 | form.prefix,
        u8::from(instruction.zeroes) << 7
            | length << 5
            | u8::from(is_special) << 4
            | (!(fields.vvvv | index) & 16) >> 1
            | instruction.mask,
    ]);
}

/// Writes ModRM, which has `reg` in it, and what follows that.
fn address(
    out: &mut Encoded,
    reg: u8,
    (memory, role): (Memory, Role),
    form: &Form,
    instruction: &Instruction,
) {
    let Memory { base, index, shift, displacement, .. } = memory;
    let sib = shift << 6 | index.map_or(INDEXED, |it| it.number & 7) << 3;
    let wraps = memory.is_short() || (form.opcode, form.size, form.map) == (0x8d, 4, 0);
    let usage = if wraps { Usage::Data } else { Usage::Signed };
    let base = match base.map(|it| it.number) {
        Some(IP) => {
            out.push(reg | NO_BASE);
            let is_load = (form.scheme, form.map, form.opcode, form.size) == (Scheme::Legacy, 0, MOV_LOAD, 8);
            return out.field(4, if is_load { Usage::Load } else { Usage::Relative }, displacement);
        }
        None => {
            out.extend([reg | INDEXED, sib | NO_BASE]);
            return out.field(4, usage, displacement);
        }
        Some(number) => number & 7,
    };
    let scale = match form.scheme {
        Scheme::Evex if instruction.broadcast.is_some() => form.broadcast,
        Scheme::Evex => form.scale,
        _ => 1,
    };
    let known = displacement.constant().map(|it| it as i32).filter(|_| instruction.displacement_size != 4);
    let short =
        known.filter(|it| it % i32::from(scale) == 0).and_then(|it| i8::try_from(it / i32::from(scale)).ok());
    // This one marks the instruction, and is no part of the address.
    let is_mark = displacement.modifier == Modifier::TlsCall;
    let mode = match short {
        _ if is_mark => 0,
        Some(0) if base != NO_BASE && instruction.displacement_size == 0 => 0,
        Some(_) => 1,
        None => 2,
    };
    let has_sib = index.is_some() || base == INDEXED || role == Role::IndexedMemory;
    out.push(mode << 6 | reg | if has_sib { INDEXED } else { base });
    out.extend(has_sib.then_some(sib | base));
    match mode {
        0 if is_mark => out.open[0] = Some(Open { at: 0, size: 0, usage: Usage::Data, value: displacement }),
        0 => {}
        1 => out.extend(short.map(|it| it as u8)),
        _ => out.field(4, usage, displacement),
    }
}
