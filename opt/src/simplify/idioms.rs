//! Recognizes rotations and byte swaps that are spelled as shifts and masks.

use ir::{Inst, Op, Value};

use super::Sweep;
use crate::graph::mask_of;

/// How many instructions the search for a byte swap looks at.
const MAX_STEPS: u32 = 40;

/// A value made of the bytes of `source`. Each byte of `map` is 0 for a zero byte, or else the
/// number of the source's byte from 1, so shifting and masking the map mimics the value.
#[derive(Clone, Copy)]
struct Shuffle {
    source: Value,
    map: u64,
}

const IN_ORDER: u64 = 0x0807_0605_0403_0201;

/// Widens each byte that is not zero to all ones.
fn occupied(map: u64) -> u64 {
    u64::from_le_bytes(map.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }))
}

impl Sweep<'_> {
    /// Serves `Add` and `Xor` too, since the two parts have no bit in common.
    #[inline]
    pub(super) fn fold_constant_rotation(&mut self, a: Value, b: Value) -> Option<Value> {
        let (left, right) = if self.func[a].op == Op::Shl { (a, b) } else { (b, a) };
        let ((x, up), (y, down)) = (self.with_count(left, Op::Shl)?, self.with_count(right, Op::ShrU)?);
        (x == y && up + down == self.func.ty(x).bits()).then(|| self.binary_imm(Op::Rotl, x, up.into()))
    }

    pub(super) fn fold_rotation(&mut self, a: Value, b: Value) -> Option<Value> {
        let (left, right) = if self.func[a].op == Op::Shl { (a, b) } else { (b, a) };
        let ((x, up), (y, down)) = (self.operands_of(left, Op::Shl)?, self.operands_of(right, Op::ShrU)?);
        if x == y && self.is_opposite_count(down, up) {
            Some(self.binary(Op::Rotl, x, up))
        } else if x == y && self.is_opposite_count(up, down) {
            Some(self.binary(Op::Rotr, x, down))
        } else {
            self.fold_constant_rotation(a, b)
        }
    }

    /// Whether `opposite` is a multiple of the width less `count`.
    fn is_opposite_count(&self, opposite: Value, count: Value) -> bool {
        let top = u64::from(self.func.ty(count).bits() - 1);
        let narrow = |value| self.for_bits(self.operand_of(value, Op::Zext).unwrap_or(value), top);
        self.operands_of(narrow(opposite), Op::Sub).is_some_and(|(width, less)| {
            self.func.as_const(width).is_some_and(|width| width & top == 0) && narrow(less) == narrow(count)
        })
    }

    /// Finds an `Or` that puts a value's bytes back in order, or in reverse.
    pub(super) fn fold_bytes(&mut self, inst: Inst) -> Option<Value> {
        let ([a, b, _], all) = (inst.args, mask_of(inst.ty));
        if self.ones(a) ^ self.ones(b) != all {
            return None;
        }
        let Shuffle { source, map } = self.joined_shuffles(a, b, &mut { MAX_STEPS })?;
        let is_reversed = map == (IN_ORDER & all).swap_bytes() >> (64 - inst.ty.bits());
        if !is_reversed && map != IN_ORDER & all {
            return None;
        }
        let source = self.resized(source, inst.ty);
        Some(if is_reversed { self.unary(Op::Bswap, inst.ty, source) } else { source })
    }

    fn joined_shuffles(&self, a: Value, b: Value, steps: &mut u32) -> Option<Shuffle> {
        let (a, b) = (self.shuffle(a, steps)?, self.shuffle(b, steps)?);
        let is_clean = a.source == b.source && occupied(a.map) & occupied(b.map) == 0;
        is_clean.then_some(Shuffle { map: a.map | b.map, ..a })
    }

    fn shuffle(&self, value: Value, steps: &mut u32) -> Option<Shuffle> {
        *steps = steps.checked_sub(1)?;
        let Inst { op, ty, args: [a, b, _], .. } = self.func[value];
        let whole = Shuffle { source: value, map: IN_ORDER & mask_of(ty) };
        let operand = match op {
            Op::Or => return self.joined_shuffles(a, b, steps).or(Some(whole)),
            Op::Zext | Op::Wrap => Some(u64::MAX),
            Op::And => self.func.as_const(b).filter(|&mask| occupied(mask) == mask),
            Op::Shl | Op::ShrU => {
                self.with_count(value, op).map(|it| it.1.into()).filter(|count| count % 8 == 0)
            }
            _ => None,
        };
        let Some(operand) = operand else { return Some(whole) };
        let inner = self.shuffle(a, steps)?;
        let map = match op {
            Op::Shl => inner.map << operand,
            Op::ShrU => inner.map >> operand,
            _ => inner.map & operand,
        };
        Some(Shuffle { map: map & mask_of(ty), ..inner })
    }
}
