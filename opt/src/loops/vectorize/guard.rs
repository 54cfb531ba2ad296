//! Writes what surrounds the vector loops: the tests that let them run, and the way on to what they have left.

use ir::{Block, Cond, Edge, Editor, Inst, Mem, Op, Type, Value};

use super::plan::{Outcome, Plan};
use super::{Site, stage};
use crate::analysis::evolution::Assumption;
use crate::analysis::linear::Sum;
use crate::code::Code;
use crate::duplicate::Duplicator;
use crate::loops::front::Front;
use crate::vector::node::Nodes;

/// The weights of passing a test and of failing it.
const PASSES: [u32; 2] = [50, 1];
const ENOUGH_TURNS: [u32; 2] = [3, 1];
/// About how many turns the original loop still does.
const LEFT_OVER: u32 = 2;
/// What a test costs, beside which the turns must be worth it.
const CHECK_COST: u32 = 4;

/// What the guard has worked out for the vector loops.
pub struct Start {
    pub front: Front,
    pub turns: Value,
    /// Where each stream starts.
    pub pointers: Vec<Value>,
}

/// Writes the vector loops, and leads the way into the loop there if they pay.
pub(super) fn write(nodes: &mut Nodes, site: Site, plan: &Plan, duplicator: &mut Duplicator) -> Option<()> {
    let header = site.natural.header();
    let (start, mut block) = Guard::write(nodes.func, site, plan);
    for (nth, &it) in plan.shapes.iter().enumerate() {
        match stage::write(nodes, plan, &start, it, block, nodes.func.body(header)[0]) {
            Some(next) => block = next,
            None if nth == 0 => return None,
            None => {}
        }
    }
    finish(nodes.func, plan, &start, block, duplicator);
    start.front.open(nodes.func, site.natural);
    let latch = site.natural.latches[0];
    let weights = nodes.func.edge_ids(latch.block).map(|edge| if edge == latch.edge { LEFT_OVER } else { 1 });
    nodes.func.weigh(latch.block, weights);
    Some(())
}

struct Guard<'a> {
    code: Code<'a>,
    start: Start,
    /// The block that is being written.
    block: Block,
    /// Where a test leads that rarely fails.
    refusal: Block,
    plan: &'a Plan,
}

impl<'a> Guard<'a> {
    /// Also gives the empty block that follows, which is passed the header's parameters and that no turn is done.
    fn write(func: &'a mut Editor, site: Site, plan: &'a Plan) -> (Start, Block) {
        let (header, decls) = (site.natural.header(), site.context.decls);
        let (front, model) =
            (Front::new(func, site.natural, decls.target.pointer()), func.terminator(plan.memory.counted));
        let (block, refusal, edge) = (front.block, func.add_block(), front.edge(func));
        let start = Start { front, turns: Value::NONE, pointers: Vec::new() };
        let mut guard = Guard { code: Code::new(func, model), start, block, refusal, plan };
        guard.code.jump(refusal, edge);
        guard.code.func.set_cold(refusal);
        guard.count_turns();
        for (stream, sum) in plan.memory.streams.iter().zip(&plan.memory.starts) {
            let ty = if stream.mem.is_heap() { Type::I32 } else { guard.start.front.pointer };
            let pointer = guard.start.front.sum(&mut guard.code, sum, ty);
            guard.start.pointers.push(pointer);
        }
        plan.memory.assumptions.iter().for_each(|it| guard.check_assumption(it));
        if let Some((sym, offset)) = decls.heap_size.filter(|_| plan.memory.uses_heap()) {
            let record = guard.code.func.intern(Inst::sym_addr(guard.start.front.pointer, sym, 0));
            let size = guard.code.push(Inst::load(Type::I64, Mem::PLAIN, record, offset));
            guard.check_bounds(size);
        }
        guard.check_overlaps();
        let Guard { mut code, start, block, .. } = guard;
        let first = stage::add_entry(code.func, header, start.front.pointer);
        let none = code.func.constant(start.front.pointer, 0);
        let args = [code.func.params(start.front.block), &[none]].concat();
        let edge = code.func.new_edge(first, &args);
        code.jump(block, edge);
        (start, first)
    }

    fn require(&mut self, condition: Value, weights: [u32; 2]) {
        let next = self.code.func.add_block();
        let back = if weights == PASSES {
            self.code.func.new_edge(self.refusal, &[])
        } else {
            self.start.front.edge(self.code.func)
        };
        let edges = [self.code.func.new_edge(next, &[]), back];
        self.code.branch(self.block, condition, edges);
        self.code.func.weigh(std::mem::replace(&mut self.block, next), weights);
    }

    fn count_turns(&mut self) {
        let Plan { memory, outcomes, shapes, checks, scalar_cost, .. } = self.plan;
        let (count, (mut turns, is_valid)) =
            (&memory.count, self.start.front.turns(&mut self.code, &memory.count));
        is_valid.into_iter().for_each(|is_valid| self.require(is_valid, PASSES));
        if outcomes.is_none() {
            let has_any = self.code.cmp_constant(Cond::Ne, turns, 0);
            self.require(has_any, PASSES);
            turns = self.code.with_constant(Op::Add, turns, -1);
        }
        self.start.turns = turns;
        let tests = checks.len()
            + memory.assumptions.len()
            + if memory.uses_heap() { memory.streams.len() } else { 0 };
        let least = shapes[shapes.len() - 1].turns.max(2).max(2 * CHECK_COST * tests as u32 / scalar_cost);
        let has_enough = self.code.cmp_constant(Cond::GeU, self.start.turns, least.into());
        self.require(has_enough, ENOUGH_TURNS);
        if count.ty == Type::I64 && (memory.uses_heap() || !memory.assumptions.is_empty()) {
            let is_modest = self.code.cmp_constant(Cond::LeU, self.start.turns, i32::MAX.into());
            self.require(is_modest, PASSES);
        }
    }

    /// Where something that starts at `first` is in the last turn.
    fn in_last_turn(&mut self, first: Value, step: i64) -> Value {
        let past = self.code.advanced(first, self.start.turns, step);
        self.code.with_constant(Op::Add, past, -step)
    }

    fn check_assumption(&mut self, Assumption { linear, is_signed }: &Assumption) {
        let first = self.start.front.sum(&mut self.code, &linear.first, Type::I64);
        let first = self.code.with_constant(Op::Add, first, i64::from(*is_signed) << 31);
        let last = self.in_last_turn(first, linear.step.constant);
        let both = self.code.binary(Op::Or, first, last);
        let excess = self.code.with_constant(Op::ShrU, both, 32);
        let fits = self.code.cmp_constant(Cond::Eq, excess, 0);
        self.require(fits, PASSES);
    }

    /// A stream's start, as a number that does not wrap.
    fn origin(&mut self, stream: usize) -> Value {
        self.code.resized(self.start.pointers[stream], self.start.front.pointer, Op::Zext)
    }

    /// The least and the greatest that a stream's pointer gets.
    fn travel(&mut self, stream: usize) -> (Value, Value) {
        let (first, step) = (self.origin(stream), self.plan.memory.streams[stream].step);
        let last = self.in_last_turn(first, step);
        if step < 0 { (last, first) } else { (first, last) }
    }

    fn check_bounds(&mut self, size: Value) {
        for (number, stream) in self.plan.memory.streams.iter().enumerate().filter(|it| it.1.mem.is_heap()) {
            let (least, greatest) = self.travel(number);
            let end = self.code.with_constant(Op::Add, greatest, self.plan.memory.extent(number).1);
            let fits = self.code.cmp(Cond::LeU, end, size);
            self.require(fits, PASSES);
            if stream.step < 0 {
                let stays = self.code.cmp_constant(Cond::GeS, least, 0);
                self.require(stays, PASSES);
            }
        }
    }

    fn check_overlaps(&mut self) {
        for (first, second, distances) in &self.plan.checks {
            let are_apart = match distances {
                Some(wrong) => {
                    let [from, to] = [*first, *second].map(|stream| self.origin(stream));
                    let distance = self.code.binary(Op::Sub, to, from);
                    let position = self.code.with_constant(Op::Add, distance, -wrong.start());
                    self.code.cmp_constant(Cond::GtU, position, wrong.end() - wrong.start())
                }
                None => self.are_disjoint(*first, *second),
            };
            self.require(are_apart, PASSES);
        }
    }

    fn are_disjoint(&mut self, first: usize, second: usize) -> Value {
        let [(low, high), (other_low, other_high)] = [first, second].map(|stream| {
            let ((least, greatest), (from, to)) = (self.travel(stream), self.plan.memory.extent(stream));
            (self.code.with_constant(Op::Add, least, from), self.code.with_constant(Op::Add, greatest, to))
        });
        let orders = [self.code.cmp(Cond::LeU, high, other_low), self.code.cmp(Cond::LeU, other_high, low)];
        self.code.binary(Op::Or, orders[0], orders[1])
    }
}

/// Fills `block`, which follows the last vector loop.
fn finish(func: &mut Editor, plan: &Plan, start: &Start, block: Block, duplicator: &mut Duplicator) {
    let (count, mut params) = (&plan.memory.count, func.params(block).to_vec());
    let (done, model) =
        (params.pop().expect("the turns that are done come last"), func.terminator(plan.memory.counted));
    let mut code = Code::new(func, model);
    for &(access, nth) in &plan.last_stores {
        let store = code.func[access.value];
        let value = code.resized(params[nth], code.func.ty(store.args[1]), Op::Sext);
        code.push(
            Inst::store(store.mem(), store.args[0], 0, value)
                .at(start.pointers[access.stream], access.offset),
        );
    }
    let args: Vec<Value> =
        stage::params_after(&mut code, plan, start, &params, done).into_iter().map(|it| it.0).collect();
    let rest = code.func.new_edge(start.front.header, &args);
    let Some(outcomes) = &plan.outcomes else { return code.jump(block, rest) };
    let in_last_turn = |code: &mut Code, first: &Sum, step: i64, ty: Type| {
        let first = start.front.sum(code, first, ty);
        let past = code.advanced(first, done, step);
        code.with_constant(Op::Add, past, step.wrapping_neg())
    };
    let mut goes_on = code.cmp(Cond::Ne, done, start.turns);
    if count.step.abs() > 1 || count.reaches_bound() {
        let (last, bound) = (
            in_last_turn(&mut code, &count.moving, count.step, count.ty),
            start.front.sum(&mut code, &count.bound, count.ty),
        );
        let is_short = code.cmp(count.cond, last, bound);
        goes_on = code.binary(Op::Or, goes_on, is_short);
    }
    let exit = code.func.add_block();
    let edges = [rest, code.func.new_edge(exit, &[])];
    code.branch(block, goes_on, edges);
    let Edge { to, args, .. } = code.func[count.exit];
    let mut args = code.func.lists[args.range()].to_vec();
    for &(value, home, outcome) in outcomes {
        let last = match outcome {
            Outcome::Passed(nth) => params[nth],
            Outcome::Linear(it) => {
                let ty = code.func.ty(value);
                in_last_turn(&mut code, &it.first, it.step.constant, ty)
            }
        };
        args.iter_mut().filter(|arg| **arg == value).for_each(|arg| *arg = last);
        duplicator.redefine((value, home), (last, exit));
    }
    let edge = code.func.new_edge(to, &args);
    code.jump(exit, edge);
}
