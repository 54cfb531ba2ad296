//! Numbers that are linear in the turns of a loop. Their arithmetic wraps at 64 bits.

use ir::{SlotId, Sym, Value};

const MAX_TERMS: usize = 4;

/// A number that stays the same throughout a loop. A parameter of its header stands for its first value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    Value(Value),
    SignExtended(Value),
    ZeroExtended(Value),
    Symbol(Sym),
    Slot(SlotId),
}

/// One factor, or the product of two.
pub type Term = (Factor, Option<Factor>);

/// A constant, plus multiples of a few terms.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub constant: i64,
    terms: [Option<(Term, i64)>; MAX_TERMS],
}

impl Sum {
    pub fn number(constant: i64) -> Sum {
        Sum { constant, ..Sum::default() }
    }

    pub fn of(factor: Factor, constant: i64) -> Sum {
        Sum { constant, terms: [Some(((factor, None), 1)), None, None, None] }
    }

    pub fn terms(&self) -> impl Iterator<Item = (Term, i64)> + '_ {
        self.terms.iter().flatten().copied()
    }

    /// The constant, if that is all there is to it.
    pub fn known(&self) -> Option<i64> {
        self.terms.iter().all(Option::is_none).then_some(self.constant)
    }

    pub fn displaced(self, by: i64) -> Sum {
        Sum { constant: self.constant.wrapping_add(by), ..self }
    }

    pub fn scaled(mut self, by: i64) -> Sum {
        self.terms =
            self.terms.map(|it| it.map(|(term, own)| (term, own.wrapping_mul(by))).filter(|it| it.1 != 0));
        Sum { constant: self.constant.wrapping_mul(by), ..self }
    }

    /// None if that takes too many terms, as for the next two.
    pub fn plus(self, other: &Sum) -> Option<Sum> {
        other.terms().try_fold(self.displaced(other.constant), |sum, (term, by)| sum.with(term, by))
    }

    pub fn minus(self, other: &Sum) -> Option<Sum> {
        self.plus(&other.scaled(-1))
    }

    pub fn times(&self, other: &Sum) -> Option<Sum> {
        let mut product =
            self.scaled(other.constant).plus(&Sum { constant: 0, ..*other }.scaled(self.constant))?;
        for (first, by) in self.terms() {
            for (second, again) in other.terms() {
                let ((first, None), (second, None)) = (first, second) else { return None };
                product = product.with((first, Some(second)), by.wrapping_mul(again))?;
            }
        }
        Some(product)
    }

    fn with(mut self, term: Term, by: i64) -> Option<Sum> {
        let same = self.terms.iter().position(|own| own.is_some_and(|own| own.0 == term));
        let at = same.or_else(|| self.terms.iter().position(Option::is_none))?;
        let total = self.terms[at].map_or(0, |own| own.1).wrapping_add(by);
        self.terms[at] = (total != 0).then_some((term, total));
        Some(self)
    }

    /// `self - other`, if that is a constant.
    pub fn distance_from(&self, other: &Sum) -> Option<i64> {
        self.minus(other)?.known()
    }

    /// How many low bits are surely zero.
    pub fn trailing_zeros(&self) -> u32 {
        self.terms().fold(self.constant, |bits, (_, by)| bits | by).trailing_zeros()
    }
}

/// `first + step * turn`, where the first turn is number zero.
#[derive(Clone, Copy, Default)]
pub struct Linear {
    pub first: Sum,
    pub step: Sum,
}

impl Linear {
    pub fn fixed(first: Sum) -> Linear {
        Linear { first, step: Sum::default() }
    }

    pub fn is_fixed(&self) -> bool {
        self.step.known() == Some(0)
    }

    pub fn scaled(self, by: i64) -> Linear {
        Linear { first: self.first.scaled(by), step: self.step.scaled(by) }
    }

    pub fn plus(self, other: &Linear) -> Option<Linear> {
        Some(Linear { first: self.first.plus(&other.first)?, step: self.step.plus(&other.step)? })
    }

    pub fn times(&self, other: &Linear) -> Option<Linear> {
        let (moving, fixed) = if other.is_fixed() { (self, other) } else { (other, self) };
        let by = Some(&fixed.first).filter(|_| fixed.is_fixed())?;
        Some(Linear { first: moving.first.times(by)?, step: moving.step.times(by)? })
    }
}
