//! Estimates how often each block and edge runs, for each call of the function.
//!
//! A branch's odds come from cold marks, hints, loops and a few rules of thumb, and every loop is
//! taken to run a fixed number of times. Two walks over the blocks.

use ir::{Block, Cfg, Cond, EdgeId, Func, Hint, Inst, Loops, Op, refill};

const TRIPS: f32 = 8.0;
const COLD_WEIGHT: f32 = 1.0 / 1024.0;
const UNLIKELY_WEIGHT: f32 = 1.0 / 64.0;
/// For the side of a branch that makes a call where the other does not.
const CALL_WEIGHT: f32 = 0.35;
/// For the side on which a value is zero or negative.
const ZERO_WEIGHT: f32 = 0.7;
/// Keeps long chains of early exits from fading to nothing.
const FLOOR: f32 = 1.0 / 65536.0;
const CEILING: f32 = 1e18;

/// The graph of one function, with all that is known of its shape.
#[derive(Default)]
pub struct Flow {
    pub cfg: Cfg,
    pub loops: Loops,
    frequency: Vec<f32>,
    probability: Vec<f32>,
    cold: Vec<bool>,
}

impl Flow {
    /// Adds loops and frequencies to `self.cfg`. `makes_call` says whether a block has a call.
    pub fn estimate(&mut self, func: &Func, makes_call: &[bool]) {
        self.loops.compute(&self.cfg, func.blocks.len());
        refill(&mut self.frequency, func.blocks.len(), 0.0);
        refill(&mut self.probability, func.edges.len(), 1.0);
        self.find_doomed_blocks(func);
        for rank in 0..self.cfg.order.len() {
            let block = self.cfg.order[rank];
            self.gather(func, block);
            if func[block].edges.len > 1 {
                self.weigh_edges(func, block, makes_call);
            }
        }
    }

    /// A block is cold if it leads only to cold blocks, or to no return.
    fn find_doomed_blocks(&mut self, func: &Func) {
        refill(&mut self.cold, func.blocks.len(), false);
        for &block in self.cfg.order[1..].iter().rev() {
            let doomed = func.out_edges(block).iter().all(|edge| self.cold[edge.to.index()])
                && !func[func.terminator(block)].op.returns();
            self.cold[block.index()] = doomed || func[block].cold && func[block].edges.len > 0;
        }
        for &block in &self.cfg.order[1..] {
            self.cold[block.index()] |= func[block].cold;
        }
    }

    fn gather(&mut self, func: &Func, block: Block) {
        let mut sum = if block == Block::ENTRY { 1.0 } else { 0.0 };
        let mut only_cold_ways_in = block != Block::ENTRY;
        for pred in self.cfg.preds(block).iter().filter(|pred| !self.cfg.is_back_edge(pred.block, block)) {
            sum += self.of_edge(pred.block, pred.edge);
            only_cold_ways_in &= self.is_cold(pred.block) || is_unlikely(func, pred.block, pred.edge);
        }
        // A loop's exits need not add up to its entries, so hold the sum to what is possible.
        let around = self.loops.parent(block);
        let most = if around == Block::NONE { 1.0 } else { self.of(around) };
        let mut frequency = sum.min(most).max(most * FLOOR);
        if self.loops.is_header(block) {
            frequency = (frequency * TRIPS).min(CEILING);
            only_cold_ways_in = false;
            self.cold[block.index()] = false;
        }
        self.frequency[block.index()] = frequency;
        self.cold[block.index()] |= only_cold_ways_in;
    }

    fn weigh_edges(&mut self, func: &Func, block: Block, makes_call: &[bool]) {
        let terminator = &func[func.terminator(block)];
        let first = func[block].edges.start as usize;
        if terminator.op == Op::Switch {
            // A target with many entries is likelier than one with few, though not in proportion.
            for &edge in func.table(terminator) {
                let weight = &mut self.probability[first + edge as usize];
                *weight = (*weight + 0.25).min(2.0);
            }
        } else if terminator.hint() == Hint::None && !self.loops_decide(func, block) {
            self.guess_branch(func, block, terminator, makes_call);
        }
        let mut total = 0.0;
        for edge in func.edge_ids(block) {
            let to = func[edge].to;
            let weight = &mut self.probability[edge.index()];
            if self.cold[to.index()] {
                *weight *= COLD_WEIGHT;
            } else if is_unlikely(func, block, edge) {
                *weight *= UNLIKELY_WEIGHT;
            } else if leaves_loop(&self.loops, block, to) {
                *weight /= TRIPS - 1.0;
            }
            total += *weight;
        }
        for weight in &mut self.probability[func[block].edges.range()] {
            *weight /= total;
        }
    }

    fn loops_decide(&self, func: &Func, block: Block) -> bool {
        func.out_edges(block).iter().any(|edge| self.leaves_loop(block, edge.to))
    }

    fn guess_branch(&mut self, func: &Func, block: Block, branch: &Inst, makes_call: &[bool]) {
        let first = func[block].edges.start as usize;
        for edge in func.edge_ids(block) {
            let to = func[edge].to;
            if makes_call[to.index()] && self.cfg.preds(to).len() == 1 {
                self.probability[edge.index()] *= CALL_WEIGHT;
            }
        }
        let test = &func[branch.args[0]];
        let rarer_side = match test.op {
            Op::Cmp if func.as_const(test.args[1]) == Some(0) => match test.cond() {
                Cond::Eq | Cond::LtS | Cond::LeS => 0,
                _ => 1,
            },
            Op::Cmp | Op::FCmp | Op::And => return,
            _ => 1,
        };
        self.probability[first + rarer_side] *= ZERO_WEIGHT;
    }

    #[inline]
    pub fn leaves_loop(&self, from: Block, to: Block) -> bool {
        leaves_loop(&self.loops, from, to)
    }

    #[inline]
    pub fn of(&self, block: Block) -> f32 {
        self.frequency[block.index()]
    }

    #[inline]
    pub fn of_edge(&self, from: Block, edge: EdgeId) -> f32 {
        self.of(from) * self.probability(edge)
    }

    /// The chance that the edge's block leaves by it.
    #[inline]
    pub fn probability(&self, edge: EdgeId) -> f32 {
        self.probability[edge.index()]
    }

    #[inline]
    pub fn is_cold(&self, block: Block) -> bool {
        self.cold[block.index()]
    }
}

#[inline]
fn leaves_loop(loops: &Loops, from: Block, to: Block) -> bool {
    let around = loops.innermost(from);
    let stays = around == to || loops.depth(to) - u32::from(loops.is_header(to)) >= loops.depth(from);
    around != Block::NONE && !stays
}

fn is_unlikely(func: &Func, block: Block, edge: EdgeId) -> bool {
    let terminator = &func[func.terminator(block)];
    let is_first = edge.0 == func[block].edges.start;
    terminator.op != Op::Switch && terminator.hint() == if is_first { Hint::Unlikely } else { Hint::Likely }
}
