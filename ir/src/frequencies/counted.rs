//! The frequencies of a function whose weights were counted in training.
//!
//! Only the ratios among a block's edges are trusted, since those survive inlining, copying and folding. A loop turns
//! as often as it takes for all that enters it to leave. One walk over the blocks for each level of nesting.

use super::{CEILING, Frequencies, Graph, TRIPS};
use crate::{Block, Edge, Func, Loops, refill};

/// How many runs an edge counts for that was never taken. Many such exits must not shorten a long loop.
const UNSEEN_RUNS: f32 = 1.0 / 1024.0;
/// A loop that lies deeper is taken to turn as often as any that nothing is known of.
const MAX_DEPTH: u32 = 16;
const FLOOR: f32 = 1e-12;
/// A block is cold if it runs in a smaller share of the calls, or of the turns of its loop.
const COLD_SHARE: f32 = 1.0 / 2048.0;
/// So is one that training ran less often than this, which is never.
const COLD_RUNS: f32 = 0.25;
const HOT_RUNS: f32 = 1000.0;

#[derive(Default)]
pub(super) struct Scratch {
    /// By header: the turns for each entry, and the share of one turn that leaves.
    trips: Vec<f32>,
    leaving: Vec<f32>,
    /// By block: the loop around it at the present depth.
    tops: Vec<Block>,
}

impl Frequencies {
    /// Whether a profile shows that the block runs often enough to be worth a few bytes.
    #[inline]
    pub fn is_hot(&self, func: &Func, block: Block) -> bool {
        func.attributes.calls.is_some_and(|calls| calls as f32 * self.of(block) >= HOT_RUNS)
    }

    pub(super) fn follow_counts(&mut self, graph: Graph, calls: u64) {
        let Graph { func, cfg, loops, .. } = graph;
        for &block in cfg.order.iter().filter(|&&block| func[block].edges.len > 1) {
            if func.is_weighted(block) {
                self.take_counts(func, block)
            } else {
                self.weigh_edges(graph, block)
            }
        }
        refill(&mut self.counted.trips, func.blocks.len(), TRIPS);
        refill(&mut self.counted.leaving, func.blocks.len(), 0.0);
        refill(&mut self.counted.tops, func.blocks.len(), Block::NONE);
        let deepest = loops.headers.iter().map(|&header| loops.depth(header)).max().unwrap_or(0);
        for depth in (0..=deepest.min(MAX_DEPTH)).rev() {
            self.spread(graph, depth);
            for header in loops.headers.iter().filter(|&&header| loops.depth(header) == depth) {
                self.counted.trips[header.index()] =
                    1.0 / self.counted.leaving[header.index()].clamp(FLOOR, 1.0);
            }
        }
        for &block in &cfg.order[1..] {
            let around = Some(loops.parent(block)).filter(|&it| it != Block::NONE).unwrap_or(Block::ENTRY);
            self.cold[block.index()] = self.is_cold(around)
                || self.of(block) < COLD_SHARE * self.of(around)
                || self.of(block) * (calls as f32) < COLD_RUNS;
        }
    }

    fn take_counts(&mut self, func: &Func, block: Block) {
        let runs = |edge: &Edge| (edge.count() as f32).max(UNSEEN_RUNS);
        let total: f32 = func.out_edges(block).iter().map(runs).sum();
        for edge in func.edge_ids(block) {
            self.probability[edge.index()] = runs(&func[edge]) / total;
        }
    }

    /// Follows one turn of each loop at `depth`, or at depth 0 one call. The deeper loops have their trips.
    fn spread(&mut self, Graph { func, cfg, loops, .. }: Graph, depth: u32) {
        let Frequencies { frequency, probability, counted: Scratch { trips, leaving, tops }, .. } = self;
        frequency.fill(0.0);
        frequency[Block::ENTRY.index()] = 1.0;
        for &block in cfg.order.iter().filter(|&&block| loops.depth(block) >= depth) {
            let (top, runs) = match (loops.is_header(block), loops.parent(block)) {
                (true, _) if loops.depth(block) == depth => (block, 1.0),
                (is_header, around) => (
                    if depth == 0 { Block::NONE } else { tops[around.index()] },
                    frequency[block.index()] * if is_header { trips[block.index()] } else { 1.0 },
                ),
            };
            (tops[block.index()], frequency[block.index()]) = (top, runs.clamp(FLOOR, CEILING));
            for edge in func.edge_ids(block) {
                let (to, share) = (func[edge].to, frequency[block.index()] * probability[edge.index()]);
                if top != Block::NONE && !loops.contains(top, to) {
                    leaving[top.index()] += share;
                } else if !cfg.is_back_edge(block, to) {
                    frequency[way_in(loops, block, to).index()] += share;
                }
            }
        }
    }
}

/// What enters a loop in its middle counts as entering at the header, or its further turns would be lost.
fn way_in(loops: &Loops, from: Block, mut to: Block) -> Block {
    while loops.parent(to) != Block::NONE && !loops.contains(loops.parent(to), from) {
        to = loops.parent(to);
    }
    to
}
