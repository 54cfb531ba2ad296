//! The older kind of constructor and destructor: the functions `_init` and `_fini`, whose code may be spread over
//! the sections `.init` and `.fini` of several objects. They become the first entries of the two tables.
//! Where no start file supplies their beginning and end, each part becomes a function of its own.
//! The lists in `.ctors` and `.dtors` go into those tables too.

use std::borrow::Cow;

use link::aarch64::{Field, Subject};
use link::{Object, Piece, Place, Reloc, RelocKind, Section};
use platform::Arch;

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
) {
    objects.iter_mut().for_each(convert_older_tables);
    for ((section, (usual, table)), name) in SECTIONS.into_iter().zip(FUNCTIONS).zip(names) {
        let name = name.as_deref().unwrap_or(usual);
        if let Some((object, place)) = find(objects, name).filter(|_| !is_called(objects, name)) {
            add_entry(&mut objects[object], place, table);
        }
        let is_part =
            |piece: &Piece<'_>| piece.named_section == Some(section) && piece.section == Section::Text;
        if objects.iter().flat_map(|object| &object.pieces).any(is_part) && find(objects, usual).is_none() {
            for object in objects.iter_mut() {
                for piece in
                    Vec::from_iter((0..object.pieces.len()).filter(|&at| is_part(&object.pieces[at])))
                {
                    let function = make_function(object, piece);
                    add_entry(object, function, table);
                }
            }
        }
    }
}

/// The object that defines the function, and where.
fn find(objects: &[Object<'_>], name: &str) -> Option<(usize, Place)> {
    objects.iter().enumerate().find_map(|(number, object)| {
        let is_code = |place| matches!(place, Place::Piece { piece, .. } if object.pieces[piece as usize].section == Section::Text);
        let found = object.globals().find(|it| it.name == name.as_bytes() && is_code(it.place));
        found.map(|symbol| (number, symbol.place))
    })
}

/// Gives a part the frame that `crti.o` would, and the return that `crtn.o` would.
fn make_function(object: &mut Object<'_>, part: usize) -> Place {
    let (entry, exit, kind, addend): (&[u8], &[u8], _, _) = match object.target.arch() {
        // endbr64; push %rax; jmp part ... pop %rax; ret
        Arch::X86_64 => (b"\xf3\x0f\x1e\xfa\x50\xe9\0\0\0\0", b"\x58\xc3", RelocKind::Call32, -4),
        // stp x29, x30, [sp, #-16]!; b part ... ldp x29, x30, [sp], #16; ret
        _ => (
            b"\xfd\x7b\xbf\xa9\0\0\0\x14",
            b"\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6",
            RelocKind::Aarch64(Subject::Address, Field::Jump),
            0,
        ),
    };
    let piece = &mut object.pieces[part];
    piece.bytes.to_mut().extend_from_slice(exit);
    (piece.size, piece.align) = (piece.bytes.len() as u64, piece.align.max(4));
    let symbol = object.add_label(Place::Piece { piece: part as u32, offset: 0 });
    let jump = Reloc { offset: entry.len() as u32 - kind.width(), symbol, kind, addend };
    let entry = Piece::new(Section::Text, Cow::Borrowed(entry), entry.len() as u64, 4);
    Place::Piece { piece: object.add_relocated(entry, [jump].into_iter()), offset: 0 }
}

fn add_entry(object: &mut Object<'_>, function: Place, table: Section) {
    let reloc = Reloc { offset: 0, symbol: object.add_label(function), kind: RelocKind::Abs64, addend: 0 };
    let entry = Piece { rank: Piece::rank_of(0), ..Piece::new(table, Cow::Borrowed(&[0; 8]), 8, 8) };
    object.add_relocated(entry, [reloc].into_iter());
}
