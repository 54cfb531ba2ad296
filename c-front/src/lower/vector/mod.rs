//! How vectors are held, taken apart and put together.
//!
//! One of up to 16 bytes is a `V128`, whose bytes beyond its own mean nothing. One of 32 bytes is a `V256` in a
//! function that has such registers. Any other lies in memory like a struct, until the optimizer splits its slot.
//! What works lane by lane sees a vector as *registers*, which are as wide as can be. What moves lanes sees it as
//! *chunks* of 16 bytes.

mod convention;
mod moves;
mod operators;
mod recipe;

use ir::{Inst, Lanes, Mem, Op, Type, Value, Var};

use super::place::Place;
use super::{Lowerer, Operand};
use crate::tree::{GlobalId, Initializer, InitializerKind};
use crate::types::{CHUNK_BYTES, Class, Ty, Vector};

impl Lowerer<'_, '_> {
    /// Whether the function may use AVX2, and so has vector registers of 32 bytes and passes values in them.
    /// Nothing else decides that.
    pub(super) fn has_wide_vectors(&self, function: GlobalId) -> bool {
        self.options.wide_vectors && self.extensions(function).raise(ir::Cpu::Baseline) == ir::Cpu::V3
    }

    /// The type of the vector's registers in this function.
    #[inline]
    pub(super) fn register_type(&self, vector: Vector) -> Type {
        if self.function.has_wide_vectors && vector.bytes() > CHUNK_BYTES { Type::V256 } else { Type::V128 }
    }

    #[inline]
    pub(super) fn fits_register(&self, vector: Vector) -> bool {
        vector.bytes() <= self.register_type(vector).bytes()
    }

    /// A word in place of a vector in memory stands for each of its registers.
    fn registers(&mut self, vector: Vector, value: Operand) -> Vec<Value> {
        let ty = self.register_type(vector);
        let register = |offset| match value {
            Operand::Memory(address) => self.builder.load(ty, Mem::PLAIN, address, offset as i32),
            _ => value.word(),
        };
        (0..vector.bytes()).step_by(ty.bytes() as usize).map(register).collect()
    }

    fn of_registers(&mut self, vector: Vector, registers: &[Value]) -> Operand {
        if let [only] = *registers {
            return Operand::Word(only);
        }
        let step = self.register_type(vector).bytes();
        let address = self.temporary_bytes(vector.bytes(), CHUNK_BYTES);
        for (&register, nth) in registers.iter().zip(0..) {
            self.builder.store(Mem::PLAIN, address, (nth * step) as i32, register);
        }
        Operand::Memory(address)
    }

    fn chunks(&mut self, vector: Vector, value: Operand) -> Vec<Value> {
        let registers = self.registers(vector, value);
        match self.register_type(vector) {
            Type::V128 => registers,
            _ => registers.into_iter().flat_map(|register| self.halves(register)).collect(),
        }
    }

    fn of_chunks(&mut self, vector: Vector, mut chunks: Vec<Value>) -> Operand {
        if self.register_type(vector) == Type::V256 {
            chunks = chunks.chunks(2).map(|halves| self.joined(halves[0], halves[1])).collect();
        }
        self.of_registers(vector, &chunks)
    }

    fn halves(&mut self, whole: Value) -> [Value; 2] {
        let inst = self.builder.func[whole];
        match self.builder.func.as_wide(whole) {
            Some(bits) => [self.builder.func.wide_constant(Type::V128, bits); 2],
            None if inst.op == Op::Join => [inst.args[0], inst.args[1]],
            None => [0, 1].map(|half| self.builder.push(Inst::half(whole, half))),
        }
    }

    fn joined(&mut self, low: Value, high: Value) -> Value {
        match self.builder.func.as_wide(low).filter(|_| low == high) {
            Some(bits) => self.builder.func.wide_constant(Type::V256, bits),
            None => self.builder.push(Inst::binary(Op::Join, Type::V256, low, high)),
        }
    }

    fn zero_chunks(&mut self, vector: Vector) -> Vec<Value> {
        vec![self.builder.func.wide_constant(Type::V128, 0); vector.bytes().div_ceil(CHUNK_BYTES) as usize]
    }

    fn get_lane(&mut self, vector: Vector, chunks: &[Value], lane: u32) -> Operand {
        let (chunk, lane) = position(vector, lane);
        let mut get = |lane| self.builder.push(Inst::get_lane(vector.lanes, chunks[chunk], lane));
        if vector.has_pairs() {
            return Operand::Pair(get(0), get(1));
        }
        let word = get(lane);
        Operand::Word(if vector.signed { self.normalize(word, vector.element()) } else { word })
    }

    fn set_lane(&mut self, vector: Vector, chunks: &mut [Value], lane: u32, scalar: Operand) {
        let (chunk, lane) = position(vector, lane);
        chunks[chunk] = match scalar {
            Operand::Pair(low, high) => self.chunk_of_pair(low, high),
            _ => self.with_lane(vector.lanes, chunks[chunk], lane, scalar.word()),
        };
    }

    fn with_lane(&mut self, lanes: Lanes, chunk: Value, lane: u32, scalar: Value) -> Value {
        match self.builder.func.as_wide(chunk).zip(self.builder.func.as_const(scalar)) {
            Some((chunk, scalar)) => {
                self.builder.func.wide_constant(Type::V128, lanes.put(chunk, lane, scalar))
            }
            None => self.builder.push(Inst::set_lane(lanes, chunk, lane, scalar)),
        }
    }

    fn chunk_of_pair(&mut self, low: Value, high: Value) -> Value {
        let chunk = self.chunk_of_word(low);
        self.with_lane(Lanes::I64, chunk, 1, high)
    }

    /// The `V128` that starts with the bytes of a scalar.
    pub(super) fn chunk_of_word(&mut self, word: Value) -> Value {
        let zero = self.builder.func.wide_constant(Type::V128, 0);
        self.with_lane(Lanes::of_scalar(self.builder.func.ty(word)), zero, 0, word)
    }

    /// The scalar of type `ty` with which a `V128` starts.
    pub(super) fn first_word(&mut self, chunk: Value, ty: Type) -> Value {
        self.builder.push(Inst::get_lane(Lanes::of_scalar(ty), chunk, 0))
    }

    fn lane_by_lane(
        &mut self,
        vector: Vector,
        mut compute: impl FnMut(&mut Self, u32) -> Operand,
    ) -> Operand {
        let mut chunks = self.zero_chunks(vector);
        for lane in 0..vector.count() {
            let scalar = compute(self, lane);
            self.set_lane(vector, &mut chunks, lane, scalar);
        }
        self.of_chunks(vector, chunks)
    }

    /// The lane that lies `offset` bytes into a variable of the vector type `ty`.
    pub(super) fn lane_of(&self, variable: Var, ty: Ty, offset: i64) -> Place {
        let vector = self.types.vector(ty).expect("only a vector has members outside memory");
        Place::Lane(variable, vector, offset as u32 / vector.lane_bytes())
    }

    pub(super) fn read_lane(&mut self, variable: Var, vector: Vector, lane: u32) -> Operand {
        let whole = Operand::Word(self.builder.read(variable));
        let chunks = self.chunks(vector, whole);
        self.get_lane(vector, &chunks, lane)
    }

    pub(super) fn write_lane(&mut self, variable: Var, vector: Vector, lane: u32, scalar: Operand) {
        let old = Operand::Word(self.builder.read(variable));
        let mut chunks = self.chunks(vector, old);
        self.set_lane(vector, &mut chunks, lane, scalar);
        let new = self.of_chunks(vector, chunks).word();
        self.builder.write(variable, new);
    }

    /// The value that an initializer's steps give a vector.
    pub(super) fn build_vector(&mut self, vector: Vector, steps: &[Initializer]) -> Operand {
        let mut chunks = self.zero_chunks(vector);
        for (index, step) in steps.iter().enumerate() {
            let InitializerKind::Value(expr) = step.kind else { continue };
            let value = self.value(expr);
            match self.class(expr) {
                Class::Vector(_) if index + 1 == steps.len() => return value,
                Class::Vector(_) => chunks = self.chunks(vector, value),
                _ => self.set_lane(vector, &mut chunks, step.offset as u32 / vector.lane_bytes(), value),
            }
        }
        self.of_chunks(vector, chunks)
    }

    /// A cast to or from a vector keeps the bytes. The other type is a vector or an integer.
    pub(super) fn cast_vector(&mut self, value: Operand, from: Class, to: Class) -> Operand {
        match (from, value, to) {
            (Class::Vector(_), _, Class::Vector(_)) => value,
            (_, Operand::Pair(low, high), _) => Operand::Word(self.chunk_of_pair(low, high)),
            (_, _, Class::Vector(_)) => Operand::Word(self.chunk_of_word(value.word())),
            _ if super::is_pair(to) => {
                let [low, high] =
                    [0, 1].map(|lane| self.builder.push(Inst::get_lane(Lanes::I64, value.word(), lane)));
                Operand::Pair(low, high)
            }
            _ => {
                let word = self.first_word(value.word(), self.word_type(to));
                Operand::Word(self.normalize(word, to))
            }
        }
    }
}

/// The chunk that holds a lane, and the lane's number there.
fn position(vector: Vector, lane: u32) -> (usize, u32) {
    let in_each = CHUNK_BYTES / vector.lane_bytes();
    ((lane / in_each) as usize, lane % in_each)
}
