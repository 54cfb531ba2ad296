//! Finds the edge moves whose register nothing reads.
//!
//! A block keeps a value in a register in the hope of a use. If the value is evicted first, the
//! reloads on the edges into that block were wasted. Liveness of the physical registers, one word
//! for each block, shows them.

use ir::{Block, Span, refill};

use super::{Allocation, Job};
use crate::{MachineFunc, Move, Place, RegSet};

#[derive(Default)]
pub(super) struct Pruner {
    /// Every edge's moves, not yet in order.
    pub moves: Vec<Move>,
    /// By block: the registers live at its start, and those that it overwrites.
    needed: Vec<RegSet>,
    written: Vec<RegSet>,
    work: Vec<Block>,
    is_queued: Vec<bool>,
}

fn regs_of(place: Place) -> RegSet {
    match place {
        Place::Reg(reg) => RegSet::only(reg),
        _ => RegSet::EMPTY,
    }
}

impl Pruner {
    /// Unless `worthwhile`, every register is taken to be needed.
    pub fn find_needed_regs(
        &mut self,
        job: Job,
        machine: &MachineFunc,
        allocation: &Allocation,
        by_edge: &[Span],
        worthwhile: bool,
    ) {
        let Job { func, flow } = job;
        refill(&mut self.needed, func.blocks.len(), RegSet(u64::MAX));
        if !worthwhile {
            return;
        }
        refill(&mut self.written, func.blocks.len(), RegSet::EMPTY);
        refill(&mut self.is_queued, func.blocks.len(), true);
        for &block in &flow.cfg.order {
            self.summarize(machine, allocation, block);
        }
        self.work.extend(&flow.cfg.order);
        while let Some(block) = self.work.pop() {
            self.is_queued[block.index()] = false;
            let mut at_exit = RegSet::EMPTY;
            for edge in func.edge_ids(block) {
                at_exit |= self.needed_before(func[edge].to, &self.moves[by_edge[edge.index()].range()]);
            }
            let needed = self.needed[block.index()] | (at_exit - self.written[block.index()]);
            if std::mem::replace(&mut self.needed[block.index()], needed) != needed {
                let preds = flow.cfg.preds(block).iter().map(|pred| pred.block);
                self.work
                    .extend(preds.filter(|pred| !std::mem::replace(&mut self.is_queued[pred.index()], true)));
            }
        }
    }

    fn summarize(&mut self, machine: &MachineFunc, allocation: &Allocation, block: Block) {
        let (mut needed, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        let mut edits = allocation.edits(block).iter().peekable();
        for at in machine.blocks[block.index()].range() {
            while let Some(edit) = edits.next_if(|edit| edit.before as usize == at) {
                needed |= regs_of(edit.step.from) - written;
                written |= regs_of(edit.step.to);
            }
            let mut results = machine.insts[at].clobbers;
            for operand in machine.operands(at) {
                if operand.is_use() {
                    needed |= RegSet::only(operand.reg) - written;
                } else {
                    results |= RegSet::only(operand.reg);
                }
            }
            written |= results;
        }
        (self.needed[block.index()], self.written[block.index()]) = (needed, written);
    }

    fn needed_before(&self, to: Block, moves: &[Move]) -> RegSet {
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for step in moves.iter().filter(|step| self.is_needed(to, step.to)) {
            read |= regs_of(step.from);
            written |= regs_of(step.to);
        }
        (self.needed[to.index()] - written) | read
    }

    #[inline]
    pub fn is_needed(&self, block: Block, place: Place) -> bool {
        match place {
            Place::Reg(reg) => self.needed[block.index()].has(reg),
            _ => true,
        }
    }
}
