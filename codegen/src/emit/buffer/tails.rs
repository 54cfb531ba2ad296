//! Shares the last instructions of paths that end in the same way.
//!
//! A *tail* is a row of instructions, with no label or jump among them, that leads to a label or returns. One that has
//! been written before is taken back, and a jump leads to the earlier copy. Only bytes and relocations are compared, so
//! this serves every machine.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::{Buffer, Encoding, Label, Position};
use crate::Reloc;

/// The most instructions in a tail.
const MAX_LENGTH: usize = 16;
/// The fewest bytes that are worth one more jump, and the same where no jump stood.
const LEAST_BYTES: [u32; 2] = [8, 12];
/// To clear a table takes as long as it is large.
const KEPT_ROOM: usize = 1024;

/// Where a tail leads, and its hash.
type Key = (Option<Label>, u64);
/// Its start and its size.
type Tail = (Position, u32);

#[derive(Default)]
pub struct Tails {
    /// Of the instructions since the last label.
    starts: Vec<Position>,
    /// That label, if nothing falls into it.
    head: Option<Label>,
    known: FxHashMap<Key, Tail>,
    /// Those that end at one place, from the shortest.
    new: Vec<(Key, Tail)>,
}

impl Tails {
    pub(super) fn reset(&mut self) {
        self.known.clear();
        self.known.shrink_to(KEPT_ROOM);
        self.cut();
    }

    #[inline]
    pub(super) fn cut(&mut self) {
        self.starts.clear();
        self.head = None;
    }
}

/// What became of a tail.
pub enum Sharing {
    Kept,
    /// It is gone, and a jump to this label must take its place.
    Jump(Label),
    /// All the code since the last label is gone, and that label names the earlier copy.
    Relabelled,
}

impl<E: Encoding> Buffer<E> {
    #[inline]
    pub(crate) fn start_instruction(&mut self) {
        self.tails.starts.push(self.here());
    }

    /// Says that only jumps lead to the label that was just bound.
    pub(crate) fn stand_apart(&mut self, label: Label) {
        self.tails.head = Some(label);
    }

    /// Ends a path that leads to a label, or returns. `may_jump` allows it one more jump.
    pub(crate) fn share_tail(&mut self, to: Option<Label>, may_jump: bool) -> Sharing {
        let Some((own, earlier)) = self.record_tail(to) else { return Sharing::Kept };
        let head = self.tails.head.filter(|head| self.labels[head.index()] == own);
        if head.is_none()
            && !(may_jump && self.offset() - own.offset >= LEAST_BYTES[usize::from(to.is_none())])
        {
            return Sharing::Kept;
        }
        self.take_back(own.offset);
        let label = head.unwrap_or_else(|| self.new_label());
        self.labels[label.index()] = earlier;
        if head.is_some() { Sharing::Relabelled } else { Sharing::Jump(label) }
    }

    /// Gives the start of the longest tail that ends here and is known, and that of its earlier copy. If there is
    /// none, these tails are known from now on.
    pub(crate) fn record_tail(&mut self, to: Option<Label>) -> Option<(Position, Position)> {
        let (mut new, here) = (std::mem::take(&mut self.tails.new), self.here());
        self.tails.starts.dedup();
        let own = self.tails.starts.iter().rev().take_while(|it| it.gaps_before == here.gaps_before);
        let (mut hasher, mut end, mut found) = (FxHasher::default(), here.offset, None);
        let mut relocs = self.code.relocs.iter().rev().peekable();
        for &start in own.take(MAX_LENGTH).filter(|&&it| it != here) {
            self.code.bytes[start.offset as usize..end as usize].hash(&mut hasher);
            while let Some(reloc) = relocs.next_if(|it| it.offset >= start.offset) {
                (reloc.sym, reloc.addend).hash(&mut hasher);
            }
            let key = (to, hasher.finish());
            let earlier = self.tails.known.get(&key).filter(|it| self.is_copy(start.offset, **it));
            (found, end) = (earlier.map(|it| (start, it.0)).or(found), start.offset);
            new.push((key, (start, here.offset - start.offset)));
        }
        self.tails.known.extend(new.drain(..).filter(|_| found.is_none()));
        self.tails.new = new;
        self.tails.starts.clear();
        found
    }

    fn relocs_in(&self, start: u32, end: u32) -> &[Reloc] {
        let [first, past] =
            [start, end].map(|limit| self.code.relocs.partition_point(|it| it.offset < limit));
        &self.code.relocs[first..past]
    }

    /// Whether the code from `start` on is the same as an earlier tail.
    fn is_copy(&self, start: u32, (Position { offset, .. }, size): Tail) -> bool {
        let relocs = |start| {
            self.relocs_in(start, start + size)
                .iter()
                .map(move |it| (it.offset - start, it.kind, it.sym, it.addend))
        };
        self.code.bytes[start as usize..] == self.code.bytes[offset as usize..][..size as usize]
            && relocs(start).eq(relocs(offset))
    }

    fn take_back(&mut self, offset: u32) {
        self.code.bytes.truncate(offset as usize);
        while self.code.relocs.pop_if(|it| it.offset >= offset).is_some() {}
        while self.lines.pop_if(|it| it.0.offset > offset).is_some() {}
        while self.states.pop_if(|it| it.0.offset > offset).is_some() {}
    }
}
