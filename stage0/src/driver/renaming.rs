//! What the linker's flags change in each object's symbols, before those take anything from an archive.

use link::{Binding, Object};
use rustc_hash::FxHashMap;

use super::load::Loaded;
use crate::options::{Linking, file_name};

pub struct Renaming<'a> {
    /// `--wrap`: what a reference to each name means.
    references: FxHashMap<&'a [u8], &'a [u8]>,
    /// `--exclude-libs`: how the names of the members start whose definitions are not exported.
    excluded: Vec<String>,
}

impl<'a> Renaming<'a> {
    pub fn new(linking: &'a Linking, files: &[Loaded]) -> Renaming<'a> {
        let pairs =
            linking.wraps.iter().flat_map(|wrap| [(&wrap.name, &wrap.wrapper), (&wrap.real, &wrap.name)]);
        let is_excluded = |file: &&Loaded| {
            let own = file_name(&file.name);
            linking
                .excluded_libraries
                .iter()
                .any(|name| name == "ALL" || name == own || own.strip_suffix(".a") == Some(name))
        };
        Renaming {
            references: pairs.map(|(old, new)| (old.as_bytes(), new.as_bytes())).collect(),
            excluded: files.iter().filter(is_excluded).map(|file| format!("{}(", file.name)).collect(),
        }
    }

    pub fn apply(&self, object: &mut Object<'a>) {
        let is_excluded = self.excluded.iter().any(|start| object.name.starts_with(start));
        if !is_excluded && self.references.is_empty() {
            return;
        }
        for symbol in object.symbols.iter_mut().filter(|symbol| symbol.binding != Binding::Local) {
            if symbol.is_defined() {
                symbol.hidden |= is_excluded;
            } else if let Some(name) = self.references.get(symbol.name) {
                symbol.name = name;
            }
        }
    }
}
