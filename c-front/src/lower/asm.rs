//! Inline assembly: evaluates the inputs, and stores the outputs.

use ir::{InlineAsm, Op, Type};

use super::{Lowerer, Operand};
use crate::tree::Asm;

impl Lowerer<'_, '_> {
    #[inline(never)]
    pub(super) fn asm(&mut self, asm: &Asm) {
        if let Some(refusal) = &asm.refusal {
            return self.error(asm.loc, refusal);
        }
        let is_wide = |it: &crate::tree::AsmOperand| it.bytes == 32 && it.place != ir::AsmPlace::Memory;
        if !self.function.has_wide_vectors && asm.operands.iter().any(is_wide) {
            return self.error(asm.loc, "an 'asm' operand of 32 bytes needs AVX2");
        }
        let outputs: Vec<_> = asm
            .operands
            .iter()
            .filter_map(|operand| operand.output)
            .map(|output| (output, self.place(output)))
            .collect();
        let mut places = outputs.iter().map(|&(_, place)| place);
        let (mut inputs, mut types, mut operands) = (Vec::new(), Vec::new(), Vec::new());
        for operand in &asm.operands {
            let place = operand.output.and_then(|_| places.next());
            let input = operand.input.map(|input| match place.filter(|_| operand.output == Some(input)) {
                Some(place) => self.load(place, self.code[input].ty).word(),
                None => self.word(input),
            });
            // An output starts with all the bits of a wider input that is tied to it.
            let is_tied_to_long = input.is_some_and(|input| self.builder.func.ty(input) == Type::I64);
            let ty = operand.output.map(|output| match self.word_type(self.class(output)) {
                Type::I32 if is_tied_to_long => Type::I64,
                ty => ty,
            });
            inputs.extend(input);
            types.extend(ty);
            operands.push(ir::AsmOperand {
                place: operand.place.clone(),
                reads: input.is_some(),
                writes: ty.is_some(),
                bytes: operand.bytes,
                is_float: ty.is_some_and(|ty| !ty.is_int()),
            });
        }
        let inline = InlineAsm {
            template: asm.template.clone(),
            operands,
            clobbers: asm.clobbers.clone(),
            location: self.pp.sources.describe(asm.loc),
            ..InlineAsm::default()
        };
        let first = self.builder.asm(inline, types.first().copied().unwrap_or(Type::Void), &inputs);
        let rest: Vec<_> =
            (1..types.len()).map(|index| self.builder.result(first, index as u32, types[index])).collect();
        for (&(output, place), mut word) in outputs.iter().zip(std::iter::once(first).chain(rest)) {
            if self.builder.func.ty(word) != self.word_type(self.class(output)) {
                word = self.builder.unary(Op::Wrap, Type::I32, word);
            }
            let word = self.normalize(word, self.class(output));
            self.store(place, self.code[output].ty, Operand::Word(word));
        }
    }
}
