//! A script's values and traps, as the embedding interface's numbers.

use ir::Lanes;
use wast::core::{NanPattern, V128Pattern, WastArgCore, WastRetCore};
use wast::{WastArg, WastRet};

/// Statuses of `bootlift.h`, each with the beginning of a message that the scripts have for it.
const STATUSES: &[(u64, &str)] = &[
    (1, "unreachable"),
    (2, "out of bounds memory access"),
    (3, "out of bounds table access"),
    (3, "undefined element"),
    (4, "uninitialized element"),
    (5, "indirect call type mismatch"),
    (6, "integer divide by zero"),
    (7, "integer overflow"),
    (8, "invalid conversion to integer"),
    (9, "call stack exhausted"),
    (11, "incompatible import type"),
    (16, "null reference"),
    (16, "null function"),
    (19, "exception"),
];

pub fn status_means(status: u64, message: &str) -> bool {
    STATUSES.iter().any(|&(known, text)| known == status && message.starts_with(text))
}

/// Zero is null.
fn extern_reference(number: u32) -> u64 {
    u64::from(number) + 1
}

pub fn argument(argument: &WastArg) -> Result<u128, String> {
    match argument {
        WastArg::Core(WastArgCore::V128(value)) => Ok(u128::from_le_bytes(value.to_le_bytes())),
        _ => scalar_argument(argument).map(u128::from),
    }
}

fn scalar_argument(argument: &WastArg) -> Result<u64, String> {
    match argument {
        WastArg::Core(WastArgCore::I32(value)) => Ok(u64::from(*value as u32)),
        WastArg::Core(WastArgCore::I64(value)) => Ok(*value as u64),
        WastArg::Core(WastArgCore::F32(value)) => Ok(value.bits.into()),
        WastArg::Core(WastArgCore::F64(value)) => Ok(value.bits),
        WastArg::Core(WastArgCore::RefNull(_)) => Ok(0),
        WastArg::Core(WastArgCore::RefExtern(number)) => Ok(extern_reference(*number)),
        other => Err(format!("cannot pass {other:?}")),
    }
}

pub fn result_matches(expected: &WastRet, bits: u128) -> bool {
    matches!(expected, WastRet::Core(expected) if core_matches(expected, bits))
}

fn core_matches(expected: &WastRetCore, bits: u128) -> bool {
    match expected {
        WastRetCore::V128(pattern) => vector_matches(pattern, bits),
        WastRetCore::Either(choices) => choices.iter().any(|choice| core_matches(choice, bits)),
        _ => u64::try_from(bits).is_ok_and(|bits| scalar_matches(expected, bits)),
    }
}

fn vector_matches(pattern: &V128Pattern, bits: u128) -> bool {
    let (lanes, expected) = match pattern {
        V128Pattern::I8x16(all) => (Lanes::I8, Vec::from(all.map(|it| WastRetCore::I32((it as u8).into())))),
        V128Pattern::I16x8(all) => (Lanes::I16, all.map(|it| WastRetCore::I32((it as u16).into())).into()),
        V128Pattern::I32x4(all) => (Lanes::I32, all.map(WastRetCore::I32).into()),
        V128Pattern::I64x2(all) => (Lanes::I64, all.map(WastRetCore::I64).into()),
        V128Pattern::F32x4(all) => (Lanes::F32, all.map(WastRetCore::F32).into()),
        V128Pattern::F64x2(all) => (Lanes::F64, all.map(WastRetCore::F64).into()),
    };
    expected.iter().zip(0..).all(|(expected, lane)| scalar_matches(expected, lanes.pick(bits, lane)))
}

fn scalar_matches(expected: &WastRetCore, bits: u64) -> bool {
    match expected {
        WastRetCore::I32(value) => bits == u64::from(*value as u32),
        WastRetCore::I64(value) => bits == *value as u64,
        WastRetCore::F32(pattern) => {
            float_matches(pattern, |value| value.bits.into(), bits, 1 << 31, 0x7fc0_0000)
        }
        WastRetCore::F64(pattern) => float_matches(pattern, |value| value.bits, bits, 1 << 63, 0x7ff8 << 48),
        WastRetCore::RefNull(_) => bits == 0,
        WastRetCore::RefExtern(Some(number)) => bits == extern_reference(*number),
        WastRetCore::RefExtern(None) | WastRetCore::RefFunc(None) => bits != 0,
        _ => false,
    }
}

fn float_matches<T>(
    pattern: &NanPattern<T>,
    bits_of: fn(&T) -> u64,
    bits: u64,
    sign: u64,
    quiet_nan: u64,
) -> bool {
    match pattern {
        NanPattern::Value(value) => bits == bits_of(value),
        NanPattern::CanonicalNan => bits & !sign == quiet_nan,
        NanPattern::ArithmeticNan => bits & quiet_nan == quiet_nan,
    }
}
