//! For `-march=x86-64`: the instructions of SSE3 to SSE4.2 that selection uses, as sequences of SSE2's.

use codegen::{Select, SelectLanes};
use ir::Lanes::{self, F32, F64, I8, I16, I32, I64};
use ir::VectorOp::{Add, Lt, Shl, ShrS, ShrU, Sub};
use ir::{Feature, Op, Type, Value};

use super::Selector;
use crate::inst::{Shape, Src};
use crate::packed::*;

/// In `PSLLQ_IMMEDIATE`'s group, the shifts of a whole vector by bytes.
const BYTES_DOWN: u8 = 3;
const BYTES_UP: u8 = 7;

impl Selector<'_> {
    #[inline]
    pub(in crate::select) fn has_only_sse2(&self) -> bool {
        !self.has(Feature::Sse4)
    }

    /// What stands for an instruction, unless SSE2 has it. One with a single operand gets that twice.
    #[cold]
    pub(super) fn replace(&mut self, op: Packed, a: Value, b: Value, imm: u8) -> Option<Value> {
        Some(match op {
            PABSB => self.magnitude(I8, a),
            PABSW => self.magnitude(I16, a),
            PABSD => self.magnitude(I32, a),
            PMINSB | PMAXSB | PMINSD | PMAXSD | PMINUW | PMAXUW | PMINUD | PMAXUD => {
                self.least_or_greatest(op, a, b)
            }
            PCMPEQQ | PCMPGTQ => self.compare_quads(op, a, b),
            PMULLD => self.multiply_words(a, b),
            PMULDQ => self.multiply_signed_words(a, b),
            PMULHRSW => self.multiply_fractions(a, b),
            PMADDUBSW => self.multiply_bytes(a, b),
            PACKUSDW => {
                let [a, b] = [a, b].map(|it| self.centred(it));
                let packed = self.two(PACKSSDW, a, b);
                self.with_repeated(PXOR, packed, I16, 0x8000)
            }
            PALIGNR => self.window(a, b, imm.into()),
            PBLENDW => self.choose_lanes(I16, imm.into(), b, a),
            INSERTPS => {
                let spread = self.one_with(PSHUFD, b, (imm >> 6) * 0x55);
                self.choose_lanes(I32, 1 << (imm >> 4 & 3), spread, a)
            }
            PSHUFB => match self.held_constant(b) {
                Some(numbers) => self.permute_bytes(a, numbers),
                None => self.look_up_bytes(a, b),
            },
            ROUNDPS => self.round_without_mode(F32, a, imm & 3),
            ROUNDPD => self.round_without_mode(F64, a, imm & 3),
            _ => return None,
        })
    }

    pub(super) fn choose(&mut self, mask: Value, ones: Value, zeros: Value) -> Value {
        let (ones, zeros) = (self.two(PAND, ones, mask), self.two(PANDN, mask, zeros));
        self.two(POR, ones, zeros)
    }

    /// `ones` in the lanes whose bits `chosen` has.
    fn choose_lanes(&mut self, lanes: Lanes, chosen: u32, ones: Value, zeros: Value) -> Value {
        let mask = self.byte_mask(|byte| chosen >> (byte / lanes.bytes()) & 1 != 0);
        self.choose(mask, ones, zeros)
    }

    fn byte_mask(&mut self, is_set: impl Fn(u32) -> bool) -> Value {
        self.byte_constant(std::array::from_fn(|byte| if is_set(byte as u32) { 0xff } else { 0 }))
    }

    /// Toward the first lane, or away from it if `count` is negative.
    fn shift_bytes(&mut self, a: Value, count: i32) -> Value {
        if count == 0 {
            return a;
        }
        let shape = Shape::Shift(if count > 0 { BYTES_DOWN } else { BYTES_UP });
        self.packed(PSLLQ_IMMEDIATE, shape, Some(count.unsigned_abs() as u8), |this| {
            Src::Arg(this.read_tied(a))
        })
    }

    /// Sixteen bytes of `low` and then `high`, from `start` on.
    fn window(&mut self, high: Value, low: Value, start: i32) -> Value {
        let (low, high) = (self.shift_bytes(low, start), self.shift_bytes(high, start - 16));
        self.two(POR, low, high)
    }

    /// Moves together the bytes that go equally far.
    fn permute_bytes(&mut self, a: Value, numbers: u128) -> Value {
        if numbers == 0 || numbers == I16.repeat(0x0100) {
            let word = if numbers == 0 { self.two(PUNPCKLBW, a, a) } else { a };
            let words = self.one_with(PSHUFLW, word, 0);
            return self.one_with(PSHUFD, words, 0);
        }
        let distance = |byte: u32| {
            let number = numbers.to_le_bytes()[byte as usize];
            (number < 0x80).then(|| i32::from(number & 15) - byte as i32)
        };
        let mut parts = Vec::new();
        for count in (-15..16).filter(|&count| (0..16).any(|byte| distance(byte) == Some(count))) {
            let (moved, mask) =
                (self.shift_bytes(a, count), self.byte_mask(|byte| distance(byte) == Some(count)));
            parts.push(self.two(PAND, moved, mask));
        }
        parts.into_iter().reduce(|a, b| self.two(POR, a, b)).unwrap_or_else(|| self.vector_constant(0))
    }

    /// Tries each rotation of the table.
    fn look_up_bytes(&mut self, table: Value, numbers: Value) -> Value {
        let (numbers, zero) = (self.with_repeated(PAND, numbers, I8, 0x8f), self.vector_constant(0));
        (0..16).fold(zero, |found, turn| {
            let own = self.byte_constant(std::array::from_fn(|byte| (byte as u8 + turn) % 16));
            let (wanted, turned) = (self.two(PCMPEQB, numbers, own), self.window(table, table, turn.into()));
            let part = self.two(PAND, wanted, turned);
            self.two(POR, part, found)
        })
    }

    /// A vector whose first lane of at least four bytes holds that lane, extended with zeros.
    pub(super) fn lane_in_front(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Value {
        let moved = self.shift_bytes(vector, (lane * lanes.bytes()) as i32);
        if lanes.bytes() < 4 { self.with_repeated(PAND, moved, I32, lanes.pick(u128::MAX, 0)) } else { moved }
    }

    pub(super) fn merge_lane(&mut self, lanes: Lanes, vector: Value, lane: u32, scalar: Value) -> Value {
        let first = self.in_first_lane(lanes, scalar);
        let moved = self.shift_bytes(first, -((lane * lanes.bytes()) as i32));
        self.choose_lanes(lanes, 1 << lane, moved, vector)
    }

    fn magnitude(&mut self, lanes: Lanes, a: Value) -> Value {
        let zero = self.vector_constant(0);
        let negative = self.apply(Lt, lanes, a, zero);
        self.flip_and_subtract(lanes, a, negative)
    }

    fn least_or_greatest(&mut self, op: Packed, a: Value, b: Value) -> Value {
        let is_greater = match op {
            PMINUW | PMAXUW => {
                let excess = self.two(PSUBUSW, a, b);
                return if op == PMINUW { self.two(PSUBW, a, excess) } else { self.two(PADDW, b, excess) };
            }
            PMINUD | PMAXUD => {
                let [a, b] = [a, b].map(|it| self.with_repeated(PXOR, it, I32, 1 << 31));
                self.two(PCMPGTD, a, b)
            }
            _ => self.two(if matches!(op, PMINSB | PMAXSB) { PCMPGTB } else { PCMPGTD }, a, b),
        };
        let (ones, zeros) = if matches!(op, PMINSB | PMINSD | PMINUD) { (b, a) } else { (a, b) };
        self.choose(is_greater, ones, zeros)
    }

    fn compare_quads(&mut self, op: Packed, a: Value, b: Value) -> Value {
        let equal = self.two(PCMPEQD, a, b);
        if op == PCMPEQQ {
            let other = self.one_with(PSHUFD, equal, 0b10_11_00_01);
            return self.two(PAND, equal, other);
        }
        // Between equal upper words, the borrow of the lower ones decides.
        let (borrow, greater) = (self.two(PSUBQ, b, a), self.two(PCMPGTD, a, b));
        let by_lower = self.two(PAND, equal, borrow);
        let in_upper = self.two(POR, by_lower, greater);
        self.one_with(PSHUFD, in_upper, 0b11_11_01_01)
    }

    fn multiply_words(&mut self, a: Value, b: Value) -> Value {
        let [even, odd] = [0, 32].map(|count| {
            let [a, b] = [a, b].map(|it| self.shift_by(ShrU, I64, it, count));
            let products = self.two(PMULUDQ, a, b);
            self.one_with(PSHUFD, products, 0b10_00)
        });
        self.two(PUNPCKLDQ, even, odd)
    }

    /// Read as unsigned, a negative factor adds the other one to the product's upper word.
    fn multiply_signed_words(&mut self, a: Value, b: Value) -> Value {
        let [first, second] = [(a, b), (b, a)].map(|(own, other)| {
            let is_negative = self.shift_by(ShrS, I32, own, 31);
            self.two(PAND, is_negative, other)
        });
        let excess = self.two(PADDD, first, second);
        let (product, excess) = (self.two(PMULUDQ, a, b), self.shift_by(Shl, I64, excess, 32));
        self.two(PSUBQ, product, excess)
    }

    fn multiply_fractions(&mut self, a: Value, b: Value) -> Value {
        let (low, high) = (self.two(PMULLW, a, b), self.two(PMULHW, a, b));
        let (low, high) = (self.shift_by(ShrU, I16, low, 14), self.shift_by(Shl, I16, high, 1));
        let rounded = self.with_zero(PAVGW, low);
        self.two(PADDW, high, rounded)
    }

    fn multiply_bytes(&mut self, unsigned: Value, signed: Value) -> Value {
        let [even, odd] = [8, 0].map(|count| {
            let [a, b] = [(unsigned, ShrU), (signed, ShrS)].map(|(bytes, down)| {
                let on_top = self.shift_by(Shl, I16, bytes, count);
                self.shift_by(down, I16, on_top, 8)
            });
            self.two(PMULLW, a, b)
        });
        self.two(PADDSW, even, odd)
    }

    /// Words with the range of unsigned halves moved to that of signed ones.
    fn centred(&mut self, a: Value) -> Value {
        let is_negative = self.shift_by(ShrS, I32, a, 31);
        let positive = self.two(PANDN, is_negative, a);
        self.with_repeated(PSUBD, positive, I32, 0x8000)
    }

    /// Adds up neighbouring fields of one bit, then of two, then of four.
    pub(super) fn add_up_bits(&mut self, a: Value) -> Value {
        [(1, 0x55), (2, 0x33), (4, 0x0f)].into_iter().fold(a, |sums, (width, mask)| {
            let upper = self.shift_by(ShrU, I16, sums, width);
            let [lower, upper] = [sums, upper].map(|it| self.with_repeated(PAND, it, I8, mask));
            self.two(PADDB, lower, upper)
        })
    }

    /// Selects a `Popcnt` or a rounding of a scalar, in a vector.
    pub(in crate::select) fn scalar_in_lanes(&mut self, inst: ir::Inst) {
        let (a, is_long) = (inst.args[0], inst.ty.bytes() == 8);
        self.select_vector(inst, |this| {
            if inst.op == Op::Popcnt {
                let lanes = if is_long { I64 } else { I32 };
                let bytes = this.in_first_lane(lanes, a);
                let counts = this.add_up_bits(bytes);
                let sum = this.with_zero(PSADBW, counts);
                return this.get_lane(lanes, sum, 0);
            }
            // Whatever else the register holds could raise flags.
            let copies = this.one_with(PSHUFD, a, if is_long { 0b01_00_01_00 } else { 0 });
            let direction =
                [Op::Nearest, Op::Floor, Op::Ceil, Op::Trunc].iter().position(|&op| op == inst.op);
            this.round_without_mode(
                if inst.ty == Type::F32 { F32 } else { F64 },
                copies,
                direction.unwrap_or(0) as u8,
            )
        });
    }

    /// `direction` is that of `ROUNDPS`. No step depends on the rounding mode, but for the sign of a zero.
    fn round_without_mode(&mut self, lanes: Lanes, a: Value, direction: u8) -> Value {
        let (sign, whole) = (1 << (8 * lanes.bytes() - 1), Lanes::of_bytes(lanes.bytes()));
        let (signs, size) =
            (self.with_repeated(PAND, a, lanes, sign), self.with_repeated(PAND, a, lanes, sign - 1));
        // From here on there are no fractions, so adding it rounds in one way or the other.
        let limit = self.floats(lanes, if lanes == F32 { 1u64 << 23 } else { 1 << 52 } as f64);
        let is_small = self.on_floats(Lt, lanes, size, limit);
        let bias = self.two(PAND, is_small, limit);
        let biased = self.on_floats(Add, lanes, size, bias);
        let near = self.on_floats(Sub, lanes, biased, bias);
        let truncated = self.step_if_less(Sub, lanes, near, [size, near]);
        let result = match direction {
            0 => {
                // An odd number makes a half count as a little more.
                let (biased, rest) = (
                    self.on_floats(Add, lanes, truncated, bias),
                    self.on_floats(Sub, lanes, size, truncated),
                );
                let (odd, half) = (self.with_repeated(PAND, biased, lanes, 1), self.floats(lanes, 0.5));
                let rest = self.apply(Add, whole, rest, odd);
                self.step_if_less(Add, lanes, truncated, [half, rest])
            }
            3 => truncated,
            _ => {
                let plain = self.with_repeated(PAND, truncated, lanes, sign - 1);
                let signed = self.two(POR, plain, signs);
                let (step, order) = if direction == 1 { (Sub, [a, signed]) } else { (Add, [signed, a]) };
                self.step_if_less(step, lanes, signed, order)
            }
        };
        let size = self.with_repeated(PAND, result, lanes, sign - 1);
        self.two(POR, size, signs)
    }

    fn on_floats(&mut self, op: ir::VectorOp, lanes: Lanes, a: Value, b: Value) -> Value {
        self.float_lanes(op, lanes, [a, b, Value::NONE])
    }

    /// Adds or subtracts one, in the lanes where `a < b`.
    fn step_if_less(&mut self, step: ir::VectorOp, lanes: Lanes, value: Value, [a, b]: [Value; 2]) -> Value {
        let (is_less, one) = (self.on_floats(Lt, lanes, a, b), self.floats(lanes, 1.0));
        let ones = self.two(PAND, is_less, one);
        self.on_floats(step, lanes, value, ones)
    }
}
