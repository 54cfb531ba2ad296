//! Lists the loops that have one way in and a bounded number of blocks, once for all the passes that see the same graph.

use ir::{Block, Cfg, Pred, Span, refill};

const MAX_BLOCKS: usize = 64;

#[derive(Clone, Copy)]
pub struct Cycle {
    pub header: Block,
    pub is_innermost: bool,
    blocks: Span,
}

#[derive(Default)]
pub struct Cycles {
    /// In reverse postorder of their headers.
    pub all: Vec<Cycle>,
    blocks: Vec<Block>,
    /// The header of the last loop found to hold each block.
    marks: Vec<Block>,
}

/// The edges into `header` from outside, and those that close a cycle.
pub fn entries_and_latches(cfg: &Cfg, header: Block) -> (&[Pred], &[Pred]) {
    let preds = cfg.preds(header);
    preds.split_at(preds.partition_point(|it| !cfg.is_back_edge(it.block, header)))
}

impl Cycles {
    /// Needs dominators.
    pub fn compute(&mut self, cfg: &Cfg, block_count: usize) {
        self.all.clear();
        self.blocks.clear();
        refill(&mut self.marks, block_count, Block::NONE);
        for &header in cfg.order.iter().filter(|&&block| cfg.is_cycle_head(block)) {
            let (start, (_, latches)) = (self.blocks.len(), entries_and_latches(cfg, header));
            if latches.iter().all(|it| cfg.dominates(header, it.block)) && self.collect(cfg, header, latches)
            {
                let blocks = &mut self.blocks[start..];
                blocks.sort_unstable_by_key(|&block| cfg.rank(block));
                let is_innermost = !blocks[1..].iter().any(|&block| cfg.is_cycle_head(block));
                self.all.push(Cycle { header, is_innermost, blocks: Span::new(start, self.blocks.len()) });
            } else {
                self.blocks.truncate(start);
            }
        }
    }

    /// Appends the loop's blocks, and says whether they are few enough.
    fn collect(&mut self, cfg: &Cfg, header: Block, latches: &[Pred]) -> bool {
        let start = self.blocks.len();
        self.blocks.push(header);
        self.marks[header.index()] = header;
        let mut done = start;
        while let Some(&block) = self.blocks.get(done) {
            let preds = if block == header { latches } else { cfg.preds(block) };
            if self.blocks.len() - start + preds.len() > MAX_BLOCKS {
                return false;
            }
            for pred in preds {
                if std::mem::replace(&mut self.marks[pred.block.index()], header) != header {
                    self.blocks.push(pred.block);
                }
            }
            done += 1;
        }
        true
    }

    /// In reverse postorder, so the header is first.
    pub fn blocks(&self, cycle: Cycle) -> &[Block] {
        &self.blocks[cycle.blocks.range()]
    }

    pub fn innermost(&self) -> impl DoubleEndedIterator<Item = Cycle> {
        self.all.iter().copied().filter(|cycle| cycle.is_innermost)
    }
}
