//! Expressions. Binary operators are read by precedence climbing, so a long chain is a loop.

use super::{Failed, Parsed, Parser};
use crate::check::Meaning;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Token};
use crate::tree::{BinaryOp, ExprId, ExprKind};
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

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut expr = self.assignment()?;
        if !self.at(Kind::Comma) {
            return Ok(expr);
        }
        let first = self.operands.len();
        while self.eat(Kind::Comma) {
            let discarded = self.value(expr)?;
            self.operands.push(discarded);
            expr = self.assignment()?;
        }
        let last = self.value(expr)?;
        Ok(self.sequence(first, last))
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
                Some(op) => parser.update(op, left, right, false, loc),
                None => parser.assign(left, right, loc),
            }
        })
    }

    /// Reads a constant expression of integer type.
    pub(super) fn integer_constant(&mut self) -> Parsed<i128> {
        let loc = self.token.loc;
        let expr = self.nested(Self::conditional)?;
        let expr = self.value(expr)?;
        match self.constant(expr) {
            Some(value) if self.types.is_integer(self.ty(expr)) => Ok(value),
            _ => self.fail(loc, "expected an integer constant expression"),
        }
    }

    #[inline]
    fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.binary_chain(0)?;
        if self.at(Kind::Question) { self.conditional_chain(first) } else { Ok(first) }
    }

    /// Reads `? a : b ? c : d ...`, and joins it from the right.
    #[inline(never)]
    fn conditional_chain(&mut self, mut last: ExprId) -> Parsed<ExprId> {
        let (first, mut decided) = (self.operands.len(), false);
        while self.eat(Kind::Question) {
            let condition = self.scalar_value(last)?;
            let truth = self.truth(condition);
            let (condition, chosen) = if self.at(Kind::Colon) {
                self.extension(self.token.loc, Since::Never, "'?:' without a middle operand");
                // A variable of a bit-field's declared type would not promote as the bit-field does.
                let is_bit_field = self.bit_field(condition).is_some();
                let condition = if is_bit_field { self.promote(condition) } else { condition };
                self.temporary(condition)
            } else {
                (condition, self.skipped_if(decided || truth == Some(false), Self::expression)?)
            };
            decided |= truth == Some(true);
            self.expect(Kind::Colon)?;
            self.operands.extend([condition, chosen]);
            last = self.skipped_if(decided, |parser| parser.binary_chain(0))?;
        }
        for index in (first..self.operands.len()).step_by(2).rev() {
            last = self.choose(self.operands[index], self.operands[index + 1], last)?;
        }
        self.operands.truncate(first);
        Ok(last)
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
                    self.binary(op, left, right, loc)?
                }
                Infix::Logical { all } => {
                    let first = self.logical_operands(left, kind, precedence)?;
                    self.logical(all, first, loc)?
                }
            };
        }
        Ok(left)
    }

    /// Reads the rest of a chain of `&&` or of `||`, and says where on the operand stack it starts.
    fn logical_operands(&mut self, mut operand: ExprId, operator: Kind, precedence: u8) -> Parsed<usize> {
        let (first, mut decided) = (self.operands.len(), false);
        self.operands.push(operand);
        loop {
            decided |= self.truth(operand) == Some(operator == Kind::PipePipe);
            operand =
                self.skipped_if(decided, |parser| parser.nested(|parser| parser.binary_chain(precedence)))?;
            self.operands.push(operand);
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
        let reachable = self.flow.reachable;
        self.flow.reachable &= !skipped;
        let outcome = rule(self);
        self.flow.reachable = reachable;
        outcome
    }

    /// A cast, a prefix operator or a postfix expression.
    fn unary(&mut self) -> Parsed<ExprId> {
        let Token { kind, loc, .. } = self.token;
        let primary = match kind {
            Kind::Ident => self.identifier()?,
            Kind::Number => self.number()?,
            Kind::Char => self.character()?,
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
        let apply: fn(&mut Self, ExprId, Loc) -> Parsed<ExprId> = match kind {
            Kind::Star => Self::dereference,
            Kind::Amp => Self::address_of,
            Kind::Plus => Self::plus,
            Kind::Minus => Self::negate,
            Kind::Tilde => Self::complement,
            Kind::Bang => Self::not,
            Kind::PlusPlus => |parser, operand, loc| parser.step(BinaryOp::Add, operand, false, loc),
            Kind::MinusMinus => |parser, operand, loc| parser.step(BinaryOp::Sub, operand, false, loc),
            Kind::AmpAmp => {
                self.advance();
                let label = self.expect(Kind::Ident)?;
                return self.label_address(label.name, label.loc);
            }
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        let operand = self.operand()?;
        apply(self, operand, loc)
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
        let first_length = self.lengths.len();
        let ty = self.type_name()?;
        self.expect(Kind::RParen)?;
        if self.at(Kind::LBrace) {
            let literal = self.compound_literal(ty, first_length, loc)?;
            return self.postfix(literal);
        }
        let operand = self.operand()?;
        if self.pp.is_watchful() {
            self.check_cast(operand, ty, loc);
        }
        let cast = self.cast(operand, ty, loc)?;
        Ok(self.after_lengths(first_length, cast))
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
                self.subscript(expr, index, loc)
            }
            Kind::LParen => {
                let first = self.arguments()?;
                self.call(expr, first, self.loc(expr))
            }
            Kind::PlusPlus => self.step(BinaryOp::Add, expr, true, loc),
            Kind::MinusMinus => self.step(BinaryOp::Sub, expr, true, loc),
            _ => {
                let name = self.expect(Kind::Ident)?;
                let record = if kind == Kind::Arrow { self.arrow(expr, loc)? } else { expr };
                self.member(record, name.name, name.loc)
            }
        }
    }

    /// Reads past the `)`, and says where on the operand stack the arguments start.
    pub(super) fn arguments(&mut self) -> Parsed<usize> {
        let first = self.operands.len();
        let mut more = !self.at(Kind::RParen);
        while more {
            let argument = self.assignment()?;
            self.operands.push(argument);
            more = self.eat(Kind::Comma);
        }
        self.expect(Kind::RParen)?;
        Ok(first)
    }

    #[inline]
    fn identifier(&mut self) -> Parsed<ExprId> {
        let Token { name, loc, .. } = self.token;
        let expr = match self.scopes.ordinary(name) {
            Some(Meaning::Local(id)) => {
                self.unit[id].used = true;
                self.node(ExprKind::Local(id), self.unit[id].ty, loc)
            }
            Some(Meaning::Global(id)) => self.global(id, loc),
            Some(Meaning::Enumerator(bits, ty)) => self.node(ExprKind::Constant(bits), ty, loc),
            Some(Meaning::Undeclared) => return Err(Failed),
            Some(_) => return Err(self.unexpected("an expression")),
            None => return self.undeclared_identifier(),
        };
        self.advance();
        Ok(expr)
    }

    #[inline(never)]
    fn undeclared_identifier(&mut self) -> Parsed<ExprId> {
        if let Some(keyword) = self.token.name.keyword() {
            return self.keyword_expression(keyword);
        }
        let Token { name, loc, .. } = self.advance();
        if matches!(self.pp.names.bytes(name), b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__") {
            let since = if self.pp.names.bytes(name) == b"__func__" { Since::C99 } else { Since::Never };
            self.extension(loc, since, "this name for the function");
            return self.function_name(loc);
        }
        if self.at(Kind::LParen) {
            return match self.builtin(name, loc)? {
                Some(expr) => Ok(expr),
                None => Ok(self.implicit_function(name, loc)),
            };
        }
        self.scopes.bind(name, loc, Meaning::Undeclared);
        self.fail(loc, format!("{} is not declared", self.quote(name)))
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
            Keyword::True => (1, Ty::BOOL),
            Keyword::False => (0, Ty::BOOL),
            Keyword::Nullptr => (0, Ty::NULLPTR),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(self.literal(value, ty, loc))
    }

    /// The operand of `sizeof` or `_Alignof`: its type, and the expression if it is one.
    fn measured_operand(&mut self) -> Parsed<(Ty, Option<ExprId>)> {
        self.advance();
        let next = self.peek();
        let expr = if self.at(Kind::LParen) && self.starts_specifiers(next) {
            let (loc, first_length) = (self.advance().loc, self.lengths.len());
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
        if matches!(self.kind(expr), ExprKind::Member(..)) && self.bit_field(expr).is_some() {
            return self.fail(self.loc(expr), "a bit-field has no size or alignment");
        }
        Ok((self.ty(expr), Some(expr)))
    }

    /// Runs a rule whose compound literals need not be constant, even in a static initializer.
    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let was_static = std::mem::take(&mut self.in_static_initializer);
        let outcome = self.skipped_if(true, rule);
        self.in_static_initializer = was_static;
        outcome
    }

    fn sizeof(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.token.loc, self.lengths.len());
        let (ty, operand) = self.measured_operand()?;
        self.check_measurable(ty, loc);
        let size = self.size_of(ty, loc)?;
        if !self.types.is_variable_array(ty) {
            self.lengths.truncate(first_length);
        } else if let Some(operand) = operand {
            let evaluated = self.value(operand)?;
            self.lengths.push(evaluated);
        }
        Ok(self.after_lengths(first_length, size))
    }

    fn alignof(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.token.loc, self.lengths.len());
        let (ty, operand) = self.measured_operand()?;
        self.lengths.truncate(first_length);
        if !self.types.is_array(ty) {
            self.size_of(ty, loc)?;
        }
        let align = match operand.map(|operand| self.kind(operand)) {
            Some(ExprKind::Member(_, field)) => self.types.field(field).align,
            Some(ExprKind::Local(id)) => self.unit[id].align.max(self.types.align(ty)),
            Some(ExprKind::Global(id)) => self.unit[id].align.max(self.types.align(ty)),
            _ => self.types.align(ty),
        };
        Ok(self.literal(align.into(), Ty::SIZE, loc))
    }

    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let (loc, first_length) = (self.advance().loc, self.lengths.len());
        self.expect(Kind::LParen)?;
        let controlling = self.unevaluated(Self::assignment)?;
        let controlling = self.value(controlling)?;
        let ty = self.ty(controlling).unqualified();
        let (mut chosen, mut default) = (None, None);
        while self.eat(Kind::Comma) {
            let loc = self.token.loc;
            let association = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Kind::Colon)?;
            let matches = association.is_some_and(|other| self.types.compatible(ty, other));
            let expr = self.skipped_if(!matches, Self::assignment)?;
            let repeated = match association {
                None => default.replace(expr).is_some(),
                Some(_) => matches && chosen.replace(expr).is_some(),
            };
            if repeated {
                return self.fail(loc, "two associations of this '_Generic' match the same type");
            }
        }
        self.expect(Kind::RParen)?;
        self.lengths.truncate(first_length);
        chosen.or(default).ok_or_else(|| {
            self.error(loc, format!("this '_Generic' has no association for {}", self.spell(ty)))
        })
    }
}
