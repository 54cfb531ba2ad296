//! Operators and conversions on scalars.

use ir::{Cond, FloatCond, Inst, NO_SIGNED_WRAP, Op, Type, Value};

use super::{Lowerer, Operand};
use crate::tree::BinaryOp;
use crate::types::{Bits, Class, Integer};

pub fn condition(op: BinaryOp, signed: bool) -> Cond {
    let (if_signed, if_unsigned) = match op {
        BinaryOp::Eq => (Cond::Eq, Cond::Eq),
        BinaryOp::Lt => (Cond::LtS, Cond::LtU),
        BinaryOp::Le => (Cond::LeS, Cond::LeU),
        BinaryOp::Gt => (Cond::GtS, Cond::GtU),
        BinaryOp::Ge => (Cond::GeS, Cond::GeU),
        _ => (Cond::Ne, Cond::Ne),
    };
    if signed { if_signed } else { if_unsigned }
}

impl Lowerer<'_, '_> {
    #[inline]
    pub(super) fn operate(&mut self, op: BinaryOp, class: Class, left: Operand, right: Operand) -> Operand {
        match (class, left, right) {
            (Class::Integer(integer), Operand::Pair(a, b), Operand::Pair(c, d)) => {
                self.on_pairs(op, integer.signed, (a, b), (c, d))
            }
            (Class::Integer(integer), ..) => {
                Operand::Word(self.on_integers(op, integer.signed, left.word(), right.word()))
            }
            (Class::BitInt(integer), ..) => {
                let result = self.operate(op, Class::Integer(integer.container()), left, right);
                if op.is_comparison() { result } else { self.cut_to(integer, result) }
            }
            (Class::Vector(vector), ..) => self.on_vectors(op, vector, left, right),
            (Class::Float(Type::F128), ..) => Operand::Word(self.on_quads(op, left.word(), right.word())),
            _ => Operand::Word(self.on_floats(op, left.word(), right.word())),
        }
    }

    /// Unlike a sum of integers, this stays within the pointer's object.
    #[inline]
    pub(super) fn move_pointer(&mut self, op: BinaryOp, pointer: Operand, bytes: Operand) -> Operand {
        let op = if op == BinaryOp::Add { Op::Add } else { Op::Sub };
        Operand::Word(self.builder.moved(op, pointer.word(), bytes.word()))
    }

    pub(super) fn on_integers(&mut self, op: BinaryOp, signed: bool, a: Value, b: Value) -> Value {
        let pick = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
        let code = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::Mul => Op::Mul,
            BinaryOp::Div => pick(Op::DivS, Op::DivU),
            BinaryOp::Rem => pick(Op::RemS, Op::RemU),
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            // Programs shift into the sign bit all the time, and gcc lets them.
            BinaryOp::Shl => Op::Shl,
            BinaryOp::Shr => pick(Op::ShrS, Op::ShrU),
            _ => return self.builder.cmp(condition(op, signed), a, b),
        };
        let wraps = !signed || self.options.wrapv || self.pp.leniency.wraps;
        let cannot_wrap = !wraps && matches!(code, Op::Add | Op::Sub | Op::Mul);
        let inst = Inst::binary(code, self.builder.func.ty(a), a, b);
        self.builder.compute(if cannot_wrap { inst.with_aux(NO_SIGNED_WRAP) } else { inst })
    }

    fn on_floats(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let condition = match op {
            BinaryOp::Add => return self.builder.binary(Op::FAdd, a, b),
            BinaryOp::Sub => return self.builder.binary(Op::FSub, a, b),
            BinaryOp::Mul => return self.builder.binary(Op::FMul, a, b),
            BinaryOp::Div => return self.builder.binary(Op::FDiv, a, b),
            BinaryOp::Eq => FloatCond::Eq,
            BinaryOp::Lt => FloatCond::Lt,
            BinaryOp::Le => FloatCond::Le,
            BinaryOp::Gt => FloatCond::Gt,
            BinaryOp::Ge => FloatCond::Ge,
            _ => FloatCond::Ne,
        };
        self.builder.fcmp(condition, a, b)
    }

    pub(super) fn negate(&mut self, value: Operand, class: Class) -> Operand {
        if class == Class::Float(Type::F128) {
            return Operand::Word(self.change_quad_sign(Op::FNeg, value.word(), Operand::None));
        }
        if let Class::Float(format) = class {
            return Operand::Word(self.builder.unary(Op::FNeg, format, value.word()));
        }
        if let Class::Vector(vector) = class {
            return self.negate_vector(vector, value);
        }
        let zero = self.constant(class, 0);
        self.operate(BinaryOp::Sub, class, zero, value)
    }

    /// `op` is `Eq` or `Ne`.
    pub(super) fn compare_with_zero(&mut self, op: BinaryOp, value: Operand, class: Class) -> Value {
        if let (Class::Integer(_), Operand::Word(word)) = (class, value) {
            return self.builder.cmp_imm(condition(op, false), word, 0);
        }
        let zero = self.constant(class, 0);
        self.operate(op, class, value, zero).word()
    }

    /// Extends or wraps an integer word to the type `ty`.
    #[inline]
    pub(super) fn resize(&mut self, word: Value, signed: bool, ty: Type) -> Value {
        match (self.builder.func.ty(word), ty) {
            (Type::I32, Type::I64) => self.builder.unary(if signed { Op::Sext } else { Op::Zext }, ty, word),
            (Type::I64, Type::I32) => self.builder.unary(Op::Wrap, ty, word),
            _ => word,
        }
    }

    /// Extends a narrow integer whose upper bits are unknown.
    #[inline]
    pub(super) fn normalize(&mut self, word: Value, class: Class) -> Value {
        match class {
            Class::Integer(Integer { bits: 8, signed: true }) => {
                self.builder.unary(Op::Sext8, Type::I32, word)
            }
            Class::Integer(Integer { bits: 16, signed: true }) => {
                self.builder.unary(Op::Sext16, Type::I32, word)
            }
            Class::Integer(Integer { bits: ..=8, .. }) => self.builder.binary_imm(Op::And, word, 0xff),
            Class::Integer(Integer { bits: 16, .. }) => self.builder.binary_imm(Op::And, word, 0xffff),
            Class::BitInt(integer) => self.cut_to(integer, Operand::Word(word)).word(),
            _ => word,
        }
    }

    /// Extends a `_BitInt` over the rest of its container.
    #[cold]
    pub(super) fn cut_to(&mut self, integer: Integer, value: Operand) -> Operand {
        self.truncated(value, Bits { start: 0, width: integer.bits, bytes: 0 }, integer.signed)
    }

    #[inline]
    pub(super) fn convert(&mut self, value: Operand, from: Class, to: Class) -> Operand {
        if from == to { value } else { self.convert_unlike(value, from, to) }
    }

    fn convert_unlike(&mut self, value: Operand, from: Class, to: Class) -> Operand {
        let ty = self.word_type(to);
        Operand::Word(match (from, to) {
            (Class::Vector(_), _) | (_, Class::Vector(_)) => return self.cast_vector(value, from, to),
            (Class::Half, _) => return self.convert_from_half(value.word(), to),
            (_, Class::Half) => self.convert_to_half(value, from),
            (Class::BitInt(source), _) => return self.convert(value, Class::Integer(source.container()), to),
            (_, Class::BitInt(target)) => {
                let whole = self.convert(value, from, Class::Integer(target.container()));
                return self.cut_to(target, whole);
            }
            (_, Class::Integer(Integer { bits: 1, .. })) => self.compare_with_zero(BinaryOp::Ne, value, from),
            (Class::Integer(Integer { bits: 128, .. }), Class::Integer(Integer { bits: 128, .. })) => {
                return value;
            }
            (Class::Integer(source), Class::Integer(target)) => {
                let word = self.resize(value.word(), source.signed, ty);
                if target.bits == 128 {
                    return self.extend_to_pair(word, source.signed);
                }
                let fits = source.bits < target.bits && (target.signed || !source.signed);
                if fits { word } else { self.normalize(word, to) }
            }
            (Class::Integer(Integer { bits: 128, signed }), Class::Float(format)) => {
                self.pair_to_float(value, signed, format)
            }
            (Class::Float(format), Class::Integer(Integer { bits: 128, signed })) => {
                return self.float_to_pair(value.word(), format, signed);
            }
            (Class::Float(Type::F128), _) | (_, Class::Float(Type::F128)) => {
                return self.convert_quad(value.word(), from, to);
            }
            (Class::Integer(Integer { bits: 64, signed: false }), Class::Float(_)) => {
                self.builder.unary(Op::UToFloat, ty, value.word())
            }
            (Class::Integer(Integer { bits: 32, signed: false }), Class::Float(_)) => {
                let wide = self.resize(value.word(), false, Type::I64);
                self.builder.unary(Op::SToFloat, ty, wide)
            }
            (Class::Integer(_), Class::Float(_)) => self.builder.unary(Op::SToFloat, ty, value.word()),
            (Class::Float(_), Class::Integer(Integer { bits: 64, signed: false })) => {
                self.builder.unary(Op::FloatToU, ty, value.word())
            }
            (Class::Float(_), Class::Integer(Integer { bits: 32, signed: false })) => {
                let wide = self.builder.unary(Op::FloatToS, Type::I64, value.word());
                self.resize(wide, false, ty)
            }
            (Class::Float(_), Class::Integer(_)) => {
                let word = self.builder.unary(Op::FloatToS, ty, value.word());
                self.normalize(word, to)
            }
            (Class::Float(_), Class::Float(_)) => self.builder.unary(Op::FConvert, ty, value.word()),
            _ => unreachable!("only scalars change their representation"),
        })
    }
}
