//! Sink: moves a computation down into the side of a branch that alone uses it.
//!
//! Never into a loop. Since the operands then live longer, one with several of them, or a load,
//! moves only to a direct successor. Goes backward, so that operands follow their users.
//!
//! Within a block of a loop it puts off an increment to the end, as in `*p++`, so that the old
//! value is dead by then and the two can share a register.

use ir::{Block, Editor, Func, Kind, Op, Value, refill};

use crate::analysis::graph::Graph;
use crate::pipeline::{Context, Optimizer};

/// How many dominators are climbed before a value is left where it is.
const MAX_CLIMB: usize = 12;

#[derive(Default)]
pub struct Scratch {
    /// The nearest block that dominates every use of each value.
    targets: Vec<Block>,
    /// For each block, the first value that has moved there, and for each value the next.
    firsts: Vec<Value>,
    nexts: Vec<Value>,
    /// The block before whose end each value was last seen to be needed.
    needed_in: Vec<Block>,
    /// The instructions of one block, last first: those that keep their place, and those that wait.
    staying: Vec<Value>,
    put_off: Vec<Value>,
}

pub fn sink(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, sink: scratch, .. } = optimizer;
    graph.need_loops(func);
    refill(&mut scratch.targets, func.insts.len(), Block::NONE);
    refill(&mut scratch.needed_in, if graph.cfg.has_cycle() { func.insts.len() } else { 0 }, Block::NONE);
    refill(&mut scratch.firsts, func.blocks.len(), Value::NONE);
    ir::lengthen(&mut scratch.nexts, func.insts.len(), Value::NONE);
    let mut changed = false;
    for &block in graph.cfg.order.iter().rev() {
        changed |= scratch.sink_from(func, graph, block);
    }
    for &block in graph.cfg.order.iter().filter(|block| scratch.firsts[block.index()] != Value::NONE) {
        let (body, mut value) = (func.begin_body(), scratch.firsts[block.index()]);
        while value != Value::NONE {
            func.list(value);
            value = scratch.nexts[value.index()];
        }
        func.list_from(block, 0..func.body(block).len());
        func.end_body(block, body);
    }
    for &block in graph.cfg.order.iter().filter(|&&block| graph.loops.depth(block) > 0) {
        scratch.put_off_increments(func, block);
    }
    changed
}

impl Scratch {
    /// The comparison that the block branches on goes along, since it may use an increment.
    fn put_off_increments(&mut self, func: &mut Editor, block: Block) {
        let (&terminator, work) = func.body(block).split_last().expect("a block has a terminator");
        self.staying.clear();
        self.put_off.clear();
        for &value in work.iter().rev() {
            let [from, step, _] = func[value].args;
            let can_wait = match func[value].op {
                Op::Add => func[from].op == Op::Param && func[step].op == Op::Const,
                op => op == Op::Cmp && func.operands(terminator) == [value],
            };
            if can_wait && self.needed_in[value.index()] != block {
                self.put_off.push(value);
            } else {
                func.operands(value).iter().for_each(|operand| self.needed_in[operand.index()] = block);
                self.staying.push(value);
            }
        }
        if !self.put_off.is_empty() {
            let order = self.staying.iter().rev().chain(self.put_off.iter().rev());
            func.reorder(block, order.copied().chain([terminator]));
        }
    }

    fn sink_from(&mut self, func: &mut Editor, graph: &Graph, block: Block) -> bool {
        for edge in func.out_edges(block) {
            self.note_uses(func, graph, func.args(edge), block);
        }
        let mut is_memory_final = true;
        self.staying.clear();
        for &value in func.body(block).iter().rev() {
            let inst = &func[value];
            let can_move = match inst.op.kind() {
                Kind::Pure | Kind::Partial => true,
                Kind::Read => is_memory_final && !inst.has_effect(),
                _ => false,
            };
            is_memory_final &= inst.op.kind() != Kind::Effect;
            let home = if can_move { self.destination(func, graph, value, block) } else { block };
            self.note_uses(func, graph, func.operands(value), home);
            if home == block {
                self.staying.push(value);
            } else {
                self.nexts[value.index()] = std::mem::replace(&mut self.firsts[home.index()], value);
            }
        }
        let changed = self.staying.len() < func.body(block).len();
        if changed {
            func.reorder(block, self.staying.iter().rev().copied());
        }
        changed
    }

    #[inline]
    fn note_uses(&mut self, func: &Func, graph: &Graph, values: &[Value], block: Block) {
        for &value in values {
            let target = &mut self.targets[value.index()];
            if *target == Block::NONE {
                *target = block;
            } else if *target != block && func[value].op.kind() != Kind::Floating {
                let mut dominators = std::iter::successors(Some(*target), |&it| Some(graph.cfg.idom(it)));
                let common = dominators.by_ref().take(MAX_CLIMB).find(|&it| graph.cfg.dominates(it, block));
                *target = common.unwrap_or(Block::ENTRY);
            }
        }
    }

    #[inline]
    fn destination(&self, func: &Func, graph: &Graph, value: Value, home: Block) -> Block {
        let (cfg, loops) = (&graph.cfg, &graph.loops);
        let mut target = self.targets[value.index()];
        if target == home || target == Block::NONE || target == Block::ENTRY {
            return home;
        }
        let variables = func.operands(value).iter().filter(|&&it| !func[it].op.is_constant()).count();
        let may_go_far = variables <= 1 && func[value].op != Op::Load;
        for _ in 0..MAX_CLIMB {
            if let [only] = cfg.preds(target)
                && (may_go_far || only.block == home)
                && (only.block == home || loops.innermost(target) == loops.innermost(home))
                && !is_carried_past(func, graph, value, home, target)
            {
                return target;
            }
            target = cfg.idom(target);
            if target == home {
                break;
            }
        }
        home
    }
}

/// Whether leaving the loop first would keep a loop variable's old value alive beside its new one.
fn is_carried_past(func: &Func, graph: &Graph, value: Value, home: Block, target: Block) -> bool {
    let header = graph.loops.innermost(home);
    let is_carried = |&operand: &Value| func[operand].op == Op::Param && func[operand].block() == header;
    graph.loops.innermost(target) != header && func.operands(value).iter().any(is_carried)
}
