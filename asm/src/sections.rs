//! The sections while they are written.
//!
//! A section has a *run* for each of its subsections. A run holds the bytes that are known, and beside them the *gaps*
//! whose size depends on where things end up. `layout` gives those their sizes.

use std::collections::BTreeMap;

use object::elf;
use rustc_hash::FxHashMap;

use crate::expression::Expr;
use crate::scan::{Parsed, shown};
use crate::source::Location;
use crate::symbols::SymbolId;

/// Of the contents of all sections together.
pub const MAX_CONTENTS_GIB: u64 = 1;

/// A place in a run: behind this many of its known bytes, and this many of its gaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub run: u32,
    pub gaps: u32,
    pub offset: u64,
}

/// What tells one section from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub name: Vec<u8>,
    pub group: Option<Vec<u8>>,
    pub unique: Option<i64>,
}

/// ELF's view of a section, which also serves for Mach-O's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    pub kind: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub entry_size: u64,
}

pub struct Section {
    pub identity: Identity,
    pub traits: Traits,
    /// A symbol in the section whose order this one follows.
    pub follows: Option<SymbolId>,
    pub align: u32,
    /// By the number of their subsection.
    pub runs: BTreeMap<i64, u32>,
}

impl Section {
    pub fn is_zero(&self) -> bool {
        self.traits.kind == elf::SHT_NOBITS
    }

    pub fn is_code(&self) -> bool {
        self.traits.flags.contains(elf::SHF_EXECINSTR)
    }
}

#[derive(Default)]
pub struct Run {
    pub section: u32,
    pub bytes: Vec<u8>,
    /// What is reserved in a section of zeros, which takes no memory here.
    pub reserved: u64,
    pub gaps: Vec<Gap>,
    /// Its offset in the section, and the size of all its gaps.
    pub start: u64,
    pub stretch: u64,
}

impl Run {
    pub fn known_size(&self) -> u64 {
        self.bytes.len() as u64 + self.reserved
    }
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub offset: u64,
    pub filling: Filling,
    pub size: u64,
    /// The size of all the gaps before it.
    pub before: u64,
    pub location: Location,
}

/// Up to eight bytes to fill with. Without one, code is filled with instructions that do nothing.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub bits: u64,
    pub size: u8,
}

impl Pattern {
    pub const ZERO: Pattern = Pattern { bits: 0, size: 1 };
}

#[derive(Clone, Copy)]
pub enum Filling {
    /// One of x86-64, with its condition unless it is always taken.
    Jump {
        target: Expr,
        condition: Option<u8>,
    },
    /// There is no padding if it would take more than `most`.
    Align {
        bytes: u32,
        most: u32,
        pattern: Option<Pattern>,
    },
    Until {
        offset: Expr,
        pattern: Pattern,
    },
    Repeat {
        count: Expr,
        pattern: Option<Pattern>,
    },
    Leb {
        value: Expr,
        is_signed: bool,
    },
}

#[derive(Default)]
pub struct Sections {
    pub all: Vec<Section>,
    pub runs: Vec<Run>,
    by_identity: FxHashMap<Identity, u32>,
    /// The run that is being written, and the one before it.
    pub current: u32,
    pub previous: u32,
    pub pushed: Vec<(u32, u32)>,
    /// Whether the gaps have been given sizes, if only for a try.
    pub is_measured: bool,
    filled: u64,
}

impl Sections {
    pub fn find(&self, identity: &Identity) -> Option<u32> {
        self.by_identity.get(identity).copied()
    }

    pub fn add(&mut self, identity: Identity, traits: Traits) -> u32 {
        let number = self.all.len() as u32;
        self.by_identity.insert(identity.clone(), number);
        self.all.push(Section { identity, traits, follows: None, align: 1, runs: BTreeMap::new() });
        number
    }

    pub fn enter(&mut self, section: u32, subsection: i64) {
        let run = *self.all[section as usize].runs.entry(subsection).or_insert_with(|| {
            self.runs.push(Run { section, ..Run::default() });
            self.runs.len() as u32 - 1
        });
        (self.previous, self.current) = (self.current, run);
    }

    #[inline]
    pub fn run(&mut self) -> &mut Run {
        &mut self.runs[self.current as usize]
    }

    pub fn section(&mut self) -> &mut Section {
        let number = self.run().section;
        &mut self.all[number as usize]
    }

    pub fn section_of(&self, position: Position) -> u32 {
        self.runs[position.run as usize].section
    }

    #[inline]
    pub fn here(&self) -> Position {
        let run = &self.runs[self.current as usize];
        Position { run: self.current, gaps: run.gaps.len() as u32, offset: run.known_size() }
    }

    /// The offset of `here` in its section, if nothing before it can change its size.
    pub fn settled_offset(&mut self) -> Option<u64> {
        let (here, first) = (self.here(), self.section().runs.get(&0).copied());
        (first == Some(here.run) && here.gaps == 0).then_some(here.offset)
    }

    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        self.run().bytes.extend_from_slice(bytes);
    }

    pub fn add_gap(&mut self, filling: Filling, size: u64, location: Location) {
        let run = self.run();
        run.gaps.push(Gap { offset: run.known_size(), filling, size, before: 0, location });
    }

    /// Counts bytes that the text does not spell out.
    pub fn claim(&mut self, bytes: u64) -> Parsed {
        self.filled = self.filled.saturating_add(bytes);
        match self.filled > MAX_CONTENTS_GIB << 30 {
            true => Err(format!("the object would be larger than the limit of {MAX_CONTENTS_GIB} GiB")),
            false => Ok(()),
        }
    }

    pub fn reserve(&mut self, bytes: u64) -> Parsed {
        if self.run().reserved.saturating_add(bytes) > link::MAX_SIZE {
            return Err(format!("the section {} is too large", shown(&self.section().identity.name)));
        }
        self.run().reserved += bytes;
        Ok(())
    }

    /// The offset in its section, as the gaps were last measured.
    pub fn offset_of(&self, Position { run, gaps, offset }: Position) -> u64 {
        let run = &self.runs[run as usize];
        offset.wrapping_add(run.start + run.gaps.get(gaps as usize).map_or(run.stretch, |gap| gap.before))
    }

    pub fn distance(&self, from: Position, to: Position) -> Option<i64> {
        let is_known = (from.run, from.gaps) == (to.run, to.gaps)
            || self.is_measured && self.section_of(from) == self.section_of(to);
        is_known.then(|| self.offset_of(to).wrapping_sub(self.offset_of(from)) as i64)
    }
}
