//! The shape of a function's graph: block order, predecessors and dominators.
//!
//! Covers only the blocks that the entry reaches, and accepts irreducible graphs. Dominators are found
//! by one round of the iteration of Cooper, Harvey and Kennedy, and anew if the graph proves irreducible.
//! Storage is reused from call to call.

mod irreducible;
mod parcel;

use crate::{Block, Edge, EdgeId, Func, refill};
pub(crate) use parcel::Parcel;

const UNSEEN: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub struct Pred {
    pub block: Block,
    pub edge: EdgeId,
}

#[derive(Default)]
pub struct Cfg {
    /// Reverse postorder: a block comes after its predecessors, but for edges that close a cycle.
    pub order: Vec<Block>,
    rank: Vec<u32>,
    /// When the depth-first search first met each block.
    discovery: Vec<u32>,
    pred_starts: Vec<u32>,
    preds: Vec<Pred>,
    has_cycle: bool,
    /// By rank, as are the next three.
    idom: Vec<u32>,
    /// The merge whose search last passed each block, so that many exits to one merge climb once.
    climbed_for: Vec<u32>,
    /// A block dominates the `tree_size` blocks from its `tree_start` on, in tree preorder.
    tree_start: Vec<u32>,
    tree_size: Vec<u32>,
    /// Blocks to search, and blocks whose search is finished once they are popped.
    stack: Vec<(Block, bool)>,
    forest: irreducible::Forest,
}

impl Cfg {
    /// Finds the order and the predecessors.
    pub fn compute(&mut self, func: &Func) {
        self.search(func);
        self.collect_preds(func);
        self.idom.clear();
    }

    /// Also counts each block's predecessors, in `pred_starts`.
    ///
    /// Cold edges are followed last, so that a rare way into the middle of a loop does not decide
    /// which block is its header.
    fn search(&mut self, func: &Func) {
        refill(&mut self.discovery, func.blocks.len(), UNSEEN);
        refill(&mut self.pred_starts, func.blocks.len() + 1, 0);
        let (discovery, counts) = (&mut self.discovery[..], &mut self.pred_starts[..]);
        self.order.clear();
        let mut discovered = 0;
        self.stack.push((Block::ENTRY, false));
        while let Some((block, is_finished)) = self.stack.pop() {
            if is_finished {
                self.order.push(block);
            } else if discovery[block.index()] == UNSEEN {
                discovery[block.index()] = discovered;
                discovered += 1;
                self.stack.push((block, true));
                let mut cold_end = self.stack.len();
                for &Edge { to, .. } in func.out_edges(block) {
                    counts[to.index()] += 1;
                    let (is_new, top) = (discovery[to.index()] == UNSEEN, self.stack.len());
                    self.stack.push((to, false));
                    self.stack.truncate(top + usize::from(is_new));
                    if func[to].cold && is_new {
                        self.stack.swap(cold_end, top);
                        cold_end += 1;
                    }
                }
            }
        }
        self.order.reverse();
    }

    fn collect_preds(&mut self, func: &Func) {
        let starts = &mut self.pred_starts[..];
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        self.preds.resize(total as usize, Pred::default());
        refill(&mut self.rank, func.blocks.len(), UNSEEN);
        let (ranks, preds) = (&mut self.rank[..], &mut self.preds[..]);
        let mut has_cycle = false;
        for (rank, &block) in self.order.iter().enumerate().rev() {
            let first = func[block].edges.start as usize;
            for (nth, edge) in func.out_edges(block).iter().enumerate().rev() {
                has_cycle |= ranks[edge.to.index()] == UNSEEN;
                let start = &mut starts[edge.to.index()];
                *start -= 1;
                preds[*start as usize] = Pred { block, edge: EdgeId::new(first + nth) };
            }
            ranks[block.index()] = rank as u32;
        }
        self.has_cycle = has_cycle;
    }

    /// Adds dominators to what `compute` found, unless they are there already.
    pub fn compute_dominators(&mut self) {
        if !self.idom.is_empty() {
            return;
        }
        self.idom.resize(self.order.len(), UNSEEN);
        self.idom[0] = 0;
        self.find_forward_dominators();
        self.number_dominator_tree();
        if self.has_cycle && !self.is_reducible() {
            let mut forest = std::mem::take(&mut self.forest);
            for (block, dominator) in forest.dominators(self) {
                self.idom[self.rank[block.index()] as usize] = self.rank[dominator.index()];
            }
            self.forest = forest;
            self.number_dominator_tree();
        }
    }

    fn is_reducible(&self) -> bool {
        self.order.iter().all(|&block| {
            let latches =
                self.preds(block).iter().rev().take_while(|pred| self.is_back_edge(pred.block, block));
            latches.into_iter().all(|pred| self.dominates(block, pred.block))
        })
    }

    /// Ignores back edges, which is exact if each returns to a dominator.
    fn find_forward_dominators(&mut self) {
        refill(&mut self.climbed_for, self.order.len(), 0);
        for rank in 1..self.order.len() as u32 {
            let block = self.order[rank as usize].index();
            let mut common = UNSEEN;
            for pred in &self.preds[self.pred_starts[block] as usize..self.pred_starts[block + 1] as usize] {
                let mut other = self.rank[pred.block.index()];
                if self.idom[other as usize] == UNSEEN {
                    continue;
                }
                common = if common == UNSEEN { other } else { common };
                while common != other && self.climbed_for[other as usize] != rank {
                    let deeper = if common > other { &mut common } else { &mut other };
                    self.climbed_for[*deeper as usize] = rank;
                    *deeper = self.idom[*deeper as usize];
                }
            }
            self.idom[rank as usize] = common;
        }
    }

    fn number_dominator_tree(&mut self) {
        let count = self.order.len();
        refill(&mut self.tree_size, count, 1);
        refill(&mut self.tree_start, count, 0);
        // First, how many of the parent's descendants come after the block's own.
        for rank in (1..count).rev() {
            let parent = self.idom[rank] as usize;
            self.tree_start[rank] = self.tree_size[parent] - 1;
            self.tree_size[parent] += self.tree_size[rank];
        }
        for rank in 1..count {
            let parent = self.idom[rank] as usize;
            let parent_end = self.tree_start[parent] + self.tree_size[parent];
            self.tree_start[rank] = parent_end - self.tree_start[rank] - self.tree_size[rank];
        }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block.index()] != UNSEEN
    }

    /// The block's position in `order`.
    #[inline]
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block.index()]
    }

    /// The edges into `block`, by the rank of their sources.
    #[inline]
    pub fn preds(&self, block: Block) -> &[Pred] {
        &self.preds[self.pred_starts[block.index()] as usize..self.pred_starts[block.index() + 1] as usize]
    }

    #[inline]
    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    #[inline]
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.rank(to) <= self.rank(from)
    }

    /// Whether an edge that closes a cycle leads to `block`.
    #[inline]
    pub fn is_cycle_head(&self, block: Block) -> bool {
        self.preds(block).last().is_some_and(|pred| self.is_back_edge(pred.block, block))
    }

    /// Whether the depth-first search reached `block` by way of `ancestor`.
    #[inline]
    pub(crate) fn descends_from(&self, block: Block, ancestor: Block) -> bool {
        self.discovery[ancestor.index()] <= self.discovery[block.index()]
            && self.rank(ancestor) <= self.rank(block)
    }

    /// The immediate dominator. The entry's is itself.
    #[inline]
    pub fn idom(&self, block: Block) -> Block {
        self.order[self.idom[self.rank(block) as usize] as usize]
    }

    /// The block's position in a preorder of the dominator tree, whose children go by rank. In that
    /// order too, a block follows its predecessors, but for back edges.
    #[inline]
    pub fn tree_position(&self, block: Block) -> u32 {
        self.tree_start[self.rank(block) as usize]
    }

    /// The position after the last of the blocks that `block` dominates.
    #[inline]
    pub fn tree_end(&self, block: Block) -> u32 {
        self.tree_position(block) + self.tree_size[self.rank(block) as usize]
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let distance = self.tree_position(block).wrapping_sub(self.tree_position(dominator));
        distance < self.tree_size[self.rank(dominator) as usize]
    }
}
