//! The builtins that count bits and classify floats, written with ordinary operators.

use ir::Op;

use super::{Checked, Checker};
use crate::constant;
use crate::source::Loc;
use crate::tree::BinaryOp::{self, Add, And, Eq, Ge, Gt, Lt, Ne, Or, Shl, Shr, Sub, Xor};
use crate::tree::{ExprId, Intrinsic};
use crate::types::{Class, Integer, Ty, machine_mode};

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
    pub(super) fn with_number(
        &mut self,
        op: BinaryOp,
        value: ExprId,
        number: i128,
        loc: Loc,
    ) -> Checked<ExprId> {
        let number = self.literal(number, Ty::INT, loc);
        self.binary(op, value, number, loc)
    }

    pub(super) fn integer_of(&self, ty: Ty) -> Integer {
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
                let shifted = self.with_number(Shl, differing, 1, loc)?;
                let stopped = self.with_number(Or, shifted, 1, loc)?;
                self.bit_operation(Op::Clz, stopped, ty, loc)
            }
        };
        Ok(self.convert(count, Ty::INT))
    }

    /// `__builtin_clzg` and its kin.
    pub(super) fn count_bits(
        &mut self,
        op: Op,
        value: ExprId,
        if_zero: Option<ExprId>,
        loc: Loc,
    ) -> Checked<ExprId> {
        let ty = self.ty(value);
        if !self.types.is_integer(ty) || self.types.is_signed(ty) {
            return self.fail(loc, format!("expected an unsigned integer, found {}", self.spell(ty)));
        }
        let (value, bits) = (self.once(value), i128::from(self.integer_of(ty).bits));
        let (mut count, counted) = match bits {
            ..=64 => (self.bit_operation(op, value, Ty::ULLONG, loc), 64),
            _ => (self.count_in_halves(op, value, loc)?, 128),
        };
        if op == Op::Clz {
            count = self.with_number(Sub, count, counted - bits, loc)?;
        }
        let count = self.convert(count, Ty::INT);
        let Some(if_zero) = if_zero else { return Ok(count) };
        let if_zero = self.argument(if_zero, Ty::INT).map(|if_zero| self.once(if_zero))?;
        self.choose(value, count, if_zero)
    }

    fn count_in_halves(&mut self, op: Op, value: ExprId, loc: Loc) -> Checked<ExprId> {
        let (low, high) = (self.convert(value, Ty::ULLONG), self.with_number(Shr, value, 64, loc)?);
        let halves = if op == Op::Clz { [high, low] } else { [low, high] };
        let [first, second] = halves.map(|half| self.bit_operation(op, half, Ty::ULLONG, loc));
        if op == Op::Popcnt {
            return self.binary(Add, first, second, loc);
        }
        let beyond = self.with_number(Add, second, 64, loc)?;
        self.choose(halves[0], first, beyond)
    }

    pub(super) fn swap_bytes(&mut self, value: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let value = self.argument(value, ty)?;
        if ty == Ty::UINT128 {
            let value = self.once(value);
            let high = self.with_number(Shr, value, 64, loc)?;
            let [high, low] = [value, high].map(|half| {
                let swapped = self.bit_operation(Op::Bswap, half, Ty::ULLONG, loc);
                self.convert(swapped, ty)
            });
            return self.with_number(Shl, high, 64, loc).and_then(|high| self.binary(Or, high, low, loc));
        }
        if ty != Ty::USHORT {
            return Ok(self.bit_operation(Op::Bswap, value, ty, loc));
        }
        let swapped = self.bit_operation(Op::Bswap, value, Ty::UINT, loc);
        self.with_number(Shr, swapped, 16, loc).map(|low| self.convert(low, ty))
    }

    /// `__builtin_bitreverse`: swaps the bytes, and then ever smaller groups within each.
    pub(super) fn reverse_bits(&mut self, value: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let mut value =
            if ty == Ty::UCHAR { self.argument(value, ty)? } else { self.swap_bytes(value, ty, loc)? };
        for (group, low_groups) in [(4, 0x0f), (2, 0x33), (1, 0x55)] {
            let (whole, mask) =
                (self.once(value), self.literal(i128::from_le_bytes([low_groups; 16]), ty, loc));
            let (low, high) =
                (self.binary(And, whole, mask, loc)?, self.with_number(Shr, whole, group, loc)?);
            let (raised, lowered) =
                (self.with_number(Shl, low, group, loc)?, self.binary(And, high, mask, loc)?);
            value = self.binary(Or, raised, lowered, loc)?;
        }
        Ok(self.convert(value, ty))
    }

    /// `__builtin_rotateleft8` and its kin. A narrow value is repeated to fill a word.
    pub(super) fn rotate(
        &mut self,
        op: Op,
        value: ExprId,
        count: ExprId,
        ty: Ty,
        loc: Loc,
    ) -> Checked<ExprId> {
        let (value, count) = (self.argument(value, ty)?, self.argument(count, ty)?);
        let (word, copies) = match ty {
            Ty::UCHAR => (Ty::UINT, 0x0101_0101),
            Ty::USHORT => (Ty::UINT, 0x0001_0001),
            _ => (ty, 1),
        };
        let mut operands = [value, count].map(|operand| self.convert(operand, word));
        if copies > 1 {
            operands[0] = self.with_number(BinaryOp::Mul, operands[0], copies, loc)?;
        }
        let rotated = self.intrinsic(Intrinsic::Op(op), &operands, word, loc);
        Ok(self.convert(rotated, ty))
    }

    /// `__builtin_powi`.
    pub(super) fn integer_power(
        &mut self,
        base: ExprId,
        exponent: ExprId,
        ty: Ty,
        loc: Loc,
    ) -> Checked<ExprId> {
        let Class::Float(format) = self.types.class(ty) else { unreachable!("the type is floating") };
        let routine = self.types.function(ty, &[ty, Ty::INT], false, false);
        self.call_as(&format!("__powi{}2", machine_mode(format)), routine, &[base, exponent], loc)
    }

    pub(super) fn float_constant(&mut self, ty: Ty, bits: impl Fn(Class) -> i128, loc: Loc) -> ExprId {
        self.literal(bits(self.types.class(ty)), ty.unqualified(), loc)
    }

    pub(super) fn nan(&mut self, text: ExprId, ty: Ty, quiet: bool, loc: Loc) -> Checked<ExprId> {
        let payload = match self
            .constant_string(text)
            .map(|text| (text.is_empty(), crate::literal::payload(text)))
        {
            Some((true, _)) => 0,
            Some((_, Some(payload))) => payload,
            _ => {
                return self
                    .fail(loc, "the payload of a NaN must be a string literal that is empty or a number");
            }
        };
        Ok(self.float_constant(ty, |class| constant::nan(class, payload, quiet), loc))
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
        let own = self.types.plain(self.ty(value));
        let ty = self.types.evaluated(own);
        let value = self.convert(value, ty);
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
                let least = self.float_constant(own, constant::smallest_normal, loc);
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
        let is_nonzero = self.scalar_value(value)?;
        let mut answer = self.choose(is_nonzero, answers[3], answers[4])?;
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
        if let Some(&other) = [a, b].iter().find(|&&operand| !self.types.is_arithmetic(self.ty(operand))) {
            return self.float_operand(other);
        }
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
