//! Which values are live into each block, and how much each is wanted there.
//!
//! The sets are exact, and found by walking back from each use to the definition, so the cost is
//! their total size. In place of a distance to the next use, each live value has an *urgency*: the
//! chance of a use, fading with the instructions before it. That stays meaningful where a hundred
//! paths fan out, and makes cold paths and loop exits count for little.
//!
//! A [`Budget`] keeps that size linear. A value whose walk would exceed it is in no set and *lives in
//! memory*: it has a slot to itself, which its definition fills, and from which any other block reads it.

use ir::{Block, Func, Op, Type, Value, refill};

use crate::constants::LoopConstants;
use crate::machine::{DEAD, LIVE_OUT};
use crate::{Flow, MachineFunc, Reg, RegSet};

/// How much less a use counts once a loop must be left to reach it, unless a profile gives the true odds.
const LOOP_EXIT_DISCOUNT: f32 = 1.0 / 16.0;
/// A constant stays in its register for a use that is at most this many instructions ahead, before any call.
const CONSTANT_REACH: u32 = 32;
const END: u32 = u32::MAX;

/// The urgency of a certain use this many instructions ahead.
#[inline]
pub(crate) fn nearness(distance: u32) -> f32 {
    64.0 / (64.0 + distance as f32)
}

/// Quicker than `f32::min`, which must look for a NaN.
#[inline]
fn at_most_one(chance: f32) -> f32 {
    if chance < 1.0 { chance } else { 1.0 }
}

/// How many edges the search for live values may cross.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For each value, so that short lives are never affected.
    pub each: usize,
    /// Beyond that, for all values together.
    pub shared: usize,
}

impl Budget {
    /// Puts most values that cross blocks in memory, to test that on small functions.
    pub(crate) const MEAGRE: Budget = Budget { each: 2, shared: 0 };

    /// More than the functions of real programs need. The largest of yosys takes 4 million steps.
    pub fn of(func: &Func) -> Budget {
        Budget { each: 32, shared: (1 << 22) + 64 * func.edges.len() }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Urgency {
    pub any: f32,
    /// Counts only the uses that come before a call.
    pub before_call: f32,
}

/// A value that is live at the start of a block, or a parameter of it that is used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Live {
    pub value: Value,
    /// An instruction of the block, or `LIVE_OUT`.
    pub first_use: u32,
    pub urgency: Urgency,
}

/// What is known of a value over its whole life.
#[derive(Clone, Copy)]
pub(crate) struct Life {
    pub home: Block,
    /// The summed frequency of the calls that it outlives.
    pub calls: f32,
    /// The summed frequency of its uses.
    pub uses: f32,
    /// A parameter or tied result that would like to share its register.
    pub flows_to: Value,
    /// A register that it is wanted in.
    pub hint: Reg,
    pub is_in_memory: bool,
    /// The blocks that use it and are not its home, as a list in `Liveness::far_uses`.
    far_uses: u32,
}

/// A value's state during the backward scan of the block that stamps it.
#[derive(Clone, Copy)]
struct Ahead {
    stamp: u32,
    next_use: u32,
    /// How many calls the scan had passed at the next use, and at the last.
    calls_at_next_use: u32,
    calls_at_last_use: u32,
    at_exit: Urgency,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    /// The most integer and float values live at once.
    pub pressure: [u32; 2],
    /// The summed frequency of calls.
    pub calls: f32,
    /// The registers that instructions other than calls insist on.
    pub named: RegSet,
}

#[derive(Default)]
pub(crate) struct Liveness {
    pub lives: Vec<Life>,
    /// The values that live in memory.
    pub in_memory: Vec<Value>,
    /// For a loop header it covers the whole loop, less its rarely run blocks.
    pub loads: Vec<Load>,
    starts: Vec<u32>,
    live: Vec<Live>,
    /// The urgency of each parameter, by its position in `Func::lists`.
    params: Vec<Live>,
    far_uses: Vec<(Block, u32)>,
    found: Vec<(Block, Value)>,
    marks: Vec<Value>,
    work: Vec<Block>,
    ahead: Vec<Ahead>,
    stamp: u32,
    has_floats: bool,
    keeps_constants: bool,
    constants: LoopConstants,
}

impl Liveness {
    /// Also fills in each operand's next use. `careful` takes a second walk to see around loops.
    pub fn compute(
        &mut self,
        func: &Func,
        flow: &Flow,
        machine: &mut MachineFunc,
        careful: bool,
        budget: Budget,
    ) {
        self.find_uses(func, flow, machine);
        if careful && flow.cfg.has_cycle() {
            self.constants.choose(func, flow, machine);
        } else {
            self.constants.clear();
        }
        self.explore(func, flow, budget);
        refill(&mut self.params, func.lists.len(), Live { first_use: LIVE_OUT, ..Live::default() });
        let blank = Ahead {
            stamp: 0,
            next_use: 0,
            calls_at_next_use: 0,
            calls_at_last_use: 0,
            at_exit: Urgency::default(),
        };
        refill(&mut self.ahead, func.insts.len(), blank);
        refill(&mut self.loads, func.blocks.len(), Load::default());
        (self.stamp, self.keeps_constants) = (0, careful);
        self.has_floats = func.insts.iter().any(|inst| !inst.ty.is_int() && inst.ty != Type::Void);
        if careful && flow.cfg.has_cycle() {
            for &block in flow.cfg.order.iter().rev().filter(|&&block| flow.loops.depth(block) > 0) {
                self.scan::<false>(func, flow, machine, block);
            }
        }
        for &block in flow.cfg.order.iter().rev() {
            self.scan::<true>(func, flow, machine, block);
        }
        self.sum_loop_loads(flow);
    }

    #[inline]
    pub fn live_in(&self, block: Block) -> &[Live] {
        &self.live[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// One entry for each parameter. An unused one has `first_use == DEAD`.
    #[inline]
    pub fn params(&self, func: &Func, block: Block) -> &[Live] {
        if block == Block::ENTRY { &[] } else { &self.params[func[block].params.range()] }
    }

    fn find_uses(&mut self, func: &Func, flow: &Flow, machine: &MachineFunc) {
        let blank = Life {
            home: Block::NONE,
            calls: 0.0,
            uses: 0.0,
            flows_to: Value::NONE,
            hint: Reg::NONE,
            is_in_memory: false,
            far_uses: END,
        };
        refill(&mut self.lives, func.insts.len(), blank);
        self.far_uses.clear();
        for &block in &flow.cfg.order {
            let frequency = flow.frequencies.of(block);
            for param in func.params(block) {
                self.lives[param.index()].home = block;
            }
            for inst in machine.blocks[block.index()].range() {
                for operand in machine.operands(inst) {
                    if operand.is_use() {
                        self.note_use(operand.value, block, frequency);
                    } else {
                        self.lives[operand.value.index()].home = block;
                    }
                }
            }
            for edge in func.out_edges(block) {
                for &arg in func.args(edge) {
                    self.note_use(arg, block, frequency);
                }
            }
        }
    }

    /// A definition comes before its uses in the walk, so only a constant has no home by now.
    #[inline]
    fn note_use(&mut self, value: Value, block: Block, frequency: f32) {
        let life = &mut self.lives[value.index()];
        life.uses += frequency;
        let is_far = life.home != block && life.home != Block::NONE;
        if is_far && (life.far_uses == END || self.far_uses[life.far_uses as usize].0 != block) {
            let next = std::mem::replace(&mut life.far_uses, self.far_uses.len() as u32);
            self.far_uses.push((block, next));
        }
    }

    fn explore(&mut self, func: &Func, flow: &Flow, mut budget: Budget) {
        refill(&mut self.marks, func.blocks.len(), Value::NONE);
        refill(&mut self.starts, func.blocks.len() + 1, 0);
        self.found.clear();
        self.in_memory.clear();
        for value in (0..self.lives.len()).map(Value::new) {
            if self.lives[value.index()].far_uses == END {
                continue;
            }
            let first = self.found.len();
            let left = self.walk_back(flow, value, budget.shared + budget.each);
            budget.shared = budget.shared.min(left.unwrap_or(0));
            if left.is_none() {
                self.work.clear();
                self.found.drain(first..).for_each(|(block, _)| self.starts[block.index()] -= 1);
                self.lives[value.index()].is_in_memory = true;
                self.in_memory.push(value);
            }
        }
        for &block in flow.cfg.order.iter().filter(|_| !self.constants.is_empty()) {
            for constant in self.constants.of(flow.loops.innermost(block)) {
                self.found.push((block, constant));
                self.starts[block.index()] += 1;
            }
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        refill(&mut self.live, total as usize, Live::default());
        for &(block, value) in self.found.iter().rev() {
            self.starts[block.index()] -= 1;
            self.live[self.starts[block.index()] as usize].value = value;
        }
    }

    /// Finds the blocks that `value` is live into. Gives what is left of `steps`, unless they ran out.
    #[inline]
    fn walk_back(&mut self, flow: &Flow, value: Value, mut steps: usize) -> Option<usize> {
        let Life { home, far_uses: mut at, .. } = self.lives[value.index()];
        self.marks[home.index()] = value;
        while at != END {
            let (block, next) = self.far_uses[at as usize];
            self.marks[block.index()] = value;
            self.work.push(block);
            at = next;
        }
        while let Some(block) = self.work.pop() {
            let preds = flow.cfg.preds(block);
            steps = steps.checked_sub(preds.len())?;
            self.found.push((block, value));
            self.starts[block.index()] += 1;
            for pred in preds {
                if std::mem::replace(&mut self.marks[pred.block.index()], value) != value {
                    self.work.push(pred.block);
                }
            }
        }
        Some(steps)
    }

    /// Finds how urgent each value is at the end of `block`. Gives how many of each class are live.
    pub fn look_past(&mut self, func: &Func, flow: &Flow, block: Block) -> [u32; 2] {
        self.stamp += 1;
        let (mut count, mut floats) = (0, 0);
        let (ahead, stamp, has_floats) = (&mut self.ahead[..], &self.stamp, self.has_floats);
        let mut add = |value: Value, urgency: Urgency, weight: f32| {
            let ahead = &mut ahead[value.index()];
            if ahead.stamp != *stamp {
                let at_exit = Urgency::default();
                *ahead = Ahead {
                    stamp: *stamp,
                    next_use: LIVE_OUT,
                    calls_at_next_use: 0,
                    calls_at_last_use: 0,
                    at_exit,
                };
                count += 1;
                floats += u32::from(has_floats && !func.ty(value).is_int());
            }
            ahead.at_exit.any += urgency.any * weight;
            ahead.at_exit.before_call += urgency.before_call * weight;
        };
        for edge in func.edge_ids(block) {
            let to = func[edge].to;
            let discount =
                if !func.has_run() && flow.loops.leaves(block, to) { LOOP_EXIT_DISCOUNT } else { 1.0 };
            let weight = flow.frequencies.probability(edge) * discount;
            for live in &self.live[self.starts[to.index()] as usize..self.starts[to.index() + 1] as usize] {
                add(live.value, live.urgency, weight);
            }
            for (&arg, param) in func.args(&func[edge]).iter().zip(&self.params[func[to].params.range()]) {
                if !func[arg].op.is_constant() {
                    add(arg, param.urgency, weight);
                }
            }
        }
        [count - floats, floats]
    }

    /// The urgency of a value that is live out of the block last given to `look_past`.
    #[inline]
    pub fn at_exit(&self, value: Value) -> Urgency {
        self.ahead[value.index()].at_exit
    }

    /// Walks a block backward. Only the `FINAL` walk adds to the sums and hints.
    fn scan<const FINAL: bool>(&mut self, func: &Func, flow: &Flow, machine: &mut MachineFunc, block: Block) {
        let mut pressure = self.look_past(func, flow, block);
        let mut peak = pressure;
        let frequency = if FINAL { flow.frequencies.of(block) } else { 0.0 };
        if FINAL {
            self.link_args(func, flow, block);
        }
        let (mut calls, mut named) = (0, RegSet::EMPTY);
        let is_held = |constant| self.constants.of(flow.loops.innermost(block)).any(|it| it == constant);
        let range = machine.blocks[block.index()].range();
        for at in range.clone().rev() {
            let inst = machine.insts[at];
            let operands = &mut machine.operands[inst.operands.range()];
            let mut result = Value::NONE;
            for operand in operands.iter_mut().filter(|operand| !operand.is_use()) {
                let ahead = self.ahead[operand.value.index()];
                result = operand.value;
                if ahead.stamp == self.stamp {
                    operand.next_use = ahead.next_use;
                    self.lives[result.index()].calls += (calls - ahead.calls_at_last_use) as f32 * frequency;
                    pressure[usize::from(!func.ty(result).is_int())] -= 1;
                }
            }
            calls += u32::from(inst.clobbers_many());
            for operand in operands.iter_mut().filter(|operand| operand.is_use()) {
                let ahead = &self.ahead[operand.value.index()];
                let is_let_go = || {
                    self.lives[operand.value.index()].home == Block::NONE
                        && (ahead.calls_at_next_use != calls
                            || !is_held(operand.value)
                                && (ahead.next_use - at as u32 > CONSTANT_REACH
                                    || operand.reg != Reg::NONE
                                    || operand.tied))
                };
                operand.next_use =
                    if ahead.stamp == self.stamp && !is_let_go() { ahead.next_use } else { DEAD };
            }
            for operand in operands.iter().filter(|operand| operand.is_use()) {
                let (ahead, life) =
                    (&mut self.ahead[operand.value.index()], &mut self.lives[operand.value.index()]);
                if life.home == Block::NONE {
                    if operand.reg == Reg::NONE && self.keeps_constants {
                        (ahead.stamp, ahead.next_use, ahead.calls_at_next_use) =
                            (self.stamp, at as u32, calls);
                    }
                    continue;
                }
                if ahead.stamp != self.stamp {
                    (ahead.stamp, ahead.calls_at_last_use) = (self.stamp, calls);
                    let class = usize::from(!func.ty(operand.value).is_int());
                    pressure[class] += 1;
                    peak[class] = peak[class].max(pressure[class]);
                    if FINAL && operand.tied && life.home == block {
                        life.flows_to = result;
                    }
                }
                (ahead.next_use, ahead.calls_at_next_use) = (at as u32, calls);
                if operand.reg != Reg::NONE && (life.home == block || life.hint == Reg::NONE) {
                    life.hint = operand.reg;
                }
                if operand.reg != Reg::NONE && !inst.clobbers_many() && at + 1 < range.end {
                    named |= RegSet::only(operand.reg) | inst.clobbers;
                }
            }
        }
        self.loads[block.index()] = Load { pressure: peak, calls: calls as f32 * frequency, named };
        let start =
            BlockStart { first: range.start as u32, fade: nearness(range.len() as u32), calls, frequency };
        for at in self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize {
            self.live[at] = self.arrive(self.live[at].value, &start);
        }
        for at in func[block].params.range().filter(|_| block != Block::ENTRY) {
            self.params[at] = self.arrive(func.lists[at], &start);
        }
    }

    /// Points each argument at the parameter that it most often becomes.
    fn link_args(&mut self, func: &Func, flow: &Flow, block: Block) {
        for edge in func.out_edges(block) {
            for (&arg, &param) in func.args(edge).iter().zip(func.params(edge.to)) {
                let life = &mut self.lives[arg.index()];
                let is_hotter = life.flows_to == Value::NONE
                    || func[life.flows_to].op != Op::Param
                    || flow.frequencies.of(edge.to) > flow.frequencies.of(func[life.flows_to].block());
                if arg != param && is_hotter {
                    life.flows_to = param;
                }
            }
        }
    }

    #[inline]
    fn arrive(&mut self, value: Value, start: &BlockStart) -> Live {
        let ahead = &self.ahead[value.index()];
        if ahead.stamp != self.stamp {
            let first_use = if self.lives[value.index()].is_in_memory { LIVE_OUT } else { DEAD };
            return Live { value, first_use, urgency: Urgency::default() };
        }
        if start.calls != ahead.calls_at_last_use {
            self.lives[value.index()].calls +=
                (start.calls - ahead.calls_at_last_use) as f32 * start.frequency;
        }
        let mut urgency = if ahead.next_use == LIVE_OUT {
            let fade = start.fade;
            Urgency {
                any: at_most_one(ahead.at_exit.any) * fade,
                before_call: at_most_one(ahead.at_exit.before_call) * fade,
            }
        } else {
            let near = nearness(ahead.next_use - start.first);
            Urgency { any: near, before_call: near }
        };
        if start.calls != ahead.calls_at_next_use {
            urgency.before_call = 0.0;
        }
        Live { value, first_use: ahead.next_use, urgency }
    }

    fn sum_loop_loads(&mut self, flow: &Flow) {
        for &block in flow.cfg.order.iter().rev() {
            let header = flow.loops.parent(block);
            if header == Block::NONE {
                continue;
            }
            let inner = self.loads[block.index()];
            let outer = &mut self.loads[header.index()];
            outer.calls += inner.calls;
            if flow.frequencies.of(block) * 32.0 >= flow.frequencies.of(header) {
                outer.pressure = [0, 1].map(|class| outer.pressure[class].max(inner.pressure[class]));
                outer.named |= inner.named;
            }
        }
    }
}

/// What the backward scan knows on reaching the start of a block.
struct BlockStart {
    first: u32,
    /// What the length of the block does to an urgency.
    fade: f32,
    calls: u32,
    frequency: f32,
}
