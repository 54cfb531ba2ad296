//! Counts a loop's turns, and sorts its accesses into streams, within which addresses differ by constants.

use ir::{Block, Func, Mem, Region, Type, Value, Width};

use super::Site;
use crate::analysis::dependence::Dependences;
use crate::analysis::evolution::{Assumption, Count, MAX_STEP};
use crate::analysis::linear::Sum;
use crate::vector::node::{Access, Stream};

const MAX_ACCESSES: usize = 128;
const MAX_STREAMS: usize = 16;
/// How far an access may lie from the start of its stream.
const MAX_OFFSET: i64 = 1 << 28;

pub struct Memory {
    pub count: Count,
    /// The block that the count's test ends.
    pub counted: Block,
    pub assumptions: Vec<Assumption>,
    pub streams: Vec<Stream>,
    /// Where each stream starts. In the heap no access adds a smaller constant to its address.
    pub starts: Vec<Sum>,
    /// In the order of the loop's blocks, each with its block's position there.
    pub accesses: Vec<Access>,
    pub places: Vec<usize>,
    /// For each stream, a bit for each earlier one with which it may overlap, and of which two one is written.
    pub meetings: Vec<u32>,
}

impl Memory {
    pub(super) fn find(func: &Func, site: Site) -> Option<Memory> {
        let Site { graph, natural, evolution, .. } = site;
        let mut assumptions = Vec::new();
        let mut passed = natural.blocks.iter().rev().filter(|&&block| natural.always_passes(graph, block));
        let (counted, count) =
            passed.find_map(|&it| Some((it, evolution.count(func, natural, it, &mut assumptions)?)))?;
        let mut memory = Memory {
            count,
            counted,
            assumptions,
            streams: Vec::new(),
            starts: Vec::new(),
            accesses: Vec::new(),
            places: Vec::new(),
            meetings: Vec::new(),
        };
        for (place, &block) in natural.blocks.iter().enumerate() {
            for &value in func.body(block).iter().filter(|&&value| func.access(&func[value]).is_some()) {
                memory.add(func, site, value)?;
                memory.places.push(place);
            }
        }
        let fits = count.ty.bytes() <= site.context.decls.target.pointer().bytes();
        (fits && memory.assumptions.iter().all(|it| it.linear.step.known().is_some_and(is_small)))
            .then_some(memory)
    }

    fn add(&mut self, func: &Func, site: Site, value: Value) -> Option<()> {
        let access = func.access(&func[value]).filter(|_| self.accesses.len() < MAX_ACCESSES)?;
        let is_heap = access.mem.is_heap();
        if is_heap && site.context.decls.heap_size.is_none() || access.offset.abs() > MAX_OFFSET {
            return None;
        }
        let linear =
            site.evolution.linear_assuming(func, site.natural, access.address, &mut self.assumptions)?;
        let step = linear.step.known().filter(|&step| is_small(step))?;
        let distance = |at: usize| {
            let distance = linear.first.distance_from(&self.starts[at])?;
            let distance =
                if func.ty(access.address) == Type::I32 { i64::from(distance as i32) } else { distance };
            let is_same = self.streams[at].step == step && self.streams[at].mem.is_heap() == is_heap;
            (is_same && distance.unsigned_abs() < MAX_OFFSET as u64 / MAX_ACCESSES as u64)
                .then_some((at, distance))
        };
        let (stream, mut distance) =
            (0..self.streams.len()).find_map(distance).unwrap_or((self.streams.len(), 0));
        if stream == self.streams.len() {
            let mem = Mem::new(Width::Full, if is_heap { Region::HEAP } else { Region::ANY });
            self.streams.push(Stream { pointer: Value::NONE, step, mem });
            self.starts.push(linear.first);
        } else if distance < 0 {
            self.accesses.iter_mut().filter(|it| it.stream == stream).for_each(|it| it.offset -= distance);
            (self.starts[stream], distance) = (linear.first, 0);
        }
        let offset = distance + access.offset;
        self.accesses.push(Access {
            value,
            stream,
            offset,
            bytes: access.bytes(),
            is_safe: is_heap,
            window: (0, 0),
        });
        (self.streams.len() <= MAX_STREAMS).then_some(())
    }

    pub(super) fn find_meetings(&mut self, dependences: &Dependences) {
        let func = dependences.func;
        self.meetings.resize(self.streams.len(), 0);
        for store in self.accesses.iter().filter(|it| func[it.value].op == ir::Op::Store) {
            for other in self.accesses.iter().filter(|it| it.stream != store.stream) {
                let (earlier, later) = (store.stream.min(other.stream), store.stream.max(other.stream));
                let is_alike = self.streams[earlier].mem == self.streams[later].mem;
                if is_alike
                    && self.meetings[later] >> earlier & 1 == 0
                    && dependences.may_meet(&func[store.value], &func[other.value])
                {
                    self.meetings[later] |= 1 << earlier;
                }
            }
        }
    }

    /// The pairs of streams that may overlap.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let earlier = move |later: usize| (0..later).filter(move |it| self.meetings[later] >> it & 1 != 0);
        (0..self.streams.len()).flat_map(move |later| earlier(later).map(move |it| (it, later)))
    }

    /// The offsets from and up to which one turn uses a stream.
    pub fn extent(&self, stream: usize) -> (i64, i64) {
        let own = self.accesses.iter().filter(|it| it.stream == stream);
        own.fold((i64::MAX, i64::MIN), |(low, high), it| {
            (low.min(it.offset), high.max(it.offset + i64::from(it.bytes)))
        })
    }

    pub fn uses_heap(&self) -> bool {
        self.streams.iter().any(|stream| stream.mem.is_heap())
    }
}

fn is_small(step: i64) -> bool {
    step.unsigned_abs() <= MAX_STEP
}
