//! Writes a relocatable object. Each piece starts with a symbol, at which any linker can cut its section.

use link::aarch64::{Field, Subject};
use link::{Binding, Error, Object, Place, Reloc, RelocKind, Section, Symbol, SymbolKind, quoted};
use object::macho::{self, RelocationInfo, RelocationType, SegmentFlags};
use object::write::macho::{SectionHeader, SegmentCommand};
use platform::Arch;

use crate::alignment;
use crate::commands::{Commands, OsVersion, align_file, encoder, padded, section_header};
use crate::relocations::{ADDEND_BITS, X86_64_FIELD};
use crate::symbols::{EXTERNAL, Entry, Group, IN_SECTION, SymbolTable};
use crate::thread_local::add_descriptors;

/// Enough for the header and the commands, but for the headers of the sections.
const FIXED_ROOM: usize = 240;
const MAX_SECTIONS: usize = u8::MAX as usize;
const MAX_SECTION_NAME: usize = 16;
/// Offsets in the file have 32 bits, and those of relocations 31.
const MAX_FILE_SIZE: u64 = 1 << 30;

/// Writes an object of bootlift's own.
pub fn write_object(mut object: Object<'_>, min_os: OsVersion) -> Result<Vec<u8>, Error> {
    add_descriptors(&mut object);
    (0..object.pieces.len() as u32).try_for_each(|piece| alignment::check(&object, piece))?;
    if object.target.arch() == Arch::Aarch64 {
        label_far_targets(&mut object);
    }
    let table = object.pieces.iter().position(|piece| piece.section == Section::Unwind);
    let labelled = table.filter(|_| object.target.arch() == Arch::Aarch64);
    let table_start = labelled.map(|piece| object.add_label(Place::Piece { piece: piece as u32, offset: 0 }));
    let bases = label_distance_bases(&mut object);
    let mut writer = Writer::new(&object, table_start, bases);
    writer.place_pieces()?;
    let symbols = writer.symbol_table();
    writer.write_relocations()?;
    let Writer { mut file, sections, room, .. } = writer;
    let symbols = symbols.write(&mut file);

    let headers: Vec<SectionHeader> = sections.into_iter().map(|section| section.header).collect();
    let end = |header: &SectionHeader| header.addr + header.size;
    let everything = macho::VM_PROT_READ | macho::VM_PROT_WRITE | macho::VM_PROT_EXECUTE;
    let segment = SegmentCommand {
        segname: [0; 16],
        vmaddr: 0,
        vmsize: headers.last().map_or(0, end),
        fileoff: room as u64,
        filesize: headers.iter().rfind(|header| header.offset != 0).map_or(0, end),
        maxprot: everything,
        initprot: everything,
        nsects: 0,
        flags: SegmentFlags(0),
    };
    let mut commands = Commands::default();
    commands.segment(segment, &headers);
    commands.build_version(min_os);
    symbols.add_commands(&mut commands);
    commands.write(&mut file, object.target, macho::MH_OBJECT, macho::MH_SUBSECTIONS_VIA_SYMBOLS);
    Ok(file)
}

/// On arm64 a distance is the difference of two symbols, so each piece that holds one gets a label at its start.
fn label_distance_bases(object: &mut Object<'_>) -> Vec<Option<u32>> {
    let count = object.pieces.len();
    let label = |piece: usize| {
        let has_distance = object.target.arch() == Arch::Aarch64
            && object.relocs_of(&object.pieces[piece]).iter().any(|reloc| reloc.kind == RelocKind::Rel32);
        has_distance.then(|| object.add_label(Place::Piece { piece: piece as u32, offset: 0 }))
    };
    (0..count).map(label).collect()
}

fn fits_addend(addend: i64) -> bool {
    matches!(addend >> (ADDEND_BITS - 1), 0 | -1)
}

/// Gives a label of its own to each place that is further into a variable than an addend can say.
fn label_far_targets(object: &mut Object<'_>) {
    let is_far =
        |reloc: &&mut Reloc| matches!(reloc.kind, RelocKind::Aarch64(..)) && !fits_addend(reloc.addend);
    for reloc in object.relocs.iter_mut().filter(is_far) {
        if let Place::Piece { piece, offset } = object.symbols[reloc.symbol as usize].place
            && let Some(offset) = offset.checked_add_signed(reloc.addend)
            && offset <= object.pieces[piece as usize].size
        {
            (reloc.symbol, reloc.addend) = (object.symbols.len() as u32, 0);
            let place = Place::Piece { piece, offset };
            object.symbols.push(Symbol::new(b"", SymbolKind::Other, Binding::Local, place));
        }
    }
}

struct OutputSection {
    header: SectionHeader,
    pieces: Vec<usize>,
}

struct Writer<'w> {
    object: &'w Object<'w>,
    file: Vec<u8>,
    /// The offset in the file of address zero.
    room: usize,
    sections: Vec<OutputSection>,
    /// Each piece's section, counted from 1, and its address.
    places: Vec<(u8, u64)>,
    /// Each symbol's index in the file.
    numbers: Vec<u32>,
    /// The symbol of the unwind table, where its fields have relocations.
    table_start: Option<u32>,
    /// For each piece, the symbol that its distances count from.
    bases: Vec<Option<u32>>,
}

impl<'w> Writer<'w> {
    fn new(object: &'w Object<'w>, table_start: Option<u32>, bases: Vec<Option<u32>>) -> Writer<'w> {
        let (places, numbers) = (vec![(0, 0); object.pieces.len()], vec![0; object.symbols.len()]);
        Writer {
            object,
            file: Vec::new(),
            room: 0,
            sections: Vec::new(),
            places,
            numbers,
            table_start,
            bases,
        }
    }

    /// Code comes first, and zeros last. A piece's offset in the file follows from its address.
    fn place_pieces(&mut self) -> Result<(), Error> {
        let pieces = &self.object.pieces;
        let mut order: Vec<usize> = (0..pieces.len()).collect();
        order.sort_by_key(|&index| {
            let piece = &pieces[index];
            (
                piece.section.is_zero(),
                piece.section != Section::Text,
                piece.section,
                piece.named_section,
                piece.rank,
            )
        });
        let kind = |index: usize| (pieces[index].section, pieces[index].named_section);
        let groups: Vec<&[usize]> = order.chunk_by(|&a, &b| kind(a) == kind(b)).collect();
        if groups.len() > MAX_SECTIONS {
            return Err(self.error(format!("Mach-O allows only {MAX_SECTIONS} sections")));
        }
        self.room = FIXED_ROOM + groups.len() * encoder().section_header_size() as usize;
        self.file.resize(self.room, 0);
        let mut end = 0u64;
        for indices in groups {
            let (section, name) = kind(indices[0]);
            let align = indices.iter().map(|&index| pieces[index].align).max().unwrap_or(1).into();
            let start = end.next_multiple_of(align);
            end = start;
            for &index in indices {
                let address = end.next_multiple_of(pieces[index].align.into());
                // Two symbols at one address would be taken for names of one piece.
                end = address + pieces[index].size.max(1);
                self.places[index] = (self.sections.len() as u8 + 1, address);
                if !section.is_zero() {
                    self.write_piece(&pieces[index].bytes, address, end)?;
                }
            }
            let offset = if section.is_zero() { 0 } else { self.room as u32 + start as u32 };
            let header = SectionHeader { offset, ..section_header(section, start, end - start, align) };
            let sectname = name.map_or(Ok(header.sectname), |name| self.section_name(name))?;
            self.sections.push(OutputSection {
                header: SectionHeader { sectname, ..header },
                pieces: indices.to_vec(),
            });
        }
        Ok(())
    }

    fn error(&self, problem: String) -> Error {
        Error::new(format!("{}: {problem}", self.object.name))
    }

    /// Of `SEGMENT,NAME` only the name counts: the segment follows from what the section holds.
    fn section_name(&self, given: &[u8]) -> Result<[u8; MAX_SECTION_NAME], Error> {
        let name = given.split(|&byte| byte == b',').nth(1).unwrap_or(given);
        if name.len() > MAX_SECTION_NAME {
            return Err(self.error(format!("the section name {} is too long for Mach-O", quoted(name))));
        }
        Ok(padded(name))
    }

    fn write_piece(&mut self, bytes: &[u8], address: u64, end: u64) -> Result<(), Error> {
        if end > MAX_FILE_SIZE {
            return Err(self.error(format!("the object would take more than {MAX_FILE_SIZE} bytes")));
        }
        self.file.resize(self.room + address as usize, 0);
        self.file.extend_from_slice(bytes);
        self.file.resize(self.room + end as usize, 0);
        Ok(())
    }

    fn entry(&self, symbol: &Symbol<'_>) -> Entry {
        let is_weak = symbol.binding == Binding::Weak;
        let Place::Piece { piece, offset } = symbol.place else {
            return Entry::undefined(if is_weak { macho::N_WEAK_REF.0 } else { 0 });
        };
        let scope = match symbol.binding {
            Binding::Local => 0,
            _ if symbol.hidden => EXTERNAL | macho::N_PEXT.0,
            _ => EXTERNAL,
        };
        let inner = if offset > 0 { macho::N_ALT_ENTRY.0 } else { 0 };
        let (section, address) = self.places[piece as usize];
        let description = inner | if is_weak { macho::N_WEAK_DEF.0 } else { 0 };
        Entry { kind: IN_SECTION | scope, section, description, value: address + offset }
    }

    /// An undefined symbol that nothing uses is left out, since it would make a linker look for it.
    fn symbol_table(&mut self) -> SymbolTable {
        let symbols = &self.object.symbols;
        let mut wanted: Vec<bool> = symbols.iter().map(Symbol::is_defined).collect();
        self.object.relocs.iter().for_each(|reloc| wanted[reloc.symbol as usize] = true);
        let listed = (0..symbols.len()).filter(|&index| wanted[index]);
        let mut entries: Vec<(usize, Entry)> =
            listed.map(|index| (index, self.entry(&symbols[index]))).collect();
        entries.sort_by_key(|&(index, entry)| {
            (entry.group(), (entry.group() != Group::Local).then_some(symbols[index].name))
        });
        let mut table = SymbolTable::new();
        for (number, (index, entry)) in (0..).zip(entries) {
            self.numbers[index] = number;
            match symbols[index].name {
                // A linker leaves a name that starts with `l` out of its output.
                [] | [b'.', b'L', ..] => table.add(b"l.", index.to_string().as_bytes(), entry),
                name => table.add(b"_", name, entry),
            }
        }
        table
    }

    fn write_relocations(&mut self) -> Result<(), Error> {
        let object = self.object;
        for number in 0..self.sections.len() {
            let (start, mut count) = (align_file(&mut self.file, 8), 0);
            for index in std::mem::take(&mut self.sections[number].pieces) {
                for reloc in object.relocs_of(&object.pieces[index]) {
                    let address = self.places[index].1 + u64::from(reloc.offset);
                    if let (RelocKind::Rel32, Some(base)) = (reloc.kind, self.bases[index]) {
                        let known = (reloc.addend - i64::from(reloc.offset)) as i32;
                        self.file[self.room + address as usize..][..4].copy_from_slice(&known.to_le_bytes());
                        count +=
                            self.write_difference(reloc, base, address - self.sections[number].header.addr);
                        continue;
                    }
                    count += self
                        .write_relocation(reloc, address, self.sections[number].header.addr)
                        .ok_or_else(|| {
                            let name = quoted(object.symbols[reloc.symbol as usize].name);
                            self.error(format!("Mach-O has no relocation for a use of {name}"))
                        })?;
                }
            }
            let header = &mut self.sections[number].header;
            (header.reloff, header.nreloc) = (if count > 0 { start } else { 0 }, count);
        }
        Ok(())
    }

    /// Gives the number of records that it took. An addend lies in its field, or else in a record before.
    fn write_relocation(&mut self, reloc: &Reloc, address: u64, section_start: u64) -> Option<u32> {
        if reloc.kind == RelocKind::Rel64 {
            return self.write_distance(reloc, address, section_start);
        }
        let is_thread_local = self.object.symbols[reloc.symbol as usize].kind == SymbolKind::ThreadLocal;
        let (r_type, r_pcrel) = relocation_type(reloc.kind, is_thread_local, self.object.target.arch())?;
        let record = RelocationInfo {
            r_address: (address - section_start) as u32,
            r_symbolnum: self.numbers[reloc.symbol as usize],
            r_pcrel,
            r_length: reloc.kind.width().ilog2() as u8,
            r_extern: true,
            r_type,
        };
        let (field, mut count) = (&mut self.file[self.room + address as usize..], 1);
        match reloc.kind {
            RelocKind::Aarch64(..) if reloc.addend == 0 => {}
            RelocKind::Aarch64(Subject::Address, _) if fits_addend(reloc.addend) => {
                let r_symbolnum = reloc.addend as u32 & ((1 << ADDEND_BITS) - 1);
                let r_type = macho::ARM64_RELOC_ADDEND;
                let addend =
                    RelocationInfo { r_symbolnum, r_pcrel: false, r_extern: false, r_type, ..record };
                encoder().relocation(&mut self.file, &addend);
                count += 1;
            }
            RelocKind::Aarch64(..) => return None,
            _ if r_pcrel => {
                field[..4].copy_from_slice(&i32::try_from(reloc.addend + X86_64_FIELD).ok()?.to_le_bytes())
            }
            _ => field[..8].copy_from_slice(&reloc.addend.to_le_bytes()),
        }
        encoder().relocation(&mut self.file, &record);
        Some(count)
    }

    /// The same for a function's place in the unwind table. As Apple's assembler has it, that is a plain number on
    /// x86-64, and on arm64 the function's address less the table's.
    fn write_distance(&mut self, reloc: &Reloc, address: u64, section_start: u64) -> Option<u32> {
        let function = self.entry(&self.object.symbols[reloc.symbol as usize]).value;
        let known = if self.table_start.is_some() { section_start } else { function };
        self.file[self.room + address as usize..][..8]
            .copy_from_slice(&known.wrapping_sub(address).to_le_bytes());
        let Some(table) = self.table_start else { return Some(0) };
        Some(self.write_difference(reloc, table, address - section_start))
    }

    /// The two records that add a relocation's symbol to its field, and subtract `base`.
    fn write_difference(&mut self, reloc: &Reloc, base: u32, offset: u64) -> u32 {
        for (r_type, symbol) in
            [(macho::ARM64_RELOC_SUBTRACTOR, base), (macho::ARM64_RELOC_UNSIGNED, reloc.symbol)]
        {
            let record = RelocationInfo {
                r_address: offset as u32,
                r_symbolnum: self.numbers[symbol as usize],
                r_pcrel: false,
                r_length: reloc.kind.width().ilog2() as u8,
                r_extern: true,
                r_type,
            };
            encoder().relocation(&mut self.file, &record);
        }
        2
    }
}

/// The type, and whether the field is relative. A thread-local's descriptor is reached as an import is.
fn relocation_type(kind: RelocKind, is_thread_local: bool, arch: Arch) -> Option<(RelocationType, bool)> {
    use RelocKind::*;
    Some(match kind {
        Abs64 | TlsOffset64 if arch == Arch::X86_64 => (macho::X86_64_RELOC_UNSIGNED, false),
        Abs64 | TlsOffset64 => (macho::ARM64_RELOC_UNSIGNED, false),
        Rel32 if arch == Arch::X86_64 => (macho::X86_64_RELOC_SIGNED, true),
        Call32 => (macho::X86_64_RELOC_BRANCH, true),
        GotLoad32 if is_thread_local => (macho::X86_64_RELOC_TLV, true),
        GotLoad32 => (macho::X86_64_RELOC_GOT_LOAD, true),
        GotRel32 => (macho::X86_64_RELOC_GOT, true),
        Aarch64(Subject::Address, Field::Call | Field::Jump) => (macho::ARM64_RELOC_BRANCH26, true),
        Aarch64(Subject::Address, Field::Page21) => (macho::ARM64_RELOC_PAGE21, true),
        Aarch64(Subject::Address, Field::Low12 { .. }) => (macho::ARM64_RELOC_PAGEOFF12, false),
        Aarch64(Subject::GotEntry, Field::Page21) if is_thread_local => {
            (macho::ARM64_RELOC_TLVP_LOAD_PAGE21, true)
        }
        Aarch64(Subject::GotEntry, _) if is_thread_local => (macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false),
        Aarch64(Subject::GotEntry, Field::Page21) => (macho::ARM64_RELOC_GOT_LOAD_PAGE21, true),
        Aarch64(Subject::GotEntry, _) => (macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12, false),
        _ => return Option::None,
    })
}
