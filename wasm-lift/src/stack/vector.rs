//! The vector operators of `wasmstack`.

use std::fmt;

use ir::{Lanes, VectorOp};

use super::Place;

/// How a load fills a vector.
#[derive(Clone, Copy)]
pub enum Loaded {
    Whole,
    /// Eight bytes, with each lane widened.
    ExtendS,
    ExtendU,
    Splat,
    /// The first lane, with zeros in the others.
    Zero,
}

#[derive(Clone, Copy)]
pub enum VectorStep {
    /// The bytes of this and of `Shuffle` are in `Decoder::wide`.
    Const,
    Shuffle,
    Plain(VectorOp, Lanes),
    /// A comparison with its operands exchanged.
    Swapped(VectorOp, Lanes),
    Splat(Lanes),
    GetLane(Lanes, u8),
    GetLaneS(Lanes, u8),
    SetLane(Lanes, u8),
    /// `-a * b + c`.
    NegatedMulAdd(Lanes),
    /// Multiplies signed bytes, and adds neighbours with saturation.
    DotBytes,
    /// Then widens and adds neighbours again, and adds a third operand.
    DotBytesAdd,
    Load(Loaded, Lanes, Place),
    LoadLane(Lanes, u8, Place),
    Store(Place),
    StoreLane(Lanes, u8, Place),
}

impl VectorStep {
    pub fn write(self, f: &mut fmt::Formatter, wide: u128) -> fmt::Result {
        use VectorStep::*;
        match self {
            Const => write!(f, "v128.const {wide:#x}"),
            Shuffle => write!(f, "i8x16.shuffle {:?}", wide.to_le_bytes()),
            Plain(op, lanes) => write!(f, "{}.{}", lanes.name(), op.name()),
            Swapped(op, lanes) => write!(f, "{}.{} swapped", lanes.name(), op.name()),
            Splat(lanes) => write!(f, "{}.splat", lanes.name()),
            GetLane(lanes, lane) => write!(f, "{}.get_lane {lane}", lanes.name()),
            GetLaneS(lanes, lane) => write!(f, "{}.get_lane_s {lane}", lanes.name()),
            SetLane(lanes, lane) => write!(f, "{}.set_lane {lane}", lanes.name()),
            NegatedMulAdd(lanes) => write!(f, "{}.negated_mul_add", lanes.name()),
            DotBytes => f.write_str("i16x8.dot_bytes"),
            DotBytesAdd => f.write_str("i32x4.dot_bytes_add"),
            Load(Loaded::Whole, _, at) => write!(f, "v128.load {at}"),
            Load(Loaded::ExtendS, lanes, at) => write!(f, "{}.load_extend_s {at}", lanes.name()),
            Load(Loaded::ExtendU, lanes, at) => write!(f, "{}.load_extend_u {at}", lanes.name()),
            Load(Loaded::Splat, lanes, at) => write!(f, "{}.load_splat {at}", lanes.name()),
            Load(Loaded::Zero, lanes, at) => write!(f, "{}.load_zero {at}", lanes.name()),
            LoadLane(lanes, lane, at) => write!(f, "{}.load_lane {lane} {at}", lanes.name()),
            Store(at) => write!(f, "v128.store {at}"),
            StoreLane(lanes, lane, at) => write!(f, "{}.store_lane {lane} {at}", lanes.name()),
        }
    }
}
