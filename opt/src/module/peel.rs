//! Peel: a `Switch` that mostly goes one way, by a profile, tests for that case before it jumps through its table.
//!
//! Follows `tables`, which needs a switch whole. Needs functions without garbage.

use ir::{Block, Cond, Edge, Editor, Func, Inst, Module, Op};

use crate::Options;

const MAX_TESTS: usize = 3;
/// A case is tested for if it has this share of the runs that are left.
const MIN_SHARE: f32 = 0.5;
/// About the instructions that a test adds.
const TEST_SIZE: u32 = 3;

pub fn peel(module: &mut Module, options: &Options) {
    let funcs = module.funcs.iter_mut().filter(|func| !func.tables.is_empty() && options.spends_on(func));
    for func in funcs.map(Func::edit) {
        for first in (0..func.blocks.len()).map(Block::new) {
            (0..MAX_TESTS).try_fold(first, |block, _| peel_hottest(func, block, options));
        }
    }
}

/// Gives the block that has the switch afterward.
fn peel_hottest(func: &mut Editor, block: Block, options: &Options) -> Option<Block> {
    let switch = Some(func.exit(block)).filter(|it| it.op == Op::Switch && func.is_weighted(block))?;
    let mut counts: Vec<u64> = func.out_edges(block).iter().map(|edge| edge.count().into()).collect();
    // The default is reached by a test anyway.
    let hottest = (1..counts.len()).max_by_key(|&nth| counts[nth])?;
    let (runs, others) = (std::mem::take(&mut counts[hottest]), counts.iter().sum::<u64>());
    let is_usual = runs as f32 >= MIN_SHARE * (runs + others) as f32 && options.pays(runs as f32, TEST_SIZE);
    let (low, span) = entries(func.table(&switch), hottest as u32).filter(|_| is_usual)?;
    let last = func.body(block).len() - 1;
    let (usual, terminator) = (func.copy_edge(func.edge(block, hottest as u32)), func.terminator(block));
    let (rest, body) = (func.split(block, last, &[]), func.begin_body());
    func.weigh(rest, Edge::weights_for(&counts));
    func.list_from(block, 0..last);
    let (mut index, ty) = (switch.args[0], func.ty(switch.args[0]));
    if span > 0 && low > 0 {
        let shift = func.constant(ty, low.wrapping_neg());
        index = func.emit(Inst::binary(Op::Add, ty, index, shift));
    }
    let (cond, bound) = if span == 0 { (Cond::Eq, low) } else { (Cond::LeU, span) };
    let bound = func.constant(ty, bound);
    let test = func.add_for(terminator, Inst::cmp(cond, index, bound));
    func.list(test);
    let other = func.new_edge(rest, &[]);
    func.end_with_branch(block, body, test, [usual, other]);
    func.weigh(block, Edge::weights_for(&[runs, others]));
    Some(rest)
}

/// The first entry that names the edge and the distance to the last, if there is no other between them.
fn entries(table: &[u32], edge: u32) -> Option<(u64, u64)> {
    let (first, last) = (table.iter().position(|&it| it == edge)?, table.iter().rposition(|&it| it == edge)?);
    table[first..last].iter().all(|&it| it == edge).then_some((first as u64, (last - first) as u64))
}
