//! Jump threading: an edge on which a small block's test is already decided gets a copy of that
//! block without the test.
//!
//! The test may be decided by a constant argument, or by a branch just before. A block that only
//! tests a comparison passed to it is copied too, so that the comparison meets its branch. Heads of
//! loops are left alone, since a way past one would be a second way into the loop.

use ir::{Block, Cond, Editor, Func, Inst, Kind, Op, Pred, Value, compare, refill};

use crate::Level;
use crate::analysis::graph::Graph;
use crate::analysis::relation::{Bound, Relation};
use crate::pipeline::{Context, Optimizer};

/// How many blocks back a deciding branch is looked for.
const MAX_DISTANCE: usize = 4;
/// A block is copied for at most this many of its edges.
const MAX_COPIES: usize = 16;
/// At most this many blocks of a function are threaded. Repairing one's values may take a walk over
/// the whole function, so only a bound keeps the pass linear.
const MAX_BLOCKS: usize = 400;

#[derive(Default)]
pub struct Scratch {
    /// The copy of the current block that leaves by each of its edges.
    copies: Vec<Block>,
    decisions: Vec<(Pred, Option<u32>)>,
}

pub fn thread(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, duplicator, thread: Scratch { copies, decisions }, .. } = optimizer;
    let max_size = match context.options.level {
        Level::Os => 2,
        Level::O3 => 12,
        _ => 7,
    };
    graph.need_cfg(func);
    decisions.clear();
    let mut threaded = 0;
    for &block in &graph.cfg.order {
        let (preds, before) = (graph.cfg.preds(block), decisions.len());
        if threaded < MAX_BLOCKS
            && preds.len() > 1
            && can_copy(func, block, max_size)
            && !graph.cfg.is_cycle_head(block)
        {
            decisions.extend(preds.iter().filter_map(|&pred| match decide(func, graph, block, pred) {
                None => passes_comparison(func, block, pred).then_some((pred, None)),
                decided => Some((pred, decided)),
            }));
            threaded += usize::from(decisions.len() > before);
        }
    }
    duplicator.start();
    let (mut current, mut count) = (Block::NONE, 0);
    for &(pred, decided) in decisions.iter() {
        let block = func[pred.edge].to;
        if block != std::mem::replace(&mut current, block) {
            refill(copies, func.out_edges(block).len(), Block::NONE);
            count = 0;
        }
        let mut copy = decided.map_or(Block::NONE, |nth| copies[nth as usize]);
        if copy == Block::NONE && count < MAX_COPIES {
            count += 1;
            duplicator.next_group();
            copy = duplicator.copy(func, block);
            if let Some(nth) = decided {
                func.jump_along(copy, func.edge(copy, nth));
                copies[nth as usize] = copy;
            }
        }
        if copy != Block::NONE {
            func.redirect(pred.edge, copy);
        }
    }
    duplicator.repair(func, context, graph)
}

fn can_copy(func: &Func, block: Block, max_size: usize) -> bool {
    let is_plain = |inst: &Inst| inst.op.kind() != Kind::Effect || matches!(inst.op, Op::Store | Op::TrapIf);
    matches!(func.exit(block).op, Op::Branch | Op::Switch)
        && func.body(block).len() <= max_size
        && func.body(block).iter().all(|&value| is_plain(&func[value]))
}

/// What `value` is in `block` when that is entered from `pred`, unless the block computes it.
fn on_entry(func: &Func, block: Block, pred: Pred, value: Value) -> Option<Value> {
    if func[value].op == Op::Param && func[value].block() == block {
        let nth = func.params(block).iter().position(|&param| param == value)?;
        return Some(func.args(&func[pred.edge])[nth]);
    }
    (!func.body(block).contains(&value)).then_some(value)
}

/// The bits of `value` in `block`, where it is a constant argument or a simple function of one.
fn constant_on_entry(func: &Func, block: Block, pred: Pred, value: Value) -> Option<Inst> {
    if let Some(given) = on_entry(func, block, pred, value) {
        return Some(func[given]).filter(|inst| inst.op == Op::Const);
    }
    let mut inst = func[value];
    if !matches!(inst.op, Op::Add | Op::And | Op::Sext8 | Op::Sext16 | Op::Sext | Op::Zext | Op::Wrap) {
        return None;
    }
    inst.args[0] = on_entry(func, block, pred, inst.args[0])?;
    Some(Inst::constant(inst.ty, ir::evaluate(func, &inst)?))
}

/// The number of the edge by which `block` is left when it is entered from `pred`.
fn decide(func: &Func, graph: &Graph, block: Block, pred: Pred) -> Option<u32> {
    let terminator = func.exit(block);
    let (tested, constant) = (terminator.args[0], |value| constant_on_entry(func, block, pred, value));
    if let Some(known) = constant(tested) {
        return Some(func.edge_taken(&terminator, known.bits()));
    }
    let test = &func[tested];
    let [a, b, _] = test.args;
    let question = match on_entry(func, block, pred, tested) {
        _ if terminator.op == Op::Switch => return None,
        Some(given) => Relation::of(func, given),
        None if test.op != Op::Cmp => return None,
        None => match (constant(a), constant(b)) {
            (Some(a), Some(b)) => return Some(u32::from(!compare(test.cond(), &a, &b))),
            _ => Relation::new(
                func,
                test.cond(),
                on_entry(func, block, pred, a)?,
                on_entry(func, block, pred, b)?,
            ),
        },
    };
    decide_by_path(func, graph, pred, &question).map(|holds| u32::from(!holds))
}

fn decide_by_path(func: &Func, graph: &Graph, mut pred: Pred, question: &Relation) -> Option<bool> {
    if func[question.value].op == Op::SlotAddr && question.bound == Bound::Const(0) {
        return matches!(question.cond, Cond::Eq | Cond::Ne).then_some(question.cond == Cond::Ne);
    }
    for _ in 0..MAX_DISTANCE {
        let terminator = func.exit(pred.block);
        if terminator.op == Op::Branch {
            let known = Relation::of(func, terminator.args[0]).when(pred.edge == func.edge(pred.block, 0));
            if let Some(holds) = known.decides(question, func.ty(question.value)) {
                return Some(holds);
            }
        }
        let &[only] = graph.cfg.preds(pred.block) else { break };
        pred = only;
    }
    None
}

/// Whether `block` does nothing but branch on a comparison that `pred` passes as it jumps there.
fn passes_comparison(func: &Func, block: Block, pred: Pred) -> bool {
    let (terminator, size) = (func.exit(block), func.body(block).len());
    let test = Relation::of(func, terminator.args[0]);
    let is_bare = size == 1 + usize::from(test.value != terminator.args[0]) && test.bound == Bound::Const(0);
    let is_comparison = |given: Value| given != test.value && matches!(func[given].op, Op::Cmp | Op::FCmp);
    terminator.op == Op::Branch
        && is_bare
        && func.exit(pred.block).op == Op::Jump
        && on_entry(func, block, pred, test.value).is_some_and(is_comparison)
}
