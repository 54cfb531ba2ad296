//! Reads each of iced-x86's encodings for 64-bit code as a `Form`.

use iced_x86::{
    Code, CpuidFeature, EncodingKind, MandatoryPrefix, OpCodeInfo, OpCodeOperandKind, OpCodeTableKind,
};

use crate::form::{self, Class, Form, Role, Scheme, Slot};

/// These do the same whatever size their general register is said to have, and so does their form for AVX.
const SIZELESS: &[&str] = &[
    "movmskps",
    "movmskpd",
    "pmovmskb",
    "pextrb",
    "pextrw",
    "pinsrb",
    "pinsrw",
    "extractps",
    "lldt",
    "ltr",
    "lmsw",
    "verr",
    "verw",
];

pub struct Table {
    pub forms: Vec<Form>,
    /// Intel's name for each form.
    pub names: Vec<String>,
    pub slots: Vec<Slot>,
}

impl Table {
    pub fn read() -> Table {
        let mut table =
            Table { forms: Vec::new(), names: Vec::new(), slots: vec![Slot(Class::Byte, Role::One)] };
        for code in Code::values() {
            let (info, name) = (code.op_code(), format!("{:?}", code.mnemonic()).to_lowercase());
            let is_current = info.decoder_option() == 0 || name.starts_with("bnd");
            // Processors differ on what this one reads.
            let is_current = is_current && code != Code::Movsxd_r16_rm16;
            if info.is_instruction() && info.mode64() && is_current && !info.is_reserved_nop() {
                table.add(info, name);
            }
        }
        table
    }

    pub fn slots_of(&self, form: u16) -> impl Iterator<Item = Slot> {
        self.forms[usize::from(form)]
            .slots
            .into_iter()
            .take_while(|&it| it != 0)
            .map(|it| self.slots[usize::from(it)])
    }

    fn add(&mut self, info: &OpCodeInfo, name: String) -> Option<()> {
        // Nobody writes where a masked move stores.
        let written = info.op_kinds().iter().filter(|&&kind| kind != OpCodeOperandKind::seg_rDI);
        let slots: Vec<Slot> = written.map(|&kind| slot(kind)).collect::<Option<_>>()?;
        let mut numbers = [0; 5];
        for (number, slot) in numbers.iter_mut().zip(&slots) {
            if !self.slots[1..].contains(slot) {
                self.slots.push(*slot);
            }
            *number = self.slots.iter().rposition(|known| known == slot)? as u8;
        }
        let tuple = format!("{:?}", info.tuple_type());
        let size = suffix_size(info, &name, &slots);
        self.forms.push(Form {
            slots: numbers,
            scheme: scheme(info)?,
            prefix: [MandatoryPrefix::P66, MandatoryPrefix::PF3, MandatoryPrefix::PF2]
                .iter()
                .position(|&it| it == info.mandatory_prefix())
                .map_or(0, |at| at as u8 + 1),
            map: map(info.table())?,
            opcode: info.op_code() as u16,
            reg: u8::try_from(info.group_index()).ok(),
            rm: u8::try_from(info.rm_group_index()).ok(),
            length: info.l() as u8,
            size,
            memory: info.memory_size().size() as u16,
            broadcast: if info.can_broadcast() { info.broadcast_memory_size().size() as u8 } else { 0 },
            scale: tuple[1..].split('b').next()?.parse().ok()?,
            flags: flags(info, &name, size),
        });
        self.names.push(name);
        Some(())
    }
}

fn scheme(info: &OpCodeInfo) -> Option<Scheme> {
    Some(match info.encoding() {
        EncodingKind::Legacy => Scheme::Legacy,
        EncodingKind::VEX => Scheme::Vex,
        EncodingKind::EVEX => Scheme::Evex,
        EncodingKind::XOP => Scheme::Xop,
        EncodingKind::D3NOW => Scheme::Now,
        _ => return None,
    })
}

fn map(table: OpCodeTableKind) -> Option<u8> {
    use OpCodeTableKind::*;
    let maps = [
        (Normal, 0),
        (T0F, 1),
        (T0F38, 2),
        (T0F3A, 3),
        (MAP5, 5),
        (MAP6, 6),
        (MAP8, 8),
        (MAP9, 9),
        (MAP10, 10),
    ];
    maps.into_iter().find(|it| it.0 == table).map(|it| it.1)
}

fn flags(info: &OpCodeInfo, name: &str, size: u8) -> u16 {
    use CpuidFeature::*;
    let needs =
        |features: &[CpuidFeature]| info.code().cpuid_features().iter().any(|it| features.contains(it));
    let is_wide =
        info.encoding() == EncodingKind::Legacy && info.operand_size() == 64 && !info.default_op_size64();
    let is_x87 = info.table() == OpCodeTableKind::Normal && name.starts_with('f');
    let ignores_size = [name, name.trim_start_matches('v')].iter().any(|it| SIZELESS.contains(it))
        || name == "mov" && info.op0_kind() == OpCodeOperandKind::seg_reg;
    let flags = [
        (form::W, (info.w() == 1 || is_wide) && !ignores_size),
        (form::WORD, info.operand_size() == 16 && !ignores_size),
        (form::SHORT_ADDRESS, info.address_size() == 32),
        (form::WAITS, info.fwait()),
        (form::TWO_OPCODE_BYTES, info.op_code_len() == 2),
        (form::MASKS, info.can_use_op_mask_register()),
        (form::NEEDS_MASK, info.require_op_mask_register()),
        (form::ZEROES, info.can_use_zeroing_masking()),
        (form::ROUNDS, info.can_use_rounding_control()),
        (form::SUPPRESSES, info.can_suppress_all_exceptions()),
        (form::USUAL_SIZE, info.default_op_size64() || size == 4 && !is_x87 && !name.starts_with("mov")),
        (form::LATE_VEX, needs(&[AVX_VNNI, AVX_IFMA, AVX_NE_CONVERT])),
        (form::X87, is_x87),
    ];
    flags.into_iter().filter(|it| it.1).fold(0, |all, it| all | it.0)
}

/// The size that AT&T's suffix gives. That is mostly the operation's, but for some the source's.
fn suffix_size(info: &OpCodeInfo, name: &str, slots: &[Slot]) -> u8 {
    let size = |slot: &Slot| match slot {
        Slot(Class::Word, Role::Fixed(2)) => None,
        Slot(
            class,
            Role::Reg | Role::Rm | Role::RmOrMemory | Role::Vvvv | Role::InOpcode | Role::Fixed(_),
        ) => class.bytes(),
        Slot(_, Role::Implied(_)) => Some(info.memory_size().size() as u8),
        _ => None,
    };
    match name {
        "crc32" | "movsx" | "movzx" | "movsxd" => size(&slots[1]).unwrap_or(0),
        "sysret" | "sysexit" => 4,
        _ if name.contains("pcmpestr") => 4 << u8::from(name.ends_with("64")),
        _ if info.operand_size() != 0 => (info.operand_size() / 8) as u8,
        _ => slots.iter().find_map(size).unwrap_or(0),
    }
}

/// The names of most kinds say what they are, as `r32_or_mem` does. Gives nothing for those of 16-bit code.
fn slot(kind: OpCodeOperandKind) -> Option<Slot> {
    use {Class::*, Role::*};
    let name = format!("{kind:?}");
    let (class, role) = match name.as_str() {
        "mem" | "mem_mpx" | "mem_mib" => (Byte, Memory),
        "sibmem" => (Byte, IndexedMemory),
        "mem_offs" => (Byte, Absolute),
        "mem_vsib32x" | "mem_vsib64x" => (Xmm, Gathered),
        "mem_vsib32y" | "mem_vsib64y" => (Ymm, Gathered),
        "mem_vsib32z" | "mem_vsib64z" => (Zmm, Gathered),
        "fs" => (Segment, Fixed(4)),
        "gs" => (Segment, Fixed(5)),
        "al" => (Byte, Fixed(0)),
        "cl" => (Byte, Fixed(1)),
        "ax" => (Word, Fixed(0)),
        "dx" => (Word, Fixed(2)),
        "eax" => (Long, Fixed(0)),
        "rax" => (Quad, Fixed(0)),
        "st0" => (Stack, Fixed(0)),
        "imm4_m2z" => (Byte, Nibble),
        "imm8_const_1" => (Byte, One),
        "imm8" => (Byte, Immediate(1)),
        "imm8sex16" => (Word, Immediate(1)),
        "imm8sex32" => (Long, Immediate(1)),
        "imm8sex64" => (Quad, Immediate(1)),
        "imm16" => (Word, Immediate(2)),
        "imm32" => (Long, Immediate(4)),
        "imm32sex64" => (Quad, Immediate(4)),
        "imm64" => (Quad, Immediate(8)),
        "seg_rSI" => (Byte, Implied(6)),
        "es_rDI" => (Byte, Implied(7)),
        "seg_rBX_al" => (Byte, Implied(3)),
        "br64_1" => (Byte, Branch(1)),
        "br64_4" | "xbegin_4" => (Byte, Branch(4)),
        _ => return register_slot(&name),
    };
    Some(Slot(class, role))
}

fn register_slot(name: &str) -> Option<Slot> {
    use {Class::*, Role::*};
    let (class, role) = name.split_once('_')?;
    let classes = [
        ("r8", Byte),
        ("r16", Word),
        ("r32", Long),
        ("r64", Quad),
        ("seg", Segment),
        ("cr", Control),
        ("dr", Debug),
        ("sti", Stack),
        ("mm", Mmx),
        ("xmm", Xmm),
        ("xmmp3", Xmm),
        ("ymm", Ymm),
        ("zmm", Zmm),
        ("zmmp3", Zmm),
        ("k", Mask),
        ("kp1", Mask),
        ("bnd", Bound),
        ("tmm", Tile),
    ];
    let role = match role {
        "reg" | "reg_mem" => Reg,
        "rm" => Rm,
        "or_mem" | "or_mem_mpx" => RmOrMemory,
        "vvvv" => Vvvv,
        "opcode" => InOpcode,
        "is4" | "is5" => InImmediate,
        _ => return None,
    };
    Some(Slot(classes.into_iter().find(|it| it.0 == class)?.1, role))
}
