//! `-b binary`: an object that holds a file's bytes, between symbols that are named after its path.

use ir::Target;
use link::{Binding, Object, Piece, Place, Section, Symbol, SymbolKind};

pub fn object(path: &str, bytes: &[u8], target: Target) -> Result<Vec<u8>, link::Error> {
    let stem: String =
        path.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }).collect();
    let (names, size) =
        (["start", "end", "size"].map(|part| format!("_binary_{stem}_{part}")), bytes.len() as u64);
    let mut object = Object { name: path.into(), target, ..Object::default() };
    let piece = object.add_piece(Piece::new(Section::Data, bytes.into(), size, 1));
    let places =
        [Place::Piece { piece, offset: 0 }, Place::Piece { piece, offset: size }, Place::Absolute(size)];
    let symbols = names.iter().zip(places);
    object.symbols.extend(
        symbols.map(|(name, place)| Symbol::new(name.as_bytes(), SymbolKind::Other, Binding::Global, place)),
    );
    elf::write_object(&object)
}
