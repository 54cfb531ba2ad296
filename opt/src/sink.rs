//! Sink: moves a computation down into the side of a branch that alone uses it.
//!
//! Never into a loop. Since the operands then live longer, one with several of them, or a load,
//! moves only to a direct successor. Goes backward, so that operands follow their users.
//!
//! Within a block of a loop it puts off an increment to the end, as in `*p++`, so that the old
//! value is dead by then and the two can share a register.

use ir::{Block, Func, Kind, Op, Span, Value, refill};

use crate::graph::Graph;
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
    put_off: Vec<Value>,
}

pub fn sink(func: &mut Func, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, sink: scratch, .. } = optimizer;
    graph.need_loops(func);
    refill(&mut scratch.targets, func.insts.len(), Block::NONE);
    refill(&mut scratch.needed_in, if graph.cfg.has_cycle() { func.insts.len() } else { 0 }, Block::NONE);
    refill(&mut scratch.firsts, func.blocks.len(), Value::NONE);
    scratch.nexts.resize(scratch.nexts.len().max(func.insts.len()), Value::NONE);
    let mut changed = false;
    for &block in graph.cfg.order.iter().rev() {
        changed |= scratch.sink_from(func, graph, block);
    }
    for &block in graph.cfg.order.iter().filter(|block| scratch.firsts[block.index()] != Value::NONE) {
        let (start, mut value) = (func.order.len(), scratch.firsts[block.index()]);
        while value != Value::NONE {
            func.order.push(value);
            value = scratch.nexts[value.index()];
        }
        func.order.extend_from_within(func.blocks[block.index()].insts.range());
        func[block].insts = Span::new(start, func.order.len());
    }
    for &block in graph.cfg.order.iter().filter(|&&block| graph.loops.depth(block) > 0) {
        scratch.put_off_increments(func, block);
    }
    changed
}

impl Scratch {
    /// The comparison that the block branches on goes along, since it may use an increment.
    fn put_off_increments(&mut self, func: &mut Func, block: Block) {
        let (body, terminator) = (func[block].insts.range(), func.terminator(block));
        let mut end = body.end - 1;
        self.put_off.clear();
        for at in (body.start..body.end - 1).rev() {
            let value = func.order[at];
            let [from, step, _] = func[value].args;
            let can_wait = match func[value].op {
                Op::Add => func[from].op == Op::Param && func[step].op == Op::Const,
                op => op == Op::Cmp && func.operands(terminator) == [value],
            };
            if can_wait && self.needed_in[value.index()] != block {
                self.put_off.push(value);
            } else {
                func.operands(value).iter().for_each(|operand| self.needed_in[operand.index()] = block);
                end -= 1;
                func.order[end] = value;
            }
        }
        func.order.copy_within(end..body.end - 1, body.start);
        let places = func.order[body.start..body.end - 1].iter_mut().rev();
        places.zip(&self.put_off).for_each(|(place, &value)| *place = value);
    }

    fn sink_from(&mut self, func: &mut Func, graph: &Graph, block: Block) -> bool {
        for edge in func.out_edges(block) {
            self.note_uses(func, graph, func.args(edge), block);
        }
        let body = func[block].insts.range();
        let (mut start, mut is_memory_final) = (body.end, true);
        for at in body.clone().rev() {
            let value = func.order[at];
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
                start -= 1;
                func.order[start] = value;
            } else {
                self.nexts[value.index()] = std::mem::replace(&mut self.firsts[home.index()], value);
            }
        }
        func[block].insts = Span::new(start, body.end);
        start != body.start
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
    let is_carried = |&operand: &Value| func[operand].op == Op::Param && func[operand].args[0].0 == header.0;
    graph.loops.innermost(target) != header && func.operands(value).iter().any(is_carried)
}
