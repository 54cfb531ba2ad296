//! Statements, which become a flat list of labels and jumps as they are read.
//!
//! Chains of `else if` and runs of labels are read in loops, so only real nesting uses the stack.

use ir::Span;

use super::{Attributes, Failed, Parsed, Parser};
use crate::check::{Meaning, Switch};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::{BlockId, Case, ExprId, ExprKind, GuardKind, LabelId, Stmt};
use crate::types::{Qualifiers, Ty};

/// A loop's condition of at most this many nodes is also tested before the loop, which then needs no jump.
const MAX_COPIED_CONDITION: usize = 40;

/// A loop's condition.
#[derive(Clone, Copy)]
struct Test {
    condition: ExprId,
    may_copy: bool,
    loc: Loc,
}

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
        let first_statement = self.flow.statements.len();
        let attributes = self.labels()?;
        let is_labelled = self.flow.statements.len() > first_statement;
        self.excusing(|parser| {
            let (loc, is_end) = (parser.token.loc, parser.at(Kind::RBrace));
            if !is_end && !parser.at_declaration() && !parser.at_unknown_type() {
                *follows_statement |= !parser.at(Kind::Keyword(Keyword::Label));
                return parser.unlabeled_statement();
            }
            if is_labelled {
                parser.extension(loc, Since::C23, "labels that no statement follows");
            }
            if is_end {
                return Ok(());
            }
            if std::mem::take(follows_statement) {
                parser.named_extension(
                    loc,
                    Since::C99,
                    "declaration-after-statement",
                    "declarations after statements",
                );
            }
            parser.locate(loc);
            parser.declaration(attributes)
        })
    }

    /// The body of an `if`, a loop or a `switch`. Even without braces it keeps the tags that it declares.
    fn statement(&mut self) {
        self.scopes.open();
        self.recovering(|parser| {
            parser.labels()?;
            parser.unlabeled_statement()
        });
        self.scopes.close();
    }

    /// Runs `rule` in a scope of its own.
    fn scoped(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (guard, block) = (self.flow.guard, self.open_block(self.token.loc));
        let own = BlockId::new(self.unit.block_ends.len());
        let outer = std::mem::replace(&mut self.flow.innermost_block, own);
        self.unit.block_ends.push(own);
        self.scopes.open();
        let outcome = self.nested(rule);
        self.unit.block_ends[own.index()] = BlockId::new(self.unit.block_ends.len());
        self.flow.innermost_block = outer;
        self.close_guards(guard);
        self.scopes.close();
        self.flow.block = block;
        outcome
    }

    /// Reads any labels, and gives the attributes that follow the last.
    fn labels(&mut self) -> Parsed<Attributes> {
        loop {
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            let Token { kind, .. } = self.token;
            match kind {
                Kind::Keyword(Keyword::Case) => self.case_label()?,
                Kind::Keyword(Keyword::Default) => self.default_label()?,
                Kind::Ident if self.peek().kind == Kind::Colon => {
                    let token = self.advance();
                    self.advance();
                    let excused = self.at(Kind::Keyword(Keyword::Attribute));
                    self.define_label(token.name, token.loc, excused);
                }
                _ => return Ok(attributes),
            }
        }
    }

    fn unlabeled_statement(&mut self) -> Parsed<()> {
        let loc = self.token.loc;
        if !matches!(self.token.kind, Kind::LBrace | Kind::Semicolon) {
            self.locate(loc);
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
            Kind::Keyword(Keyword::Break) => {
                self.leave_loop(self.flow.break_label, "'break' outside a loop or switch")
            }
            Kind::Keyword(Keyword::Continue) => {
                self.leave_loop(self.flow.continue_label, "'continue' outside a loop")
            }
            Kind::Keyword(Keyword::Asm) => self.asm_statement(),
            Kind::Keyword(Keyword::Label) => self.local_labels(),
            Kind::Keyword(Keyword::Else) => self.fail(loc, "'else' without an 'if'"),
            _ => self.expression_statement(),
        }
    }

    fn expression_statement(&mut self) -> Parsed<()> {
        let expr = self.expression()?;
        let expr = self.value(expr)?;
        self.expect_semicolon()?;
        if self.at(Kind::RBrace) && self.flow.value_braces == self.open_braces {
            self.flow.last_value = Some((expr, self.flow.statements.len()));
        } else {
            self.check_discarded(expr);
        }
        self.emit(Stmt::Expr(expr));
        Ok(())
    }

    /// Reads `(condition)`. After an error in it, the statement is still read.
    fn condition_in_parentheses(&mut self) -> Parsed<ExprId> {
        let (braces, depth) = (self.open_braces, self.open_parentheses);
        let loc = self.expect(Kind::LParen)?.loc;
        match self.condition() {
            Ok(condition) => self.expect(Kind::RParen).map(|_| condition),
            Err(failed) => {
                while self.open_parentheses > depth {
                    if matches!(self.token.kind, Kind::Eof | Kind::Semicolon) || self.open_braces != braces {
                        return Err(failed);
                    }
                    self.advance();
                }
                Ok(self.literal(1, Ty::INT, loc))
            }
        }
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        let condition = self.expression()?;
        if matches!(self.kind(condition), ExprKind::Assign(..)) && self.parenthesized != condition {
            self.lint(self.loc(condition), "parentheses", "an assignment is used as a condition");
        }
        self.scalar_value(condition)
    }

    fn if_statement(&mut self) -> Parsed<()> {
        let mut inner_scopes = 0;
        let outcome = self.if_chain(&mut inner_scopes);
        (0..inner_scopes).for_each(|_| self.scopes.close());
        outcome
    }

    /// Reads each `else if` in a loop, and leaves its scope open.
    fn if_chain(&mut self, inner_scopes: &mut usize) -> Parsed<()> {
        let mut end = None;
        loop {
            self.locate(self.token.loc);
            self.advance();
            let condition = self.condition_in_parentheses()?;
            let otherwise = self.new_label();
            self.jump_if(condition, false, otherwise);
            self.statement();
            if !self.eat_keyword(Keyword::Else) {
                self.place(otherwise);
                break;
            }
            let end = *end.get_or_insert_with(|| self.new_label());
            self.jump(end);
            self.place(otherwise);
            if !self.at(Kind::Keyword(Keyword::If)) {
                self.statement();
                break;
            }
            self.scopes.open();
            *inner_scopes += 1;
        }
        if let Some(end) = end {
            self.place(end);
        }
        Ok(())
    }

    fn loop_test(&mut self, rule: fn(&mut Self) -> Parsed<ExprId>) -> Parsed<Test> {
        let (exprs, statements) = (self.unit.exprs.len(), self.unit.statements.len());
        let (loc, condition) = (self.token.loc, rule(self)?);
        // A statement expression has labels, which can be placed only once.
        let is_small = self.unit.exprs.len() - exprs <= MAX_COPIED_CONDITION;
        Ok(Test { condition, may_copy: is_small && self.unit.statements.len() == statements, loc })
    }

    fn while_statement(&mut self) -> Parsed<()> {
        self.advance();
        let test = self.loop_test(Self::condition_in_parentheses)?;
        self.tested_loop(test, None);
        Ok(())
    }

    fn for_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.locate(loc);
        self.expect(Kind::LParen)?;
        let depth = self.open_parentheses;
        let (test, step) = self.for_header(loc).unwrap_or_else(|Failed| {
            while self.open_parentheses >= depth
                && !matches!(self.token.kind, Kind::Eof | Kind::LBrace | Kind::RBrace)
            {
                self.advance();
            }
            (self.endless(loc), None)
        });
        self.tested_loop(test, step);
        Ok(())
    }

    fn endless(&mut self, loc: Loc) -> Test {
        Test { condition: self.literal(1, Ty::INT, loc), may_copy: true, loc }
    }

    fn for_header(&mut self, loc: Loc) -> Parsed<(Test, Option<ExprId>)> {
        if self.at_declaration() || self.at_attributes() || self.at_unknown_type() {
            self.extension(loc, Since::C99, "declarations in 'for'");
            self.declaration(Attributes::default())?;
        } else if !self.eat(Kind::Semicolon) {
            self.expression_statement()?;
        }
        let test =
            if self.at(Kind::Semicolon) { self.endless(loc) } else { self.loop_test(Self::condition)? };
        self.expect(Kind::Semicolon)?;
        let step = if self.at(Kind::RParen) { None } else { Some(self.expression()?) };
        let step = step.map(|step| self.value(step)).transpose()?;
        self.expect(Kind::RParen)?;
        Ok((test, step))
    }

    /// Reads the body of a `while` or `for` loop, and puts the test at the bottom.
    fn tested_loop(&mut self, test: Test, step: Option<ExprId>) {
        let [top, next, bottom, end] = [(); 4].map(|()| self.new_label());
        let entered = self.flow.reachable;
        if test.may_copy {
            self.jump_if(test.condition, false, end);
        } else {
            self.jump(bottom);
            self.flow.reachable = entered;
        }
        self.place(top);
        self.loop_body(next, end);
        if let Some(step) = step {
            self.locate(self.loc(step));
            self.emit(Stmt::Expr(step));
        }
        self.place(bottom);
        self.locate(test.loc);
        self.jump_if(test.condition, true, top);
        self.place(end);
    }

    fn loop_body(&mut self, next: LabelId, end: LabelId) {
        let outer = (self.flow.continue_label.replace(next), self.flow.break_label.replace(end));
        self.statement();
        (self.flow.continue_label, self.flow.break_label) = outer;
        self.place(next);
    }

    fn do_statement(&mut self) -> Parsed<()> {
        self.advance();
        let [top, next, end] = [(); 3].map(|()| self.new_label());
        self.place(top);
        self.loop_body(next, end);
        if !self.eat_keyword(Keyword::While) {
            return Err(self.unexpected("'while'"));
        }
        self.locate(self.previous_loc);
        let condition = self.condition_in_parentheses()?;
        self.jump_if(condition, true, top);
        self.place(end);
        self.expect_semicolon()
    }

    fn switch_statement(&mut self) -> Parsed<()> {
        self.advance();
        let value = self.condition_in_parentheses()?;
        let value = self.integer_value(value, "the value of a switch")?;
        let value = self.promote(value);
        let (end, position) = (self.new_label(), self.flow.statements.len());
        let (guard, reached) = (self.flow.guard, self.flow.reachable);
        self.emit(Stmt::Switch { value, cases: Span::default(), default: end });
        let inner = Switch { ty: self.ty(value), guard, reached, cases: Vec::new(), default: None };
        let outer = (self.flow.switch.replace(inner), self.flow.break_label.replace(end));
        self.statement();
        self.flow.break_label = outer.1;
        if let Some(Switch { cases, default, .. }) = std::mem::replace(&mut self.flow.switch, outer.0) {
            let cases = self.sorted_cases(cases);
            self.unit[end].reached |= reached && default.is_none();
            let default = default.map_or(end, |(label, _)| label);
            self.flow.statements[position] = Stmt::Switch { value, cases, default };
        }
        self.place(end);
        Ok(())
    }

    fn sorted_cases(&mut self, mut cases: Vec<Case>) -> Span {
        cases.sort_by_key(|case| case.low);
        for pair in cases.windows(2).filter(|pair| pair[1].low <= pair[0].high) {
            self.conflict(pair[1].loc, format!("duplicate case value {}", pair[1].low), pair[0].loc);
        }
        let first = self.unit.cases.len();
        self.unit.cases.append(&mut cases);
        Span::new(first, self.unit.cases.len())
    }

    /// Places a label that the innermost switch jumps to.
    fn switch_label(&mut self, loc: Loc) -> Parsed<(LabelId, &mut Switch)> {
        self.expect(Kind::Colon)?;
        let Some(&Switch { guard, reached, .. }) = self.flow.switch.as_ref() else {
            return self.fail(loc, "this label is not inside a switch");
        };
        // Labels in a row share one place, so that the switch sees one target.
        let label = match self.flow.statements.last() {
            Some(&Stmt::Label(label)) if self.unit[label].guard == self.flow.guard => label,
            _ => {
                let label = self.new_label();
                self.place(label);
                label
            }
        };
        self.check_entry(guard, label, loc);
        self.unit[label].reached |= reached;
        self.flow.reachable |= reached;
        self.flow.switch.as_mut().map(|switch| (label, switch)).ok_or(Failed)
    }

    fn case_label(&mut self) -> Parsed<()> {
        self.advance();
        let loc = self.token.loc;
        let low = self.integer_constant()?;
        let high = self.end_of_range(low)?;
        let integer = self.flow.switch.as_ref().and_then(|switch| self.types.integer(switch.ty));
        let [low, high] = [low, high].map(|value| integer.map_or(value, |integer| integer.wrap(value)));
        let (label, switch) = self.switch_label(loc)?;
        if low <= high {
            switch.cases.push(Case { low, high, label, loc });
        } else {
            self.warn(loc, "switch", "this case range is empty");
        }
        Ok(())
    }

    /// The constant after `...`, or else `low`.
    pub(super) fn end_of_range(&mut self, low: i128) -> Parsed<i128> {
        if !self.eat(Kind::Ellipsis) {
            return Ok(low);
        }
        self.extension(self.previous_loc, Since::Never, "ranges");
        self.integer_constant()
    }

    fn default_label(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let (label, switch) = self.switch_label(loc)?;
        if let Some((_, earlier)) = switch.default.replace((label, loc)) {
            self.conflict(loc, "a switch has only one 'default' label".to_owned(), earlier);
        }
        Ok(())
    }

    fn leave_loop(&mut self, target: Option<LabelId>, complaint: &str) -> Parsed<()> {
        let loc = self.advance().loc;
        let Some(target) = target else { return self.fail(loc, complaint) };
        self.jump(target);
        self.expect_semicolon()
    }

    fn goto_statement(&mut self) -> Parsed<()> {
        self.advance();
        if self.eat(Kind::Star) {
            self.extension(self.previous_loc, Since::Never, "computed 'goto'");
            let target = self.expression()?;
            let ty = self.types.pointer_to(Ty::VOID.with(Qualifiers::CONST));
            let target = self.convert_for_initializer(target, ty)?;
            self.emit(Stmt::ComputedGoto(target));
        } else {
            let token = self.expect(Kind::Ident)?;
            self.goto(token.name, token.loc);
        }
        self.expect_semicolon()
    }

    fn return_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let value = if self.at(Kind::Semicolon) { None } else { Some(self.expression()?) };
        let value = self.returned_value(value, loc)?;
        self.emit(Stmt::Return { value, from: self.flow.guard });
        self.expect_semicolon()
    }

    /// `__label__ a, b;`
    fn local_labels(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.extension(loc, Since::Never, "local labels");
        loop {
            let token = self.expect(Kind::Ident)?;
            let index = self.new_named_label(token.name, token.loc);
            self.scopes.bind(token.name, token.loc, Meaning::Label(index));
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon();
            }
        }
    }

    /// Reads `{ ... }` after a `(`.
    #[inline(never)]
    pub(super) fn statement_expression(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        if self.flow.function.is_none() {
            return self.fail(loc, "a statement expression is only allowed inside a function");
        }
        self.extension(loc, Since::Never, "statement expressions");
        self.advance();
        let (first_local, own_block) = (self.unit.locals.len(), BlockId::new(self.unit.block_ends.len()));
        let (first, reachable) = (self.flow.statements.len(), self.flow.reachable);
        let outer_braces = std::mem::replace(&mut self.flow.value_braces, self.open_braces);
        let was_static = std::mem::take(&mut self.in_static_initializer);
        let mut value = ExprId::NONE;
        let outcome = self.scoped(|parser| {
            parser.open_guard(GuardKind::StatementExpression, loc);
            let own_guard = parser.flow.guard;
            parser.block_items()?;
            value = parser.take_last_value(parser.flow.guard != own_guard);
            Ok(())
        });
        (self.flow.value_braces, self.in_static_initializer) = (outer_braces, was_static);
        // The expression may well be one that is not evaluated.
        self.flow.reachable = reachable;
        let start = self.unit.statements.len();
        self.unit.statements.extend(self.flow.statements.drain(first..));
        outcome?;
        let statements = Span::new(start, self.unit.statements.len());
        let ty = if value == ExprId::NONE { Ty::VOID } else { self.ty(value).unqualified() };
        if self.types.is_pointer(ty) || self.types.record(ty).is_some() {
            // The value may lie in one of its variables, and is read afterward.
            let own = self.unit.locals[first_local..].iter_mut().filter(|local| local.block == own_block);
            own.for_each(|local| local.block = self.flow.innermost_block);
        }
        if statements.len == 0 && value != ExprId::NONE && self.constant(value).is_some() {
            return Ok(value);
        }
        Ok(self.node(ExprKind::Statements(statements, value), ty, loc))
    }

    /// Takes the last statement as the value of a statement expression, if it is an expression.
    fn take_last_value(&mut self, has_guards: bool) -> ExprId {
        let last =
            self.flow.last_value.take().filter(|&(_, position)| position + 1 == self.flow.statements.len());
        let Some((value, _)) = last.filter(|&(value, _)| !self.types.is_void(self.ty(value))) else {
            return ExprId::NONE;
        };
        self.flow.statements.pop();
        if !has_guards {
            return value;
        }
        let (assignment, copy) = self.temporary(value);
        self.emit(Stmt::Expr(assignment));
        copy
    }
}
