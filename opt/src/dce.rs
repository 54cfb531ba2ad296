//! Dead code: keep what an effect needs and drop the rest, block parameters included.
//!
//! Liveness spreads from effects to their inputs, so a loop counter that only feeds itself dies
//! too. A load from the heap may trap, which makes it an effect.
//!
//! Leaves the graph alone, and counts uses on the way. Linear in operands.

use ir::{Block, Func, Op, Value, refill};

use crate::graph::{retain, retain_params};
use crate::pipeline::{Context, Optimizer};

#[derive(Default)]
pub struct Scratch {
    work: Vec<Value>,
    /// Each parameter's position in its block.
    positions: Vec<u32>,
}

pub fn dce(func: &mut Func, _: &Context, optimizer: &mut Optimizer) -> bool {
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
            for pred in cfg.preds(Block(func[value].args[0].0)) {
                count(func.args(&func[pred.edge])[positions[value.index()] as usize], work);
            }
        } else {
            func.operands(value).iter().for_each(|&operand| count(operand, work));
        }
    }
    let (is_used, mut changed) = (|value: Value| uses[value.index()] > 0, false);
    let insts = std::mem::take(&mut func.insts);
    for &block in &cfg.order {
        let before = func[block].insts.len;
        retain(func, block, |value| is_used(value) || insts[value.index()].has_effect());
        changed |= func[block].insts.len != before;
        if block != Block::ENTRY && !func.params(block).iter().all(|&param| is_used(param)) {
            retain_params(func, cfg, block, |_, param| is_used(param));
            changed = true;
        }
    }
    func.insts = insts;
    graph.uses_counted();
    changed
}
