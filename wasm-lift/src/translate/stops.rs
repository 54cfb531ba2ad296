//! What happens between operators, but only now and then: the check of a body's size, a patch, or a note of where
//! each operator is. The loop that translates pays one comparison for all three.

use ir::{MAX_FUNCTION_SIZE, Op, Type, Value};

use super::Translator;
use crate::decode::Decoder;
use crate::paths::{Change, Patch};

/// A body's size is held against the limit once in this many of its bytes.
const BYTES_BETWEEN_CHECKS: u32 = 256;

/// Why a body is lifted.
pub enum Purpose<'a> {
    /// With the patches that are still to come.
    Compile(&'a [Patch]),
    /// Accesses are left unchecked. For each operator so far: the first value that it may make, and its offset.
    Examine(&'a mut Vec<(Value, u32)>),
}

impl Translator<'_> {
    /// Gives the offset at which to stop next, or nothing if the function has grown too large.
    #[inline(never)]
    pub(super) fn stop(&mut self, decoder: &Decoder) -> Option<u32> {
        if decoder.stack_height().max(self.stack.len()) > MAX_FUNCTION_SIZE || self.builder.is_too_large() {
            return None;
        }
        let next_check = self.offset + BYTES_BETWEEN_CHECKS;
        match &mut self.purpose {
            Purpose::Examine(operators) => {
                operators.push((Value::new(self.builder.func.insts.len()), self.offset));
                Some(self.offset)
            }
            Purpose::Compile(patches) => {
                let due = patches.first().filter(|patch| patch.offset == self.offset);
                *patches = &patches[usize::from(due.is_some())..];
                let next = patches.first().map_or(next_check, |patch| patch.offset.min(next_check));
                if let Some(patch) = due.filter(|_| self.builder.is_open()) {
                    self.change_top(patch.change);
                }
                Some(next)
            }
        }
    }

    fn change_top(&mut self, change: Change) {
        let top = self.pop();
        let changed = match change {
            Change::Replace(bits) => self.builder.constant(Type::I32, bits.into()),
            Change::Add(amount) => self.builder.binary_imm(Op::Add, top, amount.into()),
            Change::SettleFolder => {
                let (sym, sig) = self.wasm.settle_folder.expect("it is declared with the patches");
                let callee = self.builder.sym_addr(sym);
                self.builder.call(self.decls, sig, callee, &[top]);
                top
            }
        };
        self.stack.push(changed);
    }
}
