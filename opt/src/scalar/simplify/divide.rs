//! Division by a constant, as a multiplication by a scaled reciprocal.
//!
//! Let `m` be `2^p / d` rounded up, and `e = m * d - 2^p` the error. Then `x * m >> p` is `x / d` as
//! long as `x * e < 2^p`.

use ir::{Inst, Op, Type, Value, low_mask};

use super::Sweep;
use crate::Level;

/// The multiplier and the least shift, from `least_shift` up, that serve dividends of `bits` bits.
fn reciprocal(divisor: u64, bits: u32, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = least_shift.max(bits);
    loop {
        let multiplier = (1 << shift) / divisor + 1;
        if multiplier * divisor - (1 << shift) < 1 << (shift - bits) {
            return (multiplier, shift);
        }
        shift += 1;
    }
}

impl Sweep<'_> {
    pub(super) fn fold_division(&mut self, inst: Inst) -> Option<Value> {
        let [x, y, _] = inst.args;
        let (is_signed, is_remainder) =
            (matches!(inst.op, Op::DivS | Op::RemS), matches!(inst.op, Op::RemS | Op::RemU));
        if is_signed && self.is_non_negative(x) && self.is_non_negative(y) {
            return Some(self.binary(if is_remainder { Op::RemU } else { Op::DivU }, x, y));
        }
        let bits = self.func.as_const(y).filter(|&bits| bits != 0)?;
        let magnitude = if is_signed { self.func[y].signed().unsigned_abs() } else { bits };
        if inst.op == Op::RemU && bits.is_power_of_two() {
            return Some(self.binary_imm(Op::And, x, bits - 1));
        }
        let is_huge = magnitude >> (inst.ty.bits() - 1) != 0;
        let keeps_division =
            self.context.options.level == Level::Os || !self.context.costs().multiplies_to_divide;
        if is_huge || !magnitude.is_power_of_two() && keeps_division {
            return None;
        }
        let quotient =
            if is_signed { self.signed_quotient(x, magnitude) } else { self.unsigned_quotient(x, magnitude) };
        Some(if is_remainder {
            let multiple = self.binary_imm(Op::Mul, quotient, magnitude);
            self.binary(Op::Sub, x, multiple)
        } else if magnitude != bits {
            self.negation(quotient)
        } else {
            quotient
        })
    }

    fn unsigned_quotient(&mut self, x: Value, divisor: u64) -> Value {
        if divisor.is_power_of_two() {
            return self.binary_imm(Op::ShrU, x, divisor.trailing_zeros().into());
        }
        let (bits, wide) = (64 - self.ones(x).leading_zeros(), self.resized(x, Type::I64));
        let (multiplier, shift) = reciprocal(divisor, bits, 0);
        let (product, shift) = if shift < 64 && multiplier << bits <= 1 << 64 {
            (self.binary_imm(Op::Mul, wide, multiplier as u64), shift)
        } else {
            let (multiplier, shift) = reciprocal(divisor, bits, 64);
            let high = self.binary_imm(Op::MulHiU, wide, multiplier as u64);
            if multiplier >> 64 == 0 {
                (high, shift - 64)
            } else {
                // The multiplier's 65th bit adds the dividend, and halving first avoids a carry.
                let difference = self.binary(Op::Sub, wide, high);
                let half = self.binary_imm(Op::ShrU, difference, 1);
                (self.binary(Op::Add, half, high), shift - 65)
            }
        };
        let quotient = self.binary_imm(Op::ShrU, product, shift.into());
        self.resized(quotient, self.func.ty(x))
    }

    fn signed_quotient(&mut self, x: Value, divisor: u64) -> Value {
        let ty = self.func.ty(x);
        let top = u64::from(ty.bits() - 1);
        if divisor == 1 {
            return x;
        }
        if divisor.is_power_of_two() {
            let count = divisor.trailing_zeros();
            let sign = self.binary_imm(if count == 1 { Op::ShrU } else { Op::ShrS }, x, top);
            let bias = self.binary_imm(Op::And, sign, low_mask(count));
            let biased = self.binary(Op::Add, x, bias);
            return self.binary_imm(Op::ShrS, biased, count.into());
        }
        let floor = if ty == Type::I32 {
            let (multiplier, shift) = reciprocal(divisor, 31, 0);
            let wide = self.unary(Op::Sext, Type::I64, x);
            let product = self.binary_imm(Op::Mul, wide, multiplier as u64);
            let floor = self.binary_imm(Op::ShrS, product, shift.into());
            self.resized(floor, ty)
        } else {
            let (multiplier, shift) = reciprocal(divisor, 63, 64);
            let mut high = self.binary_imm(Op::MulHiS, x, multiplier as u64);
            if multiplier >> 63 != 0 {
                high = self.binary(Op::Add, high, x);
            }
            self.binary_imm(Op::ShrS, high, (shift - 64).into())
        };
        let is_negative = self.binary_imm(Op::ShrU, x, top);
        self.binary(Op::Add, floor, is_negative)
    }
}
