//! Sizes: answers `__builtin_object_size`, on which `_FORTIFY_SOURCE` rests, and `__builtin_constant_p`.
//!
//! A question is traced back over pointer arithmetic, selections and block parameters to a slot, a variable,
//! an `Alloca` or a `Bounded`. While the function may still be inlined, one without an answer waits for
//! the caller. Each trace has a budget, so the whole is linear.

use ir::{AT_LEAST, AT_RUN_TIME, Cfg, Cond, Editor, Func, Inst, OF_MEMBER, Op, Type, Value};

use crate::Facts;
use crate::pipeline::{Context, Optimizer};

const MAX_STEPS: u32 = 32;
const MAX_PARAMS: usize = 64;

/// Answers the questions that it can.
pub fn sizes(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    answer(func, context.facts, optimizer, |_| true)
}

/// Answers all of them, if only with "unknown".
pub fn last_sizes(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    answer(func, context.facts, optimizer, |_| false)
}

/// Leaves the questions about an upper bound to another optimizer, which has its own inlining still to do.
pub fn exported_sizes(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    answer(func, context.facts, optimizer, |mode| mode & AT_LEAST == 0)
}

pub fn has_questions(func: &Func) -> bool {
    func.insts.iter().any(|inst| matches!(inst.op, Op::ObjectSize | Op::Bounded | Op::IsConstant))
}

fn answer(func: &mut Editor, facts: &Facts, optimizer: &mut Optimizer, may_wait: fn(u16) -> bool) -> bool {
    if !has_questions(func) {
        return false;
    }
    let graph = &mut optimizer.graph;
    graph.need_cfg(func);
    let mut changed = false;
    for &block in &graph.cfg.order {
        let body = func.begin_body();
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            func.list(value);
            if func[value].op == Op::ObjectSize {
                changed |= answer_one(func, &graph.cfg, facts, value, !may_wait(func[value].aux));
            } else if func[value].op == Op::IsConstant {
                changed |= answer_constant(func, value, !may_wait(0));
            }
        }
        func.end_body(block, body);
    }
    for value in (0..func.insts.len()).map(Value::new) {
        if func[value].op == Op::Bounded {
            func.replace(value, func[value].args[0]);
            changed = true;
        }
    }
    func.resolve_aliases(&graph.cfg.order);
    changed
}

fn answer_constant(func: &mut Editor, question: Value, is_last: bool) -> bool {
    let is_constant = func[func[question].args[0]].op == Op::Const;
    if is_constant || is_last {
        let answer = func.constant(Type::I32, is_constant.into());
        func.replace(question, answer);
    }
    is_constant || is_last
}

/// Appends what computes the answer, if there is one yet.
fn answer_one(func: &mut Editor, cfg: &Cfg, facts: &Facts, question: Value, is_last: bool) -> bool {
    let Inst { ty, aux: mode, args: [address, ..], .. } = func[question];
    let answer = match (Tracer { func, cfg, facts, mode, steps: MAX_STEPS }).trace(address) {
        Some(extent) => extent.remaining(func, ty),
        None if is_last => func.constant(ty, if mode & AT_LEAST == 0 { u64::MAX } else { 0 }),
        None => return false,
    };
    func.replace(question, answer);
    true
}

/// An object's size, and how far into it an address lies.
#[derive(Default)]
struct Extent {
    size: u64,
    /// Stands in for `size`, if that is known only at run time.
    variable_size: Option<Value>,
    offset: i64,
    /// More of the offset: values to add or subtract.
    moves: Vec<(Op, Value)>,
    /// The offset is not known, and all of the object may remain.
    is_anywhere: bool,
}

impl Extent {
    fn of(size: u64, offset: i32) -> Extent {
        Extent { size, offset: offset.into(), ..Extent::default() }
    }

    fn is_constant(&self) -> bool {
        self.variable_size.is_none() && self.moves.is_empty()
    }

    /// Nothing remains at an address outside the object.
    fn constant_remaining(&self) -> u64 {
        if self.is_anywhere { self.size } else { self.size.saturating_sub(self.offset as u64) }
    }

    fn remaining(&self, func: &mut Editor, ty: Type) -> Value {
        if self.is_constant() {
            return func.constant(ty, self.constant_remaining().min(ty.mask()));
        }
        let size = self.variable_size.unwrap_or_else(|| func.constant(ty, self.size));
        let (mut offset, zero) = (func.constant(ty, self.offset as u64), func.constant(ty, 0));
        for &(op, amount) in &self.moves {
            offset = func.emit(Inst::binary(op, ty, offset, amount));
        }
        let is_inside = func.emit(Inst::cmp(Cond::LeU, offset, size));
        let rest = func.emit(Inst::binary(Op::Sub, ty, size, offset));
        func.emit(Inst::ternary(Op::Select, ty, [is_inside, rest, zero]))
    }
}

struct Tracer<'a> {
    func: &'a Func,
    cfg: &'a Cfg,
    facts: &'a Facts,
    mode: u16,
    steps: u32,
}

impl Tracer<'_> {
    fn trace(&mut self, address: Value) -> Option<Extent> {
        self.steps = self.steps.checked_sub(1)?;
        let inst = self.func[address];
        let [a, b, c] = inst.args;
        match inst.op {
            Op::SlotAddr => Some(Extent::of(self.func[inst.slot()].size.into(), inst.addend())),
            Op::SymAddr => {
                let size = self.facts.of(inst.sym()).map(|facts| facts.size).filter(|&size| size > 0)?;
                Some(Extent::of(size, inst.addend()))
            }
            Op::Alloca => self.starting(a),
            Op::Bounded if inst.aux & !self.mode & OF_MEMBER == 0 => self.starting(b),
            Op::Bounded | Op::Scoped | Op::Alias => self.trace(a),
            Op::Add | Op::Sub => self.moved(address),
            Op::Select => self.either(&[b, c]),
            Op::Param => self.either(&self.arguments(address)?),
            _ => None,
        }
    }

    fn starting(&self, size: Value) -> Option<Extent> {
        match self.func.as_const(size) {
            Some(size) => Some(Extent::of(size, 0)),
            None => (self.mode & AT_RUN_TIME != 0)
                .then(|| Extent { variable_size: Some(size), ..Extent::default() }),
        }
    }

    fn moved(&mut self, sum: Value) -> Option<Extent> {
        let (op, (base, amount)) = (self.func[sum].op, self.func.base_and_offset(sum)?);
        let mut extent = self.trace(base)?;
        if self.func[amount].op == Op::Const {
            let amount = self.func[amount].signed();
            extent.offset =
                extent.offset.checked_add(if op == Op::Add { amount } else { amount.checked_neg()? })?;
        } else if self.mode & AT_RUN_TIME != 0 {
            extent.moves.push((op, amount));
        } else if self.mode & AT_LEAST == 0 {
            extent.is_anywhere = true;
        } else {
            return None;
        }
        Some(extent)
    }

    /// What each edge passes for a parameter.
    fn arguments(&self, param: Value) -> Option<Vec<Value>> {
        let block = self.func[param].block();
        let (params, preds) = (self.func.params(block), self.cfg.preds(block));
        let nth = params.iter().take(MAX_PARAMS).position(|&other| other == param)?;
        (preds.len() <= self.steps as usize)
            .then(|| preds.iter().map(|pred| self.func.args(&self.func[pred.edge])[nth]).collect())
    }

    /// Of several addresses, the one with the most or the least room.
    fn either(&mut self, addresses: &[Value]) -> Option<Extent> {
        if let [only] = addresses {
            return self.trace(*only);
        }
        let mut extents = Vec::new();
        for &address in addresses {
            extents.push(self.trace(address).filter(|extent| extent.is_constant() && extent.offset >= 0)?);
        }
        let pick = if self.mode & AT_LEAST == 0 { u64::max } else { u64::min };
        let ahead = extents.iter().map(Extent::constant_remaining).reduce(pick)?;
        let behind = extents.iter().map(|extent| extent.offset as u64).reduce(pick)?;
        let is_anywhere = extents.iter().any(|extent| extent.is_anywhere);
        Some(Extent {
            size: ahead.checked_add(behind)?,
            offset: behind as i64,
            is_anywhere,
            ..Extent::default()
        })
    }
}
