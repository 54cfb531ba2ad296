//! What the table of instructions is made of. The build script writes that table with these same types.

/// A kind of register, or the size to which an immediate is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Byte,
    Word,
    Long,
    Quad,
    Segment,
    Control,
    Debug,
    /// The x87's.
    Stack,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    Bound,
    Tile,
}

impl Class {
    /// The size of a general register.
    pub fn bytes(self) -> Option<u8> {
        (self as u8 <= Class::Quad as u8).then(|| 1 << self as u8)
    }

    /// Its bit among the kinds of operand. The rarest classes share one.
    pub fn kind(self) -> u16 {
        1 << (self as u8).min(Class::Mask as u8)
    }
}

/// What an operand may be, and where it is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reg,
    Rm,
    RmOrMemory,
    Vvvv,
    InOpcode,
    /// A register in the upper half of a last byte.
    InImmediate,
    /// The register of this number, which is not encoded.
    Fixed(u8),
    Memory,
    /// Its index is a vector of the slot's class.
    Gathered,
    /// It always has the byte for an index.
    IndexedMemory,
    /// An address of 64 bits.
    Absolute,
    /// Memory at the register of this number, which is not encoded.
    Implied(u8),
    Immediate(u8),
    One,
    /// The lower half of the byte that `InImmediate` has the rest of.
    Nibble,
    Branch(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub Class, pub Role);

/// The kinds of operand, beside those of registers.
pub const ABSENT: u16 = 1 << 13;
pub const IN_MEMORY: u16 = 1 << 14;
pub const IMMEDIATE: u16 = 1 << 15;

impl Slot {
    /// The kinds of operand that it may hold, a bit for each.
    #[allow(dead_code, reason = "only the build script asks")]
    pub fn kinds(self) -> u16 {
        use Role::*;
        match self.1 {
            Reg | Rm | Vvvv | InOpcode | InImmediate | Fixed(_) => self.0.kind(),
            RmOrMemory => self.0.kind() | IN_MEMORY,
            Memory | Gathered | IndexedMemory | Absolute | Implied(_) | Branch(_) => IN_MEMORY,
            Immediate(_) | One | Nibble => IMMEDIATE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Legacy,
    Vex,
    Evex,
    Xop,
    /// 3DNow!, whose opcode comes last.
    Now,
}

pub const W: u16 = 1 << 0;
/// It has the prefix for operands of 16 bits, or for addresses of 32.
pub const WORD: u16 = 1 << 1;
pub const SHORT_ADDRESS: u16 = 1 << 2;
/// `fwait` precedes it.
pub const WAITS: u16 = 1 << 3;
pub const TWO_OPCODE_BYTES: u16 = 1 << 4;
pub const MASKS: u16 = 1 << 5;
pub const NEEDS_MASK: u16 = 1 << 6;
pub const ZEROES: u16 = 1 << 7;
pub const ROUNDS: u16 = 1 << 8;
pub const SUPPRESSES: u16 = 1 << 9;
/// It is what an operand in memory means if nothing gives its size.
pub const USUAL_SIZE: u16 = 1 << 10;
/// Its EVEX form is older, and is meant unless `{vex}` is written.
pub const LATE_VEX: u16 = 1 << 11;
pub const X87: u16 = 1 << 12;

/// One encoding of an instruction. Operands are in Intel's order.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// Among the table's slots. Zero ends them.
    pub slots: [u8; 5],
    pub scheme: Scheme,
    /// As VEX numbers them: none, `66`, `f3` and `f2`; and none, `0f`, `0f 38`, `0f 3a` and so on.
    pub prefix: u8,
    pub map: u8,
    pub opcode: u16,
    /// The parts of the ModRM byte that belong to the opcode.
    pub reg: Option<u8>,
    pub rm: Option<u8>,
    /// The field for the vector's length.
    pub length: u8,
    /// The bytes that AT&T's suffix stands for, those in memory, and those that can be broadcast. Zero if there are none.
    pub size: u8,
    pub memory: u16,
    pub broadcast: u8,
    /// What EVEX multiplies a short displacement by.
    pub scale: u8,
    pub flags: u16,
}

impl Form {
    pub fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }
}

/// A name in the table's text, its forms in the table's list, and the last operand if the name implies one.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic {
    pub name: (u16, u16),
    pub forms: (u16, u16),
    pub immediate: Option<u8>,
}

pub const BUCKET_COUNT: usize = 8192;

/// The places in the hash table of mnemonics where a name may be, up to the first empty one.
pub fn buckets_for(name: &[u8]) -> impl Iterator<Item = usize> + use<> {
    let hash = name.iter().fold(0, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b1));
    let first = hash >> (u32::BITS - BUCKET_COUNT.ilog2());
    (first as usize..).map(|at| at % BUCKET_COUNT)
}
