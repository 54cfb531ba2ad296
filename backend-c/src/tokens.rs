//! Just enough of C's lexical grammar to find the names in a text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// Blanks, a comment, or a backslash that joins two lines.
    Space,
    Newline,
    /// A literal or a punctuator. Only `->` and `##` have more than one character of punctuation.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The tokens, which together are the whole text.
pub fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let word = || bytes.iter().position(|&byte| !is_in_word(byte)).unwrap_or(bytes.len());
        let (kind, length) = match *bytes {
            [] => return None,
            [b'\n', ..] => (Kind::Newline, 1),
            [b' ' | b'\t', ..] => (Kind::Space, 1),
            [b'\\', b'\n', ..] => (Kind::Space, 2),
            [b'/', b'*', ..] => (Kind::Space, text.find("*/").map_or(bytes.len(), |at| at + 2)),
            [b'/', b'/', ..] => (Kind::Space, text.find('\n').unwrap_or(bytes.len())),
            [b'-', b'>', ..] | [b'#', b'#', ..] => (Kind::Other, 2),
            [b'"' | b'\'', ..] => (Kind::Other, quoted_length(bytes)),
            [b'0'..=b'9', ..] => (Kind::Other, word()),
            [first, ..] if is_in_word(first) => (Kind::Name, word()),
            _ => (Kind::Other, 1),
        };
        let (token, rest) = text.split_at(length);
        text = rest;
        Some(Token { kind, text: token })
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
pub fn is_prefixed(name: &str) -> bool {
    matches!(name.as_bytes(), [b'b', b'l', b'_' | b'0'..=b'9', ..] | [b'B', b'L', b'_', ..])
        || name.starts_with("bootlift_")
        || name.starts_with("BOOTLIFT_")
}

/// Each prefixed name in the text, once.
pub fn prefixed_names(text: &str) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let names = tokens(text).filter(|token| token.kind == Kind::Name && is_prefixed(token.text));
    names.filter(|token| seen.insert(token.text)).map(|token| token.text.to_owned()).collect()
}
