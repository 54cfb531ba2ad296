//! The register allocator: one greedy walk forward, then a few repairs.
//!
//! Blocks are visited in reverse postorder. Each starts from registers chosen from its
//! predecessors' (`entry`), and each instruction takes what it needs, evicting the least urgent
//! value (`step`). So a value may be in a register on one path and in memory on another.
//!
//! An evicted value is stored only *tentatively*. At the end each value keeps either those stores
//! or one store at its definition, whichever runs less often: a call on a rare path costs the
//! common paths nothing. Spilled values then get slots, shared across edges where possible
//! (`slots`), and each edge gets the moves from its source's registers to its target's (`edges`).

mod edges;
mod entry;
mod parallel;
mod prune;
mod slots;
mod state;
mod step;

use ir::{Block, EdgeId, Func, Op, Span, Value, refill};

use crate::liveness::Liveness;
use crate::{Budget, Flow, MachineFunc, Move, Place, Reg, RegSet, Registers, Wrapping};
use parallel::Sequencer;
use prune::{Tentative, Traffic};
use state::{File, Snapshot};

/// A move that comes before the instruction `before`.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub before: u32,
    pub step: Move,
}

/// All that the allocator adds to a function, beside the registers in its operands.
#[derive(Default)]
pub struct Allocation {
    edits: Vec<Edit>,
    block_edits: Vec<Span>,
    moves: Vec<Move>,
    edge_moves: Vec<Span>,
    /// By value.
    slots: Vec<u32>,
    /// The size of the spill area.
    pub spill_bytes: u32,
    pub used: RegSet,
}

impl Allocation {
    #[inline]
    pub fn edits(&self, block: Block) -> &[Edit] {
        &self.edits[self.block_edits[block.index()].range()]
    }

    /// To be made in order, when the edge is taken.
    #[inline]
    pub fn moves(&self, edge: EdgeId) -> &[Move] {
        &self.moves[self.edge_moves[edge.index()].range()]
    }

    /// The offset of a spilled value's slot in the spill area.
    #[inline]
    pub fn slot(&self, value: Value) -> u32 {
        self.slots[value.index()]
    }
}

/// What the walk has learned of one value.
#[derive(Clone, Copy)]
struct Record {
    /// Where it is or was last, or where its arguments have been gathering.
    last: Reg,
    /// Where it was defined: no register, for a parameter that arrives in its slot.
    born_in: Reg,
    is_spilled: bool,
    /// The instruction before which a store at the definition would go.
    born_before: u32,
    /// The summed frequency of its tentative stores.
    stores: f32,
}

/// The function being allocated.
#[derive(Clone, Copy)]
struct Job<'a> {
    func: &'a Func,
    flow: &'a Flow,
}

#[derive(Default)]
pub struct Allocator {
    pub result: Allocation,
    pub(crate) liveness: Liveness,
    registers: Registers,
    records: Vec<Record>,
    spilled: Vec<Value>,
    file: File,
    /// The pool of `exits`.
    held: Vec<Value>,
    exits: Vec<Snapshot>,
    /// For each entry of liveness at a merge: its register there, and whether its slot holds it.
    seats: Vec<(Reg, bool)>,
    /// By block: the registers that are taken at its start.
    entry_regs: Vec<RegSet>,
    block: Block,
    block_end: u32,
    /// The instruction being allocated.
    at: u32,
    has_looked_past: bool,
    /// Whether the block hopes to run without the frame, and so without preserved registers.
    is_bare: bool,
    /// Registers that the enclosing loop's header wants for its own values.
    reserved: RegSet,
    /// Those that instructions of the block or of its loop insist on.
    named: RegSet,
    /// Until slots are chosen, a `Place::Slot` in here holds a value's number.
    tentative: Vec<Tentative>,
    traffic: Traffic,
    sequencer: Sequencer,
    merge: entry::Scratch,
    transfers: edges::Transfers,
    slots: slots::Scratch,
    pruner: prune::Pruner,
}

impl Allocator {
    /// Finds liveness, which `allocate` needs. `careful` spends more time for better code.
    pub fn analyze(
        &mut self,
        func: &Func,
        flow: &Flow,
        machine: &mut MachineFunc,
        careful: bool,
        budget: Budget,
    ) {
        self.liveness.compute(func, flow, machine, careful, budget);
    }

    /// Gives every operand a register or its slot, and fills in `self.result`.
    pub fn allocate(
        &mut self,
        func: &Func,
        flow: &Flow,
        machine: &mut MachineFunc,
        registers: Registers,
        wrapping: &Wrapping,
    ) {
        let job = Job { func, flow };
        self.reset(func, registers);
        for &block in &flow.cfg.order {
            let insts = machine.blocks[block.index()];
            (self.block, self.at, self.block_end) = (block, insts.start, insts.start + insts.len);
            (self.has_looked_past, self.is_bare) = (false, wrapping.is_bare(block));
            self.traffic = Traffic::default();
            self.enter(job);
            let forks = !self.is_bare
                && func[block].edges.len > 1
                && flow.loops.depth(block) == 0
                && !func.attributes.arrives_optimized;
            for at in insts.range() {
                self.at = at as u32;
                if forks && self.at + 1 == self.block_end {
                    self.prepare_for_calls(job);
                }
                let inst = machine.insts[at];
                self.step(job, &mut machine.operands[inst.operands.range()], inst);
            }
            if func[block].edges.len > 0 {
                self.exits[block.index()] = self.snapshot();
            }
            self.pruner.traffic[block.index()] = self.traffic;
        }
        self.find_transfers(job);
        self.assign_slots(job, machine);
        self.finish_edits(job, machine);
        self.finish_edges(job);
    }

    fn reset(&mut self, func: &Func, registers: Registers) {
        let none = Reg::NONE;
        let blank = Record { last: none, born_in: none, is_spilled: false, born_before: 0, stores: 0.0 };
        refill(&mut self.records, func.insts.len(), blank);
        // Each entry of these three is written before it is read.
        ir::lengthen(&mut self.exits, func.blocks.len(), Snapshot::default());
        ir::lengthen(&mut self.pruner.traffic, func.blocks.len(), Traffic::default());
        ir::lengthen(&mut self.seats, self.liveness.live_count(), (none, true));
        refill(&mut self.entry_regs, func.blocks.len(), RegSet::EMPTY);
        self.registers = registers;
        self.release(self.file.taken);
        self.result.used = RegSet::EMPTY;
        self.spilled.clear();
        self.held.clear();
        self.tentative.clear();
        // No stores at evictions can stand in for the one at such a value's definition.
        for &value in &self.liveness.in_memory {
            self.records[value.index()] = Record { is_spilled: true, stores: f32::INFINITY, ..blank };
            self.spilled.push(value);
        }
    }

    fn mark_spilled(&mut self, value: Value) {
        if !std::mem::replace(&mut self.records[value.index()].is_spilled, true) {
            self.spilled.push(value);
        }
    }

    /// Whether the value's tentative stores give way to one at its definition.
    fn is_stored_at_birth(&self, job: Job, value: Value) -> bool {
        let record = &self.records[value.index()];
        record.is_spilled
            && (record.born_in == Reg::NONE
                || record.stores >= job.flow.frequencies.of(self.liveness.lives[value.index()].home)
                || job.func.attributes.calls_setjmp)
    }

    fn settled(&self, place: Place) -> Place {
        match place {
            Place::Slot(value) => Place::Slot(self.result.slot(Value(value))),
            _ => place,
        }
    }

    fn birth_store(&self, value: Value) -> Edit {
        let Record { born_before, born_in, .. } = self.records[value.index()];
        let step = Move { to: Place::Slot(self.result.slot(value)), from: Place::Reg(born_in), value };
        Edit { before: born_before, step }
    }

    /// Merges the stores at definitions with the tentative edits that remain.
    fn finish_edits(&mut self, job: Job, machine: &MachineFunc) {
        let mut early = std::mem::take(&mut self.spilled);
        early.retain(|&value| {
            self.records[value.index()].born_in != Reg::NONE && self.is_stored_at_birth(job, value)
        });
        early.sort_unstable_by_key(|value| (self.records[value.index()].born_before, value.0));
        let mut edits = std::mem::take(&mut self.result.edits);
        edits.clear();
        for &value in early.iter().filter(|&&value| is_merged(job.func, value)) {
            self.pruner.note_read(job.func[value].block(), self.records[value.index()].born_in);
        }
        let mut births = &early[..];
        for at in 0..self.tentative.len() {
            let Tentative { edit: Edit { before, step }, reads_entry_of } = self.tentative[at];
            while let [value, rest @ ..] = births
                && self.records[value.index()].born_before <= before
            {
                edits.push(self.birth_store(*value));
                births = rest;
            }
            if !(matches!(step.to, Place::Slot(_)) && self.is_stored_at_birth(job, step.value)) {
                let step = Move { to: self.settled(step.to), from: self.settled(step.from), ..step };
                edits.push(Edit { before, step });
                if let (Some(block), Place::Reg(reg)) = (reads_entry_of, step.from) {
                    self.pruner.note_read(block, reg);
                }
            }
        }
        edits.extend(births.iter().map(|&value| self.birth_store(value)));
        refill(&mut self.result.block_edits, job.func.blocks.len(), Span::default());
        let mut start = 0;
        for block in &job.flow.cfg.order {
            let end = machine.blocks[block.index()].range().end as u32;
            let count = edits[start..].iter().take_while(|edit| edit.before < end).count();
            self.result.block_edits[block.index()] = Span::new(start, start + count);
            start += count;
        }
        (self.result.edits, self.spilled) = (edits, early);
    }
}

/// Whether edges give the value, and no instruction.
fn is_merged(func: &Func, value: Value) -> bool {
    func[value].op == Op::Param && func[value].block() != Block::ENTRY
}
