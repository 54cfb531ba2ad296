//! The x86-64 instruction format: prefixes, opcode, ModRM, SIB, displacement and immediate.
//!
//! Knows the format but no instructions. Always picks the shortest encoding of an address.

use codegen::{Reloc, RelocKind, Written};
use ir::Sym;

/// The size of an instruction's operands. `Word` adds the 0x66 prefix and `Quad` sets REX.W.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte,
    Word,
    Long,
    Quad,
}

impl Size {
    pub fn of_bytes(bytes: u32) -> Size {
        match bytes {
            1 => Size::Byte,
            2 => Size::Word,
            4 => Size::Long,
            _ => Size::Quad,
        }
    }

    pub fn bits(self) -> u32 {
        8 << self as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode {
    /// 0x66, 0xf2, 0xf3, or 0 for none.
    pub prefix: u8,
    /// 0 for one-byte opcodes, then 0f, 0f 38 and 0f 3a.
    pub map: u8,
    pub byte: u8,
    /// The flags below.
    pub traits: u8,
}

/// These operands name a byte register, and so need REX for `spl`..`dil`.
pub const BYTE_REG: u8 = 1;
pub const BYTE_RM: u8 = 2;
/// An SSE instruction, which has a VEX form too.
const SSE: u8 = 4;
/// One that also reads its result.
const UPDATES: u8 = 8;
/// On vectors of 32 bytes, which only the VEX form can name.
const WIDE_VECTORS: u8 = 16;

impl Opcode {
    pub const fn one(byte: u8) -> Opcode {
        Opcode { prefix: 0, map: 0, byte, traits: 0 }
    }

    /// `0f byte`.
    pub const fn two(byte: u8) -> Opcode {
        Opcode { prefix: 0, map: 1, byte, traits: 0 }
    }

    pub const fn in_map(self, map: u8) -> Opcode {
        Opcode { map, ..self }
    }

    pub const fn prefixed(self, prefix: u8) -> Opcode {
        Opcode { prefix, ..self }
    }

    pub const fn on_bytes(self, byte_operands: u8) -> Opcode {
        Opcode { traits: byte_operands, ..self }
    }

    pub const fn sse(self, updates: bool) -> Opcode {
        Opcode { traits: if updates { SSE | UPDATES } else { SSE }, ..self }
    }

    pub const fn widened_if(self, is_wide: bool) -> Opcode {
        Opcode { traits: if is_wide { self.traits | WIDE_VECTORS } else { self.traits }, ..self }
    }

    /// For the many pairs in which the byte form is one less than the form for other sizes.
    pub const fn sized(self, size: Size, byte_operands: u8) -> Opcode {
        match size {
            Size::Byte => Opcode { byte: self.byte - 1, traits: byte_operands, ..self },
            _ => self,
        }
    }
}

/// In an address, the absence of a base or an index.
pub const NO_REG: u8 = 0xff;
/// As a base: the address of the next instruction.
pub const RIP: u8 = 0xfe;

/// `base + (index << scale) + disp`, plus the address of `symbol` if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: u8,
    pub index: u8,
    pub scale: u8,
    pub disp: i32,
    pub symbol: Option<(RelocKind, Sym)>,
}

impl Address {
    pub fn at(base: u8, disp: i32) -> Address {
        Address { base, index: NO_REG, scale: 0, disp, symbol: None }
    }

    pub fn indexed(base: u8, index: u8, scale: u8, disp: i32) -> Address {
        Address { base, index, scale, disp, symbol: None }
    }

    pub fn of_symbol(base: u8, kind: RelocKind, sym: Sym, disp: i32) -> Address {
        Address { symbol: Some((kind, sym)), ..Address::at(base, disp) }
    }

    pub fn plus(self, offset: i32) -> Address {
        Address { disp: self.disp + offset, ..self }
    }
}

/// What the ModRM byte's second field names. Registers go by their numbers, 0 to 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    Reg(u8),
    Mem(Address),
}

/// An immediate: the low `len` bytes of `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imm {
    pub bits: i32,
    pub len: u8,
}

impl Imm {
    pub const NONE: Imm = Imm { bits: 0, len: 0 };

    pub fn byte(bits: i32) -> Imm {
        Imm { bits, len: 1 }
    }

    /// As wide as the operands, but at most four bytes.
    pub fn sized(size: Size, bits: i32) -> Imm {
        Imm { bits, len: (1 << size as u8).min(4) }
    }
}

#[inline]
pub fn fits_byte(value: i32) -> bool {
    value == i32::from(value as i8)
}

/// More than an instruction has, with four bytes to be written past its end.
const ROOM: usize = 32;

/// One instruction while it is put together, in the place where it stays. To copy it would stall the processor,
/// which cannot hand single bytes that were just stored to a wide load.
struct Draft<'a> {
    bytes: &'a mut [u8; ROOM],
    len: usize,
    /// Its offset in the code.
    start: usize,
    relocs: &'a mut Vec<Reloc>,
}

impl Draft<'_> {
    #[inline(always)]
    fn push_if(&mut self, wanted: bool, byte: u8) {
        self.bytes[self.len & 15] = byte;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline(always)]
    fn push_low_bytes(&mut self, bits: i32, len: u8) {
        let at = self.len & 15;
        self.bytes[at..at + 4].copy_from_slice(&bits.to_le_bytes());
        self.len += usize::from(len);
    }

    #[inline(always)]
    fn push_opcode(&mut self, opcode: Opcode, size: Size, rex: u8, forces_rex: bool) {
        let rex = rex | u8::from(size == Size::Quad) << 3;
        self.push_if(size == Size::Word, 0x66);
        self.push_if(opcode.prefix != 0, opcode.prefix);
        self.push_if((rex != 0) | forces_rex, 0x40 | rex);
        self.push_if(opcode.map != 0, 0x0f);
        self.push_if(opcode.map > 1, 0x34 + 2 * opcode.map);
        self.push(opcode.byte);
    }

    #[inline(always)]
    fn finish(&mut self, reg: u8, rm: Rm, imm: Imm) {
        match rm {
            Rm::Reg(number) => self.push(0xc0 | (reg & 7) << 3 | number & 7),
            Rm::Mem(address) => self.address((reg & 7) << 3, address, imm.len),
        }
        self.push_low_bytes(imm.bits, imm.len);
    }

    #[inline(always)]
    fn address(&mut self, reg_field: u8, address: Address, bytes_after: u8) {
        const USES_SIB: u8 = 4;
        const DISP_ONLY: u8 = 5;
        let Address { base, index, scale, disp, symbol } = address;
        let sib = scale << 6 | (if index == NO_REG { USES_SIB } else { index & 7 }) << 3;
        let mut disp_len = 4;
        if base == RIP {
            self.push(reg_field | DISP_ONLY);
        } else if base == NO_REG {
            self.push(reg_field | USES_SIB);
            self.push(sib | DISP_ONLY);
        } else {
            let short_len = u8::from((disp != 0) | (base & 7 == DISP_ONLY));
            disp_len = std::hint::select_unpredictable(symbol.is_none() & fits_byte(disp), short_len, 4);
            let needs_sib = (index != NO_REG) | (base & 7 == USES_SIB);
            self.push(disp_len.min(2) << 6 | reg_field | if needs_sib { USES_SIB } else { base & 7 });
            self.push_if(needs_sib, sib | base & 7);
        }
        let Some((kind, sym)) = symbol else { return self.push_low_bytes(disp, disp_len) };
        let addend = if base == RIP { disp - 4 - i32::from(bytes_after) } else { disp };
        let offset = (self.start + self.len) as u32;
        self.relocs.push(Reloc { offset, kind, sym, addend });
        self.push_low_bytes(0, 4);
    }
}

/// The R, X and B bits of a REX prefix.
#[inline(always)]
fn extensions(reg: u8, rm: &Rm) -> u8 {
    let high = |number: u8| u8::from(number & 0xf8 == 8);
    high(reg) << 2
        | match rm {
            Rm::Reg(number) => high(*number),
            Rm::Mem(address) => high(address.index) << 1 | high(address.base),
        }
}

#[derive(Default)]
pub struct Encoder(Written, VexTraits);

/// The instructions with any of these traits are written in their VEX form.
struct VexTraits(u8);

impl Default for VexTraits {
    fn default() -> VexTraits {
        VexTraits(WIDE_VECTORS)
    }
}

codegen::extends!(Encoder => Written);

impl Encoder {
    /// Some processors stall when the older form of SSE follows an instruction on 32 bytes.
    pub fn use_vex_for_sse(&mut self, uses: bool) {
        self.1 = VexTraits(if uses { WIDE_VECTORS | SSE } else { WIDE_VECTORS });
    }

    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Four bytes for the linker to fill.
    pub fn field(&mut self, kind: RelocKind, sym: Sym, addend: i32) {
        self.reloc(kind, sym, addend);
        self.raw(&[0; 4]);
    }

    /// An instruction with a ModRM byte. `reg` is a register, or the opcode's extension.
    #[inline]
    pub fn op(&mut self, opcode: Opcode, size: Size, reg: u8, rm: Rm) {
        self.op_imm(opcode, size, reg, rm, Imm::NONE);
    }

    pub fn op_imm(&mut self, opcode: Opcode, size: Size, reg: u8, rm: Rm, imm: Imm) {
        if opcode.traits & self.1.0 != 0 {
            return self.vex(
                opcode,
                size,
                [reg, if opcode.traits & UPDATES != 0 { reg } else { 0 }],
                rm,
                imm,
            );
        }
        let forces_rex = (opcode.traits & BYTE_REG != 0) & (reg >= 4)
            | (opcode.traits & BYTE_RM != 0) & matches!(rm, Rm::Reg(4..));
        self.write(|draft| {
            draft.push_opcode(opcode, size, extensions(reg, &rm), forces_rex);
            draft.finish(reg, rm, imm);
        });
    }

    /// An instruction whose opcode holds the register in its low bits.
    pub fn op_plus_reg(&mut self, opcode: Opcode, size: Size, reg: u8) {
        let with_reg = Opcode { byte: opcode.byte + (reg & 7), ..opcode };
        self.write(|draft| draft.push_opcode(with_reg, size, reg >> 3, opcode.traits != 0 && reg >= 4));
    }

    /// The VEX form of an instruction, with `second` as its extra register.
    pub fn vex(&mut self, opcode: Opcode, size: Size, [reg, second]: [u8; 2], rm: Rm, imm: Imm) {
        let implied_prefix = match opcode.prefix {
            0 => 0,
            0x66 => 1,
            0xf3 => 2,
            _ => 3,
        };
        let inverted = !extensions(reg, &rm) << 5;
        let tail = (!second & 15) << 3 | u8::from(opcode.traits & WIDE_VECTORS != 0) << 2 | implied_prefix;
        self.write(|draft| {
            if opcode.map == 1 && size != Size::Quad && inverted & 0x60 == 0x60 {
                draft.push(0xc5);
                draft.push(inverted & 0x80 | tail);
            } else {
                draft.push(0xc4);
                draft.push(inverted | opcode.map);
                draft.push(u8::from(size == Size::Quad) << 7 | tail);
            }
            draft.push(opcode.byte);
            draft.finish(reg, rm, imm);
        });
    }

    /// Makes room for any instruction and cuts off the excess, which beats a test for each byte.
    #[inline(always)]
    fn write(&mut self, build: impl FnOnce(&mut Draft)) {
        let Written { bytes, relocs } = &mut self.0;
        let start = bytes.len();
        bytes.extend_from_slice(&[0; ROOM]);
        let room = bytes.last_chunk_mut().expect("the room was just added");
        let mut draft = Draft { bytes: room, len: 0, start, relocs };
        build(&mut draft);
        let end = start + draft.len;
        bytes.truncate(end);
    }
}
