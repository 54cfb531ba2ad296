//! Calls and returns.

use ir::{Block, Builder, Cond, Conv, Decls, Hint, Mem, SigId, SlotId, Trap, Type, Value};

use super::Translator;
use crate::stack::Returns;
use crate::types::{FunctionType, VALUE_BYTES, element, referenced_function};

/// Writes the calls of one function.
#[derive(Default)]
pub struct Calls {
    /// Receives the results that do not fit in registers. All calls share it.
    results: Option<SlotId>,
    /// Where an exception goes from the next call, if it is caught.
    landing: Option<Block>,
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
        if decls[sig].conv == Conv::Instance {
            ty.pass_through_area(stack, base, decls, builder);
        }
        stack.extend(area);
        let call = builder.call(decls, sig, callee, &stack[base..]);
        stack.truncate(base);
        for (nth, &ty) in (0..).zip(&decls[sig].results) {
            stack.push(if nth == 0 { call } else { builder.result(call, nth, ty) });
        }
        if let Some(landing) = self.landing.take() {
            let threw = builder.catch(call);
            builder.branch_away(threw, true, landing, Hint::Unlikely);
        }
        if let Some(area) = area {
            for (nth, &ty) in (0..).zip(&ty.results) {
                stack.push(builder.load(ty, Mem::PLAIN, area, (nth * VALUE_BYTES) as i32));
            }
        }
    }

    fn result_area(&mut self, count: u32, builder: &mut Builder) -> Value {
        let slot = *self.results.get_or_insert_with(|| builder.func.add_slot(0, VALUE_BYTES));
        builder.grow_slot(slot, count * VALUE_BYTES);
        builder.slot_addr(slot)
    }
}

/// Where the function's results go, if they go through memory.
fn own_result_area(builder: &Builder) -> Value {
    builder.param(builder.func.params(Block::ENTRY).len() - 1)
}

pub fn return_values(values: &[Value], decls: &Decls, builder: &mut Builder) {
    if decls[builder.func.sig].results.len() == values.len() {
        return builder.ret(values);
    }
    let area = own_result_area(builder);
    for (nth, &value) in (0..).zip(values) {
        builder.store(Mem::PLAIN, area, (nth * VALUE_BYTES) as i32, value);
    }
    builder.ret(&[]);
}

impl Translator<'_> {
    pub(super) fn call(&mut self, index: usize, returns: Returns) {
        let function = self.wasm.functions[index];
        let callee = self.builder.sym_addr(function.sym);
        if index >= self.wasm.sections.imported_functions() {
            return self.invoke(function.ty, callee, returns);
        }
        // An import returns without calling on, so the frame may as well wait for it.
        let ty = self.wasm.function_type(function);
        self.calls.call(ty, function.sig, callee, &mut self.stack, self.decls, self.builder);
        if let Some(throwing) = self.wasm.host_throwing() {
            let landing = if returns == Returns::Here { self.landing() } else { None };
            throwing.throw_for_host(landing, self.decls, self.builder);
            self.hold_results(function.ty);
        }
        if returns == Returns::ToCaller {
            self.br(self.frames.len() as u32 - 1);
        }
    }

    /// Calls the lifted function at `code`.
    pub(super) fn invoke(&mut self, type_index: u32, code: Value, returns: Returns) {
        let (ty, sig) = &self.wasm.types[type_index as usize];
        if returns == Returns::ToCaller {
            return self.tail_call(ty, *sig, code);
        }
        self.calls.landing = self.landing();
        self.calls.call(ty, *sig, code, &mut self.stack, self.decls, self.builder);
        if self.wasm.throwing.is_some() {
            self.hold_results(type_index);
        }
    }

    fn tail_call(&mut self, ty: &FunctionType, sig: SigId, code: Value) {
        let base = self.stack.len() - ty.params.len();
        ty.pass_through_area(&mut self.stack, base, self.decls, self.builder);
        if self.decls[sig].results.len() < ty.results.len() {
            self.stack.push(own_result_area(self.builder));
        }
        self.builder.tail_call(sig, code, &self.stack[base..]);
    }

    pub(super) fn call_indirect(&mut self, type_index: u32, table: u32, returns: Returns) {
        let (ty, _) = &self.wasm.types[type_index as usize];
        let index = self.pop();
        if let Some(function) = self.known_element(table, index)
            && self.wasm.function_type(self.wasm.functions[function]).id == ty.id
        {
            return self.call(function, returns);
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
        self.invoke(type_index, code, returns);
    }

    fn known_element(&self, table: u32, index: Value) -> Option<usize> {
        let references = &self.wasm.tables[table as usize].constant.as_ref()?.references;
        referenced_function(*references.get(usize::try_from(self.builder.func.as_const(index)?).ok()?)?)
    }
}
