//! The graph of one function, with all that is known of its shape.

use ir::{Cfg, Frequencies, Func, Loops};

#[derive(Default)]
pub struct Flow {
    pub cfg: Cfg,
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl Flow {
    /// Adds loops and frequencies to `self.cfg`. `makes_call` says whether a block has a call.
    pub fn estimate(&mut self, func: &Func, makes_call: &[bool]) {
        self.loops.compute(&self.cfg, func.blocks.len());
        self.frequencies.estimate(func, &self.cfg, &self.loops, &|block| makes_call[block.index()]);
    }
}
