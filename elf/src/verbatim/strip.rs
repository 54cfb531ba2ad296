//! Takes debug information, symbols and named sections out of a file. An object keeps what its relocations need.

use link::{Binding, Error, quoted};
use object::elf;

use super::{Symbol, Verbatim};
use crate::script::matches;

/// Each level also removes what those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Removal {
    #[default]
    Nothing,
    /// The labels that a compiler made up.
    Labels,
    Debug,
    Locals,
    /// All but what a later link needs.
    Unneeded,
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Stripping {
    pub removal: Removal,
    /// Patterns of the names of sections.
    pub removed_sections: Vec<String>,
    pub kept_sections: Vec<String>,
    pub removed_symbols: Vec<String>,
    pub kept_symbols: Vec<String>,
}

pub fn strip(name: &str, bytes: &[u8], stripping: &Stripping) -> Result<Vec<u8>, Error> {
    let mut file = Verbatim::read(name.into(), bytes)?;
    if file.sections.is_empty() {
        return Ok(bytes.to_vec());
    }
    file.strip(stripping)?;
    Ok(file.write())
}

impl Verbatim<'_> {
    pub(super) fn strip(&mut self, stripping: &Stripping) -> Result<(), Error> {
        for section in &mut self.sections {
            let is_among =
                |patterns: &[String]| patterns.iter().any(|it| matches(it.as_bytes(), section.name));
            let is_unwanted = stripping.removal >= Removal::Debug && section.is_debug()
                || is_among(&stripping.removed_sections);
            section.is_kept &= !is_unwanted || is_among(&stripping.kept_sections);
        }
        for (index, is_used) in self.used_symbols().into_iter().enumerate().skip(1) {
            let symbol = &self.symbols[index];
            let lost = self.section_of(symbol).filter(|section| !section.is_kept);
            if let Some(section) = lost.filter(|_| is_used) {
                let (file, section) = (&self.name, quoted(section.name));
                return Err(Error::new(format!("{file}: what is kept refers to the section {section}")));
            }
            self.symbols[index].is_kept = is_used || lost.is_none() && self.wants(symbol, stripping);
        }
        Ok(())
    }

    fn used_symbols(&mut self) -> Vec<bool> {
        let mut is_used = vec![false; self.symbols.len()];
        for section in self.sections.iter().filter(|section| section.is_kept) {
            let signature = section.group.map(|group| self.groups[group].signature);
            let used = section.relocs.iter().map(|reloc| reloc.r_sym).chain(signature);
            used.for_each(|symbol| is_used[symbol as usize] = true);
        }
        // A group may be named by a symbol in its own table, which is written afresh.
        for group in &self.groups {
            let symbol = &mut self.symbols[group.signature as usize];
            let place = symbol.entry.section.map(|index| &self.sections[index as usize]);
            if place.is_some_and(|section| section.header.sh_type == elf::SHT_GROUP) {
                (symbol.entry.section, symbol.entry.st_shndx) = (None, elf::SHN_ABS);
            }
        }
        is_used
    }

    fn wants(&self, symbol: &Symbol<'_>, stripping: &Stripping) -> bool {
        let is_among = |names: &[String]| names.iter().any(|name| name.as_bytes() == symbol.name);
        let is_local = symbol.binding() == Binding::Local;
        // AArch64's tools tell code from data by these.
        let is_mapping = is_local && self.is_object() && matches!(symbol.name, [b'$', b'x' | b'd', ..]);
        let removed_from = match () {
            () if is_mapping => Removal::All,
            () if is_local && symbol.name.starts_with(b".L") => Removal::Labels,
            () if symbol.is(elf::STT_FILE) || symbol.is(elf::STT_SECTION) => Removal::Debug,
            () if is_local => Removal::Locals,
            () if self.is_object() && symbol.is_defined() => Removal::All,
            () => Removal::Unneeded,
        };
        is_among(&stripping.kept_symbols)
            || stripping.removal < removed_from && !is_among(&stripping.removed_symbols)
    }
}
