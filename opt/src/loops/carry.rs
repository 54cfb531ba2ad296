//! Carry: keeps in a register what a loop reads and writes at one fixed address.
//!
//! The place is loaded once before the loop, and each load in the loop becomes the value last
//! stored. The stores stay, so only other writes matter: nothing else in the loop may write the
//! place. Runs after `hoist`, which takes the address out of the loop.

use ir::{Editor, Func, Inst, Kind, Op, Ssa, Value, Width};

use crate::analysis::alias::{Aliasing, Place};
use crate::analysis::effects::{self, Use};
use crate::analysis::natural::NaturalLoop;
use crate::pipeline::{Context, Optimizer};

/// How many registers one loop may spend on this.
const MAX_PLACES: usize = 8;
/// A loop with more stores than this is left alone.
const MAX_STORES: usize = 32;

#[derive(Default)]
pub struct Scratch {
    stores: Vec<(Value, Place)>,
    chosen: Vec<Inst>,
    ssa: Ssa,
}

pub fn carry(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, carry: scratch, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    scratch.ssa.reset();
    let (mut changed, mut has_aliasing) = (false, false);
    for &cycle in &graph.cycles.all {
        if !natural.find(func, graph, cycle) || !may_gain(func, context, natural) {
            continue;
        }
        if !std::mem::replace(&mut has_aliasing, true) {
            aliasing.compute(func, &graph.cfg);
        }
        scratch.choose(func, context, aliasing, natural);
        if !scratch.chosen.is_empty() {
            let preheader = natural.preheader(func, graph);
            scratch
                .chosen
                .iter()
                .for_each(|load| replace_loads(func, natural, preheader, load, &mut scratch.ssa));
            changed = true;
        }
    }
    if changed {
        graph.need_cfg(func);
        scratch.ssa.resolve(func, &mut graph.cfg, context.decls.target.pointer());
    }
    changed
}

/// Whether the loop stores at a fixed address, and writes only by stores.
fn may_gain(func: &Func, context: &Context, natural: &NaturalLoop) -> bool {
    let is_plain = |value: Value| match func[value].op {
        Op::Store => true,
        op => {
            op.kind() != Kind::Effect
                || effects::targets(func, context.facts, value, Use::Write).is_some_and(<[_]>::is_empty)
        }
    };
    natural.values(func).any(|value| func[value].op == Op::Store && !natural.defines(func[value].args[0]))
        && natural.values(func).all(is_plain)
}

/// Whether `access` is a load or store of just the whole value that `load` reads.
fn matches(func: &Func, access: &Inst, load: &Inst) -> bool {
    let (Some(access), Some(load)) = (func.access(access), func.access(load)) else { return false };
    let is_whole = access.mem.width() == Width::Full && !access.mem.is_volatile() && !access.mem.is_heap();
    is_whole && (access.ty, access.address, access.offset) == (load.ty, load.address, load.offset)
}

impl Scratch {
    fn choose(&mut self, func: &Func, context: &Context, aliasing: &Aliasing, natural: &NaturalLoop) {
        let place = |inst: &Inst| aliasing.accessed(func, context.facts, inst);
        self.chosen.clear();
        self.stores.clear();
        let stores = natural.values(func).filter(|&value| func[value].op == Op::Store);
        self.stores.extend(stores.map(|store| (store, place(&func[store]))));
        // What the header accesses before anything that could stop it is safe to load early.
        let may_stop = |inst: &Inst| {
            inst.has_effect() && inst.op != Op::Prefetch && (inst.op != Op::Store || inst.mem().is_volatile())
        };
        let certain =
            func.body(natural.header()).iter().map(|&value| &func[value]).take_while(|inst| !may_stop(inst));
        for load in natural.values(func).map(|value| &func[value]) {
            if self.chosen.len() == MAX_PLACES || self.stores.len() > MAX_STORES {
                break;
            }
            if load.op != Op::Load || natural.defines(load.args[0]) || !matches(func, load, load) {
                continue;
            }
            let read = place(load);
            let mut writers =
                self.stores.iter().filter(|(_, written)| aliasing.may_overlap(written, &read)).peekable();
            if writers.peek().is_some()
                && writers.all(|&(store, _)| matches(func, &func[store], load))
                && !self.chosen.iter().any(|other| matches(func, other, load))
                && (read.cannot_fault(func, context.facts)
                    || certain.clone().any(|access| matches(func, access, load)))
            {
                self.chosen.push(*load);
            }
        }
    }
}

fn replace_loads(func: &mut Editor, natural: &NaturalLoop, preheader: ir::Block, load: &Inst, ssa: &mut Ssa) {
    let (var, first) = (ssa.declare(load.ty), func.add(*load));
    func.append(preheader, &[first]);
    ssa.write(var, preheader, first);
    for &block in &natural.blocks {
        let mut current = None;
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            let inst = func[value];
            // Loads by another type's region may differ in what they overlap, so they stay.
            if inst.op == Op::Load && inst == *load {
                let content = *current.get_or_insert_with(|| ssa.read_at_entry(func, var, block));
                func.replace(value, content);
            } else if inst.op == Op::Store && matches(func, &inst, load) {
                current = Some(inst.args[1]);
                ssa.write(var, block, inst.args[1]);
            }
        }
    }
}
