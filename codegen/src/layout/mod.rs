//! Orders the blocks so that likely edges fall through, loops stay together and cold code is last.
//!
//! Grows one trace at a time. A block waits for its predecessors, unless nearly all of its runs
//! come by one edge. Blocks left empty by allocation are skipped. Linear in edges. A function with a profile's
//! counts is left to `chains`.

mod chains;

use ir::{Block, EdgeId, Func, Op, refill};

use crate::Flow;

/// A block follows an edge that carries this much of its runs, without waiting for the others.
const DOMINANT_SHARE: f32 = 0.72;

#[derive(Default)]
pub struct Layout {
    pub order: Vec<Block>,
    /// Where a jump to each block really goes.
    destinations: Vec<Block>,
    is_placed: Vec<bool>,
    /// How many forward edges from warm blocks are yet to be placed.
    waiting: Vec<u32>,
    /// Blocks that may be placed, by loop depth.
    ready: Vec<Vec<Block>>,
    deepest: usize,
    chains: chains::Chains,
}

impl Layout {
    /// `is_empty` says whether a block that ends in a jump has no code, on its edge either.
    pub fn compute(&mut self, func: &Func, flow: &Flow, is_empty: impl Fn(Block, EdgeId) -> bool) {
        self.skip_empty_blocks(func, flow, is_empty);
        self.order.clear();
        if func.has_run() {
            return self.chains.order(func, flow, &self.destinations, &mut self.order);
        }
        refill(&mut self.is_placed, func.blocks.len(), false);
        refill(&mut self.waiting, func.blocks.len(), 0);
        for &block in flow.cfg.order.iter().filter(|&&block| !flow.frequencies.is_cold(block)) {
            for edge in func.out_edges(block).iter().filter(|edge| !flow.cfg.is_back_edge(block, edge.to)) {
                self.waiting[edge.to.index()] += 1;
            }
        }
        for &seed in flow.cfg.order.iter().filter(|&&block| !flow.frequencies.is_cold(block)) {
            let mut next = Some(seed).filter(|seed| !self.is_placed[seed.index()]);
            while let Some(block) = next {
                self.place(func, flow, block);
                next = self.best_successor(func, flow, block).or_else(|| self.pop_ready());
            }
        }
        self.order.extend(flow.cfg.order.iter().filter(|&&block| flow.frequencies.is_cold(block)));
        self.order.retain(|&block| self.destinations[block.index()] == block);
    }

    /// The block that a jump to `block` should name.
    #[inline]
    pub fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    fn skip_empty_blocks(&mut self, func: &Func, flow: &Flow, is_empty: impl Fn(Block, EdgeId) -> bool) {
        self.destinations.clear();
        self.destinations.extend((0..func.blocks.len()).map(Block::new));
        for &block in flow.cfg.order[1..].iter().rev() {
            let edge = EdgeId(func[block].edges.start);
            let jumps = func[block].edges.len == 1 && func[func.terminator(block)].op == Op::Jump;
            // A header is never skipped, so that an empty endless loop keeps one block.
            if jumps && is_empty(block, edge) && !flow.loops.is_header(block) {
                self.destinations[block.index()] = self.destination(func[edge].to);
            }
        }
    }

    fn place(&mut self, func: &Func, flow: &Flow, block: Block) {
        self.is_placed[block.index()] = true;
        self.order.push(block);
        for edge in func.out_edges(block).iter().rev().filter(|edge| !flow.cfg.is_back_edge(block, edge.to)) {
            self.waiting[edge.to.index()] -= 1;
            if self.waiting[edge.to.index()] == 0 && !flow.frequencies.is_cold(edge.to) {
                let depth = (flow.loops.depth(edge.to) - u32::from(flow.loops.is_header(edge.to))) as usize;
                self.ready.resize_with(self.ready.len().max(depth + 1), Vec::new);
                self.ready[depth].push(edge.to);
                self.deepest = self.deepest.max(depth);
            }
        }
    }

    fn best_successor(&self, func: &Func, flow: &Flow, block: Block) -> Option<Block> {
        let edges = func.out_edges(block);
        let is_latch = edges.iter().any(|edge| flow.cfg.is_back_edge(block, edge.to));
        let may_follow = |&edge: &EdgeId| {
            let to = func[edge].to;
            let is_due = self.waiting[to.index()] == 0
                || flow.frequencies.of_edge(block, edge) >= DOMINANT_SHARE * flow.frequencies.of(to);
            is_due
                && !self.is_placed[to.index()]
                && !flow.frequencies.is_cold(to)
                && (is_latch || !flow.loops.leaves(block, to))
        };
        // On a tie the source's order decides, which the numbers of values still show.
        let merit = |&edge: &EdgeId| {
            (flow.frequencies.probability(edge).to_bits(), !func.terminator(func[edge].to).0)
        };
        func.edge_ids(block).filter(may_follow).max_by_key(merit).map(|edge| func[edge].to)
    }

    fn pop_ready(&mut self) -> Option<Block> {
        loop {
            match self.ready.get_mut(self.deepest)?.pop() {
                Some(block) if !self.is_placed[block.index()] => return Some(block),
                Some(_) => {}
                None => self.deepest = self.deepest.checked_sub(1)?,
            }
        }
    }
}
