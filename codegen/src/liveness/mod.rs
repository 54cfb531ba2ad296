//! Which values are live into each block, and how much each is wanted there.
//!
//! [`search`] finds the sets. In place of a distance to the next use, each live value then gets an *urgency*: the
//! chance of a use, fading with the instructions before it. That stays meaningful where a hundred
//! paths fan out, and makes cold paths and loop exits count for little.
//!
//! The inner loops choose without branching where they can, since no processor foresees which values are live.

mod search;

use std::hint::select_unpredictable as pick;

use ir::{Block, Func, Op, Type, Value, refill};

use crate::constants::LoopConstants;
use crate::machine::{DEAD, LIVE_OUT};
use crate::{Flow, MachineFunc, Reg, RegSet};
pub use search::Budget;

/// How much less a use counts once a loop must be left to reach it, unless a profile gives the true odds.
const LOOP_EXIT_DISCOUNT: f32 = 1.0 / 16.0;
/// A constant stays in its register for a use that is at most this many instructions ahead, before any call.
const CONSTANT_REACH: u32 = 32;
/// Ends a list of far uses. That entry is in no block.
const END: u32 = 0;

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

/// The finite `number` if `is_kept` and else zero. Any choice between floats would be compiled to a branch.
#[inline]
pub(crate) fn or_zero(is_kept: bool, number: f32) -> f32 {
    number * (const { &[0.0, 1.0] })[usize::from(is_kept)]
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
    pub last_use: u32,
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
    /// Within its home: an instruction, or `LIVE_OUT`.
    pub last_use: u32,
    /// The blocks that use it and are not its home, as a list in `Liveness::far_uses`.
    far_uses: u32,
}

/// A value's state during the backward scan of the block that stamps it.
#[derive(Clone, Copy, Default)]
struct Ahead {
    stamp: u32,
    next_use: u32,
    last_use: u32,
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
    search: search::Scratch,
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
        // Stamps go on from function to function, so that `ahead` need not be cleared.
        if self.stamp > u32::MAX / 2 {
            (self.stamp, self.ahead) = (0, Vec::new());
        }
        ir::lengthen(&mut self.ahead, func.insts.len(), Ahead::default());
        refill(&mut self.loads, func.blocks.len(), Load::default());
        self.keeps_constants = careful;
        self.has_floats =
            func.insts.iter().fold(false, |any, inst| any | (!inst.ty.is_int() & (inst.ty != Type::Void)));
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
        &self.live[self.live_range(block)]
    }

    /// The numbers of the entries of `live_in`, among those of all blocks.
    #[inline]
    pub fn live_range(&self, block: Block) -> std::ops::Range<usize> {
        self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize
    }

    pub fn live_count(&self) -> usize {
        self.starts.last().map_or(0, |&total| total as usize)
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
            last_use: DEAD,
            far_uses: END,
        };
        refill(&mut self.lives, func.insts.len(), blank);
        ir::lengthen(&mut self.params, func.lists.len(), Live::default());
        let most = 2 + machine.operands.len() + func.lists.len();
        ir::lengthen(&mut self.far_uses, most, (Block::NONE, END));
        let (lives, far_uses, mut count) = (&mut self.lives[..], &mut self.far_uses[..], 1);
        for &block in &flow.cfg.order {
            let frequency = flow.frequencies.of(block);
            for at in func[block].params.range() {
                lives[func.lists[at].index()].home = block;
                self.params[at] = Live { first_use: LIVE_OUT, ..Live::default() };
            }
            // A value that has no home yet is a constant, or is defined in this block.
            let mut note = |value: Value, is_use: bool| {
                let life = &mut lives[value.index()];
                life.uses += or_zero(is_use, frequency);
                life.home = pick(is_use, life.home, block);
                let is_listed = far_uses[life.far_uses as usize].0 == block;
                let is_far = (life.home != block) & (life.home != Block::NONE) & !is_listed;
                far_uses[count as usize] = (block, life.far_uses);
                life.far_uses = pick(is_far, count, life.far_uses);
                count += u32::from(is_far);
            };
            for operand in &machine.operands[machine.block_operands[block.index()].range()] {
                note(operand.value, operand.is_use());
            }
            for edge in func.out_edges(block) {
                func.args(edge).iter().for_each(|&arg| note(arg, true));
            }
        }
    }

    /// Finds how urgent each value is at the end of `block`. Gives how many of each class are live.
    pub fn look_past(&mut self, func: &Func, flow: &Flow, block: Block) -> [u32; 2] {
        self.stamp += 1;
        let (ahead, stamp) = (&mut self.ahead[..], self.stamp);
        let mut exit = BlockEnd { ahead, stamp, func, has_floats: self.has_floats, count: 0, floats: 0 };
        for edge in func.edge_ids(block) {
            let to = func[edge].to;
            let discount =
                if !func.has_run() && flow.loops.leaves(block, to) { LOOP_EXIT_DISCOUNT } else { 1.0 };
            let weight = flow.frequencies.probability(edge) * discount;
            let live_in = &self.live[self.starts[to.index()] as usize..self.starts[to.index() + 1] as usize];
            if exit.count == 0 {
                live_in.iter().for_each(|live| exit.add::<true>(live.value, live.urgency, weight));
            } else {
                live_in.iter().for_each(|live| exit.add::<false>(live.value, live.urgency, weight));
            }
            for (&arg, param) in func.args(&func[edge]).iter().zip(&self.params[func[to].params.range()]) {
                if !func[arg].op.is_constant() {
                    exit.add::<false>(arg, param.urgency, weight);
                }
            }
        }
        [exit.count - exit.floats, exit.floats]
    }

    /// The urgency of a value at the end of the block last given to `look_past`. One that lives in memory has none.
    #[inline]
    pub fn at_exit(&self, value: Value) -> Urgency {
        let ahead = &self.ahead[value.index()];
        if ahead.stamp == self.stamp { ahead.at_exit } else { Urgency::default() }
    }

    /// Walks a block backward. One that is not `FINAL` finds only urgencies and hints.
    fn scan<const FINAL: bool>(&mut self, func: &Func, flow: &Flow, machine: &mut MachineFunc, block: Block) {
        let [mut integers, mut floats] = self.look_past(func, flow, block);
        let mut peak = [integers, floats];
        let frequency = if FINAL { flow.frequencies.of(block) } else { 0.0 };
        if FINAL {
            self.link_args(func, flow, block);
        }
        let (mut calls, mut named) = (0, RegSet::EMPTY);
        let is_held = |constant| self.constants.of(flow.loops.innermost(block)).any(|it| it == constant);
        let is_float = |value: Value| self.has_floats && !func.ty(value).is_int();
        let (lives, stamp) = (&mut self.lives[..], self.stamp);
        let aheads = &mut self.ahead[..lives.len()];
        let range = machine.blocks[block.index()].range();
        for (at, inst) in range.clone().zip(&machine.insts[range.clone()]).rev() {
            let operands = &mut machine.operands[inst.operands.range()];
            let (calls_behind, is_call) = (calls, inst.clobbers_many());
            calls += u32::from(is_call);
            let mut result = Value::NONE;
            for operand in operands.iter_mut().filter(|_| FINAL) {
                let (ahead, life) = (&aheads[operand.value.index()], &mut lives[operand.value.index()]);
                let is_live = ahead.stamp == stamp;
                operand.next_use = pick(is_live, ahead.next_use, DEAD);
                if !operand.is_use() {
                    result = operand.value;
                    if is_live {
                        life.calls += (calls_behind - ahead.calls_at_last_use) as f32 * frequency;
                        life.last_use = ahead.last_use;
                        *(if is_float(result) { &mut floats } else { &mut integers }) -= 1;
                    }
                } else if life.home == Block::NONE && is_live {
                    let is_let_go = ahead.calls_at_next_use != calls
                        || (ahead.next_use - at as u32 > CONSTANT_REACH
                            || operand.reg != Reg::NONE
                            || operand.tied)
                            && !is_held(operand.value);
                    operand.next_use = pick(is_let_go, DEAD, ahead.next_use);
                }
            }
            for operand in operands.iter().filter(|operand| operand.is_use()) {
                let (ahead, life) = (&mut aheads[operand.value.index()], &mut lives[operand.value.index()]);
                if life.home == Block::NONE {
                    if operand.reg == Reg::NONE && self.keeps_constants {
                        *ahead = Ahead {
                            stamp,
                            next_use: at as u32,
                            calls_at_next_use: calls,
                            ..Ahead::default()
                        };
                    }
                    continue;
                }
                let is_last = ahead.stamp != stamp;
                (ahead.stamp, ahead.next_use, ahead.calls_at_next_use) = (stamp, at as u32, calls);
                if FINAL {
                    ahead.calls_at_last_use = pick(is_last, calls, ahead.calls_at_last_use);
                    ahead.last_use = pick(is_last, at as u32, ahead.last_use);
                    let is_float = is_float(operand.value);
                    (integers, floats) =
                        (integers + u32::from(is_last & !is_float), floats + u32::from(is_last & is_float));
                    life.flows_to =
                        pick(is_last & operand.tied & (life.home == block), result, life.flows_to);
                }
                if operand.reg != Reg::NONE {
                    life.hint = pick((life.home == block) | (life.hint == Reg::NONE), operand.reg, life.hint);
                    if !is_call && at + 1 < range.end {
                        named |= RegSet::only(operand.reg) | inst.clobbers;
                    }
                }
            }
            peak = [peak[0].max(integers), peak[1].max(floats)];
        }
        self.loads[block.index()] = Load { pressure: peak, calls: calls as f32 * frequency, named };
        let start = BlockStart {
            first: range.start as u32,
            fade: nearness(range.len() as u32),
            calls,
            frequency,
            stamp,
        };
        let live_in = self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize;
        for live in &mut self.live[live_in] {
            *live = start.arrive::<FINAL>(live.value, aheads, lives);
        }
        for at in func[block].params.range().filter(|_| block != Block::ENTRY) {
            self.params[at] = start.arrive::<FINAL>(func.lists[at], aheads, lives);
            lives[func.lists[at].index()].last_use = self.params[at].last_use;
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

/// Gathers the values that are live at the end of a block.
struct BlockEnd<'a> {
    ahead: &'a mut [Ahead],
    stamp: u32,
    func: &'a Func,
    has_floats: bool,
    count: u32,
    floats: u32,
}

impl BlockEnd<'_> {
    /// Adds what an edge of this weight wants of the value, which `IS_NEW` if no other edge can have had it.
    #[inline(always)]
    fn add<const IS_NEW: bool>(&mut self, value: Value, urgency: Urgency, weight: f32) {
        let (ahead, stamp) = (&mut self.ahead[value.index()], self.stamp);
        let is_known = !IS_NEW && ahead.stamp == stamp;
        let mut at_exit = Urgency { any: urgency.any * weight, before_call: urgency.before_call * weight };
        if !IS_NEW {
            at_exit.any += or_zero(is_known, ahead.at_exit.any);
            at_exit.before_call += or_zero(is_known, ahead.at_exit.before_call);
        }
        *ahead = Ahead { stamp, next_use: LIVE_OUT, last_use: LIVE_OUT, at_exit, ..Ahead::default() };
        self.count += u32::from(!is_known);
        if self.has_floats {
            self.floats += u32::from(!is_known & !self.func.ty(value).is_int());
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
    stamp: u32,
}

impl BlockStart {
    #[inline]
    fn arrive<const FINAL: bool>(&self, value: Value, aheads: &[Ahead], lives: &mut [Life]) -> Live {
        let (ahead, life) = (&aheads[value.index()], &mut lives[value.index()]);
        if ahead.stamp != self.stamp {
            let first_use = if life.is_in_memory { LIVE_OUT } else { DEAD };
            return Live { value, first_use, last_use: first_use, urgency: Urgency::default() };
        }
        if FINAL && self.calls > 0 {
            life.calls += (self.calls - ahead.calls_at_last_use) as f32 * self.frequency;
        }
        let (is_unused, near) = (ahead.next_use == LIVE_OUT, nearness(ahead.next_use - self.first));
        let (fade, near) = (or_zero(is_unused, self.fade), or_zero(!is_unused, near));
        let on_entry = |at_exit: f32| at_most_one(at_exit) * fade + near;
        let before_call = or_zero(self.calls == ahead.calls_at_next_use, on_entry(ahead.at_exit.before_call));
        let urgency = Urgency { any: on_entry(ahead.at_exit.any), before_call };
        Live { value, first_use: ahead.next_use, last_use: ahead.last_use, urgency }
    }
}
