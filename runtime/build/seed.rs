//! What differs when the build is a seed: it holds the runtime as source.

use std::{env, fs, io};

use ir::Target;

use crate::{Result, table};

/// A build script is always built as part of the whole toolchain, so `ir::SEED` does not say.
pub fn target() -> Option<Target> {
    let is_chosen = |target: &Target| {
        env::var_os(format!("CARGO_FEATURE_SEED_{}", target.architecture().to_uppercase())).is_some()
    };
    Target::LINUX.into_iter().rfind(is_chosen)
}

/// The table of `src/sources.rs`.
pub fn sources(units: &[(String, Vec<u8>)], private_headers: &[&String]) -> Result<String> {
    let mut names = vec![String::from(" "); units.len() + private_headers.len()];
    for home in ir::binary::homes(units).map_err(|errors| errors.join("\n"))? {
        names[home.unit] += &format!("{} ", home.name);
    }
    let paths = units.iter().map(|(path, _)| path).chain(private_headers.iter().copied());
    let row = |(path, names): (&String, String)| Ok([path.clone(), names, bare(&fs::read_to_string(path)?)]);
    let rows: io::Result<Vec<_>> = paths.zip(names).map(row).collect();
    Ok(table::encode(rows?.into_iter()))
}

/// The same C without comments and indentation, which take a quarter of the packed size.
fn bare(mut source: &str) -> String {
    let mut text = String::new();
    while let Some(first) = source.chars().next() {
        let (length, stand_in) = match first {
            '/' if source.starts_with("/*") => {
                (source.find("*/").map_or(source.len(), |end| end + 2), Some(" "))
            }
            '/' if source.starts_with("//") => (source.find('\n').unwrap_or(source.len()), Some(" ")),
            '"' | '\'' => (literal_length(source, first), None),
            _ => (first.len_utf8(), None),
        };
        text += stand_in.unwrap_or(&source[..length]);
        source = &source[length..];
    }
    // A line that continues another may need its space.
    let mut is_continued = false;
    let mut shorten = |line: &str| {
        let kept = if is_continued { line } else { line.trim_start() }.trim_end().to_owned() + "\n";
        is_continued = line.ends_with('\\');
        kept
    };
    text.lines().map(&mut shorten).collect()
}

/// A quote that is not closed, as in the text of `#error`, ends with its line.
fn literal_length(source: &str, quote: char) -> usize {
    let mut characters = source.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            _ if character == quote || character == '\n' => return at + 1,
            _ => {}
        }
    }
    source.len()
}
