//! The ranges of integers, and the lanes that hold them. An integer counts as the signed value of its type.

use ir::Type;

/// A kind of integer lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fit {
    pub bytes: u32,
    pub is_signed: bool,
}

impl Fit {
    pub fn signed(bytes: u32) -> Fit {
        Fit { bytes, is_signed: true }
    }

    pub fn unsigned(bytes: u32) -> Fit {
        Fit { bytes, is_signed: false }
    }

    pub fn range(self) -> Range {
        let count = 1 << (8 * self.bytes);
        if self.is_signed { Range::new(-count / 2, count / 2 - 1) } else { Range::new(0, count - 1) }
    }

    pub fn holds(self, range: Range) -> bool {
        self.range().union(range) == self.range()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const MASK: Range = Range { low: -1, high: 0 };
    pub const TRUTH: Range = Range { low: 0, high: 1 };

    pub fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    pub fn of(ty: Type) -> Range {
        Fit::signed(ty.bytes().clamp(4, 8)).range()
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The narrowest lane that holds it, which is signed only if it must be.
    pub fn fit(self) -> Fit {
        self.fit_as(!self.is_natural())
    }

    pub fn fit_as(self, is_signed: bool) -> Fit {
        let sizes = [1, 2, 4].into_iter().map(|bytes| Fit { bytes, is_signed });
        sizes.into_iter().find(|fit| fit.holds(self)).unwrap_or(Fit { bytes: 8, is_signed })
    }

    pub fn negated(self) -> Range {
        Range::new(-self.high, -self.low)
    }

    pub fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    pub fn times(self, other: Range) -> Range {
        let corners =
            [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        corners.into_iter().map(|it| Range::new(it, it)).reduce(Range::union).unwrap_or(self)
    }

    /// For any counts in `counts`, which are not negative.
    pub fn shifted_right(self, counts: Range) -> Range {
        let by = |count| Range::new(self.low >> count, self.high >> count);
        by(counts.low).union(by(counts.high))
    }

    pub fn magnitude(self) -> Range {
        Range::new(0, self.high.max(-self.low))
    }

    /// What any operation on the bits of two numbers in it may give.
    pub fn smeared(self) -> Range {
        let top = (self.high.max(!self.low) as u128 + 1).next_power_of_two() as i128;
        Range::new(if self.is_natural() { 0 } else { -top }, top - 1)
    }

    /// Whether lanes of `bytes`, which hold it, must be compared as signed ones to get the order that is asked for.
    pub fn orders_signed(self, bytes: u32, is_signed: bool) -> bool {
        if self.is_natural() { Fit::signed(bytes).holds(self) } else { is_signed }
    }
}
