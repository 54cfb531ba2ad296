//! Directives: the dispatch on their names, conditional groups, `#line` and `#error`.

use super::print::Event;
use super::{Preprocessor, Since, lexer};
use crate::literal::{self, Encoding};
use crate::source::Loc;
use crate::token::{Flags, Kind, Name, Token};

/// Every later `#line` copies the name, and so does every marker that `-E` prints.
const MAX_PATH_BYTES: usize = 4096;
const USUAL_LINE_TOKENS: usize = 32;

/// An `#if` whose `#endif` has not been met.
pub struct Conditional {
    pub loc: Loc,
    /// One of its groups has been chosen, so the rest are skipped.
    taken: bool,
    seen_else: bool,
    /// It opens the file with `#ifndef` of this name, and so may be an include guard.
    guard: Option<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy)]
enum Branch {
    If(Test),
    Elif(Test),
    Else,
    Endif,
}

impl Branch {
    #[inline]
    fn named(name: &[u8]) -> Option<Branch> {
        Some(match name {
            b"if" => Branch::If(Test::Expression),
            b"ifdef" => Branch::If(Test::Defined),
            b"ifndef" => Branch::If(Test::Undefined),
            b"elif" => Branch::Elif(Test::Expression),
            b"elifdef" => Branch::Elif(Test::Defined),
            b"elifndef" => Branch::Elif(Test::Undefined),
            b"else" => Branch::Else,
            b"endif" => Branch::Endif,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` starts, and leaves the input at the end of a line.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) {
        self.expander.start_use();
        let name = self.line_token();
        let spelling = self.names.spelling(name);
        if spelling == b"define" {
            self.define();
            return self.finish_line();
        }
        if let Some(branch) = Branch::named(spelling) {
            if !self.branch(branch, hash.loc) {
                self.skip_groups();
            }
            return self.finish_line();
        }
        let newness = match spelling {
            b"warning" | b"embed" => Some(Since::C23),
            b"include_next" | b"ident" | b"sccs" => Some(Since::Never),
            _ => None,
        };
        if let Some(since) = newness {
            self.extension(name.loc, since, "pedantic", "this directive");
        }
        match self.names.spelling(name) {
            b"undef" => {
                if let Some(name) = self.macro_name() {
                    self.macros.set(name.name, None);
                    self.record_macro(name);
                }
            }
            b"include" | b"include_next" => return self.include(name),
            b"embed" => self.embed(name),
            b"pragma" => {
                let tokens = self.rest_of_line();
                self.pragma(&tokens, hash.loc);
            }
            b"line" => {
                let tokens = self.expanded_line();
                self.renumber(&tokens, name.loc);
            }
            b"error" | b"warning" => self.complain(name),
            b"" | b"ident" | b"sccs" => {}
            _ if name.kind == Kind::Number => {
                let tokens = [vec![name], self.rest_of_line()].concat();
                if !self.options.assembly || tokens.get(1).is_some_and(|it| it.kind == Kind::String) {
                    self.renumber(&tokens, name.loc);
                }
            }
            // It is a comment of the assembler's.
            _ if self.options.assembly => {}
            _ => self.diagnostics.error(name.loc, format!("unknown directive {}", self.names.describe(name))),
        }
        self.finish_line();
    }

    pub(super) fn finish_line(&mut self) {
        if lexer::byte(self.text(), self.input.position) != b'\n' {
            self.input.position = lexer::skip_line(self.text(), self.input.position);
        }
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(USUAL_LINE_TOKENS);
        tokens
            .extend(std::iter::repeat_with(|| self.line_token()).take_while(|token| token.kind != Kind::Eof));
        tokens
    }

    /// The rest of the line with its macros expanded.
    pub(super) fn expanded_line(&mut self) -> Vec<Token> {
        let tokens = self.rest_of_line();
        self.expand_all(&tokens, self.input.loc(self.input.position))
    }

    pub(super) fn expand_all(&mut self, tokens: &[Token], end: Loc) -> Vec<Token> {
        self.with_input(tokens, end, |this| {
            std::iter::repeat_with(|| this.next_expanded())
                .take_while(|token| token.kind != Kind::Eof)
                .collect()
        })
    }

    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let token = self.line_token();
        if token.kind != Kind::Ident {
            self.diagnostics.error(token.loc, "expected the name of a macro");
            return None;
        }
        Some(token)
    }

    /// Obeys a conditional directive, and tells whether the lines after it are compiled.
    fn branch(&mut self, branch: Branch, loc: Loc) -> bool {
        if let Branch::If(test) = branch {
            let (taken, undefined) = self.test(test);
            let guard = undefined.filter(|_| loc == self.input.first_token);
            self.conditionals.push(Conditional { loc, taken, seen_else: false, guard });
            return taken;
        }
        let Some(mut conditional) = self.pop_conditional() else {
            self.diagnostics.error(loc, "this directive has no matching #if");
            return true;
        };
        if let Branch::Endif = branch {
            if let Some(guard) = conditional.guard {
                self.note_guard(guard);
            }
            return true;
        }
        if conditional.seen_else {
            self.diagnostics.error(loc, "only #endif may follow #else");
            self.diagnostics.note(conditional.loc, "the conditional starts here");
        }
        let chosen = match branch {
            _ if conditional.taken => false,
            Branch::Elif(test) => self.test(test).0,
            _ => true,
        };
        conditional.taken |= chosen;
        conditional.seen_else |= matches!(branch, Branch::Else);
        conditional.guard = None;
        self.conditionals.push(conditional);
        chosen
    }

    /// The innermost conditional, if the current file opened it.
    pub(super) fn pop_conditional(&mut self) -> Option<Conditional> {
        if self.conditionals.len() > self.input.outer_conditionals { self.conditionals.pop() } else { None }
    }

    /// Gives the test's result and, if all it asks is that a name be undefined, that name.
    fn test(&mut self, test: Test) -> (bool, Option<Name>) {
        if test != Test::Expression {
            let Some(name) = self.macro_name() else { return (false, None) };
            let defined = self.macros.is_defined(name.name);
            return if test == Test::Defined { (defined, None) } else { (!defined, Some(name.name)) };
        }
        let tokens = self.rest_of_line();
        let undefined = match tokens[..] {
            [not, defined, name] | [not, defined, Token { kind: Kind::LParen, .. }, name, _]
                if not.kind == Kind::Bang && self.is_word(defined, "defined") && name.kind == Kind::Ident =>
            {
                Some(name.name)
            }
            _ => None,
        };
        (self.condition(&tokens, self.input.loc(self.input.position)) != 0, undefined)
    }

    /// Skips lines until a directive chooses a group, or ends the conditional.
    fn skip_groups(&mut self) {
        self.check_line_comments();
        let mut depth = 0u32;
        while let Some(hash) = self.next_hash() {
            let name = self.line_token();
            match Branch::named(self.names.spelling(name)) {
                Some(Branch::If(_)) => depth += 1,
                Some(Branch::Endif) if depth > 0 => depth -= 1,
                Some(branch) if depth == 0 && self.branch(branch, hash) => break,
                _ => {}
            }
        }
        self.input.checked = self.input.checked.max(self.input.position);
    }

    /// Moves past the `#` of the next directive, looking only at the first character of each line.
    fn next_hash(&mut self) -> Option<Loc> {
        loop {
            let text = self.text();
            let mut position = self.input.position;
            loop {
                position = lexer::skip_line(text, position);
                // Short of a line end, this is the end of the file or a comment that runs to it.
                if text.get(position) != Some(&b'\n') {
                    break;
                }
                position = lexer::skip_blank(text, position, true).0;
                if matches!(lexer::byte(text, position), b'#' | b'%') {
                    break;
                }
            }
            self.input.position = position;
            match self.line_token() {
                Token { kind: Kind::Hash, loc, .. } => return Some(loc),
                Token { kind: Kind::Eof, .. } => return None,
                _ => {}
            }
        }
    }

    fn complain(&mut self, directive: Token) {
        let tokens = [vec![Token { flags: Flags::NONE, ..directive }], self.rest_of_line()].concat();
        let message = format!("#{}", self.spell(&tokens));
        if self.is_word(directive, "error") {
            self.diagnostics.error(directive.loc, message);
        } else {
            self.diagnostics.warning(directive.loc, "cpp", message);
        }
    }

    /// `#line 10 "file"`, or the `# 10 "file" 3` of preprocessed text, where 3 marks a system header.
    fn renumber(&mut self, tokens: &[Token], loc: Loc) {
        let number = tokens.first().filter(|token| token.kind == Kind::Number);
        let Some(line) = number.and_then(|token| self.names.text(token.name).parse().ok()) else {
            return self.diagnostics.error(loc, "expected a line number");
        };
        let Some(here) = self.sources.position(loc) else { return };
        let (mut path, mut system) = (here.path.to_string(), here.system);
        if let Some(&token) = tokens.get(1) {
            let Some(text) = self.string_value(token) else { return };
            if text.len() > MAX_PATH_BYTES {
                let message = format!("the file's name is longer than the limit of {MAX_PATH_BYTES} bytes");
                return self.diagnostics.error(token.loc, message);
            }
            path = text;
            system = tokens[2..].iter().any(|&flag| self.names.spelling(flag) == b"3");
        }
        let next_line = self.next_line();
        self.sources.renumber(next_line, line, path, system);
        self.record(|_| Event::Renumber(next_line));
    }

    /// Where the line after the current one starts.
    pub(super) fn next_line(&self) -> Loc {
        self.input.loc(self.text().len().min(self.input.position + 1))
    }

    pub(super) fn string_value(&mut self, token: Token) -> Option<String> {
        let mut bytes = Vec::new();
        let decoded = match token.kind {
            Kind::String => literal::string(self.names.bytes(token.name), Encoding::Plain, &mut bytes),
            _ => Err("expected a string literal".to_string()),
        };
        decoded.map_err(|message| self.diagnostics.error(token.loc, message)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
