//! The older kind of constructor and destructor: the functions `_init` and `_fini`, whose code may be spread over
//! the sections `.init` and `.fini` of several objects. They become the first entries of the two tables.

use std::borrow::Cow;

use link::{Binding, Error, Object, Piece, Place, Reloc, RelocKind, Section};

pub(crate) const SECTIONS: [&[u8]; 2] = [b".init", b".fini"];
const FUNCTIONS: [(&str, Section); 2] = [("_init", Section::InitArray), ("_fini", Section::FiniArray)];

pub(crate) fn add_to_tables(objects: &mut [Object<'_>]) -> Result<(), Error> {
    for (section, (name, table)) in SECTIONS.into_iter().zip(FUNCTIONS) {
        if objects.iter_mut().any(|object| add_entry(object, name, table)) {
            continue;
        }
        let has_code = |piece: &Piece<'_>| piece.named_section == Some(section) && piece.size > 0;
        if let Some(Object { name: file, .. }) = objects.iter().find(|it| it.pieces.iter().any(has_code)) {
            let section = section.escape_ascii();
            return Err(Error::new(format!(
                "{file}: nothing defines `{name}`, which would run its `{section}`"
            )));
        }
    }
    Ok(())
}

/// Returns whether the object defines the function.
fn add_entry(object: &mut Object<'_>, name: &str, table: Section) -> bool {
    let is_code = |place| matches!(place, Place::Piece { piece, .. } if object.pieces[piece as usize].section == Section::Text);
    let found = object
        .symbols
        .iter()
        .find(|it| it.binding != Binding::Local && it.name == name.as_bytes() && is_code(it.place));
    let Some(place) = found.map(|symbol| symbol.place) else { return false };
    let reloc = Reloc { offset: 0, symbol: object.add_label(place), kind: RelocKind::Abs64, addend: 0 };
    let entry = Piece { rank: Piece::rank_of(0), ..Piece::new(table, Cow::Borrowed(&[0; 8]), 8, 8) };
    object.add_relocated(entry, [reloc].into_iter());
    true
}
