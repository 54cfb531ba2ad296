//! The nesting of a function's loops, by Havlak's method.
//!
//! A loop is named by its header, the target of its back edges. Needs the order and predecessors
//! of a [`Cfg`], but no dominators. Nearly linear in edges.
//!
//! Where a loop has a second way in, its list of blocks is good for estimates but not for proofs.

use crate::{Block, Cfg, refill};

#[derive(Clone, Copy)]
struct Place {
    /// The innermost loop around the block, not counting the one that it heads.
    parent: Block,
    depth: u32,
    is_header: bool,
}

#[derive(Default)]
pub struct Loops {
    /// Inner loops come before the loops around them.
    pub headers: Vec<Block>,
    places: Vec<Place>,
    /// Union-find: leads to the outermost loop found so far around each block.
    outermost: Vec<Block>,
    work: Vec<Block>,
}

impl Loops {
    pub fn compute(&mut self, cfg: &Cfg, block_count: usize) {
        let outside = Place { parent: Block::NONE, depth: 0, is_header: false };
        refill(&mut self.places, block_count, outside);
        self.headers.clear();
        if !cfg.has_cycle() {
            return;
        }
        self.outermost.clear();
        self.outermost.extend((0..block_count).map(Block::new));
        for &header in cfg.order.iter().rev() {
            let sources = cfg.preds(header).iter().rev().map(|pred| pred.block);
            self.work.extend(sources.take_while(|&from| cfg.is_back_edge(from, header)));
            if !self.work.is_empty() {
                self.collect_body(cfg, header);
            }
        }
        for &block in &cfg.order {
            let Place { parent, is_header, .. } = self.places[block.index()];
            let around = if parent == Block::NONE { 0 } else { self.depth(parent) };
            self.places[block.index()].depth = around + u32::from(is_header);
        }
    }

    fn collect_body(&mut self, cfg: &Cfg, header: Block) {
        while let Some(block) = self.work.pop() {
            let member = self.find_outermost(block);
            if member == header || !cfg.descends_from(member, header) {
                continue;
            }
            self.outermost[member.index()] = header;
            self.places[member.index()].parent = header;
            self.work.extend(cfg.preds(member).iter().map(|pred| pred.block));
        }
        self.places[header.index()].is_header = true;
        self.headers.push(header);
    }

    fn find_outermost(&mut self, mut block: Block) -> Block {
        while self.outermost[block.index()] != block {
            let further = self.outermost[self.outermost[block.index()].index()];
            self.outermost[block.index()] = further;
            block = further;
        }
        block
    }

    #[inline]
    pub fn is_header(&self, block: Block) -> bool {
        self.places[block.index()].is_header
    }

    /// The innermost loop that holds `block`, or `Block::NONE`.
    #[inline]
    pub fn innermost(&self, block: Block) -> Block {
        if self.is_header(block) { block } else { self.parent(block) }
    }

    /// The loop around the loop `header`, or `Block::NONE`.
    #[inline]
    pub fn parent(&self, header: Block) -> Block {
        self.places[header.index()].parent
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.places[block.index()].depth
    }

    /// Takes one step for each level of nesting between the two.
    #[inline]
    pub fn contains(&self, header: Block, block: Block) -> bool {
        let mut inner = self.innermost(block);
        while inner != Block::NONE && self.depth(inner) > self.depth(header) {
            inner = self.parent(inner);
        }
        inner == header
    }

    /// Whether an edge between these blocks leaves the innermost loop around `from`.
    #[inline]
    pub fn leaves(&self, from: Block, to: Block) -> bool {
        let around = self.innermost(from);
        let stays = around == to || self.depth(to) - u32::from(self.is_header(to)) >= self.depth(from);
        around != Block::NONE && !stays
    }
}
