//! Copies blocks within a function, and then restores SSA form.
//!
//! A value of a copied block has several definitions afterward. `repair` treats each such value as
//! a variable, and gives every use outside its block the definition that reaches it.

use ir::{Block, Edge, Func, Span, Ssa, Value, Var, refill};

use crate::graph::{Graph, copy_list, copy_params};
use crate::pipeline::Context;

#[derive(Clone, Copy)]
struct Original {
    /// The value's block, if it was copied.
    home: Block,
    /// Its copy in the current group.
    copy: Value,
    group: u32,
    var: Var,
}

#[derive(Default)]
pub struct Duplicator {
    originals: Vec<Original>,
    /// Each original, a block that copies it, and the copy.
    copies: Vec<(Value, Block, Value)>,
    group: u32,
    ssa: Ssa,
}

impl Duplicator {
    pub fn start(&mut self) {
        self.originals.clear();
        self.copies.clear();
        self.group = 1;
    }

    /// Copies made after this no longer refer to the copies made before.
    pub fn next_group(&mut self) {
        self.group += 1;
    }

    /// Copies a block that is not itself a copy. The new edges lead where the old ones do. Within a
    /// group, copy dominators first.
    pub fn copy(&mut self, func: &mut Func, block: Block) -> Block {
        if self.originals.is_empty() {
            let blank = Original { home: Block::NONE, copy: Value::NONE, group: 0, var: Var::NONE };
            refill(&mut self.originals, func.insts.len(), blank);
        }
        let (twin, old) = (func.add_block(), func[block]);
        let params = copy_params(func, block, twin);
        for (param, copy) in old.params.range().zip(params.range()) {
            self.note(func.lists[param], block, func.lists[copy], twin);
        }
        let start = func.order.len();
        for at in old.insts.range() {
            let value = func.order[at];
            let mut inst = func[value];
            if inst.op.has_list() {
                inst.args[0].0 = copy_list(func, Span { start: inst.args[0].0, len: inst.args[1].0 }).start;
            }
            let copy = func.add(inst);
            self.rename(func.operands_mut(copy));
            func.order.push(copy);
            self.note(value, block, copy, twin);
        }
        let first_edge = func.edges.len();
        for edge in func.edge_ids(block) {
            let args = copy_list(func, func[edge].args);
            self.rename(&mut func.lists[args.range()]);
            func.edges.push(Edge { to: func[edge].to, args });
        }
        func[twin].insts = Span::new(start, func.order.len());
        func[twin].edges = Span::new(first_edge, func.edges.len());
        func[twin].cold = old.cold;
        twin
    }

    fn note(&mut self, value: Value, home: Block, copy: Value, twin: Block) {
        self.originals[value.index()] = Original { home, copy, group: self.group, var: Var::NONE };
        self.copies.push((value, twin, copy));
    }

    fn rename(&self, values: &mut [Value]) {
        for value in values {
            if let Some(original) = self.originals.get(value.index()).filter(|it| it.group == self.group) {
                *value = original.copy;
            }
        }
    }

    /// Call it once the edges are as they should be. Says whether anything was copied.
    pub fn repair(&mut self, func: &mut Func, context: &Context, graph: &mut Graph) -> bool {
        if self.copies.is_empty() {
            return false;
        }
        graph.edges_changed();
        graph.need_cfg(func);
        self.ssa.reset();
        for &block in &graph.cfg.order {
            for at in func[block].insts.range() {
                let user = func.order[at];
                for nth in 0..func.operands(user).len() {
                    func.operands_mut(user)[nth] = self.reaching(func, func.operands(user)[nth], block);
                }
            }
            for edge in func.edge_ids(block) {
                for at in func[edge].args.range() {
                    func.lists[at] = self.reaching(func, func.lists[at], block);
                }
            }
        }
        let mut any_read = false;
        for &(value, twin, copy) in &self.copies {
            let var = self.originals[value.index()].var;
            if var != Var::NONE {
                self.ssa.write(var, twin, copy);
                any_read = true;
            }
        }
        if any_read {
            self.ssa.resolve(func, &mut graph.cfg, context.decls.target.pointer());
        }
        true
    }

    #[inline]
    fn reaching(&mut self, func: &mut Func, value: Value, block: Block) -> Value {
        match self.originals.get_mut(value.index()) {
            Some(original) if original.home != Block::NONE && original.home != block => {
                if original.var == Var::NONE {
                    original.var = self.ssa.declare(func.ty(value));
                    self.ssa.write(original.var, original.home, value);
                }
                self.ssa.read_at_entry(func, original.var, block)
            }
            _ => value,
        }
    }
}
