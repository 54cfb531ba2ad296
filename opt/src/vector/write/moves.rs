//! Puts lanes where they belong: those made of scalars, of other nodes' lanes, and of the turn before.

use ir::{Feature, Inst, Lanes, Op, Type, Value, VectorOp};

use super::{Passed, Slice, Writer, type_for};
use crate::vector::node::{Id, Kind};

/// As a byte's number in a `Swizzle`: zero.
const NO_BYTE: u8 = 0x80;

/// A vector, and one of its lanes.
pub(super) type Pick = (Value, u32);

impl Writer<'_, '_> {
    /// A `V128` counts as both of its halves.
    pub(super) fn half(&mut self, vector: Value, number: u32) -> Value {
        let inst = self.nodes.func[vector];
        match inst.op {
            _ if inst.ty == Type::V128 => vector,
            Op::Join => inst.args[number as usize],
            Op::Wide => self.nodes.func.wide_constant(Type::V128, self.nodes.func.wide_bits(&inst)),
            _ => self.emit(Inst::half(vector, number)),
        }
    }

    pub(super) fn join(&mut self, [low, high]: [Value; 2]) -> Value {
        let (first, second) = (self.nodes.func[low], self.nodes.func[high]);
        match first.op {
            Op::Half if first.lane() == 0 && second == Inst::half(first.args[0], 1) => first.args[0],
            Op::Wide if low == high => {
                self.nodes.func.wide_constant(Type::V256, self.nodes.func.wide_bits(&first))
            }
            _ => self.emit(Inst::binary(Op::Join, Type::V256, low, high)),
        }
    }

    /// The first `bytes` of one vector, and then those of the other.
    pub(super) fn concatenate(&mut self, parts: [Value; 2], bytes: u32) -> Value {
        if bytes == 16 {
            self.join(parts)
        } else {
            self.shuffle(parts, bytes, |lane| lane % 2 * 16 / bytes + lane / 2)
        }
    }

    /// Lanes of `size` bytes, each from the lane of the two sources that `source` gives for it.
    pub(super) fn shuffle(&mut self, sources: [Value; 2], size: u32, source: impl Fn(u32) -> u32) -> Value {
        let limit = if sources[0] == sources[1] { 16 } else { 32 };
        let bytes: [u8; 16] =
            std::array::from_fn(|at| ((source(at as u32 / size) * size + at as u32 % size) % limit) as u8);
        if (0..).zip(bytes).all(|(at, byte)| at == byte) {
            return sources[0];
        }
        // As an operand, the numbers of a shuffle that needs a table can stay in a register.
        let is_rotation = (0..16).all(|at| bytes[at] == (bytes[0] + at as u8) % 16);
        if sources[0] == sources[1]
            && size < 4
            && !is_rotation
            && self.nodes.is_loop
            && self.nodes.has(Feature::SseLanes)
        {
            let numbers = self.nodes.func.wide_constant(self.ty(sources[0]), u128::from_le_bytes(bytes));
            return self.apply(VectorOp::Swizzle, Lanes::I8, &[sources[0], numbers]);
        }
        let numbers = self.nodes.func.wide_constant(Type::V128, u128::from_le_bytes(bytes));
        self.emit(Inst { ty: self.ty(sources[0]), ..Inst::shuffle(sources[0], sources[1], numbers) })
    }

    /// Brings the byte at `position` to the start.
    pub(super) fn moved_down(&mut self, vector: Value, position: u32) -> Value {
        self.shuffle([vector; 2], 1, |byte| byte + position)
    }

    /// A vector of these lanes, which is done in each half by itself.
    pub(super) fn gather(&mut self, picks: &[Pick], size: u32) -> Value {
        let mut sources: Vec<Value> = Vec::new();
        picks.iter().for_each(|&(source, _)| sources.extend((!sources.contains(&source)).then_some(source)));
        let count = 16 / size;
        let number = |(source, lane): Pick| {
            sources.iter().position(|&it| it == source).unwrap_or(0) as u32 * count + lane
        };
        let numbers: Vec<u32> = picks.iter().map(|&pick| number(pick)).collect();
        match sources[..] {
            [a] => self.shuffle([a, a], size, |lane| continued(&numbers, lane)),
            [a, b] => self.shuffle([a, b], size, |lane| continued(&numbers, lane)),
            [a, b, c, d] if numbers.iter().copied().eq((numbers[0]..).step_by(4).take(count as usize)) => {
                let halved =
                    [[a, b], [c, d]].map(|pair| self.shuffle(pair, size, |lane| 2 * lane + numbers[0] % 2));
                self.shuffle(halved, size, |lane| 2 * lane + numbers[0] / 2)
            }
            _ => {
                let parts: Vec<Value> =
                    sources.iter().map(|&source| self.picked_from(source, picks, size)).collect();
                parts[1..]
                    .iter()
                    .fold(parts[0], |all, &part| self.apply(VectorOp::Or, Lanes::I8, &[all, part]))
            }
        }
    }

    /// The picks that `source` has, with zero for the others.
    fn picked_from(&mut self, source: Value, picks: &[Pick], size: u32) -> Value {
        let bytes = std::array::from_fn(|at| match picks.get(at / size as usize) {
            Some(&(from, lane)) if from == source => (lane * size + at as u32 % size) as u8,
            _ => NO_BYTE,
        });
        let numbers = self.nodes.func.wide_constant(self.ty(source), u128::from_le_bytes(bytes));
        self.apply(VectorOp::Swizzle, Lanes::I8, &[source, numbers])
    }

    /// Makes a slice of 32 bytes from its halves, or a smaller one at once.
    pub(super) fn by_halves(
        &mut self,
        size: u32,
        slice: Slice,
        mut make: impl FnMut(&mut Self, Slice) -> Option<Value>,
    ) -> Option<Value> {
        if slice.count * size <= 16 {
            return make(self, slice);
        }
        let [low, high] = slice.halves();
        let halves = [make(self, low)?, make(self, high)?];
        Some(self.join(halves))
    }

    pub(super) fn weave(&mut self, id: Id, size: u32, slice: Slice) -> Option<Value> {
        let strands: Vec<Id> = self.nodes.strands(id).collect();
        let (period, per_vector, per_half) =
            (strands.len() as u32, self.per_vector(strands[0], size), 16 / size);
        self.by_halves(size, slice, |this, slice| {
            let pick = |lane: u32| {
                let whole = Slice { first: lane / period, count: 1 }.within(per_vector);
                Some((
                    this.get(strands[(lane % period) as usize], size, whole)?,
                    (lane / period - whole.first) % per_half,
                ))
            };
            let picks: Vec<Pick> = slice.lanes().map(pick).collect::<Option<_>>()?;
            let woven = if size == 16 { picks[0].0 } else { this.gather(&picks, size) };
            Some(this.half(woven, slice.first / period % per_vector / per_half))
        })
    }

    pub(super) fn scalars(&mut self, id: Id, size: u32, slice: Slice) -> Value {
        let listed: Vec<Value> = self.nodes.values(id).collect();
        let values: Vec<Value> = slice.lanes().map(|lane| listed[lane as usize % listed.len()]).collect();
        if size == 16 { self.of_vectors(&values) } else { self.of_scalars(self.lanes_of(id, size), &values) }
    }

    pub(super) fn of_vectors(&mut self, values: &[Value]) -> Value {
        if let [low, high] = *values { self.join([low, high]) } else { values[0] }
    }

    pub(super) fn of_scalars(&mut self, lanes: Lanes, values: &[Value]) -> Value {
        let ty = type_for(values.len() as u32 * lanes.bytes());
        let constant = |this: &Self, value: Value| match this.nodes.func[value] {
            inst if inst.op != Op::Const => None,
            inst => Some(if inst.ty.is_int() { inst.signed() as u64 } else { inst.bits() }),
        };
        if values.iter().all(|&it| it == values[0]) {
            return match constant(self, values[0]) {
                Some(bits) => self.repeated(ty, lanes, bits),
                None => self.splat(ty, lanes, values[0]),
            };
        }
        if ty == Type::V256 {
            let (low, high) = values.split_at(values.len() / 2);
            let halves = [self.of_scalars(lanes, low), self.of_scalars(lanes, high)];
            return self.join(halves);
        }
        let numbered = || (0..).zip(values.iter().copied());
        let bits =
            numbered().fold(0, |bits, (lane, it)| lanes.put(bits, lane, constant(self, it).unwrap_or(0)));
        let mut vector = self.nodes.func.wide_constant(Type::V128, bits);
        for (lane, value) in numbered() {
            if constant(self, value).is_none() {
                let scalar = self.as_type(value, lanes.scalar());
                vector = self.emit(Inst::set_lane(lanes, vector, lane, scalar));
            }
        }
        vector
    }

    fn splat(&mut self, ty: Type, lanes: Lanes, value: Value) -> Value {
        let scalar = self.as_type(value, lanes.scalar());
        self.emit(Inst { ty, ..Inst::splat(lanes, scalar) })
    }

    /// The vector that is passed on for a node, which starts with the parameter `nth` in every lane.
    fn passed(&mut self, node: Id, nth: u32, size: u32, ty: Type) -> Value {
        let is_same = |it: &&Passed| it.node == node && it.size == size && self.ty(it.param) == ty;
        self.passed.iter().find(is_same).map(|it| it.param).unwrap_or_else(|| {
            let (first, param) =
                (self.splat(ty, self.lanes_of(node, size), self.params[nth as usize].0), self.param(ty));
            self.passed.push(Passed { node, size, param, first, latest: param });
            param
        })
    }

    pub(super) fn counter(&mut self, id: Id, nth: u32, size: u32, slice: Slice) -> Value {
        let plain = self.nodes.listing(Kind::Counter(nth), self.nodes[id].ty, &[], &[0]);
        let (base, step) =
            (self.passed(plain, nth, size, type_for(size * slice.count)), self.params[nth as usize].1);
        let distances: Vec<Value> = (slice.lanes())
            .map(|lane| {
                let (turn, member) = self.place(id, lane);
                let ahead = i64::from(self.nodes.list(id)[member as usize] as i32);
                self.nodes.func.constant(Type::I64, step.wrapping_mul(turn.into()).wrapping_add(ahead) as u64)
            })
            .collect();
        let distances = self.of_scalars(Lanes::of_bytes(size), &distances);
        self.apply(VectorOp::Add, Lanes::of_bytes(size), &[base, distances])
    }

    pub(super) fn delayed(&mut self, id: Id, nth: u32, size: u32, slice: Slice) -> Option<Value> {
        let (ahead, bytes) = (self.nodes[id].args[0], size * slice.count);
        let current = self.get(ahead, size, slice).filter(|_| !self.shape.is_reversed)?;
        let mut previous = match slice.first.checked_sub(slice.count) {
            Some(first) => self.get(ahead, size, Slice { first, ..slice })?,
            None => self.passed(id, nth, size, type_for(bytes)),
        };
        if bytes > 16 {
            let middle = [self.half(previous, 1), self.half(current, 0)];
            previous = self.join(middle);
        }
        let (last, per_half) = (bytes.min(16) / size - 1, 16 / size);
        Some(self.shuffle(
            [previous, current],
            size,
            |lane| if lane == 0 { last } else { per_half + lane - 1 },
        ))
    }

    fn last_slice(&mut self, id: Id, size: u32) -> Option<(Value, Slice)> {
        let slice = self.all_slices(id, size).last()?;
        Some((self.get(id, size, slice)?, slice))
    }

    /// Brings the passed vectors up to the end of these turns. It must come before their stores.
    pub fn pass_on(&mut self) -> Option<()> {
        let mut latest = Vec::new();
        // Computing one may ask for another.
        while let Some(&Passed { node, size, latest: old, .. }) = self.passed.get(latest.len()) {
            latest.push(match self.nodes[node].kind {
                Kind::Counter(nth) => {
                    let distance = self.params[nth as usize].1.wrapping_mul(self.shape.turns.into());
                    let distance = self.repeated(self.ty(old), Lanes::of_bytes(size), distance as u64);
                    self.apply(VectorOp::Add, Lanes::of_bytes(size), &[old, distance])
                }
                _ => self.last_slice(self.nodes[node].args[0], size)?.0,
            });
        }
        self.passed.iter_mut().zip(latest).for_each(|(passed, latest)| passed.latest = latest);
        Some(())
    }

    /// What these turns pass on as the header's parameter `nth`, if that is only delayed. It must come before their
    /// stores.
    pub fn last_value(&mut self, nth: u32) -> Option<Value> {
        let id =
            self.passed.iter().map(|it| it.node).find(|&id| self.nodes[id].kind == Kind::Delayed(nth))?;
        let (size, cost) = (self.nodes[id].native, self.cost);
        let (vector, slice) = self.last_slice(self.nodes[id].args[0], size)?;
        let value = self.lane_of(id, vector, slice.count - 1, size);
        // It sinks out of the loop.
        self.cost = cost;
        Some(value)
    }
}

/// The number for `lane`. Past the end the pattern goes on, so that a back end may find an instruction for it.
fn continued(numbers: &[u32], lane: u32) -> u32 {
    let length = numbers.len() as u32;
    match *numbers {
        _ if lane < length => numbers[lane as usize],
        [a, b, c, ..] if b.abs_diff(a) > c.abs_diff(a) => {
            numbers[lane as usize % 2] + lane / 2 * c.abs_diff(a)
        }
        [a, b, ..] if b >= a => a + lane * (b - a),
        _ => numbers[(lane % length) as usize],
    }
}
