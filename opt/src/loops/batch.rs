//! Batch: lets a small inner loop do several turns for each test of its counter.
//!
//! A loop of copies goes in front, and leaves the original at least one turn. The loop has no other way out, so nothing
//! after it sees the copies.

use ir::{Block, Cond, EdgeId, Editor, Func, Op};

use super::front::Front;
use crate::analysis::evolution::{Count, Counter};
use crate::analysis::natural::NaturalLoop;
use crate::code::Code;
use crate::duplicate::Duplicator;
use crate::pipeline::{Context, Optimizer};

/// The most instructions in all the copies together.
const MAX_SIZE: usize = 48;
const MAX_COPIES: usize = 4;
/// A loop whose weights promise no more turns than this is left alone.
pub const FEW_TURNS: u32 = 8;
const ENOUGH_TURNS: [u32; 2] = [3, 1];

pub fn batch(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, duplicator, .. } = optimizer;
    if !context.costs().batches_turns || func.attributes.stays_compact || !natural.start(func, graph) {
        return false;
    }
    duplicator.start();
    let pointer = context.decls.target.pointer();
    // Backward, so that the copies of one loop's exits lead to the front of the next loop.
    for cycle in graph.cycles.innermost().rev() {
        if !natural.find(func, graph, cycle) || !is_candidate(func, natural) {
            continue;
        }
        evolution.compute(func, natural);
        let mut assumptions = Vec::new();
        let count = evolution.count(func, natural, natural.latches[0].block, &mut assumptions);
        let is_tested = |counter: &&Counter| {
            count.is_some_and(|it| it.ty == func.ty(counter.param) && it.step == counter.step)
        };
        if let (Some(count), Some(counter), true) =
            (count, evolution.counters.iter().find(is_tested), assumptions.is_empty())
        {
            let (front, copies) =
                (Front::new(func, natural, pointer), 1 << (MAX_SIZE / natural.size).min(MAX_COPIES).ilog2());
            write(func, natural, duplicator, &front, (&count, counter), copies);
            front.open(func, natural);
        }
    }
    duplicator.repair(func, context, graph)
}

fn is_candidate(func: &Func, natural: &NaturalLoop) -> bool {
    let [latch] = natural.latches[..] else { return false };
    let weights = func.out_edges(latch.block).iter().map(|edge| u64::from(edge.weight));
    let is_short = func.is_weighted(latch.block)
        && weights.sum::<u64>() * u64::from(FEW_TURNS)
            >= u64::from(func[latch.edge].weight) * u64::from(FEW_TURNS + 1);
    let exits = natural
        .blocks
        .iter()
        .flat_map(|&block| func.out_edges(block))
        .filter(|edge| !natural.contains(edge.to));
    2 * natural.size <= MAX_SIZE
        && !is_short
        && exits.count() == 1
        && natural
            .values(func)
            .all(|it| !matches!(func[it].op, Op::Call | Op::Asm) && !func.ty(it).is_vector())
}

fn write(
    func: &mut Editor,
    natural: &NaturalLoop,
    duplicator: &mut Duplicator,
    front: &Front,
    (count, counter): (&Count, &Counter),
    copies: usize,
) {
    let (latch, setup) = (natural.latches[0], func.add_block());
    let mut code = Code::new(func, func.terminator(latch.block));
    let (turns, is_valid) = front.turns(&mut code, count);
    let has_enough = code.cmp_constant(Cond::GtU, turns, copies as i64);
    let goes_ahead = is_valid.map_or(has_enough, |is_valid| code.binary(Op::And, has_enough, is_valid));
    let edges = [code.func.new_edge(setup, &[]), front.edge(code.func)];
    code.branch(front.block, goes_ahead, edges);
    code.func.weigh(front.block, ENOUGH_TURNS);

    let all_but_last = code.with_constant(Op::Add, turns, -1);
    let batched = code.with_constant(Op::And, all_but_last, -(copies as i64));
    let end = front.counter(&mut code, counter.nth, counter.step, batched);
    let edge = front.edge(code.func);
    code.jump(setup, edge);

    let (mut entry, mut first, mut last) = (code.func.edge(setup, 0), None, latch.block);
    let nth = latch.edge.0 - code.func.edge(latch.block, 0).0;
    for _ in 0..copies {
        let blocks = duplicator.copy_loop(code.func, natural);
        last = Block::new(blocks.end - 1);
        code.func.redirect(entry, Block::new(blocks.start));
        first.get_or_insert(Block::new(blocks.start));
        entry = code.func.edge(last, nth);
        code.func.jump_along(last, entry);
    }
    close(code, last, entry, first.unwrap_or(front.header), (counter.nth, end));
    let weights = if nth == 0 { [copies as u32 / 2, 1] } else { [1, copies as u32 / 2] };
    func.weigh(latch.block, weights);
}

/// Lets the last copy go back to the first until the counter is at its end, and then on to the original.
fn close(mut code: Code, last: Block, onward: EdgeId, first: Block, (nth, end): (usize, ir::Value)) {
    let goes_on = code.cmp(Cond::Ne, code.func.args(&code.func[onward])[nth], end);
    code.append_to(last);
    let edges = [ir::Edge { to: first, ..code.func.copy_edge(onward) }, code.func[onward]];
    code.func.set_exit(last, ir::Inst::unary(Op::Branch, ir::Type::Void, goes_on), &edges);
}
