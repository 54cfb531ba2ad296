//! The order of a function's blocks where a profile says how often they run, by the method of Pettis and Hansen.
//!
//! From the hottest edge down, each makes its target follow its source, unless either is taken. Edges that close a loop
//! do not, so that a loop starts with its header. Takes a sort of the edges.

use ir::{Block, Func, Op, refill};

use crate::Flow;

/// A jump that falls through saves an instruction as well.
const JUMP_GAIN: f32 = 1.25;

#[derive(Default)]
pub(super) struct Chains {
    edges: Vec<(f32, Block, Block)>,
    next: Vec<Block>,
    has_previous: Vec<bool>,
}

impl Chains {
    /// Gives all the blocks that are their own `destinations`.
    pub fn order(&mut self, func: &Func, flow: &Flow, destinations: &[Block], order: &mut Vec<Block>) {
        let blocks = || flow.cfg.order.iter().copied().filter(|&block| destinations[block.index()] == block);
        self.edges.clear();
        blocks().for_each(|block| self.note_edges(func, flow, destinations, block));
        self.edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        refill(&mut self.next, func.blocks.len(), Block::NONE);
        refill(&mut self.has_previous, func.blocks.len(), false);
        for &(_, from, to) in &self.edges {
            if self.next[from.index()] == Block::NONE && !self.has_previous[to.index()] {
                (self.next[from.index()], self.has_previous[to.index()]) = (to, true);
            }
        }
        let mut heads: Vec<Block> = blocks().filter(|block| !self.has_previous[block.index()]).collect();
        // Chains whose runs have the same power of four keep the order of the graph, which keeps their jumps short.
        let heat = |block| flow.frequencies.of(block).to_bits() >> f32::MANTISSA_DIGITS;
        heads[1..].sort_by_key(|&head| (flow.frequencies.is_cold(head), !heat(head)));
        let next = |block: &Block| Some(self.next[block.index()]).filter(|&next| next != Block::NONE);
        order.extend(heads.iter().flat_map(|&head| std::iter::successors(Some(head), next)));
    }

    fn note_edges(&mut self, func: &Func, flow: &Flow, destinations: &[Block], block: Block) {
        let gain = match func.exit(block).op {
            Op::Jump => JUMP_GAIN,
            Op::Branch => 1.0,
            _ => return,
        };
        for edge in func.edge_ids(block) {
            let to = destinations[func[edge].to.index()];
            if !flow.cfg.is_back_edge(block, to)
                && flow.frequencies.is_cold(block) == flow.frequencies.is_cold(to)
            {
                self.edges.push((gain * flow.frequencies.of_edge(block, edge), block, to));
            }
        }
    }
}
