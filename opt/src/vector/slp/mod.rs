//! SLP: does with vectors what a block does to several neighbouring numbers, one after the other.
//!
//! It starts from *seeds*: stores that follow each other in memory, sums of many like terms, and the parameters of a
//! block that is a loop by itself. All of a block's seeds
//! share one graph, since what pays for one often serves the next. A seed is taken if its new vectors cost less than the
//! scalars that they stand for. The block is rewritten if it gains as a whole, once the scalars that others still need
//! have been picked from vectors or kept.
//!
//! Loads move up to the first of their kind, and stores down to the last. So it runs after `share`, when no slot has a
//! lifetime that they could leave.

mod circle;
mod order;
mod rewrite;
mod seeds;

use std::ops::Range;

use ir::{EdgeId, Editor, Mem, Op, Value};
use rustc_hash::FxHashMap;

use super::cost;
use super::node::{Access, Id, Kind, Nodes, Stream};
use super::write::{Fold, Shape, StoreGroup, Writer};
use crate::pipeline::{Context, Optimizer};
use circle::Circle;
use order::Order;
use rewrite::Root;
use seeds::{Base, Seeds};

/// A longer chain of operations is cut, since packing and writing recurse along it.
const MAX_DEPTH: u32 = 128;
const MAX_STORED_BYTES: u32 = 64;

/// Stores of constants leave nothing to tidy.
pub fn slp(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, .. } = optimizer;
    let is_wanted = context.options.vectorizing.straight_code
        && !func.attributes.strict_float
        && !func.attributes.compares_quietly;
    let Some(bytes) = context.vector_bytes().filter(|_| is_wanted) else { return false };
    graph.need_cfg(func);
    let mut exits = Vec::new();
    let (mut changed, mut computes, mut is_prepared, mut seeds) = (false, false, false, Seeds::default());
    for at in 0..graph.cfg.order.len() {
        let block = graph.cfg.order[at];
        if func[block].cold || !seeds.find(func, block) {
            continue;
        }
        if !std::mem::replace(&mut is_prepared, true) {
            graph.need_uses(func);
            aliasing.compute(func, &graph.cfg);
        }
        let (order, model) = (Order::new(func, context.facts, aliasing, block), func.terminator(block));
        let mut nodes = Nodes::new(func, context, false);
        let writer = Writer::new(&mut nodes, Shape { bytes, turns: 1, is_reversed: false }, model);
        let mut packer = Packer {
            writer,
            order,
            uses: &graph.uses,
            bases: Vec::new(),
            depths: FxHashMap::default(),
            roots: Vec::new(),
        };
        packer.take_seeds(&seeds);
        let Packer { mut writer, order, roots, .. } = packer;
        let is_done =
            !roots.is_empty() && rewrite::rewrite(&mut writer, &order, &roots, (&graph.uses, seeds.circle));
        if is_done {
            circle::pass_vectors(&mut writer, &graph.cfg, block, &roots, &mut exits);
            changed = true;
            computes |= writer.computed.iter().any(|it| writer.nodes[it.node].kind != Kind::Scalars);
        }
    }
    if changed {
        func.resolve_aliases(&graph.cfg.order);
        exits.into_iter().for_each(|edge| _ = func.split_edge(edge));
    }
    computes
}

struct Packer<'a, 'b> {
    writer: Writer<'a, 'b>,
    order: Order<'a>,
    uses: &'a [u32],
    /// Of each stream.
    bases: Vec<Base>,
    depths: FxHashMap<Value, u32>,
    roots: Vec<Root>,
}

impl Packer<'_, '_> {
    fn take_seeds(&mut self, seeds: &Seeds) {
        let mut groups = Vec::new();
        seeds.runs().for_each(|run| self.cut_run(&run, &mut groups));
        for (run, &edge) in seeds.params.iter().flat_map(|run| std::iter::repeat(run).zip(&seeds.circle)) {
            _ = self.attempt(|this| this.write_params(edge, run.clone()));
        }
        groups.sort_by_key(|group: &Vec<Value>| self.order.end_of(group));
        for group in groups {
            self.take_stores(&group);
        }
        for &sum in &seeds.sums {
            _ = self.attempt(|this| this.write_sum(sum));
        }
    }

    /// Cuts a run into the longest groups that can be stored at once.
    fn cut_run(&mut self, mut run: &[Value], groups: &mut Vec<Vec<Value>>) {
        let func = &**self.writer.nodes.func;
        let size = func.access(&func[run[0]]).map_or(1, |it| it.bytes());
        while run.len() > 1 {
            let most = run.len().min((MAX_STORED_BYTES / size) as usize).ilog2();
            let count = (1..=most)
                .rev()
                .map(|power| 1 << power)
                .find(|&count| self.order.gather_stores(func, &run[..count]));
            groups.extend(count.map(|count| run[..count].to_vec()));
            run = &run[count.unwrap_or(1)..];
        }
    }

    /// Tries the group, or else its halves.
    fn take_stores(&mut self, stores: &[Value]) {
        if stores.len() > 1 && self.attempt(|this| this.write_stores(stores)).is_none() {
            let (low, high) = stores.split_at(stores.len() / 2);
            self.take_stores(low);
            self.take_stores(high);
        }
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<Root>) -> Option<()> {
        let mark = self.writer.mark();
        let root = write(self).filter(|root| {
            let nodes = &self.writer.nodes;
            let covered = self.writer.computed[mark.computed..].iter().map(|it| match nodes[it.node].kind {
                Kind::Scalars | Kind::Weave => 0,
                _ => {
                    it.slice.count
                        * nodes.model_of(it.node).map_or(0, |value| cost::of_scalar(&nodes.func[value]))
                }
            });
            self.writer.cost - mark.cost < covered.sum::<u32>() + root.replaced.len() as u32
        });
        match root {
            Some(root) => self.roots.push(Root { written: mark.written..self.writer.inside.len(), ..root }),
            None => self.writer.go_back(mark),
        }
        (self.writer.inside.len() > mark.written).then_some(())
    }

    fn add_access(&mut self, value: Value) -> Option<usize> {
        let nodes = &mut *self.writer.nodes;
        let access = nodes.func.access(&nodes.func[value])?;
        let (base, offset) = seeds::base_and_offset(nodes.func, &access);
        let stream = self.bases.iter().rposition(|&it| it == base).unwrap_or_else(|| {
            let address = nodes.func[access.address];
            let is_variable = matches!(address.op, Op::SymAddr | Op::SlotAddr);
            let pointer =
                if is_variable { nodes.func.intern(address.with_addend(0)) } else { access.address };
            nodes.streams.push(Stream { pointer, step: 0, mem: Mem::PLAIN });
            self.bases.push(base);
            self.bases.len() - 1
        });
        let window = self.order.window(nodes.func, value);
        nodes.accesses.push(Access { value, stream, offset, bytes: access.bytes(), is_safe: false, window });
        Some(nodes.accesses.len() - 1)
    }

    /// Reads `root`, and what it needs of the block.
    fn read(&mut self, root: Value) -> Id {
        let mut work = vec![root];
        while let Some(&value) = work.last() {
            let (nodes, before) = (&self.writer.nodes, work.len());
            let is_new = |it: &Value| self.order.has(*it) && !nodes.is_named(*it);
            if !is_new(&value) {
                work.pop();
                continue;
            }
            let is_pure = nodes.func[value].op.kind() == ir::Kind::Pure && nodes.func.ty(value).bytes() <= 8;
            work.extend(nodes.func.operands(value).iter().filter(|it| is_pure && is_new(it)));
            if work.len() == before {
                self.read_one(value, is_pure);
            }
        }
        self.writer.nodes.of(root)
    }

    fn read_one(&mut self, value: Value, is_pure: bool) {
        let (func, inst) = (&self.writer.nodes.func, self.writer.nodes.func[value]);
        let depth = 1 + func.operands(value).iter().filter_map(|it| self.depths.get(it)).max().unwrap_or(&0);
        let id = match inst.op {
            Op::Load if !inst.has_effect() && inst.ty.bytes() <= 8 => {
                self.add_access(value).map_or(Id::UNKNOWN, |access| self.writer.nodes.load(access, None))
            }
            _ if is_pure && depth <= MAX_DEPTH => self.writer.nodes.read(&inst),
            _ => Id::UNKNOWN,
        };
        let nodes = &mut *self.writer.nodes;
        self.depths.insert(value, if nodes[id].is_known { depth } else { 0 });
        let id = if nodes[id].is_known { id } else { nodes.scalar(value) };
        nodes.name(value, id);
    }

    fn write_stores(&mut self, stores: &[Value]) -> Option<Root> {
        let first = self.add_access(stores[0]).map(|it| self.writer.nodes.accesses[it])?;
        let mut members = Vec::new();
        for &store in stores {
            let value = self.read(self.writer.nodes.func[store].args[1]);
            members.push(self.writer.nodes.for_store(value, first.bytes));
        }
        let group = StoreGroup { first, value: self.writer.nodes.pack(&members), mask: None };
        self.writer.stored(&group)?.into_iter().try_for_each(|part| self.writer.store(&group, part))?;
        Some(Root { replaced: stores.to_vec(), ..Root::default() })
    }

    fn write_params(&mut self, edge: EdgeId, run: Range<usize>) -> Option<Root> {
        let func = &self.writer.nodes.func;
        let (params, nexts) =
            (func.params(self.order.block)[run.clone()].to_vec(), func.args(&func[edge])[run].to_vec());
        let size = func.ty(params[0]).bytes();
        let [current, next] = [&params, &nexts].map(|values| {
            let members: Vec<Id> = values.iter().map(|&value| self.read(value)).collect();
            self.writer.nodes.pack(&members)
        });
        let vectors = self.writer.stand_in(current, size, self.order.block);
        let passed = vectors.into_iter().zip(self.writer.vectors(next, size)?).collect();
        Some(Root { circle: Some(Circle { node: current, params, nexts, passed }), ..Root::default() })
    }

    fn write_sum(&mut self, root: Value) -> Option<Root> {
        let (ty, mut work, mut terms, mut sums) =
            (self.writer.nodes.func.ty(root), vec![root], Vec::new(), Vec::new());
        while let Some(value) = work.pop() {
            let inst = self.writer.nodes.func[value];
            if value == root || inst.op == Op::Add && self.order.has(value) && self.uses[value.index()] == 1 {
                work.extend(&inst.args[..2]);
                sums.push(value);
            } else {
                terms.push(value);
            }
        }
        let terms = (terms.len() >= seeds::FEWEST_TERMS)
            .then(|| terms.iter().map(|&term| self.read(term)).collect())?;
        let (mut fold, writer) = (Fold { kind: Kind::Add, ty, terms, kept: None }, &mut self.writer);
        fold.pack_terms(writer.nodes);
        let (packed, single): (Vec<Id>, Vec<Id>) =
            fold.terms.iter().partition(|&&it| writer.nodes[it].members > 1);
        let single: Vec<Value> = single.iter().map(|&it| writer.nodes[it].origin).collect();
        fold.terms = Some(packed).filter(|it| !it.is_empty() && !single.contains(&Value::NONE))?;
        let (vector, zero) = (writer.fold_terms(&fold)?, writer.nodes.func.constant(ty, 0));
        let rest: Vec<Value> = single.into_iter().map(|it| writer.as_type(it, ty)).collect();
        let rest = rest.into_iter().reduce(|a, b| writer.emit(ir::Inst::binary(Op::Add, ty, a, b)));
        Some(Root {
            replaced: sums,
            total: Some(writer.fold_end(&fold, vector, rest.unwrap_or(zero))),
            ..Root::default()
        })
    }
}
