//! Instruction selection: one backward walk, in which a machine matches patterns greedily.
//!
//! A value is selected only if an instruction already selected asks for it, so whatever was folded
//! into its users is skipped.
//!
//! The upper half of an `I32`'s register may be anything, so that narrowing is free. The exception is
//! lifted code on a machine that asks for [`Machine::EXTENDS_LIFTED`].

mod asm;
mod call;
mod vector;
mod wide;

use std::ops::DerefMut;

use ir::{Block, Cfg, Conv, Decls, Func, Op, SlotId, Span, Type, Value, refill};

use crate::{Machine, MachineFunc, MachineInst, Operand, Options, Reg, RegSet, Role, Usage};
pub use asm::{Asm, AsmArg, SelectAsm};
pub use call::{Call, SelectCalls};
pub use vector::SelectLanes;
pub use wide::Carrying;

/// A position among an instruction's operands.
pub type Arg = u8;
pub const NO_ARG: Arg = 0xff;

/// The selected function.
#[derive(Default)]
pub struct Selection<M: Machine> {
    pub machine: MachineFunc,
    /// What each of `machine.insts` does.
    pub insts: Vec<<M as Machine>::Inst>,
    /// The IR instruction that each was selected for, if the function has a source.
    pub roots: Vec<Value>,
    pub asms: Vec<Asm<M>>,
    pub outgoing_bytes: u32,
    /// Whether the function needs a frame even with nothing to put in it.
    pub makes_frame_record: bool,
    /// By block: whether it calls, or touches the frame.
    pub needs_frame: Vec<bool>,
    /// Where a variadic function saves its argument registers.
    pub save_area: Option<SlotId>,
    demands: Vec<Demand>,
    /// The operands of the instructions that wait while another is built ahead of them.
    waiting: Vec<Operand>,
    /// The `Result`s that are wanted of the call that the walk meets next.
    results: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    None,
    Wanted,
    /// A load that its user has taken over, or a half that the other computes.
    Folded,
}

impl<M: Machine> Selection<M> {
    fn reset(&mut self, func: &Func) {
        self.machine.insts.clear();
        self.machine.operands.clear();
        refill(&mut self.machine.blocks, func.blocks.len(), Span::default());
        refill(&mut self.machine.block_operands, func.blocks.len(), Span::default());
        refill(&mut self.demands, func.insts.len(), Demand::None);
        refill(&mut self.needs_frame, func.blocks.len(), false);
        self.insts.clear();
        self.roots.clear();
        self.asms.clear();
        self.waiting.clear();
        self.results.clear();
        (self.outgoing_bytes, self.save_area) = (0, None);
    }

    #[inline]
    fn reverse_from(&mut self, start: usize) {
        if self.insts.len() > start + 1 {
            self.insts[start..].reverse();
            self.machine.insts[start..].reverse();
        }
    }
}

/// The state of the walk, which rewrites the arguments of `func`'s edges and adds temporaries to it.
pub struct Walk<'a, M: Machine> {
    pub decls: &'a Decls,
    pub func: &'a mut Func,
    pub usage: &'a Usage,
    pub options: Options,
    pub out: &'a mut Selection<M>,
    pub in_instance: bool,
    pub block: Block,
    /// The IR instruction being selected.
    pub root: Value,
    /// Its place in the function's order.
    position: usize,
    /// The type of the vectors that it works on.
    pub vector_type: Type,
    /// Where the operands of the instruction under construction start.
    first_pending: usize,
}

impl<'a, M: Machine> Walk<'a, M> {
    pub(crate) fn new(
        decls: &'a Decls,
        func: &'a mut Func,
        usage: &'a Usage,
        options: Options,
        out: &'a mut Selection<M>,
    ) -> Self {
        let in_instance = decls[func.sig].conv == Conv::Instance;
        out.reset(func);
        out.needs_frame[0] = usage.grows_frame || usage.reads_frame_address || usage.reads_varargs;
        out.makes_frame_record = func.attributes.keeps_frame || out.needs_frame[0];
        Walk {
            decls,
            func,
            usage,
            options,
            out,
            in_instance,
            block: Block::ENTRY,
            root: Value::NONE,
            position: 0,
            vector_type: Type::V128,
            first_pending: 0,
        }
    }

    #[inline]
    fn extends_all(&self) -> bool {
        M::EXTENDS_LIFTED && self.in_instance
    }

    /// Ends the machine instructions from `start` on, which stand for `root`.
    #[inline]
    fn end_group(&mut self, start: usize, root: Value) {
        self.out.reverse_from(start);
        if self.func.source.is_some() {
            self.out.roots.resize(self.out.insts.len(), root);
        }
    }

    pub fn is_wanted(&self, value: Value) -> bool {
        self.out.demands[value.index()] == Demand::Wanted
    }

    /// Whether `value` is a float operation that must run where it stands, once, for the flags that it may raise.
    #[inline]
    pub fn is_pinned(&self, value: Value) -> bool {
        use Op::*;
        self.func.attributes.strict_float
            && matches!(
                self.func[value].op,
                FAdd | FSub
                    | FMul
                    | FDiv
                    | FMin
                    | FMax
                    | Sqrt
                    | Ceil
                    | Floor
                    | Trunc
                    | Nearest
                    | FCmp
                    | FConvert
                    | FloatToS
                    | FloatToU
                    | SToFloat
                    | UToFloat
                    | Vector1
                    | Vector2
                    | Vector3
            )
    }

    /// Whether the register of the `I32` `value` has a zero upper half.
    #[inline]
    pub fn is_extended(&self, value: Value) -> bool {
        use Op::*;
        self.extends_all()
            || !matches!(
                self.func[value].op,
                Param | Call | Result | Asm | Machine1 | Machine2 | Machine3 | Wrap | AtomicCas
            )
    }

    /// Skips the conversions that need no instruction.
    #[inline]
    pub fn strip(&self, mut value: Value) -> Value {
        loop {
            let inst = &self.func[value];
            match inst.op {
                Op::Zext if self.is_extended(inst.args[0]) => value = inst.args[0],
                Op::Wrap if !self.extends_all() => value = inst.args[0],
                _ => return value,
            }
        }
    }

    /// A value whose low bits are those of `value`, for an instruction that reads no others.
    #[inline]
    pub fn low_bits(&self, value: Value) -> Value {
        let inst = &self.func[value];
        if inst.op == Op::Wrap && self.usage.has_one_use(value) { inst.args[0] } else { value }
    }

    /// Skips what does not change the bits that a shift reads of its count.
    pub fn shift_count(&self, mut count: Value, bits: u32) -> Value {
        let read = u64::from(bits - 1);
        loop {
            let inst = &self.func[count];
            let keeps_bits = match inst.op {
                Op::And => self.func.as_const(inst.args[1]).is_some_and(|mask| mask & read == read),
                op => matches!(op, Op::Sext | Op::Zext),
            };
            if !keeps_bits || !self.usage.is_local(count, self.block) {
                return count;
            }
            count = inst.args[0];
        }
    }

    /// Folding repeats the arithmetic and keeps its inputs alive, which pays only close by.
    pub fn is_cheap_to_repeat(&self, value: Value) -> bool {
        self.usage.is_local(value, self.block)
    }

    #[inline]
    pub fn last_operand(&mut self) -> &mut Operand {
        self.out.machine.operands.last_mut().expect("an operand was just added")
    }

    /// The operands of the instruction under construction.
    fn pending(&self) -> &[Operand] {
        &self.out.machine.operands[self.first_pending..]
    }

    /// Whether `value` is a load that the root alone uses, and that may be put off until then.
    #[inline]
    pub fn is_foldable_load(&self, value: Value) -> bool {
        let inst = &self.func[value];
        // A user that is repeated elsewhere may have asked for the load already.
        inst.op == Op::Load
            && self.usage.has_one_use(value)
            && self.usage.may_sink(value, self.root)
            && !self.is_wanted(value)
    }

    /// Notes that the root has taken over `load`, which is then not selected for its effect.
    #[inline]
    pub fn fold(&mut self, load: Value) {
        self.out.demands[load.index()] = Demand::Folded;
    }

    /// Selects the root, a `Result`, by leaving it to its call.
    pub fn want_result(&mut self) {
        self.out.results.push(self.root);
    }

    /// Whether the index of the root, a `Switch`, may lie beyond its table.
    pub fn is_switch_bounded(&self) -> bool {
        let default = self.func.body(self.func.out_edges(self.block)[0].to);
        self.func[default[0]].op != Op::Unreachable
    }
}

/// A machine's patterns, and the means by which they build instructions: operands are added one by one,
/// and `finish` gives them to an instruction.
pub trait Select<'a, M: Machine>: DerefMut<Target = Walk<'a, M>> + Sized {
    /// Selects `self.root`.
    fn select_root(&mut self) -> Result<(), String>;

    /// Selects the arrival of the parameters.
    fn entry(&mut self);

    /// Selects the call `value`. If `is_tail`, it is a `TailCall`, or a `Call` with the return behind it.
    fn call(&mut self, value: Value, is_tail: bool);

    fn select_function(&mut self, cfg: &Cfg) -> Result<(), String> {
        for &block in cfg.order.iter().rev() {
            self.select_block(block)?;
        }
        let total = self.out.insts.len() as u32;
        self.out.reverse_from(0);
        self.out.roots.reverse();
        for block in &cfg.order {
            let span = &mut self.out.machine.blocks[block.index()];
            span.start = total - span.start - span.len;
        }
        Ok(())
    }

    fn select_block(&mut self, block: Block) -> Result<(), String> {
        self.block = block;
        let (start, first_operand) = (self.out.insts.len(), self.first_pending);
        self.demand_edge_args();
        let mut body = self.func[block].insts.range();
        if let Some(call) = self.tail_call() {
            self.call(call, true);
            self.end_group(start, call);
            body.end -= 2;
        }
        for at in body.rev() {
            (self.root, self.position) = (self.func.order[at], at);
            let is_needed = match self.out.demands[self.root.index()] {
                Demand::None => self.func[self.root].has_effect() || self.is_pinned(self.root),
                demand => demand == Demand::Wanted,
            };
            if is_needed {
                // One IR instruction's machine instructions are written forward.
                let group = self.out.insts.len();
                let root = self.root;
                self.select_root()?;
                self.end_group(group, root);
            }
        }
        if block == Block::ENTRY {
            let group = self.out.insts.len();
            self.entry();
            self.end_group(group, Value::NONE);
        }
        self.out.machine.blocks[block.index()] = Span::new(start, self.out.insts.len());
        self.out.machine.block_operands[block.index()] = Span::new(first_operand, self.first_pending);
        Ok(())
    }

    fn demand_edge_args(&mut self) {
        for edge in self.func.edge_ids(self.block) {
            for nth in 0..self.func.args(&self.func[edge]).len() {
                let arg = self.strip(self.func.args(&self.func[edge])[nth]);
                self.func.edit().set_arg(edge, nth, arg);
                self.demand(arg);
            }
        }
    }

    /// Runs `select`, whose instructions go ahead of the one under construction.
    #[inline]
    fn ahead(&mut self, select: impl FnOnce(&mut Self)) {
        let Walk { out, first_pending, .. } = &mut **self;
        let outer = out.waiting.len();
        out.waiting.extend(out.machine.operands.drain(*first_pending..));
        select(self);
        let Selection { machine, waiting, .. } = &mut *self.out;
        machine.operands.extend(waiting.drain(outer..));
    }

    /// Emits an instruction ahead of the one under construction, and gives its result.
    fn aside(&mut self, ty: Type, build: impl FnOnce(&mut Self) -> M::Inst) -> Value {
        let result = self.temporary(ty);
        self.ahead(|this| {
            this.define(result);
            let inst = build(this);
            this.finish(inst);
        });
        result
    }

    /// Notes that the current block cannot run before the frame is set up.
    fn touch_frame(&mut self) {
        let block = self.block;
        self.out.needs_frame[block.index()] = true;
    }

    /// Values that selection itself adds are always emitted, and have no entry.
    #[inline]
    fn demand(&mut self, value: Value) {
        if let Some(demand) = self.out.demands.get_mut(value.index()) {
            *demand = Demand::Wanted;
        }
    }

    /// A new value. Its operation matters only in that it matches no pattern.
    fn temporary(&mut self, ty: Type) -> Value {
        self.func.edit().add(ir::Inst::nullary(Op::StackSave, ty))
    }

    #[inline]
    fn add_operand(&mut self, operand: Operand) -> Arg {
        let arg = self.out.machine.operands.len() - self.first_pending;
        self.out.machine.operands.push(operand);
        arg as Arg
    }

    #[inline]
    fn define(&mut self, value: Value) -> Arg {
        self.add_operand(Operand::new(Role::Def, value))
    }

    fn define_in(&mut self, value: Value, reg: Reg) -> Arg {
        let arg = self.define(value);
        self.last_operand().reg = reg;
        arg
    }

    fn scratch(&mut self) -> Arg {
        let value = self.temporary(Type::I64);
        self.add_operand(Operand::new(Role::EarlyDef, value))
    }

    #[inline]
    fn read(&mut self, role: Role, value: Value) -> Arg {
        let value = self.strip(value);
        self.demand(value);
        self.add_operand(Operand::new(role, value))
    }

    #[inline]
    fn read_in(&mut self, value: Value, reg: Reg) -> Arg {
        let arg = self.read(Role::Use, value);
        self.last_operand().reg = reg;
        arg
    }

    /// An operand in a register, which the result would like to take over.
    #[inline]
    fn read_tied(&mut self, value: Value) -> Arg {
        let arg = self.read(Role::Use, value);
        self.last_operand().tied = true;
        arg
    }

    /// An operand in a register, of which only the bits of its type are read.
    #[inline]
    fn reg(&mut self, role: Role, value: Value) -> Arg {
        self.read(role, self.low_bits(value))
    }

    #[inline]
    fn finish(&mut self, inst: M::Inst) {
        self.finish_clobbering(inst, RegSet::EMPTY);
    }

    #[inline]
    fn finish_clobbering(&mut self, inst: M::Inst, clobbers: RegSet) {
        let Walk { out, first_pending, .. } = &mut **self;
        let end = out.machine.operands.len();
        let operands = Span::new(std::mem::replace(first_pending, end), end);
        out.machine.insts.push(MachineInst { operands, clobbers });
        out.insts.push(inst);
    }
}
