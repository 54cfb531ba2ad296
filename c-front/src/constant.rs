//! Arithmetic on constants, exactly as the target would do it and never on the host's floats.
//!
//! A constant is an `i128` that its [`Class`] gives a meaning: an integer wrapped into its type, or the bits
//! of a float.

use std::cmp::Ordering;

use ir::{Op, Type};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::tree::BinaryOp;
use crate::types::{Class, Integer, Vector};

const HALF_SIGN_BIT: i128 = 1 << 15;
const WIDEST: Class = Class::Float(Type::F128);

/// Evaluates `$body` with `$float` naming the soft-float type of `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            Type::F32 => {
                type $float = Single;
                $body
            }
            Type::F64 => {
                type $float = Double;
                $body
            }
            Type::F128 => {
                type $float = Quad;
                $body
            }
            _ => {
                type $float = X87DoubleExtended;
                $body
            }
        }
    };
}

/// The same for the class of any float.
macro_rules! in_class {
    ($class:expr, $float:ident => $body:expr) => {
        match $class {
            Class::Float(format) => in_format!(format, $float => $body),
            _ => {
                type $float = Half;
                $body
            }
        }
    };
}

/// `None` if the operation has no defined result.
#[inline]
pub fn binary(op: BinaryOp, class: Class, a: i128, b: i128) -> Option<i128> {
    match class {
        Class::Integer(integer) | Class::BitInt(integer) => on_integers(op, integer, a, b),
        Class::Float(format) => in_format!(format, F => on_floats::<F>(op, a, b)),
        Class::Vector(vector) => lane_by_lane(vector, |lane| {
            let result = binary(op, vector.element(), lane(a), lane(b))?;
            Some(if op.is_comparison() { -result } else { result })
        }),
        Class::Void | Class::Half | Class::Memory => None,
    }
}

/// Makes a vector. `compute` gives each lane, from a function that picks the same lane of any other.
fn lane_by_lane(vector: Vector, compute: impl Fn(&dyn Fn(i128) -> i128) -> Option<i128>) -> Option<i128> {
    let lanes = vector.lanes;
    let whole = (0..vector.count()).try_fold(0, |whole, lane| {
        let pick = |other: i128| match (vector.element(), lanes.pick(other as u128, lane).into()) {
            (Class::Integer(integer), bits) => integer.wrap(bits),
            (_, bits) => bits,
        };
        Some(lanes.put(whole, lane, compute(&pick)? as u64))
    });
    whole.map(|bits| bits as i128)
}

fn holds(op: BinaryOp, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return op == BinaryOp::Ne };
    match op {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        BinaryOp::Ge => order.is_ge(),
        _ => order.is_ne(),
    }
}

fn on_integers(op: BinaryOp, integer: Integer, a: i128, b: i128) -> Option<i128> {
    let (x, y) = (a as u128, b as u128);
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div | BinaryOp::Rem if b == 0 => return None,
        BinaryOp::Div if integer.signed => a.wrapping_div(b),
        BinaryOp::Rem if integer.signed => a.wrapping_rem(b),
        BinaryOp::Div => (x / y) as i128,
        BinaryOp::Rem => (x % y) as i128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        // Like gcc, shift every bit out for a count beyond the width.
        BinaryOp::Shl => a.unbounded_shl(u32::try_from(b).ok()?),
        BinaryOp::Shr if integer.signed => a.unbounded_shr(u32::try_from(b).ok()?),
        BinaryOp::Shr => x.unbounded_shr(u32::try_from(b).ok()?) as i128,
        _ => return Some(holds(op, Some(if integer.signed { a.cmp(&b) } else { x.cmp(&y) })).into()),
    };
    Some(integer.wrap(result))
}

fn on_floats<F: Float>(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let (a, b) = (F::from_bits(a as u128), F::from_bits(b as u128));
    match arithmetic(op, a, b) {
        Some(result) => Some(result.value.to_bits() as i128),
        None => op.is_comparison().then(|| holds(op, a.partial_cmp(&b)).into()),
    }
}

fn arithmetic<F: Float>(op: BinaryOp, a: F, b: F) -> Option<StatusAnd<F>> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::Div => Some(a / b),
        _ => None,
    }
}

/// Whether the operation raises no exception, and has the same result in every rounding mode.
pub fn is_exact(op: BinaryOp, class: Class, a: i128, b: i128) -> bool {
    match class {
        Class::Float(format) => in_format!(format, F => {
            let (a, b) = (F::from_bits(a as u128), F::from_bits(b as u128));
            // The sign of a sum that is zero depends on the rounding mode.
            let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub);
            let is_settled = |result: StatusAnd<F>| result.status == Status::OK && !(is_sum && result.value.is_zero());
            !a.is_nan() && !b.is_nan() && arithmetic(op, a, b).is_none_or(is_settled)
        }),
        Class::Vector(vector) => !vector.lanes.is_float(),
        _ => true,
    }
}

/// The same for a conversion. One to an integer always truncates, and counts unless the value is out of range.
pub fn converts_exactly(value: i128, from: Class, to: Class) -> bool {
    match (from, to) {
        (Class::Float(from), Class::Integer(to)) if to.bits > 1 => in_format!(from, F => {
            let (float, width) = (F::from_bits(value as u128), usize::from(to.bits));
            let status = if to.signed { float.to_i128(width).status } else { float.to_u128(width).status };
            !status.contains(Status::INVALID_OP)
        }),
        (_, Class::Float(_) | Class::Half) => {
            convert(value, from, to).and_then(|float| convert(float, to, from)) == Some(value)
        }
        _ => true,
    }
}

/// A rounding to an integer, or a square root that is no NaN.
pub fn unary(op: Op, format: Type, value: i128) -> Option<i128> {
    in_format!(format, F => {
    let value = F::from_bits(value as u128);
    let result = match op {
    Op::Floor => value.round_to_integral(Round::TowardNegative).value,
    Op::Ceil => value.round_to_integral(Round::TowardPositive).value,
    Op::Trunc => value.round_to_integral(Round::TowardZero).value,
    Op::Sqrt => square_root(value)?,
    _ => return None,
    };
    Some(result.to_bits() as i128)
    })
}

/// The root of an integer of about 120 bits has enough digits to round a `double` by, with one more for the rest.
fn square_root<F: Float>(value: F) -> Option<F> {
    const SCALED_EXPONENT: i32 = 120;
    if value.is_zero() {
        return Some(value);
    }
    if value.is_negative() || !value.is_finite() || F::PRECISION > Double::PRECISION {
        return None;
    }
    let half = (value.ilogb() - SCALED_EXPONENT) >> 1;
    let scaled = value.scalbn(-2 * half).to_u128(128).value;
    let root = scaled.isqrt();
    Some(F::from_u128(root << 1 | u128::from(root * root != scaled)).value.scalbn(half - 1))
}

pub fn sign_bit(format: Type) -> i128 {
    1 << (in_format!(format, F => F::BITS) - 1)
}

pub fn negate(class: Class, value: i128) -> i128 {
    match class {
        Class::Vector(vector) => lane_by_lane(vector, |lane| Some(negate(vector.element(), lane(value))))
            .expect("every lane has a negation"),
        Class::Integer(integer) | Class::BitInt(integer) => integer.wrap(value.wrapping_neg()),
        Class::Half => value ^ HALF_SIGN_BIT,
        Class::Float(format) => value ^ sign_bit(format),
        Class::Void | Class::Memory => value,
    }
}

pub fn is_true(class: Class, value: i128) -> bool {
    match class {
        Class::Float(format) => value & !sign_bit(format) != 0,
        Class::Half => value & !HALF_SIGN_BIT != 0,
        _ => value != 0,
    }
}

/// A float out of an integer's range saturates. `None` unless both classes are scalars or vectors.
#[inline]
pub fn convert(value: i128, from: Class, to: Class) -> Option<i128> {
    Some(match (from, to) {
        (_, Class::Integer(Integer { bits: 1, .. })) => is_true(from, value).into(),
        (Class::Integer(_) | Class::BitInt(_), Class::Integer(to) | Class::BitInt(to)) => to.wrap(value),
        (Class::BitInt(from), _) => return convert(value, Class::Integer(from), to),
        (Class::Half, _) => {
            let exact: Quad = Half::from_bits(value as u128).convert(&mut false).value;
            return convert(exact.to_bits() as i128, WIDEST, to);
        }
        (_, Class::Half) => {
            let exact = Quad::from_bits(convert(value, from, WIDEST)? as u128);
            FloatConvert::<Half>::convert(exact, &mut false).value.to_bits() as i128
        }
        (_, Class::Vector(to)) if !to.folds() => return None,
        (Class::Vector(_) | Class::Integer(_), Class::Vector(_) | Class::Integer(_)) => value,
        (Class::Integer(from), Class::Float(to)) => in_format!(to, F => from_integer::<F>(value, from)),
        (Class::Float(from), Class::Integer(to) | Class::BitInt(to)) => {
            in_format!(from, F => to_integer::<F>(value, to))
        }
        (Class::Float(from), Class::Float(to)) if from == to => value,
        (Class::Float(from), Class::Float(to)) => {
            // Every format widens exactly to this one, so there is only one rounding.
            let exact: Quad = in_format!(from, F => F::from_bits(value as u128).convert(&mut false).value);
            in_format!(to, F => FloatConvert::<F>::convert(exact, &mut false).value.to_bits() as i128)
        }
        _ => return None,
    })
}

fn from_integer<F: Float>(value: i128, from: Integer) -> i128 {
    let float = if from.signed { F::from_i128(value) } else { F::from_u128(value as u128) };
    float.value.to_bits() as i128
}

fn to_integer<F: Float>(value: i128, to: Integer) -> i128 {
    let (float, width) = (F::from_bits(value as u128), usize::from(to.bits));
    if to.signed { float.to_i128(width).value } else { float.to_u128(width).value as i128 }
}

pub fn infinity(class: Class) -> i128 {
    in_class!(class, F => F::INFINITY.to_bits() as i128)
}

pub fn nan(class: Class, payload: u128, quiet: bool) -> i128 {
    in_class!(class, F => if quiet { F::qnan(Some(payload)) } else { F::snan(Some(payload)) }.to_bits() as i128)
}

pub fn smallest_normal(class: Class) -> i128 {
    in_class!(class, F => F::smallest_normalized().to_bits() as i128)
}

/// The float that is nearest to the digits of a constant, unless they are malformed.
pub fn parse_float(class: Class, digits: &str) -> Option<i128> {
    in_class!(class, F => digits.parse::<F>().ok().map(|it| it.to_bits() as i128))
}
