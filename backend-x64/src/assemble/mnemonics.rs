//! The table of instructions: from a mnemonic to its family of forms and its opcode.

use crate::encode::{Opcode, Size};

/// Instructions that take the same kinds of operands. A `u8` after an opcode is the opcode's extension.
#[derive(Clone, Copy, Debug)]
pub enum Family {
    /// No operands.
    Fixed(&'static [u8]),
    Branch(Branch),
    Integer(Integer),
    /// One operand, in memory, whose size the mnemonic implies.
    InMemory(Opcode, Size, u8),
    /// An x87 instruction on a place of the stack, and the place that is meant if none is given.
    OnStack([u8; 2], Option<u8>),
    /// SSE, or with `is_vex` its AVX form.
    Vector {
        form: Vector,
        opcode: Opcode,
        is_vex: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Branch {
    Call,
    Jump,
    If(u8),
    /// It has no long form.
    Short(u8),
}

/// The families that take a size suffix.
#[derive(Clone, Copy, Debug)]
pub enum Integer {
    Arithmetic(u8),
    Test,
    Move,
    MoveAbsolute,
    /// Sign or zero extension from the size.
    Extend(Opcode, Option<Size>),
    LoadAddress,
    Exchange,
    Unary(Opcode, u8),
    Multiply,
    Shift(u8),
    DoubleShift(u8),
    BitTest(u8),
    ToRegister(Opcode),
    FromRegister(Opcode),
    Checksum,
    Set(u8),
    ByteSwap,
    Random(u8),
    Push,
    Pop,
    Return,
    Interrupt,
    Nop,
    String(u8),
    /// A VEX instruction of the form `source, second, destination`.
    ThreeOperands(Opcode),
    /// A VEX instruction of the form `count, source, destination`.
    ByCount(Opcode),
    RotateByConstant,
}

#[derive(Clone, Copy, Debug)]
pub enum Vector {
    /// The opcode loads, and this one stores.
    Move(u8),
    /// `movd` and `movq`.
    MoveScalar(Size),
    Unary,
    Binary,
    UnaryWithConstant,
    BinaryWithConstant,
    /// By a constant, with this extension.
    Shift(u8),
    /// The sign bits, to a general register.
    Mask,
    Broadcast,
}

pub fn prefix(mnemonic: &str) -> Option<u8> {
    match mnemonic {
        "lock" => Some(0xf0),
        "repne" | "repnz" => Some(0xf2),
        "rep" | "repe" | "repz" => Some(0xf3),
        _ => None,
    }
}

/// The family, and the size that a suffix gives.
pub fn look_up(mnemonic: &str) -> Option<(Family, Option<Size>)> {
    let unsuffixed = (integer(mnemonic).map(Family::Integer))
        .or_else(|| fixed(mnemonic).map(Family::Fixed))
        .or_else(|| branch(mnemonic).map(Family::Branch))
        .or_else(|| in_memory(mnemonic))
        .or_else(|| on_stack(mnemonic))
        .or_else(|| vector_family(mnemonic));
    if let Some(family) = unsuffixed {
        return Some((family, None));
    }
    let (stem, suffix) = mnemonic.split_at_checked(mnemonic.len().checked_sub(1)?)?;
    let size = match suffix {
        "b" => Size::Byte,
        "w" => Size::Word,
        "l" => Size::Long,
        "q" => Size::Quad,
        _ => return None,
    };
    let family = match (stem, size) {
        ("call" | "jmp", Size::Quad) => Family::Branch(branch(stem)?),
        // On these, GNU as takes a suffix for the size of the source.
        ("movzx" | "movsx" | "movsxd", _) => return None,
        _ => Family::Integer(extension(stem).or_else(|| integer(stem))?),
    };
    Some((family, Some(size)))
}

fn condition(name: &str) -> Option<u8> {
    let (negated, name) = name.strip_prefix('n').map_or((0, name), |rest| (1, rest));
    let code = match name {
        "o" => 0,
        "b" | "c" => 2,
        "ae" => 3,
        "e" | "z" => 4,
        "be" => 6,
        "a" => 7,
        "s" => 8,
        "p" | "pe" => 10,
        "po" => 11,
        "l" => 12,
        "ge" => 13,
        "le" => 14,
        "g" => 15,
        _ => return None,
    };
    Some(code ^ negated)
}

fn branch(mnemonic: &str) -> Option<Branch> {
    Some(match mnemonic {
        "call" => Branch::Call,
        "jmp" => Branch::Jump,
        "loop" => Branch::Short(0xe2),
        "jrcxz" => Branch::Short(0xe3),
        _ => Branch::If(condition(mnemonic.strip_prefix('j')?)?),
    })
}

/// These stems need a suffix: `movsb` alone is a string instruction.
fn extension(stem: &str) -> Option<Integer> {
    let (opcode, from) = match stem {
        "movzb" => (0xb7, Size::Byte),
        "movzw" => (0xb7, Size::Word),
        "movsb" => (0xbf, Size::Byte),
        "movsw" => (0xbf, Size::Word),
        "movsl" => (0xbf, Size::Long),
        _ => return None,
    };
    Some(Integer::Extend(Opcode::two(opcode), Some(from)))
}

const fn in_0f38(prefix: u8, byte: u8) -> Opcode {
    Opcode::two(byte).in_map(2).prefixed(prefix)
}

fn integer(mnemonic: &str) -> Option<Integer> {
    use Integer::*;
    let (one, two) = (Opcode::one, Opcode::two);
    Some(match mnemonic {
        "add" => Arithmetic(0),
        "or" => Arithmetic(1),
        "adc" => Arithmetic(2),
        "sbb" => Arithmetic(3),
        "and" => Arithmetic(4),
        "sub" => Arithmetic(5),
        "xor" => Arithmetic(6),
        "cmp" => Arithmetic(7),
        "test" => Test,
        "mov" => Move,
        "movabs" => MoveAbsolute,
        "movzx" => Extend(two(0xb7), None),
        "movsx" => Extend(two(0xbf), None),
        "movsxd" => Extend(two(0xbf), Some(Size::Long)),
        "lea" => LoadAddress,
        "xchg" => Exchange,
        "inc" => Unary(one(0xff), 0),
        "dec" => Unary(one(0xff), 1),
        "not" => Unary(one(0xf7), 2),
        "neg" => Unary(one(0xf7), 3),
        "mul" => Unary(one(0xf7), 4),
        "div" => Unary(one(0xf7), 6),
        "idiv" => Unary(one(0xf7), 7),
        "imul" => Multiply,
        "rol" => Shift(0),
        "ror" => Shift(1),
        "rcl" => Shift(2),
        "rcr" => Shift(3),
        "shl" | "sal" => Shift(4),
        "shr" => Shift(5),
        "sar" => Shift(7),
        "shld" => DoubleShift(0xa4),
        "shrd" => DoubleShift(0xac),
        "bt" => BitTest(4),
        "bts" => BitTest(5),
        "btr" => BitTest(6),
        "btc" => BitTest(7),
        "bsf" => ToRegister(two(0xbc)),
        "bsr" => ToRegister(two(0xbd)),
        "popcnt" => ToRegister(two(0xb8).prefixed(0xf3)),
        "tzcnt" => ToRegister(two(0xbc).prefixed(0xf3)),
        "lzcnt" => ToRegister(two(0xbd).prefixed(0xf3)),
        "adcx" => ToRegister(in_0f38(0x66, 0xf6)),
        "adox" => ToRegister(in_0f38(0xf3, 0xf6)),
        "xadd" => FromRegister(two(0xc1)),
        "cmpxchg" => FromRegister(two(0xb1)),
        "crc32" => Checksum,
        "bswap" => ByteSwap,
        "rdrand" => Random(6),
        "rdseed" => Random(7),
        "push" => Push,
        "pop" => Pop,
        "ret" => Return,
        "int" => Interrupt,
        "nop" => Nop,
        "movs" => String(0xa5),
        "cmps" => String(0xa7),
        "stos" => String(0xab),
        "lods" => String(0xad),
        "scas" => String(0xaf),
        "andn" => ThreeOperands(in_0f38(0, 0xf2)),
        "mulx" => ThreeOperands(in_0f38(0xf2, 0xf6)),
        "pdep" => ThreeOperands(in_0f38(0xf2, 0xf5)),
        "pext" => ThreeOperands(in_0f38(0xf3, 0xf5)),
        "bzhi" => ByCount(in_0f38(0, 0xf5)),
        "shlx" => ByCount(in_0f38(0x66, 0xf7)),
        "shrx" => ByCount(in_0f38(0xf2, 0xf7)),
        "sarx" => ByCount(in_0f38(0xf3, 0xf7)),
        "rorx" => RotateByConstant,
        _ => match mnemonic.strip_prefix("set") {
            Some(name) => Set(condition(name)?),
            None => ToRegister(two(0x40 + condition(mnemonic.strip_prefix("cmov")?)?)),
        },
    })
}

fn fixed(mnemonic: &str) -> Option<&'static [u8]> {
    Some(match mnemonic {
        "cbtw" | "cbw" => &[0x66, 0x98],
        "cwtl" | "cwde" => &[0x98],
        "cltq" | "cdqe" => &[0x48, 0x98],
        "cwtd" | "cwd" => &[0x66, 0x99],
        "cltd" | "cdq" => &[0x99],
        "cqto" | "cqo" => &[0x48, 0x99],
        "pushf" | "pushfq" => &[0x9c],
        "popf" | "popfq" => &[0x9d],
        "sahf" => &[0x9e],
        "lahf" => &[0x9f],
        "leave" | "leaveq" => &[0xc9],
        "int3" => &[0xcc],
        "hlt" => &[0xf4],
        "cmc" => &[0xf5],
        "clc" => &[0xf8],
        "stc" => &[0xf9],
        "cld" => &[0xfc],
        "std" => &[0xfd],
        "pause" => &[0xf3, 0x90],
        "endbr64" => &[0xf3, 0x0f, 0x1e, 0xfa],
        "xgetbv" => &[0x0f, 0x01, 0xd0],
        "rdtscp" => &[0x0f, 0x01, 0xf9],
        "syscall" => &[0x0f, 0x05],
        "ud2" => &[0x0f, 0x0b],
        "rdtsc" => &[0x0f, 0x31],
        "rdpmc" => &[0x0f, 0x33],
        "emms" => &[0x0f, 0x77],
        "cpuid" => &[0x0f, 0xa2],
        "lfence" => &[0x0f, 0xae, 0xe8],
        "mfence" => &[0x0f, 0xae, 0xf0],
        "sfence" => &[0x0f, 0xae, 0xf8],
        "vzeroupper" => &[0xc5, 0xf8, 0x77],
        "fwait" | "wait" => &[0x9b],
        "fnclex" => &[0xdb, 0xe2],
        "fninit" => &[0xdb, 0xe3],
        "fchs" => &[0xd9, 0xe0],
        "fabs" => &[0xd9, 0xe1],
        "fld1" => &[0xd9, 0xe8],
        "fldz" => &[0xd9, 0xee],
        "fprem1" => &[0xd9, 0xf5],
        "fprem" => &[0xd9, 0xf8],
        "fsqrt" => &[0xd9, 0xfa],
        "frndint" => &[0xd9, 0xfc],
        "fscale" => &[0xd9, 0xfd],
        _ => return None,
    })
}

/// `fnstsw`, which alone among these also takes a register.
pub const STORE_STATUS_WORD: (Opcode, u8) = (Opcode::one(0xdd), 7);

fn in_memory(mnemonic: &str) -> Option<Family> {
    let (one, two) = (Opcode::one, Opcode::two);
    let (opcode, extension) = match mnemonic {
        "prefetchnta" => (two(0x18), 0),
        "prefetcht0" => (two(0x18), 1),
        "prefetcht1" => (two(0x18), 2),
        "prefetcht2" => (two(0x18), 3),
        "prefetchw" => (two(0x0d), 1),
        "ldmxcsr" => (two(0xae), 2),
        "stmxcsr" => (two(0xae), 3),
        "clflush" => (two(0xae), 7),
        "cmpxchg8b" => (two(0xc7), 1),
        "cmpxchg16b" => return Some(Family::InMemory(two(0xc7), Size::Quad, 1)),
        "flds" => (one(0xd9), 0),
        "fldl" => (one(0xdd), 0),
        "fldt" => (one(0xdb), 5),
        "fstps" => (one(0xd9), 3),
        "fstpl" => (one(0xdd), 3),
        "fstpt" => (one(0xdb), 7),
        "fildl" => (one(0xdb), 0),
        "fildq" | "fildll" => (one(0xdf), 5),
        "fistpl" => (one(0xdb), 3),
        "fistpq" | "fistpll" => (one(0xdf), 7),
        "fldenv" => (one(0xd9), 4),
        "fldcw" => (one(0xd9), 5),
        "fnstenv" => (one(0xd9), 6),
        "fnstcw" => (one(0xd9), 7),
        "fnstsw" => STORE_STATUS_WORD,
        // The forms that wait are `fwait` and then the form that does not.
        "fstcw" => (one(0xd9).prefixed(0x9b), 7),
        _ => return None,
    };
    Some(Family::InMemory(opcode, Size::Long, extension))
}

fn on_stack(mnemonic: &str) -> Option<Family> {
    Some(match mnemonic {
        "fld" => Family::OnStack([0xd9, 0xc0], None),
        "fstp" => Family::OnStack([0xdd, 0xd8], None),
        "fxch" => Family::OnStack([0xd9, 0xc8], Some(1)),
        _ => return None,
    })
}

fn vector_family(mnemonic: &str) -> Option<Family> {
    let (is_vex, stem) = mnemonic.strip_prefix('v').map_or((false, mnemonic), |stem| (true, stem));
    // `movq` is `mov` with a suffix, until it turns out to have a vector register.
    if mnemonic == "movq" {
        return None;
    }
    let (form, opcode) = packed_integer(stem).or_else(|| floating(stem))?;
    (is_vex || !matches!(form, Vector::Broadcast)).then_some(Family::Vector { form, opcode, is_vex })
}

pub const MOVE_SCALAR: Opcode = Opcode::two(0x6e).prefixed(0x66);

fn packed_integer(stem: &str) -> Option<(Vector, Opcode)> {
    use Vector::*;
    let packed = |byte| Opcode::two(byte).prefixed(0x66);
    Some(match stem {
        "movdqa" => (Move(0x7f), packed(0x6f)),
        "movdqu" => (Move(0x7f), packed(0x6f).prefixed(0xf3)),
        "movd" => (MoveScalar(Size::Long), MOVE_SCALAR),
        "movq" => (MoveScalar(Size::Quad), MOVE_SCALAR),
        "pmovmskb" => (Mask, packed(0xd7)),
        "pshufd" => (UnaryWithConstant, packed(0x70)),
        "pshuflw" => (UnaryWithConstant, packed(0x70).prefixed(0xf2)),
        "palignr" => (BinaryWithConstant, packed(0x0f).in_map(3)),
        "pcmpistri" => (UnaryWithConstant, packed(0x63).in_map(3)),
        "pshufb" => (Binary, packed(0x00).in_map(2)),
        "ptest" => (Unary, packed(0x17).in_map(2)),
        "pbroadcastb" => (Broadcast, packed(0x78).in_map(2)),
        "pbroadcastd" => (Broadcast, packed(0x58).in_map(2)),
        "pbroadcastq" => (Broadcast, packed(0x59).in_map(2)),
        "psrld" => (Shift(2), packed(0x72)),
        "pslld" => (Shift(6), packed(0x72)),
        "psrlq" => (Shift(2), packed(0x73)),
        "psllq" => (Shift(6), packed(0x73)),
        "psrldq" => (Shift(3), packed(0x73)),
        "pslldq" => (Shift(7), packed(0x73)),
        _ => (Binary, packed(packed_binary(stem)?)),
    })
}

fn packed_binary(stem: &str) -> Option<u8> {
    Some(match stem {
        "punpcklbw" => 0x60,
        "punpcklwd" => 0x61,
        "punpckldq" => 0x62,
        "pcmpgtb" => 0x64,
        "punpcklqdq" => 0x6c,
        "pcmpeqb" => 0x74,
        "pcmpeqw" => 0x75,
        "pcmpeqd" => 0x76,
        "paddq" => 0xd4,
        "pminub" => 0xda,
        "pand" => 0xdb,
        "pmaxub" => 0xde,
        "pandn" => 0xdf,
        "por" => 0xeb,
        "pxor" => 0xef,
        "psubb" => 0xf8,
        "psubd" => 0xfa,
        "psubq" => 0xfb,
        "paddb" => 0xfc,
        "paddd" => 0xfe,
        _ => return None,
    })
}

/// The last two letters choose packed or scalar, and single or double, by a prefix.
fn floating(stem: &str) -> Option<(Vector, Opcode)> {
    let (operation, kind) = stem.split_at_checked(stem.len().checked_sub(2)?)?;
    let prefix = match kind {
        "ps" => 0,
        "pd" => 0x66,
        "ss" => 0xf3,
        "sd" => 0xf2,
        _ => return None,
    };
    let is_packed = kind.starts_with('p');
    let (form, byte) = match (operation, is_packed) {
        ("movu", true) | ("mov", false) => (Vector::Move(0x11), 0x10),
        ("mova", true) => (Vector::Move(0x29), 0x28),
        ("movmsk", true) => (Vector::Mask, 0x50),
        ("sqrt", true) => (Vector::Unary, 0x51),
        ("sqrt", false) => (Vector::Binary, 0x51),
        ("and", true) => (Vector::Binary, 0x54),
        ("or", true) => (Vector::Binary, 0x56),
        ("xor", true) => (Vector::Binary, 0x57),
        ("add", _) => (Vector::Binary, 0x58),
        ("mul", _) => (Vector::Binary, 0x59),
        ("sub", _) => (Vector::Binary, 0x5c),
        ("min", _) => (Vector::Binary, 0x5d),
        ("div", _) => (Vector::Binary, 0x5e),
        ("max", _) => (Vector::Binary, 0x5f),
        _ => return None,
    };
    Some((form, Opcode::two(byte).prefixed(prefix)))
}
