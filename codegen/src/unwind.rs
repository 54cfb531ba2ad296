//! Makes exceptions cost nothing until one is thrown.
//!
//! A catching call's `Threw` and the branch on it become an edge that only the unwinder takes. The unwinder
//! restores the preserved registers from the frames that it leaves, so the handler finds everything as a
//! return would have left it, and the allocator need not know.
//!
//! In a module that unwinds, each lifted function that calls begins its constants with what the runtime's
//! `wasm/unwind/search.c` reads: the registers that it saves, and where each catching call goes on.

use ir::{Block, BlockData, CATCHES, Edge, Func, Hint, Inst, Op, Span, Type, Value};

use crate::RegSet;

/// Ends a block at each catching call, with a `Jump` that has two edges: that of an exception, and then
/// that of a return. No `Threw` remains. Gives whether that took new blocks.
pub(crate) fn fuse_catches(func: &mut Func, blocks: &[Block]) -> bool {
    let (mut uses, count) = (None, func.blocks.len());
    for &block in blocks {
        for at in func[block].insts.range().rev() {
            let inst = &func[func.order[at]];
            if inst.op == Op::Call && inst.aux == CATCHES {
                let uses = uses.get_or_insert_with(|| count_uses(func, blocks));
                fuse(func, block, at, uses);
            }
        }
    }
    func.blocks.len() > count
}

/// Whether `block` ends with a catching call.
#[inline]
pub(crate) fn catches(func: &Func, block: Block) -> bool {
    func[block].edges.len == 2 && func[func.terminator(block)].op == Op::Jump
}

/// One bit for each of the `preserved` registers in turn, which is set if it is among the `saved`.
pub(crate) fn saved_mask(saved: RegSet, preserved: RegSet) -> u32 {
    preserved.iter().enumerate().map(|(nth, reg)| u32::from(saved.has(reg)) << nth).sum()
}

/// Counts up to 255.
fn count_uses(func: &Func, blocks: &[Block]) -> Vec<u8> {
    let mut uses = vec![0_u8; func.insts.len()];
    for &block in blocks {
        let operands = func.body(block).iter().flat_map(|&value| func.operands(value));
        for value in operands.chain(func.out_edges(block).iter().flat_map(|edge| func.args(edge))) {
            uses[value.index()] = uses[value.index()].saturating_add(1);
        }
    }
    uses
}

/// Ends `block` with the call at `at` in `func.order`. What follows its projections moves to a new block,
/// unless it is just the branch on `Threw`.
fn fuse(func: &mut Func, block: Block, at: usize, uses: &[u8]) {
    let body = func[block].insts.range();
    let is_projection = |value: &&Value| matches!(func[**value].op, Op::Result | Op::Threw);
    let rest = at + 1 + func.order[at + 1..body.end].iter().take_while(is_projection).count();
    let Some(threw) = (at + 1..rest).find(|&at| func[func.order[at]].op == Op::Threw) else {
        // The jump takes the place of the first instruction that moves.
        let (start, unused) = (func.order.len(), func.add(Inst::nullary(Op::Threw, Type::I32)));
        func.order.extend_from_within(rest..body.end);
        continue_in_new_block(func, block, Span::new(start, func.order.len()), unused);
        return end_with_jump(func, block, rest);
    };
    func.order[threw..rest].rotate_left(1);
    let (threw, next) = (func.order[rest - 1], func[func.order[rest]]);
    if next.op != Op::Branch || next.args[0] != threw || uses[threw.index()] != 1 {
        continue_in_new_block(func, block, Span::new(rest, body.end), threw);
    }
    end_with_jump(func, block, rest - 1);
}

fn end_with_jump(func: &mut Func, block: Block, at: usize) {
    func.order[at] = func.add(Inst::nullary(Op::Jump, Type::Void).with_aux(Hint::Unlikely as u16));
    func[block].insts = Span::new(func[block].insts.start as usize, at + 1);
}

/// Gives the instructions `rest` of `block` a block of their own, where `threw` is a parameter.
fn continue_in_new_block(func: &mut Func, block: Block, rest: Span, threw: Value) {
    let next = func.add_block();
    func[threw] = Inst::new(Op::Param, Type::I32, 0, [next.0, 0, 0]);
    func[next] = BlockData { insts: rest, params: func.add_list(&[threw]), ..func[block] };
    let first_edge = func.edges.len();
    for outcome in [1, 0] {
        let outcome = func.constant(Type::I32, outcome);
        let args = func.add_list(&[outcome]);
        func.edges.push(Edge { to: next, args });
    }
    func[block].edges = Span::new(first_edge, func.edges.len());
}
