//! Finds the loops that the loop passes work on: those with one way in and a bounded size.
//!
//! The bound keeps the passes linear however deep loops nest. Little is lost, since a larger loop
//! has no registers to spare.

use ir::{Block, EdgeId, Editor, Func, Op, Value, refill};

use crate::analysis::graph::Graph;

const MAX_BLOCKS: usize = 64;
const MAX_INSTRUCTIONS: usize = 1000;

/// One loop at a time. The graph may be stale, as long as no block of this loop has new edges.
#[derive(Default)]
pub struct NaturalLoop {
    /// In reverse postorder, so the header is first.
    pub blocks: Vec<Block>,
    pub size: usize,
    /// The edges into the header from outside, and those from inside with their blocks.
    pub entries: Vec<EdgeId>,
    pub latches: Vec<ir::Pred>,
    /// The header of the last loop found to hold each block, and each value.
    block_marks: Vec<Block>,
    value_marks: Vec<Block>,
}

impl NaturalLoop {
    /// Says whether the function has any loop.
    pub fn start(&mut self, func: &Func, graph: &mut Graph) -> bool {
        let has_cycle = graph.has_cycle(func);
        if has_cycle {
            graph.need_dominators(func);
            refill(&mut self.block_marks, func.blocks.len(), Block::NONE);
            refill(&mut self.value_marks, func.insts.len(), Block::NONE);
        }
        has_cycle
    }

    /// Turns to the loop that `header` heads, if there is one.
    pub fn find(&mut self, func: &Func, graph: &Graph, header: Block) -> bool {
        if !graph.is_cycle_head(header) || func[header].cold {
            return false;
        }
        let (cfg, preds) = (&graph.cfg, graph.cfg.preds(header));
        let (entries, latches) =
            preds.split_at(preds.partition_point(|it| !cfg.is_back_edge(it.block, header)));
        if !latches.iter().all(|latch| cfg.dominates(header, latch.block)) {
            return false;
        }
        self.entries.clear();
        self.entries.extend(entries.iter().map(|entry| entry.edge));
        self.latches.clear();
        self.latches.extend(latches);
        self.collect(func, graph, header)
    }

    fn collect(&mut self, func: &Func, graph: &Graph, header: Block) -> bool {
        refill(&mut self.blocks, 1, header);
        self.block_marks[header.index()] = header;
        self.size = 0;
        let mut done = 0;
        while let Some(&block) = self.blocks.get(done) {
            self.size += func.body(block).len();
            let preds = if done == 0 { &self.latches } else { graph.cfg.preds(block) };
            if self.size > MAX_INSTRUCTIONS || self.blocks.len() + preds.len() > MAX_BLOCKS {
                return false;
            }
            for pred in preds {
                if std::mem::replace(&mut self.block_marks[pred.block.index()], header) != header {
                    self.blocks.push(pred.block);
                }
            }
            done += 1;
        }
        self.blocks.sort_unstable_by_key(|&block| graph.cfg.rank(block));
        self.value_marks.resize(func.insts.len(), Block::NONE);
        for value in self.blocks.iter().flat_map(|&block| func.params(block).iter().chain(func.body(block))) {
            self.value_marks[value.index()] = header;
        }
        true
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.block_marks.get(block.index()) == Some(&self.header())
    }

    pub fn defines(&self, value: Value) -> bool {
        self.value_marks.get(value.index()) == Some(&self.header())
    }

    pub fn is_innermost(&self, graph: &Graph) -> bool {
        !self.blocks[1..].iter().any(|&block| graph.is_cycle_head(block))
    }

    /// Its instructions.
    pub fn values<'a>(&'a self, func: &'a Func) -> impl Iterator<Item = Value> + Clone + 'a {
        self.blocks.iter().flat_map(|&block| func.body(block)).copied()
    }

    /// Whether every turn of the loop passes `block`.
    pub fn always_passes(&self, graph: &Graph, block: Block) -> bool {
        self.latches.iter().all(|latch| graph.cfg.dominates(block, latch.block))
    }

    /// The one block that jumps into the loop, which is made if need be. Call it once for a loop.
    pub fn preheader(&self, func: &mut Editor, graph: &Graph) -> Block {
        let first = graph.cfg.preds(self.header())[0].block;
        if self.entries.len() == 1 && func.exit(first).op == Op::Jump {
            return first;
        }
        if let [only] = self.entries[..] {
            return func.split_edge(only);
        }
        let block = func.add_block_like(self.header());
        self.entries.iter().for_each(|&entry| func.redirect(entry, block));
        let edge = func.passing_edge(self.header(), block);
        func.end_with_jump(block, func.begin_body(), edge);
        block
    }

    /// Runs `values` once before the loop.
    pub fn put_before(&self, func: &mut Editor, graph: &Graph, values: &[Value]) {
        let preheader = self.preheader(func, graph);
        func.append(preheader, values);
    }
}
