//! Rules for comparisons and selections.

use ir::{Cond, FloatCond, Inst, Op, Type, Value, compare};

use super::Sweep;
use crate::analysis::relation::Relation;
use crate::scalar::select::is_extreme;

fn unsigned(cond: Cond) -> Cond {
    match cond {
        Cond::LtS => Cond::LtU,
        Cond::LeS => Cond::LeU,
        Cond::GtS => Cond::GtU,
        Cond::GeS => Cond::GeU,
        _ => cond,
    }
}

impl Sweep<'_> {
    pub(super) fn fold_cmp(&mut self, inst: Inst) -> Option<Value> {
        let ([a, b, _], cond) = (inst.args, inst.cond());
        if let Some(holds) = self.decide(&Relation::new(self.func, cond, a, b)) {
            return Some(self.constant(Type::I32, holds.into()));
        }
        if let Some(narrow) = self.compare_narrow(cond, a, b) {
            return Some(narrow);
        }
        match (cond, self.func.as_const(b)?) {
            (Cond::Eq | Cond::Ne, 0) => self.compare_with_zero(cond, a),
            (Cond::LtU, 1) | (Cond::LeU, 0) => Some(self.cmp_imm(Cond::Eq, a, 0)),
            (Cond::GeU, 1) | (Cond::GtU, 0) => Some(self.cmp_imm(Cond::Ne, a, 0)),
            (Cond::Eq | Cond::Ne, bit) if bit.is_power_of_two() && self.ones(a) == bit => {
                Some(self.cmp_imm(cond.negated(), a, 0))
            }
            _ => self.compare_choice(cond, a, self.func[b]),
        }
    }

    /// Compares what two extensions extend.
    fn compare_narrow(&mut self, cond: Cond, a: Value, b: Value) -> Option<Value> {
        let (left, right) = (self.func[a], self.func[b]);
        let (cond, fits) = match left.op {
            Op::Zext => (unsigned(cond), right.bits() >> 32 == 0),
            Op::Sext => (cond, i32::try_from(right.signed()).is_ok()),
            _ => return None,
        };
        (right.op == left.op || right.op == Op::Const && fits).then(|| {
            let narrow = self.resized(b, Type::I32);
            self.emit(Inst::cmp(cond, left.args[0], narrow))
        })
    }

    fn compare_with_zero(&mut self, cond: Cond, a: Value) -> Option<Value> {
        let inner = self.func[a];
        let [x, y, _] = inner.args;
        Some(match inner.op {
            _ if cond == Cond::Ne && self.is_boolean(a) => self.resized(a, Type::I32),
            Op::Cmp => self.emit(inner.with_aux(inner.cond().negated() as u16)),
            Op::FCmp if inner.float_cond() == FloatCond::Eq => {
                self.emit(inner.with_aux(FloatCond::Ne as u16))
            }
            Op::FCmp if inner.float_cond() == FloatCond::Ne => {
                self.emit(inner.with_aux(FloatCond::Eq as u16))
            }
            Op::Xor => self.emit(Inst::cmp(cond, x, y)),
            Op::Sub => {
                let low_bits = self.remainder_mask(x, y)?;
                let remainder = self.binary_imm(Op::And, x, low_bits);
                self.cmp_imm(cond, remainder, 0)
            }
            Op::Select => self.compare_choice(cond, a, Inst::nullary(Op::Const, inner.ty))?,
            _ => {
                let tested = self.same_truth(a)?;
                self.cmp_imm(cond, tested, 0)
            }
        })
    }

    /// The low bits of `x`, if `rounded` is `x` rounded up or down to a multiple of a power of two.
    /// That is how a signed remainder looks once its division is gone.
    fn remainder_mask(&self, x: Value, rounded: Value) -> Option<u64> {
        let (biased, high_bits) = self.with_constant(rounded, Op::And)?;
        let ((base, bias), low_bits) =
            (self.operands_of(biased, Op::Add)?, !high_bits & self.func.ty(x).mask());
        (base == x && low_bits.wrapping_add(1).is_power_of_two() && self.ones(bias) <= low_bits)
            .then_some(low_bits)
    }

    /// Compares a choice between two constants with a third.
    fn compare_choice(&mut self, cond: Cond, choice: Value, bound: Inst) -> Option<Value> {
        let Inst { op: Op::Select, args: [condition, first, second], .. } = self.func[choice] else {
            return None;
        };
        let outcome = |arm: Value| self.func.as_const(arm).map(|_| compare(cond, &self.func[arm], &bound));
        Some(self.truth_by_choice(condition, outcome(first)?, outcome(second)?))
    }

    /// Only `Ne` holds for a NaN.
    pub(super) fn compare_with_nan(&mut self, inst: Inst) -> Option<Value> {
        let is_nan = |&operand: &Value| match (self.func.as_const(operand), self.func.ty(operand)) {
            (Some(bits), Type::F32) => f32::from_bits(bits as u32).is_nan(),
            (bits, _) => bits.is_some_and(|bits| f64::from_bits(bits).is_nan()),
        };
        inst.args[..2]
            .iter()
            .any(is_nan)
            .then(|| self.constant(Type::I32, (inst.float_cond() == FloatCond::Ne).into()))
    }

    /// The same for floats.
    pub(super) fn compare_float_choice(&mut self, inst: Inst) -> Option<Value> {
        let [condition, first, second] = Some(self.func[inst.args[0]]).filter(|it| it.op == Op::Select)?.args;
        let outcome =
            |arm| ir::evaluate(self.func, &Inst { args: [arm, inst.args[1], inst.args[2]], ..inst });
        Some(self.truth_by_choice(condition, outcome(first)? != 0, outcome(second)? != 0))
    }

    fn truth_by_choice(&mut self, condition: Value, if_true: bool, if_false: bool) -> Value {
        match (if_true, if_false) {
            (true, false) => self.cmp_imm(Cond::Ne, condition, 0),
            (false, true) => self.cmp_imm(Cond::Eq, condition, 0),
            (both, _) => self.constant(Type::I32, both.into()),
        }
    }

    /// A simpler value that is zero just when `value` is.
    fn same_truth(&self, value: Value) -> Option<Value> {
        let inst = &self.func[value];
        let [a, b, _] = inst.args;
        let agrees = match inst.op {
            Op::Cmp => inst.cond() == Cond::Ne && self.func.as_const(b) == Some(0),
            Op::Sext | Op::Zext | Op::Bswap => true,
            Op::Wrap => self.ones(a) >> 32 == 0,
            _ => false,
        };
        agrees.then_some(a)
    }

    /// The simplest form of a value that is only tested against zero.
    #[inline]
    pub(super) fn condition(&mut self, value: Value) -> Value {
        let value = self.same_truth(value).map_or(value, |inner| self.same_truth(inner).unwrap_or(inner));
        match self.decide(&Relation::of(self.func, value)) {
            Some(holds) => self.constant(Type::I32, holds.into()),
            None => value,
        }
    }

    pub(super) fn fold_select(&mut self, inst: Inst) -> Option<Value> {
        let [old, first, second] = inst.args;
        let condition = self.condition(old);
        let test = self.func[condition];
        let [x, y, _] = test.args;
        let equality = (test.op == Op::Cmp).then(|| test.cond());
        let compares_arms = (x, y) == (first, second) || (y, x) == (first, second);
        let args = match equality {
            _ if first == second => return Some(first),
            _ if test.op == Op::Const => return Some(if test.bits() != 0 { first } else { second }),
            Some(Cond::Eq) if compares_arms => return Some(second),
            Some(Cond::Ne) if compares_arms => return Some(first),
            Some(Cond::Eq) if self.func.as_const(y) == Some(0) => [x, second, first],
            // The back end looks for a comparison of the arms in their own order.
            _ if x != first && is_extreme(self.func, condition, first, second) => {
                let cond = if test.float_cond() == FloatCond::Lt { FloatCond::Gt } else { FloatCond::Lt };
                [self.emit(Inst::binary(Op::FCmp, Type::I32, y, x).with_aux(cond as u16)), first, second]
            }
            _ if condition != old => [condition, first, second],
            _ => return self.select_by_adding(inst),
        };
        Some(self.emit(Inst { args, ..inst }))
    }

    /// A choice between a value and the next is a sum with the condition.
    fn select_by_adding(&mut self, inst: Inst) -> Option<Value> {
        let [condition, first, second] = inst.args;
        let distance = match (self.func.as_const(first), self.func.as_const(second)) {
            _ if !inst.ty.is_int() => return None,
            (Some(first), Some(second)) => first.wrapping_sub(second) & inst.ty.mask(),
            _ => self.distance(first, second)?,
        };
        let (cond, lower) = match distance {
            1 => (Cond::Ne, second),
            _ if distance == inst.ty.mask() && self.func[first].op != Op::Add => (Cond::Eq, first),
            _ => return None,
        };
        let bit = self.cmp_imm(cond, condition, 0);
        let bit = self.resized(bit, inst.ty);
        Some(self.binary(Op::Add, lower, bit))
    }
}
