//! Recursion: turns a function's calls of itself into jumps, where it only returns their results,
//! or their sums or products with other values, which then gather in an accumulator.
//!
//! Needs a function with nothing in its frame, since the callee could be using that.

use ir::{Block, CATCHES, Edge, Func, Inst, Op, Param, Span, Value};

use crate::facts::callee;
use crate::graph::{append, close_with_jump, copy_list, copy_params, emit, exit, with_last};
use crate::pipeline::{Context, Optimizer};

#[derive(Clone, Copy)]
struct TailCall {
    call: Value,
    /// An `Add` or `Mul` between the call and the return, and its other operand.
    combined: Option<(Op, Value)>,
}

pub fn recursion(func: &mut Func, context: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    graph.need_cfg(func);
    let order = &graph.cfg.order;
    let mut calls = order.iter().filter_map(|&block| tail_call(func, block)).peekable();
    if calls.peek().is_none() || !has_bare_frame(func, context, order) {
        return false;
    }
    let combination = calls.find_map(|tail| tail.combined).map(|(op, other)| (op, func.ty(other)));
    let head = detach_entry(func);
    let accumulator = combination.map(|(op, ty)| {
        let (param, neutral) = (func.add_param(head, ty), func.constant(ty, (op == Op::Mul).into()));
        let entry = func[Block::ENTRY].edges.start as usize;
        func[head].params = with_last(func, func[head].params, param);
        func.edges[entry].args = with_last(func, func.edges[entry].args, neutral);
        (op, param)
    });
    let blocks = || [head].into_iter().chain(order[1..].iter().copied());
    for block in blocks() {
        if let Some(tail) = tail_call(func, block)
            && tail.combined.is_none_or(|(op, _)| accumulator.is_some_and(|it| it.0 == op))
        {
            jump_back(func, block, tail, head, accumulator.map(|it| it.1));
        }
    }
    if let Some((op, gathered)) = accumulator {
        for block in blocks() {
            if exit(func, block).op == Op::Return {
                let last = func.terminator(block);
                let total = func.add(Inst::binary(op, func.ty(gathered), gathered, func.operands(last)[0]));
                append(func, block, &[total]);
                func.operands_mut(last)[0] = total;
            }
        }
    }
    graph.edges_changed();
    true
}

/// Moves the entry's contents to a new block, to which edges may lead.
fn detach_entry(func: &mut Func) -> Block {
    let head = func.add_block();
    func[head] = func[Block::ENTRY];
    for at in func[head].params.range() {
        let param = func.lists[at];
        func[param].args[0].0 = head.0;
    }
    let params = copy_params(func, head, Block::ENTRY);
    let args = copy_list(func, params);
    close_with_jump(func, Block::ENTRY, func.order.len(), Edge { to: head, args });
    head
}

fn jump_back(func: &mut Func, block: Block, tail: TailCall, head: Block, accumulator: Option<Value>) {
    let [Value(list), Value(len), _] = func[tail.call].args;
    let (start, body) = (func.order.len(), func[block].insts.range());
    func.order.extend_from_within(body.start..body.end - 2 - usize::from(tail.combined.is_some()));
    let mut args = Span { start: list + 1, len: len - 1 };
    if let Some(mut gathered) = accumulator {
        if let Some((op, other)) = tail.combined {
            gathered = emit(func, Inst::binary(op, func.ty(other), gathered, other));
        }
        args = with_last(func, args, gathered);
    }
    close_with_jump(func, block, start, Edge { to: head, args });
}

fn has_bare_frame(func: &Func, context: &Context, blocks: &[Block]) -> bool {
    let sig = &context.decls[func.sig];
    let mut values = blocks.iter().flat_map(|&block| func.body(block));
    context.decls[func.sym].linkage.is_final()
        && !func.attributes.calls_setjmp
        && sig.variadic.is_none()
        && sig.params.iter().all(|param| matches!(param, Param::Value(_)))
        && func.slots.iter().all(|slot| slot.size == 0)
        && !values.any(|&value| matches!(func[value].op, Op::Alloca | Op::FrameAddress | Op::TailCall))
}

fn tail_call(func: &Func, block: Block) -> Option<TailCall> {
    let is_own = |call: Value| {
        func[call].op == Op::Call
            && func[call].aux != CATCHES
            && callee(func, call) == Some(func.sym)
            && func[call].sig() == func.sig
    };
    let (tail, result) = match *func.body(block) {
        [.., call, _] if is_own(call) => (TailCall { call, combined: None }, call),
        [.., call, last, _] if is_own(call) && matches!(func[last].op, Op::Add | Op::Mul) => {
            let [a, b, _] = func[last].args;
            let other = ((a == call) != (b == call)).then_some(if a == call { b } else { a })?;
            (TailCall { call, combined: Some((func[last].op, other)) }, last)
        }
        _ => return None,
    };
    returns(func, block, result).then_some(tail)
}

/// Whether `block` returns just `result`, if anything, at once or after one jump.
fn returns(func: &Func, block: Block, result: Value) -> bool {
    let (last, result) = match func.out_edges(block) {
        [edge] if func.body(edge.to).len() == 1 && func.args(edge) == [result] => {
            (func.terminator(edge.to), func.params(edge.to)[0])
        }
        _ => (func.terminator(block), result),
    };
    let is_void = func.ty(result) == ir::Type::Void;
    func[last].op == Op::Return && (is_void || func.operands(last) == [result])
}
