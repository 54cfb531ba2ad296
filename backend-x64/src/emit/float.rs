//! Encodes float arithmetic, and the conversions that the processor lacks.

use codegen::Emit;
use ir::Feature;
use ir::{Op, Type};

use super::{Emitter, literal_address};
use crate::abi::{RSP, SCRATCH};
use crate::encode::{Address, Imm, Opcode, Rm, Size};
use crate::inst::{
    ANDPS, Alu, Cc, MOV_LOAD, ORPS, Shift, Src, XORPS, load_opcode, scalar, sign_bit, size_of, sse,
    store_opcode,
};

const TWO_TO_63: f64 = 9223372036854775808.0;

/// An x87 instruction on memory: its opcode and extension.
type X87Access = (u8, u8);
const FADD_SINGLE: X87Access = (0xd8, 0);
const FSUB_SINGLE: X87Access = (0xd8, 4);
const FLD_SINGLE: X87Access = (0xd9, 0);
const FLDCW: X87Access = (0xd9, 5);
const FNSTCW: X87Access = (0xd9, 7);
/// The upper byte of the x87's control word, for full precision and rounding toward zero.
const TRUNCATING: i32 = 0x0f;
const FCOMIP: [u8; 2] = [0xdf, 0xf1];
const FUCOMIP: [u8; 2] = [0xdf, 0xe9];
const FPOP: [u8; 2] = [0xdd, 0xd8];

/// Values pass to and from the x87 stack through the red zone.
fn transit() -> Address {
    Address::at(RSP.0, -16)
}

impl Emitter<'_> {
    fn float_op(&mut self, opcode: Opcode, to: u8, from: Rm) {
        self.code().op(opcode, Size::Long, to, from);
    }

    pub(super) fn sse(&mut self, opcode: Opcode, commutes: bool, right: Src) {
        let (result, left, right) = (self.reg(0), self.arg(1), self.rm(right));
        match left {
            Rm::Reg(left) if left != result && self.has(Feature::ThreeOperands) => {
                self.code().vex(opcode, Size::Long, [result, left], right, Imm::NONE);
            }
            _ => {
                let (first, second) =
                    if commutes { Self::commuted(result, left, right) } else { (left, right) };
                self.fetch(result, first, self.plan.func.ty(self.operands[0].value));
                self.float_op(opcode, result, second);
            }
        }
    }

    pub(super) fn sse_unary(&mut self, opcode: Opcode, size: Size, src: Src, mode: Option<u8>) {
        let (result, src) = (self.reg(0), self.rm(src));
        if self.operands[1..].iter().all(|operand| operand.reg != self.operands[0].reg) {
            self.float_op(XORPS, result, Rm::Reg(result));
        }
        self.code().op_imm(opcode, size, result, src, mode.map_or(Imm::NONE, |mode| Imm::byte(mode.into())));
    }

    /// If it `signals`, a quiet NaN raises the invalid flag too.
    fn compare_scalars(&mut self, ty: Type, signals: bool, left: u8, right: Rm) {
        let opcode = Opcode::two(0x2e + u8::from(signals)).sse(false);
        self.float_op(opcode.prefixed(if ty == Type::F64 { 0x66 } else { 0 }), left, right);
    }

    fn unordered_compare(&mut self, ty: Type, left: u8, right: Rm) {
        self.compare_scalars(ty, false, left, right);
    }

    pub(super) fn compare_floats(&mut self, ty: Type, cc: Cc, left: Rm, right: Src) {
        let signals =
            self.plan.func.attributes.strict_float && !matches!(cc, Cc::FLOAT_EQUAL | Cc::FLOAT_NOT_EQUAL);
        match (left, self.rm(right)) {
            (Rm::Reg(left), Rm::Reg(right)) if ty == Type::F80 => {
                self.x87_push(ty, right);
                self.x87_push(ty, left);
                self.code().raw(if signals { &FCOMIP } else { &FUCOMIP });
                self.code().raw(&FPOP);
            }
            (Rm::Reg(left), right) => self.compare_scalars(ty, signals, left, right),
            _ => unreachable!("the left operand is in a register"),
        }
    }

    fn float_literal(&mut self, ty: Type, value: f64) -> Rm {
        let bits = if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        Rm::Mem(literal_address(self.buffer().literal(bits.into(), ty.bytes())))
    }

    pub(super) fn float_sequence(&mut self, op: Op, from: Type, to: Type) {
        match op {
            Op::CopySign => self.copy_sign(to),
            Op::FMin => self.extreme(to, sse::MIN, ORPS),
            Op::FMax => self.extreme(to, sse::MAX, ANDPS),
            Op::UToFloat => self.unsigned_to_float(to),
            Op::FloatToU if to == Type::I64 && self.plan.func.attributes.strict_float => {
                self.strictly_to_unsigned(from)
            }
            Op::FloatToU => self.float_to_unsigned(from, to),
            Op::FloatToSSat => self.saturate_signed(from, to),
            _ => self.saturate_unsigned(from, to),
        }
    }

    fn copy_sign(&mut self, ty: Type) {
        let (result, scratch) = (self.reg(0), SCRATCH.number());
        let [sign, rest] = [sign_bit(ty), sign_bit(ty) - 1]
            .map(|mask| Rm::Mem(literal_address(self.buffer().literal(mask, 16))));
        self.fetch(scratch, self.arg(2), ty);
        self.float_op(ANDPS, scratch, sign);
        self.fetch(result, self.arg(1), ty);
        self.float_op(ANDPS, result, rest);
        self.float_op(ORPS, result, Rm::Reg(scratch));
    }

    /// The processor's instruction serves for ordered, unequal operands. Equal ones may be zeros of
    /// two signs, which `merge` settles, and a sum makes a quiet NaN.
    fn extreme(&mut self, ty: Type, instruction: u8, merge: Opcode) {
        let (result, other) = (self.reg(0), self.arg(2));
        self.fetch(result, self.arg(1), ty);
        self.unordered_compare(ty, result, other);
        let special = |this: &mut Self| {
            let add = |this: &mut Self| this.float_op(scalar(sse::ADD, ty), result, other);
            this.either(Cc::PARITY, add, |this| this.float_op(merge, result, other));
        };
        self.either(Cc::EQUAL, special, |this| this.float_op(scalar(instruction, ty), result, other));
    }

    /// Converts half of a value with its top bit set, keeping the lost bit for rounding.
    fn unsigned_to_float(&mut self, ty: Type) {
        let (result, value, half) = (self.reg(0), self.reg(1), self.reg(2));
        let convert = move |this: &mut Self, reg: u8| {
            this.code().op(scalar(sse::FROM_INT, ty), Size::Quad, result, Rm::Reg(reg))
        };
        self.float_op(XORPS, result, Rm::Reg(result));
        self.test_sign(Size::Quad, value);
        let large = |this: &mut Self| {
            this.mov(Size::Quad, half, Rm::Reg(value));
            this.shift_by(Shift::RightU, Size::Quad, half, 1);
            this.unless(Cc::ABOVE_OR_EQUAL, |this| this.alu(Alu::Or, Size::Quad, Rm::Reg(half), Src::Imm(1)));
            convert(this, half);
            this.float_op(scalar(sse::ADD, ty), result, Rm::Reg(result));
        };
        self.either(Cc::SIGN, large, |this| convert(this, value));
    }

    fn float_to_unsigned(&mut self, from: Type, to: Type) {
        let (result, value, excess) = (self.reg(0), self.arg(1), self.reg(2));
        self.code().op(scalar(sse::TO_INT, from), Size::Quad, result, value);
        if to == Type::I32 {
            return self.code().op(MOV_LOAD, Size::Long, result, Rm::Reg(result));
        }
        // From 2^63 on, the conversion gives just the top bit.
        self.test_sign(Size::Quad, result);
        self.unless(Cc::NO_SIGN, |this| {
            let (scratch, top) = (SCRATCH.number(), this.float_literal(from, TWO_TO_63));
            this.fetch(scratch, value, from);
            this.float_op(scalar(sse::SUB, from), scratch, top);
            this.code().op(scalar(sse::TO_INT, from), Size::Quad, excess, Rm::Reg(scratch));
            this.alu_from(Alu::Or, Size::Quad, result, Rm::Reg(excess));
        });
    }

    /// Compares first, since a signed conversion from 2^63 on would raise the invalid flag.
    fn strictly_to_unsigned(&mut self, from: Type) {
        let (result, value, top) = (self.reg(0), self.reg(1), self.float_literal(from, TWO_TO_63));
        let convert = |this: &mut Self, reg: u8| {
            this.code().op(scalar(sse::TO_INT, from), Size::Quad, result, Rm::Reg(reg));
        };
        let large = |this: &mut Self| {
            this.fetch(SCRATCH.number(), Rm::Reg(value), from);
            this.float_op(scalar(sse::SUB, from), SCRATCH.number(), top);
            convert(this, SCRATCH.number());
            this.set_top_bit(result);
        };
        self.unordered_compare(from, value, top);
        self.either(Cc::ABOVE_OR_EQUAL, large, |this| convert(this, value));
    }

    fn set_top_bit(&mut self, reg: u8) {
        self.code().op_imm(Opcode::two(0xba), Size::Quad, 5, Rm::Reg(reg), Imm::byte(63));
    }

    /// Out of range the conversion gives the least integer, which alone overflows when 1 is taken.
    fn saturate_signed(&mut self, from: Type, to: Type) {
        let (result, value, size) = (self.reg(0), self.reg(1), size_of(to));
        self.code().op(scalar(sse::TO_INT, from), size, result, Rm::Reg(value));
        self.alu(Alu::Cmp, size, Rm::Reg(result), Src::Imm(1));
        self.unless(Cc::NO_OVERFLOW, |this| {
            let zero = this.float_literal(from, 0.0);
            this.unordered_compare(from, value, zero);
            let above = |this: &mut Self| {
                this.unless(Cc::BELOW, |this| this.alu(Alu::Sub, size, Rm::Reg(result), Src::Imm(1)));
            };
            this.either(Cc::PARITY, |this| this.mov_constant(result, 0), above);
        });
    }

    fn saturate_unsigned(&mut self, from: Type, to: Type) {
        let (result, value) = (self.reg(0), self.reg(1));
        let greatest = u64::MAX >> (64 - to.bits());
        let limit = if to == Type::I32 { greatest as f64 + 1.0 } else { 2.0 * TWO_TO_63 };
        let (zero, limit) = (self.float_literal(from, 0.0), self.float_literal(from, limit));
        self.unordered_compare(from, value, zero);
        let positive = |this: &mut Self| {
            this.unordered_compare(from, value, limit);
            let too_large = |this: &mut Self| this.mov_constant(result, greatest);
            this.either(Cc::ABOVE_OR_EQUAL, too_large, |this| this.float_to_unsigned(from, to));
        };
        self.either(Cc::BELOW_OR_EQUAL, |this| this.mov_constant(result, 0), positive);
    }

    fn x87_access(&mut self, (opcode, extension): X87Access, place: Rm) {
        self.code().op(Opcode::one(opcode), Size::Long, extension, place);
    }

    /// Pushes a register on the x87 stack. An integer is taken as a signed 64 bits.
    pub(super) fn x87_push(&mut self, ty: Type, reg: u8) {
        let (size, load) = match ty {
            Type::F32 => (Size::Long, FLD_SINGLE),
            Type::F64 => (Size::Long, (0xdd, 0)),
            Type::F80 => (Size::Long, (0xdb, 5)),
            _ => (Size::Quad, (0xdf, 5)),
        };
        self.code().op(store_opcode(ty, size), size, reg, Rm::Mem(transit()));
        self.x87_access(load, Rm::Mem(transit()));
    }

    /// Pops the x87 stack into a register. For an integer it truncates.
    pub(super) fn x87_pop(&mut self, ty: Type, reg: u8) {
        let store = match ty {
            Type::F32 => (0xd9, 3),
            Type::F64 => (0xdd, 3),
            Type::F80 => (0xdb, 7),
            _ => return self.x87_truncate(Size::Quad, size_of(ty), reg),
        };
        self.x87_access(store, Rm::Mem(transit()));
        self.code().op(load_opcode(ty), size_of(ty), reg, Rm::Mem(transit()));
    }

    /// Converts to an integer of the first size, and takes as much of it as the second says.
    fn x87_truncate(&mut self, converted: Size, taken: Size, reg: u8) {
        let (fisttp, fistp) =
            if converted == Size::Quad { ((0xdd, 1), (0xdf, 7)) } else { ((0xdb, 1), (0xdb, 3)) };
        if self.has(ir::Feature::Sse4) {
            self.x87_access(fisttp, Rm::Mem(transit()));
        } else {
            let [saved, changed, upper_byte] = [-8, -6, -5].map(|offset| Rm::Mem(Address::at(RSP.0, offset)));
            self.x87_access(FNSTCW, saved);
            self.x87_access(FNSTCW, changed);
            self.code().op_imm(Opcode::one(0xc6), Size::Long, 0, upper_byte, Imm::byte(TRUNCATING));
            self.x87_access(FLDCW, changed);
            self.x87_access(fistp, Rm::Mem(transit()));
            self.x87_access(FLDCW, saved);
        }
        self.code().op(MOV_LOAD, taken, reg, Rm::Mem(transit()));
    }

    pub(super) fn x87(&mut self, op: Op, from: Type, to: Type) {
        let (result, first) = (self.reg(0), self.reg(1));
        self.x87_push(from, first);
        let combine = match op {
            Op::FAdd => Some(0xc1),
            Op::FMul => Some(0xc9),
            Op::FSub => Some(0xe9),
            Op::FDiv => Some(0xf9),
            _ => None,
        };
        if let Some(combine) = combine {
            self.x87_push(from, self.reg(2));
            self.code().raw(&[0xde, combine]);
        } else if op == Op::Sqrt {
            self.code().raw(&[0xd9, 0xfa]);
        } else if op == Op::UToFloat {
            let two_to_64 = self.float_literal(Type::F32, 2.0 * TWO_TO_63);
            self.test_sign(Size::Quad, first);
            self.unless(Cc::NO_SIGN, |this| this.x87_access(FADD_SINGLE, two_to_64));
        } else if op == Op::FloatToU && to == Type::I64 {
            return self.x87_to_unsigned(result);
        } else if op == Op::FloatToS && to == Type::I32 {
            // Only a conversion of the right width raises the invalid flag when it should.
            return self.x87_truncate(Size::Long, Size::Long, result);
        }
        self.x87_pop(to, result);
    }

    fn x87_to_unsigned(&mut self, result: u8) {
        let top = self.float_literal(Type::F32, TWO_TO_63);
        self.x87_access(FLD_SINGLE, top);
        self.code().raw(&FUCOMIP);
        let large = |this: &mut Self| {
            this.x87_access(FSUB_SINGLE, top);
            this.x87_pop(Type::I64, result);
            this.set_top_bit(result);
        };
        self.either(Cc::BELOW_OR_EQUAL, large, |this| this.x87_pop(Type::I64, result));
    }
}
