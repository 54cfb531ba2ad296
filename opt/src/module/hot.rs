//! Hot: inlines at the calls that a profile shows to be worth it, and puts the hottest functions first.
//!
//! It follows the ordinary inliner, whose results it copies from the top down: the calls within a copy are judged in
//! the next round, by how often they run in that place. So cycles of calls need no order, and each function is a job
//! of its own.

use std::cmp::Reverse;

use ir::{Copier, Editor, Func, Module, Value};

use super::inline::{self, Callees, MAX_FRAME_GROWTH, Site};
use crate::analysis::graph::Graph;
use crate::pipeline::Context;

/// How deep the copies may nest.
pub const ROUNDS: usize = 5;
/// Sizes are as `size_of` counts.
const MAX_CALLEE: u32 = 600;
/// A caller may grow by this much, and by its own size.
const BASE_GROWTH: u32 = 2000;

/// What a caller can still take.
pub struct Room {
    growth: u32,
    frame: u32,
}

impl Room {
    pub fn new(size: u32) -> Room {
        Room { growth: BASE_GROWTH + size, frame: MAX_FRAME_GROWTH }
    }
}

/// One round. Says whether it inlined anything.
pub fn inline_hot(
    func: &mut Editor,
    room: &mut Room,
    callees: &Callees,
    context: &Context,
    graph: &mut Graph,
    copier: &mut Copier,
) -> bool {
    let mut chosen = choose(func, room, callees, context, graph);
    chosen.sort_unstable();
    let is_chosen = |_: &Func, site: &Site| chosen.binary_search(&site.call).is_ok();
    !chosen.is_empty() && inline::replace_calls(func, callees, context, graph, copier, is_chosen).changed
}

/// The calls that save the most for their size come first.
fn choose(
    func: &Func,
    room: &mut Room,
    callees: &Callees,
    context: &Context,
    graph: &mut Graph,
) -> Vec<Value> {
    graph.need_frequencies(func);
    let calls = func.attributes.calls.unwrap_or(0) as f32;
    let blocks = graph.cfg.order.iter();
    let sites = blocks.flat_map(|&block| func.body(block).iter().map(move |&call| (block, call)));
    let mut sites: Vec<Site> =
        sites.filter_map(|(block, call)| callees.site(func, graph, block, call)).collect();
    sites.retain(|site| {
        site.summary.size <= MAX_CALLEE
            && context.options.pays(calls * site.frequency, site.added(func))
            && site.body.sym != func.sym
            && inline::suits(func, site, context)
    });
    let merit = |site: &Site| site.frequency / (1 + site.added(func)) as f32;
    sites.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    sites.retain(|site| {
        let left = room.growth.checked_sub(site.added(func)).zip(room.frame.checked_sub(site.summary.frame));
        left.map(|(growth, frame)| *room = Room { growth, frame }).is_some()
    });
    sites.iter().map(|site| site.call).collect()
}

/// Functions that ran about as much stay in the order of the source. Those that never ran come last.
pub fn sort_by_heat(module: &mut Module) {
    let heat = |func: &Func| match func.attributes.calls {
        None => 1,
        Some(0) => 0,
        Some(calls) => {
            let edges = func.edges.iter().map(|edge| u64::from(edge.count()));
            1 + edges.fold(calls, u64::saturating_add).ilog2() / 4
        }
    };
    module.funcs.sort_by_cached_key(|func| Reverse(heat(func)));
}
