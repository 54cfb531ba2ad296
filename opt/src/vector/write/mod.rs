//! Writes nodes as vector instructions.
//!
//! A node has more lanes than one vector holds, as a rule, and is asked for a *slice* at a time, in lanes of some size.
//! An integer is computed in the lanes that suit it, and widened or narrowed from there. Asking for one slice after
//! another keeps few vectors alive at once. What does not change from turn to turn is written apart.

mod compute;
mod fold;
mod memory;
mod moves;

use ir::{Feature, Inst, Lanes, Op, Type, Value, VectorOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cost;
use super::node::{Id, Kind, Nodes, low_bit};
use super::range::Fit;

pub use fold::Fold;
pub use memory::StoreGroup;

/// How much is done at once.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The size of the largest vector.
    pub bytes: u32,
    pub turns: u32,
    /// Whether the last turn has the first lanes, which suits a loop that goes down through memory.
    pub is_reversed: bool,
}

/// Some lanes in a row, which one vector holds. If they do not fill it, its other lanes may have anything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slice {
    pub first: u32,
    pub count: u32,
}

impl Slice {
    fn halves(self) -> [Slice; 2] {
        let count = self.count / 2;
        [Slice { first: self.first, count }, Slice { first: self.first + count, count }]
    }

    /// The slice of `count` lanes that this one lies in.
    fn within(self, count: u32) -> Slice {
        Slice { first: self.first / count * count, count }
    }

    fn lanes(self) -> std::ops::Range<u32> {
        self.first..self.first + self.count
    }
}

/// A vector that one round of a loop passes to the next.
#[derive(Clone, Copy)]
pub struct Passed {
    /// A `Counter` or a `Delayed`, and the size of the lanes.
    pub node: Id,
    size: u32,
    pub param: Value,
    pub first: Value,
    pub latest: Value,
}

/// A slice that has been computed in its node's own lanes.
pub struct Computed {
    pub node: Id,
    pub size: u32,
    pub slice: Slice,
    pub vector: Value,
}

/// How far a writer has got.
#[derive(Clone, Copy)]
pub struct Mark {
    pub written: usize,
    pub computed: usize,
    pub cost: u32,
    remembered: usize,
}

type Request = (Id, u32, u32, Slice);

pub struct Writer<'a, 'b> {
    pub nodes: &'a mut Nodes<'b>,
    pub shape: Shape,
    /// For each stream, the turn that its pointer is for.
    pub origins: Vec<i64>,
    /// The header's parameters as the first turn has them, and their steps if they are counters.
    pub params: Vec<(Value, i64)>,
    /// The block whose parameters the `passed` are.
    pub block: ir::Block,
    pub passed: Vec<Passed>,
    /// What runs once, and what runs in each round.
    pub before: Vec<Value>,
    pub inside: Vec<Value>,
    /// That of `inside`.
    pub cost: u32,
    /// For each of `inside`, the node that was being computed.
    pub authors: Vec<Id>,
    pub computed: Vec<Computed>,
    author: Id,
    model: Value,
    varying: FxHashSet<Value>,
    written: FxHashMap<Inst, Value>,
    slices: FxHashMap<Request, Value>,
    /// The keys of `slices`, in order.
    requests: Vec<Request>,
}

fn type_for(bytes: u32) -> Type {
    if bytes > 16 { Type::V256 } else { Type::V128 }
}

impl<'a, 'b> Writer<'a, 'b> {
    /// The new instructions get the source line of `model`.
    pub fn new(nodes: &'a mut Nodes<'b>, shape: Shape, model: Value) -> Self {
        Writer {
            nodes,
            shape,
            origins: Vec::new(),
            params: Vec::new(),
            block: ir::Block::NONE,
            passed: Vec::new(),
            before: Vec::new(),
            inside: Vec::new(),
            cost: 0,
            authors: Vec::new(),
            computed: Vec::new(),
            author: Id::NONE,
            requests: Vec::new(),
            model,
            varying: FxHashSet::default(),
            written: FxHashMap::default(),
            slices: FxHashMap::default(),
        }
    }

    /// Gives the loop a parameter.
    pub fn param(&mut self, ty: Type) -> Value {
        let param = self.nodes.func.push_param(self.block, ty);
        self.varying.insert(param);
        param
    }

    /// `base + index * step`, which costs nothing as a part of an address.
    pub fn indexed(&mut self, base: Value, index: Value, step: i64) -> Value {
        let (ty, cost) = (self.ty(base), self.cost);
        let step = self.nodes.func.constant(ty, step as u64);
        let distance = self.emit(Inst::binary(Op::Mul, ty, index, step));
        let address = self.emit(Inst::binary(Op::Add, ty, base, distance));
        self.cost = cost;
        address
    }

    pub fn mark(&self) -> Mark {
        Mark {
            written: self.inside.len(),
            computed: self.computed.len(),
            cost: self.cost,
            remembered: self.requests.len(),
        }
    }

    /// Forgets what has been written since the mark.
    pub fn go_back(&mut self, mark: Mark) {
        for value in self.inside.drain(mark.written..) {
            self.written.remove(&self.nodes.func[value]);
        }
        self.requests.drain(mark.remembered..).for_each(|request| _ = self.slices.remove(&request));
        self.authors.truncate(mark.written);
        self.computed.truncate(mark.computed);
        (self.cost, self.author) = (mark.cost, Id::NONE);
    }

    /// Gives up the instructions so far, which later ones then do not use.
    pub fn take_written(&mut self) -> Vec<Value> {
        self.written.clear();
        std::mem::take(&mut self.inside)
    }

    /// New parameters of `block` that from now on hold the node in lanes of `size` bytes.
    pub fn stand_in(&mut self, id: Id, size: u32, block: ir::Block) -> Vec<Value> {
        let slices = self.all_slices(id, size);
        let stand_in = |slice: Slice| {
            let param = self.nodes.func.add_param(block, type_for(slice.count * size));
            self.slices.insert((id, size, size, slice), param);
            self.requests.push((id, size, size, slice));
            param
        };
        slices.map(stand_in).collect()
    }

    /// All of a node.
    pub fn vectors(&mut self, id: Id, size: u32) -> Option<Vec<Value>> {
        self.all_slices(id, size).map(|slice| self.get(id, size, slice)).collect()
    }

    /// A vector of scalars, which are of the node's type.
    pub fn vector_of(&mut self, like: Id, scalars: &[Value]) -> Value {
        self.of_scalars(self.lanes_of(like, self.ty(scalars[0]).bytes()), scalars)
    }

    /// One lane of a vector that holds a node in lanes of its type.
    pub fn lane_of(&mut self, node: Id, vector: Value, lane: u32, size: u32) -> Value {
        let (lanes, per_half) = (self.lanes_of(node, size), 16 / size);
        let half = self.half(vector, lane / per_half);
        self.emit(Inst::get_lane(lanes, half, lane % per_half))
    }

    pub fn emit(&mut self, inst: Inst) -> Value {
        if let Some(&known) = self.written.get(&inst) {
            return known;
        }
        let value = self.nodes.func.add_for(self.model, inst);
        let func = &self.nodes.func;
        let is_fixed = !func.operands(value).iter().any(|it| self.varying.contains(it));
        if self.nodes.is_loop && is_fixed && inst.op.kind() != ir::Kind::Effect {
            self.before.push(value);
        } else {
            self.inside.push(value);
            self.authors.push(self.author);
            self.varying.insert(value);
            self.cost +=
                cost::of_vector(func, &inst, self.nodes.arch, !self.nodes.has(Feature::ThreeOperands));
        }
        // In straight code a store may come between two loads of the same place.
        if inst.ty != Type::Void && (self.nodes.is_loop || inst.op != Op::Load) {
            self.written.insert(inst, value);
        }
        value
    }

    fn ty(&self, value: Value) -> Type {
        self.nodes.func.ty(value)
    }

    /// An operation whose result has the type of its first operand.
    pub fn apply(&mut self, op: VectorOp, lanes: Lanes, operands: &[Value]) -> Value {
        self.apply_as(self.ty(operands[0]), op, lanes, operands)
    }

    fn apply_as(&mut self, ty: Type, op: VectorOp, lanes: Lanes, operands: &[Value]) -> Value {
        let lanes = if op.exists_for(lanes) { lanes } else { Lanes::I8 };
        self.emit(Inst { ty, ..Inst::vector(op, lanes, operands) })
    }

    fn repeated(&mut self, ty: Type, lanes: Lanes, bits: u64) -> Value {
        self.nodes.func.wide_constant(ty, lanes.repeat(bits))
    }

    fn lanes_of(&self, id: Id, size: u32) -> Lanes {
        match self.nodes[id].ty {
            Type::F32 => Lanes::F32,
            Type::F64 => Lanes::F64,
            _ => Lanes::of_bytes(size.min(8)),
        }
    }

    /// How many of the node's lanes of `size` bytes go into one vector.
    fn per_vector(&self, id: Id, size: u32) -> u32 {
        (self.shape.bytes / size).min(low_bit(self.nodes[id].members * self.shape.turns))
    }

    /// The slices that cover a node.
    fn all_slices(&self, id: Id, size: u32) -> impl Iterator<Item = Slice> + use<> {
        let (count, total) = (self.per_vector(id, size), self.nodes[id].members * self.shape.turns);
        (0..total / count).map(move |nth| Slice { first: nth * count, count })
    }

    /// The turn and the member of a lane.
    fn place(&self, id: Id, lane: u32) -> (u32, u32) {
        let (members, Shape { turns, is_reversed, .. }) = (self.nodes[id].members, self.shape);
        (if is_reversed { turns - 1 - lane / members } else { lane / members }, lane % members)
    }

    /// The low `size` bytes of some lanes of a node. None if that cannot be had.
    fn get(&mut self, id: Id, size: u32, slice: Slice) -> Option<Value> {
        let node = self.nodes[id];
        let own = match node.kind {
            _ if !node.is_known || !node.ty.is_int() && size != node.native => return None,
            Kind::Extend(fit) if size <= fit.bytes => return self.get(node.args[0], size, slice),
            Kind::Scalars => size,
            _ => size.clamp(node.floor, node.native),
        };
        self.resized(id, own, size, slice)
    }

    /// The same, for a node that is computed in lanes of `own` bytes.
    fn resized(&mut self, id: Id, own: u32, size: u32, slice: Slice) -> Option<Value> {
        if let Some(&known) = self.slices.get(&(id, own, size, slice)) {
            return Some(known);
        }
        let (vector, position) = self.locate(id, own, size, slice)?;
        let value = self.moved_down(vector, position);
        self.slices.insert((id, own, size, slice), value);
        self.requests.push((id, own, size, slice));
        Some(value)
    }

    /// A vector that has the slice, and the byte at which it starts there.
    fn locate(&mut self, id: Id, own: u32, size: u32, slice: Slice) -> Option<(Value, u32)> {
        let whole = slice.within(self.per_vector(id, size));
        if slice.count < whole.count && !self.comes_in_pieces(id, own, size) {
            let (vector, position) =
                (self.resized(id, own, size, whole)?, (slice.first - whole.first) * size);
            return Some((self.half(vector, position / 16), position % 16));
        }
        let vector = match own.cmp(&size) {
            std::cmp::Ordering::Less => self.widened(id, own, size, slice)?,
            std::cmp::Ordering::Equal => {
                let outer = std::mem::replace(&mut self.author, id);
                let vector = self.compute(id, size, slice)?;
                self.computed.push(Computed { node: id, size, slice, vector });
                self.author = outer;
                vector
            }
            std::cmp::Ordering::Greater => self.narrowed(id, own, size, slice)?,
        };
        Some((vector, 0))
    }

    /// Whether a small slice is best made by itself, and not cut from a whole vector.
    fn comes_in_pieces(&self, id: Id, own: u32, size: u32) -> bool {
        match self.nodes[id].kind {
            Kind::Scalars => true,
            Kind::Load => own <= size && self.nodes.has(Feature::SseLanes) && self.is_dense(id),
            _ => false,
        }
    }

    fn widened(&mut self, id: Id, own: u32, size: u32, slice: Slice) -> Option<Value> {
        let (narrow, position) = self.locate(id, own, size / 2, slice)?;
        let (ty, is_signed) = (type_for(slice.count * size), !self.nodes[id].range.is_natural());
        let (op, narrow) = match (position, is_signed) {
            (8, true) => (VectorOp::ExtendHighS, narrow),
            (8, false) => (VectorOp::ExtendHighU, narrow),
            (_, true) => (VectorOp::ExtendLowS, self.moved_down(narrow, position)),
            (_, false) => (VectorOp::ExtendLowU, self.moved_down(narrow, position)),
        };
        Some(self.apply_as(ty, op, Lanes::of_bytes(size), &[narrow]))
    }

    fn narrowed(&mut self, id: Id, own: u32, size: u32, slice: Slice) -> Option<Value> {
        let range = self.nodes[id].range;
        let op = match size {
            _ if size > 2 || !self.nodes.has(Feature::SseLanes) => None,
            _ if Fit::signed(size).holds(range) => Some(VectorOp::NarrowS),
            _ => Fit::unsigned(size).holds(range).then_some(VectorOp::NarrowU),
        };
        self.narrow(op, size, slice, |this, slice| this.resized(id, own, 2 * size, slice))
    }

    /// Halves the lanes that `wide` gives, by `op` or else by dropping their upper halves.
    fn narrow(
        &mut self,
        op: Option<VectorOp>,
        size: u32,
        slice: Slice,
        mut wide: impl FnMut(&mut Self, Slice) -> Option<Value>,
    ) -> Option<Value> {
        let sources = if 2 * size * slice.count > self.shape.bytes {
            let [low, high] = slice.halves();
            [wide(self, low)?, wide(self, high)?]
        } else {
            let only = wide(self, slice)?;
            [self.half(only, 0), self.half(only, 1)]
        };
        let packed = match op {
            Some(op) => self.apply(op, Lanes::of_bytes(size), &sources),
            None => self.shuffle(sources, size, |lane| 2 * lane),
        };
        let is_wide = self.ty(packed) == Type::V256;
        Some(if is_wide { self.apply(VectorOp::SwapMiddle, Lanes::I64, &[packed]) } else { packed })
    }

    /// Whether any lane of a mask holds, as an `I32`. It may err toward yes.
    pub fn any(&mut self, mask: Id) -> Option<Value> {
        let all = self
            .vectors(mask, self.nodes[mask].floor)?
            .into_iter()
            .reduce(|a, b| self.apply(VectorOp::Or, Lanes::I8, &[a, b]))?;
        Some(self.apply_as(Type::I32, VectorOp::AnyTrue, Lanes::I8, &[all]))
    }

    /// The same number as a `ty`.
    pub fn as_type(&mut self, value: Value, ty: Type) -> Value {
        self.scalar_unary(if ty == Type::I64 { Op::Sext } else { Op::Wrap }, ty, value)
    }

    fn scalar_unary(&mut self, op: Op, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.emit(Inst::unary(op, ty, value)) }
    }
}
