//! Finds the part that knows a directive.

pub mod conditionals;
mod data;
pub mod frames;
pub mod lines;
pub mod macros;
pub mod sections;
mod symbols;

use platform::Arch;

use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, Word, shown};

/// A part gives nothing for a directive that is not its own.
pub type Handled = Option<Parsed>;

/// These change nothing that a program, a linker or a debugger relies on.
const IGNORED: &[&str] = &[
    "addrsig",
    "addrsig_sym",
    "alt_entry",
    "arch",
    "arch_extension",
    "build_version",
    "cg_profile",
    "code64",
    "cpu",
    "data_region",
    "eject",
    "end_data_region",
    "extern",
    "ident",
    "list",
    "loh",
    "macosx_version_min",
    "no_dead_strip",
    "nolist",
    "psize",
    "sbttl",
    "subsections_via_symbols",
    "title",
    "weak_def_can_be_hidden",
];

impl<'a> Assembler<'a> {
    pub fn directive(&mut self, written: &[u8], text: &mut Scanner) -> Parsed {
        let word = Word::of(&written[1..]);
        let name = str::from_utf8(&word).unwrap_or_default();
        let parts: [fn(&mut Self, &str, &mut Scanner) -> Handled; _] = [
            Self::data_directive,
            Self::line_directive,
            Self::frame_directive,
            Self::section_directive,
            Self::symbol_directive,
            Self::conditional_directive,
            Self::macro_directive,
            if self.target.arch() == Arch::X86_64 { Self::x86_directive } else { Self::aarch64_directive },
            Self::other_directive,
        ];
        let handled = parts.iter().find_map(|part| part(self, name, text));
        handled.unwrap_or_else(|| Err(format!("the directive {} is not supported", shown(written))))
    }

    fn other_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        let mut message =
            || if text.is_done() { Ok(format!("`.{name}`")) } else { text.string().map(|it| printable(&it)) };
        Some(match name {
            "err" | "error" | "abort" => message().and_then(Err),
            "warning" | "print" => message().map(|it| self.report(self.source.location, false, it)),
            "include" => self.read_named_file(text).and_then(|(name, text)| self.source.include(&name, text)),
            "end" => {
                self.source.stop();
                Ok(())
            }
            _ if IGNORED.contains(&name) => {
                text.take_rest();
                Ok(())
            }
            _ => return None,
        })
    }

    fn read_named_file(&mut self, text: &mut Scanner) -> Parsed<(String, Vec<u8>)> {
        let name = String::from_utf8_lossy(&text.string()?).into_owned();
        let read = self.options.read_file.ok_or("only assembly outside functions may name a file")?;
        let contents =
            read(&name).map_err(|error| format!("cannot read {}: {error}", shown(name.as_bytes())))?;
        Ok((name, contents))
    }

    /// Does `each` for the items of a list, which may be empty.
    pub fn list(
        &mut self,
        text: &mut Scanner,
        mut each: impl FnMut(&mut Self, &mut Scanner) -> Parsed,
    ) -> Parsed {
        let mut more = !text.is_done();
        while more {
            each(self, text)?;
            more = text.eat(b',');
        }
        Ok(())
    }

    /// The next of some numbers of which any may be left out.
    fn optional_number(&mut self, text: &mut Scanner) -> Parsed<Option<i64>> {
        let is_given = text.eat(b',') && !matches!(text.peek(), b',' | 0);
        is_given.then(|| self.number(text)).transpose()
    }
}

fn printable(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace(char::is_control, " ")
}
