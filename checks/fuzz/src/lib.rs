//! What `scripts/fuzz` runs on each input. A target may refuse its input, and panics only on a fault of ours.
//!
//! The input of the IR's target is plain text. Any other is a byte that chooses the options, and then files
//! with `SEPARATOR` between them.

mod assembler;
mod c;
mod ir_text;
mod linker;
mod mutate;
mod panics;

pub use assembler::assembler;
pub use c::{c_parser, preprocessor};
pub use ir_text::ir_text;
pub use linker::linker;
pub use mutate::{mutate_binary, mutate_text};
pub use panics::keep_going;

const SEPARATOR: &[u8] = b"\n--next file--\n";

/// The byte of options, and at least one file.
fn unpack(input: &[u8]) -> (u8, Vec<&[u8]>) {
    let (&choice, mut rest) = input.split_first().unwrap_or((&0, &[]));
    let mut files = Vec::new();
    while let Some(end) = memchr::memmem::find(rest, SEPARATOR) {
        files.push(&rest[..end]);
        rest = &rest[end + SEPARATOR.len()..];
    }
    files.push(rest);
    (choice, files)
}

fn has_bit(choice: u8, bit: u8) -> bool {
    choice >> bit & 1 == 1
}
