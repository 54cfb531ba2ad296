//! A library of IR in a compact binary form, which is used in place: opening it decodes nothing, and
//! each symbol is decoded on its own.
//!
//! The form is private to one build of bootlift and its bytes are trusted, so it has no version and no
//! checks. A library is an index followed by units, one for each module:
//!
//! ```text
//! library: count, count * (unit offset, symbol) sorted by name, units
//! unit:    symbol count, an offset for each symbol and then each signature, their records
//! ```
//!
//! Counts and offsets are 32-bit words, and a unit's offsets count from its own start.

mod record;

use std::cmp::Ordering;

use symbols::Linkable;

use crate::{Data, Func, Module, SigId, Signature, Sym, Symbol};
use record::{Record, read_bytes};

const WORD: usize = 4;

/// What a unit holds for a symbol, in the unit's own numbering.
#[derive(Debug)]
pub(crate) enum Definition {
    None,
    Func(Box<Func>),
    Data(Data),
    Alias(Sym),
}

/// A symbol of one unit of a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    unit: u32,
    sym: Sym,
}

impl Entry {
    /// Another symbol of the same unit.
    pub fn sibling(self, sym: Sym) -> Entry {
        Entry { unit: self.unit, sym }
    }
}

/// Encodes a module as one unit of a library.
pub fn encode_unit(module: Module) -> Result<Vec<u8>, String> {
    let Module { name, decls, funcs, data, aliases, constructors, destructors, sections, assembly } = module;
    if !constructors.is_empty() || !destructors.is_empty() || !sections.is_empty() || assembly.is_some() {
        return Err(format!(
            "{name}: a library cannot have constructors, destructors, named sections or assembly"
        ));
    }
    let mut definitions: Vec<Definition> = decls.symbols.iter().map(|_| Definition::None).collect();
    let funcs = funcs.into_iter().map(|func| (func.sym, Definition::Func(Box::new(func))));
    let data = data.into_iter().map(|data| (data.sym, Definition::Data(data)));
    let aliases = aliases.into_iter().map(|(sym, target)| (sym, Definition::Alias(target)));
    for (sym, definition) in funcs.chain(data).chain(aliases) {
        definitions[sym.index()] = definition;
    }
    let table_size = WORD * (1 + decls.symbols.len() + decls.sigs().len());
    let (mut table, mut records) = (vec![decls.symbols.len()], Vec::new());
    for (symbol, definition) in decls.symbols.iter().zip(&definitions) {
        table.push(table_size + records.len());
        symbol.write(&mut records);
        definition.write(&mut records);
    }
    for sig in decls.sigs() {
        table.push(table_size + records.len());
        sig.write(&mut records);
    }
    Ok(words(table).chain(records).collect())
}

/// Joins units, each with its file's name, into a library. Two exported definitions of a name are an error.
pub fn encode_library(units: &[(String, Vec<u8>)]) -> Result<Vec<u8>, Vec<String>> {
    let (mut modules, mut starts, mut start) = (Vec::new(), Vec::new(), 0);
    for (file, bytes) in units {
        let (unit, mut module) = (Library { bytes }, Module { name: file.clone(), ..Module::default() });
        let symbols = (0..unit.word(0)).map(|sym| unit.symbol(Entry { unit: 0, sym: Sym::new(sym) }));
        module.decls.symbols.extend(symbols);
        modules.push(module);
        starts.push(start);
        start += bytes.len();
    }
    let modules: Vec<&Module> = modules.iter().collect();
    let mut index = Vec::from_iter(symbols::resolve(&modules).map_err(|error| error.problems)?.holders);
    index
        .retain(|(_, id)| modules[id.object as usize].claim(id.index).is_some_and(|it| it.1.is_definition()));
    index.sort_unstable_by_key(|&(name, _)| name);
    let index_size = WORD * (1 + 2 * index.len());
    let entries =
        index.iter().flat_map(|(_, id)| [index_size + starts[id.object as usize], id.index as usize]);
    let mut library: Vec<u8> = words([index.len()].into_iter().chain(entries)).collect();
    units.iter().for_each(|(_, bytes)| library.extend_from_slice(bytes));
    Ok(library)
}

fn words(numbers: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes())
}

#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    bytes: &'a [u8],
}

impl<'a> Library<'a> {
    /// `bytes` must come from this build's [`encode_library`].
    pub fn open(bytes: &'a [u8]) -> Library<'a> {
        Library { bytes }
    }

    fn word(&self, offset: usize) -> usize {
        u32::from_le_bytes(*self.bytes[offset..].first_chunk().expect("a library is whole")) as usize
    }

    /// The bytes from the start of a unit's record on.
    fn record(&self, unit: u32, number: usize) -> &'a [u8] {
        let unit = unit as usize;
        &self.bytes[unit + self.word(unit + WORD * (1 + number))..]
    }

    /// The definition of `name` that other modules can see.
    pub(crate) fn find(&self, name: &str) -> Option<Entry> {
        let (mut low, mut high) = (0, self.word(0));
        while low < high {
            let middle = low.midpoint(high);
            let at = WORD * (1 + 2 * middle);
            let entry = Entry { unit: self.word(at) as u32, sym: Sym::new(self.word(at + WORD)) };
            // A symbol's record starts with its name.
            match read_bytes(&mut self.record(entry.unit, entry.sym.index())).cmp(name.as_bytes()) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(entry),
            }
        }
        None
    }

    pub(crate) fn symbol(&self, entry: Entry) -> Symbol {
        Symbol::read(&mut self.record(entry.unit, entry.sym.index()))
    }

    pub(crate) fn definition(&self, entry: Entry) -> Definition {
        let mut record = self.record(entry.unit, entry.sym.index());
        Symbol::read(&mut record);
        Definition::read(&mut record)
    }

    /// A signature of the unit that holds `entry`.
    pub(crate) fn signature(&self, entry: Entry, sig: SigId) -> Signature {
        Signature::read(&mut self.record(entry.unit, self.word(entry.unit as usize) + sig.index()))
    }
}
