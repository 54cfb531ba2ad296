//! Simplify: one sweep that folds, shares equal values, forwards loads and decides branches.
//!
//! Blocks are visited in a preorder of the dominator tree, in which each follows its predecessors
//! but for back edges. So an instruction's operands are already in their final form, and a block
//! that only decided branches led to is never visited. Every instruction, old or new, goes through
//! the same steps: fold it by rules that look a few operands deep, look it up, append it.
//!
//! What is learned in a block holds until the sweep leaves its subtree, so a fact records that
//! position, and nothing is ever undone. Leaves dead code behind. Linear in operands.

mod arithmetic;
mod bits;
mod bitwise;
mod calls;
mod compare;
mod control;
mod convert;
mod divide;
mod forward;
mod idioms;
mod memory;
mod product;
mod table;
mod vector;

use ir::{
    Block, Cfg, Cond, Editor, Func, Inst, Kind, NO_SIGNED_WRAP, OldBodies, Op, Type, Value, evaluate, refill,
};

pub use memory::integer_access;

use crate::analysis::alias::Aliasing;
use crate::pipeline::{Context, Optimizer};

/// How deep the instructions that rules make are folded in their turn.
const MAX_FOLD_DEPTH: u32 = 8;

#[derive(Default)]
pub struct Scratch {
    old: OldBodies,
    preorder: Vec<Block>,
    visited: Vec<bool>,
    /// Whether a visited block may take each edge.
    taken: Vec<bool>,
    /// The bits known to be zero in each value.
    zeros: Vec<u64>,
    table: table::Table,
    conditions: control::Conditions,
    history: forward::History,
}

pub fn simplify(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, simplify: scratch, .. } = optimizer;
    graph.need_dominators(func);
    let cfg = &graph.cfg;
    aliasing.compute(func, cfg);
    scratch.reset(func, cfg);
    let (mut old, version) = (std::mem::take(&mut scratch.old), func.version());
    func.take_bodies(&mut old);
    let mut sweep = Sweep { func, cfg, context, aliasing, scratch, position: 0, scope: 0, depth: 0 };
    for position in 0..cfg.order.len() {
        let block = sweep.scratch.preorder[position];
        if sweep.may_reach(block) {
            (sweep.position, sweep.scope) = (position as u32, cfg.tree_end(block));
            sweep.visit_block(block, old.of(sweep.func, block));
        }
    }
    scratch.old = old;
    func.version().graph != version.graph
}

impl Scratch {
    fn reset(&mut self, func: &Func, cfg: &Cfg) {
        refill(&mut self.preorder, cfg.order.len(), Block::NONE);
        let mut size = 0;
        for &block in &cfg.order {
            self.preorder[cfg.tree_position(block) as usize] = block;
            size += func.body(block).len();
        }
        refill(&mut self.visited, func.blocks.len(), false);
        refill(&mut self.taken, func.edges.len(), false);
        refill(&mut self.zeros, func.insts.len(), 0);
        self.table.reset(size);
        self.conditions.reset(func);
        self.history.reset(func, size);
    }
}

struct Sweep<'a> {
    func: &'a mut Editor,
    cfg: &'a Cfg,
    context: &'a Context<'a>,
    aliasing: &'a mut Aliasing,
    scratch: &'a mut Scratch,
    /// The current block's position in the preorder, and the end of its subtree there.
    position: u32,
    scope: u32,
    depth: u32,
}

impl Sweep<'_> {
    fn visit_block(&mut self, block: Block, old: &[Value]) {
        self.scratch.visited[block.index()] = true;
        self.enter(block);
        self.enter_history(block);
        let body = self.func.begin_body();
        for &value in &old[..old.len() - 1] {
            self.func.resolve_operands(value);
            let inst = self.func[value];
            let result = match inst.op.kind() {
                // Aliasing knows each by its value, so none may be shared or made anew.
                _ if inst.op == Op::Scoped => self.scoped(inst, value),
                Kind::Pure | Kind::Partial => self.compute(inst, value),
                Kind::Read => self.load(inst, value),
                _ => self.effect(inst, value),
            };
            if result != value {
                self.func.replace(value, result);
            }
        }
        self.leave(block, old[old.len() - 1]);
        self.leave_history(block);
        self.func.end_body(block, body);
    }

    /// A variable's own address tells more than a scope does.
    fn scoped(&mut self, inst: Inst, value: Value) -> Value {
        if !self.func[inst.args[0]].op.is_constant() {
            return self.list(inst, value);
        }
        self.aliasing.forget_entry(value);
        inst.args[0]
    }

    /// The value of a pure instruction. If that needs an instruction, `home` is reused for it.
    #[inline]
    fn compute(&mut self, mut inst: Inst, home: Value) -> Value {
        self.put_constant_last(&mut inst);
        if let Some(value) = self.fold(inst) {
            return value;
        }
        let ones = self.possible_ones(&inst);
        if ones == 0 {
            return self.constant(inst.ty, 0);
        }
        let vacancy = match self.scratch.table.find(self.func, &inst, self.position) {
            Ok(value) => return value,
            Err(vacancy) => vacancy,
        };
        let value = self.list(inst, home);
        self.scratch.table.fill(vacancy, value, self.scope);
        self.set_ones(value, ones);
        if matches!(inst.op, Op::Add | Op::Sub) {
            self.aliasing.origins.derive(self.func, value);
        }
        value
    }

    /// Appends an instruction to the current block, as `home` unless that is `Value::NONE`.
    #[inline]
    fn list(&mut self, inst: Inst, mut home: Value) -> Value {
        if home == Value::NONE {
            home = self.func.add(inst);
        } else {
            self.func.set(home, inst);
        }
        self.func.list(home);
        home
    }

    #[inline]
    fn put_constant_last(&self, inst: &mut Inst) {
        if inst.op.is_commutative() || inst.op == Op::Cmp {
            let [a, b] = [0, 1].map(|nth| self.func[inst.args[nth]].op);
            if a.is_constant() && b != Op::Const && (a == Op::Const || !b.is_constant()) {
                inst.swap_operands();
            }
        }
        // A constant distance needs no mark, and equal sums should look equal.
        if matches!(inst.op, Op::Add | Op::Sub) && self.func[inst.args[1]].op == Op::Const {
            inst.aux &= NO_SIGNED_WRAP;
        }
    }

    #[inline]
    fn fold(&mut self, inst: Inst) -> Option<Value> {
        if let Some(bits) = evaluate(self.func, &inst) {
            return Some(self.constant(inst.ty, bits));
        }
        if self.depth > MAX_FOLD_DEPTH {
            return None;
        }
        match inst.op {
            Op::Add => self.fold_add(inst),
            Op::Sub => self.fold_sub(inst),
            Op::Mul => self.fold_mul(inst),
            Op::DivS | Op::DivU | Op::RemS | Op::RemU => self.fold_division(inst),
            Op::And => self.fold_and(inst),
            Op::Or => self.fold_or(inst),
            Op::Xor => self.fold_xor(inst),
            Op::Shl | Op::ShrS | Op::ShrU | Op::Rotl | Op::Rotr => self.fold_shift(inst),
            Op::Cmp => self.fold_cmp(inst),
            Op::FCmp => self.compare_with_nan(inst).or_else(|| self.compare_float_choice(inst)),
            Op::Select => self.fold_select(inst),
            Op::Sext8 | Op::Sext16 => self.fold_narrow_sext(inst),
            Op::Sext | Op::Zext => self.fold_extension(inst),
            Op::Wrap => self.fold_wrap(inst),
            Op::SToFloat | Op::UToFloat => self.fold_to_float(inst),
            Op::FDiv => self.fold_float_division(inst),
            Op::Splat | Op::GetLane | Op::SetLane | Op::Vector2 => self.fold_vector(inst),
            Op::Join | Op::Half => self.fold_halves(inst),
            Op::Bitcast | Op::FNeg | Op::Bswap => self.operand_of(inst.args[0], inst.op),
            _ => None,
        }
    }

    fn emit(&mut self, inst: Inst) -> Value {
        self.depth += 1;
        let value = self.compute(inst, Value::NONE);
        self.depth -= 1;
        value
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.func.constant(ty, bits)
    }

    fn unary(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.emit(Inst::unary(op, ty, a))
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(Inst::binary(op, self.func.ty(a), a, b))
    }

    fn binary_imm(&mut self, op: Op, a: Value, bits: u64) -> Value {
        let b = self.constant(self.func.ty(a), bits);
        self.binary(op, a, b)
    }

    fn cmp_imm(&mut self, cond: Cond, a: Value, bits: u64) -> Value {
        let b = self.constant(self.func.ty(a), bits);
        self.emit(Inst::cmp(cond, a, b))
    }

    /// The operand of `value`, if it is the unary operation `op`.
    #[inline]
    fn operand_of(&self, value: Value, op: Op) -> Option<Value> {
        let inst = &self.func[value];
        (inst.op == op).then_some(inst.args[0])
    }

    #[inline]
    fn operands_of(&self, value: Value, op: Op) -> Option<(Value, Value)> {
        let inst = &self.func[value];
        (inst.op == op).then_some((inst.args[0], inst.args[1]))
    }

    /// The operands of `value`, if it is the operation `op` with a constant on the right.
    #[inline]
    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let (a, b) = self.operands_of(value, op)?;
        Some((a, self.func.as_const(b)?))
    }

    /// The same for a shift or rotation, with the count as the operation takes it.
    #[inline]
    fn with_count(&self, value: Value, op: Op) -> Option<(Value, u32)> {
        let (a, count) = self.with_constant(value, op)?;
        Some((a, count as u32 & (self.func.ty(a).bits() - 1)))
    }
}
