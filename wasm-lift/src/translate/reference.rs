//! Typed function references. Their types are the validator's business, so only null is left to test.

use ir::{Cond, Op, Trap, Value};

use super::Translator;
use crate::stack::Returns;
use crate::types::{CONSTANT, element, referenced_function};

impl Translator<'_> {
    pub(super) fn call_ref(&mut self, type_index: u32, returns: Returns) {
        let reference = self.top();
        if let Some(function) = self.builder.func.as_const(reference).and_then(referenced_function) {
            self.pop();
            return self.call(function, returns);
        }
        let code = self.referenced_code();
        let [own, callee] = [self.wasm.functions[self.function as usize].ty, type_index]
            .map(|ty| &self.wasm.types[ty as usize].0);
        if returns == Returns::ToCaller && [own, callee].iter().any(|ty| ty.uses_stack(self.decls.target)) {
            // The module would have an area for arguments if the reference could be other than null.
            return self.builder.trap(Trap::NullReference);
        }
        self.invoke(type_index, code, returns);
    }

    /// Pops a funcref that must not be null, and gives its code.
    fn referenced_code(&mut self) -> Value {
        self.ref_as_non_null();
        let (reference, funcrefs) = (self.pop(), self.builder.sym_addr(self.wasm.funcrefs));
        let offset = self.builder.binary_imm(Op::Shl, reference, element::SIZE_BITS.into());
        let address = self.builder.moved(Op::Add, funcrefs, offset);
        self.builder.load(self.decls.target.pointer(), CONSTANT, address, element::ADDRESS)
    }

    pub(super) fn ref_as_non_null(&mut self) {
        let is_null = self.builder.cmp_imm(Cond::Eq, self.top(), 0);
        self.builder.trap_if(is_null, Trap::NullReference);
    }

    pub(super) fn br_on_null(&mut self, depth: u32) {
        let reference = self.pop();
        self.stack.push(self.builder.cmp_imm(Cond::Eq, reference, 0));
        self.br_if(depth);
        self.stack.push(reference);
    }

    pub(super) fn br_on_non_null(&mut self, depth: u32) {
        let is_set = self.builder.cmp_imm(Cond::Ne, self.top(), 0);
        self.stack.push(is_set);
        self.br_if(depth);
        self.pop();
    }

    fn top(&self) -> Value {
        *self.stack.last().expect("the operator is valid")
    }
}
