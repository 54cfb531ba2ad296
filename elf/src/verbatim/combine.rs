//! `ld -r`: joins objects into one that a later link takes in their place.
//!
//! Sections with one name, type and flags become one, unless they belong to a group or to another section. Of the
//! COMDAT groups with one name the first stays. Relocations are passed on whatever their type.

use link::{Binding, Error, Id, Linkable, MAX_SIZE, Resolution, quoted};
use object::elf;
use object::write::elf::{Rel, SectionHeader, Sym};
use platform::Target;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Group, Removal, Section, Stripping, Symbol, Verbatim};
use crate::{compression, notes};

const MAX_CONTENTS_GIB: u64 = 1;
const STACK_NOTE: &[u8] = b".note.GNU-stack";

/// Where an input's section went: into which, and how far.
type Moved = Option<(u32, u64)>;
/// The name, type, flags and size of entries that sections must share to become one.
type Kind<'a> = (&'a [u8], u32, u64, u64);

/// `executable_stack` overrides what the objects ask for.
pub fn combine(
    mut objects: Vec<Verbatim<'_>>,
    target: Target,
    removal: Removal,
    executable_stack: Option<bool>,
) -> Result<Vec<u8>, Error> {
    let (mut signatures, mut checks) = (FxHashSet::default(), link::ALL_CHECKS);
    for object in &mut objects {
        let name = object.name.clone();
        checks &=
            object.prepare(target, &mut signatures).map_err(|it| Error::new(format!("{name}: {it}")))?;
    }
    let resolution = link::resolve(&objects)?;
    let mut combiner = Combiner::new(target);
    let moves = objects.iter().map(|object| combiner.add_sections(object)).collect::<Result<Vec<_>, _>>()?;
    let globals = combiner.add_globals(&objects, &moves, &resolution);
    for (object, moves) in objects.iter().zip(&moves) {
        combiner.add_relocations(object, moves, &globals)?;
    }
    combiner.add_notes(if objects.is_empty() { 0 } else { checks }, executable_stack);
    let mut file = combiner.file;
    // GNU's extensions, such as indirect functions, are claimed by the file that has them.
    file.header.os_abi.0 = objects.iter().map(|object| object.header.os_abi.0).max().unwrap_or(0);
    file.strip(&Stripping { removal, ..Stripping::default() })?;
    Ok(file.write())
}

impl<'a> Verbatim<'a> {
    /// Drops repeated groups and the properties, expands what is compressed, and gives the checks that it passes.
    fn prepare(&mut self, target: Target, signatures: &mut FxHashSet<&'a [u8]>) -> Result<u32, String> {
        if !self.is_object() {
            return Err("not a relocatable object".into());
        } else if self.target != target {
            return Err(format!("an object for {}, but the target is {target}", self.target));
        }
        let is_repeated = |group: &Group| {
            let symbol = &self.symbols[group.signature as usize];
            let own_section = self.section_of(symbol).filter(|_| symbol.is(elf::STT_SECTION));
            let name = own_section.map_or(symbol.name, |section| section.name);
            group.flags & elf::GRP_COMDAT.0 != 0 && !signatures.insert(name)
        };
        let repeated: Vec<bool> = self.groups.iter().map(is_repeated).collect();
        let (mut checks, mut expander) = (0, compression::Expander::default());
        for section in &mut self.sections {
            section.is_kept &= !section.group.is_some_and(|group| repeated[group]);
            if section.name == notes::PROPERTIES.as_bytes() {
                section.is_kept = false;
                if target == Target::X86_64Linux {
                    checks |= notes::claimed_checks(&section.bytes).map_err(|error| error.to_string())?;
                }
            } else if section.is_kept && section.has(elf::SHF_COMPRESSED) {
                section.bytes = expander.expand(&section.bytes)?.into();
                section.header.sh_flags.0 &= !elf::SHF_COMPRESSED.0;
                (section.header.sh_size, section.header.sh_addralign) = (section.bytes.len() as u64, 1);
            }
        }
        for symbol in self.symbols.iter_mut().filter(|symbol| symbol.binding() != Binding::Local) {
            if symbol.entry.section.is_some_and(|index| !self.sections[index as usize].is_kept) {
                (symbol.entry.section, symbol.entry.st_shndx, symbol.entry.st_value) =
                    (None, elf::SHN_UNDEF, 0);
            }
        }
        Ok(checks)
    }
}

struct Combiner<'a> {
    file: Verbatim<'a>,
    by_kind: FxHashMap<Kind<'a>, u32>,
    /// The symbol that stands for each section.
    section_symbols: Vec<u32>,
    /// The size of all contents so far.
    bytes: u64,
}

impl<'a> Combiner<'a> {
    fn new(target: Target) -> Combiner<'a> {
        let mut file = Verbatim { name: "the output".into(), target, ..Verbatim::default() };
        file.header.e_type = elf::ET_REL;
        let mut combiner =
            Combiner { file, by_kind: FxHashMap::default(), section_symbols: Vec::new(), bytes: 0 };
        combiner.new_section(Section::default());
        combiner.file.symbols[0].is_kept = false;
        combiner
    }

    fn add_symbol(&mut self, name: &'a [u8], entry: Sym) -> u32 {
        self.file.symbols.push(Symbol { name, entry, is_kept: true });
        self.file.symbols.len() as u32 - 1
    }

    fn new_section(&mut self, section: Section<'a>) -> u32 {
        let index = self.file.sections.len() as u32;
        self.file.sections.push(section);
        let entry = Sym {
            section: Some(index),
            st_name: 0,
            st_info: elf::STB_LOCAL | elf::STT_SECTION,
            st_other: elf::SymbolOther(0),
            st_shndx: elf::SHN_UNDEF,
            st_value: 0,
            st_size: 0,
        };
        let symbol = self.add_symbol(b"", entry);
        self.section_symbols.push(symbol);
        index
    }

    /// The section that `input` is appended to.
    fn place_for(&mut self, input: &Section<'a>) -> u32 {
        let SectionHeader { sh_type, sh_flags, sh_entsize, sh_link, .. } = input.header;
        let kind = (input.name, sh_type.0, sh_flags.0, sh_entsize);
        let is_alone = input.group.is_some() || sh_link != 0;
        self.by_kind.get(&kind).copied().filter(|_| !is_alone).unwrap_or_else(|| {
            let header = SectionHeader { sh_size: 0, sh_addr: 0, ..input.header.clone() };
            let index =
                self.new_section(Section { name: input.name, header, is_kept: true, ..Section::default() });
            self.by_kind.extend((!is_alone).then_some((kind, index)));
            index
        })
    }

    fn add_sections(&mut self, object: &Verbatim<'a>) -> Result<Vec<Moved>, Error> {
        let add = |input: &Section<'a>| input.is_kept.then(|| self.append(input, &object.name)).transpose();
        object.sections.iter().map(add).collect()
    }

    fn append(&mut self, input: &Section<'a>, file: &str) -> Result<(u32, u64), Error> {
        let index = self.place_for(input);
        let output = &mut self.file.sections[index as usize];
        let align = input.header.sh_addralign.clamp(1, MAX_SIZE);
        // Zeros between two unwind tables would end the first.
        let step = if input.name == b".eh_frame" { 1 } else { align };
        let start = output.header.sh_size.next_multiple_of(step);
        let (end, has_bytes) =
            (start.saturating_add(input.header.sh_size), input.header.sh_type != elf::SHT_NOBITS);
        self.bytes = self.bytes.saturating_add(if has_bytes { end - output.header.sh_size } else { 0 });
        if end > MAX_SIZE || self.bytes > MAX_CONTENTS_GIB << 30 {
            return Err(Error::new(format!(
                "{file}: the object would be larger than the limit of {MAX_CONTENTS_GIB} GiB"
            )));
        }
        if has_bytes {
            output.bytes.to_mut().resize(start as usize, 0);
            output.bytes.to_mut().extend_from_slice(&input.bytes);
        }
        (output.header.sh_size, output.header.sh_addralign) = (end, output.header.sh_addralign.max(align));
        Ok((index, start))
    }

    /// Adds the symbol that holds each global name, and gives their indices.
    fn add_globals(
        &mut self,
        objects: &[Verbatim<'a>],
        moves: &[Vec<Moved>],
        resolution: &Resolution<'a>,
    ) -> FxHashMap<&'a [u8], u32> {
        let symbol = |id: Id| &objects[id.object as usize].symbols[id.index as usize];
        let mut globals = FxHashMap::default();
        for object in objects {
            for other in object.symbols.iter().filter(|symbol| symbol.binding() != Binding::Local) {
                let index = *globals.entry(other.name).or_insert_with(|| {
                    let holder = resolution.holders[other.name];
                    self.add_symbol(other.name, moved(&symbol(holder).entry, &moves[holder.object as usize]))
                });
                merge(&mut self.file.symbols[index as usize], other);
            }
        }
        globals
    }

    /// Adds an object's local symbols, and all that refers to symbols and sections by their indices.
    fn add_relocations(
        &mut self,
        object: &Verbatim<'a>,
        moves: &[Moved],
        globals: &FxHashMap<&[u8], u32>,
    ) -> Result<(), Error> {
        let symbols = object.symbols.iter().enumerate();
        let symbols: Vec<_> = symbols
            .map(
                |(index, symbol)| {
                    if index == 0 { Some((0, 0)) } else { self.counterpart(symbol, moves, globals) }
                },
            )
            .collect();
        let mut groups = vec![None; object.groups.len()];
        for (input, (index, start)) in
            object.sections.iter().zip(moves).filter_map(|(it, to)| Some((it, (*to)?)))
        {
            let group = input
                .group
                .map(|old| *groups[old].get_or_insert_with(|| self.add_group(object, old, &symbols)));
            let output = &mut self.file.sections[index as usize];
            output.group = group;
            if input.header.sh_link != 0 {
                output.header.sh_link =
                    moves.get(input.header.sh_link as usize).and_then(|&to| to).map_or(0, |to| to.0);
            }
            for reloc in &input.relocs {
                let r_offset = reloc.r_offset.wrapping_add(start);
                output.relocs.push(match symbols[reloc.r_sym as usize] {
                    Some((r_sym, shift)) => {
                        Rel { r_offset, r_sym, r_addend: reloc.r_addend.wrapping_add(shift), ..*reloc }
                    }
                    // What only describes a dropped group now describes nothing.
                    None if !input.has(elf::SHF_EXECINSTR) && !input.has(elf::SHF_WRITE) => {
                        Rel { r_offset, r_sym: 0, r_type: elf::RelocationType(0), r_addend: 0 }
                    }
                    None => {
                        let (file, section) = (object.file_of(0), quoted(input.name));
                        return Err(Error::new(format!("{file}: {section} refers to a discarded section")));
                    }
                });
            }
        }
        Ok(())
    }

    /// The symbol that takes an input's place, and what must be added to it. One in a dropped section has none.
    fn counterpart(
        &mut self,
        symbol: &Symbol<'a>,
        moves: &[Moved],
        globals: &FxHashMap<&[u8], u32>,
    ) -> Option<(u32, i64)> {
        if symbol.binding() != Binding::Local {
            return Some((globals[symbol.name], 0));
        }
        match symbol.entry.section.map(|index| moves[index as usize]) {
            Some(None) => None,
            Some(Some((section, start))) if symbol.is(elf::STT_SECTION) => {
                Some((self.section_symbols[section as usize], start as i64))
            }
            _ => Some((self.add_symbol(symbol.name, moved(&symbol.entry, moves)), 0)),
        }
    }

    fn add_group(&mut self, object: &Verbatim<'a>, old: usize, symbols: &[Option<(u32, i64)>]) -> usize {
        let Group { flags, signature } = object.groups[old];
        // A symbol that only names the group lies in the group's own table.
        let signature = symbols[signature as usize].map(|(symbol, _)| symbol).unwrap_or_else(|| {
            let Symbol { name, entry, .. } = &object.symbols[signature as usize];
            self.add_symbol(name, Sym { section: None, st_shndx: elf::SHN_ABS, ..entry.clone() })
        });
        self.file.groups.push(Group { flags, signature });
        self.file.groups.len() - 1
    }

    fn add_notes(&mut self, checks: u32, executable_stack: Option<bool>) {
        let mut is_asked_for = false;
        for note in self.file.sections.iter_mut().filter(|section| section.name == STACK_NOTE) {
            is_asked_for |= note.has(elf::SHF_EXECINSTR);
            note.is_kept = false;
        }
        let sh_flags =
            if executable_stack.unwrap_or(is_asked_for) { elf::SHF_EXECINSTR } else { elf::SectionFlags(0) };
        let header = SectionHeader {
            sh_type: elf::SHT_PROGBITS,
            sh_flags,
            sh_addralign: 1,
            ..SectionHeader::default()
        };
        self.new_section(Section { name: STACK_NOTE, header, is_kept: true, ..Section::default() });
        if let Some(note) = notes::properties(checks) {
            let (sh_size, sh_addralign) = (note.size, note.align.into());
            let header =
                SectionHeader { sh_size, sh_addralign, ..crate::tables::section_header(note.section) };
            let name = notes::PROPERTIES.as_bytes();
            self.new_section(Section {
                name,
                header,
                bytes: note.bytes,
                is_kept: true,
                ..Section::default()
            });
        }
    }
}

fn moved(entry: &Sym, moves: &[Moved]) -> Sym {
    match entry.section.and_then(|index| moves[index as usize]) {
        Some((section, start)) => {
            Sym { section: Some(section), st_value: entry.st_value.wrapping_add(start), ..entry.clone() }
        }
        None => entry.clone(),
    }
}

/// A name is as hidden as any object says, and a common one as large and as aligned.
fn merge(holder: &mut Symbol<'_>, other: &Symbol<'_>) {
    // Internal, hidden and protected are 1 to 3, and the default is 0.
    let visibilities = [&holder.entry, &other.entry].map(|entry| entry.st_other.visibility());
    let strictest = visibilities.into_iter().min_by_key(|visibility| visibility.0.wrapping_sub(1));
    holder.entry.st_other = holder.entry.st_other.with_visibility(strictest.unwrap_or(elf::STV_DEFAULT));
    if holder.is_common() && other.is_common() {
        holder.entry.st_size = holder.entry.st_size.max(other.entry.st_size);
        holder.entry.st_value = holder.entry.st_value.max(other.entry.st_value);
    }
}
