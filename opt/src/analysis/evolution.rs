//! Evolution: how a loop's values change from turn to turn, and how many turns it takes.
//!
//! A counter is a parameter of the header that grows by a constant. Sums of counters, invariants and their
//! multiples are linear in the number of the turn. All of it wraps, as the operations do.

use ir::{Block, Cond, EdgeId, Func, NO_SIGNED_WRAP, Op, Type, Value};

use super::graph::Graph;
use super::linear::{Factor, Linear, Sum};
use super::natural::NaturalLoop;
use super::relation::{Bound, Range, Relation};

/// The parameters of one header that are looked at.
const MAX_PARAMS: usize = 32;
/// How many operations deep a value is taken apart.
const MAX_DEPTH: u32 = 9;
/// With no larger a step, an address cannot come round to where it started.
pub const MAX_STEP: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Counter {
    /// Its place among the header's parameters.
    pub nth: usize,
    pub param: Value,
    /// What the next turn gets.
    pub next: Value,
    pub step: i64,
    /// Its value in the first turn, if every way in gives the same.
    pub start: Option<Value>,
    pub never_overflows: bool,
    /// As an unsigned number, it never wraps either.
    pub stays_natural: bool,
}

/// A test of a counter that every turn passes, unless the loop ends there.
#[derive(Clone, Copy)]
pub struct Exit {
    /// What holds if the loop goes on. Its value is the counter's `param` or `next`, and its bound invariant.
    pub test: Relation,
    pub counter: Counter,
}

/// How an `I32` is looked at: as it is, or as its extension to 64 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Plain,
    Signed,
    Unsigned,
}

/// An `I32` whose extension is linear only if this stays within its range, from the first turn to the last.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub linear: Linear,
    pub is_signed: bool,
}

/// The loop goes on while `moving` stands in `cond` to `bound`, both taken as a `ty`.
#[derive(Clone, Copy)]
pub struct Count {
    pub moving: Sum,
    pub step: i64,
    pub cond: Cond,
    pub bound: Sum,
    pub ty: Type,
    /// The edge that leaves the loop.
    pub exit: EdgeId,
}

impl Count {
    /// Whether the loop still goes on at the bound itself.
    pub fn reaches_bound(&self) -> bool {
        matches!(self.cond, Cond::LeS | Cond::LeU | Cond::GeS | Cond::GeU)
    }

    /// What a turn before the first would have tested.
    pub fn start(&self) -> Sum {
        self.moving.displaced(-self.step)
    }

    /// With `distance` from the start to the bound, there are `(distance - less) / step + more` turns at least.
    pub fn rounding(&self) -> (i64, i64) {
        match self.cond {
            _ if self.reaches_bound() => (0, 1),
            _ if self.cond == Cond::Ne || self.step.abs() == 1 => (0, 0),
            _ => (1, 1),
        }
    }

    /// That number, if it is a constant.
    pub fn known_turns(&self) -> Option<u64> {
        let (distance, (less, more)) = (self.bound.distance_from(&self.start())?, self.rounding());
        let distance = distance.wrapping_mul(self.step.signum()).wrapping_sub(less) as u64 & self.ty.mask();
        (distance / self.step.unsigned_abs()).checked_add(more as u64)
    }
}

/// One loop's.
#[derive(Default)]
pub struct Evolution {
    pub counters: Vec<Counter>,
}

impl Evolution {
    pub fn compute(&mut self, func: &Func, natural: &NaturalLoop) {
        let params = func.params(natural.header()).iter().enumerate().take(MAX_PARAMS);
        self.counters.clear();
        self.counters.extend(params.filter_map(|(nth, &param)| {
            let next = sole(natural.latches.iter().map(|latch| func.args(&func[latch.edge])[nth]))?;
            let ([from, step, _], start) =
                (func[next].args, sole(natural.entries.iter().map(|&entry| func.args(&func[entry])[nth])));
            let never_overflows = func[next].aux & NO_SIGNED_WRAP != 0;
            (func[next].op == Op::Add && from == param && func[step].op == Op::Const).then(|| Counter {
                nth,
                param,
                next,
                step: func[step].signed(),
                start,
                never_overflows,
                stays_natural: false,
            })
        }));
        for at in 0..self.counters.len() {
            self.counters[at].stays_natural = self.stays_natural(func, natural, &self.counters[at]);
        }
    }

    /// It starts at a number that is not negative, and neither overflows nor steps over an unsigned bound.
    fn stays_natural(&self, func: &Func, natural: &NaturalLoop, counter: &Counter) -> bool {
        let is_bounded = |latch: &ir::Pred| {
            let test = self.exit(func, natural, latch.block).map(|exit| exit.test);
            test.is_some_and(|test| test.value == counter.next && test.cond == Cond::LtU)
        };
        counter.start.is_some_and(|start| func[start].op == Op::Const && func[start].signed() >= 0)
            && (counter.never_overflows && counter.step > 0
                || counter.step == 1 && natural.latches.iter().all(is_bounded))
    }

    /// The counter that `value` is, before or after its increment.
    pub fn counter(&self, value: Value) -> Option<&Counter> {
        self.counters.iter().find(|counter| value == counter.param || value == counter.next)
    }

    pub fn linear(&self, func: &Func, natural: &NaturalLoop, value: Value) -> Option<Linear> {
        Search { func, natural, evolution: self, assumptions: None, is_proven: true }.of(
            value,
            View::Plain,
            MAX_DEPTH,
        )
    }

    /// The same, where what cannot be proven is added to `assumptions`.
    pub fn linear_assuming(
        &self,
        func: &Func,
        natural: &NaturalLoop,
        value: Value,
        assumptions: &mut Vec<Assumption>,
    ) -> Option<Linear> {
        let assumptions = Some(assumptions);
        Search { func, natural, evolution: self, assumptions, is_proven: true }.of(
            value,
            View::Plain,
            MAX_DEPTH,
        )
    }

    /// The test that ends `block`, if it leaves the loop once a number that moves toward a bound gets there.
    pub fn count(
        &self,
        func: &Func,
        natural: &NaturalLoop,
        block: Block,
        assumptions: &mut Vec<Assumption>,
    ) -> Option<Count> {
        let (Relation { value, cond, bound }, exit) = staying_test(func, natural, block)?;
        let mut linear = |value| self.linear_assuming(func, natural, value, assumptions);
        let (left, right) = match bound {
            Bound::Value(bound) => (linear(value)?, linear(bound)?),
            Bound::Const(bits) => (linear(value)?, Linear::fixed(Sum::number(bits as i64))),
        };
        let (moving, cond, bound) =
            if right.is_fixed() { (left, cond, right) } else { (right, cond.swapped(), left) };
        let step = moving.step.known().filter(|step| (1..=MAX_STEP).contains(&step.unsigned_abs()))?;
        let approaches = match cond {
            Cond::Eq => false,
            Cond::Ne => true,
            Cond::LtS | Cond::LeS | Cond::LtU | Cond::LeU => step > 0,
            _ => step < 0,
        };
        let count = Count { moving: moving.first, step, cond, bound: bound.first, ty: func.ty(value), exit };
        (approaches && bound.is_fixed()).then_some(count)
    }

    /// The test that ends `block`, if it is one of the loop's exits.
    pub fn exit(&self, func: &Func, natural: &NaturalLoop, block: Block) -> Option<Exit> {
        let (test, _) = staying_test(func, natural, block)?;
        let test = match test.bound {
            Bound::Value(other) if natural.defines(other) && !natural.defines(test.value) => {
                Relation::new(func, test.cond.swapped(), other, test.value)
            }
            Bound::Value(other) if natural.defines(other) => return None,
            _ => test,
        };
        Some(Exit { test, counter: *self.counter(test.value)? })
    }

    pub fn exits<'a>(
        &'a self,
        func: &'a Func,
        graph: &'a Graph,
        natural: &'a NaturalLoop,
    ) -> impl Iterator<Item = Exit> + 'a {
        let passed = natural
            .blocks
            .iter()
            .filter(|&&block| !self.counters.is_empty() && natural.always_passes(graph, block));
        passed.filter_map(|&block| self.exit(func, natural, block))
    }

    /// How often the header runs at most, if that is a constant.
    pub fn most_turns(&self, func: &Func, graph: &Graph, natural: &NaturalLoop) -> Option<u64> {
        self.exits(func, graph, natural).filter_map(|exit| exit.turns(func)).min()
    }
}

/// What holds when the branch that ends `block` stays in the loop, and its edge that leaves.
fn staying_test(func: &Func, natural: &NaturalLoop, block: Block) -> Option<(Relation, EdgeId)> {
    let branch = Some(func.exit(block)).filter(|inst| inst.op == Op::Branch)?;
    let leaving = func.out_edges(block).iter().position(|edge| !natural.contains(edge.to))?;
    Some((Relation::of(func, branch.args[0]).when(leaving == 1), func.edge(block, leaving as u32)))
}

/// Takes a value apart.
struct Search<'a> {
    func: &'a Func,
    natural: &'a NaturalLoop,
    evolution: &'a Evolution,
    assumptions: Option<&'a mut Vec<Assumption>>,
    /// Whether nothing under the innermost extension may wrap.
    is_proven: bool,
}

impl Search<'_> {
    fn of(&mut self, value: Value, view: View, depth: u32) -> Option<Linear> {
        let (inst, [a, b, _]) = (self.func[value], self.func[value].args);
        let fixed = |factor, constant| Some(Linear::fixed(Sum::of(factor, constant)));
        match inst.op {
            Op::Const => {
                self.is_proven &= view != View::Unsigned || inst.signed() >= 0;
                return Some(Linear::fixed(Sum::number(inst.signed())));
            }
            Op::SymAddr => return fixed(Factor::Symbol(inst.sym()), inst.addend().into()),
            Op::SlotAddr => return fixed(Factor::Slot(inst.slot()), inst.addend().into()),
            _ => {}
        }
        let keeps_sign = view == View::Signed && inst.aux & NO_SIGNED_WRAP != 0;
        if !self.natural.defines(value) {
            // Neighbours differ by constants. The rest has been computed already, and stays whole.
            let adds_constant = inst.op == Op::Add && self.func[b].op == Op::Const;
            if depth == 0 || !adds_constant || view != View::Plain && !keeps_sign {
                return fixed(view.factor(value), 0);
            }
        }
        let deeper = depth.checked_sub(1)?;
        if matches!(inst.op, Op::Add | Op::Sub | Op::Mul | Op::Shl) {
            let is_next =
                self.evolution.counter(value).is_some_and(|it| view == View::Unsigned && it.stays_natural);
            self.is_proven &= view == View::Plain || keeps_sign || is_next;
        }
        match inst.op {
            Op::Param => self.counter(value, view, deeper),
            Op::Add => self.of(a, view, deeper)?.plus(&self.of(b, view, deeper)?),
            Op::Sub => self.of(a, view, deeper)?.plus(&self.of(b, view, deeper)?.scaled(-1)),
            Op::Mul => self.of(a, view, deeper)?.times(&self.of(b, view, deeper)?),
            Op::Shl => Some(
                self.of(a, view, deeper)?.scaled(1 << (self.func.as_const(b)? % u64::from(inst.ty.bits()))),
            ),
            Op::Or => {
                let (even, low_bits) = (self.of(a, view, deeper)?, self.func.as_const(b)?);
                let zeros = even.first.trailing_zeros().min(even.step.trailing_zeros()).min(31);
                even.plus(&Linear::fixed(Sum::number(low_bits as i64))).filter(|_| low_bits >> zeros == 0)
            }
            Op::Xor if self.func[b].op == Op::Const && self.func[b].signed() == -1 => {
                self.is_proven &= view != View::Unsigned;
                self.of(a, view, deeper)?.scaled(-1).plus(&Linear::fixed(Sum::number(-1)))
            }
            Op::Sext | Op::Zext => self.extended(a, inst.op == Op::Sext, deeper),
            Op::Wrap => {
                self.is_proven &= view == View::Plain;
                self.of(a, View::Plain, deeper)
            }
            _ => None,
        }
    }

    fn counter(&mut self, param: Value, view: View, depth: u32) -> Option<Linear> {
        let counter = *self.evolution.counter(param)?;
        self.is_proven &= match view {
            View::Plain => true,
            View::Signed => counter.never_overflows,
            View::Unsigned => counter.stays_natural,
        };
        let first = match counter.start {
            Some(start) => self.of(start, view, depth)?.first,
            None => Sum::of(view.factor(param), 0),
        };
        Some(Linear { first, step: Sum::number(counter.step) })
    }

    fn extended(&mut self, narrow: Value, is_signed: bool, depth: u32) -> Option<Linear> {
        let outer = std::mem::replace(&mut self.is_proven, true);
        let linear = self.of(narrow, if is_signed { View::Signed } else { View::Unsigned }, depth)?;
        if !std::mem::replace(&mut self.is_proven, outer) {
            self.assumptions.as_mut()?.push(Assumption { linear, is_signed });
        }
        Some(linear)
    }
}

impl View {
    fn factor(self, value: Value) -> Factor {
        match self {
            View::Plain => Factor::Value(value),
            View::Signed => Factor::SignExtended(value),
            View::Unsigned => Factor::ZeroExtended(value),
        }
    }
}

impl Exit {
    /// In which turn the test fails, counting from one, if that is a constant.
    pub fn turns(&self, func: &Func) -> Option<u64> {
        let (Bound::Const(bound), Counter { param, step, start, .. }) = (self.test.bound, self.counter)
        else {
            return None;
        };
        let ahead = if self.test.value == param { 0 } else { step };
        let (ty, first) = (func.ty(param), func.as_const(start?)?.wrapping_add_signed(ahead));
        steps_to_fail(self.test.cond, bound, ty, first, step)?.checked_add(1)
    }
}

/// After how many steps a number fails to stand in `cond` to `bound`, unless it leaps over all that do.
fn steps_to_fail(cond: Cond, bound: u64, ty: Type, first: u64, step: i64) -> Option<u64> {
    let Some(Range { low, span }) = Range::of(cond, bound, ty) else { return Some(0) };
    let position = first.wrapping_sub(low) & ty.mask();
    if position > span {
        return Some(0);
    }
    let (room, stride) = (if step > 0 { span - position } else { position }, step.unsigned_abs());
    let overshoot = stride - room.checked_rem(stride)?;
    (overshoot <= ty.mask() - span).then(|| room / stride + 1)
}

fn sole(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    values.next().filter(|&first| values.all(|value| value == first))
}
