//! Encodes integer arithmetic, tests and selects.

use codegen::Emit;
use ir::Feature;
use ir::Type;

use super::Emitter;
use crate::abi::RDX;
use crate::encode::{Address, BYTE_REG, BYTE_RM, Imm, Opcode, Rm, Size, fits_byte};
use crate::inst::{Alu, Cc, LEA, MOV_LOAD, MOVZX8, Shift, Src, TZCNT, Test, TestKind, Unary, size_of};
use crate::packed::PTEST;

const GROUP_3: Opcode = Opcode::one(0xf7);
const TEST: Opcode = Opcode::one(0x85);

impl Emitter<'_> {
    /// Copies `from` to `to`, unless it is there.
    #[inline]
    pub(super) fn mov(&mut self, size: Size, to: u8, from: Rm) {
        if from != Rm::Reg(to) {
            self.code().op(MOV_LOAD, size, to, from);
        }
    }

    /// Copies the left operand to the result, and gives the result's register.
    #[inline]
    fn start_from_left(&mut self, size: Size) -> u8 {
        let result = self.reg(0);
        self.mov(size, result, self.arg(1));
        result
    }

    /// `op to, right`, where `right` is an immediate or a register.
    #[inline]
    pub(super) fn alu(&mut self, op: Alu, size: Size, to: Rm, right: Src) {
        let Src::Imm(imm) = right else {
            let Rm::Reg(right) = self.rm(right) else { unreachable!("one operand at most is in memory") };
            return self.code().op(
                Opcode::one(8 * op as u8 + 1).sized(size, BYTE_REG | BYTE_RM),
                size,
                right,
                to,
            );
        };
        let (opcode, imm) = match size {
            Size::Byte => (Opcode::one(0x80).on_bytes(BYTE_RM), Imm::byte(imm)),
            _ if fits_byte(imm) => (Opcode::one(0x83), Imm::byte(imm)),
            _ => (Opcode::one(0x81), Imm::sized(size, imm)),
        };
        self.code().op_imm(opcode, size, op as u8, to, imm);
    }

    #[inline]
    pub(super) fn alu_from(&mut self, op: Alu, size: Size, to: u8, from: Rm) {
        self.code().op(Opcode::one(8 * op as u8 + 3), size, to, from);
    }

    /// Orders a commutative operation's operands so that copying the first to `result` is safe.
    #[inline]
    pub(super) fn commuted(result: u8, left: Rm, right: Rm) -> (Rm, Rm) {
        let is_right_in_the_way = match right {
            Rm::Reg(reg) => reg == result,
            Rm::Mem(_) => left != Rm::Reg(result),
        };
        if is_right_in_the_way { (right, left) } else { (left, right) }
    }

    pub(super) fn alu_into_result(&mut self, op: Alu, size: Size, right: Src) {
        let (result, left) = (self.reg(0), self.arg(1));
        if let Src::Imm(imm) = right {
            if let (Alu::Add, Rm::Reg(base), false) = (op, left, self.holds_carry)
                && base != result
            {
                return self.code().op(LEA, size, result, Rm::Mem(Address::at(base, imm)));
            }
            self.mov(size, result, left);
            self.alu(op, size, Rm::Reg(result), right);
        } else {
            let right = self.rm(right);
            let (first, second) =
                if op.commutes() { Self::commuted(result, left, right) } else { (left, right) };
            if let (Alu::Add, Rm::Reg(base), Rm::Reg(index), false) = (op, first, second, self.holds_carry)
                && base != result
            {
                return self.code().op(LEA, size, result, Rm::Mem(Address::indexed(base, index, 0, 0)));
            }
            self.mov(size, result, first);
            self.alu_from(op, size, result, second);
        }
        self.zero_flag = Some((result, size, self.buffer().offset()));
    }

    pub(super) fn carrying(&mut self, op: Alu, size: Size, right: Src) {
        self.holds_carry = !matches!(op, Alu::Adc | Alu::Sbb);
        match (op, right) {
            (Alu::Cmp, Src::Imm(_)) => self.alu(op, size, self.arg(0), right),
            (Alu::Cmp, _) => {
                let right = self.rm(right);
                self.alu_from(op, size, self.reg(0), right);
            }
            _ => self.alu_into_result(op, size, right),
        }
    }

    pub(super) fn multiply_both(&mut self, size: Size, right: Src) {
        let (regs, right) = ([self.reg(0), self.reg(1)], self.rm(right));
        self.code().vex(Opcode::two(0xf6).in_map(2).prefixed(0xf2), size, regs, right, Imm::NONE);
    }

    pub(super) fn multiply(&mut self, size: Size, left: Src, right: Src) {
        let (result, left) = (self.reg(0), self.rm(left));
        match right {
            Src::Imm(imm) if fits_byte(imm) => {
                self.code().op_imm(Opcode::one(0x6b), size, result, left, Imm::byte(imm))
            }
            Src::Imm(imm) => self.code().op_imm(Opcode::one(0x69), size, result, left, Imm::sized(size, imm)),
            _ => {
                let (first, second) = Self::commuted(result, left, self.rm(right));
                self.mov(size, result, first);
                self.code().op(Opcode::two(0xaf), size, result, second);
            }
        }
    }

    pub(super) fn and_not(&mut self, size: Size, right: Src) {
        let (regs, right) = ([self.reg(0), self.reg(1)], self.rm(right));
        self.code().vex(Opcode::two(0xf2).in_map(2), size, regs, right, Imm::NONE);
    }

    pub(super) fn shift(&mut self, op: Shift, size: Size, count: Src) {
        let (result, left) = (self.reg(0), self.arg(1));
        let has_bmi = self.has(Feature::BitManipulation);
        let rotates = matches!(op, Shift::Rotl | Shift::Rotr);
        match (count, left) {
            (Src::Imm(1), Rm::Reg(reg)) if op == Shift::Left => {
                self.code().op(LEA, size, result, Rm::Mem(Address::indexed(reg, reg, 0, 0)));
            }
            (Src::Imm(count), _) if has_bmi && rotates && left != Rm::Reg(result) => {
                let count = if op == Shift::Rotr { count } else { -count & (size.bits() as i32 - 1) };
                self.code().vex(
                    Opcode::two(0xf0).in_map(3).prefixed(0xf2),
                    size,
                    [result, 0],
                    left,
                    Imm::byte(count),
                );
            }
            (Src::Imm(count), _) => {
                self.mov(size, result, left);
                self.shift_by(op, size, result, count);
            }
            (Src::Arg(count), _) if has_bmi && !rotates => {
                let prefix = match op {
                    Shift::Left => 0x66,
                    Shift::RightU => 0xf2,
                    _ => 0xf3,
                };
                let regs = [result, self.reg(count)];
                self.code().vex(Opcode::two(0xf7).in_map(2).prefixed(prefix), size, regs, left, Imm::NONE);
            }
            _ => {
                self.mov(size, result, left);
                self.code().op(Opcode::one(0xd3), size, op as u8, Rm::Reg(result));
            }
        }
    }

    pub(super) fn shift_by(&mut self, op: Shift, size: Size, reg: u8, count: i32) {
        let (opcode, imm) = if count == 1 { (0xd1, Imm::NONE) } else { (0xc1, Imm::byte(count)) };
        self.code().op_imm(Opcode::one(opcode), size, op as u8, Rm::Reg(reg), imm);
    }

    pub(super) fn unary(&mut self, op: Unary, size: Size) {
        let result = self.start_from_left(size);
        self.code().op(GROUP_3, size, op as u8, Rm::Reg(result));
    }

    pub(super) fn wide(&mut self, op: Unary, size: Size, right: Src) {
        match op {
            Unary::DivS => self.code().op_plus_reg(Opcode::one(0x99), size, 0),
            Unary::DivU => self.mov_constant(RDX.0, 0),
            _ => {}
        }
        let right = self.rm(right);
        self.code().op(GROUP_3, size, op as u8, right);
    }

    /// For zero, `bsr` and `bsf` leave their result as it was. A processor without `tzcnt` runs it
    /// as `bsf`, and one with it is quicker.
    pub(super) fn count_zeros(&mut self, leading: bool, size: Size, may_be_zero: bool) {
        let (result, value, width) = (self.reg(0), self.arg(1), size.bits());
        if may_be_zero {
            self.mov_constant(result, if leading { 2 * width - 1 } else { width }.into());
        }
        self.code().op(if leading { Opcode::two(0xbd) } else { TZCNT }, size, result, value);
        if leading {
            self.alu(Alu::Xor, Size::Long, Rm::Reg(result), Src::Imm(width as i32 - 1));
        }
    }

    pub(super) fn swap_bytes(&mut self, size: Size) {
        let result = self.start_from_left(size);
        self.code().op_plus_reg(Opcode::two(0xc8), size, result);
    }

    pub(super) fn test_sign(&mut self, size: Size, reg: u8) {
        self.code().op(TEST, size, reg, Rm::Reg(reg));
    }

    pub(super) fn test(&mut self, test: &Test) {
        let Test { kind, size, cc, right, .. } = *test;
        let left = self.rm(test.left);
        match (kind, left, right) {
            (TestKind::Float(ty), ..) => self.compare_floats(ty, test.cc, left, right),
            (TestKind::Vector(ty), Rm::Reg(reg), _) => self.packed(PTEST.on(ty), [reg, 0], left, Imm::NONE),
            (TestKind::Compare, Rm::Reg(reg), Src::Imm(0)) => {
                let is_known = self.zero_flag == Some((reg, size, self.storage.buffer.offset()));
                if !(is_known && matches!(cc, Cc::EQUAL | Cc::NOT_EQUAL)) {
                    self.test_sign(size, reg);
                }
            }
            (TestKind::Compare, _, Src::Imm(_)) => self.alu(Alu::Cmp, size, left, right),
            (TestKind::Mask, _, Src::Imm(mask)) => {
                self.code().op_imm(GROUP_3.sized(size, BYTE_RM), size, 0, left, Imm::sized(size, mask));
            }
            _ => match (kind, left, self.rm(right)) {
                (TestKind::Compare, Rm::Reg(left), right) => self.alu_from(Alu::Cmp, size, left, right),
                (TestKind::Mask, _, Rm::Reg(right)) => self.code().op(TEST, size, right, left),
                (TestKind::Bit, _, Rm::Reg(right)) => self.code().op(Opcode::two(0xa3), size, right, left),
                _ => unreachable!("one operand at most is in memory"),
            },
        }
    }

    pub(super) fn set_cc(&mut self, test: &Test) {
        let result = self.reg(0);
        // Clearing first is quicker than extending after, if the test does not read the register.
        let clears = self.operands[1..].iter().all(|operand| operand.reg != self.operands[0].reg);
        if clears {
            self.mov_constant(result, 0);
        }
        self.test(test);
        let plain = match test.cc {
            Cc::FLOAT_EQUAL => Cc::EQUAL,
            Cc::FLOAT_NOT_EQUAL => Cc::NOT_EQUAL,
            cc => cc,
        };
        self.code().op(Opcode::two(0x90 + plain.0).on_bytes(BYTE_RM), Size::Byte, 0, Rm::Reg(result));
        if !clears {
            self.code().op(MOVZX8, Size::Long, result, Rm::Reg(result));
        }
        if plain != test.cc {
            self.unless(Cc::NO_PARITY, |this| this.mov_constant(result, (plain == Cc::NOT_EQUAL).into()));
        }
    }

    pub(super) fn select(&mut self, test: &Test, ty: Type) {
        let (result, if_true, if_false) = (self.reg(0), self.arg(1), self.arg(2));
        let (first, second, cc) = if if_true == Rm::Reg(result) {
            (if_true, if_false, test.cc.negated())
        } else {
            (if_false, if_true, test.cc)
        };
        self.test(test);
        self.fetch(result, first, ty);
        if ty.is_int() && !matches!(cc, Cc::FLOAT_EQUAL | Cc::FLOAT_NOT_EQUAL) {
            return self.code().op(Opcode::two(0x40 + cc.0), size_of(ty), result, second);
        }
        self.unless(cc.negated(), |this| this.fetch(result, second, ty));
        if ty == Type::I32 {
            self.code().op(MOV_LOAD, Size::Long, result, Rm::Reg(result));
        }
    }
}
