//! 128-bit integers, as pairs of 64-bit words. Division and float conversions call libgcc's routines.

use ir::{Cond, Op, Type, Value};

use super::arithmetic::condition;
use super::{Lowerer, Operand};
use crate::tree::BinaryOp;
use crate::types::machine_mode;

/// The low and the high half.
type Pair = (Value, Value);

impl Lowerer<'_, '_> {
    pub(super) fn extend_to_pair(&mut self, low: Value, signed: bool) -> Operand {
        Operand::Pair(
            low,
            if signed {
                self.builder.binary_imm(Op::ShrS, low, 63)
            } else {
                self.builder.constant(Type::I64, 0)
            },
        )
    }

    pub(super) fn on_pairs(&mut self, op: BinaryOp, signed: bool, a: Pair, b: Pair) -> Operand {
        let (low, high) = match op {
            BinaryOp::Add | BinaryOp::Sub => {
                let code = if op == BinaryOp::Add { Op::Add } else { Op::Sub };
                let (low, high) = (self.builder.binary(code, a.0, b.0), self.builder.binary(code, a.1, b.1));
                let carry = self.builder.cmp(Cond::LtU, if op == BinaryOp::Add { low } else { a.0 }, b.0);
                let carry = self.resize(carry, false, Type::I64);
                (low, self.builder.binary(code, high, carry))
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                (self.on_integers(op, false, a.0, b.0), self.on_integers(op, false, a.1, b.1))
            }
            BinaryOp::Mul => self.multiply_pairs(a, b),
            BinaryOp::Div | BinaryOp::Rem => {
                let name = format!(
                    "__{}{}ti3",
                    if signed { "" } else { "u" },
                    if op == BinaryOp::Div { "div" } else { "mod" }
                );
                return self.call_support(&name, &[a.0, a.1, b.0, b.1], &[Type::I64; 2]);
            }
            BinaryOp::Shl => self.shift_pair(Op::Shl, a, b.0),
            BinaryOp::Shr => self.shift_pair(if signed { Op::ShrS } else { Op::ShrU }, a, b.0),
            _ => return Operand::Word(self.compare_pairs(op, signed, a, b)),
        };
        Operand::Pair(low, high)
    }

    fn is_sign_extended(&self, (low, high): Pair) -> bool {
        let func = &self.builder.func;
        match (func.as_const(low), func.as_const(high)) {
            (Some(low), Some(high)) => (low as i64 >> 63) as u64 == high,
            _ => {
                func[high].op == Op::ShrS
                    && func[high].args[0] == low
                    && func.as_const(func[high].args[1]) == Some(63)
            }
        }
    }

    fn multiply_pairs(&mut self, a: Pair, b: Pair) -> Pair {
        let low = self.builder.binary(Op::Mul, a.0, b.0);
        if self.is_sign_extended(a) && self.is_sign_extended(b) {
            return (low, self.builder.binary(Op::MulHiS, a.0, b.0));
        }
        let mut high = self.builder.binary(Op::MulHiU, a.0, b.0);
        for (upper, lower) in [(a.1, b.0), (b.1, a.0)] {
            if self.builder.func.as_const(upper) != Some(0) {
                let cross = self.builder.binary(Op::Mul, upper, lower);
                high = self.builder.binary(Op::Add, high, cross);
            }
        }
        (low, high)
    }

    fn shift_pair(&mut self, op: Op, (low, high): Pair, count: Value) -> Pair {
        // Bits move out of `source` and into `sink`.
        let (source, sink, along, against) =
            if op == Op::Shl { (low, high, Op::Shl, Op::ShrU) } else { (high, low, Op::ShrU, Op::Shl) };
        let builder = &mut self.builder;
        let moved = builder.binary(op, source, count);
        let filling =
            if op == Op::ShrS { builder.binary_imm(op, source, 63) } else { builder.constant(Type::I64, 0) };
        let (source, sink) = match builder.func.as_const(count).map(|count| count % 128) {
            Some(0) => (source, sink),
            Some(64..) => (filling, moved),
            Some(count_bits) => {
                let (kept, carried) = (
                    builder.binary(along, sink, count),
                    builder.binary_imm(against, source, 64 - count_bits as i64),
                );
                (moved, builder.binary(Op::Or, kept, carried))
            }
            None => {
                // Two shifts, since one by 64 - 0 would be one by zero.
                let (nearly, rest) =
                    (builder.binary_imm(against, source, 1), builder.binary_imm(Op::Xor, count, 63));
                let (kept, carried) =
                    (builder.binary(along, sink, count), builder.binary(against, nearly, rest));
                let (joined, is_far) =
                    (builder.binary(Op::Or, kept, carried), builder.binary_imm(Op::And, count, 64));
                (builder.select(is_far, filling, moved), builder.select(is_far, moved, joined))
            }
        };
        if op == Op::Shl { (source, sink) } else { (sink, source) }
    }

    fn compare_pairs(&mut self, op: BinaryOp, signed: bool, a: Pair, b: Pair) -> Value {
        let builder = &mut self.builder;
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            let (low, high) = (builder.binary(Op::Xor, a.0, b.0), builder.binary(Op::Xor, a.1, b.1));
            let difference = builder.binary(Op::Or, low, high);
            return builder.cmp_imm(condition(op, false), difference, 0);
        }
        let (by_low, by_high) =
            (builder.cmp(condition(op, false), a.0, b.0), builder.cmp(condition(op, signed), a.1, b.1));
        let is_tied = builder.cmp(Cond::Eq, a.1, b.1);
        builder.select(is_tied, by_low, by_high)
    }

    pub(super) fn pair_to_float(&mut self, value: Operand, signed: bool, format: Type) -> Value {
        let Operand::Pair(low, high) = value else { unreachable!("a 128-bit integer is a pair") };
        let name = format!("__float{}ti{}", if signed { "" } else { "un" }, machine_mode(format));
        self.call_support(&name, &[low, high], &[format]).word()
    }

    pub(super) fn float_to_pair(&mut self, value: Value, format: Type, signed: bool) -> Operand {
        let name = format!("__fix{}{}ti", if signed { "" } else { "uns" }, machine_mode(format));
        self.call_support(&name, &[value], &[Type::I64; 2])
    }
}
