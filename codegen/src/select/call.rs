//! Gives calls, returns and the arrival of parameters their operands, by the machine's convention.

use ir::{Block, Conv, HeapBase, Op, Param, Signature, SlotId, Sym, Type, Value};

use super::{Select, Walk};
use crate::{Arguments, Location, Machine, RegSet};

/// Where a call goes.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// None if the address is in [`Machine::CALLEE`].
    pub callee: Option<Sym>,
    /// The variable to load the heap's base from, for a call that enters lifted code that needs it.
    pub enters_heap: Option<Sym>,
}

impl<M: Machine> Walk<'_, M> {
    /// The call that ends the current block, if it may reuse this function's frame. Lifted code
    /// never does: endless recursion must exhaust its stack.
    pub(super) fn tail_call(&self) -> Option<Value> {
        let &[.., call, ret] = self.func.body(self.block) else { return None };
        if !self.options.optimize
            || self.func.attributes.no_tail_calls
            || self.func[call].op != Op::Call
            || self.func[ret].op != Op::Return
        {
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
        (passes_result_on
            && both_c
            && !frame_may_be_read
            && M::CONVENTION.arguments(self.decls.target, callee).stack_bytes == 0)
            .then_some(call)
    }

    fn heap_to_enter(&self, sig: &Signature) -> Option<Sym> {
        match self.decls.heap {
            Some(HeapBase::Variable(base)) if sig.conv == Conv::Instance && !self.in_instance => Some(base),
            _ => None,
        }
    }

    /// The slot in which a variadic function saves its argument registers.
    pub fn save_area(&mut self, bytes: u32) -> SlotId {
        *self.out.save_area.get_or_insert_with(|| self.func.add_slot(bytes, 16))
    }
}

pub trait SelectCalls<'a, M: Machine>: Select<'a, M> {
    /// Selects `value` as the parameter that lies `offset` bytes into the arguments on the stack.
    fn receive_on_stack(&mut self, value: Value, param: Param, offset: u32);

    /// Selects the store of `arg`, `offset` bytes into the arguments on the stack.
    fn pass_on_stack(&mut self, arg: Value, param: Param, offset: u32);

    /// Selects a copy of the `I32` `value` whose register has a zero upper half.
    fn clear_upper_half(&mut self, value: Value) -> Value;

    /// A value whose whole register is the unsigned `value`.
    fn zero_extended(&mut self, value: Value) -> Value {
        if self.func.ty(value) == Type::I64 || self.is_extended(value) {
            value
        } else {
            self.clear_upper_half(value)
        }
    }

    /// `entry` is the instruction that defines the parameters in registers.
    fn receive_parameters(&mut self, entry: M::Inst) {
        let sig = &self.decls[self.func.sig];
        let params = &sig.params;
        let mut taken = Arguments::start(self.decls.target, sig);
        for (nth, &param) in params.iter().enumerate() {
            let value = self.func.params(Block::ENTRY)[nth];
            if let (Location::Reg(reg), true) =
                (M::CONVENTION.place(&mut taken, param), self.is_wanted(value))
            {
                self.define_in(value, reg);
            }
        }
        self.finish(entry);
        let mut taken = Arguments::start(self.decls.target, sig);
        for (nth, &param) in params.iter().enumerate() {
            let value = self.func.params(Block::ENTRY)[nth];
            if let (Location::Stack(offset), true) =
                (M::CONVENTION.place(&mut taken, param), self.is_wanted(value))
            {
                self.receive_on_stack(value, param, offset);
                self.need_frame_record();
            }
        }
    }

    fn need_frame_record(&mut self) {
        self.out.makes_frame_record = true;
        self.touch_frame();
    }

    /// Adds the operands of the root, a `Return`.
    fn read_results(&mut self) {
        let types = &self.decls[self.func.sig].results;
        for nth in 0..types.len() {
            self.read_in(self.func.operands(self.root)[nth], M::CONVENTION.result(types, nth));
        }
    }

    /// Makes the call `value` the root, and adds its arguments and its callee as operands.
    fn start_call(&mut self, value: Value) -> (Call, Arguments) {
        self.root = value;
        let sig = &self.decls[self.func[value].sig()];
        let arguments = self.pass_arguments(sig);
        let target = self.func.operands(value)[0];
        let inst = self.func[target];
        let callee = (inst.op == Op::SymAddr && inst.addend() == 0).then(|| inst.sym());
        if callee.is_none() {
            self.read_in(target, M::CALLEE);
        }
        (Call { callee, enters_heap: self.heap_to_enter(sig) }, arguments)
    }

    /// Finishes a call that returns here.
    fn finish_call(&mut self, inst: M::Inst, call: Call) {
        self.need_frame_record();
        let heap = call.enters_heap.map_or(RegSet::EMPTY, |_| RegSet::only(M::HEAP));
        self.finish_clobbering(inst, (M::USABLE - M::PRESERVED) | heap);
    }

    /// Stores the stack arguments, and adds the others as operands of the call.
    fn pass_arguments(&mut self, sig: &Signature) -> Arguments {
        let extends = M::EXTENDS_LIFTED && sig.conv == Conv::Instance && !self.in_instance;
        let mut taken = Arguments::start(self.decls.target, sig);
        for (nth, &param) in sig.params.iter().enumerate() {
            let mut arg = self.func.operands(self.root)[nth + 1];
            match M::CONVENTION.place(&mut taken, param) {
                Location::Reg(reg) => {
                    if extends && param == Param::Value(Type::I32) {
                        arg = self.zero_extended(arg);
                    }
                    self.read_in(arg, reg);
                }
                Location::Stack(offset) => self.ahead(|this| this.pass_on_stack(arg, param, offset)),
            }
        }
        self.out.outgoing_bytes = self.out.outgoing_bytes.max(taken.stack_bytes.next_multiple_of(16));
        taken
    }

    /// Adds the call's wanted results, and gives the registers of those that are an `I32`.
    fn define_results(&mut self) -> RegSet {
        let sig = &self.decls[self.func[self.root].sig()];
        if !sig.results.is_empty() && self.is_wanted(self.root) {
            self.want_result();
        }
        let mut narrow = RegSet::EMPTY;
        while let Some(value) = self.out.results.pop() {
            let index = if value == self.root { 0 } else { self.func[value].result_index() };
            let reg = M::CONVENTION.result(&sig.results, index);
            self.define_in(value, reg);
            if sig.results[index] == Type::I32 {
                narrow |= RegSet::only(reg);
            }
        }
        narrow
    }
}
