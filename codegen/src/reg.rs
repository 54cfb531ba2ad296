//! Physical registers, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use ir::Type;

/// Integer registers are numbered from 0, and float registers from 32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(pub u8);

impl Reg {
    pub const NONE: Reg = Reg(0xff);

    pub const fn float(number: u8) -> Reg {
        Reg(32 + number)
    }

    /// The number within its class, as instructions encode it.
    #[inline]
    pub fn number(self) -> u8 {
        self.0 & 31
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.0 >= 32
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const INTEGERS: RegSet = RegSet(u32::MAX as u64);
    pub const FLOATS: RegSet = RegSet(!RegSet::INTEGERS.0);

    pub const fn of(regs: &[Reg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    /// The class of registers that holds values of type `ty`.
    #[inline]
    pub fn class(ty: Type) -> RegSet {
        if ty.is_int() { RegSet::INTEGERS } else { RegSet::FLOATS }
    }

    /// The set of `reg` alone, which is empty for `Reg::NONE`.
    #[inline]
    pub fn only(reg: Reg) -> RegSet {
        RegSet(u64::from(reg.0 < 64) << (reg.0 & 63))
    }

    /// The set itself or the empty one, without a branch.
    #[inline]
    pub(crate) fn only_if(self, holds: bool) -> RegSet {
        RegSet(self.0 & u64::from(holds).wrapping_neg())
    }

    #[inline]
    pub fn has(self, reg: Reg) -> bool {
        !(self & RegSet::only(reg)).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// The members that are also in `preferred`, or all if none is.
    #[inline]
    pub fn preferring(self, preferred: RegSet) -> RegSet {
        std::hint::select_unpredictable((self & preferred).is_empty(), self, self & preferred)
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self.0 &= self.0 - 1;
            Some(reg)
        })
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    #[inline]
    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    #[inline]
    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegSet) {
        *self = *self | other;
    }
}

impl SubAssign for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: RegSet) {
        *self = *self - other;
    }
}

/// The registers that the allocator may use in one function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    pub usable: RegSet,
    /// Those that survive a call, and cost a save in the prologue.
    pub preserved: RegSet,
    /// One that is not usable and holds any value, to break cycles of moves.
    pub scratch: Reg,
}
