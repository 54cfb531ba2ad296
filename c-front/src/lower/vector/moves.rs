//! The builtins that move a vector's lanes or convert them.

use ir::Lanes::{self, F32, I8, I32};
use ir::{Inst, Op, Type, Value, VectorOp};

use crate::lower::place::Location;
use crate::lower::{Lowerer, Operand};
use crate::tree::{ExprId, VectorBuiltin};
use crate::types::{CHUNK_BYTES, Ty, Vector};

impl Lowerer<'_, '_> {
    pub(in crate::lower) fn vector_builtin(
        &mut self,
        builtin: VectorBuiltin,
        operands: &[ExprId],
        ty: Ty,
    ) -> Operand {
        let vector_of = |this: &Self, ty| this.types.vector(ty).expect("the checker has found a vector");
        let (to, first, first_type) =
            (vector_of(self, ty), self.value(operands[0]), self.code[operands[0]].ty);
        match (builtin, operands) {
            (VectorBuiltin::Splat, _) => self.splat(to, first),
            (VectorBuiltin::Convert, _) => self.convert_lanes(first, vector_of(self, first_type), to),
            (VectorBuiltin::Pick, _) => {
                let number = |&number| self.unit.constant(&self.code[number], self.types).unwrap_or(0) as u32;
                let numbers: Vec<u32> = operands[2..].iter().map(number).collect();
                let sources = [first, self.value(operands[1])];
                self.pick_lanes(vector_of(self, first_type), sources, to, &numbers)
            }
            (VectorBuiltin::Shuffle, &[.., mask]) => {
                let second = if operands.len() == 3 { self.value(operands[1]) } else { first };
                let (numbers, mask) = (vector_of(self, self.code[mask].ty), self.value(mask));
                let chunks = self.chunks(numbers, mask);
                self.shuffle(ty, [first, second], numbers, &chunks)
            }
            (VectorBuiltin::Shuffle, []) => unreachable!("a shuffle has operands"),
        }
    }

    /// The lanes of `mask`, whose chunks are given, count modulo those of both sources.
    fn shuffle(&mut self, ty: Ty, [a, b]: [Operand; 2], mask: Vector, chunks: &[Value]) -> Operand {
        let vector = self.types.vector(ty).expect("the result is a vector");
        let (size, greatest) = (vector.lane_bytes(), 2 * vector.count() - 1);
        let constant = |lane| {
            let (chunk, lane) = super::position(mask, lane);
            Some(mask.lanes.pick(self.builder.func.as_wide(chunks[chunk])?, lane) as u32 & greatest)
        };
        if let Some(numbers) = (0..mask.count()).map(constant).collect::<Option<Vec<_>>>() {
            return self.pick_lanes(vector, [a, b], vector, &numbers);
        }
        if vector.bytes() == CHUNK_BYTES && !vector.has_pairs() {
            return Operand::Word(self.swizzle(mask.lanes, [a.word(), b.word()], chunks[0]));
        }
        let table = self.temporary_bytes(2 * vector.bytes(), CHUNK_BYTES);
        self.store_to(Location::at(table), ty.unqualified(), a);
        self.store_to(Location::at(table).plus(vector.bytes()), ty.unqualified(), b);
        let (element, _) = self.types.elements(ty.unqualified()).expect("the result is a vector");
        self.lane_by_lane(vector, |this, lane| {
            let number = this.get_lane(mask, chunks, lane).word();
            let number = this.resize(number, false, this.pointer);
            let number = this.builder.binary_imm(Op::And, number, greatest.into());
            let offset = this.builder.binary_imm(Op::Mul, number, size.into());
            let address = this.builder.moved(Op::Add, table, offset);
            this.load_from(Location::at(address), element)
        })
    }

    /// A shuffle of single chunks, by a mask that is not constant.
    fn swizzle(&mut self, lanes: Lanes, [a, b]: [Value; 2], mask: Value) -> Value {
        let (size, greatest) = (lanes.bytes(), u64::from(2 * lanes.count() - 1));
        let mut numbers =
            self.with_repeated(VectorOp::And, lanes, mask, if a == b { greatest / 2 } else { greatest });
        if lanes != I8 {
            let starts = self.with_repeated(VectorOp::Mul, lanes, numbers, I8.repeat(size.into()) as u64);
            numbers = self.with_repeated(VectorOp::Add, lanes, starts, 0x0706_0504_0302_0100);
        }
        let from_a = self.builder.vector(VectorOp::Swizzle, I8, &[a, numbers]);
        if a == b {
            return from_a;
        }
        let numbers = self.with_repeated(VectorOp::Xor, I8, numbers, CHUNK_BYTES.into());
        let from_b = self.builder.vector(VectorOp::Swizzle, I8, &[b, numbers]);
        self.builder.vector(VectorOp::Or, I8, &[from_a, from_b])
    }

    /// The lanes of both sources that have these numbers.
    fn pick_lanes(&mut self, from: Vector, sources: [Operand; 2], to: Vector, numbers: &[u32]) -> Operand {
        let (size, stride) = (from.lane_bytes(), from.bytes().max(CHUNK_BYTES));
        let start = |number: u32| number / from.count() * stride + number % from.count() * size;
        let bytes: Vec<u32> =
            numbers.iter().flat_map(|&number| start(number)..start(number) + size).collect();
        if let [Operand::Word(a), Operand::Word(b)] = sources
            && self.builder.func.ty(a) == Type::V256
            && let Some(pattern) = pattern_of_each_half(&bytes)
        {
            return Operand::Word(self.builder.shuffle(a, b, pattern));
        }
        let chunks = sources.map(|source| self.chunks(from, source)).concat();
        self.gather(&chunks, to, &bytes)
    }

    /// The vector of those of the chunks' bytes that have these numbers.
    fn gather(&mut self, chunks: &[Value], to: Vector, bytes: &[u32]) -> Operand {
        let gathered =
            bytes.chunks(CHUNK_BYTES as usize).map(|bytes| self.gather_chunk(chunks, bytes)).collect();
        self.of_chunks(to, gathered)
    }

    /// Each shuffle takes in the bytes of one more chunk.
    pub(super) fn gather_chunk(&mut self, chunks: &[Value], bytes: &[u32]) -> Value {
        let chunk_of = |number: &u32| chunks[(number / CHUNK_BYTES) as usize];
        let (mut result, mut taken) = (chunk_of(&bytes[0]), vec![chunk_of(&bytes[0])]);
        let within = |number: &u32| (number % CHUNK_BYTES) as u8;
        let in_place: [u8; 16] = std::array::from_fn(|at| at as u8);
        let mut pattern = std::array::from_fn(|at| bytes.get(at).map_or(at as u8, within));
        while let Some(next) = bytes.iter().map(chunk_of).find(|chunk| !taken.contains(chunk)) {
            for (at, number) in bytes.iter().enumerate().filter(|(_, number)| chunk_of(number) == next) {
                pattern[at] = CHUNK_BYTES as u8 + within(number);
            }
            (result, pattern) = (self.builder.shuffle(result, next, pattern), in_place);
            taken.push(next);
        }
        if pattern == in_place { result } else { self.builder.shuffle(result, result, pattern) }
    }

    fn convert_lanes(&mut self, value: Operand, from: Vector, to: Vector) -> Operand {
        let are_words = [from, to].iter().all(|vector| !vector.lanes.is_float() && !vector.has_pairs());
        let is_whole = to.bytes() >= CHUNK_BYTES || !self.builder.func.attributes.strict_float;
        let op = match (from.lanes, to.lanes) {
            _ if from.lanes == to.lanes && from.bytes() == to.bytes() => return value,
            _ if are_words => return self.resize_lanes(value, from, to),
            (I32, F32) if is_whole && from.signed => VectorOp::FromIntS,
            (I32, F32) if is_whole => VectorOp::FromIntU,
            (F32, I32) if is_whole && to.signed => VectorOp::FromF32S,
            (F32, I32) if is_whole => VectorOp::FromF32U,
            _ => {
                let chunks = self.chunks(from, value);
                return self.lane_by_lane(to, |this, lane| {
                    let scalar = this.get_lane(from, &chunks, lane);
                    this.convert(scalar, from.element(), to.element())
                });
            }
        };
        self.on_each_register(op, to, value)
    }

    /// Converts between integer lanes of different sizes.
    fn resize_lanes(&mut self, value: Operand, from: Vector, to: Vector) -> Operand {
        let (mut chunks, mut size) = (self.chunks(from, value), from.lane_bytes());
        if to.lane_bytes() < size {
            let low_bytes = |lane| lane * size..lane * size + to.lane_bytes();
            return self.gather(&chunks, to, &(0..to.count()).flat_map(low_bytes).collect::<Vec<_>>());
        }
        let halves = match from.signed {
            true => [VectorOp::ExtendLowS, VectorOp::ExtendHighS],
            false => [VectorOp::ExtendLowU, VectorOp::ExtendHighU],
        };
        while size < to.lane_bytes() {
            size *= 2;
            let extend =
                |nth: usize| Inst::vector(halves[nth % 2], Lanes::of_bytes(size), &[chunks[nth / 2]]);
            let count = (size * to.count()).div_ceil(CHUNK_BYTES) as usize;
            chunks = (0..count).map(|nth| self.builder.push(extend(nth))).collect();
        }
        self.of_chunks(to, chunks)
    }
}

/// The pattern for the IR's shuffle of two `V256`, if both halves are moved alike and within themselves.
pub(super) fn pattern_of_each_half(bytes: &[u32]) -> Option<[u8; 16]> {
    let (low, high) = bytes.split_first_chunk::<16>().filter(|(_, high)| high.len() == 16)?;
    let is_alike = |(&low, &high): (&u32, &u32)| low & CHUNK_BYTES == 0 && high == low + CHUNK_BYTES;
    let within_low_halves =
        |number: u32| (number / Type::V256.bytes() * CHUNK_BYTES + number % CHUNK_BYTES) as u8;
    low.iter().zip(high).all(is_alike).then(|| low.map(within_low_halves))
}
