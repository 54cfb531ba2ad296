//! Instruction words. A constant or function here gives one with its register fields zero, in the 32-bit
//! form unless it takes a size.

use codegen::Written;
use ir::{Cond, FloatCond, Type, Width};

use crate::abi::{X16, ZR};

/// Makes an integer instruction work on 64 bits.
pub const WIDE: u32 = 1 << 31;

pub const ADD: u32 = 0x0b00_0000;
pub const SUB: u32 = ADD | SUBTRACTS;
pub const SUBTRACTS: u32 = 1 << 30;
pub const SETS_FLAGS: u32 = 1 << 29;
/// `ADD` of the immediate zero, for a relocation to fill or to move `sp`.
pub const ADD_ZERO: u32 = 0x9100_0000;
/// Makes `ADD_ZERO` shift its immediate by 12 bits.
pub const HIGH_PART: u32 = 1 << 22;
pub const ADC: u32 = 0x1a00_0000;
pub const AND: u32 = 0x0a00_0000;
pub const ORR: u32 = 0x2a00_0000;
pub const EOR: u32 = 0x4a00_0000;
pub const ANDS: u32 = 0x6a00_0000;
/// Makes a logical instruction complement its second operand.
pub const INVERTS: u32 = 1 << 21;
pub const SBFM: u32 = 0x1300_0000;
pub const UBFM: u32 = 0x5300_0000;
pub const MOVN: u32 = 0x1280_0000;
pub const MOVZ: u32 = 0x5280_0000;
pub const MOVK: u32 = 0x7280_0000;
pub const UDIV: u32 = 0x1ac0_0800;
pub const SDIV: u32 = 0x1ac0_0c00;
pub const RBIT: u32 = 0x5ac0_0000;
pub const CLZ: u32 = 0x5ac0_1000;
pub const MADD: u32 = 0x1b00_0000;
pub const MSUB: u32 = 0x1b00_8000;
pub const MUL: u32 = MADD | (ZR as u32) << 10;
/// Make `MADD`, `MSUB` or `MUL` multiply words to a double word.
pub const LONG_S: u32 = WIDE | 1 << 21;
pub const LONG_U: u32 = LONG_S | 1 << 23;
pub const SMULL: u32 = MUL | LONG_S;
pub const UMULL: u32 = MUL | LONG_U;
pub const SMULH: u32 = 0x9b40_7c00;
pub const UMULH: u32 = 0x9bc0_7c00;
pub const CSEL: u32 = 0x1a80_0000;
pub const CSINC: u32 = 0x1a80_0400;
pub const CSINV: u32 = 0x5a80_0000;

pub const FMUL: u32 = 0x1e20_0800;
pub const FDIV: u32 = 0x1e20_1800;
pub const FADD: u32 = 0x1e20_2800;
pub const FSUB: u32 = 0x1e20_3800;
pub const FMAX: u32 = 0x1e20_4800;
pub const FMIN: u32 = 0x1e20_5800;
pub const FABS: u32 = 0x1e20_c000;
pub const FNEG: u32 = 0x1e21_4000;
pub const FSQRT: u32 = 0x1e21_c000;
pub const FCVT_TO_SINGLE: u32 = 0x1e22_4000;
pub const FCVT_TO_DOUBLE: u32 = 0x1e22_c000;
pub const FRINTN: u32 = 0x1e24_4000;
pub const FRINTP: u32 = 0x1e24_c000;
pub const FRINTM: u32 = 0x1e25_4000;
pub const FRINTZ: u32 = 0x1e25_c000;
pub const FCMP: u32 = 0x1e20_2000;
pub const FCMP_ZERO: u32 = 0x1e20_2008;
/// Added to those two: a quiet NaN raises the invalid flag too.
pub const SIGNALS: u32 = 0x10;
pub const FCSEL: u32 = 0x1e20_0c00;
pub const SCVTF: u32 = 0x1e22_0000;
pub const UCVTF: u32 = 0x1e23_0000;
pub const FCVTZS: u32 = 0x1e38_0000;
pub const FCVTZU: u32 = 0x1e39_0000;
pub const FMOV_TO_INT: u32 = 0x1e26_0000;
pub const FMOV_FROM_INT: u32 = 0x1e27_0000;
/// Makes a float instruction work on doubles.
pub const DOUBLE: u32 = 1 << 22;

pub const CNT_8B: u32 = 0x0e20_5800;
pub const ADDV_8B: u32 = 0x0e31_b800;
pub const MOVI_ZEROS: u32 = 0x6f00_e400;
pub const MOVI_ONES: u32 = 0x6f07_e7e0;
/// Shifts each lane right by one.
pub const HALVE_4S: u32 = 0x6f3f_0400;
pub const HALVE_2D: u32 = 0x6f7f_0400;

/// These six take the logarithm of their size in the top two bits.
pub const LDAR: u32 = 0x08df_fc00;
pub const STLR: u32 = 0x089f_fc00;
pub const LDAXR: u32 = 0x085f_fc00;
pub const STLXR: u32 = 0x0800_fc00;

pub const B: u32 = 0x1400_0000;
pub const BL: u32 = 0x9400_0000;
pub const BR: u32 = 0xd61f_0000;
pub const BLR: u32 = 0xd63f_0000;
pub const RET: u32 = 0xd65f_0000;
pub const ADRP: u32 = 0x9000_0000;
pub const UDF: u32 = 0;
pub const NOP: u32 = 0xd503_201f;
pub const DMB: u32 = 0xd503_30bf;
/// The option of a barrier for the inner shareable domain.
pub const ISH: u32 = 11 << 8;
pub const MRS: u32 = 0xd530_0000;
pub const TPIDR_EL0: u32 = 0xb_d040;

/// Where the fields `Rd`, `Rn`, `Rm` and `Ra` start.
pub const FIELDS: [u32; 4] = [0, 5, 16, 10];

/// Fills the first of the `FIELDS`.
#[inline]
pub fn with(word: u32, regs: &[u8]) -> u32 {
    regs.iter().zip(FIELDS).fold(word, |word, (&reg, field)| word | u32::from(reg) << field)
}

/// The bit that gives an instruction the size of `ty`.
#[inline]
pub fn size_of(ty: Type) -> u32 {
    match ty {
        Type::I64 => WIDE,
        Type::F64 => DOUBLE,
        _ => 0,
    }
}

fn bits_of(word: u32) -> u32 {
    if word & WIDE != 0 { 64 } else { 32 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left,
    RightU,
    RightS,
    Rotate,
}

impl Shift {
    /// Makes arithmetic or logic shift its second operand.
    pub fn of_operand(self, count: u32) -> u32 {
        (self as u32) << 22 | count << 10
    }

    pub fn by_register(self) -> u32 {
        0x1ac0_2000 | (self as u32) << 10
    }

    /// A rotation names its source twice.
    pub fn by_constant(self, size: u32, count: u32) -> u32 {
        const EXTR: u32 = 0x1380_0000;
        let rest = bits_of(size) - count;
        match self {
            Shift::Left => deposit(UBFM | size, count, rest),
            Shift::RightU => extract(UBFM | size, count, rest),
            Shift::RightS => extract(SBFM | size, count, rest),
            Shift::Rotate => bitfield(EXTR | size, 0, count),
        }
    }
}

fn bitfield(word: u32, rotation: u32, last: u32) -> u32 {
    word | (word & WIDE) >> 9 | rotation << 16 | last << 10
}

/// `ubfx` or `sbfx`, from a sized `UBFM` or `SBFM`.
pub fn extract(word: u32, first: u32, width: u32) -> u32 {
    bitfield(word, first, first + width - 1)
}

/// `ubfiz` or `sbfiz`.
pub fn deposit(word: u32, first: u32, width: u32) -> u32 {
    bitfield(word, first.wrapping_neg() % bits_of(word), width - 1)
}

/// How an operand of arithmetic or an index is extended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extend {
    U8,
    U16,
    U32,
    None,
    S8,
    S16,
    S32,
}

impl Extend {
    /// Makes `ADD` or `SUB` extend and then shift its second operand. Register 31 is then `sp` elsewhere.
    pub fn of_operand(self, count: u32) -> u32 {
        1 << 21 | (self as u32) << 13 | count << 10
    }
}

/// The form of `ADD` or `SUB` with this immediate, in which register 31 is `sp`. A negative one turns
/// each into the other.
#[inline]
pub fn arithmetic_immediate(word: u32, value: i64) -> Option<u32> {
    let word = word ^ ADD ^ 0x1100_0000 ^ if value < 0 { SUBTRACTS } else { 0 };
    match value.unsigned_abs() {
        low @ ..0x1000 => Some(word | (low as u32) << 10),
        high if high & !0xff_f000 == 0 => Some(word | 1 << 22 | (high as u32) >> 2),
        _ => None,
    }
}

/// The form of a sized logical instruction with this immediate: a rotated run of ones, repeated.
pub fn logical_immediate(word: u32, value: u64) -> Option<u32> {
    Some(word ^ AND ^ 0x1200_0000 | asm::aarch64::bitmask(value, word & WIDE != 0)?)
}

/// `MOVN`, `MOVZ` or `MOVK` of the 16 bits at `position`.
pub fn move_wide(word: u32, value: u64, position: u32) -> u32 {
    word | (position / 16) << 21 | u32::from((value >> position) as u16) << 5
}

/// The one to four instructions that make a constant in a register.
pub fn constant(size: u32, value: u64) -> impl Iterator<Item = u32> {
    let positions = (0..bits_of(size)).step_by(16);
    let differing = move |filler: u16| positions.clone().filter(move |at| (value >> at) as u16 != filler);
    let is_inverted = differing(u16::MAX).count() < differing(0).count();
    let mut rest = differing(if is_inverted { u16::MAX } else { 0 });
    let at = rest.next().unwrap_or(0);
    let first =
        if is_inverted { move_wide(MOVN | size, !value, at) } else { move_wide(MOVZ | size, value, at) };
    let mask = rest.clone().next().and_then(|_| logical_immediate(with(ORR | size, &[0, ZR]), value));
    let rest = rest.filter(move |_| mask.is_none()).map(move |at| move_wide(MOVK | size, value, at));
    std::iter::once(mask.unwrap_or(first)).chain(rest)
}

/// The `fmov` of a float with four bits of fraction and three of exponent.
pub fn float_immediate(ty: Type, bits: u64) -> Option<u32> {
    Some(0x1e20_1000 | size_of(ty) | asm::aarch64::float_immediate(bits, ty != Type::F32)? << 13)
}

pub fn byte_swap(size: u32) -> u32 {
    if size == WIDE { 0xdac0_0c00 } else { 0x5ac0_0800 }
}

pub fn adr(distance: i32) -> u32 {
    0x1000_0000 | (distance as u32 & 3) << 29 | (distance as u32 >> 2 & 0x7_ffff) << 5
}

/// A condition code. Each differs from its negation in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cc(pub u8);

impl Cc {
    pub const EQUAL: Cc = Cc(0);
    pub const NOT_EQUAL: Cc = Cc(1);
    pub const HIGHER_OR_SAME: Cc = Cc(2);
    pub const HIGHER: Cc = Cc(8);

    pub fn of(cond: Cond) -> Cc {
        Cc([0, 1, 11, 10, 12, 13, 3, 2, 8, 9][cond as usize])
    }

    /// Of these only `ne` holds after comparing a NaN.
    pub fn of_float(cond: FloatCond) -> Cc {
        Cc([0, 1, 4, 9, 12, 10][cond as usize])
    }

    pub fn negated(self) -> Cc {
        Cc(self.0 ^ 1)
    }

    /// Its field in `CSEL` and the like.
    pub fn field(self) -> u32 {
        u32::from(self.0) << 12
    }
}

/// An instruction with a distance in words from bit 5 on: a conditional branch, or the load of a literal.
#[derive(Clone, Copy, Debug)]
pub struct Relative(u32);

impl Relative {
    const B_COND: u32 = 0x5400_0000;
    const CBZ: u32 = 0x3400_0000;
    const TBZ: u32 = 0x3600_0000;
    const IF_NOT_ZERO: u32 = 1 << 24;

    pub fn branch_if(cc: Cc) -> Relative {
        Relative(Relative::B_COND | u32::from(cc.0))
    }

    pub fn branch_if_zero(size: u32, reg: u8) -> Relative {
        Relative(with(Relative::CBZ | size, &[reg]))
    }

    pub fn branch_if_clear(bit: u32, reg: u8) -> Relative {
        Relative(with(Relative::TBZ | (bit / 32) << 31 | (bit % 32) << 19, &[reg]))
    }

    pub fn load_float(bytes: u32, reg: u8) -> Relative {
        Relative(with(0x1c00_0000 | (bytes / 8) << 30, &[reg]))
    }

    /// The opposite branch.
    pub fn negated(self) -> Relative {
        Relative(self.0 ^ if self.0 >> 24 == Relative::B_COND >> 24 { 1 } else { Relative::IF_NOT_ZERO })
    }

    fn field_bits(self) -> u32 {
        if self.0 & 0x7e00_0000 == Relative::TBZ { 14 } else { 19 }
    }

    pub fn reaches(self, distance: i32) -> bool {
        matches!(distance >> (self.field_bits() + 1), 0 | -1)
    }

    pub fn to(self, distance: i32) -> u32 {
        self.0 | (distance as u32 >> 2 & ((1 << self.field_bits()) - 1)) << 5
    }
}

/// `B` or `BL`.
pub fn branch(word: u32, distance: i32) -> u32 {
    word | distance as u32 >> 2 & 0x3ff_ffff
}

/// When an access adds its offset to its base register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    Never,
    After,
    Before,
}

/// A load or store of one register, without its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    word: u32,
    /// Whether it must stay an instruction of its own.
    pub is_volatile: bool,
}

impl Access {
    pub const PREFETCH: Access = Access { word: 0xf880_0000, is_volatile: false };
    const LOADS: u32 = 1 << 22;
    const VECTOR: u32 = 1 << 26;
    /// In an integer load, extends the sign. In a vector access, moves 16 bytes.
    const SPECIAL: u32 = 1 << 23;

    pub fn store(is_vector: bool, bytes: u32) -> Access {
        let size = if bytes == 16 { Access::SPECIAL } else { bytes.ilog2() << 30 };
        Access { word: 0x3800_0000 | size | if is_vector { Access::VECTOR } else { 0 }, is_volatile: false }
    }

    pub fn load(is_vector: bool, bytes: u32) -> Access {
        Access { word: Access::store(is_vector, bytes).word | Access::LOADS, is_volatile: false }
    }

    pub fn load_extending(ty: Type, width: Width) -> Access {
        let (bytes, plain) = (width.bytes(ty), Access::load(!ty.is_int(), width.bytes(ty)));
        if !width.is_signed() || bytes == ty.bytes() {
            return plain;
        }
        Access {
            word: plain.word ^ Access::SPECIAL ^ if ty == Type::I64 { Access::LOADS } else { 0 },
            ..plain
        }
    }

    pub fn loads(self) -> bool {
        self.word & Access::LOADS != 0
    }

    /// Whether two such can be one.
    pub fn has_pair(self) -> bool {
        !self.is_volatile && (self.is_vector() || self.word & Access::SPECIAL == 0)
    }

    pub fn is_vector(self) -> bool {
        self.word & Access::VECTOR != 0
    }

    /// The logarithm of its size.
    pub fn scale(self) -> u32 {
        if self.is_vector() && self.word & Access::SPECIAL != 0 { 4 } else { self.word >> 30 }
    }

    #[inline]
    pub fn at(self, offset: i64) -> Option<u32> {
        let units = offset >> self.scale();
        if units << self.scale() == offset && (0..0x1000).contains(&units) {
            return Some(self.word | 1 << 24 | (units as u32) << 10);
        }
        self.updating(Update::Never, offset)
    }

    pub fn updating(self, update: Update, offset: i64) -> Option<u32> {
        let mode = [0, 1, 3][update as usize];
        (-256..256).contains(&offset).then_some(self.word | (offset as u32 & 0x1ff) << 12 | mode << 10)
    }

    /// With an index in `Rm`, which if `is_scaled` counts in units of the size.
    pub fn indexed(self, extend: Extend, is_scaled: bool) -> u32 {
        self.word | 0x20_0800 | (extend as u32) << 13 | u32::from(is_scaled) << 12
    }

    /// The same for two whole registers, of which the second goes in `Ra`.
    pub fn pair(self, update: Update, offset: i64) -> Option<u32> {
        let (scale, units) = (self.scale(), offset >> self.scale());
        let size = scale.checked_sub(2)? << if self.is_vector() { 30 } else { 31 };
        let word = 0x2800_0000 | size | self.word & (Access::VECTOR | Access::LOADS);
        let fits = units << scale == offset && (-64..64).contains(&units);
        fits.then_some(word | [2, 1, 3][update as usize] << 23 | (units as u32 & 127) << 15)
    }
}

#[derive(Default)]
pub struct Encoder(Written);

codegen::extends!(Encoder => Written);

impl Encoder {
    /// `regs` fill the first of the `FIELDS`.
    #[inline]
    pub fn put(&mut self, word: u32, regs: &[u8]) {
        self.bytes.extend_from_slice(&with(word, regs).to_le_bytes());
    }

    pub fn constant(&mut self, to: u8, value: u64) {
        let size = if value >> 32 == 0 { 0 } else { WIDE };
        constant(size, value).for_each(|word| self.put(word, &[to]));
    }

    /// Adds to an address. Either register may be `sp`, and `x16` may be overwritten unless it is `from`.
    pub fn add(&mut self, to: u8, from: u8, amount: i64) {
        let low = amount % 0x1000;
        let parts = [amount - low, low].map(|part| arithmetic_immediate(ADD | WIDE, part));
        match parts {
            _ if amount == 0 && to == from => {}
            [_, Some(word)] if amount == low => self.put(word, &[to, from]),
            [Some(word), _] => {
                self.put(word, &[to, from]);
                self.add(to, to, low);
            }
            _ => {
                self.constant(X16, amount as u64);
                self.put(ADD | WIDE | Extend::None.of_operand(0), &[to, from, X16]);
            }
        }
    }

    /// Loads or stores `reg` at any offset from `base`. Neither may be `x16`.
    #[inline]
    pub fn access(&mut self, access: Access, reg: u8, base: u8, offset: i64) {
        match access.at(offset) {
            Some(word) => self.put(word, &[reg, base]),
            None => self.far_access(access, reg, base, offset),
        }
    }

    fn far_access(&mut self, access: Access, reg: u8, base: u8, offset: i64) {
        let low = offset & 0xfff;
        if let Some((add, word)) = arithmetic_immediate(ADD | WIDE, offset - low).zip(access.at(low)) {
            self.put(add, &[X16, base]);
            self.put(word, &[reg, X16]);
        } else {
            self.constant(X16, offset as u64);
            self.put(access.indexed(Extend::None, false), &[reg, base, X16]);
        }
    }

    /// Loads or stores two registers, at an offset that is known to fit.
    pub fn pair(&mut self, access: Access, [first, second]: [u8; 2], base: u8, update: Update, offset: i64) {
        self.put(access.pair(update, offset).expect("the offset is small"), &[first, base, 0, second]);
    }

    /// Loads or stores, and then moves `base` past the bytes.
    pub fn advancing(&mut self, access: Access, reg: u8, base: u8) {
        self.put(access.updating(Update::After, 1 << access.scale()).expect("a size is small"), &[reg, base]);
    }
}
