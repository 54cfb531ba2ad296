//! Tells the runtime's collector of the exnrefs that a frame has, by giving each to a holder.
//!
//! A holder is one byte of a stack slot, and keeps the last exception given to it. Each local has one, and so
//! has each operator that pushes an exnref. A value can outlast the next run of its operator only as the
//! parameter of a loop, whose label has holders too. Code that touches no exnref does nothing.

use ir::{Op, SlotId, Value, Var};
use wasmparser::{BlockType, ValType};

use super::{LOCAL_GET, Translator};
use crate::Wasm;
use crate::throwing::is_exception;

const END: u8 = 0x0b;
/// `throw_ref`, `drop` and `local.set`, before which the top of the stack needs no holder.
const CONSUMERS: [u8; 3] = [0x0a, 0x1a, 0x21];

#[derive(Default)]
pub struct Holders {
    slot: Option<SlotId>,
    /// By local, up to the last that has a holder.
    of_locals: Vec<Option<Value>>,
}

impl Translator<'_> {
    /// Follows the declaration of the locals.
    pub(super) fn start_holders(&mut self, type_index: u32, locals: &[(u32, ValType)]) {
        self.holders.slot = None;
        self.holders.of_locals.clear();
        if self.wasm.throwing.is_none() {
            return;
        }
        let params = self.wasm.sections.types[type_index as usize].params();
        let others = locals.iter().flat_map(|&(count, ty)| std::iter::repeat_n(ty, count as usize));
        for (local, _) in params.iter().copied().chain(others).enumerate().filter(|it| is_exception(it.1)) {
            let holder = self.new_holder();
            self.holders.of_locals.resize(local, None);
            self.holders.of_locals.push(Some(holder));
            if local < params.len() {
                let value = self.builder.read(Var::new(local));
                self.give(holder, value);
            }
        }
    }

    fn new_holder(&mut self) -> Value {
        let slot = *self.holders.slot.get_or_insert_with(|| self.builder.func.add_slot(0, 1));
        let (first, offset) = (self.builder.slot_addr(slot), self.builder.func[slot].size);
        self.builder.grow_slot(slot, offset + 1);
        self.builder.binary_imm(Op::Add, first, offset.into())
    }

    fn give(&mut self, holder: Value, value: Value) {
        if let Some(throwing) = &self.wasm.throwing
            && self.builder.func.as_const(value).is_none()
        {
            throwing.hold.call(&[holder, value], self.decls, self.builder);
        }
    }

    pub(super) fn hold(&mut self, value: Value) {
        let holder = self.new_holder();
        self.give(holder, value);
    }

    /// Gives back `value`, which an operator is about to push.
    #[inline]
    pub(super) fn held(&mut self, value: Value, ty: impl FnOnce(&Wasm) -> ValType) -> Value {
        if self.wasm.throwing.is_some() && is_exception(ty(self.wasm)) {
            self.hold(value);
        }
        value
    }

    #[inline(always)]
    pub(super) fn hold_in_local(&mut self, local: u32, value: Value) {
        if let Some(&Some(holder)) = self.holders.of_locals.get(local as usize) {
            self.give(holder, value);
        }
    }

    /// The local may be set while its value is still on the stack.
    #[inline(always)]
    pub(super) fn held_from_local(&mut self, local: u32, value: Value) -> Value {
        if let Some(Some(_)) = self.holders.of_locals.get(local as usize)
            && !self.is_consumed_next()
        {
            self.hold(value);
        }
        value
    }

    /// Whether the operator after this one surely takes the top of the stack.
    fn is_consumed_next(&self) -> bool {
        let next = match &self.code[self.offset as usize..] {
            [END, rest @ ..] => rest.first(),
            [LOCAL_GET, rest @ ..] => rest.iter().skip_while(|&&byte| byte >= 0x80).nth(1),
            _ => None,
        };
        next.is_some_and(|opcode| CONSUMERS.contains(opcode))
    }

    /// `types` are those of the top of the stack.
    fn hold_top(&mut self, types: &[ValType]) {
        for (depth, _) in types.iter().rev().enumerate().filter(|it| is_exception(*it.1)) {
            if depth > 0 || !self.is_consumed_next() {
                self.hold(self.stack[self.stack.len() - 1 - depth]);
            }
        }
    }

    pub(super) fn hold_params(&mut self, type_index: u32) {
        self.hold_top(self.wasm.sections.types[type_index as usize].params());
    }

    pub(super) fn hold_results(&mut self, type_index: u32) {
        self.hold_top(self.wasm.sections.types[type_index as usize].results());
    }

    /// Holds what branches have brought to the label of a loop, or of another construct.
    pub(super) fn hold_at_label(&mut self, ty: BlockType, is_loop: bool) {
        match ty {
            BlockType::FuncType(index) if is_loop => self.hold_params(index),
            BlockType::FuncType(index) => self.hold_results(index),
            BlockType::Type(result) if !is_loop => self.hold_top(&[result]),
            _ => {}
        }
    }
}
