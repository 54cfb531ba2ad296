//! Makes C names of a module's. Each depends only on the name that it stands for, and no two are alike.

use std::fmt::Write;

/// With these a header would declare what `bootlift.h` or `unistd.h` does, such as `X_OK`.
const TAKEN: [&str; 5] = ["bootlift", "f", "r", "w", "x"];

pub fn check_prefix(prefix: &str) -> Result<(), &'static str> {
    let lower = prefix.to_ascii_lowercase();
    if !prefix.starts_with(|first: char| first.is_ascii_alphabetic()) || !prefix.bytes().all(is_plain) {
        return Err("expected a letter, and then letters, digits and underscores");
    }
    if TAKEN.contains(&&*lower) || lower.starts_with("bootlift_") {
        return Err("other headers already have names that start so");
    }
    Ok(())
}

pub fn prefix_for(stem: &str) -> String {
    let plain = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if check_prefix(&plain).is_ok() { plain } else { format!("wasm_{plain}") }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Writes a byte as `_x` and two capital hex digits unless it may stay. Text that looks so already is escaped
/// too.
fn escape(name: &str, may_stay: impl Fn(usize) -> bool) -> String {
    let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'F');
    let mut plain = String::new();
    for (at, byte) in name.bytes().enumerate() {
        let is_like_an_escape =
            matches!(&name.as_bytes()[at..], [b'_', b'x', high, low, ..] if is_digit(high) && is_digit(low));
        if is_plain(byte) && !is_like_an_escape && may_stay(at) {
            plain.push(byte.into());
        } else {
            let _ = write!(plain, "_x{byte:02X}");
        }
    }
    plain
}

/// The end of a C name.
pub fn plain(name: &str) -> String {
    escape(name, |_| true)
}

/// The member for an import. Its first `__` is the one that ends the module's name, and it is never a
/// keyword.
pub fn member(module: &str, name: &str) -> String {
    let bytes = module.as_bytes();
    let is_alphanumeric = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let may_stay = |at: usize| match at {
        0 => bytes[0].is_ascii_alphabetic(),
        _ => is_alphanumeric(at) || is_alphanumeric(at + 1),
    };
    let module = if module.is_empty() { "_x".to_owned() } else { escape(module, may_stay) };
    format!("{module}__{}", plain(name))
}

/// A C string literal, and its length in bytes as the next argument.
pub fn literal(name: &str) -> String {
    let mut text = String::new();
    name.bytes().for_each(|byte| _ = write!(text, "\\{byte:03o}"));
    format!("\"{text}\", {}", name.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_names_stay_different() {
        let parts = ["", "_", "a", "x", "_x", "2E", ".", "5F"];
        let mut names: Vec<String> = Vec::new();
        for (a, b) in parts.iter().flat_map(|a| parts.map(|b| (a, b))) {
            names.extend(parts.map(|c| format!("{a}{b}{c}")));
        }
        names.sort();
        names.dedup();
        let members: std::collections::HashSet<_> =
            names.iter().flat_map(|module| names.iter().map(move |name| member(module, name))).collect();
        assert_eq!(members.len(), names.len().pow(2));
    }
}
