//! What vector instructions do for scalar floats: choices without a branch, and two floats in one double.

use codegen::{Role, Select, SelectLanes};
use ir::{FloatCond, Op, Type, Value};

use super::Selector;
use crate::inst::{Inst, Shape};
use crate::packed::predicate::{EQUAL, LESS, LESS_OR_EQUAL, NOT_EQUAL};
use crate::packed::*;

impl Selector<'_> {
    pub(in crate::select) fn select_by_mask(&mut self, test: ir::Inst, if_true: Value, if_false: Value) {
        let [a, b, _] = test.args;
        let (predicate, a, b) = match test.float_cond() {
            FloatCond::Eq => (EQUAL, a, b),
            FloatCond::Ne => (NOT_EQUAL, a, b),
            FloatCond::Lt => (LESS, a, b),
            FloatCond::Le => (LESS_OR_EQUAL, a, b),
            FloatCond::Gt => (LESS, b, a),
            FloatCond::Ge => (LESS_OR_EQUAL, b, a),
        };
        let op = if self.func.ty(a) == Type::F32 { CMPSS } else { CMPSD };
        self.select_vector(self.func[self.root], |this| {
            let mask = this.two_with(op, a, b, Some(predicate));
            match [if_true, if_false].map(|it| this.func.as_const(it) == Some(0)) {
                [_, true] => this.two(PAND, mask, if_true),
                [true, _] => this.two(PANDN, mask, if_false),
                _ => this.blend(if_true, if_false, mask),
            }
        });
    }

    /// Selects a `Bitcast` that picks a float from a double or puts two into one, and says whether it is such.
    pub(in crate::select) fn moves_pair(&mut self, inst: ir::Inst) -> bool {
        if let Some((pair, is_high)) = self.picked_float(inst.args[0]).filter(|_| inst.ty == Type::F32) {
            self.select_vector(inst, |this| if is_high { this.one_with(PSHUFD, pair, 1) } else { pair });
        } else if let Some([low, high]) = self.joined_floats(inst.args[0]).filter(|_| inst.ty == Type::F64) {
            self.select_vector(inst, |this| this.two(PUNPCKLDQ, low, high));
        } else {
            return false;
        }
        true
    }

    fn operand_of(&self, value: Value, op: Op) -> Option<Value> {
        let inst = &self.func[value];
        let is_whole_word =
            || !matches!(op, Op::Shl | Op::ShrU) || self.func.as_const(inst.args[1]) == Some(32);
        (inst.op == op && is_whole_word()).then_some(inst.args[0])
    }

    fn picked_float(&self, word: Value) -> Option<(Value, bool)> {
        let wide = self.operand_of(word, Op::Wrap)?;
        let high = self.operand_of(wide, Op::ShrU);
        Some((self.operand_of(high.unwrap_or(wide), Op::Bitcast)?, high.is_some()))
    }

    fn joined_floats(&self, bits: Value) -> Option<[Value; 2]> {
        let float = |wide| self.operand_of(self.operand_of(wide, Op::Zext)?, Op::Bitcast);
        let [a, b, _] = self.spent(bits, Op::Or)?.args;
        [(a, b), (b, a)]
            .into_iter()
            .find_map(|(low, high)| Some([float(low)?, float(self.operand_of(high, Op::Shl)?)?]))
    }

    /// The bytes of `ones` where those of `mask` are all ones, and those of `zeros` where they are zero.
    pub(super) fn blend(&mut self, ones: Value, zeros: Value, mask: Value) -> Value {
        if self.has_only_sse2() {
            return self.choose(mask, ones, zeros);
        }
        let ty = self.vector_type;
        self.aside(ty, |this| {
            if this.has(ir::Feature::ThreeOperands) {
                this.read(Role::Use, zeros);
                let shape = Shape::Blend(this.read(Role::Use, mask));
                return Inst::Vector {
                    op: VPBLENDVB.on(ty),
                    shape,
                    src: this.source(VPBLENDVB, Role::Use, ones),
                    imm: None,
                };
            }
            this.read_tied(zeros);
            this.read(Role::LateUse, mask);
            this.last_operand().reg = codegen::Reg::float(0);
            Inst::Vector {
                op: PBLENDVB,
                shape: Shape::Binary,
                src: this.source(PBLENDVB, Role::LateUse, ones),
                imm: None,
            }
        })
    }
}
