//! Turns reads and writes of variables into SSA values and block parameters.
//!
//! A client records the last write of a variable in each block, and a placeholder for each read
//! that its block has not written first. Once the graph is whole, `resolve` finds the iterated
//! dominance frontier of each variable's writes, and adds a parameter there only if a read needs
//! it. So blocks need no sealing, and any graph will do. A variable starts as zero.
//!
//! The work, and the number of arguments, can be variables times blocks. So it has a budget that is
//! linear in the function, and the variables that are left when that runs out live in memory.

mod memory;

use crate::{Block, Cfg, Editor, Func, Inst, Type, Value, refill};

crate::index_type! {
    /// A variable that may be assigned many times.
    Var
}

const END: u32 = u32::MAX;
/// The budget, in blocks and edges looked at. The largest functions of real programs take under a third of it.
const BASE_STEPS: usize = 1 << 20;
const STEPS_PER_INSTRUCTION: usize = 32;

/// A read or write, in a list that runs from a variable's newest to its oldest.
#[derive(Clone, Copy)]
struct Access {
    block: Block,
    value: Value,
    next: u32,
}

#[derive(Clone, Copy)]
struct Variable {
    ty: Type,
    reads: u32,
    writes: u32,
}

/// What is known of one block. Each fact holds only for the variable that stamps it.
#[derive(Clone, Copy)]
struct Facts {
    merges: Var,
    writes: Var,
    written: Value,
    knows_entry: Var,
    at_entry: Value,
    /// The block's dominance frontier, as a list in `Ssa::frontiers`.
    frontier: u32,
    /// The header of a loop that dominates the block and is in its frontier, if one is known.
    header: Block,
}

#[derive(Clone, Copy)]
struct NewParam {
    block: Block,
    value: Value,
    /// Where its arguments start in `Ssa::inputs`, one for each predecessor.
    inputs: u32,
}

#[derive(Default)]
pub struct Ssa {
    variables: Vec<Variable>,
    accesses: Vec<Access>,
    facts: Vec<Facts>,
    frontiers: Vec<(Block, u32)>,
    params: Vec<NewParam>,
    inputs: Vec<Value>,
    work: Vec<Block>,
    /// The rank of the first block that writes or merges the current variable. Before it, that is zero.
    first_rank: u32,
    steps: usize,
    budget: usize,
}

impl Ssa {
    pub fn reset(&mut self) {
        self.variables.clear();
        self.accesses.clear();
    }

    pub fn declare(&mut self, ty: Type) -> Var {
        self.variables.push(Variable { ty, reads: END, writes: END });
        Var::new(self.variables.len() - 1)
    }

    /// A placeholder for the value that `var` has on entry to `block`.
    #[inline]
    pub fn read_at_entry(&mut self, func: &mut Editor, var: Var, block: Block) -> Value {
        let variable = &mut self.variables[var.index()];
        let value = func.add(Inst::param(variable.ty, Block::NONE));
        let next = std::mem::replace(&mut variable.reads, self.accesses.len() as u32);
        self.accesses.push(Access { block, value, next });
        value
    }

    /// Says that `var` leaves `block` as `value`, unless a later call says otherwise.
    #[inline]
    pub fn write(&mut self, var: Var, block: Block, value: Value) {
        let variable = &mut self.variables[var.index()];
        let next = std::mem::replace(&mut variable.writes, self.accesses.len() as u32);
        self.accesses.push(Access { block, value, next });
    }

    /// Replaces every placeholder, and resolves all aliases. `cfg` must be up to date.
    pub fn resolve(&mut self, func: &mut Editor, cfg: &mut Cfg, pointer: Type) {
        self.answer(func, cfg, pointer);
        func.resolve_aliases(&cfg.order);
    }

    /// Makes each placeholder an alias, which the caller must resolve where it is used.
    pub fn answer(&mut self, func: &mut Editor, cfg: &mut Cfg, pointer: Type) {
        cfg.compute_dominators();
        self.steps = 0;
        self.budget = func.insts.len().saturating_mul(STEPS_PER_INSTRUCTION).saturating_add(BASE_STEPS);
        self.find_frontiers(func, cfg);
        self.params.clear();
        self.inputs.clear();
        for var in (0..self.variables.len()).map(Var::new) {
            if !self.is_read(var) {
                continue;
            }
            if self.steps >= self.budget {
                self.keep_in_memory(func, cfg, var, pointer);
                break;
            }
            self.mark_merges(cfg, var);
            self.answer_reads(func, cfg, var);
        }
        self.attach_params(func, cfg);
    }

    #[inline]
    fn is_read(&self, var: Var) -> bool {
        self.variables[var.index()].reads != END
    }

    /// The reads or writes from number `newest` on.
    fn list(&self, newest: u32) -> impl Iterator<Item = Access> {
        let access = |at: u32| self.accesses.get(at as usize).copied();
        std::iter::successors(access(newest), move |last| access(last.next))
    }

    /// Leaves them incomplete if the budget runs out.
    fn find_frontiers(&mut self, func: &Func, cfg: &Cfg) {
        let (none, value) = (Var::NONE, Value::NONE);
        let blank = Facts {
            merges: none,
            writes: none,
            written: value,
            knows_entry: none,
            at_entry: value,
            frontier: END,
            header: Block::NONE,
        };
        refill(&mut self.facts, func.blocks.len(), blank);
        self.frontiers.clear();
        let merges = cfg.order.iter().copied().filter(|&block| cfg.preds(block).len() > 1);
        for merge in merges.clone() {
            for pred in cfg.preds(merge).iter().rev().filter(|pred| !cfg.is_back_edge(pred.block, merge)) {
                self.climb_from_forward_edge(cfg, pred.block, merge);
            }
        }
        for merge in merges.rev().take_while(|_| cfg.has_cycle()) {
            for pred in cfg.preds(merge).iter().filter(|pred| cfg.is_back_edge(pred.block, merge)) {
                self.climb_from_back_edge(cfg, pred.block, merge);
            }
        }
    }

    /// Stops at a block that reaches `merge` through the merge before it, as all above it then do.
    /// That keeps a ladder of exits linear, where each falls into the next.
    fn climb_from_forward_edge(&mut self, cfg: &Cfg, mut block: Block, merge: Block) {
        let top = cfg.idom(merge);
        while block != top && self.steps < self.budget {
            let newest = self.newest_in_frontier(block);
            if newest.is_some_and(|it| it == merge || self.newest_in_frontier(it) == Some(merge)) {
                return;
            }
            self.add_to_frontier(block, merge);
            block = cfg.idom(block);
        }
    }

    fn climb_from_back_edge(&mut self, cfg: &Cfg, mut block: Block, merge: Block) {
        let (top, closes_loop) = (cfg.idom(merge), cfg.dominates(merge, block));
        while block != top && self.steps < self.budget {
            block = self.outermost_header(block);
            if self.newest_in_frontier(block) == Some(merge) {
                return;
            }
            self.add_to_frontier(block, merge);
            if closes_loop && block != merge {
                self.facts[block.index()].header = merge;
            }
            block = cfg.idom(block);
        }
    }

    fn newest_in_frontier(&self, block: Block) -> Option<Block> {
        self.frontiers.get(self.facts[block.index()].frontier as usize).map(|entry| entry.0)
    }

    fn add_to_frontier(&mut self, block: Block, merge: Block) {
        let next = std::mem::replace(&mut self.facts[block.index()].frontier, self.frontiers.len() as u32);
        self.frontiers.push((merge, next));
        self.steps += 1;
    }

    /// A block that has a loop's header in its frontier reaches that header's frontier anyway when
    /// frontiers are iterated. Listing it there alone keeps deeply nested loops linear.
    fn outermost_header(&mut self, mut block: Block) -> Block {
        loop {
            let header = self.facts[block.index()].header;
            if header == Block::NONE {
                return block;
            }
            let further = self.facts[header.index()].header;
            if further != Block::NONE {
                self.facts[block.index()].header = further;
            }
            block = header;
        }
    }

    fn mark_merges(&mut self, cfg: &Cfg, var: Var) {
        let mut at = self.variables[var.index()].writes;
        while at != END {
            let Access { block, value, next } = self.accesses[at as usize];
            let facts = &mut self.facts[block.index()];
            if facts.writes != var && cfg.is_reachable(block) {
                (facts.writes, facts.written) = (var, value);
                self.work.push(block);
            }
            at = next;
        }
        self.first_rank = u32::MAX;
        while let Some(block) = self.work.pop() {
            self.first_rank = self.first_rank.min(cfg.rank(block));
            let mut at = self.facts[block.index()].frontier;
            while at != END {
                let (merge, next) = self.frontiers[at as usize];
                let facts = &mut self.facts[merge.index()];
                if std::mem::replace(&mut facts.merges, var) != var && facts.writes != var {
                    self.work.push(merge);
                }
                self.steps += 1;
                at = next;
            }
        }
    }

    fn answer_reads(&mut self, func: &mut Editor, cfg: &Cfg, var: Var) {
        let mut unfilled = self.params.len();
        let mut at = self.variables[var.index()].reads;
        while at != END {
            let Access { block, value, next } = self.accesses[at as usize];
            if cfg.is_reachable(block) {
                let found = self.value_at_entry(func, cfg, var, block);
                func.replace(value, found);
            }
            at = next;
        }
        while unfilled < self.params.len() {
            self.params[unfilled].inputs = self.inputs.len() as u32;
            for pred in cfg.preds(self.params[unfilled].block) {
                let facts = self.facts[pred.block.index()];
                let input = if facts.writes == var {
                    facts.written
                } else {
                    self.value_at_entry(func, cfg, var, pred.block)
                };
                self.inputs.push(input);
                self.steps += 1;
            }
            unfilled += 1;
        }
    }

    /// Climbs the dominator tree to the nearest write or merge, and remembers the answer on the way.
    fn value_at_entry(&mut self, func: &mut Editor, cfg: &Cfg, var: Var, mut block: Block) -> Value {
        let ty = self.variables[var.index()].ty;
        let value = loop {
            let facts = self.facts[block.index()];
            if facts.knows_entry == var {
                break facts.at_entry;
            }
            self.work.push(block);
            if facts.merges == var {
                let value = func.add(Inst::param(ty, block));
                self.params.push(NewParam { block, value, inputs: 0 });
                break value;
            }
            if cfg.rank(block) <= self.first_rank {
                break func.constant(ty, 0);
            }
            block = cfg.idom(block);
            if self.facts[block.index()].writes == var {
                break self.facts[block.index()].written;
            }
        };
        self.steps += self.work.len();
        for block in self.work.drain(..) {
            let facts = &mut self.facts[block.index()];
            (facts.knows_entry, facts.at_entry) = (var, value);
        }
        value
    }

    fn attach_params(&mut self, func: &mut Editor, cfg: &Cfg) {
        self.params.sort_unstable_by_key(|param| (param.block, param.value));
        for group in self.params.chunk_by(|a, b| a.block == b.block) {
            let block = group[0].block;
            func.extend_params(block, group.iter().map(|param| param.value));
            for (nth, pred) in cfg.preds(block).iter().enumerate() {
                func.extend_args(
                    pred.edge,
                    group.iter().map(|param| self.inputs[param.inputs as usize + nth]),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Builder, Cfg, Decls, Hint, Linkage, Param, Signature, Ssa, SymbolKind, Type};

    #[test]
    fn frontiers_of_a_ladder_of_exits_grow_with_its_length() {
        const RUNGS: usize = 200;
        let (mut decls, mut builder) = (Decls::default(), Builder::default());
        let sym = decls.declare("ladder", SymbolKind::Func, Linkage::Export);
        let sig =
            decls.intern_sig(&Signature { params: vec![Param::Value(Type::I32)], ..Signature::default() });
        builder.start(&decls, sym, sig);
        let exits: Vec<_> = (0..RUNGS).map(|_| builder.new_block()).collect();
        exits.iter().for_each(|&exit| builder.branch_away(builder.param(0), true, exit, Hint::None));
        exits.iter().for_each(|&exit| builder.switch_to(exit));
        builder.ret(&[]);
        let (mut cfg, mut ssa) = (Cfg::default(), Ssa::default());
        cfg.compute(&builder.func);
        ssa.resolve(builder.func.edit(), &mut cfg, Type::I64);
        assert!(ssa.frontiers.len() < 4 * RUNGS, "{} entries", ssa.frontiers.len());
    }
}
