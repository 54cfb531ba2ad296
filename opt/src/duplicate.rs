//! Copies blocks within a function, and then restores SSA form.
//!
//! A value of a copied block has several definitions afterward. `repair` treats each such value as
//! a variable, and gives every use outside its block the definition that reaches it.

use ir::{Block, Editor, Ssa, Twins, Value, Var, refill};

use crate::analysis::graph::Graph;
use crate::pipeline::Context;

#[derive(Clone, Copy)]
struct Original {
    /// The value's block, if it was copied.
    home: Block,
    var: Var,
}

#[derive(Default)]
pub struct Duplicator {
    originals: Vec<Original>,
    /// Each original, a block that copies it, and the copy.
    copies: Vec<(Value, Block, Value)>,
    twins: Twins,
    ssa: Ssa,
}

impl Duplicator {
    pub fn start(&mut self) {
        self.originals.clear();
        self.copies.clear();
        self.twins.forget();
    }

    /// Copies made after this no longer refer to the copies made before.
    pub fn next_group(&mut self) {
        self.twins.forget();
    }

    /// Copies a block that is not itself a copy. The new edges lead where the old ones do. Within a
    /// group, copy dominators first.
    pub fn copy(&mut self, func: &mut Editor, block: Block) -> Block {
        if self.originals.is_empty() {
            refill(&mut self.originals, func.insts.len(), Original { home: Block::NONE, var: Var::NONE });
        }
        let twin = func.copy_block(block, &mut self.twins);
        for &value in func.params(block).iter().chain(func.body(block)) {
            self.originals[value.index()].home = block;
            self.copies.push((value, twin, self.twins.of(value)));
        }
        twin
    }

    /// Call it once the edges are as they should be. Says whether anything was copied.
    pub fn repair(&mut self, func: &mut Editor, context: &Context, graph: &mut Graph) -> bool {
        if self.copies.is_empty() {
            return false;
        }
        graph.need_cfg(func);
        self.ssa.reset();
        for &block in &graph.cfg.order {
            func.rename_uses(block, |func, value| self.reaching(func, value, block));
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
    fn reaching(&mut self, func: &mut Editor, value: Value, block: Block) -> Value {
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
