//! Dependence: whether two accesses in a loop may touch the same bytes, in one turn or in different ones.

use ir::{Func, Inst, Type};

use super::alias::Aliasing;
use super::evolution::{Evolution, Linear};
use super::natural::NaturalLoop;
use crate::facts::Facts;

/// With no larger a step, an address cannot come round to where it started.
const MAX_STEP: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    None,
    /// Both move by the same step, and in each turn the second lies this many bytes above the first.
    Distance(i64),
    Unknown,
}

pub struct Dependences<'a> {
    pub func: &'a Func,
    pub facts: &'a Facts,
    pub aliasing: &'a Aliasing,
    pub natural: &'a NaturalLoop,
    pub evolution: &'a Evolution,
}

impl Dependences<'_> {
    /// Takes two loads or stores.
    pub fn between(&self, first: &Inst, second: &Inst) -> Dependence {
        let [a, b] = [first, second].map(|inst| self.aliasing.accessed(self.func, self.facts, inst));
        // A scope that each turn opens anew says nothing of two turns.
        let is_per_turn = self
            .aliasing
            .separating_scope(a.object, b.object)
            .is_some_and(|scope| self.natural.defines(scope));
        if !is_per_turn && !self.aliasing.may_share_object(&a, &b) {
            return Dependence::None;
        }
        let (Some(x), Some(y)) = (self.address(first), self.address(second)) else {
            return Dependence::Unknown;
        };
        let gap = y.minus(x);
        let (is_above, is_below) = (gap.constant >= a.size.into(), gap.constant <= -i64::from(b.size));
        match (x.step.signum(), y.step.signum()) {
            _ if !gap.is_known() || gap.constant.unsigned_abs() > u32::MAX.into() => Dependence::Unknown,
            // One stays or goes down, and the other stays or goes up.
            (-1 | 0, 0 | 1) if is_above => Dependence::None,
            (0 | 1, -1 | 0) if is_below => Dependence::None,
            _ if gap.step == 0 => Dependence::Distance(gap.constant),
            _ => Dependence::Unknown,
        }
    }

    fn address(&self, inst: &Inst) -> Option<Linear> {
        let access = self.func.access(inst).filter(|access| self.func.ty(access.address) == Type::I64)?;
        let mut linear = self.evolution.linear(self.func, self.natural, access.address)?;
        linear.constant = linear.constant.wrapping_add(access.offset);
        (linear.step.unsigned_abs() <= MAX_STEP).then_some(linear)
    }
}
