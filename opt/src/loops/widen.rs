//! Widen: gives a 32-bit loop counter 64 bits when the loop extends it, as C's indexing does.
//!
//! Needs an increment that does not wrap. Comparisons with values from outside the loop are
//! widened too, and other uses get the low half.

use ir::{Block, Editor, Func, Inst, NO_SIGNED_WRAP, Op, Type, Value};

use crate::analysis::evolution::Counter;
use crate::analysis::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};

pub fn widen(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, .. } = optimizer;
    if context.decls.target.pointer() != Type::I64 || !natural.start(func, graph) {
        return false;
    }
    let mut changed = false;
    for &cycle in &graph.cycles.all {
        if !natural.find(func, graph, cycle) {
            continue;
        }
        let mut preheader = None;
        evolution.compute(func, natural);
        for counter in &evolution.counters {
            if let Some(extension) = extension_of(func, natural, counter) {
                let preheader = *preheader.get_or_insert_with(|| natural.preheader(func, graph));
                widen_counter(func, natural, preheader, counter, extension);
                changed = true;
            }
        }
    }
    if changed {
        graph.need_cfg(func);
        func.resolve_aliases(&graph.cfg.order);
    }
    changed
}

/// How the loop extends the counter, if that extension counts as it does.
fn extension_of(func: &Func, natural: &NaturalLoop, counter: &Counter) -> Option<Op> {
    let is_exact = |op| op == Op::Sext && counter.never_overflows || op == Op::Zext && counter.stays_natural;
    let extends = |inst: &Inst| is_exact(inst.op) && [counter.param, counter.next].contains(&inst.args[0]);
    natural.values(func).map(|value| func[value]).find(extends).map(|inst| inst.op)
}

fn extend_in(func: &mut Editor, block: Block, value: Value, extension: Op) -> Value {
    let wide = func.add(Inst::unary(extension, Type::I64, value));
    func.append(block, &[wide]);
    wide
}

fn widen_counter(
    func: &mut Editor,
    natural: &NaturalLoop,
    preheader: Block,
    counter: &Counter,
    extension: Op,
) {
    let (header, &Counter { nth, param, next, step, .. }) = (natural.header(), counter);
    let wide = func.exchange_param(header, nth, Type::I64);
    let step = func.constant(Type::I64, step as u64);
    let wide_next = func.add_for(next, Inst::binary(Op::Add, Type::I64, wide, step).with_aux(NO_SIGNED_WRAP));
    let entry = func.edge(preheader, 0);
    let first = extend_in(func, preheader, func.args(&func[entry])[nth], extension);
    func.set_arg(entry, nth, first);
    natural.latches.iter().for_each(|latch| func.set_arg(latch.edge, nth, wide_next));
    func.set(param, Inst::unary(Op::Wrap, Type::I32, wide));
    func.set(next, Inst::unary(Op::Wrap, Type::I32, wide_next));

    let widened = |value| [(param, wide), (next, wide_next)].iter().find(|it| it.0 == value).map(|it| it.1);
    for &block in &natural.blocks {
        for at in 0..func.body(block).len() {
            widen_use(func, natural, preheader, func.body(block)[at], extension, widened);
        }
        if let Some(position) = func.body(block).iter().position(|&value| value == next) {
            func.insert(block, position, &[wide_next]);
        }
    }
    func.insert(header, 0, &[param]);
}

/// Sign extension keeps both the signed and the unsigned order, so any comparison may be widened with it.
fn widen_use(
    func: &mut Editor,
    natural: &NaturalLoop,
    preheader: Block,
    user: Value,
    extension: Op,
    widened: impl Fn(Value) -> Option<Value>,
) {
    let Inst { op, args, .. } = func[user];
    match (op, widened(args[0]), widened(args[1])) {
        (_, Some(wide), _) if op == extension => func.replace(user, wide),
        (Op::Cmp, ..) if extension == Op::Zext && func[user].cond().is_signed() => {}
        (Op::Cmp, Some(wide), None) if !natural.defines(args[1]) => {
            let bound = extend_in(func, preheader, args[1], extension);
            func.set(user, Inst::cmp(func[user].cond(), wide, bound));
        }
        (Op::Cmp, None, Some(wide)) if !natural.defines(args[0]) => {
            let bound = extend_in(func, preheader, args[0], extension);
            func.set(user, Inst::cmp(func[user].cond(), bound, wide));
        }
        _ => {}
    }
}
