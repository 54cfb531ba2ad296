//! Encodes an instruction on vectors, in its VEX form where the processor has that.

use ir::Feature;
use ir::Type;

use super::Emitter;
use crate::encode::{Imm, Rm, Size};
use crate::inst::{Shape, Src};
use crate::packed::Packed;

impl Emitter<'_> {
    pub(super) fn vector(&mut self, op: Packed, shape: Shape, src: Src, imm: Option<u8>) {
        let (mut src, mut imm) = (self.rm(src), imm.map_or(Imm::NONE, |imm| Imm::byte(imm.into())));
        let (result, has_vex) = (self.reg(0), self.has(Feature::ThreeOperands));
        let regs = match shape {
            Shape::Unary => [result, 0],
            Shape::Extract(vector) => [self.reg(vector), 0],
            Shape::Binary if has_vex => [result, self.reg(1)],
            Shape::Binary => {
                let mut left = self.arg(1);
                if op.commutes {
                    (left, src) = Self::commuted(result, left, src);
                }
                self.fetch(result, left, Type::V128);
                [result, 0]
            }
            Shape::Shift(extension) => {
                if !has_vex {
                    self.fetch(result, std::mem::replace(&mut src, Rm::Reg(result)), Type::V128);
                }
                [extension, result]
            }
            Shape::Accumulate => {
                self.fetch(result, self.arg(1), self.type_of(0));
                [result, self.reg(2)]
            }
            Shape::Blend(mask) => {
                imm = Imm::byte(i32::from(self.reg(mask)) << 4);
                [result, self.reg(1)]
            }
            Shape::MaskedStore => [result, self.reg(1)],
        };
        self.packed(op, regs, src, imm);
    }

    /// The second register is written only in the VEX form.
    pub(super) fn packed(&mut self, op: Packed, regs: [u8; 2], rm: Rm, imm: Imm) {
        let size = if op.is_wide { Size::Quad } else { Size::Long };
        if self.has(Feature::ThreeOperands) {
            self.code().vex(op.opcode, size, regs, rm, imm);
        } else {
            self.code().op_imm(op.opcode, size, regs[0], rm, imm);
        }
    }
}
