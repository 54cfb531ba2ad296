//! Prints bytes that are no instructions.

use link::{Reloc, RelocKind};

use super::Printer;
use super::names::escaped;

const BYTES_PER_LINE: usize = 16;
const CHARACTERS_PER_LINE: usize = 64;

/// A name with a number added.
pub fn sum(name: &str, number: i64) -> String {
    if number == 0 { name.into() } else { format!("{name}{number:+}") }
}

impl Printer<'_> {
    /// Zeros follow `bytes`, up to `size`. Constants behind code come as words.
    pub(super) fn bytes(&mut self, bytes: &[u8], size: u64, as_words: bool) {
        let used = if as_words {
            bytes.len()
        } else {
            bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
        };
        let (mut bytes, zeros) = (&bytes[..used], size - used as u64);
        while as_words && let Some((word, rest)) = bytes.split_first_chunk() {
            self.line(format_args!(".long   {:#x}", u32::from_le_bytes(*word)));
            bytes = rest;
        }
        if bytes.iter().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count() * 8
            >= bytes.len() * 7
        {
            bytes
                .chunks(CHARACTERS_PER_LINE)
                .for_each(|part| self.line(format_args!(".ascii  \"{}\"", escaped(part))));
        } else {
            bytes.chunks(BYTES_PER_LINE).for_each(|part| self.line(byte_list(part)));
        }
        if zeros > 0 {
            self.line(format_args!(".zero   {zeros}"));
        }
    }

    /// A field that the linker fills. `target` is its symbol with the addend.
    pub(super) fn field(&mut self, reloc: Reloc, target: &str) {
        let ending = if matches!(reloc.kind, RelocKind::Rel32 | RelocKind::Rel64) { "-." } else { "" };
        self.line(format_args!(
            "{}   {target}{ending}",
            if reloc.kind.width() == 8 { ".quad" } else { ".long" }
        ));
    }
}

pub fn byte_list(bytes: &[u8]) -> String {
    format!(".byte   {}", bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", "))
}
