//! Gives a local to each value that the operand stack does not carry.
//!
//! Values share a local where their lives do not meet, and a block's parameter prefers the local of its
//! arguments, so that most edges copy nothing. In SSA form one walk in order of dominance does that. It
//! needs the values that are live into each block. Where those sets would grow faster than the function,
//! or `setjmp` hides paths, a value that leaves its block keeps a local to itself.

use wasm_encoder::ValType;

use crate::graph::{Graph, Groups, Mobility, NodeId};
use crate::stackify::{Plan, Step};

const TYPES: [ValType; 5] = [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::V128];
/// How many edges the search for live values may follow, for each node.
const STEPS_PER_NODE: usize = 64;
const NOWHERE: u32 = u32::MAX;

pub struct Locals {
    /// Each node's local.
    indices: Vec<u32>,
    /// How many locals of each type follow the parameters, the reserved ones first.
    pub declarations: Vec<(u32, ValType)>,
}

impl Locals {
    /// `reserved` locals of type `i32` come right after the parameters, and hold no value.
    pub fn assign(graph: &Graph, plan: &Plan, reserved: u32) -> Locals {
        let uses = distant_uses(graph, plan);
        let live_in = if graph.calls_setjmp { None } else { live_in(graph, &uses) };
        let mut allocator = Allocator::new(graph);
        if live_in.is_none() {
            allocator.separate(&uses);
        }
        let live_in = live_in.unwrap_or_else(|| Groups::new(graph.blocks.len(), std::iter::empty()));
        (0..graph.blocks.len()).for_each(|block| allocator.walk(plan, &live_in, block));
        allocator.finish(reserved)
    }

    /// A constant has none, nor has a parameter that nothing uses.
    pub fn of(&self, node: NodeId) -> Option<u32> {
        Some(self.indices[node.index()]).filter(|&index| index != NOWHERE)
    }
}

/// The values in locals that a block's edges pass on.
fn passed_on(graph: &Graph, block: usize) -> impl Iterator<Item = NodeId> {
    let args = graph.edge_numbers(block).flat_map(|edge| graph.args(&graph.edges[edge]));
    args.copied().filter(|&arg| graph[arg].mobility != Mobility::Constant)
}

/// For each value, the blocks that use it but do not define it.
fn distant_uses(graph: &Graph, plan: &Plan) -> Groups<u32> {
    let mut uses = Vec::new();
    for block in 0..graph.blocks.len() {
        let read = plan.steps(block).iter().filter_map(|step| match *step {
            Step::Get(node) => Some(node),
            _ => None,
        });
        let distant = read.chain(passed_on(graph, block)).filter(|&node| graph[node].block != block as u32);
        uses.extend(distant.map(|node| (node.0, block as u32)));
    }
    Groups::new(graph.nodes.len(), uses.iter().copied())
}

/// Climbs from each use to the definition, unless all that takes too long.
fn live_in(graph: &Graph, uses: &Groups<u32>) -> Option<Groups<NodeId>> {
    let sources = Groups::new(graph.blocks.len(), graph.edges.iter().map(|edge| (edge.to, edge.from)));
    let mut budget = STEPS_PER_NODE * graph.nodes.len();
    let (mut last_seen, mut live, mut work) =
        (vec![NodeId::NONE; graph.blocks.len()], Vec::new(), Vec::new());
    for node in (0..graph.nodes.len()).map(NodeId::new) {
        work.extend_from_slice(&uses[node.index()]);
        while let Some(block) = work.pop() {
            budget = budget.checked_sub(1)?;
            if block != graph[node].block && std::mem::replace(&mut last_seen[block as usize], node) != node {
                live.push((block, node));
                work.extend_from_slice(&sources[block as usize]);
            }
        }
    }
    Some(Groups::new(graph.blocks.len(), live.iter().copied()))
}

#[derive(Clone, Copy)]
struct Value {
    local: u32,
    /// Keeps its local throughout the function.
    is_separate: bool,
    /// The block that it was last found to outlive.
    outlives: u32,
    /// The step of the current block that reads it last.
    last_read: usize,
    /// The parameter that it becomes.
    heir: NodeId,
    /// Union-find over the values that edges join.
    family: NodeId,
    /// At the head of a family, the local that a member got last.
    family_local: u32,
}

struct Local {
    /// An index into `TYPES`.
    class: usize,
    /// The block in which it is taken at present.
    taken_in: u32,
}

/// The locals of one type that may be shared.
#[derive(Default)]
struct Pool {
    all: Vec<u32>,
    /// How many of them the current block has looked at.
    seen: usize,
    released: Vec<u32>,
}

struct Allocator<'a> {
    graph: &'a Graph,
    values: Vec<Value>,
    locals: Vec<Local>,
    pools: [Pool; TYPES.len()],
    block: u32,
}

impl<'a> Allocator<'a> {
    fn new(graph: &'a Graph) -> Allocator<'a> {
        let alone = |index| Value {
            local: NOWHERE,
            is_separate: false,
            outlives: NOWHERE,
            last_read: 0,
            heir: NodeId::NONE,
            family: NodeId::new(index),
            family_local: NOWHERE,
        };
        let values = (0..graph.nodes.len()).map(alone).collect();
        let mut allocator =
            Allocator { graph, values, locals: Vec::new(), pools: Default::default(), block: 0 };
        for (arg, param) in graph.edges.iter().flat_map(|edge| graph.transfers(edge)) {
            if graph[arg].mobility != Mobility::Constant {
                let (family, joined) = (allocator.family(arg), allocator.family(param));
                allocator.values[family.index()].family = joined;
                allocator.values[arg.index()].heir = param;
            }
        }
        for &param in graph.params(0) {
            let local = allocator.new_local(param);
            allocator.give(param, local);
        }
        allocator
    }

    fn family(&mut self, mut node: NodeId) -> NodeId {
        while self.values[node.index()].family != node {
            let further = self.values[self.values[node.index()].family.index()].family;
            self.values[node.index()].family = further;
            node = further;
        }
        node
    }

    fn class(&self, node: NodeId) -> usize {
        TYPES.iter().position(|&ty| Some(ty) == self.graph[node].ty).expect("a value has a type")
    }

    fn new_local(&mut self, node: NodeId) -> u32 {
        self.locals.push(Local { class: self.class(node), taken_in: NOWHERE });
        self.locals.len() as u32 - 1
    }

    fn give(&mut self, node: NodeId, local: u32) {
        let family = self.family(node);
        self.values[node.index()].local = local;
        self.values[family.index()].family_local = local;
        self.locals[local as usize].taken_in = self.block;
    }

    /// Does without liveness: only the values that stay in their blocks share.
    fn separate(&mut self, uses: &Groups<u32>) {
        for node in (0..self.values.len()).map(NodeId::new) {
            let is_distant = !uses[node.index()].is_empty();
            let value = &mut self.values[node.index()];
            (value.heir, value.family, value.family_local) = (NodeId::NONE, node, NOWHERE);
            value.is_separate = is_distant || value.local != NOWHERE;
            if is_distant && value.local == NOWHERE {
                self.values[node.index()].local = self.new_local(node);
            }
        }
    }

    fn walk(&mut self, plan: &Plan, live_in: &Groups<NodeId>, block: usize) {
        let graph = self.graph;
        self.block = block as u32;
        for pool in &mut self.pools {
            pool.seen = 0;
            pool.released.clear();
        }
        for node in &live_in[block] {
            self.locals[self.values[node.index()].local as usize].taken_in = self.block;
        }
        let live_out = graph.edge_numbers(block).flat_map(|edge| &live_in[graph.edges[edge].to as usize]);
        for node in live_out.copied().chain(passed_on(graph, block)) {
            self.values[node.index()].outlives = self.block;
        }
        for (at, step) in plan.steps(block).iter().enumerate() {
            if let Step::Get(node) = step {
                self.values[node.index()].last_read = at;
            }
        }
        // The parameters that get the local they prefer go first, so that no other takes it.
        let params = || graph.params(block).iter().filter(|param| plan.uses[param.index()] > 0);
        params().for_each(|&param| self.try_preferred(param));
        params().for_each(|&param| self.define(param));
        for (at, &step) in plan.steps(block).iter().enumerate() {
            match step {
                Step::Set(node) | Step::Tee(node) => self.define(node),
                Step::Get(node) if self.values[node.index()].last_read == at => self.release(node),
                _ => {}
            }
        }
    }

    fn is_free(&self, local: u32) -> bool {
        self.locals.get(local as usize).is_some_and(|local| local.taken_in != self.block)
    }

    fn try_preferred(&mut self, node: NodeId) {
        let family = self.family(node);
        let Value { local, heir, .. } = self.values[node.index()];
        let of_heir = self.values.get(heir.index()).map_or(NOWHERE, |heir| heir.local);
        let wishes = [of_heir, self.values[family.index()].family_local];
        if local == NOWHERE
            && let Some(free) = wishes.into_iter().find(|&wish| self.is_free(wish))
        {
            self.give(node, free);
        }
    }

    fn define(&mut self, node: NodeId) {
        self.try_preferred(node);
        let class = self.class(node);
        while self.values[node.index()].local == NOWHERE {
            let pool = &mut self.pools[class];
            let unseen = pool.all.get(pool.seen).copied();
            pool.seen += usize::from(unseen.is_some());
            match unseen.or_else(|| pool.released.pop()) {
                Some(local) if self.is_free(local) => self.give(node, local),
                Some(_) => {}
                None => {
                    let local = self.new_local(node);
                    self.pools[class].all.push(local);
                }
            }
        }
    }

    fn release(&mut self, node: NodeId) {
        let Value { local, is_separate, outlives, .. } = self.values[node.index()];
        if !is_separate && outlives != self.block {
            self.locals[local as usize].taken_in = NOWHERE;
            self.pools[self.locals[local as usize].class].released.push(local);
        }
    }

    /// Numbers the locals so that those of one type stand together.
    fn finish(self, reserved: u32) -> Locals {
        let params = self.graph.params(0).len();
        let mut numbers: Vec<u32> = (0..self.locals.len() as u32).collect();
        let (mut declarations, mut declared) = (Vec::new(), params as u32);
        let mut next = declared + reserved;
        for (class, ty) in TYPES.into_iter().enumerate() {
            for local in (params..self.locals.len()).filter(|&local| self.locals[local].class == class) {
                numbers[local] = next;
                next += 1;
            }
            declarations.extend((next > declared).then_some((next - declared, ty)));
            declared = next;
        }
        let index = |value: &Value| numbers.get(value.local as usize).copied().unwrap_or(NOWHERE);
        Locals { indices: self.values.iter().map(index).collect(), declarations }
    }
}
