//! Copies what one function's entry reaches into another function.

use ir::source::{Body, Line};
use ir::{Block, Edge, Func, Inst, Op, SlotId, Span, Type, Value, refill};

#[derive(Default)]
pub struct Copier {
    values: Vec<Value>,
    blocks: Vec<Block>,
    slots: Vec<SlotId>,
    /// Blocks in the order in which they are found, so each follows its dominators.
    queue: Vec<Block>,
}

impl Copier {
    /// Rewrites `func` without its garbage, by way of the storage of `spare`.
    pub fn compact(&mut self, func: &mut Func, spare: &mut Func) {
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
        *func = spare.clone();
    }

    /// Gives the copy of the entry. Returns become jumps to `continuation`, if there is one.
    pub fn copy(&mut self, from: &Func, to: &mut Func, continuation: Option<Block>) -> Block {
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
    pub fn note_inlining(&self, from: &Func, to: &mut Func, call: Value) {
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
            let (copy, start) = (to.add_block(), to.lists.len());
            for &param in from.params(block) {
                self.values[param.index()] = to.add_param(copy, from.ty(param));
                to.lists.push(self.values[param.index()]);
            }
            (to[copy].params, to[copy].cold) = (Span::new(start, to.lists.len()), from[block].cold);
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
                    to.edges.push(Edge { to: next, args });
                    Inst::nullary(Op::Jump, Type::Void)
                }
                _ => self.inst(from, to, value),
            };
            self.values[value.index()] = to.add(inst);
            to.order.push(self.values[value.index()]);
        }
        for edge in from.out_edges(block) {
            let copy = Edge { to: self.block(from, to, edge.to), args: self.list(from, to, from.args(edge)) };
            to.edges.push(copy);
        }
        let copy = &mut to.blocks[self.blocks[block.index()].index()];
        (copy.insts, copy.edges) = (Span::new(start, to.order.len()), Span::new(first_edge, to.edges.len()));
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
