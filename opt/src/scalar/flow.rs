//! Flow: tidies the graph. Skips blocks that only jump, drops branches that decide nothing, and
//! joins each block to its only successor where it is that one's only predecessor.
//!
//! Linear in blocks, edges and arguments.

use ir::{Block, Cond, Edge, Editor, Func, Op, Value, refill};

use crate::analysis::graph::Graph;
use crate::pipeline::{Context, Optimizer};

/// Skipping a block copies its arguments to every edge that led there. These bound the growth.
const MAX_EXTRA_ARGS: u32 = 4;
const MAX_PARAMS: usize = 16;

#[derive(Default)]
pub struct Scratch {
    /// Marks the blocks that can be skipped, and later those that were joined to another.
    marks: Vec<bool>,
    survivors: Vec<Block>,
}

pub fn flow(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, flow: scratch, .. } = optimizer;
    graph.need_uses(func);
    let shortened = shorten_edges(func, graph, &mut scratch.marks);
    graph.need_cfg(func);
    let joined = join_chains(func, graph, scratch);
    shortened || joined
}

/// Goes backward, so that an edge is led past a whole chain of empty blocks in one step.
fn shorten_edges(func: &mut Editor, graph: &Graph, can_skip: &mut Vec<bool>) -> bool {
    refill(can_skip, func.blocks.len(), false);
    let mut changed = false;
    for &block in graph.cfg.order.iter().rev() {
        let is_empty =
            func[block].insts.len == 1 && !graph.cfg.is_cycle_head(block) && keeps_params(func, graph, block);
        for edge in func.edge_ids(block) {
            if can_skip[func[edge].to.index()] && !marks_cold_path(func, block, func[edge].to) {
                func.skip_target(edge);
                changed = true;
            }
        }
        changed |= simplify_exit(func, block) || return_at_once(func, block);
        if is_empty && let (Op::Jump, [edge]) = (func.exit(block).op, func.out_edges(block)) {
            let is_small = edge.args.len <= func[block].params.len + MAX_EXTRA_ARGS;
            can_skip[block.index()] = is_small || graph.cfg.preds(block).len() == 1;
        }
    }
    changed
}

/// Whether only the empty block `skipped` says that the way there from `block` is rarely taken.
fn marks_cold_path(func: &Func, block: Block, skipped: Block) -> bool {
    func[skipped].cold && !func[block].cold && !func[func.out_edges(skipped)[0].to].cold
}

/// Whether the block's parameters are used only on its own edges.
fn keeps_params(func: &Func, graph: &Graph, block: Block) -> bool {
    let (params, edges) = (func.params(block), func.out_edges(block));
    let uses_here =
        |param| edges.iter().flat_map(|edge| func.args(edge)).filter(|&&arg| arg == param).count();
    params.len() <= MAX_PARAMS && params.iter().all(|&it| uses_here(it) == graph.uses[it.index()] as usize)
}

/// Turns a jump to a bare return into that return where it follows a call, to make a tail call.
fn return_at_once(func: &mut Editor, block: Block) -> bool {
    let (&[.., call, _], &[edge]) = (func.body(block), func.out_edges(block)) else { return false };
    let &[last] = func.body(edge.to) else { return false };
    let returns_result = func.operands(last).is_empty() || func.args(&edge) == [call];
    if func[call].op != Op::Call || func[last].op != Op::Return || !returns_result {
        return false;
    }
    func.return_at_once(block);
    true
}

fn simplify_exit(func: &mut Editor, block: Block) -> bool {
    let (inst, edges) = (func.exit(block), func.out_edges(block));
    if !matches!(inst.op, Op::Branch | Op::Switch) {
        return false;
    }
    let is_possible = |edge: &&Edge| func[func.body(edge.to)[0]].op != Op::Unreachable;
    let first = edges.iter().position(|edge| is_possible(&edge)).unwrap_or(0);
    let is_same = |edge: &Edge| edge.to == edges[first].to && func.args(edge) == func.args(&edges[first]);
    if edges.iter().filter(is_possible).all(is_same) {
        func.jump_along(block, func.edge(block, first as u32));
        return true;
    }
    let Some(condition) = negated_float_test(func, inst.args[0]).filter(|_| inst.op == Op::Branch) else {
        return false;
    };
    func.invert_branch(block, condition);
    true
}

/// An ordering of floats has no negation of its own, so only a branch can absorb one.
fn negated_float_test(func: &Func, condition: Value) -> Option<Value> {
    let test = &func[condition];
    let is_negation = test.op == Op::Cmp && test.cond() == Cond::Eq && func.as_const(test.args[1]) == Some(0);
    Some(test.args[0]).filter(|&inner| is_negation && func[inner].op == Op::FCmp)
}

fn join_chains(func: &mut Editor, graph: &Graph, scratch: &mut Scratch) -> bool {
    let Scratch { marks: is_joined, survivors } = scratch;
    refill(is_joined, func.blocks.len(), false);
    survivors.clear();
    let mut made_aliases = false;
    let follower = |func: &Func, block| match func.out_edges(block) {
        &[edge] if graph.cfg.preds(edge.to).len() == 1 => Some(edge),
        _ => None,
    };
    for &head in &graph.cfg.order {
        if is_joined[head.index()] {
            continue;
        }
        survivors.push(head);
        let (body, mut last) = (func.begin_body(), head);
        while let Some(edge) = follower(func, last) {
            func.list_from(last, 0..func.body(last).len() - 1);
            for nth in 0..func.params(edge.to).len() {
                func.replace(func.params(edge.to)[nth], func.args(&edge)[nth]);
                made_aliases = true;
            }
            last = edge.to;
            is_joined[last.index()] = true;
            if func[last].cold && head != Block::ENTRY {
                func.set_cold(head);
            }
        }
        if last != head {
            func.end_like(head, body, last);
        }
    }
    if made_aliases {
        func.resolve_aliases(survivors);
    }
    survivors.len() < graph.cfg.order.len()
}
