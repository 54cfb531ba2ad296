//! The operations on vectors. They mean what WebAssembly's do, and exist for the same lanes. A few more serve only the
//! vectorizer, on processors that have them.
//!
//! A `V256` is two `V128`: an operation works on each half by itself, and a constant has the same bytes in both. Only
//! a conversion between a `V128` and a `V256` goes across, and converts all the lanes in order.

use crate::{Builder, Feature, Func, Inst, Op, Type, Value, Width};

/// How an operation divides sixteen bytes. Lane 0 is at the lowest address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Lanes {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lanes {
    pub const ALL: &[Lanes] = &[Lanes::I8, Lanes::I16, Lanes::I32, Lanes::I64, Lanes::F32, Lanes::F64];
    const AUX_BITS: u16 = 3;

    pub fn name(self) -> &'static str {
        ["i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2"][self as usize]
    }

    /// The size of one lane.
    #[inline]
    pub fn bytes(self) -> u32 {
        [1, 2, 4, 8, 4, 8][self as usize]
    }

    #[inline]
    pub fn count(self) -> u32 {
        16 / self.bytes()
    }

    /// The type of one lane outside a vector.
    #[inline]
    pub fn scalar(self) -> Type {
        [Type::I32, Type::I32, Type::I32, Type::I64, Type::F32, Type::F64][self as usize]
    }

    /// How one lane moves between memory and its scalar.
    #[inline]
    pub fn width(self) -> Width {
        match self {
            Lanes::I8 => Width::U8,
            Lanes::I16 => Width::U16,
            _ => Width::Full,
        }
    }

    /// The integer lanes of this size.
    pub fn of_bytes(bytes: u32) -> Lanes {
        Lanes::ALL[bytes.ilog2() as usize]
    }

    /// The lanes that are each a whole scalar of this type.
    pub fn of_scalar(ty: Type) -> Lanes {
        match ty {
            Type::F32 => Lanes::F32,
            Type::F64 => Lanes::F64,
            _ => Lanes::of_bytes(ty.bytes()),
        }
    }

    /// The vector with the low bits of `bits` in every lane.
    pub fn repeat(self, bits: u64) -> u128 {
        let mask = u128::MAX >> (128 - 8 * self.bytes());
        (u128::from(bits) & mask) * (u128::MAX / mask)
    }

    /// The bits of one lane of `vector`.
    pub fn pick(self, vector: u128, lane: u32) -> u64 {
        (vector >> (8 * self.bytes() * lane)) as u64 & u64::MAX >> (64 - 8 * self.bytes())
    }

    /// `vector` with the low bits of `bits` in one lane.
    pub fn put(self, vector: u128, lane: u32, bits: u64) -> u128 {
        let change = self.pick(vector, lane) ^ self.pick(bits.into(), 0);
        vector ^ u128::from(change) << (8 * self.bytes() * lane)
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Lanes::F32 | Lanes::F64)
    }
}

macro_rules! vector_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $carrier:ident [$($lanes:ident)*];)*) => {
        /// What `Vector1`, `Vector2` and `Vector3` compute. Where an operation changes the width or the
        /// kind of the lanes, its [`Lanes`] are those of the result.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum VectorOp {
            $($(#[$doc])* $op,)*
        }

        impl VectorOp {
            pub const ALL: &[VectorOp] = &[$(VectorOp::$op),*];

            pub fn name(self) -> &'static str {
                match self { $(VectorOp::$op => $name,)* }
            }

            /// The instruction that carries it, by the number of its operands.
            #[inline]
            pub fn carrier(self) -> Op {
                match self { $(VectorOp::$op => Op::$carrier,)* }
            }

            pub fn exists_for(self, lanes: Lanes) -> bool {
                match self { $(VectorOp::$op => matches!(lanes, $(Lanes::$lanes)|*),)* }
            }
        }
    };
}

vector_ops! {
    /// Like the other operations on plain bits, it is written with `I8`.
    Not "not" Vector1 [I8];
    Neg "neg" Vector1 [I8 I16 I32 I64 F32 F64];
    Abs "abs" Vector1 [I8 I16 I32 I64 F32 F64];
    Popcnt "popcnt" Vector1 [I8];
    Sqrt "sqrt" Vector1 [F32 F64];
    Ceil "ceil" Vector1 [F32 F64];
    Floor "floor" Vector1 [F32 F64];
    Trunc "trunc" Vector1 [F32 F64];
    Nearest "nearest" Vector1 [F32 F64];
    /// Widens the low half of the lanes.
    ExtendLowS "extend_low_s" Vector1 [I16 I32 I64];
    ExtendLowU "extend_low_u" Vector1 [I16 I32 I64];
    ExtendHighS "extend_high_s" Vector1 [I16 I32 I64];
    ExtendHighU "extend_high_u" Vector1 [I16 I32 I64];
    /// Widens the lanes, and adds neighbours.
    AddPairsS "add_pairs_s" Vector1 [I16 I32];
    AddPairsU "add_pairs_u" Vector1 [I16 I32];
    /// Converts as many `I32` lanes as there is room for.
    FromIntS "from_int_s" Vector1 [F32 F64];
    FromIntU "from_int_u" Vector1 [F32 F64];
    /// Truncates and saturates, and a NaN gives zero.
    FromF32S "from_f32_s" Vector1 [I32];
    FromF32U "from_f32_u" Vector1 [I32];
    /// The same into the two low lanes. The others are zero, as they are for `Demote`.
    FromF64S "from_f64_s" Vector1 [I32];
    FromF64U "from_f64_u" Vector1 [I32];
    Demote "demote" Vector1 [F32];
    /// Widens the two low `F32` lanes.
    Promote "promote" Vector1 [F64];
    /// Gives an `I32`, 1 if any bit is set and else 0.
    AnyTrue "any_true" Vector1 [I8];
    /// Gives an `I32`, 1 if no lane is zero and else 0.
    AllTrue "all_true" Vector1 [I8 I16 I32 I64];
    /// Gives an `I32` of the lanes' top bits.
    Bitmask "bitmask" Vector1 [I8 I16 I32 I64];

    And "and" Vector2 [I8];
    Or "or" Vector2 [I8];
    Xor "xor" Vector2 [I8];
    /// `a & ~b`.
    AndNot "and_not" Vector2 [I8];
    Add "add" Vector2 [I8 I16 I32 I64 F32 F64];
    Sub "sub" Vector2 [I8 I16 I32 I64 F32 F64];
    Mul "mul" Vector2 [I16 I32 I64 F32 F64];
    Div "div" Vector2 [F32 F64];
    AddSatS "add_sat_s" Vector2 [I8 I16];
    AddSatU "add_sat_u" Vector2 [I8 I16];
    SubSatS "sub_sat_s" Vector2 [I8 I16];
    SubSatU "sub_sat_u" Vector2 [I8 I16];
    MinS "min_s" Vector2 [I8 I16 I32];
    MinU "min_u" Vector2 [I8 I16 I32];
    MaxS "max_s" Vector2 [I8 I16 I32];
    MaxU "max_u" Vector2 [I8 I16 I32];
    /// As `Op::FMin`.
    Min "min" Vector2 [F32 F64];
    Max "max" Vector2 [F32 F64];
    /// `b < a ? b : a`.
    PseudoMin "pseudo_min" Vector2 [F32 F64];
    /// `a < b ? b : a`.
    PseudoMax "pseudo_max" Vector2 [F32 F64];
    /// `(a + b + 1) / 2`, without overflow.
    AverageU "average_u" Vector2 [I8 I16];
    /// `(a * b + 0x4000) >> 15`, signed and saturated.
    MulQ15 "mul_q15" Vector2 [I16];
    /// Multiplies signed `I16` lanes, and adds neighbours.
    Dot "dot" Vector2 [I32];
    /// Widens the low halves, and multiplies them.
    MulLowS "mul_low_s" Vector2 [I16 I32 I64];
    MulLowU "mul_low_u" Vector2 [I16 I32 I64];
    MulHighS "mul_high_s" Vector2 [I16 I32 I64];
    MulHighU "mul_high_u" Vector2 [I16 I32 I64];
    /// Saturates the signed lanes of `a` and then those of `b` to half their width.
    NarrowS "narrow_s" Vector2 [I8 I16];
    NarrowU "narrow_u" Vector2 [I8 I16];
    /// The bytes of `a` that those of `b` number, or zero for a number above 15.
    Swizzle "swizzle" Vector2 [I8];
    /// A comparison sets every bit of a lane where it holds. Only `Ne` holds for a NaN.
    Eq "eq" Vector2 [I8 I16 I32 I64 F32 F64];
    Ne "ne" Vector2 [I8 I16 I32 I64 F32 F64];
    /// Signed for integers, as is `Le`.
    Lt "lt" Vector2 [I8 I16 I32 I64 F32 F64];
    Le "le" Vector2 [I8 I16 I32 I64 F32 F64];
    LtU "lt_u" Vector2 [I8 I16 I32];
    LeU "le_u" Vector2 [I8 I16 I32];
    /// Shifts every lane by the `I32` `b`, modulo the lanes' width.
    Shl "shl" Vector2 [I8 I16 I32 I64];
    ShrS "shr_s" Vector2 [I8 I16 I32 I64];
    ShrU "shr_u" Vector2 [I8 I16 I32 I64];

    /// The bits of `a` where those of `c` are set, and of `b` elsewhere.
    BitSelect "bit_select" Vector3 [I8];
    /// `a * b + c`, rounded once or twice, but in the same way throughout a program.
    MulAdd "mul_add" Vector3 [F32 F64];

    /// As `FromF32S` and `FromF64S`, but out of range a lane is some integer.
    ChopF32 "chop_f32" Vector1 [I32];
    ChopF64 "chop_f64" Vector1 [I32];
    /// Exchanges the two middle lanes of a `V256`.
    SwapMiddle "swap_middle" Vector1 [I64];
    /// The upper half of each product.
    MulTopS "mul_top_s" Vector2 [I16];
    MulTopU "mul_top_u" Vector2 [I16];
    /// Adds up the distances between eight pairs of unsigned bytes.
    DistanceSum "distance_sum" Vector2 [I64];
    /// Shifts each lane by its own count in `b`, which is below the lanes' width.
    ShlEach "shl_each" Vector2 [I32 I64];
    ShrSEach "shr_s_each" Vector2 [I32];
    ShrUEach "shr_u_each" Vector2 [I32 I64];
}

impl VectorOp {
    /// What a processor must have for it, if WebAssembly lacks it.
    pub fn needs(self) -> Option<Feature> {
        use VectorOp::*;
        match self {
            ChopF32 | ChopF64 | MulTopS | MulTopU | DistanceSum => Some(Feature::SseLanes),
            SwapMiddle => Some(Feature::WideVectors),
            ShlEach | ShrSEach | ShrUEach => Some(Feature::ShiftsByLane),
            _ => None,
        }
    }

    #[inline]
    pub fn result(self) -> Type {
        if matches!(self, VectorOp::AnyTrue | VectorOp::AllTrue | VectorOp::Bitmask) {
            Type::I32
        } else {
            Type::V128
        }
    }

    /// The type of the result for a vector operand of type `from`, if it has a form for that. `widens` asks for a
    /// conversion of all the lanes of a `V128`.
    pub fn result_for(self, lanes: Lanes, from: Type, widens: bool) -> Option<Type> {
        use VectorOp::*;
        let gives_doubles = self == Promote || matches!(self, FromIntS | FromIntU) && lanes == Lanes::F64;
        match (from, widens) {
            (Type::V128, false) => (self != SwapMiddle).then(|| self.result()),
            (Type::V128, true) => (matches!(self, ExtendLowS | ExtendLowU)
                || gives_doubles && self != FromIntU)
                .then_some(Type::V256),
            (Type::V256, false) => match self {
                Demote | ChopF64 => Some(Type::V128),
                AnyTrue => Some(Type::I32),
                AllTrue | Bitmask | FromF64S | FromF64U => None,
                _ => (!gives_doubles).then_some(Type::V256),
            },
            _ => None,
        }
    }

    #[inline]
    pub fn operand_count(self) -> usize {
        self.carrier().arity().into()
    }

    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, VectorOp::Shl | VectorOp::ShrS | VectorOp::ShrU)
    }

    #[inline]
    pub(crate) fn aux(self, lanes: Lanes) -> u16 {
        (self as u16) << Lanes::AUX_BITS | lanes as u16
    }
}

impl Inst {
    #[inline]
    pub fn vector(op: VectorOp, lanes: Lanes, operands: &[Value]) -> Inst {
        let mut args = [Value(0); 3];
        args[..operands.len()].copy_from_slice(operands);
        Inst { op: op.carrier(), ty: op.result(), aux: op.aux(lanes), args }
    }

    #[inline]
    pub fn splat(lanes: Lanes, scalar: Value) -> Inst {
        Inst::new(Op::Splat, Type::V128, lanes as u16, [scalar.0, 0, 0])
    }

    #[inline]
    pub fn get_lane(lanes: Lanes, vector: Value, lane: u32) -> Inst {
        Inst::new(Op::GetLane, lanes.scalar(), lanes as u16, [vector.0, 0, lane])
    }

    #[inline]
    pub fn set_lane(lanes: Lanes, vector: Value, lane: u32, scalar: Value) -> Inst {
        Inst::new(Op::SetLane, Type::V128, lanes as u16, [vector.0, scalar.0, lane])
    }

    #[inline]
    pub fn shuffle(a: Value, b: Value, numbers: Value) -> Inst {
        Inst::new(Op::Shuffle, Type::V128, 0, [a.0, b.0, numbers.0])
    }

    #[inline]
    pub fn half(vector: Value, number: u32) -> Inst {
        Inst::new(Op::Half, Type::V128, 0, [vector.0, 0, number])
    }

    /// The lanes of any vector instruction but `Shuffle`, `Join` and `Half`.
    #[inline]
    pub fn lanes(&self) -> Lanes {
        Lanes::ALL[usize::from(self.aux & ((1 << Lanes::AUX_BITS) - 1))]
    }

    #[inline]
    pub fn vector_op(&self) -> VectorOp {
        VectorOp::ALL[usize::from(self.aux >> Lanes::AUX_BITS)]
    }

    /// The lane of a `GetLane` or `SetLane`, or the half of a `Half`.
    #[inline]
    pub fn lane(&self) -> u32 {
        self.args[2].0
    }
}

impl Func {
    /// The bits of `value`, if it is a `Wide`.
    #[inline]
    pub fn as_wide(&self, value: Value) -> Option<u128> {
        let inst = &self[value];
        (inst.op == Op::Wide).then(|| self.wide[inst.args[0].index()])
    }
}

impl Builder {
    /// An operation on vectors of the first operand's width.
    pub fn vector(&mut self, op: VectorOp, lanes: Lanes, operands: &[Value]) -> Value {
        let ty = op.result_for(lanes, self.func.ty(operands[0]), false).unwrap_or(op.result());
        self.push(Inst { ty, ..Inst::vector(op, lanes, operands) })
    }

    pub fn shuffle(&mut self, a: Value, b: Value, numbers: [u8; 16]) -> Value {
        let numbers = self.func.wide_constant(Type::V128, u128::from_le_bytes(numbers));
        self.push(Inst { ty: self.func.ty(a), ..Inst::shuffle(a, b, numbers) })
    }
}
