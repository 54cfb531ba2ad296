//! Refuses the alignments that macOS would not keep, whichever linker makes the image.
//!
//! An image slides by whole pages. dyld takes each thread's block of thread-locals from `malloc`, without a look
//! at their sections' alignment, and code adds fixed offsets to that.

use link::{Error, Object, Piece, Place, Section, quoted};
use platform::{Arch, Target};

const MALLOC_ALIGN: u64 = 16;

pub(crate) fn page_size(target: Target) -> u64 {
    if target.arch() == Arch::X86_64 { 4 << 10 } else { 16 << 10 }
}

/// Fails if the piece of that number asks for too much.
pub(crate) fn check(object: &Object<'_>, number: u32) -> Result<(), Error> {
    let Piece { section, align, source, .. } = object.pieces[number as usize];
    let (what, limit) = match section {
        Section::TlsData | Section::TlsZero => ("thread-local", MALLOC_ALIGN),
        Section::Text => ("function", page_size(object.target)),
        _ => ("variable", page_size(object.target)),
    };
    if u64::from(align) <= limit {
        return Ok(());
    }
    let subject =
        name(object, number).map_or(format!("a {what}"), |name| format!("the {what} {}", quoted(name)));
    let file = source.unwrap_or(&object.name);
    Err(Error::new(format!(
        "{file}: {subject} asks for an alignment of {align} bytes, but macOS keeps only {limit}"
    )))
}

/// A thread-local's name is that of its descriptor.
fn name<'a>(object: &Object<'a>, number: u32) -> Option<&'a [u8]> {
    let piece_of = |place| if let Place::Piece { piece, .. } = place { Some(piece) } else { None };
    let describes = |piece: &Piece<'_>| {
        let mut places =
            object.relocs_of(piece).iter().map(|reloc| object.symbols[reloc.symbol as usize].place);
        piece.section == Section::TlsDescriptors && places.any(|place| piece_of(place) == Some(number))
    };
    let owner = object.pieces.iter().position(describes).map_or(number, |descriptor| descriptor as u32);
    let inside = object.symbols.iter().filter(|symbol| piece_of(symbol.place) == Some(owner));
    // The labels of an assembler come before the names of a program.
    inside.map(|symbol| symbol.name).rfind(|name| !name.is_empty())
}
