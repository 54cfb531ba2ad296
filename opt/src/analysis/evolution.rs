//! Evolution: how a loop's values change from turn to turn, and how many turns it takes.
//!
//! A counter is a parameter of the header that grows by a constant. Sums of counters, invariants and their
//! multiples are linear in the number of the turn. All of it wraps, as the operations do.

use ir::{Block, Cond, Func, NO_SIGNED_WRAP, Op, SlotId, Sym, Type, Value};

use super::graph::Graph;
use super::natural::NaturalLoop;
use super::relation::{Bound, Range, Relation};

/// The parameters of one header that are looked at.
const MAX_PARAMS: usize = 32;
/// How many operations deep a value is taken apart.
const MAX_DEPTH: u32 = 6;
const MAX_TERMS: usize = 3;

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
}

/// A test of a counter that every turn passes, unless the loop ends there.
#[derive(Clone, Copy)]
pub struct Exit {
    /// What holds if the loop goes on. Its value is the counter's `param` or `next`, and its bound invariant.
    pub test: Relation,
    pub counter: Counter,
}

/// A number that stays the same throughout a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Term {
    Value(Value),
    SignExtended(Value),
    Symbol(Sym),
    Slot(SlotId),
}

/// `constant + step * turn`, plus multiples of a few invariants.
#[derive(Clone, Copy, Default)]
pub struct Linear {
    pub constant: i64,
    pub step: i64,
    terms: [Option<(Term, i64)>; MAX_TERMS],
    /// It has more terms than these.
    is_incomplete: bool,
}

impl Linear {
    fn of(term: Term, constant: i64) -> Linear {
        Linear { constant, terms: [Some((term, 1)), None, None], ..Linear::default() }
    }

    fn scaled(mut self, factor: i64) -> Linear {
        self.terms.iter_mut().flatten().for_each(|term| term.1 = term.1.wrapping_mul(factor));
        Linear { constant: self.constant.wrapping_mul(factor), step: self.step.wrapping_mul(factor), ..self }
    }

    fn plus(mut self, other: Linear) -> Linear {
        for (term, factor) in other.terms.into_iter().flatten() {
            let same = self.terms.iter().position(|own| own.is_some_and(|own| own.0 == term));
            let Some(at) = same.or_else(|| self.terms.iter().position(Option::is_none)) else {
                self.is_incomplete = true;
                continue;
            };
            let sum = self.terms[at].map_or(0, |own| own.1).wrapping_add(factor);
            self.terms[at] = (sum != 0).then_some((term, sum));
        }
        self.is_incomplete |= other.is_incomplete;
        Linear {
            constant: self.constant.wrapping_add(other.constant),
            step: self.step.wrapping_add(other.step),
            ..self
        }
    }

    pub fn minus(self, other: Linear) -> Linear {
        self.plus(other.scaled(-1))
    }

    /// Whether `constant` and `step` are all that there is to it.
    pub fn is_known(&self) -> bool {
        !self.is_incomplete && self.terms.iter().all(Option::is_none)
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
            })
        }));
    }

    /// The counter that `value` is, before or after its increment.
    pub fn counter(&self, value: Value) -> Option<&Counter> {
        self.counters.iter().find(|counter| value == counter.param || value == counter.next)
    }

    pub fn linear(&self, func: &Func, natural: &NaturalLoop, value: Value) -> Option<Linear> {
        self.take_apart(func, natural, value, MAX_DEPTH)
    }

    fn take_apart(&self, func: &Func, natural: &NaturalLoop, value: Value, depth: u32) -> Option<Linear> {
        let (inst, [a, b, _]) = (&func[value], func[value].args);
        let of = |operand| self.take_apart(func, natural, operand, depth - 1);
        let parts = match inst.op {
            Op::Const => Some(Linear { constant: inst.signed(), ..Linear::default() }),
            Op::SymAddr => Some(Linear::of(Term::Symbol(inst.sym()), inst.addend().into())),
            Op::SlotAddr => Some(Linear::of(Term::Slot(inst.slot()), inst.addend().into())),
            _ if depth == 0 => None,
            Op::Param => self.counter(value).and_then(|counter| {
                let first = counter.start.map_or(Some(Linear::of(Term::Value(value), 0)), of)?;
                Some(Linear { step: counter.step, ..first })
            }),
            Op::Add => of(a).and_then(|a| Some(a.plus(of(b)?))),
            Op::Sub => of(a).and_then(|a| Some(a.minus(of(b)?))),
            Op::Mul if func[b].op == Op::Const => of(a).map(|a| a.scaled(func[b].signed())),
            Op::Shl if let Some(count) = func.as_const(b) => {
                of(a).map(|a| a.scaled(1 << (count % u64::from(inst.ty.bits()))))
            }
            Op::Sext => self.extended(func, a),
            _ => None,
        };
        parts.or_else(|| (!natural.defines(value)).then(|| Linear::of(Term::Value(value), 0)))
    }

    /// Only a counter that does not overflow stays linear when it is widened.
    fn extended(&self, func: &Func, narrow: Value) -> Option<Linear> {
        let counter = self.counter(narrow).filter(|counter| counter.never_overflows)?;
        let (start, ahead) = (counter.start?, if narrow == counter.next { counter.step } else { 0 });
        let first = match func[start].op {
            Op::Const => Linear { constant: func[start].signed() + ahead, ..Linear::default() },
            _ => Linear::of(Term::SignExtended(start), ahead),
        };
        Some(Linear { step: counter.step, ..first })
    }

    /// The test that ends `block`, if it is one of the loop's exits.
    pub fn exit(&self, func: &Func, natural: &NaturalLoop, block: Block) -> Option<Exit> {
        let branch = Some(func.exit(block)).filter(|inst| inst.op == Op::Branch)?;
        let leaving = func.out_edges(block).iter().position(|edge| !natural.contains(edge.to))?;
        let test = Relation::of(func, branch.args[0]).when(leaving == 1);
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
