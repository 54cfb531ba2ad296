//! Hoist: moves what a loop computes anew each turn, always the same, to just before the loop.
//!
//! A hoisted value holds a register all through the loop, so once the registers are spoken for only
//! costly values move. A load moves if nothing in the loop may write its place, and if it cannot
//! fault or the loop is sure to reach it first. Outer loops go first.

use ir::{Block, Costs, Editor, Func, Inst, Kind, Lanes, Op, Region, Value, VectorOp, refill};

use crate::analysis::alias::{Aliasing, Place};
use crate::analysis::dependence::Dependences;
use crate::analysis::effects::{self, Use};
use crate::analysis::evolution::Evolution;
use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};

/// A value that takes this long to compute is worth reloading from the stack instead.
const COSTLY: u8 = 3;
/// In a loop this small, even what only some turns compute is hoisted.
const SMALL_LOOP: usize = 48;
/// With more writes than this, a loop is taken to write everything.
const MAX_WRITES: usize = 32;

#[derive(Clone, Copy, Default)]
struct Mark {
    /// The loop in which the value is invariant. The rest holds only there.
    invariant_in: Option<Block>,
    /// The cost of the value and of its invariant operands.
    cost: u8,
    moves: bool,
    /// The last loop that was seen to use the value from outside.
    counted_in: Option<Block>,
}

#[derive(Default)]
pub struct Scratch {
    marks: Vec<Mark>,
    /// What the loop writes, and by which store, if it is one.
    writes: Vec<(Place, Option<Value>)>,
    invariants: Vec<Value>,
}

pub fn hoist(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, evolution, hoist: scratch, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    aliasing.compute(func, &graph.cfg);
    refill(&mut scratch.marks, func.insts.len(), Mark::default());
    let mut changed = false;
    for &cycle in &graph.cycles.all {
        if natural.find(func, graph, cycle) {
            scratch.marks.resize(func.insts.len(), Mark::default());
            evolution.compute(func, natural);
            let mut plan = Plan {
                func,
                context,
                graph,
                aliasing,
                natural,
                evolution,
                scratch,
                writes_all: false,
                has_call: false,
            };
            plan.survey_effects();
            plan.find_invariants();
            plan.choose();
            let holds_constants = !plan.has_call && cycle.is_innermost;
            if !scratch.invariants.is_empty() {
                for &block in &natural.blocks {
                    func.retain(block, |_, value| !scratch.marks[value.index()].moves);
                }
                scratch.invariants.iter().for_each(|value| scratch.marks[value.index()].moves = false);
            }
            if holds_constants && !func.wide.is_empty() {
                hold_constants(func, natural, &mut scratch.invariants, context.costs().vector_constants);
            }
            if !scratch.invariants.is_empty() {
                natural.put_before(func, graph, &scratch.invariants);
                changed = true;
            }
        }
    }
    changed
}

/// Gives the loop's vector constants registers. The allocator makes a constant anew at each use, so the loop
/// gets copies, which are added to `before`.
fn hold_constants(func: &mut Editor, natural: &NaturalLoop, before: &mut Vec<Value>, limit: usize) {
    let first = before.len();
    for &block in &natural.blocks {
        for at in 0..func.body(block).len() {
            let user = func.body(block)[at];
            let is_candidate = matches!(func[user].op, Op::Vector2 | Op::Vector3) && !func[block].cold;
            for nth in (0..func.operands(user).len()).filter(|_| is_candidate) {
                let constant = func[user].args[nth];
                if func.as_wide(constant).is_none_or(|bits| bits == 0) {
                    continue;
                }
                let mut copy = before[first..].iter().copied().find(|&copy| func[copy].args[0] == constant);
                if copy.is_none() && before.len() - first < limit {
                    copy = Some(func.add(Inst {
                        ty: func.ty(constant),
                        ..Inst::vector(VectorOp::Or, Lanes::I8, &[constant; 2])
                    }));
                    before.extend(copy);
                }
                func.set_operand(user, nth, copy.unwrap_or(constant));
            }
        }
    }
}

/// Zero for what the back end folds into the instruction that uses it.
fn cost(func: &Func, inst: &Inst, costs: Costs) -> u8 {
    match inst.op {
        Op::Cmp | Op::FCmp | Op::Zext | Op::Wrap | Op::Scoped => 0,
        Op::Add if func[inst.args[1]].op == Op::Const => 0,
        Op::Load => 1,
        Op::Mul | Op::MulHiS | Op::MulHiU => costs.multiply,
        Op::Clz | Op::Ctz => costs.count_zeros,
        Op::Select | Op::TlsAddr => 2,
        _ if inst.op.kind() == Kind::Partial || inst.ty.is_float() => COSTLY,
        _ => 1,
    }
}

struct Plan<'a> {
    func: &'a Func,
    context: &'a Context<'a>,
    graph: &'a Graph,
    aliasing: &'a Aliasing,
    natural: &'a NaturalLoop,
    evolution: &'a Evolution,
    scratch: &'a mut Scratch,
    writes_all: bool,
    has_call: bool,
}

impl Plan<'_> {
    fn survey_effects(&mut self) {
        let (func, facts, writes) = (self.func, self.context.facts, &mut self.scratch.writes);
        writes.clear();
        for &block in &self.natural.blocks {
            for &value in func.body(block).iter().filter(|&&value| func[value].op.kind() == Kind::Effect) {
                let inst = &func[value];
                match inst.op {
                    Op::Store => writes.push((self.aliasing.accessed(func, facts, inst), Some(value))),
                    Op::MemCopy | Op::MemZero => writes.push((self.aliasing.bulk(func, facts, inst), None)),
                    _ => match effects::places(func, facts, self.aliasing, value, Use::Write) {
                        Some(places) => writes.extend(places.map(|place| (place, None))),
                        None => self.writes_all = true,
                    },
                }
                self.has_call |= inst.op == Op::Call && !func[block].cold;
            }
        }
    }

    fn find_invariants(&mut self) {
        let (func, natural) = (self.func, self.natural);
        self.scratch.invariants.clear();
        // Whether the first turn is sure to get this far, and to have changed nothing on the way.
        let (mut is_certain, mut is_untouched) = (true, true);
        for &block in &natural.blocks {
            let always_runs = natural.always_passes(self.graph, block);
            is_certain &= block == natural.header() || !self.graph.cfg.is_cycle_head(block);
            let is_worthwhile = !func[block].cold && (always_runs || natural.size <= SMALL_LOOP);
            for &value in func.body(block) {
                let (inst, runs) = (&func[value], is_certain && always_runs);
                let can_move = || match inst.op.kind() {
                    // A program that traps on float exceptions guards these, as gcc lets it.
                    Kind::Pure => runs || !matches!(inst.op, Op::FDiv | Op::Sqrt),
                    Kind::Partial => runs,
                    Kind::Read => self.can_move_load(inst, runs && (is_untouched || !inst.mem().is_heap())),
                    _ => false,
                };
                if is_worthwhile && func.operands(value).iter().all(|&it| self.is_invariant(it)) && can_move()
                {
                    self.add_invariant(value);
                } else if inst.has_effect() && inst.op.kind() != Kind::Terminator && inst.op != Op::Prefetch {
                    is_certain &= matches!(inst.op, Op::Load | Op::Store) && !inst.mem().is_volatile();
                    is_untouched &= inst.op == Op::Load;
                }
            }
            is_certain &= func.out_edges(block).iter().all(|edge| natural.contains(edge.to));
        }
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.natural.defines(value)
            || self.scratch.marks[value.index()].invariant_in == Some(self.natural.header())
    }

    fn add_invariant(&mut self, value: Value) {
        let (func, marks) = (self.func, &mut self.scratch.marks);
        let inner = func.operands(value).iter().filter(|&&operand| self.natural.defines(operand));
        let total = inner.fold(cost(func, &func[value], self.context.costs()), |sum, it| {
            sum.saturating_add(marks[it.index()].cost)
        });
        let mark = &mut marks[value.index()];
        (mark.invariant_in, mark.cost) = (Some(self.natural.header()), total);
        self.scratch.invariants.push(value);
    }

    fn can_move_load(&self, load: &Inst, is_reached: bool) -> bool {
        let (place, writes) =
            (self.aliasing.accessed(self.func, self.context.facts, load), &self.scratch.writes);
        let is_safe_from_calls = !self.writes_all || self.aliasing.is_private(&place);
        let is_unchanged = place.region == Region::CONSTANT
            || is_safe_from_calls
                && writes.len() <= MAX_WRITES
                && !writes.iter().any(|(write, store)| {
                    self.aliasing.may_overlap(write, &place) && self.may_reach(*store, load)
                });
        !load.mem().is_volatile()
            && is_unchanged
            && (is_reached || place.cannot_fault(self.func, self.context.facts))
    }

    /// False for a store that is known to keep away from the load, such as one to `a[i]` from `a[0]`.
    fn may_reach(&self, store: Option<Value>, load: &Inst) -> bool {
        let Plan { func, aliasing, natural, evolution, .. } = *self;
        let dependences = Dependences { func, facts: self.context.facts, aliasing, natural, evolution };
        store.is_none_or(|store| dependences.may_overlap(&func[store], load))
    }

    /// How many integers the loop already keeps in registers.
    fn pressure(&mut self) -> usize {
        let (func, header) = (self.func, self.natural.header());
        let mut count = func.params(header).iter().filter(|&&param| func.ty(param).is_int()).count();
        for &block in self.natural.blocks.iter().filter(|&&block| !func[block].cold) {
            func.for_each_use(block, |value| {
                if func.ty(value).is_int() && !func[value].op.is_constant() && !self.natural.defines(value) {
                    let counted_in = self.scratch.marks[value.index()].counted_in.replace(header);
                    count += usize::from(counted_in != Some(header));
                }
            });
        }
        count
    }

    /// Keeps in `invariants` those that are worth a register, and those that they need.
    fn choose(&mut self) {
        if self.scratch.invariants.is_empty() {
            return;
        }
        let costs = self.context.costs();
        let registers = if self.has_call { costs.registers_across_calls } else { costs.loop_registers };
        let mut spare = registers.saturating_sub(self.pressure());
        let (func, Scratch { marks, invariants, .. }) = (self.func, &mut *self.scratch);
        for &value in invariants.iter().rev() {
            let mark = &mut marks[value.index()];
            if !mark.moves && cost(func, &func[value], self.context.costs()) > 0 {
                let is_integer = func.ty(value).is_int();
                mark.moves = mark.cost >= COSTLY || if is_integer { spare > 0 } else { !self.has_call };
                spare = spare.saturating_sub(usize::from(mark.moves && is_integer));
            }
            if mark.moves {
                let inner = func.operands(value).iter().filter(|&&operand| self.natural.defines(operand));
                inner.for_each(|operand| marks[operand.index()].moves = true);
            }
        }
        invariants.retain(|value| marks[value.index()].moves);
    }
}
