//! Chooses the functions of each part.
//!
//! Functions first join their only callers in *clusters*. The row of those, in the order of the source, is then halved
//! until each piece is small enough. A hash of the names picks each cut from the middle third, so a function that grows
//! seldom moves one.

use ir::{Linkage, Module};
use sha2::{Digest, Sha256};

use crate::outline::Outline;

struct Clusters {
    /// Union-find, by function: the one that it has joined, or itself.
    leaders: Vec<usize>,
    sizes: Vec<u32>,
}

impl Clusters {
    fn leader(&mut self, mut func: usize) -> usize {
        while self.leaders[func] != func {
            self.leaders[func] = self.leaders[self.leaders[func]];
            func = self.leaders[func];
        }
        func
    }

    fn join(&mut self, func: usize, other: usize, most: u32) {
        let (func, other) = (self.leader(func), self.leader(other));
        let size = self.sizes[func].saturating_add(self.sizes[other]);
        if func != other && size <= most {
            (self.leaders[func], self.sizes[other]) = (other, size);
        }
    }
}

/// Each internal function that one other calls, with that one. The smallest come first, since they gain the most.
fn only_callers(module: &Module, outlines: &[Outline]) -> Vec<(usize, usize)> {
    let mut callers = vec![(0, 0); outlines.len()];
    for (caller, outline) in outlines.iter().enumerate() {
        for call in outline.calls.iter().filter(|call| call.callee != caller) {
            callers[call.callee] = (callers[call.callee].0 + 1, caller);
        }
    }
    let is_internal = |func: usize| module.decls[module.funcs[func].sym].linkage == Linkage::Internal;
    let alone = callers.iter().enumerate().filter(|&(func, &(count, _))| count == 1 && is_internal(func));
    let mut pairs: Vec<_> = alone.map(|(func, &(_, caller))| (func, caller)).collect();
    pairs.sort_by_key(|&(func, _)| outlines[func].size);
    pairs
}

/// Each is smaller than a part, so that parts can be about equal.
fn clusters(module: &Module, outlines: &[Outline], part_size: u32) -> Clusters {
    let sizes = outlines.iter().map(|outline| outline.size).collect();
    let mut clusters = Clusters { leaders: (0..outlines.len()).collect(), sizes };
    let tied: Vec<_> = (0..outlines.len()).filter(|&func| outlines[func].is_tied).collect();
    tied.iter().for_each(|&func| clusters.join(func, tied[0], u32::MAX));
    for (func, caller) in only_callers(module, outlines) {
        // However large a function is, it has room for its small helpers.
        clusters.join(func, caller, outlines[caller].size.max(part_size / 2).saturating_add(part_size / 4));
    }
    clusters
}

/// A cluster in the row.
struct Entry {
    leader: usize,
    /// The sizes of those before it, and its own.
    start: u64,
    size: u64,
    hash: [u8; 32],
}

/// Where to halve at least two entries.
fn cut(row: &[Entry], size: u64) -> usize {
    let after =
        |share: u64| row.partition_point(|it| it.start < row[0].start + share).clamp(1, row.len() - 1);
    (after(size / 3)..after(size * 2 / 3)).min_by_key(|&at| row[at].hash).unwrap_or(after(size / 2))
}

/// The functions of each part, in the module's order.
pub fn of(module: &Module, outlines: &[Outline], part_size: u32) -> Vec<Vec<usize>> {
    let (mut clusters, mut row, mut start) = (clusters(module, outlines, part_size), Vec::new(), 0);
    for leader in (0..outlines.len()).filter(|&func| clusters.leaders[func] == func) {
        let (name, size) = (&module.decls[module.funcs[leader].sym].name, clusters.sizes[leader].into());
        row.push(Entry { leader, start, size, hash: Sha256::digest(name).into() });
        start += size;
    }
    let (mut numbers, mut count, mut pieces) = (vec![0; outlines.len()], 0, vec![&row[..]]);
    while let Some(piece) = pieces.pop() {
        let size = piece.last().map_or(0, |last| last.start + last.size - piece[0].start);
        if size > part_size.into() && piece.len() > 1 {
            let (first, second) = piece.split_at(cut(piece, size));
            pieces.extend([second, first]);
        } else {
            piece.iter().for_each(|entry| numbers[entry.leader] = count);
            count += 1;
        }
    }
    let mut groups = vec![Vec::new(); count];
    (0..outlines.len()).for_each(|func| groups[numbers[clusters.leader(func)]].push(func));
    groups
}
