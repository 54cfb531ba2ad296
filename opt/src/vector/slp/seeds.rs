//! Finds where a block may be worth vectors. Most have no such place, and cost one look at each instruction.

use std::ops::Range;

use ir::{Access, Block, EdgeId, Func, Op, Value};

pub const FEWEST_TERMS: usize = 4;
const MAX_PARAMS: usize = 16;

/// What the addresses of neighbours have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Base(u8, u32);

/// A variable's address may have an offset of its own.
pub fn base_and_offset(func: &Func, access: &Access) -> (Base, i64) {
    let inst = func[access.address];
    match inst.op {
        Op::SymAddr | Op::SlotAddr => {
            (Base(inst.op as u8, inst.args[0].0), access.offset + i64::from(inst.addend()))
        }
        _ => (Base(u8::MAX, access.address.0), access.offset),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Store {
    base: Base,
    bytes: u32,
    /// How many stores to the same place follow it.
    overwritten: u32,
    offset: i64,
    value: Value,
    /// Whether it stores a constant, or what the block loads or computes.
    has_work: bool,
}

#[derive(Default)]
pub struct Seeds {
    stores: Vec<Store>,
    /// The last additions of long sums.
    pub sums: Vec<Value>,
    /// The edge by which the block is a loop, and the runs of its parameters that get like values there.
    pub circle: Option<EdgeId>,
    pub params: Vec<Range<usize>>,
}

impl Seeds {
    /// Says whether there are any.
    pub fn find(&mut self, func: &Func, block: Block) -> bool {
        self.stores.clear();
        self.sums.clear();
        let mut loads = 0;
        for &value in func.body(block) {
            match func
                .access(&func[value])
                .filter(|it| !it.mem.is_volatile() && !it.mem.is_heap() && it.bytes() <= 8)
            {
                Some(access @ Access { stored: Some(stored), .. }) => {
                    let (base, offset) = base_and_offset(func, &access);
                    let has_work = matches!(func[stored].op.kind(), ir::Kind::Pure | ir::Kind::Read)
                        || func[stored].op == Op::Const;
                    self.stores.push(Store {
                        base,
                        bytes: access.bytes(),
                        overwritten: 0,
                        offset,
                        value,
                        has_work,
                    });
                }
                Some(_) => loads += 1,
                None if loads >= FEWEST_TERMS && is_long_sum(func, value) => {
                    self.sums.retain(|part| !func.operands(value).contains(part));
                    self.sums.push(value);
                }
                None => {}
            }
        }
        let place = |it: &Store| (it.base, it.bytes, it.offset);
        self.stores.sort_by_key(place);
        for stores in self.stores.chunk_by_mut(|a, b| place(a) == place(b)) {
            stores.iter_mut().rev().zip(0..).for_each(|(store, count)| store.overwritten = count);
        }
        self.stores.sort_unstable();
        self.find_params(func, block);
        !self.sums.is_empty() || !self.params.is_empty() || self.runs().next().is_some()
    }

    fn find_params(&mut self, func: &Func, block: Block) {
        self.params.clear();
        let mut circles = func.edge_ids(block).filter(|&edge| func[edge].to == block);
        self.circle = circles.next().filter(|_| circles.next().is_none());
        let nexts = self.circle.map_or(&[][..], |edge| func.args(&func[edge]));
        let has_work = |it: &ir::Inst| {
            it.op.kind() == ir::Kind::Pure && it.ty.bytes() <= 8 && func[it.args[1]].op != Op::Const
        };
        let mut start = 0;
        for run in nexts.chunk_by(|&a, &b| {
            (func[a].op, func[a].ty) == (func[b].op, func[b].ty) && has_work(&func[a]) && has_work(&func[b])
        }) {
            let count = 1 << run.len().min(MAX_PARAMS).ilog2();
            self.params.extend(
                (count * func.ty(run[0]).bytes() as usize >= 16 && count > 1).then_some(start..start + count),
            );
            start += run.len();
        }
    }

    /// The stores that follow each other in memory, in that order.
    pub fn runs(&self) -> impl Iterator<Item = Vec<Value>> {
        let follows = |a: &Store, b: &Store| {
            (a.base, a.bytes, a.offset + i64::from(a.bytes)) == (b.base, b.bytes, b.offset)
                && a.overwritten == b.overwritten
                && a.has_work
                && b.has_work
        };
        self.stores
            .chunk_by(follows)
            .filter(|run| run.len() > 1)
            .map(|run| run.iter().map(|it| it.value).collect())
    }
}

fn is_long_sum(func: &Func, value: Value) -> bool {
    let is_sum =
        |it: &Value| func[*it].op == Op::Add && func[*it].aux & (ir::WITHIN_FIRST | ir::WITHIN_SECOND) == 0;
    let deeper = |&it: &Value| func[it].args[..2].iter().copied().find(is_sum);
    std::iter::successors(Some(value).filter(is_sum), deeper).nth(FEWEST_TERMS - 2).is_some()
}
