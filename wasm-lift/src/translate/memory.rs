//! The operators on a whole memory, or on a range of one.

use ir::{Mem, Op, Type, Value, Width};

use super::Translator;
use super::access::Located;
use crate::helpers::Helper;
use crate::memories::Memory;
use crate::stack::Place;
use crate::types::{PAGE_BITS, memory};
use crate::wasm::Passive;

/// A copy or fill of a constant size is written out if it takes at most this many stores.
const MAX_PIECES: usize = 8;

/// Equal accesses that cover a small range, of which the first may overlap the second.
///
/// The highest comes first. If that one is in bounds then all are, so a trap precedes any write.
struct Pieces {
    ty: Type,
    width: Width,
    step: u32,
    size: u32,
}

impl Pieces {
    fn new(size: u64, widest: Type) -> Option<Pieces> {
        let (ty, width) = match size {
            0 => return None,
            1 => (Type::I32, Width::U8),
            2..4 => (Type::I32, Width::U16),
            4..8 => (Type::I32, Width::Full),
            8..16 => (Type::I64, Width::Full),
            16.. => (widest, Width::Full),
        };
        let step = width.bytes(ty);
        let pieces = Pieces { ty, width, step, size: size as u32 };
        (size <= u64::from(step) * MAX_PIECES as u64).then_some(pieces)
    }

    fn offsets(&self) -> impl Iterator<Item = i32> {
        (0..self.size.div_ceil(self.step))
            .rev()
            .map(|nth| (nth * self.step).min(self.size - self.step) as i32)
    }
}

impl Translator<'_> {
    pub(super) fn memory_size(&mut self, index: u32) -> Value {
        let memory = self.wasm.memories.get(index);
        let bytes = self.memory_field(memory, memory::SIZE);
        let pages = self.builder.binary_imm(Op::ShrU, bytes, PAGE_BITS.into());
        self.page_count(memory, pages)
    }

    pub(super) fn memory_grow(&mut self, index: u32) -> Value {
        let (memory, pages) = (self.wasm.memories.get(index), self.pop());
        let args = [self.memory_record(index), self.widen(pages)];
        let before = self.call_helper(Helper::MemoryGrow, &args);
        self.page_count(memory, before)
    }

    fn page_count(&mut self, memory: Memory, pages: Value) -> Value {
        if memory.index_type == Type::I64 { pages } else { self.builder.unary(Op::Wrap, Type::I32, pages) }
    }

    fn memory_record(&mut self, index: u32) -> Value {
        self.wasm.memories.record(self.wasm.memories.get(index), self.builder)
    }

    /// Whether the runtime's quicker functions serve a memory.
    fn is_usual(&self, index: u32) -> bool {
        let memory = self.wasm.memories.get(index);
        memory.is_main() && memory.index_type == Type::I32
    }

    /// Reads everything before it writes anything, since the ranges may overlap.
    pub(super) fn memory_copy(&mut self, to_memory: u32, from_memory: u32) {
        let [to, from, size] = self.pop_array();
        if let Some(pieces) = self.builder.func.as_const(size).and_then(|size| Pieces::new(size, Type::V128))
        {
            let from = self.locate(from, Place::new(from_memory, 0), |_| pieces.size);
            let mut values = [Value::NONE; MAX_PIECES];
            for (value, offset) in values.iter_mut().zip(pieces.offsets()) {
                *value =
                    self.builder.load(pieces.ty, Mem::new(pieces.width, from.region), from.address, offset);
            }
            self.store_pieces(to_memory, to, &pieces, values);
        } else if self.is_usual(to_memory) && self.is_usual(from_memory) {
            self.call_helper(Helper::MemoryCopy, &[to, from, size]);
        } else {
            let [target, source] = [to_memory, from_memory].map(|index| self.memory_record(index));
            let [to, from, size] = [to, from, size].map(|value| self.widen(value));
            self.call_helper(Helper::MemoryCopyAny, &[target, source, to, from, size]);
        }
    }

    pub(super) fn memory_fill(&mut self, index: u32) {
        let [to, value, size] = self.pop_array();
        let widest = if self.builder.func.as_const(value).is_some() { Type::V128 } else { Type::I64 };
        if let Some(pieces) = self.builder.func.as_const(size).and_then(|size| Pieces::new(size, widest)) {
            let repeated = self.repeat_byte(value, pieces.ty);
            self.store_pieces(index, to, &pieces, [repeated; MAX_PIECES]);
        } else if self.is_usual(index) {
            self.call_helper(Helper::MemoryFill, &[to, value, size]);
        } else {
            let args = [self.memory_record(index), self.widen(to), value, self.widen(size)];
            self.call_helper(Helper::MemoryFillAny, &args);
        }
    }

    fn store_pieces(&mut self, memory: u32, to: Value, pieces: &Pieces, values: [Value; MAX_PIECES]) {
        let to = self.locate(to, Place::new(memory, 0), |_| pieces.size);
        for (value, offset) in values.into_iter().zip(pieces.offsets()) {
            self.store_whole(Located { offset, ..to }, pieces.width, value);
        }
    }

    /// The low byte of `value` in every byte of a `ty`. A vector must be made from a constant.
    fn repeat_byte(&mut self, value: Value, ty: Type) -> Value {
        if let (Type::V128, Some(bits)) = (ty, self.builder.func.as_const(value)) {
            return self.builder.func.wide_constant(ty, u128::from_le_bytes([bits as u8; 16]));
        }
        let mut byte = self.builder.binary_imm(Op::And, value, 0xff);
        if ty == Type::I64 {
            byte = self.builder.unary(Op::Zext, ty, byte);
        }
        self.builder.binary_imm(Op::Mul, byte, i64::from_le_bytes([1; 8]))
    }

    pub(super) fn memory_init(&mut self, index: u32, segment: u32) {
        let [to, from, size] = self.pop_array();
        let [contents, length] = self.segment(self.wasm.data[segment as usize]);
        let args = [self.memory_record(index), self.widen(to), from, size, contents, length];
        self.call_helper(Helper::MemoryInit, &args);
    }

    /// The address and present length of a data or element segment.
    pub(super) fn segment(&mut self, segment: Option<Passive>) -> [Value; 2] {
        let Some(segment) = segment else {
            return [self.decls.target.pointer(), Type::I32].map(|ty| self.builder.constant(ty, 0));
        };
        let [contents, length] = [segment.contents, segment.length].map(|sym| self.builder.sym_addr(sym));
        [contents, self.builder.load(Type::I32, Mem::PLAIN, length, 0)]
    }

    pub(super) fn drop_segment(&mut self, segment: Option<Passive>) {
        if let Some(segment) = segment {
            let (length, zero) = (self.builder.sym_addr(segment.length), self.builder.constant(Type::I32, 0));
            self.builder.store(Mem::PLAIN, length, 0, zero);
        }
    }
}
