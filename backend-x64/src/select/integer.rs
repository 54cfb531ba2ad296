//! Selects integer arithmetic.

use codegen::{RegSet, Role, Select};
use ir::{Feature, NONZERO, Op, Type, Value};

use super::Selector;
use super::address::Sum;
use crate::abi::{RAX, RCX, RDX};
use crate::encode::{Opcode, Size};
use crate::inst::{
    Alu, Anchor, Inst, LEA, LZCNT, MOV_LOAD, MOVSX8, MOVSX16, MOVSX32, MOVZX8, MOVZX16, POPCNT, Shift, Src,
    TZCNT, Unary,
};

pub(super) fn alu_of(op: Op) -> Option<Alu> {
    Some(match op {
        Op::Add => Alu::Add,
        Op::Sub => Alu::Sub,
        Op::And => Alu::And,
        Op::Or => Alu::Or,
        Op::Xor => Alu::Xor,
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn integer_binary(&mut self, inst: ir::Inst) {
        let [a, b, _] = inst.args;
        match inst.op {
            Op::Add | Op::Sub if let Some(carrying) = self.carrying() => self.with_carry(carrying),
            Op::Mul | Op::MulHiS | Op::MulHiU
                if inst.ty == Type::I64
                    && let Some(halves) = self.product_halves() =>
            {
                self.whole_product(halves)
            }
            Op::Add => self.add(a, b),
            Op::Sub if self.immediate(a) == Some(0) => self.unary(Unary::Neg, b),
            Op::Sub => self.alu(Alu::Sub, self.root_size(), a, b),
            Op::And => self.and(a, b),
            Op::Or => self.alu(Alu::Or, self.root_size(), a, b),
            Op::Xor if self.immediate(b) == Some(-1) => self.unary(Unary::Not, a),
            Op::Xor => self.alu(Alu::Xor, self.root_size(), a, b),
            Op::Mul => self.multiply(a, b),
            Op::MulHiS => self.wide(Unary::MulS, true, a, b),
            Op::MulHiU => self.wide(Unary::MulU, true, a, b),
            Op::DivS | Op::RemS => self.wide(Unary::DivS, inst.op == Op::RemS, a, b),
            Op::DivU | Op::RemU => self.wide(Unary::DivU, inst.op == Op::RemU, a, b),
            Op::Shl => self.shift(Shift::Left, a, b),
            Op::ShrS => self.shift(Shift::RightS, a, b),
            Op::ShrU => self.shift(Shift::RightU, a, b),
            Op::Rotl => self.shift(Shift::Rotl, a, b),
            _ => self.shift(Shift::Rotr, a, b),
        }
    }

    pub(super) fn integer_unary(&mut self, inst: ir::Inst) {
        let (a, size) = (inst.args[0], self.root_size());
        match inst.op {
            Op::Popcnt => self.plain(POPCNT, size, a),
            Op::Clz if self.has(Feature::BitManipulation) => self.plain(LZCNT, size, a),
            Op::Ctz if self.has(Feature::BitManipulation) => self.plain(TZCNT, size, a),
            Op::Clz | Op::Ctz => {
                let may_be_zero = inst.aux & NONZERO == 0;
                self.define(self.root);
                self.reg_or_slot(if may_be_zero { Role::LateUse } else { Role::Use }, a);
                self.finish(Inst::CountZeros { leading: inst.op == Op::Clz, size, may_be_zero });
            }
            Op::Bswap => {
                self.define(self.root);
                self.tied(a);
                self.finish(Inst::Bswap(size));
            }
            Op::Sext8 => self.extend(MOVSX8, size, a),
            Op::Sext16 => self.extend(MOVSX16, size, a),
            Op::Sext => self.plain(MOVSX32, size, a),
            _ => self.extend(MOV_LOAD, Size::Long, a),
        }
    }

    /// Folds no load, since reading fewer bytes of the heap could lose a trap.
    fn extend(&mut self, opcode: Opcode, size: Size, value: Value) {
        self.define(self.root);
        let src = Src::Arg(self.reg_or_slot(Role::Use, value));
        self.finish(Inst::Plain { opcode, size, src });
    }

    /// Orders the operands of a commutative operation so that one in memory is on the right.
    pub(super) fn memory_last(&self, a: Value, b: Value) -> (Value, Value) {
        let suits_right = |value: Value| self.func[value].op == Op::Const || self.is_foldable_load(value);
        if !suits_right(b) && suits_right(a) { (b, a) } else { (a, b) }
    }

    /// The right operand of an instruction whose result may also take over that operand's register.
    pub(super) fn tie_right(&mut self, right: Src) -> Src {
        if matches!(right, Src::Arg(_)) {
            self.last_operand().tied = true;
        }
        right
    }

    fn alu(&mut self, op: Alu, size: Size, a: Value, b: Value) {
        self.define(self.root);
        let right = self.alu_operands(op, a, b);
        self.finish(Inst::Alu { op, size, right });
    }

    /// Adds both, and gives the right one.
    #[inline]
    pub(super) fn alu_operands(&mut self, op: Alu, a: Value, b: Value) -> Src {
        if !op.commutes() {
            self.tied(a);
            return self.any_source(Role::LateUse, b);
        }
        let (a, b) = self.memory_last(a, b);
        self.tied(a);
        let right = self.any_source(Role::Use, b);
        self.tie_right(right)
    }

    fn unary(&mut self, op: Unary, value: Value) {
        self.define(self.root);
        self.tied(value);
        self.finish(Inst::Unary { op, size: self.root_size() });
    }

    fn add(&mut self, a: Value, b: Value) {
        let sum = match self.immediate(b) {
            Some(amount) if self.usage.has_one_use(a) => self.split(a, amount),
            Some(_) => Sum::of(0),
            None => {
                let mut sum = Sum::of(0);
                self.add_terms([a, b], &mut sum);
                sum
            }
        };
        let does_more_than_add =
            sum.anchor != Anchor::None || sum.index.is_some_and(|(_, scale)| scale != 0 || sum.disp != 0);
        let has_load = [sum.base, sum.index.map(|index| index.0)]
            .iter()
            .flatten()
            .any(|&term| self.is_foldable_load(term));
        if does_more_than_add && !(has_load && self.immediate(b).is_some()) {
            self.lea(sum);
        } else {
            self.alu(Alu::Add, self.root_size(), a, b);
        }
    }

    fn lea(&mut self, mut sum: Sum) {
        self.define(self.root);
        sum.base = sum.base.map(|base| self.low_bits(base));
        sum.index = sum.index.map(|(index, scale)| (self.low_bits(index), scale));
        let src = Src::Mem(self.amode(Role::Use, sum));
        self.finish(Inst::Plain { opcode: LEA, size: self.root_size(), src });
    }

    fn and(&mut self, a: Value, b: Value) {
        match self.func.as_const(b) {
            Some(0xff) => self.extend(MOVZX8, Size::Long, a),
            Some(0xffff) => self.extend(MOVZX16, Size::Long, a),
            Some(0xffff_ffff) => self.extend(MOV_LOAD, Size::Long, a),
            Some(mask) if mask <= u32::MAX.into() => {
                let mask = self.func.constant(Type::I32, mask);
                self.alu(Alu::And, Size::Long, a, mask);
            }
            None if self.has(Feature::BitManipulation) && self.is_complement(a) => self.and_not(a, b),
            None if self.has(Feature::BitManipulation) && self.is_complement(b) => self.and_not(b, a),
            _ => self.alu(Alu::And, self.root_size(), a, b),
        }
    }

    fn is_complement(&self, value: Value) -> bool {
        let inst = &self.func[value];
        inst.op == Op::Xor
            && self.immediate(inst.args[1]) == Some(-1)
            && self.usage.is_local(value, self.block)
    }

    fn and_not(&mut self, complement: Value, other: Value) {
        self.define(self.root);
        self.reg(Role::Use, self.func[complement].args[0]);
        let right = self.reg_or_memory(Role::Use, other);
        self.finish(Inst::AndNot { size: self.root_size(), right });
    }

    fn multiply(&mut self, a: Value, b: Value) {
        let size = self.root_size();
        match self.func.as_const(b) {
            Some(factor) if factor.is_power_of_two() => {
                let count = self.func.constant(Type::I32, factor.trailing_zeros().into());
                return self.shift(Shift::Left, a, count);
            }
            Some(factor @ (3 | 5 | 9)) => {
                let index = Some((a, (factor - 1).trailing_zeros() as u8));
                return self.lea(Sum { base: Some(a), index, ..Sum::of(0) });
            }
            _ => {}
        }
        self.define(self.root);
        let (left, right) = match self.immediate(b) {
            Some(factor) => (self.reg_or_memory(Role::Use, a), Src::Imm(factor)),
            None => {
                let (a, b) = self.memory_last(a, b);
                let left = Src::Arg(self.tied(a));
                let right = self.reg_or_memory(Role::Use, b);
                (left, self.tie_right(right))
            }
        };
        self.finish(Inst::Mul { size, left, right });
    }

    fn wide(&mut self, op: Unary, wants_high: bool, a: Value, b: Value) {
        let (a, b) = if self.func[b].op == Op::Const && matches!(op, Unary::MulS | Unary::MulU) {
            (b, a)
        } else {
            (a, b)
        };
        self.define_in(self.root, if wants_high { RDX } else { RAX });
        self.read_in(self.low_bits(a), RAX);
        let right = self.reg_or_memory(Role::LateUse, b);
        self.finish_clobbering(Inst::Wide { op, size: self.root_size(), right }, RegSet::of(&[RAX, RDX]));
    }

    fn shift(&mut self, op: Shift, value: Value, count: Value) {
        let size = self.root_size();
        self.define(self.root);
        self.tied(value);
        let count = match self.func.as_const(count) {
            Some(bits) => Src::Imm(bits as i32 & (size.bits() as i32 - 1)),
            None if self.has(Feature::BitManipulation) && !matches!(op, Shift::Rotl | Shift::Rotr) => {
                Src::Arg(self.reg(Role::Use, self.shift_count(count, size.bits())))
            }
            None => {
                let arg = self.reg(Role::LateUse, self.shift_count(count, size.bits()));
                self.last_operand().reg = RCX;
                Src::Arg(arg)
            }
        };
        self.finish(Inst::Shift { op, size, count });
    }
}
