//! Select: removes branches whose two sides are cheap enough to compute both.
//!
//! A diamond or triangle that only chooses integers, or floats by comparing floats, becomes
//! `Select` instructions, and two tests in a row of one value against constants become one test of
//! a range. A branch with lopsided weights or a cold side is predictable, and stays.

use ir::{Block, Cond, Edge, EdgeId, Editor, FloatCond, Func, Inst, Op, Type, Value};

use crate::analysis::graph::Graph;
use crate::analysis::relation::{Bound, Range, Relation};
use crate::pipeline::{Context, Optimizer};

/// The most instructions that may replace a branch, the selections included.
const MAX_COST: usize = 5;
const MAX_SELECTS: usize = 3;

#[derive(Default)]
pub struct Scratch {
    moved: Vec<Value>,
}

pub fn select(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, select: Scratch { moved }, .. } = optimizer;
    graph.need_cfg(func);
    let mut changed = false;
    // Backward, so that an inner choice has become an arm by the time that the outer one is seen.
    for &block in graph.cfg.order.iter().rev() {
        if func.exit(block).op == Op::Branch && !func.is_lopsided(block) {
            changed |= [0, 1].into_iter().any(|side| join_tests(func, graph, block, side, moved).is_some());
            changed |= flatten(func, graph, block, moved).is_some();
        }
    }
    changed
}

/// Whether only one edge leads to `block`, and nothing says that it is rarely taken.
fn is_plain_side(func: &Func, graph: &Graph, block: Block) -> bool {
    graph.cfg.preds(block).len() == 1 && func[block].params.len == 0 && !func[block].cold
}

/// A float sum counts only with a constant, since else it could raise the invalid flag.
fn is_cheap(func: &Func, inst: &Inst) -> bool {
    use Op::*;
    let is_simple =
        matches!(inst.op, Add | Sub | And | Or | Xor | Shl | ShrS | ShrU | Rotl | Rotr | Cmp | Select);
    is_simple && inst.ty.bytes() <= 8
        || matches!(inst.op, Sext8 | Sext16 | Sext | Zext | Wrap | Bitcast | FCmp | FNeg | FAbs)
        || matches!(inst.op, FAdd | FSub) && inst.ty != Type::F80 && func[inst.args[1]].op == Op::Const
}

/// Follows `edge` through a block of cheap instructions, if there is one, and collects those.
fn through_arm(func: &Func, graph: &Graph, edge: EdgeId, moved: &mut Vec<Value>) -> EdgeId {
    let arm = func[edge].to;
    let work = &func.body(arm)[..func.body(arm).len() - 1];
    let is_arm = is_plain_side(func, graph, arm) && func.exit(arm).op == Op::Jump;
    if is_arm && work.len() < MAX_COST && work.iter().all(|&value| is_cheap(func, &func[value])) {
        moved.extend(work);
        return func.edge(arm, 0);
    }
    edge
}

/// Whether choosing between `a` and `b` by `condition` gives the lesser or the greater float.
pub fn is_extreme(func: &Func, condition: Value, a: Value, b: Value) -> bool {
    let test = &func[condition];
    test.op == Op::FCmp
        && func.ty(a) != Type::F80
        && matches!(test.float_cond(), FloatCond::Lt | FloatCond::Gt)
        && (test.args[..2] == [a, b] || test.args[..2] == [b, a])
}

/// Whether `condition` compares floats of the type of `value`, and so gives a mask that can choose it.
fn compares_like(func: &Func, condition: Value, value: Value) -> bool {
    func[condition].op == Op::FCmp
        && !func.attributes.compares_quietly
        && func.ty(func[condition].args[0]) == func.ty(value)
        && func.ty(value) != Type::F80
}

fn flatten(func: &mut Editor, graph: &Graph, block: Block, moved: &mut Vec<Value>) -> Option<()> {
    moved.clear();
    let [first, second] = [0, 1].map(|nth| func[through_arm(func, graph, func.edge(block, nth), moved)]);
    if first.to != second.to {
        return None;
    }
    let choices = func.args(&first).iter().zip(func.args(&second)).filter(|(a, b)| a != b);
    let count = choices.clone().count();
    if count > MAX_SELECTS
        || moved.len() + count > MAX_COST
        || !choices
            .into_iter()
            .all(|(&a, _)| func.ty(a).is_int() || compares_like(func, func.exit(block).args[0], a))
    {
        return None;
    }
    let (condition, mut args) = (func.exit(block).args[0], func.args(&first).to_vec());
    for (nth, arg) in args.iter_mut().enumerate() {
        let other = func.args(&second)[nth];
        if *arg != other {
            *arg = func.add_for(
                func.terminator(block),
                Inst::ternary(Op::Select, func.ty(other), [condition, *arg, other]),
            );
            moved.push(*arg);
        }
    }
    func.append(block, moved);
    let (edge, joined) = (func.edge(block, 0), func.new_edge(first.to, &args));
    func.lead_like(edge, joined);
    func.jump_along(block, edge);
    Some(())
}

/// The tested value, and its range when the branch that ends `block` takes edge number `side`.
fn range_for(func: &Func, block: Block, side: u32) -> Option<(Value, Range)> {
    let Relation { value, cond, bound: Bound::Const(bound) } =
        Relation::of(func, func.exit(block).args[0]).when(side == 0)
    else {
        return None;
    };
    Some((value, Range::of(cond, bound, func.ty(value))?))
}

/// Joins the test of `block` with one that follows it, where both can leave for the same place as
/// the edge number `side` does.
fn join_tests(
    func: &mut Editor,
    graph: &Graph,
    block: Block,
    side: u32,
    moved: &mut Vec<Value>,
) -> Option<()> {
    let (shared, next) = (func[func.edge(block, side)], func[func.edge(block, 1 - side)].to);
    let (second, body) = (func.exit(next), func.body(next));
    let only_tests =
        body.len() == 1 || body.len() == 2 && body[0] == second.args[0] && func[body[0]].op == Op::Cmp;
    if second.op != Op::Branch || func.is_lopsided(next) || !only_tests || !is_plain_side(func, graph, next) {
        return None;
    }
    let is_shared = |edge: &Edge| edge.to == shared.to && func.args(edge) == func.args(&shared);
    let next_side = func.out_edges(next).iter().position(is_shared)? as u32;
    let ((value, first), (other, second)) =
        (range_for(func, block, side)?, range_for(func, next, next_side)?);
    let ty = func.ty(value);
    let Range { low, span } = first.joined(second, ty).filter(|_| value == other)?;
    moved.clear();
    moved.extend(&body[..body.len() - 1]);
    // Of the range and the rest, the smaller one is tested, since its bound is a small constant.
    let rest = ty.mask() - span - 1;
    let (low, span, leaves) =
        if rest < span { (low.wrapping_add(span + 1), rest, false) } else { (low, span, true) };
    let (shift, span) = (func.constant(ty, low.wrapping_neg()), func.constant(ty, span));
    let position = func.add(Inst::binary(Op::Add, ty, value, shift));
    let test = func.add(Inst::cmp(if leaves == (side == 0) { Cond::LeU } else { Cond::GtU }, position, span));
    moved.extend([position, test]);
    func.append(block, moved);
    let (terminator, onward) = (func.terminator(block), func.edge(block, 1 - side));
    func.set_operand(terminator, 0, test);
    func.lead_like(onward, func[func.edge(next, 1 - next_side)]);
    Some(())
}
