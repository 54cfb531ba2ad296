//! Instruction selection: one backward walk that matches greedily.
//!
//! A value is selected only if an instruction already selected asks for it, so whatever was folded
//! into its users is skipped.
//!
//! In lifted functions every `I32` is zero-extended in its register, since any may be an address.
//! In C functions its upper half may be anything, so that narrowing is free.

mod address;
mod asm;
mod call;
mod condition;
mod float;
mod integer;
mod memory;

use codegen::{Cpu, MachineFunc, MachineInst, Operand, Options, Reg, RegSet, Role, Usage};
use ir::{Block, Cfg, Conv, Decls, Func, Op, SlotId, Span, Type, Value, refill};

use crate::encode::{Opcode, Size};
use crate::inst::{Arg, Asm, Inst, MOV_LOAD, Src, size_of};

/// The selected function.
#[derive(Default)]
pub struct Selection {
    pub machine: MachineFunc,
    /// What each of `machine.insts` does.
    pub insts: Vec<Inst>,
    pub asms: Vec<Asm>,
    pub outgoing_bytes: u32,
    /// Whether the function needs a frame even with nothing to put in it.
    pub makes_frame_record: bool,
    /// By block: whether it calls, or touches the frame.
    pub needs_frame: Vec<bool>,
    /// Where a variadic function saves its argument registers.
    pub save_area: Option<SlotId>,
    demands: Vec<Demand>,
    /// The operands of the instructions under construction.
    pending: Vec<Operand>,
    /// The `Result`s that are wanted of the call that the walk meets next.
    results: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    None,
    Wanted,
    /// A load that its user has taken over.
    Folded,
}

struct Selector<'a> {
    decls: &'a Decls,
    func: &'a mut Func,
    usage: &'a Usage,
    options: Options,
    out: &'a mut Selection,
    is_lifted: bool,
    block: Block,
    /// The IR instruction being selected.
    root: Value,
    /// Where the innermost unfinished instruction starts in `out.pending`.
    first_pending: usize,
}

/// Rewrites the arguments of `func`'s edges, and adds temporaries to its values.
pub fn select(
    decls: &Decls,
    func: &mut Func,
    cfg: &Cfg,
    usage: &Usage,
    options: Options,
    out: &mut Selection,
) -> Result<(), String> {
    let is_lifted = decls[func.sig].conv == Conv::Wasm;
    out.reset(func);
    out.needs_frame[0] = usage.grows_frame || usage.reads_frame_address || usage.reads_varargs;
    out.makes_frame_record = is_lifted || out.needs_frame[0];
    let (block, root) = (Block::ENTRY, Value::NONE);
    let mut selector =
        Selector { decls, func, usage, options, out, is_lifted, block, root, first_pending: 0 };
    for &block in cfg.order.iter().rev() {
        selector.select_block(block)?;
    }
    let total = out.insts.len() as u32;
    out.reverse_from(0);
    for block in &cfg.order {
        let span = &mut out.machine.blocks[block.index()];
        span.start = total - span.start - span.len;
    }
    Ok(())
}

impl Selection {
    fn reset(&mut self, func: &Func) {
        self.machine.insts.clear();
        self.machine.operands.clear();
        refill(&mut self.machine.blocks, func.blocks.len(), Span::default());
        refill(&mut self.demands, func.insts.len(), Demand::None);
        refill(&mut self.needs_frame, func.blocks.len(), false);
        self.insts.clear();
        self.asms.clear();
        self.pending.clear();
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

impl Selector<'_> {
    fn select_block(&mut self, block: Block) -> Result<(), String> {
        self.block = block;
        let start = self.out.insts.len();
        self.demand_edge_args();
        let mut body = self.func[block].insts.range();
        if let Some(call) = self.tail_call() {
            self.call(call, true);
            self.out.reverse_from(start);
            body.end -= 2;
        }
        for at in body.rev() {
            self.root = self.func.order[at];
            let is_needed = match self.out.demands[self.root.index()] {
                Demand::None => self.func[self.root].has_effect(),
                demand => demand == Demand::Wanted,
            };
            if is_needed {
                // One IR instruction's machine instructions are written forward.
                let group = self.out.insts.len();
                self.select_root()?;
                self.out.reverse_from(group);
            }
        }
        if block == Block::ENTRY {
            let group = self.out.insts.len();
            self.entry();
            self.out.reverse_from(group);
        }
        self.out.machine.blocks[block.index()] = Span::new(start, self.out.insts.len());
        Ok(())
    }

    fn demand_edge_args(&mut self) {
        for edge in self.func.edge_ids(self.block) {
            for at in self.func[edge].args.range() {
                let arg = self.strip(self.func.lists[at]);
                self.func.lists[at] = arg;
                self.demand(arg);
            }
        }
    }

    fn select_root(&mut self) -> Result<(), String> {
        use Op::*;
        let inst = self.func[self.root];
        match inst.op {
            Add | Sub | Mul | MulHiS | MulHiU | DivS | DivU | RemS | RemU | And | Or | Xor | Shl | ShrS
            | ShrU | Rotl | Rotr => self.integer_binary(inst),
            Clz | Ctz | Popcnt | Bswap | Sext8 | Sext16 | Sext | Zext | Wrap => self.integer_unary(inst),
            FAdd | FSub | FMul | FDiv | FMin | FMax | CopySign | FNeg | FAbs | Sqrt | Ceil | Floor
            | Trunc | Nearest | FConvert | FloatToS | FloatToU | FloatToSSat | FloatToUSat | SToFloat
            | UToFloat | Bitcast => self.float(inst),
            Cmp | FCmp | Select | TrapIf | Branch | Switch => self.conditional(inst),
            Load | Store | MemCopy | MemZero | AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | Fence
            | Prefetch | TlsAddr | Alloca | StackSave | StackRestore | FrameAddress => self.memory(inst),
            VaStart => self.va_start(inst.args[0]),
            Call => self.call(self.root, false),
            Asm => return self.asm(inst),
            Result => self.out.results.push(self.root),
            Return => self.ret(),
            Jump => self.finish(Inst::Jump),
            Trap => self.finish(Inst::Trap(inst.trap())),
            Unreachable => self.finish(Inst::Unreachable),
            Const | Wide | SymAddr | SlotAddr | Param | Alias => {
                unreachable!("no block lists a floating value")
            }
        }
        Ok(())
    }

    /// Notes that the current block cannot run before the frame is set up.
    fn touch_frame(&mut self) {
        self.out.needs_frame[self.block.index()] = true;
    }

    fn has_v3(&self) -> bool {
        self.options.cpu == Cpu::V3
    }

    /// Values that selection itself adds are always emitted, and have no entry.
    #[inline]
    fn demand(&mut self, value: Value) {
        if let Some(demand) = self.out.demands.get_mut(value.index()) {
            *demand = Demand::Wanted;
        }
    }

    fn is_wanted(&self, value: Value) -> bool {
        self.out.demands[value.index()] == Demand::Wanted
    }

    /// Whether the register of the `I32` `value` has a zero upper half.
    #[inline]
    fn is_extended(&self, value: Value) -> bool {
        use Op::*;
        self.is_lifted || !matches!(self.func[value].op, Param | Call | Result | Asm | Wrap | AtomicCas)
    }

    /// Skips the conversions that need no instruction.
    #[inline]
    fn strip(&self, mut value: Value) -> Value {
        loop {
            let inst = &self.func[value];
            match inst.op {
                Op::Zext if self.is_extended(inst.args[0]) => value = inst.args[0],
                Op::Wrap if !self.is_lifted => value = inst.args[0],
                _ => return value,
            }
        }
    }

    /// A value whose low bits are those of `value`, for an instruction that reads no others.
    #[inline]
    fn low_bits(&self, value: Value) -> Value {
        let inst = &self.func[value];
        if inst.op == Op::Wrap && self.usage.has_one_use(value) { inst.args[0] } else { value }
    }

    /// A value whose whole register is the unsigned `value`.
    fn zero_extended(&mut self, value: Value) -> Value {
        if self.func.ty(value) == Type::I64 || self.is_extended(value) {
            return value;
        }
        self.converted(MOV_LOAD, Size::Long, value)
    }

    /// Emits `opcode` on `value` ahead of the instruction under construction.
    fn converted(&mut self, opcode: Opcode, size: Size, value: Value) -> Value {
        self.aside(Type::I64, |this| Inst::Plain { opcode, size, src: Src::Arg(this.tied(value)) })
    }

    /// Emits an instruction ahead of the one under construction, and gives its result.
    fn aside(&mut self, ty: Type, build: impl FnOnce(&mut Self) -> Inst) -> Value {
        let outer = std::mem::replace(&mut self.first_pending, self.out.pending.len());
        let result = self.temporary(ty);
        self.define(result);
        let inst = build(self);
        self.finish(inst);
        self.first_pending = outer;
        result
    }

    /// A new value. Its operation matters only in that it matches no pattern.
    fn temporary(&mut self, ty: Type) -> Value {
        self.func.add(ir::Inst::nullary(Op::StackSave, ty))
    }

    #[inline]
    fn add_operand(&mut self, operand: Operand) -> Arg {
        self.out.pending.push(operand);
        (self.out.pending.len() - 1 - self.first_pending) as Arg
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
    fn last_operand(&mut self) -> &mut Operand {
        self.out.pending.last_mut().expect("an operand was just added")
    }

    #[inline]
    fn read_in(&mut self, value: Value, reg: Reg) -> Arg {
        let arg = self.read(Role::Use, value);
        self.last_operand().reg = reg;
        arg
    }

    /// An operand in a register, of which only the bits of its type are read.
    #[inline]
    fn reg(&mut self, role: Role, value: Value) -> Arg {
        self.read(role, self.low_bits(value))
    }

    /// An operand in a register or its spill slot.
    #[inline]
    fn reg_or_slot(&mut self, role: Role, value: Value) -> Arg {
        let arg = self.reg(role, value);
        self.last_operand().may_be_memory = true;
        arg
    }

    /// An operand that is copied to the result, unless the two share a register.
    #[inline]
    fn tied(&mut self, value: Value) -> Arg {
        let arg = self.reg_or_slot(Role::Use, value);
        self.last_operand().tied = true;
        arg
    }

    /// The value as an immediate that the processor sign-extends.
    #[inline]
    fn immediate(&self, value: Value) -> Option<i32> {
        let inst = &self.func[value];
        if inst.op == Op::Const && inst.ty.is_int() { i32::try_from(inst.signed()).ok() } else { None }
    }

    /// An operand in a register or anywhere in memory.
    #[inline]
    fn reg_or_memory(&mut self, role: Role, value: Value) -> Src {
        let inst = self.func[value];
        if inst.op == Op::Const && inst.ty.is_float() {
            Src::Literal(value)
        } else if self.is_foldable_load(value) && inst.mem().width() == ir::Width::Full {
            Src::Mem(self.fold_load(role, value))
        } else {
            Src::Arg(self.reg_or_slot(role, value))
        }
    }

    #[inline]
    fn any_source(&mut self, role: Role, value: Value) -> Src {
        match self.immediate(value) {
            Some(imm) => Src::Imm(imm),
            None => self.reg_or_memory(role, value),
        }
    }

    fn reg_or_immediate(&mut self, value: Value) -> Src {
        match self.immediate(value) {
            Some(imm) => Src::Imm(imm),
            None => Src::Arg(self.reg(Role::Use, value)),
        }
    }

    /// Selects the root as `opcode` applied to `value`.
    fn plain(&mut self, opcode: Opcode, size: Size, value: Value) {
        self.define(self.root);
        let src = self.reg_or_memory(Role::Use, value);
        self.finish(Inst::Plain { opcode, size, src });
    }

    fn root_size(&self) -> Size {
        size_of(self.func.ty(self.root))
    }

    #[inline]
    fn finish(&mut self, inst: Inst) {
        self.finish_clobbering(inst, RegSet::EMPTY);
    }

    #[inline]
    fn finish_clobbering(&mut self, inst: Inst, clobbers: RegSet) {
        let Selection { machine, insts, pending, .. } = &mut *self.out;
        let start = machine.operands.len();
        machine.operands.extend(pending.drain(self.first_pending..));
        machine.insts.push(MachineInst { operands: Span::new(start, machine.operands.len()), clobbers });
        insts.push(inst);
    }
}
