//! A block in front of a loop, which takes over its entries and works out what a faster version of it needs.

use ir::{Block, Cond, Editor, Op, Type, Value};

use crate::analysis::evolution::Count;
use crate::analysis::linear::Sum;
use crate::analysis::natural::NaturalLoop;
use crate::code::Code;

pub struct Front {
    /// Has the header's parameters as the loop starts.
    pub block: Block,
    pub header: Block,
    pub pointer: Type,
}

impl Front {
    pub fn new(func: &mut Editor, natural: &NaturalLoop, pointer: Type) -> Front {
        Front { block: func.add_block_like(natural.header()), header: natural.header(), pointer }
    }

    /// Leads the ways into the loop here.
    pub fn open(&self, func: &mut Editor, natural: &NaturalLoop) {
        natural.entries.iter().for_each(|&entry| func.redirect(entry, self.block));
    }

    /// The way into the loop from its start.
    pub fn edge(&self, func: &mut Editor) -> ir::Edge {
        func.passing_edge(self.header, self.block)
    }

    pub fn sum(&self, code: &mut Code, sum: &Sum, ty: Type) -> Value {
        let [old, new] = [self.header, self.block].map(|block| code.func.params(block).to_vec());
        code.sum(sum, ty, self.pointer, &|value| {
            old.iter().position(|&it| it == value).map_or(value, |nth| new[nth])
        })
    }

    /// The header's parameter `nth`, a counter, after `done` turns.
    pub fn counter(&self, code: &mut Code, nth: usize, step: i64, done: Value) -> Value {
        code.advanced(code.func.params(self.block)[nth], done, step)
    }

    /// How many turns the loop takes at least, as wide as a pointer, and what must hold for that to be so. As a rule
    /// that is the test which guards the loop anyway.
    pub fn turns(&self, code: &mut Code, count: &Count) -> (Value, Option<Value>) {
        let [start, bound] = [count.start(), count.bound].map(|sum| self.sum(code, &sum, count.ty));
        let (low, high) = if count.step > 0 { (start, bound) } else { (bound, start) };
        let (less, more) = count.rounding();
        let distance = code.binary(Op::Sub, high, low);
        let distance = code.with_constant(Op::Add, distance, -less);
        let steps = code.with_constant(Op::DivU, distance, count.step.abs());
        let steps = code.resized(steps, self.pointer, Op::Zext);
        (
            code.with_constant(Op::Add, steps, more),
            (count.cond != Cond::Ne).then(|| code.cmp(count.cond, start, bound)),
        )
    }
}
