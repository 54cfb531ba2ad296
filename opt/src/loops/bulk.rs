//! Bulk: lets a loop that only fills or copies an array move 32 bytes a turn.
//!
//! A second loop goes in front, and runs while more than 32 bytes are left and, for a copy, while
//! the target does not lie just above the source. The original loop does the rest. Runs after
//! `hoist` and `widen`, which leave such a loop as one block over plain counters.

use ir::{Cond, Editor, Func, Inst, Kind, Mem, Op, Type, Value, low_mask};

use crate::Level;
use crate::analysis::dependence::{Dependence, Dependences};
use crate::analysis::evolution::{Counter, Evolution, Exit};
use crate::analysis::natural::NaturalLoop;
use crate::analysis::relation::{Bound, Relation};
use crate::pipeline::{Context, Optimizer};

const BYTES_PER_TURN: u32 = 32;
/// More instructions than this do more than count and move.
const MAX_SIZE: usize = 12;
const MAX_STEP: u64 = 1 << 16;
const LONG_RUN: u64 = 256;

struct Plan {
    store: Inst,
    /// The load that gives the stored value, if that is not the same in every turn.
    load: Option<Inst>,
    element: u32,
    /// What holds when the loop goes on. Its value moves by `step` each turn.
    test: Relation,
    step: i64,
    /// The target might lie just above the source.
    may_overlap: bool,
}

pub fn bulk(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let Optimizer { graph, aliasing, natural, evolution, .. } = optimizer;
    if !context.costs().gains_vectors || !natural.start(func, graph) {
        return false;
    }
    let (mut changed, mut has_aliasing) = (false, false);
    for &header in &graph.cfg.order {
        let is_own_loop = func.out_edges(header).iter().any(|edge| edge.to == header);
        if !is_own_loop || func.body(header).len() > MAX_SIZE || !natural.find(func, graph, header) {
            continue;
        }
        evolution.compute(func, natural);
        if let Some(mut plan) = plan(func, natural, evolution)
            && (plan.is_promising() || context.options.level == Level::O3)
        {
            if let Some(load) = &plan.load {
                if !std::mem::replace(&mut has_aliasing, true) {
                    aliasing.compute(func, &graph.cfg);
                }
                let dependences = Dependences { func, facts: context.facts, aliasing, natural, evolution };
                plan.may_overlap = match dependences.between(load, &plan.store) {
                    Dependence::None => false,
                    Dependence::Distance(bytes) => (1..BYTES_PER_TURN.into()).contains(&bytes),
                    Dependence::Unknown => true,
                };
            }
            Writer { func, natural, evolution, copies: Vec::new() }.write(&plan);
            changed = true;
        }
    }
    changed
}

fn plan(func: &Func, natural: &NaturalLoop, evolution: &Evolution) -> Option<Plan> {
    let header = natural.header();
    let counters = evolution.counters.iter().filter(|counter| counter.step.unsigned_abs() < MAX_STEP);
    if natural.blocks.len() > 1 || natural.latches.len() > 1 || counters.count() < func.params(header).len() {
        return None;
    }
    let impure = func.body(header).iter().filter(|&&value| func[value].op.kind() != Kind::Pure);
    let (load, store) = match impure.copied().collect::<Vec<_>>()[..] {
        [store, _] if !natural.defines(func[store].args[1]) => (None, func[store]),
        [load, store, _] if func[load].op == Op::Load && func[store].args[1] == load => {
            (Some(func[load]), func[store])
        }
        _ => return None,
    };
    let Exit { test, counter: Counter { step, .. } } = evolution.exit(func, natural, header)?;
    let ty = func.ty(func.access(&store)?.stored?);
    let approaches = match test.cond {
        Cond::Ne => step != 0,
        Cond::LtS | Cond::LeS | Cond::LtU | Cond::LeU => step > 0,
        _ => step < 0 && test.cond != Cond::Eq,
    };
    let element = store.mem().width().bytes(ty);
    let is_dense = |access: &Inst| {
        !access.mem().is_volatile()
            && !access.mem().is_heap()
            && access.mem().width().bytes(ty) == element
            && evolution
                .linear(func, natural, access.args[0])
                .is_some_and(|address| address.step == element.into())
    };
    (approaches && element <= 8 && is_dense(&store) && load.as_ref().is_none_or(is_dense)).then_some(Plan {
        store,
        load,
        element,
        test,
        step,
        may_overlap: false,
    })
}

struct Writer<'a> {
    func: &'a mut Editor,
    natural: &'a NaturalLoop,
    evolution: &'a Evolution,
    /// The new loop's value for each of the old one's.
    copies: Vec<(Value, Value)>,
}

impl Writer<'_> {
    fn write(&mut self, plan: &Plan) {
        let header = self.natural.header();
        let head = self.func.add_block_like(header);
        self.copies
            .extend(self.func.params(header).iter().copied().zip(self.func.params(head).iter().copied()));
        self.natural.entries.iter().for_each(|&entry| self.func.redirect(entry, head));

        let (mut block, mut body) = (head, self.func.begin_body());
        let target = self.address(&plan.store);
        let source = plan.load.map(|load| self.address(&load));
        for condition in self.conditions(plan, target, source).into_iter().flatten() {
            let next = self.func.add_block();
            let edges = [self.func.new_edge(next, &[]), self.func.passing_edge(header, head)];
            self.func.end_with_branch(block, body, condition, edges);
            (block, body) = (next, self.func.begin_body());
        }
        match source {
            Some(source) => self.copy(target, source),
            None => self.fill(target, plan),
        }
        let mut args = self.func.params(head).to_vec();
        for (arg, counter) in args.iter_mut().zip(&self.evolution.counters) {
            *arg = self.with_constant(Op::Add, *arg, counter.step * plan.turns());
        }
        let again = self.func.new_edge(head, &args);
        self.func.end_with_jump(block, body, again);
    }

    /// Computes a pure value of the old loop anew. Recurses no deeper than that loop is long.
    fn value(&mut self, old: Value) -> Value {
        if let Some(&(_, new)) = self.copies.iter().find(|copy| copy.0 == old) {
            return new;
        }
        if !self.natural.defines(old) {
            return old;
        }
        let mut inst = self.func[old];
        for nth in 0..self.func.operands(old).len() {
            inst.args[nth] = self.value(inst.args[nth]);
        }
        let new = self.func.emit(inst);
        self.copies.push((old, new));
        new
    }

    fn address(&mut self, access: &Inst) -> Value {
        let base = self.value(access.args[0]);
        self.with_constant(Op::Add, base, access.offset())
    }

    /// What must all hold for a turn of the new loop.
    fn conditions(&mut self, plan: &Plan, target: Value, source: Option<Value>) -> [Option<Value>; 3] {
        let counter = self.value(plan.test.value);
        let bound = match plan.test.bound {
            Bound::Value(bound) => bound,
            Bound::Const(bits) => self.func.constant(self.func.ty(counter), bits),
        };
        let (low, high) = if plan.step > 0 { (counter, bound) } else { (bound, counter) };
        [
            Some(self.are_apart(low, high, plan.step.abs() * plan.turns())),
            (plan.test.cond != Cond::Ne).then(|| self.func.emit(Inst::cmp(plan.test.cond, counter, bound))),
            source
                .filter(|_| plan.may_overlap)
                .map(|source| self.are_apart(source, target, BYTES_PER_TURN.into())),
        ]
    }

    fn are_apart(&mut self, low: Value, high: Value, least: i64) -> Value {
        let (distance, least) =
            (self.binary(Op::Sub, high, low), self.func.constant(self.func.ty(low), least as u64));
        self.func.emit(Inst::cmp(Cond::GeU, distance, least))
    }

    fn copy(&mut self, target: Value, source: Value) {
        let bytes = self.func.emit(Inst::load(Type::V256, Mem::PLAIN, source, 0));
        self.func.emit(Inst::store(Mem::PLAIN, target, 0, bytes));
    }

    fn fill(&mut self, target: Value, plan: &Plan) {
        let mut pattern = plan.store.args[1];
        if self.func.ty(pattern).is_float() {
            let ty = if plan.element == 4 { Type::I32 } else { Type::I64 };
            pattern = self.func.emit(Inst::unary(Op::Bitcast, ty, pattern));
        }
        if self.func.ty(pattern) == Type::I32 {
            pattern = self.func.emit(Inst::unary(Op::Zext, Type::I64, pattern));
        }
        let mask = low_mask(8 * plan.element);
        pattern = self.with_constant(Op::And, pattern, mask as i64);
        pattern = self.with_constant(Op::Mul, pattern, (u64::MAX / mask) as i64);
        for offset in (0..BYTES_PER_TURN as i32).step_by(Type::I64.bytes() as usize) {
            self.func.emit(Inst::store(Mem::PLAIN, target, offset, pattern));
        }
    }

    fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.func.emit(Inst::binary(op, self.func.ty(a), a, b))
    }

    fn with_constant(&mut self, op: Op, a: Value, number: i64) -> Value {
        let b = self.func.constant(self.func.ty(a), number as u64);
        self.binary(op, a, b)
    }
}

impl Plan {
    /// Programs leave long runs of bytes to `memcpy` and `memset`, and loop over short ones. A fill
    /// of whole words would gain little.
    fn is_promising(&self) -> bool {
        match (self.element, self.load) {
            (1, _) => matches!(self.test.bound, Bound::Const(LONG_RUN..)),
            (8, None) => false,
            _ => true,
        }
    }

    /// How many turns of the old loop make one of the new.
    fn turns(&self) -> i64 {
        (BYTES_PER_TURN / self.element).into()
    }
}
