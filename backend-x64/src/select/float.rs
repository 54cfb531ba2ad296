//! Selects float arithmetic and conversions.
//!
//! An `F80` lives in an SSE register like any other float, and visits the x87 stack for each
//! operation. That is slow, and keeps a second register file out of the allocator.

use codegen::{Role, Select, SelectCalls};
use ir::{Op, Type, Value};

use super::Selector;
use crate::encode::{Opcode, Size};
use crate::inst::{
    ANDPS, Inst, MOVD_TO_FLOAT, MOVSX32, NO_INEXACT, Src, XORPS, scalar, sign_bit, size_of, sse,
};

impl Selector<'_> {
    pub(super) fn float(&mut self, inst: ir::Inst) {
        let [a, b, _] = inst.args;
        let (from, to) = (self.func.ty(a), inst.ty);
        match inst.op {
            Op::FNeg => self.mask(XORPS, a, sign_bit(to)),
            Op::FAbs => self.mask(ANDPS, a, sign_bit(to) - 1),
            Op::CopySign => self.sequence(inst),
            _ if from == Type::F80 || to == Type::F80 => self.x87(inst),
            Op::FAdd => self.sse(scalar(sse::ADD, to), true, a, b),
            Op::FMul => self.sse(scalar(sse::MUL, to), true, a, b),
            Op::FSub => self.sse(scalar(sse::SUB, to), false, a, b),
            Op::FDiv => self.sse(scalar(sse::DIV, to), false, a, b),
            Op::Sqrt => self.sse_unary(scalar(sse::SQRT, to), a, None),
            Op::FConvert => self.sse_unary(scalar(sse::CONVERT, from), a, None),
            Op::Nearest => self.round(a, 0),
            Op::Floor => self.round(a, 1),
            Op::Ceil => self.round(a, 2),
            Op::Trunc => self.round(a, 3),
            Op::SToFloat => self.sse_unary(scalar(sse::FROM_INT, to), a, None),
            Op::UToFloat if from == Type::I32 => {
                let wide = self.zero_extended(a);
                self.define(self.root);
                let src = Src::Arg(self.read(Role::Use, wide));
                self.finish(Inst::SseUnary {
                    opcode: scalar(sse::FROM_INT, to),
                    size: Size::Quad,
                    src,
                    mode: None,
                });
            }
            Op::FloatToS => self.plain(scalar(sse::TO_INT, from), size_of(to), a),
            Op::Bitcast if self.moves_pair(inst) => {}
            Op::Bitcast if to.is_float() => self.plain(MOVD_TO_FLOAT, size_of(from), a),
            Op::Bitcast => {
                self.define(self.root);
                self.reg(Role::Use, a);
                self.finish(Inst::FloatBits(size_of(to)));
            }
            _ => self.sequence(inst),
        }
    }

    pub(super) fn sse(&mut self, opcode: Opcode, commutes: bool, a: Value, b: Value) {
        let (a, b) = if commutes { self.memory_last(a, b) } else { (a, b) };
        self.define(self.root);
        self.tied(a);
        let mut right = self.reg_or_memory(if commutes { Role::Use } else { Role::LateUse }, b);
        if commutes {
            right = self.tie_right(right);
        }
        self.finish(Inst::Sse { opcode, commutes, right });
    }

    fn mask(&mut self, opcode: Opcode, value: Value, bits: u128) {
        self.define(self.root);
        self.tied(value);
        let right = Src::Literal(self.func.wide_constant(Type::V128, bits));
        self.finish(Inst::Sse { opcode, commutes: false, right });
    }

    fn sse_unary(&mut self, opcode: Opcode, value: Value, mode: Option<u8>) {
        self.define(self.root);
        let src = self.reg_or_memory(Role::Use, value);
        self.finish(Inst::SseUnary { opcode, size: size_of(self.func.ty(value)), src, mode });
    }

    fn round(&mut self, value: Value, direction: u8) {
        let byte = if self.func.ty(value) == Type::F32 { 0x0a } else { 0x0b };
        self.sse_unary(
            Opcode::two(byte).in_map(3).prefixed(0x66).sse(true),
            value,
            Some(direction | NO_INEXACT),
        );
    }

    fn sequence(&mut self, inst: ir::Inst) {
        let [a, b, _] = inst.args;
        let (from, to) = (self.func.ty(a), inst.ty);
        self.define(self.root);
        if from == to {
            self.tied(a);
            self.reg(Role::LateUse, b);
        } else {
            self.reg(Role::LateUse, a);
            self.scratch();
        }
        self.finish(Inst::FloatSequence { op: inst.op, from, to });
    }

    fn x87(&mut self, inst: ir::Inst) {
        let [mut a, b, _] = inst.args;
        let from = self.func.ty(a);
        if from == Type::I32 {
            a = if inst.op == Op::SToFloat {
                self.converted(MOVSX32, Size::Quad, a)
            } else {
                self.zero_extended(a)
            };
        }
        self.define(self.root);
        self.read(Role::Use, a);
        if matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv) {
            self.read(Role::Use, b);
        }
        self.finish(Inst::X87 { op: inst.op, from, to: inst.ty });
    }
}
