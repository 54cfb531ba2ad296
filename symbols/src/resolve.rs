//! Decides which symbol holds each global name.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::{Error, Linkable, Verdict, duplicate};

/// A symbol, or another numbered part, of one of a link's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    pub object: u32,
    pub index: u32,
}

impl Id {
    #[inline]
    pub fn new(object: usize, index: usize) -> Id {
        Id { object: object as u32, index: index as u32 }
    }

    /// Another part of the same object.
    #[inline]
    pub fn sibling(self, index: u32) -> Id {
        Id { object: self.object, index }
    }
}

#[derive(Debug, Default)]
pub struct Resolution<'a> {
    /// The first of the strongest claims to each name. It is a reference if nothing defines the name.
    pub holders: FxHashMap<&'a [u8], Id>,
    /// Pairs of common symbols. The first must grow to the size and the alignment of the second.
    pub merged: Vec<(Id, Id)>,
}

/// Fails with every name that is defined twice.
pub fn resolve<'a>(objects: &[impl Linkable<'a>]) -> Result<Resolution<'a>, Error> {
    let (mut resolution, mut problems) = (Resolution::default(), Vec::new());
    let claim_of = |id: Id| objects[id.object as usize].claim(id.index);
    let file_of = |id: Id| objects[id.object as usize].file_of(id.index);
    for (number, object) in objects.iter().enumerate() {
        for id in (0..object.symbol_count()).map(|index| Id::new(number, index)) {
            let Some((name, claim)) = object.claim(id.index) else { continue };
            let holder = match resolution.holders.entry(name) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(id);
                    continue;
                }
            };
            let (_, earlier) = claim_of(*holder).expect("only a claim holds a name");
            match claim.against(earlier) {
                Verdict::Yields => {}
                Verdict::Wins => *holder = id,
                Verdict::Merges => resolution.merged.push((*holder, id)),
                Verdict::Duplicate => problems.push(duplicate(name, file_of(*holder), file_of(id))),
            }
        }
    }
    Error::unless_empty(problems).map(|()| resolution)
}
