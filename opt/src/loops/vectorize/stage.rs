//! Writes one vector loop, which runs while enough turns are left.
//!
//! It starts in a block that is passed the header's parameters and the number of those turns, and ends by passing the
//! same to another. Counters are not kept up to date on the way, since they follow from that number.

use ir::{Block, Cond, Editor, Op, Type, Value};

use super::guard::Start;
use super::plan::{Plan, Role, Stage};
use crate::code::Code;
use crate::vector::cost;
use crate::vector::node::Nodes;
use crate::vector::write::Writer;

/// The weights of going round again, and of leaving.
const GOES_ON: [u32; 2] = [8, 1];

pub fn add_entry(func: &mut Editor, header: Block, pointer: Type) -> Block {
    let block = func.add_block_like(header);
    func.push_param(block, pointer);
    block
}

/// A parameter of the loop: what it starts with, and what the next round gets.
#[derive(Clone, Copy)]
struct Variable {
    param: Value,
    first: Value,
    next: Value,
}

/// One round of the loop.
struct Round<'a, 'b> {
    writer: Writer<'a, 'b>,
    plan: &'a Plan,
    /// The header's parameters as the loop starts, and after a round for those that delay.
    state: Vec<Value>,
    /// The vectors in which the folds gather.
    gathered: Vec<Variable>,
    /// Whether the round must be left to the original loop, and how many instructions come before that is known.
    escape: Option<(Value, usize)>,
}

/// Gives the block that follows, unless the loop cannot be written or does not pay.
pub fn write(nodes: &mut Nodes, plan: &Plan, start: &Start, stage: Stage, entry: Block, model: Value) -> Option<Block> {
    let mut state = nodes.func.params(entry).to_vec();
    let (left, [setup, head]) = (state.pop()?, [(); 2].map(|()| nodes.func.add_block()));
    let (prelude, params, pointers) = prepare(Code::new(nodes.func, model), plan, start, stage, &state, left);
    let mut writer = Writer::new(nodes, stage.shape, model);
    (writer.block, writer.params, writer.before) = (head, params, prelude);
    let mut variables = Vec::new();
    for (number, first) in pointers.into_iter().enumerate() {
        let is_fixed = writer.nodes.streams[number].step == 0;
        let param = if is_fixed { first } else { writer.param(writer.nodes.func.ty(first)) };
        writer.nodes.streams[number].pointer = param;
        let step = writer.nodes.streams[number].step * i64::from(stage.turns());
        variables.extend((!is_fixed).then_some((param, first, step)));
    }
    variables.push((writer.param(writer.nodes.func.ty(left)), left, -i64::from(stage.turns())));
    let mut round = Round { writer, plan, state, gathered: Vec::new(), escape: None };
    round.write(stage)?;
    let overhead = cost::BRANCH + variables.len() as u32 / 2;
    (9 * (round.writer.cost + overhead) < 8 * plan.scalar_cost * stage.turns()).then_some(())?;
    Some(round.close(stage, [entry, setup, head], &variables, model))
}

/// The turn, counted from a round's first, whose addresses the pointers hold. The heap has no negative offsets.
fn lowest_turn(stage: Stage, step: i64) -> i64 {
    if step < 0 { i64::from(stage.turns()) - 1 } else { 0 }
}

/// The code that comes before the loop, the header's parameters there with their steps, and the streams' pointers.
fn prepare(
    mut code: Code,
    plan: &Plan,
    start: &Start,
    stage: Stage,
    state: &[Value],
    left: Value,
) -> (Vec<Value>, Vec<(Value, i64)>, Vec<Value>) {
    let done = code.binary(Op::Sub, start.turns, left);
    let param = |(nth, role): (usize, &Role)| match *role {
        Role::Counter(step) => (start.front.counter(&mut code, nth, step, done), step),
        _ => (state[nth], 0),
    };
    let params = plan.roles.iter().enumerate().map(param).collect();
    let pointer = |(&first, stream): (&Value, &crate::vector::node::Stream)| {
        let here = code.advanced(first, done, stream.step);
        code.with_constant(Op::Add, here, lowest_turn(stage, stream.step) * stream.step)
    };
    let pointers = start.pointers.iter().zip(&plan.memory.streams).map(pointer).collect();
    (code.values, params, pointers)
}

impl Round<'_, '_> {
    fn write(&mut self, stage: Stage) -> Option<()> {
        self.writer.origins = self.plan.memory.streams.iter().map(|it| lowest_turn(stage, it.step)).collect();
        let mut terms: Vec<Option<Value>> = self.plan.folds().map(|_| None).collect();
        for _ in 0..stage.copies {
            self.write_copy(&mut terms)?;
            self.writer.advance();
        }
        for ((nth, fold), terms) in self.plan.folds().zip(terms) {
            let ty = self.writer.nodes.func.ty(terms?);
            let (first, param) = (self.writer.fold_start(fold, ty, self.state[nth]), self.writer.param(ty));
            self.gathered.push(Variable { param, first, next: self.writer.fold_together(fold, param, terms?) });
        }
        Some(())
    }

    fn write_copy(&mut self, terms: &mut [Option<Value>]) -> Option<()> {
        let (writer, plan) = (&mut self.writer, self.plan);
        if let Some(mask) = plan.escape {
            self.escape = Some((writer.any(mask)?, writer.inside.len()));
        }
        for ((_, fold), earlier) in plan.folds().zip(terms) {
            let more = writer.fold_terms(fold)?;
            *earlier = Some(earlier.map_or(more, |earlier| writer.fold_together(fold, earlier, more)));
        }
        let stored: Vec<_> = plan.groups.iter().map(|group| writer.stored(group)).collect::<Option<_>>()?;
        for (nth, _) in plan.roles.iter().enumerate().filter(|it| matches!(it.1, Role::Delays)) {
            self.state[nth] = writer.last_value(nth as u32)?;
        }
        writer.pass_on()?;
        let mut parts = plan.groups.iter().zip(stored).flat_map(|(group, parts)| parts.into_iter().map(move |it| (group, it)));
        parts.try_for_each(|(group, part)| writer.store(group, part))
    }

    /// Fills the blocks, and gives the one that follows. `counters` are parameters with their first values and steps.
    fn close(mut self, stage: Stage, [entry, setup, head]: [Block; 3], counters: &[(Value, Value, i64)], model: Value) -> Block {
        let (before, mut inside) = (std::mem::take(&mut self.writer.before), std::mem::take(&mut self.writer.inside));
        let passed = self.writer.passed.iter().map(|it| Variable { param: it.param, first: it.first, next: it.latest });
        let mut variables: Vec<Variable> = passed.chain(self.gathered.iter().copied()).collect();
        let after = self.writer.nodes.func.add_block();
        let results = self.results(after);
        let mut code = Code::new(self.writer.nodes.func, model);
        let next = code.func.add_block_like(entry);
        let (rounds, total) = (counters[counters.len() - 1], i64::from(stage.turns()));
        let has_enough = code.cmp_constant(Cond::GeU, rounds.1, total);
        let edges = [code.func.new_edge(setup, &[]), code.func.passing_edge(next, entry)];
        code.branch(entry, has_enough, edges);

        let mut block = head;
        if let Some((escapes, position)) = self.escape {
            block = code.func.add_block();
            code.values.extend(inside.drain(..position));
            let args: Vec<Value> = self.gathered.iter().map(|it| it.param).chain([rounds.0]).collect();
            let edges = [code.func.new_edge(after, &args), code.func.new_edge(block, &[])];
            code.branch(head, escapes, edges);
            code.func.weigh(head, ir::Hint::Unlikely.weights());
        }
        code.values = inside;
        for &(param, first, step) in counters {
            variables.push(Variable { param, first, next: code.with_constant(Op::Add, param, step) });
        }
        let left = variables[variables.len() - 1].next;
        variables.sort_by_key(|it| it.param);
        let (nexts, firsts): (Vec<Value>, Vec<Value>) = variables.iter().map(|it| (it.next, it.first)).unzip();
        let args: Vec<Value> = self.gathered.iter().map(|it| it.next).chain([left]).collect();
        let edges = [code.func.new_edge(head, &nexts), code.func.new_edge(after, &args)];
        if self.plan.runs_once(stage) {
            code.jump(block, edges[1]);
        } else {
            let goes_on = code.cmp_constant(Cond::GeU, left, total);
            code.branch(block, goes_on, edges);
            code.func.weigh(block, GOES_ON);
        }

        code.values = before;
        let edge = code.func.new_edge(head, &firsts);
        code.jump(setup, edge);
        self.state.push(code.func.push_param(after, code.func.ty(left)));
        code.values = results;
        let edge = code.func.new_edge(next, &self.state);
        code.jump(after, edge);
        next
    }

    /// The code of `after`, which is passed the gathered vectors and folds them into the state.
    fn results(&mut self, after: Block) -> Vec<Value> {
        self.writer.block = after;
        for ((nth, fold), gathered) in self.plan.folds().zip(&self.gathered) {
            let vector = self.writer.param(self.writer.nodes.func.ty(gathered.param));
            self.state[nth] = self.writer.fold_end(fold, vector, self.state[nth]);
        }
        [std::mem::take(&mut self.writer.before), std::mem::take(&mut self.writer.inside)].concat()
    }
}
