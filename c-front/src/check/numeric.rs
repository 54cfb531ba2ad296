//! The builtins that count bits, check for overflow and classify floats, written with ordinary operators.

use ir::Op;

use super::{Checked, Checker};
use crate::constant;
use crate::source::Loc;
use crate::tree::BinaryOp::{self, Add, And, Div, Eq, Ge, Gt, Lt, Mul, Ne, Or, Shr, Sub, Xor};
use crate::tree::{ExprId, Intrinsic};
use crate::types::{Class, Integer, Ty};

#[derive(Clone, Copy)]
pub enum BitQuery {
    Count(Op),
    Parity,
    FirstSet,
    RedundantSigns,
}

#[derive(Clone, Copy)]
pub enum FloatQuery {
    Nan,
    Infinite,
    InfiniteSign,
    Finite,
    Normal,
    Sign,
}

#[derive(Clone, Copy)]
pub enum FloatOrder {
    Plain(BinaryOp),
    LessOrGreater,
    Unordered,
}

impl Checker<'_, '_> {
    fn with_number(&mut self, op: BinaryOp, value: ExprId, number: i128, loc: Loc) -> Checked<ExprId> {
        let number = self.literal(number, Ty::INT, loc);
        self.binary(op, value, number, loc)
    }

    fn integer_of(&self, ty: Ty) -> Integer {
        self.types.integer(ty).expect("the type is an integer")
    }

    /// Applies `Clz`, `Ctz`, `Popcnt` or `Bswap` to a value of type `ty`.
    fn bit_operation(&mut self, op: Op, value: ExprId, ty: Ty, loc: Loc) -> ExprId {
        let (value, ty) = (self.convert(value, ty.to_unsigned()), ty.to_unsigned());
        let Some(bits) = self.constant(value).map(|constant| constant as u64) else {
            return self.intrinsic(Intrinsic::Op(op), &[value], ty, loc);
        };
        let width = u32::from(self.integer_of(ty).bits);
        let result = match op {
            Op::Clz => u64::from(bits.leading_zeros() - (64 - width)),
            Op::Ctz => bits.trailing_zeros().min(width).into(),
            Op::Popcnt => bits.count_ones().into(),
            _ => bits.swap_bytes() >> (64 - width),
        };
        self.literal(result.into(), ty, loc)
    }

    pub(super) fn bit_query(&mut self, query: BitQuery, value: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let value = self.argument(value, ty)?;
        let count = match query {
            BitQuery::Count(op) => self.bit_operation(op, value, ty, loc),
            BitQuery::Parity => {
                let ones = self.bit_operation(Op::Popcnt, value, ty, loc);
                self.with_number(And, ones, 1, loc)?
            }
            BitQuery::FirstSet => {
                let value = self.once(value);
                let zeros = self.bit_operation(Op::Ctz, value, ty, loc);
                let position = self.with_number(Add, zeros, 1, loc)?;
                self.choose(value, position, value)?
            }
            BitQuery::RedundantSigns => {
                let value = self.once(value);
                let sign = self.with_number(Shr, value, (self.integer_of(ty).bits - 1).into(), loc)?;
                let differing = self.binary(Xor, value, sign, loc)?;
                let differing = self.convert(differing, ty.to_unsigned());
                let shifted = self.with_number(BinaryOp::Shl, differing, 1, loc)?;
                let stopped = self.with_number(Or, shifted, 1, loc)?;
                self.bit_operation(Op::Clz, stopped, ty, loc)
            }
        };
        Ok(self.convert(count, Ty::INT))
    }

    pub(super) fn swap_bytes(&mut self, value: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let value = self.argument(value, ty)?;
        if ty != Ty::USHORT {
            return Ok(self.bit_operation(Op::Bswap, value, ty, loc));
        }
        let swapped = self.bit_operation(Op::Bswap, value, Ty::UINT, loc);
        self.with_number(Shr, swapped, 16, loc).map(|low| self.convert(low, ty))
    }

    /// Stores `a op b` through `result`, wrapped, and says whether the true value did not fit.
    pub(super) fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
        result: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (a, b) = (self.integer_value(a, "an operand")?, self.integer_value(b, "an operand")?);
        let target = self.dereference(result, loc)?;
        let ty = self.types.underlying(self.ty(target));
        if !self.types.is_integer(ty) || ty == Ty::BOOL {
            return self.fail(self.loc(result), "the last argument must point to an integer");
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
        let alike = fits(a) && fits(b) && self.integer_of(ty).bits >= 32;
        let (wrapped, overflowed) = if alike && (op != Mul || bits == 128) {
            self.overflow_within(op, a, b, ty, loc)?
        } else if bits < 128 {
            self.overflow_widened(op, a, b, ty, bits, loc)?
        } else {
            return self.fail(loc, "overflow checks that mix '__int128' with other types are not supported");
        };
        let overflowed = self.convert(overflowed, Ty::BOOL);
        let overflowed = self.once(overflowed);
        let store = self.assign(target, wrapped, loc)?;
        self.operands.push(store);
        Ok(overflowed)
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
    ) -> Checked<(ExprId, ExprId)> {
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
    fn overflow_within(
        &mut self,
        op: BinaryOp,
        a: ExprId,
        b: ExprId,
        ty: Ty,
        loc: Loc,
    ) -> Checked<(ExprId, ExprId)> {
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

    pub(super) fn float_constant(&mut self, ty: Ty, bits: impl Fn(ir::Type) -> i128, loc: Loc) -> ExprId {
        let Class::Float(format) = self.types.class(ty) else { unreachable!("the type is floating") };
        self.literal(bits(format), ty.unqualified(), loc)
    }

    pub(super) fn nan(&mut self, text: ExprId, ty: Ty, quiet: bool, loc: Loc) -> Checked<ExprId> {
        let payload = match self
            .constant_string(text)
            .map(|text| (text.is_empty(), crate::literal::number(text, self.types.target)))
        {
            Some((true, _)) => 0,
            Some((_, Ok(crate::literal::Number::Integer(integer)))) => integer.value,
            _ => {
                return self
                    .fail(loc, "the payload of a NaN must be a string literal that is empty or a number");
            }
        };
        Ok(self.float_constant(ty, |format| constant::nan(format, payload, quiet), loc))
    }

    pub(super) fn float_operand(&mut self, value: ExprId) -> Checked<ExprId> {
        if !self.types.is_float(self.ty(value)) {
            return self.fail(
                self.loc(value),
                format!("expected a floating value, found {}", self.spell(self.ty(value))),
            );
        }
        Ok(self.once(value))
    }

    /// `value` may be evaluated several times.
    pub(super) fn float_query(&mut self, query: FloatQuery, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let ty = self.ty(value);
        let (magnitude, infinity) =
            (self.float_operation(Op::FAbs, &[value], loc), self.float_constant(ty, constant::infinity, loc));
        match query {
            FloatQuery::Nan => self.binary(Ne, value, value, loc),
            FloatQuery::Infinite => self.binary(Eq, magnitude, infinity, loc),
            FloatQuery::Finite => self.quietly(Lt, magnitude, infinity, loc),
            FloatQuery::InfiniteSign => {
                let negative = self.negate(infinity, loc)?;
                let (above, below) =
                    (self.binary(Eq, value, infinity, loc)?, self.binary(Eq, value, negative, loc)?);
                self.binary(Sub, above, below, loc)
            }
            FloatQuery::Normal => {
                let least = self.float_constant(ty, constant::smallest_normal, loc);
                let (large, finite) =
                    (self.quietly(Ge, magnitude, least, loc)?, self.quietly(Lt, magnitude, infinity, loc)?);
                self.binary(And, large, finite, loc)
            }
            FloatQuery::Sign => Ok(match (self.constant(value), self.types.class(ty)) {
                (Some(bits), Class::Float(format)) => {
                    self.literal((bits & constant::sign_bit(format) != 0).into(), Ty::INT, loc)
                }
                _ => self.intrinsic(Intrinsic::SignBit, &[value], Ty::INT, loc),
            }),
        }
    }

    /// Picks among the answers for a NaN, an infinity, a normal number, a subnormal one and zero.
    pub(super) fn classify(&mut self, value: ExprId, answers: [ExprId; 5], loc: Loc) -> Checked<ExprId> {
        let value = self.float_operand(value)?;
        let mut answer = self.choose(value, answers[3], answers[4])?;
        for (index, query) in
            [FloatQuery::Nan, FloatQuery::Infinite, FloatQuery::Normal].into_iter().enumerate()
        {
            let holds = self.float_query(query, value, loc)?;
            answer = self.choose(holds, answers[index], answer)?;
        }
        self.argument(answer, Ty::INT)
    }

    pub(super) fn float_order(
        &mut self,
        order: FloatOrder,
        a: ExprId,
        b: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (a, b) = (self.scalar_value(a)?, self.scalar_value(b)?);
        let (a, b) = (self.once(a), self.once(b));
        match order {
            FloatOrder::Plain(op) => self.quietly(op, a, b, loc),
            FloatOrder::Unordered => self.unordered(a, b, loc),
            FloatOrder::LessOrGreater => {
                let (less, greater) = (self.quietly(Lt, a, b, loc)?, self.quietly(Gt, a, b, loc)?);
                self.binary(Or, less, greater, loc)
            }
        }
    }

    fn unordered(&mut self, a: ExprId, b: ExprId, loc: Loc) -> Checked<ExprId> {
        let (first, second) = (self.binary(Ne, a, a, loc)?, self.binary(Ne, b, b, loc)?);
        self.binary(Or, first, second, loc)
    }

    /// A comparison that raises no exception for a NaN. The operands may be evaluated several times.
    fn quietly(&mut self, op: BinaryOp, a: ExprId, b: ExprId, loc: Loc) -> Checked<ExprId> {
        let comparison = self.binary(op, a, b, loc)?;
        self.flow.compares_quietly = true;
        if !self.has_strict_floats() {
            return Ok(comparison);
        }
        let (is_unordered, never) = (self.unordered(a, b, loc)?, self.literal(0, Ty::INT, loc));
        self.choose(is_unordered, never, comparison)
    }
}
