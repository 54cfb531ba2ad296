//! Chooses what the registers hold at the start of a block.
//!
//! A block with one predecessor inherits its registers. A merge keeps a value if reloading it on
//! the edges that lack it costs less than reloading it at its next use. A loop header, whose back
//! edges are not known yet, hands out registers by urgency, leaves enough for the loop's own
//! temporaries, and gives the preserved ones to values that outlive its calls.

use std::hint::select_unpredictable as pick;

use ir::{Block, Pred, Value};

use super::state::Held;
use super::{Allocator, Job};
use crate::liveness::{Live, or_zero};
use crate::machine::DEAD;
use crate::{Reg, RegSet};

/// Below this urgency, a value is taken not to be used in a loop.
const IDLE: f32 = 0.02;
/// Above this, a value is worth a load before a loop.
const BUSY: f32 = 0.15;

/// A value that could start the block in a register.
#[derive(Clone, Copy)]
struct Candidate {
    live: Live,
    is_param: bool,
    is_constant: bool,
    /// Its register on the hottest edge that has it in one, and that edge's frequency.
    reg: Reg,
    hottest: f32,
    /// The summed frequency of the edges that have it only in memory.
    lacking: f32,
    is_clean: bool,
}

impl Candidate {
    /// An edge brings it in `reg`, or else as a constant or in memory.
    #[inline]
    fn note_edge(&mut self, reg: Reg, is_constant: bool, dirty: RegSet, frequency: f32) {
        self.is_clean &= !dirty.has(reg);
        let is_hottest = (reg != Reg::NONE) & (frequency > self.hottest);
        self.reg = pick(is_hottest, reg, self.reg);
        self.hottest = or_zero(is_hottest, frequency) + or_zero(!is_hottest, self.hottest);
        self.lacking += or_zero((reg == Reg::NONE) & !is_constant, frequency);
    }

    /// A parameter in memory costs a store as well as a load. A constant gets only what is left.
    fn priority(&self) -> f32 {
        self.live.urgency.any
            * if self.is_param {
                1.75
            } else if self.is_constant {
                IDLE
            } else {
                1.0
            }
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    candidates: Vec<Candidate>,
    /// The numbers of those that are worth a register at a merge.
    wanted: Vec<u32>,
}

impl Allocator {
    pub(super) fn enter(&mut self, job: Job) {
        let block = self.block;
        let around = job.flow.loops.innermost(block);
        self.reserved = if around == Block::NONE { RegSet::EMPTY } else { self.entry_regs[around.index()] };
        self.named = self.liveness.loads[if around == Block::NONE { block } else { around }.index()].named;
        match job.flow.cfg.preds(block) {
            [] => {}
            [pred] if job.func[block].params.len == 0 => self.inherit(job, pred.block),
            preds => self.merge(job, preds),
        }
        self.entry_regs[block.index()] = self.file.taken;
        if around == block {
            self.reserved = self.file.taken;
        }
    }

    fn inherit(&mut self, job: Job, pred: Block) {
        if job.flow.cfg.rank(pred) + 1 != job.flow.cfg.rank(self.block) {
            self.restore_exit(pred);
        }
        let mut dead = self.file.taken;
        for live in self.liveness.live_in(self.block) {
            let reg = self.file.reg_of(live.value, self.records[live.value.index()].last);
            self.file.next_uses[reg.index()] = live.first_use;
            dead -= RegSet::only(reg);
        }
        self.release(dead);
    }

    fn merge(&mut self, job: Job, preds: &[Pred]) {
        let mut candidates = std::mem::take(&mut self.merge.candidates);
        let total = self.survey(job, preds, &mut candidates);
        self.release(self.file.taken);
        if job.flow.loops.is_header(self.block) {
            self.seat_for_loop(job, &mut candidates);
        } else {
            self.seat_for_merge(job, &mut candidates, total);
        }
        for candidate in candidates.iter().filter(|candidate| candidate.is_param) {
            let value = candidate.live.value;
            self.note_birth(value, self.reg_of(value), self.at);
            if self.reg_of(value) == Reg::NONE {
                self.mark_spilled(value);
            }
        }
        self.merge.candidates = candidates;
        let seats = &mut self.seats[self.liveness.live_range(self.block)];
        let dirty = self.file.taken - self.file.clean;
        for (live, seat) in self.liveness.live_in(self.block).iter().zip(seats) {
            let reg = self.file.reg_of(live.value, self.records[live.value.index()].last);
            *seat = (reg, !dirty.has(reg));
        }
    }

    /// Lists the live values with where the edges so far have them. Gives those edges' frequency.
    fn survey(&mut self, job: Job, preds: &[Pred], candidates: &mut Vec<Candidate>) -> f32 {
        let Job { func, flow } = job;
        let new = |live: &Live, is_param: bool| Candidate {
            live: *live,
            is_param,
            is_constant: func[live.value].op.is_constant(),
            reg: Reg::NONE,
            hottest: -1.0,
            lacking: 0.0,
            is_clean: !is_param,
        };
        candidates.clear();
        candidates.extend(self.liveness.params(func, self.block).iter().map(|live| new(live, true)));
        candidates.extend(self.liveness.live_in(self.block).iter().map(|live| new(live, false)));
        let mut total = 0.0;
        // The last is the likeliest to be the block whose registers are still in place.
        let mut current = flow.cfg.order[flow.cfg.rank(self.block) as usize - 1];
        let block = self.block;
        for pred in preds.iter().rev().filter(|pred| !flow.cfg.is_back_edge(pred.block, block)) {
            if std::mem::replace(&mut current, pred.block) != pred.block {
                self.restore_exit(pred.block);
            }
            let frequency = flow.frequencies.of_edge(pred.block, pred.edge);
            let args = func.args(&func[pred.edge]);
            total += frequency;
            let dirty = self.file.taken - self.file.clean;
            let (params, others) = candidates.split_at_mut(args.len());
            for (candidate, &arg) in params.iter_mut().zip(args) {
                candidate.note_edge(self.reg_of(arg), func[arg].op.is_constant(), dirty, frequency);
            }
            for candidate in others {
                candidate.note_edge(
                    self.reg_of(candidate.live.value),
                    candidate.is_constant,
                    dirty,
                    frequency,
                );
            }
        }
        candidates.retain(|candidate| candidate.live.first_use != DEAD);
        total
    }

    fn seat(&mut self, candidate: &Candidate, reg: Reg) {
        let held = Held { value: candidate.live.value, reg, is_clean: candidate.is_clean };
        self.hold(held, candidate.live.first_use);
    }

    fn free_for(&self, job: Job, value: Value) -> RegSet {
        self.class_of(job, value) - self.file.taken
    }

    fn seat_for_merge(&mut self, job: Job, candidates: &mut [Candidate], total: f32) {
        let preserved = self.registers.preserved;
        ir::lengthen(&mut self.merge.wanted, candidates.len(), 0);
        let (mut wanted, mut hottest) = (0, 0.0);
        for (at, candidate) in (0..).zip(&*candidates) {
            let (urgency, is_preserved) = (candidate.live.urgency, preserved.has(candidate.reg));
            let chance = or_zero(is_preserved, urgency.any) + or_zero(!is_preserved, urgency.before_call);
            // Being in memory costs the other edges a store.
            let stores = or_zero(!candidate.is_clean, 0.5 * (total - candidate.lacking));
            let is_at_hand = candidate.is_param | (candidate.reg != Reg::NONE);
            self.merge.wanted[wanted] = at;
            wanted += usize::from((candidate.lacking <= total * chance + stores) & is_at_hand);
            hottest = if candidate.hottest > hottest { candidate.hottest } else { hottest };
        }
        let numbers = std::mem::take(&mut self.merge.wanted);
        let wanted = numbers[..wanted].iter().map(|&at| &candidates[at as usize]);
        // Hotter edges get their way first, and values that stay go before those that are passed.
        let mut has_seated_all = true;
        for candidate in wanted.clone().rev() {
            if candidate.hottest >= hottest && !self.file.taken.has(candidate.reg) {
                self.seat(candidate, candidate.reg);
            } else {
                has_seated_all = false;
            }
        }
        for candidate in wanted.take_while(|_| !has_seated_all) {
            let value = candidate.live.value;
            let free = self.free_for(job, value);
            if self.reg_of(value) != Reg::NONE {
                continue;
            }
            if free.has(candidate.reg) {
                self.seat(candidate, candidate.reg);
            } else if !free.is_empty() {
                self.seat(candidate, self.choose(job, value, free, RegSet::EMPTY));
            } else if let Some((reg, worth)) = self.victim(job, self.class_of(job, value))
                && worth * 2.0 < candidate.priority()
            {
                self.release(RegSet::only(reg));
                self.seat(candidate, reg);
            }
        }
        self.merge.wanted = numbers;
    }

    fn seat_for_loop(&mut self, job: Job, candidates: &mut [Candidate]) {
        candidates.sort_unstable_by(|a, b| {
            b.priority().total_cmp(&a.priority()).then(a.live.value.cmp(&b.live.value))
        });
        let mut room = self.room_in_loop(job, candidates);
        let mut preserved_left = self.registers.preserved & self.registers.usable;
        // First decide who gets which kind of register, so that most can stay where they are.
        let mut movers = [(0, RegSet::EMPTY); 64];
        let mut mover_count = 0;
        let mut promised = 0;
        for (nth, candidate) in candidates.iter().enumerate() {
            let class = self.class_of(job, candidate.live.value);
            let room = &mut room[usize::from(!job.func.ty(candidate.live.value).is_int())];
            let has_preserved = (preserved_left & class).count() > promised;
            let Some(allowed) = self.kind_in_loop(job, candidate, *room, has_preserved) else { continue };
            let is_wanted_there = self.named.has(self.liveness.lives[candidate.live.value.index()].hint);
            let has_others = !(allowed - self.named - self.file.taken).is_empty() && *room > 2;
            let allowed = if has_others && !is_wanted_there { allowed - self.named } else { allowed };
            *room -= 1;
            let takes_promised = preserved_left.has(candidate.reg) && !has_preserved;
            if (allowed - self.file.taken).has(candidate.reg) && !takes_promised {
                self.seat(candidate, candidate.reg);
                preserved_left -= RegSet::only(candidate.reg);
            } else if mover_count < movers.len() {
                promised += u32::from((allowed - self.registers.preserved).is_empty());
                movers[mover_count] = (nth, allowed);
                mover_count += 1;
            }
        }
        movers[..mover_count].sort_by_key(|(_, allowed)| !(*allowed - self.registers.preserved).is_empty());
        for &(nth, allowed) in &movers[..mover_count] {
            let free = allowed - self.file.taken;
            if !free.is_empty() {
                self.seat(
                    &candidates[nth],
                    self.choose(job, candidates[nth].live.value, free, RegSet::EMPTY),
                );
            }
        }
    }

    /// How many registers of each class can stay put while the loop runs.
    fn room_in_loop(&self, job: Job, candidates: &[Candidate]) -> [i32; 2] {
        let pressure = self.liveness.loads[self.block.index()].pressure;
        let integers =
            candidates.iter().filter(|candidate| job.func.ty(candidate.live.value).is_int()).count();
        let live = [integers as i32, (candidates.len() - integers) as i32];
        let classes = [RegSet::INTEGERS, RegSet::FLOATS];
        [0, 1].map(|class| {
            let temporaries = (pressure[class] as i32 - live[class]).max(0);
            (classes[class] & self.registers.usable).count() as i32 - temporaries
        })
    }

    /// The registers that would suit a candidate throughout the loop, if it should have one.
    fn kind_in_loop(
        &self,
        job: Job,
        candidate: &Candidate,
        room: i32,
        has_preserved: bool,
    ) -> Option<RegSet> {
        let Candidate { live: Live { value, urgency, .. }, reg, is_param, .. } = *candidate;
        let class = self.class_of(job, value);
        let rounds = job.flow.frequencies.of(self.block);
        let calls =
            self.liveness.loads[self.block.index()].calls.min(self.liveness.lives[value.index()].calls);
        let calls_per_round = (calls / rounds).min(1.0);
        // The peak of pressure may lie on another path than the use, so the busiest may overbook.
        let is_crowded_out =
            room <= 0 && (candidate.priority() < 0.5 || (class - self.file.taken).count() <= 3);
        let is_far_off = reg == Reg::NONE && urgency.any < BUSY && (!is_param || candidate.lacking > 0.0);
        if is_crowded_out || is_far_off {
            return None;
        }
        if calls_per_round < IDLE {
            return Some(class);
        }
        let preserved = class & self.registers.preserved;
        if has_preserved && (urgency.any >= IDLE || preserved.has(reg)) {
            return Some(preserved);
        }
        let gain = urgency.before_call * if is_param { 1.5 } else { 1.0 };
        (gain > calls_per_round).then_some(class - preserved)
    }
}
