//! Atomic operators. An instance has one thread, so they are plain accesses that must be aligned.

use ir::{Cond, Op, Trap, Type, Value, Width};

use super::Translator;
use crate::helpers::Helper;
use crate::stack::{AtomicOp, Place};

impl Translator<'_> {
    pub(super) fn atomic(&mut self, op: AtomicOp, ty: Type, width: Width, place: Place) {
        let operand_count = match op {
            AtomicOp::Load => 0,
            AtomicOp::CompareExchange | AtomicOp::Wait => 2,
            _ => 1,
        };
        let mut operands = [Value::NONE; 2];
        for operand in operands[..operand_count].iter_mut().rev() {
            *operand = self.pop();
        }
        let ([first, second], address) = (operands, self.pop());
        self.check_alignment(address, place.offset, width.bytes(ty));
        if op == AtomicOp::Store {
            return self.store_at(address, first, width, place);
        }
        let old = self.load_at(address, ty, width, place);
        let result = match op {
            AtomicOp::Load => old,
            // No other thread can be waiting.
            AtomicOp::Notify => self.builder.constant(Type::I32, 0),
            AtomicOp::Wait => self.wait(place.memory(), old, first, second),
            _ => {
                let new = self.combine(op, width, old, operands);
                self.store_at(address, new, width, place);
                old
            }
        };
        self.stack.push(result);
    }

    fn check_alignment(&mut self, address: Value, offset: u64, size: u32) {
        if size > 1 {
            let sum = self.builder.binary_imm(Op::Add, address, (offset % u64::from(size)) as i64);
            let excess = self.builder.binary_imm(Op::And, sum, (size - 1).into());
            self.builder.trap_if(excess, Trap::UnalignedAtomic);
        }
    }

    /// What an update writes in place of `old`.
    fn combine(&mut self, op: AtomicOp, width: Width, old: Value, [first, second]: [Value; 2]) -> Value {
        let op = match op {
            AtomicOp::Add => Op::Add,
            AtomicOp::Sub => Op::Sub,
            AtomicOp::And => Op::And,
            AtomicOp::Or => Op::Or,
            AtomicOp::Xor => Op::Xor,
            AtomicOp::CompareExchange => {
                let mask = u64::MAX >> (64 - 8 * width.bytes(self.builder.func.ty(old)));
                let expected = self.builder.binary_imm(Op::And, first, mask as i64);
                let is_expected = self.builder.cmp(Cond::Eq, old, expected);
                return self.builder.select(is_expected, second, old);
            }
            _ => return first,
        };
        self.builder.binary(op, old, first)
    }

    fn wait(&mut self, memory: u32, found: Value, expected: Value, timeout: Value) -> Value {
        let is_unshared = !self.wasm.sections.memories[memory as usize].shared;
        let is_unshared = self.builder.constant(Type::I32, is_unshared.into());
        self.builder.trap_if(is_unshared, Trap::UnsharedWait);
        let is_expected = self.builder.cmp(Cond::Eq, found, expected);
        self.call_helper(Helper::MemoryWait, &[is_expected, timeout])
    }
}
