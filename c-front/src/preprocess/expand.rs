//! Macro expansion: collect the arguments, expand those that the body needs expanded, and substitute.
//!
//! Arguments live on one stack that nested calls share, and replacements are built in place on `pending`.

use super::define::{Form, Macro, Macros, Span};
use super::{Preprocessor, lexer};
use crate::source::Loc;
use crate::token::{Flags, Kind, Token};

/// How deep macro calls may nest inside each other's arguments.
const MAX_ARGUMENT_NESTING: u32 = 1024;
/// How many tokens (and bytes of new tokens) one use of a macro in a file may give rise to.
const MAX_EXPANSION_SIZE: usize = 1 << 24;
/// How many all the uses may give rise to together, and how many more for each byte of the files.
const MAX_TOTAL_SIZE: u64 = 1 << 26;
const TOTAL_SIZE_PER_BYTE: u64 = 16;
/// A long token counts once more for each this many bytes, since every copy of it is read.
const BYTES_PER_TOKEN: usize = 16;

#[derive(Default)]
pub struct Expander {
    /// The tokens of the arguments of every call under way.
    tokens: Vec<Token>,
    arguments: Vec<Argument>,
    nesting: u32,
    /// What the outermost macro use has produced so far.
    size: usize,
    /// What the uses before it produced.
    earlier_size: u64,
    spelling: Vec<u8>,
}

impl Expander {
    pub fn in_argument(&self) -> bool {
        self.nesting > 0
    }

    /// What is expanded from here on comes of a new use of a macro in a file, or of a new directive.
    pub fn start_use(&mut self) {
        if !self.in_argument() {
            self.earlier_size += std::mem::take(&mut self.size) as u64;
        }
    }
}

#[derive(Clone, Copy)]
struct Argument {
    raw: Span,
    expanded: Option<Span>,
}

/// One use of a macro.
#[derive(Clone, Copy)]
struct Call {
    loc: Loc,
    /// What turns a location in the body into one in this expansion.
    shift: Option<u32>,
    first_argument: usize,
    /// The position of the variadic parameter.
    variadic: Option<usize>,
    /// The call has no variadic argument, not even an empty one.
    omitted: bool,
}

impl Call {
    fn locate(&self, in_body: Loc) -> Loc {
        self.shift.map_or(self.loc, |shift| Loc(in_body.0 + shift))
    }
}

impl Preprocessor<'_> {
    /// The next token that is not a macro.
    #[inline(always)]
    pub(super) fn expanded_token(&mut self) -> Token {
        let mut spacing = Flags::NONE;
        loop {
            let mut token = self.raw_token();
            token.flags = token.flags.with(spacing);
            if token.kind != Kind::Ident || !self.macros.is_defined(token.name) {
                return token;
            }
            // Behind a token that came out of a macro, that macro's end is still pending.
            if self.pending.is_empty() {
                self.expander.start_use();
            }
            if self.macros.is_active(token.name) {
                token.flags.set(Flags::PAINTED, true);
            }
            if token.flags.has(Flags::PAINTED) || !self.expand(token) {
                return token;
            }
            spacing = token.flags.only(Flags::SPACING);
        }
    }

    /// [`Self::expanded_token`], for callers that are not hot enough to hold a copy of the lexer.
    #[inline(never)]
    pub(super) fn next_expanded(&mut self) -> Token {
        self.expanded_token()
    }

    /// Likewise [`Self::raw_token`].
    #[inline(never)]
    pub(super) fn next_raw(&mut self) -> Token {
        self.raw_token()
    }

    /// Runs a reader of tokens one level deeper in macro arguments.
    pub(super) fn nested(&mut self, loc: Loc, read: impl FnOnce(&mut Self)) {
        if self.expander.nesting == MAX_ARGUMENT_NESTING {
            let message = format!("macro calls nest deeper than the limit of {MAX_ARGUMENT_NESTING}");
            return self.diagnostics.fatal(loc, message);
        }
        self.expander.nesting += 1;
        read(self);
        self.expander.nesting -= 1;
    }

    /// Counts work against the limits, and tells whether to go on.
    #[inline]
    pub(super) fn spend(&mut self, size: usize, loc: Loc) -> bool {
        let expander = &mut self.expander;
        expander.size = expander.size.saturating_add(size);
        if expander.size > MAX_EXPANSION_SIZE || expander.earlier_size > MAX_TOTAL_SIZE {
            self.check_expansion_size(loc);
        }
        !self.diagnostics.stopped()
    }

    #[cold]
    fn check_expansion_size(&mut self, loc: Loc) {
        let total_limit = MAX_TOTAL_SIZE + TOTAL_SIZE_PER_BYTE * self.sources.bytes();
        let message = if self.expander.size > MAX_EXPANSION_SIZE {
            format!("macro expansion is larger than the limit of {MAX_EXPANSION_SIZE} tokens")
        } else if self.expander.earlier_size > total_limit {
            format!(
                "this file's macro expansions are larger than the limit of {MAX_TOTAL_SIZE} tokens \
                 and {TOTAL_SIZE_PER_BYTE} for each byte of source"
            )
        } else {
            return;
        };
        self.diagnostics.fatal(self.sources.outside_macros(loc), message);
    }

    /// Counts the length of the pending tokens from `start` on.
    pub(super) fn spend_on_long_tokens(&mut self, start: usize, loc: Loc) {
        let lengths = self.pending[start..].iter().map(|token| self.names.long_length(token.name));
        self.spend(lengths.fold(0, |sum: usize, length| sum.saturating_add(length / BYTES_PER_TOKEN)), loc);
    }

    /// Pushes the replacement of the macro that `name` starts, unless it is not being called.
    #[inline(never)]
    fn expand(&mut self, name: Token) -> bool {
        let Some(definition) = self.whole_macro(name.name) else { return false };
        let first_token = self.expander.tokens.len();
        let first_argument = self.expander.arguments.len();
        let mut call = Call { loc: name.loc, shift: None, first_argument, variadic: None, omitted: false };
        let complete = match definition.form {
            Form::Builtin(builtin) => return self.builtin(builtin, name),
            Form::Object => true,
            Form::Function { .. } if !self.parenthesis_follows() => return false,
            Form::Function { variadic } => {
                call.variadic = variadic.then(|| definition.parameters.len() - 1);
                self.collect_arguments(name, &call) && self.prepare_arguments(name, &definition, &mut call)
            }
        };
        if complete && self.spend(definition.body.len() + 1, name.loc) && definition.body.len() > 0 {
            call.shift = self.sources.expand(name.name, name.loc, definition.loc, definition.size);
            self.macros.set_active(name.name, true);
            self.pending.push(Token { kind: Kind::EndOfMacro, ..name });
            let start = self.pending.len();
            self.substitute(definition.body, &call);
            self.pending[start..].reverse();
            self.spend_on_long_tokens(start, name.loc);
        }
        self.expander.tokens.truncate(first_token);
        self.expander.arguments.truncate(first_argument);
        true
    }

    /// Looks ahead without obeying a directive or leaving the file.
    fn parenthesis_follows(&self) -> bool {
        match self.pending.iter().rfind(|token| token.kind != Kind::EndOfMacro) {
            Some(token) => token.kind == Kind::LParen,
            None => {
                lexer::byte(self.text(), lexer::skip_blank(self.text(), self.input.position, true).0) == b'('
            }
        }
    }

    #[inline(never)]
    fn collect_arguments(&mut self, name: Token, call: &Call) -> bool {
        self.next_raw();
        let mut start = self.expander.tokens.len();
        let mut depth = 0u32;
        loop {
            let end = self.expander.tokens.len();
            match self.plain_pending(|_, _| false) {
                Some(token) => self.expander.tokens.push(token),
                None => self.collect_token(),
            }
            let Expander { tokens, arguments, .. } = &mut self.expander;
            let token = &mut tokens[end];
            token.flags.set(Flags::LINE_START, false);
            match token.kind {
                Kind::Ident if self.macros.is_active(token.name) => token.flags.set(Flags::PAINTED, true),
                Kind::Ident => {}
                Kind::Comma if call.variadic == Some(arguments.len() - call.first_argument) => {}
                kind @ (Kind::Comma | Kind::RParen) if depth == 0 => {
                    tokens.truncate(end);
                    arguments.push(Argument { raw: Span::new(start, end), expanded: None });
                    if kind == Kind::RParen {
                        return true;
                    }
                    start = end;
                }
                Kind::LParen => depth += 1,
                Kind::RParen => depth -= 1,
                Kind::Eof => {
                    let message = format!("unterminated call of macro {}", self.names.describe(name));
                    self.diagnostics.error(name.loc, message);
                    return false;
                }
                _ => {}
            }
        }
    }

    /// Adds the next token, unexpanded, to those of the arguments.
    #[inline(never)]
    fn collect_token(&mut self) {
        let is_quiet = self.pending.is_empty() && self.events.is_none() && !self.diagnostics.stopped();
        if is_quiet && let Some(token) = self.plain_in_file(|_, _| false) {
            return self.expander.tokens.push(token);
        }
        let token = self.next_raw();
        self.expander.tokens.push(token);
    }

    /// Checks the number of arguments, and expands those that the body uses expanded.
    fn prepare_arguments(&mut self, name: Token, definition: &Macro, call: &mut Call) -> bool {
        let arguments = &self.expander.arguments[call.first_argument..];
        let given = if matches!(arguments, [only] if only.raw.len() == 0) { 0 } else { arguments.len() };
        let wanted = definition.parameters.len();
        call.omitted = call.variadic.is_some_and(|position| arguments.len() == position || given == 0);
        if call.omitted && arguments.len() + 1 == wanted {
            self.expander.arguments.push(Argument { raw: Span::default(), expanded: None });
        } else if arguments.len() != wanted && given != wanted {
            let name_text = self.names.describe(name);
            let message = format!("macro {name_text} takes {wanted} arguments, but {given} were given");
            self.diagnostics.error(name.loc, message);
            self.diagnostics.note(definition.loc, "the macro is defined here");
            return false;
        }
        if self.takes_arguments_as_written(call) {
            return true;
        }
        for index in definition.body.range() {
            let token = self.macros.tokens[index];
            let position = match token.kind {
                Kind::Parameter if !token.flags.has(Flags::RAW) => token.name.index(),
                Kind::VaOpt => wanted - 1,
                _ => continue,
            };
            if self.expander.arguments[call.first_argument + position].expanded.is_none() {
                self.expand_argument(call.first_argument + position, name.loc);
            }
        }
        true
    }

    /// Settles those without a macro, which expand to themselves, and says whether that was all.
    fn takes_arguments_as_written(&mut self, call: &Call) -> bool {
        let is_macro = |token: &Token| token.kind == Kind::Ident && self.macros.is_defined(token.name);
        let mut are_all_plain = true;
        for argument in &mut self.expander.arguments[call.first_argument..] {
            let is_plain = !self.expander.tokens[argument.raw.range()].iter().any(is_macro);
            argument.expanded = is_plain.then_some(argument.raw);
            are_all_plain &= is_plain;
        }
        are_all_plain
    }

    #[inline(never)]
    fn expand_argument(&mut self, argument: usize, loc: Loc) {
        let raw = self.expander.arguments[argument].raw;
        let mut expanded = raw;
        if self.spend(raw.len(), loc) {
            self.pending.push(Token { loc, ..Token::default() });
            self.pending.extend(self.expander.tokens[raw.range()].iter().rev());
            let start = self.expander.tokens.len();
            self.nested(loc, |this| {
                loop {
                    let token =
                        this.plain_pending(Macros::is_defined).unwrap_or_else(|| this.next_expanded());
                    if token.kind == Kind::Eof {
                        break;
                    }
                    this.expander.tokens.push(token);
                }
            });
            self.pending.pop();
            expanded = Span::new(start, self.expander.tokens.len());
        }
        self.expander.arguments[argument].expanded = Some(expanded);
    }

    /// Appends the replacement of `body` to `pending`, in reading order.
    fn substitute(&mut self, body: Span, call: &Call) {
        // Where the tokens start that the next operand is pasted to; they may be none.
        let mut paste_to: Option<usize> = None;
        let mut space = false;
        let mut index = body.start as usize;
        while index < body.end as usize {
            let element = self.macros.tokens[index];
            if !element.flags.has(Flags::RAW) && !matches!(element.kind, Kind::Parameter | Kind::VaOpt) {
                let mut flags = element.flags.only(Flags::DIGRAPH.with(Flags::SPACE));
                flags = flags.with(if std::mem::take(&mut space) { Flags::SPACE } else { Flags::NONE });
                self.pending.push(Token { flags, loc: call.locate(element.loc), ..element });
                index += 1;
                continue;
            }
            let start = self.pending.len();
            if !element.flags.has(Flags::RAW) && element.kind == Kind::Parameter {
                space |= element.flags.has(Flags::SPACE);
                self.append_argument(element, call);
                if let Some(first) = self.pending.get_mut(start) {
                    first.flags.set(Flags::SPACE, std::mem::take(&mut space));
                }
                index += 1;
                continue;
            }
            index = self.append_operand(index, call);
            if self.diagnostics.stopped() {
                return;
            }
            let has_left = paste_to.is_some_and(|left| left < start);
            space |= element.flags.has(Flags::SPACE) && paste_to.is_none();
            if has_left && self.is_variadic_after_comma(element, start, call) {
                // GNU C: in `, ## __VA_ARGS__` nothing is pasted, and the comma goes with the argument.
                self.pending.truncate(self.pending.len() - usize::from(call.omitted));
            } else if self.pending.len() > start {
                self.pending[start].flags.set(Flags::SPACE, std::mem::take(&mut space));
                if has_left {
                    self.paste(start);
                }
            }
            paste_to = element.flags.has(Flags::PASTE).then(|| paste_to.unwrap_or(start));
        }
    }

    fn is_variadic_after_comma(&self, element: Token, start: usize, call: &Call) -> bool {
        element.kind == Kind::Parameter
            && call.variadic == Some(element.name.index())
            && !element.flags.has(Flags::STRINGIZE)
            && self.pending[start - 1].kind == Kind::Comma
    }

    /// Appends what the body's element at `index` stands for, and gives the index of the next element.
    #[inline(always)]
    fn append_operand(&mut self, index: usize, call: &Call) -> usize {
        let element = self.macros.tokens[index];
        let start = self.pending.len();
        let mut next = index + 1;
        let argument = |position: usize| self.expander.arguments[call.first_argument + position];
        match element.kind {
            Kind::Parameter => self.append_argument(element, call),
            Kind::VaOpt => {
                next += element.name.index();
                if call
                    .variadic
                    .and_then(|last| argument(last).expanded)
                    .is_some_and(|tokens| tokens.len() > 0)
                {
                    self.substitute(Span::new(index + 1, next), call);
                }
            }
            _ => {
                let flags = element.flags.only(Flags::DIGRAPH);
                self.pending.push(Token { flags, loc: call.locate(element.loc), ..element });
            }
        }
        if element.flags.has(Flags::STRINGIZE) {
            self.stringize(start, call.locate(element.loc));
        }
        next
    }

    #[inline(always)]
    fn append_argument(&mut self, parameter: Token, call: &Call) {
        let Argument { raw, expanded } =
            self.expander.arguments[call.first_argument + parameter.name.index()];
        let tokens = expanded.filter(|_| !parameter.flags.has(Flags::RAW)).unwrap_or(raw);
        if self.spend(tokens.len(), call.loc) {
            match &self.expander.tokens[tokens.range()] {
                &[only] => self.pending.push(only),
                several => self.pending.extend_from_slice(several),
            }
        }
    }

    /// Replaces the pending tokens from `start` on with a string literal that spells them.
    #[inline(never)]
    fn stringize(&mut self, start: usize, loc: Loc) {
        let mut spelling = std::mem::take(&mut self.expander.spelling);
        spelling.clear();
        spelling.push(b'"');
        for index in start..self.pending.len() {
            let token = self.pending[index];
            if index > start && token.flags.has(Flags::SPACE) {
                spelling.push(b' ');
            }
            if !self.spend(self.names.spelling(token).len(), loc) {
                break;
            }
            let is_literal = matches!(token.kind, Kind::String | Kind::Char);
            for &byte in self.names.spelling(token) {
                if byte == b'"' || byte == b'\\' && is_literal {
                    spelling.push(b'\\');
                }
                spelling.push(byte);
            }
        }
        // A stray backslash at the end would escape the closing quote.
        let backslashes = spelling.iter().rev().take_while(|&&byte| byte == b'\\').count();
        spelling.truncate(spelling.len() - backslashes % 2);
        spelling.push(b'"');
        let token = self.make_token(Kind::String, &spelling, loc);
        self.pending.truncate(start);
        self.pending.push(token);
        self.expander.spelling = spelling;
    }

    /// Joins the pending token at `index` to the one before it.
    #[inline(never)]
    fn paste(&mut self, index: usize) {
        let (left, right) = (self.pending[index - 1], self.pending[index]);
        let spelling = &mut self.expander.spelling;
        spelling.clear();
        spelling.extend_from_slice(self.names.spelling(left));
        spelling.extend_from_slice(self.names.spelling(right));
        let length = spelling.len();
        // Room behind a token lets it be read the quick way.
        spelling.extend_from_slice(&[b'\n'; 32]);
        let lexeme = lexer::common_token(spelling, 0, &mut self.names)
            .unwrap_or_else(|| lexer::token(&spelling[..length], 0, &mut self.names));
        let is_token = lexeme.end == length && lexeme.kind != Kind::Other;
        if !is_token && self.options.assembly {
            return self.pending[index].flags.set(Flags::SPACE, false);
        }
        if !is_token {
            let (first, second) = (self.names.describe(left), self.names.describe(right));
            let message = format!("pasting {first} and {second} does not give a valid token");
            return self.diagnostics.error(left.loc, message);
        }
        let flags = left.flags.only(Flags::SPACE).with(lexeme.flags);
        self.pending[index - 1] = Token { kind: lexeme.kind, flags, name: lexeme.name, ..left };
        self.pending.remove(index);
        self.spend(length, left.loc);
    }

    /// Runs `read` with `tokens` and then `Eof` as the input, and drops what it leaves unread.
    pub(super) fn with_input<T>(
        &mut self,
        tokens: &[Token],
        end: Loc,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let floor = self.pending.len();
        self.pending.push(Token { loc: end, ..Token::default() });
        self.pending.extend(tokens.iter().rev());
        let result = read(self);
        while self.pending.len() > floor {
            if let Some(Token { kind: Kind::EndOfMacro, name, .. }) = self.pending.pop() {
                self.macros.set_active(name, false);
            }
        }
        result
    }
}
