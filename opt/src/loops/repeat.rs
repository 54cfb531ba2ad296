//! Repeat: adds up an address again beside an access in another block of its loop, if that takes no more registers.
//!
//! The back end folds a sum only within a block. Runs last, since `simplify` would share the sums again.

use ir::{Block, Editor, Func, Op, Value};

use crate::analysis::graph::Graph;
use crate::pipeline::{Context, Optimizer};

pub fn repeat(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    if !graph.has_cycle(func) {
        return false;
    }
    graph.need_loops(func);
    // By value, for those that a loop computes.
    let mut homes = vec![Block::NONE; func.insts.len()];
    let (mut changed, mut has_other_use) = (false, vec![false; homes.len()]);
    for &block in graph.cfg.order.iter().filter(|&&block| graph.loops.depth(block) > 0) {
        let others =
            func.body(block).iter().flat_map(|&it| &func.operands(it)[func.access(&func[it]).iter().len()..]);
        let args = func.out_edges(block).iter().flat_map(|edge| func.args(edge));
        others.chain(args).for_each(|value| has_other_use[value.index()] = true);
    }
    for &block in graph.cfg.order.iter().filter(|&&block| graph.loops.depth(block) > 0) {
        func.body(block).iter().for_each(|value| homes[value.index()] = block);
        let site = Site {
            graph,
            homes: &homes,
            has_other_use: &has_other_use,
            block,
            takes_offsets: context.costs().indexes_with_offset,
        };
        if func.body(block).iter().any(|&value| site.gains(func, value)) {
            site.rewrite(func);
            changed = true;
        }
    }
    changed
}

struct Site<'a> {
    graph: &'a Graph,
    homes: &'a [Block],
    /// By value: whether a loop uses it as more than an address.
    has_other_use: &'a [bool],
    block: Block,
    takes_offsets: bool,
}

impl Site<'_> {
    fn is_in_loop(&self, value: Value) -> bool {
        let (home, loops) = (self.homes[value.index()], &self.graph.loops);
        home != Block::NONE && loops.innermost(home) == loops.innermost(self.block)
    }

    fn is_scaled(&self, func: &Func, term: Value) -> bool {
        let count = (func[term].op == Op::Shl).then(|| func.as_const(func[term].args[1])).flatten();
        self.is_in_loop(term) && count.is_some_and(|count| count <= 3)
    }

    /// Whether `value` is fixed in the loop, or is one of its variables.
    fn is_at_hand(&self, func: &Func, value: Value) -> bool {
        let (cfg, header) = (&self.graph.cfg, self.graph.loops.innermost(self.block));
        let home = if func[value].op == Op::Param { func[value].block() } else { self.homes[value.index()] };
        home == Block::NONE || cfg.rank(home) < cfg.rank(header) + u32::from(func[value].op == Op::Param)
    }

    fn gains(&self, func: &Func, value: Value) -> bool {
        let fits = |it: &ir::Access| !it.mem.is_heap() && (self.takes_offsets || it.offset == 0);
        let Some(ir::Access { address, .. }) = func.access(&func[value]).filter(fits) else { return false };
        let part = |term: Value| if self.is_scaled(func, term) { func[term].args[0] } else { term };
        let is_far = |value: Value| self.homes[value.index()] != self.block;
        let terms = || func.operands(address).iter().copied();
        func[address].op == Op::Add
            && self.is_in_loop(address)
            && (is_far(address) || terms().any(|term| self.is_scaled(func, term) && is_far(term)))
            && terms().filter(|&term| !self.is_at_hand(func, part(term))).count()
                <= usize::from(!self.has_other_use[address.index()])
    }

    fn rewrite(&self, func: &mut Editor) {
        let body = func.begin_body();
        for at in 0..func.body(self.block).len() {
            let value = func.body(self.block)[at];
            if self.gains(func, value) {
                let mut sum = func[func[value].args[0]];
                for nth in 0..2 {
                    if self.is_scaled(func, sum.args[nth]) {
                        sum.args[nth] = func.emit(func[sum.args[nth]]);
                    }
                }
                let address = func.emit(sum);
                func.set_operand(value, 0, address);
            }
            func.list(value);
        }
        func.end_body(self.block, body);
    }
}
