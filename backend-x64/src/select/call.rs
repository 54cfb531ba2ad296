//! Selects calls, returns and the arrival of parameters.

use codegen::{RegSet, Role};
use ir::{Block, Conv, HeapBase, Op, Param, Signature, Type, Value};

use super::Selector;
use crate::abi::{
    Arguments, CALL_CLOBBERS, HEAP, Location, R11, RAX, RDX, SAVE_AREA_BYTES, SAVED_FLOATS, result_reg,
};
use crate::encode::Size;
use crate::inst::{Amode, Anchor, Call, Callee, Inst, LEA, Src, load_opcode, size_of};

impl Selector<'_> {
    pub(super) fn entry(&mut self) {
        let params = &self.decls[self.func.sig].params;
        let mut arguments = Arguments::default();
        for (nth, &param) in params.iter().enumerate() {
            let value = self.func.params(Block::ENTRY)[nth];
            if let (Location::Reg(reg), true) = (arguments.place(param), self.is_wanted(value)) {
                self.define_in(value, reg);
            }
        }
        self.finish(Inst::Entry);
        let mut arguments = Arguments::default();
        for (nth, &param) in params.iter().enumerate() {
            let value = self.func.params(Block::ENTRY)[nth];
            if let (Location::Stack(offset), true) = (arguments.place(param), self.is_wanted(value)) {
                let ty = self.func.ty(value);
                let opcode = if matches!(param, Param::Copied { .. }) { LEA } else { load_opcode(ty) };
                let src = Src::Mem(Amode::anchored(Anchor::Incoming, offset as i32));
                self.define(value);
                self.finish(Inst::Plain { opcode, size: size_of(ty), src });
                self.out.makes_frame_record = true;
                self.touch_frame();
            }
        }
    }

    pub(super) fn ret(&mut self) {
        let types = &self.decls[self.func.sig].results;
        for nth in 0..types.len() {
            self.read_in(self.func.operands(self.root)[nth], result_reg(types, nth));
        }
        self.finish(Inst::Return { f80: types.contains(&Type::F80) });
    }

    /// The call that ends the current block, if it may reuse this function's frame. Lifted code
    /// never does: endless recursion must exhaust its stack.
    pub(super) fn tail_call(&self) -> Option<Value> {
        let &[.., call, ret] = self.func.body(self.block) else { return None };
        if !self.options.optimize || self.func[call].op != Op::Call || self.func[ret].op != Op::Return {
            return None;
        }
        let (own, callee) = (&self.decls[self.func.sig], &self.decls[self.func[call].sig()]);
        let passes_result_on = match self.func.operands(ret) {
            [] => !callee.results.contains(&Type::F80),
            returned => returned == [call] && callee.results.len() == 1,
        };
        let frame_may_be_read = self.usage.is_slot_used.contains(&true)
            || self.usage.grows_frame
            || self.usage.reads_varargs
            || self.usage.reads_frame_address
            || self.func.attributes.calls_setjmp;
        let both_c = own.conv == Conv::C && callee.conv == Conv::C;
        (passes_result_on && both_c && !frame_may_be_read && Arguments::of(&callee.params).stack_bytes == 0)
            .then_some(call)
    }

    pub(super) fn call(&mut self, value: Value, is_tail: bool) {
        self.root = value;
        let sig = &self.decls[self.func[value].sig()];
        let enters_lifted = sig.conv == Conv::Wasm && !self.is_lifted;
        let arguments = self.pass_arguments(sig, enters_lifted);
        let mut call = Call {
            callee: self.callee(),
            float_args: sig.variadic.map(|_| arguments.floats),
            enters_heap: None,
            extends: 0,
            returns_f80: sig.results.contains(&Type::F80),
        };
        if is_tail {
            return self.finish(Inst::TailCall(call));
        }
        let mut clobbers = CALL_CLOBBERS;
        if let (Some(HeapBase::Variable(base)), true) = (self.decls.heap, enters_lifted) {
            call.enters_heap = Some(base);
            clobbers |= RegSet::only(HEAP);
        }
        call.extends = self.define_results(sig);
        self.out.makes_frame_record = true;
        self.touch_frame();
        self.finish_clobbering(Inst::Call(call), clobbers);
    }

    fn callee(&mut self) -> Callee {
        let target = self.func.operands(self.root)[0];
        let inst = self.func[target];
        if inst.op == Op::SymAddr && inst.addend() == 0 {
            return Callee::Direct(inst.sym());
        }
        self.read_in(target, R11);
        Callee::Indirect
    }

    /// Stores the stack arguments, and adds the others as operands of the call.
    fn pass_arguments(&mut self, sig: &Signature, enters_lifted: bool) -> Arguments {
        let mut arguments = Arguments::default();
        for (nth, &param) in sig.params.iter().enumerate() {
            let mut arg = self.func.operands(self.root)[nth + 1];
            match arguments.place(param) {
                Location::Reg(reg) => {
                    if enters_lifted && param == Param::Value(Type::I32) {
                        arg = self.zero_extended(arg);
                    }
                    self.read_in(arg, reg);
                }
                Location::Stack(offset) => {
                    let outer = std::mem::replace(&mut self.first_pending, self.out.pending.len());
                    let to = Amode::anchored(Anchor::Outgoing, offset as i32);
                    match param {
                        Param::Value(ty) => self.store_to(to, arg, ty.bytes()),
                        Param::Copied { size, .. } => self.copy(|_, _| to, arg, size),
                        Param::ResultAddress => self.store_to(to, arg, Type::I64.bytes()),
                    }
                    self.first_pending = outer;
                }
            }
        }
        self.out.outgoing_bytes = self.out.outgoing_bytes.max(arguments.stack_bytes.next_multiple_of(16));
        arguments
    }

    /// Gives which registers hold an `I32` that lifted code needs extended.
    fn define_results(&mut self, sig: &Signature) -> u8 {
        if !sig.results.is_empty() && self.is_wanted(self.root) {
            self.out.results.push(self.root);
        }
        let mut extends = 0;
        while let Some(value) = self.out.results.pop() {
            let index = if value == self.root { 0 } else { self.func[value].args[1].index() };
            let reg = result_reg(&sig.results, index);
            self.define_in(value, reg);
            if self.is_lifted && sig.conv == Conv::C && sig.results[index] == Type::I32 {
                extends |= u8::from(reg == RAX) | u8::from(reg == RDX) << 1;
            }
        }
        extends
    }

    pub(super) fn va_start(&mut self, list: Value) {
        let named = Arguments::of(&self.decls[self.func.sig].params);
        let save_area = match self.out.save_area {
            Some(slot) => slot,
            None => *self.out.save_area.insert(self.func.add_slot(SAVE_AREA_BYTES, 16)),
        };
        let offsets = [8 * u32::from(named.ints), SAVED_FLOATS + 16 * u32::from(named.floats)];
        for (field, offset) in [0, 4].into_iter().zip(offsets) {
            let (to, offset) =
                (self.address(Role::Use, list, field), self.func.constant(Type::I32, offset.into()));
            self.store_to(to, offset, 4);
        }
        let areas = [
            Amode::anchored(Anchor::Incoming, named.stack_bytes as i32),
            Amode::anchored(Anchor::Slot(save_area), 0),
        ];
        for (field, area) in [8, 16].into_iter().zip(areas) {
            let pointer =
                self.aside(Type::I64, |_| Inst::Plain { opcode: LEA, size: Size::Quad, src: Src::Mem(area) });
            let to = self.address(Role::Use, list, field);
            self.store_to(to, pointer, 8);
        }
    }
}
