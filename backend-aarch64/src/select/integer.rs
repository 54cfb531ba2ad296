//! Selects integer arithmetic, with shifts, extensions, masks and products folded into their users.

use codegen::{Carrying, Select};
use ir::{Op, Type, Value};

use super::{Pattern, Selector, ZERO_REGISTER, pattern};
use crate::encode::{
    ADC, ADD, ADDV_8B, AND, CLZ, CNT_8B, DOUBLE, EOR, Extend, FMOV_FROM_INT, FMOV_TO_INT, INVERTS, LONG_S,
    LONG_U, MADD, MSUB, MUL, ORR, RBIT, SBFM, SDIV, SETS_FLAGS, SMULH, SMULL, SUB, SUBTRACTS, Shift, UBFM,
    UDIV, UMULH, UMULL, WIDE, arithmetic_immediate, byte_swap, deposit, extract, logical_immediate, size_of,
};

use crate::inst::Inst;

/// The farthest that an extended operand can be shifted.
const MAX_EXTENDED_SHIFT: u32 = 4;

impl Selector<'_> {
    pub(super) fn integer(&mut self, inst: ir::Inst) -> Pattern {
        let ([a, b, _], ty, size) = (inst.args, inst.ty, size_of(inst.ty));
        match inst.op {
            Op::Add => self.arithmetic(ADD | size, a, b),
            Op::Sub => self.arithmetic(SUB | size, a, b),
            Op::And => self.field_of_shifted(inst).unwrap_or_else(|| self.logic(AND | size, a, b)),
            Op::Or => self
                .funnel(ty, a, b)
                .or_else(|| self.funnel(ty, b, a))
                .unwrap_or_else(|| self.logic(ORR | size, a, b)),
            Op::Xor if self.immediate(b) == Some(-1) => pattern(ORR | INVERTS | size, [ZERO_REGISTER, a]),
            Op::Xor => self.logic(EOR | size, a, b),
            Op::Mul => self.multiply(inst),
            Op::MulHiS | Op::MulHiU => self.multiply_high(inst),
            Op::DivS => pattern(SDIV | size, [a, b]),
            Op::DivU => pattern(UDIV | size, [a, b]),
            Op::RemS | Op::RemU => {
                let divide = if inst.op == Op::RemS { SDIV } else { UDIV };
                pattern(MSUB | size, [self.computed(ty, pattern(divide | size, [a, b])), b, a])
            }
            Op::Clz => pattern(CLZ | size, [a]),
            Op::Ctz => pattern(CLZ | size, [self.computed(ty, pattern(RBIT | size, [a]))]),
            Op::Popcnt => self.count_ones(ty, a),
            Op::Bswap => pattern(byte_swap(size), [a]),
            Op::Sext8 => pattern(extract(SBFM | size, 0, 8), [a]),
            Op::Sext16 => pattern(extract(SBFM | size, 0, 16), [a]),
            Op::Sext => pattern(extract(SBFM | size, 0, 32), [a]),
            Op::Zext | Op::Wrap => pattern(ORR, [ZERO_REGISTER, a]),
            _ => self.shift(inst),
        }
    }

    /// No move that the allocator may put between the two instructions changes the flags.
    pub(super) fn with_carry(&mut self, Carrying { operands: (a, b), lower, .. }: Carrying) {
        let (root, lower) =
            (self.func[self.root], lower.expect("only a sum's own carry has the right sense"));
        let (ir::Inst { ty, args: [x, y, _], .. }, direction) =
            (self.func[lower], if root.op == Op::Sub { SUBTRACTS } else { 0 });
        self.fold(lower);
        self.ahead(|this| {
            let result = this.define(lower);
            let form = this.form(
                result,
                pattern(ADD | direction | SETS_FLAGS | size_of(ty), [x, y].map(|it| this.or_zero(it))),
            );
            this.finish(Inst::Plain(form));
        });
        let operands = [self.or_zero(a), b.map_or(ZERO_REGISTER, |b| self.or_zero(b))];
        self.plain(pattern(ADC | direction | size_of(root.ty), operands));
    }

    /// `high << n | low >> (bits - n)` as an `extr`.
    fn funnel(&self, ty: Type, a: Value, b: Value) -> Option<Pattern> {
        let ((high, Shift::Left, up), (low, Shift::RightU, down)) = (self.shifted(a)?, self.shifted(b)?)
        else {
            return None;
        };
        (up + down == ty.bits()).then(|| pattern(Shift::Rotate.by_constant(size_of(ty), down), [high, low]))
    }

    /// The instruction as a shift by a constant.
    pub(super) fn as_shift(&self, inst: ir::Inst) -> Option<(Shift, u32)> {
        let bits = inst.ty.bits();
        let count = || self.func.as_const(inst.args[1]).map(|count| count as u32 % bits);
        match inst.op {
            Op::Shl => Some((Shift::Left, count()?)),
            Op::ShrU => Some((Shift::RightU, count()?)),
            Op::ShrS => Some((Shift::RightS, count()?)),
            Op::Rotr => Some((Shift::Rotate, count()?)),
            Op::Rotl => Some((Shift::Rotate, (bits - count()?) % bits)),
            Op::Mul => {
                let factor = self.func.as_const(inst.args[1]).filter(|factor| factor.is_power_of_two())?;
                Some((Shift::Left, factor.ilog2()))
            }
            _ => None,
        }
    }

    /// What `value` shifts, and how, if its user can do that.
    fn shifted(&self, value: Value) -> Option<(Value, Shift, u32)> {
        let inst = self.foldable(value)?;
        self.as_shift(inst).map(|(shift, count)| (inst.args[0], shift, count))
    }

    /// What `value` extends, and how. That costs a user nothing, so each may do it.
    pub(super) fn extended(&self, value: Value) -> Option<(Value, Extend)> {
        let inst = &self.func[value];
        let extend = match inst.op {
            Op::Sext => Extend::S32,
            Op::Zext if !self.is_extended(inst.args[0]) => Extend::U32,
            Op::Sext8 => Extend::S8,
            Op::Sext16 => Extend::S16,
            Op::And => match self.func.as_const(inst.args[1])? {
                0xff => Extend::U8,
                0xffff => Extend::U16,
                0xffff_ffff => Extend::U32,
                _ => return None,
            },
            _ => return None,
        };
        self.is_cheap_to_repeat(value).then_some((inst.args[0], extend))
    }

    /// A sized `ADD` or `SUB`, which may set the flags.
    pub(super) fn arithmetic(&self, word: u32, a: Value, b: Value) -> Pattern {
        if let Some(word) = self.immediate(b).and_then(|value| arithmetic_immediate(word, value)) {
            return pattern(word, [a]);
        }
        let swapped = || if word & SUBTRACTS == 0 { self.folding_right(word, b, a) } else { None };
        self.folding_right(word, a, b).or_else(swapped).unwrap_or(pattern(word, [self.or_zero(a), b]))
    }

    /// Arithmetic that also computes its right operand.
    fn folding_right(&self, word: u32, a: Value, b: Value) -> Option<Pattern> {
        let shifted = self.shifted(b);
        let (narrow, count) = match shifted {
            Some((value, Shift::Left, count @ ..=MAX_EXTENDED_SHIFT)) => (value, count),
            _ => (b, 0),
        };
        if let Some((value, extend)) = self.extended(narrow) {
            return Some(pattern(word | extend.of_operand(count), [a, value]));
        }
        if let Some((value, shift, count)) = shifted.filter(|shifted| shifted.1 != Shift::Rotate) {
            return Some(pattern(word | shift.of_operand(count), [self.or_zero(a), value]));
        }
        let product = self.foldable(b).filter(|inst| inst.op == Op::Mul && word & SETS_FLAGS == 0)?;
        let fused = if word & SUBTRACTS == 0 { MADD } else { MSUB };
        let (size, [x, y]) = self.factors(product);
        self.as_shift_and_add(product).is_none().then_some(pattern(fused | size, [x, y, self.or_zero(a)]))
    }

    /// The size bits of a product, and its factors, which are words if it can extend both.
    fn factors(&self, ir::Inst { ty, args: [a, b, _], .. }: ir::Inst) -> (u32, [Value; 2]) {
        let is_small = self.func.as_const(b).is_some_and(|factor| factor >> 31 == 0);
        let long = self.extended(a).filter(|_| ty == Type::I64).and_then(|(a, extend)| {
            let b = if is_small { b } else { self.extended(b).filter(|it| it.1 == extend)?.0 };
            match extend {
                Extend::S32 => Some((LONG_S, [a, b])),
                Extend::U32 => Some((LONG_U, [a, b])),
                _ => None,
            }
        });
        long.unwrap_or((size_of(ty), [a, b]))
    }

    /// A sized logical instruction.
    pub(super) fn logic(&self, word: u32, a: Value, b: Value) -> Pattern {
        if let Some(word) = self.func.as_const(b).and_then(|mask| logical_immediate(word, mask)) {
            return pattern(word, [a]);
        }
        let folding_right = |a: Value, b: Value| {
            if let Some((value, shift, count)) = self.shifted(b) {
                return Some(pattern(word | shift.of_operand(count), [a, value]));
            }
            let inst = self.func[b];
            let is_complement = inst.op == Op::Xor && self.immediate(inst.args[1]) == Some(-1);
            (is_complement && self.is_cheap_to_repeat(b)).then(|| pattern(word | INVERTS, [a, inst.args[0]]))
        };
        folding_right(a, b).or_else(|| folding_right(b, a)).unwrap_or(pattern(word, [a, b]))
    }

    /// How many low bits an `And` keeps, if it keeps no others.
    fn kept_bits(&self, inst: ir::Inst) -> Option<u32> {
        let mask = if inst.op == Op::And { self.func.as_const(inst.args[1])? } else { 0 };
        (mask != 0 && mask.count_ones() == mask.trailing_ones()).then(|| mask.count_ones())
    }

    /// `(x >> n) & mask` as a `ubfx`.
    fn field_of_shifted(&self, inst: ir::Inst) -> Option<Pattern> {
        let (width, (value, shift, first)) = (self.kept_bits(inst)?, self.shifted(inst.args[0])?);
        let fits = shift != Shift::Left && first + width <= inst.ty.bits();
        fits.then(|| pattern(extract(UBFM | size_of(inst.ty), first, width), [value]))
    }

    /// The count of a product that is `x + (x << count)`.
    fn as_shift_and_add(&self, product: ir::Inst) -> Option<u32> {
        let rest = self.func.as_const(product.args[1])?.wrapping_sub(1);
        rest.is_power_of_two().then(|| rest.ilog2())
    }

    fn multiply(&mut self, inst: ir::Inst) -> Pattern {
        let (a, size) = (inst.args[0], size_of(inst.ty));
        if self.as_shift(inst).is_some() {
            return self.shift(inst);
        }
        if let Some(count) = self.as_shift_and_add(inst) {
            return pattern(ADD | size | Shift::Left.of_operand(count), [a, a]);
        }
        let (size, factors) = self.factors(inst);
        pattern(MUL | size, factors)
    }

    fn multiply_high(&mut self, inst: ir::Inst) -> Pattern {
        let [a, b, _] = inst.args;
        let (high, long) = if inst.op == Op::MulHiS { (SMULH, SMULL) } else { (UMULH, UMULL) };
        if inst.ty == Type::I64 {
            return pattern(high, [a, b]);
        }
        pattern(Shift::RightU.by_constant(WIDE, 32), [self.computed(Type::I64, pattern(long, [a, b]))])
    }

    /// Only the vector unit counts bits.
    fn count_ones(&mut self, ty: Type, value: Value) -> Pattern {
        let to_vector = FMOV_FROM_INT | if ty == Type::I64 { WIDE | DOUBLE } else { 0 };
        let steps = [to_vector, CNT_8B, ADDV_8B].into_iter();
        pattern(
            FMOV_TO_INT,
            [steps.fold(value, |value, word| self.computed(Type::F64, pattern(word, [value])))],
        )
    }

    fn shift(&mut self, inst: ir::Inst) -> Pattern {
        let (value, size) = (inst.args[0], size_of(inst.ty));
        match self.as_shift(inst) {
            Some((Shift::Rotate, count)) => {
                return pattern(Shift::Rotate.by_constant(size, count), [value, value]);
            }
            Some((shift, count)) => {
                let plain = pattern(shift.by_constant(size, count), [value]);
                return self.shifted_field(inst.ty, value, shift, count).unwrap_or(plain);
            }
            None => {}
        }
        let count = self.shift_count(inst.args[1], inst.ty.bits());
        let (shift, count) = match inst.op {
            Op::Shl => (Shift::Left, count),
            Op::ShrU => (Shift::RightU, count),
            Op::ShrS => (Shift::RightS, count),
            Op::Rotr => (Shift::Rotate, count),
            _ => (Shift::Rotate, self.computed(Type::I32, pattern(SUB, [ZERO_REGISTER, count]))),
        };
        pattern(shift.by_register() | size, [value, count])
    }

    /// A shift by a constant as a bit-field instruction that also computes `value`.
    fn shifted_field(&self, ty: Type, value: Value, shift: Shift, count: u32) -> Option<Pattern> {
        let (inner, size, rest) = (self.foldable(value)?, size_of(ty), ty.bits() - count);
        let word = match (shift, inner.op) {
            (Shift::Left, Op::Sext) => deposit(SBFM | size, count, rest.min(32)),
            (Shift::Left, Op::Zext) => deposit(UBFM | size, count, rest.min(32)),
            (Shift::Left, _) => deposit(UBFM | size, count, rest.min(self.kept_bits(inner)?)),
            _ => {
                let (_, raised) = self.as_shift(inner).filter(|inner| inner.0 == Shift::Left)?;
                extract(
                    size | if shift == Shift::RightS { SBFM } else { UBFM },
                    count.checked_sub(raised)?,
                    rest,
                )
            }
        };
        Some(pattern(word, [inner.args[0]]))
    }
}
