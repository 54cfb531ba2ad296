//! Allocates one instruction.

use std::hint::select_unpredictable;

use super::state::Held;
use super::{Allocator, Edit, Job};
use crate::machine::{DEAD, LIVE_OUT};
use crate::{MachineInst, Move, Operand, Place, Reg, RegSet, Role};

const ANY: RegSet = RegSet(u64::MAX);

/// The registers that an instruction names outright.
#[derive(Clone, Copy, Default)]
struct Fixed {
    read: RegSet,
    written: RegSet,
}

/// The registers of an instruction's uses, by what they mean for its results.
#[derive(Default)]
struct Reading {
    all: RegSet,
    late: RegSet,
    tied: RegSet,
    dying: RegSet,
}

impl Allocator {
    #[inline]
    pub(super) fn step(&mut self, job: Job, operands: &mut [Operand], inst: MachineInst) {
        let has_result = matches!(operands, [Operand { role: Role::Def, reg: Reg::NONE, .. }, ..]);
        let (results, uses) = operands.split_at_mut(has_result.into());
        let is_in_place = |operand: &Operand| {
            operand.is_use() & (operand.reg == Reg::NONE) & (self.reg_of(operand.value) != Reg::NONE)
        };
        if !(inst.clobbers.is_empty() && uses.iter().all(is_in_place)) {
            return self.general_step(job, operands, inst);
        }
        // Most instructions name no register and find their uses in one.
        let mut reading = Reading::default();
        for operand in uses {
            operand.reg = self.records[operand.value.index()].last;
            self.pass_use(operand, operand.reg, &mut reading);
        }
        self.traffic.read(reading.all);
        self.release(reading.dying);
        if let [result] = results {
            result.reg = self.find_reg(job, result.value, ANY - reading.late, reading.tied);
            self.traffic.write(RegSet::only(result.reg));
            let unused = self.define(result);
            self.release(unused);
        }
    }

    /// `home` is the register that the value stays in, if any.
    #[inline]
    fn pass_use(&mut self, operand: &Operand, home: Reg, reading: &mut Reading) {
        self.file.next_uses[home.index()] = operand.next_use;
        reading.all |= RegSet::only(operand.reg);
        reading.dying |= RegSet::only(home).only_if(operand.next_use == DEAD);
        reading.late |= RegSet::only(operand.reg).only_if(operand.role == Role::LateUse);
        reading.tied |= RegSet::only(operand.reg).only_if(operand.tied);
    }

    /// Gives the result's register if nothing reads it.
    #[inline]
    fn define(&mut self, result: &Operand) -> RegSet {
        self.hold(Held { value: result.value, reg: result.reg, is_clean: false }, result.next_use);
        self.note_birth(result.value, result.reg, self.at + 1);
        RegSet::only(result.reg).only_if(result.next_use == DEAD)
    }

    #[inline(never)]
    fn general_step(&mut self, job: Job, operands: &mut [Operand], inst: MachineInst) {
        let mut fixed = Fixed { read: RegSet::EMPTY, written: inst.clobbers };
        for operand in operands.iter() {
            fixed.read |= RegSet::only(operand.reg).only_if(operand.is_use());
            fixed.written |= RegSet::only(operand.reg).only_if(!operand.is_use());
        }
        if !(fixed.read | fixed.written).is_empty() {
            self.arrange(job, operands, fixed, inst.clobbers_many());
        }
        let read = self.place_uses(job, operands, fixed);
        let mut reading = Reading::default();
        for operand in operands.iter().filter(|operand| operand.is_use()) {
            self.pass_use(operand, self.reg_of(operand.value), &mut reading);
        }
        let Reading { all, late, tied, dying } = reading;
        self.traffic.read(all);
        self.release(dying | fixed.written);
        let (mut written, mut unused) = (fixed.written, RegSet::EMPTY);
        for operand in operands.iter_mut().filter(|operand| !operand.is_use()) {
            if operand.reg == Reg::NONE {
                let off_limits = written | if operand.role == Role::EarlyDef { read } else { late };
                operand.reg = self.find_reg(job, operand.value, ANY - off_limits, tied);
            }
            written |= RegSet::only(operand.reg);
            unused |= self.define(operand);
        }
        self.traffic.write(written);
        self.release(unused);
    }

    /// Brings in the uses that may be anywhere, and gives all the registers that are read.
    #[inline]
    fn place_uses(&mut self, job: Job, operands: &mut [Operand], fixed: Fixed) -> RegSet {
        let (mut read, mut any_missing) = (fixed.read, false);
        for operand in operands.iter_mut().filter(|operand| operand.is_use() && operand.reg == Reg::NONE) {
            operand.reg = self.reg_of(operand.value);
            read |= RegSet::only(operand.reg);
            any_missing |= operand.reg == Reg::NONE;
        }
        if any_missing {
            for operand in operands.iter_mut().filter(|operand| operand.is_use() && operand.reg == Reg::NONE)
            {
                operand.reg = self.fetch(job, operand, ANY - read - fixed.written);
                read |= RegSet::only(operand.reg);
            }
        }
        read
    }

    /// Loads a use that is in no register, unless it is as well read from its slot.
    fn fetch(&mut self, job: Job, operand: &Operand, allowed: RegSet) -> Reg {
        let value = operand.value;
        if self.reg_of(value) != Reg::NONE {
            return self.reg_of(value);
        }
        let is_constant = job.func[value].op.is_constant();
        if operand.may_be_memory && !is_constant {
            let has_room = !((allowed & self.class_of(job, value)) - self.file.taken).is_empty();
            if !has_room || operand.next_use >= LIVE_OUT {
                return Reg::NONE;
            }
        }
        let reg = self.find_reg(job, value, allowed, RegSet::EMPTY);
        let from = if is_constant { Place::Constant } else { Place::Slot(value.0) };
        self.edit(Move { to: Place::Reg(reg), from, value });
        self.hold(Held { value, reg, is_clean: true }, self.at);
        reg
    }

    /// Copies uses into their fixed registers, and clears all fixed registers of values that are
    /// still needed. The stores come first, and then all the copies are made as one.
    #[inline(never)]
    fn arrange(&mut self, job: Job, operands: &[Operand], fixed: Fixed, is_call: bool) {
        let (mut settled, mut spent, mut loose) = (RegSet::EMPTY, RegSet::EMPTY, RegSet::EMPTY);
        for operand in operands.iter().filter(|operand| operand.is_use()) {
            let (value, home) = (operand.value, self.reg_of(operand.value));
            if operand.reg == Reg::NONE {
                loose |= RegSet::only(home);
                continue;
            }
            if home == operand.reg {
                settled |= RegSet::only(home);
            } else {
                let from = match home {
                    Reg::NONE if job.func[value].op.is_constant() => Place::Constant,
                    Reg::NONE => Place::Slot(value.0),
                    _ => Place::Reg(home),
                };
                self.sequencer.add(Move { to: Place::Reg(operand.reg), from, value });
            }
            spent |= RegSet::only(home).only_if(operand.next_use == DEAD);
            let kept = select_unpredictable(operand.next_use == DEAD, Reg::NONE, home);
            self.file.next_uses[kept.index()] = operand.next_use;
        }
        self.release(spent - loose);
        self.result.used |= fixed.read | fixed.written;
        let mut displaced = self.file.taken & (fixed.written | (fixed.read - settled));
        let mut refuge = ANY - fixed.read - fixed.written - loose;
        while let Some(reg) = self.most_deserving(job, displaced, refuge) {
            displaced -= RegSet::only(reg);
            refuge -= RegSet::only(self.displace(job, reg, refuge, is_call));
        }
        let before = self.at;
        self.sequencer.emit(&self.registers, self.file.taken | fixed.read, |step| {
            self.tentative.push(self.traffic.edit(self.block, Edit { before, step }))
        });
    }

    fn most_deserving(&mut self, job: Job, displaced: RegSet, refuge: RegSet) -> Option<Reg> {
        let contenders = displaced & RegSet::INTEGERS;
        if contenders.count() <= ((refuge & self.registers.preserved) - self.file.taken).count().max(1) {
            return displaced.first();
        }
        let mut best = (Reg::NONE, -1.0);
        for reg in contenders.iter() {
            let worth = self.keeping_value(job, reg);
            if worth > best.1 {
                best = (reg, worth);
            }
        }
        Some(best.0)
    }

    /// The gain from keeping a value in a register across calls, which grows with its uses.
    fn keeping_value(&mut self, job: Job, reg: Reg) -> f32 {
        let life = self.liveness.lives[self.file.values[reg.index()].index()];
        self.worth(job, reg) * (life.uses / life.calls.max(job.flow.frequencies.of(self.block))).min(2.0)
    }

    /// Before paths part, moves to preserved registers what each of them would else move there for its first call.
    pub(super) fn prepare_for_calls(&mut self, job: Job) {
        let preserved = self.registers.preserved;
        for reg in (self.file.taken - preserved - self.file.clean).iter() {
            let held = self.held_in(reg);
            let free =
                (self.preserved_for(job, held.value) & self.class_of(job, held.value)) - self.file.taken;
            if self.outlives_calls(job, held.value) && !free.is_empty() {
                let new = self.choose(job, held.value, free, RegSet::EMPTY);
                self.edit(Move { to: Place::Reg(new), from: Place::Reg(reg), value: held.value });
                self.rehouse(held, new);
            }
        }
    }

    /// Moves the value in `reg` to a register of `refuge`, which it gives, or else to memory.
    fn displace(&mut self, job: Job, reg: Reg, refuge: RegSet, is_call: bool) -> Reg {
        let held = self.held_in(reg);
        if job.func[held.value].op.is_constant() {
            self.release(RegSet::only(reg));
            return Reg::NONE;
        }
        let mut refuge = refuge & self.class_of(job, held.value);
        if is_call {
            // The loop's header will want its registers back, and that costs as much as a reload.
            refuge = (refuge & self.preserved_for(job, held.value)) - (self.reserved - self.file.taken);
        }
        let free = refuge - self.file.taken;
        let new = if !free.is_empty() {
            self.choose(job, held.value, free, RegSet::EMPTY)
        } else {
            let margin = if is_call { 8.0 } else { 1.0 };
            match self.victim(job, refuge) {
                Some((weaker, worth)) if worth * margin < self.worth(job, reg) => {
                    self.evict(job, weaker);
                    weaker
                }
                _ => {
                    self.evict(job, reg);
                    return Reg::NONE;
                }
            }
        };
        self.sequencer.add(Move { to: Place::Reg(new), from: Place::Reg(reg), value: held.value });
        self.rehouse(held, new);
        new
    }

    /// Notes that a value has been moved to `new`.
    fn rehouse(&mut self, held: Held, new: Reg) {
        self.release(RegSet::only(held.reg));
        self.hold(Held { reg: new, ..held }, self.file.next_uses[held.reg.index()]);
    }
}
