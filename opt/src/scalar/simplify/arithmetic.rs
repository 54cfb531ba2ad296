//! Rules for sums, differences and products.

use ir::{Inst, NO_SIGNED_WRAP, Op, Type, Value, WITHIN_FIRST, WITHIN_SECOND, near_offset};

use super::Sweep;

impl Sweep<'_> {
    pub(super) fn fold_add(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        if self.func[b].op == Op::Const {
            return self.add_constant(inst, self.func[b].signed());
        }
        for (x, y, within) in [(a, b, WITHIN_FIRST), (b, a, WITHIN_SECOND)] {
            match self.operands_of(y, Op::Sub) {
                Some((minuend, subtrahend)) if subtrahend == x => return Some(minuend),
                Some((zero, negated)) if self.func.as_const(zero) == Some(0) => {
                    let flags = if inst.aux & within != 0 { WITHIN_FIRST } else { 0 };
                    return Some(self.emit(Inst::binary(Op::Sub, inst.ty, x, negated).with_aux(flags)));
                }
                _ => {}
            }
        }
        self.fold_constant_rotation(a, b).or_else(|| self.fold_upper_product(inst))
    }

    fn add_constant(&mut self, inst: Inst, amount: i64) -> Option<Value> {
        let inner = self.func[inst.args[0]];
        let [x, y, _] = inner.args;
        match inner.op {
            _ if amount == 0 => Some(inst.args[0]),
            Op::SymAddr | Op::SlotAddr => {
                let addend = near_offset(amount.checked_add(inner.addend().into())?)?;
                Some(self.func.intern(inner.with_addend(addend)))
            }
            Op::Add if self.func[y].op == Op::Const => {
                let (sum, wraps) = amount.overflowing_add(self.func[y].signed());
                let constant = self.constant(inst.ty, sum as u64);
                let flags =
                    if !wraps && self.func[constant].signed() == sum { inst.aux & inner.aux } else { 0 };
                Some(self.emit(Inst::binary(Op::Add, inst.ty, x, constant).with_aux(flags)))
            }
            Op::Sub => {
                let minuend = self.constant(inst.ty, self.func.as_const(x)?.wrapping_add(amount as u64));
                Some(self.binary(Op::Sub, minuend, y))
            }
            _ => None,
        }
    }

    pub(super) fn fold_sub(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        if let Some(amount) = self.func.as_const(b) {
            let flags = if amount == inst.ty.mask() / 2 + 1 { 0 } else { inst.aux };
            let negated = self.constant(inst.ty, amount.wrapping_neg());
            return Some(self.emit(Inst::binary(Op::Add, inst.ty, a, negated).with_aux(flags)));
        }
        if let Some(distance) = self.distance(a, b) {
            return Some(self.constant(inst.ty, distance));
        }
        match self.operands_of(a, Op::Add) {
            Some((x, y)) if x == b => return Some(y),
            Some((x, y)) if y == b => return Some(x),
            _ => {}
        }
        match self.operands_of(b, Op::Sub)? {
            (x, y) if x == a => Some(y),
            (x, y) if self.func.as_const(x) == Some(0) => {
                Some(self.emit(Inst::binary(Op::Add, inst.ty, a, y).with_aux(inst.aux & WITHIN_FIRST)))
            }
            _ => None,
        }
    }

    /// `a - b`, if both are one base plus a constant.
    pub(super) fn distance(&self, a: Value, b: Value) -> Option<u64> {
        let (x, y) = (&self.func[a], &self.func[b]);
        if matches!(x.op, Op::SymAddr | Op::SlotAddr) && x.op == y.op && x.args[0] == y.args[0] {
            return Some((i64::from(x.addend()) - i64::from(y.addend())) as u64);
        }
        let split = |value| self.with_constant(value, Op::Add).unwrap_or((value, 0));
        let ((x, first), (y, second)) = (split(a), split(b));
        (x == y).then(|| first.wrapping_sub(second) & self.func.ty(a).mask())
    }

    pub(super) fn fold_mul(&mut self, inst: Inst) -> Option<Value> {
        let (a, factor) = (inst.args[0], self.func.as_const(inst.args[1])?);
        if factor.is_power_of_two() {
            let flags = if factor <= inst.ty.mask() / 2 { inst.aux & NO_SIGNED_WRAP } else { 0 };
            let count = self.constant(inst.ty, factor.trailing_zeros().into());
            return Some(self.emit(Inst::binary(Op::Shl, inst.ty, a, count).with_aux(flags)));
        }
        if factor == inst.ty.mask() {
            return Some(self.negation(a));
        }
        let (x, inner) = self.scaled(a)?;
        Some(self.binary_imm(Op::Mul, x, inner.wrapping_mul(factor)))
    }

    /// The two factors of a product with a constant, or of a shift by one.
    pub(super) fn scaled(&self, value: Value) -> Option<(Value, u64)> {
        let shifted = self.with_count(value, Op::Shl).map(|(x, count)| (x, 1 << count));
        shifted.or_else(|| self.with_constant(value, Op::Mul))
    }

    pub(super) fn negation(&mut self, value: Value) -> Value {
        let zero = self.constant(self.func.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    /// Multiplies by the reciprocal of a power of two, which is exact.
    pub(super) fn fold_float_division(&mut self, inst: Inst) -> Option<Value> {
        let bits = self.func.as_const(inst.args[1])?;
        let (fraction_bits, bias) = if inst.ty == Type::F32 { (23, 127) } else { (52, 1023) };
        let exponent = bits >> fraction_bits & (2 * bias + 1);
        if bits.trailing_zeros() < fraction_bits || !(1..2 * bias).contains(&exponent) {
            return None;
        }
        let reciprocal = bits ^ (exponent ^ (2 * bias - exponent)) << fraction_bits;
        Some(self.binary_imm(Op::FMul, inst.args[0], reciprocal))
    }
}
