//! Shrink-wrapping: lets a function's quick paths return without setting up its frame.
//!
//! A block is *bare* if it needs no frame and only bare blocks lead to it. The frame is set up on
//! the edges out of the bare blocks. A short return block that both kinds of path share is copied.

use ir::{Block, EdgeId, Func, Op, refill};

use crate::{Allocation, Flow, MachineFunc, Move, Place, Reg, RegSet};

/// The share of calls that must return from a bare block for wrapping to pay.
const MIN_QUICK_RETURNS: f32 = 0.1;
/// Each costs a copy of the prologue.
const MAX_ENTRANCES: u32 = 4;
const MAX_COPIED_INSTS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Crossing {
    None,
    /// The edge sets up the frame before its moves.
    EntersFrame,
    /// The edge leads to a bare copy of its target.
    CopiesReturn,
}

#[derive(Default)]
pub struct Wrapping {
    /// By block, and empty unless the function is wrapped. So is `crossings`, by edge.
    is_bare: Vec<bool>,
    crossings: Vec<Crossing>,
    quick_chance: Vec<f32>,
}

impl Wrapping {
    /// Leaves the frame to the function's entry.
    pub fn disable(&mut self) {
        self.is_bare.clear();
        self.crossings.clear();
    }

    /// Before allocation: finds the blocks that could be bare, and that lead to a quick return.
    /// `needs_frame` says which blocks call, or touch the frame.
    pub fn predict(&mut self, func: &Func, flow: &Flow, needs_frame: &[bool]) {
        self.disable();
        if needs_frame[0] {
            return;
        }
        refill(&mut self.quick_chance, func.blocks.len(), 0.0);
        for &block in flow.cfg.order.iter().rev() {
            if !needs_frame[block.index()] && flow.loops.depth(block) == 0 {
                let onward = |edge: EdgeId| {
                    flow.frequencies.probability(edge) * self.quick_chance[func[edge].to.index()]
                };
                self.quick_chance[block.index()] =
                    if returns(func, block) { 1.0 } else { func.edge_ids(block).map(onward).sum() };
            }
        }
        if self.quick_chance[0] < MIN_QUICK_RETURNS {
            return;
        }
        self.is_bare.resize(func.blocks.len(), false);
        for &block in &flow.cfg.order {
            self.is_bare[block.index()] = self.quick_chance[block.index()] > 0.0
                && flow.cfg.preds(block).iter().all(|pred| self.is_bare[pred.block.index()]);
        }
        let edges = flow
            .cfg
            .order
            .iter()
            .filter(|&&block| self.is_bare(block))
            .flat_map(|&block| func.out_edges(block));
        if edges.filter(|edge| !self.is_bare(edge.to) && !returns(func, edge.to)).count()
            > MAX_ENTRANCES as usize
        {
            self.disable();
        }
    }

    /// After allocation: keeps the blocks that use no spill slot and none of the `saved` registers.
    pub fn settle(
        &mut self,
        func: &Func,
        flow: &Flow,
        machine: &MachineFunc,
        allocation: &Allocation,
        saved: RegSet,
    ) {
        if self.is_bare.is_empty() {
            return;
        }
        let lightness = Lightness { func, machine, allocation, saved };
        for &block in &flow.cfg.order {
            let is_reached_bare =
                |pred: &ir::Pred| self.is_bare[pred.block.index()] && lightness.of_edge(pred.edge);
            self.is_bare[block.index()] &= flow.cfg.preds(block).iter().all(is_reached_bare);
            self.is_bare[block.index()] = self.is_bare[block.index()] && lightness.of_block(block);
        }
        refill(&mut self.crossings, func.edges.len(), Crossing::None);
        let (mut quick_returns, mut entrances) = (0.0, 0);
        for &block in flow.cfg.order.iter().filter(|block| self.is_bare[block.index()]) {
            quick_returns += if returns(func, block) { flow.frequencies.of(block) } else { 0.0 };
            for edge in func.edge_ids(block).filter(|&edge| !self.is_bare[func[edge].to.index()]) {
                let to = func[edge].to;
                let is_short_return = returns(func, to)
                    && self.quick_chance[to.index()] > 0.0
                    && machine.blocks[to.index()].len <= MAX_COPIED_INSTS;
                if is_short_return && lightness.of_edge(edge) && lightness.of_block(to) {
                    self.crossings[edge.index()] = Crossing::CopiesReturn;
                    quick_returns += flow.frequencies.of_edge(block, edge);
                } else {
                    self.crossings[edge.index()] = Crossing::EntersFrame;
                    entrances += 1;
                }
            }
        }
        if quick_returns < MIN_QUICK_RETURNS || entrances > MAX_ENTRANCES {
            self.disable();
        }
    }

    #[inline]
    pub fn is_bare(&self, block: Block) -> bool {
        self.is_bare.get(block.index()) == Some(&true)
    }

    #[inline]
    pub fn crossing(&self, edge: EdgeId) -> Crossing {
        self.crossings.get(edge.index()).copied().unwrap_or(Crossing::None)
    }
}

fn returns(func: &Func, block: Block) -> bool {
    func[func.terminator(block)].op.returns()
}

/// Says what allocated code can run without the frame.
struct Lightness<'a> {
    func: &'a Func,
    machine: &'a MachineFunc,
    allocation: &'a Allocation,
    saved: RegSet,
}

impl Lightness<'_> {
    fn of_move(&self, step: &Move) -> bool {
        [step.to, step.from].into_iter().all(|place| match place {
            Place::Reg(reg) => !self.saved.has(reg),
            Place::Slot(_) => false,
            Place::Constant => self.func[step.value].op != Op::SlotAddr,
        })
    }

    fn of_edge(&self, edge: EdgeId) -> bool {
        self.allocation.moves(edge).iter().all(|step| self.of_move(step))
    }

    fn of_block(&self, block: Block) -> bool {
        let mut operands =
            self.machine.blocks[block.index()].range().flat_map(|at| self.machine.operands(at));
        self.allocation.edits(block).iter().all(|edit| self.of_move(&edit.step))
            && operands.all(|operand| operand.reg != Reg::NONE && !self.saved.has(operand.reg))
    }
}
