//! `strip`: takes symbols and debug information out of ELF files, and out of those in archives.

use elf::{Removal, Stripping};

use super::switches::{Line, Switch};
use crate::cli::output::{self, File};
use crate::driver::load::archive::Contents;
use crate::host::{self, Host};

pub const USAGE: &str = "strip [OPTIONS] FILE...";
pub const SWITCHES: &[Switch] = &[
    ("s", "strip-all", "", "remove debug information and all symbols; the default"),
    ("", "strip-unneeded", "", "the same, but for what a later link needs"),
    ("x", "discard-all", "", "remove debug information and local symbols"),
    ("gSd", "strip-debug", "", "remove debug information"),
    ("X", "discard-locals", "", "remove the compiler's labels"),
    ("R", "remove-section", "PATTERN", "remove these sections too"),
    ("", "keep-section", "PATTERN", "keep these sections"),
    ("N", "strip-symbol", "NAME", "remove this symbol"),
    ("K", "keep-symbol", "NAME", "keep this symbol"),
    ("o", "output-file", "FILE", "write the result there, and leave the one input as it is"),
    ("D", "enable-deterministic-archives", "", ""),
];

const LEVELS: [(&str, Removal); 6] = [
    ("strip-all", Removal::All),
    ("strip-unneeded", Removal::Unneeded),
    ("discard-all", Removal::Locals),
    ("strip-debug", Removal::Debug),
    ("discard-locals", Removal::Labels),
    ("strip-symbol", Removal::Nothing),
];

pub fn check(line: &Line) -> Result<(), String> {
    match line.operands.len() {
        0 => Err("no input files".into()),
        2.. if line.has("output-file") => Err("-o cannot name one output for several inputs".into()),
        _ => Ok(()),
    }
}

pub fn strip(line: &Line, path: &str, host: &dyn Host) -> Result<(), String> {
    let stripping = Stripping {
        removal: LEVELS.iter().find(|(name, _)| line.has(name)).map_or(Removal::All, |&(_, level)| level),
        removed_sections: line.all("remove-section"),
        kept_sections: line.all("keep-section"),
        removed_symbols: line.all("strip-symbol"),
        kept_symbols: line.all("keep-symbol"),
    };
    let strip =
        |name: &str, bytes: &[u8]| elf::strip(name, bytes, &stripping).map_err(|error| error.to_string());
    let bytes = host.read(path).map_err(|error| host::cannot_read(path, &error))?;
    let stripped = if elf::is_thin_archive(&bytes) {
        return Err(format!("{path}: a thin archive holds nothing to strip"));
    } else if elf::is_archive(&bytes) {
        let mut contents = Contents::read(path, &bytes, host)?;
        for member in contents.members.iter_mut().filter(|member| elf::is_elf(&member.bytes)) {
            member.bytes = strip(&format!("{path}({})", member.name), &member.bytes)?;
        }
        contents.write()?
    } else {
        strip(path, &bytes)?
    };
    let (destination, executable) = (line.last("output-file").unwrap_or(path), elf::is_linked(&bytes));
    output::write(host, &[File { path: destination, bytes: &stripped, executable, model: Some(path) }])
}
