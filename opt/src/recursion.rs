//! Recursion: turns a function's calls of itself into jumps, where it only returns their results.
//!
//! Needs a function with nothing in its frame, since the callee could be using that.

use ir::{Block, Edge, Func, Op, Param, Span, Value};

use crate::facts::callee;
use crate::graph::{close_with_jump, copy_list, copy_params};
use crate::pipeline::{Context, Optimizer};

pub fn recursion(func: &mut Func, context: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    graph.need_cfg(func);
    let order = &graph.cfg.order;
    if !order.iter().any(|&block| tail_call(func, block).is_some()) || !has_bare_frame(func, context, order) {
        return false;
    }
    let head = func.add_block();
    func[head] = func[Block::ENTRY];
    for at in func[head].params.range() {
        let param = func.lists[at];
        func[param].args[0].0 = head.0;
    }
    let params = copy_params(func, head, Block::ENTRY);
    let args = copy_list(func, params);
    close_with_jump(func, Block::ENTRY, func.order.len(), Edge { to: head, args });
    for &block in [head].iter().chain(&order[1..]) {
        if let Some(call) = tail_call(func, block) {
            let [Value(list), Value(len), _] = func[call].args;
            let (start, body) = (func.order.len(), func[block].insts.range());
            func.order.extend_from_within(body.start..body.end - 2);
            close_with_jump(
                func,
                block,
                start,
                Edge { to: head, args: Span { start: list + 1, len: len - 1 } },
            );
        }
    }
    graph.edges_changed();
    true
}

fn has_bare_frame(func: &Func, context: &Context, blocks: &[Block]) -> bool {
    let sig = &context.decls[func.sig];
    let mut values = blocks.iter().flat_map(|&block| func.body(block));
    context.decls[func.sym].linkage.is_final()
        && !func.attributes.calls_setjmp
        && sig.variadic.is_none()
        && sig.params.iter().all(|param| matches!(param, Param::Value(_)))
        && func.slots.iter().all(|slot| slot.size == 0)
        && !values.any(|&value| matches!(func[value].op, Op::Alloca | Op::FrameAddress))
}

/// The call of the function itself whose result `block` returns.
fn tail_call(func: &Func, block: Block) -> Option<Value> {
    let &[.., call, last] = func.body(block) else { return None };
    let is_own =
        func[call].op == Op::Call && callee(func, call) == Some(func.sym) && func[call].sig() == func.sig;
    (is_own
        && func[last].op == Op::Return
        && (func.operands(last).is_empty() || func.operands(last) == [call]))
    .then_some(call)
}
