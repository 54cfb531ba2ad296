//! Unswitch: decides a branch that goes the same way in every turn of a small inner loop before the loop, and gives each
//! way a copy of the loop.

use ir::{Block, Editor, Func, Op, Value};

use super::front::Front;
use crate::Level;
use crate::analysis::natural::NaturalLoop;
use crate::code::Code;
use crate::duplicate::Duplicator;
use crate::pipeline::{Context, Optimizer};

pub fn unswitch(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, duplicator, .. } = optimizer;
    if func.attributes.stays_compact || !natural.start(func, graph) {
        return false;
    }
    let max_size = if context.options.level == Level::O3 { 200 } else { 50 };
    duplicator.start();
    // Backward, so that the copies of one loop's exits lead to the front of the next loop.
    for cycle in graph.cycles.innermost().rev() {
        if natural.find(func, graph, cycle)
            && natural.size <= max_size
            && !natural.values(func).any(|value| matches!(func[value].op, Op::Call | Op::Asm))
            && let Some(at) = natural.blocks.iter().position(|&block| is_fixed_branch(func, natural, block))
        {
            let front = Front::new(func, natural, context.decls.target.pointer());
            split(func, natural, duplicator, &front, at);
            front.open(func, natural);
        }
    }
    duplicator.repair(func, context, graph)
}

/// A comparison stays beside its branch, so it counts if its operands are fixed.
fn is_fixed_branch(func: &Func, natural: &NaturalLoop, block: Block) -> bool {
    let branch = func.exit(block);
    let is_fixed = |value: &Value| !natural.defines(*value);
    let compares_fixed =
        |test: Value| matches!(func[test].op, Op::Cmp | Op::FCmp) && func.operands(test).iter().all(is_fixed);
    branch.op == Op::Branch
        && !func[block].cold
        && (is_fixed(&branch.args[0]) || compares_fixed(branch.args[0]))
}

fn split(func: &mut Editor, natural: &NaturalLoop, duplicator: &mut Duplicator, front: &Front, at: usize) {
    let (block, copies) = (natural.blocks[at], duplicator.copy_loop(func, natural));
    let (twin_header, twin) = (Block::new(copies.start), Block::new(copies.start + at));
    for edge in copies.flat_map(|copy| func.edge_ids(Block::new(copy))).collect::<Vec<_>>() {
        if func[edge].to == front.header {
            func.redirect(edge, twin_header);
        }
    }
    let (test, weights) = (func.exit(block).args[0], [0, 1].map(|nth| func[func.edge(block, nth)].weight));
    let mut code = Code::new(func, test);
    let test = if natural.defines(test) { code.push(code.func[test]) } else { test };
    let edges = [front.edge(code.func), code.func.passing_edge(twin_header, front.block)];
    code.branch(front.block, test, edges);
    func.weigh(front.block, weights);
    func.jump_along(block, func.edge(block, 0));
    func.jump_along(twin, func.edge(twin, 1));
}
