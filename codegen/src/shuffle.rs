//! Recognizes the shuffles that machines have instructions for.

use ir::{Func, Inst, Lanes, Value};

/// The integer lanes, widest first.
const WIDTHS: [Lanes; 4] = [Lanes::I64, Lanes::I32, Lanes::I16, Lanes::I8];

/// A `Shuffle` that reads both of its operands, or else has the one that it reads as both.
#[derive(Clone, Copy, Debug)]
pub struct Shuffle {
    pub a: Value,
    pub b: Value,
    /// Below 16 if the operands are the same.
    pub bytes: [u8; 16],
}

/// A regular way to merge the lanes of two vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weave {
    /// Alternates the lanes of the low halves.
    ZipLow,
    ZipHigh,
    /// The even lanes of one vector, and then those of the other.
    UnzipEven,
    UnzipOdd,
    /// Alternates the even lanes.
    TransposeEven,
    TransposeOdd,
}

impl Weave {
    fn source(self, lane: u32, count: u32) -> u32 {
        let side = lane % 2 * count;
        match self {
            Weave::ZipLow => side + lane / 2,
            Weave::ZipHigh => side + (count + lane) / 2,
            Weave::UnzipEven => 2 * lane,
            Weave::UnzipOdd => 2 * lane + 1,
            Weave::TransposeEven => side + (lane & !1),
            Weave::TransposeOdd => side + (lane | 1),
        }
    }
}

impl Shuffle {
    pub fn of(func: &Func, inst: &Inst) -> Shuffle {
        let [a, b, numbers] = inst.args;
        let bytes = func.as_wide(numbers).expect("a shuffle's numbers are constant").to_le_bytes();
        let only = |value| Shuffle { a: value, b: value, bytes: bytes.map(|byte| byte % 16) };
        if a == b || bytes.iter().all(|&byte| byte < 16) {
            only(a)
        } else if bytes.iter().all(|&byte| byte >= 16) {
            only(b)
        } else {
            Shuffle { a, b, bytes }
        }
    }

    pub fn is_unary(&self) -> bool {
        self.a == self.b
    }

    /// The shuffle, and the same with its operands exchanged.
    pub fn both_ways(self) -> [Shuffle; 2] {
        let flip = if self.is_unary() { 0 } else { 16 };
        [self, Shuffle { a: self.b, b: self.a, bytes: self.bytes.map(|byte| byte ^ flip) }]
    }

    /// The lane of `a` and then `b` in which the result's `lane` starts.
    pub fn source(&self, lanes: Lanes, lane: u32) -> u32 {
        u32::from(self.bytes[(lane * lanes.bytes()) as usize]) / lanes.bytes()
    }

    /// Whether each lane of the result is the whole of the one that `source` gives for it.
    pub fn is(&self, lanes: Lanes, source: impl Fn(u32) -> u32) -> bool {
        let (size, limit) = (lanes.bytes(), if self.is_unary() { 16 } else { 32 });
        (0..16).all(|at| u32::from(self.bytes[at as usize]) == (source(at / size) * size + at % size) % limit)
    }

    pub fn moves_whole(&self, lanes: Lanes) -> bool {
        self.is(lanes, |lane| self.source(lanes, lane))
    }

    pub fn is_identity(&self) -> bool {
        self.is(Lanes::I8, |lane| lane)
    }

    /// The lanes and the operands with which `weave` does the same.
    pub fn as_weave(self, weave: Weave) -> Option<(Lanes, [Value; 2])> {
        self.find(|it, lanes| it.is(lanes, |lane| weave.source(lane, lanes.count())).then_some(lanes))
    }

    /// The byte of the two operands from which sixteen are taken in a row.
    pub fn as_window(self) -> Option<(u8, [Value; 2])> {
        let is_window = |it: &Shuffle| it.bytes[0] < 16 && it.is(Lanes::I8, |at| u32::from(it.bytes[0]) + at);
        self.both_ways().into_iter().find(is_window).map(|it| (it.bytes[0], [it.a, it.b]))
    }

    /// The lane of `a` that fills the result.
    pub fn as_broadcast(self) -> Option<(Lanes, u32)> {
        let repeated = |lanes| Some((lanes, self.source(lanes, 0)));
        WIDTHS.into_iter().filter_map(repeated).find(|&(lanes, first)| self.is(lanes, |_| first))
    }

    /// The lanes of `a` whose order is reversed within each group of `bytes`.
    pub fn as_reversal(self, bytes: u32) -> Option<Lanes> {
        let mut narrower = WIDTHS.into_iter().filter(|lanes| lanes.bytes() < bytes && self.is_unary());
        narrower.find(|&lanes| self.is(lanes, |lane| lane ^ (bytes / lanes.bytes() - 1)))
    }

    /// The one lane of the first operand that is replaced, and the lane of the second that replaces it.
    pub fn as_insertion(self) -> Option<((Lanes, u32, u32), [Value; 2])> {
        self.find(|it, lanes| {
            let to = (0..lanes.count()).find(|&lane| it.source(lanes, lane) != lane)?;
            let from = it.source(lanes, to);
            let is_single = it.is(lanes, |lane| if lane == to { from } else { lane });
            is_single.then_some((lanes, to, from % lanes.count()))
        })
    }

    /// A bit for each lane that comes from `b`, if all stay in their places.
    pub fn as_blend(self, lanes: Lanes) -> Option<u32> {
        let side = |lane| self.source(lanes, lane) / lanes.count();
        let stays = self.is(lanes, |lane| lane + side(lane) * lanes.count());
        stays.then(|| (0..lanes.count()).map(|lane| side(lane) << lane).sum())
    }

    fn find<T>(self, test: impl Fn(&Shuffle, Lanes) -> Option<T>) -> Option<(T, [Value; 2])> {
        let ways = self.both_ways();
        WIDTHS.into_iter().find_map(|lanes| ways.iter().find_map(|it| Some((test(it, lanes)?, [it.a, it.b]))))
    }
}
