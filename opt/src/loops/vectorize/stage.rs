//! Writes one vector loop, which runs while enough turns are left.
//!
//! It starts in a block that is passed the header's parameters and the number of turns that are done, and ends by passing the
//! same to another. Counters are not kept up to date on the way, since they follow from that number.

use ir::{Block, Cond, Editor, Op, Type, Value};

use super::guard::Start;
use super::plan::{Plan, Role};
use crate::code::Code;
use crate::vector::cost;
use crate::vector::node::Nodes;
use crate::vector::write::{Shape, Writer};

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
pub fn write(
    nodes: &mut Nodes,
    plan: &Plan,
    start: &Start,
    shape: Shape,
    entry: Block,
    model: Value,
) -> Option<Block> {
    let mut state = nodes.func.params(entry).to_vec();
    let (done, [setup, head]) = (state.pop()?, [(); 2].map(|()| nodes.func.add_block()));
    let mut code = Code::new(nodes.func, model);
    let params = params_after(&mut code, plan, start, &state, done);
    let bases: Vec<Value> =
        (0..start.pointers.len()).map(|stream| base(&mut code, plan, start, shape, stream, done)).collect();
    let prelude = code.values;
    let mut writer = Writer::new(nodes, shape, model);
    (writer.block, writer.params, writer.before) = (head, params, prelude);
    let (index, total) = (writer.param(start.front.pointer), i64::from(shape.turns));
    let mut variables = vec![(index, done, total)];
    for (number, base) in bases.into_iter().enumerate() {
        let step = plan.memory.streams[number].step;
        writer.nodes.streams[number].pointer = match step {
            0 => base,
            _ if plan.is_indexed(number) => writer.indexed(base, index, step),
            _ => {
                variables.push((writer.param(writer.nodes.func.ty(base)), base, step * total));
                variables[variables.len() - 1].0
            }
        };
    }
    let mut round = Round { writer, plan, state, gathered: Vec::new(), escape: None };
    round.write(shape)?;
    let overhead = cost::BRANCH + variables.len() as u32 / 2;
    (5 * (round.writer.cost + overhead) < 4 * plan.scalar_cost * shape.turns).then_some(())?;
    Some(round.close(shape, [entry, setup, head], (&variables, start.turns), model))
}

/// The turn, counted from a round's first, whose addresses the pointers hold. The heap has no negative offsets.
fn lowest_turn(shape: Shape, step: i64) -> i64 {
    if step < 0 { i64::from(shape.turns) - 1 } else { 0 }
}

/// The header's parameters after `done` turns, each with its step if it is a counter.
pub fn params_after(
    code: &mut Code,
    plan: &Plan,
    start: &Start,
    state: &[Value],
    done: Value,
) -> Vec<(Value, i64)> {
    let param = |(nth, role): (usize, &Role)| match *role {
        Role::Counter(step) => (start.front.counter(code, nth, step, done), step),
        _ => (state[nth], 0),
    };
    plan.roles.iter().enumerate().map(param).collect()
}

/// A stream's pointer as the loop starts, or what its index is added to.
fn base(code: &mut Code, plan: &Plan, start: &Start, shape: Shape, stream: usize, done: Value) -> Value {
    let (first, step) = (start.pointers[stream], plan.memory.streams[stream].step);
    let here = if plan.is_indexed(stream) { first } else { code.advanced(first, done, step) };
    code.with_constant(Op::Add, here, lowest_turn(shape, step) * step)
}

impl Round<'_, '_> {
    fn write(&mut self, shape: Shape) -> Option<()> {
        let (writer, plan) = (&mut self.writer, self.plan);
        writer.origins = plan.memory.streams.iter().map(|it| lowest_turn(shape, it.step)).collect();
        if let Some(mask) = plan.escape {
            self.escape = Some((writer.any(mask)?, writer.inside.len()));
        }
        for (nth, fold) in plan.folds() {
            let terms = writer.fold_terms(fold)?;
            let ty = writer.nodes.func.ty(terms);
            let (first, param) = (writer.fold_start(fold, ty, self.state[nth]), writer.param(ty));
            self.gathered.push(Variable { param, first, next: writer.fold_together(fold, param, terms) });
        }
        let stored: Vec<_> = plan.groups.iter().map(|group| writer.stored(group)).collect::<Option<_>>()?;
        for (nth, _) in plan.roles.iter().enumerate().filter(|it| matches!(it.1, Role::Delays)) {
            self.state[nth] = writer.last_value(nth as u32)?;
        }
        writer.pass_on()?;
        let mut parts = plan
            .groups
            .iter()
            .zip(stored)
            .flat_map(|(group, parts)| parts.into_iter().map(move |it| (group, it)));
        parts.try_for_each(|(group, part)| writer.store(group, part))
    }

    /// Fills the blocks, and gives the one that follows. `counters` are parameters with their first values and steps,
    /// and the first of them counts up toward `turns`.
    fn close(
        mut self,
        shape: Shape,
        [entry, setup, head]: [Block; 3],
        (counters, turns): (&[(Value, Value, i64)], Value),
        model: Value,
    ) -> Block {
        let (before, mut inside) =
            (std::mem::take(&mut self.writer.before), std::mem::take(&mut self.writer.inside));
        let passed = self.writer.passed.iter().map(|it| Variable {
            param: it.param,
            first: it.first,
            next: it.latest,
        });
        let mut variables: Vec<Variable> = passed.chain(self.gathered.iter().copied()).collect();
        let after = self.writer.nodes.func.add_block();
        let results = self.results(after);
        let mut code = Code::new(self.writer.nodes.func, model);
        let next = code.func.add_block_like(entry);
        let (rounds, total) = (counters[0], i64::from(shape.turns));
        let left = code.binary(Op::Sub, turns, rounds.1);
        let has_enough = code.cmp_constant(Cond::GeU, left, total);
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
        let done = variables[variables.len() - counters.len()].next;
        variables.sort_by_key(|it| it.param);
        let (nexts, firsts): (Vec<Value>, Vec<Value>) =
            variables.iter().map(|it| (it.next, it.first)).unzip();
        let args: Vec<Value> = self.gathered.iter().map(|it| it.next).chain([done]).collect();
        let edges = [code.func.new_edge(head, &nexts), code.func.new_edge(after, &args)];
        let back = code.func.constant(code.func.ty(turns), -total as u64);
        let last_start =
            code.func.add_for(model, ir::Inst::binary(Op::Add, code.func.ty(turns), turns, back));
        if self.plan.runs_once(shape) {
            code.jump(block, edges[1]);
        } else {
            let goes_on = code.cmp(Cond::LeU, done, last_start);
            code.branch(block, goes_on, edges);
            code.func.weigh(block, GOES_ON);
        }

        code.values = [before, vec![last_start]].concat();
        let edge = code.func.new_edge(head, &firsts);
        code.jump(setup, edge);
        self.state.push(code.func.push_param(after, code.func.ty(done)));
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
