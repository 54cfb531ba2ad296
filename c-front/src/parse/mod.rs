//! The grammar: recursive descent over the preprocessor's tokens, in one pass.
//!
//! Each rule hands what it has read to the [`Checker`], which types it and builds the [`Unit`]; the parser
//! itself keeps only its place among the tokens. After an error a rule returns [`Failed`], and the nearest
//! statement, member or declaration skips to its end and goes on.

mod asm;
mod attribute;
mod builtin;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod literal;
mod record;
mod specifier;
mod statement;

use crate::Options;
use crate::check::{Checked, Checker, Derivation, Failed, MAX_NESTING, Note, Spelled};
use crate::preprocess::{Preprocessor, Since};
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::{ExprId, Unit};
use crate::types::Types;

type Parsed<T> = Checked<T>;

struct Parser<'p, 'a> {
    check: Checker<'p, 'a>,
    token: Token,
    peeked: Option<Token>,
    previous_loc: Loc,
    /// A stack of what the unfinished declarators derive.
    derivations: Vec<Derivation>,
    /// The adjacent string literals that were read last.
    string_pieces: Vec<Spelled>,
    /// The last expression to be closed in parentheses.
    parenthesized: ExprId,
    /// How many lengths `[*]` have been read outside the parameter lists that are complete.
    stars: u32,
    nesting: u32,
    open_braces: u32,
    open_parentheses: u32,
    /// How many braces are open in the innermost statement expression, or zero outside one.
    value_braces: u32,
}

/// Reads the whole translation unit. Errors are left with the preprocessor's diagnostics.
pub fn parse(pp: &mut Preprocessor<'_>, options: &Options) -> (Unit, Types) {
    read(Checker::new(pp, options)).finish()
}

/// Reads it only for what it declares.
pub fn survey(pp: &mut Preprocessor<'_>) -> Vec<(Loc, Note)> {
    let options = Options::default();
    let mut check = Checker::new(pp, &options);
    check.start_notes();
    read(check).take_notes()
}

fn read<'p, 'a>(mut check: Checker<'p, 'a>) -> Checker<'p, 'a> {
    let pp = check.preprocessor();
    let token = pp.next_token();
    let is_empty = token.kind == Kind::Eof && !pp.diagnostics.has_errors();
    let mut parser = Parser {
        check,
        token,
        peeked: None,
        previous_loc: Loc::NONE,
        derivations: Vec::new(),
        string_pieces: Vec::new(),
        parenthesized: ExprId::NONE,
        stars: 0,
        nesting: 0,
        open_braces: 0,
        open_parentheses: 0,
        value_braces: 0,
    };
    if is_empty {
        parser.check.extension(token.loc, Since::Never, "files without a declaration");
    }
    while !parser.at(Kind::Eof) {
        if parser.at(Kind::RBrace) {
            parser.check.error(parser.token.loc, "'}' closes nothing");
            parser.advance();
        }
        let first_local = parser.check.local_mark();
        parser.recovering(|parser| parser.excusing(Parser::external_declaration));
        parser.check.close_external(first_local);
        parser.parenthesized = ExprId::NONE;
        parser.check.note(parser.previous_loc, Note::End);
    }
    parser.check
}

#[inline]
fn spelled(Token { name, loc, .. }: Token) -> Spelled {
    Spelled { name, loc }
}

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
        match self.peeked {
            Some(next) => (self.token, self.peeked) = (next, None),
            None => self.check.preprocessor().read_token(&mut self.token),
        }
        token
    }

    /// The preprocessor must know before it reads a pragma behind the brace.
    #[inline]
    fn set_open_braces(&mut self, count: u32) {
        (self.open_braces, self.check.preprocessor().leniency.is_in_braces) = (count, count > 0);
    }

    /// Skips any `__extension__`, and runs the rule that it applies to.
    #[inline]
    fn excusing<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let was_excused = self.check.is_excused();
        while self.eat_keyword(Keyword::Extension) {
            self.check.set_excused(true);
        }
        let outcome = rule(self);
        self.check.set_excused(was_excused);
        outcome
    }

    /// The token after the current one.
    #[inline]
    fn peek(&mut self) -> Token {
        if self.peeked.is_none() {
            self.check.preprocessor().read_token(self.peeked.insert(Token::default()));
        }
        self.peeked.unwrap_or_default()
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

    #[inline]
    fn name(&mut self) -> Parsed<Spelled> {
        self.expect(Kind::Ident).map(spelled)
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
        let message = format!("expected {wanted}, found {}", self.check.names().describe(self.token));
        if self.at(Kind::Eof) {
            return self.check.fatal(self.previous_loc, message);
        }
        self.check.error(self.token.loc, message)
    }

    /// A `;` that is missing at the end of a line is reported there, and the next line is not skipped.
    #[inline]
    fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) { Ok(()) } else { self.missing_semicolon() }
    }

    #[cold]
    fn missing_semicolon(&mut self) -> Parsed<()> {
        let sources = &self.check.preprocessor().sources;
        let line = |loc| sources.position(loc).map(|position| position.line);
        if line(self.previous_loc) == line(self.token.loc) {
            return Err(self.missing(Kind::Semicolon));
        }
        self.check.error(self.previous_loc, "expected ';' after this");
        Ok(())
    }

    /// The keyword that `token` is. Those of later dialects count as long as the program gives them no
    /// meaning of its own.
    #[inline]
    fn keyword(&self, token: Token) -> Option<Keyword> {
        match token.kind {
            Kind::Keyword(keyword) => Some(keyword),
            Kind::Ident => token.name.keyword().filter(|_| self.check.meaning(token.name).is_none()),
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
            return Err(self.check.too_deep(self.token.loc));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Runs a rule that ends with `;` or a block. If it fails, skips the rest of what it was reading.
    #[inline]
    fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) {
        let (checkpoint, derivations) = (self.check.checkpoint(), self.derivations.len());
        let (braces, parentheses) = (self.open_braces, self.open_parentheses);
        if rule(self).is_err() {
            self.check.recover(checkpoint);
            self.derivations.truncate(derivations);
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
