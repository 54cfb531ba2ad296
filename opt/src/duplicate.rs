//! Copies blocks within a function, and then restores SSA form.
//!
//! A value of a copied block has several definitions afterward. `repair` treats each such value as
//! a variable, and gives every use outside its block the definition that reaches it.

use std::ops::Range;

use ir::{Block, EdgeId, Editor, Ssa, Twins, Value, Var};

use crate::analysis::graph::Graph;
use crate::analysis::natural::NaturalLoop;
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
    /// The blocks that use a value of another which was copied.
    readers: Vec<Block>,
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
        let twin = func.copy_block(block, &mut self.twins);
        for &value in func.params(block).iter().chain(func.body(block)) {
            self.redefine((value, block), (self.twins.of(value), twin));
        }
        twin
    }

    /// Copies a loop as a group, and gives the numbers of the new blocks. Their edges to the header lead to the old one.
    pub fn copy_loop(&mut self, func: &mut Editor, natural: &NaturalLoop) -> Range<usize> {
        self.next_group();
        let (first_block, first_edge) = (func.blocks.len(), func.edges.len());
        natural.blocks.iter().for_each(|&block| _ = self.copy(func, block));
        for edge in (first_edge..func.edges.len()).map(EdgeId::new) {
            if let Some(nth) = natural.blocks[1..].iter().position(|&block| block == func[edge].to) {
                func.redirect(edge, Block::new(first_block + 1 + nth));
            }
        }
        first_block..func.blocks.len()
    }

    /// Says that a value of one block has another definition in a new one, which does not use the value itself.
    pub fn redefine(&mut self, (value, home): (Value, Block), (copy, block): (Value, Block)) {
        let length = self.originals.len().max(value.index() + 1);
        self.originals.resize(length, Original { home: Block::NONE, var: Var::NONE });
        self.originals[value.index()].home = home;
        self.copies.push((value, block, copy));
    }

    /// Call it once the edges are as they should be. Says whether anything was copied.
    pub fn repair(&mut self, func: &mut Editor, context: &Context, graph: &mut Graph) -> bool {
        if self.copies.is_empty() {
            return false;
        }
        graph.need_cfg(func);
        self.ssa.reset();
        self.readers.clear();
        for &block in &graph.cfg.order {
            func.rename_uses(block, |func, value| self.reaching(func, value, block));
        }
        for &(value, twin, copy) in &self.copies {
            let var = self.originals[value.index()].var;
            if var != Var::NONE {
                self.ssa.write(var, twin, copy);
            }
        }
        if !self.readers.is_empty() {
            self.ssa.answer(func, &mut graph.cfg, context.decls.target.pointer());
            self.readers.dedup();
            func.resolve_aliases(&self.readers);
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
                self.readers.push(block);
                self.ssa.read_at_entry(func, original.var, block)
            }
            _ => value,
        }
    }
}
