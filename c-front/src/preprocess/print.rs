//! `-E`: the tokens as text that compiles to the same program, with gcc's line markers.

use std::io::Write;

use super::define::{Form, Macro, Span};
use super::include::COMMAND_LINE;
use super::{Preprocessor, ShownMacros, lexer};
use crate::source::{Loc, Sources};
use crate::token::{Flags, Kind, Name, Token};

/// A gap of more lines than this is bridged with a marker.
const MAX_BLANK_LINES: u32 = 8;

/// Something that shows in the output but is not a token.
pub enum Event {
    Enter(Loc),
    Leave(Loc),
    Renumber(Loc),
    Pragma(Loc, String),
    /// Any other that is passed on, without its `#`.
    Directive(Loc, Vec<u8>),
    Comment(Loc, Vec<u8>),
}

/// A string literal with this text.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '\\' | '"' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            _ if c.is_control() => quoted.extend(c.to_string().bytes().map(|byte| format!("\\{byte:03o}"))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

struct Printer {
    out: Vec<u8>,
    markers: bool,
    is_assembly: bool,
    /// The source line that the output's current line stands for.
    line: u32,
    /// Where the last token starts, if it is on the current line.
    last_token: Option<usize>,
}

impl Printer {
    fn end_line(&mut self) {
        if self.last_token.take().is_some() {
            self.out.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self, sources: &Sources, loc: Loc, flag: &str) {
        self.end_line();
        if let Some(at) = sources.position(loc).filter(|_| self.markers) {
            let _ = writeln!(
                self.out,
                "# {} {}{flag}{}",
                at.line,
                quote(marked_path(at.path)),
                if at.system { " 3" } else { "" }
            );
            self.line = at.line;
        }
    }

    /// Starts the output line for the source line of `loc`, and gives the indentation there.
    fn move_to(&mut self, sources: &Sources, loc: Loc) -> usize {
        self.end_line();
        let Some(at) = sources.position(loc) else { return 0 };
        match at.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_BLANK_LINES) if self.markers => {
                self.out.resize(self.out.len() + gap as usize, b'\n');
                self.line = at.line;
            }
            _ => self.marker(sources, loc, ""),
        }
        at.line_text.iter().take(at.offset_in_line).take_while(|byte| byte.is_ascii_whitespace()).count()
    }

    fn event(&mut self, sources: &Sources, event: Event) {
        match event {
            Event::Enter(loc) => self.marker(sources, loc, " 1"),
            Event::Leave(loc) => self.marker(sources, loc, " 2"),
            Event::Renumber(loc) => self.marker(sources, loc, ""),
            Event::Pragma(loc, text) => self.directive(sources, loc, format!("pragma {text}").as_bytes()),
            Event::Directive(loc, text) => self.directive(sources, loc, &text),
            Event::Comment(loc, text) => self.comment(sources, loc, &text),
        }
    }

    fn directive(&mut self, sources: &Sources, loc: Loc, text: &[u8]) {
        self.move_to(sources, loc);
        self.out.extend([b"#", text, b"\n"].concat());
        self.line = self.line.wrapping_add(1);
    }

    fn comment(&mut self, sources: &Sources, loc: Loc, text: &[u8]) {
        let is_on_this_line =
            self.last_token.is_some() && sources.position(loc).is_some_and(|at| at.line <= self.line);
        let spaces = if is_on_this_line { 1 } else { self.move_to(sources, loc) };
        self.out.resize(self.out.len() + spaces, b' ');
        self.out.extend_from_slice(text);
        self.line = self.line.wrapping_add(memchr::memchr_iter(b'\n', text).count() as u32);
        self.last_token = Some(self.out.len() - 1);
        if !text.starts_with(b"/*") {
            self.end_line();
        }
    }

    fn token(&mut self, sources: &Sources, token: Token, spelling: &[u8]) {
        let spaces = match self.last_token {
            Some(_) if !token.flags.has(Flags::LINE_START) => usize::from(token.flags.has(Flags::SPACE)),
            // In the first column a `#` would start a directive.
            _ => self.move_to(sources, token.loc).max(usize::from(token.kind == Kind::Hash)),
        };
        self.out.resize(self.out.len() + spaces, b' ');
        let mut start = self.out.len();
        self.out.extend_from_slice(spelling);
        if let Some(last) = self.last_token.filter(|_| spaces == 0) {
            let joins = matches!(&self.out[start - 1..=start], b"//" | b"/*" | b"..");
            let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            let may_touch = self.is_assembly && !(is_word(self.out[start - 1]) && is_word(self.out[start]));
            if !may_touch && (joins || lexer::scan(&self.out, last).1 != start) {
                self.out.insert(start, b' ');
                start += 1;
            }
        }
        self.last_token = Some(start);
    }
}

impl Preprocessor<'_> {
    pub(super) fn record(&mut self, event: impl FnOnce(&Self) -> Event) {
        if let Some(mut events) = self.events.take() {
            events.push(event(self));
            self.events = Some(events);
        }
    }

    /// After a `#define` or an `#undef` of `name`.
    pub(super) fn record_macro(&mut self, name: Token) {
        let shown = self.options.shown_macros;
        if shown != ShownMacros::Nothing {
            self.record(|this| {
                let text = match this.macros.get(name.name) {
                    None => [b"undef ", this.names.bytes(name.name)].concat(),
                    Some(_) if shown == ShownMacros::Names => {
                        [b"define ", this.names.bytes(name.name)].concat()
                    }
                    Some(definition) => this.definition_text(name.name, definition),
                };
                Event::Directive(name.loc, text)
            });
        }
    }

    /// Those between here and the file's next token.
    #[inline(never)]
    pub(super) fn record_comments(&mut self) {
        if !self.options.shows_comments || self.sources.file(self.input.file).path == COMMAND_LINE {
            return;
        }
        // Entering a file has moved past what comes before its first token.
        let is_first = self.input.loc(self.input.position) == self.input.first_token;
        let mut position = if is_first && !self.text().starts_with(b"#!") { 0 } else { self.input.position };
        let end = lexer::skip_blank(self.text(), self.input.position, true).0;
        while let Some(start) =
            memchr::memchr(b'/', &self.text()[position..end]).map(|length| position + length)
        {
            position = lexer::comment_end(self.text(), start).unwrap_or(end);
            self.record(|this| Event::Comment(this.input.loc(start), this.text()[start..position].to_vec()));
        }
        // At the end of the file this is asked again.
        self.input.first_token = if end == self.text().len() { Loc::NONE } else { self.input.first_token };
    }

    /// Preprocesses the whole input to text.
    pub fn print(&mut self, line_markers: bool) -> Vec<u8> {
        let mut printer = Printer {
            out: Vec::new(),
            markers: line_markers,
            is_assembly: self.options.assembly,
            line: 1,
            last_token: None,
        };
        if line_markers {
            let _ = writeln!(printer.out, "# 1 {}", quote(&self.sources.file(self.main_file()).path));
        }
        if self.includes.depth() > 0 {
            printer.marker(&self.sources, self.input.loc(0), " 1");
        }
        self.events = Some(Vec::new());
        loop {
            let token = self.next_expanded();
            for event in self.events.iter_mut().flat_map(|events| events.drain(..)) {
                printer.event(&self.sources, event);
            }
            if token.kind == Kind::Eof {
                printer.end_line();
                return printer.out;
            }
            printer.token(&self.sources, token, self.names.spelling(token));
        }
    }

    /// `-dM`: preprocesses the whole input, and lists the macros that are defined at its end.
    pub fn print_macros(&mut self) -> Vec<u8> {
        self.print(false);
        let mut out = Vec::new();
        for name in (0..self.names.count() as u32).map(Name) {
            if let Some(definition) = self.macros.get(name).filter(|it| !matches!(it.form, Form::Builtin(_)))
            {
                out.extend([b"#", &*self.definition_text(name, definition), b"\n"].concat());
            }
        }
        out
    }

    fn definition_text(&self, name: Name, definition: &Macro) -> Vec<u8> {
        let parameters = match definition.form {
            Form::Function { variadic } => self.parameter_list(definition, variadic),
            _ => String::new(),
        };
        let mut text = format!("define {}{parameters} ", self.names.text(name)).into_bytes();
        self.print_body(definition, definition.body, &mut text);
        text
    }

    fn parameter_list(&self, definition: &Macro, variadic: bool) -> String {
        let parameters = self.macros.tokens[definition.parameters.range()].iter();
        let names: Vec<_> = parameters
            .map(
                |token| {
                    if token.name == self.macros.va_args { "".into() } else { self.names.text(token.name) }
                },
            )
            .collect();
        format!("({}{})", names.join(","), if variadic { "..." } else { "" })
    }

    fn print_body(&self, definition: &Macro, body: Span, out: &mut Vec<u8>) {
        let mut index = body.start as usize;
        while index < body.end as usize {
            let token = self.macros.tokens[index];
            index += 1;
            out.extend(token.flags.has(Flags::SPACE).then_some(b' '));
            out.extend(token.flags.has(Flags::STRINGIZE).then_some(b'#'));
            match token.kind {
                Kind::Parameter => {
                    let parameter = self.macros.tokens[definition.parameters.range()][token.name.index()];
                    out.extend_from_slice(self.names.bytes(parameter.name));
                }
                Kind::VaOpt => {
                    out.extend_from_slice(b"__VA_OPT__(");
                    self.print_body(definition, Span::new(index, index + token.name.index()), out);
                    out.push(b')');
                    index += token.name.index();
                }
                _ => out.extend_from_slice(self.names.spelling(token)),
            }
            if token.flags.has(Flags::PASTE) {
                out.extend_from_slice(b" ##");
            }
        }
    }
}

/// `<folder>/name` exists only in memory. Tools that read the markers know only gcc's name for such text.
fn marked_path(path: &str) -> &str {
    if path.starts_with('<') && path.contains(">/") { "<built-in>" } else { path }
}
