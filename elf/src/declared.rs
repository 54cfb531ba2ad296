//! What a section's name, type and flags mean to the linker.

use std::borrow::Cow;

use link::{Declaration, Piece, Section};
use object::elf::{self, SectionFlags, SectionType};

use crate::tables::section_name;

/// The notes of one segment share an alignment. Those that have another are plain constants.
const NOTE_ALIGN: u32 = 4;
pub(crate) const INTERPRETER_SECTION: &str = ".interp";

/// The piece for a section of assembly, which an object will show just as it was declared.
pub fn declared_piece<'a>(
    declared: Declaration<'a>,
    bytes: Cow<'a, [u8]>,
    size: u64,
    align: u32,
) -> Piece<'a> {
    let piece = piece_for(declared, bytes, size, align);
    // Code without contents takes room only once it is linked.
    let is_empty = piece.section == Section::Text && SectionType(declared.kind) == elf::SHT_NOBITS;
    Piece {
        declared: Some(Box::new(declared)),
        section: if is_empty { Section::Zero } else { piece.section },
        ..piece
    }
}

pub(crate) fn piece_for<'a>(
    declared: Declaration<'a>,
    bytes: Cow<'a, [u8]>,
    size: u64,
    align: u32,
) -> Piece<'a> {
    let (name, section) = (declared.name, classify(declared, align));
    let mut piece = Piece::new(section, bytes, size, align);
    piece.retain |= SectionFlags(declared.flags).contains(elf::SHF_GNU_RETAIN);
    if SectionType(declared.kind) == elf::SHT_PREINIT_ARRAY {
        piece.rank = Piece::EARLY_RANK;
    } else if matches!(section, Section::InitArray | Section::FiniArray) {
        piece.rank = priority(name, section).map_or(Piece::DEFAULT_RANK, Piece::rank_of);
    } else if crate::init::older_table(name).is_some() || name == INTERPRETER_SECTION.as_bytes() {
        piece.named_section = Some(name);
    } else if crate::init::SECTIONS.contains(&name) {
        (piece.named_section, piece.retain) = (Some(name), true);
    } else if section == Section::Debug || !name.starts_with(b".") && section != Section::Note {
        piece.named_section = Some(name);
    }
    piece
}

/// Whether `name` is `base`, alone or before a dot.
pub fn is_named(name: &[u8], base: &str) -> bool {
    matches!(name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..]))
}

fn classify(Declaration { name, kind, flags, .. }: Declaration, align: u32) -> Section {
    let (has, is) = (|flag| SectionFlags(flags).contains(flag), |base| is_named(name, base));
    let is_zero = SectionType(kind) == elf::SHT_NOBITS;
    match SectionType(kind) {
        _ if !has(elf::SHF_ALLOC) && !is_zero => Section::Debug,
        elf::SHT_INIT_ARRAY | elf::SHT_PREINIT_ARRAY => Section::InitArray,
        elf::SHT_FINI_ARRAY => Section::FiniArray,
        elf::SHT_NOTE if align == NOTE_ALIGN => Section::Note,
        _ if name == b".eh_frame" => Section::Unwind,
        _ if is(".init_array") => Section::InitArray,
        _ if is(".fini_array") => Section::FiniArray,
        _ if has(elf::SHF_TLS) && is_zero => Section::TlsZero,
        _ if has(elf::SHF_TLS) => Section::TlsData,
        _ if has(elf::SHF_EXECINSTR) => Section::Text,
        _ if is_zero => Section::Zero,
        _ if is(".data.rel.ro") => Section::Relocated,
        _ if has(elf::SHF_WRITE) => Section::Data,
        _ => Section::ReadOnly,
    }
}

/// The number in a name such as `.init_array.00200`.
fn priority(name: &[u8], section: Section) -> Option<u16> {
    str::from_utf8(name).ok()?.strip_prefix(section_name(section))?.strip_prefix('.')?.parse().ok()
}
