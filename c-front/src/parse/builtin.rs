//! Calls of builtins, and among them those whose arguments are not all expressions.

use super::{Parsed, Parser};
use crate::check::{Builtin, Note};
use crate::source::Loc;
use crate::token::{Kind, Name};
use crate::tree::ExprId;
use crate::types::Ty;

impl Parser<'_, '_> {
    /// Reads the call of a builtin from its `(`, if `name` is one.
    pub(super) fn builtin(&mut self, name: Name, loc: Loc) -> Parsed<Option<ExprId>> {
        let Some(builtin) = self.check.find_builtin(name, loc)? else { return Ok(None) };
        self.advance();
        let first_length = self.check.length_mark();
        let expr = match builtin {
            Builtin::Offsetof => self.offsetof(loc)?,
            Builtin::TypesCompatible => self.types_compatible(loc)?,
            Builtin::VaArg => {
                let (list, ty) = self.operand_and_type()?;
                self.check.va_arg(list, ty, loc)?
            }
            Builtin::Choose => self.choose_expr()?,
            Builtin::ConvertVector => {
                let (vector, ty) = self.operand_and_type()?;
                self.check.convert_lanes(vector, ty, loc)?
            }
            _ => {
                let first = self.arguments()?;
                return self.check.builtin_call(builtin, name, first, loc).map(Some);
            }
        };
        self.expect(Kind::RParen)?;
        Ok(Some(self.check.after_lengths(first_length, expr)))
    }

    fn offsetof(&mut self, loc: Loc) -> Parsed<ExprId> {
        let ty = self.type_name()?;
        self.expect(Kind::Comma)?;
        let mut part = self.check.object_at_zero(ty, loc)?;
        loop {
            let name = self.expect(Kind::Ident)?;
            self.check.note(name.loc, Note::Member);
            part = self.check.member(part, name.name, name.loc)?;
            while self.eat(Kind::LBracket) {
                let index = self.expression()?;
                self.expect(Kind::RBracket)?;
                part = self.check.subscript(part, index, loc)?;
            }
            if !self.eat(Kind::Dot) {
                return self.check.offset_of(part, loc);
            }
        }
    }

    fn types_compatible(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (first_length, a) = (self.check.length_mark(), self.type_name()?);
        self.expect(Kind::Comma)?;
        let b = self.type_name()?;
        self.check.drop_lengths(first_length);
        Ok(self.check.types_compatible(a, b, loc))
    }

    fn operand_and_type(&mut self) -> Parsed<(ExprId, Ty)> {
        let operand = self.assignment()?;
        self.expect(Kind::Comma)?;
        Ok((operand, self.type_name()?))
    }

    fn choose_expr(&mut self) -> Parsed<ExprId> {
        let takes_first = self.integer_constant()? != 0;
        self.expect(Kind::Comma)?;
        let first = self.skipped_if(!takes_first, Self::assignment)?;
        self.expect(Kind::Comma)?;
        let second = self.skipped_if(takes_first, Self::assignment)?;
        Ok(if takes_first { first } else { second })
    }
}
