//! The linear memory. Guard pages catch what is out of bounds, so plain accesses test nothing.

use ir::{Mem, Op, Region, Type, Value, Width};

use super::Translator;
use crate::helpers::Helper;
use crate::types::{MEMORY_SIZE, PAGE_BITS};
use crate::wasm::Passive;

/// A copy or fill of a constant size is written out if it takes at most this many stores.
const MAX_PIECES: usize = 8;

/// Equal accesses that cover a small range, of which the first may overlap the second.
///
/// The highest comes first. If that one is in bounds then all are, so a trap precedes any write.
struct Pieces {
    ty: Type,
    mem: Mem,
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
        let pieces = Pieces { ty, mem: Mem::new(width, Region::HEAP), step, size: size as u32 };
        (size <= u64::from(step) * MAX_PIECES as u64).then_some(pieces)
    }

    fn offsets(&self) -> impl Iterator<Item = i32> {
        (0..self.size.div_ceil(self.step))
            .rev()
            .map(|nth| (nth * self.step).min(self.size - self.step) as i32)
    }
}

impl Translator<'_> {
    #[inline]
    pub(super) fn load(&mut self, ty: Type, width: Width, offset: u32) -> Value {
        let address = self.pop();
        self.builder.load(ty, Mem::new(width, Region::HEAP), address, offset as i32)
    }

    #[inline]
    pub(super) fn store(&mut self, width: Width, offset: u32) {
        let [address, value] = self.pop_array();
        self.builder.store(Mem::new(width, Region::HEAP), address, offset as i32, value);
    }

    pub(super) fn memory_size(&mut self) -> Value {
        let address = self.builder.sym_addr(self.wasm.memory_size);
        let bytes = self.builder.load(Type::I64, MEMORY_SIZE, address, 0);
        let pages = self.builder.binary_imm(Op::ShrU, bytes, PAGE_BITS.into());
        self.builder.unary(Op::Wrap, Type::I32, pages)
    }

    /// Reads everything before it writes anything, since the ranges may overlap.
    pub(super) fn memory_copy(&mut self) {
        let [to, from, size] = self.pop_array();
        let Some(pieces) = self.builder.func.as_const(size).and_then(|size| Pieces::new(size, Type::V128))
        else {
            self.call_helper(Helper::MemoryCopy, &[to, from, size]);
            return;
        };
        let mut values = [Value::NONE; MAX_PIECES];
        for (value, offset) in values.iter_mut().zip(pieces.offsets()) {
            *value = self.builder.load(pieces.ty, pieces.mem, from, offset);
        }
        for (value, offset) in values.into_iter().zip(pieces.offsets()) {
            self.builder.store(pieces.mem, to, offset, value);
        }
    }

    pub(super) fn memory_fill(&mut self) {
        let [to, value, size] = self.pop_array();
        let widest = if self.builder.func.as_const(value).is_some() { Type::V128 } else { Type::I64 };
        let Some(pieces) = self.builder.func.as_const(size).and_then(|size| Pieces::new(size, widest)) else {
            self.call_helper(Helper::MemoryFill, &[to, value, size]);
            return;
        };
        let repeated = self.repeat_byte(value, pieces.ty);
        for offset in pieces.offsets() {
            self.builder.store(pieces.mem, to, offset, repeated);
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

    pub(super) fn memory_init(&mut self, segment: u32) {
        let [to, from, size] = self.pop_array();
        let [contents, length] = self.segment(self.wasm.data[segment as usize]);
        self.call_helper(Helper::MemoryInit, &[to, from, size, contents, length]);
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
