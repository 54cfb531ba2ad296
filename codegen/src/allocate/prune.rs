//! Finds the edge moves whose register nothing reads.
//!
//! A block keeps a value in a register in the hope of a use. If the value is evicted first, the
//! reloads on the edges into that block were wasted. Liveness of the physical registers, one word
//! for each block, shows them. The allocator's walk notes what each block reads and writes.

use ir::{Block, Span, refill};

use super::{Edit, Job};
use crate::{Move, Place, Reg, RegSet};

/// What a block does with the registers.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    /// Those that are live at its start.
    needed: RegSet,
    written: RegSet,
}

/// An edit of the walk. If it is a store, it may yet be dropped.
#[derive(Clone, Copy)]
pub(super) struct Tentative {
    pub edit: Edit,
    /// Its block, if it reads a register that nothing there has written.
    pub reads_entry_of: Option<Block>,
}

impl Traffic {
    #[inline]
    pub fn read(&mut self, regs: RegSet) {
        self.needed |= regs - self.written;
    }

    #[inline]
    pub fn write(&mut self, regs: RegSet) {
        self.written |= regs;
    }

    /// What it reads counts only once it is known to stay.
    #[inline]
    pub fn edit(&mut self, block: Block, edit: Edit) -> Tentative {
        let reads_entry = !(regs_of(edit.step.from) - self.written).is_empty();
        self.write(regs_of(edit.step.to));
        Tentative { edit, reads_entry_of: reads_entry.then_some(block) }
    }
}

#[derive(Default)]
pub(super) struct Pruner {
    /// Every edge's moves, not yet in order.
    pub moves: Vec<Move>,
    /// By block.
    pub traffic: Vec<Traffic>,
    work: Vec<Block>,
    is_queued: Vec<bool>,
}

#[inline]
fn regs_of(place: Place) -> RegSet {
    match place {
        Place::Reg(reg) => RegSet::only(reg),
        _ => RegSet::EMPTY,
    }
}

impl Pruner {
    /// Notes that `block` reads what `reg` holds at its start.
    pub fn note_read(&mut self, block: Block, reg: Reg) {
        self.traffic[block.index()].needed |= RegSet::only(reg);
    }

    pub fn find_needed_regs(&mut self, Job { func, flow }: Job, by_edge: &[Span]) {
        refill(&mut self.is_queued, func.blocks.len(), true);
        self.work.extend(&flow.cfg.order);
        while let Some(block) = self.work.pop() {
            self.is_queued[block.index()] = false;
            let mut at_exit = RegSet::EMPTY;
            for edge in func.edge_ids(block) {
                at_exit |= self.needed_before(func[edge].to, &self.moves[by_edge[edge.index()].range()]);
            }
            let traffic = &mut self.traffic[block.index()];
            let needed = traffic.needed | (at_exit - traffic.written);
            if std::mem::replace(&mut traffic.needed, needed) != needed {
                let preds = flow.cfg.preds(block).iter().map(|pred| pred.block);
                self.work
                    .extend(preds.filter(|pred| !std::mem::replace(&mut self.is_queued[pred.index()], true)));
            }
        }
    }

    fn needed_before(&self, to: Block, moves: &[Move]) -> RegSet {
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for step in moves.iter().filter(|step| self.is_needed(to, step.to)) {
            read |= regs_of(step.from);
            written |= regs_of(step.to);
        }
        (self.traffic[to.index()].needed - written) | read
    }

    #[inline]
    pub fn is_needed(&self, block: Block, place: Place) -> bool {
        match place {
            Place::Reg(reg) => self.traffic[block.index()].needed.has(reg),
            _ => true,
        }
    }
}
