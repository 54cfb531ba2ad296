//! The assembler's state, and its one pass over the statements.

use platform::{Arch, Target};
use rustc_hash::FxHashMap;

use crate::directives::conditionals::Conditional;
use crate::directives::frames::Frames;
use crate::directives::lines::Lines;
use crate::directives::macros::Macros;
use crate::expression::{Expr, label_number};
use crate::fixups::{Field, Fixup};
use crate::scan::{Parsed, Scanner, Word};
use crate::sections::Sections;
use crate::source::{Location, Source};
use crate::symbols::{Meaning, SymbolId, Symbols};
use crate::{Message, Options, aarch64, x86};

/// The assembler gives up after this many.
const MAX_ERRORS: usize = 20;

pub struct Assembler<'a> {
    pub options: &'a Options<'a>,
    pub target: Target,
    pub source: Source<'a>,
    pub symbols: Symbols,
    pub sections: Sections,
    pub fixups: Vec<Fixup>,
    pub macros: Macros,
    pub conditionals: Vec<Conditional>,
    pub frames: Frames,
    pub lines: Lines,
    /// What `.symver` has said: a symbol, and its name with a version.
    pub versions: Vec<(SymbolId, Vec<u8>)>,
    /// What `.weakref` has given a second name.
    pub weak_targets: Vec<SymbolId>,
    /// Names that stand for registers, with the register's own.
    pub register_names: FxHashMap<Vec<u8>, Word>,
    pub syntax: x86::Syntax,
    pub aarch64: aarch64::Pending,
    pub messages: Vec<Message>,
}

impl<'a> Assembler<'a> {
    pub fn new(options: &'a Options<'a>, name: &str, text: &'a [u8]) -> Assembler<'a> {
        let mut assembler = Assembler {
            options,
            target: options.target,
            source: Source::new(options.target, name, text),
            symbols: Symbols::default(),
            sections: Sections::default(),
            fixups: Vec::new(),
            macros: Macros::default(),
            conditionals: Vec::new(),
            frames: Frames::default(),
            lines: Lines::default(),
            versions: Vec::new(),
            weak_targets: Vec::new(),
            register_names: FxHashMap::default(),
            syntax: if options.intel { x86::Syntax::Intel } else { x86::Syntax::Att },
            aarch64: aarch64::Pending::default(),
            messages: Vec::new(),
        };
        assembler.enter_named(b".text", 0);
        assembler
    }

    pub fn is_macho(&self) -> bool {
        self.target.system() == platform::System::Macos
    }

    pub fn read_all(&mut self) {
        let mut statement = Vec::new();
        while self.source.next_statement(&mut statement) {
            let result = self.statement(Scanner::new(&statement));
            self.check(self.source.location, result);
        }
        let result = self.end_of_text();
        self.check(self.source.location, result);
    }

    fn end_of_text(&mut self) -> Parsed {
        for (number, symbol) in self.symbols.missing_numbered() {
            self.check(
                self.symbols[symbol].location,
                Err(format!("there is no label `{number}` behind this")),
            );
        }
        self.write_all_literals();
        match (self.conditionals.is_empty(), self.frames.is_open()) {
            _ if self.has_failed() => Ok(()),
            (false, _) => Err("`.if` has no `.endif`".into()),
            (_, true) => Err("`.cfi_startproc` has no `.cfi_endproc`".into()),
            _ => Ok(()),
        }
    }

    pub fn has_failed(&self) -> bool {
        self.messages.iter().any(|message| message.is_error)
    }

    /// Records the error, if there is one.
    pub fn check(&mut self, location: Location, result: Parsed) {
        let Err(text) = result else { return };
        match self.messages.iter().filter(|message| message.is_error).count() {
            MAX_ERRORS.. => self.source.stop(),
            _ => self.report(location, true, text),
        }
    }

    pub fn report(&mut self, Location { file, line }: Location, is_error: bool, text: String) {
        if is_error || self.messages.len() < MAX_ERRORS {
            self.messages.push(Message {
                file: self.source.files[file as usize].clone(),
                line,
                is_error,
                text,
            });
        }
    }

    fn statement(&mut self, mut text: Scanner) -> Parsed {
        if self.is_skipping() {
            return self.skip(text);
        }
        loop {
            if text.is_done() {
                return Ok(());
            }
            let start = text;
            let name = if text.peek() == b'"' { text.symbol_name()? } else { text.name().into() };
            match text.peek() {
                b':' if !name.is_empty() && !self.is_segment_override(&name) => {
                    text.advance(1);
                    self.define_label(&name)?;
                }
                b'=' if !name.is_empty() => {
                    text.advance(1 + usize::from(text.rest.starts_with(b"==")));
                    return self.assign(&name, &mut text).and_then(|()| text.end());
                }
                _ if let Some(number) = self.macros.find(&name) => return self.call_macro(number, text),
                _ if name.starts_with(b".") => {
                    return self.directive(&name, &mut text).and_then(|()| text.end());
                }
                _ => return self.instruction(start),
            }
        }
    }

    /// Intel's syntax has no labels with the names of registers.
    fn is_segment_override(&self, name: &[u8]) -> bool {
        self.syntax == x86::Syntax::Intel && matches!(name, b"fs" | b"gs")
    }

    fn instruction(&mut self, text: Scanner) -> Parsed {
        self.note_instruction();
        if self.target.arch() == Arch::X86_64 {
            self.x86_instruction(text)
        } else {
            self.aarch64_instruction(text)
        }
    }

    pub fn define_label(&mut self, name: &[u8]) -> Parsed {
        match label_number(name) {
            Some(number) => self.symbols.define_numbered(number, self.sections.here()),
            None => _ = self.symbols.define(name, Meaning::Label(self.sections.here()))?,
        }
        Ok(())
    }

    pub fn label_here(&mut self) -> SymbolId {
        self.symbols.unnamed(Meaning::Label(self.sections.here()))
    }

    /// Has `field`, which starts `ahead` bytes from here, filled with `value` in the end.
    pub fn add_fixup(&mut self, ahead: usize, field: Field, value: Expr) {
        let mut position = self.sections.here();
        position.offset += ahead as u64;
        self.fixups.push(Fixup { position, field, value, location: self.source.location });
    }
}
