//! Calls and returns.

use ir::{Block, Builder, Cond, Decls, Hint, Mem, SigId, SlotId, Trap, Type, Value};

use super::Translator;
use crate::types::{FunctionType, VALUE_BYTES, element, referenced_function};

/// Writes the calls of one function.
#[derive(Default)]
pub struct Calls {
    /// Receives the results that do not fit in registers. All calls share it.
    results: Option<SlotId>,
}

impl Calls {
    pub fn reset(&mut self) {
        self.results = None;
    }

    /// Replaces the arguments on top of `stack` with the results.
    pub fn call(
        &mut self,
        ty: &FunctionType,
        sig: SigId,
        callee: Value,
        stack: &mut Vec<Value>,
        decls: &Decls,
        builder: &mut Builder,
    ) {
        let base = stack.len() - ty.params.len();
        let in_memory = decls[sig].results.len() < ty.results.len();
        let area = in_memory.then(|| self.result_area(ty.results.len() as u32, builder));
        stack.extend(area);
        let call = builder.call(decls, sig, callee, &stack[base..]);
        stack.truncate(base);
        for (nth, &ty) in (0..).zip(&ty.results) {
            stack.push(match area {
                Some(area) => builder.load(ty, Mem::PLAIN, area, (nth * VALUE_BYTES) as i32),
                None if nth == 0 => call,
                None => builder.result(call, nth, ty),
            });
        }
    }

    fn result_area(&mut self, count: u32, builder: &mut Builder) -> Value {
        let slot = *self.results.get_or_insert_with(|| builder.func.add_slot(0, VALUE_BYTES));
        let size = &mut builder.func[slot].size;
        *size = (*size).max(count * VALUE_BYTES);
        builder.slot_addr(slot)
    }
}

pub fn return_values(values: &[Value], decls: &Decls, builder: &mut Builder) {
    if decls[builder.func.sig].results.len() == values.len() {
        return builder.ret(values);
    }
    let area = builder.param(builder.func.params(Block::ENTRY).len() - 1);
    for (nth, &value) in (0..).zip(values) {
        builder.store(Mem::PLAIN, area, (nth * VALUE_BYTES) as i32, value);
    }
    builder.ret(&[]);
}

impl Translator<'_> {
    pub(super) fn call(&mut self, index: usize) {
        let function = self.wasm.functions[index];
        let (ty, callee) = (self.wasm.function_type(function), self.builder.sym_addr(function.sym));
        self.calls.call(ty, function.sig, callee, &mut self.stack, self.decls, self.builder);
    }

    pub(super) fn call_indirect(&mut self, type_index: u32, table: u32) {
        let (ty, sig) = &self.wasm.types[type_index as usize];
        let index = self.pop();
        if let Some(function) = self.known_element(table, index)
            && self.wasm.function_type(self.wasm.functions[function]).id == ty.id
        {
            return self.call(function);
        }
        let (address, mem) = self.element_address(table, index);
        let id = self.builder.load(Type::I32, mem, address, element::TYPE);
        let differs = self.builder.cmp_imm(Cond::Ne, id, ty.id.into());
        let (wrong, right) = (self.builder.new_block(), self.builder.new_block());
        self.builder.branch(differs, wrong, right, Hint::Unlikely);

        self.builder.switch_to(wrong);
        self.builder.set_cold();
        let is_null = self.builder.cmp_imm(Cond::Eq, id, 0);
        self.builder.trap_if(is_null, Trap::NullElement);
        self.builder.trap(Trap::SignatureMismatch);

        self.builder.switch_to(right);
        let code = self.builder.load(self.decls.target.pointer(), mem, address, element::ADDRESS);
        self.calls.call(ty, *sig, code, &mut self.stack, self.decls, self.builder);
    }

    fn known_element(&self, table: u32, index: Value) -> Option<usize> {
        let references = &self.wasm.tables[table as usize].constant.as_ref()?.references;
        referenced_function(*references.get(usize::try_from(self.builder.func.as_const(index)?).ok()?)?)
    }
}
