//! Compiles the runtime's C to a library of IR for each target, lists the public headers, finds the layouts
//! that the compiler must agree with, and prepares the sources of C output.
//!
//! Cargo runs this in the crate's folder. All paths stay relative to it, so the library does not depend on
//! where the crate is.

#[path = "../src/compile.rs"]
mod compile;
mod host_names;
mod layout;
mod portable;
mod seed;
mod survey;
#[path = "../src/table.rs"]
mod table;

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use compile::{HEADERS, SOURCES};
use ir::{Arch, Target, Type};

/// What C output has in place of a system layer. It is only ever text.
const PORTABLE: &str = "portable";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={HEADERS}");
    println!("cargo::rerun-if-changed={SOURCES}");
    println!("cargo::rerun-if-changed={PORTABLE}");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let headers = files_under(HEADERS)?;
    let held = headers.iter().filter(|path| seed::target().is_none_or(|only| is_for(only, path)));
    fs::write(out.join("headers.rs"), file_table(&Vec::from_iter(held.cloned())))?;
    let (sources, private_headers): (Vec<_>, Vec<_>) =
        files_under(SOURCES)?.into_iter().partition(|path| path.ends_with(".c"));
    // What every source depends on: the compiler, which is this very program, and the headers.
    let mut shared = DefaultHasher::new();
    fs::read(env::current_exe()?)?.hash(&mut shared);
    for path in headers.iter().chain(&private_headers) {
        (path, fs::read(path)?).hash(&mut shared);
    }
    let mut seeds_sources = String::new();
    for target in Target::ALL {
        let cache = Cache { folder: out.join(target.to_string()), shared: shared.finish() };
        let library = match seed::target() {
            None => {
                ir::binary::encode_library(&units(target, &sources, &cache)?).map_err(|it| it.join("\n"))?
            }
            Some(only) if only == target => {
                let own = Vec::from_iter(private_headers.iter().filter(|path| is_for(target, path)));
                seeds_sources = seed::sources(&units(target, &sources, &cache)?, &own)?;
                Vec::new()
            }
            Some(_) => Vec::new(),
        };
        fs::write(out.join(format!("{target}.ir")), library)?;
    }
    fs::write(out.join("sources.txt"), seeds_sources)?;
    host_names::write(&out, &headers)?;
    layout::write(&out)?;
    portable::write(&out)
}

/// What lies in a folder that is named after an architecture or a system is built only for that one.
/// Sources whose names start with `quad` are for a `long double` that is IEEE binary128.
fn is_for(target: Target, path: &str) -> bool {
    let names = |target: Target, part| part == target.arch().name() || part == target.system().name();
    let names_another = |part| !names(target, part) && Target::ALL.iter().any(|&other| names(other, part));
    let is_unwanted = |part: &str| match part {
        // These run lifted modules, which only machine code holds.
        "wasm" | "wasi" => target.arch() == Arch::Wasm32,
        // The string functions for processors that have none of their own.
        "chunks" => target.arch() == Arch::X86_64,
        _ => part.starts_with("quad") && target.long_double() != Type::F128,
    };
    !path.split('/').any(|part| names_another(part) || is_unwanted(part))
}

/// Fails with the diagnostics of every source that does not compile.
fn units(target: Target, sources: &[String], cache: &Cache) -> Result<Vec<(String, Vec<u8>)>> {
    let (mut units, mut errors) = (Vec::new(), Vec::new());
    for path in sources.iter().filter(|path| is_for(target, path)) {
        match cache.unit(target, path) {
            Ok(unit) => units.push((path.clone(), unit)),
            Err(error) => errors.push(error.to_string()),
        }
    }
    if errors.is_empty() { Ok(units) } else { Err(errors.join("\n").into()) }
}

/// Keeps each compiled source, followed by the hash of all that it was made from.
struct Cache {
    folder: PathBuf,
    shared: u64,
}

impl Cache {
    fn unit(&self, target: Target, path: &str) -> Result<Vec<u8>> {
        let text = fs::read(path)?;
        let mut hasher = DefaultHasher::new();
        (self.shared, &text).hash(&mut hasher);
        let key = hasher.finish().to_le_bytes();
        let file = self.folder.join(Path::new(path).with_extension("unit"));
        if let Some(unit) = fs::read(&file).unwrap_or_default().strip_suffix(&key) {
            return Ok(unit.to_vec());
        }
        let unit = compile::unit(target, &survey::Disk, path)?;
        fs::create_dir_all(file.parent().unwrap_or(&self.folder))?;
        fs::write(file, [&unit[..], &key].concat())?;
        Ok(unit)
    }
}

/// The paths of all files under `folder`, with `/` between their parts, sorted.
fn files_under(folder: &str) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&path)?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// What `#include` calls the file.
fn included_name(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, name)| name)
}

/// A Rust expression for the slice of the files' names and their contents.
fn file_table(paths: &[String]) -> String {
    let rows = paths.iter().map(|path| {
        let name = included_name(path);
        format!("    ({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n")
    });
    format!("&[\n{}]\n", rows.collect::<String>())
}
