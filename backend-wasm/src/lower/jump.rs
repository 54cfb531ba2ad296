//! `setjmp`, for a `longjmp` that throws its `jmp_buf` as an exception.
//!
//! A function that calls `setjmp` runs inside one handler. If the buffer that arrives there names the
//! function's frame, the function starts again from block 0, which leads to just behind the call that filled
//! the buffer. Locals keep their values meanwhile. Other functions pay nothing.

use ir::{Block, Op, Span, Type, Value, Width};
use wasm_encoder::{Instruction, ValType};

use super::Lowerer;
use crate::graph::{Action, Mobility, NodeId, Register};

/// The words of a `jmp_buf`. Stored objects rely on them, and the runtime's `longjmp` sets the last.
pub const JUMP_FRAME: i32 = 0;
const JUMP_PLACE: i32 = 4;
const JUMP_STACK: i32 = 8;
const JUMP_VALUE: i32 = 12;

impl Lowerer<'_> {
    pub(super) fn is_setjmp(&self, value: Value) -> bool {
        let is_its_name = |name: &str| matches!(name, "setjmp" | "_setjmp");
        self.func.attributes.calls_setjmp
            && self.func[value].op == Op::Call
            && self.func.ty(value) == Type::I32
            && self.func.operands(value).get(1).is_some_and(|&buffer| self.func.ty(buffer) == Type::I32)
            && self.imported_callee(value).is_some_and(is_its_name)
    }

    pub(super) fn count_setjmp_calls(&self, blocks: &[Block]) -> u32 {
        let values = blocks.iter().flat_map(|&block| self.func.body(block));
        values.filter(|&&value| self.is_setjmp(value)).count() as u32
    }

    fn jump_buffer(&mut self) -> NodeId {
        self.graph.add(Action::Get(Register::JumpBuffer), Some(ValType::I32), Mobility::Read, &[])
    }

    /// Writes block 0. All its edges lead to the function's own entry, until the resumptions are known.
    pub(super) fn start_resumable(&mut self, params: Span, setjmp_calls: u32) {
        self.graph.add_block(params);
        let (buffer, zero) = (self.jump_buffer(), self.constant(Type::I32, 0));
        let stored = self.load(Type::I32, Width::Full, buffer, JUMP_PLACE);
        let place = self.pure(Instruction::Select, Type::I32, &[stored, zero, buffer]);
        self.graph.tables.extend(0..=setjmp_calls);
        self.effect(Action::Switch(Span::new(0, self.graph.tables.len())), Type::Void, &[place]);
        (0..=setjmp_calls).for_each(|_| self.graph.add_edge(1, Span::default()));
    }

    /// Fills the buffer, and goes on as if a `longjmp` of zero had come through it.
    pub(super) fn setjmp(&mut self, buffer: Value) -> NodeId {
        let resumption = self.graph.blocks.len() as u32;
        self.resumptions.push(resumption);
        let buffer = self.node(buffer);
        let words = [
            (JUMP_FRAME, self.frame_address(0)),
            (JUMP_PLACE, self.constant(Type::I32, self.resumptions.len() as u64)),
            (JUMP_STACK, self.stack_pointer()),
            (JUMP_VALUE, self.constant(Type::I32, 0)),
        ];
        for (offset, word) in words {
            self.store(Type::I32, Width::Full, buffer, offset, word);
        }
        self.effect(Action::Set(Register::JumpBuffer), Type::Void, &[buffer]);
        self.effect(Action::Jump, Type::Void, &[]);
        self.graph.add_edge(resumption, Span::default());

        self.graph.add_block(Span::default());
        let buffer = self.jump_buffer();
        let stack = self.load(Type::I32, Width::Full, buffer, JUMP_STACK);
        self.effect(Action::SetStackPointer, Type::Void, &[stack]);
        self.load(Type::I32, Width::Full, buffer, JUMP_VALUE)
    }
}
