//! The macro table, and `#define`.
//!
//! A body is stored ready to substitute: parameters are numbered, and `#` and `##` have become flags on
//! their operands. Most macros of a header are never used, so a body that can have no error stays text until then.

use super::builtin::{BUILTINS, Builtin};
use super::{Preprocessor, Since, lexer};
use crate::roomy;
use crate::source::Loc;
use crate::token::{Flags, Kind, NAMES_AT_ONCE, Name, Names, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Object,
    Function { variadic: bool },
    Builtin(Builtin),
}

/// A run of elements in a vector that may grow.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

#[derive(Clone, Copy)]
pub struct Macro {
    pub form: Form,
    /// The parameters' names and the body, both in [`Macros::tokens`].
    pub parameters: Span,
    pub body: Span,
    /// The location of the name in the definition, and the bytes from there to the definition's end.
    pub loc: Loc,
    pub size: u32,
    /// Where the body starts, if it is still to be read.
    unread: Loc,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The position in `definitions` plus one, or zero if the name is not a macro.
    definition: u32,
    /// While a definition is read: the name's position among its parameters plus one.
    parameter: u16,
    active: bool,
}

pub struct Macros {
    by_name: Vec<Entry>,
    definitions: Vec<Macro>,
    pub tokens: Vec<Token>,
    pub defined: Name,
    pub va_args: Name,
    va_opt: Name,
}

impl Macros {
    pub fn new(names: &mut Names) -> Macros {
        let mut macros = Macros {
            by_name: roomy(),
            definitions: roomy(),
            tokens: roomy(),
            defined: names.intern("defined"),
            va_args: names.intern("__VA_ARGS__"),
            va_opt: names.intern("__VA_OPT__"),
        };
        for &(name, builtin) in BUILTINS {
            let (parameters, body) = Default::default();
            let definition = Macro {
                form: Form::Builtin(builtin),
                parameters,
                body,
                loc: Loc::NONE,
                size: 0,
                unread: Loc::NONE,
            };
            macros.set(names.intern(name), Some(definition));
        }
        macros
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<&Macro> {
        let entry = self.by_name.get(name.index())?;
        self.definitions.get(entry.definition.checked_sub(1)? as usize)
    }

    #[inline]
    pub fn is_defined(&self, name: Name) -> bool {
        self.by_name.get(name.index()).is_some_and(|entry| entry.definition != 0)
    }

    pub fn set(&mut self, name: Name, definition: Option<Macro>) {
        self.definitions.extend(definition);
        self.entry(name).definition = if definition.is_some() { self.definitions.len() as u32 } else { 0 };
    }

    #[inline]
    fn entry(&mut self, name: Name) -> &mut Entry {
        if name.index() >= self.by_name.len() {
            self.by_name.resize((name.index() + 1).next_multiple_of(NAMES_AT_ONCE), Entry::default());
        }
        &mut self.by_name[name.index()]
    }

    /// Whether the macro's expansion is being read, so that it may not expand again.
    #[inline]
    pub fn is_active(&self, name: Name) -> bool {
        self.by_name.get(name.index()).is_some_and(|entry| entry.active)
    }

    #[inline]
    pub fn set_active(&mut self, name: Name, active: bool) {
        self.by_name[name.index()].active = active;
    }

    fn forget_parameters(&mut self, parameters: Span) {
        for index in parameters.range() {
            self.entry(self.tokens[index].name).parameter = 0;
        }
    }

    fn same(&self, a: &Macro, b: &Macro, names: &Names) -> bool {
        let meaning = |&token: &Token| match token.kind {
            Kind::Parameter | Kind::VaOpt => (token.kind, token.flags, token.name, &[][..]),
            _ => (token.kind, token.flags, Name::default(), names.spelling(token)),
        };
        let same_tokens = |a: Span, b: Span| {
            self.tokens[a.range()].iter().map(meaning).eq(self.tokens[b.range()].iter().map(meaning))
        };
        a.form == b.form && a.parameters.len() == b.parameters.len() && same_tokens(a.body, b.body)
    }
}

const MAX_PARAMETERS: usize = u16::MAX as usize;

type Parsed<T> = Result<T, (Loc, String)>;

impl Preprocessor<'_> {
    pub(super) fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        if name.name == self.macros.defined {
            return self.diagnostics.error(name.loc, "'defined' cannot be the name of a macro");
        }
        let start = self.macros.tokens.len();
        let mut parameters = Span::new(start, start);
        let parsed = self.definition(name, &mut parameters);
        self.macros.forget_parameters(parameters);
        let definition = match parsed {
            Ok(definition) => definition,
            Err((loc, message)) => return self.diagnostics.error(loc, message),
        };
        if let Some(old) =
            self.whole_macro(name.name).filter(|old| !self.macros.same(old, &definition, &self.names))
        {
            let message = format!("{} redefined", self.names.describe(name));
            self.diagnostics.warning(name.loc, "macro-redefined", message);
            self.diagnostics.note(old.loc, "the previous definition");
        }
        self.macros.set(name.name, Some(definition));
        self.record_macro(name);
    }

    fn definition(&mut self, name: Token, parameters: &mut Span) -> Parsed<Macro> {
        let mut form = Form::Object;
        if lexer::is_parenthesis_at(self.text(), self.input.position) {
            self.line_token();
            form = Form::Function { variadic: self.parameters(parameters)? };
        }
        let may_wait = self.defers_bodies
            && form != (Form::Function { variadic: true })
            && !self.macros.is_defined(name.name);
        let (mut body, mut unread) = (Span::default(), Loc::NONE);
        if may_wait && let Some(end) = lexer::plain_line_end(self.text(), self.input.position) {
            unread = self.input.loc(self.input.position);
            self.input.position = end;
        } else {
            body = self.whole_body(form)?;
        }
        let size = self.input.loc(self.input.position).0 - name.loc.0;
        Ok(Macro { form, parameters: *parameters, body, loc: name.loc, size, unread })
    }

    /// The macro of this name, with its body as tokens.
    #[inline]
    pub(super) fn whole_macro(&mut self, name: Name) -> Option<Macro> {
        if self.macros.get(name)?.unread != Loc::NONE {
            self.read_deferred_body(name);
        }
        self.macros.get(name).copied()
    }

    #[inline(never)]
    fn read_deferred_body(&mut self, name: Name) {
        let index = self.macros.entry(name).definition as usize - 1;
        let Macro { form, parameters, unread, .. } = self.macros.definitions[index];
        for (token, position) in parameters.range().zip(1..=u16::MAX) {
            self.macros.entry(self.macros.tokens[token].name).parameter = position;
        }
        let current = self.input;
        self.input = current.moved_to(unread, &self.sources);
        let body = self.whole_body(form).expect("only '#' and '__VA_OPT__' can be wrong in a body");
        self.input = current;
        self.macros.forget_parameters(parameters);
        let definition = &mut self.macros.definitions[index];
        (definition.body, definition.unread) = (body, Loc::NONE);
    }

    fn whole_body(&mut self, form: Form) -> Parsed<Span> {
        let (start, first) = (self.macros.tokens.len(), self.line_token());
        self.body(first, form, false)?;
        Ok(Span::new(start, self.macros.tokens.len()))
    }

    /// Reads the parameters after the parenthesis, and tells whether the last is variadic.
    fn parameters(&mut self, parameters: &mut Span) -> Parsed<bool> {
        loop {
            let mut token = self.line_token();
            let mut variadic = token.kind == Kind::Ellipsis;
            match token.kind {
                Kind::RParen if parameters.len() == 0 => return Ok(false),
                Kind::Ellipsis => token.name = self.macros.va_args,
                Kind::Ident => {}
                _ => return Err((token.loc, "expected a parameter name".into())),
            }
            if parameters.len() == MAX_PARAMETERS {
                return Err((token.loc, format!("a macro may have at most {MAX_PARAMETERS} parameters")));
            }
            self.macros.tokens.push(token);
            parameters.end += 1;
            if std::mem::replace(&mut self.macros.entry(token.name).parameter, parameters.len() as u16) != 0 {
                return Err((token.loc, format!("duplicate parameter {}", self.names.describe(token))));
            }
            let mut next = self.line_token();
            if next.kind == Kind::Ellipsis && !variadic {
                self.extension(
                    next.loc,
                    Since::Never,
                    "variadic-macros",
                    "named variable arguments of macros",
                );
                variadic = true;
                next = self.line_token();
            } else if variadic {
                self.extension(token.loc, Since::C99, "variadic-macros", "macros with variable arguments");
            }
            match next.kind {
                Kind::RParen => return Ok(variadic),
                Kind::Comma if !variadic => {}
                _ => return Err((next.loc, "expected ')' after the macro's parameters".into())),
            }
        }
    }

    /// Reads a body to the end of the line or, `in_va_opt`, to the closing parenthesis.
    fn body(&mut self, mut token: Token, form: Form, in_va_opt: bool) -> Parsed<()> {
        token.flags.set(Flags::SPACE, false);
        let mut previous: Option<usize> = None;
        let mut depth = 0;
        loop {
            let after_paste = previous.is_some_and(|index| self.macros.tokens[index].flags.has(Flags::PASTE));
            let at_end = token.kind == Kind::Eof || in_va_opt && token.kind == Kind::RParen && depth == 0;
            match (token.kind, previous) {
                (Kind::Eof, _) if in_va_opt => return Err((token.loc, "unterminated __VA_OPT__".into())),
                _ if at_end && after_paste => return Err((token.loc, "'##' has no right operand".into())),
                _ if at_end => return Ok(()),
                (Kind::HashHash, None) => return Err((token.loc, "'##' has no left operand".into())),
                (Kind::HashHash, Some(left)) => {
                    self.macros.tokens[left].flags.set(Flags::PASTE.with(Flags::RAW), true)
                }
                _ => {
                    depth += i32::from(token.kind == Kind::LParen) - i32::from(token.kind == Kind::RParen);
                    previous = Some(self.macros.tokens.len());
                    token.flags.set(Flags::RAW, after_paste);
                    self.operand(token, form, in_va_opt)?;
                }
            }
            token = self.line_token();
        }
    }

    /// In assembly, a `#` before anything else marks an immediate or a comment.
    fn is_before_parameter(&mut self) -> bool {
        let position = self.input.position;
        let next = self.line_token();
        self.input.position = position;
        next.kind == Kind::Ident && self.macros.entry(next.name).parameter > 0
    }

    /// Appends one element of a body: a token, a parameter or a `__VA_OPT__`, with its `#` if it has one.
    fn operand(&mut self, first: Token, form: Form, in_va_opt: bool) -> Parsed<()> {
        let mut token = first;
        let stringize = first.kind == Kind::Hash
            && form != Form::Object
            && (!self.options.assembly || self.is_before_parameter());
        if stringize {
            token = self.line_token();
            token.flags = first.flags.only(Flags::SPACE).with(Flags::STRINGIZE).with(Flags::RAW);
        }
        if token.kind == Kind::Ident && form != Form::Object {
            if let Some(position) = self.macros.entry(token.name).parameter.checked_sub(1) {
                (token.kind, token.name) = (Kind::Parameter, Name(position.into()));
            } else if token.name == self.macros.va_opt && form == (Form::Function { variadic: true }) {
                token.kind = Kind::VaOpt;
            }
        }
        if stringize && !matches!(token.kind, Kind::Parameter | Kind::VaOpt) {
            return Err((first.loc, "'#' is not followed by a macro parameter".into()));
        }
        let index = self.macros.tokens.len();
        self.macros.tokens.push(token);
        if token.kind == Kind::VaOpt {
            if in_va_opt || self.line_token().kind != Kind::LParen {
                return Err((token.loc, "__VA_OPT__ needs parentheses, and cannot be nested".into()));
            }
            let first = self.line_token();
            self.body(first, form, true)?;
            self.macros.tokens[index].name = Name((self.macros.tokens.len() - index - 1) as u32);
        }
        Ok(())
    }
}
