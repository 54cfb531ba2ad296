//! Operations on float lanes, and the conversions to and from them.

use codegen::{Role, Select};
use ir::Lanes::{self, F32, F64, I32};
use ir::Value;
use ir::VectorOp::{self, *};

use super::Selector;
use crate::inst::{NO_INEXACT, Shape};
use crate::packed::predicate::{EQUAL, LESS, LESS_OR_EQUAL, NOT_EQUAL, UNORDERED};
use crate::packed::*;

const TWO_TO_31: f64 = 2147483648.0;
/// Added to a 32-bit integer, it leaves that in the low bits of the sum.
const TWO_TO_52: f64 = 4503599627370496.0;

fn pick(lanes: Lanes, single: Packed, double: Packed) -> Packed {
    if lanes == F32 { single } else { double }
}

impl Selector<'_> {
    pub(super) fn float_lanes(&mut self, op: VectorOp, lanes: Lanes, [a, b, c]: [Value; 3]) -> Value {
        let sign = 1 << (8 * lanes.bytes() - 1);
        match op {
            Neg => self.with_repeated(PXOR, a, lanes, sign),
            Abs => self.with_repeated(PAND, a, lanes, sign - 1),
            Sqrt => self.one(pick(lanes, SQRTPS, SQRTPD), a),
            Nearest => self.round_lanes(lanes, a, 0),
            Floor => self.round_lanes(lanes, a, 1),
            Ceil => self.round_lanes(lanes, a, 2),
            Trunc => self.round_lanes(lanes, a, 3),
            Add => self.two(pick(lanes, ADDPS, ADDPD), a, b),
            Sub => self.two(pick(lanes, SUBPS, SUBPD), a, b),
            Mul => self.two(pick(lanes, MULPS, MULPD), a, b),
            Div => self.two(pick(lanes, DIVPS, DIVPD), a, b),
            PseudoMin => self.two(pick(lanes, MINPS, MINPD), b, a),
            PseudoMax => self.two(pick(lanes, MAXPS, MAXPD), b, a),
            Min => self.extreme(lanes, pick(lanes, MINPS, MINPD), POR, [a, b]),
            Max => self.extreme(lanes, pick(lanes, MAXPS, MAXPD), PAND, [a, b]),
            Eq => self.compare_lanes(lanes, EQUAL, a, b),
            Ne => self.compare_lanes(lanes, NOT_EQUAL, a, b),
            Lt => self.compare_lanes(lanes, LESS, a, b),
            Le => self.compare_lanes(lanes, LESS_OR_EQUAL, a, b),
            MulAdd => self.multiply_add(lanes, [a, b, c]),
            Demote => self.one(CVTPD2PS, a),
            Promote => self.one_of_half(CVTPS2PD, a),
            FromIntS if lanes == F32 => self.one(CVTDQ2PS, a),
            FromIntS => self.one_of_half(CVTDQ2PD, a),
            FromIntU if lanes == F32 => self.unsigned_to_singles(a),
            FromIntU => {
                let biased = self.with_repeated(PUNPCKLDQ, a, I32, TWO_TO_52.to_bits() >> 32);
                self.with_float(SUBPD, biased, F64, TWO_TO_52)
            }
            _ => unreachable!("the other operations have no float lanes"),
        }
    }

    pub(super) fn floats(&mut self, lanes: Lanes, value: f64) -> Value {
        self.repeated(lanes, if lanes == F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    fn with_float(&mut self, op: Packed, a: Value, lanes: Lanes, value: f64) -> Value {
        let constant = self.floats(lanes, value);
        self.two(op, a, constant)
    }

    fn round_lanes(&mut self, lanes: Lanes, a: Value, direction: u8) -> Value {
        self.one_with(pick(lanes, ROUNDPS, ROUNDPD), a, direction | NO_INEXACT)
    }

    fn compare_lanes(&mut self, lanes: Lanes, predicate: u8, a: Value, b: Value) -> Value {
        self.two_with(pick(lanes, CMPPS, CMPPD), a, b, Some(predicate))
    }

    /// The instruction gives its right operand for two zeros, so it runs both ways and `merge` settles the
    /// sign. A lane with a NaN is then made the canonical one.
    fn extreme(&mut self, lanes: Lanes, op: Packed, merge: Packed, [a, b]: [Value; 2]) -> Value {
        let unordered = self.compare_lanes(lanes, UNORDERED, a, b);
        let (first, second) = (self.two(op, a, b), self.two(op, b, a));
        let ordered = self.two(merge, first, second);
        let filled = self.two(POR, ordered, unordered);
        let above_payload = if lanes == F32 { 10 } else { 13 };
        let payload = self.shift_by(ShrU, Lanes::of_bytes(lanes.bytes()), unordered, above_payload);
        self.two(PANDN, payload, filled)
    }

    fn multiply_add(&mut self, lanes: Lanes, [a, b, c]: [Value; 3]) -> Value {
        let (a, is_negated) = self.unnegated(lanes, a);
        if !self.has(ir::Feature::FusedMultiplyAdd) {
            let product = self.float_lanes(Mul, lanes, [a, b, c]);
            return self.float_lanes(if is_negated { Sub } else { Add }, lanes, [c, product, c]);
        }
        let op = match is_negated {
            false => pick(lanes, VFMADD231PS, VFMADD231PD),
            true => pick(lanes, VFNMADD231PS, VFNMADD231PD),
        };
        let (a, b) = self.memory_last(a, b);
        self.packed(op, Shape::Accumulate, None, |this| {
            this.tied(c);
            this.read(Role::LateUse, a);
            this.source(op, Role::LateUse, b)
        })
    }

    /// Each half converts exactly, so only the sum rounds.
    fn unsigned_to_singles(&mut self, a: Value) -> Value {
        let halves = [self.shift_by(ShrU, I32, a, 16), self.with_repeated(PAND, a, I32, 0xffff)];
        let [high, low] = halves.map(|half| self.one(CVTDQ2PS, half));
        let scaled = self.with_float(MULPS, high, F32, 65536.0);
        self.two(ADDPS, scaled, low)
    }

    /// The instructions give the least integer for whatever is out of range.
    pub(super) fn truncate_lanes(&mut self, op: VectorOp, a: Value) -> Value {
        match op {
            FromF32S => {
                let number = self.without_nans(F32, a);
                let too_great = self.at_least(number, TWO_TO_31);
                let truncated = self.one(CVTTPS2DQ, number);
                self.two(PXOR, truncated, too_great)
            }
            ChopF32 => self.one(CVTTPS2DQ, a),
            ChopF64 => self.one(CVTTPD2DQ, a),
            FromF32U => self.singles_to_unsigned(a),
            FromF64S => {
                let number = self.without_nans(F64, a);
                let bounded = self.with_float(MINPD, number, F64, i32::MAX.into());
                self.one(CVTTPD2DQ, bounded)
            }
            FromF64U => {
                let positive = self.with_zero(MAXPD, a);
                let bounded = self.with_float(MINPD, positive, F64, u32::MAX.into());
                let whole = self.float_lanes(Trunc, F64, [bounded; 3]);
                let (biased, zero) = (self.with_float(ADDPD, whole, F64, TWO_TO_52), self.vector_constant(0));
                self.two_with(SHUFPS, biased, zero, Some(0b10_00))
            }
            _ => unreachable!("the other operations have no integer lanes"),
        }
    }

    fn without_nans(&mut self, lanes: Lanes, a: Value) -> Value {
        let is_number = self.compare_lanes(lanes, EQUAL, a, a);
        self.two(PAND, is_number, a)
    }

    fn at_least(&mut self, singles: Value, bound: f64) -> Value {
        let bound = self.floats(F32, bound);
        self.compare_lanes(F32, LESS_OR_EQUAL, bound, singles)
    }

    /// From 2^31 on, the signed conversion gives just the top bit, and a second one gives the others.
    fn singles_to_unsigned(&mut self, a: Value) -> Value {
        let positive = self.with_zero(MAXPS, a);
        let (too_great, signed) = (self.at_least(positive, 2.0 * TWO_TO_31), self.one(CVTTPS2DQ, positive));
        let excess = self.with_float(SUBPS, positive, F32, TWO_TO_31);
        let (excess, has_top_bit) = (self.one(CVTTPS2DQ, excess), self.shift_by(ShrS, I32, signed, 31));
        let rest = self.two(PAND, excess, has_top_bit);
        let in_range = self.two(POR, signed, rest);
        self.two(POR, in_range, too_great)
    }
}
