//! Copies of a volatile struct or union, or of one with a volatile member.
//!
//! The IR's own copy may be dropped, moved or folded, so these are made of volatile loads and stores.

use ir::{Cond, Hint, Op, Type, Value};

use super::Lowerer;
use super::place::Location;
use crate::source::Loc;
use crate::types::{Qualifiers, Record, Ty};

/// A larger object is copied by a loop.
const MAX_UNROLLED_BYTES: u32 = 64;
/// A copy of a larger object could overflow the stack.
const MAX_TEMPORARY_BYTES: u32 = 4096;

fn volatile(location: Location) -> Location {
    Location { mem: location.mem.volatile(), ..location }
}

impl Lowerer<'_, '_> {
    #[inline]
    pub(super) fn is_volatile_aggregate(&self, location: Location, ty: Ty) -> bool {
        location.mem.is_volatile() || self.types.record(ty).is_some_and(|record| record.has_volatile_member)
    }

    /// Whether the value of such an aggregate may be an object that [`Self::read_volatile`] has left unread.
    pub(super) fn is_read_as_volatile(&self, ty: Ty) -> bool {
        let is_volatile = |record: &Record| record.has_volatile_member || ty.is(Qualifiers::VOLATILE);
        self.types.record(ty).is_some_and(is_volatile)
            && self.types.size(ty) > Some(MAX_UNROLLED_BYTES.into())
    }

    /// Reads the object now, and gives the address of the copy. A large one with a volatile member is spared
    /// that room on the stack, since its type tells `write_volatile` to read it.
    #[cold]
    pub(super) fn read_volatile(&mut self, location: Location, ty: Ty) -> Value {
        let size = self.size(ty, Loc::NONE);
        if size > MAX_UNROLLED_BYTES && !location.mem.is_volatile() {
            return self.address(location);
        }
        if size > MAX_TEMPORARY_BYTES {
            return self.hidden_address(location);
        }
        let copy = self.temporary(ty);
        self.copy_by_words(Location::at(copy), volatile(location), size);
        copy
    }

    /// An address that is new to the optimizer each time, so that it cannot hoist or fold what reads from it.
    fn hidden_address(&mut self, location: Location) -> Value {
        let address = self.address(location);
        let Location { base, offset, mem } = volatile(Location::at(self.temporary(Ty::VOID_POINTER)));
        self.builder.store(mem, base, offset, address);
        self.builder.load(self.pointer, mem, base, offset)
    }

    #[cold]
    pub(super) fn write_volatile(&mut self, location: Location, source: Value, ty: Ty) {
        let size = self.size(ty, Loc::NONE);
        self.copy_by_words(volatile(location), volatile(Location::at(source)), size);
    }

    fn copy_by_words(&mut self, mut to: Location, mut from: Location, mut size: u32) {
        let word = Type::I64.bytes();
        if size > MAX_UNROLLED_BYTES {
            [to, from] = self.copy_in_loop([to, from], size - size % word);
            size %= word;
        }
        for done in (0..size).step_by(word as usize) {
            self.copy_word(to.plus(done), from.plus(done), word.min(size - done));
        }
    }

    /// Copies a whole number of words, and gives the target and the source behind them.
    fn copy_in_loop(&mut self, sides: [Location; 2], size: u32) -> [Location; 2] {
        let (position, again) = (self.builder.new_var(self.pointer), self.builder.new_block());
        let zero = self.builder.constant(self.pointer, 0);
        self.builder.write(position, zero);
        self.builder.switch_to(again);
        let done = self.builder.read(position);
        let [to, from] = sides.map(|side| self.advanced(side, done));
        self.copy_word(to, from, Type::I64.bytes());
        let done = self.builder.binary_imm(Op::Add, done, Type::I64.bytes().into());
        self.builder.write(position, done);
        let is_unfinished = self.builder.cmp_imm(Cond::Ne, done, size.into());
        self.builder.branch_away(is_unfinished, true, again, Hint::None);
        sides.map(|side| self.advanced(side, done))
    }

    fn advanced(&mut self, location: Location, bytes: Value) -> Location {
        Location { base: self.builder.moved(Op::Add, location.base, bytes), ..location }
    }

    fn copy_word(&mut self, to: Location, from: Location, bytes: u32) {
        let word = self.load_bytes(from, bytes, Type::I64);
        self.store_bytes(to, bytes, word);
    }
}
