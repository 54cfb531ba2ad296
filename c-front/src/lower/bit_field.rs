//! Reads and writes of bit-fields.
//!
//! Nearly every field lies in one word. One that is packed across nine bytes, or is wider than 64 bits, is
//! handled as several narrower fields.

use ir::{Op, Type, Value};

use super::place::{Location, integer_for};
use super::{Lowerer, Operand};
use crate::types::{Bits, Class, Integer};

/// Splits a field after its first `width` bits.
fn split(location: Location, bits: Bits, width: u8) -> [(Location, Bits); 2] {
    let (boundary, rest) = (bits.start + width, bits.width - width);
    let high = Bits { start: boundary % 8, width: rest, bytes: (boundary % 8 + rest).div_ceil(8) };
    [
        (location, Bits { width, bytes: boundary.div_ceil(8), ..bits }),
        (location.plus((boundary / 8).into()), high),
    ]
}

fn unit_type(bits: Bits) -> Type {
    integer_for(bits.bytes.into())
}

fn mask(width: u8) -> i64 {
    (u64::MAX >> (64 - width)) as i64
}

impl Lowerer<'_, '_> {
    /// Keeps `width` bits of `word` from `start` on, and extends them.
    fn extract(&mut self, word: Value, start: u8, width: u8, signed: bool) -> Value {
        let above = self.builder.func.ty(word).bits() as u8 - start - width;
        if signed {
            let top = self.shifted(Op::Shl, word, above);
            return self.shifted(Op::ShrS, top, above + start);
        }
        let bottom = self.shifted(Op::ShrU, word, start);
        if above == 0 { bottom } else { self.builder.binary_imm(Op::And, bottom, mask(width)) }
    }

    pub(super) fn shifted(&mut self, op: Op, word: Value, count: u8) -> Value {
        if count == 0 { word } else { self.builder.binary_imm(op, word, count.into()) }
    }

    /// Reads a field of at most 64 bits, as a word of type `ty`.
    fn load_bits(&mut self, location: Location, bits: Bits, signed: bool, ty: Type) -> Value {
        if bits.bytes > 8 {
            let [low, high] = split(location, bits, 32);
            let (low, high) =
                (self.load_bits(low.0, low.1, false, ty), self.load_bits(high.0, high.1, signed, ty));
            let high = self.shifted(Op::Shl, high, 32);
            return self.builder.binary(Op::Or, low, high);
        }
        let unit = self.load_bytes(location, bits.bytes.into(), unit_type(bits));
        let field = self.extract(unit, bits.start, bits.width, signed);
        self.resize(field, signed, ty)
    }

    fn store_bits(&mut self, location: Location, bits: Bits, value: Value) {
        if bits.bytes > 8 {
            let ([low, high], upper) = (split(location, bits, 32), self.shifted(Op::ShrU, value, 32));
            self.store_bits(low.0, low.1, value);
            return self.store_bits(high.0, high.1, upper);
        }
        let mut unit = self.resize(value, false, unit_type(bits));
        if bits.width < bits.bytes * 8 {
            let field = self.builder.binary_imm(Op::And, unit, mask(bits.width));
            let field = self.shifted(Op::Shl, field, bits.start);
            let old = self.load_bytes(location, bits.bytes.into(), unit_type(bits));
            let others = self.builder.binary_imm(Op::And, old, !(mask(bits.width) << bits.start));
            unit = self.builder.binary(Op::Or, others, field);
        }
        self.store_bytes(location, bits.bytes.into(), unit);
    }

    pub(super) fn load_bit_field(&mut self, location: Location, bits: Bits, class: Class) -> Operand {
        let (Class::Integer(Integer { signed, bits: type_bits })
        | Class::BitInt(Integer { signed, bits: type_bits })) = class
        else {
            unreachable!("a bit-field is an integer")
        };
        if bits.width > 64 {
            let [low, high] = split(location, bits, 64);
            return Operand::Pair(
                self.load_bits(low.0, low.1, false, Type::I64),
                self.load_bits(high.0, high.1, signed, Type::I64),
            );
        }
        let word = self.load_bits(location, bits, signed, self.word_type(class));
        if type_bits > 64 { self.extend_to_pair(word, signed) } else { Operand::Word(word) }
    }

    pub(super) fn store_bit_field(&mut self, location: Location, bits: Bits, value: Operand) {
        match value {
            Operand::Pair(lower, upper) if bits.width > 64 => {
                let [low, high] = split(location, bits, 64);
                self.store_bits(low.0, low.1, lower);
                self.store_bits(high.0, high.1, upper);
            }
            _ => self.store_bits(location, bits, value.word()),
        }
    }

    /// What a field holds once `value` is stored in it.
    pub(super) fn truncated(&mut self, value: Operand, bits: Bits, signed: bool) -> Operand {
        match value {
            Operand::Pair(low, high) if bits.width > 64 => {
                Operand::Pair(low, self.extract(high, 0, bits.width - 64, signed))
            }
            Operand::Pair(low, _) => {
                let low = self.extract(low, 0, bits.width, signed);
                self.extend_to_pair(low, signed)
            }
            _ => Operand::Word(self.extract(value.word(), 0, bits.width, signed)),
        }
    }
}
