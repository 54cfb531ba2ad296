//! Recursion: turns a function's calls of itself into jumps, where it only returns their results,
//! or their sums or products with other values, which then gather in an accumulator.
//!
//! Needs a function with nothing in its frame, since the callee could be using that.

use ir::{Block, Editor, Func, Inst, Op, Param, Value};

use crate::pipeline::{Context, Optimizer};

#[derive(Clone, Copy)]
struct TailCall {
    call: Value,
    /// An `Add` or `Mul` between the call and the return, and its other operand.
    combined: Option<(Op, Value)>,
}

pub fn recursion(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    graph.need_cfg(func);
    let order = &graph.cfg.order;
    let mut calls = order.iter().filter_map(|&block| tail_call(func, block)).peekable();
    if calls.peek().is_none() || !has_bare_frame(func, context, order) {
        return false;
    }
    let combination = calls.find_map(|tail| tail.combined).map(|(op, other)| (op, func.ty(other)));
    let head = func.detach_entry();
    if func.attributes.has_scopes {
        super::scopes::nest(func, 0);
    }
    let accumulator = combination.map(|(op, ty)| {
        let (param, neutral) = (func.push_param(head, ty), func.constant(ty, (op == Op::Mul).into()));
        func.push_arg(func.edge(Block::ENTRY, 0), neutral);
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
            if func.exit(block).op == Op::Return {
                let last = func.terminator(block);
                let total = func.add(Inst::binary(op, func.ty(gathered), gathered, func.operands(last)[0]));
                func.append(block, &[total]);
                func.set_operand(last, 0, total);
            }
        }
    }
    true
}

fn jump_back(func: &mut Editor, block: Block, tail: TailCall, head: Block, accumulator: Option<Value>) {
    let (mut args, body) = (func.operands(tail.call)[1..].to_vec(), func.begin_body());
    func.list_from(block, 0..func.body(block).len() - 2 - usize::from(tail.combined.is_some()));
    args.extend(accumulator.map(|gathered| match tail.combined {
        Some((op, other)) => func.emit(Inst::binary(op, func.ty(other), gathered, other)),
        None => gathered,
    }));
    let edge = func.new_edge(head, &args);
    func.end_with_jump(block, body, edge);
}

fn has_bare_frame(func: &Func, context: &Context, blocks: &[Block]) -> bool {
    let sig = &context.decls[func.sig];
    let mut values = blocks.iter().flat_map(|&block| func.body(block));
    context.decls[func.sym].linkage.is_final()
        && !func.attributes.calls_setjmp
        && !func.attributes.no_tail_calls
        && sig.variadic.is_none()
        && sig.params.iter().all(|param| matches!(param, Param::Value(_)))
        && func.slots.iter().all(|slot| slot.size == 0)
        && !values.any(|&value| matches!(func[value].op, Op::Alloca | Op::FrameAddress | Op::TailCall))
}

fn tail_call(func: &Func, block: Block) -> Option<TailCall> {
    let is_own = |call: Value| {
        func[call].op == Op::Call
            && !func[call].catches()
            && func.callee(call) == Some(func.sym)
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
