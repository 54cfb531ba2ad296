//! `__builtin_setjmp` and `__builtin_longjmp`, as calls of the libc's functions.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{BlockId, ExprId, ExprKind, Intrinsic};
use crate::types::{Length, Ty};

/// Room for the `jmp_buf` of every libc, in 128-bit words.
const JUMP_BUFFER_WORDS: u64 = 32;

impl Checker<'_, '_> {
    /// `__builtin_setjmp`. Its five words are too few for the registers, so they point to a `jmp_buf` in this frame.
    pub(super) fn set_jump(&mut self, buffer: ExprId, loc: Loc) -> Checked<ExprId> {
        let ty = self.types.array_of(Ty::UINT128, Length::Fixed(JUMP_BUFFER_WORDS));
        let local = self.new_local(None, loc, ty);
        self.unit[local].block = BlockId::NONE;
        let (room, link) = (self.node(ExprKind::Local(local), ty, loc), self.first_word(buffer, loc)?);
        let linked = self.assign(link, room, loc)?;
        self.flow.calls_setjmp = true;
        self.call_library("_setjmp", &[linked], loc)
    }

    /// `__builtin_longjmp`.
    pub(super) fn long_jump(&mut self, buffer: ExprId, value: ExprId, loc: Loc) -> Checked<ExprId> {
        if self.constant(value) != Some(1) {
            return self.fail(loc, "the second argument of '__builtin_longjmp' must be 1");
        }
        let link = self.first_word(buffer, loc)?;
        let jump = self.call_library("_longjmp", &[link, value], loc)?;
        self.operands.push(jump);
        Ok(self.intrinsic(Intrinsic::Unreachable, &[], Ty::VOID, loc))
    }

    /// The pointer that lies at an address.
    pub(super) fn first_word(&mut self, buffer: ExprId, loc: Loc) -> Checked<ExprId> {
        let (buffer, words) =
            (self.argument(buffer, Ty::VOID_POINTER)?, self.types.pointer_to(Ty::VOID_POINTER));
        let buffer = self.convert(buffer, words);
        self.dereference(buffer, loc)
    }
}
