//! Finds where doing several turns at once would change what memory holds.
//!
//! Those turns do all their loads and then their stores. That is wrong only if a load reads what one of them has stored
//! before it, or if two stores overlap.

use std::ops::{Range, RangeInclusive};

use ir::{Func, Op};

use super::body::Body;
use super::streams::Memory;

/// Two streams that must not overlap, with the distances that are wrong if they have the same step.
pub type Check = (usize, usize, Option<RangeInclusive<i64>>);

pub struct Conflicts<'a> {
    pub func: &'a Func,
    pub memory: &'a Memory,
    pub body: &'a Body,
}

impl Conflicts<'_> {
    fn is_store(&self, access: usize) -> bool {
        self.func[self.memory.accesses[access].value].op == Op::Store
    }

    /// Each store of one stream with each access of another.
    fn pairs(&self, written: usize, other: usize) -> impl Iterator<Item = (usize, usize)> {
        let of = move |stream| {
            (0..self.memory.accesses.len()).filter(move |&it| self.memory.accesses[it].stream == stream)
        };
        of(written)
            .filter(|&it| self.is_store(it))
            .flat_map(move |store| of(other).map(move |it| (store, it)))
    }

    /// By how many turns `other` may not follow `store` if they overlap, when `turns` are done at once.
    fn wrong_gaps(&self, store: usize, other: usize, turns: i64) -> Range<i64> {
        let places = &self.memory.places;
        let follows = other > store && self.body.reach[places[store]] >> places[other] & 1 != 0;
        let least = if self.is_store(other) { 1 - turns } else { i64::from(!follows) };
        least..turns
    }

    /// The distances between their starts at which the two overlap, without the ends.
    fn overlap(&self, store: usize, other: usize) -> (i64, i64) {
        let (store, other) = (self.memory.accesses[store], self.memory.accesses[other]);
        let distance = other.offset - store.offset;
        (-i64::from(other.bytes) - distance, i64::from(store.bytes) - distance)
    }

    /// Whether `turns` at once are right as far as each stream by itself goes.
    pub fn allow(&self, turns: u32) -> bool {
        self.memory.streams.iter().enumerate().all(|(stream, it)| {
            self.pairs(stream, stream).all(|(store, other)| {
                let ((low, high), [a, b]) =
                    (self.overlap(store, other), [store, other].map(|it| self.memory.accesses[it]));
                // Stores at the same place have become one, which at a fixed address is done after the loop.
                let is_merged = self.is_store(other) && (a.offset, a.bytes) == (b.offset, b.bytes);
                let gaps = self.wrong_gaps(store, other, turns.into());
                let is_wrong = |distance: i64| match it.step {
                    0 => distance == 0,
                    step => distance % step == 0 && gaps.contains(&(distance / step)),
                };
                (low + 1..high).all(|distance| is_merged && distance == 0 || !is_wrong(distance))
            })
        })
    }

    /// What must be found out at run time before `turns` are done at once.
    pub fn checks(&self, turns: u32) -> Vec<Check> {
        let check = |(first, second): (usize, usize)| match self.memory.streams[first].step
            == self.memory.streams[second].step
        {
            true => Some((first, second, Some(self.wrong_distances(first, second, turns)?))),
            false => Some((first, second, None)),
        };
        self.memory.pairs().filter_map(check).collect()
    }

    /// The distances from the start of one stream to that of another with the same step that are wrong for `turns`.
    fn wrong_distances(&self, first: usize, second: usize, turns: u32) -> Option<RangeInclusive<i64>> {
        let step = self.memory.streams[first].step;
        let wrong = |(store, other)| {
            let (gaps, (low, high)) = (
                self.wrong_gaps(store, other, if step == 0 { 2 } else { turns.into() }),
                self.overlap(store, other),
            );
            let ends = [gaps.start * step, (gaps.end - 1) * step];
            (!gaps.is_empty()).then(|| (low + 1 - ends[0].max(ends[1]), high - 1 - ends[0].min(ends[1])))
        };
        let backward = self.pairs(second, first).filter_map(wrong).map(|(low, high)| (-high, -low));
        let all = self.pairs(first, second).filter_map(wrong).chain(backward);
        all.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(low, high)| low..=high)
    }
}
