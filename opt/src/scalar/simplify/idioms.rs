//! Recognizes rotations, byte swaps and wide loads that are spelled as shifts and masks.

use ir::{Inst, Op, Value, low_mask};

use super::Sweep;
use super::memory::integer_access;

/// How many instructions the search for a byte swap looks at.
const MAX_STEPS: u32 = 40;

/// The search for where a value's bytes come from. It describes a value by a map, in which each byte
/// is 0 for a zero byte, or else the number of a source byte, so shifting and masking the map mimics
/// the value. The bytes of `source` are numbered from `ORIGIN`. If it is a load, the bytes around
/// them in memory may be sources too.
struct Trace {
    source: Option<Value>,
    /// The other loads.
    neighbours: [Value; 7],
    count: usize,
    steps: u32,
}

const ORIGIN: u8 = 0x40;
const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;
const IN_ORDER: u64 = 0x0706_0504_0302_0100;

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

    /// Finds an `Or` that puts the bytes of a value or of memory together in order, or in reverse.
    pub(super) fn fold_bytes(&mut self, inst: Inst) -> Option<Value> {
        let ([a, b, _], ty) = (inst.args, inst.ty);
        let size = [2, 4, 8].into_iter().find(|size| self.ones(a) ^ self.ones(b) == low_mask(8 * size))?;
        let mut trace = Trace { source: None, neighbours: [Value::NONE; 7], count: 0, steps: MAX_STEPS };
        let map = self.joined_maps(a, b, &mut trace)?;
        let first = *map.to_le_bytes()[..size as usize].iter().min().filter(|&&first| first != 0)?;
        let ordered = (IN_ORDER + EVERY_BYTE * u64::from(first)) & low_mask(8 * size);
        let is_reversed = map == ordered.swap_bytes() >> (64 - 8 * size);
        let bytes = match trace.count {
            _ if !is_reversed && map != ordered => return None,
            0 => trace.source.filter(|_| first == ORIGIN && size == ty.bytes())?,
            _ => self.load_together(&trace, i32::from(first) - i32::from(ORIGIN), size)?,
        };
        let bytes = self.resized(bytes, ty);
        if !is_reversed {
            return Some(bytes);
        }
        let swapped = self.unary(Op::Bswap, ty, bytes);
        Some(self.binary_imm(Op::ShrU, swapped, (ty.bits() - 8 * size).into()))
    }

    /// One load for all the traced ones, if memory still holds what they read.
    fn load_together(&mut self, trace: &Trace, distance: i32, size: u32) -> Option<Value> {
        for &load in trace.source.iter().chain(&trace.neighbours[..trace.count]) {
            let inst = self.func[load];
            let place = self.aliasing.accessed(self.func, self.context.facts, &inst);
            self.recall(place, inst.args[0], inst.ty).filter(|&found| found == (load, 0))?;
            // Its slot's life may have ended, and a write to any other may then land on it.
            if self.aliasing.may_be_shared(&place) && !self.scratch.history.only_reads_since(load) {
                return None;
            }
        }
        let (source, (ty, mem)) = (self.func[trace.source?], integer_access(size)?);
        let offset = (source.offset() as i32).checked_add(distance)?;
        Some(self.load(Inst::load(ty, mem, source.args[0], offset), Value::NONE))
    }

    fn joined_maps(&self, a: Value, b: Value, trace: &mut Trace) -> Option<u64> {
        let (a, b) = (self.map(a, trace)?, self.map(b, trace)?);
        (occupied(a) & occupied(b) == 0).then_some(a | b)
    }

    fn map(&self, value: Value, trace: &mut Trace) -> Option<u64> {
        trace.steps = trace.steps.checked_sub(1)?;
        let Inst { op, ty, args: [a, b, _], .. } = self.func[value];
        let count = || self.with_count(value, op).map(|it| it.1).filter(|count| count % 8 == 0);
        let map = match op {
            Op::Or => self.joined_maps(a, b, trace)?,
            Op::Zext | Op::Wrap => self.map(a, trace)?,
            Op::Bswap => self.map(a, trace)?.swap_bytes() >> (64 - ty.bits()),
            Op::Shl if let Some(count) = count() => self.map(a, trace)? << count,
            Op::ShrU if let Some(count) = count() => self.map(a, trace)? >> count,
            Op::And if let Some(mask) = self.func.as_const(b).filter(|&mask| occupied(mask) == mask) => {
                self.map(a, trace)? & mask
            }
            _ => self.source_map(value, trace)?,
        };
        Some(map & ty.mask())
    }

    fn source_map(&self, value: Value, trace: &mut Trace) -> Option<u64> {
        let source = *trace.source.get_or_insert(value);
        let (inst, first) = (&self.func[value], &self.func[source]);
        let is_plain =
            |load: &Inst| load.op == Op::Load && !load.has_effect() && !load.mem().width().is_signed();
        let mut number = ORIGIN;
        if value != source {
            let is_neighbour = is_plain(inst) && is_plain(first) && inst.args[0] == first.args[0];
            let distance = is_neighbour.then(|| inst.offset() - first.offset()).filter(|it| it.abs() < 8)?;
            *trace.neighbours.get_mut(trace.count)? = value;
            trace.count += 1;
            number = ORIGIN.wrapping_add_signed(distance as i8);
        }
        let size = if is_plain(inst) { inst.mem().width().bytes(inst.ty) } else { inst.ty.bytes() };
        Some((IN_ORDER + EVERY_BYTE * u64::from(number)) & low_mask(8 * size))
    }
}
