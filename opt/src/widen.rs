//! Widen: gives a 32-bit loop counter 64 bits when the loop sign-extends it, as C's indexing does.
//!
//! Needs an increment that does not overflow. Comparisons with values from outside the loop are
//! widened too, and other uses get the low half.

use ir::{Block, Func, Inst, NO_SIGNED_WRAP, Op, Span, Type, Value};

use crate::graph::{append, edge_of};
use crate::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};

/// The counters of one loop that are looked at.
const MAX_PARAMS: usize = 16;

pub fn widen(func: &mut Func, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, .. } = optimizer;
    if context.decls.target.pointer() != Type::I64 || !natural.start(func, graph) {
        return false;
    }
    let mut changed = false;
    for &header in &graph.cfg.order {
        if !natural.find(func, graph, header) {
            continue;
        }
        let mut preheader = None;
        for nth in 0..func.params(header).len().min(MAX_PARAMS) {
            if let Some((next, step)) = natural.increment(func, nth)
                && func.ty(next) == Type::I32
                && func[next].aux & NO_SIGNED_WRAP != 0
                && is_extended(func, natural, [func.params(header)[nth], next])
            {
                let preheader = *preheader.get_or_insert_with(|| natural.preheader(func, graph));
                widen_counter(func, natural, preheader, nth, (next, step));
                changed = true;
            }
        }
    }
    if changed {
        graph.edges_changed();
        graph.need_cfg(func);
        func.resolve_aliases(&graph.cfg.order);
    }
    changed
}

fn is_extended(func: &Func, natural: &NaturalLoop, counter: [Value; 2]) -> bool {
    let mut values = natural.blocks.iter().flat_map(|&block| func.body(block));
    values.any(|&value| func[value].op == Op::Sext && counter.contains(&func[value].args[0]))
}

fn extend_in(func: &mut Func, block: Block, value: Value) -> Value {
    let wide = func.add(Inst::unary(Op::Sext, Type::I64, value));
    append(func, block, &[wide]);
    wide
}

fn widen_counter(
    func: &mut Func,
    natural: &NaturalLoop,
    preheader: Block,
    nth: usize,
    increment: (Value, i64),
) {
    let (header, (next, step)) = (natural.header(), increment);
    let (param, wide) = (func.params(header)[nth], func.add_param(header, Type::I64));
    let step = func.constant(Type::I64, step as u64);
    let wide_next = func.add(Inst::binary(Op::Add, Type::I64, wide, step).with_aux(NO_SIGNED_WRAP));
    let set = |func: &mut Func, list: Span, value| func.lists[list.start as usize + nth] = value;
    set(func, func[header].params, wide);
    let entry = func[edge_of(func, preheader, 0)];
    let first = extend_in(func, preheader, func.args(&entry)[nth]);
    set(func, entry.args, first);
    natural.latches.iter().for_each(|latch| set(func, func[latch.edge].args, wide_next));
    func[param] = Inst::unary(Op::Wrap, Type::I32, wide);
    func[next] = Inst::unary(Op::Wrap, Type::I32, wide_next);

    let widened = |value| [(param, wide), (next, wide_next)].iter().find(|it| it.0 == value).map(|it| it.1);
    for &block in &natural.blocks {
        for at in func[block].insts.range() {
            widen_use(func, natural, preheader, func.order[at], widened);
        }
        let start = func.order.len();
        func.order.extend((block == header).then_some(param));
        for at in func[block].insts.range() {
            func.order.extend((func.order[at] == next).then_some(wide_next));
            func.order.push(func.order[at]);
        }
        func[block].insts = Span::new(start, func.order.len());
    }
}

/// Sign extension keeps both the signed and the unsigned order, so any comparison may be widened.
fn widen_use(
    func: &mut Func,
    natural: &NaturalLoop,
    preheader: Block,
    user: Value,
    widened: impl Fn(Value) -> Option<Value>,
) {
    let Inst { op, args, .. } = func[user];
    match (op, widened(args[0]), widened(args[1])) {
        (Op::Sext, Some(wide), _) => func.replace(user, wide),
        (Op::Cmp, Some(wide), None) if !natural.defines(args[1]) => {
            func[user].args = [wide, extend_in(func, preheader, args[1]), args[2]];
        }
        (Op::Cmp, None, Some(wide)) if !natural.defines(args[0]) => {
            func[user].args = [extend_in(func, preheader, args[0]), wide, args[2]];
        }
        _ => {}
    }
}
