//! Selects comparisons together with the branches, selects and traps that use them.
//!
//! A comparison with several users is repeated for each. Its loads are folded only if it has one.

use codegen::{Role, Select, SelectCalls};
use ir::{Cond, FloatCond, Op, Type, Value, Width};

use super::Selector;
use crate::encode::Size;
use crate::inst::{Cc, Inst, Src, Test, TestKind, scalar, size_of, sse};

impl Selector<'_> {
    pub(super) fn conditional(&mut self, inst: ir::Inst) {
        let [a, b, c] = inst.args;
        let selected = match inst.op {
            Op::Select => return self.select(a, b, c),
            Op::Switch => self.switch(a),
            Op::Branch => Inst::Branch(self.truth(a)),
            Op::TrapIf => Inst::TrapIf(self.truth(a), inst.trap()),
            _ => {
                self.define(self.root);
                Inst::SetCc(self.comparison(inst, true))
            }
        };
        self.finish(selected);
    }

    fn switch(&mut self, index: Value) -> Inst {
        let index = self.zero_extended(index);
        self.read(Role::Use, index);
        if self.options.pic {
            self.scratch();
            self.scratch();
        }
        Inst::Switch { is_bounded: self.is_switch_bounded() }
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) {
        let (ty, test) = (self.func.ty(self.root), self.func[condition]);
        if self.is_foldable_fcmp(condition)
            && matches!(ty, Type::F32 | Type::F64)
            && test.args[..2] == [if_true, if_false]
        {
            match test.float_cond() {
                FloatCond::Lt => return self.sse(scalar(sse::MIN, ty), false, if_true, if_false),
                FloatCond::Gt => return self.sse(scalar(sse::MAX, ty), false, if_true, if_false),
                _ => {}
            }
        }
        let may_mask = self.is_foldable_fcmp(condition) && !self.func.attributes.compares_quietly;
        if may_mask && ty == self.func.ty(test.args[0]) && ty != Type::F80 {
            return self.select_by_mask(test, if_true, if_false);
        }
        self.define(self.root);
        self.tied(if_true);
        self.tied(if_false);
        let test = self.truth(condition);
        self.finish(Inst::Select { test, ty });
    }

    fn is_foldable_fcmp(&self, value: Value) -> bool {
        self.func[value].op == Op::FCmp && !self.is_pinned(value)
    }

    /// The test that `value` is not zero.
    fn truth(&mut self, value: Value) -> Test {
        let inst = self.func[value];
        match inst.op {
            Op::Cmp | Op::FCmp if !self.is_pinned(value) => {
                self.comparison(inst, self.usage.has_one_use(value))
            }
            _ => self.nonzero(value, true),
        }
    }

    fn comparison(&mut self, inst: ir::Inst, may_fold: bool) -> Test {
        let [a, b, _] = inst.args;
        if inst.op == Op::FCmp {
            return self.float_comparison(inst.float_cond(), a, b, may_fold);
        }
        let cond = inst.cond();
        match self.immediate(b) {
            Some(0) if matches!(cond, Cond::Eq | Cond::Ne) => {
                let test = match self.is_foldable_fcmp(a) {
                    true => self.comparison(self.func[a], false),
                    false => self.nonzero(a, may_fold),
                };
                Test { cc: if cond == Cond::Eq { test.cc.negated() } else { test.cc }, ..test }
            }
            Some(imm) => self.against_constant(cond, a, imm, may_fold),
            None => {
                let swaps = may_fold && self.is_foldable_load(a) || self.immediate(a).is_some();
                let (cond, a, b) = if swaps { (cond.swapped(), b, a) } else { (cond, a, b) };
                let left = Src::Arg(self.reg(Role::Use, a));
                let right = if may_fold {
                    self.any_source(Role::Use, b)
                } else {
                    Src::Arg(self.reg_or_slot(Role::Use, b))
                };
                Test {
                    kind: TestKind::Compare,
                    size: size_of(self.func.ty(a)),
                    cc: Cc::of(cond),
                    left,
                    right,
                }
            }
        }
    }

    fn against_constant(&mut self, cond: Cond, value: Value, imm: i32, may_fold: bool) -> Test {
        let inst = self.func[value];
        let (kind, right) = (TestKind::Compare, Src::Imm(imm));
        if may_fold && self.is_foldable_load(value) {
            let width = inst.mem().width();
            let narrowed = match width {
                Width::Full => Some(cond),
                Width::U8 if (0..256).contains(&imm) => Some(unsigned(cond)),
                Width::U16 | Width::U32 if (0..128).contains(&imm) => Some(unsigned(cond)),
                Width::S8 | Width::S16 | Width::S32 if (-128..128).contains(&imm) => Some(cond),
                _ => None,
            };
            if let Some(cond) = narrowed {
                let left = Src::Mem(self.fold_load(Role::Use, value));
                return Test {
                    kind,
                    size: Size::of_bytes(width.bytes(inst.ty)),
                    cc: Cc::of(cond),
                    left,
                    right,
                };
            }
        }
        let left = Src::Arg(self.reg_or_slot(Role::Use, value));
        Test { kind, size: size_of(inst.ty), cc: Cc::of(cond), left, right }
    }

    fn nonzero(&mut self, value: Value, may_fold: bool) -> Test {
        if let Some(test) = self.lane_test(value) {
            return self.test_lanes(test);
        }
        let inst = self.func[value];
        if inst.op != Op::And || !self.usage.has_one_use(value) {
            return self.against_constant(Cond::Ne, value, 0, may_fold);
        }
        let [a, b, _] = inst.args;
        let (mut size, cc) = (size_of(inst.ty), Cc::NOT_EQUAL);
        if let Some((bits, number)) = self.as_bit_test(a, b).or_else(|| self.as_bit_test(b, a)) {
            let left = Src::Arg(self.reg(Role::Use, bits));
            let right = Src::Arg(self.reg(Role::Use, self.shift_count(number, size.bits())));
            return Test { kind: TestKind::Bit, size, cc: Cc::BELOW, left, right };
        }
        let Some(mask) = self.immediate(b) else {
            let (left, right) = (self.reg_or_slot(Role::Use, a), self.reg(Role::Use, b));
            return Test { kind: TestKind::Mask, size, cc, left: Src::Arg(left), right: Src::Arg(right) };
        };
        let loaded = self.func[a];
        let is_byte_mask = (0..256).contains(&mask);
        let left = match (may_fold && self.is_foldable_load(a)).then(|| loaded.mem().width()) {
            // A narrower access to the heap could lose a trap.
            Some(width) if is_byte_mask && (width.bytes(loaded.ty) == 1 || !loaded.mem().is_heap()) => {
                size = Size::Byte;
                Src::Mem(self.fold_load(Role::Use, a))
            }
            Some(Width::Full) => Src::Mem(self.fold_load(Role::Use, a)),
            _ => {
                size = if is_byte_mask { Size::Byte } else { size };
                Src::Arg(self.reg_or_slot(Role::Use, a))
            }
        };
        Test { kind: TestKind::Mask, size, cc, left, right: Src::Imm(mask) }
    }

    /// The bits and the bit number, if `shifted & other` is `(1 << n) & x` or `(x >> n) & 1`.
    fn as_bit_test(&self, shifted: Value, other: Value) -> Option<(Value, Value)> {
        let ir::Inst { op, args: [a, count, _], .. } = self.func[shifted];
        let bits = match op {
            Op::Shl if self.immediate(a) == Some(1) => other,
            Op::ShrU | Op::ShrS if self.immediate(other) == Some(1) => a,
            _ => return None,
        };
        (self.usage.has_one_use(shifted) && self.func[count].op != Op::Const).then_some((bits, count))
    }

    /// Tests for "above" only, which is false for a NaN.
    fn float_comparison(&mut self, cond: FloatCond, a: Value, b: Value, may_fold: bool) -> Test {
        let (cc, a, b) = match cond {
            FloatCond::Eq => (Cc::FLOAT_EQUAL, a, b),
            FloatCond::Ne => (Cc::FLOAT_NOT_EQUAL, a, b),
            FloatCond::Gt => (Cc::ABOVE, a, b),
            FloatCond::Ge => (Cc::ABOVE_OR_EQUAL, a, b),
            FloatCond::Lt => (Cc::ABOVE, b, a),
            FloatCond::Le => (Cc::ABOVE_OR_EQUAL, b, a),
        };
        let ty = self.func.ty(a);
        let left = Src::Arg(self.reg(Role::Use, a));
        let right = if ty != Type::F80 && (may_fold || self.func[b].op == Op::Const) {
            self.reg_or_memory(Role::Use, b)
        } else {
            Src::Arg(self.reg(Role::Use, b))
        };
        Test { kind: TestKind::Float(ty), size: Size::Long, cc, left, right }
    }
}

/// The comparison that agrees with `cond` on values that are not negative.
fn unsigned(cond: Cond) -> Cond {
    match cond {
        Cond::LtS => Cond::LtU,
        Cond::GeS => Cond::GeU,
        Cond::GtS => Cond::GtU,
        Cond::LeS => Cond::LeU,
        other => other,
    }
}
