//! Writes a relocatable object. Each piece gets a section of its own, so that any linker can drop it.

use std::borrow::Cow;

use link::{Binding, Error, Object, Piece, Place, Reloc, Section, Symbol, SymbolKind, quoted};
use object::elf;
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym};
use rustc_hash::FxHashMap;

use crate::machine::Machine;
use crate::notes;
use crate::tables::{Tables, align_file, encoder, section_header, section_name};
use crate::tables::{symbol_entry, write_file_header};

/// A linker copies sections to their places, so the file need not be aligned further.
const MAX_FILE_ALIGN: u32 = 16;
const MAX_CONTENTS_GIB: u64 = 1;
const ADDRESS_BYTES: u64 = 8;
const RELOCATIONS_PREFIX: &[u8] = b".rela";
const STACK_NOTE: &str = ".note.GNU-stack";
const GLOBAL_OFFSET_TABLE: &[u8] = b"_GLOBAL_OFFSET_TABLE_";

pub fn write_object(object: &Object<'_>) -> Result<Vec<u8>, Error> {
    let sizes = object.pieces.iter().filter(|piece| !piece.section.is_zero()).map(|piece| piece.size);
    if sizes.fold(0, u64::saturating_add) > MAX_CONTENTS_GIB << 30 {
        return Err(Error::new(format!(
            "the object would be larger than the limit of {MAX_CONTENTS_GIB} GiB"
        )));
    }
    let mut file = vec![0; encoder(object.target).file_header_size() as usize];
    let mut tables = Tables::new(object.target);
    // The table of each group must precede its members.
    tables.sections.resize(object.groups.len(), SectionHeader::default());
    let first = tables.next_section();
    for (piece, section) in object.pieces.iter().zip(output_sections(object)) {
        write_piece(&mut file, &mut tables, piece, section, first);
    }
    properties(object)
        .iter()
        .for_each(|note| write_piece(&mut file, &mut tables, note, output_section(note, b""), first));
    // Without this section, other linkers make the stack executable.
    if !declares(object, STACK_NOTE) {
        let note = SectionHeader { sh_type: elf::SHT_PROGBITS, sh_addralign: 1, ..SectionHeader::default() };
        tables.add_section(STACK_NOTE, note, file.len() as u64, &file);
    }
    let (symbols, signatures) = with_signatures(object);
    let (order, numbers) = symbol_order(object, &symbols);
    let members = write_relocations(&mut file, &mut tables, object, &numbers)?;
    for (group, (members, signature)) in members.iter().zip(signatures).enumerate() {
        tables.sections[group] = write_group(&mut file, &mut tables, members, numbers[signature]);
    }
    let symbols = order.iter().map(|&index| &symbols[index]);
    tables.add_symbols(&mut file, symbols.map(|symbol| (symbol.name, placed_entry(symbol, first))));
    let layout = tables.finish(&mut file);
    let is_gnu = object.symbols.iter().any(|symbol| symbol.kind == SymbolKind::Indirect)
        || object
            .pieces
            .iter()
            .filter_map(|it| it.declared.as_ref())
            .any(|it| it.flags & elf::SHF_GNU_RETAIN.0 != 0);
    let os_abi = if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    write_file_header(
        &mut file,
        object.target,
        FileHeader { e_type: elf::ET_REL, os_abi, ..FileHeader::default() },
        &layout,
    );
    Ok(file)
}

/// The symbols, and the one that names each group. A group that no symbol names gets a local one.
fn with_signatures<'o, 'a>(object: &'o Object<'a>) -> (Cow<'o, [Symbol<'a>]>, Vec<usize>) {
    let mut symbols = Cow::from(&object.symbols);
    let named =
        object.symbols.iter().enumerate().filter(|(_, it)| !object.groups.is_empty() && it.is_defined());
    let by_name: FxHashMap<&[u8], usize> = named.map(|(index, symbol)| (symbol.name, index)).collect();
    let signature = |&name: &&'a [u8]| {
        by_name.get(name).copied().unwrap_or_else(|| {
            symbols.to_mut().push(Symbol::new(name, SymbolKind::Other, Binding::Local, Place::Absolute(0)));
            symbols.len() - 1
        })
    };
    let signatures = object.groups.iter().map(signature).collect();
    (symbols, signatures)
}

/// The symbol table must be the next section.
fn write_group(file: &mut Vec<u8>, tables: &mut Tables, members: &[u32], signature: u32) -> SectionHeader {
    let sh_offset = align_file(file, 4);
    file.extend([elf::GRP_COMDAT.0].iter().chain(members).flat_map(|word| word.to_le_bytes()));
    SectionHeader {
        sh_name: tables.add_string(&[b".group"]),
        sh_type: elf::SHT_GROUP,
        sh_offset,
        sh_size: file.len() as u64 - sh_offset,
        sh_link: tables.next_section(),
        sh_info: signature,
        sh_addralign: 4,
        sh_entsize: 4,
        ..SectionHeader::default()
    }
}

/// How an object shows a piece.
pub struct OutputSection {
    pub name: Vec<u8>,
    pub kind: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub entry_size: u64,
}

/// One for each piece. Unless the program has chosen a name, it ends with that of the piece's first symbol.
pub fn output_sections<'o>(object: &'o Object<'_>) -> impl Iterator<Item = OutputSection> + 'o {
    let mut owners = vec![&[][..]; object.pieces.len()];
    for symbol in object.symbols.iter().rev() {
        if let Place::Piece { piece, .. } = symbol.place {
            owners[piece as usize] = symbol.name;
        }
    }
    object.pieces.iter().zip(owners).map(|(piece, owner)| output_section(piece, owner))
}

fn output_section(piece: &Piece<'_>, owner: &[u8]) -> OutputSection {
    let (base, usual) = (section_name(piece.section), section_header(piece.section));
    let is_array = matches!(piece.section, Section::InitArray | Section::FiniArray);
    let is_early = is_array && piece.rank == Piece::EARLY_RANK;
    let name = match piece.declared.as_ref().map(|it| it.name).or(piece.named_section) {
        Some(name) => name.into(),
        None if is_early => ".preinit_array".into(),
        None if is_array && piece.rank != Piece::DEFAULT_RANK => {
            format!("{base}.{:05}", piece.rank - Piece::rank_of(0)).into()
        }
        None if is_array || owner.is_empty() => base.into(),
        None => [base.as_bytes(), b".", owner].concat(),
    };
    let (kind, flags, entry_size) = match &piece.declared {
        Some(it) => (elf::SectionType(it.kind), elf::SectionFlags(it.flags), it.entry_size),
        None => (if is_early { elf::SHT_PREINIT_ARRAY } else { usual.sh_type }, usual.sh_flags, 0),
    };
    let flags = if piece.group.is_some() { flags | elf::SHF_GROUP } else { flags };
    OutputSection { name, kind, flags, entry_size: if is_array { ADDRESS_BYTES } else { entry_size } }
}

/// `first` is the section of the first piece.
fn write_piece(
    file: &mut Vec<u8>,
    tables: &mut Tables,
    piece: &Piece<'_>,
    section: OutputSection,
    first: u32,
) {
    let sh_offset = align_file(file, piece.align.min(MAX_FILE_ALIGN) as usize);
    if section.kind != elf::SHT_NOBITS {
        file.extend_from_slice(&piece.bytes);
        file.resize((sh_offset + piece.size) as usize, 0);
    }
    // The name of the section's relocations ends with the section's own, so the two share a string.
    let prefix = if piece.relocs.is_empty() { &[] } else { RELOCATIONS_PREFIX };
    let sh_name = tables.add_string(&[prefix, &section.name]) + prefix.len() as u32;
    tables.sections.push(SectionHeader {
        sh_name,
        sh_type: section.kind,
        sh_flags: section.flags,
        sh_offset,
        sh_size: piece.size,
        sh_link: piece.declared.as_ref().and_then(|it| it.follows).map_or(0, |it| first + it),
        sh_addralign: piece.align.into(),
        sh_entsize: section.entry_size,
        ..SectionHeader::default()
    });
}

fn declares(object: &Object<'_>, name: &str) -> bool {
    object.pieces.iter().any(|it| it.declared.as_ref().is_some_and(|it| it.name == name.as_bytes()))
}

fn properties(object: &Object<'_>) -> Option<Piece<'static>> {
    notes::properties(object.passed_checks).filter(|_| !declares(object, notes::PROPERTIES))
}

/// The notes that [`write_object`] adds, as assembly.
pub fn closing_directives(object: &Object<'_>) -> String {
    let mut text = String::new();
    if let Some(note) = properties(object) {
        let bytes: Vec<String> = note.bytes.iter().map(u8::to_string).collect();
        text = format!(
            "\n    .section {},\"a\",@note\n    .p2align 3\n    .byte   {}\n",
            notes::PROPERTIES,
            bytes.join(", ")
        );
    }
    if declares(object, STACK_NOTE) {
        text
    } else {
        format!("{text}\n    .section {STACK_NOTE},\"\",@progbits\n")
    }
}

/// The symbols to write, with the local ones first as ELF demands, and each symbol's number among them. An undefined
/// symbol that nothing uses is left out, since it would make a linker look for it.
fn symbol_order(object: &Object<'_>, symbols: &[Symbol<'_>]) -> (Vec<usize>, Vec<u32>) {
    let mut wanted: Vec<bool> = symbols.iter().map(Symbol::is_defined).collect();
    object.relocs.iter().for_each(|reloc| wanted[reloc.symbol as usize] = true);
    let mut order: Vec<usize> = (0..wanted.len()).filter(|&index| wanted[index]).collect();
    order.sort_by_key(|&index| symbols[index].binding != Binding::Local);
    let mut numbers = vec![0; symbols.len()];
    (1..).zip(&order).for_each(|(number, &index)| numbers[index] = number);
    (order, numbers)
}

fn relocation_type(object: &Object<'_>, reloc: &Reloc) -> Result<elf::RelocationType, Error> {
    let name = object.symbols[reloc.symbol as usize].name;
    let known = Machine::of(object.target).relocations.iter().find(|(kind, _)| *kind == reloc.kind);
    match known.map(|it| it.1) {
        // These make a linker build the table, even if nothing else needs it.
        Some(elf::R_X86_64_PC32) if name == GLOBAL_OFFSET_TABLE => Ok(elf::R_X86_64_GOTPC32),
        Some(elf::R_X86_64_PC64) if name == GLOBAL_OFFSET_TABLE => Ok(elf::R_X86_64_GOTPC64),
        known => known.ok_or_else(|| {
            Error::new(format!("{}: there is no relocation for a use of {}", object.name, quoted(name)))
        }),
    }
}

/// Gives the sections of each group.
fn write_relocations(
    file: &mut Vec<u8>,
    tables: &mut Tables,
    object: &Object<'_>,
    numbers: &[u32],
) -> Result<Vec<Vec<u32>>, Error> {
    let symbol_table =
        tables.next_section() + object.pieces.iter().filter(|piece| !piece.relocs.is_empty()).count() as u32;
    let mut members = vec![Vec::new(); object.groups.len()];
    for (section, piece) in (object.groups.len() as u32 + 1..).zip(&object.pieces) {
        let own = [section].into_iter().chain((!piece.relocs.is_empty()).then(|| tables.next_section()));
        piece.group.into_iter().for_each(|group| members[group as usize].extend(own.clone()));
        if piece.relocs.is_empty() {
            continue;
        }
        let sh_offset = align_file(file, 8);
        for reloc in object.relocs_of(piece) {
            let entry = Rel {
                r_offset: reloc.offset.into(),
                r_sym: numbers[reloc.symbol as usize],
                r_type: relocation_type(object, reloc)?,
                r_addend: reloc.addend,
            };
            encoder(object.target).relocation(file, true, &entry);
        }
        let header = encoder(object.target).relocation_section_header(true);
        tables.sections.push(SectionHeader {
            sh_name: tables.sections[section as usize - 1].sh_name - RELOCATIONS_PREFIX.len() as u32,
            sh_flags: if piece.group.is_some() { header.sh_flags | elf::SHF_GROUP } else { header.sh_flags },
            sh_offset,
            sh_size: file.len() as u64 - sh_offset,
            sh_link: symbol_table,
            sh_info: section,
            ..header
        });
    }
    Ok(members)
}

fn placed_entry(symbol: &Symbol<'_>, first: u32) -> Sym {
    let (section, st_shndx, st_value) = match symbol.place {
        Place::Undefined => (None, elf::SHN_UNDEF, 0),
        Place::Piece { piece, offset } => (Some(first + piece), elf::SHN_UNDEF, offset),
        Place::Absolute(address) => (None, elf::SHN_ABS, address),
        Place::Common { align } => (None, elf::SHN_COMMON, align.into()),
    };
    let mut entry = Sym { section, st_shndx, st_value, ..symbol_entry(symbol) };
    if symbol.name.is_empty() && symbol.kind == SymbolKind::Other && section.is_some() && st_value == 0 {
        entry.st_info = elf::STB_LOCAL | elf::STT_SECTION;
    }
    entry
}
