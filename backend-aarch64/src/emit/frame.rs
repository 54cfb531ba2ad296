//! Encodes prologues, epilogues, calls and other uses of the stack.
//!
//! `x29` points at the frame record, and the saved registers lie right below it.

use codegen::aarch64::Subject;
use codegen::dwarf::FrameState;
use codegen::{Descent, Emit, PAGE, RegSet, RelocKind, STACK_ALIGN};
use ir::SlotId;

use super::Emitter;
use crate::abi::{AAPCS64, ARG_COUNT, CALLEE, FP, HEAP, LR, SAVED_FLOATS, SP, X16, ZR};
use crate::encode::{
    ADD_ZERO, AND, Access, B, BL, BLR, BR, Cc, Extend, RET, Relative, SETS_FLAGS, SUB, Update, WIDE,
    arithmetic_immediate, logical_immediate,
};
use crate::inst::Call;
use crate::reloc;

/// How far below its base register an access reaches.
const REACH_BELOW: i64 = -256;

impl Emitter<'_> {
    /// The better base and offset for what lies at `offset` from the frame pointer.
    #[inline]
    pub(super) fn in_frame(&self, offset: i64) -> (u8, i64) {
        if offset >= REACH_BELOW || self.plan.grows_frame {
            (FP, offset)
        } else {
            (SP, offset + i64::from(self.plan.frame().size))
        }
    }

    pub(super) fn push_frame_record(&mut self) {
        self.code().pair(Access::store(false, 8), [FP, LR], SP, Update::Before, -16);
        self.mark(FrameState::Pushed);
        self.put(ADD_ZERO, &[FP, SP]);
        self.mark(FrameState::Linked);
    }

    pub(super) fn set_up_frame(&mut self) {
        if !self.is_only_saves() {
            self.descend();
        }
        self.saved_registers(Access::store);
        self.mark(FrameState::Whole);
        if let Some(area) = self.plan.selection.save_area {
            self.save_arguments(area);
        }
    }

    /// Whether the frame is no more than pairs of saved registers, which can then be pushed and popped.
    fn is_only_saves(&self) -> bool {
        let [integers, floats] =
            [RegSet::INTEGERS, RegSet::FLOATS].map(|class| (self.plan.saved & class).count());
        let is_even = floats % 2 == 0 && (floats == 0 || integers % 2 == 0);
        is_even
            && !self.plan.grows_frame
            && self.plan.frame().size == (8 * (integers + floats)).next_multiple_of(16)
    }

    fn descend(&mut self) {
        let Descent { pages, is_loop, rest, touches_end } = self.plan.descent(self.plan.frame().size);
        if is_loop {
            self.code().constant(X16, (pages * PAGE).into());
            self.descend_in_loop(Cc::NOT_EQUAL);
        } else {
            (0..pages).for_each(|_| self.descend_page());
        }
        self.code().add(SP, SP, -i64::from(rest));
        if touches_end {
            self.touch_stack();
        }
    }

    fn touch_stack(&mut self) {
        self.code().access(Access::load(false, 8), ZR, SP, 0);
    }

    fn descend_page(&mut self) {
        self.code().add(SP, SP, -i64::from(PAGE));
        self.touch_stack();
    }

    /// Takes a page off the bytes in `from`, into `x16`, and sets the flags.
    fn count_page(&mut self, from: u8) {
        let word = arithmetic_immediate(SUB | SETS_FLAGS | WIDE, PAGE.into());
        self.put(word.expect("a page is a shifted immediate"), &[X16, from]);
    }

    /// Goes down a page, takes it off `x16`, and repeats if `cc` then holds.
    fn descend_in_loop(&mut self, cc: Cc) {
        self.descend_page();
        self.count_page(X16);
        self.put(Relative::branch_if(cc).to(-12), &[]);
    }

    /// Stores or loads them, two at a time. They lie in a row downward, which the unwinder relies on.
    fn saved_registers(&mut self, access: fn(bool, u32) -> Access) {
        let (mut offset, mut rows, loads) = (0, Vec::new(), access(false, 8).loads());
        for class in [RegSet::INTEGERS, RegSet::FLOATS] {
            let mut regs = (self.plan.saved & class).iter().map(|reg| reg.number());
            while let Some(first) = regs.next() {
                let second = regs.next();
                offset -= if second.is_some() { 16 } else { 8 };
                rows.push((access(class == RegSet::FLOATS, 8), first, second, offset));
            }
        }
        // The lowest row moves the stack pointer.
        let (size, lowest) = (i64::from(self.plan.frame().size), rows.pop_if(|_| self.is_only_saves()));
        let lowest = lowest.map(|(access, first, second, _)| (access, [second.unwrap_or(ZR), first]));
        if let Some((access, regs)) = lowest.filter(|_| !loads) {
            self.code().pair(access, regs, SP, Update::Before, -size);
        }
        for (access, first, second, offset) in rows {
            match second {
                Some(second) => self.code().pair(access, [second, first], FP, Update::Never, offset),
                None => self.code().access(access, first, FP, offset),
            }
        }
        if let Some((access, regs)) = lowest.filter(|_| loads) {
            self.code().pair(access, regs, SP, Update::After, size);
        }
    }

    /// Saves the argument registers that the named parameters leave.
    fn save_arguments(&mut self, area: SlotId) {
        let named = AAPCS64.arguments(self.plan.decls.target, &self.plan.decls[self.plan.func.sig]);
        let (base, offset) = self.in_frame(self.plan.frame().offset(area).into());
        self.code().add(X16, base, offset);
        for (taken, start, bytes) in [(named.ints, 0, 8), (named.floats, SAVED_FLOATS, 16)] {
            for reg in (taken & !1..ARG_COUNT).step_by(2) {
                let offset = i64::from(start + bytes * u32::from(reg));
                self.code().pair(
                    Access::store(bytes == 16, bytes),
                    [reg, reg + 1],
                    X16,
                    Update::Never,
                    offset,
                );
            }
        }
    }

    fn epilogue(&mut self) {
        let has_frame = self.has_frame();
        if has_frame {
            self.saved_registers(Access::load);
            self.mark(FrameState::Linked);
            if !self.is_only_saves() {
                self.put(ADD_ZERO, &[SP, FP]);
            }
        }
        if has_frame || self.plan.always_links() {
            self.code().pair(Access::load(false, 8), [FP, LR], SP, Update::After, 16);
        }
        self.mark(FrameState::Bare);
    }

    pub(super) fn ret(&mut self) {
        self.epilogue();
        self.put(RET, &[0, LR]);
    }

    pub(super) fn call(&mut self, call: Call) {
        if let Some(base) = call.enters_heap {
            self.load_word(HEAP.0, base, Subject::Address);
        }
        self.take_x17();
        self.transfer(call, (BL, reloc::CALL), BLR);
    }

    pub(super) fn tail_call(&mut self, call: Call) {
        self.epilogue();
        self.transfer(call, (B, reloc::JUMP), BR);
    }

    fn transfer(&mut self, call: Call, (direct, kind): (u32, RelocKind), indirect: u32) {
        let Some(sym) = call.callee else { return self.put(indirect, &[0, CALLEE.0]) };
        self.code().reloc(kind, sym, 0);
        self.put(direct, &[]);
    }

    /// The space for arguments moves down, and the new bytes lie above it.
    pub(super) fn alloca(&mut self) {
        let align = logical_immediate(AND | WIDE, u64::from(STACK_ALIGN).wrapping_neg());
        let (result, outgoing) = (self.reg(0), self.plan.selection.outgoing_bytes);
        self.count_page(self.reg(1));
        self.put(Relative::branch_if(Cc::HIGHER_OR_SAME.negated()).to(20), &[]);
        self.descend_in_loop(Cc::HIGHER_OR_SAME);
        self.code().add(X16, X16, PAGE.into());
        self.put(SUB | WIDE | Extend::None.of_operand(0), &[X16, SP, X16]);
        self.put(align.expect("the mask is one run of ones"), &[SP, X16]);
        self.touch_stack();
        self.code().add(result, SP, outgoing.into());
    }
}
