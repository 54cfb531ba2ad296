//! How front ends write a function.
//!
//! One block is open at a time, and each is opened once. Values cross blocks either directly, where
//! the definition dominates the use, or through variables, which `finish` turns into block
//! parameters. After a terminator no block is open: code written then is accepted and dropped.
//!
//! The builder folds only what costs next to nothing, so that unoptimized code is not silly.

use std::fmt;

use crate::source::Line;
use crate::{
    Block, CATCHES, Cfg, Cond, Decls, Edge, FloatCond, Func, Hint, InlineAsm, Inst, Mem, Op, SigId, SlotId,
    Span, Ssa, Sym, Trap, Type, Value, Var, WITHIN_FIRST, evaluate,
};

/// Instructions, operands of calls, and writes of variables, all together. One byte of input can stand for
/// a thousand of them, so the input's size is no bound.
pub const MAX_FUNCTION_SIZE: usize = 1 << 23;

/// The message for a function past [`MAX_FUNCTION_SIZE`].
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this function has more than the limit of {MAX_FUNCTION_SIZE} instructions and operands")
    }
}

/// Reusable: `start` begins the next function.
#[derive(Default)]
pub struct Builder {
    /// The function so far, and after `finish` the result, which the caller may take.
    pub func: Func,
    pointer: Type,
    open: Option<Block>,
    body_start: usize,
    /// Counts runs of blocks in which each has the one before as its only predecessor.
    run: u32,
    /// Each variable's value, if it was read or written in the given run.
    current: Vec<(u32, Value)>,
    writes: usize,
    ssa: Ssa,
    cfg: Cfg,
    /// For each block, its edge's number in the switch being written.
    edge_numbers: Vec<u32>,
    /// The line of the instructions that have none yet.
    line: Line,
}

impl Builder {
    /// Opens the entry block, with the signature's parameters.
    pub fn start(&mut self, decls: &Decls, sym: Sym, sig: SigId) {
        self.func.reset(sym, sig);
        self.ssa.reset();
        self.current.clear();
        self.writes = 0;
        (self.pointer, self.open, self.run) = (decls.target.pointer(), None, 0);
        let entry = self.func.edit().add_block();
        for param in &decls[sig].params {
            let value = self.func.edit().add(Inst::param(param.ty(decls.target), entry));
            self.func.lists.push(value);
        }
        self.func.block_mut(entry).params = Span::new(0, self.func.lists.len());
        self.switch_to(entry);
    }

    /// Completes `self.func`. Every block that is jumped to must have been opened and closed.
    pub fn finish(&mut self) {
        debug_assert!(self.open.is_none());
        self.set_line(Line::default());
        self.cfg.compute(&self.func);
        self.ssa.resolve(self.func.edit(), &mut self.cfg, self.pointer);
    }

    /// After `finish`: saves the next phase the work of finding the function's [`Cfg`].
    pub fn leave_cfg(&mut self) {
        self.cfg.leave_with(&mut self.func);
    }

    /// A front end asks this as it goes, and abandons such a function.
    #[inline]
    pub fn is_too_large(&self) -> bool {
        self.func.insts.len() + self.func.lists.len() + self.writes > MAX_FUNCTION_SIZE
    }

    /// Says where the next instructions come from, if the function has a source.
    pub fn set_line(&mut self, line: Line) {
        if let Some(source) = &mut self.func.source {
            source.lines.resize(self.func.insts.len(), std::mem::replace(&mut self.line, line));
        }
    }

    pub fn param(&self, index: usize) -> Value {
        self.func.params(Block::ENTRY)[index]
    }

    pub fn new_block(&mut self) -> Block {
        self.func.edit().add_block()
    }

    /// Opens `block`. If another is still open, it falls through to `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.jump(block);
        self.run += 1;
        self.open(block);
    }

    fn open(&mut self, block: Block) {
        self.open = Some(block);
        self.body_start = self.func.order.len();
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Marks the open block as rarely run.
    pub fn set_cold(&mut self) {
        if let Some(block) = self.open {
            self.func.block_mut(block).cold = true;
        }
    }

    /// A variable starts as zero.
    pub fn new_var(&mut self, ty: Type) -> Var {
        self.current.push((0, Value::NONE));
        self.ssa.declare(ty)
    }

    #[inline]
    pub fn read(&mut self, var: Var) -> Value {
        if let Some(value) = self.known(var) {
            return value;
        }
        let value = self.ssa.read_at_entry(self.func.edit(), var, self.open.unwrap_or(Block::ENTRY));
        self.current[var.index()] = (self.run, value);
        value
    }

    /// The variable's value, if it was read or written since the last `switch_to`.
    #[inline]
    pub fn known(&self, var: Var) -> Option<Value> {
        let (run, value) = self.current[var.index()];
        (run == self.run).then_some(value)
    }

    #[inline]
    pub fn write(&mut self, var: Var, value: Value) {
        if let Some(block) = self.open {
            self.current[var.index()] = (self.run, value);
            self.ssa.write(var, block, value);
            self.writes += 1;
        }
    }

    /// Appends an instruction as it is.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> Value {
        let value = self.func.edit().add(inst);
        self.func.order.push(value);
        value
    }

    /// Appends a unary or binary operation, unless its result is plain to see.
    #[inline]
    pub fn compute(&mut self, mut inst: Inst) -> Value {
        if self.func[inst.args[0]].op == Op::Const {
            let must_run = self.func.attributes.strict_float && inst.uses_float_environment();
            if !must_run && let Some(bits) = evaluate(&self.func, &inst) {
                return self.func.constant(inst.ty, bits);
            }
            if inst.op.is_commutative() || inst.op == Op::Cmp {
                inst.swap_operands();
            }
        }
        if inst.op == Op::Add && self.func[inst.args[1]].op == Op::Const {
            let amount = self.func[inst.args[1]].signed();
            if let Some(sum) = self.plain_sum(inst.args[0], amount) {
                return sum;
            }
        }
        self.push(inst)
    }

    fn plain_sum(&mut self, value: Value, amount: i64) -> Option<Value> {
        if amount == 0 {
            return Some(value);
        }
        let mut address = self.func[value];
        if !matches!(address.op, Op::SymAddr | Op::SlotAddr) {
            return None;
        }
        address.args[1].0 = near_offset(i64::from(address.addend()).checked_add(amount)?)? as u32;
        Some(self.func.intern(address))
    }

    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.func.constant(ty, bits)
    }

    pub fn sym_addr(&mut self, sym: Sym) -> Value {
        self.func.intern(Inst::sym_addr(self.pointer, sym, 0))
    }

    pub fn slot_addr(&mut self, slot: SlotId) -> Value {
        self.func.intern(Inst::slot_addr(self.pointer, slot, 0))
    }

    /// Makes the slot at least this large.
    pub fn grow_slot(&mut self, slot: SlotId, size: u32) {
        self.func.slot_mut(slot).size = self.func[slot].size.max(size);
    }

    /// An operation whose result has the type `ty`.
    #[inline]
    pub fn unary(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.compute(Inst::unary(op, ty, a))
    }

    /// An operation whose result has the type of `a`.
    #[inline]
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.compute(Inst::binary(op, self.func.ty(a), a, b))
    }

    /// The address that lies `bytes` further (`Add`) or back (`Sub`) in the object of `base`.
    #[inline]
    pub fn moved(&mut self, op: Op, base: Value, bytes: Value) -> Value {
        let within = if self.func[bytes].op == Op::Const { 0 } else { WITHIN_FIRST };
        self.compute(Inst::binary(op, self.func.ty(base), base, bytes).with_aux(within))
    }

    pub fn binary_imm(&mut self, op: Op, a: Value, b: i64) -> Value {
        let b = self.constant(self.func.ty(a), b as u64);
        self.binary(op, a, b)
    }

    #[inline]
    pub fn cmp(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        self.compute(Inst::cmp(cond, a, b))
    }

    pub fn cmp_imm(&mut self, cond: Cond, a: Value, b: i64) -> Value {
        let inner = self.func[a];
        if b == 0 && cond == Cond::Eq && inner.op == Op::Cmp {
            return self.push(inner.with_aux(inner.cond().negated() as u16));
        }
        let b = self.constant(inner.ty, b as u64);
        self.cmp(cond, a, b)
    }

    pub fn fcmp(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        self.compute(Inst::new(Op::FCmp, Type::I32, cond as u16, [a.0, b.0, 0]))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.func.ty(if_true);
        self.push(Inst { op: Op::Select, ty, aux: 0, args: [condition, if_true, if_false] })
    }

    #[inline]
    pub fn load(&mut self, ty: Type, mem: Mem, address: Value, offset: i32) -> Value {
        self.push(Inst::load(ty, mem, address, offset))
    }

    #[inline]
    pub fn store(&mut self, mem: Mem, address: Value, offset: i32, value: Value) {
        self.push(Inst::store(mem, address, offset, value));
    }

    pub fn mem_copy(&mut self, to: Value, from: Value, size: u32) {
        self.push(Inst::mem_copy(to, from, size));
    }

    pub fn mem_zero(&mut self, to: Value, size: u32) {
        self.push(Inst::mem_zero(to, size));
    }

    /// Gives the first result. Ask for the others with `result` before writing anything else.
    pub fn call(&mut self, decls: &Decls, sig: SigId, callee: Value, args: &[Value]) -> Value {
        let fields = self.call_fields(sig, callee, args);
        let ty = decls[sig].results.first().copied().unwrap_or(Type::Void);
        self.push(Inst::new(Op::Call, ty, 0, fields))
    }

    /// Makes the call just written stop exceptions, and gives whether one ended it.
    pub fn catch(&mut self, call: Value) -> Value {
        self.func.inst_mut(call).aux |= CATCHES;
        self.push(Inst::unary(Op::Threw, Type::I32, call))
    }

    pub fn tail_call(&mut self, sig: SigId, callee: Value, args: &[Value]) {
        let fields = self.call_fields(sig, callee, args);
        self.close_to(Inst::new(Op::TailCall, Type::Void, 0, fields), &[]);
    }

    #[inline]
    fn call_fields(&mut self, sig: SigId, callee: Value, args: &[Value]) -> [u32; 3] {
        let start = self.func.lists.len() as u32;
        self.func.lists.push(callee);
        self.func.lists.extend_from_slice(args);
        [start, args.len() as u32 + 1, sig.0]
    }

    /// `ty` is the type of the first output. Ask for the others with `result`.
    pub fn asm(&mut self, asm: InlineAsm, ty: Type, inputs: &[Value]) -> Value {
        let list = self.func.edit().add_list(inputs);
        self.func.asms.push(asm);
        self.push(Inst::new(Op::Asm, ty, 0, [list.start, list.len, self.func.asms.len() as u32 - 1]))
    }

    pub fn result(&mut self, call: Value, index: u32, ty: Type) -> Value {
        self.push(Inst::new(Op::Result, ty, 0, [call.0, index, 0]))
    }

    pub fn trap_if(&mut self, condition: Value, trap: Trap) {
        if self.func.as_const(condition) != Some(0) {
            self.push(Inst::unary(Op::TrapIf, Type::Void, condition).with_aux(trap as u16));
        }
    }

    /// Ends the open block with `terminator`, and with the edges from `first_edge` on.
    fn close(&mut self, terminator: Inst, first_edge: usize) {
        let Some(block) = self.open.take() else { return };
        self.push(terminator);
        self.func.block_mut(block).insts = Span::new(self.body_start, self.func.order.len());
        self.func.block_mut(block).edges = Span::new(first_edge, self.func.edges.len());
    }

    fn close_to(&mut self, terminator: Inst, targets: &[Block]) {
        if self.is_open() {
            let first_edge = self.func.edges.len();
            self.func.edges.extend(targets.iter().map(|&to| Edge::new(to, Span::default())));
            self.close(terminator, first_edge);
        }
    }

    /// Adds flags, such as [`POINTER`](crate::POINTER), to a parameter or a call.
    pub fn mark(&mut self, value: Value, flags: u16) {
        if matches!(self.func[value].op, Op::Param | Op::Call) {
            self.func.inst_mut(value).aux |= flags;
        }
    }

    pub fn jump(&mut self, to: Block) {
        self.close_to(Inst::nullary(Op::Jump, Type::Void), &[to]);
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block, hint: Hint) {
        match self.func.as_const(condition) {
            Some(bits) => self.jump(if bits != 0 { if_true } else { if_false }),
            None => {
                let first_edge = self.func.edges.len();
                self.close_to(Inst::unary(Op::Branch, Type::Void, condition), &[if_true, if_false]);
                for (edge, weight) in self.func.edges.0[first_edge..].iter_mut().zip(hint.weights()) {
                    edge.weight = weight;
                }
            }
        }
    }

    /// Leaves for `target` if the truth of `condition` is `when`, and else goes on in a new block,
    /// where variables stay `known`. The hint speaks of the condition.
    pub fn branch_away(&mut self, condition: Value, when: bool, target: Block, hint: Hint) {
        if self.is_open() {
            let next = self.new_block();
            let (if_true, if_false) = if when { (target, next) } else { (next, target) };
            self.branch(condition, if_true, if_false, hint);
            self.open(next);
        }
    }

    /// Jumps to `targets[index]`, or to `default` if the unsigned `index` is out of range.
    pub fn jump_table(&mut self, index: Value, targets: &[Block], default: Block) {
        if let Some(bits) = self.func.as_const(index) {
            return self.jump(if bits < targets.len() as u64 { targets[bits as usize] } else { default });
        }
        if targets.is_empty() {
            return self.jump(default);
        }
        let Builder { func, edge_numbers, .. } = self;
        edge_numbers.resize(edge_numbers.len().max(func.blocks.len()), 0);
        let (first_edge, table) = (func.edges.len(), func.tables.len() as u32);
        func.edges.push(Edge::new(default, Span::default()));
        edge_numbers[default.index()] = 0;
        for &to in targets {
            // A number left from an earlier switch is recognized by leading elsewhere.
            let number = &mut edge_numbers[to.index()];
            if func.edges.get(first_edge + *number as usize).is_none_or(|edge| edge.to != to) {
                *number = (func.edges.len() - first_edge) as u32;
                func.edges.push(Edge::new(to, Span::default()));
            }
            func.tables.push(*number);
        }
        self.close(Inst::new(Op::Switch, Type::Void, 0, [index.0, table, targets.len() as u32]), first_edge);
    }

    pub fn ret(&mut self, results: &[Value]) {
        let list = self.func.edit().add_list(results);
        self.close_to(Inst::new(Op::Return, Type::Void, 0, [list.start, list.len, 0]), &[]);
    }

    pub fn trap(&mut self, trap: Trap) {
        self.close_to(Inst::nullary(Op::Trap, Type::Void).with_aux(trap as u16), &[]);
    }

    pub fn unreachable(&mut self) {
        self.close_to(Inst::nullary(Op::Unreachable, Type::Void), &[]);
    }
}

/// The offset, if it is small enough for a `SymAddr` or `SlotAddr`: a relocation must reach the sum.
#[inline]
pub fn near_offset(offset: i64) -> Option<i32> {
    (offset.unsigned_abs() < 1 << 24).then_some(offset as i32)
}
