//! Most relocations are a distance to a definition in the image, and need no table, stub or check.
//!
//! To follow one takes several steps through other objects, each a miss in the cache. Here they are taken once for each
//! symbol, in an order in which the processor can overlap them.

use crate::aarch64::Subject;
use crate::resolve::{Id, Program, Table};
use crate::{Place, Reloc, RelocKind, Section};

/// A place in a piece of plain code or data, whose definition the loader cannot replace.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut {
    pub piece: Id,
    pub offset: u32,
}

pub(crate) struct Shortcuts(Table<Option<Shortcut>>);

impl Shortcuts {
    /// The definitions that `is_special` get none.
    pub fn new(program: &Program<'_>, is_special: impl Fn(Id) -> bool) -> Shortcuts {
        Shortcuts(program.definitions.map(|&definition| {
            let Place::Piece { piece, offset } = program.symbol(definition).place else { return None };
            let (piece, offset) = (definition.sibling(piece), offset.try_into().ok()?);
            let section = program.piece(piece).section;
            let is_plain =
                !section.is_thread_local() && !matches!(section, Section::Debug | Section::TlsDescriptors);
            (is_plain && !is_special(definition)).then_some(Shortcut { piece, offset })
        }))
    }

    /// Where a relocation of the piece `from` leads, if that is all that there is to know of it.
    #[inline]
    pub fn of(&self, from: Id, reloc: &Reloc) -> Option<Shortcut> {
        use RelocKind::*;
        let is_distance = matches!(reloc.kind, Call32 | Rel32 | Back32 | Aarch64(Subject::Address, _));
        self.0[from.sibling(reloc.symbol)].filter(|_| is_distance && !reloc.kind.is_fixed())
    }
}
