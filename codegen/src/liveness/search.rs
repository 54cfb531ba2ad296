//! Finds the blocks that each value is live into, by walking back from its uses to its definition.
//!
//! The sets are exact, so the cost is at most their total size. It is mostly far less, since the values walk in *bands*
//! of 64, a bit for each, and neighbours go the same ways.
//!
//! A [`Budget`] keeps that size linear. Where it is tight, values walk alone. One whose walk would exceed it is in no
//! set and *lives in memory*: it has a slot for all of its life, which its definition fills, and from which any other block reads it.

use ir::{Block, Cfg, Func, Op, Value, refill};

use super::{END, Live, Liveness};
use crate::Flow;

const BAND: usize = u64::BITS as usize;

/// How many edges the search for live values may cross.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For each value, so that short lives are never affected.
    pub each: usize,
    /// Beyond that, for all values together.
    pub shared: usize,
    /// So many values go to memory before any gets of the shared part, but for the parameters of loops.
    pub given_up: usize,
}

impl Budget {
    /// Puts most values that cross blocks in memory, to test that on small functions.
    pub(crate) const MEAGRE: Budget = Budget { each: 2, shared: 0, given_up: 0 };

    /// More than the functions of real programs need. The largest of yosys takes 4 million steps.
    pub fn of(func: &Func) -> Budget {
        Budget { each: 32, shared: (1 << 22) + 64 * func.edges.len(), given_up: 0 }
    }

    /// Leaves long lives to memory, since they make up most of the sets. Their number has a limit, since
    /// the slot of such a value may be taken for longer than it is needed.
    pub(crate) fn hasty(func: &Func) -> Budget {
        Budget { each: 24, given_up: 512, ..Budget::of(func) }
    }
}

/// Some of the values from number `first` of `Scratch::values` on are live into `block`.
#[derive(Clone, Copy)]
struct Found {
    block: Block,
    first: u32,
    members: u64,
}

/// The members of the current band at one block. Both are zero between bands.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// Those that are live into it, and those that it defines.
    reached: u64,
    /// Those that have yet to go on to its predecessors.
    waiting: u64,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// Those that are used outside their home, and then the constants of loops.
    values: Vec<Value>,
    found: Vec<Found>,
    /// By block: the last value that reached it alone.
    marks: Vec<Value>,
    /// By block.
    visits: Vec<Visit>,
    agenda: Agenda,
}

impl Liveness {
    /// Fills `starts`, `in_memory`, and the values in `live`.
    pub(super) fn explore(&mut self, func: &Func, flow: &Flow, mut budget: Budget) {
        let Scratch { values, found, marks, visits, agenda } = &mut self.search;
        refill(values, self.lives.len() + 1, Value::NONE);
        let mut count = 0;
        for (value, life) in (0..).map(Value).zip(&self.lives) {
            values[count] = value;
            count += usize::from(life.far_uses != END);
        }
        values.truncate(count);
        found.clear();
        refill(marks, func.blocks.len(), Value::NONE);
        ir::lengthen(visits, func.blocks.len(), Visit::default());
        agenda.make_room(func.blocks.len());
        self.in_memory.clear();
        for first in (0..count).step_by(BAND) {
            let band = first..count.min(first + BAND);
            if self.in_memory.len() < budget.given_up
                || !self.walk_together(&flow.cfg, band.clone(), &mut budget)
            {
                band.for_each(|nth| self.place_alone(func, flow, nth, &mut budget));
            }
        }
        let Scratch { values, found, .. } = &mut self.search;
        for &block in flow.cfg.order.iter().filter(|_| !self.constants.is_empty()) {
            let first = values.len();
            values.extend(self.constants.of(flow.loops.innermost(block)));
            let members = (1 << (values.len() - first)) - 1;
            found.extend((members != 0).then_some(Found { block, first: first as u32, members }));
        }
        self.sort_by_block(func);
    }

    /// Within a block, the values keep their order.
    fn sort_by_block(&mut self, func: &Func) {
        let Scratch { values, found, .. } = &self.search;
        refill(&mut self.starts, func.blocks.len() + 1, 0);
        found.iter().for_each(|found| self.starts[found.block.index()] += found.members.count_ones());
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        ir::lengthen(&mut self.live, total as usize, Live::default());
        for &Found { block, first, mut members } in found.iter().rev() {
            let mut start = self.starts[block.index()];
            while let Some(nth) = members.checked_ilog2() {
                (members, start) = (members ^ 1 << nth, start - 1);
                self.live[start as usize] = Live { value: values[(first + nth) as usize], ..Live::default() };
            }
            self.starts[block.index()] = start;
        }
    }

    /// Says whether the budget sufficed. If not, nothing has changed.
    fn walk_together(&mut self, cfg: &Cfg, band: std::ops::Range<usize>, budget: &mut Budget) -> bool {
        let (first_found, first, search) = (self.search.found.len(), band.start as u32, &mut self.search);
        for (nth, at) in band.clone().enumerate() {
            let life = &self.lives[search.values[at].index()];
            search.reach(life.home, first, 1 << nth);
            let mut far_use = life.far_uses;
            while far_use != END {
                let (block, next) = self.far_uses[far_use as usize];
                search.enter(cfg, block, first, 1 << nth);
                far_use = next;
            }
        }
        let mut steps = Some(budget.shared + budget.each * band.len());
        while let Some(rank) = search.agenda.take_last() {
            let block = cfg.order[rank];
            let (members, preds) =
                (std::mem::take(&mut search.visits[block.index()].waiting), cfg.preds(block));
            steps = steps.and_then(|it| it.checked_sub(preds.len() * members.count_ones() as usize));
            for pred in preds.iter().take_while(|_| steps.is_some()) {
                search.enter(cfg, pred.block, first, members);
            }
        }
        for (nth, value) in search.values[band].iter().enumerate() {
            search.visits[self.lives[value.index()].home.index()].reached ^= 1 << nth;
        }
        for found in &mut search.found[first_found..] {
            found.members = std::mem::take(&mut search.visits[found.block.index()].reached);
        }
        match steps {
            Some(left) => budget.shared = budget.shared.min(left),
            None => search.found.truncate(first_found),
        }
        steps.is_some()
    }

    /// Puts value number `nth` into its sets, or else in memory.
    fn place_alone(&mut self, func: &Func, flow: &Flow, nth: usize, budget: &mut Budget) {
        let (value, first_found) = (self.search.values[nth], self.search.found.len());
        // In memory, what a loop carries would be copied from slot to slot on every way back.
        let is_carried = func[value].op == Op::Param && flow.loops.is_header(func[value].block());
        let shared = if self.in_memory.len() < budget.given_up && !is_carried { 0 } else { budget.shared };
        let left = self.walk_alone(&flow.cfg, nth, shared + budget.each);
        budget.shared -= shared.saturating_sub(left.unwrap_or(0));
        if left.is_none() {
            self.search.found.truncate(first_found);
            self.lives[value.index()].is_in_memory = true;
            self.in_memory.push(value);
        }
    }

    /// The rank of the last block that defines or uses the value.
    pub fn last_rank(&self, cfg: &Cfg, value: Value) -> u32 {
        let life = &self.lives[value.index()];
        let entry = |at: u32| (at != END).then(|| self.far_uses[at as usize]);
        let uses = std::iter::successors(entry(life.far_uses), |&(_, next)| entry(next));
        uses.map(|(block, _)| cfg.rank(block)).fold(cfg.rank(life.home), u32::max)
    }

    /// Gives what is left of `steps`, unless they ran out.
    #[inline]
    fn walk_alone(&mut self, cfg: &Cfg, nth: usize, mut steps: usize) -> Option<usize> {
        let Scratch { values, found, marks, .. } = &mut self.search;
        let (value, mut done) = (values[nth], found.len());
        let (life, live_into) =
            (&self.lives[value.index()], |block| Found { block, first: nth as u32, members: 1 });
        marks[life.home.index()] = value;
        let mut far_use = life.far_uses;
        while far_use != END {
            let (block, next) = self.far_uses[far_use as usize];
            marks[block.index()] = value;
            found.push(live_into(block));
            far_use = next;
        }
        while let Some(&Found { block, .. }) = found.get(done) {
            let preds = cfg.preds(block);
            steps = steps.checked_sub(preds.len())?;
            for pred in preds {
                let is_known = std::mem::replace(&mut marks[pred.block.index()], value) == value;
                found.push(live_into(pred.block));
                found.truncate(found.len() - usize::from(is_known));
            }
            done += 1;
        }
        Some(steps)
    }
}

impl Scratch {
    /// Gives those of `members` that had not reached the block yet. The first to come list it in `found`.
    #[inline]
    fn reach(&mut self, block: Block, first: u32, members: u64) -> u64 {
        let reached = &mut self.visits[block.index()].reached;
        let earlier = std::mem::replace(reached, *reached | members);
        self.found.push(Found { block, first, members: 0 });
        self.found.truncate(self.found.len() - usize::from(earlier != 0));
        members & !earlier
    }

    /// Makes `members` live into the block, unless it defines them.
    #[inline]
    fn enter(&mut self, cfg: &Cfg, block: Block, first: u32, members: u64) {
        let new = self.reach(block, first, members);
        self.visits[block.index()].waiting |= new;
        self.agenda.add_if(new != 0, cfg.rank(block) as usize);
    }
}

/// The ranks of the blocks at which some member waits. The last goes first, so that those of many paths have met.
#[derive(Default)]
struct Agenda {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
    /// The summary is zero from here on.
    end: usize,
}

impl Agenda {
    fn make_room(&mut self, ranks: usize) {
        ir::lengthen(&mut self.words, ranks.div_ceil(BAND), 0);
        ir::lengthen(&mut self.summary, ranks.div_ceil(BAND * BAND), 0);
    }

    #[inline]
    fn add_if(&mut self, holds: bool, rank: usize) {
        let word = rank / BAND;
        self.words[word] |= u64::from(holds) << (rank % BAND);
        self.summary[word / BAND] |= u64::from(holds) << (word % BAND);
        self.end = self.end.max(word / BAND + 1);
    }

    #[inline]
    fn take_last(&mut self) -> Option<usize> {
        while *self.summary[..self.end].last()? == 0 {
            self.end -= 1;
        }
        let summary = &mut self.summary[self.end - 1];
        let word = (self.end - 1) * BAND + summary.ilog2() as usize;
        let bit = self.words[word].ilog2();
        self.words[word] ^= 1 << bit;
        *summary ^= u64::from(self.words[word] == 0) << (word % BAND);
        Some(word * BAND + bit as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::Agenda;

    #[test]
    fn the_agenda_gives_each_rank_once_and_the_last_first() {
        let mut agenda = Agenda::default();
        agenda.make_room(9000);
        [0, 8999, 63, 64, 4096, 4095, 64].into_iter().for_each(|rank| agenda.add_if(true, rank));
        agenda.add_if(false, 5000);
        assert_eq!(agenda.take_last(), Some(8999));
        assert_eq!(agenda.take_last(), Some(4096));
        agenda.add_if(true, 8200);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| agenda.take_last())), [8200, 4095, 64, 63, 0]);
    }
}
