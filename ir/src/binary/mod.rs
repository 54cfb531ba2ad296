//! A library of IR in a compact binary form, which is used in place: opening it decodes nothing, and
//! each symbol is decoded on its own.
//!
//! The form is private to one build of bootlift and its bytes are trusted, so it has no version and no
//! checks. A library is an index followed by units, one for each module:
//!
//! ```text
//! library: count, count * (unit offset, symbol) sorted by name, units
//! unit:    symbol count, an offset for each symbol and then each signature, their records
//! symbol:  its declaration, its machine code as a string (often empty), its definition
//! ```
//!
//! Counts and offsets are 32-bit words, and a unit's offsets count from its own start.

mod record;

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

/// Encodes a module as one unit of a library, with the machine code of those functions that are `finished`.
pub fn encode_unit(module: Module, finished: &[Data]) -> Result<Vec<u8>, String> {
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
    let mut code = vec![Vec::new(); decls.symbols.len()];
    finished.iter().for_each(|data| data.write(&mut code[data.sym.index()]));
    let table_size = WORD * (1 + decls.symbols.len() + decls.sigs().len());
    let (mut table, mut records) = (vec![decls.symbols.len()], Vec::new());
    for ((symbol, code), definition) in decls.symbols.iter().zip(&code).zip(&definitions) {
        table.push(table_size + records.len());
        symbol.write(&mut records);
        code.write(&mut records);
        definition.write(&mut records);
    }
    for sig in decls.sigs() {
        table.push(table_size + records.len());
        sig.write(&mut records);
    }
    Ok(words(table).chain(records).collect())
}

/// Where the definition of a name is that other modules can see.
pub struct Home {
    pub name: String,
    pub unit: usize,
    sym: usize,
}

/// Sorted by name. Each unit comes with its file's name. Two exported definitions of a name are an error.
pub fn homes(units: &[(String, Vec<u8>)]) -> Result<Vec<Home>, Vec<String>> {
    let declarations = |(file, bytes): &(String, Vec<u8>)| {
        let (unit, mut module) =
            (Library::Encoded(bytes), Module { name: file.clone(), ..Module::default() });
        module.decls.symbols.extend(unit.entries(0).map(|entry| unit.symbol(entry)));
        module
    };
    let modules: Vec<Module> = units.iter().map(declarations).collect();
    let modules: Vec<&Module> = modules.iter().collect();
    let mut index = Vec::from_iter(symbols::resolve(&modules).map_err(|error| error.problems)?.holders);
    index
        .retain(|(_, id)| modules[id.object as usize].claim(id.index).is_some_and(|it| it.1.is_definition()));
    index.sort_unstable_by_key(|&(name, _)| name);
    let home = |(unit, sym): (usize, usize)| Home {
        name: modules[unit].decls[Sym::new(sym)].name.clone(),
        unit,
        sym,
    };
    Ok(index.iter().map(|(_, id)| home((id.object as usize, id.index as usize))).collect())
}

/// Joins units into a library, or fails as [`homes`] does.
pub fn encode_library(units: &[(String, Vec<u8>)]) -> Result<Vec<u8>, Vec<String>> {
    let homes = homes(units)?;
    let index_size = WORD * (1 + 2 * homes.len());
    let place = |end: &mut usize, (_, bytes): &(_, Vec<u8>)| Some(std::mem::replace(end, *end + bytes.len()));
    let starts: Vec<usize> = units.iter().scan(index_size, place).collect();
    let entries = homes.iter().flat_map(|home| [starts[home.unit], home.sym]);
    let mut library: Vec<u8> = words([homes.len()].into_iter().chain(entries)).collect();
    units.iter().for_each(|(_, bytes)| library.extend_from_slice(bytes));
    Ok(library)
}

fn words(numbers: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes())
}

fn word(bytes: &[u8], nth: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[nth]) as usize
}

#[derive(Clone, Copy, Debug)]
pub enum Library<'a> {
    /// What this build's [`encode_library`] gave.
    Encoded(&'a [u8]),
    /// Units that are made only when they are needed, by their numbers, and the one that is a name's [`Home`].
    OnDemand { home: fn(&str) -> Option<u32>, unit: fn(u32) -> &'a [u8] },
}

impl<'a> Library<'a> {
    /// The bytes from the start of a unit on.
    fn unit(&self, at: u32) -> &'a [u8] {
        match self {
            Library::Encoded(bytes) => &bytes[at as usize..],
            Library::OnDemand { unit, .. } => unit(at),
        }
    }

    fn entries(&self, unit: u32) -> impl Iterator<Item = Entry> {
        (0..word(self.unit(unit), 0)).map(move |sym| Entry { unit, sym: Sym::new(sym) })
    }

    /// The bytes from the start of a unit's record on.
    fn record(&self, unit: u32, number: usize) -> &'a [u8] {
        let unit = self.unit(unit);
        &unit[word(unit, 1 + number)..]
    }

    /// A symbol's record starts with its name.
    fn name(&self, entry: Entry) -> &'a [u8] {
        read_bytes(&mut self.record(entry.unit, entry.sym.index()))
    }

    /// The definition of `name` that other modules can see.
    pub(crate) fn find(&self, name: &str) -> Option<Entry> {
        match *self {
            Library::OnDemand { home, .. } => {
                self.entries(home(name)?).find(|&it| self.name(it) == name.as_bytes())
            }
            Library::Encoded(bytes) => {
                let rows = &bytes[WORD..].as_chunks::<{ 2 * WORD }>().0[..word(bytes, 0)];
                let entry = |row: &[u8]| Entry { unit: word(row, 0) as u32, sym: Sym::new(word(row, 1)) };
                let found = rows.binary_search_by(|row| self.name(entry(row)).cmp(name.as_bytes()));
                found.ok().map(|nth| entry(&rows[nth]))
            }
        }
    }

    pub(crate) fn symbol(&self, entry: Entry) -> Symbol {
        Symbol::read(&mut self.record(entry.unit, entry.sym.index()))
    }

    /// The records of a symbol's machine code and of its definition.
    fn forms(&self, entry: Entry) -> [&'a [u8]; 2] {
        let mut record = self.record(entry.unit, entry.sym.index());
        Symbol::read(&mut record);
        [read_bytes(&mut record), record]
    }

    pub(crate) fn machine_code(&self, entry: Entry) -> Option<Data> {
        let [mut code, _] = self.forms(entry);
        (!code.is_empty()).then(|| Data::read(&mut code))
    }

    pub(crate) fn definition(&self, entry: Entry) -> Definition {
        Definition::read(&mut self.forms(entry)[1])
    }

    /// A signature of the unit that holds `entry`.
    pub(crate) fn signature(&self, entry: Entry, sig: SigId) -> Signature {
        Signature::read(&mut self.record(entry.unit, word(self.unit(entry.unit), 0) + sig.index()))
    }
}
