//! Estimates how often each block and edge runs, for each call of the function.
//!
//! A branch's odds come from cold marks, weights, loops and a few rules of thumb, and every loop is
//! taken to run a fixed number of times. Two walks over the blocks. A function with a profile's counts is left to `counted`.

mod counted;

use crate::{Block, Cfg, Cond, EdgeId, Func, Inst, Loops, Op, refill};

const TRIPS: f32 = 8.0;
const COLD_WEIGHT: f32 = 1.0 / 1024.0;
/// An edge with this share of the heaviest one's weight, or less, is unlikely. None counts for less.
const UNLIKELY_WEIGHT: f32 = 1.0 / 64.0;
/// For the side of a branch that makes a call where the other does not.
const CALL_WEIGHT: f32 = 0.35;
/// For the side on which a value is zero or negative.
const ZERO_WEIGHT: f32 = 0.7;
/// Keeps long chains of early exits from fading to nothing.
const FLOOR: f32 = 1.0 / 65536.0;
const CEILING: f32 = 1e18;

#[derive(Default)]
pub struct Frequencies {
    frequency: Vec<f32>,
    probability: Vec<f32>,
    cold: Vec<bool>,
    unlikely: Vec<bool>,
    counted: counted::Scratch,
}

/// What the estimate rests on.
#[derive(Clone, Copy)]
struct Graph<'a> {
    func: &'a Func,
    cfg: &'a Cfg,
    loops: &'a Loops,
    makes_call: &'a dyn Fn(Block) -> bool,
}

impl Frequencies {
    pub fn estimate(&mut self, func: &Func, cfg: &Cfg, loops: &Loops, makes_call: &dyn Fn(Block) -> bool) {
        let graph = Graph { func, cfg, loops, makes_call };
        refill(&mut self.frequency, func.blocks.len(), 0.0);
        refill(&mut self.probability, func.edges.len(), 1.0);
        refill(&mut self.unlikely, func.edges.len(), false);
        self.find_doomed_blocks(func, cfg);
        if let Some(calls @ 1..) = func.attributes.calls {
            return self.follow_counts(graph, calls);
        }
        for &block in &cfg.order {
            self.gather(graph, block);
            if func[block].edges.len > 1 {
                self.weigh_edges(graph, block);
            }
        }
    }

    /// A block is cold if it leads only to cold blocks, or to no return.
    fn find_doomed_blocks(&mut self, func: &Func, cfg: &Cfg) {
        refill(&mut self.cold, func.blocks.len(), false);
        for &block in cfg.order[1..].iter().rev() {
            let doomed = func.out_edges(block).iter().all(|edge| self.cold[edge.to.index()])
                && !func[func.terminator(block)].op.returns();
            self.cold[block.index()] = doomed || func[block].cold && func[block].edges.len > 0;
        }
        for &block in &cfg.order[1..] {
            self.cold[block.index()] |= func[block].cold;
        }
    }

    fn gather(&mut self, Graph { cfg, loops, .. }: Graph, block: Block) {
        let mut sum = if block == Block::ENTRY { 1.0 } else { 0.0 };
        let mut only_cold_ways_in = block != Block::ENTRY;
        for pred in cfg.preds(block).iter().filter(|pred| !cfg.is_back_edge(pred.block, block)) {
            sum += self.of_edge(pred.block, pred.edge);
            only_cold_ways_in &= self.is_cold(pred.block) || self.unlikely[pred.edge.index()];
        }
        // A loop's exits need not add up to its entries, so hold the sum to what is possible.
        let around = loops.parent(block);
        let most = if around == Block::NONE { 1.0 } else { self.of(around) };
        let mut frequency = sum.min(most).max(most * FLOOR);
        if loops.is_header(block) {
            frequency = (frequency * TRIPS).min(CEILING);
            only_cold_ways_in = false;
            self.cold[block.index()] = false;
        }
        self.frequency[block.index()] = frequency;
        self.cold[block.index()] |= only_cold_ways_in;
    }

    fn weigh_edges(&mut self, graph: Graph, block: Block) {
        let Graph { func, loops, .. } = graph;
        let (terminator, is_weighted) = (&func.exit(block), func.is_weighted(block));
        if is_weighted {
            self.take_weights(func, block);
        } else if terminator.op == Op::Switch {
            // A target with many entries is likelier than one with few, though not in proportion.
            for &nth in func.table(terminator) {
                let weight = &mut self.probability[func.edge(block, nth).index()];
                *weight = (*weight + 0.25).min(2.0);
            }
        } else if !func.out_edges(block).iter().any(|edge| loops.leaves(block, edge.to)) {
            self.guess_branch(graph, block, terminator);
        }
        let mut total = 0.0;
        for edge in func.edge_ids(block) {
            let (to, weight) = (func[edge].to, &mut self.probability[edge.index()]);
            if self.cold[to.index()] {
                *weight = if is_weighted { COLD_WEIGHT } else { *weight * COLD_WEIGHT };
            } else if !is_weighted && loops.leaves(block, to) {
                *weight /= TRIPS - 1.0;
            }
            total += *weight;
        }
        for weight in &mut self.probability[func[block].edges.range()] {
            *weight /= total;
        }
    }

    fn take_weights(&mut self, func: &Func, block: Block) {
        let heaviest = func.out_edges(block).iter().fold(1, |most, edge| edge.weight.max(most));
        for edge in func.edge_ids(block) {
            let share = func[edge].weight as f32 / heaviest as f32;
            self.unlikely[edge.index()] = share <= UNLIKELY_WEIGHT;
            self.probability[edge.index()] = share.max(UNLIKELY_WEIGHT);
        }
    }

    fn guess_branch(&mut self, Graph { func, cfg, makes_call, .. }: Graph, block: Block, branch: &Inst) {
        let first = func[block].edges.start as usize;
        for edge in func.edge_ids(block) {
            let to = func[edge].to;
            if cfg.preds(to).len() == 1 && makes_call(to) {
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
