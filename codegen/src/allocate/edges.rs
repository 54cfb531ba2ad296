//! The moves that take each edge from its source's registers to its target's.

use ir::{Block, EdgeId, Span, Value, refill};

use super::{Allocator, Job};
use crate::machine::DEAD;
use crate::{Move, Place, Reg};

/// A move that is not yet settled: each `Place::Slot` holds a value's number.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub step: Move,
    /// Whether the source's slot holds the value too.
    is_clean: bool,
    pub frequency: f32,
}

#[derive(Default)]
pub(super) struct Transfers {
    pub all: Vec<Transfer>,
    by_edge: Vec<Span>,
    /// The edges that have any.
    edges: Vec<EdgeId>,
}

impl Allocator {
    pub(super) fn find_transfers(&mut self, job: Job) {
        let Job { func, flow } = job;
        self.transfers.all.clear();
        refill(&mut self.transfers.by_edge, func.edges.len(), Span::default());
        self.transfers.edges.clear();
        for &block in &flow.cfg.order {
            let mut is_restored = false;
            for edge in func.edge_ids(block) {
                let to = func[edge].to;
                if flow.cfg.preds(to).len() > 1 || func[to].params.len > 0 {
                    if !std::mem::replace(&mut is_restored, true) {
                        self.restore_exit(block);
                    }
                    self.find_edge_transfers(job, block, edge);
                }
            }
        }
    }

    fn find_edge_transfers(&mut self, job: Job, from: Block, edge: EdgeId) {
        let Job { func, flow } = job;
        let to = func[edge].to;
        let (start, frequency) = (self.transfers.all.len(), flow.frequencies.of_edge(from, edge));
        let (first, dirty) = (self.liveness.live_range(to).start, self.file.taken - self.file.clean);
        for at in 0..self.liveness.live_in(to).len() {
            let (value, (reg, expects_clean)) = (self.liveness.live_in(to)[at].value, self.seats[first + at]);
            let have = self.reg_of(value);
            if expects_clean & dirty.has(have) {
                self.records[value.index()].stores += frequency;
                self.mark_spilled(value);
                self.transfer(job, Place::Slot(value.0), value, frequency);
            }
            if (reg != Reg::NONE) & (reg != have) {
                self.transfer(job, Place::Reg(reg), value, frequency);
            }
        }
        for (nth, &arg) in func.args(&func[edge]).iter().enumerate() {
            let param = self.liveness.params(func, to)[nth];
            if param.first_use != DEAD {
                let reg = self.records[param.value.index()].born_in;
                let place = if reg == Reg::NONE { Place::Slot(param.value.0) } else { Place::Reg(reg) };
                self.transfer(job, place, arg, frequency);
            }
        }
        if self.transfers.all.len() > start {
            self.transfers.by_edge[edge.index()] = Span::new(start, self.transfers.all.len());
            self.transfers.edges.push(edge);
        }
    }

    fn transfer(&mut self, job: Job, to: Place, value: Value, frequency: f32) {
        let reg = self.reg_of(value);
        let from = match reg {
            Reg::NONE if job.func[value].op.is_constant() => Place::Constant,
            Reg::NONE => Place::Slot(value.0),
            _ => Place::Reg(reg),
        };
        if to != from {
            let is_clean = self.file.clean.has(reg);
            self.transfers.all.push(Transfer { step: Move { to, from, value }, is_clean, frequency });
        }
    }

    /// Whether the transfer's destination slot holds its value already.
    fn is_redundant(&self, job: Job, transfer: &Transfer) -> bool {
        let Move { to, value, .. } = transfer.step;
        matches!(to, Place::Slot(_))
            && self.records[value.index()].is_spilled
            && self.settled(to) == Place::Slot(self.result.slot(value))
            && (transfer.is_clean || self.is_stored_at_birth(job, value))
    }

    pub(super) fn finish_edges(&mut self, job: Job) {
        let mut moves = std::mem::take(&mut self.pruner.moves);
        moves.clear();
        let mut has_reload = false;
        for edge in self.transfers.edges.iter().map(|edge| edge.index()) {
            let start = moves.len();
            for transfer in &self.transfers.all[self.transfers.by_edge[edge].range()] {
                let step = transfer.step;
                let step = Move { to: self.settled(step.to), from: self.settled(step.from), ..step };
                if step.to != step.from && !self.is_redundant(job, transfer) {
                    has_reload |= matches!((step.to, step.from), (Place::Reg(_), Place::Slot(_)));
                    moves.push(step);
                }
            }
            self.transfers.by_edge[edge] = Span::new(start, moves.len());
        }
        self.pruner.moves = moves;
        if has_reload {
            self.pruner.find_needed_regs(job, &self.transfers.by_edge);
        }
        self.result.moves.clear();
        refill(&mut self.result.edge_moves, job.func.edges.len(), Span::default());
        for &edge in &self.transfers.edges {
            let (to, start) = (job.func[edge].to, self.result.moves.len());
            for &step in &self.pruner.moves[self.transfers.by_edge[edge.index()].range()] {
                if !has_reload || self.pruner.is_needed(to, step.to) {
                    self.sequencer.add(step);
                }
            }
            self.sequencer
                .emit(&self.registers, self.entry_regs[to.index()], |step| self.result.moves.push(step));
            self.result.edge_moves[edge.index()] = Span::new(start, self.result.moves.len());
        }
    }
}
