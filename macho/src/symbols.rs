//! Writes the symbol table, which lists local symbols, then exported ones, then undefined ones.

use object::macho::{self, SymbolDesc, SymbolFlags};
use object::write::macho::{DysymtabCommand, Nlist, SymtabCommand};

use crate::commands::{Commands, align_file, encoder};

pub(crate) const EXTERNAL: u8 = macho::N_EXT.0;
pub(crate) const IN_SECTION: u8 = macho::N_SECT.0;

/// A symbol, but for its name.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub kind: u8,
    /// Counted from 1.
    pub section: u8,
    pub description: u16,
    pub value: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Local,
    Exported,
    Undefined,
}

impl Entry {
    pub fn undefined(description: u16) -> Entry {
        Entry { kind: EXTERNAL, section: 0, description, value: 0 }
    }

    pub fn group(self) -> Group {
        match self.kind {
            kind if kind & EXTERNAL == 0 => Group::Local,
            kind if SymbolFlags(kind).typ() == macho::N_UNDF => Group::Undefined,
            _ => Group::Exported,
        }
    }
}

pub(crate) struct SymbolTable {
    entries: Vec<u8>,
    strings: Vec<u8>,
    counts: [u32; 3],
}

impl SymbolTable {
    pub fn new() -> SymbolTable {
        SymbolTable { entries: Vec::new(), strings: b" \0".to_vec(), counts: [0; 3] }
    }

    /// Symbols are added group by group.
    pub fn add(&mut self, prefix: &[u8], name: &[u8], entry: Entry) {
        let raw = Nlist {
            n_strx: self.strings.len() as u32,
            n_type: SymbolFlags(entry.kind),
            n_sect: entry.section,
            n_desc: SymbolDesc(entry.description),
            n_value: entry.value,
        };
        encoder().nlist(&mut self.entries, &raw);
        [prefix, name, &[0]].iter().for_each(|part| self.strings.extend_from_slice(part));
        self.counts[entry.group() as usize] += 1;
    }

    /// Appends the symbols and their names to `file`.
    pub fn write(self, file: &mut Vec<u8>) -> Written {
        let symoff = align_file(file, 8);
        file.extend_from_slice(&self.entries);
        let stroff = file.len() as u32;
        file.extend_from_slice(&self.strings);
        let strsize = align_file(file, 8) - stroff;
        let table = SymtabCommand { symoff, nsyms: self.counts.iter().sum(), stroff, strsize };
        Written { table, counts: self.counts }
    }
}

pub(crate) struct Written {
    table: SymtabCommand,
    counts: [u32; 3],
}

impl Written {
    pub fn add_commands(&self, commands: &mut Commands) {
        let [nlocalsym, nextdefsym, nundefsym] = self.counts;
        let (iextdefsym, iundefsym) = (nlocalsym, nlocalsym + nextdefsym);
        let groups =
            DysymtabCommand { nlocalsym, iextdefsym, nextdefsym, iundefsym, nundefsym, ..Default::default() };
        encoder().symtab_command(commands.add(), &self.table);
        encoder().dysymtab_command(commands.add(), &groups);
    }
}
