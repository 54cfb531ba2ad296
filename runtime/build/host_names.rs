//! Finds which public header declares each function and variable of the libc, for C output to include the host's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use c_front::survey::{Entity, Survey};
use ir::{Arch, Target};

use crate::{Result, included_name, survey, table};

/// The bundled headers that say nothing of where the host declares a function.
/// One table serves all systems, and macOS has `statfs` in `sys/mount.h`.
const NOT_THE_HOSTS: [&str; 4] = ["bootlift.h", "mm_malloc.h", "sys/statfs.h", "tgmath.h"];

pub fn write(out: &Path, headers: &[String]) -> Result<()> {
    let is_public = |name: &str| {
        !name.starts_with("bits/") && !name.ends_with("intrin.h") && !NOT_THE_HOSTS.contains(&name)
    };
    let headers: Vec<_> = headers.iter().filter(|path| is_public(included_name(path))).collect();
    let mut survey = Survey::default();
    for target in Target::ALL.into_iter().filter(|target| target.arch() != Arch::Wasm32) {
        for path in &headers {
            // A header may refuse a target, and then declares nothing for it.
            _ = survey::survey(&mut survey, target, &["_GNU_SOURCE"], None, path);
        }
    }
    // Of two headers the later wins, which prefers `unistd.h` to `getopt.h`.
    let mut homes = BTreeMap::new();
    for path in headers {
        let symbols = survey.declarations(path).filter(|it| {
            matches!(it.entity, Entity::Function { .. } | Entity::Variable { .. })
                && !it.name.starts_with("__")
        });
        homes.extend(symbols.map(|symbol| (symbol.name.as_str(), included_name(path))));
    }
    let mut by_header: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    homes.into_iter().for_each(|(name, header)| by_header.entry(header).or_default().push(name));
    let rows = by_header.into_iter().map(|(header, names)| [header.into(), names.join(" ")]);
    Ok(fs::write(out.join("host_names.txt"), table::encode(rows))?)
}
