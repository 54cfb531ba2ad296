//! Forward: passes what one turn of a loop stores to the next turn in a register, where that would load it again.
//!
//! The first turn's value is loaded before the loop. Runs after `vectorize`, which has no use for such a loop.

use ir::{Editor, Func, Inst, Kind, Op, Value, Width};

use super::front::Front;
use crate::analysis::dependence::Dependences;
use crate::analysis::graph::Graph;
use crate::analysis::linear::Sum;
use crate::code::Code;
use crate::pipeline::{Context, Optimizer};

const MAX_STORES: usize = 8;

pub fn forward(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, evolution, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    let (mut changed, mut has_aliasing) = (false, false);
    for cycle in graph.cycles.innermost() {
        if !natural.find(func, graph, cycle) || natural.latches.len() > 1 {
            continue;
        }
        let effects: Vec<Value> = natural
            .values(func)
            .filter(|&it| func[it].has_effect() && func[it].op.kind() != Kind::Terminator)
            .collect();
        let is_plain = |&it: &Value| {
            func[it].op == Op::Store && !func[it].mem().is_volatile() && !func[it].mem().is_heap()
        };
        if !(1..=MAX_STORES).contains(&effects.len()) || !effects.iter().all(is_plain) {
            continue;
        }
        if !std::mem::replace(&mut has_aliasing, true) {
            aliasing.compute(func, &graph.cfg);
        }
        evolution.compute(func, natural);
        let dependences = Dependences { func, facts: context.facts, aliasing, natural, evolution };
        let loads = func
            .body(cycle.header)
            .iter()
            .copied()
            .filter(|&it| func[it].op == Op::Load && func[it].mem().width() != Width::S32);
        let found: Vec<_> =
            loads.filter_map(|load| Some((load, source(&dependences, graph, &effects, load)?))).collect();
        if !found.is_empty() {
            let front = Front::new(func, natural, context.decls.target.pointer());
            pass_on(func, &front, natural.latches[0].edge, &found);
            front.open(func, natural);
            changed = true;
        }
    }
    if changed {
        graph.need_cfg(func);
        func.resolve_aliases(&graph.cfg.order);
    }
    changed
}

/// The store whose value `load` reads one turn later, and the load's first address.
fn source(dependences: &Dependences, graph: &Graph, stores: &[Value], load: Value) -> Option<(Value, Sum)> {
    let Dependences { func, natural, .. } = *dependences;
    let (first, step, size) = dependences.address(&func[load]).filter(|it| it.1.abs() >= it.2)?;
    let is_source = |&store: &Value| {
        let (start, own_step, own_size) = dependences.address(&func[store])?;
        Some((start.distance_from(&first)?, own_step, own_size) == (step, step, size))
    };
    let store = *stores.iter().find(|store| is_source(store) == Some(true))?;
    let block = *natural.blocks.iter().find(|&&block| func.body(block).contains(&store))?;
    // Another store that keeps pace must miss the place in the source's turn, and in the load's until it is done.
    let misses = |other: Value| {
        let (start, _, own_size) = dependences.address(&func[other]).filter(|it| it.1 == step)?;
        let gap = start.distance_from(&first).filter(|gap| gap.unsigned_abs() <= u32::MAX.into())?;
        let is_clear = |gap: i64| gap >= size || gap <= -own_size;
        let is_sooner =
            func.body(natural.header()).iter().take_while(|&&it| it != load).any(|&it| it == other);
        Some(is_clear(gap - step) && (is_clear(gap) || !is_sooner))
    };
    let is_alone = stores
        .iter()
        .all(|&it| it == store || !dependences.may_meet(&func[it], &func[load]) || misses(it) == Some(true));
    (is_alone && natural.always_passes(graph, block) && stored_type(func, store) == func.ty(load))
        .then_some((store, first))
}

fn stored_type(func: &Func, store: Value) -> ir::Type {
    func.ty(func[store].args[1])
}

fn pass_on(func: &mut Editor, front: &Front, latch: ir::EdgeId, found: &[(Value, (Value, Sum))]) {
    let mut code = Code::new(func, found[0].0);
    let mut firsts = code.func.params(front.block).to_vec();
    for (load, (_, address)) in found {
        let address = front.sum(&mut code, address, front.pointer);
        firsts.push(code.push(code.func[*load].at(address, 0)));
    }
    let edge = code.func.new_edge(front.header, &firsts);
    code.jump(front.block, edge);
    for &(load, (store, _)) in found {
        let (ty, width) = (func.ty(load), func[load].mem().width());
        let param = func.push_param(front.header, ty);
        func.push_arg(latch, func[store].args[1]);
        match width {
            Width::Full => func.replace(load, param),
            Width::S8 => func.set(load, Inst::unary(Op::Sext8, ty, param)),
            Width::S16 => func.set(load, Inst::unary(Op::Sext16, ty, param)),
            _ => {
                let mask = func.constant(ty, ir::low_mask(8 * width.bytes(ty)));
                func.set(load, Inst::binary(Op::And, ty, param, mask));
            }
        }
    }
}
