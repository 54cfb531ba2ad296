//! Scopes: removes the marks of `restrict` once they have nothing more to tell.
//!
//! A marked address hides the one that it stands for, so the marks outlive the early passes only in a function
//! with a loop.

use ir::{Editor, Op, Value};

use crate::pipeline::{Context, Optimizer};

pub fn scopes(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    func.attributes.has_scopes && !optimizer.graph.has_cycle(func) && last_scopes(func, context, optimizer)
}

pub fn last_scopes(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    if !std::mem::take(&mut func.attributes_mut().has_scopes) {
        return false;
    }
    let graph = &mut optimizer.graph;
    graph.need_cfg(func);
    for value in (0..func.insts.len()).map(Value::new) {
        let inst = func[value];
        let stand_in = match inst.op {
            Op::Scoped => inst.args[0],
            Op::Scope => func.constant(inst.ty, 0),
            _ => continue,
        };
        func.replace(value, stand_in);
    }
    func.resolve_aliases(&graph.cfg.order);
    true
}

/// Says that the scopes from this value on hold only a part of the function, or one turn of a loop.
pub fn nest(func: &mut Editor, first: usize) {
    func.attributes_mut().has_scopes = true;
    for value in (first..func.insts.len()).map(Value::new) {
        if func[value].op == Op::Scope {
            func.set(value, func[value].with_aux(0));
        }
    }
}
