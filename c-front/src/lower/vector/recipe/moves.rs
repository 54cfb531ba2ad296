//! The functions of recipes that move lanes, halves and whole vectors.

use ir::{Inst, Lanes, Mem, Type, Value, VectorOp};

use super::{Follower, Item, one, vector_op};
use crate::intrinsics::recipe::Step;
use crate::lower::vector::moves::pattern_of_each_half;
use crate::types::CHUNK_BYTES;

impl<'l> Follower<'l, '_, '_> {
    fn chunks(&mut self, item: &Item) -> Vec<Value> {
        match item {
            Item::Number(_) => vec![self.lowerer.builder.func.wide_constant(Type::V128, 0)],
            _ if self.ty(item.values()[0]) == Type::V256 => self.lowerer.halves(item.values()[0]).into(),
            _ => item.values().into(),
        }
    }

    fn of_chunks(&mut self, chunks: Vec<Value>) -> Item {
        match chunks[..] {
            [low, high] if self.lowerer.function.has_wide_vectors => one(self.lowerer.joined(low, high)),
            _ => Item::Values(chunks),
        }
    }

    /// Those with an argument that is worked out for each number `i` of a lane, or `k` of a struct's vector.
    pub(super) fn indexed(&mut self, name: &str, lanes: Lanes, steps: &'l [Step]) -> Item {
        match (name, steps) {
            // In each half by itself, the lanes of `a` and `b` that have these numbers.
            ("pick", [a, b, index]) => {
                let (a, b) = (self.follow(a), self.follow(b));
                let b = Item::Values(self.vector_like(&b, a.values(), lanes));
                let halves = (self.ty(a.values()[0]).bytes() * a.values().len() as u32) / CHUNK_BYTES;
                let (count, mut numbers) = (lanes.count(), Vec::new());
                for half in 0..halves {
                    self.names.push(("half", Item::Number(half.into())));
                    let own = (0..count).map(|lane| self.with("i", lane, index).number() as u32);
                    numbers.extend(own.map(|it| (it / count * halves + half) * count + it % count));
                }
                self.shuffled(lanes, &[a, b], &numbers)
            }
            // So many lanes, of all the sources' registers in a row.
            ("cross", [count, index, sources @ ..]) => {
                let sources: Vec<Item> = sources.iter().map(|source| self.follow(source)).collect();
                let numbers: Vec<u32> = (0..self.follow(count).number() as u32)
                    .map(|lane| self.with("i", lane, index).number() as u32)
                    .collect();
                self.shuffled(lanes, &sources, &numbers)
            }
            // A vector of the arguments that have these numbers.
            ("build", [index]) => (0..self.instance.bytes / lanes.bytes()).fold(
                self.splat(Lanes::I8, &Item::Number(0)),
                |vector, lane| {
                    let number = self.with("i", lane, index).number();
                    self.set(lanes, &vector, lane, &self.arguments[number as usize].clone())
                },
            ),
            (_, [count, each]) => {
                let items: Vec<Item> =
                    (0..self.follow(count).number() as u32).map(|nth| self.with("k", nth, each)).collect();
                group(&items)
            }
            _ => unreachable!("the recipe has the wrong arguments"),
        }
    }

    fn shuffled(&mut self, lanes: Lanes, sources: &[Item], numbers: &[u32]) -> Item {
        let bytes: Vec<u32> =
            numbers.iter().flat_map(|&it| it * lanes.bytes()..(it + 1) * lanes.bytes()).collect();
        if let [Item::Values(a), Item::Values(b)] = sources
            && self.ty(a[0]) == Type::V256
            && let Some(pattern) = pattern_of_each_half(&bytes)
        {
            return one(self.lowerer.builder.shuffle(a[0], b[0], pattern));
        }
        let chunks: Vec<Value> = sources.iter().flat_map(|source| self.chunks(source)).collect();
        let gathered = bytes
            .chunks(CHUNK_BYTES as usize)
            .map(|bytes| self.lowerer.gather_chunk(&chunks, bytes))
            .collect();
        self.of_chunks(gathered)
    }

    fn splat(&mut self, lanes: Lanes, scalar: &Item) -> Item {
        let ((ty, count), scalar) =
            (self.registers_of(self.instance.bytes), self.word(scalar, lanes.scalar()));
        let register = match self.lowerer.builder.func.as_const(scalar) {
            Some(bits) => self.lowerer.builder.func.wide_constant(ty, lanes.repeat(bits)),
            None => self.push(Inst { ty, ..Inst::splat(lanes, scalar) }),
        };
        Item::Values(vec![register; count])
    }

    fn set(&mut self, lanes: Lanes, vector: &Item, lane: u32, scalar: &Item) -> Item {
        let (mut chunks, scalar, at) =
            (self.chunks(vector), self.word(scalar, lanes.scalar()), (lane / lanes.count()) as usize);
        chunks[at] = self.lowerer.with_lane(lanes, chunks[at], lane % lanes.count(), scalar);
        self.of_chunks(chunks)
    }

    pub(super) fn movement(
        &mut self,
        name: &str,
        suffix: &str,
        lanes: Lanes,
        items: &[Item],
    ) -> Option<Item> {
        let (bytes, lane_in_memory) =
            (suffix.parse().unwrap_or(self.instance.bytes), Mem::PLAIN.with_width(lanes.width()));
        Some(match (name, items) {
            ("word", [scalar]) => one(self.word(scalar, lanes.scalar())),
            ("splat", [scalar]) => self.splat(lanes, scalar),
            ("get", [vector, Item::Number(lane)]) => {
                let chunk = self.chunks(vector)[(*lane as u32 / lanes.count()) as usize];
                one(self.push(Inst::get_lane(lanes, chunk, *lane as u32 % lanes.count())))
            }
            ("set", [vector, Item::Number(lane), scalar]) => self.set(lanes, vector, *lane as u32, scalar),
            ("low" | "high", [vector]) => one(self.chunks(vector)[usize::from(name == "high")]),
            ("join", [low, high]) => {
                let chunks = [self.chunks(low), self.chunks(high)].concat();
                self.of_chunks(chunks)
            }
            // The vectors of a struct.
            ("part", [vectors, Item::Number(nth)]) => one(vectors.values()[*nth as usize]),
            ("group", _) => group(items),
            // Accesses to a vector, whose size the suffix may give, and to one lane's worth.
            ("load", [address]) => Item::Values(self.load(address.values()[0], 0, bytes)),
            ("store", [address, vector]) => {
                (0..)
                    .zip(vector.values())
                    .for_each(|(nth, &it)| self.store(address.values()[0], nth * CHUNK_BYTES, it, bytes));
                Item::Number(0)
            }
            ("fetch", [address]) => {
                one(self.lowerer.builder.load(lanes.scalar(), lane_in_memory, address.values()[0], 0))
            }
            ("put", [address, scalar]) => {
                self.lowerer.builder.store(lane_in_memory, address.values()[0], 0, scalar.values()[0]);
                Item::Number(0)
            }
            // Whether any bit is set, and the lanes' top bits.
            ("any", [vector]) => {
                let joined = vector
                    .values()
                    .iter()
                    .copied()
                    .reduce(|a, b| self.lowerer.builder.vector(VectorOp::Or, Lanes::I8, &[a, b]));
                self.on_vectors(VectorOp::AnyTrue, Lanes::I8, &[one(joined?)])
            }
            ("mask", [vector]) => self.top_bits(lanes, vector),
            ("widen", [Item::Text(op), vector]) => self.widened(vector_op(op), lanes, vector.values()[0]),
            _ => return None,
        })
    }

    fn top_bits(&mut self, lanes: Lanes, vector: &Item) -> Item {
        if self.ty(vector.values()[0]) == Type::V256 {
            let name = ["vpmovmskb", "", "vmovmskps", "vmovmskpd"][lanes as usize];
            return one(self.lowerer.builder.machine(&format!("{name} %1, %0"), Type::I32, vector.values()));
        }
        let masks = self.on_vectors(VectorOp::Bitmask, lanes, std::slice::from_ref(vector));
        let [low, high] = *masks.values() else { return masks };
        let high = self.lowerer.builder.binary_imm(ir::Op::Shl, high, lanes.count().into());
        one(self.lowerer.builder.binary(ir::Op::Or, low, high))
    }

    /// Converts as many of the first lanes as the intrinsic's vectors have room for.
    fn widened(&mut self, op: VectorOp, lanes: Lanes, narrow: Value) -> Item {
        let ((ty, count), upper) =
            (self.registers_of(self.instance.bytes), std::array::from_fn(|at| 8 + at as u8 % 8));
        let each = |nth| {
            let source = if nth == 0 { narrow } else { self.lowerer.builder.shuffle(narrow, narrow, upper) };
            self.lowerer.builder.compute(Inst { ty, ..Inst::vector(op, lanes, &[source]) })
        };
        Item::Values((0..count).map(each).collect())
    }
}

fn group(items: &[Item]) -> Item {
    Item::Values(
        items
            .iter()
            .flat_map(|item| if let Item::Values(values) = item { &values[..] } else { &[] })
            .copied()
            .collect(),
    )
}
