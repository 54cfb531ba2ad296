//! The dominators of a graph with any cycles, by the simple method of Lengauer and Tarjan.
//!
//! Vertices are numbered as the depth-first search met them. Takes edges times the logarithm of blocks.

use super::Cfg;
use crate::{Block, refill};

const NONE: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// The earliest vertex with a path here that passes only later ones than this.
    semi: usize,
    idom: usize,
    /// A link in the forest of the vertices done so far, and the one of least `semi` that it skips.
    ancestor: usize,
    best: usize,
    /// The list of the vertices whose `semi` this is, and this one's successor in such a list.
    first_waiting: usize,
    next_waiting: usize,
}

#[derive(Default)]
pub struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<usize>,
}

impl Forest {
    /// Each block but the entry, with its immediate dominator.
    pub fn dominators(&mut self, cfg: &Cfg) -> impl Iterator<Item = (Block, Block)> + use<'_> {
        let blank = Vertex {
            block: Block::NONE,
            semi: NONE,
            idom: NONE,
            ancestor: NONE,
            best: NONE,
            first_waiting: NONE,
            next_waiting: NONE,
        };
        refill(&mut self.vertices, cfg.order.len(), blank);
        for &block in &cfg.order {
            let number = cfg.discovery[block.index()] as usize;
            self.vertices[number] = Vertex { block, semi: number, best: number, ..blank };
        }
        for number in (1..self.vertices.len()).rev() {
            let parent = self.link(cfg, number);
            self.answer_waiting(parent);
        }
        for number in 1..self.vertices.len() {
            let Vertex { semi, idom, .. } = self.vertices[number];
            if idom != semi {
                self.vertices[number].idom = self.vertices[idom].idom;
            }
        }
        self.vertices[1..].iter().map(|vertex| (vertex.block, self.vertices[vertex.idom].block))
    }

    /// Finds the vertex's `semi`, and gives its parent, which is the latest of the predecessors before it.
    fn link(&mut self, cfg: &Cfg, number: usize) -> usize {
        let (mut parent, mut semi) = (0, number);
        for pred in cfg.preds(self.vertices[number].block) {
            let from = cfg.discovery[pred.block.index()] as usize;
            if from < number {
                parent = parent.max(from);
            }
            let best = self.best_above(from);
            semi = semi.min(self.vertices[best].semi);
        }
        let next_waiting = std::mem::replace(&mut self.vertices[semi].first_waiting, number);
        self.vertices[number] = Vertex { semi, ancestor: parent, next_waiting, ..self.vertices[number] };
        parent
    }

    /// Gives each vertex that waits for `semi` its dominator, or an earlier vertex that has the same one.
    fn answer_waiting(&mut self, semi: usize) {
        let mut waiting = std::mem::replace(&mut self.vertices[semi].first_waiting, NONE);
        while waiting != NONE {
            let best = self.best_above(waiting);
            self.vertices[waiting].idom = if self.vertices[best].semi < semi { best } else { semi };
            waiting = self.vertices[waiting].next_waiting;
        }
    }

    /// The vertex of least `semi` on the way from `start` to its root, which does not count. Shortens that way.
    fn best_above(&mut self, start: usize) -> usize {
        let (vertices, mut number) = (&mut self.vertices, start);
        while vertices.get(vertices[number].ancestor).is_some_and(|above| above.ancestor != NONE) {
            self.path.push(number);
            number = vertices[number].ancestor;
        }
        while let Some(number) = self.path.pop() {
            let above = vertices[vertices[number].ancestor];
            if vertices[above.best].semi < vertices[vertices[number].best].semi {
                vertices[number].best = above.best;
            }
            vertices[number].ancestor = above.ancestor;
        }
        vertices[start].best
    }
}

#[cfg(test)]
mod tests {
    use crate::{Block, Cfg, Edge, Func, Span};

    fn random_graph(mut seed: u64) -> Func {
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(0x2545_f491_4f6c_dd1d).wrapping_add(1);
            (seed >> 40) as usize % bound
        };
        let (mut func, count) = (Func::default(), 2 + below(20));
        for _ in 0..count {
            let (block, start) = (func.edit().add_block(), func.edges.len());
            for _ in 0..=below(3) {
                func.edges.push(Edge::new(Block::new(1 + below(count - 1)), Span::default()));
            }
            let (edges, cold) = (Span::new(start, func.edges.len()), below(4) == 0);
            *func.block_mut(block) = crate::BlockData { edges, cold, ..func[block] };
        }
        func
    }

    fn reached_without(func: &Func, avoided: Block) -> Vec<Block> {
        let (mut reached, mut work) = (Vec::new(), vec![Block::ENTRY]);
        while let Some(block) = work.pop() {
            if block != avoided && !reached.contains(&block) {
                reached.push(block);
                work.extend(func.out_edges(block).iter().map(|edge| edge.to));
            }
        }
        reached
    }

    #[test]
    fn a_block_dominates_those_that_are_not_reached_without_it() {
        let mut cfg = Cfg::default();
        for seed in 0..2000 {
            let func = random_graph(seed);
            cfg.compute(&func);
            cfg.compute_dominators();
            for &dominator in &cfg.order {
                let reached = reached_without(&func, dominator);
                for &block in &cfg.order {
                    assert_eq!(cfg.dominates(dominator, block), !reached.contains(&block), "seed {seed}");
                }
            }
        }
    }
}
