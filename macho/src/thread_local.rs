//! Gives each thread-local its descriptor.
//!
//! On macOS the symbol of a thread-local names three words: a function that finds the variable, a key that
//! dyld fills in, and the variable's offset within each thread's block.

use std::borrow::Cow;

use link::{Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};

/// The function in each descriptor until dyld replaces it.
pub(crate) const BOOTSTRAP: &[u8] = b"_tlv_bootstrap";
const DESCRIPTOR: &[u8] = &[0; 24];
const OFFSET_FIELD: u32 = 16;

/// Leaves an object that was read from a file as it is, since that has its descriptors.
pub(crate) fn add_descriptors(object: &mut Object<'_>) {
    let mut bootstrap = None;
    for index in 0..object.symbols.len() {
        let symbol = object.symbols[index];
        let (SymbolKind::ThreadLocal, Place::Piece { piece, .. }) = (symbol.kind, symbol.place) else {
            continue;
        };
        let Piece { section, source, .. } = object.pieces[piece as usize];
        if !section.is_thread_local() {
            continue;
        }
        let mut add = |name, kind, binding, place| {
            object.symbols.push(Symbol::new(name, kind, binding, place));
            object.symbols.len() as u32 - 1
        };
        let function = *bootstrap
            .get_or_insert_with(|| add(BOOTSTRAP, SymbolKind::Function, Binding::Global, Place::Undefined));
        let variable = add(b"", SymbolKind::Variable, Binding::Local, symbol.place);
        let first = object.relocs.len() as u32;
        object.relocs.extend([
            Reloc { offset: 0, symbol: function, kind: RelocKind::Abs64, addend: 0 },
            Reloc { offset: OFFSET_FIELD, symbol: variable, kind: RelocKind::TlsOffset64, addend: 0 },
        ]);
        let descriptor =
            Piece::new(Section::TlsDescriptors, Cow::Borrowed(DESCRIPTOR), DESCRIPTOR.len() as u64, 8);
        let piece = object.add_piece(Piece { relocs: first..first + 2, source, ..descriptor });
        object.symbols[index].place = Place::Piece { piece, offset: 0 };
    }
}
