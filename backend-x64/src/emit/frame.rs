//! Encodes prologues, epilogues, calls and other uses of the stack.

use codegen::dwarf::FrameState;
use codegen::{Descent, Emit, PAGE, Reg, RelocKind, STACK_ALIGN};
use ir::{SlotId, Type};

use super::Emitter;
use super::control::{CALL_EXTENSION, INDIRECT};
use crate::abi::{FLOAT_ARG_COUNT, HEAP, INT_ARGS, R11, RAX, RBP, RDX, RSP, SAVED_FLOATS, SCRATCH};
use crate::encode::{Address, Opcode, RIP, Rm, Size};
use crate::inst::{
    Alu, Call, Cc, Inst, LEA, MOV_LOAD, MOV_STORE, MOVD_TO_FLOAT, MOVD_TO_INT, Src, store_opcode,
};

const PUSH: Opcode = Opcode::one(0x50);
const POP: Opcode = Opcode::one(0x58);
const STACK_POINTER: Rm = Rm::Reg(RSP.0);

impl Emitter<'_> {
    /// The bytes of the frame below the saved registers.
    fn unsaved_bytes(&self) -> u32 {
        self.plan.frame().size - 8 * self.plan.saved.count()
    }

    pub(super) fn push_frame_record(&mut self) {
        self.code().op_plus_reg(PUSH, Size::Long, RBP.0);
        self.mark(FrameState::Pushed);
        self.code().op(MOV_STORE, Size::Quad, RSP.0, Rm::Reg(RBP.0));
        self.mark(FrameState::Linked);
    }

    pub(super) fn set_up_frame(&mut self) {
        for reg in self.plan.saved.iter() {
            self.code().op_plus_reg(PUSH, Size::Long, reg.0);
        }
        self.mark(FrameState::Whole);
        let Descent { pages, is_loop, rest, touches_end } = self.plan.descent(self.unsaved_bytes());
        if is_loop {
            self.descend_in_loop(pages);
        } else {
            (0..pages).for_each(|_| self.descend_page());
        }
        if rest > 0 {
            self.alu(Alu::Sub, Size::Quad, STACK_POINTER, Src::Imm(rest as i32));
        }
        if touches_end {
            self.touch_stack();
        }
        if let Some(area) = self.plan.selection.save_area {
            self.save_arguments(area);
        }
    }

    fn touch_stack(&mut self) {
        self.alu(Alu::Cmp, Size::Long, Rm::Mem(Address::at(RSP.0, 0)), Src::Imm(0));
    }

    fn descend_page(&mut self) {
        self.alu(Alu::Sub, Size::Quad, STACK_POINTER, Src::Imm(PAGE as i32));
        self.touch_stack();
    }

    /// Any register may hold a value here, so `r11` is put aside.
    fn descend_in_loop(&mut self, pages: u32) {
        self.code().op(MOVD_TO_FLOAT, Size::Quad, SCRATCH.number(), Rm::Reg(R11.0));
        self.mov_constant(R11.0, pages.into());
        let next_page = self.buffer().new_label();
        self.bind(next_page);
        self.descend_page();
        self.alu(Alu::Sub, Size::Long, Rm::Reg(R11.0), Src::Imm(1));
        self.jump_if(Cc::NOT_EQUAL, next_page);
        self.code().op(MOVD_TO_INT, Size::Quad, SCRATCH.number(), Rm::Reg(R11.0));
    }

    /// Says that an indirect jump or call may land here.
    pub(super) fn landing_pad(&mut self) {
        const ENDBR64: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
        if self.plan.func.attributes.marks_branches {
            self.code().raw(&ENDBR64);
        }
    }

    fn save_arguments(&mut self, area: SlotId) {
        let area = Address::at(RBP.0, self.plan.frame().offset(area));
        for (nth, reg) in INT_ARGS.iter().enumerate() {
            self.code().op(MOV_STORE, Size::Quad, reg.0, Rm::Mem(area.plus(8 * nth as i32)));
        }
        for reg in 0..FLOAT_ARG_COUNT {
            let to = area.plus(SAVED_FLOATS as i32 + 16 * i32::from(reg));
            self.code().op(store_opcode(Type::V128, Size::Long), Size::Long, reg, Rm::Mem(to));
        }
    }

    fn epilogue(&mut self) {
        self.take_down_frame();
        self.mark(FrameState::Bare);
    }

    fn take_down_frame(&mut self) {
        const LEAVE: u8 = 0xc9;
        if !self.has_frame() {
            if self.plan.always_links() {
                self.code().op_plus_reg(POP, Size::Long, RBP.0);
            }
            return;
        }
        let (saved, bytes) = (self.plan.saved, self.unsaved_bytes());
        if saved.is_empty() && (bytes > 0 || self.plan.grows_frame) {
            return self.code().raw(&[LEAVE]);
        }
        if self.plan.grows_frame {
            self.code().op(LEA, Size::Quad, RSP.0, Rm::Mem(Address::at(RBP.0, -8 * saved.count() as i32)));
        } else if bytes > 0 {
            self.alu(Alu::Add, Size::Quad, STACK_POINTER, Src::Imm(bytes as i32));
        }
        for reg in (0..16).rev().filter(|&number| saved.has(Reg(number))).chain([RBP.0]) {
            self.code().op_plus_reg(POP, Size::Long, reg);
        }
    }

    pub(super) fn ret(&mut self, x87_results: u8) {
        (0..x87_results).rev().for_each(|reg| self.x87_push(Type::F80, reg));
        if !self.plan.decls[self.plan.func.sig].results.contains(&Type::V256) {
            self.clear_upper_halves();
        }
        self.epilogue();
        self.code().raw(&[0xc3]);
    }

    fn prepare_call(&mut self, call: Call) {
        if !call.passes_wide {
            self.clear_upper_halves();
        }
        if let Some(count) = call.float_args {
            self.mov_constant(RAX.0, count.into());
        }
        if let Some(base) = call.to.enters_heap {
            self.mov(Size::Quad, HEAP.0, Rm::Mem(Address::of_symbol(RIP, RelocKind::Rel32, base, 0)));
        }
    }

    pub(super) fn call(&mut self, call: Call) {
        self.prepare_call(call);
        match call.to.callee {
            Some(sym) => {
                self.code().raw(&[0xe8]);
                self.code().field(RelocKind::Call32, sym, -4);
            }
            None => self.code().op(INDIRECT, Size::Long, CALL_EXTENSION, Rm::Reg(R11.0)),
        }
        // `longjmp` comes back by an indirect jump.
        if self.plan.func.attributes.calls_setjmp {
            self.landing_pad();
        }
        for (bit, reg) in [(1, RAX.0), (2, RDX.0)] {
            if call.extends & bit != 0 {
                self.code().op(MOV_LOAD, Size::Long, reg, Rm::Reg(reg));
            }
        }
        (0..call.x87_results).for_each(|reg| self.x87_pop(Type::F80, reg));
    }

    pub(super) fn tail_call(&mut self, call: Call) {
        self.prepare_call(call);
        self.epilogue();
        match call.to.callee {
            Some(sym) => {
                self.code().raw(&[0xe9]);
                self.code().field(RelocKind::Call32, sym, -4);
            }
            None => self.jump_indirect(R11.0),
        }
    }

    pub(super) fn stack(&mut self, inst: &Inst) {
        let first = self.reg(0);
        match inst {
            Inst::StackSave => self.mov(Size::Quad, first, STACK_POINTER),
            Inst::StackRestore => self.mov(Size::Quad, RSP.0, Rm::Reg(first)),
            Inst::FrameAddress => self.mov(Size::Quad, first, Rm::Reg(RBP.0)),
            _ => self.alloca(first),
        }
    }

    /// The space for arguments moves down, and the new bytes lie above it. `result` counts those still to go.
    fn alloca(&mut self, result: u8) {
        let (left, page) = (Rm::Reg(result), Src::Imm(PAGE as i32));
        self.mov(Size::Quad, result, self.arg(1));
        self.alu(Alu::Cmp, Size::Quad, left, page);
        self.unless(Cc::BELOW, |this| {
            let next_page = this.buffer().new_label();
            this.bind(next_page);
            this.descend_page();
            this.alu(Alu::Sub, Size::Quad, left, page);
            this.alu(Alu::Cmp, Size::Quad, left, page);
            this.jump_if(Cc::ABOVE_OR_EQUAL, next_page);
        });
        self.alu_from(Alu::Sub, Size::Quad, RSP.0, left);
        self.alu(Alu::And, Size::Quad, STACK_POINTER, Src::Imm(-(STACK_ALIGN as i32)));
        self.touch_stack();
        let above_arguments = Address::at(RSP.0, self.plan.selection.outgoing_bytes as i32);
        self.code().op(LEA, Size::Quad, result, Rm::Mem(above_arguments));
    }
}
