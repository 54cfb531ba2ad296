//! Why a module is refused.

use std::fmt;

/// Prints one problem a line, as `file:line:column: cause` for text and as
/// `file: offset 0x1f: cause` for a binary.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) lines: Vec<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

impl std::error::Error for Error {}

/// A cause, and the offset in the binary form that it is about.
pub struct Problem {
    pub offset: u64,
    pub cause: String,
}

/// Escapes whatever a terminal or an object file would not take as text.
pub fn plain_text(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut plain = String::new();
    for letter in text.chars() {
        match letter {
            ' '..='~' => plain.push(letter),
            _ => plain.extend(letter.escape_debug()),
        }
    }
    plain
}
