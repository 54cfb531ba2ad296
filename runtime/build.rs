//! Embeds the public headers.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=include");
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("x86_64-linux.ir"), ir::binary::encode_library(&[]).expect("it is empty"))?;
    fs::write(out.join("headers.rs"), header_table(&files_under(&root.join("include"))?))
}

/// The paths of all files under `folder`, relative to it, with `/` between their parts, sorted.
fn files_under(folder: &Path) -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?.iter().map(|file| format!("{name}/{file}")));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// A Rust expression for the slice of the headers' names and contents.
fn header_table(names: &[String]) -> String {
    let mut table = String::from("&[\n");
    for name in names {
        let contents =
            format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/include/", {name:?}))"#);
        writeln!(table, "    ({name:?}, {contents}),").expect("a string takes any text");
    }
    table + "]\n"
}
