//! Structured control flow becomes blocks and edges.

use ir::{Block, Hint, Op, Trap, Type, Var};
use wasmparser::BlockType;

use super::dispatch::Dispatch;
use super::{Translator, return_values};
use crate::types;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Block,
    Loop,
    /// Still before its `else`, for which this block is waiting.
    If(Block),
    /// A `try_table` or a `try`, whose landing block is yet to be written.
    Try,
}

/// An open construct. The first is the function's body.
#[derive(Clone, Copy)]
pub struct Frame {
    pub construct: Construct,
    pub ty: BlockType,
    /// Where its opening operator is in the body.
    pub offset: u32,
    /// The height of the operand stack below its parameters.
    pub height: u32,
    /// Where a branch to it goes. A loop has one at once, and the others when first branched to.
    pub label: Block,
    /// The `arity` variables from this one on carry a branch's values, once there is a label.
    first_var: Var,
    arity: u32,
    /// The offset of the latest branch that set those variables.
    last_branch: u32,
    /// For a loop whose head only picks a target by a local.
    pub dispatch: Option<Dispatch>,
}

impl<'a> Translator<'a> {
    fn params(&self, ty: BlockType) -> &'a [Type] {
        match ty {
            BlockType::FuncType(index) => &self.wasm.types[index as usize].0.params,
            _ => &[],
        }
    }

    fn results(&self, ty: BlockType) -> &'a [Type] {
        match ty {
            BlockType::Empty => &[],
            BlockType::Type(ty) => {
                std::slice::from_ref(&Type::ALL[types::lower(ty, self.decls.target) as usize])
            }
            BlockType::FuncType(index) => &self.wasm.types[index as usize].0.results,
        }
    }

    fn label_types(&self, construct: Construct, ty: BlockType) -> &'a [Type] {
        if construct == Construct::Loop { self.params(ty) } else { self.results(ty) }
    }

    fn push_frame(&mut self, construct: Construct, ty: BlockType, param_count: usize) {
        self.frames.push(Frame {
            construct,
            ty,
            offset: self.offset,
            height: (self.stack.len() - param_count) as u32,
            label: Block::NONE,
            first_var: Var::NONE,
            arity: self.label_types(construct, ty).len() as u32,
            last_branch: u32::MAX,
            dispatch: None,
        });
    }

    pub(super) fn begin_function(&mut self, ty: BlockType) {
        self.push_frame(Construct::Block, ty, 0);
    }

    pub(super) fn begin_block(&mut self, ty: BlockType) {
        self.push_frame(Construct::Block, ty, self.params(ty).len());
    }

    pub(super) fn begin_loop(&mut self, ty: BlockType) {
        self.push_frame(Construct::Loop, ty, self.params(ty).len());
        let top = self.frames.len() - 1;
        self.prepare_branch(top);
        self.enter_label(top);
    }

    /// The first arm gets a copy of the parameters, so the second finds them still on the stack.
    pub(super) fn begin_if(&mut self, ty: BlockType) {
        let (condition, otherwise) = (self.pop(), self.builder.new_block());
        let param_count = self.params(ty).len();
        self.push_frame(Construct::If(otherwise), ty, param_count);
        self.stack.extend_from_within(self.stack.len() - param_count..);
        self.builder.branch_away(condition, false, otherwise, self.hint());
    }

    pub(super) fn begin_else(&mut self) {
        let top = self.frames.len() - 1;
        let Frame { construct: Construct::If(otherwise), ty, height, .. } = self.frames[top] else {
            unreachable!("a valid `else` is in an `if`")
        };
        self.fall_to_label(top);
        self.frames[top].construct = Construct::Block;
        self.stack.truncate(height as usize + self.params(ty).len());
        self.builder.switch_to(otherwise);
    }

    /// Ends an arm of a construct, if its end is reached.
    pub(super) fn fall_to_label(&mut self, frame: usize) {
        if self.builder.is_open() {
            let label = self.prepare_branch(frame);
            self.builder.jump(label);
        }
    }

    pub(super) fn end(&mut self) {
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        match frame.construct {
            // With nothing to pass on, the missing `else` is itself the place where the arms join.
            Construct::If(otherwise) if frame.arity == 0 && frame.label == Block::NONE => {
                frame.label = otherwise
            }
            Construct::If(_) => self.begin_else(),
            Construct::Try => self.end_try(0),
            _ => {}
        }
        let frame = self.frames[top];
        if frame.construct != Construct::Loop && frame.label != Block::NONE {
            if self.builder.is_open() {
                self.prepare_branch(top);
            }
            self.enter_label(top);
        }
        if top == 0 && self.builder.is_open() {
            self.br(0);
        }
        self.frames.pop();
    }

    /// Goes on in a frame's label, with the values that branches brought there.
    fn enter_label(&mut self, frame: usize) {
        let Frame { construct, ty, label, height, first_var, arity, .. } = self.frames[frame];
        self.builder.switch_to(label);
        self.stack.truncate(height as usize);
        for nth in 0..arity {
            self.stack.push(self.builder.read(Var(first_var.0 + nth)));
        }
        if self.wasm.throwing.is_some() && frame > 0 {
            self.hold_at_label(ty, construct == Construct::Loop);
        }
    }

    /// Sets a frame's variables from the top of the stack, and gives its label.
    pub(super) fn prepare_branch(&mut self, index: usize) -> Block {
        let Frame { construct, ty, label, .. } = self.frames[index];
        if label == Block::NONE {
            self.frames[index].label = self.builder.new_block();
            for &ty in self.label_types(construct, ty) {
                let var = self.builder.new_var(ty);
                self.frames[index].first_var = self.frames[index].first_var.min(var);
            }
        }
        let frame = &self.frames[index];
        for (nth, &value) in self.stack[self.stack.len() - frame.arity as usize..].iter().enumerate() {
            self.builder.write(Var(frame.first_var.0 + nth as u32), value);
        }
        frame.label
    }

    /// The block that a branch leads to, which is past the head of a dispatch loop if it can be.
    fn destination(&mut self, depth: u32) -> Block {
        let index = self.frames.len() - 1 - depth as usize;
        let frame = &mut self.frames[index];
        if let Some(target) = frame.dispatch.and_then(|it| self.dispatches.known_target(it, self.builder)) {
            return target;
        }
        // A `br_table` may name one frame many times.
        if std::mem::replace(&mut frame.last_branch, self.offset) == self.offset {
            return frame.label;
        }
        self.prepare_branch(index)
    }

    fn hint(&self) -> Hint {
        self.wasm.branch_hint(self.function, self.offset)
    }

    pub(super) fn br(&mut self, depth: u32) {
        if depth as usize == self.frames.len() - 1 {
            let results = &self.stack[self.stack.len() - self.frames[0].arity as usize..];
            return return_values(results, self.decls, self.builder);
        }
        let target = self.destination(depth);
        self.builder.jump(target);
    }

    pub(super) fn br_if(&mut self, depth: u32) {
        let condition = self.pop();
        let target = self.destination(depth);
        if self.builder.func[condition].op == Op::Call {
            let frame = &self.frames[self.frames.len() - 1 - depth as usize];
            self.dispatches.note_branch_on_call(frame, target);
        }
        self.builder.branch_away(condition, true, target, self.hint());
    }

    pub(super) fn br_table(&mut self, depths: &[u32]) {
        let index = self.pop();
        self.targets.clear();
        for &depth in depths {
            if self.builder.is_too_large() {
                return self.builder.unreachable();
            }
            let target = self.destination(depth);
            self.targets.push(target);
        }
        self.dispatch(index);
    }

    pub(super) fn unreachable(&mut self) {
        // A program's first function may well end so, after calling all the rest.
        if !self.builder.func.edges.is_empty() {
            self.builder.set_cold();
        }
        self.builder.trap(Trap::Unreachable);
    }
}
