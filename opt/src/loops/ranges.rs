//! Ranges: decides the comparisons in a loop that follow from how its counters run, such as checks of bounds.
//!
//! A constant number of turns gives a range to all that is linear in them. Otherwise a counter passes a test in every
//! turn if it passes it on the way in and on the way back.

use ir::{Block, Cond, Editor, Func, Op, Value};

use crate::analysis::evolution::{Evolution, Exit};
use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
use crate::analysis::relation::{Bound, Range, Relation};
use crate::pipeline::{Context, Optimizer};

/// How many dominators above a loop its guard is looked for.
const MAX_CLIMB: usize = 6;

#[derive(Default)]
pub struct Scratch {
    /// What holds of the counters whenever the header starts.
    invariants: Vec<Relation>,
    decided: Vec<(Value, bool)>,
}

pub fn ranges(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, ranges: Scratch { invariants, decided }, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    decided.clear();
    for &cycle in &graph.cycles.all {
        if !natural.find(func, graph, cycle) {
            continue;
        }
        evolution.compute(func, natural);
        invariants.clear();
        for exit in evolution.exits(func, graph, natural) {
            let limit = by_induction(func, graph, cycle.header, &exit);
            let is_tested_first = limit.is_some() || exit.test.value == exit.counter.param;
            invariants.extend(limit.into_iter().chain(from_start(func, &exit).filter(|_| is_tested_first)));
        }
        let known =
            Known { func, natural, evolution, invariants, turns: evolution.most_turns(func, graph, natural) };
        let tests = natural
            .blocks
            .iter()
            .flat_map(|&block| func.body(block))
            .filter(|&&value| func[value].op == Op::Cmp);
        decided.extend(tests.filter_map(|&test| Some((test, known.decide(&Relation::of(func, test))?))));
    }
    for &(test, holds) in decided.iter() {
        let truth = func.constant(func.ty(test), holds.into());
        func.replace(test, truth);
    }
    if !decided.is_empty() {
        func.resolve_aliases(&graph.cfg.order);
    }
    !decided.is_empty()
}

/// A counter that is short of a bound before each single step cannot wrap, so it never comes back past its start.
fn from_start(func: &Func, exit: &Exit) -> Option<Relation> {
    let cond = match (exit.test.cond, exit.counter.step) {
        (Cond::LtS | Cond::LtU, 1) | (Cond::GtS | Cond::GtU, -1) => exit.test.cond.negated(),
        _ => return None,
    };
    Some(Relation::new(func, cond, exit.counter.param, exit.counter.start?))
}

fn by_induction(func: &Func, graph: &Graph, header: Block, exit: &Exit) -> Option<Relation> {
    let start = exit.counter.start.filter(|_| exit.test.value == exit.counter.next)?;
    let at_start = match (func.as_const(start), exit.test.bound) {
        (Some(bits), Bound::Value(bound)) => {
            Relation { value: bound, cond: exit.test.cond.swapped(), bound: Bound::Const(bits) }
        }
        _ => Relation { value: start, ..exit.test },
    };
    holds_before(func, graph, header, &at_start)
        .then_some(Relation { value: exit.counter.param, ..exit.test })
}

/// Whether a branch on the only way to the loop shows the relation.
fn holds_before(func: &Func, graph: &Graph, header: Block, relation: &Relation) -> bool {
    let upward =
        std::iter::successors(Some(header), |&block| (block != Block::ENTRY).then(|| graph.cfg.idom(block)));
    upward.take(MAX_CLIMB).any(|block| {
        let mut ways_in =
            graph.cfg.preds(block).iter().filter(|pred| !graph.cfg.dominates(block, pred.block));
        let (Some(way), None) = (ways_in.next(), ways_in.next()) else { return false };
        let branch = func.exit(way.block);
        let known = || Relation::of(func, branch.args[0]).when(way.edge == func.edge(way.block, 0));
        branch.op == Op::Branch && known().decides(relation, func.ty(relation.value)) == Some(true)
    })
}

struct Known<'a> {
    func: &'a Func,
    natural: &'a NaturalLoop,
    evolution: &'a Evolution,
    invariants: &'a [Relation],
    turns: Option<u64>,
}

impl Known<'_> {
    fn decide(&self, question: &Relation) -> Option<bool> {
        let ty = self.func.ty(question.value);
        let by_invariants =
            |question: &Relation| self.invariants.iter().find_map(|known| known.decides(question, ty));
        by_invariants(question).or_else(|| self.by_turns(question)).or_else(|| {
            // Between zero and a bound, the signed and the unsigned order agree.
            let is_natural =
                by_invariants(&Relation { cond: Cond::GeS, bound: Bound::Const(0), ..*question })?;
            let is_below = by_invariants(&Relation { cond: Cond::LtS, ..*question })?;
            let below = Relation { cond: Cond::LtU, ..*question };
            below.decides(question, ty).filter(|_| is_natural && is_below)
        })
    }

    fn by_turns(&self, question: &Relation) -> Option<bool> {
        let (Bound::Const(bound), last, ty) = (question.bound, self.turns? - 1, self.func.ty(question.value))
        else {
            return None;
        };
        let linear = self.evolution.linear(self.func, self.natural, question.value)?;
        let (first, step) = (linear.first.known()?, linear.step.known()?);
        let span = step.unsigned_abs().checked_mul(last).filter(|&span| span < ty.mask())?;
        let low = (first as u64).wrapping_sub(if step < 0 { span } else { 0 }) & ty.mask();
        Range { low, span }.decides(question.cond, bound, ty)
    }
}
