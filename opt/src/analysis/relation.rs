//! What a condition says about integers, and when one condition decides another.

use ir::{Cond, Func, Op, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Value(Value),
    Const(u64),
}

/// `value cond bound`.
#[derive(Clone, Copy)]
pub struct Relation {
    pub value: Value,
    pub cond: Cond,
    pub bound: Bound,
}

impl Relation {
    #[inline]
    pub fn new(func: &Func, cond: Cond, value: Value, bound: Value) -> Relation {
        Relation { value, cond, bound: func.as_const(bound).map_or(Bound::Value(bound), Bound::Const) }
    }

    /// What holds when `condition` is not zero.
    #[inline]
    pub fn of(func: &Func, condition: Value) -> Relation {
        let inst = &func[condition];
        match inst.op {
            Op::Cmp => Relation::new(func, inst.cond(), inst.args[0], inst.args[1]),
            _ => Relation { value: condition, cond: Cond::Ne, bound: Bound::Const(0) },
        }
    }

    /// The relation itself, or its negation.
    #[inline]
    pub fn when(self, holds: bool) -> Relation {
        if holds { self } else { Relation { cond: self.cond.negated(), ..self } }
    }

    /// The truth of `question`, if it follows from this relation.
    pub fn decides(&self, question: &Relation, ty: Type) -> Option<bool> {
        let asked = match (self.bound, question.bound) {
            (Bound::Const(known), Bound::Const(asked)) if self.value == question.value => {
                return Range::of(self.cond, known, ty)?.decides(question.cond, asked, ty);
            }
            (known, asked) if self.value == question.value && known == asked => question.cond,
            (Bound::Value(known), Bound::Value(asked)) if known == question.value && asked == self.value => {
                question.cond.swapped()
            }
            _ => return None,
        };
        let agreed = orderings(self.cond) & orderings(asked);
        (agreed == 0 || agreed == orderings(self.cond)).then_some(agreed != 0)
    }
}

/// The ways in which two integers may be ordered when `cond` holds, one bit for each: equal, then
/// the four pairs of a signed and an unsigned order.
fn orderings(cond: Cond) -> u8 {
    match cond {
        Cond::Eq => 0b00001,
        Cond::LtS => 0b00110,
        Cond::GtS => 0b11000,
        Cond::LtU => 0b01010,
        Cond::GtU => 0b10100,
        _ => 0b11111 ^ orderings(cond.negated()),
    }
}

/// The integers from `low` to `low + span`, which may wrap around.
#[derive(Clone, Copy)]
pub struct Range {
    pub low: u64,
    pub span: u64,
}

impl Range {
    /// The integers that stand in `cond` to `bound`, if there are any.
    #[inline]
    pub fn of(cond: Cond, bound: u64, ty: Type) -> Option<Range> {
        let mask = ty.mask();
        let least = if cond.is_signed() { mask / 2 + 1 } else { 0 };
        let (below, next) = (bound ^ least, bound.wrapping_add(1) & mask);
        let (low, span) = match cond {
            Cond::Eq => (bound, 0),
            Cond::Ne => (next, mask - 1),
            Cond::LtS | Cond::LtU => (least, below.checked_sub(1)?),
            Cond::LeS | Cond::LeU => (least, below),
            Cond::GtS | Cond::GtU => (next, (mask - below).checked_sub(1)?),
            Cond::GeS | Cond::GeU => (bound, mask - below),
        };
        Some(Range { low, span })
    }

    /// The truth of a comparison with `bound`, if it is the same throughout the range.
    #[inline]
    pub fn decides(self, cond: Cond, bound: u64, ty: Type) -> Option<bool> {
        let misses = |cond| Range::of(cond, bound, ty).is_none_or(|other| !self.meets(other, ty));
        if misses(cond) { Some(false) } else { misses(cond.negated()).then_some(true) }
    }

    fn meets(self, other: Range, ty: Type) -> bool {
        self.distance(other.low, ty) <= self.span || other.distance(self.low, ty) <= other.span
    }

    fn distance(self, to: u64, ty: Type) -> u64 {
        to.wrapping_sub(self.low) & ty.mask()
    }

    /// The union, if it is one range and leaves some integer out.
    pub fn joined(self, other: Range, ty: Type) -> Option<Range> {
        let extend = |first: Range, second: Range| {
            let gap = first.distance(second.low, ty);
            let span = gap.checked_add(second.span)?.max(first.span);
            (gap.saturating_sub(1) <= first.span && span < ty.mask()).then_some(Range { span, ..first })
        };
        extend(self, other).or_else(|| extend(other, self))
    }
}
