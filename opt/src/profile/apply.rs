//! Puts a profile's counts into a module, and lets each hot indirect call try its usual targets by direct calls.
//!
//! Needs the functions as [`instrument`](super::instrument()) saw them. Linear in the module.

use std::cmp::Reverse;

use ir::{Block, Cfg, Decls, Edge, Editor, Module, SigId, Sym, Value};
use rustc_hash::FxHashMap;

use super::file::{Profile, Site};
use super::points::Points;
use crate::Options;

const MAX_GUESSES: usize = 3;
/// A target is tried if it has one in this many of the calls that are left.
const RAREST_GUESS: u64 = 3;
/// About the instructions that a guess adds.
const GUESS_SIZE: u32 = 8;

/// What a profile has for a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Match {
    Counts,
    /// Only counts for another graph.
    Stale,
    Nothing,
}

/// The functions by their keys.
type Targets = FxHashMap<u64, (Sym, SigId)>;

/// Gives a match for each function.
pub fn apply(module: &mut Module, profile: &Profile, options: &Options) -> Vec<Match> {
    let Module { funcs, decls, .. } = module;
    let mut cfg = Cfg::default();
    let all_points: Vec<_> = funcs.iter().map(|func| Points::of(func, &mut cfg)).collect();
    let keyed = funcs.iter().zip(&all_points);
    let targets: Targets =
        keyed.map(|(func, points)| (points.key(&decls[func.sym].name), (func.sym, func.sig))).collect();
    let apply_to = |(func, points): (&mut ir::Func, &Points)| {
        let (name, func) = (&decls[func.sym].name, func.edit());
        let Some(counts) = profile.counts(name, points) else {
            return if profile.knows_name(name) { Match::Stale } else { Match::Nothing };
        };
        weigh(func, points, &counts.counters);
        if options.spends_on(func) && counts.sites.len() == points.indirect_calls.len() {
            // Backward, since a guess moves what follows the call to another block.
            for (&(block, call), site) in points.indirect_calls.iter().zip(&counts.sites).rev() {
                guess_targets(func, decls, block, call, site, &targets, options);
            }
        }
        Match::Counts
    };
    funcs.iter_mut().zip(&all_points).map(apply_to).collect()
}

/// What never ran keeps the odds that its source gives.
fn weigh(func: &mut Editor, points: &Points, mut counters: &[u64]) {
    let calls = counters.split_off_first().copied().unwrap_or(0);
    func.attributes_mut().calls = Some(calls);
    if calls == 0 {
        return;
    }
    for &block in &points.forks {
        let counts = counters.split_off(..func.out_edges(block).len()).unwrap_or_default();
        if counts.iter().any(|&count| count > 0) {
            func.weigh(block, Edge::weights_for(counts));
        }
    }
    mark_cold(func);
}

fn mark_cold(func: &mut Editor) {
    let (mut has_run, mut work) = (vec![false; func.blocks.len()], vec![Block::ENTRY]);
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut has_run[block.index()], true) {
            let taken = func.out_edges(block).iter().filter(|edge| edge.weight != Edge::NEVER);
            work.extend(taken.map(|edge| edge.to));
        }
    }
    (0..has_run.len()).filter(|&at| !has_run[at]).for_each(|at| func.set_cold(Block::new(at)));
}

fn guess_targets(
    func: &mut Editor,
    decls: &Decls,
    mut block: Block,
    mut call: Value,
    site: &Site,
    targets: &Targets,
    options: &Options,
) {
    let sig = func[call].sig();
    let fitting = |(key, &runs)| targets.get(key).filter(|it| it.1 == sig).map(|it| (Reverse(runs), it.0));
    let mut known: Vec<_> = site.targets.iter().filter_map(fitting).collect();
    known.sort_unstable();
    let mut left = site.runs;
    for &(Reverse(runs), sym) in known.iter().take(MAX_GUESSES) {
        if runs < left / RAREST_GUESS || !options.pays(runs as f32, GUESS_SIZE) {
            break;
        }
        left = left.saturating_sub(runs);
        let position = func.body(block).iter().rposition(|&it| it == call).expect("the block lists the call");
        let [test, other] = func.guess_callee(block, position, sym, &decls[sig].results);
        func.weigh(test, Edge::weights_for(&[runs, left]));
        if left == 0 {
            func.set_cold(other);
        }
        (block, call) = (other, func.body(other)[0]);
    }
}
