//! Reads shared libraries: the names that they define, with their versions, and the names that they need.

use link::{Allowance, Error, MAX_ALIGN, MAX_SIZE, SymbolKind};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};
use platform::Target;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::read::{Header, Problem, refuse, target_of};

/// One of a library's names, in one version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition<'a> {
    pub name: &'a [u8],
    pub version: Option<&'a [u8]>,
    pub library: usize,
    pub kind: SymbolKind,
    pub address: u64,
    pub size: u64,
    pub align: u32,
}

#[derive(Debug)]
pub(crate) struct Library<'a> {
    /// What the loader looks for.
    pub soname: &'a [u8],
    /// It is left out unless it supplies something.
    pub as_needed: bool,
    pub needs: Vec<&'a [u8]>,
    /// The names that must be defined elsewhere.
    pub requires: Vec<&'a [u8]>,
}

/// The shared libraries of one link. Of those that define a name, the first supplies it.
#[derive(Debug, Default)]
pub struct SharedLibraries<'a> {
    pub(crate) list: Vec<Library<'a>>,
    pub(crate) definitions: Vec<Definition<'a>>,
    by_name: FxHashMap<&'a [u8], usize>,
    /// The versions that only a reference which names them gets.
    older: FxHashMap<&'a [u8], Vec<Definition<'a>>>,
    references: FxHashSet<&'a [u8]>,
}

pub fn is_shared_library(bytes: &[u8]) -> bool {
    Header::parse(bytes).is_ok_and(|header| header.e_type(LE) == elf::ET_DYN)
}

impl<'a> SharedLibraries<'a> {
    /// `known_as` is the name to record if the library gives none.
    pub fn add(
        &mut self,
        file: &str,
        bytes: &'a [u8],
        known_as: &'a str,
        as_needed: bool,
        target: Target,
    ) -> Result<(), Error> {
        let library = Library { soname: known_as.as_bytes(), as_needed, needs: vec![], requires: vec![] };
        self.parse(bytes, library, target)
            .map_err(|Problem(problem)| Error::new(format!("{file}: {problem}")))
    }

    fn parse(&mut self, bytes: &'a [u8], mut library: Library<'a>, target: Target) -> Result<(), Problem> {
        let header = Header::parse(bytes)?;
        let machine = target_of(header)?;
        if machine != target {
            return refuse(&format!("a library for {machine}, but the target is {target}"));
        }
        let sections = header.sections(LE, bytes)?;
        let entries = sections.dynamic_table(LE, bytes)?;
        if entries.is_empty() {
            return refuse("a shared library without a dynamic section");
        }
        let allowance = Allowance::for_file(bytes);
        for entry in &entries {
            match entry.tag {
                elf::DT_SONAME => library.soname = allowance.take(entries.string(entry)?)?,
                elf::DT_NEEDED => library.needs.push(allowance.take(entries.string(entry)?)?),
                elf::DT_FLAGS_1 if entry.val & elf::DF_1_PIE.0 != 0 => {
                    return refuse("an executable, which cannot be linked");
                }
                _ => {}
            }
        }
        if let Some(earlier) = self.list.iter_mut().find(|earlier| earlier.soname == library.soname) {
            earlier.as_needed &= library.as_needed;
            return Ok(());
        }
        let symbols = sections.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        let versions = sections.versions(LE, bytes)?.unwrap_or_default();
        self.by_name.reserve(symbols.len());
        for (index, raw) in symbols.enumerate().filter(|(_, raw)| !raw.is_local()) {
            let name = allowance.take(symbols.symbol_name(LE, raw)?)?;
            let version = versions.version_index(LE, index);
            if raw.is_undefined(LE) {
                self.references.insert(name);
                library.requires.extend((!raw.is_weak()).then_some(name));
            } else if version.is_hidden() || !self.by_name.contains_key(name) {
                let section = symbols.symbol_section(LE, raw, index)?.map(|at| sections.section(at));
                let limit = section.transpose()?.map_or(1, |section| section.sh_addralign(LE).max(1));
                let definition = Definition {
                    name,
                    version: versions.version(version.index())?.map(|version| version.name()),
                    library: self.list.len(),
                    kind: kind_of(raw),
                    address: raw.st_value(LE),
                    size: raw.st_size(LE).min(MAX_SIZE),
                    align: 1 << (raw.st_value(LE) | limit | MAX_ALIGN).trailing_zeros(),
                };
                if version.is_hidden() {
                    self.older.entry(name).or_default().push(definition);
                } else {
                    self.by_name.insert(name, self.definitions.len());
                    self.definitions.push(definition);
                }
            }
        }
        self.list.push(library);
        Ok(())
    }

    /// The name may carry a version.
    pub(crate) fn find(&self, name: &[u8]) -> Option<Definition<'a>> {
        let newest = |name| self.by_name.get(name).map(|&index| self.definitions[index]);
        newest(name).or_else(|| {
            let (plain, version) = crate::versions::split(name)?;
            let older = self.older.get(plain).into_iter().flatten().copied();
            newest(plain).into_iter().chain(older).find(|definition| definition.version == Some(version))
        })
    }

    pub fn defines(&self, name: &[u8]) -> bool {
        self.find(name).is_some()
    }

    /// Whether a library would use the program's definition of this name.
    pub(crate) fn mention(&self, name: &[u8]) -> bool {
        self.defines(name) || self.references.contains(name)
    }

    /// The names that the libraries need, and do not give each other.
    pub fn missing(&self) -> impl Iterator<Item = &'a [u8]> {
        self.list.iter().flat_map(|library| &library.requires).copied().filter(|name| !self.defines(name))
    }

    /// Which libraries the loader must load for a program that uses these names.
    pub(crate) fn needed<'n>(&self, used: impl Iterator<Item = &'n [u8]>) -> Vec<bool> {
        let mut needed = vec![false; self.list.len()];
        let mut work: Vec<usize> = (0..self.list.len()).filter(|&at| !self.list[at].as_needed).collect();
        work.extend(used.filter_map(|name| Some(self.find(name)?.library)));
        while let Some(index) = work.pop() {
            if !std::mem::replace(&mut needed[index], true) {
                // A library may rely on another that it does not name.
                let library = &self.list[index];
                let suppliers = library.requires.iter().filter_map(|name| Some(self.find(name)?.library));
                work.extend(suppliers.filter(|&other| !library.needs.contains(&self.list[other].soname)));
            }
        }
        needed
    }
}

fn kind_of(raw: &elf::Sym64<LE>) -> SymbolKind {
    match raw.st_type() {
        elf::STT_FUNC | elf::STT_GNU_IFUNC => SymbolKind::Function,
        elf::STT_OBJECT | elf::STT_COMMON => SymbolKind::Variable,
        elf::STT_TLS => SymbolKind::ThreadLocal,
        _ => SymbolKind::Other,
    }
}
