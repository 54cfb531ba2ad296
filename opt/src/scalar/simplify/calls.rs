//! Replaces calls of the C library's memory functions when their size is small and constant.

use ir::{Inst, Op, Type, Value};

use super::Sweep;
use super::memory::integer_access;
use crate::Level;
use crate::facts::Builtin;

const MAX_SIZE: u64 = 128;
const MAX_SIZE_FOR_SPACE: u64 = 32;
/// A `memset` to anything but zero becomes at most this many bytes of stores.
const MAX_FILL: u32 = 32;

impl Sweep<'_> {
    /// The call's result, if other instructions now do its work.
    pub(super) fn fold_call(&mut self, call: Value) -> Option<Value> {
        if self.func[call].op != Op::Call {
            return None;
        }
        let builtin = self.context.facts.of(self.func.callee(call)?)?.builtin?;
        let pointer = self.context.decls.target.pointer();
        if self.context.decls[self.func[call].sig()].results != [pointer] {
            return None;
        }
        match (builtin, &self.func.operands(call)[1..]) {
            (Builtin::Length, &[text]) if self.func[text].op == Op::SymAddr => {
                let length =
                    self.context.facts.string_length(self.func[text].sym(), self.func[text].addend())?;
                Some(self.constant(pointer, length))
            }
            (_, &[to, source, size]) if self.func.ty(to) == pointer => {
                let limit =
                    if self.context.options.level == Level::Os { MAX_SIZE_FOR_SPACE } else { MAX_SIZE };
                let size = self.func.as_const(size).filter(|&size| size <= limit)? as u32;
                let is_address = self.func.ty(source) == pointer;
                match builtin {
                    Builtin::Copy if is_address => self.copy(to, source, size),
                    Builtin::Move if is_address && integer_access(size).is_some() => {
                        self.copy(to, source, size)
                    }
                    Builtin::Set => self.fill(to, self.func.as_const(source)? as u8, size)?,
                    _ => return None,
                }
                Some(to)
            }
            _ => None,
        }
    }

    fn fill(&mut self, to: Value, byte: u8, size: u32) -> Option<()> {
        if byte == 0 {
            self.clear(to, size);
            return Some(());
        }
        let step = size.min(Type::I64.bytes());
        let (ty, mem) = integer_access(step).filter(|_| size <= MAX_FILL)?;
        let pattern = self.constant(ty, u64::from_le_bytes([byte; 8]));
        for offset in (0..size).step_by(step as usize) {
            // The last store may overlap the one before.
            self.store(Inst::store(mem, to, offset.min(size - step) as i32, pattern), Value::NONE);
        }
        Some(())
    }
}
