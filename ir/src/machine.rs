//! The instructions that `Machine1`, `Machine2` and `Machine3` stand for, which the IR knows nothing more of than that
//! their result depends on their operands alone.
//!
//! Each is a template as for `asm`, where `%0` is the result and `%1` the first operand. A `+` in front makes the result
//! start as that operand. `%%xmm0` in it is the last operand. On x86-64 a second template may follow ` / `, for functions
//! without AVX.

use crate::{AsmOperand, AsmPlace, Builder, Func, InlineAsm, Inst, Op, Type, Value};

/// A template as a statement, with a result of type `ty` unless that is `Void`.
pub fn statement(text: &str, ty: Type, operands: &[Type], has_avx: bool) -> InlineAsm {
    let text = text.split_once(" / ").map_or(text, |forms| if has_avx { forms.0 } else { forms.1 });
    let (is_tied, template) = (text.starts_with('+'), text.trim_start_matches('+'));
    let operand = |ty: Type, place, reads, writes| AsmOperand {
        place,
        reads,
        writes,
        bytes: ty.bytes() as u8,
        is_float: !ty.is_int(),
    };
    let input = |(nth, &ty): (usize, &Type)| match nth {
        0 if is_tied => operand(ty, AsmPlace::Same(0), false, false),
        2 if template.contains("%%xmm0, %2") => operand(ty, AsmPlace::Named("xmm0".into()), true, false),
        _ => operand(ty, AsmPlace::Register, true, false),
    };
    let result = (ty != Type::Void).then(|| operand(ty, AsmPlace::Register, is_tied, true));
    let operands = result.into_iter().chain(operands.iter().enumerate().map(input)).collect();
    InlineAsm { template: template.into(), operands, location: "an intrinsic".into(), ..InlineAsm::default() }
}

impl Func {
    /// The number of a template, for the `aux` of an instruction. The intrinsics have fewer than fit there.
    pub(crate) fn template_number(&mut self, text: &str) -> u16 {
        self.templates.iter().position(|it| it == text).unwrap_or_else(|| {
            self.templates.push(text.into());
            self.templates.len() - 1
        }) as u16
    }

    /// What an `Asm` or an instruction of the machine runs.
    pub fn statement(&self, value: Value, has_avx: bool) -> InlineAsm {
        if self[value].op == Op::Asm {
            return self.asm(value).clone();
        }
        let types: Vec<Type> = self.operands(value).iter().map(|&operand| self.ty(operand)).collect();
        statement(&self.templates[usize::from(self[value].aux)], self.ty(value), &types, has_avx)
    }
}

impl Op {
    #[inline]
    pub fn is_machine(self) -> bool {
        matches!(self, Op::Machine1 | Op::Machine2 | Op::Machine3)
    }
}

impl Builder {
    pub fn machine(&mut self, template: &str, ty: Type, operands: &[Value]) -> Value {
        let (op, mut args) = ([Op::Machine1, Op::Machine2, Op::Machine3][operands.len() - 1], [Value(0); 3]);
        args[..operands.len()].copy_from_slice(operands);
        let aux = self.func.template_number(template);
        self.push(Inst { op, ty, aux, args })
    }
}
