//! Finds the two halves of a 128-bit product or sum, which machines compute together.

use ir::{Cond, Inst, Op, Value};

use super::Walk;
use crate::Machine;

/// How far above the root the lower half may lie.
const MAX_DISTANCE: usize = 12;

/// A sum or difference that takes in the carry or the borrow of another.
pub struct Carrying {
    /// The second is missing if only the carry is added.
    pub operands: (Value, Option<Value>),
    /// The carry is one if the first of these is less than the second.
    pub compared: [Value; 2],
    /// The sum or difference whose carry that is, if it may wait for the root.
    pub lower: Option<Value>,
}

impl<M: Machine> Walk<'_, M> {
    /// The instructions of the block above the root, the nearest first.
    fn above(&self) -> impl Iterator<Item = Value> + '_ {
        let start = self.func[self.block].insts.start as usize;
        self.func.order[start..self.position].iter().rev().take(MAX_DISTANCE).copied()
    }

    /// The nearest instruction that `accepts` takes, if nothing up to the root but `ignored` uses it.
    fn put_off(&self, ignored: Value, accepts: impl Fn(Value) -> bool) -> Option<Value> {
        let found = self.above().find(|&value| accepts(value))?;
        let mut between = self.above().take_while(|&value| value != found).chain([self.root]);
        between.all(|it| it == ignored || !self.func.operands(it).contains(&found)).then_some(found)
    }

    /// The lower and the upper half of a product of which the root is one, if the other is wanted too and may wait.
    pub fn product_halves(&self) -> Option<[Value; 2]> {
        let Inst { op, args: [a, b, _], .. } = self.func[self.root];
        let is_other = |value: Value| {
            let inst = &self.func[value];
            let matches =
                if op == Op::Mul { matches!(inst.op, Op::MulHiS | Op::MulHiU) } else { inst.op == Op::Mul };
            matches && (inst.args[..2] == [a, b] || inst.args[..2] == [b, a]) && self.is_wanted(value)
        };
        let other = self.put_off(Value::NONE, is_other)?;
        Some(if op == Op::Mul { [self.root, other] } else { [other, self.root] })
    }

    /// The root, an `Add` or a `Sub`, as one that takes in a carry.
    #[inline]
    pub fn carrying(&self) -> Option<Carrying> {
        let Inst { op, args: [a, b, _], .. } = self.func[self.root];
        let (rest, test) = self
            .carry_test(b)
            .map(|it| (a, it))
            .or_else(|| Some((b, self.carry_test(a).filter(|_| op == Op::Add)?)))?;
        let Inst { args: [x, y, _], .. } = self.func[test];
        let [less, more] = if self.func[test].cond() == Cond::LtU { [x, y] } else { [y, x] };
        let is_lower = |value: Value| match self.func[value] {
            Inst { op: own, .. } if own != op => false,
            Inst { op: Op::Add, args, .. } => value == less && args[..2].contains(&more),
            Inst { args, .. } => args[..2] == [less, more],
        };
        let operands = self.spent(rest, op).map_or((rest, None), |inst| (inst.args[0], Some(inst.args[1])));
        Some(Carrying { operands, compared: [less, more], lower: self.put_off(test, is_lower) })
    }

    /// The unsigned comparison that `value` is, if the root alone needs it.
    #[inline]
    fn carry_test(&self, value: Value) -> Option<Value> {
        let test = self.spent(value, Op::Zext).map_or(value, |inst| inst.args[0]);
        self.spent(test, Op::Cmp).filter(|inst| matches!(inst.cond(), Cond::LtU | Cond::GtU)).map(|_| test)
    }
}
