//! Encodes the order of blocks and the ways between them.
//!
//! The moves of a branch's likelier edge go in line. Those of another edge go in a stub, at the
//! next point that nothing falls into. A jump to a very short block becomes a copy of that block,
//! which tests a loop at its bottom and gives each handler of an interpreter its own dispatch.

use codegen::Crossing;
use ir::{Block, EdgeId, Trap, refill};

use super::Emitter;
use super::buffer::Label;
use crate::encode::{Address, Opcode, Rm, Size};
use crate::inst::{Alu, Cc, Inst, LEA, MOVSX32, Src, Test, size_of};

/// The most instructions to copy, by what ends the block.
const MAX_COPIED_DISPATCH: usize = 12;
const MAX_COPIED_LOOP_TEST: usize = 4;
const MAX_COPIED_RETURN: usize = 2;
/// A loop is aligned if it runs this often for each call of its function.
const ALIGNED_FREQUENCY: f32 = 2.0;

const INDIRECT: Opcode = Opcode::one(0xff);
const JUMP_EXTENSION: u8 = 4;

/// What follows the code being written.
#[derive(Clone, Copy)]
struct Next {
    block: Block,
    /// Whether the code is itself a copy, and so must copy no further.
    in_copy: bool,
}

impl Emitter<'_> {
    pub(super) fn blocks(&mut self) {
        let super::Plan { flow, layout, options, func, .. } = *self.plan;
        refill(&mut self.scratch.has_inner_loop, func.blocks.len(), false);
        for outer in flow.loops.headers.iter().map(|&header| flow.loops.parent(header)) {
            if outer != Block::NONE {
                self.scratch.has_inner_loop[outer.index()] = true;
            }
        }
        for (at, &block) in layout.order.iter().enumerate() {
            let is_tight_loop = flow.loops.is_header(block) && !self.scratch.has_inner_loop[block.index()];
            if is_tight_loop && options.optimize && !options.for_size && flow.of(block) >= ALIGNED_FREQUENCY {
                self.buffer().align();
            }
            self.bind(Label(block.0));
            self.is_bare = self.plan.wrapping.is_bare(block);
            let next =
                Next { block: layout.order.get(at + 1).copied().unwrap_or(Block::NONE), in_copy: false };
            if !self.block(block, next) {
                self.stubs();
            }
        }
        for &trap in Trap::ALL {
            if let Some(label) = self.traps[trap as usize] {
                self.bind(label);
                self.trap(trap);
            }
        }
    }

    /// Gives whether the code falls through, as do the functions that it calls.
    fn block(&mut self, block: Block, next: Next) -> bool {
        let first_edge = EdgeId(self.plan.func[block].edges.start);
        match self.body(block) {
            Inst::Jump => return self.follow(block, first_edge, next),
            Inst::Branch(test) => return self.branch(block, &test, next),
            Inst::Switch { is_bounded } => self.switch(block, is_bounded),
            Inst::Return { f80 } => self.ret(f80),
            Inst::TailCall(call) => self.tail_call(call),
            Inst::Trap(trap) => self.trap(trap),
            _ => self.code().raw(&[0x0f, 0x0b]),
        }
        false
    }

    fn destination(&self, edge: EdgeId) -> Block {
        self.plan.layout.destination(self.plan.func[edge].to)
    }

    fn has_moves(&self, edge: EdgeId) -> bool {
        !self.plan.allocation.moves(edge).is_empty() || self.plan.wrapping.crossing(edge) != Crossing::None
    }

    fn follow(&mut self, from: Block, edge: EdgeId, next: Next) -> bool {
        let crossing = self.plan.wrapping.crossing(edge);
        if crossing == Crossing::EntersFrame {
            self.prologue();
        }
        self.plan.allocation.moves(edge).iter().for_each(|step| self.step(step));
        let to = self.destination(edge);
        self.is_bare = crossing == Crossing::CopiesReturn || self.plan.wrapping.is_bare(to);
        if crossing == Crossing::CopiesReturn {
            return self.block(to, next);
        }
        if to == next.block {
            return true;
        }
        if !next.in_copy && self.is_worth_copying(from, to) {
            return self.block(to, Next { in_copy: true, ..next });
        }
        self.buffer().jump(None, Label(to.0));
        false
    }

    fn is_worth_copying(&self, from: Block, to: Block) -> bool {
        let super::Plan { selection, allocation, flow, options, .. } = self.plan;
        if !options.optimize || options.for_size || flow.is_cold(from) {
            return false;
        }
        let insts = &selection.insts[selection.machine.blocks[to.index()].range()];
        let limit = match insts[insts.len() - 1] {
            Inst::Switch { .. } if flow.loops.depth(to) > 0 => MAX_COPIED_DISPATCH,
            Inst::Branch(_) if from != to && flow.loops.depth(to) > 0 => MAX_COPIED_LOOP_TEST,
            Inst::Return { .. } if self.plan.saved.count() <= 2 => MAX_COPIED_RETURN,
            _ => 0,
        };
        insts.len() + allocation.edits(to).len() <= limit
            && !insts.iter().any(|inst| matches!(inst, Inst::Asm(_) | Inst::Call(_)))
    }

    /// Where to jump to take `edge`.
    fn edge_label(&mut self, edge: EdgeId) -> Label {
        if !self.has_moves(edge) {
            return Label(self.destination(edge).0);
        }
        if !std::mem::replace(&mut self.scratch.has_stub[edge.index()], true) {
            self.scratch.stubs.push(edge);
        }
        Label::new(self.plan.func.blocks.len() + edge.index())
    }

    fn stubs(&mut self) {
        while let Some(edge) = self.scratch.stubs.pop() {
            let label = self.edge_label(edge);
            self.bind(label);
            self.follow(Block::ENTRY, edge, Next { block: Block::NONE, in_copy: true });
        }
    }

    fn branch(&mut self, block: Block, test: &Test, next: Next) -> bool {
        let first = self.plan.func[block].edges.start;
        let [yes, no] = [EdgeId(first), EdgeId(first + 1)];
        let yes_is_likelier = self.plan.flow.probability(yes) > self.plan.flow.probability(no);
        let (likely, unlikely) = if yes_is_likelier { (yes, no) } else { (no, yes) };
        let falls_through = |edge: EdgeId| {
            self.destination(edge) == next.block
                && self.plan.wrapping.crossing(edge) != Crossing::CopiesReturn
        };
        let likely_in_line = falls_through(likely)
            || self.has_moves(likely) && !self.is_toss_up(likely, falls_through(unlikely));
        let (in_line, away) = if likely_in_line { (likely, unlikely) } else { (unlikely, likely) };
        self.test(test);
        let label = self.edge_label(away);
        self.jump_if(if away == yes { test.cc } else { test.cc.negated() }, label);
        self.follow(block, in_line, Next { in_copy: true, ..next })
    }

    /// Whether a stub for the likelier edge costs fewer jumps than losing the other's fall-through.
    fn is_toss_up(&self, likely: EdgeId, other_falls_through: bool) -> bool {
        other_falls_through && self.plan.flow.probability(likely) <= 0.5
    }

    pub(super) fn jump_if(&mut self, cc: Cc, label: Label) {
        match cc {
            Cc::FLOAT_NOT_EQUAL => {
                self.buffer().jump(Some(Cc::NOT_EQUAL), label);
                self.buffer().jump(Some(Cc::PARITY), label);
            }
            Cc::FLOAT_EQUAL => self.unless(Cc::PARITY, |this| this.buffer().jump(Some(Cc::EQUAL), label)),
            _ => self.buffer().jump(Some(cc), label),
        }
    }

    /// Jumps over what `skipped` writes if `cc` holds.
    pub(super) fn unless(&mut self, cc: Cc, skipped: impl FnOnce(&mut Self)) {
        let past = self.buffer().new_label();
        self.jump_if(cc, past);
        skipped(self);
        self.bind(past);
    }

    /// Writes code that runs `then` if `cc` holds, and else `otherwise`.
    pub(super) fn either(&mut self, cc: Cc, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let done = self.buffer().new_label();
        self.unless(cc.negated(), |this| {
            then(this);
            this.buffer().jump(None, done);
        });
        otherwise(self);
        self.bind(done);
    }

    fn switch(&mut self, block: Block, is_bounded: bool) {
        let func = self.plan.func;
        let (switch, first_edge) = (&func[func.terminator(block)], func[block].edges.start);
        let (entries, index) = (func.table(switch), self.reg(0));
        if is_bounded {
            self.alu(
                Alu::Cmp,
                size_of(func.ty(switch.args[0])),
                Rm::Reg(index),
                Src::Imm(entries.len() as i32),
            );
            let default = self.edge_label(EdgeId(first_edge));
            self.jump_if(Cc::ABOVE_OR_EQUAL, default);
        }
        let pic = self.plan.options.pic;
        let table = self.scratch.tables[block.index()].unwrap_or_else(|| {
            let labels: Vec<Label> =
                entries.iter().map(|&edge| self.edge_label(EdgeId(first_edge + edge))).collect();
            self.buffer().table(labels.into_iter(), pic)
        });
        self.scratch.tables[block.index()] = Some(table);
        if !pic {
            return self.code().op(
                INDIRECT,
                Size::Long,
                JUMP_EXTENSION,
                Rm::Mem(Address { index, scale: 3, ..table }),
            );
        }
        let (start, target) = (self.reg(1), self.reg(2));
        self.code().op(LEA, Size::Quad, start, Rm::Mem(table));
        self.code().op(MOVSX32, Size::Quad, target, Rm::Mem(Address::indexed(start, index, 2, 0)));
        self.alu_from(Alu::Add, Size::Quad, target, Rm::Reg(start));
        self.jump_indirect(target);
    }

    pub(super) fn jump_indirect(&mut self, reg: u8) {
        self.code().op(INDIRECT, Size::Long, JUMP_EXTENSION, Rm::Reg(reg));
    }

    pub(super) fn trap_if(&mut self, test: &Test, trap: Trap) {
        self.test(test);
        let label = self.traps[trap as usize].unwrap_or_else(|| self.buffer().new_label());
        self.traps[trap as usize] = Some(label);
        self.jump_if(test.cc, label);
    }

    /// A `ud1` whose displacement tells the runtime's signal handler which trap it is.
    fn trap(&mut self, trap: Trap) {
        self.code().raw(&[0x0f, 0xb9, 0x40, trap as u8]);
    }
}
