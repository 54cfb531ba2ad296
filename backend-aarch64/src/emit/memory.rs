//! Encodes accesses, block copies, atomics and thread-local addresses.

use codegen::aarch64::{Field, Subject};
use codegen::{FRAME_RECORD_BYTES, MAX_UNROLLED_BYTES, RelocKind};
use ir::Sym;

use super::Emitter;
use crate::abi::{FP, HEAP, SP, V30, X16, X17, ZR};
use crate::encode::{
    ADD, ADD_ZERO, ADRP, Access, BLR, Cc, Extend, HIGH_PART, LDAXR, MOVI_ZEROS, MRS, Relative, SETS_FLAGS,
    STLXR, SUB, TPIDR_EL0, WIDE,
};
use crate::inst::{Amode, Arg, Atomic, Base, NO_ARG};

const VECTOR_BYTES: u32 = 16;

/// A base register and an offset of any size.
type Location = (u8, i64);

impl Emitter<'_> {
    #[inline]
    pub(super) fn locate(&self, (base, offset): (Base, i32)) -> Location {
        let offset = i64::from(offset);
        match base {
            Base::Reg(arg) => (self.reg(arg), offset),
            Base::Slot(slot) => self.in_frame(i64::from(self.plan.frame().offset(slot)) + offset),
            Base::Incoming => (FP, i64::from(FRAME_RECORD_BYTES) + offset),
            Base::Outgoing => (SP, offset),
        }
    }

    /// A register that points `index` bytes into the heap. Accesses to the fields of one record share it.
    fn heap_pointer(&mut self, index: Arg) -> u8 {
        if index == NO_ARG {
            return HEAP.0;
        }
        let value = self.operands[usize::from(index)].value;
        if self.pointed_at.replace(value) != Some(value) {
            self.put(ADD | WIDE | Extend::U32.of_operand(0), &[X17, HEAP.0, self.reg(index)]);
        }
        X17
    }

    #[inline]
    pub(super) fn access(&mut self, access: Access, reg: u8, at: Amode) {
        let (base, offset) = match at {
            Amode::Offset(base, offset) => {
                let (base, offset) = self.locate((base, offset));
                return self.pairable_access(access, reg, base, offset);
            }
            Amode::Indexed { base, index, extend, is_scaled } => {
                return self.put(access.indexed(extend, is_scaled), &[reg, self.reg(base), self.reg(index)]);
            }
            Amode::Heap(index, 0) if index != NO_ARG => {
                return self.put(access.indexed(Extend::U32, false), &[reg, HEAP.0, self.reg(index)]);
            }
            Amode::Heap(index, offset) => (self.heap_pointer(index), offset.into()),
        };
        self.code().access(access, reg, base, offset);
    }

    pub(super) fn address(&mut self, to: u8, at: Amode) {
        let (base, offset) = match at {
            Amode::Offset(base, offset) => self.locate((base, offset)),
            Amode::Heap(index, offset) => (self.heap_pointer(index), offset.into()),
            Amode::Indexed { .. } => unreachable!("an index is scaled by an access"),
        };
        self.code().add(to, base, offset);
    }

    pub(super) fn copy(&mut self, to: Location, from: Location, bytes: u32) {
        if bytes <= MAX_UNROLLED_BYTES {
            let (offsets, size) = codegen::pieces(bytes);
            let mut offsets = offsets.map(i64::from);
            while let Some(first) = offsets.next() {
                let pieces = [Some(first), offsets.next()];
                for (access, (base, start)) in
                    [(Access::load(true, size), from), (Access::store(true, size), to)]
                {
                    for (reg, offset) in (V30..).zip(pieces.into_iter().flatten()) {
                        self.pairable_access(access, reg, base, start + offset);
                    }
                }
            }
            return;
        }
        let (load, store) = (Access::load(true, VECTOR_BYTES), Access::store(true, VECTOR_BYTES));
        let (source, target) = (self.reg(0), self.take_x17());
        self.code().add(source, from.0, from.1);
        self.code().add(target, to.0, to.1);
        self.for_each_vector(bytes, &[(load, source), (store, target)]);
    }

    pub(super) fn clear(&mut self, to: Location, bytes: u32) {
        let (offsets, size) = codegen::pieces(bytes);
        let (store, zero) =
            (Access::store(size == VECTOR_BYTES, size), if size == VECTOR_BYTES { V30 } else { ZR });
        if zero == V30 {
            self.put(MOVI_ZEROS, &[V30]);
        }
        if bytes <= MAX_UNROLLED_BYTES {
            return offsets
                .for_each(|offset| self.pairable_access(store, zero, to.0, to.1 + i64::from(offset)));
        }
        let target = self.take_x17();
        self.code().add(target, to.0, to.1);
        self.for_each_vector(bytes, &[(store, target)]);
    }

    /// A loop that makes each access with `v30` along its pointer. The last round overlaps the one before.
    fn for_each_vector(&mut self, bytes: u32, accesses: &[(Access, u8)]) {
        self.code().constant(X16, (bytes / VECTOR_BYTES).into());
        accesses.iter().for_each(|&(access, pointer)| self.code().advancing(access, V30, pointer));
        self.code().add(X16, X16, -1);
        self.put(Relative::branch_if_zero(0, X16).negated().to(-4 * (accesses.len() as i32 + 1)), &[]);
        let rest = i64::from(bytes % VECTOR_BYTES);
        for &(access, pointer) in accesses.iter().filter(|_| rest != 0) {
            self.code().access(access, V30, pointer, rest - i64::from(VECTOR_BYTES));
        }
    }

    /// A loop of an exclusive load and store, since `armv8-a` has no single instruction.
    pub(super) fn atomic(&mut self, op: Atomic, bytes: u32) {
        let (old, address, mut new, scale) = (self.reg(0), self.reg(1), self.reg(2), bytes.ilog2());
        let start = self.code().bytes.len();
        self.put(LDAXR | scale << 30, &[old, address]);
        if op == Atomic::Add {
            let sum = self.take_x17();
            self.put(ADD | WIDE, &[sum, old, new]);
            new = sum;
        } else if op == Atomic::CompareAndExchange {
            let extend = [Extend::U8, Extend::U16, Extend::U32, Extend::None][scale as usize];
            self.put(SUB | SETS_FLAGS | WIDE | extend.of_operand(0), &[ZR, old, self.reg(3)]);
            self.put(Relative::branch_if(Cc::NOT_EQUAL).to(12), &[]);
        }
        self.put(STLXR | scale << 30, &[new, address, X16]);
        let length = self.code().bytes.len() - start;
        self.put(Relative::branch_if_zero(0, X16).negated().to(-(length as i32)), &[]);
    }

    /// A linker may rewrite the first four instructions, so they are as the ABI has them. `x0` is the result.
    fn call_tls_descriptor(&mut self, x0: u8, sym: Sym) {
        let function = self.take_x17();
        let part = |field| RelocKind::Aarch64(Subject::TlsDescriptor, field);
        self.code().reloc(part(Field::Page21), sym, 0);
        self.put(ADRP, &[x0]);
        self.code().reloc(part(Field::Low12 { scale: 3 }), sym, 0);
        self.code().access(Access::load(false, 8), function, x0, 0);
        self.code().reloc(part(Field::Low12 { scale: 0 }), sym, 0);
        self.put(ADD_ZERO, &[x0, x0]);
        self.code().reloc(part(Field::Call), sym, 0);
        self.put(BLR, &[0, function]);
        self.put(MRS | TPIDR_EL0, &[X16]);
        self.put(ADD | WIDE, &[x0, x0, X16]);
    }

    pub(super) fn tls_call(&mut self, sym: Sym) {
        let result = self.reg(0);
        if self.plan.decls.target.system() == ir::System::Macos {
            // The symbol is a descriptor, whose first word is a function from it to the variable.
            self.load_word(result, sym, Subject::GotEntry);
            let function = self.take_x17();
            self.code().access(Access::load(false, 8), function, result, 0);
            return self.put(BLR, &[0, function]);
        }
        self.call_tls_descriptor(result, sym);
    }

    pub(super) fn tls_address(&mut self, sym: Sym) {
        let result = self.reg(0);
        self.put(MRS | TPIDR_EL0, &[result]);
        if self.plan.options.pic {
            self.load_word(X16, sym, Subject::TlsGotEntry);
            return self.put(ADD | WIDE, &[result, result, X16]);
        }
        for (field, word) in [(Field::High12, ADD_ZERO | HIGH_PART), (Field::Low12 { scale: 0 }, ADD_ZERO)] {
            self.code().reloc(RelocKind::Aarch64(Subject::TlsOffset, field), sym, 0);
            self.put(word, &[result, result]);
        }
    }
}
