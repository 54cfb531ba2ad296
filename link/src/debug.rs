//! Debug information, and whatever else is not loaded: joins the objects' sections of each name, and fills in
//! their addresses.
//!
//! It is no part of the image, and keeps nothing alive. What it says of stripped code gets an address at
//! which debuggers know that there is none.

use rustc_hash::FxHashMap;

use crate::image::Linked;
use crate::resolve::Id;
use crate::{Piece, Place, Reloc, Section};

#[derive(Debug)]
pub struct DebugSection<'a> {
    pub name: &'a [u8],
    pub bytes: Vec<u8>,
    pub align: u32,
}

impl<'a> Linked<'_, 'a> {
    pub(crate) fn debug_sections(&self, with_debug_information: bool) -> Vec<DebugSection<'a>> {
        let is_wanted = |piece: &Piece<'_>| {
            piece.section == Section::Debug && (with_debug_information || !piece.is_debug_information())
        };
        let name = |piece: &Piece<'a>| piece.named_section.filter(|_| is_wanted(piece));
        let pieces = self.program.pieces().filter_map(|(id, piece)| Some((id, name(piece)?, piece)));
        let (mut sections, mut numbers) = (Vec::new(), FxHashMap::default());
        let (mut placed, mut starts) = (Vec::new(), FxHashMap::default());
        for (id, name, piece) in pieces {
            let number = *numbers.entry(name).or_insert_with(|| {
                sections.push(DebugSection { name, bytes: Vec::new(), align: 1 });
                sections.len() - 1
            });
            let section = &mut sections[number];
            section.align = section.align.max(piece.align);
            section.bytes.resize(section.bytes.len().next_multiple_of(piece.align as usize), 0);
            starts.insert(id, section.bytes.len() as u64);
            section.bytes.extend_from_slice(&piece.bytes);
            placed.push((id, number));
        }
        for (id, number) in placed {
            let DebugSection { name, bytes, .. } = &mut sections[number];
            // In these two, a pair of zeros would end the list.
            let nowhere = u64::from(matches!(*name, b".debug_ranges" | b".debug_loc"));
            for reloc in self.program.objects[id.object as usize].relocs_of(self.program.piece(id)) {
                let value = self.debug_value(id, reloc, &starts).unwrap_or(nowhere);
                let (at, width) = (starts[&id] as usize + reloc.offset as usize, reloc.kind.width() as usize);
                bytes[at..at + width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
        }
        sections
    }

    /// An object describes its own definition of a symbol, even if another one has won.
    fn debug_value(&self, from: Id, reloc: &Reloc, starts: &FxHashMap<Id, u64>) -> Option<u64> {
        let own = from.sibling(reloc.symbol);
        let symbol = if self.program.piece_of(own).is_some() { own } else { self.program.definitions[own] };
        let Place::Piece { piece, offset } = self.program.symbol(symbol).place else { return None };
        let piece = symbol.sibling(piece);
        let start = match self.program.piece(piece).section {
            Section::Debug => *starts.get(&piece)?,
            _ if !self.live.pieces[piece] => return None,
            section if section.is_thread_local() => {
                self.placement.addresses[piece] - self.placement.layout.tls?.address
            }
            _ => self.placement.addresses[piece],
        };
        Some(start.wrapping_add(offset).wrapping_add_signed(reloc.addend))
    }
}
