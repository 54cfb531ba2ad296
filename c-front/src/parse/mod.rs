//! The grammar: recursive descent over the preprocessor's tokens, in one pass.
//!
//! Each rule hands what it has read to [`crate::check`], which types it, so the result is a checked
//! [`Unit`]. After an error a rule returns [`Failed`], and the nearest statement, member or declaration skips
//! to its end and goes on.

mod asm;
mod atomic;
mod attribute;
mod builtin;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod literal;
mod numeric;
mod record;
mod specifier;
mod statement;

use rustc_hash::FxHashMap;

pub use attribute::{Attributes, PrintFormat, has_attribute};
pub use builtin::has_builtin;

use crate::Options;
use crate::check::{Flow, Known, Scopes};
use crate::preprocess::{Preprocessor, Since};
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name, Token};
use crate::tree::{ExprId, GlobalId, Unit};
use crate::types::{Ty, Types};

/// How deep statements, expressions, declarators and initializers may nest, all counted together.
const MAX_NESTING: u32 = 1024;

/// An error has been reported.
pub struct Failed;

pub type Parsed<T> = Result<T, Failed>;

pub struct Parser<'p, 'a> {
    pub pp: &'p mut Preprocessor<'a>,
    pub options: &'p Options,
    pub types: Types,
    pub unit: Unit,
    pub scopes: Scopes,
    /// The names with linkage, whatever scope declared them.
    pub linked: FxHashMap<Name, GlobalId>,
    /// What else the compiler knows about each global.
    pub known: Vec<Known>,
    pub flow: Flow,
    /// The structure that a `va_list` is, or is an array of.
    pub va_list_tag: Ty,
    /// Constant variables may be read, as gcc allows in the initializer of a static object.
    pub in_static_initializer: bool,
    /// What is being read follows `__extension__`, so `-pedantic` lets it pass.
    pub is_excused: bool,
    /// Some variable is `constexpr`, so it may be read anywhere.
    pub has_constexpr: bool,
    /// A stack of the operands of unfinished calls and chains.
    pub operands: Vec<ExprId>,
    /// A stack of the assignments that give variable-length array types their lengths, which whoever asked
    /// for the type must run.
    pub lengths: Vec<ExprId>,
    /// How many bytes the initializers of static objects have written.
    pub static_bytes: u64,
    /// How many copies of values the ranges in designators have made.
    range_copies: u64,
    derivations: Vec<declarator::Derivation>,
    token: Token,
    peeked: Option<Token>,
    pub previous_loc: Loc,
    /// The last expression to be closed in parentheses.
    parenthesized: ExprId,
    nesting: u32,
    open_braces: u32,
    open_parentheses: u32,
}

/// Reads the whole translation unit. Errors are left with the preprocessor's diagnostics.
pub fn parse(pp: &mut Preprocessor<'_>, options: &Options) -> (Unit, Types) {
    let types = Types::new(pp.options().target, pp.options().char_is_signed());
    let mut parser = Parser {
        token: pp.next_token(),
        pp,
        options,
        types,
        unit: Unit::default(),
        scopes: Scopes::default(),
        linked: FxHashMap::default(),
        known: Vec::new(),
        flow: Flow::default(),
        va_list_tag: Ty::VOID,
        in_static_initializer: false,
        is_excused: false,
        has_constexpr: false,
        operands: Vec::new(),
        lengths: Vec::new(),
        static_bytes: 0,
        range_copies: 0,
        derivations: Vec::new(),
        peeked: None,
        previous_loc: Loc::NONE,
        parenthesized: ExprId::NONE,
        nesting: 0,
        open_braces: 0,
        open_parentheses: 0,
    };
    parser.predeclare_types();
    if parser.at(Kind::Eof) && !parser.pp.diagnostics.has_errors() {
        parser.extension(parser.token.loc, Since::Never, "files without a declaration");
    }
    while !parser.at(Kind::Eof) {
        if parser.at(Kind::RBrace) {
            parser.error(parser.token.loc, "'}' closes nothing");
            parser.advance();
        }
        parser.recovering(|parser| parser.excusing(Parser::external_declaration));
    }
    parser.finish_globals();
    (parser.unit, parser.types)
}

/// Tokens.
impl Parser<'_, '_> {
    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token;
        match token.kind {
            Kind::LBrace => self.set_open_braces(self.open_braces + 1),
            Kind::RBrace => self.set_open_braces(self.open_braces.saturating_sub(1)),
            Kind::LParen => self.open_parentheses += 1,
            Kind::RParen => self.open_parentheses = self.open_parentheses.saturating_sub(1),
            _ => {}
        }
        self.previous_loc = token.loc;
        self.token = match self.peeked.take() {
            Some(next) => next,
            None => self.pp.next_token(),
        };
        token
    }

    /// The preprocessor must know before it reads a pragma behind the brace.
    #[inline]
    fn set_open_braces(&mut self, count: u32) {
        (self.open_braces, self.pp.leniency.is_in_braces) = (count, count > 0);
    }

    /// Skips any `__extension__`, and runs the rule that it applies to.
    #[inline]
    fn excusing<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let was_excused = self.is_excused;
        while self.eat_keyword(Keyword::Extension) {
            self.is_excused = true;
        }
        let outcome = rule(self);
        self.is_excused = was_excused;
        outcome
    }

    /// The token after the current one.
    #[inline]
    fn peek(&mut self) -> Token {
        *self.peeked.get_or_insert_with(|| self.pp.next_token())
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(Kind::Keyword(keyword))
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.missing(kind)) }
    }

    #[cold]
    fn missing(&mut self, kind: Kind) -> Failed {
        match kind.punctuator() {
            Some(text) => self.unexpected(&format!("'{text}'")),
            None if kind == Kind::String => self.unexpected("a string literal"),
            None => self.unexpected("an identifier"),
        }
    }

    #[cold]
    fn unexpected(&mut self, wanted: &str) -> Failed {
        let message = format!("expected {wanted}, found {}", self.pp.names.describe(self.token));
        if self.at(Kind::Eof) {
            return self.fatal(self.previous_loc, message);
        }
        self.error(self.token.loc, message)
    }

    /// A `;` that is missing at the end of a line is reported there, and the next line is not skipped.
    #[inline]
    fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Parsed<()> {
        let line = |loc| self.pp.sources.position(loc).map(|position| position.line);
        if line(self.previous_loc) == line(self.token.loc) {
            return Err(self.missing(Kind::Semicolon));
        }
        self.error(self.previous_loc, "expected ';' after this");
        Ok(())
    }

    /// The keyword that `token` is. Those of later dialects count as long as the program gives them no
    /// meaning of its own.
    #[inline]
    fn keyword(&self, token: Token) -> Option<Keyword> {
        match token.kind {
            Kind::Keyword(keyword) => Some(keyword),
            Kind::Ident => token.name.keyword().filter(|_| self.scopes.ordinary(token.name).is_none()),
            _ => None,
        }
    }

    /// Skips to the `)` that leaves `depth` parentheses open, and past it.
    fn skip_parentheses(&mut self, depth: u32) -> Parsed<()> {
        while self.open_parentheses > depth {
            if matches!(self.token.kind, Kind::Eof | Kind::Semicolon) {
                return Err(self.missing(Kind::RParen));
            }
            self.advance();
        }
        Ok(())
    }

    /// Runs a rule that may contain itself.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Failed {
        self.fatal(self.token.loc, format!("nesting is deeper than the limit of {MAX_NESTING}"))
    }

    /// Runs a rule that ends with `;` or a block. If it fails, skips the rest of what it was reading.
    #[inline]
    fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) {
        let stacks = (self.operands.len(), self.lengths.len(), self.derivations.len(), self.scopes.depth());
        let (braces, parentheses) = (self.open_braces, self.open_parentheses);
        if rule(self).is_err() {
            self.operands.truncate(stacks.0);
            self.lengths.truncate(stacks.1);
            self.derivations.truncate(stacks.2);
            while self.scopes.depth() > stacks.3 {
                self.scopes.close();
            }
            self.flow.reachable = false;
            self.skip_item(braces);
            self.open_parentheses = parentheses;
        }
    }

    #[cold]
    fn skip_item(&mut self, braces: u32) {
        // The end of a block ends the item, but the end of an initializer or a struct does not.
        let mut in_block = false;
        let mut previous = Kind::RParen;
        while !(self.at(Kind::Eof) || self.at(Kind::RBrace) && self.open_braces <= braces) {
            in_block |= self.at(Kind::LBrace) && matches!(previous, Kind::RParen | Kind::Keyword(_));
            previous = self.advance().kind;
            let ended = previous == Kind::Semicolon || previous == Kind::RBrace && in_block;
            if ended && self.open_braces <= braces {
                return;
            }
        }
    }
}

/// Messages.
impl Parser<'_, '_> {
    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Failed {
        self.pp.diagnostics.error(loc, message);
        Failed
    }

    #[cold]
    pub fn fail<T>(&mut self, loc: Loc, message: impl Into<String>) -> Parsed<T> {
        Err(self.error(loc, message))
    }

    /// An error after which nothing more is read.
    #[cold]
    pub fn fatal(&mut self, loc: Loc, message: String) -> Failed {
        self.pp.diagnostics.fatal(loc, message);
        Failed
    }

    /// An error about something that `earlier` has already declared.
    #[cold]
    pub fn conflict(&mut self, loc: Loc, message: String, earlier: Loc) -> Failed {
        self.error(loc, message);
        self.pp.diagnostics.note(earlier, "the earlier one is here");
        Failed
    }

    #[cold]
    pub fn warn(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.pp.diagnostics.warning(loc, name, message);
    }

    /// A warning about a value, which would be noise in code that a constant condition has turned off.
    #[cold]
    pub fn warn_if_reached(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        if self.flow.reachable {
            self.warn(loc, name, message);
        }
    }

    /// A warning that is off by default.
    #[cold]
    pub fn lint(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.pp.lint(loc, name, message);
    }

    /// The name in quotes.
    pub fn quote(&self, name: Name) -> String {
        format!("'{}'", self.pp.names.text(name))
    }

    /// The type in quotes.
    pub fn spell(&self, ty: Ty) -> String {
        format!("'{}'", self.types.spell(ty, &self.pp.names))
    }
}
