//! The dynamic symbols, with their strings, hash table and versions. None of it depends on addresses.

use link::{Binding, Import, Place, Symbol, SymbolKind};
use object::write::elf::{Encoder, GnuHashTable, Verdef, Vernaux, Verneed};
use object::{LittleEndian as LE, elf};
use rustc_hash::FxHashMap;

use super::DynamicOptions;
use super::stand_ins::{REAL_SUFFIX, StandIns};
use crate::script::Scope;
use crate::versions::{Defaults, plain_name, split};

const SYMBOLS_PER_BUCKET: u32 = 4;
const SYMBOLS_PER_BLOOM_WORD: u32 = 8;
const BLOOM_SHIFT: u32 = 26;

pub(super) struct Strings(pub Vec<u8>);

impl Strings {
    pub fn add(&mut self, text: &[u8]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend_from_slice(text);
        self.0.push(0);
        offset
    }
}

pub(super) struct Entry<'a> {
    pub symbol: Symbol<'a>,
    /// The offset of its name.
    pub name: u32,
    /// Its index among the image's exports.
    pub export: Option<usize>,
}

/// A table of versions, and how many records it has.
#[derive(Default)]
pub(super) struct Versions {
    pub bytes: Vec<u8>,
    pub count: u16,
}

pub(super) struct Symbols<'a> {
    pub strings: Strings,
    /// All but the null symbol: the imports, and then the exports in the order of their hash buckets.
    pub entries: Vec<Entry<'a>>,
    indices: FxHashMap<&'a [u8], u32>,
    /// The offsets of the names of the libraries to load.
    pub needed: Vec<u32>,
    pub hash_table: Vec<u8>,
    /// It is empty unless the flags ask for it.
    pub sysv_hash_table: Vec<u8>,
    /// Each symbol's version. It is empty if there are none.
    pub version_indices: Vec<u8>,
    pub defined_versions: Versions,
    pub needed_versions: Versions,
}

impl<'a> Symbols<'a> {
    pub fn new(
        imports: &[Import<'a>],
        exports: &[Symbol<'a>],
        stand_ins: &StandIns<'_>,
        defaults: &Defaults<'_>,
        options: &DynamicOptions<'_>,
        encoder: Encoder<LE>,
    ) -> Symbols<'a> {
        let bucket_count = exports.len() as u32 / SYMBOLS_PER_BUCKET + 1;
        let mut hashed: Vec<(u32, usize)> =
            exports.iter().map(|export| elf::gnu_hash(plain_name(export.name))).zip(0..).collect();
        hashed.sort_by_key(|&(hash, _)| hash % bucket_count);

        let mut indices: FxHashMap<_, _> = exports.iter().map(|export| (export.name, 0)).collect();
        let foreign = imports.iter().filter(|import| !indices.contains_key(real_name(import.name)));
        let foreign = foreign.map(|&Import { name, kind, is_weak }| {
            let kind = options.libraries.find(name).map_or(kind, |definition| definition.kind);
            let binding = if is_weak { Binding::Weak } else { Binding::Global };
            (Symbol::new(name, kind, binding, Place::Undefined), None)
        });
        let mut strings = Strings(vec![0]);
        let entries: Vec<_> = foreign
            .chain(hashed.iter().map(|&(_, index)| (exports[index], Some(index))))
            .map(|(symbol, export)| Entry { symbol, name: strings.add(plain_name(symbol.name)), export })
            .collect();
        indices.extend(entries.iter().map(|entry| entry.symbol.name).zip(1..));

        let symbol_count = hashed.len() as u32;
        let table = GnuHashTable {
            bucket_count,
            bloom_count: (symbol_count / SYMBOLS_PER_BLOOM_WORD).next_power_of_two(),
            bloom_shift: BLOOM_SHIFT,
            symbol_base: 1 + entries.len() as u32 - symbol_count,
            symbol_count,
        };
        let mut hash_table = Vec::new();
        encoder.gnu_hash_table(&mut hash_table, &table, |index| hashed[index as usize].0);
        let mut sysv_hash_table = Vec::new();
        if options.flags.has_sysv_hash {
            let count = 1 + entries.len() as u32;
            let hash =
                |index: u32| Some(elf::hash(plain_name(entries[index.checked_sub(1)? as usize].symbol.name)));
            encoder.hash_table(&mut sysv_hash_table, count / SYMBOLS_PER_BUCKET + 1, count, hash);
        }

        let (needed, version_indices, defined_versions, needed_versions) = Default::default();
        let mut symbols = Symbols {
            strings,
            entries,
            indices,
            needed,
            hash_table,
            sysv_hash_table,
            version_indices,
            defined_versions,
            needed_versions,
        };
        symbols.define_versions(options, encoder);
        symbols.assign_versions(stand_ins, defaults, options, encoder);
        symbols
    }

    pub fn index_of(&self, name: &[u8]) -> u32 {
        self.indices[real_name(name)]
    }

    /// The first version stands for the file itself.
    fn define_versions(&mut self, options: &DynamicOptions<'_>, encoder: Encoder<LE>) {
        let versions = &options.versions.versions;
        if versions.is_empty() {
            return;
        }
        let named = versions.iter().map(|version| (version.name.as_str(), &version.parents[..]));
        let Versions { bytes, count } = &mut self.defined_versions;
        for (name, parents) in [(options.soname.unwrap_or_default(), &[][..])].into_iter().chain(named) {
            *count += 1;
            let record = Verdef {
                version: 1,
                flags: if *count == 1 { elf::VER_FLG_BASE } else { elf::VersionFlags(0) },
                index: elf::VersionIndex(*count),
                aux_count: 1 + parents.len() as u16,
                name: self.strings.add(name.as_bytes()),
                hash: elf::hash(name.as_bytes()),
            };
            encoder.gnu_verdef(bytes, usize::from(*count) <= versions.len(), &record);
            for (parent, number) in parents.iter().zip(1..) {
                encoder.gnu_verdaux(bytes, number < parents.len(), self.strings.add(parent.as_bytes()));
            }
        }
    }

    /// Gives each symbol its version, and lists the libraries with the versions that are needed of each.
    fn assign_versions(
        &mut self,
        stand_ins: &StandIns<'_>,
        defaults: &Defaults<'_>,
        options: &DynamicOptions<'_>,
        encoder: Encoder<LE>,
    ) {
        let libraries = options.libraries;
        let is_foreign = |entry: &Entry<'_>| entry.export.is_none() || stand_ins.contains(entry.symbol.name);
        let mut wanted: Vec<Vec<(&[u8], u16)>> = vec![Vec::new(); libraries.list.len()];
        let mut last = self.defined_versions.count.max(elf::VER_NDX_GLOBAL.0);
        self.version_indices.extend(elf::VER_NDX_LOCAL.0.to_le_bytes());
        for entry in &self.entries {
            let index = if !is_foreign(entry) {
                let name = entry.symbol.name;
                let hidden = if split(name).is_some() { elf::VERSYM_HIDDEN.0 } else { 0 };
                match (options.own_version(name, defaults), options.versions.scope(name)) {
                    (Some(version), _) | (_, Scope::Global(Some(version))) => (version as u16 + 2) | hidden,
                    _ => elf::VER_NDX_GLOBAL.0,
                }
            } else if let Some(definition) = libraries.find(entry.symbol.name)
                && let Some(version) = definition.version
            {
                let known = &mut wanted[definition.library];
                known.iter().find(|(name, _)| *name == version).map(|&(_, index)| index).unwrap_or_else(
                    || {
                        last = last.saturating_add(1);
                        known.push((version, last));
                        last
                    },
                )
            } else {
                elf::VER_NDX_GLOBAL.0
            };
            self.version_indices.extend(index.to_le_bytes());
        }
        if last == elf::VER_NDX_GLOBAL.0 {
            self.version_indices.clear();
        }

        let used = self.entries.iter().filter(|entry| is_foreign(entry)).map(|entry| entry.symbol.name);
        let needed = libraries.needed(used);
        let total = wanted.iter().filter(|versions| !versions.is_empty()).count();
        for ((library, versions), _) in
            libraries.list.iter().zip(wanted).zip(needed).filter(|(_, needed)| *needed)
        {
            let file = self.strings.add(library.soname);
            self.needed.push(file);
            if versions.is_empty() {
                continue;
            }
            let Versions { bytes, count } = &mut self.needed_versions;
            *count += 1;
            let record = Verneed { version: 1, aux_count: versions.len() as u16, file };
            encoder.gnu_verneed(bytes, usize::from(*count) < total, &record);
            for (&(name, index), number) in versions.iter().zip(1..) {
                let record = Vernaux {
                    flags: elf::VersionFlags(0),
                    index: elf::VersionIndex(index),
                    name: self.strings.add(name),
                    hash: elf::hash(name),
                };
                encoder.gnu_vernaux(bytes, number < versions.len(), &record);
            }
        }
    }
}

fn real_name(name: &[u8]) -> &[u8] {
    name.strip_suffix(REAL_SUFFIX).unwrap_or(name)
}

impl Entry<'_> {
    /// A function's stand-in has an address, but stays undefined so that calls look further.
    pub fn is_undefined(&self, stand_ins: &StandIns<'_>) -> bool {
        self.export.is_none()
            || self.symbol.kind == SymbolKind::Function && stand_ins.contains(self.symbol.name)
    }
}
