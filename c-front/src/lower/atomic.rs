//! Atomic accesses. An object of 1, 2, 4 or 8 bytes moves as one integer; any other goes through libatomic's
//! routines, which take a lock.

use ir::{Cond, Hint, Inst, Mem, Op, Rmw, Type, Value};

use super::place::{Location, width};
use super::{Lowerer, Operand};
use crate::source::Loc;
use crate::tree::BinaryOp;
use crate::types::{Class, Integer, Ty};

/// The memory order that libatomic's routines are asked for.
const SEQUENTIALLY_CONSISTENT: u64 = 5;

/// The integer as which an object moves.
#[derive(Clone, Copy)]
struct Carrier {
    ty: Type,
    bytes: u32,
    mem: Mem,
}

impl Lowerer<'_, '_> {
    fn carrier(&self, ty: Ty) -> Option<Carrier> {
        let bytes = self.types.size(ty).filter(|size| matches!(size, 1 | 2 | 4 | 8))? as u32;
        let ty = if bytes == 8 { Type::I64 } else { Type::I32 };
        Some(Carrier { ty, bytes, mem: Mem::PLAIN.with_width(width(bytes, false, ty)) })
    }

    fn pack(&mut self, value: Operand, carrier: Carrier) -> Value {
        match value {
            Operand::Memory(address) => self.load_bytes(Location::at(address), carrier.bytes, carrier.ty),
            _ if self.builder.func.ty(value.word()).is_vector() => {
                let word = self.first_word(value.word(), carrier.ty);
                if carrier.bytes < 4 {
                    self.builder.binary_imm(Op::And, word, (1 << (8 * carrier.bytes)) - 1)
                } else {
                    word
                }
            }
            _ if self.builder.func.ty(value.word()).is_float() => {
                self.builder.unary(Op::Bitcast, carrier.ty, value.word())
            }
            _ => value.word(),
        }
    }

    fn unpack(&mut self, word: Value, carrier: Carrier, ty: Ty) -> Operand {
        match self.types.class(ty) {
            Class::Float(format) => Operand::Word(self.builder.unary(Op::Bitcast, format, word)),
            class @ Class::Integer(integer) if integer.signed => Operand::Word(self.normalize(word, class)),
            class @ Class::BitInt(_) => Operand::Word(self.normalize(word, class)),
            Class::Integer(_) | Class::Half => Operand::Word(word),
            Class::Vector(_) => Operand::Word(self.chunk_of_word(word)),
            Class::Memory | Class::Void => {
                let address = self.temporary(ty);
                self.store_bytes(Location::at(address), carrier.bytes, word);
                Operand::Memory(address)
            }
        }
    }

    fn rmw(&mut self, rmw: Rmw, carrier: Carrier, address: Value, operand: Value) -> Value {
        self.builder.push(Inst::atomic_rmw(carrier.ty, carrier.mem, rmw, address, operand))
    }

    /// Calls `__atomic_NAME(size, pointers..., orders...)`.
    fn locked(&mut self, name: &str, ty: Ty, pointers: &[Value], orders: usize, results: &[Type]) -> Operand {
        let size = self.size(ty, Loc::NONE);
        let mut arguments = vec![self.builder.constant(self.pointer, size.into())];
        arguments.extend(pointers);
        arguments.resize(arguments.len() + orders, self.builder.constant(Type::I32, SEQUENTIALLY_CONSISTENT));
        self.call_support(&format!("__atomic_{name}"), &arguments, results)
    }

    pub(super) fn atomic_load(&mut self, address: Value, ty: Ty) -> Operand {
        if let Some(carrier) = self.carrier(ty) {
            let word =
                self.builder.push(Inst::unary(Op::AtomicLoad, carrier.ty, address).with_mem(carrier.mem));
            return self.unpack(word, carrier, ty);
        }
        let copy = self.temporary(ty);
        self.locked("load", ty, &[address, copy], 1, &[]);
        self.load_from(Location::at(copy), ty)
    }

    pub(super) fn atomic_store(&mut self, address: Value, ty: Ty, value: Operand) {
        if let Some(carrier) = self.carrier(ty) {
            let word = self.pack(value, carrier);
            self.builder.push(Inst::binary(Op::AtomicStore, Type::Void, address, word).with_mem(carrier.mem));
        } else {
            let source = self.in_memory(value, ty);
            self.locked("store", ty, &[address, source], 1, &[]);
        }
    }

    pub(super) fn atomic_exchange(&mut self, address: Value, ty: Ty, value: Operand) -> Operand {
        if let Some(carrier) = self.carrier(ty) {
            let word = self.pack(value, carrier);
            let old = self.rmw(Rmw::Exchange, carrier, address, word);
            return self.unpack(old, carrier, ty);
        }
        let (source, old) = (self.in_memory(value, ty), self.temporary(ty));
        self.locked("exchange", ty, &[address, source, old], 1, &[]);
        self.load_from(Location::at(old), ty)
    }

    /// Stores `desired` if the object equals the one at `expected`, and else copies it there. Says which.
    pub(super) fn compare_exchange(
        &mut self,
        address: Value,
        ty: Ty,
        expected: Value,
        desired: Operand,
    ) -> Value {
        let Some(carrier) = self.carrier(ty) else {
            let source = self.in_memory(desired, ty);
            let stored = self.locked("compare_exchange", ty, &[address, expected, source], 2, &[Type::I32]);
            return self.normalize(stored.word(), self.types.class(Ty::BOOL));
        };
        let (wanted, new) = (self.pack(Operand::Memory(expected), carrier), self.pack(desired, carrier));
        let seen = self
            .builder
            .push(Inst::ternary(Op::AtomicCas, carrier.ty, [address, wanted, new]).with_mem(carrier.mem));
        let (stored, done) = (self.builder.cmp(Cond::Eq, seen, wanted), self.builder.new_block());
        self.builder.branch_away(stored, true, done, Hint::None);
        self.store_bytes(Location::at(expected), carrier.bytes, seen);
        self.builder.switch_to(done);
        stored
    }

    /// Applies `op` with an operand of the given class, and gives the old value and the new.
    pub(super) fn atomic_update(
        &mut self,
        address: Value,
        ty: Ty,
        op: BinaryOp,
        class: Class,
        operand: Operand,
        inverted: bool,
    ) -> (Operand, Operand) {
        let own = self.types.class(ty);
        // Atomic sums wrap.
        let class = match class {
            Class::Integer(integer) if matches!(op, BinaryOp::Add | BinaryOp::Sub) => {
                Class::Integer(Integer { signed: false, ..integer })
            }
            _ => class,
        };
        if let (Some(carrier), BinaryOp::Add | BinaryOp::Sub, Class::Integer(integer), Class::Integer(_)) =
            (self.carrier(ty), op, own, class)
            && integer.bits > 1
        {
            let amount = if op == BinaryOp::Sub { self.negate(operand, class) } else { operand };
            let amount = self.convert(amount, class, own).word();
            let old = self.rmw(Rmw::Add, carrier, address, amount);
            let old = self.unpack(old, carrier, ty);
            return (old, self.combine(op, own, class, old, operand));
        }
        self.atomic_loop(address, ty, |this, old| {
            let new = this.combine(op, own, class, old, operand);
            if !inverted {
                return new;
            }
            let ones = this.constant(own, -1);
            this.operate(BinaryOp::Xor, own, new, ones)
        })
    }

    /// Tries to store what `change` makes of the old value until nothing has come between. Gives both values.
    pub(super) fn atomic_loop(
        &mut self,
        address: Value,
        ty: Ty,
        change: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> (Operand, Operand) {
        let (expected, again) = (self.temporary(ty), self.builder.new_block());
        match self.carrier(ty) {
            Some(carrier) => {
                let first =
                    self.builder.push(Inst::unary(Op::AtomicLoad, carrier.ty, address).with_mem(carrier.mem));
                self.store_bytes(Location::at(expected), carrier.bytes, first);
            }
            None => _ = self.locked("load", ty, &[address, expected], 1, &[]),
        }
        self.builder.switch_to(again);
        let old = self.load_from(Location::at(expected), ty);
        let new = change(self, old);
        let stored = self.compare_exchange(address, ty, expected, new);
        self.builder.branch_away(stored, false, again, Hint::Likely);
        (old, new)
    }
}
