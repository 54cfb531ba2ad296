//! Copies what one function's entry reaches into another function: to inline it, or to leave its garbage behind.

use super::Editor;
use crate::source::{Body, Line};
use crate::{Block, BlockData, Edge, Func, Inst, Op, SlotId, Span, Type, Value, refill};

#[derive(Default)]
pub struct Copier {
    values: Vec<Value>,
    blocks: Vec<Block>,
    slots: Vec<SlotId>,
    /// Blocks in the order in which they are found, so each follows its dominators.
    queue: Vec<Block>,
}

impl Editor {
    /// Replaces the call at `position` in `block` by a copy of `callee`, whose results have these types. Gives the
    /// block that holds what followed the call.
    pub fn inline(
        &mut self,
        block: Block,
        position: usize,
        callee: &Func,
        results: &[Type],
        copier: &mut Copier,
    ) -> Block {
        let (call, is_cold) = (self.body(block)[position], self[block].cold);
        let Span { start, len } = self[call].list();
        let rest = self.continuation(block, position, results);
        let entry = copier.copy(callee, self.graph(), Some(rest));
        copier.note_inlining(callee, &mut self.0, call);
        self.0.blocks.0[entry.index()..].iter_mut().for_each(|copy| copy.cold |= is_cold);
        let edge = Edge::new(entry, Span { start: start + 1, len: len - 1 });
        self.end_at(block, position, Inst::nullary(Op::Jump, Type::Void), Some(&[edge]));
        rest
    }

    /// A block for what follows a call, which with its projections turns into that block's parameters.
    pub(super) fn continuation(&mut self, block: Block, position: usize, results: &[Type]) -> Block {
        let mut params: Vec<Value> =
            results.iter().map(|&ty| self.add(Inst::param(ty, Block::NONE))).collect();
        let (&call, behind) =
            self.body(block)[position..].split_first().expect("the position is that of a call");
        let projections = behind.iter().take_while(|&&value| self[value].op == Op::Result);
        params.first_mut().into_iter().for_each(|first| *first = call);
        let count = projections.map(|&value| params[self[value].result_index()] = value).count();
        // Even without a result, the call must no longer look like one.
        self.set(call, Inst::param(self.ty(call), Block::NONE));
        self.split(block, position + 1 + count, &params)
    }
}

impl Copier {
    /// A copy of the function without its garbage and without spare room, made by way of the storage of `spare`.
    pub fn compact(&mut self, func: &Func, spare: &mut Func) -> Func {
        spare.reset(func.sym, func.sig);
        spare.attributes = func.attributes;
        self.copy(func, spare, None);
        if let Some(old) = &func.source {
            let new = spare.source.insert(Box::new(Body { lines: Vec::new(), ..(**old).clone() }));
            for variable in &mut new.variables {
                variable.slot =
                    variable.slot.map(|slot| self.slots[slot.index()]).filter(|&slot| slot != SlotId::NONE);
            }
            self.copy_lines(old, new, 0);
        }
        spare.version.graph = func.version.graph.wrapping_add(1);
        spare.clone()
    }

    /// Gives the copy of the entry. Returns become jumps to `continuation`, if there is one.
    fn copy(&mut self, from: &Func, to: &mut Func, continuation: Option<Block>) -> Block {
        refill(&mut self.values, from.insts.len(), Value::NONE);
        refill(&mut self.blocks, from.blocks.len(), Block::NONE);
        refill(&mut self.slots, from.slots.len(), SlotId::NONE);
        self.queue.clear();
        let entry = self.block(from, to, Block::ENTRY);
        let mut done = 0;
        while let Some(&block) = self.queue.get(done) {
            self.copy_body(from, to, block, continuation);
            done += 1;
        }
        entry
    }

    /// Follows the `copy` of a callee, and tells a debugger that it stands for `call`.
    fn note_inlining(&self, from: &Func, to: &mut Func, call: Value) {
        if let Some(old) = &from.source {
            let new = to.source.get_or_insert_default();
            let first_scope = new.inline(old, new.line(call).unwrap_or_default());
            self.copy_lines(old, new, first_scope);
        }
    }

    fn copy_lines(&self, from: &Body, to: &mut Body, first_scope: u32) {
        for (&copy, &line) in self.values.iter().zip(&from.lines).filter(|&(&copy, _)| copy != Value::NONE) {
            to.set_line(copy, Line { scope: line.scope + first_scope, ..line });
        }
    }

    fn block(&mut self, from: &Func, to: &mut Func, block: Block) -> Block {
        if self.blocks[block.index()] == Block::NONE {
            let (copy, start) = (to.edit().add_block(), to.lists.len());
            for &param in from.params(block) {
                self.values[param.index()] =
                    to.edit().add(Inst::param(from.ty(param), copy).with_aux(from[param].aux));
                to.lists.push(self.values[param.index()]);
            }
            let params = Span::new(start, to.lists.len());
            *to.block_mut(copy) = BlockData { params, cold: from[block].cold, ..BlockData::default() };
            self.blocks[block.index()] = copy;
            self.queue.push(block);
        }
        self.blocks[block.index()]
    }

    fn copy_body(&mut self, from: &Func, to: &mut Func, block: Block, continuation: Option<Block>) {
        let (start, first_edge) = (to.order.len(), to.edges.len());
        for &value in from.body(block) {
            let inst = match continuation {
                Some(next) if from[value].op == Op::Return => {
                    let args = self.list(from, to, from.operands(value));
                    to.edges.push(Edge::new(next, args));
                    Inst::nullary(Op::Jump, Type::Void)
                }
                _ => self.inst(from, to, value),
            };
            self.values[value.index()] = to.edit().add(inst);
            to.order.push(self.values[value.index()]);
        }
        for edge in from.out_edges(block) {
            let (block, args) = (self.block(from, to, edge.to), self.list(from, to, from.args(edge)));
            to.edges.push(Edge { to: block, args, ..*edge });
        }
        let spans = (Span::new(start, to.order.len()), Span::new(first_edge, to.edges.len()));
        let copy = to.block_mut(self.blocks[block.index()]);
        (copy.insts, copy.edges) = spans;
    }

    #[inline]
    fn inst(&mut self, from: &Func, to: &mut Func, value: Value) -> Inst {
        let mut inst = from[value];
        if inst.op.has_list() {
            inst.args[0].0 = self.list(from, to, from.operands(value)).start;
        } else {
            for (nth, &operand) in from.operands(value).iter().enumerate() {
                inst.args[nth] = self.value(from, to, operand);
            }
        }
        if inst.op == Op::Switch {
            inst.args[1] = Value::new(to.tables.len());
            to.tables.extend_from_slice(from.table(&from[value]));
        } else if inst.op == Op::Asm {
            to.asms.push(from.asms[inst.args[2].index()].clone());
            inst.args[2] = Value::new(to.asms.len() - 1);
        } else if inst.op.is_machine() {
            inst.aux = to.template_number(&from.templates[usize::from(inst.aux)]);
        }
        inst
    }

    fn list(&mut self, from: &Func, to: &mut Func, values: &[Value]) -> Span {
        let start = to.lists.len();
        for &value in values {
            let copy = self.value(from, to, value);
            to.lists.push(copy);
        }
        Span::new(start, to.lists.len())
    }

    /// A value that has no copy yet is a constant.
    #[inline]
    fn value(&mut self, from: &Func, to: &mut Func, value: Value) -> Value {
        if self.values[value.index()] == Value::NONE {
            self.values[value.index()] = self.constant(from, to, from[value]);
        }
        self.values[value.index()]
    }

    fn constant(&mut self, from: &Func, to: &mut Func, mut inst: Inst) -> Value {
        if inst.op == Op::Wide {
            return to.wide_constant(inst.ty, from.wide[inst.args[0].index()]);
        }
        if inst.op == Op::SlotAddr {
            let (slot, copy) = (from[inst.slot()], &mut self.slots[inst.slot().index()]);
            if *copy == SlotId::NONE {
                *copy = to.push_slot(slot);
            }
            inst.args[0].0 = copy.0;
        }
        to.intern(inst)
    }
}
