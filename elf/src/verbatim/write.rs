//! Writes the sections and symbols that are kept, under their new indices. What a loader reads does not move.

use link::Binding;
use object::elf;
use object::write::elf::{FileHeaderLayout, Rel, SectionHeader, Sym};

use super::{Section, Verbatim};
use crate::tables::{Tables, align_file, encoder, write_file_header};

/// A linker copies sections to their places, so the file need not be aligned further.
const MAX_FILE_ALIGN: u64 = 16;
const SYMBOL_BYTES: usize = 24;
const SYMBOL_SECTION_FIELD: usize = 6;

/// The new index of each section, of its relocations and of each symbol. What is gone has zero.
struct Numbers {
    sections: Vec<u32>,
    relocations: Vec<u32>,
    symbols: Vec<u32>,
    symbol_table: u32,
}

impl Numbers {
    fn section(&self, old: u32) -> u32 {
        self.sections.get(old as usize).copied().unwrap_or(0)
    }
}

impl Verbatim<'_> {
    pub(super) fn write(&self) -> Vec<u8> {
        let mut members = vec![Vec::new(); self.groups.len()];
        for (index, section) in self.kept() {
            section.group.iter().for_each(|&group| members[group].push(index));
        }
        let mut order: Vec<_> = (0..self.symbols.len()).filter(|&at| self.symbols[at].is_kept).collect();
        order.sort_by_key(|&index| self.symbols[index].binding() != Binding::Local);
        let numbers = self.number(members.iter().filter(|list| !list.is_empty()).count(), &order);

        let mut file = self.loaded.to_vec();
        file.resize(file.len().max(encoder(self.target).file_header_size() as usize), 0);
        let mut tables = Tables::new(self.target);
        self.write_groups(&mut file, &mut tables, &members, &numbers);
        self.kept().for_each(|(_, section)| self.write_section(&mut file, &mut tables, section, &numbers));
        for (index, section) in self.kept().filter(|(_, section)| !section.relocs.is_empty()) {
            self.write_relocations(&mut file, &mut tables, section, numbers.sections[index], &numbers);
        }
        if self.is_object() || !order.is_empty() {
            let entries = order.iter().map(|&index| &self.symbols[index]).map(|symbol| {
                let section = symbol.entry.section.map(|old| numbers.section(old));
                (symbol.name, Sym { section, ..symbol.entry.clone() })
            });
            tables.add_symbols(&mut file, entries);
        }
        let (e_phoff, segment_num) =
            if self.is_object() { (0, 0) } else { (self.layout.e_phoff, self.layout.segment_num) };
        let layout = FileHeaderLayout { e_phoff, segment_num, ..tables.finish(&mut file) };
        write_file_header(&mut file, self.target, self.header.clone(), &layout);
        file
    }

    fn kept(&self) -> impl Iterator<Item = (usize, &Section<'_>)> {
        self.sections.iter().enumerate().filter(|(_, section)| section.is_kept)
    }

    /// Groups come before their members, and the symbols last.
    fn number(&self, group_count: usize, order: &[usize]) -> Numbers {
        let mut next = group_count as u32 + 1..;
        let mut number = |is_written: &dyn Fn(&Section<'_>) -> bool| -> Vec<u32> {
            let all = self.sections.iter();
            all.map(|it| (it.is_kept && is_written(it)).then(|| next.next()).flatten().unwrap_or(0)).collect()
        };
        let (sections, relocations) = (number(&|_| true), number(&|section| !section.relocs.is_empty()));
        let mut symbols = vec![0; self.symbols.len()];
        order.iter().zip(1..).for_each(|(&old, new)| symbols[old] = new);
        Numbers { sections, relocations, symbols, symbol_table: next.start }
    }

    fn write_groups(
        &self,
        file: &mut Vec<u8>,
        tables: &mut Tables,
        members: &[Vec<usize>],
        numbers: &Numbers,
    ) {
        for (group, members) in self.groups.iter().zip(members).filter(|(_, members)| !members.is_empty()) {
            let start = align_file(file, 4);
            let indices = members.iter().flat_map(|&old| [numbers.sections[old], numbers.relocations[old]]);
            let words = [group.flags].into_iter().chain(indices.filter(|&index| index != 0));
            file.extend(words.flat_map(u32::to_le_bytes));
            let header = SectionHeader {
                sh_link: numbers.symbol_table,
                sh_info: numbers.symbols[group.signature as usize],
                ..encoder(self.target).comdat_section_header()
            };
            tables.add_section(".group", header, start, file);
        }
    }

    fn write_section(
        &self,
        file: &mut Vec<u8>,
        tables: &mut Tables,
        section: &Section<'_>,
        numbers: &Numbers,
    ) {
        let mut header = section.header.clone();
        header.sh_name = tables.add_string(&[section.name]);
        header.sh_link = numbers.section(header.sh_link);
        if section.has(elf::SHF_INFO_LINK) || header.sh_type == elf::SHT_RELA {
            header.sh_info = numbers.section(header.sh_info);
        }
        if self.is_object() || !section.has(elf::SHF_ALLOC) {
            header.sh_offset = align_file(file, header.sh_addralign.clamp(1, MAX_FILE_ALIGN) as usize);
            file.extend_from_slice(&section.bytes);
        } else if header.sh_type == elf::SHT_DYNSYM && !section.bytes.is_empty() {
            renumber_in_place(&mut file[header.sh_offset as usize..][..section.bytes.len()], numbers);
        }
        tables.sections.push(header);
    }

    fn write_relocations(
        &self,
        file: &mut Vec<u8>,
        tables: &mut Tables,
        section: &Section<'_>,
        sh_info: u32,
        numbers: &Numbers,
    ) {
        let (encoder, sh_offset) = (encoder(self.target), align_file(file, 8));
        for reloc in &section.relocs {
            encoder.relocation(file, true, &Rel { r_sym: numbers.symbols[reloc.r_sym as usize], ..*reloc });
        }
        let header = SectionHeader {
            sh_name: tables.add_string(&[b".rela", section.name]),
            sh_flags: elf::SHF_INFO_LINK | elf::SectionFlags(section.header.sh_flags.0 & elf::SHF_GROUP.0),
            sh_offset,
            sh_size: file.len() as u64 - sh_offset,
            sh_link: numbers.symbol_table,
            sh_info,
            ..encoder.relocation_section_header(true)
        };
        tables.sections.push(header);
    }
}

/// The loader's symbols name their sections too. To it, any index but zero means a definition.
fn renumber_in_place(symbols: &mut [u8], numbers: &Numbers) {
    for symbol in symbols.chunks_exact_mut(SYMBOL_BYTES) {
        let field = &mut symbol[SYMBOL_SECTION_FIELD..][..2];
        let old = u16::from_le_bytes([field[0], field[1]]);
        if let new @ 1.. = numbers.section(old.into())
            && old < elf::SHN_LORESERVE
        {
            field.copy_from_slice(&(new as u16).to_le_bytes());
        }
    }
}
