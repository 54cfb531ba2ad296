//! Makes exceptions cost nothing until one is thrown.
//!
//! A catching call's `Threw` and the branch on it become an edge that only the unwinder takes. The unwinder
//! restores the preserved registers from the frames that it leaves, so the handler finds everything as a
//! return would have left it, and the allocator need not know.
//!
//! In a module that unwinds, each lifted function that calls begins its constants with what the runtime's
//! `wasm/unwind/search.c` reads: the registers that it saves, and where each catching call goes on.

use ir::{Block, Edge, Editor, Func, Hint, Inst, Op, Type, Value};

use crate::RegSet;

/// Ends a block at each catching call, with a `Jump` that has two edges: that of an exception, and then
/// that of a return. No `Threw` remains. Gives whether that took new blocks.
pub(crate) fn fuse_catches(func: &mut Editor, blocks: &[Block]) -> bool {
    let (mut uses, count) = (None, func.blocks.len());
    for &block in blocks {
        for at in (0..func.body(block).len()).rev() {
            if func.call(func.body(block)[at]).is_some_and(|call| call.catches) {
                let uses = uses.get_or_insert_with(|| count_uses(func, blocks));
                fuse(func, block, at, uses);
                func.weigh(block, Hint::Unlikely.weights());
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
        func.for_each_use(block, |value| uses[value.index()] = uses[value.index()].saturating_add(1));
    }
    uses
}

/// Ends `block` with the call at position `at`. What follows its projections moves to a new block, unless it is
/// just the branch on `Threw`.
fn fuse(func: &mut Editor, block: Block, at: usize, uses: &[u8]) {
    let body = func.body(block);
    let is_projection = |value: &&Value| matches!(func[**value].op, Op::Result | Op::Threw);
    let rest = at + 1 + body[at + 1..].iter().take_while(is_projection).count();
    let jump = Inst::nullary(Op::Jump, Type::Void);
    let Some(position) = (at + 1..rest).find(|&at| func[body[at]].op == Op::Threw) else {
        let unused = func.add(Inst::nullary(Op::Threw, Type::I32));
        let edges = continue_in_new_block(func, block, rest, unused);
        // The jump takes the place of the first instruction that moves.
        let (next, moved) = (edges[0].to, func.begin_body());
        func.end_like(next, moved, next);
        return func.end_at(block, rest, jump, Some(&edges));
    };
    let (threw, next) = (body[position], func[body[rest]]);
    func.exchange(block, position, rest - 1);
    let only_branches = next.op == Op::Branch && next.args[0] == threw && uses[threw.index()] == 1;
    let edges = (!only_branches).then(|| continue_in_new_block(func, block, rest, threw));
    func.end_at(block, rest - 1, jump, edges.as_ref().map(|edges| &edges[..]));
}

/// Gives the instructions from position `rest` on a block of their own, where `threw` is a parameter.
fn continue_in_new_block(func: &mut Editor, block: Block, rest: usize, threw: Value) -> [Edge; 2] {
    let next = func.split(block, rest, &[threw]);
    [1, 0].map(|outcome| {
        let outcome = func.constant(Type::I32, outcome);
        func.new_edge(next, &[outcome])
    })
}
