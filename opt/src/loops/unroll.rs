//! Unroll: writes out every turn of a small inner loop whose counter runs between constants.
//!
//! The turns are copied in front of the loop with their tests in place, so a wrong count could only
//! cost space. The next `simplify` decides the tests, and the loop itself is then never reached.

use ir::{Block, Editor, Func, Op};

use crate::Level;
use crate::analysis::natural::NaturalLoop;
use crate::duplicate::Duplicator;
use crate::pipeline::{Context, Optimizer};

pub fn unroll(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, duplicator, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    let (max_turns, max_size) = if context.options.level == Level::O3 { (32, 600) } else { (16, 200) };
    duplicator.start();
    // Backward, so that the copies of one loop's exits lead to the copies of the next loop.
    for cycle in graph.cycles.innermost().rev() {
        if natural.find(func, graph, cycle) && is_plain(func, natural) {
            let limit = max_turns.min(max_size / natural.size);
            evolution.compute(func, natural);
            if let Some(turns) =
                evolution.most_turns(func, graph, natural).filter(|&turns| turns <= limit as u64)
            {
                peel(func, natural, duplicator, turns as usize);
            }
        }
    }
    duplicator.repair(func, context, graph)
}

fn is_plain(func: &Func, natural: &NaturalLoop) -> bool {
    (natural.entries.len(), natural.latches.len()) == (1, 1)
        && !natural.values(func).any(|value| matches!(func[value].op, Op::Call | Op::Asm))
}

fn peel(func: &mut Editor, natural: &NaturalLoop, duplicator: &mut Duplicator, turns: usize) {
    let mut entry = natural.entries[0];
    for _ in 0..turns {
        let copies = duplicator.copy_loop(func, natural);
        func.redirect(entry, Block::new(copies.start));
        let mut edges = copies.flat_map(|copy| func.edge_ids(Block::new(copy)));
        entry = edges.find(|&edge| func[edge].to == natural.header()).expect("the copy has a latch");
    }
}
