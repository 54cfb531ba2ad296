//! What the registers hold during the walk, and the choices of which to take and which to free.
//!
//! A live value is in at most one register. One that is in none is in its slot. A value remembers only where it was
//! last, and is still there if that register is taken and says so. So to free registers is one subtraction.

use ir::{Block, Value};

use super::{Allocator, Edit, Job};
use crate::liveness::nearness;
use crate::machine::LIVE_OUT;
use crate::{Move, Place, Reg, RegSet};

/// A value that outlives calls this often, for each run of its definition, wants to be preserved.
const CALLS_THAT_MATTER: f32 = 0.3;
/// What one more preserved register costs, in memory accesses for each call of the function.
const COST_OF_PRESERVING: f32 = 1.0;
/// How far to follow a chain of values that would like to share a register.
const HINT_DEPTH: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Held {
    pub value: Value,
    pub reg: Reg,
    /// Whether its slot holds it too.
    pub is_clean: bool,
}

/// Its tables have an entry for `Reg::NONE` too, which spares their users a test.
pub(super) struct File {
    pub values: [Value; 256],
    pub next_uses: [u32; 256],
    pub taken: RegSet,
    pub clean: RegSet,
}

impl Default for File {
    fn default() -> File {
        File { values: [Value::NONE; _], next_uses: [0; _], taken: RegSet::EMPTY, clean: RegSet::EMPTY }
    }
}

impl File {
    /// The register that holds `value`, which was last in `last`.
    #[inline]
    pub fn reg_of(&self, value: Value, last: Reg) -> Reg {
        // A choice between bytes would be compiled to a branch. The negation of a mismatch has all its upper bits set.
        let mismatch = (self.values[last.index()].0 ^ value.0) | (!self.taken.0 >> (last.0 & 63)) as u32 & 1;
        const { assert!(Reg::NONE.0 == u8::MAX) };
        Reg(last.0 | (u64::from(mismatch).wrapping_neg() >> 32) as u8)
    }
}

/// The registers at the end of a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Snapshot {
    taken: RegSet,
    clean: RegSet,
    /// Where the values of the taken ones start in `Allocator::held`.
    first: u32,
}

impl Allocator {
    #[inline]
    pub(super) fn reg_of(&self, value: Value) -> Reg {
        self.file.reg_of(value, self.records[value.index()].last)
    }

    #[inline]
    pub(super) fn class_of(&self, job: Job, value: Value) -> RegSet {
        RegSet::class(job.func.ty(value)) & self.registers.usable
    }

    #[inline]
    pub(super) fn hold(&mut self, held: Held, next_use: u32) {
        let Held { value, reg, is_clean } = held;
        self.records[value.index()].last = reg;
        (self.file.values[reg.index()], self.file.next_uses[reg.index()]) = (value, next_use);
        self.file.taken |= RegSet::only(reg);
        self.result.used |= RegSet::only(reg);
        self.file.clean |= RegSet::only(reg).only_if(is_clean);
    }

    #[inline]
    pub(super) fn held_in(&self, reg: Reg) -> Held {
        Held { value: self.file.values[reg.index()], reg, is_clean: self.file.clean.has(reg) }
    }

    #[inline]
    pub(super) fn release(&mut self, regs: RegSet) {
        self.file.taken -= regs;
        self.file.clean -= regs;
    }

    /// Frees `reg`, whose value is still needed.
    pub(super) fn evict(&mut self, job: Job, reg: Reg) {
        let Held { value, is_clean, .. } = self.held_in(reg);
        if !is_clean {
            self.edit(Move { to: Place::Slot(value.0), from: Place::Reg(reg), value });
            self.records[value.index()].stores += job.flow.frequencies.of(self.block);
            self.mark_spilled(value);
        }
        self.release(RegSet::only(reg));
    }

    #[inline]
    pub(super) fn edit(&mut self, step: Move) {
        self.tentative.push(self.traffic.edit(self.block, Edit { before: self.at, step }));
    }

    pub(super) fn snapshot(&mut self) -> Snapshot {
        let (File { values, taken, clean, .. }, first) = (&self.file, self.held.len() as u32);
        taken.iter().for_each(|reg| self.held.push(values[reg.index()]));
        Snapshot { taken: *taken, clean: *clean, first }
    }

    /// Leaves the next uses unknown.
    pub(super) fn restore_exit(&mut self, block: Block) {
        let Snapshot { taken, clean, first } = self.exits[block.index()];
        (self.file.taken, self.file.clean) = (taken, clean);
        for (reg, &value) in taken.iter().zip(&self.held[first as usize..]) {
            (self.file.values[reg.index()], self.records[value.index()].last) = (value, reg);
        }
    }

    /// How much it would hurt to evict the value in `reg`.
    pub(super) fn worth(&mut self, job: Job, reg: Reg) -> f32 {
        let value = self.file.values[reg.index()];
        let next_use = self.file.next_uses[reg.index()];
        if job.func[value].op.is_constant() {
            return 0.0;
        }
        let urgency = if next_use == LIVE_OUT {
            if !std::mem::replace(&mut self.has_looked_past, true) {
                self.liveness.look_past(job.func, job.flow, self.block);
            }
            self.liveness.at_exit(value).any.min(1.0) * nearness(self.block_end - self.at)
        } else {
            nearness(next_use - self.at)
        };
        // The store is nearly free if it is there already, or can be made far less often.
        let born_here = job.flow.frequencies.of(self.liveness.lives[value.index()].home) * 2.0
            > job.flow.frequencies.of(self.block);
        if born_here && !self.file.clean.has(reg) { urgency * 1.75 } else { urgency }
    }

    /// The register among `candidates`, which are all taken, whose value is worth least.
    pub(super) fn victim(&mut self, job: Job, candidates: RegSet) -> Option<(Reg, f32)> {
        let mut best: Option<(Reg, f32)> = None;
        for reg in candidates.iter() {
            let worth = self.worth(job, reg);
            if best.is_none_or(|(_, least)| worth < least) {
                best = Some((reg, worth));
            }
        }
        best
    }

    /// Whether the value outlives calls often enough to be better off in a preserved register.
    #[inline]
    pub(super) fn outlives_calls(&self, job: Job, value: Value) -> bool {
        let life = &self.liveness.lives[value.index()];
        life.calls > 0.0 && life.calls >= CALLS_THAT_MATTER * job.flow.frequencies.of(life.home)
    }

    /// The preserved registers that would pay for themselves by holding `value`.
    pub(super) fn preserved_for(&self, job: Job, value: Value) -> RegSet {
        let life = &self.liveness.lives[value.index()];
        let saved_accesses = life.calls.min(life.uses) + life.calls.min(job.flow.frequencies.of(life.home));
        let affordable =
            if saved_accesses >= COST_OF_PRESERVING { self.registers.usable } else { self.result.used };
        self.registers.preserved & affordable
    }

    /// The register among `free` of a loop's parameter that `value` goes on to become.
    #[inline]
    pub(super) fn awaited_in(&self, mut value: Value, free: RegSet) -> Option<Reg> {
        for _ in 0..HINT_DEPTH {
            value = self.liveness.lives[value.index()].flows_to;
            let reg = self.records.get(value.index())?.born_in;
            if reg != Reg::NONE {
                return free.has(reg).then_some(reg);
            }
        }
        None
    }

    /// The register among `free` in which later uses would like to find `value`.
    #[inline]
    fn wished_for(&self, mut value: Value, free: RegSet) -> Option<Reg> {
        if let Some(reg) = self.awaited_in(value, free) {
            return Some(reg);
        }
        for _ in 0..HINT_DEPTH {
            let (record, life) = (self.records.get(value.index())?, &self.liveness.lives[value.index()]);
            if let Some(reg) = [record.born_in, record.last, life.hint].into_iter().find(|&reg| free.has(reg))
            {
                return Some(reg);
            }
            value = life.flows_to;
        }
        None
    }

    /// A register among `free`, which is not empty, for `value`. `tied` are those that save a move.
    #[inline]
    pub(super) fn choose(&self, job: Job, value: Value, mut free: RegSet, tied: RegSet) -> Reg {
        let preserved = self.registers.preserved;
        let heir = self.liveness.lives[value.index()].flows_to;
        let outlives_calls = self.outlives_calls(job, value);
        if self.is_bare {
            free = free.preferring(free - preserved);
        } else if outlives_calls {
            free = free.preferring(self.preserved_for(job, value));
        }
        if let Some(reg) = self.wished_for(value, free) {
            return reg;
        }
        if !outlives_calls && heir != Value::NONE && self.outlives_calls(job, heir) {
            free = free.preferring(self.preserved_for(job, heir) | tied);
        }
        let paid_for = (free - preserved) | (free & self.result.used);
        let cheap = free.preferring(tied).preferring(free - self.reserved).preferring(paid_for - self.named);
        let cheap = cheap.preferring(free - preserved);
        cheap.preferring(self.result.used - (self.result.used - preserved)).first().unwrap_or(Reg::NONE)
    }

    /// Finds or frees a register among `allowed` for `value`.
    #[inline]
    pub(super) fn find_reg(&mut self, job: Job, value: Value, allowed: RegSet, tied: RegSet) -> Reg {
        let allowed = allowed & self.class_of(job, value);
        let free = allowed - self.file.taken;
        if !free.is_empty() {
            return self.choose(job, value, free, tied);
        }
        let (reg, _) = self.victim(job, allowed).expect("an instruction fits the registers");
        self.evict(job, reg);
        reg
    }

    /// Notes where a value is defined, so that the other arguments of its parameter follow it.
    #[inline]
    pub(super) fn note_birth(&mut self, value: Value, reg: Reg, before: u32) {
        let record = &mut self.records[value.index()];
        (record.born_in, record.born_before) = (reg, before);
        let heir = self.liveness.lives[value.index()].flows_to;
        if heir != Value::NONE && self.records[heir.index()].last == Reg::NONE {
            self.records[heir.index()].last = reg;
        }
    }
}
