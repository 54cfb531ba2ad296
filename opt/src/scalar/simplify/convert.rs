//! Rules for changes of width. A zero extension costs less than a sign extension, and narrow
//! arithmetic less than wide arithmetic between extensions.

use ir::{Inst, Op, Type, Value, low_mask};

use super::Sweep;

/// How many operations deep a `Wrap` is pushed toward extensions.
const MAX_NARROWING: u32 = 3;

impl Sweep<'_> {
    /// The integer `value`, zero-extended or wrapped to `ty`.
    pub(super) fn resized(&mut self, value: Value, ty: Type) -> Value {
        match ty {
            _ if self.func.ty(value) == ty => value,
            Type::I32 => self.unary(Op::Wrap, ty, value),
            _ => self.unary(Op::Zext, ty, value),
        }
    }

    /// The sign extension of the low 8, 16 or 32 bits, in the value's own type.
    pub(super) fn sign_extended(&mut self, value: Value, bits: u32) -> Value {
        let ty = self.func.ty(value);
        match bits {
            8 => self.unary(Op::Sext8, ty, value),
            16 => self.unary(Op::Sext16, ty, value),
            _ => {
                let narrow = self.resized(value, Type::I32);
                self.unary(Op::Sext, ty, narrow)
            }
        }
    }

    pub(super) fn fold_narrow_sext(&mut self, inst: Inst) -> Option<Value> {
        let (a, bits) = (inst.args[0], if inst.op == Op::Sext8 { 8 } else { 16 });
        if self.signed_width(a) <= bits {
            return Some(a);
        }
        let plainer = self.for_bits(a, low_mask(bits));
        (plainer != a).then(|| self.unary(inst.op, inst.ty, plainer))
    }

    pub(super) fn fold_extension(&mut self, inst: Inst) -> Option<Value> {
        let a = inst.args[0];
        if inst.op == Op::Sext && self.is_non_negative(a) {
            return Some(self.unary(Op::Zext, inst.ty, a));
        }
        let wide = self.operand_of(a, Op::Wrap)?;
        let is_extended =
            if inst.op == Op::Sext { self.signed_width(wide) <= 32 } else { self.ones(wide) >> 32 == 0 };
        is_extended.then_some(wide)
    }

    pub(super) fn fold_wrap(&mut self, inst: Inst) -> Option<Value> {
        let a = inst.args[0];
        let Inst { op, args: [x, y, _], .. } = self.func[a];
        if matches!(op, Op::Sext | Op::Zext) {
            return Some(x);
        }
        let plainer = self.for_bits(a, u32::MAX.into());
        if plainer != a {
            return Some(self.resized(plainer, inst.ty));
        }
        self.narrows(a, MAX_NARROWING).then(|| {
            let x = self.resized(x, inst.ty);
            if matches!(op, Op::Sext8 | Op::Sext16) {
                return self.unary(op, inst.ty, x);
            }
            let y = self.resized(y, inst.ty);
            self.binary(op, x, y)
        })
    }

    /// Whether the low half of `value` can be computed from 32-bit values alone.
    fn narrows(&self, value: Value, depth: u32) -> bool {
        let Inst { op, args: [a, b, _], .. } = self.func[value];
        let has_small_count = || self.func.as_const(b).is_some_and(|count| count < 32);
        match op {
            Op::Const | Op::Sext | Op::Zext => true,
            _ if depth == 0 => false,
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => {
                self.narrows(a, depth - 1) && self.narrows(b, depth - 1)
            }
            Op::Sext8 | Op::Sext16 => self.narrows(a, depth - 1),
            Op::Shl => has_small_count() && self.narrows(a, depth - 1),
            Op::ShrU => has_small_count() && self.ones(a) >> 32 == 0 && self.narrows(a, depth - 1),
            _ => false,
        }
    }

    pub(super) fn fold_to_float(&mut self, inst: Inst) -> Option<Value> {
        let a = inst.args[0];
        let signed = match inst.op {
            Op::UToFloat => Some(a).filter(|&a| self.is_non_negative(a)),
            _ => self.operand_of(a, Op::Sext),
        }?;
        Some(self.unary(Op::SToFloat, inst.ty, signed))
    }
}
