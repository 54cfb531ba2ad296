//! Moves lanes: into and out of vectors, and among them.

use codegen::{Select, SelectLanes, Shuffle, Weave};
use ir::{Lanes, Type, Value};

use crate::Aarch64;
use crate::encode::{Access, DOUBLE, FMOV_FROM_INT, WIDE};
use crate::inst::Inst;
use crate::neon::*;
use crate::select::{Selector, pattern};

const WEAVES: [(Weave, u32); 6] = [
    (Weave::ZipLow, ZIP1),
    (Weave::ZipHigh, ZIP2),
    (Weave::UnzipEven, UZP1),
    (Weave::UnzipOdd, UZP2),
    (Weave::TransposeEven, TRN1),
    (Weave::TransposeOdd, TRN2),
];

/// With the bytes within which each reverses the lanes.
const REVERSALS: [(u32, u32); 3] = [(2, REV16), (4, REV32), (8, REV64)];

impl<'a> SelectLanes<'a, Aarch64> for Selector<'a> {
    const COPY: Inst = Inst::CopyVector;

    fn splat(&mut self, lanes: Lanes, scalar: Value) -> Value {
        match self.in_first_lane(lanes, scalar) {
            Some(first) => self.neon(DUP | element(lanes, 0), [first]),
            None => self.neon(DUP_INTEGER | element(lanes, 0), [scalar]),
        }
    }

    fn get_lane(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Value {
        if lanes.is_float() {
            return self.lane_first(lanes, vector, lane);
        }
        let word = UMOV | element(lanes, lane) | if lanes == Lanes::I64 { UPPER } else { 0 };
        self.computed(lanes.scalar(), pattern(word, [vector]))
    }

    fn set_lane(&mut self, lanes: Lanes, vector: Value, lane: u32, scalar: Value) -> Value {
        if lane == 0 && self.is_zero_vector(vector) {
            match (self.load_lane(lanes, scalar), lanes) {
                (Some(loaded), _) => return loaded,
                (None, Lanes::I32) => return self.neon(FMOV_FROM_INT, [scalar]),
                (None, Lanes::I64) => return self.neon(FMOV_FROM_INT | WIDE | DOUBLE, [scalar]),
                _ => {}
            }
        }
        match self.in_first_lane(lanes, scalar) {
            Some(first) => self.updating(insertion(lanes, lane, 0), vector, [first]),
            None => self.updating(INS_INTEGER | element(lanes, lane), vector, [scalar]),
        }
    }

    fn shuffle(&mut self, shuffle: Shuffle) -> Value {
        let reversal = |(bytes, word)| Some(word | size(shuffle.as_reversal(bytes)?));
        let weave = |(weave, word)| shuffle.as_weave(weave).map(|(lanes, it)| (word | size(lanes), it));
        if shuffle.is_identity() {
            shuffle.a
        } else if let Some((lanes, lane)) = shuffle.as_broadcast() {
            self.neon(DUP | element(lanes, lane), [shuffle.a])
        } else if let Some(word) = REVERSALS.into_iter().find_map(reversal) {
            self.neon(word, [shuffle.a])
        } else if let Some((word, operands)) = WEAVES.into_iter().find_map(weave) {
            self.neon(word, operands)
        } else if let Some((start, operands)) = shuffle.as_window() {
            self.window(start, operands)
        } else if let Some(((lanes, to, from), [kept, other])) = shuffle.as_insertion() {
            self.updating(insertion(lanes, to, from), kept, [other])
        } else {
            self.look_up(shuffle)
        }
    }
}

impl Selector<'_> {
    /// Takes over a lane's load, and makes it fill a vector register, whose other lanes it clears.
    fn load_lane(&mut self, lanes: Lanes, scalar: Value) -> Option<Value> {
        self.is_lane_load(lanes, scalar).then(|| {
            self.fold(scalar);
            let (access, load) = (Access::load(true, lanes.bytes()), self.func[scalar]);
            self.aside(Type::V128, |this| Inst::Access(access, 0, this.place(access, load)))
        })
    }

    /// A vector register that has `scalar` in its first lane, unless that is in an integer register.
    fn in_first_lane(&mut self, lanes: Lanes, scalar: Value) -> Option<Value> {
        self.load_lane(lanes, scalar).or(lanes.is_float().then_some(scalar))
    }

    fn lane_first(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Value {
        if lane == 0 { vector } else { self.neon(DUP_TO_SCALAR | element(lanes, lane), [vector]) }
    }

    /// Selects `store`, whose value is the `GetLane` `lane`.
    pub(in crate::select) fn store_lane(&mut self, store: ir::Inst, lane: ir::Inst) {
        let first = self.lane_first(lane.lanes(), lane.args[0], lane.lane());
        self.store(first, lane.lanes().bytes(), |this, access| this.place(access, store));
    }

    pub(super) fn window(&mut self, start: u8, operands: [Value; 2]) -> Value {
        self.neon(EXT | u32::from(start) << 11, operands)
    }

    /// A table of one register gives zero for the numbers from 16 on.
    fn look_up(&mut self, shuffle: Shuffle) -> Value {
        let single = shuffle.both_ways().into_iter().find(|it| it.is_unary() || self.is_zero_vector(it.b));
        let numbers = self.vector_constant(u128::from_le_bytes(single.unwrap_or(shuffle).bytes));
        if let Some(single) = single {
            return self.neon(TBL, [single.a, numbers]);
        }
        self.aside(Type::V128, |this| {
            for input in [shuffle.a, shuffle.b, numbers] {
                this.input(input);
            }
            Inst::LookUpInPair
        })
    }
}
