//! Unroll: writes out every turn of a small inner loop whose counter runs between constants.
//!
//! The turns are copied in front of the loop with their tests in place, so a wrong count could only
//! cost space. The next `simplify` decides the tests, and the loop itself is then never reached.

use ir::{Block, Editor, Func, Inst, Op, compare};

use crate::Level;
use crate::duplicate::Duplicator;
use crate::graph::Graph;
use crate::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};

pub fn unroll(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, duplicator, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    let (max_turns, max_size) = if context.options.level == Level::O3 { (32, 600) } else { (16, 200) };
    duplicator.start();
    // Backward, so that the copies of one loop's exits lead to the copies of the next loop.
    for &header in graph.cfg.order.iter().rev() {
        if natural.find(func, graph, header) && is_plain(func, graph, natural) {
            let limit = max_turns.min(max_size / natural.size);
            let tests = natural.blocks.iter().filter(|&&block| natural.always_passes(graph, block));
            if let Some(turns) = tests.filter_map(|&block| count_turns(func, natural, block, limit)).min() {
                peel(func, natural, duplicator, turns);
            }
        }
    }
    duplicator.repair(func, context, graph)
}

fn is_plain(func: &Func, graph: &Graph, natural: &NaturalLoop) -> bool {
    let mut values = natural.blocks.iter().flat_map(|&block| func.body(block));
    (natural.entries.len(), natural.latches.len()) == (1, 1)
        && !natural.blocks[1..].iter().any(|&block| graph.is_cycle_head(block))
        && !values.any(|&value| matches!(func[value].op, Op::Call | Op::Asm))
}

/// In which turn the branch that ends `block` leaves the loop, if that is known and within `limit`.
fn count_turns(func: &Func, natural: &NaturalLoop, block: Block, limit: usize) -> Option<usize> {
    let branch = Some(func.exit(block)).filter(|inst| inst.op == Op::Branch)?;
    let leaves_when = func.out_edges(block).iter().position(|edge| !natural.contains(edge.to))? == 0;
    let (condition, test) = (branch.args[0], func[branch.args[0]]);
    let (tested, cond, bound) = match test.op {
        Op::Cmp => (test.args[0], test.cond(), Some(func[test.args[1]]).filter(|it| it.op == Op::Const)?),
        _ => (condition, ir::Cond::Ne, Inst::nullary(Op::Const, test.ty)),
    };
    let params = func.params(natural.header());
    let (nth, step) = (0..params.len()).find_map(|nth| {
        let (next, step) = natural.increment(func, nth)?;
        (tested == next || tested == params[nth]).then_some((nth, step))
    })?;
    let first = func.as_const(func.args(&func[natural.entries[0]])[nth])?;
    (1..=limit).find(|&turn| {
        let steps = turn as i64 - i64::from(tested == params[nth]);
        let bits = first.wrapping_add_signed(steps.wrapping_mul(step));
        compare(cond, &Inst::constant(bound.ty, bits), &bound) == leaves_when
    })
}

fn peel(func: &mut Editor, natural: &NaturalLoop, duplicator: &mut Duplicator, turns: usize) {
    let mut entry = natural.entries[0];
    for _ in 0..turns {
        duplicator.next_group();
        let (first_block, first_edge) = (func.blocks.len(), func.edges.len());
        for &block in &natural.blocks {
            duplicator.copy(func, block);
        }
        func.redirect(entry, Block::new(first_block));
        for edge in (first_edge..func.edges.len()).map(ir::EdgeId::new) {
            match natural.blocks.iter().position(|&block| block == func[edge].to) {
                Some(0) => entry = edge,
                Some(nth) => func.redirect(edge, Block::new(first_block + nth)),
                None => {}
            }
        }
    }
}
