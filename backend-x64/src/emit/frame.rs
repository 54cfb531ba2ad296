//! Encodes prologues, epilogues, calls and other uses of the stack.

use codegen::dwarf::{FrameState, Mark};
use codegen::{Emit, PAGE, Reg, RelocKind, STACK_ALIGN};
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
        self.mark(Mark::Frame(FrameState::Pushed));
        self.code().op(MOV_STORE, Size::Quad, RSP.0, Rm::Reg(RBP.0));
        self.mark(Mark::Frame(FrameState::Linked));
    }

    pub(super) fn set_up_frame(&mut self) {
        for (nth, reg) in (1..).zip(self.plan.saved.iter()) {
            self.code().op_plus_reg(PUSH, Size::Long, reg.0);
            self.mark(Mark::Saves(reg, -8 * nth));
        }
        self.mark(Mark::Frame(FrameState::Whole));
        match self.unsaved_bytes() {
            0 => {}
            bytes if self.plan.probes(bytes) => self.probe(bytes),
            bytes => self.alu(Alu::Sub, Size::Quad, STACK_POINTER, Src::Imm(bytes as i32)),
        }
        if let Some(area) = self.plan.selection.save_area {
            self.save_arguments(area);
        }
    }

    /// Any register may hold a value here, so `r11` is put aside.
    fn probe(&mut self, bytes: u32) {
        self.code().op(MOVD_TO_FLOAT, Size::Quad, SCRATCH.number(), Rm::Reg(R11.0));
        self.code().op(LEA, Size::Quad, R11.0, Rm::Mem(Address::at(RSP.0, -(bytes as i32))));
        let next_page = self.buffer().new_label();
        self.bind(next_page);
        self.alu(Alu::Sub, Size::Quad, STACK_POINTER, Src::Imm(PAGE as i32));
        self.alu(Alu::Cmp, Size::Long, Rm::Mem(Address::at(RSP.0, 0)), Src::Imm(0));
        self.alu_from(Alu::Cmp, Size::Quad, RSP.0, Rm::Reg(R11.0));
        self.jump_if(Cc::ABOVE, next_page);
        self.mov(Size::Quad, RSP.0, Rm::Reg(R11.0));
        self.code().op(MOVD_TO_INT, Size::Quad, SCRATCH.number(), Rm::Reg(R11.0));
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
        self.mark(Mark::Frame(FrameState::Bare));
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

    pub(super) fn ret(&mut self, f80: bool) {
        if f80 {
            self.x87_push(Type::F80, 0);
        }
        self.epilogue();
        self.code().raw(&[0xc3]);
    }

    fn prepare_call(&mut self, call: Call) {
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
        for (bit, reg) in [(1, RAX.0), (2, RDX.0)] {
            if call.extends & bit != 0 {
                self.code().op(MOV_LOAD, Size::Long, reg, Rm::Reg(reg));
            }
        }
        if call.returns_f80 {
            self.x87_pop(Type::F80, 0);
        }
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
            // The space for arguments moves down, and the new bytes lie above it.
            _ => {
                self.alu_from(Alu::Sub, Size::Quad, RSP.0, self.arg(1));
                self.alu(Alu::And, Size::Quad, STACK_POINTER, Src::Imm(-(STACK_ALIGN as i32)));
                let above_arguments = Address::at(RSP.0, self.plan.selection.outgoing_bytes as i32);
                self.code().op(LEA, Size::Quad, first, Rm::Mem(above_arguments));
            }
        }
    }
}
