//! Lets a sum of integer lanes do the work of one of its terms.

use ir::VectorOp::*;
use ir::{Lanes, Op, Value};

use super::{integer_word, widening_word};
use crate::neon::*;
use crate::select::Selector;

impl Selector<'_> {
    pub(super) fn fused_sum(&mut self, lanes: Lanes, a: Value, b: Value) -> Option<Value> {
        self.adding(lanes, a, b).or_else(|| self.adding(lanes, b, a))
    }

    fn adding(&mut self, lanes: Lanes, sum: Value, term: Value) -> Option<Value> {
        let inst = self
            .spent(term, Op::Vector2)
            .or(self.spent(term, Op::Vector1))
            .filter(|it| it.lanes() == lanes)?;
        let (op, [x, y, _]) = (inst.vector_op(), inst.args);
        Some(match op {
            Mul => self.updating(integer_word(op, lanes).and(Some(MLA | size(lanes)))?, sum, [x, y]),
            MulLowS | MulLowU | MulHighS | MulHighU => {
                self.updating(widening_word(op, lanes)? ^ ACCUMULATES, sum, [x, y])
            }
            AddPairsS | AddPairsU => self.updating(widening_word(op, lanes)? ^ ACCUMULATES, sum, [x]),
            ShrS | ShrU => {
                let count =
                    self.func.as_const(y).map(|it| it as u32 % (8 * lanes.bytes())).filter(|&it| it > 0)?;
                self.updating(if op == ShrS { SSRA } else { USRA } | right_by(lanes, count), sum, [x])
            }
            ExtendLowS | ExtendLowU | ExtendHighS | ExtendHighU => {
                let word = if matches!(op, ExtendLowS | ExtendHighS) { SADDW } else { UADDW };
                let half = if matches!(op, ExtendHighS | ExtendHighU) { UPPER } else { 0 };
                self.neon(word | half | size(Lanes::of_bytes(lanes.bytes() / 2)), [sum, x])
            }
            _ => return None,
        })
    }
}
