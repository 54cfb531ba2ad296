//! `_Float16`, which is held as its bits. The checker has all arithmetic done in `float`, so only conversions are left,
//! for libgcc's routines or AArch64's instruction. A call passes it in a float's register.

use ir::{Arch, AsmOperand, AsmPlace, InlineAsm, Op, Type, Value};

use super::{Lowerer, Operand};
use crate::types::{Class, machine_mode};

impl Lowerer<'_, '_> {
    pub(super) fn convert_from_half(&mut self, bits: Value, to: Class) -> Operand {
        let argument = self.builder.unary(Op::Bitcast, Type::F32, bits);
        let float = match self.types.target.arch() {
            Arch::Aarch64 => self.convert_in_register("fcvt %s0, %h1", argument),
            _ => self.call_support("__extendhfsf2", &[argument], &[Type::F32]),
        };
        self.convert(float, Class::Float(Type::F32), to)
    }

    /// A `double` holds every integer that does not overflow, so this rounds once.
    pub(super) fn convert_to_half(&mut self, value: Operand, from: Class) -> Value {
        let format = if let Class::Float(format) = from { format } else { Type::F64 };
        let float = self.convert(value, from, Class::Float(format)).word();
        let result = match (self.types.target.arch(), format) {
            (Arch::Aarch64, Type::F32) => self.convert_in_register("fcvt %h0, %s1", float),
            (Arch::Aarch64, Type::F64) => self.convert_in_register("fcvt %h0, %d1", float),
            _ => self.call_support(&format!("__trunc{}hf2", machine_mode(format)), &[float], &[Type::F32]),
        };
        self.builder.unary(Op::Bitcast, Type::I32, result.word())
    }

    fn convert_in_register(&mut self, template: &str, input: Value) -> Operand {
        let operand = |writes: bool, ty: Type| AsmOperand {
            place: AsmPlace::Register,
            reads: !writes,
            writes,
            bytes: ty.bytes() as u8,
            is_float: writes,
        };
        let operands = vec![operand(true, Type::F32), operand(false, self.builder.func.ty(input))];
        let asm = InlineAsm { template: template.to_owned(), operands, ..InlineAsm::default() };
        Operand::Word(self.builder.asm(asm, Type::F32, &[input]))
    }
}
