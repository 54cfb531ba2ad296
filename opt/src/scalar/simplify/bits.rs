//! Which bits of an integer can be set, worked out once for each value from its operands.

use ir::{Inst, Op, Value, VectorOp, Width, low_mask};

use super::Sweep;

/// All bits up to the highest one of `bits`.
fn smeared(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

/// The bits of a number that is at most `bound` and ends in `trailing` zeros.
fn bounded(bound: Option<u64>, trailing: u32) -> u64 {
    bound.map_or(u64::MAX, smeared) & u64::MAX.checked_shl(trailing).unwrap_or(0)
}

impl Sweep<'_> {
    /// The bits that may be set in `value`. So it is also an upper bound.
    #[inline]
    pub(super) fn ones(&self, value: Value) -> u64 {
        let inst = &self.func[value];
        match inst.op {
            Op::Const => inst.bits(),
            _ => inst.ty.mask() & !self.scratch.zeros.get(value.index()).unwrap_or(&0),
        }
    }

    #[inline]
    pub(super) fn set_ones(&mut self, value: Value, ones: u64) {
        if value.index() >= self.scratch.zeros.len() {
            self.scratch.zeros.resize(value.index() + 1, 0);
        }
        self.scratch.zeros[value.index()] = !ones;
    }

    pub(super) fn is_boolean(&self, value: Value) -> bool {
        self.ones(value) <= 1
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.ones(value) <= self.func.ty(value).mask() / 2
    }

    #[inline]
    pub(super) fn possible_ones(&self, inst: &Inst) -> u64 {
        if !inst.ty.is_int() {
            return u64::MAX;
        }
        let ones = |nth: usize| self.ones(inst.args[nth]);
        let count = || self.func.as_const(inst.args[1]).map(|count| count as u32 & (inst.ty.bits() - 1));
        let found = match inst.op {
            Op::Cmp | Op::FCmp => 1,
            Op::And => ones(0) & ones(1),
            Op::Or | Op::Xor => ones(0) | ones(1),
            Op::Select => ones(1) | ones(2),
            Op::Zext | Op::Wrap => ones(0),
            Op::Add => bounded(ones(0).checked_add(ones(1)), (ones(0) | ones(1)).trailing_zeros()),
            Op::Mul => {
                bounded(ones(0).checked_mul(ones(1)), ones(0).trailing_zeros() + ones(1).trailing_zeros())
            }
            Op::Shl => count().map_or(u64::MAX, |count| ones(0) << count),
            Op::ShrU => count().map_or(smeared(ones(0)), |count| ones(0) >> count),
            Op::DivU => smeared(ones(0)),
            Op::RemU => smeared(ones(0).min(ones(1))),
            Op::MulHiU => smeared(((u128::from(ones(0)) * u128::from(ones(1))) >> inst.ty.bits()) as u64),
            Op::Clz | Op::Ctz | Op::Popcnt => smeared(inst.ty.bits().into()),
            Op::Bswap => ones(0).swap_bytes() >> (64 - inst.ty.bits()),
            Op::GetLane => low_mask(8 * inst.lanes().bytes()),
            Op::Vector1 if inst.vector_op() == VectorOp::Bitmask => low_mask(inst.lanes().count()),
            Op::Vector1 => 1,
            Op::Load if !inst.mem().width().is_signed() => low_mask(8 * inst.mem().width().bytes(inst.ty)),
            _ => u64::MAX,
        };
        found & inst.ty.mask()
    }

    /// A number of low bits of which `value` is the sign extension.
    pub(super) fn signed_width(&self, value: Value) -> u32 {
        let inst = &self.func[value];
        let by_operation = match inst.op {
            Op::Sext8 => 8,
            Op::Sext16 => 16,
            Op::Sext => 32,
            Op::Load if inst.mem().width() != Width::Full && inst.mem().width().is_signed() => {
                8 * inst.mem().width().bytes(inst.ty)
            }
            _ => inst.ty.bits() - self.with_count(value, Op::ShrS).map_or(0, |(_, count)| count),
        };
        by_operation.min(65 - self.ones(value).leading_zeros())
    }

    /// A value that agrees with `value` in the `wanted` bits, and is no harder to compute.
    pub(super) fn for_bits(&self, value: Value, wanted: u64) -> Value {
        let Inst { op, args: [a, b, _], .. } = self.func[value];
        match op {
            Op::And if self.func.as_const(b).is_some_and(|mask| wanted & self.ones(a) & !mask == 0) => a,
            Op::Or | Op::Xor if self.ones(b) & wanted == 0 => a,
            Op::Or | Op::Xor if self.ones(a) & wanted == 0 => b,
            Op::Sext8 if wanted <= 0xff => a,
            Op::Sext16 if wanted <= 0xffff => a,
            _ => value,
        }
    }
}
