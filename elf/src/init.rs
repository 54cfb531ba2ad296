//! The older kind of constructor and destructor: the functions `_init` and `_fini`, whose code may be spread over
//! the sections `.init` and `.fini` of several objects. They become the first entries of the two tables.
//! The lists in `.ctors` and `.dtors` go into those tables too.

use std::borrow::Cow;

use link::{Binding, Error, Object, Piece, Place, Reloc, RelocKind, Section};

pub(crate) const SECTIONS: [&[u8]; 2] = [b".init", b".fini"];
const FUNCTIONS: [(&str, Section); 2] = [("_init", Section::InitArray), ("_fini", Section::FiniArray)];

/// The table that takes the entries of `.ctors` or `.dtors`, and their rank. Their numbers count down.
pub(crate) fn older_table(name: &[u8]) -> Option<(Section, u32)> {
    let (table, suffix) = match name.split_at_checked(".ctors".len())? {
        (b".ctors", suffix) => (Section::InitArray, suffix),
        (b".dtors", suffix) => (Section::FiniArray, suffix),
        _ => return None,
    };
    let number: u16 =
        if suffix.is_empty() { 0 } else { str::from_utf8(suffix.strip_prefix(b".")?).ok()?.parse().ok()? };
    Some((table, Piece::rank_of(u16::MAX - number)))
}

/// Those sections run the other way round. A word that is no address only marks one of their ends.
fn convert_older_tables(object: &mut Object<'_>) {
    for index in 0..object.pieces.len() {
        let Some((table, rank)) = object.pieces[index].named_section.and_then(older_table) else { continue };
        let mut entries = object.relocs_of(&object.pieces[index]).to_vec();
        entries.retain(|reloc| reloc.kind == RelocKind::Abs64);
        entries.sort_by_key(|reloc| std::cmp::Reverse(reloc.offset));
        let (size, group) = (8 * entries.len(), object.pieces[index].group);
        let piece = Piece { rank, group, ..Piece::new(table, Cow::Owned(vec![0; size]), size as u64, 8) };
        object.pieces[index].named_section = None;
        object.add_relocated(
            piece,
            entries.into_iter().zip((0..).step_by(8)).map(|(reloc, offset)| Reloc { offset, ..reloc }),
        );
    }
}

/// `names` replace those of the two functions. `is_called` says whether the program's own start runs one.
pub(crate) fn add_to_tables(
    objects: &mut [Object<'_>],
    names: &[Option<String>; 2],
    is_called: impl Fn(&[Object<'_>], &str) -> bool,
) -> Result<(), Error> {
    objects.iter_mut().for_each(convert_older_tables);
    for ((section, (usual, table)), name) in SECTIONS.into_iter().zip(FUNCTIONS).zip(names) {
        let name = name.as_deref().unwrap_or(usual);
        if is_called(objects, name) || objects.iter_mut().any(|object| add_entry(object, name, table)) {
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
