//! A file's symbols as `nm` shows them.

use link::{Binding, Error};
use object::read::elf::FileHeader;
use object::{LittleEndian as LE, SymbolIndex, elf};

use super::{Section, Symbol, Verbatim};
use crate::read::Header;

#[derive(Clone, Debug)]
pub struct Listed<'a> {
    pub name: &'a [u8],
    /// With its `@` or `@@`, if it has one.
    pub version: Vec<u8>,
    /// The letter for its kind.
    pub class: char,
    /// An undefined symbol has none.
    pub value: Option<u64>,
    pub size: u64,
    pub is_local: bool,
    /// It stands for a source file or a section, or tells code from data.
    pub is_for_tools: bool,
}

/// With `dynamic`, the symbols that the loader sees.
pub fn list_symbols<'a>(name: &str, bytes: &'a [u8], dynamic: bool) -> Result<Vec<Listed<'a>>, Error> {
    let file =
        Verbatim::read_with(name.into(), bytes, if dynamic { elf::SHT_DYNSYM } else { elf::SHT_SYMTAB })?;
    let mut listed: Vec<_> = file.symbols.iter().skip(1).map(|symbol| file.listed(symbol)).collect();
    if dynamic {
        add_versions(bytes, &mut listed).map_err(|error| Error::new(format!("{name}: {error}")))?;
    }
    Ok(listed)
}

fn add_versions(bytes: &[u8], listed: &mut [Listed<'_>]) -> object::Result<()> {
    let versions = Header::parse(bytes)?.sections(LE, bytes)?.versions(LE, bytes)?.unwrap_or_default();
    for (symbol, index) in listed.iter_mut().zip(1..) {
        let number = versions.version_index(LE, SymbolIndex(index));
        if let Some(version) = versions.version(number.index())?.filter(|it| it.name() != symbol.name) {
            let is_default = !number.is_hidden() && version.file().is_none();
            symbol.version = [if is_default { &b"@@"[..] } else { b"@" }, version.name()].concat();
        }
    }
    Ok(())
}

impl<'a> Verbatim<'a> {
    fn listed(&self, symbol: &Symbol<'a>) -> Listed<'a> {
        let (entry, is_local) = (&symbol.entry, symbol.binding() == Binding::Local);
        let own_section = self.section_of(symbol).filter(|_| symbol.is(elf::STT_SECTION));
        let is_mapping =
            is_local && matches!(symbol.name, [b'$', b'x' | b'd'] | [b'$', b'x' | b'd', b'.', ..]);
        Listed {
            name: own_section.map_or(symbol.name, |section| section.name),
            version: Vec::new(),
            class: self.class(symbol),
            value: symbol.is_defined().then_some(if symbol.is_common() {
                entry.st_size
            } else {
                entry.st_value
            }),
            size: entry.st_size,
            is_local,
            is_for_tools: own_section.is_some() || symbol.is(elf::STT_FILE) || is_mapping,
        }
    }

    fn class(&self, symbol: &Symbol<'_>) -> char {
        let weak = if symbol.is(elf::STT_OBJECT) { 'v' } else { 'w' };
        let plain = self.section_of(symbol).map_or('a', class_of_section);
        match symbol.entry.st_info.st_bind() {
            _ if symbol.is_common() => 'C',
            elf::STB_WEAK if !symbol.is_defined() => weak,
            _ if !symbol.is_defined() => 'U',
            _ if symbol.is(elf::STT_GNU_IFUNC) => 'i',
            elf::STB_WEAK => weak.to_ascii_uppercase(),
            elf::STB_GNU_UNIQUE => 'u',
            elf::STB_LOCAL => plain,
            _ => plain.to_ascii_uppercase(),
        }
    }
}

fn class_of_section(section: &Section<'_>) -> char {
    match () {
        () if section.has(elf::SHF_EXECINSTR) => 't',
        () if section.header.sh_type == elf::SHT_NOBITS => 'b',
        () if section.is_debug() => 'N',
        () if !section.has(elf::SHF_ALLOC) => 'n',
        () if section.has(elf::SHF_WRITE) => 'd',
        () => 'r',
    }
}
