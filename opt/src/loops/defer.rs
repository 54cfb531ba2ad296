//! Defer: moves a store that every turn of a loop makes to one place, and that nothing in the loop looks at, to the ways
//! out of the loop.

use ir::{Block, EdgeId, Editor, Kind, Lifetime, Op, Value};

use crate::analysis::dependence::Dependences;
use crate::analysis::graph::Graph;
use crate::analysis::origin::Object;
use crate::pipeline::{Context, Optimizer};

const MAX_EXITS: usize = 4;
const MAX_STORES: usize = 8;

pub fn defer(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, evolution, .. } = optimizer;
    if !natural.start(func, graph) {
        return false;
    }
    let mut deferred: Vec<(Block, Value, Vec<EdgeId>)> = Vec::new();
    let mut has_aliasing = false;
    for cycle in graph.cycles.innermost() {
        let is_plain = |it: Value| match func.access(&func[it]) {
            Some(access) => !access.mem.is_volatile() && !access.mem.is_heap(),
            None => func[it].op.kind() != Kind::Effect || func[it].op == Op::Prefetch,
        };
        if !natural.find(func, graph, cycle) {
            continue;
        }
        let is_fixed_store = |it: Value| func[it].op == Op::Store && !natural.defines(func[it].args[0]);
        if !natural.values(func).any(is_fixed_store) || !natural.values(func).all(is_plain) {
            continue;
        }
        if !std::mem::replace(&mut has_aliasing, true) {
            aliasing.compute(func, &graph.cfg);
        }
        evolution.compute(func, natural);
        let dependences = Dependences { func, facts: context.facts, aliasing, natural, evolution };
        let stores =
            natural.blocks.iter().flat_map(|&block| func.body(block).iter().map(move |&it| (block, it)));
        let stores = stores.filter(|it| is_fixed_store(it.1)).take(MAX_STORES);
        deferred
            .extend(stores.filter_map(|(block, store)| {
                Some((block, store, exits(&dependences, graph, block, store)?))
            }));
    }
    for (block, store, exits) in &deferred {
        func.retain(*block, |_, value| value != *store);
        for &exit in exits {
            let (block, copy) = (func.split_edge(exit), func.add_copy(*store, |operand| operand));
            func.append(block, &[copy]);
        }
    }
    !deferred.is_empty()
}

/// The edges that leave the loop, if the store can wait for them.
fn exits(dependences: &Dependences, graph: &Graph, home: Block, store: Value) -> Option<Vec<EdgeId>> {
    let Dependences { func, facts, aliasing, natural, .. } = *dependences;
    let place = aliasing.accessed(func, facts, &func[store]);
    let is_short_lived = matches!(place.object, Object::Slot(slot) if func[slot].lifetime != Lifetime::WHOLE);
    let meets = |other: Value| {
        let other_place = aliasing.accessed(func, facts, &func[other]);
        match place.shares_base(&other_place) {
            true => aliasing.may_overlap(&place, &other_place),
            false => dependences.may_overlap(&func[store], &func[other]),
        }
    };
    let mut others = natural.values(func).filter(|&it| it != store && func.access(&func[it]).is_some());
    let edges = natural.blocks.iter().flat_map(|&block| func.edge_ids(block).map(move |edge| (block, edge)));
    let (sources, exits): (Vec<Block>, Vec<EdgeId>) =
        edges.filter(|it| !natural.contains(func[it.1].to)).unzip();
    let comes_first = sources.iter().all(|&block| graph.cfg.dominates(home, block));
    (comes_first && !is_short_lived && (1..=MAX_EXITS).contains(&exits.len()) && !others.any(meets))
        .then_some(exits)
}
