//! The editor: the only code that changes a function.
//!
//! It keeps what a pass need not know of. An edge keeps its weight wherever it is led, a copy or a new instruction
//! gets a source line, and the function's [`Version`] tells analyses when they are out of date.
//!
//! This file edits single instructions, `body` their order, `graph` blocks and edges, `call` guesses a callee, and
//! `copy` brings one function into another.

mod body;
mod call;
mod copy;
mod graph;

use std::ops::Deref;

pub use body::{NewBody, OldBodies};
pub use copy::Copier;
pub use graph::Twins;

use crate::{Attributes, Func, Inst, Op, SigId, Slot, SlotId, Span, Type, Value};

/// Counts a function's edits. An analysis holds while the count that it rests on stays the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    /// Of the blocks, and of where their edges lead.
    pub graph: u32,
    /// Of anything else, such as operands and the order of instructions.
    pub code: u32,
}

/// A function that may be changed. It reads as a [`Func`].
#[repr(transparent)]
pub struct Editor(Func);

impl Func {
    #[inline]
    pub fn edit(&mut self) -> &mut Editor {
        // SAFETY: `Editor` is a transparent wrapper of `Func`.
        unsafe { &mut *std::ptr::from_mut(self).cast::<Editor>() }
    }

    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }
}

impl Deref for Editor {
    type Target = Func;

    #[inline]
    fn deref(&self) -> &Func {
        &self.0
    }
}

impl Editor {
    #[inline]
    fn code(&mut self) -> &mut Func {
        self.0.version.code = self.0.version.code.wrapping_add(1);
        &mut self.0
    }

    #[inline]
    fn graph(&mut self) -> &mut Func {
        self.0.version.graph = self.0.version.graph.wrapping_add(1);
        &mut self.0
    }

    #[inline]
    pub fn intern(&mut self, constant: Inst) -> Value {
        self.0.intern(constant)
    }

    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.0.constant(ty, bits)
    }

    pub fn wide_constant(&mut self, ty: Type, bits: u128) -> Value {
        self.0.wide_constant(ty, bits)
    }

    pub fn add_slot(&mut self, slot: Slot) -> SlotId {
        self.0.push_slot(slot)
    }

    pub fn set_slot(&mut self, id: SlotId, slot: Slot) {
        *self.0.slot_mut(id) = slot;
    }

    /// Lets every address of a slot, and every variable in it, be those of the slot that `home` gives.
    pub fn move_slots(&mut self, home: impl Fn(SlotId) -> SlotId) {
        self.change_all(|inst| {
            (inst.op == Op::SlotAddr).then(|| Inst::slot_addr(inst.ty, home(inst.slot()), inst.addend()))
        });
        for variable in self.0.source.iter_mut().flat_map(|source| &mut source.variables) {
            variable.slot = variable.slot.map(&home);
        }
        self.0.forget_constants();
    }

    pub fn attributes_mut(&mut self) -> &mut Attributes {
        &mut self.0.attributes
    }

    pub fn set_signature(&mut self, sig: SigId) {
        self.0.sig = sig;
    }

    /// Adds an instruction that no block lists yet.
    #[inline]
    pub fn add(&mut self, inst: Inst) -> Value {
        self.0.insts.push(inst);
        Value::new(self.0.insts.len() - 1)
    }

    /// The same, for one that does the work of `model` and so has its line.
    #[inline]
    pub fn add_for(&mut self, model: Value, inst: Inst) -> Value {
        let value = self.add(inst);
        if let Some(source) = &mut self.0.source
            && let Some(line) = source.line(model)
        {
            source.set_line(value, line);
        }
        value
    }

    /// An unlisted twin of an instruction, with the operands that `rename` gives for its own.
    #[inline]
    pub fn add_copy(&mut self, model: Value, mut rename: impl FnMut(Value) -> Value) -> Value {
        let mut inst = self[model];
        if inst.op.has_list() {
            inst = inst.with_list(self.copy_list(inst.list()));
        }
        let copy = self.add_for(model, inst);
        self.operands_mut(copy).iter_mut().for_each(|operand| *operand = rename(*operand));
        copy
    }

    /// An unlisted `Call` or `Return`, or another operation with a list of operands.
    pub fn add_with_list(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let list = self.add_list(operands);
        self.add(inst.with_list(list))
    }

    /// An unlisted call. Its value is the first result, of type `ty`.
    pub fn add_call(&mut self, ty: Type, sig: SigId, callee: Value, args: &[Value]) -> Value {
        self.add_with_list(Inst::new(Op::Call, ty, 0, [0, 0, sig.0]), &[&[callee], args].concat())
    }

    /// Gives `value` another instruction, in the same place.
    #[inline]
    pub fn set(&mut self, value: Value, inst: Inst) {
        *self.code().inst_mut(value) = inst;
    }

    #[inline]
    pub fn set_operand(&mut self, value: Value, nth: usize, operand: Value) {
        self.code();
        self.operands_mut(value)[nth] = operand;
    }

    /// Lets a call pass only the arguments whose numbers `keep` accepts, by a new signature.
    pub fn retain_arguments(&mut self, call: Value, sig: SigId, mut keep: impl FnMut(usize) -> bool) {
        let list = self.thin(self[call].list(), |_, nth| nth == 0 || keep(nth - 1));
        let mut inst = self[call].with_list(list);
        inst.args[2].0 = sig.0;
        self.set(call, inst);
    }

    /// Sets every instruction, listed or not, for which `change` gives another.
    pub fn change_all(&mut self, mut change: impl FnMut(&Inst) -> Option<Inst>) {
        for inst in &mut self.code().insts.0 {
            *inst = change(inst).unwrap_or(*inst);
        }
    }

    /// Makes `old` an alias of `new`. A pass must resolve its aliases before it ends.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self.set(old, Inst::unary(Op::Alias, self.ty(old), new));
    }

    /// The value at the end of a chain of aliases, which it shortens.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while self[end].op == Op::Alias {
            end = self[end].args[0];
        }
        let mut step = value;
        while step != end {
            step = std::mem::replace(&mut self.0.inst_mut(step).args[0], end);
        }
        end
    }

    /// Rewrites the operands of `value` past aliases.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        let inst = self[value];
        if inst.op.has_list() {
            return self.resolve_list(inst.list());
        }
        if inst.operands_or(value).iter().fold(true, |plain, &arg| plain & (self[arg].op != Op::Alias)) {
            return;
        }
        for (at, &arg) in inst.args[..inst.op.arity() as usize].iter().enumerate() {
            if self[arg].op == Op::Alias {
                self.0.inst_mut(value).args[at] = self.resolve(arg);
            }
        }
    }

    #[inline]
    fn resolve_list(&mut self, list: Span) {
        for at in list.range() {
            self.0.lists.0[at] = self.resolve(self.lists[at]);
        }
    }

    #[inline]
    pub(crate) fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.0.insts.0[value.index()];
        match inst.op.has_list() {
            true => &mut self.0.lists.0[inst.list().range()],
            false => &mut inst.args[..inst.op.arity() as usize],
        }
    }

    #[inline]
    pub(crate) fn add_list(&mut self, values: &[Value]) -> Span {
        let start = self.lists.len();
        self.0.lists.extend_from_slice(values);
        Span::new(start, self.lists.len())
    }

    /// A list with the same values and a span of its own.
    #[inline]
    fn copy_list(&mut self, list: Span) -> Span {
        let start = self.lists.len();
        self.0.lists.extend_from_within(list.range());
        Span::new(start, self.lists.len())
    }

    /// A copy of `list` with `more` at its end.
    fn extended(&mut self, list: Span, more: impl IntoIterator<Item = Value>) -> Span {
        let start = self.copy_list(list).start as usize;
        self.0.lists.extend(more);
        Span::new(start, self.lists.len())
    }

    /// Drops in place the entries whose numbers `keep` refuses.
    #[inline]
    fn thin(&mut self, list: Span, mut keep: impl FnMut(&Func, usize) -> bool) -> Span {
        let mut end = list.start as usize;
        for (nth, at) in list.range().enumerate() {
            if keep(&self.0, nth) {
                self.0.lists.0[end] = self.lists[at];
                end += 1;
            }
        }
        Span::new(list.start as usize, end)
    }
}
