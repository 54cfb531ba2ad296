//! Writes the types that the compiler fills in for the runtime as Rust, which `src/layout.rs` includes.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use c_front::survey::{Layouts, Record};
use ir::{Arch, Target};

use crate::{Result, survey};

const HEADERS: [&str; 3] = ["wasm/module.h", "wasi/grants.h", "wasi/embedded.h"];
const RECORDS: [&str; 9] = [
    "__wasm_element",
    "__wasm_memory",
    "__wasm_module",
    "__wasm_thrown",
    "bootlift_export",
    "bootlift_table",
    "bootlift_tag",
    "bootlift_value",
    "embedded_node",
];
const ENUMERATIONS: [&str; 4] = ["bootlift_kind", "bootlift_type", "grant_tag", "path_style"];

pub fn write(out: &Path) -> Result<()> {
    let source: String = HEADERS.iter().map(|header| format!("#include \"{header}\"\n")).collect();
    let mut texts = Vec::new();
    for target in Target::ALL.into_iter().filter(|target| target.arch() != Arch::Wasm32) {
        texts.push(rust(&survey::layouts(target, &source)?)?);
    }
    if texts.iter().any(|text| *text != texts[0]) {
        return Err(
            "the types that the compiler shares with the runtime must be alike on every target".into()
        );
    }
    Ok(fs::write(out.join("layout.rs"), &texts[0])?)
}

fn rust(layouts: &Layouts) -> Result<String> {
    let missing = |tag| format!("no header defines '{tag}'");
    let mut text = String::new();
    for tag in RECORDS {
        let Record { size, members } = layouts.records.get(tag).ok_or_else(|| missing(tag))?;
        let members = members.iter().map(|it| format!("r#{} {} {}", it.path.join("_"), it.offset, it.size));
        writeln!(text, "record!({} {size}: {});", camel_case(tag), members.collect::<Vec<_>>().join(", "))?;
    }
    for tag in ENUMERATIONS {
        for (name, value) in layouts.enumerations.get(tag).ok_or_else(|| missing(tag))? {
            writeln!(text, "pub const {name}: u8 = {value};")?;
        }
    }
    Ok(text)
}

fn camel_case(name: &str) -> String {
    let words = name.split('_').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}
