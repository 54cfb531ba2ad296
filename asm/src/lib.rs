//! The assembler, for GNU syntax on x86-64 and AArch64. It serves whole files and the `asm` of C alike.
//!
//! ```text
//! source -> assembler: labels, macros, directives, instructions -> layout -> fixups -> Assembly -> link::Object
//! ```
//!
//! The text is read once. What depends on a later label is left as a gap or a fixup, and settled in the end.
//! Time and memory are linear in the text that macros expand to.

pub mod aarch64;
mod assembler;
mod assembly;
mod directives;
mod evaluate;
mod expression;
mod finish;
mod fixups;
mod layout;
mod scan;
mod sections;
mod source;
mod symbols;
pub mod x86;

use std::{fmt, io};

use assembler::Assembler;
pub use assembly::{Assembly, Home, Placer};
pub use directives::macros::Definitions;
pub use directives::sections::macho_section_of;
use platform::Target;

/// Gives the contents of a file that the text names.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub target: Target,
    pub role: Role,
    /// Start in Intel's syntax.
    pub intel: bool,
    /// Give debuggers the lines of the text, unless it tells them of others.
    pub describes_lines: bool,
    /// Without it, `.include` and `.incbin` are refused.
    pub read_file: Option<ReadFile<'a>>,
    /// Macros and constants that the text starts with.
    pub definitions: Option<&'a Definitions>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// All that an object holds.
    #[default]
    File,
    /// The `asm` outside the functions of a C file.
    FileScope,
    /// One in a function. What it puts in the section that it starts in becomes part of that function.
    Statement,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub file: String,
    pub line: u32,
    pub is_error: bool,
    pub text: String,
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.is_error { "error" } else { "warning" };
        write!(f, "{}:{}: {severity}: {}", self.file.escape_debug(), self.line, self.text)
    }
}

/// Gives the warnings too, or all messages if one is an error.
pub fn assemble(
    options: &Options,
    name: &str,
    text: &[u8],
) -> Result<(Assembly, Vec<Message>), Vec<Message>> {
    let mut assembler = Assembler::new(options, name, text);
    options.definitions.into_iter().for_each(|definitions| assembler.adopt(definitions));
    assembler.read_all();
    let assembly = (!assembler.has_failed()).then(|| assembler.finish(name));
    match assembly.filter(|_| !assembler.has_failed()) {
        Some(assembly) => Ok((assembly, assembler.messages)),
        None => Err(assembler.messages),
    }
}
