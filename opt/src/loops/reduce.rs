//! Reduce: makes cheap the addresses that an inner loop computes anew in each turn, though they only move by steps.
//!
//! Where the machine can scale a counter to that step, the address becomes a fixed base and that counter. Any other gets
//! a counter of its own. Addresses that differ by constants share either. Runs before `widen`, which takes over the
//! extensions of counters that it leaves.

use ir::{Editor, Func, Inst, Op, Type, Value};

use super::front::Front;
use crate::analysis::evolution::{Counter, Evolution};
use crate::analysis::graph::Graph;
use crate::analysis::linear::Linear;
use crate::analysis::natural::NaturalLoop;
use crate::code::Code;
use crate::pipeline::{Context, Optimizer};

const MAX_OFFSET: i64 = 1 << 28;

/// Accesses whose addresses differ by constants, each with its distance from `linear`.
struct Family {
    linear: Linear,
    accesses: Vec<(Value, i64)>,
    /// Whether one of them takes work, and whether such a one runs in every turn.
    is_costly: bool,
    is_steady: bool,
}

pub fn reduce(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, natural, evolution, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    let (mut changed, costs) = (false, context.costs());
    for cycle in graph.cycles.innermost() {
        let is_hot_call = |&block: &ir::Block| {
            !func[block].cold && func.body(block).iter().any(|&it| func[it].op == Op::Call)
        };
        if !natural.find(func, graph, cycle) || natural.blocks.iter().any(is_hot_call) {
            continue;
        }
        evolution.compute(func, natural);
        let mut families = families(func, graph, natural, evolution);
        let index = |family: &Family| index_for(func, evolution, family, costs.indexes_with_offset);
        let mut spare = costs.loop_registers.saturating_sub(func.params(cycle.header).len() + 2);
        let mut take_register = || spare.checked_sub(1).map(|rest| spare = rest).is_some();
        families.retain(|it| it.is_costly && (index(it).is_some() || it.is_steady && take_register()));
        if !families.is_empty() {
            let indexes: Vec<_> = families.iter().map(index).collect();
            rewrite(func, natural, context.decls.target.pointer(), families.iter().zip(indexes));
            changed = true;
        }
    }
    changed
}

fn families(func: &Func, graph: &Graph, natural: &NaturalLoop, evolution: &Evolution) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    for &block in natural.blocks.iter().filter(|&&block| !func[block].cold && !evolution.counters.is_empty())
    {
        for &value in func.body(block) {
            let is_computed = |it: &ir::Access| {
                natural.defines(it.address) && !it.mem.is_heap() && it.offset.abs() < MAX_OFFSET
            };
            let Some(access) = func.access(&func[value]).filter(is_computed) else { continue };
            let Some(linear) = evolution.linear(func, natural, access.address).filter(|it| !it.is_fixed())
            else {
                continue;
            };
            let distance = |family: &Family| {
                let distance = linear
                    .first
                    .distance_from(&family.linear.first)
                    .filter(|it| it.unsigned_abs() < MAX_OFFSET as u64);
                distance.filter(|_| linear.step.distance_from(&family.linear.step) == Some(0))
            };
            let found = families.iter().enumerate().find_map(|(at, family)| Some((at, distance(family)?)));
            let (at, distance) = found.unwrap_or_else(|| {
                families.push(Family { linear, accesses: Vec::new(), is_costly: false, is_steady: false });
                (families.len() - 1, 0)
            });
            let (family, is_costly) =
                (&mut families[at], !is_plain(func, natural, evolution, access.address));
            family.accesses.push((value, distance));
            family.is_costly |= is_costly;
            family.is_steady |= is_costly && natural.always_passes(graph, block);
        }
    }
    families
}

/// Whether the address is a counter, or a fixed base and a counter that the machine scales.
fn is_plain(func: &Func, natural: &NaturalLoop, evolution: &Evolution, address: Value) -> bool {
    let is_index = |mut value: Value| {
        if func[value].op == Op::Shl && func.as_const(func[value].args[1]).is_some_and(|count| count <= 3) {
            value = func[value].args[0];
        }
        let value = if matches!(func[value].op, Op::Sext | Op::Zext) { func[value].args[0] } else { value };
        evolution.counter(value).is_some()
    };
    let [a, b, _] = func[address].args;
    is_index(address)
        || func[address].op == Op::Add
            && (!natural.defines(a) && is_index(b) || !natural.defines(b) && is_index(a))
}

/// A counter that can serve as the family's index, how it is extended, and how far it is shifted.
fn index_for(
    func: &Func,
    evolution: &Evolution,
    family: &Family,
    takes_offsets: bool,
) -> Option<(Counter, Op, u32)> {
    let (step, first) = (family.linear.step.known()?, func.access(&func[family.accesses[0].0])?);
    evolution.counters.iter().find_map(|&counter| {
        let extension = match func.ty(counter.param) {
            ty if ty == func.ty(first.address) => Op::Zext,
            Type::I32 if counter.never_overflows => Op::Sext,
            Type::I32 if counter.stays_natural => Op::Zext,
            _ => return None,
        };
        let shift = (0..=3).find(|&shift| counter.step.checked_mul(1 << shift) == Some(step))?;
        let fits = takes_offsets || family.accesses.len() == 1 && (shift == 0 || 1 << shift == first.bytes());
        fits.then_some((counter, extension, shift))
    })
}

fn rewrite<'a>(
    func: &mut Editor,
    natural: &NaturalLoop,
    pointer: Type,
    families: impl Iterator<Item = (&'a Family, Option<(Counter, Op, u32)>)>,
) {
    let (front, header) = (Front::new(func, natural, pointer), natural.header());
    let (mut code, mut firsts, mut computed) =
        (Code::new(func, func.terminator(header)), Vec::new(), Vec::new());
    let mut counters = Vec::new();
    for (family, index) in families {
        let offset = code.func[family.accesses[0].0].offset();
        let start = family.linear.first.displaced(offset);
        let first = front.sum(&mut code, &start, pointer);
        match index {
            Some((counter, extension, shift)) => {
                let index = code.resized(code.func.params(front.block)[counter.nth], pointer, extension);
                let base = code.advanced(first, index, -(1 << shift));
                computed.push((family, offset, base, Some((counter.param, extension, shift))));
            }
            None => {
                counters.push((family, offset, first, front.sum(&mut code, &family.linear.step, pointer)))
            }
        }
    }
    firsts.extend(code.func.params(front.block).iter().copied().chain(counters.iter().map(|it| it.2)));
    let edge = code.func.new_edge(header, &firsts);
    code.jump(front.block, edge);
    front.open(func, natural);
    for (family, offset, _, step) in counters {
        let param = func.push_param(header, pointer);
        for latch in &natural.latches {
            let next = func.add(Inst::binary(Op::Add, pointer, param, step));
            func.append(latch.block, &[next]);
            func.push_arg(latch.edge, next);
        }
        computed.push((family, offset, param, None));
    }
    for &block in &natural.blocks {
        let body = func.begin_body();
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            let found = computed
                .iter()
                .find_map(|it| Some((it, it.0.accesses.iter().find(|access| access.0 == value)?.1)));
            if let Some((&(_, offset, base, index), distance)) = found {
                let address = index.map_or(base, |index| indexed(func, value, base, index));
                func.set(value, func[value].at(address, func[value].offset() + distance - offset));
            }
            func.list(value);
        }
        func.end_body(block, body);
    }
}

/// Adds to the body that is being written. Each block has its own sum, which the back end can then fold.
fn indexed(
    func: &mut Editor,
    access: Value,
    base: Value,
    (counter, extension, shift): (Value, Op, u32),
) -> Value {
    let mut code = Code::new(func, access);
    let index = code.resized(counter, code.func.ty(base), extension);
    let address = code.advanced(base, index, 1 << shift);
    code.values.into_iter().for_each(|value| func.list(value));
    address
}
