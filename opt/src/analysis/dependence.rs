//! Dependence: whether two accesses in a loop may touch the same bytes, in one turn or in different ones.

use ir::{Func, Inst, Op, Type};

use super::alias::{Aliasing, Place};
use super::evolution::{Evolution, MAX_STEP};
use super::linear::Sum;
use super::natural::NaturalLoop;
use crate::facts::Facts;

pub struct Dependences<'a> {
    pub func: &'a Func,
    pub facts: &'a Facts,
    pub aliasing: &'a Aliasing,
    pub natural: &'a NaturalLoop,
    pub evolution: &'a Evolution,
}

impl Dependences<'_> {
    /// Whether two loads or stores may reach the same object, in any turns.
    pub fn may_meet(&self, first: &Inst, second: &Inst) -> bool {
        let places = [first, second].map(|inst| self.aliasing.accessed(self.func, self.facts, inst));
        // A store may give memory a new type, so types do not keep two stores apart.
        let [a, b] =
            if [first.op, second.op] == [Op::Store; 2] { places.map(Place::untyped) } else { places };
        // A scope that each turn opens anew says nothing of two turns.
        self.aliasing.separating_scope(a.object, b.object).is_some_and(|scope| self.natural.defines(scope))
            || self.aliasing.may_share_object(&a, &b)
    }

    /// The same for the same bytes.
    pub fn may_overlap(&self, first: &Inst, second: &Inst) -> bool {
        self.may_meet(first, second) && self.move_apart(first, second) != Some(true)
    }

    /// Whether one stays or goes down, and the other starts above it and stays or goes up.
    fn move_apart(&self, first: &Inst, second: &Inst) -> Option<bool> {
        let ((x, x_step, x_size), (y, y_step, y_size)) = (self.address(first)?, self.address(second)?);
        let gap = y.distance_from(&x).filter(|gap| gap.unsigned_abs() <= u32::MAX.into())?;
        Some(gap >= x_size && x_step <= 0 && y_step >= 0 || gap <= -y_size && x_step >= 0 && y_step <= 0)
    }

    /// Where an access starts, its step and its size.
    pub fn address(&self, inst: &Inst) -> Option<(Sum, i64, i64)> {
        let access = self.func.access(inst).filter(|access| self.func.ty(access.address) == Type::I64)?;
        let linear = self.evolution.linear(self.func, self.natural, access.address)?;
        let step = linear.step.known().filter(|step| step.unsigned_abs() <= MAX_STEP)?;
        Some((linear.first.displaced(access.offset), step, access.bytes().into()))
    }
}
