//! Select: removes branches whose two sides are cheap enough to compute both.
//!
//! A diamond or triangle that only chooses integers, or a float's minimum or maximum, becomes
//! `Select` instructions, and two tests in a row of one value against constants become one test of
//! a range. A branch with a hint or a cold side is predictable, and stays.

use ir::{Block, Cond, Edge, EdgeId, FloatCond, Func, Hint, Inst, Op, Type, Value};

use crate::graph::{Graph, append, copy_list, edge_of, exit, jump_along, mask_of};
use crate::pipeline::{Context, Optimizer};
use crate::relation::{Bound, Range, Relation};

/// The most instructions that may replace a branch, the selections included.
const MAX_COST: usize = 5;
const MAX_SELECTS: usize = 3;

#[derive(Default)]
pub struct Scratch {
    moved: Vec<Value>,
}

pub fn select(func: &mut Func, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, select: Scratch { moved }, .. } = optimizer;
    graph.need_cfg(func);
    let mut changed = false;
    // Backward, so that an inner choice has become an arm by the time that the outer one is seen.
    for &block in graph.cfg.order.iter().rev() {
        let terminator = exit(func, block);
        if terminator.op == Op::Branch && terminator.hint() == Hint::None {
            changed |= [0, 1].into_iter().any(|side| join_tests(func, graph, block, side, moved).is_some());
            changed |= flatten(func, graph, block, moved).is_some();
        }
    }
    if changed {
        graph.edges_changed();
    }
    changed
}

/// Whether only one edge leads to `block`, and nothing says that it is rarely taken.
fn is_plain_side(func: &Func, graph: &Graph, block: Block) -> bool {
    graph.cfg.preds(block).len() == 1 && func[block].params.len == 0 && !func[block].cold
}

fn is_cheap(inst: &Inst) -> bool {
    use Op::*;
    let is_simple =
        matches!(inst.op, Add | Sub | And | Or | Xor | Shl | ShrS | ShrU | Rotl | Rotr | Cmp | Select);
    inst.ty.is_int() && (is_simple || matches!(inst.op, Sext8 | Sext16 | Sext | Zext | Wrap))
}

/// Follows `edge` through a block of cheap instructions, if there is one, and collects those.
fn through_arm(func: &Func, graph: &Graph, edge: EdgeId, moved: &mut Vec<Value>) -> EdgeId {
    let arm = func[edge].to;
    let work = &func.body(arm)[..func.body(arm).len() - 1];
    let is_arm = is_plain_side(func, graph, arm) && exit(func, arm).op == Op::Jump;
    if is_arm && work.len() < MAX_COST && work.iter().all(|&value| is_cheap(&func[value])) {
        moved.extend(work);
        return edge_of(func, arm, 0);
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

fn flatten(func: &mut Func, graph: &Graph, block: Block, moved: &mut Vec<Value>) -> Option<()> {
    moved.clear();
    let [first, second] = [0, 1].map(|nth| func[through_arm(func, graph, edge_of(func, block, nth), moved)]);
    if first.to != second.to {
        return None;
    }
    let choices = func.args(&first).iter().zip(func.args(&second)).filter(|(a, b)| a != b);
    let count = choices.clone().count();
    if count > MAX_SELECTS
        || moved.len() + count > MAX_COST
        || !choices
            .into_iter()
            .all(|(&a, &b)| func.ty(a).is_int() || is_extreme(func, exit(func, block).args[0], a, b))
    {
        return None;
    }
    let (condition, args) = (exit(func, block).args[0], copy_list(func, first.args));
    for (at, other) in args.range().zip(second.args.range()) {
        let (a, b) = (func.lists[at], func.lists[other]);
        if a != b {
            func.lists[at] =
                func.add(Inst { op: Op::Select, ty: func.ty(a), aux: 0, args: [condition, a, b] });
            moved.push(func.lists[at]);
        }
    }
    append(func, block, moved);
    let edge = edge_of(func, block, 0);
    func[edge] = Edge { to: first.to, args };
    jump_along(func, block, edge);
    Some(())
}

/// The tested value, and its range when the branch that ends `block` takes edge number `side`.
fn range_for(func: &Func, block: Block, side: u32) -> Option<(Value, Range)> {
    let Relation { value, cond, bound: Bound::Const(bound) } =
        Relation::of(func, exit(func, block).args[0]).when(side == 0)
    else {
        return None;
    };
    Some((value, Range::of(cond, bound, func.ty(value))?))
}

/// Joins the test of `block` with one that follows it, where both can leave for the same place as
/// the edge number `side` does.
fn join_tests(func: &mut Func, graph: &Graph, block: Block, side: u32, moved: &mut Vec<Value>) -> Option<()> {
    let (shared, next) = (func[edge_of(func, block, side)], func[edge_of(func, block, 1 - side)].to);
    let (second, body) = (exit(func, next), func.body(next));
    let only_tests =
        body.len() == 1 || body.len() == 2 && body[0] == second.args[0] && func[body[0]].op == Op::Cmp;
    if second.op != Op::Branch
        || second.hint() != Hint::None
        || !only_tests
        || !is_plain_side(func, graph, next)
    {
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
    let rest = mask_of(ty) - span - 1;
    let (low, span, leaves) =
        if rest < span { (low.wrapping_add(span + 1), rest, false) } else { (low, span, true) };
    let (shift, span) = (func.constant(ty, low.wrapping_neg()), func.constant(ty, span));
    let position = func.add(Inst::binary(Op::Add, ty, value, shift));
    let test = func.add(Inst::cmp(if leaves == (side == 0) { Cond::LeU } else { Cond::GtU }, position, span));
    moved.extend([position, test]);
    append(func, block, moved);
    let (terminator, onward) = (func.terminator(block), edge_of(func, block, 1 - side));
    func[terminator].args[0] = test;
    func[onward] = func[edge_of(func, next, 1 - next_side)];
    Some(())
}
