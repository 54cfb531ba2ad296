//! What both machines look for around vector operations.
//!
//! They select one as an expression: each instruction gives a temporary, and the last is then made to
//! define the root. So the allocator sees every step of a sequence, and none needs a scratch register.

use ir::{Inst, Lanes, Op, Type, Value, VectorOp};

use super::{Select, Walk};
use crate::{Machine, Shuffle};

/// A machine's ways to move lanes. Each gives the value that holds its result.
pub trait SelectLanes<'a, M: Machine>: Select<'a, M> {
    /// Copies the whole register of operand 1.
    const COPY: M::Inst;

    fn splat(&mut self, lanes: Lanes, scalar: Value) -> Value;
    fn get_lane(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Value;
    fn set_lane(&mut self, lanes: Lanes, vector: Value, lane: u32, scalar: Value) -> Value;
    fn shuffle(&mut self, shuffle: Shuffle) -> Value;

    /// Selects the root, which is `inst`. If it does more than move lanes, `compute` does that.
    fn select_vector(&mut self, inst: Inst, compute: impl FnOnce(&mut Self) -> Value) {
        let [a, b, _] = inst.args;
        self.vector_type =
            if [inst.ty, self.func.ty(a)].contains(&Type::V256) { Type::V256 } else { Type::V128 };
        let result = match inst.op {
            Op::Splat => self.splat(inst.lanes(), a),
            Op::GetLane => self.get_lane(inst.lanes(), a, inst.lane()),
            Op::SetLane => self.set_lane(inst.lanes(), a, inst.lane(), b),
            Op::Shuffle => self.shuffle(Shuffle::of(self.func, &inst)),
            Op::Vector2 if a == b && self.held_constant(self.root).is_some() => a,
            _ => compute(self),
        };
        if !self.adopt(result) {
            self.define(self.root);
            self.read_tied(result);
            self.finish(Self::COPY);
        }
        self.vector_type = Type::V128;
    }
}

impl<M: Machine> Walk<'_, M> {
    /// Makes the latest instruction define the root, if it defines `result`.
    fn adopt(&mut self, result: Value) -> bool {
        let machine = &mut self.out.machine;
        let operands = machine.insts.last().map(|inst| inst.operands.range()).unwrap_or_default();
        let is_temporary = result.index() >= self.out.demands.len();
        let defined = machine.operands[operands].first_mut().filter(|it| it.value == result && !it.is_use());
        defined.filter(|_| is_temporary).map(|operand| operand.value = self.root).is_some()
    }

    pub fn vector_constant(&mut self, bits: u128) -> Value {
        self.func.wide_constant(self.vector_type, bits)
    }

    /// The constant with `bits` in every lane.
    pub fn repeated(&mut self, lanes: Lanes, bits: u64) -> Value {
        self.vector_constant(lanes.repeat(bits))
    }

    pub fn is_zero_vector(&self, value: Value) -> bool {
        self.func.as_wide(value) == Some(0)
    }

    /// Whether `scalar` is a load of just one lane's bytes, which the root may take over.
    pub fn is_lane_load(&self, lanes: Lanes, scalar: Value) -> bool {
        let inst = &self.func[scalar];
        self.is_foldable_load(scalar) && inst.mem().width().bytes(inst.ty) == lanes.bytes()
    }

    /// The instruction of `value`, if it is an `op` whose work the root may as well do.
    pub fn spent(&self, value: Value, op: Op) -> Option<Inst> {
        let inst = self.func[value];
        (inst.op == op && self.usage.has_one_use(value) && self.is_cheap_to_repeat(value)).then_some(inst)
    }

    /// The load that gives the first `bytes` of `vector`, if the root may take it over.
    pub fn leading_load(&self, vector: Value, bytes: u32) -> Option<Value> {
        let inst =
            self.spent(vector, Op::SetLane).filter(|it| it.lanes().bytes() == bytes && it.lane() == 0)?;
        self.is_lane_load(inst.lanes(), inst.args[1]).then_some(inst.args[1])
    }

    /// The `GetLane` that a store of `bytes` of `value` may do itself.
    pub fn stored_lane(&self, value: Value, bytes: u32) -> Option<Inst> {
        self.spent(value, Op::GetLane).filter(|inst| inst.lanes().bytes() == bytes)
    }

    /// The operand of `value`, if it is the unary `op` on `lanes` and the root may as well do its work.
    pub fn spent_operand(&self, value: Value, op: VectorOp, lanes: Lanes) -> Option<Value> {
        let inst = self.spent(value, Op::Vector1)?;
        ((inst.vector_op(), inst.lanes()) == (op, lanes)).then_some(inst.args[0])
    }

    /// The bits of a constant, or of the copy of one that a loop keeps in a register.
    pub fn held_constant(&self, vector: Value) -> Option<u128> {
        let inst = &self.func[vector];
        let is_copy =
            inst.op == Op::Vector2 && inst.vector_op() == VectorOp::Or && inst.args[0] == inst.args[1];
        self.func.as_wide(if is_copy { inst.args[0] } else { vector })
    }

    /// Whether the `bits` of each of the `lanes` are plainly zero in `vector`.
    pub fn lacks_bits(&self, vector: Value, lanes: Lanes, bits: u64) -> bool {
        let (inst, known) = (self.func[vector], |value| self.held_constant(value).unwrap_or(u128::MAX));
        let ones = match (inst.op == Op::Vector2).then(|| inst.vector_op()) {
            Some(VectorOp::And) => known(inst.args[0]) & known(inst.args[1]),
            Some(VectorOp::ShrU) => {
                let (count, shifted) = (self.func.as_const(inst.args[1]).unwrap_or(0), inst.lanes());
                shifted.repeat(shifted.pick(u128::MAX, 0) >> (count % u64::from(8 * shifted.bytes())))
            }
            _ => known(vector),
        };
        ones & lanes.repeat(bits) == 0
    }

    /// Whether the upper half of each 64-bit lane is plainly zero.
    pub fn fits_words(&self, vector: Value) -> bool {
        self.lacks_bits(vector, Lanes::I64, u64::MAX << 32)
            || self.extends_words(vector, [VectorOp::ExtendLowU, VectorOp::ExtendHighU])
    }

    /// Whether it plainly repeats the sign of the lower half.
    pub fn fits_signed_words(&self, vector: Value) -> bool {
        let fits = |bits| (0..2).all(|lane| i32::try_from(Lanes::I64.pick(bits, lane) as i64).is_ok());
        self.held_constant(vector).is_some_and(fits)
            || self.extends_words(vector, [VectorOp::ExtendLowS, VectorOp::ExtendHighS])
    }

    fn extends_words(&self, vector: Value, extensions: [VectorOp; 2]) -> bool {
        let inst = &self.func[vector];
        inst.op == Op::Vector1 && inst.lanes() == Lanes::I64 && extensions.contains(&inst.vector_op())
    }

    /// Whether each byte of `vector` is plainly all ones or all zeros.
    pub fn is_mask(&self, vector: Value, depth: u32) -> bool {
        use VectorOp::*;
        let inst = &self.func[vector];
        let operands =
            || depth > 0 && self.func.operands(vector).iter().all(|&it| self.is_mask(it, depth - 1));
        match inst.op {
            Op::Vector1 | Op::Vector2 => match inst.vector_op() {
                Eq | Ne | Lt | Le | LtU | LeU => true,
                Not | And | Or | Xor | AndNot | ExtendLowS | ExtendHighS | SwapMiddle => operands(),
                _ => false,
            },
            Op::Half | Op::Join => operands(),
            _ => false,
        }
    }

    /// A factor of a `MulAdd` without its negation, and whether it had one.
    pub fn unnegated(&self, lanes: Lanes, factor: Value) -> (Value, bool) {
        self.spent_operand(factor, VectorOp::Neg, lanes).map_or((factor, false), |inner| (inner, true))
    }

    /// The `AnyTrue` or `AllTrue` of `value`, if the root is that or may test the vector itself.
    #[inline]
    pub fn lane_test(&self, value: Value) -> Option<Inst> {
        let inst = self.func[value];
        let is_test =
            inst.op == Op::Vector1 && matches!(inst.vector_op(), VectorOp::AnyTrue | VectorOp::AllTrue);
        (is_test && (value == self.root || self.spent(value, Op::Vector1).is_some())).then_some(inst)
    }
}
