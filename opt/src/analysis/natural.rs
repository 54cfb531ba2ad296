//! The loop that a pass is working on: one of the [cycles](super::cycles), with a bounded number of instructions.
//!
//! The bound keeps the passes linear however deep loops nest. Little is lost, since a larger loop
//! has no registers to spare.

use ir::{Block, EdgeId, Editor, Func, Op, Value, lengthen};

use crate::analysis::cycles::{Cycle, entries_and_latches};
use crate::analysis::graph::Graph;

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
    /// Counts the loops that it has turned to.
    number: u32,
    /// The number of the last loop found to hold each block, and each value.
    block_marks: Vec<u32>,
    value_marks: Vec<u32>,
}

impl NaturalLoop {
    /// Says whether the function has any loop, and if so lists them in `graph.cycles`.
    pub fn start(&mut self, func: &Func, graph: &mut Graph) -> bool {
        if self.number > u32::MAX / 2 {
            *self = NaturalLoop::default();
        }
        let has_cycle = graph.has_cycle(func);
        if has_cycle {
            graph.need_cycles(func);
        }
        has_cycle
    }

    /// Turns to the loop, unless it is cold or too large.
    pub fn find(&mut self, func: &Func, graph: &Graph, cycle: Cycle) -> bool {
        let blocks = graph.cycles.blocks(cycle);
        self.size = blocks.iter().map(|&block| func[block].insts.len as usize).sum();
        if func[cycle.header].cold || self.size > MAX_INSTRUCTIONS {
            return false;
        }
        let (entries, latches) = entries_and_latches(&graph.cfg, cycle.header);
        self.entries.clear();
        self.entries.extend(entries.iter().map(|entry| entry.edge));
        latches.clone_into(&mut self.latches);
        blocks.clone_into(&mut self.blocks);
        self.number += 1;
        lengthen(&mut self.block_marks, func.blocks.len(), 0);
        lengthen(&mut self.value_marks, func.insts.len(), 0);
        let (marks, number) = (&mut self.value_marks[..], self.number);
        for &block in blocks {
            self.block_marks[block.index()] = number;
            func.params(block).iter().for_each(|param| marks[param.index()] = number);
            func.body(block).iter().for_each(|value| marks[value.index()] = number);
        }
        true
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.block_marks.get(block.index()) == Some(&self.number)
    }

    pub fn defines(&self, value: Value) -> bool {
        self.value_marks.get(value.index()) == Some(&self.number)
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
