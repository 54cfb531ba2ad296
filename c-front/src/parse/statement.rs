//! Statements.
//!
//! Chains of `else if` and runs of labels are read in loops, so only real nesting uses the stack.

use super::{Parsed, Parser};
use crate::check::{Attributes, Failed, Test};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::ExprId;
use crate::types::Ty;

impl Parser<'_, '_> {
    /// Reads up to and past the `}`.
    pub(super) fn block_items(&mut self) -> Parsed<()> {
        let mut follows_statement = false;
        while !self.eat(Kind::RBrace) {
            if self.at(Kind::Eof) {
                return Err(self.missing(Kind::RBrace));
            }
            self.recovering(|parser| parser.block_item(&mut follows_statement));
        }
        Ok(())
    }

    fn block_item(&mut self, follows_statement: &mut bool) -> Parsed<()> {
        let mut attributes = Attributes::default();
        let is_labelled = self.labels(&mut attributes)?;
        self.excusing(|parser| {
            let (loc, is_end) = (parser.token.loc, parser.at(Kind::RBrace));
            if !is_end && !parser.at_declaration() && !parser.at_unknown_type() {
                *follows_statement |= !parser.at(Kind::Keyword(Keyword::Label));
                return parser.unlabeled_statement();
            }
            if is_labelled {
                parser.check.extension(loc, Since::C23, "labels that no statement follows");
            }
            if is_end {
                return Ok(());
            }
            if std::mem::take(follows_statement) {
                parser.check.named_extension(
                    loc,
                    Since::C99,
                    "declaration-after-statement",
                    "declarations after statements",
                );
            }
            parser.check.locate(loc);
            parser.declaration(attributes)
        })
    }

    /// The body of an `if`, a loop or a `switch`. Even without braces it keeps the tags that it declares.
    fn statement(&mut self) {
        self.check.open_scope();
        self.recovering(|parser| {
            parser.labels(&mut Attributes::default())?;
            parser.unlabeled_statement()
        });
        self.check.close_scope();
    }

    /// Runs `rule` in a scope of its own.
    fn scoped(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let block = self.check.open_block(self.token.loc);
        let outcome = self.nested(rule);
        self.check.close_block(block);
        outcome
    }

    /// Reads any labels, and says whether there was one. `attributes` become those that follow the last.
    #[inline]
    fn labels(&mut self, attributes: &mut Attributes) -> Parsed<bool> {
        let may_have_any = match self.token.kind {
            Kind::Ident => self.peek().kind == Kind::Colon,
            Kind::Keyword(Keyword::Case | Keyword::Default | Keyword::Attribute) | Kind::LBracket => true,
            _ => false,
        };
        if may_have_any { self.run_of_labels(attributes) } else { Ok(false) }
    }

    #[inline(never)]
    fn run_of_labels(&mut self, attributes: &mut Attributes) -> Parsed<bool> {
        let mut is_labelled = false;
        loop {
            *attributes = Attributes::default();
            self.attributes(attributes)?;
            let Token { kind, .. } = self.token;
            match kind {
                Kind::Keyword(Keyword::Case) => self.case_label()?,
                Kind::Keyword(Keyword::Default) => self.default_label()?,
                Kind::Ident if self.peek().kind == Kind::Colon => {
                    let token = self.advance();
                    self.advance();
                    let excused = self.at(Kind::Keyword(Keyword::Attribute));
                    self.check.define_label(token.name, token.loc, excused);
                }
                _ => return Ok(is_labelled),
            }
            is_labelled = true;
        }
    }

    fn unlabeled_statement(&mut self) -> Parsed<()> {
        let loc = self.token.loc;
        if !matches!(self.token.kind, Kind::LBrace | Kind::Semicolon) {
            self.check.locate(loc);
        }
        match self.token.kind {
            Kind::LBrace => {
                self.advance();
                self.scoped(Self::block_items)
            }
            Kind::Semicolon => self.expect_semicolon(),
            Kind::Keyword(Keyword::If) => self.scoped(Self::if_statement),
            Kind::Keyword(Keyword::While) => self.scoped(Self::while_statement),
            Kind::Keyword(Keyword::Do) => self.scoped(Self::do_statement),
            Kind::Keyword(Keyword::For) => self.scoped(Self::for_statement),
            Kind::Keyword(Keyword::Switch) => self.scoped(Self::switch_statement),
            Kind::Keyword(Keyword::Return) => self.return_statement(),
            Kind::Keyword(Keyword::Goto) => self.goto_statement(),
            Kind::Keyword(Keyword::Break | Keyword::Continue) => self.leave_loop(),
            Kind::Keyword(Keyword::Asm) => self.asm_statement(),
            Kind::Keyword(Keyword::Label) => self.local_labels(),
            Kind::Keyword(Keyword::Else) => self.check.fail(loc, "'else' without an 'if'"),
            _ => self.expression_statement(),
        }
    }

    fn expression_statement(&mut self) -> Parsed<()> {
        let expr = self.expression()?;
        let expr = self.check.value(expr)?;
        self.expect_semicolon()?;
        let is_result = self.at(Kind::RBrace) && self.value_braces == self.open_braces;
        self.check.expression_statement(expr, is_result);
        Ok(())
    }

    fn condition_in_parentheses(&mut self) -> Parsed<ExprId> {
        self.in_parentheses(Self::condition)
    }

    /// Reads what decides a statement. After an error in it, the statement is still read.
    #[inline]
    fn in_parentheses(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let (braces, depth) = (self.open_braces, self.open_parentheses);
        let loc = self.expect(Kind::LParen)?.loc;
        match rule(self) {
            Ok(condition) => self.expect(Kind::RParen).map(|_| condition),
            Err(failed) => {
                while self.open_parentheses > depth {
                    if matches!(self.token.kind, Kind::Eof | Kind::Semicolon) || self.open_braces != braces {
                        return Err(failed);
                    }
                    self.advance();
                }
                Ok(self.check.literal(1, Ty::INT, loc))
            }
        }
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        let condition = self.expression()?;
        self.check.condition(condition, self.parenthesized == condition)
    }

    fn if_statement(&mut self) -> Parsed<()> {
        let mut inner_scopes = 0;
        let outcome = self.if_chain(&mut inner_scopes);
        (0..inner_scopes).for_each(|_| self.check.close_scope());
        outcome
    }

    /// Reads each `else if` in a loop, and leaves its scope open.
    fn if_chain(&mut self, inner_scopes: &mut usize) -> Parsed<()> {
        let mut end = None;
        loop {
            self.check.locate(self.token.loc);
            self.advance();
            let condition = self.condition_in_parentheses()?;
            let otherwise = self.check.open_if(condition);
            self.statement();
            if !self.eat_keyword(Keyword::Else) {
                self.check.place(otherwise);
                break;
            }
            end = Some(self.check.open_else(otherwise, end));
            if !self.at(Kind::Keyword(Keyword::If)) {
                self.statement();
                break;
            }
            self.check.open_scope();
            *inner_scopes += 1;
        }
        if let Some(end) = end {
            self.check.place(end);
        }
        Ok(())
    }

    fn loop_test(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<Test> {
        let start = self.check.start_test(self.token.loc);
        let condition = rule(self)?;
        Ok(self.check.loop_test(start, condition))
    }

    fn while_statement(&mut self) -> Parsed<()> {
        self.advance();
        let test = self.loop_test(Self::condition_in_parentheses)?;
        self.tested_loop(test, None);
        Ok(())
    }

    fn for_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.check.locate(loc);
        self.expect(Kind::LParen)?;
        let depth = self.open_parentheses;
        let (test, step) = self.for_header(loc).unwrap_or_else(|Failed| {
            while self.open_parentheses >= depth
                && !matches!(self.token.kind, Kind::Eof | Kind::LBrace | Kind::RBrace)
            {
                self.advance();
            }
            (self.check.endless(loc), None)
        });
        self.tested_loop(test, step);
        Ok(())
    }

    fn for_header(&mut self, loc: Loc) -> Parsed<(Test, Option<ExprId>)> {
        if self.at_declaration() || self.at_attributes() || self.at_unknown_type() {
            self.check.extension(loc, Since::C99, "declarations in 'for'");
            self.declaration(Attributes::default())?;
            self.check.check_loop_variables();
        } else if !self.eat(Kind::Semicolon) {
            self.expression_statement()?;
        }
        let test =
            if self.at(Kind::Semicolon) { self.check.endless(loc) } else { self.loop_test(Self::condition)? };
        self.expect(Kind::Semicolon)?;
        let step = if self.at(Kind::RParen) { None } else { Some(self.expression()?) };
        let step = step.map(|step| self.check.value(step)).transpose()?;
        self.expect(Kind::RParen)?;
        Ok((test, step))
    }

    /// Reads the body of a `while` or `for` loop.
    fn tested_loop(&mut self, test: Test, step: Option<ExprId>) {
        let open = self.check.open_tested_loop(test);
        self.statement();
        self.check.close_tested_loop(open, step);
    }

    fn do_statement(&mut self) -> Parsed<()> {
        self.advance();
        let body = self.check.open_do_loop();
        self.statement();
        self.check.close_loop_body(&body);
        if !self.eat_keyword(Keyword::While) {
            return Err(self.unexpected("'while'"));
        }
        self.check.locate(self.previous_loc);
        let condition = self.condition_in_parentheses()?;
        self.check.close_loop(body, condition);
        self.expect_semicolon()
    }

    fn switch_statement(&mut self) -> Parsed<()> {
        self.advance();
        let value = self.in_parentheses(Self::expression)?;
        let switch = self.check.open_switch(value)?;
        self.statement();
        self.check.close_switch(switch);
        Ok(())
    }

    fn case_label(&mut self) -> Parsed<()> {
        self.advance();
        let loc = self.token.loc;
        let low = self.integer_constant()?;
        let high = self.end_of_range(low)?;
        self.expect(Kind::Colon)?;
        self.check.case_label(low, high, loc)
    }

    /// The constant after `...`, or else `low`.
    pub(super) fn end_of_range(&mut self, low: i128) -> Parsed<i128> {
        if !self.eat(Kind::Ellipsis) {
            return Ok(low);
        }
        self.check.extension(self.previous_loc, Since::Never, "ranges");
        self.integer_constant()
    }

    fn default_label(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.expect(Kind::Colon)?;
        self.check.default_label(loc)
    }

    /// `break;` or `continue;`
    fn leave_loop(&mut self) -> Parsed<()> {
        let Token { kind, loc, .. } = self.advance();
        match kind {
            Kind::Keyword(Keyword::Break) => self.check.break_statement(loc)?,
            _ => self.check.continue_statement(loc)?,
        }
        self.expect_semicolon()
    }

    fn goto_statement(&mut self) -> Parsed<()> {
        self.advance();
        if self.eat(Kind::Star) {
            self.check.extension(self.previous_loc, Since::Never, "computed 'goto'");
            let target = self.expression()?;
            self.check.computed_goto(target)?;
        } else {
            let token = self.expect(Kind::Ident)?;
            self.check.goto(token.name, token.loc);
        }
        self.expect_semicolon()
    }

    fn return_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let value = if self.at(Kind::Semicolon) { None } else { Some(self.expression()?) };
        self.check.return_statement(value, loc)?;
        self.expect_semicolon()
    }

    /// `__label__ a, b;`
    fn local_labels(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.check.extension(loc, Since::Never, "local labels");
        loop {
            let label = self.name()?;
            self.check.declare_local_label(label);
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon();
            }
        }
    }

    /// Reads `{ ... }` after a `(`.
    #[inline(never)]
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let open = self.check.open_statement_expression(loc)?;
        self.advance();
        let outer_braces = std::mem::replace(&mut self.value_braces, self.open_braces);
        let mut value = ExprId::NONE;
        let outcome = self.scoped(|parser| {
            let guard = parser.check.guard_statement_expression(loc);
            parser.block_items()?;
            value = parser.check.take_last_value(guard);
            Ok(())
        });
        self.value_braces = outer_braces;
        self.check.close_statement_expression(open, outcome.map(|()| value))
    }
}
