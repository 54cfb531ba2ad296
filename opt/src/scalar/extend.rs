//! Extend: lets a load do the extension that is its only use.
//!
//! Apart from `simplify` because it needs use counts. Linear in instructions.

use ir::{Editor, Func, Inst, Op, Type, Width};

use crate::pipeline::{Context, Optimizer};

pub fn extend(func: &mut Editor, _: &Context, optimizer: &mut Optimizer) -> bool {
    let graph = &mut optimizer.graph;
    graph.need_uses(func);
    let mut changed = false;
    for &block in &graph.cfg.order {
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            let inst = func[value];
            if !matches!(inst.op, Op::And | Op::Sext8 | Op::Sext16 | Op::Sext) {
                continue;
            }
            let load = func.resolve(inst.args[0]);
            if func[load].op == Op::Load
                && graph.uses[load.index()] == 1
                && let Some(width) = joint_width(func, &inst, &func[load])
            {
                func.set(
                    load,
                    Inst { ty: inst.ty, ..func[load].with_mem(func[load].mem().with_width(width)) },
                );
                graph.uses[load.index()] = graph.uses[value.index()];
                func.replace(value, load);
                changed = true;
            }
        }
    }
    if changed {
        func.resolve_aliases(&graph.cfg.order);
    }
    changed
}

/// The width of a load that reads the same bytes as `load`, and gives what `extension` does.
fn joint_width(func: &Func, extension: &Inst, load: &Inst) -> Option<Width> {
    let masks = |mask| extension.op == Op::And && func.as_const(extension.args[1]) == Some(mask);
    match (load.mem().width(), extension.op) {
        (Width::S8, _) if masks(0xff) => Some(Width::U8),
        (Width::S16, _) if masks(0xffff) => Some(Width::U16),
        (Width::U8, Op::Sext8) | (Width::S8, Op::Sext) => Some(Width::S8),
        (Width::U16, Op::Sext16) | (Width::S16, Op::Sext) => Some(Width::S16),
        (Width::Full, Op::Sext) if load.ty == Type::I32 => Some(Width::S32),
        _ => None,
    }
}
