//! Expressions. Binary operators are read by precedence climbing, so a long chain is a loop.

use super::{Parsed, Parser, spelled};
use crate::check::{Checker, Failed, Meaning, Spelled};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::{BinaryOp, ExprId};
use crate::types::Ty;

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Logical { all: bool },
}

/// An operator and how tightly it binds.
#[inline]
fn infix(kind: Kind) -> Option<(Infix, u8)> {
    let (op, precedence) = match kind {
        Kind::PipePipe => return Some((Infix::Logical { all: false }, 1)),
        Kind::AmpAmp => return Some((Infix::Logical { all: true }, 2)),
        Kind::Pipe => (BinaryOp::Or, 3),
        Kind::Caret => (BinaryOp::Xor, 4),
        Kind::Amp => (BinaryOp::And, 5),
        Kind::EqEq => (BinaryOp::Eq, 6),
        Kind::BangEq => (BinaryOp::Ne, 6),
        Kind::Less => (BinaryOp::Lt, 7),
        Kind::LessEq => (BinaryOp::Le, 7),
        Kind::Greater => (BinaryOp::Gt, 7),
        Kind::GreaterEq => (BinaryOp::Ge, 7),
        Kind::Shl => (BinaryOp::Shl, 8),
        Kind::Shr => (BinaryOp::Shr, 8),
        Kind::Plus => (BinaryOp::Add, 9),
        Kind::Minus => (BinaryOp::Sub, 9),
        Kind::Star => (BinaryOp::Mul, 10),
        Kind::Slash => (BinaryOp::Div, 10),
        Kind::Percent => (BinaryOp::Rem, 10),
        _ => return None,
    };
    Some((Infix::Binary(op), precedence))
}

#[inline]
fn compound_assignment(kind: Kind) -> Option<BinaryOp> {
    Some(match kind {
        Kind::PlusEq => BinaryOp::Add,
        Kind::MinusEq => BinaryOp::Sub,
        Kind::StarEq => BinaryOp::Mul,
        Kind::SlashEq => BinaryOp::Div,
        Kind::PercentEq => BinaryOp::Rem,
        Kind::AmpEq => BinaryOp::And,
        Kind::PipeEq => BinaryOp::Or,
        Kind::CaretEq => BinaryOp::Xor,
        Kind::ShlEq => BinaryOp::Shl,
        Kind::ShrEq => BinaryOp::Shr,
        _ => return None,
    })
}

impl<'p, 'a> Parser<'p, 'a> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut expr = self.assignment()?;
        if !self.at(Kind::Comma) {
            return Ok(expr);
        }
        let first = self.check.operand_mark();
        while self.eat(Kind::Comma) {
            let discarded = self.check.value(expr)?;
            self.check.push_operand(discarded);
            expr = self.assignment()?;
        }
        let last = self.check.value(expr)?;
        Ok(self.check.sequence(first, last))
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        self.nested(|parser| {
            let left = parser.conditional()?;
            let Token { kind, loc, .. } = parser.token;
            let op = compound_assignment(kind);
            if op.is_none() && kind != Kind::Eq {
                return Ok(left);
            }
            parser.advance();
            let right = parser.assignment()?;
            match op {
                Some(op) => parser.check.update(op, left, right, false, loc),
                None => parser.check.assign(left, right, loc),
            }
        })
    }

    /// Reads a constant expression of integer type.
    pub(super) fn integer_constant(&mut self) -> Parsed<i128> {
        let (loc, before) = (self.token.loc, self.check.require_constant());
        let value = self.nested(Self::conditional).and_then(|expr| self.check.integer_constant(expr, loc));
        self.check.resume(before);
        value
    }

    #[inline]
    fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.binary_chain(0)?;
        if self.at(Kind::Question) { self.conditional_chain(first) } else { Ok(first) }
    }

    /// Reads `? a : b ? c : d ...`.
    #[inline(never)]
    fn conditional_chain(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let (first, mut decided) = (self.check.operand_mark(), false);
        while self.eat(Kind::Question) {
            let mut repeated = None;
            if self.at(Kind::Colon) {
                self.check.extension(self.token.loc, Since::Never, "'?:' without a middle operand");
                let (evaluated, again) = self.check.repeated_condition(last)?;
                (last, repeated) = (evaluated, Some(again));
            }
            let condition = self.check.scalar_value(last)?;
            let truth = self.check.truth(condition);
            let chosen = match repeated {
                Some(again) => again,
                None => self.skipped_if(decided || truth == Some(false), Self::expression)?,
            };
            decided |= truth == Some(true);
            self.expect(Kind::Colon)?;
            self.check.push_operand(condition);
            self.check.push_operand(chosen);
            last = self.skipped_if(decided, |parser| parser.binary_chain(0))?;
        }
        self.check.conditional_chain(first, last)
    }

    /// Reads operands joined by operators that bind more tightly than `floor`.
    #[inline]
    fn binary_chain(&mut self, floor: u8) -> Parsed<ExprId> {
        let left = self.unary()?;
        if infix(self.token.kind).is_some() { self.binary_operators(left, floor) } else { Ok(left) }
    }

    fn binary_operators(&mut self, mut left: ExprId, floor: u8) -> Parsed<ExprId> {
        while let Some((operator, precedence)) =
            infix(self.token.kind).filter(|&(_, precedence)| precedence > floor)
        {
            let Token { kind, loc, .. } = self.advance();
            left = match operator {
                Infix::Binary(op) => {
                    let right = self.nested(|parser| parser.binary_chain(precedence))?;
                    self.check.binary(op, left, right, loc)?
                }
                Infix::Logical { all } => {
                    let first = self.logical_operands(left, kind, precedence)?;
                    self.check.logical(all, first, loc)?
                }
            };
        }
        Ok(left)
    }

    /// Reads the rest of a chain of `&&` or of `||`, and says where on the operand stack it starts.
    fn logical_operands(&mut self, mut operand: ExprId, operator: Kind, precedence: u8) -> Parsed<usize> {
        let (first, mut decided) = (self.check.operand_mark(), false);
        self.check.push_operand(operand);
        loop {
            decided |= self.check.truth(operand) == Some(operator == Kind::PipePipe);
            operand =
                self.skipped_if(decided, |parser| parser.nested(|parser| parser.binary_chain(precedence)))?;
            self.check.push_operand(operand);
            if !self.eat(operator) {
                return Ok(first);
            }
        }
    }

    /// Reads an operand that, if `skipped`, is never evaluated.
    #[inline]
    pub(super) fn skipped_if<T>(
        &mut self,
        skipped: bool,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let before = self.check.skip_if(skipped);
        let outcome = rule(self);
        self.check.resume(before);
        outcome
    }

    /// A cast, a prefix operator or a postfix expression.
    fn unary(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.token;
        let primary = match kind {
            Kind::Ident => self.identifier()?,
            Kind::Number => {
                let number = spelled(self.advance());
                self.check.number(number)?
            }
            Kind::Char => {
                let character = spelled(self.advance());
                self.check.character(character)?
            }
            Kind::String => self.string()?,
            Kind::LParen => {
                self.advance();
                if self.starts_specifiers(self.token) {
                    return self.cast_or_literal(loc);
                }
                self.parenthesized_expression()?
            }
            Kind::Keyword(keyword) => self.keyword_expression(keyword)?,
            _ => return self.prefix(),
        };
        self.postfix(primary)
    }

    fn operand(&mut self) -> Parsed<ExprId> {
        self.nested(Self::unary)
    }

    fn prefix(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.token;
        let apply: fn(&mut Checker<'p, 'a>, ExprId, Loc) -> Parsed<ExprId> = match kind {
            Kind::Star => Checker::dereference,
            Kind::Amp => Checker::address_of,
            Kind::Plus => Checker::plus,
            Kind::Minus => Checker::negate,
            Kind::Tilde => Checker::complement,
            Kind::Bang => Checker::not,
            Kind::PlusPlus => |check, operand, loc| check.step(BinaryOp::Add, operand, false, loc),
            Kind::MinusMinus => |check, operand, loc| check.step(BinaryOp::Sub, operand, false, loc),
            Kind::AmpAmp => {
                self.advance();
                let label = self.expect(Kind::Ident)?;
                return self.check.label_address(label.name, label.loc);
            }
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        let operand = self.operand()?;
        apply(&mut self.check, operand, loc)
    }

    /// Reads what follows a `(` that no type follows.
    fn parenthesized_expression(&mut self) -> Parsed<ExprId> {
        let inner = if self.at(Kind::LBrace) { self.statement_expression()? } else { self.expression()? };
        self.expect(Kind::RParen)?;
        self.parenthesized = inner;
        Ok(inner)
    }

    #[inline(never)]
    fn cast_or_literal(&mut self, loc: Loc) -> Parsed<ExprId> {
        let first_length = self.check.length_mark();
        let ty = self.type_name()?;
        self.expect(Kind::RParen)?;
        if self.at(Kind::LBrace) {
            let literal = self.compound_literal(ty, first_length, loc)?;
            return self.postfix(literal);
        }
        let operand = self.operand()?;
        self.check.written_cast(operand, ty, first_length, loc)
    }

    #[inline]
    fn postfix(&mut self, mut expr: ExprId) -> Parsed<ExprId> {
        use Kind::*;
        while matches!(self.token.kind, LBracket | LParen | Dot | Arrow | PlusPlus | MinusMinus) {
            expr = self.suffix(expr)?;
        }
        Ok(expr)
    }

    fn suffix(&mut self, expr: ExprId) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.advance();
        match kind {
            Kind::LBracket => {
                let index = self.expression()?;
                self.expect(Kind::RBracket)?;
                self.check.subscript(expr, index, loc)
            }
            Kind::LParen => {
                let first = self.arguments()?;
                self.check.call(expr, first, self.check.loc(expr))
            }
            Kind::PlusPlus => self.check.step(BinaryOp::Add, expr, true, loc),
            Kind::MinusMinus => self.check.step(BinaryOp::Sub, expr, true, loc),
            _ => {
                let name = self.expect(Kind::Ident)?;
                let record = if kind == Kind::Arrow { self.check.arrow(expr, loc)? } else { expr };
                self.check.member(record, name.name, name.loc)
            }
        }
    }

    /// Reads past the `)`, and says where on the operand stack the arguments start.
    pub(super) fn arguments(&mut self) -> Parsed<usize> {
        let first = self.check.operand_mark();
        let mut more = !self.at(Kind::RParen);
        while more {
            let argument = self.assignment()?;
            self.check.push_operand(argument);
            more = self.eat(Kind::Comma);
        }
        self.expect(Kind::RParen)?;
        Ok(first)
    }

    #[inline]
    fn identifier(&mut self) -> Parsed<ExprId> {
        let Some(meaning) = self.check.meaning(self.token.name) else { return self.undeclared_identifier() };
        let Some(expr) = self.check.named_value(meaning, self.token.loc) else {
            let is_reported = matches!(meaning, Meaning::Undeclared);
            return Err(if is_reported { Failed } else { self.unexpected("an expression") });
        };
        self.advance();
        Ok(expr)
    }

    #[inline(never)]
    fn undeclared_identifier(&mut self) -> Parsed<ExprId> {
        if let Some(keyword) = self.token.name.keyword() {
            return self.keyword_expression(keyword);
        }
        let undeclared @ Spelled { name, loc } = spelled(self.advance());
        if let Some(expr) = self.check.function_name(undeclared)? {
            return Ok(expr);
        }
        if !self.at(Kind::LParen) {
            return Err(self.check.undeclared(undeclared));
        }
        Ok(self.builtin(name, loc)?.unwrap_or_else(|| self.check.implicit_function(name, loc)))
    }

    #[inline(never)]
    fn keyword_expression(&mut self, keyword: Keyword) -> Parsed<ExprId> {
        let loc = self.token.loc;
        self.check_keyword();
        let (value, ty) = match keyword {
            Keyword::Sizeof => return self.sizeof(),
            Keyword::Alignof => return self.alignof(),
            Keyword::Generic => return self.generic_selection(),
            Keyword::Extension => return self.excusing(Self::operand),
            Keyword::Real | Keyword::Imaginary => {
                self.advance();
                let operand = self.operand()?;
                return self.check.complex_part(operand, usize::from(keyword == Keyword::Imaginary), loc);
            }
            Keyword::True => (1, Ty::BOOL),
            Keyword::False => (0, Ty::BOOL),
            Keyword::Nullptr => (0, Ty::NULLPTR),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(self.check.literal(value, ty, loc))
    }

    /// The operand of `sizeof` or `_Alignof`: its type, and the expression if it is one.
    fn measured_operand(&mut self) -> Parsed<(Ty, Option<ExprId>)> {
        self.advance();
        let next = self.peek();
        let expr = if self.at(Kind::LParen) && self.starts_specifiers(next) {
            let (loc, first_length) = (self.advance().loc, self.check.length_mark());
            let ty = self.type_name()?;
            self.expect(Kind::RParen)?;
            if !self.at(Kind::LBrace) {
                return Ok((ty, None));
            }
            let literal = self.unevaluated(|parser| parser.compound_literal(ty, first_length, loc))?;
            self.postfix(literal)?
        } else {
            self.unevaluated(Self::operand)?
        };
        Ok((self.check.measured_type(expr)?, Some(expr)))
    }

    /// Reads an operand of which only the type matters.
    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let before = self.check.stop_evaluating();
        let outcome = rule(self);
        self.check.resume(before);
        outcome
    }

    fn sizeof(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.token.loc, self.check.length_mark());
        let (ty, operand) = self.measured_operand()?;
        self.check.sizeof(ty, operand, first_length, loc)
    }

    fn alignof(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.token.loc, self.check.length_mark());
        let (ty, operand) = self.measured_operand()?;
        self.check.alignof(ty, operand, first_length, loc)
    }

    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.advance().loc, self.check.length_mark());
        self.expect(Kind::LParen)?;
        let controlling = self.unevaluated(Self::assignment)?;
        let mut selection = self.check.open_selection(controlling)?;
        while self.eat(Kind::Comma) {
            let loc = self.token.loc;
            let association = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Kind::Colon)?;
            let expr = self.skipped_if(!self.check.selects(&selection, association), Self::assignment)?;
            self.check.associate(&mut selection, association, expr, loc)?;
        }
        self.expect(Kind::RParen)?;
        self.check.drop_lengths(first_length);
        self.check.close_selection(selection, loc)
    }
}
