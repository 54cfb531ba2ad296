//! Writes a relocatable object. Each piece gets a section of its own, so that any linker can drop it.

use link::{Binding, Error, Object, Piece, Place, Section, Symbol, SymbolKind};
use object::elf;
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym};

use crate::machine::Machine;
use crate::notes;
use crate::tables::{Tables, align_file, encoder, section_header, section_name};
use crate::tables::{symbol_entry, write_file_header};

/// A linker copies sections to their places, so the file need not be aligned further.
const MAX_FILE_ALIGN: u32 = 16;
const MAX_CONTENTS_GIB: u64 = 1;
const ADDRESS_BYTES: u64 = 8;
const RELOCATIONS_PREFIX: &[u8] = b".rela";

/// Writes an object of bootlift's own, which has no COMDAT groups.
pub fn write_object(object: &Object<'_>) -> Result<Vec<u8>, Error> {
    let sizes = object.pieces.iter().filter(|piece| !piece.section.is_zero()).map(|piece| piece.size);
    if sizes.fold(0, u64::saturating_add) > MAX_CONTENTS_GIB << 30 {
        return Err(Error::new(format!(
            "the object would be larger than the limit of {MAX_CONTENTS_GIB} GiB"
        )));
    }
    let mut file = vec![0; encoder(object.target).file_header_size() as usize];
    let mut tables = Tables::new(object.target);
    for (piece, owner) in object.pieces.iter().zip(owners(object)) {
        write_piece(&mut file, &mut tables, piece, owner);
    }
    notes::properties(object.passed_checks)
        .iter()
        .for_each(|note| write_piece(&mut file, &mut tables, note, b""));
    // Without this section, other linkers make the stack executable.
    let note = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..SectionHeader::default() };
    tables.add_section(".note.GNU-stack", note, file.len() as u64, &file);
    let order = symbol_order(object);
    write_relocations(&mut file, &mut tables, object, &order);
    let symbols = order.iter().map(|&index| &object.symbols[index]);
    tables.add_symbols(&mut file, symbols.map(|symbol| (symbol.name, placed_entry(symbol))));
    let layout = tables.finish(&mut file);
    write_file_header(
        &mut file,
        object.target,
        FileHeader { e_type: elf::ET_REL, ..FileHeader::default() },
        &layout,
    );
    Ok(file)
}

/// The name of the first symbol in each piece.
fn owners<'a>(object: &Object<'a>) -> Vec<&'a [u8]> {
    let mut owners = vec![&[][..]; object.pieces.len()];
    for symbol in object.symbols.iter().rev() {
        if let Place::Piece { piece, .. } = symbol.place {
            owners[piece as usize] = symbol.name;
        }
    }
    owners
}

fn write_piece(file: &mut Vec<u8>, tables: &mut Tables, piece: &Piece<'_>, owner: &[u8]) {
    let sh_offset = align_file(file, piece.align.min(MAX_FILE_ALIGN) as usize);
    if !piece.section.is_zero() {
        file.extend_from_slice(&piece.bytes);
        file.resize((sh_offset + piece.size) as usize, 0);
    }
    // The name of the section's relocations ends with the section's own, so the two share a string.
    let prefix = if piece.relocs.is_empty() { &[] } else { RELOCATIONS_PREFIX };
    let base = section_name(piece.section).as_bytes();
    let is_array = matches!(piece.section, Section::InitArray | Section::FiniArray);
    let is_early = is_array && piece.rank == Piece::EARLY_RANK;
    let name = match piece.named_section {
        Some(name) => tables.add_string(&[prefix, name]),
        None if is_early => tables.add_string(&[prefix, b".preinit_array"]),
        None if is_array && piece.rank != Piece::DEFAULT_RANK => {
            tables.add_string(&[prefix, base, format!(".{:05}", piece.rank - Piece::rank_of(0)).as_bytes()])
        }
        None if is_array || owner.is_empty() => tables.add_string(&[prefix, base]),
        None => tables.add_string(&[prefix, base, b".", owner]),
    };
    let mut header = SectionHeader {
        sh_name: name + prefix.len() as u32,
        sh_offset,
        sh_size: piece.size,
        sh_addralign: piece.align.into(),
        ..section_header(piece.section)
    };
    if is_array {
        header.sh_entsize = ADDRESS_BYTES;
    }
    if is_early {
        header.sh_type = elf::SHT_PREINIT_ARRAY;
    }
    tables.sections.push(header);
}

/// The symbols to write, with the local ones first as ELF demands. An undefined symbol that nothing uses is
/// left out, since it would make a linker look for it.
fn symbol_order(object: &Object<'_>) -> Vec<usize> {
    let mut wanted: Vec<bool> = object.symbols.iter().map(Symbol::is_defined).collect();
    object.relocs.iter().for_each(|reloc| wanted[reloc.symbol as usize] = true);
    let mut order: Vec<usize> = (0..wanted.len()).filter(|&index| wanted[index]).collect();
    order.sort_by_key(|&index| object.symbols[index].binding != Binding::Local);
    order
}

fn write_relocations(file: &mut Vec<u8>, tables: &mut Tables, object: &Object<'_>, order: &[usize]) {
    let mut numbers = vec![0; object.symbols.len()];
    for (number, &index) in (1..).zip(order) {
        numbers[index] = number;
    }
    let relocated = || object.pieces.iter().enumerate().filter(|(_, piece)| !piece.relocs.is_empty());
    let symbol_table = tables.next_section() + relocated().count() as u32;
    for (index, piece) in relocated() {
        let sh_offset = align_file(file, 8);
        for reloc in object.relocs_of(piece) {
            let known = Machine::of(object.target).relocations.iter().find(|(kind, _)| *kind == reloc.kind);
            let entry = Rel {
                r_offset: reloc.offset.into(),
                r_sym: numbers[reloc.symbol as usize],
                r_type: known.expect("every kind has a type").1,
                r_addend: reloc.addend,
            };
            encoder(object.target).relocation(file, true, &entry);
        }
        tables.sections.push(SectionHeader {
            sh_name: tables.sections[index].sh_name - RELOCATIONS_PREFIX.len() as u32,
            sh_offset,
            sh_size: file.len() as u64 - sh_offset,
            sh_link: symbol_table,
            sh_info: index as u32 + 1,
            ..encoder(object.target).relocation_section_header(true)
        });
    }
}

fn placed_entry(symbol: &Symbol<'_>) -> Sym {
    let (section, st_shndx, st_value) = match symbol.place {
        Place::Undefined => (None, elf::SHN_UNDEF, 0),
        Place::Piece { piece, offset } => (Some(piece + 1), elf::SHN_UNDEF, offset),
        Place::Absolute(address) => (None, elf::SHN_ABS, address),
        Place::Common { align } => (None, elf::SHN_COMMON, align.into()),
    };
    let mut entry = Sym { section, st_shndx, st_value, ..symbol_entry(symbol) };
    if symbol.name.is_empty() && symbol.kind == SymbolKind::Other && section.is_some() && st_value == 0 {
        entry.st_info = elf::STB_LOCAL | elf::STT_SECTION;
    }
    entry
}
