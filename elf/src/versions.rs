//! Symbols whose names carry a version, as `.symver` makes them.
//!
//! `name@@VERSION` is the definition that a plain `name` means, so it is linked under that name. `name@VERSION`
//! keeps its whole name until the loader's tables are written.

use link::{Binding, Object, Place};
use rustc_hash::FxHashMap;

/// The version of each name that was defined with `@@`.
pub(crate) type Defaults<'a> = FxHashMap<&'a [u8], &'a [u8]>;

/// The plain name and the version, if it has one.
pub(crate) fn split(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = memchr::memchr(b'@', name)?;
    Some((&name[..at], &name[at + 1..]))
}

/// The same, if it has `@@`.
pub(crate) fn default_version(name: &[u8]) -> Option<(&[u8], &[u8])> {
    split(name).and_then(|(plain, version)| Some((plain, version.strip_prefix(b"@")?)))
}

pub(crate) fn plain_name(name: &[u8]) -> &[u8] {
    split(name).map_or(name, |(plain, _)| plain)
}

pub(crate) fn settle<'a>(objects: &mut [Object<'a>]) -> Defaults<'a> {
    let has_versions = |object: &Object<'_>| object.globals().any(|symbol| split(symbol.name).is_some());
    let mut versioned: Vec<_> = objects.iter_mut().filter(|object| has_versions(object)).collect();
    let mut defaults = Defaults::default();
    versioned.iter_mut().for_each(|object| settle_definitions(object, &mut defaults));
    for symbol in versioned.iter_mut().flat_map(|object| &mut object.symbols).filter(|it| !it.is_defined()) {
        let own = split(symbol.name).filter(|(plain, version)| defaults.get(plain) == Some(version));
        symbol.name = own.map_or(symbol.name, |(plain, _)| plain);
    }
    defaults
}

/// An assembler leaves the symbol that was given a version beside the new one. Under the same plain name, it yields.
fn settle_definitions<'a>(object: &mut Object<'a>, defaults: &mut Defaults<'a>) {
    let is_definition = |index: &usize| {
        let symbol = &object.symbols[*index];
        symbol.binding != Binding::Local && symbol.is_defined()
    };
    let definitions: Vec<_> = (0..object.symbols.len()).filter(is_definition).collect();
    let by_name: FxHashMap<_, _> =
        definitions.iter().map(|&index| (object.symbols[index].name, index)).collect();
    for index in definitions {
        let symbol = object.symbols[index];
        let Some((plain, _)) = split(symbol.name) else { continue };
        let twin = by_name.get(plain).filter(|&&twin| object.symbols[twin].place == symbol.place);
        if let Some((plain, version)) = default_version(symbol.name) {
            twin.into_iter().for_each(|&twin| object.symbols[twin].place = Place::Undefined);
            object.symbols[index].name = plain;
            defaults.insert(plain, version);
        } else if let Some(&twin) = twin {
            (object.symbols[twin].name, object.symbols[twin].place) = (symbol.name, Place::Undefined);
        }
    }
}
