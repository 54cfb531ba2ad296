//! Thread-locals whose place only the loader knows: all of a shared library's, and those that are imported.
//!
//! Their code stays as it is, and is pointed at words that the loader fills. What is left over is an
//! executable's own, for which the linker rewrites the code.

use std::borrow::Cow;

use link::aarch64::{Field, Subject};
use link::{
    Binding, Error, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind, TlsWord, quoted,
};
use rustc_hash::FxHashMap;

const WORD: u32 = 8;
static ZEROS: [u8; 16] = [0; 16];

/// What the code expects in the words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Model {
    InitialExec,
    GeneralDynamic,
    LocalDynamic,
    Descriptor,
}

fn model_of(kind: RelocKind) -> Option<Model> {
    use RelocKind::*;
    Some(match kind {
        TlsGotRel32 | Aarch64(Subject::TlsGotEntry, _) => Model::InitialExec,
        TlsGeneralDynamic | Aarch64(Subject::TlsIndex, _) => Model::GeneralDynamic,
        TlsLocalDynamic => Model::LocalDynamic,
        TlsDescriptor | TlsDescriptorCall | Aarch64(Subject::TlsDescriptor, _) => Model::Descriptor,
        _ => return Option::None,
    })
}

pub(super) fn defer_to_loader(
    object: &mut Object<'_>,
    is_library: bool,
    is_imported: impl Fn(&[u8]) -> bool,
) -> Result<(), Error> {
    let mut entries = FxHashMap::default();
    for index in 0..object.relocs.len() {
        let reloc = object.relocs[index];
        let symbol = &object.symbols[reloc.symbol as usize];
        if is_library && reloc.kind.is_thread_pointer_offset() {
            let (file, name) = (&object.name, quoted(symbol.name));
            return Err(Error::new(format!(
                "{file}: the use of {name} suits only an executable; compile with -fPIC"
            )));
        }
        let Some(model) = model_of(reloc.kind) else { continue };
        if !is_library && (symbol.binding == Binding::Local || !is_imported(symbol.name)) {
            continue;
        }
        // On AArch64 the addend is the symbol's. On x86-64 it leads to the end of the instruction.
        let (kind, inner, addend) = match reloc.kind {
            RelocKind::TlsDescriptorCall | RelocKind::Aarch64(_, Field::Call) => {
                object.relocs[index].kind = RelocKind::None;
                continue;
            }
            RelocKind::Aarch64(_, field) => (RelocKind::Aarch64(Subject::Address, field), reloc.addend, 0),
            _ => (RelocKind::Rel32, 0, reloc.addend),
        };
        let key = (model, reloc.symbol, inner);
        let symbol = *entries.entry(key).or_insert_with(|| add_entry(object, key));
        object.relocs[index] = Reloc { symbol, kind, addend, ..reloc };
    }
    Ok(())
}

/// Adds the words for one thread-local, and returns their symbol.
fn add_entry(object: &mut Object<'_>, (model, symbol, addend): (Model, u32, i64)) -> u32 {
    let (words, size): (&[TlsWord], _) = match model {
        Model::InitialExec => (&[TlsWord::ThreadOffset], WORD),
        Model::GeneralDynamic => (&[TlsWord::Module, TlsWord::BlockOffset], 2 * WORD),
        Model::LocalDynamic => (&[TlsWord::OwnModule], 2 * WORD),
        Model::Descriptor => (&[TlsWord::Descriptor], 2 * WORD),
    };
    let reloc = |(&word, at): (&TlsWord, u32)| Reloc {
        offset: at * WORD,
        symbol,
        kind: RelocKind::Loader(word),
        addend,
    };
    let piece = Piece::new(Section::Relocated, Cow::Borrowed(&ZEROS[..size as usize]), size.into(), WORD);
    let piece = object.add_relocated(piece, words.iter().zip(0..).map(reloc));
    object.symbols.push(Symbol::new(
        b"",
        SymbolKind::Other,
        Binding::Local,
        Place::Piece { piece, offset: 0 },
    ));
    object.symbols.len() as u32 - 1
}
