//! Chooses the constants that a loop would like to keep in registers.
//!
//! Liveness makes them live throughout the loop, and the allocator seats them if there is room. Making one anew is
//! always possible, so none is ever stored.

use ir::{Block, Func, Op, Value};

use crate::{Flow, MachineFunc, Reg};

const MAX_PER_LOOP: usize = 12;
/// The least share of its loop's turns in which a constant must be used.
const LEAST_SHARE: f32 = 0.25;

#[derive(Default)]
pub(crate) struct LoopConstants {
    /// Each with its loop's header, in order.
    chosen: Vec<(Block, Value)>,
    /// By header: whether the loop has a call or another loop in it.
    is_unfit: Vec<bool>,
}

impl LoopConstants {
    pub fn choose(&mut self, func: &Func, flow: &Flow, machine: &MachineFunc) {
        self.chosen.clear();
        ir::refill(&mut self.is_unfit, func.blocks.len(), false);
        for &block in flow.cfg.order.iter().filter(|&&block| flow.loops.depth(block) > 0) {
            let (header, outer) = (flow.loops.innermost(block), flow.loops.parent(block));
            if block == header && outer != Block::NONE {
                self.is_unfit[outer.index()] = true;
            }
            let is_busy = flow.frequencies.of(block) >= LEAST_SHARE * flow.frequencies.of(header);
            for at in machine.blocks[block.index()].range() {
                self.is_unfit[header.index()] |= machine.insts[at].clobbers_many();
                let loose =
                    machine.operands(at).iter().filter(|it| is_busy && it.reg == Reg::NONE && !it.tied);
                let constants = loose.map(|it| it.value).filter(|&it| is_worth_holding(func, it));
                self.chosen.extend(constants.map(|constant| (header, constant)));
            }
        }
        self.chosen.retain(|it| !self.is_unfit[it.0.index()]);
        self.chosen.sort_unstable();
        self.chosen.dedup();
    }

    pub fn clear(&mut self) {
        self.chosen.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    pub fn of(&self, header: Block) -> impl Iterator<Item = Value> {
        let own = self.chosen[self.chosen.partition_point(|it| it.0 < header)..].iter();
        own.take(MAX_PER_LOOP).take_while(move |it| it.0 == header).map(|it| it.1)
    }
}

/// A slot's address needs the frame, which the way into the loop may lack.
fn is_worth_holding(func: &Func, value: Value) -> bool {
    matches!(func[value].op, Op::Const | Op::Wide | Op::SymAddr)
}
