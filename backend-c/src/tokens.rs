//! Finds the names in a text of C that lead to other pieces of the output.

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Cuts the text into comments, literals, words and single other characters.
pub fn lexemes(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let length = match *bytes {
            [] => return None,
            [b'/', b'*', ..] => text.find("*/").map_or(bytes.len(), |at| at + 2),
            [b'/', b'/', ..] => text.find('\n').unwrap_or(bytes.len()),
            [b'"' | b'\'', ..] => quoted_length(bytes),
            _ => bytes.iter().position(|&byte| !is_in_word(byte)).unwrap_or(bytes.len()).max(1),
        };
        let (lexeme, rest) = text.split_at(length);
        text = rest;
        Some(lexeme)
    })
}

fn quoted_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// Whether the name is of the kind that the output keeps for itself.
pub fn is_reserved(name: &str) -> bool {
    matches!(name.as_bytes(), [b'b', b'l', b'_' | b'0'..=b'9', ..] | [b'B', b'L', b'_', ..])
        || name.starts_with("bootlift_")
        || name.starts_with("BOOTLIFT_")
}

/// Each prefixed name in the text, once.
pub fn prefixed_names(text: &str) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    lexemes(text).filter(|&lexeme| is_reserved(lexeme) && seen.insert(lexeme)).map(String::from).collect()
}
