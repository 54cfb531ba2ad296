//! The graph of nodes, and what follows for each node from its operands: its range and the lanes that suit it.

use std::ops::Index;

use ir::{Arch, Cpu, Editor, Feature, Mem, Op, Span, Type, Value, VectorOp};
use rustc_hash::FxHashMap;

use super::range::{Fit, Range};
use crate::pipeline::Context;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(u32);

impl Id {
    /// What cannot be computed in vectors.
    pub const UNKNOWN: Id = Id(0);
    pub const NONE: Id = Id(u32::MAX);
}

/// A condition is a *mask*: minus one where it holds, and else zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Unknown,
    /// Lists a value for each member, which is the same in every turn.
    Scalars,
    /// Lists an access for each member. An operand, if it has one, is the mask of the lanes that may be read.
    Load,
    /// The loop's counter of this number, plus the constant that it lists for each member.
    Counter(u32),
    /// The header's parameter of this number, which is no counter. No packed node depends on one.
    Carried(u32),
    /// Each lane is the one before it in the operand, and the first is that parameter.
    Delayed(u32),
    /// Takes its members from the nodes that it lists, one from each in turn.
    Weave,

    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Not,
    Neg,
    Shl,
    Shr {
        is_logical: bool,
    },
    /// What such a lane would give back of the operand.
    Extend(Fit),
    /// The operand, or the nearest number that such a lane holds.
    Saturate(Fit),
    Equal,
    Less {
        is_signed: bool,
    },
    Extreme {
        is_max: bool,
        is_signed: bool,
    },
    Abs,
    /// `|a - b|`.
    Distance,
    /// An operation on operands that such lanes hold, and whose result they hold.
    Narrow(VectorOp, Fit),
    Bswap,
    /// A mask, and the two values that it chooses between.
    Select,

    /// An operation on lanes of floats.
    Float(VectorOp),
    /// From an integer or float to another kind, by this operation of the IR.
    Convert(Op),
    /// The members are vectors already, and this is their instruction with its `aux`. It lists the operand that is no
    /// vector of its own: a shift's count, or a shuffle's numbers.
    Whole(Op, u16),
}

impl Kind {
    /// Whether the low bytes of the result need only the low bytes of the operands.
    fn truncates(self) -> bool {
        use Kind::*;
        matches!(self, Add | Sub | Mul | And | Or | Xor | Not | Neg | Shl | Select)
    }

    pub fn commutes(self) -> bool {
        use {Kind::*, VectorOp as V};
        matches!(self, Add | Mul | And | Or | Xor | Equal | Extreme { .. } | Distance)
            || matches!(self, Float(V::Add | V::Mul | V::Eq | V::Min | V::Max))
            || matches!(self, Narrow(op, _) if !matches!(op, V::SubSatS | V::SubSatU))
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    /// An integer wraps at this type's width.
    pub ty: Type,
    pub args: [Id; 3],
    list: Span,
    pub members: u32,
    pub range: Range,
    /// It is computed in lanes of `floor` to `native` bytes, as near as may be to those that are asked for.
    pub floor: u32,
    pub native: u32,
    /// Of all that it needs: the least power of two in the bytes that a load takes for one turn, and the greatest in
    /// those that any node takes.
    pub narrowest: u32,
    pub widest: u32,
    /// A bit for each `Carried` that it depends on.
    pub carried: u32,
    /// Whether it depends on more than counters and scalars.
    pub has_data: bool,
    pub is_known: bool,
    /// A scalar value that is the same, if there is one.
    pub origin: Value,
}

impl Node {
    pub fn operands(&self) -> impl Iterator<Item = Id> + use<> {
        self.args.into_iter().take_while(|&id| id != Id::NONE)
    }
}

/// Accesses whose addresses differ by constants.
#[derive(Clone, Copy)]
pub struct Stream {
    /// What their offsets count from, in the first turn of the code that is being written.
    pub pointer: Value,
    pub step: i64,
    pub mem: Mem,
}

#[derive(Clone, Copy)]
pub struct Access {
    /// The `Load` or `Store`.
    pub value: Value,
    pub stream: usize,
    pub offset: i64,
    pub bytes: u32,
    /// Whether its bytes can be read in every turn.
    pub is_safe: bool,
    /// In straight code, the first position to which a load may move, and its own.
    pub window: (u32, u32),
}

pub struct Nodes<'a> {
    pub func: &'a mut Editor,
    pub arch: Arch,
    cpu: Cpu,
    pub streams: Vec<Stream>,
    pub accesses: Vec<Access>,
    /// For each of the header's parameters that is no counter, what the next turn gets. Empty in straight code.
    pub nexts: Vec<Id>,
    pub is_loop: bool,
    nodes: Vec<Node>,
    lists: Vec<u32>,
    made: FxHashMap<(Kind, Type, [Id; 3], u32), Id>,
    pub(super) by_value: FxHashMap<Value, Id>,
    pub(super) packs: FxHashMap<Vec<Id>, Id>,
    /// In straight code, the members of each pack.
    pub(super) members: FxHashMap<Id, Vec<Id>>,
}

impl Index<Id> for Nodes<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

/// The greatest power of two that divides `number`.
pub fn low_bit(number: u32) -> u32 {
    number & number.wrapping_neg()
}

/// The size of the largest lane, which is a whole vector.
const WHOLE: u32 = 16;

impl<'a> Nodes<'a> {
    pub fn new(func: &'a mut Editor, context: &Context, is_loop: bool) -> Nodes<'a> {
        let mut nodes = Nodes {
            func,
            arch: context.decls.target.arch(),
            cpu: context.options.cpu,
            streams: Vec::new(),
            accesses: Vec::new(),
            nexts: Vec::new(),
            is_loop,
            nodes: Vec::new(),
            lists: Vec::new(),
            made: FxHashMap::default(),
            by_value: FxHashMap::default(),
            packs: FxHashMap::default(),
            members: FxHashMap::default(),
        };
        nodes.listing(Kind::Unknown, Type::I32, &[], &[]);
        nodes
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.cpu.has(self.arch, feature)
    }

    pub fn list(&self, id: Id) -> &[u32] {
        &self.lists[self[id].list.range()]
    }

    pub fn values(&self, id: Id) -> impl Iterator<Item = Value> + '_ {
        self.list(id).iter().map(|&number| Value(number))
    }

    pub fn strands(&self, weave: Id) -> impl Iterator<Item = Id> + '_ {
        self.list(weave).iter().map(|&number| Id(number))
    }

    pub fn members_of(&self, pack: Id) -> &[Id] {
        self.members.get(&pack).map_or(&[], Vec::as_slice)
    }

    /// A scalar that a pack of straight code stands for.
    pub fn model_of(&self, pack: Id) -> Option<Value> {
        self.members_of(pack).iter().map(|&it| self[it].origin).find(|&it| it != Value::NONE)
    }

    /// The access of one member of a `Load`.
    pub fn access(&self, load: Id, member: u32) -> Access {
        self.accesses[self.list(load)[member as usize] as usize]
    }

    /// The integer that every lane has, if that is a constant.
    pub fn number(&self, id: Id) -> Option<i128> {
        let Node { kind, ty, range, .. } = self[id];
        (kind == Kind::Scalars && ty.is_int() && range.low == range.high).then_some(range.low)
    }

    /// The scalar that every lane has.
    pub fn uniform(&self, id: Id) -> Option<Value> {
        let first = self.values(id).next().filter(|_| self[id].kind == Kind::Scalars)?;
        self.values(id).all(|value| value == first).then_some(first)
    }

    /// The operands of `id`, if it is of this kind.
    pub fn operands_of(&self, id: Id, kind: Kind) -> Option<(Id, Id)> {
        (self[id].kind == kind).then(|| (self[id].args[0], self[id].args[1]))
    }

    pub fn constant(&mut self, ty: Type, bits: i128) -> Id {
        let value = self.func.constant(ty, bits as u64);
        self.scalar(value)
    }

    pub fn make(&mut self, kind: Kind, ty: Type, operands: &[Id]) -> Id {
        self.listing(kind, ty, operands, &[])
    }

    pub fn weave(&mut self, ty: Type, strands: &[Id]) -> Id {
        let list: Vec<u32> = strands.iter().map(|id| id.0).collect();
        self.listing(Kind::Weave, ty, &[], &list)
    }

    pub fn listing(&mut self, kind: Kind, ty: Type, operands: &[Id], list: &[u32]) -> Id {
        let mut args = [Id::NONE; 3];
        args[..operands.len()].copy_from_slice(operands);
        let id = Id(self.nodes.len() as u32);
        if list.len() <= 1 {
            let known = *self.made.entry((kind, ty, args, list.first().copied().unwrap_or(0))).or_insert(id);
            if known != id {
                return known;
            }
        }
        let span = Span::new(self.lists.len(), self.lists.len() + list.len());
        self.lists.extend(list);
        let node = self.derive(kind, ty, args, span);
        self.nodes.push(node);
        id
    }

    /// Says that `value` is the same as the node `id`.
    pub fn name(&mut self, value: Value, id: Id) {
        self.by_value.insert(value, id);
        self.originate(id, value);
    }

    pub(super) fn originate(&mut self, id: Id, value: Value) {
        let node = &mut self.nodes[id.0 as usize];
        if node.origin == Value::NONE && id != Id::UNKNOWN {
            node.origin = value;
        }
    }

    /// Tells more of the range of a `Scalars`.
    pub(super) fn bound(&mut self, id: Id, range: Range) {
        let node = &mut self.nodes[id.0 as usize];
        (node.range, node.native) = (range, range.fit().bytes);
    }

    fn derive(&self, kind: Kind, ty: Type, args: [Id; 3], list: Span) -> Node {
        let listed = &self.lists[list.range()];
        let strands = listed.iter().filter(|_| kind == Kind::Weave).map(|&number| Id(number));
        let inputs = args.into_iter().take_while(|&id| id != Id::NONE).chain(strands).map(|id| &self[id]);
        let members = match kind {
            Kind::Scalars | Kind::Load | Kind::Counter(_) => list.len,
            Kind::Weave => inputs.clone().map(|it| it.members).sum(),
            _ => inputs.clone().next().map_or(1, |it| it.members),
        };
        let mut node = Node {
            kind,
            ty,
            args,
            list,
            members,
            range: Range::of(ty),
            floor: inputs.clone().filter(|it| it.kind != Kind::Scalars).map(|it| it.floor).min().unwrap_or(1),
            native: inputs.clone().map(|it| it.native).max().unwrap_or(1),
            narrowest: inputs.clone().map(|it| it.narrowest).min().unwrap_or(u32::MAX),
            widest: inputs.clone().map(|it| it.widest).max().unwrap_or(1),
            carried: inputs.clone().fold(0, |bits, it| bits | it.carried),
            has_data: matches!(kind, Kind::Load | Kind::Carried(_)) || inputs.clone().any(|it| it.has_data),
            is_known: kind != Kind::Unknown && inputs.clone().all(|it| it.is_known),
            origin: Value::NONE,
        };
        if let Kind::Carried(nth) = kind {
            node.carried = 1 << nth;
        }
        if ty.is_int() {
            let exact = self.exact_range(&node);
            let wraps = Range::of(ty).union(exact) != Range::of(ty);
            node.range = if wraps { Range::of(ty) } else { exact };
            (node.floor, node.native) = self.sizes(&node, wraps);
        } else {
            (node.floor, node.native) = (ty.bytes().min(WHOLE), ty.bytes().min(WHOLE));
        }
        if kind != Kind::Scalars {
            node.widest = node.widest.max(low_bit(members * node.floor));
        }
        if kind == Kind::Load {
            node.narrowest = node.narrowest.min(low_bit(members * node.native));
        }
        node
    }

    /// Whether the node, a sum or the like, is what it would be without any width.
    pub fn is_exact(&self, id: Id) -> bool {
        self.exact_range(&self[id]) == self[id].range
    }

    /// The range of an integer before it wraps.
    fn exact_range(&self, node: &Node) -> Range {
        let [a, b, c] = node.args.map(|id| if id == Id::NONE { Range::TRUTH } else { self[id].range });
        let (all, top) = (Range::of(node.ty), i128::from(node.ty.bits()) - 1);
        let counts = if b.is_natural() && b.high <= top { b } else { Range::new(0, top) };
        let listed = self.lists[node.list.range()].iter();
        match node.kind {
            Kind::Scalars => {
                listed.map(|&it| self.scalar_range(Value(it))).reduce(Range::union).unwrap_or(all)
            }
            Kind::Weave => listed.map(|&it| self[Id(it)].range).reduce(Range::union).unwrap_or(all),
            Kind::Load => self.loaded(node).range(),
            Kind::Add => a.plus(b),
            Kind::Sub => a.plus(b.negated()),
            Kind::Mul => a.times(b),
            Kind::Neg => a.negated(),
            Kind::Not => a.negated().plus(Range::new(-1, -1)),
            Kind::And => match [a, b].into_iter().filter(|it| it.is_natural()).map(|it| it.high).min() {
                Some(high) => Range::new(0, high),
                None => a.union(b).smeared(),
            },
            Kind::Or | Kind::Xor => a.union(b).smeared(),
            Kind::Shl => a.times(Range::new(1 << counts.low, 1 << counts.high)),
            Kind::Shr { is_logical: true } if !a.is_natural() => {
                Range::new(0, all.high * 2 + 1).shifted_right(counts)
            }
            Kind::Shr { .. } => a.shifted_right(counts),
            Kind::Extend(fit) | Kind::Saturate(fit) | Kind::Narrow(_, fit) => fit.range(),
            Kind::Equal | Kind::Less { .. } | Kind::Float(_) => Range::MASK,
            Kind::Extreme { is_max, is_signed } => extreme_range(is_max, is_signed, a, b),
            Kind::Abs => a.magnitude(),
            Kind::Distance => a.plus(b.negated()).magnitude(),
            Kind::Select => b.union(c),
            _ => all,
        }
    }

    fn scalar_range(&self, value: Value) -> Range {
        let inst = &self.func[value];
        match self.made.get(&(Kind::Scalars, inst.ty, [Id::NONE; 3], value.0)) {
            _ if inst.op == Op::Const => Range::new(inst.signed().into(), inst.signed().into()),
            Some(&id) if let Some(known) = self.nodes.get(id.0 as usize) => known.range,
            _ => match self.by_value.get(&value) {
                Some(&id) if self[id].is_known => self[id].range,
                _ => Range::of(inst.ty),
            },
        }
    }

    /// The lanes that a `Load` of integers reads.
    pub fn loaded(&self, load: &Node) -> Fit {
        let access = self.accesses[self.lists[load.list.start as usize] as usize];
        let width = self.func[access.value].mem().width();
        Fit { bytes: access.bytes, is_signed: width.is_signed() || access.bytes == load.ty.bytes() }
    }

    /// The `floor` and `native` of an integer node, which holds those of its operands so far.
    fn sizes(&self, node: &Node, wraps: bool) -> (u32, u32) {
        let (fit, full) = (node.range.fit().bytes, node.ty.bytes());
        let [a, b, _] = node.args;
        let both = |size| (size, size);
        let is_plain_shift = || self[b].range.low == self[b].range.high;
        match node.kind {
            Kind::Scalars | Kind::Counter(_) | Kind::Carried(_) => (1, fit),
            Kind::Load => both(self.loaded(node).bytes),
            Kind::Weave => (1, fit.max(node.native)),
            Kind::Delayed(_) => (node.floor.min(full), full),
            Kind::Shl | Kind::Shr { .. } if !is_plain_shift() => both(full),
            kind if kind.truncates() => {
                let least = if kind == Kind::Mul { 2 } else { 1 };
                let native = if wraps { full } else { node.native.max(fit).max(least) };
                (node.floor.clamp(least, native), native)
            }
            Kind::Shr { is_logical: true } if !self[a].range.is_natural() => both(full),
            Kind::Shr { .. } => both(self[a].native),
            Kind::Extend(Fit { bytes, is_signed }) => (
                node.floor.min(bytes),
                if node.floor > 4 && is_signed { bytes } else { node.floor.max(bytes) },
            ),
            Kind::Saturate(fit) | Kind::Narrow(_, fit) => both(fit.bytes),
            Kind::Equal | Kind::Less { .. } | Kind::Extreme { .. } | Kind::Distance => {
                both(node.native.max(self[a].range.union(self[b].range).fit().bytes))
            }
            Kind::Abs if !wraps => both(node.native.max(self[a].range.fit_as(true).bytes)),
            Kind::Float(_) => both(node.native),
            _ => both(full),
        }
    }
}

fn extreme_range(is_max: bool, is_signed: bool, a: Range, b: Range) -> Range {
    let natural = [a, b].into_iter().find(|it| it.is_natural());
    match (is_max, is_signed || a.union(b).is_natural()) {
        (true, true) => Range::new(a.low.max(b.low), a.high.max(b.high)),
        (false, true) => Range::new(a.low.min(b.low), a.high.min(b.high)),
        (false, false) if let Some(bound) = natural => Range::new(0, bound.high),
        _ => a.union(b),
    }
}
