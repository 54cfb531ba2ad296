//! Inline assembly: evaluates the inputs, and stores the outputs.

use ir::{InlineAsm, Type};

use super::{Lowerer, Operand};
use crate::tree::{Asm, AsmOperand};

impl Lowerer<'_, '_> {
    #[inline(never)]
    pub(super) fn asm(&mut self, asm: &Asm) {
        if let Some(refusal) = &asm.refusal {
            return self.error(asm.loc, refusal);
        }
        let outputs: Vec<_> = asm
            .operands
            .iter()
            .filter_map(|operand| operand.output)
            .map(|output| (output, self.place(output)))
            .collect();
        let mut places = outputs.iter().map(|&(_, place)| place);
        let mut inputs = Vec::new();
        for operand in &asm.operands {
            let place = operand.output.and_then(|_| places.next());
            inputs.extend(operand.input.map(|input| match place.filter(|_| operand.output == Some(input)) {
                Some(place) => self.load(place, self.unit[input].ty).word(),
                None => self.word(input),
            }));
        }
        let describe = |operand: &AsmOperand| ir::AsmOperand {
            place: operand.place.clone(),
            reads: operand.input.is_some(),
            writes: operand.output.is_some(),
            bytes: operand.bytes,
        };
        let inline = InlineAsm {
            template: asm.template.clone(),
            operands: asm.operands.iter().map(describe).collect(),
            clobbers: asm.clobbers.clone(),
            location: self.pp.sources.describe(asm.loc),
            ..InlineAsm::default()
        };
        let types: Vec<Type> =
            outputs.iter().map(|&(output, _)| self.word_type(self.class(output))).collect();
        let first = self.builder.asm(inline, types.first().copied().unwrap_or(Type::Void), &inputs);
        let rest: Vec<_> =
            (1..types.len()).map(|index| self.builder.result(first, index as u32, types[index])).collect();
        for (&(output, place), word) in outputs.iter().zip(std::iter::once(first).chain(rest)) {
            let word = self.normalize(word, self.class(output));
            self.store(place, self.unit[output].ty, Operand::Word(word));
        }
    }
}
