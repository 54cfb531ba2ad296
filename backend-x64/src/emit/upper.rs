//! Clears the upper halves of the vector registers before other code runs, which would be slow while they are in use.

use codegen::Plan;
use ir::{Block, Feature, Op, Type};

use super::Emitter;
use crate::X64;

/// Notes for each block whether the upper halves may be in use in it. Leaves `used` empty if they never are.
pub(super) fn trace(plan: &Plan<X64>, used: &mut Vec<bool>) {
    let func = plan.func;
    used.clear();
    if !plan.options.cpu.has(ir::Arch::X86_64, Feature::WideVectors)
        || !func.insts.iter().any(|inst| inst.ty == Type::V256)
    {
        return;
    }
    used.resize(func.blocks.len(), false);
    let is_wide = |&block: &Block| {
        let mut any = false;
        func.for_each_use(block, |value| any |= func.ty(value) == Type::V256);
        any
    };
    let mut work: Vec<Block> = plan.flow.cfg.order.iter().copied().filter(is_wide).collect();
    work.iter().for_each(|block| used[block.index()] = true);
    while let Some(block) = work.pop() {
        for edge in func.out_edges(block) {
            let calls = func.body(edge.to).iter().any(|&value| func[value].op == Op::Call);
            if !std::mem::replace(&mut used[edge.to.index()], true) && !calls {
                work.push(edge.to);
            }
        }
    }
}

impl Emitter<'_> {
    /// Stands before a call or a return, when no register holds a `V256`.
    pub(super) fn clear_upper_halves(&mut self) {
        const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
        if self.is_upper_used {
            self.code().raw(&VZEROUPPER);
        }
    }
}
