//! Writes loads and stores. Neither touches a byte beyond the ends of what the scalars would, and a store touches no
//! other byte at all.

use ir::{Inst, Lanes, Op, Type, Value, Width};

use super::moves::Pick;
use super::{Slice, Writer, type_for};
use crate::vector::node::{Access, Id, low_bit};

/// Lanes that lie further apart than this are loaded one by one. It is less than a page.
const MAX_SPAN: i64 = 512;

/// Stores of one size that follow each other in memory.
#[derive(Clone, Copy)]
pub struct StoreGroup {
    /// The lowest of them.
    pub first: Access,
    pub value: Id,
    /// The lanes to be written, if not all are.
    pub mask: Option<Id>,
}

/// How to load sixteen bytes' worth of scattered lanes: for each the offset of a window, and its lane there.
struct Windows {
    bytes: u32,
    picks: Vec<(i64, u32)>,
}

impl Writer<'_, '_> {
    fn offset_in(&self, turn: u32, access: &Access) -> i64 {
        let origin = self.origins.get(access.stream).copied().unwrap_or(0);
        (i64::from(turn) - origin) * self.nodes.streams[access.stream].step + access.offset
    }

    fn offset_of(&self, load: Id, lane: u32) -> i64 {
        let (turn, member) = self.place(load, lane);
        self.offset_in(turn, &self.nodes.access(load, member))
    }

    fn is_contiguous(&self, load: Id, slice: Slice) -> bool {
        let (first, size) = (self.offset_of(load, slice.first), i64::from(self.nodes[load].native));
        slice.lanes().zip(0..).all(|(lane, nth)| self.offset_of(load, lane) == first + nth * size)
    }

    /// Whether all the lanes of a load follow each other in memory, and need no mask.
    pub(super) fn is_dense(&self, load: Id) -> bool {
        let node = &self.nodes[load];
        node.args[0] == Id::NONE
            && self.is_contiguous(load, Slice { first: 0, count: node.members * self.shape.turns })
    }

    fn read(&mut self, stream: usize, ty: Type, width: Width, offset: i64) -> Value {
        let stream = self.nodes.streams[stream];
        self.emit(Inst::load(ty, stream.mem.with_width(width), stream.pointer, 0).at(stream.pointer, offset))
    }

    fn write(&mut self, stream: usize, width: Width, offset: i64, value: Value) {
        let stream = self.nodes.streams[stream];
        self.emit(
            Inst::store(stream.mem.with_width(width), stream.pointer, 0, value).at(stream.pointer, offset),
        );
    }

    fn address(&mut self, stream: usize, offset: i64) -> Value {
        let pointer = self.nodes.streams[stream].pointer;
        let distance = self.nodes.func.constant(self.ty(pointer), offset as u64);
        self.emit(Inst::binary(Op::Add, self.ty(pointer), pointer, distance))
    }

    /// A vector that starts with these bytes of memory.
    fn read_bytes(&mut self, stream: usize, offset: i64, bytes: u32) -> Value {
        if bytes >= 16 {
            return self.read(stream, type_for(bytes), Width::Full, offset);
        }
        let (lanes, zero) = (Lanes::of_bytes(bytes), self.repeated(Type::V128, Lanes::I8, 0));
        let scalar = self.read(stream, lanes.scalar(), lanes.width(), offset);
        self.emit(Inst::set_lane(lanes, zero, 0, scalar))
    }

    pub(super) fn load(&mut self, id: Id, slice: Slice) -> Option<Value> {
        let (node, stream) = (self.nodes[id], self.nodes.access(id, 0).stream);
        let (size, bytes, offset) = (node.native, node.native * slice.count, self.offset_of(id, slice.first));
        let is_contiguous = self.is_contiguous(id, slice);
        if node.args[0] != Id::NONE {
            let mask = self.get(node.args[0], size, slice).filter(|_| is_contiguous && bytes >= 16)?;
            let load = Inst::binary(Op::LoadWhere, type_for(bytes), self.address(stream, offset), mask);
            return Some(self.emit(load.with_aux(self.lanes_of(id, size) as u16)));
        }
        if is_contiguous {
            return Some(self.read_bytes(stream, offset, bytes));
        }
        if slice.lanes().all(|lane| self.offset_of(id, lane) == offset) {
            return Some(self.load_each(id, slice));
        }
        if bytes <= 16 {
            return Some(self.load_scattered(id, slice));
        }
        self.load_halves_alike(id, slice)
            .or_else(|| self.by_halves(size, slice, |this, half| this.load(id, half)))
    }

    fn load_each(&mut self, id: Id, slice: Slice) -> Value {
        let (size, stream) = (self.nodes[id].native, self.nodes.access(id, 0).stream);
        let lanes = self.lanes_of(id, size);
        let ty = if size == 16 { Type::V128 } else { lanes.scalar() };
        let offsets: Vec<i64> = slice.lanes().map(|lane| self.offset_of(id, lane)).collect();
        let values = once_each(&offsets, |offset| self.read(stream, ty, lanes.width(), offset));
        if size == 16 { self.of_vectors(&values) } else { self.of_scalars(lanes, &values) }
    }

    fn load_scattered(&mut self, id: Id, slice: Slice) -> Value {
        let Some(Windows { bytes, picks }) = self.windows(id, slice) else {
            return self.load_each(id, slice);
        };
        let stream = self.nodes.access(id, 0).stream;
        let (offsets, lanes): (Vec<i64>, Vec<u32>) = picks.into_iter().unzip();
        let picks: Vec<Pick> = once_each(&offsets, |offset| self.read_bytes(stream, offset, bytes))
            .into_iter()
            .zip(lanes)
            .collect();
        self.gather(&picks, self.nodes[id].native)
    }

    /// Where both halves pick the same lanes of their windows, one set of shuffles serves both.
    fn load_halves_alike(&mut self, id: Id, slice: Slice) -> Option<Value> {
        let [low, high] =
            slice.halves().map(|half| self.windows(id, half).filter(|_| !self.is_contiguous(id, half)));
        let (low, high, stream) = (low?, high?, self.nodes.access(id, 0).stream);
        let shift = high.picks[0].0 - low.picks[0].0;
        let shifted = low.picks.iter().map(|&(offset, lane)| (offset + shift, lane));
        (low.bytes == high.bytes && shifted.eq(high.picks)).then(|| {
            let joined = |offset| {
                let halves = [offset, offset + shift].map(|it| self.read_bytes(stream, it, low.bytes));
                self.join(halves)
            };
            let (offsets, lanes): (Vec<i64>, Vec<u32>) = low.picks.iter().copied().unzip();
            let picks: Vec<Pick> = once_each(&offsets, joined).into_iter().zip(lanes).collect();
            self.gather(&picks, self.nodes[id].native)
        })
    }

    /// The offsets from and up to which memory can be read around these lanes. Their neighbours in the same turns count,
    /// so that the members of a struct share their windows.
    fn readable(&self, id: Id, slice: Slice) -> (i64, i64) {
        let own = self.nodes.access(id, 0);
        let reach = self.nodes.streams[own.stream].step.abs().min(MAX_SPAN / 4);
        let is_near =
            |it: &&Access| it.stream == own.stream && it.is_safe && (it.offset - own.offset).abs() < reach;
        let turns = [slice.first, slice.first + slice.count - 1].map(|lane| self.place(id, lane).0);
        let neighbours = self.nodes.accesses.iter().filter(is_near);
        let theirs = neighbours.flat_map(|it| turns.map(|turn| (self.offset_in(turn, it), it.bytes)));
        let all = slice.lanes().map(|lane| (self.offset_of(id, lane), own.bytes)).chain(theirs);
        all.fold((i64::MAX, i64::MIN), |(low, high), (at, bytes)| {
            (low.min(at), high.max(at + i64::from(bytes)))
        })
    }

    fn windows(&self, id: Id, slice: Slice) -> Option<Windows> {
        let ((low, high), size) = (self.readable(id, slice), i64::from(self.nodes[id].native));
        let bytes = 1 << (high - low).min(16).ilog2();
        let pick = |lane| {
            let offset = self.offset_of(id, lane);
            let start = (offset - (offset - low) % bytes).min(high - bytes);
            ((offset - start) % size == 0).then_some((start, ((offset - start) / size) as u32))
        };
        let picks: Vec<(i64, u32)> = slice.lanes().map(pick).collect::<Option<_>>()?;
        let count = (0..picks.len()).filter(|&at| picks[..at].iter().all(|it| it.0 != picks[at].0)).count();
        let pays = count <= 2 || count == 4 && slice.count == 4 || 2 * count <= picks.len() + 2;
        (high - low <= MAX_SPAN && size < 16 && pays).then_some(Windows { bytes: bytes as u32, picks })
    }

    /// The vectors that a group stores, each with its mask. They must be asked for before any store is written.
    pub fn stored(&mut self, group: &StoreGroup) -> Option<Vec<(Slice, Value, Option<Value>)>> {
        let (size, slices) = (group.first.bytes, self.all_slices(group.value, group.first.bytes));
        let part = |slice| {
            let mask = match group.mask {
                Some(mask) => Some(self.get(mask, size, slice)?),
                None => None,
            };
            Some((slice, self.get(group.value, size, slice)?, mask))
        };
        slices.map(part).collect()
    }

    /// Writes one of the vectors that `stored` gave.
    pub fn store(
        &mut self,
        group: &StoreGroup,
        (slice, mut vector, mask): (Slice, Value, Option<Value>),
    ) -> Option<()> {
        let (first, members) = (group.first, self.nodes[group.value].members);
        let (size, run, step) = (first.bytes, members * first.bytes, self.nodes.streams[first.stream].step);
        let offset_of = |this: &Self, lane| {
            let (turn, member) = this.place(group.value, lane);
            this.offset_in(turn, &first) + i64::from(member * size)
        };
        let (bytes, forward) = (size * slice.count, if self.shape.is_reversed { -step } else { step });
        let is_dense = self.shape.turns == 1 || forward == run.into();
        if let Some(mask) = mask {
            let address = self.address(first.stream, offset_of(self, slice.first));
            let store = Inst::ternary(Op::StoreWhere, Type::Void, [address, vector, mask]);
            return (is_dense && bytes >= 16)
                .then(|| _ = self.emit(store.with_aux(Lanes::of_bytes(size.min(8)) as u16)));
        }
        let is_backward = forward == -i64::from(run) && run.is_power_of_two() && run < bytes.min(16);
        let piece = match bytes {
            _ if is_backward => bytes.min(16),
            _ if !is_dense => bytes.min(low_bit(run)),
            32 if self.is_joined_of_vectors(vector) => 16,
            _ => bytes,
        };
        if is_backward {
            vector = self.shuffle([vector; 2], run, |lane| lane ^ (piece / run - 1));
        }
        for position in (0..bytes).step_by(piece as usize) {
            let lowest = slice.first + (position + if is_backward { piece - run } else { 0 }) / size;
            self.store_piece(first.stream, offset_of(self, lowest), vector, position, piece);
        }
        Some(())
    }

    /// Whether its halves lie in two registers, from which they might as well be stored.
    fn is_joined_of_vectors(&self, vector: Value) -> bool {
        let func = &self.nodes.func;
        func[vector].op == Op::Join
            && self.varying.contains(&vector)
            && func.operands(vector).iter().all(|&half| func[half].op != Op::Half)
    }

    fn store_piece(&mut self, stream: usize, offset: i64, vector: Value, position: u32, bytes: u32) {
        let source = if bytes == 32 { vector } else { self.half(vector, position / 16) };
        if bytes >= 16 {
            return self.write(stream, Width::Full, offset, source);
        }
        let (lanes, cost) = (Lanes::of_bytes(bytes), self.cost);
        let scalar = match self.nodes.func.as_wide(source) {
            Some(bits) => self.nodes.func.constant(lanes.scalar(), lanes.pick(bits, position % 16 / bytes)),
            None => self.emit(Inst::get_lane(lanes, source, position % 16 / bytes)),
        };
        // The store takes its lane itself.
        self.cost = cost + u32::from(position > 0);
        self.write(stream, lanes.width(), offset, scalar);
    }
}

/// What `read` gives for each offset. It is not asked twice for one.
fn once_each(offsets: &[i64], mut read: impl FnMut(i64) -> Value) -> Vec<Value> {
    let mut values: Vec<Value> = Vec::new();
    for offset in offsets {
        let earlier = offsets.iter().position(|it| it == offset).and_then(|at| values.get(at).copied());
        values.push(earlier.unwrap_or_else(|| read(*offset)));
    }
    values
}
