//! Vectorize: puts loops that do many turns at once in front of an inner loop whose turns can be counted.
//!
//! ```text
//! guard: enough turns, and no overlap? --no------------------------------+
//!   main loop, of several of the widest vectors                          |
//!   tail loop, of one small vector                                       v
//! rest: are turns left? --yes--------------------------------> the original loop
//! ```
//!
//! The original loop stays as it is, and does whatever the others cannot. So they need be right only where the guard
//! lets them run. They do all the loads of their turns before any store. In the heap they run only if the guard has
//! found every access in bounds, and they leave to the original loop a turn that may trap for another reason.
//!
//! Runs after `hoist` and `carry`. Float results stay exact, unless the options allow another order.

mod body;
mod conflicts;
mod guard;
mod plan;
mod reduction;
mod stage;
mod streams;

use ir::{Block, Editor, Func, Kind, Op};

use crate::analysis::dependence::Dependences;
use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};
use crate::vector::node::Nodes;
use streams::Memory;

const MAX_SIZE: usize = 400;
/// A parameter of the header has a bit in a word.
const MAX_PARAMS: usize = 32;

/// What is known of the loop beside its instructions.
#[derive(Clone, Copy)]
struct Site<'a> {
    context: &'a Context<'a>,
    graph: &'a Graph,
    natural: &'a NaturalLoop,
    evolution: &'a crate::analysis::evolution::Evolution,
}

pub fn vectorize(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, evolution, duplicator, .. } = optimizer;
    let Some(bytes) = context.vector_bytes().filter(|_| context.options.vectorizing.loops) else {
        return false;
    };
    if func.attributes.strict_float || func.attributes.compares_quietly || !natural.start(func, graph) {
        return false;
    }
    duplicator.start();
    let (mut changed, mut is_prepared) = (false, false);
    // Backward, so that a new edge out of one loop leads to the guard of the next.
    for at in (0..graph.cycles.all.len()).rev() {
        let cycle = graph.cycles.all[at];
        if !cycle.is_innermost || !natural.find(func, graph, cycle) || !is_candidate(func, natural) {
            continue;
        }
        evolution.compute(func, natural);
        let Some(mut memory) = Memory::find(func, Site { context, graph, natural, evolution }) else {
            continue;
        };
        if !std::mem::replace(&mut is_prepared, true) {
            graph.need_uses(func);
            aliasing.compute(func, &graph.cfg);
        }
        memory.find_meetings(&Dependences { func, facts: context.facts, aliasing, natural, evolution });
        let (site, first_new) = (Site { context, graph, natural, evolution }, func.blocks.len());
        let mut nodes = Nodes::new(func, context, true);
        let plan = plan::Plan::make(&mut nodes, site, memory, bytes);
        if plan.and_then(|plan| guard::write(&mut nodes, site, &plan, duplicator)).is_some() {
            count_uses_from(func, graph, first_new);
            changed = true;
        }
    }
    duplicator.repair(func, context, graph);
    changed
}

/// Whether a loop of `func` stands a chance, at a glance.
pub fn has_candidate(func: &Func, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, .. } = optimizer;
    graph.forget();
    natural.start(func, graph)
        && graph.cycles.innermost().any(|cycle| {
            natural.find(func, graph, cycle) && is_candidate(func, natural) && {
                evolution.compute(func, natural);
                evolution.count(func, natural, natural.latches[0].block, &mut Vec::new()).is_some()
            }
        })
}

fn is_candidate(func: &Func, natural: &NaturalLoop) -> bool {
    let is_plain = |value: ir::Value| match func[value].op {
        Op::Load | Op::Store => !func[value].mem().is_volatile(),
        Op::TrapIf | Op::Jump | Op::Branch => true,
        op => op.kind() == Kind::Pure && op != Op::Scoped,
    };
    natural.latches.len() == 1
        && natural.size <= MAX_SIZE
        && func.params(natural.header()).len() <= MAX_PARAMS
        && natural.values(func).all(is_plain)
}

/// The new code may use values of an earlier loop that nothing outside it used so far.
fn count_uses_from(func: &Func, graph: &mut Graph, first_block: usize) {
    for block in (first_block..func.blocks.len()).map(Block::new) {
        func.for_each_use(block, |value| {
            graph.uses.get_mut(value.index()).into_iter().for_each(|uses| *uses += 1)
        });
    }
}
