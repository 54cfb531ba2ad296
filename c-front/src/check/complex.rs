//! Complex arithmetic, written with ordinary operators on the parts, so that it folds like any other.
//!
//! A real operand is never made complex first, which could turn an infinity into a NaN or lose the sign of a
//! zero. Products and quotients of floats follow Annex G, with the help of libgcc's routines.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::BinaryOp::{self, Add, And, Div, Eq, Mul, Ne, Or, Sub};
use crate::tree::{ExprId, ExprKind, Intrinsic};
use crate::types::{Class, Ty};

/// The real and the imaginary part, each of which may be evaluated many times.
type Parts = [ExprId; 2];

impl Checker<'_, '_> {
    pub fn complex_type(&mut self, part: Ty, loc: Loc) -> Checked<Ty> {
        match self.types.complex_of(part) {
            Some(ty) => Ok(ty),
            None => self.fail(loc, format!("a complex number cannot consist of {}", self.spell(part))),
        }
    }

    fn complex(&mut self, parts: Parts, ty: Ty, loc: Loc) -> ExprId {
        let parts = parts.map(|part| self.convert(part, self.types.real_type(ty)));
        self.intrinsic(Intrinsic::Complex, &parts, ty.unqualified(), loc)
    }

    /// The number whose real part is zero.
    pub(super) fn imaginary(&mut self, part: ExprId, loc: Loc) -> Checked<ExprId> {
        let (ty, zero) = (self.complex_type(self.ty(part), loc)?, self.literal(0, Ty::INT, loc));
        Ok(self.complex([zero, part], ty, loc))
    }

    /// `__builtin_complex`.
    pub(super) fn complex_of_parts(&mut self, parts: Parts, loc: Loc) -> Checked<ExprId> {
        let [real, imaginary] = parts.map(|part| self.types.plain(self.ty(part)));
        if real != imaginary || !self.types.is_float(real) {
            return self.fail(loc, "the parts of a complex number must have one floating type");
        }
        let ty = self.complex_type(real, loc)?;
        Ok(self.complex(parts, ty, loc))
    }

    /// The parts of a number that was put together from two values.
    pub(super) fn written_parts(&self, value: ExprId) -> Option<Parts> {
        let ExprKind::Intrinsic(Intrinsic::Complex, parts) = self.kind(value) else { return None };
        self.unit.operands[parts.range()].try_into().ok()
    }

    /// `__real__` for part 0, and `__imag__` for part 1. That of an lvalue is one too.
    pub fn complex_part(&mut self, operand: ExprId, part: usize, loc: Loc) -> Checked<ExprId> {
        let ty = self.ty(operand);
        if !self.types.is_number(ty) {
            return self.fail(loc, format!("{} has no real or imaginary part", self.spell(ty)));
        }
        let is_constant = |parts: &Parts| parts.iter().all(|&part| self.constant(part).is_some());
        Ok(match (self.written_parts(operand).filter(is_constant), self.types.complex_parts(ty)) {
            (Some(parts), _) => parts[part],
            (None, Some(_)) => self.part_in_place(operand, part),
            (None, None) if part == 0 => operand,
            (None, None) => {
                let (first, zero) = (self.operands.len(), self.literal(0, ty.unqualified(), loc));
                self.ignore(&[operand]);
                self.sequence(first, zero)
            }
        })
    }

    fn part_in_place(&mut self, number: ExprId, part: usize) -> ExprId {
        let ty = self.ty(number);
        let field = self.types.complex_parts(ty).expect("the type is complex")[part];
        self.node(ExprKind::Member(number, field), self.types.member_type(ty, field), self.loc(number))
    }

    /// Evaluates a number on the operand stack, and gives its parts as the real type `ty`.
    fn split(&mut self, mut value: ExprId, ty: Ty) -> Parts {
        let parts = match self.written_parts(value) {
            Some(parts) => parts,
            None if self.types.is_complex(self.ty(value)) => {
                if !self.in_static_initializer {
                    value = self.once(value);
                }
                [0, 1].map(|part| {
                    let part = self.part_in_place(value, part);
                    self.known_value(part)
                })
            }
            None => [value, self.literal(0, Ty::INT, self.loc(value))],
        };
        parts.map(|part| {
            let converted = self.convert(part, ty);
            self.once(converted)
        })
    }

    /// A conversion between numbers of which at least one is complex.
    pub(super) fn complex_conversion(&mut self, value: ExprId, ty: Ty) -> ExprId {
        let (first, loc) = (self.operands.len(), self.loc(value));
        let parts = self.split(value, self.types.real_type(self.ty(value)));
        let result = if self.types.is_complex(ty) {
            self.complex(parts, ty, loc)
        } else if ty == Ty::BOOL {
            let [real, imaginary] = parts.map(|part| self.convert(part, Ty::BOOL));
            self.fold(Or, real, imaginary, ty, loc)
        } else {
            self.conversion(parts[0], ty)
        };
        self.sequence(first, result)
    }

    /// The type in which two numbers meet, of which at least one is complex.
    pub(super) fn common_complex_type(&mut self, a: ExprId, b: ExprId, loc: Loc) -> Checked<Ty> {
        let [a, b] = [a, b].map(|operand| match self.types.is_complex(self.ty(operand)) {
            true => self.types.real_type(self.ty(operand)),
            false => self.promoted_type(operand),
        });
        self.complex_type(self.types.common(a, b), loc)
    }

    /// The real type in which the parts of the complex type `ty` are computed.
    fn working_type(&self, ty: Ty) -> Ty {
        self.types.evaluated(self.types.promoted(self.types.real_type(ty)))
    }

    /// `-`, or for `~` the conjugate.
    pub(super) fn negate_complex(
        &mut self,
        value: ExprId,
        only_imaginary: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (first, ty) = (self.operands.len(), self.ty(value));
        let [real, imaginary] = self.split(value, self.working_type(ty));
        let parts =
            [if only_imaginary { real } else { self.negate(real, loc)? }, self.negate(imaginary, loc)?];
        let result = self.complex(parts, ty, loc);
        Ok(self.sequence(first, result))
    }

    pub(super) fn on_complex(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let are_numbers = self.types.is_number(self.ty(left)) && self.types.is_number(self.ty(right));
        if !are_numbers || !matches!(op, Add | Sub | Mul | Div | Eq | Ne) {
            return Err(self.bad_operands(op.spelling(), left, right, loc));
        }
        let (first, ty) = (self.operands.len(), self.common_complex_type(left, right, loc)?);
        let are_complex = [left, right].map(|operand| self.types.is_complex(self.ty(operand)));
        let [[a, b], [c, d]] = [left, right].map(|operand| self.split(operand, self.working_type(ty)));
        let parts = match (op, are_complex) {
            (Add | Sub, [_, false]) => [self.binary(op, a, c, loc)?, b],
            (Add, [false, _]) => [self.binary(op, a, c, loc)?, d],
            (Sub, [false, _]) => [self.binary(op, a, c, loc)?, self.negate(d, loc)?],
            (Mul | Div, [_, false]) => self.on_each(op, [a, b], [c, c], loc)?,
            (Mul, [false, _]) => self.on_each(op, [a, a], [c, d], loc)?,
            (Mul, _) => self.product([a, b], [c, d], loc)?,
            (Div, _) => self.quotient([a, b], [c, d], loc)?,
            _ => self.on_each(op, [a, b], [c, d], loc)?,
        };
        let result = match op {
            Eq => self.binary(And, parts[0], parts[1], loc)?,
            Ne => self.binary(Or, parts[0], parts[1], loc)?,
            _ => self.complex(parts, ty, loc),
        };
        Ok(self.sequence(first, result))
    }

    fn on_each(&mut self, op: BinaryOp, [a, b]: Parts, [c, d]: Parts, loc: Loc) -> Checked<Parts> {
        Ok([self.binary(op, a, c, loc)?, self.binary(op, b, d, loc)?])
    }

    /// `a * c op b * d`
    fn join_products(&mut self, op: BinaryOp, left: Parts, right: Parts, loc: Loc) -> Checked<ExprId> {
        let [first, second] = self.on_each(Mul, left, right, loc)?;
        self.binary(op, first, second, loc).map(|result| self.once(result))
    }

    /// The plain formula is wrong only where it gives two NaNs, and then the library is asked.
    fn product(&mut self, [a, b]: Parts, [c, d]: Parts, loc: Loc) -> Checked<Parts> {
        let plain =
            [self.join_products(Sub, [a, b], [c, d], loc)?, self.join_products(Add, [a, b], [d, c], loc)?];
        let ty = self.types.plain(self.ty(a));
        if !self.types.is_float(ty) {
            return Ok(plain);
        }
        let [real_is_nan, imaginary_is_nan] = self.on_each(Ne, plain, plain, loc)?;
        let is_lost = self.binary(And, real_is_nan, imaginary_is_nan, loc)?;
        if self.truth(is_lost) == Some(false) {
            return Ok(plain);
        }
        let (recovered, is_lost) =
            (self.call_routine("mul", [a, b, c, d], loc)?, self.expectation(is_lost, false, loc));
        let plain = self.complex(plain, self.ty(recovered), loc);
        let chosen = self.choose(is_lost, recovered, plain)?;
        Ok(self.split(chosen, ty))
    }

    fn quotient(&mut self, left: Parts, right: Parts, loc: Loc) -> Checked<Parts> {
        let ty = self.types.plain(self.ty(left[0]));
        if !self.types.is_float(ty) {
            return self.plain_quotient(left, right, loc);
        }
        let operands = [left[0], left[1], right[0], right[1]];
        if operands.iter().all(|&part| self.constant(part).is_some()) && !self.has_strict_floats() {
            // The widest format has the range and the precision that the plain formula needs.
            let [left, right] = [left, right].map(|parts| parts.map(|part| self.convert(part, Ty::FLOAT128)));
            let folded = self.plain_quotient(left, right, loc)?;
            let are_numbers = self.on_each(Eq, folded, folded, loc)?;
            if are_numbers.iter().all(|&is_number| self.truth(is_number) == Some(true)) {
                return Ok(folded);
            }
        }
        let result = self.call_routine("div", operands, loc)?;
        Ok(self.split(result, ty))
    }

    fn plain_quotient(&mut self, [a, b]: Parts, [c, d]: Parts, loc: Loc) -> Checked<Parts> {
        let scaled =
            [self.join_products(Add, [a, b], [c, d], loc)?, self.join_products(Sub, [b, a], [c, d], loc)?];
        let norm = self.join_products(Add, [c, d], [c, d], loc)?;
        self.on_each(Div, scaled, [norm, norm], loc)
    }

    /// Calls `__muldc3` or one of its kin.
    fn call_routine(&mut self, verb: &str, operands: [ExprId; 4], loc: Loc) -> Checked<ExprId> {
        let (letter, part) = match self.types.class(self.ty(operands[0])) {
            Class::Float(ir::Type::F32) => ('s', Ty::FLOAT),
            Class::Float(ir::Type::F64) => ('d', Ty::DOUBLE),
            Class::Float(ir::Type::F80) => ('x', Ty::LDOUBLE),
            _ => ('t', Ty::FLOAT128),
        };
        let result = self.complex_type(part, loc)?;
        let ty = self.types.function(result, &[part; 4], false, false);
        self.call_as(&format!("__{verb}{letter}c3"), ty, &operands, loc)
    }

    /// `target op= operand`, where either is complex.
    pub(super) fn update_complex(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        gives_old: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (first, ty) = (self.operands.len(), self.ty(target).unqualified());
        let (operand, local) = (self.once(operand), self.new_local(None, loc, ty));
        let old = self.node(ExprKind::Local(local), ty, loc);
        let new = self.on_complex(op, old, operand, loc).map(|new| self.convert(new, ty))?;
        let change = self.node(ExprKind::Modify { gives_old, target, old, new }, ty, loc);
        Ok(self.sequence(first, change))
    }
}
