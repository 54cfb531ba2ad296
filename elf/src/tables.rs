//! What objects and executables share: ELF's names for things, and the tables that end a file.

use link::{Binding, DebugSection, Extent, Section, Symbol, SymbolKind};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};
use platform::Target;

use crate::machine::Machine;
use crate::{Compression, compression, notes};

pub(crate) fn encoder(target: Target) -> Encoder<LE> {
    Encoder::new(LE, true, Machine::of(target).number)
}

pub(crate) fn section_name(section: Section) -> &'static str {
    match section {
        Section::Properties => notes::PROPERTIES,
        Section::BuildId => notes::BUILD_ID,
        Section::Note => ".note",
        Section::ReadOnly => ".rodata",
        Section::Unwind => ".eh_frame",
        Section::Dynamic => ".dynamic",
        Section::Relocated => ".data.rel.ro",
        Section::InitArray => ".init_array",
        Section::FiniArray => ".fini_array",
        Section::Got => ".got",
        Section::TlsData => ".tdata",
        Section::TlsZero => ".tbss",
        Section::Text => ".text",
        Section::Data | Section::TlsDescriptors => ".data",
        Section::Zero => ".bss",
        Section::Debug => ".debug",
    }
}

/// A header with the type and flags of a section.
pub(crate) fn section_header(section: Section) -> SectionHeader {
    let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
    let (sh_type, sh_flags) = match section {
        Section::ReadOnly | Section::Unwind => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        Section::Properties | Section::BuildId | Section::Note => (elf::SHT_NOTE, elf::SHF_ALLOC),
        Section::Dynamic => (elf::SHT_DYNAMIC, writable),
        Section::Relocated | Section::Got | Section::Data | Section::TlsDescriptors => {
            (elf::SHT_PROGBITS, writable)
        }
        Section::InitArray => (elf::SHT_INIT_ARRAY, writable),
        Section::FiniArray => (elf::SHT_FINI_ARRAY, writable),
        Section::TlsData => (elf::SHT_PROGBITS, writable | elf::SHF_TLS),
        Section::TlsZero => (elf::SHT_NOBITS, writable | elf::SHF_TLS),
        Section::Text => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        Section::Zero => (elf::SHT_NOBITS, writable),
        Section::Debug => (elf::SHT_PROGBITS, elf::SectionFlags(0)),
    };
    SectionHeader { sh_type, sh_flags, ..SectionHeader::default() }
}

/// An entry with a symbol's type, binding, visibility and size, but no name or place yet.
pub(crate) fn symbol_entry(symbol: &Symbol<'_>) -> Sym {
    let binding = match symbol.binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let kind = match symbol.kind {
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Function if symbol.is_defined() => elf::STT_FUNC,
        SymbolKind::Indirect if symbol.is_defined() => elf::STT_GNU_IFUNC,
        SymbolKind::Variable if symbol.is_defined() => elf::STT_OBJECT,
        _ => elf::STT_NOTYPE,
    };
    let visibility = match symbol {
        Symbol { hidden: true, .. } => elf::STV_HIDDEN,
        Symbol { protected: true, .. } => elf::STV_PROTECTED,
        _ => elf::STV_DEFAULT,
    };
    Sym {
        section: None,
        st_name: 0,
        st_info: binding | kind,
        st_other: elf::SymbolOther(0).with_visibility(visibility),
        st_shndx: elf::SHN_UNDEF,
        st_value: 0,
        st_size: symbol.size,
    }
}

/// Pads a file to a multiple of `align`, and returns its new length.
pub(crate) fn align_file(file: &mut Vec<u8>, align: usize) -> u64 {
    file.resize(file.len().next_multiple_of(align), 0);
    file.len() as u64
}

/// Fills the room at the start of a file.
pub(crate) fn write_file_header(
    file: &mut [u8],
    target: Target,
    header: FileHeader,
    layout: &FileHeaderLayout,
) {
    let header = FileHeader { e_machine: Machine::of(target).number, ..header };
    encoder(target)
        .file_header(&mut &mut *file, &header, layout)
        .expect("extended counts have a section table");
}

/// The section headers, and one string table for the names of both sections and symbols.
pub(crate) struct Tables {
    /// All but the null section, so the section with index `n` is at `n - 1`.
    pub sections: Vec<SectionHeader>,
    strings: Vec<u8>,
    target: Target,
}

impl Tables {
    pub fn new(target: Target) -> Tables {
        Tables { sections: Vec::new(), strings: vec![0], target }
    }

    /// Adds the string that `parts` spell, and returns its offset.
    pub fn add_string(&mut self, parts: &[&[u8]]) -> u32 {
        let offset = self.strings.len() as u32;
        parts.iter().for_each(|part| self.strings.extend_from_slice(part));
        self.strings.push(0);
        offset
    }

    /// The index that the next section will get.
    pub fn next_section(&self) -> u32 {
        self.sections.len() as u32 + 1
    }

    /// Adds a section that fills the file from `start` to its present end.
    pub fn add_section(&mut self, name: &str, header: SectionHeader, start: u64, file: &[u8]) {
        let sh_name = self.add_string(&[name.as_bytes()]);
        let sh_size = file.len() as u64 - start;
        self.sections.push(SectionHeader { sh_name, sh_offset: start, sh_size, ..header });
    }

    pub fn add_debug_sections(
        &mut self,
        file: &mut Vec<u8>,
        sections: &[DebugSection<'_>],
        style: Option<Compression>,
    ) {
        for DebugSection { name, bytes, align } in sections {
            let packed = style
                .filter(|_| name.starts_with(b".debug_"))
                .filter(|_| platform::IS_WHOLE)
                .map(|style| style.compress(bytes))
                .filter(|packed| packed.len() < bytes.len());
            let mut header =
                SectionHeader { sh_addralign: (*align).into(), ..section_header(Section::Debug) };
            if name.starts_with(b".note") {
                header.sh_type = elf::SHT_NOTE;
            }
            if packed.is_some() {
                (header.sh_flags, header.sh_addralign) = (elf::SHF_COMPRESSED, compression::HEADER_ALIGN);
            }
            let start = align_file(file, header.sh_addralign as usize);
            file.extend_from_slice(packed.as_ref().unwrap_or(bytes));
            self.add_section(&String::from_utf8_lossy(name), header, start, file);
        }
    }

    /// Adds a section of an image.
    pub fn add_loaded_section(&mut self, name: &str, header: SectionHeader, extent: Extent) {
        let sh_name = self.add_string(&[name.as_bytes()]);
        let Extent { address: sh_addr, offset: sh_offset, size: sh_size, align: sh_addralign, .. } = extent;
        self.sections.push(SectionHeader { sh_name, sh_addr, sh_offset, sh_size, sh_addralign, ..header });
    }

    /// Appends the symbols, of which the local ones come first, as the next section. [`Tables::finish`] must follow.
    pub fn add_symbols<'a>(&mut self, file: &mut Vec<u8>, symbols: impl Iterator<Item = (&'a [u8], Sym)>) {
        let (encoder, symbol_table) = (encoder(self.target), self.next_section());
        let needs_long_indices = symbol_table > u32::from(elf::SHN_LORESERVE);
        let string_table = symbol_table + 1 + u32::from(needs_long_indices);
        let start = align_file(file, 8);
        encoder.null_symbol(file);
        let mut locals = 1;
        let mut long_indices = vec![0; 4];
        for (name, entry) in symbols {
            locals += u32::from(entry.st_info.st_bind() == elf::STB_LOCAL);
            // Tools call a section's symbol by the section's name only if it has none of its own.
            let st_name = if name.is_empty() { 0 } else { self.add_string(&[name]) };
            let long_index = encoder.symbol(file, &Sym { st_name, ..entry });
            if needs_long_indices {
                long_indices.extend(long_index.unwrap_or(0).to_le_bytes());
            }
        }
        self.add_section(".symtab", encoder.symtab_section_header(string_table, locals), start, file);
        if needs_long_indices {
            let start = file.len() as u64;
            file.extend(long_indices);
            self.add_section(".symtab_shndx", encoder.symtab_shndx_section_header(symbol_table), start, file);
        }
    }

    /// Appends the strings and the section headers.
    pub fn finish(mut self, file: &mut Vec<u8>) -> FileHeaderLayout {
        let (encoder, string_table) = (encoder(self.target), self.next_section());
        let sh_name = self.add_string(&[b".strtab"]);
        let (sh_offset, sh_size) = (file.len() as u64, self.strings.len() as u64);
        self.sections.push(SectionHeader { sh_name, sh_offset, sh_size, ..encoder.strtab_section_header() });
        file.extend_from_slice(&self.strings);
        let layout = FileHeaderLayout {
            e_shoff: align_file(file, 8),
            section_num: self.next_section(),
            shstrtab_index: string_table,
            ..FileHeaderLayout::default()
        };
        encoder.null_section_header(file, &layout);
        self.sections.iter().for_each(|section| encoder.section_header(file, section));
        layout
    }
}
