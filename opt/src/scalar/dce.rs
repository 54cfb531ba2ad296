//! Dead code: keep what an effect needs and drop the rest, block parameters included.
//!
//! Liveness spreads from effects to their inputs, so a loop counter that only feeds itself dies
//! too. A load from the heap may trap, which makes it an effect.
//!
//! One backward sweep meets each use before its definition, but for the arguments of back edges. A list of work then
//! follows those. Leaves the graph alone, and counts uses on the way. Linear in operands.

use ir::{Block, Cfg, Editor, Func, Op, Value, refill};

use crate::pipeline::{Context, Optimizer};

#[derive(Default)]
pub struct Scratch {
    /// Each stands for one use that is yet to be counted.
    work: Vec<Value>,
    /// Each parameter's position in its block.
    positions: Vec<u32>,
    /// The blocks in which the sweep found something unused.
    suspects: Vec<Block>,
}

pub fn dce(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, dce: scratch, .. } = optimizer;
    graph.need_cfg(func);
    let (cfg, uses) = (&graph.cfg, &mut graph.uses);
    refill(uses, func.insts.len(), 0);
    ir::lengthen(&mut scratch.positions, func.insts.len(), 0);
    for &block in cfg.order.iter().rev() {
        let needs_body = sweep_body(func, block, uses);
        if !(scratch.sweep_params(func, cfg, block, uses) && needs_body) {
            scratch.suspects.push(block);
        }
    }
    scratch.follow_back_edges(func, cfg, uses);
    let (is_used, mut changed) = (|value: Value| uses[value.index()] > 0, false);
    for block in scratch.suspects.drain(..) {
        changed |= func.retain(block, |inst, value| is_used(value) | inst.has_effect());
        if block != Block::ENTRY && !func.params(block).iter().all(|&param| is_used(param)) {
            func.retain_params(cfg, block, |_, param| is_used(param));
            changed = true;
        }
    }
    graph.uses_counted(func);
    changed
}

/// Counts the operands of the instructions that are needed so far, and says whether all are.
#[inline]
fn sweep_body(func: &Func, block: Block, uses: &mut [u32]) -> bool {
    let mut needs_all = true;
    for &value in func.body(block).iter().rev() {
        let is_needed = (uses[value.index()] > 0) | func[value].has_effect();
        func.count_operands(value, is_needed.into(), uses);
        needs_all &= is_needed;
    }
    needs_all
}

impl Scratch {
    /// The same for the arguments of the block's parameters.
    #[inline]
    fn sweep_params(&mut self, func: &Func, cfg: &Cfg, block: Block, uses: &mut [u32]) -> bool {
        let mut needs_all = true;
        for (nth, param) in func.params(block).iter().enumerate() {
            if uses[param.index()] == 0 {
                (self.positions[param.index()], needs_all) = (nth as u32, false);
                continue;
            }
            for pred in cfg.preds(block) {
                let arg = func.args(&func[pred.edge])[nth];
                if cfg.is_back_edge(pred.block, block) {
                    self.work.push(arg);
                } else {
                    uses[arg.index()] += 1;
                }
            }
        }
        needs_all
    }

    fn follow_back_edges(&mut self, func: &Func, cfg: &Cfg, uses: &mut [u32]) {
        while let Some(value) = self.work.pop() {
            uses[value.index()] += 1;
            if uses[value.index()] > 1 || func[value].has_effect() {
                continue;
            }
            if func[value].op == Op::Param {
                let nth = self.positions[value.index()] as usize;
                self.work
                    .extend(cfg.preds(func[value].block()).iter().map(|it| func.args(&func[it.edge])[nth]));
            } else {
                self.work.extend(func.operands(value));
            }
        }
    }
}
