//! Edits of the order of instructions.
//!
//! A body that only shrinks, or whose instructions trade places, is edited where it is. Any other is written anew,
//! one body at a time, and the old one can be read until the new one is given to its block.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Editor;
use crate::{Block, Func, Inst, Op, Span, Value};

/// A body that is being written.
#[derive(Clone, Copy)]
pub struct NewBody(usize);

/// Storage for a pass that rewrites every block, which would otherwise leave as much garbage as code.
#[derive(Default)]
pub struct OldBodies(Vec<Value>);

impl OldBodies {
    /// The body that `block` had. It must not have been given a new one yet.
    #[inline]
    pub fn of(&self, func: &Func, block: Block) -> &[Value] {
        &self.0[func[block].insts.range()]
    }
}

impl Editor {
    /// Moves all the bodies to `old`. Each block that stays reachable must be given a new one.
    pub fn take_bodies(&mut self, old: &mut OldBodies) {
        std::mem::swap(&mut self.code().order.0, &mut old.0);
        self.0.order.clear();
    }

    #[inline]
    pub fn begin_body(&self) -> NewBody {
        NewBody(self.order.len())
    }

    /// Adds an instruction to the body that is being written.
    #[inline]
    pub fn emit(&mut self, inst: Inst) -> Value {
        let value = self.add(inst);
        self.list(value);
        value
    }

    /// The same for one that exists.
    #[inline]
    pub fn list(&mut self, value: Value) {
        self.0.order.push(value);
    }

    /// The same for those at some positions of a block.
    #[inline]
    pub fn list_from(&mut self, block: Block, positions: Range<usize>) {
        let start = self[block].insts.start as usize;
        self.0.order.extend_from_within(start + positions.start..start + positions.end);
    }

    /// Takes a recent instruction out of the body that is being written.
    pub fn unlist(&mut self, value: Value) {
        if let Some(position) = self.order.iter().rposition(|&other| other == value) {
            self.code().order.0.remove(position);
        }
    }

    #[inline]
    pub fn end_body(&mut self, block: Block, body: NewBody) {
        self.code().block_mut(block).insts = Span::new(body.0, self.order.len());
    }

    /// Puts `values` before the instruction at `position`.
    pub fn insert(&mut self, block: Block, position: usize, values: &[Value]) {
        let (body, length) = (self.begin_body(), self.body(block).len());
        self.list_from(block, 0..position);
        self.0.order.extend_from_slice(values);
        self.list_from(block, position..length);
        self.end_body(block, body);
    }

    /// Puts `values` just before the block's terminator.
    pub fn append(&mut self, block: Block, values: &[Value]) {
        self.insert(block, self.body(block).len() - 1, values);
    }

    /// Drops the instructions that `keep` refuses, and says whether there were any.
    #[inline]
    pub fn retain(&mut self, block: Block, mut keep: impl FnMut(&Inst, Value) -> bool) -> bool {
        let (body, Func { order, insts, .. }) = (self[block].insts.range(), &mut self.0);
        let mut end = body.start;
        for at in body.clone() {
            let value = order[at];
            order.0[end] = value;
            end += usize::from(keep(&insts[value.index()], value));
        }
        if end < body.end {
            self.code().block_mut(block).insts = Span::new(body.start, end);
        }
        end < body.end
    }

    pub fn exchange(&mut self, block: Block, first: usize, second: usize) {
        let body = self[block].insts.range();
        self.code().order.0[body].swap(first, second);
    }

    /// Gives the block these instructions, which are no more than it has.
    #[inline]
    pub fn reorder(&mut self, block: Block, values: impl IntoIterator<Item = Value>) {
        let body = self[block].insts.range();
        let places = self.code().order.0[body].iter_mut();
        self.0.block_mut(block).insts.len =
            places.zip(values).map(|(place, value)| *place = value).count() as u32;
    }

    /// Rewrites every use in `blocks` past aliases, and drops the aliases from their bodies.
    pub fn resolve_aliases(&mut self, blocks: &[Block]) {
        self.code();
        for &block in blocks {
            let range = self[block].insts.range();
            let mut kept = range.start;
            for at in range.clone() {
                let value = self.order[at];
                if self[value].op != Op::Alias {
                    self.skip_one_alias(value);
                    self.0.order.0[kept] = value;
                    kept += 1;
                }
            }
            self.0.block_mut(block).insts = Span::new(range.start, kept);
            self.resolve_arguments(block);
        }
    }

    /// Does what `resolve_operands` does, and is faster where many operands are aliases but few are chains of them.
    #[inline]
    fn skip_one_alias(&mut self, value: Value) {
        let inst = self[value];
        if inst.op.has_list() {
            return self.resolve_operands(value);
        }
        let (mut fields, mut is_done) = (inst.args, true);
        for (field, operand) in fields.iter_mut().zip(inst.operands_or(value)) {
            let Inst { op, args: [target, ..], .. } = self[operand];
            is_done &= self[select_unpredictable(op == Op::Alias, target, value)].op != Op::Alias;
            *field = select_unpredictable(op == Op::Alias, target, *field);
        }
        self.0.inst_mut(value).args = fields;
        if !is_done {
            self.resolve_operands(value);
        }
    }

    /// Rewrites the arguments of the block's edges past aliases.
    #[inline]
    pub fn resolve_arguments(&mut self, block: Block) {
        for edge in self.edge_ids(block) {
            self.resolve_list(self[edge].args);
        }
    }

    /// Gives each operand and argument of `block` the value that `rename` says.
    #[inline]
    pub fn rename_uses(&mut self, block: Block, mut rename: impl FnMut(&mut Editor, Value) -> Value) {
        self.code();
        for at in self[block].insts.range() {
            let user = self.order[at];
            for nth in 0..self.operands(user).len() {
                let operand = self.operands(user)[nth];
                self.operands_mut(user)[nth] = rename(self, operand);
            }
        }
        for edge in self.edge_ids(block) {
            for at in self[edge].args.range() {
                let arg = self.lists[at];
                self.0.lists.0[at] = rename(self, arg);
            }
        }
    }
}
