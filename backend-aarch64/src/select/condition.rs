//! Selects comparisons together with the branches, selects and traps that use them.
//!
//! A comparison with several users is repeated for each.

use codegen::{Select, SelectCalls};
use ir::{Cond, Op, Type, Value, VectorOp};

use super::{Pattern, Selector, ZERO_REGISTER, pattern};
use crate::encode::{
    ANDS, CSEL, CSINC, CSINV, Cc, FCMP, FCMP_ZERO, FCSEL, SETS_FLAGS, SIGNALS, SUB, Shift, WIDE, size_of,
};
use crate::inst::{Form, Inst, NO_ARG, Test, ZERO};

/// What decides whether a value is not zero.
#[derive(Clone, Copy)]
enum Question {
    Compare(Cond, Value, Value),
    /// Compares the value with zero.
    Sign(Cond, Value),
    /// The flags after an `FCmp`.
    Float(Cc, Value, Value),
    /// Compares the summary of an `AnyTrue` or `AllTrue` with zero.
    Lanes(Cond, ir::Inst),
}

impl Selector<'_> {
    pub(super) fn conditional(&mut self, inst: ir::Inst) {
        let [a, b, c] = inst.args;
        let selected = match inst.op {
            Op::Branch => Inst::Branch(self.test(a)),
            Op::TrapIf => Inst::TrapIf(self.test(a), inst.trap()),
            Op::Switch => {
                let index = self.zero_extended(a);
                self.input(index);
                Inst::Switch { is_bounded: self.is_switch_bounded() }
            }
            Op::Select => self.select(a, b, c),
            _ => {
                let result = self.define(self.root);
                let (compare, cc) = self.flags(self.question(self.root));
                let set = pattern(CSINC | cc.negated().field(), [ZERO_REGISTER; 2]);
                Inst::Conditional(compare, self.form(result, set))
            }
        };
        self.finish(selected);
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Inst {
        let (result, ty) = (self.define(self.root), self.func.ty(self.root));
        if ty.bytes() == 16 {
            self.input(yes);
            self.input(no);
            let (compare, cc) = self.flags(self.question(condition));
            return Inst::SelectVector(compare, cc);
        }
        let (compare, cc) = self.flags(self.question(condition));
        let choice = if ty.is_int() {
            self.integer_choice(cc, yes, no)
        } else {
            pattern(FCSEL | cc.field(), [yes, no])
        };
        Inst::Conditional(compare, self.form(result, Pattern { word: choice.word | size_of(ty), ..choice }))
    }

    /// The constants 0, 1 and -1 come from the zero register.
    fn integer_choice(&self, cc: Cc, yes: Value, no: Value) -> Pattern {
        let with_unit = |cc: Cc, kept: Value, unit: Value| {
            let word = match self.immediate(unit)? {
                1 => CSINC,
                -1 => CSINV,
                _ => return None,
            };
            Some(pattern(word | cc.field(), [self.or_zero(kept), ZERO_REGISTER]))
        };
        let plain = pattern(CSEL | cc.field(), [self.or_zero(yes), self.or_zero(no)]);
        with_unit(cc, yes, no).or_else(|| with_unit(cc.negated(), no, yes)).unwrap_or(plain)
    }

    fn question(&self, value: Value) -> Question {
        let inst = self.func[value];
        let [a, b, _] = inst.args;
        match inst.op {
            Op::FCmp if value == self.root || !self.is_pinned(value) => {
                Question::Float(Cc::of_float(inst.float_cond()), a, b)
            }
            Op::Cmp => match (inst.cond(), self.func[a], self.immediate(b)) {
                (Cond::Eq, inner @ ir::Inst { op: Op::FCmp, .. }, Some(0)) if !self.is_pinned(a) => {
                    Question::Float(Cc::of_float(inner.float_cond()).negated(), inner.args[0], inner.args[1])
                }
                (cond @ (Cond::Eq | Cond::Ne | Cond::LtS | Cond::GeS), _, Some(0)) => {
                    self.against_zero(cond, a)
                }
                (Cond::GtS, _, Some(-1)) => Question::Sign(Cond::GeS, a),
                (cond, ir::Inst { op: Op::Const, .. }, None) => Question::Compare(cond.swapped(), b, a),
                (cond, ..) => Question::Compare(cond, a, b),
            },
            _ => self.against_zero(Cond::Ne, value),
        }
    }

    fn against_zero(&self, cond: Cond, value: Value) -> Question {
        match self.lane_test(value).filter(|_| !cond.is_signed()) {
            Some(test) if test.vector_op() == VectorOp::AllTrue => Question::Lanes(cond.negated(), test),
            Some(test) => Question::Lanes(cond, test),
            None => Question::Sign(cond, value),
        }
    }

    /// The instruction that sets the flags, and the condition that then means yes.
    fn flags(&mut self, question: Question) -> (Form, Cc) {
        let (compare, cond) = match question {
            Question::Float(cc, a, b) => {
                let signals = self.func.attributes.strict_float && !matches!(cc, Cc::EQUAL | Cc::NOT_EQUAL);
                let size = size_of(self.func.ty(a)) | if signals { SIGNALS } else { 0 };
                let is_zero = self.func.as_const(b) == Some(0);
                let compare =
                    if is_zero { pattern(FCMP_ZERO | size, [a]) } else { pattern(FCMP | size, [a, b]) };
                return (self.form(NO_ARG, compare), cc);
            }
            Question::Compare(cond, a, b) => {
                (self.arithmetic(SUB | SETS_FLAGS | size_of(self.func.ty(a)), a, b), cond)
            }
            Question::Lanes(cond, test) => (pattern(ANDS | WIDE, [self.lane_summary(test); 2]), cond),
            Question::Sign(cond, value) => {
                let word = ANDS | size_of(self.func.ty(value));
                let mask = self.foldable(value).filter(|inst| inst.op == Op::And);
                (
                    mask.map_or(pattern(word, [value; 2]), |and| self.logic(word, and.args[0], and.args[1])),
                    cond,
                )
            }
        };
        (self.form(ZERO, compare), Cc::of(cond))
    }

    /// The test that `value` is not zero, for a jump, which can often do without the flags.
    fn test(&mut self, value: Value) -> Test {
        let question = self.question(value);
        if let Question::Lanes(cond, test) = question {
            let summary = self.lane_summary(test);
            return Test::Zero { arg: self.input(summary), size: WIDE, holds_if_zero: cond == Cond::Eq };
        }
        if let Question::Sign(cond, value) = question {
            let (ty, holds_if_zero) = (self.func.ty(value), matches!(cond, Cond::Eq | Cond::GeS));
            let bit =
                if cond.is_signed() { Some((value, ty.bits() - 1)) } else { self.single_bit(ty, value) };
            if let Some((value, bit)) = bit {
                return Test::Bit { arg: self.input(value), bit: bit as u8, holds_if_zero };
            }
            if self.foldable(value).is_none_or(|inst| inst.op != Op::And) {
                return Test::Zero { arg: self.input(value), size: size_of(ty), holds_if_zero };
            }
        }
        let (compare, cc) = self.flags(question);
        Test::Flags(compare, cc)
    }

    /// The value and the number of its bit, if `value` keeps one bit of another.
    fn single_bit(&self, ty: Type, value: Value) -> Option<(Value, u32)> {
        let [bits, mask, _] = self.foldable(value).filter(|inst| inst.op == Op::And)?.args;
        let bit = self.func.as_const(mask).filter(|mask| mask.is_power_of_two())?.ilog2();
        match self.foldable(bits).and_then(|inst| self.as_shift(inst)) {
            Some((Shift::RightU | Shift::RightS, count)) if bit + count < ty.bits() => {
                Some((self.func[bits].args[0], bit + count))
            }
            _ => Some((bits, bit)),
        }
    }
}
