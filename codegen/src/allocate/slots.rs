//! Gives spilled values their slots.
//!
//! A parameter that lives in memory joins its arguments in one group, hottest edge first, wherever
//! their lives do not overlap: those edges then need no move. Groups whose spans of the
//! instruction order are apart reuse one slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ir::{Block, Cfg, refill};

use super::{Allocator, Job, is_merged};
use crate::machine::LIVE_OUT;
use crate::{MachineFunc, Move, Place};

/// The positions from `.0` up to `.1`. Instruction `i` reads at `2i` and writes at `2i + 1`.
type Range = (u32, u32);

/// Where a life ends within `block`, given its last use there or `LIVE_OUT`.
#[inline]
fn reach(machine: &MachineFunc, block: Block, last_use: u32) -> u32 {
    let end = machine.blocks[block.index()].range().end as u64;
    (2 * u64::from(last_use) + 1).min(2 * end) as u32
}

/// Beyond so many loops, a value that lives in memory keeps its slot to the end of the function.
const MOST_LOOPS_IN_LIFE: usize = 256;

/// Each block that an edge leads back to, with the last that has such an edge. Both are ranks, and the first ascend.
fn find_returns(cfg: &Cfg, returns: &mut Vec<(u32, u32)>) {
    let last_pred = |block| cfg.preds(block).iter().map(|pred| cfg.rank(pred.block)).max();
    returns.clear();
    returns.extend(
        (0..)
            .zip(&cfg.order)
            .filter_map(|(rank, &block)| Some((rank, last_pred(block).filter(|&it| it >= rank)?))),
    );
}

/// The last rank at which a value may be live, without its sets. It is live only behind its `home`, and a later block
/// than `last` can reach a use only by an edge that leads back between the two.
fn end_of_life(returns: &[(u32, u32)], home: u32, mut last: u32) -> Option<u32> {
    let behind_home = &returns[returns.partition_point(|&(to, _)| to <= home)..];
    for (nth, &(to, from)) in behind_home.iter().enumerate() {
        match (to > last, nth == MOST_LOOPS_IN_LIFE) {
            (true, _) => break,
            (false, true) => return None,
            (false, false) => last = last.max(from),
        }
    }
    Some(last)
}

#[derive(Default)]
struct Group {
    /// Union-find: the group that it has joined, or itself.
    leader: u32,
    /// In order.
    ranges: Vec<Range>,
    /// Its slot has `8 << size_class` bytes.
    size_class: usize,
    slot: u32,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// One for each spilled value. Longer than that, to keep the vectors inside.
    groups: Vec<Group>,
    merged: Vec<Range>,
    returns: Vec<(u32, u32)>,
    order: Vec<(u32, u32)>,
    active: BinaryHeap<Reverse<(u32, u32)>>,
    /// Slots that are free again, by size class.
    free: [Vec<u32>; 3],
}

impl Allocator {
    pub(super) fn assign_slots(&mut self, job: Job, machine: &MachineFunc) {
        self.result.spill_bytes = 0;
        if self.spilled.is_empty() {
            return;
        }
        let (count, cfg) = (self.spilled.len(), &job.flow.cfg);
        if !self.liveness.in_memory.is_empty() {
            find_returns(cfg, &mut self.slots.returns);
        }
        self.slots.groups.resize_with(self.slots.groups.len().max(count), Group::default);
        // Until the end, a value's entry in `result.slots` is the number of its group.
        refill(&mut self.result.slots, job.func.insts.len(), u32::MAX);
        for (number, (&value, group)) in self.spilled.iter().zip(&mut self.slots.groups).enumerate() {
            self.result.slots[value.index()] = number as u32;
            (group.leader, group.size_class) = (number as u32, job.func.ty(value).bytes() as usize / 16);
            let life = &self.liveness.lives[value.index()];
            let born_before = self.records[value.index()].born_before;
            let birth = (2 * born_before).wrapping_sub((!is_merged(job.func, value)).into());
            let first = if life.is_in_memory {
                let last = end_of_life(
                    &self.slots.returns,
                    cfg.rank(life.home),
                    self.liveness.last_rank(cfg, value),
                );
                let start = 2 * machine.blocks[life.home.index()].start;
                (start, last.map_or(u32::MAX, |rank| reach(machine, cfg.order[rank as usize], LIVE_OUT)))
            } else {
                (birth, reach(machine, life.home, life.last_use))
            };
            refill(&mut group.ranges, 1, first);
        }
        for &block in &cfg.order {
            self.trace_ranges(machine, block);
        }
        // After a `longjmp`, values that looked dead are read again.
        let may_share = !job.func.attributes.calls_setjmp;
        if may_share {
            self.join_groups();
        }
        self.result.spill_bytes = self.slots.pack(count, may_share);
        for value in &self.spilled {
            let leader = self.slots.leader(self.result.slots[value.index()]);
            self.result.slots[value.index()] = self.slots.groups[leader].slot;
        }
    }

    /// Adds the block's part to the life of each spilled value that is live into it.
    fn trace_ranges(&mut self, machine: &MachineFunc, block: Block) {
        let start = 2 * machine.blocks[block.index()].start;
        for live in self.liveness.live_in(block) {
            if let Some(group) = self.slots.groups.get_mut(self.result.slot(live.value) as usize) {
                let end = reach(machine, block, live.last_use);
                match group.ranges.last_mut() {
                    Some(last) if last.1 >= start => last.1 = end,
                    _ => group.ranges.push((start, end)),
                }
            }
        }
    }

    fn join_groups(&mut self) {
        let mut order = std::mem::take(&mut self.slots.order);
        order.clear();
        for (at, transfer) in self.transfers.all.iter().enumerate() {
            let Move { to, value, .. } = transfer.step;
            if matches!(to, Place::Slot(param) if param != value.0) && self.records[value.index()].is_spilled
            {
                order.push((!transfer.frequency.to_bits(), at as u32));
            }
        }
        order.sort_unstable();
        // A join costs the length of both groups, so bound the total.
        let ranges: u64 =
            self.slots.groups[..self.spilled.len()].iter().map(|group| group.ranges.len() as u64).sum();
        let mut budget = 4096 + 256 * ranges;
        for &(_, at) in &order {
            if let Move { to: Place::Slot(param), value, .. } = self.transfers.all[at as usize].step {
                let cost = self.slots.join(self.result.slots[param as usize], self.result.slot(value));
                let Some(left) = budget.checked_sub(cost as u64) else { break };
                budget = left;
            }
        }
        self.slots.order = order;
    }
}

impl Scratch {
    fn leader(&mut self, group: u32) -> usize {
        let mut group = group as usize;
        while self.groups[group].leader as usize != group {
            self.groups[group].leader = self.groups[self.groups[group].leader as usize].leader;
            group = self.groups[group].leader as usize;
        }
        group
    }

    /// Joins two groups unless they overlap. Gives the number of steps taken.
    fn join(&mut self, a: u32, b: u32) -> usize {
        let (a, b) = (self.leader(a), self.leader(b));
        if a == b {
            return 0;
        }
        self.merged.clear();
        let (mut left, mut right) = (&self.groups[a].ranges[..], &self.groups[b].ranges[..]);
        while let Some(&first) = left.first().or(right.first()) {
            if right.first().is_some_and(|other| other.0 < first.0) || left.is_empty() {
                std::mem::swap(&mut left, &mut right);
            }
            let (from, to) = left[0];
            left = &left[1..];
            match self.merged.last_mut() {
                Some(last) if last.1 > from => return self.merged.len(),
                Some(last) if last.1 == from => last.1 = to,
                _ => self.merged.push((from, to)),
            }
        }
        self.groups[b].leader = a as u32;
        std::mem::swap(&mut self.groups[a].ranges, &mut self.merged);
        self.groups[a].ranges.len()
    }

    /// Gives each of the first `count` groups that leads a slot, and gives the area's size.
    fn pack(&mut self, count: usize, may_share: bool) -> u32 {
        self.order.clear();
        self.active.clear();
        self.free.iter_mut().for_each(Vec::clear);
        for (number, group) in self.groups[..count].iter().enumerate() {
            if group.leader as usize == number {
                self.order.push((group.ranges[0].0, number as u32));
            }
        }
        self.order.sort_unstable();
        let mut size: u32 = 0;
        for &(start, number) in &self.order {
            while let Some(&Reverse((_, done))) =
                self.active.peek().filter(|next| may_share && next.0.0 <= start)
            {
                let done = &self.groups[done as usize];
                self.free[done.size_class].push(done.slot);
                self.active.pop();
            }
            let group = &mut self.groups[number as usize];
            group.slot = self.free[group.size_class].pop().unwrap_or_else(|| {
                let bytes = 8 << group.size_class;
                size = size.next_multiple_of(bytes) + bytes;
                size - bytes
            });
            self.active.push(Reverse((group.ranges[group.ranges.len() - 1].1, number)));
        }
        size
    }
}
