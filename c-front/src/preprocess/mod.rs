//! The C preprocessor. The parser pulls tokens straight from it, one at a time.
//!
//! A token comes from the top of `pending` or, when that is empty, from the current file. Expanding a macro
//! pushes an end marker and then the replacement, in reverse, onto `pending`. The macro is disabled until
//! its marker comes off again, which gives the standard's rescanning rule without per-token hide sets.
//! Nothing is allocated per token or per expansion.

mod builtin;
mod condition;
mod define;
mod directive;
mod embed;
mod expand;
mod include;
pub(crate) mod lexer;
mod options;
mod pedantic;
mod pragma;
mod predefined;
mod print;
mod prologue;

use std::borrow::Cow;

pub use include::Dependency;
pub use options::{Define, Features, Files, Options, PrefixMap, ShownMacros, Standard};
pub(crate) use pedantic::Since;
pub use prologue::is_standard_macro;

use crate::diagnostic::{Diagnostics, Report};
use crate::source::{Loc, Sources};
use crate::token::{Flags, KEYWORDS, Kind, Name, Names, Token};

pub struct Preprocessor<'a> {
    pub names: Names,
    pub sources: Sources<'a>,
    pub diagnostics: Diagnostics,
    /// The names in `#pragma weak` lines so far, and what each is an alias of.
    pub weak: Vec<(Name, Option<Name>, Loc)>,
    options: &'a Options,
    files: &'a dyn Files,
    features: Features,
    /// What each keyword spelling is in this dialect, and at last what any other name is.
    keywords: [Kind; KEYWORDS.len() + 1],
    input: include::Input,
    includes: include::Includes<'a>,
    conditionals: Vec<directive::Conditional>,
    macros: define::Macros,
    /// Tokens to read before any more of the file, the next one last.
    pending: Vec<Token>,
    expander: expand::Expander,
    pragmas: pragma::Pragmas,
    pub(crate) leniency: pragma::Leniency,
    /// What `#pragma GCC target` allows, and what `push_options` has saved of that.
    pub(crate) extensions: ir::Extensions,
    saved_extensions: Vec<ir::Extensions>,
    counter: u32,
    /// A macro's body may stay text until it is used. What prints macros needs them all as tokens.
    pub(crate) defers_bodies: bool,
    /// While printing: what has happened since the last token.
    events: Option<Vec<print::Event>>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(
        options: &'a Options,
        files: &'a dyn Files,
        path: &str,
        text: Cow<'a, [u8]>,
        features: Features,
    ) -> Self {
        let mut names = Names::default();
        let mut sources = Sources::default();
        let macros = define::Macros::new(&mut names);
        let input = include::Input::outermost(&mut sources);
        let mut preprocessor = Preprocessor {
            names,
            sources,
            diagnostics: Diagnostics::new(&options.diagnostics),
            weak: Vec::new(),
            options,
            files,
            features,
            keywords: [Kind::Ident; KEYWORDS.len() + 1],
            input,
            includes: include::Includes::new(options),
            conditionals: Vec::new(),
            macros,
            pending: Vec::new(),
            expander: expand::Expander::default(),
            pragmas: pragma::Pragmas::default(),
            leniency: pragma::Leniency::default(),
            extensions: ir::Extensions::default(),
            saved_extensions: Vec::new(),
            counter: 0,
            defers_bodies: false,
            events: None,
        };
        for (kind, &(_, keyword, reserved)) in preprocessor.keywords.iter_mut().zip(KEYWORDS) {
            if options.standard.reserves(reserved) {
                *kind = Kind::Keyword(keyword);
            }
        }
        preprocessor.report_unknown_warnings();
        preprocessor.start(path, text);
        preprocessor
    }

    pub fn options(&self) -> &'a Options {
        self.options
    }

    /// The errors and warnings so far, drawn for the terminal.
    pub fn report(&self) -> Report {
        self.diagnostics.report(&self.sources, &self.names, &self.options.diagnostics)
    }

    /// The next token after all preprocessing. At the end, or after a fatal error, it is `Eof` for ever.
    #[inline]
    pub fn next_token(&mut self) -> Token {
        let mut token = Token::default();
        self.read_token(&mut token);
        token
    }

    /// [`Self::next_token`], written where it is wanted. A copy would have to wait for the narrow fields to be stored.
    #[inline(never)]
    pub(crate) fn read_token(&mut self, token: &mut Token) {
        match self.plain_token() {
            Some(plain) => *token = self.for_parser(plain),
            None => self.read_any_token(token),
        }
    }

    /// Takes the next token if it is a common one, and neither a macro nor the start of a directive.
    #[inline(always)]
    fn plain_token(&mut self) -> Option<Token> {
        if self.diagnostics.stopped() || !self.pragmas.poisoned.is_empty() {
            return None;
        }
        if !self.pending.is_empty() {
            return self.plain_pending(define::Macros::is_defined);
        }
        self.plain_in_file(define::Macros::is_defined)
    }

    /// Takes the file's next token if it is a common one, but not a `#`, or a name of which `needs_more` holds.
    #[inline(always)]
    fn plain_in_file(&mut self, needs_more: impl Fn(&define::Macros, Name) -> bool) -> Option<Token> {
        let text: &[u8] = &self.sources.file(self.input.file).text;
        let (start, flags) = lexer::skip_spaces(text, self.input.position, true);
        let lexeme = lexer::common_token(text, start, &mut self.names)?;
        let is_special =
            lexeme.kind == Kind::Hash || lexeme.kind == Kind::Ident && needs_more(&self.macros, lexeme.name);
        (!is_special).then(|| self.input.take(lexeme, start, flags))
    }

    #[inline(never)]
    fn read_any_token(&mut self, token: &mut Token) {
        let mut next = self.expanded_token();
        while next.kind == Kind::Other {
            self.stray(next);
            next = self.next_expanded();
        }
        *token = self.for_parser(next);
        if !self.pragmas.poisoned.is_empty() {
            self.check_poison(*token);
        }
    }

    /// Tells keywords from other names.
    #[inline(always)]
    fn for_parser(&self, Token { kind, flags, name, loc, .. }: Token) -> Token {
        let kind = if kind == Kind::Ident { self.keywords[name.index().min(KEYWORDS.len())] } else { kind };
        Token { kind, flags, pack: self.pragmas.pack, name, loc }
    }

    #[cold]
    fn stray(&mut self, token: Token) {
        let spelling = self.names.bytes(token.name);
        let message = match spelling.iter().find(|byte| matches!(byte, b'"' | b'\'')) {
            Some(&quote) => format!("missing terminating {} character", char::from(quote)),
            None => format!("stray {} in program", self.names.describe(token)),
        };
        self.diagnostics.error(token.loc, message);
    }

    /// The next token with directives obeyed but no macro expanded.
    #[inline(always)]
    fn raw_token(&mut self) -> Token {
        loop {
            if self.diagnostics.stopped() {
                return Token::default();
            }
            if let Some(&token) = self.pending.last() {
                // The end of an argument or of a directive stays until whoever pushed it takes it away.
                if token.kind != Kind::Eof {
                    self.pending.pop();
                }
                if token.kind != Kind::EndOfMacro {
                    return token;
                }
                self.macros.set_active(token.name, false);
                continue;
            }
            if self.events.is_some() {
                self.record_comments();
            }
            let token = self.lex(true);
            match token.kind {
                Kind::Hash if token.flags.has(Flags::LINE_START) => self.directive(token),
                Kind::Eof if self.leave_file() => {}
                _ => return token,
            }
        }
    }

    /// Takes the next pending token, unless it is a stray or ends something, or `needs_more` says that of its name.
    #[inline(always)]
    fn plain_pending(&mut self, needs_more: impl Fn(&define::Macros, Name) -> bool) -> Option<Token> {
        self.pending.pop_if(|token| match token.kind {
            Kind::Ident => !needs_more(&self.macros, token.name),
            kind => kind != Kind::Eof && kind != Kind::EndOfMacro && kind != Kind::Other,
        })
    }

    /// The next token on a directive's line, or `Eof` at the line's end.
    #[inline(never)]
    fn line_token(&mut self) -> Token {
        self.lex(false)
    }

    #[inline(always)]
    fn lex(&mut self, across_lines: bool) -> Token {
        let text: &[u8] = &self.sources.file(self.input.file).text;
        let (start, flags) = lexer::skip_spaces(text, self.input.position, across_lines);
        match lexer::common_token(text, start, &mut self.names) {
            Some(lexeme) => self.input.take(lexeme, start, flags),
            None if !across_lines && lexer::byte(text, start) == b'\n' => self.input.end_line(start),
            None => self.lex_any(start, flags, across_lines),
        }
    }

    /// The first token from `position` on, whatever it is. `spacing` is what has been skipped already.
    #[inline(never)]
    fn lex_any(&mut self, position: usize, spacing: Flags, across_lines: bool) -> Token {
        let text: &[u8] = &self.sources.file(self.input.file).text;
        let (start, flags) = lexer::skip_blank(text, position, across_lines);
        if lexer::byte(text, start) == b'\n' {
            return self.input.end_line(start);
        }
        let is_dollar = self.options.assembly && lexer::byte(text, start) == b'$';
        let lexeme = if is_dollar {
            lexer::dollar(start, &mut self.names)
        } else {
            lexer::token(text, start, &mut self.names)
        };
        let token = self.input.take(lexeme, start, flags.with(spacing));
        if lexeme.kind == Kind::Other && self.names.bytes(lexeme.name) == b"/*" {
            self.diagnostics.fatal(token.loc, "unterminated comment");
            self.input.position = text.len();
        }
        token
    }

    /// The text of the current file.
    fn text(&self) -> &[u8] {
        &self.sources.file(self.input.file).text
    }

    fn make_token(&mut self, kind: Kind, spelling: &[u8], loc: Loc) -> Token {
        Token { kind, name: self.names.intern_bytes(spelling), loc, ..Token::default() }
    }

    fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == Kind::Ident && self.names.bytes(token.name) == word.as_bytes()
    }

    /// Tokens as text, with one space wherever there was any.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = Vec::new();
        for &token in tokens {
            if token.flags.has(Flags::SPACE) && !text.is_empty() {
                text.push(b' ');
            }
            text.extend_from_slice(self.names.spelling(token));
        }
        String::from_utf8_lossy(&text).into_owned()
    }
}
