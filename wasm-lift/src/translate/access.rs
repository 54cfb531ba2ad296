//! Loads and stores. In a guarded memory they test nothing. In any other each is first compared with the
//! memory's size, and the optimizer shares the loads of that size and of the base until the next call.

use ir::{Arch, Cond, Mem, Op, Region, Trap, Type, Value, Width};

use super::{Purpose, Translator};
use crate::Role;
use crate::memories::Memory;
use crate::stack::Place;
use crate::types::{CHECKED_BYTES, MEMORY_RECORDS, memory};

/// A larger offset is added to the address, which leaves room in the field for those of a copy's pieces.
const MAX_FOLDED_OFFSET: u64 = 1 << 30;

/// Where some bytes of a memory are, in the terms of the IR's loads and stores.
#[derive(Clone, Copy)]
pub struct Located {
    pub region: Region,
    pub address: Value,
    pub offset: i32,
}

impl Translator<'_> {
    #[inline]
    pub(super) fn load(&mut self, ty: Type, width: Width, place: Place) -> Value {
        let address = self.pop();
        self.load_at(address, ty, width, place)
    }

    #[inline]
    pub(super) fn store(&mut self, width: Width, place: Place) {
        let [address, value] = self.pop_array();
        self.store_at(address, value, width, place);
    }

    #[inline]
    pub(super) fn load_at(&mut self, address: Value, ty: Type, width: Width, place: Place) -> Value {
        let at = self.locate(address, place, |_| width.bytes(ty));
        self.builder.load(ty, Mem::new(width, at.region), at.address, at.offset)
    }

    #[inline]
    pub(super) fn store_at(&mut self, address: Value, value: Value, width: Width, place: Place) {
        let at = self.locate(address, place, |func| width.bytes(func.ty(value)));
        self.store_whole(at, width, value);
    }

    /// On AArch64 a store that runs into the guard may write its first bytes before it faults. Where a host can look
    /// at the memory after a trap, a load of the same bytes traps first.
    #[inline]
    pub(super) fn store_whole(&mut self, at: Located, width: Width, value: Value) {
        let mem = Mem::new(width, at.region);
        if self.decls.target.arch() == Arch::Aarch64
            && self.wasm.options.role != Role::Command
            && at.region == Region::HEAP
            && width != Width::U8
        {
            self.builder.load(self.builder.func.ty(value), mem, at.address, at.offset);
        }
        self.builder.store(mem, at.address, at.offset, value);
    }

    /// `length` is asked for only if the bytes must be checked.
    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        address: Value,
        place: Place,
        length: impl Fn(&ir::Func) -> u32,
    ) -> Located {
        let memory = self.wasm.memories.get(place.memory());
        if memory.is_guarded {
            return Located { region: Region::HEAP, address, offset: place.offset as i32 };
        }
        self.locate_checked(memory, address, place.offset, length(&self.builder.func))
    }

    #[inline(never)]
    fn locate_checked(&mut self, memory: Memory, address: Value, offset: u64, length: u32) -> Located {
        if matches!(self.purpose, Purpose::Examine(_)) && memory.is_main() && memory.index_type == Type::I32 {
            return Located { region: Region::HEAP, address, offset: offset as i32 };
        }
        let address = self.widen(address);
        self.check_bounds(memory, address, offset.saturating_add(length.into()));
        let base = self.memory_field(memory, memory::BASE);
        let address = self.builder.moved(Op::Add, base, address);
        let folded = if offset <= MAX_FOLDED_OFFSET { offset } else { 0 };
        let address = self.builder.binary_imm(Op::Add, address, (offset - folded) as i64);
        Located { region: CHECKED_BYTES, address, offset: folded as i32 }
    }

    /// Traps unless the memory has `reach` bytes from `address` on.
    fn check_bounds(&mut self, memory: Memory, address: Value, reach: u64) {
        let known_end = self.builder.func.as_const(address).map(|address| address.saturating_add(reach));
        if known_end.is_some_and(|end| end <= memory.least_size) {
            return;
        }
        let size = self.memory_field(memory, memory::SIZE);
        let is_outside = if memory.index_type == Type::I32 {
            let end = self.builder.binary_imm(Op::Add, address, reach as i64);
            self.builder.cmp(Cond::GtU, end, size)
        } else {
            // Here the sum could wrap, and the difference cannot once the size is known to be enough.
            if reach > memory.least_size {
                let is_too_small = self.builder.cmp_imm(Cond::LtU, size, reach as i64);
                self.builder.trap_if(is_too_small, Trap::MemoryBounds);
            }
            let last = self.builder.binary_imm(Op::Sub, size, reach as i64);
            self.builder.cmp(Cond::GtU, address, last)
        };
        self.builder.trap_if(is_outside, Trap::MemoryBounds);
    }

    pub(super) fn memory_field(&mut self, memory: Memory, field: i32) -> Value {
        let record = self.wasm.memories.record(memory, self.builder);
        self.builder.load(Type::I64, MEMORY_RECORDS, record, field)
    }

    pub(super) fn widen(&mut self, value: Value) -> Value {
        super::widen(self.builder, value)
    }
}
