//! `__builtin_add_overflow` and its kin, written with ordinary operators.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::BinaryOp::{self, Add, And, Div, Eq, Lt, Mul, Ne, Or, Sub, Xor};
use crate::tree::ExprId;
use crate::types::{Kind, Ty};

/// A result as its type holds it, and whether the true one did not fit.
type Outcome = (ExprId, ExprId);

impl Checker<'_, '_> {
    /// Stores `a op b` through `result`, wrapped, and says whether the true value did not fit.
    pub(super) fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        result: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let target = self.dereference(result, loc)?;
        let (wrapped, overflowed) = self.overflow(op, operands, target, loc)?;
        let store = self.assign(target, wrapped, loc)?;
        self.operands.push(store);
        Ok(overflowed)
    }

    /// Says whether `a op b` would not fit in the integer or the bit-field `sample`.
    pub(super) fn would_overflow(
        &mut self,
        op: BinaryOp,
        operands: [ExprId; 2],
        sample: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (_, overflowed) = self.overflow(op, operands, sample, loc)?;
        self.ignore(&[sample]);
        Ok(overflowed)
    }

    /// `a op b op carry`, for `__builtin_addc` and `__builtin_subc`. The last argument receives the new carry.
    pub(super) fn with_carry(
        &mut self,
        op: BinaryOp,
        arguments: [ExprId; 4],
        ty: Ty,
        loc: Loc,
    ) -> Checked<ExprId> {
        let [a, b, carry, out] = arguments;
        let (a, b, carry) = (self.argument(a, ty)?, self.argument(b, ty)?, self.argument(carry, ty)?);
        let (partial, first) = self.overflow_within(op, a, b, ty, loc)?;
        let (whole, second) = self.overflow_within(op, partial, carry, ty, loc)?;
        let (carried, target) = (self.binary(Or, first, second, loc)?, self.dereference(out, loc)?);
        let store = self.assign(target, carried, loc)?;
        self.operands.push(store);
        Ok(whole)
    }

    fn overflow(&mut self, op: BinaryOp, [a, b]: [ExprId; 2], sample: ExprId, loc: Loc) -> Checked<Outcome> {
        let (a, b) = (self.integer_value(a, "an operand")?, self.integer_value(b, "an operand")?);
        let mut ty = self.types.underlying(self.ty(sample));
        if !self.types.is_integer(ty) || ty == Ty::BOOL {
            return self.fail(self.loc(sample), "the last argument must point to an integer");
        }
        if let Some(bits) = self.bit_field(sample) {
            ty = self.types.bit_precise(bits.width, self.types.is_signed(ty));
        }
        let fits = |operand: ExprId| {
            let (from, to) = (self.integer_of(self.ty(operand)), self.integer_of(ty));
            let is_narrower = from == to || from.bits < to.bits && (to.signed || !from.signed);
            self.constant(operand).map_or(is_narrower, |value| {
                from.bits < 128 && self.holds(ty, value) && (to.signed || value >= 0)
            })
        };
        let bits =
            [self.ty(a), self.ty(b), ty].map(|ty| self.integer_of(ty).bits).into_iter().max().unwrap_or(0);
        let alike =
            fits(a) && fits(b) && self.integer_of(ty).bits >= 32 && self.types.kind(ty) == Kind::Integer;
        let (wrapped, overflowed) = if alike && (op != Mul || bits == 128) {
            self.overflow_within(op, a, b, ty, loc)?
        } else if bits <= 64 {
            self.overflow_widened(op, a, b, ty, bits, loc)?
        } else {
            self.overflow_of_magnitudes(op, [a, b], ty, loc)?
        };
        let overflowed = self.convert(overflowed, Ty::BOOL);
        Ok((wrapped, self.once(overflowed)))
    }

    /// Whether a value is negative, and its distance from zero.
    fn sign_and_magnitude(&mut self, value: ExprId, loc: Loc) -> Checked<[ExprId; 2]> {
        let value = self.once(value);
        let (is_negative, bits) = (self.with_number(Lt, value, 0, loc)?, self.convert(value, Ty::UINT128));
        Ok([is_negative, self.negated_if(is_negative, bits, loc)?])
    }

    fn negated_if(&mut self, condition: ExprId, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let negated = self.negate(value, loc)?;
        self.choose(condition, negated, value).map(|chosen| self.once(chosen))
    }

    /// Works on signs and magnitudes, where no type holds every result.
    fn overflow_of_magnitudes(
        &mut self,
        op: BinaryOp,
        [a, b]: [ExprId; 2],
        ty: Ty,
        loc: Loc,
    ) -> Checked<Outcome> {
        let ([a_sign, a], [b_sign, b]) = (self.sign_and_magnitude(a, loc)?, self.sign_and_magnitude(b, loc)?);
        let differ = self.binary(if op == Sub { Eq } else { Ne }, a_sign, b_sign, loc)?;
        let (mut size, mut is_lost) =
            self.overflow_within(if op == Mul { Mul } else { Add }, a, b, Ty::UINT128, loc)?;
        let mut sign = differ;
        if op != Mul {
            let (difference, borrows) = self.overflow_within(Sub, a, b, Ty::UINT128, loc)?;
            let (distance, never) =
                (self.negated_if(borrows, difference, loc)?, self.literal(0, Ty::INT, loc));
            let flips = self.binary(And, differ, borrows, loc)?;
            (size, is_lost) = (self.choose(differ, distance, size)?, self.choose(differ, never, is_lost)?);
            sign = self.binary(Xor, a_sign, flips, loc)?;
        }
        let wrapped = self.negated_if(sign, size, loc).map(|bits| self.convert(bits, ty))?;
        let [kept_sign, kept_size] = self.sign_and_magnitude(wrapped, loc)?;
        let (is_turned, is_nonzero) =
            (self.binary(Ne, kept_sign, sign, loc)?, self.with_number(Ne, size, 0, loc)?);
        let (is_turned, is_cut) =
            (self.binary(And, is_turned, is_nonzero, loc)?, self.binary(Ne, kept_size, size, loc)?);
        let is_changed = self.binary(Or, is_turned, is_cut, loc)?;
        Ok((wrapped, self.binary(Or, is_lost, is_changed, loc)?))
    }

    /// Computes exactly, in a type twice as wide as any of `bits`.
    fn overflow_widened(
        &mut self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
        ty: Ty,
        bits: u8,
        loc: Loc,
    ) -> Checked<Outcome> {
        let wide = if bits <= 32 { Ty::LLONG } else { Ty::INT128 };
        let is_unsigned = op != Sub && !self.types.is_signed(self.ty(a)) && !self.types.is_signed(self.ty(b));
        let wide = if is_unsigned { wide.to_unsigned() } else { wide };
        let (a, b) = (self.convert(a, wide), self.convert(b, wide));
        let exact = self.binary(op, a, b, loc)?;
        let exact = self.once(exact);
        let wrapped = self.convert(exact, ty);
        Ok((wrapped, self.binary(Ne, wrapped, exact, loc)?))
    }

    /// Computes in `ty`, which holds both operands, and tells overflow from the wrapped result.
    fn overflow_within(&mut self, op: BinaryOp, a: ExprId, b: ExprId, ty: Ty, loc: Loc) -> Checked<Outcome> {
        let [a, b] = [a, b].map(|operand| {
            let converted = self.convert(operand, ty);
            self.once(converted)
        });
        let [x, y] = [a, b].map(|operand| self.convert(operand, ty.to_unsigned()));
        let wrapped = self.binary(op, x, y, loc).map(|result| self.convert(result, ty))?;
        let wrapped = self.once(wrapped);
        let overflowed = match (op, self.types.is_signed(ty)) {
            (Add, false) => self.binary(Lt, wrapped, a, loc)?,
            (Sub, false) => self.binary(Lt, a, b, loc)?,
            (Add | Sub, true) => {
                let from_a = self.binary(Xor, wrapped, a, loc)?;
                let from_b = self.binary(Xor, if op == Add { wrapped } else { a }, b, loc)?;
                let both = self.binary(And, from_a, from_b, loc)?;
                self.with_number(Lt, both, 0, loc)?
            }
            (_, signed) => self.product_overflowed(a, b, wrapped, signed, loc)?,
        };
        Ok((wrapped, overflowed))
    }

    /// Divides the product again. The one quotient that would itself overflow is told apart first.
    fn product_overflowed(
        &mut self,
        a: ExprId,
        b: ExprId,
        product: ExprId,
        signed: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        let quotient = self.fold(Div, product, a, self.ty(product), loc);
        let mut differs = self.binary(Ne, quotient, b, loc)?;
        if signed {
            let (is_negation, both) = (self.with_number(Eq, a, -1, loc)?, self.binary(And, b, product, loc)?);
            let stays_negative = self.with_number(Lt, both, 0, loc)?;
            differs = self.choose(is_negation, stays_negative, differs)?;
        }
        let never = self.literal(0, Ty::INT, loc);
        self.choose(a, differs, never)
    }
}
