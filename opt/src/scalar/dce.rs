//! Dead code: keep what an effect needs and drop the rest, block parameters included.
//!
//! Liveness spreads from effects to their inputs, so a loop counter that only feeds itself dies
//! too. A load from the heap may trap, which makes it an effect.
//!
//! Leaves the graph alone, and counts uses on the way. Linear in operands.

use ir::{Block, Editor, Op, Value, refill};

use crate::pipeline::{Context, Optimizer};

#[derive(Default)]
pub struct Scratch {
    work: Vec<Value>,
    /// Each parameter's position in its block.
    positions: Vec<u32>,
}

pub fn dce(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, dce: Scratch { work, positions }, .. } = optimizer;
    graph.need_cfg(func);
    let (cfg, uses) = (&graph.cfg, &mut graph.uses);
    refill(uses, func.insts.len(), 0);
    positions.resize(positions.len().max(func.insts.len()), 0);
    let mut count = |value: Value, work: &mut Vec<Value>| {
        uses[value.index()] += 1;
        if uses[value.index()] == 1 && !func[value].has_effect() && !func[value].op.is_constant() {
            work.push(value);
        }
    };
    for &block in &cfg.order {
        for (position, param) in (0..).zip(func.params(block)) {
            positions[param.index()] = position;
        }
        for &value in func.body(block).iter().filter(|&&value| func[value].has_effect()) {
            func.operands(value).iter().for_each(|&operand| count(operand, work));
        }
    }
    while let Some(value) = work.pop() {
        if func[value].op == Op::Param {
            for pred in cfg.preds(func[value].block()) {
                count(func.args(&func[pred.edge])[positions[value.index()] as usize], work);
            }
        } else {
            func.operands(value).iter().for_each(|&operand| count(operand, work));
        }
    }
    let (is_used, mut changed) = (|value: Value| uses[value.index()] > 0, false);
    for &block in &cfg.order {
        changed |= func.retain(block, |inst, value| is_used(value) || inst.has_effect());
        if block != Block::ENTRY && !func.params(block).iter().all(|&param| is_used(param)) {
            func.retain_params(cfg, block, |_, param| is_used(param));
            changed = true;
        }
    }
    graph.uses_counted(func);
    changed
}
