//! Recognizes the halves of a 128-bit product that is spelled as four products of 32-bit pieces.
//!
//! The upper half is known by algebra, however its sums are grouped. With `B = 2^32`, `x >> 32` is `(x - low(x)) / B`.
//! So any such sum is a combination of the four products and of some low pieces. It is the upper half if the products
//! make up `a * b / B^2`, and the low pieces take away less than one.

use ir::{Inst, Op, Type, Value};

use super::Sweep;

const PIECE: u64 = u32::MAX as u64;
const MAX_ADDENDS: usize = 8;
const MAX_DEPTH: u32 = 8;
/// Weights are in units of `1 / B^2`.
const ONE: i128 = 1 << 64;

#[derive(Default)]
struct Expansion {
    factors: Option<[Value; 2]>,
    /// The weights of the products, by which pieces they take: two for the upper one of `a`, and one for that of `b`.
    products: [i128; 4],
    lows: Vec<(Value, i128)>,
}

impl Sweep<'_> {
    fn upper_piece(&self, value: Value) -> Option<Value> {
        self.with_count(value, Op::ShrU).filter(|it| it.1 == 32).map(|it| it.0)
    }

    fn lower_piece(&self, value: Value) -> Option<Value> {
        let masked = self.with_constant(value, Op::And).filter(|it| it.1 == PIECE).map(|it| it.0);
        masked.or_else(|| self.operand_of(self.operand_of(value, Op::Zext)?, Op::Wrap))
    }

    /// What a product of pieces has pieces of, and which they are.
    fn pieces(&self, product: Value, factors: &mut Option<[Value; 2]>) -> Option<usize> {
        let piece =
            |value| self.upper_piece(value).map(|it| (it, 1)).or_else(|| Some((self.lower_piece(value)?, 0)));
        let (x, y) = self.operands_of(product, Op::Mul)?;
        let ((x, first), (y, second)) = (piece(x)?, piece(y)?);
        match *factors.get_or_insert([x, y]) {
            both if both == [x, y] => Some(2 * first + second),
            both if both == [y, x] => Some(2 * second + first),
            _ => None,
        }
    }

    /// Adds `value` with this weight, and gives the most that it can be. None if a sum may overflow.
    fn expand(&self, value: Value, weight: i128, depth: u32, all: &mut Expansion) -> Option<u64> {
        let deeper = depth.checked_sub(1)?;
        let mut add_low = |of: Value, weight: i128| match all.lows.iter_mut().find(|it| it.0 == of) {
            Some(known) => known.1 += weight,
            None => all.lows.push((of, weight)),
        };
        if let Some(whole) = self.lower_piece(value) {
            add_low(whole, weight);
            Some(PIECE)
        } else if let Some(whole) = self.upper_piece(value).filter(|_| weight > 1) {
            add_low(whole, -(weight >> 32));
            Some(self.expand(whole, weight >> 32, deeper, all)? >> 32)
        } else if let Some((a, b)) = self.operands_of(value, Op::Add) {
            self.expand(a, weight, deeper, all)?.checked_add(self.expand(b, weight, deeper, all)?)
        } else {
            all.products[self.pieces(value, &mut all.factors)?] += weight;
            Some(PIECE * PIECE)
        }
    }

    /// The terms of a sum. Those of its low 32 bits, if `is_low`.
    fn addends(&self, mut work: Vec<Value>, is_low: bool) -> Option<Vec<Value>> {
        let mut addends = Vec::new();
        while let Some(value) = work.pop() {
            match self.operands_of(value, Op::Add) {
                _ if work.len() + addends.len() > MAX_ADDENDS => return None,
                Some((a, b)) => work.extend([a, b]),
                None if let Some(whole) = self.lower_piece(value).filter(|_| is_low) => work.push(whole),
                None => addends.push(value),
            }
        }
        Some(addends)
    }

    #[inline]
    pub(super) fn fold_upper_product(&mut self, inst: Inst) -> Option<Value> {
        let may_be_part = |value: Value| match self.func[value].op {
            Op::ShrU => {
                self.func[self.func[value].args[0]].op == Op::Add && self.upper_piece(value).is_some()
            }
            op => op == Op::Mul && self.upper_piece(self.func[value].args[0]).is_some(),
        };
        let [a, b, _] = inst.args;
        (inst.ty == Type::I64 && (may_be_part(a) || may_be_part(b))).then(|| self.upper_product(a, b))?
    }

    #[inline(never)]
    fn upper_product(&mut self, a: Value, b: Value) -> Option<Value> {
        let addends =
            self.addends(vec![a, b], false).filter(|_| self.context.costs().multiplies_to_divide)?;
        let is_part = |&it: &Value| self.upper_piece(it).is_some() || self.pieces(it, &mut None) == Some(3);
        let (parts, others): (Vec<Value>, Vec<Value>) = addends.into_iter().partition(is_part);
        let mut all = Expansion::default();
        parts.into_iter().try_for_each(|part| self.expand(part, ONE, MAX_DEPTH, &mut all).map(drop))?;
        let taken: i128 = all.lows.iter().map(|it| -it.1 * i128::from(PIECE)).sum();
        let is_exact =
            all.products == [1, 1 << 32, 1 << 32, ONE] && all.lows.iter().all(|it| it.1 <= 0) && taken < ONE;
        let [x, y] = all.factors.filter(|_| is_exact)?;
        let upper = self.binary(Op::MulHiU, x, y);
        Some(others.into_iter().fold(upper, |sum, other| self.binary(Op::Add, sum, other)))
    }

    /// `raised | low`, where those are `middle << 32` and the low piece of the product of the low pieces.
    #[inline]
    pub(super) fn fold_lower_product(&mut self, raised: Value, low: Value) -> Option<Value> {
        let (middle, _) =
            self.with_count(raised, Op::Shl).filter(|it| it.1 == 32 && self.func[it.0].op == Op::Add)?;
        let (least, mut factors) = (self.lower_piece(low)?, None);
        (self.pieces(least, &mut factors)? == 0).then_some(())?;
        let kind = |it: Value| {
            if self.upper_piece(it) == Some(least) {
                Some(0)
            } else {
                self.pieces(it, &mut factors).filter(|&it| it > 0)
            }
        };
        let mut kinds: Vec<usize> =
            self.addends(vec![middle], true)?.into_iter().map(kind).collect::<Option<_>>()?;
        kinds.sort_unstable();
        let [x, y] = factors.filter(|_| kinds == [0, 1, 2])?;
        Some(self.binary(Op::Mul, x, y))
    }
}
