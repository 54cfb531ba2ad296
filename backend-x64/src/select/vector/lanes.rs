//! Moves lanes: into and out of vectors, and among them.

use codegen::{Role, Select, SelectLanes, Shuffle, Weave};
use ir::Lanes::{self, F32, F64, I8, I16, I32};
use ir::Value;

use super::{Selector, sized};
use crate::X64;
use crate::inst::{Inst, Shape, Src};
use crate::packed::*;

/// As a byte's number in `PSHUFB`: zero.
const NO_BYTE: u8 = 0x80;

/// The instruction that writes a lane to an integer register or to memory, and its immediate.
fn extraction(lanes: Lanes, lane: u32) -> (Packed, Option<u8>) {
    match (lanes.bytes(), lane) {
        (4, 0) => (MOVD_OUT, None),
        (8, 0) => (MOVQ_OUT, None),
        _ => (sized(lanes, [PEXTRB, PEXTRW, PEXTRD, PEXTRQ]), Some(lane as u8)),
    }
}

/// The immediate that picks the four lanes from `first` on, each among four.
fn picks(shuffle: &Shuffle, lanes: Lanes, first: u32) -> u8 {
    (0..4).map(|nth| (shuffle.source(lanes, first + nth) as u8 % 4) << (2 * nth)).sum()
}

impl<'a> SelectLanes<'a, X64> for Selector<'a> {
    const COPY: Inst = Inst::CopyVector;

    fn splat(&mut self, lanes: Lanes, scalar: Value) -> Value {
        if self.has(ir::Feature::ThreeOperands) || lanes.bytes() == 8 && !self.has_only_sse2() {
            let quads = if self.is_wide() { VPBROADCASTQ } else { MOVDDUP };
            let op = sized(lanes, [VPBROADCASTB, VPBROADCASTW, VBROADCASTSS, quads]);
            if self.is_lane_load(lanes, scalar) {
                return self.of_scalar(op, lanes, scalar);
            }
            let first = self.narrowly(|this| this.in_first_lane(lanes, scalar));
            return self.one(op, first);
        }
        let first = self.in_first_lane(lanes, scalar);
        match lanes {
            I8 | I16 => self.with_repeated(PSHUFB, first, lanes, 0x0100),
            _ => self.one_with(PSHUFD, first, if lanes.bytes() == 8 { 0b01_00_01_00 } else { 0 }),
        }
    }

    fn get_lane(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Value {
        match lanes {
            F32 | F64 if lane == 0 => vector,
            F32 => self.one_with(PSHUFD, vector, lane as u8),
            F64 => self.high_half(vector),
            _ if self.has_only_sse2() && (lane > 0 || lanes.bytes() < 4) => {
                let front = self.lane_in_front(lanes, vector, lane);
                self.get_lane(Lanes::of_bytes(lanes.bytes().max(4)), front, 0)
            }
            _ => self.aside(lanes.scalar(), |this| {
                let ((op, imm), shape) =
                    (extraction(lanes, lane), Shape::Extract(this.read(Role::Use, vector)));
                Inst::Vector { op, shape, src: Src::Arg(0), imm }
            }),
        }
    }

    fn set_lane(&mut self, lanes: Lanes, vector: Value, lane: u32, scalar: Value) -> Value {
        match (lanes, lane) {
            (F32, _) if !self.is_outside(lanes, scalar) => {
                self.two_with(INSERTPS, vector, scalar, Some((lane as u8) << 4))
            }
            (F64, 0) if !self.is_outside(lanes, scalar) => self.two_with(PBLENDW, vector, scalar, Some(0x0f)),
            (F64, _) if !self.is_outside(lanes, scalar) => self.two(PUNPCKLQDQ, vector, scalar),
            (_, 0) if lanes.bytes() >= 4 && self.is_zero_vector(vector) => self.in_first_lane(lanes, scalar),
            _ if self.has_only_sse2() && lanes != I16 => self.merge_lane(lanes, vector, lane, scalar),
            _ => {
                let op = sized(lanes, [PINSRB, PINSRW, PINSRD, PINSRQ]);
                self.packed(op, Shape::Binary, Some(lane as u8), |this| {
                    this.read_tied(vector);
                    this.scalar_source(lanes, scalar)
                })
            }
        }
    }

    fn shuffle(&mut self, shuffle: Shuffle) -> Value {
        if shuffle.is_identity() {
            return shuffle.a;
        }
        let special = self.permutation(&shuffle).or_else(|| self.merger(shuffle));
        special.unwrap_or_else(|| self.gather_bytes(shuffle))
    }
}

impl Selector<'_> {
    pub(super) fn byte_constant(&mut self, bytes: [u8; 16]) -> Value {
        self.vector_constant(u128::from_le_bytes(bytes))
    }

    pub(super) fn high_half(&mut self, a: Value) -> Value {
        self.one_with(PSHUFD, a, 0b11_10_11_10)
    }

    fn scalar_source(&mut self, lanes: Lanes, scalar: Value) -> Src {
        match self.is_lane_load(lanes, scalar) {
            true => Src::Mem(self.fold_load(Role::Use, scalar)),
            false => Src::Arg(self.reg(Role::Use, scalar)),
        }
    }

    fn of_scalar(&mut self, op: Packed, lanes: Lanes, scalar: Value) -> Value {
        self.packed(op, Shape::Unary, None, |this| this.scalar_source(lanes, scalar))
    }

    /// Whether `scalar` is an integer or comes from memory, so that the integer instructions can take it.
    fn is_outside(&self, lanes: Lanes, scalar: Value) -> bool {
        !lanes.is_float() || self.is_lane_load(lanes, scalar)
    }

    /// A register with `scalar` in its first lane. If that was outside and is not narrow, the rest is zero.
    pub(super) fn in_first_lane(&mut self, lanes: Lanes, scalar: Value) -> Value {
        match lanes.bytes() {
            _ if !self.is_outside(lanes, scalar) => scalar,
            8 => self.of_scalar(MOVQ, lanes, scalar),
            _ => self.of_scalar(MOVD, I32, scalar),
        }
    }

    /// Selects `store`, whose value is the `GetLane` `lane`.
    pub(in crate::select) fn store_lane(&mut self, store: &ir::Inst, lane: ir::Inst) {
        let (op, imm) = extraction(lane.lanes(), lane.lane());
        let shape = Shape::Extract(self.read(Role::Use, lane.args[0]));
        let src = Src::Mem(self.access(Role::Use, store));
        self.finish(Inst::Vector { op, shape, src, imm });
    }

    /// The instructions on one operand that leave it as it is.
    fn permutation(&mut self, shuffle: &Shuffle) -> Option<Value> {
        let permutes_only = |half: u32| {
            let within = |lane| half * 4 + shuffle.source(I16, lane) % 4;
            shuffle.is(I16, |lane| if lane / 4 == half { within(lane) } else { lane })
        };
        let (op, imm) = match shuffle.is_unary() {
            true if shuffle.moves_whole(I32) => (PSHUFD, picks(shuffle, I32, 0)),
            true if permutes_only(0) => (PSHUFLW, picks(shuffle, I16, 0)),
            true if permutes_only(1) => (PSHUFHW, picks(shuffle, I16, 4)),
            _ => return None,
        };
        Some(self.one_with(op, shuffle.a, imm))
    }

    /// The single instructions on two operands.
    fn merger(&mut self, shuffle: Shuffle) -> Option<Value> {
        let takes_two_of_each = |it: &Shuffle| it.is(I32, |lane| lane / 2 * 4 + it.source(I32, lane) % 4);
        let (op, [a, b], imm) = if let Some(mask) = shuffle.as_blend(I16) {
            (PBLENDW, [shuffle.a, shuffle.b], Some(mask as u8))
        } else if let Some((lanes, operands)) = shuffle.as_weave(Weave::ZipLow) {
            (sized(lanes, [PUNPCKLBW, PUNPCKLWD, PUNPCKLDQ, PUNPCKLQDQ]), operands, None)
        } else if let Some((lanes, operands)) = shuffle.as_weave(Weave::ZipHigh) {
            (sized(lanes, [PUNPCKHBW, PUNPCKHWD, PUNPCKHDQ, PUNPCKHQDQ]), operands, None)
        } else if let Some((start, [low, high])) = shuffle.as_window() {
            (PALIGNR, [high, low], Some(start))
        } else if let Some(((I32, to, from), operands)) = shuffle.as_insertion().filter(|_| !self.is_wide()) {
            (INSERTPS, operands, Some((from << 6 | to << 4) as u8))
        } else {
            let it = shuffle.both_ways().into_iter().find(takes_two_of_each)?;
            (SHUFPS, [it.a, it.b], Some(picks(&it, I32, 0)))
        };
        Some(self.two_with(op, a, b, imm))
    }

    fn gather_bytes(&mut self, shuffle: Shuffle) -> Value {
        let from_first = |this: &mut Self, it: Shuffle| {
            let numbers = this.byte_constant(it.bytes.map(|byte| if byte < 16 { byte } else { NO_BYTE }));
            this.two(PSHUFB, it.a, numbers)
        };
        let ways = shuffle.both_ways();
        if let Some(&it) = ways.iter().find(|it| it.is_unary() || self.is_zero_vector(it.b)) {
            return from_first(self, it);
        }
        let [first, second] = ways.map(|it| from_first(self, it));
        self.two(POR, first, second)
    }
}
