//! Decides what the vector loops compute, and how much of it at once.

use ir::{Block, Type, Value};

use super::body::{self, Stored};
use super::conflicts::{Check, Conflicts};
use super::streams::Memory;
use super::{Site, reduction};
use crate::analysis::linear::Linear;
use crate::vector::node::{Access, Id, Kind, Nodes, low_bit};
use crate::vector::range::Range;
use crate::vector::write::{Fold, Shape, StoreGroup};

const MAX_CHECKS: usize = 12;
/// The most vectors that one node takes in one round.
const MAX_VECTORS: u32 = 4;
/// A round takes more vectors until it has about this many instructions.
const UNROLLED_COST: u32 = 32;
/// A load of what was stored fewer vectors ago than this would wait for the store to finish.
const CLEARANCE: u32 = 4;

/// What becomes of a parameter of the header.
pub enum Role {
    Counter(i64),
    Gathers(Fold),
    /// It passes a value on to the next turn, and no further.
    Delays,
}

/// How to tell what a value of the loop was in the last turn.
#[derive(Clone, Copy)]
pub enum Outcome {
    Linear(Linear),
    /// It is what the parameter of this number is given.
    Passed(usize),
}

pub struct Plan {
    pub memory: Memory,
    pub roles: Vec<Role>,
    pub groups: Vec<StoreGroup>,
    /// Stores at fixed addresses, with the parameter whose value each has in the end.
    pub last_stores: Vec<(Access, usize)>,
    pub escape: Option<Id>,
    /// The values that are used after the loop, with their blocks. None if the original loop must do the last turn.
    pub outcomes: Option<Vec<(Value, Block, Outcome)>>,
    pub checks: Vec<Check>,
    /// Of the main loop, and of the tail loop if there is one.
    pub shapes: Vec<Shape>,
    pub scalar_cost: u32,
    takes_indexes: bool,
}

impl Plan {
    pub(super) fn make(nodes: &mut Nodes, site: Site, memory: Memory, bytes: u32) -> Option<Plan> {
        let body = body::read(nodes, site, &memory)?;
        let roles = roles(nodes, site)?;
        let (fixed, moving): (Vec<_>, _) =
            body.stores.iter().partition(|it| memory.streams[it.access.stream].step == 0);
        let last_stores = fixed.iter().map(|it| last_store(nodes, &roles, it)).collect::<Option<_>>()?;
        let mut plan = Plan {
            groups: groups(nodes, moving),
            escape: body.escape.map(|mask| nodes.pack(&[mask])),
            outcomes: outcomes(nodes, site, &memory, &roles),
            memory,
            roles,
            last_stores,
            checks: Vec::new(),
            shapes: Vec::new(),
            scalar_cost: body.cost,
            takes_indexes: site.context.costs().indexes_with_offset,
        };
        (plan.roots().all(|root| nodes[root].is_known) && plan.can_escape(nodes)).then_some(())?;
        let conflicts = Conflicts { func: nodes.func, memory: &plan.memory, body: &body };
        let shapes = plan.choose_shapes(nodes, site, &conflicts, bytes)?;
        (plan.checks, plan.shapes) = (conflicts.checks(shapes[0].turns), shapes);
        (plan.checks.len() <= MAX_CHECKS).then_some(plan)
    }

    pub fn folds(&self) -> impl Iterator<Item = (usize, &Fold)> {
        self.roles
            .iter()
            .enumerate()
            .filter_map(|(nth, role)| if let Role::Gathers(fold) = role { Some((nth, fold)) } else { None })
    }

    /// Whether the number of the turn serves a stream as an index, so that it needs no pointer of its own.
    pub fn is_indexed(&self, stream: usize) -> bool {
        let stream = &self.memory.streams[stream];
        self.takes_indexes && !stream.mem.is_heap() && matches!(stream.step, 1 | 2 | 4 | 8)
    }

    fn roots(&self) -> impl Iterator<Item = Id> {
        let stored = self.groups.iter().flat_map(|group| [Some(group.value), group.mask]).flatten();
        stored.chain(self.folds().flat_map(|(_, fold)| fold.terms.iter().copied())).chain(self.escape)
    }

    /// A loop that may be left early reads ahead, and may be left before it has done anything.
    fn can_escape(&self, nodes: &Nodes) -> bool {
        let is_harmless = |role: &Role| match role {
            Role::Gathers(fold) => {
                matches!(fold.kind, Kind::Add | Kind::Or | Kind::Xor) && fold.kept.is_none()
            }
            role => matches!(role, Role::Counter(_)),
        };
        self.escape.is_none()
            || nodes.streams.iter().all(|it| it.mem.is_heap())
                && self.roles.iter().all(is_harmless)
                && self.last_stores.is_empty()
    }

    /// The least and the most bytes that one turn takes in some vector, as powers of two.
    fn widths(&self, nodes: &Nodes) -> Option<(u32, u32)> {
        let stored = self.groups.iter().map(|group| low_bit(nodes[group.value].members * group.first.bytes));
        let own: Vec<u32> = stored.chain(self.folds().map(|(_, fold)| fold.bytes_per_turn(nodes))).collect();
        let narrowest = self.roots().map(|it| nodes[it].narrowest).fold(*own.iter().min()?, u32::min);
        Some((narrowest, self.roots().map(|it| nodes[it].widest).fold(*own.iter().max()?, u32::max)))
    }

    /// The main loop fills the vectors of the narrowest lanes, and several if there is little to do. The tail loop fills
    /// one small vector of the widest.
    fn choose_shapes(
        &self,
        nodes: &Nodes,
        site: Site,
        conflicts: &Conflicts,
        bytes: u32,
    ) -> Option<Vec<Shape>> {
        let (narrowest, widest) = self.widths(nodes)?;
        let members = self.roots().map(|it| nodes[it].members).max()?;
        let has_vectors = self.roots().any(|it| nodes[it].ty == Type::V128);
        let filling = (bytes / narrowest).min((MAX_VECTORS * bytes / widest).max(16 / narrowest)).max(1);
        let vector_cost = (self.scalar_cost / members).max(1) * (filling * widest).div_ceil(bytes);
        // Lanes that must be moved make a round long enough.
        let is_spread = |it: &Access| nodes.streams[it.stream].step.unsigned_abs() > it.bytes.into();
        let is_long = self.escape.is_some()
            || nodes.accesses.iter().any(is_spread) && site.context.options.level != crate::Level::O3;
        let vectors = if is_long { 1 } else { (UNROLLED_COST / vector_cost).clamp(1, MAX_VECTORS) };
        let most = self.known_turns().or(site.evolution.most_turns(nodes.func, site.graph, site.natural));
        let choices = std::iter::successors(Some(filling << vectors.ilog2()), |&turns| {
            Some(turns / 2).filter(|&it| it > 0)
        });
        let mut choices =
            choices.filter(|&turns| turns * members > 1 && most.is_none_or(|most| u64::from(turns) <= most));
        let turns =
            choices.find(|&turns| conflicts.allow(turns.max(CLEARANCE * turns.clamp(2, filling.max(2)))))?;

        let leading = self.groups.first().map(|it| &nodes.streams[it.first.stream]).or(nodes.streams.first());
        let main = Shape { bytes, turns, is_reversed: leading.is_some_and(|stream| stream.step < 0) };
        let gathering = self.folds().map(|(_, fold)| 16 / fold.bytes_per_turn(nodes)).max().unwrap_or(1);
        let tail = Shape { bytes: 16, turns: (16 / widest).max(4 / narrowest).max(gathering).max(1), ..main };
        let is_needed = self.known_turns().is_none_or(|known| known % u64::from(turns) >= tail.turns.into());
        let has_tail = tail.turns < turns && is_needed && !has_vectors && self.escape.is_none();
        (!has_vectors || bytes > 16).then(|| [main].into_iter().chain(has_tail.then_some(tail)).collect())
    }

    /// Whether fewer turns are left for a loop of this shape than two of its rounds take.
    pub fn runs_once(&self, shape: Shape) -> bool {
        let (main, twice) = (self.shapes[0].turns, 2 * u64::from(shape.turns));
        match self.known_turns() {
            Some(known) if shape.turns == main => known < twice,
            known => {
                shape.turns != main && known.map_or((main - 1).into(), |it| it % u64::from(main)) < twice
            }
        }
    }

    /// How many turns the vector loops may do, if that is a constant.
    pub fn known_turns(&self) -> Option<u64> {
        self.memory.count.known_turns()?.checked_sub(self.outcomes.is_none().into())
    }
}

fn roles(nodes: &mut Nodes, site: Site) -> Option<Vec<Role>> {
    let params = nodes.func.params(site.natural.header()).to_vec();
    let role = |(nth, param): (u32, Value)| match site.evolution.counter(param) {
        Some(counter) => Some(Role::Counter(counter.step)),
        None if nodes[nodes.nexts[nth as usize]].carried >> nth & 1 == 0 => Some(Role::Delays),
        None => {
            let reorders_floats =
                site.context.options.vectorizing.reorders_floats && !nodes.func.attributes.exact;
            let first = first_range(nodes, site, nth as usize)?;
            reduction::find(nodes, nth, nodes.func.ty(param), first, reorders_floats).map(Role::Gathers)
        }
    };
    (0..).zip(params).map(role).collect()
}

/// What the header's parameter of this number may be as the loop starts.
fn first_range(nodes: &mut Nodes, site: Site, nth: usize) -> Option<Range> {
    let range = |&edge: &ir::EdgeId| {
        let first = nodes.scalar(nodes.func.args(&nodes.func[edge])[nth]);
        if nodes[first].is_known { nodes[first].range } else { Range::of(Type::I64) }
    };
    site.natural.entries.iter().map(range).reduce(Range::union)
}

fn last_store(nodes: &mut Nodes, roles: &[Role], store: &Stored) -> Option<(Access, usize)> {
    let is_stored = |nth: &usize| nodes.for_store(nodes.nexts[*nth], store.access.bytes) == store.value;
    let nth = (0..roles.len()).filter(|&nth| matches!(roles[nth], Role::Gathers(_))).find(is_stored)?;
    store.mask.is_none().then_some((store.access, nth))
}

/// Packs the stores that follow each other in memory.
fn groups(nodes: &mut Nodes, mut stores: Vec<&Stored>) -> Vec<StoreGroup> {
    stores.sort_by_key(|it| (it.access.stream, it.access.offset));
    let follows = |a: &&Stored, b: &&Stored| {
        let (first, second) = (a.access, b.access);
        (first.stream, first.offset + i64::from(first.bytes), first.bytes)
            == (second.stream, second.offset, second.bytes)
            && a.mask.is_some() == b.mask.is_some()
    };
    let group = |run: &[&Stored]| {
        let (values, masks): (Vec<Id>, Vec<Option<Id>>) = run.iter().map(|it| (it.value, it.mask)).unzip();
        let masks: Option<Vec<Id>> = masks.into_iter().collect();
        StoreGroup {
            first: run[0].access,
            value: nodes.pack(&values),
            mask: masks.map(|masks| nodes.pack(&masks)),
        }
    };
    stores.chunk_by(follows).map(group).collect()
}

fn outcomes(
    nodes: &Nodes,
    site: Site,
    memory: &Memory,
    roles: &[Role],
) -> Option<Vec<(Value, Block, Outcome)>> {
    let (func, Site { graph, natural, evolution, .. }) = (&**nodes.func, site);
    let latch = Some(natural.latches[0]).filter(|latch| latch.block == memory.counted)?;
    let mut inner_uses = rustc_hash::FxHashMap::<Value, u32>::default();
    for &block in &natural.blocks {
        let edges = func.out_edges(block).iter().filter(|edge| natural.contains(edge.to));
        let used = func
            .body(block)
            .iter()
            .flat_map(|&value| func.operands(value))
            .chain(edges.flat_map(|edge| func.args(edge)));
        used.for_each(|&value| *inner_uses.entry(value).or_default() += 1);
    }
    let outcome = |value: Value| {
        let is_passed = |&nth: &usize| {
            func.args(&func[latch.edge])[nth] == value && !matches!(roles[nth], Role::Counter(_))
        };
        let linear = || {
            evolution
                .linear(func, natural, value)
                .filter(|it| func.ty(value).is_int() && it.step.known().is_some())
        };
        (0..roles.len()).find(is_passed).map(Outcome::Passed).or_else(|| linear().map(Outcome::Linear))
    };
    // What a block that some turns skip defines is not seen past the end of the last.
    let passed = natural.blocks.iter().filter(|&&block| natural.always_passes(graph, block));
    let defined = passed
        .flat_map(|&block| func.params(block).iter().chain(func.body(block)).map(move |&it| (it, block)));
    let is_used_after = |&(value, _): &(Value, Block)| {
        graph.uses[value.index()] > inner_uses.get(&value).copied().unwrap_or(0)
    };
    defined.filter(is_used_after).map(|(value, block)| Some((value, block, outcome(value)?))).collect()
}
