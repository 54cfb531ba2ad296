//! One lifted body, and questions about its values whose answers do not depend on how they were spelled.
//!
//! Every question looks at a bounded number of values, so asking it of each instruction takes linear time.

use std::cell::OnceCell;

use ir::{Block, Builder, Cfg, Decls, Func, Inst, Kind, Op, Sym, Type, Value, Width};

use super::{Change, Patch, asyncify};
use crate::{Lifter, Wasm};

/// How many values or blocks one question may visit.
pub const REACH: usize = 64;
/// How many operations may lie between a byte and the test of it.
const TEST_DEPTH: u32 = 5;

pub struct Body {
    pub index: usize,
    pub func: Func,
    pub cfg: Cfg,
    /// For each operator, the first value that it may have made, and its offset.
    operators: Vec<(Value, u32)>,
    slash_tests: OnceCell<Vec<Sum>>,
}

/// Values and a constant, added up.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sum {
    /// Sorted.
    pub terms: Vec<Value>,
    pub constant: u32,
}

impl Sum {
    pub fn plus(mut self, constant: u32) -> Sum {
        self.constant = self.constant.wrapping_add(constant);
        self
    }

    /// The sum with `other` in place of the term `old`.
    pub fn substitute(&self, old: Value, other: &Sum) -> Sum {
        let mut terms: Vec<_> =
            self.terms.iter().filter(|&&term| term != old).chain(&other.terms).copied().collect();
        terms.sort_unstable();
        Sum { terms, constant: self.constant.wrapping_add(other.constant) }
    }
}

/// A value that is nonzero just if a byte in memory is a slash, or just if it is not.
pub struct SlashTest {
    pub address: Sum,
    pub holds_if_equal: bool,
}

impl Body {
    pub fn lift(wasm: &Wasm, decls: &Decls, index: usize) -> Option<Body> {
        let mut builder = Builder::default();
        let operators = Lifter::default().lift_to_examine(wasm, decls, index, &mut builder).ok()?;
        let mut cfg = Cfg::default();
        cfg.compute(&builder.func);
        asyncify::assume_normal_state(&mut builder.func, &cfg.order);
        cfg.compute(&builder.func);
        cfg.compute_dominators();
        Some(Body { index, func: builder.func, cfg, operators, slash_tests: OnceCell::new() })
    }

    /// A change to the last operand of the operator that made `value`.
    pub fn patch(&self, value: Value, change: Change) -> Patch {
        let operator = self.operators.partition_point(|operator| operator.0 <= value) - 1;
        Patch { body: self.index, offset: self.operators[operator].1, change }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.cfg.order.iter().flat_map(|&block| self.func.body(block)).copied()
    }

    pub fn arguments(&self, call: Value) -> &[Value] {
        &self.func.operands(call)[1..]
    }

    pub fn calls_of(&self, callee: Sym) -> impl Iterator<Item = Value> {
        self.values().filter(move |&value| {
            matches!(self.func[value].op, Op::Call | Op::TailCall) && {
                let target = &self.func[self.func.operands(value)[0]];
                target.op == Op::SymAddr && target.sym() == callee
            }
        })
    }

    /// The argument, if `value` is the result of a call with just one.
    pub fn sole_argument(&self, value: Value) -> Option<Value> {
        (self.func[value].op == Op::Call && self.arguments(value).len() == 1)
            .then(|| self.arguments(value)[0])
    }

    /// The block of which `value` is a parameter, and its place among them.
    pub fn parameter(&self, value: Value) -> Option<(Block, usize)> {
        let block = (self.func[value].op == Op::Param).then(|| self.func[value].block())?;
        Some((block, self.func.params(block).iter().take(4 * REACH).position(|&param| param == value)?))
    }

    /// Each predecessor of the block of the parameter `value`, and what it passes.
    pub fn incoming(&self, value: Value) -> impl Iterator<Item = (Block, Value)> {
        self.parameter(value).into_iter().flat_map(move |(block, nth)| {
            self.cfg
                .preds(block)
                .iter()
                .map(move |pred| (pred.block, self.func.args(&self.func[pred.edge])[nth]))
        })
    }

    /// The values that `value` may be a copy of. If there are too many, it is its own.
    pub fn sources(&self, value: Value) -> Vec<Value> {
        let copied = |value: Value| match self.func[value].op {
            Op::Select => self.func.operands(value)[1..].to_vec(),
            _ => self.incoming(value).take(REACH).map(|it| it.1).collect(),
        };
        let mut seen = reach(value, copied);
        seen.retain(|&value| copied(value).is_empty());
        if seen.is_empty() { vec![value] } else { seen }
    }

    /// The nearest values from which `value` is computed, even by way of calls and loads.
    pub fn inputs(&self, value: Value) -> Vec<Value> {
        nearest(value, |value| {
            self.incoming(value)
                .map(|it| it.1)
                .chain(self.func.operands(value).iter().copied())
                .take(REACH)
                .collect()
        })
    }

    /// Sees through parameters and choices that only ever get one value.
    pub fn plain(&self, value: Value) -> Value {
        match self.func[value].op {
            Op::Param | Op::Select => {
                Some(self.sources(value)).filter(|it| it.len() == 1).map_or(value, |it| it[0])
            }
            _ => value,
        }
    }

    pub fn sum(&self, value: Value) -> Sum {
        let (mut sum, mut work, mut steps) = (Sum::default(), vec![value], 0);
        while let Some(value) = work.pop() {
            let value = self.plain(value);
            let (op, operands) = (self.func[value].op, self.func.operands(value));
            let subtracted = operands.last().filter(|_| op == Op::Sub).and_then(|&it| self.func.as_const(it));
            steps += 1;
            if let Some(bits) = self.func.as_const(value) {
                sum = sum.plus(bits as u32);
            } else if let Some(bits) = subtracted.filter(|_| steps < REACH) {
                sum = sum.plus((bits as u32).wrapping_neg());
                work.push(operands[0]);
            } else if op == Op::Add && steps < REACH {
                work.extend(operands);
            } else {
                sum.terms.push(value);
            }
        }
        sum.terms.sort_unstable();
        sum
    }

    pub fn constant(&self, value: Value) -> Option<u32> {
        Some(self.sum(value)).filter(|sum| sum.terms.is_empty()).map(|sum| sum.constant)
    }

    /// Where in linear memory `value` accesses, if it is such an operation of that width.
    pub fn accessed(&self, value: Value, op: Op, width: Width) -> Option<Sum> {
        let inst = &self.func[value];
        (inst.op == op && inst.mem().is_heap() && inst.mem().width() == width)
            .then(|| self.sum(inst.args[0]).plus(inst.offset() as u32))
    }

    /// The address of the static variable that `value` reads.
    pub fn variable_read(&self, value: Value) -> Option<u32> {
        self.variable(value, Op::Load).filter(|_| self.func.ty(value) == Type::I32)
    }

    /// Each store to the static variable at `address`, and what it stores.
    pub fn stores_to(&self, address: u32) -> impl Iterator<Item = (Value, Value)> {
        let stores = self.values().filter(move |&value| self.variable(value, Op::Store) == Some(address));
        stores.map(|store| (store, self.func.operands(store)[1]))
    }

    fn variable(&self, value: Value, op: Op) -> Option<u32> {
        self.accessed(value, op, Width::Full).filter(|sum| sum.terms.is_empty()).map(|sum| sum.constant)
    }

    /// Where `value` reads a byte.
    pub fn byte_read(&self, value: Value) -> Option<Sum> {
        [Width::U8, Width::S8].into_iter().find_map(|width| self.accessed(value, Op::Load, width))
    }

    /// The condition on which a block ends.
    pub fn condition(&self, block: Block) -> Option<Value> {
        let last = &self.func[self.func.terminator(block)];
        (last.op == Op::Branch).then_some(last.args[0])
    }

    /// What `value` tests, if that is whether a byte is a slash.
    pub fn tests_for_slash(&self, value: Value) -> Option<SlashTest> {
        let load = self.tested_byte(value)?;
        let holds = |byte| self.evaluate(value, load, byte).map(|bits| bits != 0);
        let holds_if_equal = holds(b'/')?;
        let singles_out = (0..=u8::MAX).all(|byte| byte == b'/' || holds(byte) == Some(!holds_if_equal));
        singles_out.then_some(SlashTest { address: self.byte_read(load)?, holds_if_equal })
    }

    /// The addresses of the bytes that are compared with a slash.
    pub fn slash_tests(&self) -> &[Sum] {
        self.slash_tests.get_or_init(|| {
            let comparisons = self.values().filter(|&value| self.func[value].op == Op::Cmp);
            let tests = comparisons.chain(self.cfg.order.iter().filter_map(|&block| self.condition(block)));
            let mut addresses: Vec<_> =
                tests.filter_map(|it| self.tests_for_slash(it)).map(|it| it.address).collect();
            addresses.sort_unstable();
            addresses
        })
    }

    pub fn tests_for_slash_at(&self, address: &Sum) -> bool {
        self.slash_tests().binary_search(address).is_ok()
    }

    /// The load of a byte from which `value` is computed with only constants.
    fn tested_byte(&self, mut value: Value) -> Option<Value> {
        for _ in 0..TEST_DEPTH {
            if self.func[value].op.kind() != Kind::Pure {
                break;
            }
            let mut variables =
                self.func.operands(value).iter().filter(|&&it| self.func.as_const(it).is_none());
            value = *variables.next().filter(|_| variables.next().is_none())?;
        }
        self.byte_read(value).map(|_| value)
    }

    /// What `value` is if `load` reads `byte`.
    fn evaluate(&self, value: Value, load: Value, byte: u8) -> Option<u32> {
        let inst = &self.func[value];
        if value == load {
            return Some(if inst.mem().width().is_signed() { byte as i8 as u32 } else { byte.into() });
        }
        if inst.op == Op::Const {
            return Some(inst.bits() as u32);
        }
        let operand = |nth: usize| self.evaluate(inst.args[nth], load, byte);
        let constant = |bits: u32| Inst::constant(Type::I32, bits.into());
        Some(match inst.op {
            Op::Add => operand(0)?.wrapping_add(operand(1)?),
            Op::Sub => operand(0)?.wrapping_sub(operand(1)?),
            Op::And => operand(0)? & operand(1)?,
            Op::Xor => operand(0)? ^ operand(1)?,
            Op::Sext8 => operand(0)? as i8 as u32,
            Op::Cmp => ir::compare(inst.cond(), &constant(operand(0)?), &constant(operand(1)?)).into(),
            _ => return None,
        })
    }

    /// `block`, and those that follow it without a choice.
    pub fn straight_from(&self, block: Block) -> impl Iterator<Item = Block> {
        let next =
            |&block: &Block| Some(self.func.out_edges(block)).filter(|it| it.len() == 1).map(|it| it[0].to);
        std::iter::successors(Some(block), next).take(REACH)
    }

    /// `block` and its dominators, the nearest first.
    pub fn dominators(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| (block != Block::ENTRY).then(|| self.cfg.idom(block)))
            .take(REACH)
    }
}

/// `start` and what `next` leads to from it, breadth first, until there are `REACH`.
fn nearest(start: Value, next: impl Fn(Value) -> Vec<Value>) -> Vec<Value> {
    let (mut seen, mut done) = (vec![start], 0);
    while done < seen.len() && seen.len() < REACH {
        for value in next(seen[done]) {
            if !seen.contains(&value) {
                seen.push(value);
            }
        }
        done += 1;
    }
    seen
}

/// The same, but nothing if that is not all.
fn reach(start: Value, next: impl Fn(Value) -> Vec<Value>) -> Vec<Value> {
    Some(nearest(start, next)).filter(|seen| seen.len() < REACH).unwrap_or_default()
}
