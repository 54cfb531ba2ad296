//! Operations that give integer lanes.

use codegen::{Role, Select};
use ir::Lanes::{self, I8, I16, I32, I64};
use ir::VectorOp::{self, *};
use ir::{Type, Value};

use super::{Selector, sized, widened};
use crate::encode::Size;
use crate::inst::{Alu, Inst, Shape, Src};
use crate::packed::*;

/// How many operations deep a mask is traced to its comparisons.
const MASK_DEPTH: u32 = 4;

/// How far to shift.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Constant(u32),
    /// In the low half of a vector.
    Vector(Value),
}

/// The instruction that is all of a binary operation.
fn direct(op: VectorOp, lanes: Lanes) -> Option<Packed> {
    Some(match op {
        And => PAND,
        Or => POR,
        Xor => PXOR,
        Add => sized(lanes, [PADDB, PADDW, PADDD, PADDQ]),
        Sub => sized(lanes, [PSUBB, PSUBW, PSUBD, PSUBQ]),
        Mul if lanes != I64 => widened(lanes, [PMULLW, PMULLD]),
        AddSatS => sized(lanes, [PADDSB, PADDSW]),
        AddSatU => sized(lanes, [PADDUSB, PADDUSW]),
        SubSatS => sized(lanes, [PSUBSB, PSUBSW]),
        SubSatU => sized(lanes, [PSUBUSB, PSUBUSW]),
        MinS => sized(lanes, [PMINSB, PMINSW, PMINSD]),
        MinU => sized(lanes, [PMINUB, PMINUW, PMINUD]),
        MaxS => sized(lanes, [PMAXSB, PMAXSW, PMAXSD]),
        MaxU => sized(lanes, [PMAXUB, PMAXUW, PMAXUD]),
        AverageU => sized(lanes, [PAVGB, PAVGW]),
        Dot => PMADDWD,
        MulTopS => PMULHW,
        MulTopU => PMULHUW,
        DistanceSum => PSADBW,
        ShlEach if lanes == I32 => VPSLLVD,
        ShlEach => VPSLLVQ,
        ShrUEach if lanes == I32 => VPSRLVD,
        ShrUEach => VPSRLVQ,
        ShrSEach => VPSRAVD,
        NarrowS => sized(lanes, [PACKSSWB, PACKSSDW]),
        NarrowU => sized(lanes, [PACKUSWB, PACKUSDW]),
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn integer_lanes(&mut self, op: VectorOp, lanes: Lanes, [a, b, c]: [Value; 3]) -> Value {
        if let Some(instruction) = direct(op, lanes) {
            return self.two(instruction, a, b);
        }
        match op {
            Not => self.not(a),
            AndNot => self.two(PANDN, b, a),
            BitSelect if self.is_mask(c, MASK_DEPTH) => self.blend(a, b, c),
            BitSelect => {
                let (ones, zeros) = (self.two(PAND, a, c), self.two(PANDN, c, b));
                self.two(POR, ones, zeros)
            }
            Neg => {
                let zero = self.vector_constant(0);
                self.apply(Sub, lanes, zero, a)
            }
            Abs if lanes == I64 => {
                let zero = self.vector_constant(0);
                let negative = self.two(PCMPGTQ, zero, a);
                self.flip_and_subtract(lanes, a, negative)
            }
            Abs => self.one(sized(lanes, [PABSB, PABSW, PABSD]), a),
            Popcnt if self.has_only_sse2() => self.add_up_bits(a),
            Popcnt => self.count_bits(a),
            Mul => self.multiply_quads(a, b),
            MulQ15 => {
                let product = self.two(PMULHRSW, a, b);
                let overflowed = self.with_repeated(PCMPEQW, product, I16, 0x8000);
                self.two(PXOR, product, overflowed)
            }
            MulLowS | MulLowU | MulHighS | MulHighU => self.multiply_halves(op, lanes, [a, b]),
            ExtendLowS | ExtendLowU | ExtendHighS | ExtendHighU => self.extend_lanes(op, lanes, a),
            AddPairsS | AddPairsU => self.add_pairs(op, lanes, a),
            Eq | Ne | Lt | Le | LtU | LeU => self.compare_integers(op, lanes, a, b),
            Shl | ShrS | ShrU => {
                let count = self.count(lanes, b);
                self.shift_lanes(op, lanes, a, count)
            }
            Swizzle => {
                // The instruction gives zero for a number whose top bit is set.
                let numbers = match self.held_constant(b).map(u128::to_le_bytes) {
                    _ if self.lacks_bits(b, I8, 0x70) => b,
                    Some(bytes) => self.byte_constant(bytes.map(|byte| byte.saturating_add(0x70))),
                    None => self.with_repeated(PADDUSB, b, I8, 0x70),
                };
                self.two(PSHUFB, a, numbers)
            }
            SwapMiddle => self.one_with(VPERMQ, a, 0b11_01_10_00),
            Bitmask => self.bitmask(lanes, a),
            _ => self.truncate_lanes(op, a),
        }
    }

    pub(super) fn apply(&mut self, op: VectorOp, lanes: Lanes, a: Value, b: Value) -> Value {
        self.integer_lanes(op, lanes, [a, b, Value::NONE])
    }

    /// `(a ^ b) - b`, which negates where `b` is all ones, and extends a sign where `b` is that bit.
    pub(super) fn flip_and_subtract(&mut self, lanes: Lanes, a: Value, b: Value) -> Value {
        let flipped = self.two(PXOR, a, b);
        self.apply(Sub, lanes, flipped, b)
    }

    fn compare_integers(&mut self, op: VectorOp, lanes: Lanes, a: Value, b: Value) -> Value {
        let opposite = match op {
            Eq => return self.equal(lanes, a, b),
            Lt => return self.two(sized(lanes, [PCMPGTB, PCMPGTW, PCMPGTD, PCMPGTQ]), b, a),
            Le | LeU if lanes != I64 => {
                let least = self.apply(if op == Le { MinS } else { MinU }, lanes, a, b);
                return self.equal(lanes, least, a);
            }
            LtU if let Some(less) = self.moved_bound(lanes, b, -1) => return self.apply(LeU, lanes, a, less),
            LtU if let Some(more) = self.moved_bound(lanes, a, 1) => return self.apply(LeU, lanes, more, b),
            Ne => Eq,
            Le => Lt,
            _ => LeU,
        };
        let holds_not = self.compare_integers(opposite, lanes, b, a);
        self.not(holds_not)
    }

    /// `bound` with `step` added to each unsigned lane, if it is a constant and none wraps.
    fn moved_bound(&mut self, lanes: Lanes, bound: Value, step: i64) -> Option<Value> {
        let (bits, greatest) = (self.held_constant(bound)?, lanes.pick(u128::MAX, 0));
        let moved = (0..lanes.count()).try_fold(bits, |moved, lane| {
            let number = lanes.pick(bits, lane).checked_add_signed(step).filter(|&it| it <= greatest)?;
            Some(lanes.put(moved, lane, number))
        });
        moved.map(|moved| self.vector_constant(moved))
    }

    /// Looks up each half of each byte.
    fn count_bits(&mut self, a: Value) -> Value {
        let table = self.byte_constant(std::array::from_fn(|nibble| nibble.count_ones() as u8));
        let high = self.shift_by(ShrU, I16, a, 4);
        let [low, high] = [a, high].map(|bytes| {
            let nibbles = self.with_repeated(PAND, bytes, I8, 15);
            self.two(PSHUFB, table, nibbles)
        });
        self.two(PADDB, low, high)
    }

    /// Skips a mask that keeps the low word of each quad.
    fn low_words(&self, value: Value) -> Value {
        let inst = self.func[value];
        let is_masked = inst.op == ir::Op::Vector2 && inst.vector_op() == And;
        let keeps_word = is_masked && self.held_constant(inst.args[1]) == Some(I64.repeat(u32::MAX.into()));
        if keeps_word { inst.args[0] } else { value }
    }

    fn multiply_quads(&mut self, a: Value, b: Value) -> Value {
        if self.fits_signed_words(a) && self.fits_signed_words(b) {
            return self.two(PMULDQ, a, b);
        }
        let crossed = [(a, b), (b, a)].map(|(upper, lower)| {
            let upper = match self.func.as_wide(upper) {
                _ if self.fits_words(upper) => return None,
                Some(bits) => self.vector_constant(bits >> 32),
                None => self.shift_by(ShrU, I64, upper, 32),
            };
            Some(self.two(PMULUDQ, upper, lower))
        });
        let Some(cross) = crossed.into_iter().flatten().reduce(|x, y| self.two(PADDQ, x, y)) else {
            return self.two(PMULUDQ, self.low_words(a), self.low_words(b));
        };
        let (high, low) = (self.shift_by(Shl, I64, cross, 32), self.two(PMULUDQ, a, b));
        self.two(PADDQ, low, high)
    }

    fn multiply_halves(&mut self, op: VectorOp, lanes: Lanes, [a, b]: [Value; 2]) -> Value {
        let (is_signed, is_low) = (matches!(op, MulLowS | MulHighS), matches!(op, MulLowS | MulLowU));
        match lanes {
            I16 => {
                let extensions = [[ExtendHighU, ExtendHighS], [ExtendLowU, ExtendLowS]];
                let extension = extensions[usize::from(is_low)][usize::from(is_signed)];
                let [a, b] = [a, b].map(|factor| self.extend_lanes(extension, lanes, factor));
                self.two(PMULLW, a, b)
            }
            I32 => {
                let low = self.two(PMULLW, a, b);
                let high = self.two(if is_signed { PMULHW } else { PMULHUW }, a, b);
                self.two(if is_low { PUNPCKLWD } else { PUNPCKHWD }, low, high)
            }
            _ => {
                let spread = if is_low { 0b01_01_00_00 } else { 0b11_11_10_10 };
                let [a, b] = [a, b].map(|factor| self.one_with(PSHUFD, factor, spread));
                self.two(if is_signed { PMULDQ } else { PMULUDQ }, a, b)
            }
        }
    }

    fn extend_lanes(&mut self, op: VectorOp, lanes: Lanes, a: Value) -> Value {
        let within_halves = self.func.ty(a) == Type::V256;
        match op {
            _ if within_halves || self.has_only_sse2() => {
                let zero = self.vector_constant(0);
                let is_signed = matches!(op, ExtendLowS | ExtendHighS);
                let upper = if is_signed {
                    self.two(widened(lanes, [PCMPGTB, PCMPGTW, PCMPGTD]), zero, a)
                } else {
                    zero
                };
                let is_low = matches!(op, ExtendLowS | ExtendLowU);
                let row = if is_low {
                    [PUNPCKLBW, PUNPCKLWD, PUNPCKLDQ]
                } else {
                    [PUNPCKHBW, PUNPCKHWD, PUNPCKHDQ]
                };
                self.two(widened(lanes, row), a, upper)
            }
            ExtendLowS | ExtendLowU
                if let Some(bytes) = self.spent_operand(a, op, I16).filter(|_| lanes == I32) =>
            {
                self.one_of_leading(if op == ExtendLowS { PMOVSXBD } else { PMOVZXBD }, bytes, 4)
            }
            ExtendLowS => self.one_of_half(widened(lanes, [PMOVSXBW, PMOVSXWD, PMOVSXDQ]), a),
            ExtendLowU => self.one_of_half(widened(lanes, [PMOVZXBW, PMOVZXWD, PMOVZXDQ]), a),
            ExtendHighU => self.with_zero(widened(lanes, [PUNPCKHBW, PUNPCKHWD, PUNPCKHDQ]), a),
            _ => {
                let high = self.high_half(a);
                self.extend_lanes(ExtendLowS, lanes, high)
            }
        }
    }

    fn add_pairs(&mut self, op: VectorOp, lanes: Lanes, a: Value) -> Value {
        match (op, lanes) {
            // The left bytes count as unsigned, and the right ones as signed.
            (AddPairsU, I16) => self.with_repeated(PMADDUBSW, a, I8, 1),
            (_, I16) => {
                let ones = self.repeated(I8, 1);
                self.two(PMADDUBSW, ones, a)
            }
            (AddPairsS, _) => self.with_repeated(PMADDWD, a, I16, 1),
            _ => {
                let (high, low) = (self.shift_by(ShrU, I32, a, 16), self.with_repeated(PAND, a, I32, 0xffff));
                self.two(PADDD, low, high)
            }
        }
    }

    fn bitmask(&mut self, lanes: Lanes, a: Value) -> Value {
        let vector = if lanes == I16 { self.with_zero(PACKSSWB, a) } else { a };
        let op = sized(lanes, [PMOVMSKB, PMOVMSKB, MOVMSKPS, MOVMSKPD]);
        self.aside(Type::I32, |this| {
            let src = Src::Arg(this.read(Role::Use, vector));
            Inst::Vector { op, shape: Shape::Unary, src, imm: None }
        })
    }

    fn count(&mut self, lanes: Lanes, count: Value) -> Count {
        let greatest = 8 * lanes.bytes() - 1;
        if let Some(bits) = self.func.as_const(count) {
            return Count::Constant(bits as u32 & greatest);
        }
        let masked = self.aside(Type::I32, |this| {
            this.tied(count);
            Inst::Alu { op: Alu::And, size: Size::Long, right: Src::Imm(greatest as i32) }
        });
        Count::Vector(self.narrowly(|this| this.one(MOVD, masked)))
    }

    pub(super) fn shift_by(&mut self, op: VectorOp, lanes: Lanes, a: Value, count: u32) -> Value {
        self.shift_lanes(op, lanes, a, Count::Constant(count))
    }

    fn shift_lanes(&mut self, op: VectorOp, lanes: Lanes, a: Value, count: Count) -> Value {
        match (op, lanes, count) {
            (.., Count::Constant(0)) => a,
            (Shl, _, Count::Constant(1)) => self.apply(Add, lanes, a, a),
            (ShrS, I8 | I64, _) => {
                let (unsigned, sign) =
                    (self.shift_lanes(ShrU, lanes, a, count), 1 << (8 * lanes.bytes() - 1));
                let signs = match count {
                    Count::Constant(count) => self.repeated(lanes, sign >> count),
                    Count::Vector(_) => {
                        let signs = self.repeated(lanes, sign);
                        self.shift_lanes(ShrU, I64, signs, count)
                    }
                };
                self.flip_and_subtract(lanes, unsigned, signs)
            }
            (_, I8, _) => {
                let (pairs, kept) = (self.shift_lanes(op, I16, a, count), self.bits_kept_in_bytes(op, count));
                self.two(PAND, pairs, kept)
            }
            (.., Count::Constant(count)) => {
                let group = widened(lanes, [PSLLW_IMMEDIATE, PSLLD_IMMEDIATE, PSLLQ_IMMEDIATE]);
                let extension = match op {
                    ShrU => 2,
                    ShrS => 4,
                    _ => 6,
                };
                self.packed(group, Shape::Shift(extension), Some(count as u8), |this| {
                    Src::Arg(this.read_tied(a))
                })
            }
            (Shl, _, Count::Vector(count)) => self.two(widened(lanes, [PSLLW, PSLLD, PSLLQ]), a, count),
            (ShrU, _, Count::Vector(count)) => self.two(widened(lanes, [PSRLW, PSRLD, PSRLQ]), a, count),
            (.., Count::Vector(count)) => self.two(widened(lanes, [PSRAW, PSRAD]), a, count),
        }
    }

    /// Bytes are shifted in pairs, and this mask drops what crosses from one to the other.
    fn bits_kept_in_bytes(&mut self, op: VectorOp, count: Count) -> Value {
        if let Count::Constant(count) = count {
            return self.repeated(I8, if op == Shl { 0xff << count } else { 0xff >> count });
        }
        let low_bytes = self.repeated(I16, 0xff);
        let shifted = self.shift_lanes(op, I16, low_bytes, count);
        self.with_zero(PSHUFB, shifted)
    }
}
