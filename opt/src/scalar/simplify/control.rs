//! The sweep at the borders of blocks: which are reached, which parameters say nothing, what the
//! branch that led here proves, and which way the next one goes.

use ir::{Block, Cond, Func, Inst, Linkage, Op, Pred, Type, Value, refill};

use super::Sweep;
use crate::analysis::relation::{Bound, Range, Relation};

/// How many of the facts about one value are consulted, newest first.
const MAX_FACTS: usize = 4;
/// How many earlier parameters each one is compared with.
const MAX_TWINS: usize = 8;
const END: u32 = u32::MAX;

struct Fact {
    relation: Relation,
    scope: u32,
    older: u32,
}

/// For each value, a list of the relations in which it is known to stand.
#[derive(Default)]
pub struct Conditions {
    newest: Vec<u32>,
    facts: Vec<Fact>,
}

impl Conditions {
    pub fn reset(&mut self, func: &Func) {
        refill(&mut self.newest, func.insts.len(), END);
        self.facts.clear();
    }

    /// The newest fact about `value` that is in scope. Older ones have wider scopes.
    #[inline]
    fn first(&mut self, value: Value, position: u32) -> u32 {
        let Some(newest) = self.newest.get_mut(value.index()) else { return END };
        while *newest != END && self.facts[*newest as usize].scope <= position {
            *newest = self.facts[*newest as usize].older;
        }
        *newest
    }

    #[inline]
    fn decide(&mut self, about: Value, question: &Relation, ty: Type, position: u32) -> Option<bool> {
        let mut at = self.first(about, position);
        for _ in 0..MAX_FACTS {
            let fact = self.facts.get(at as usize)?;
            if let Some(holds) = fact.relation.decides(question, ty) {
                return Some(holds);
            }
            at = fact.older;
        }
        None
    }
}

impl Sweep<'_> {
    /// An edge from a block that is yet to be visited may still be taken.
    #[inline]
    pub(super) fn may_take(&self, pred: &Pred, to: Block) -> bool {
        self.scratch.taken[pred.edge.index()] || self.cfg.is_back_edge(pred.block, to)
    }

    pub(super) fn may_reach(&self, block: Block) -> bool {
        let enters = |pred: &Pred| {
            self.scratch.taken[pred.edge.index()]
                || self.may_take(pred, block) && !self.cfg.dominates(block, pred.block)
        };
        block == Block::ENTRY
            || self.scratch.visited[self.cfg.idom(block).index()] && self.cfg.preds(block).iter().any(enters)
    }

    pub(super) fn enter(&mut self, block: Block) {
        if block != Block::ENTRY && self.func[block].params.len > 0 {
            self.simplify_params(block);
        }
        let mut preds = self.cfg.preds(block).iter().filter(|pred| self.may_take(pred, block));
        if let (Some(pred), None) = (preds.next(), preds.next())
            && self.scratch.taken[pred.edge.index()]
            && let Inst { op: Op::Branch, args: [condition, ..], .. } =
                self.func[self.func.terminator(pred.block)]
        {
            self.assume(condition, pred.edge == self.func.edge(pred.block, 0));
        }
    }

    fn simplify_params(&mut self, block: Block) {
        let mut any_replaced = false;
        for nth in 0..self.func.params(block).len() {
            let param = self.func.params(block)[nth];
            if let Some(value) = self.sole_input(block, nth).or_else(|| self.twin(block, nth)) {
                self.func.replace(param, value);
                any_replaced = true;
            }
        }
        if any_replaced {
            self.func.retain_params(self.cfg, block, |func, param| func[param].op == Op::Param);
        }
    }

    /// The one value that a parameter is given. If there are several, notes their bits instead.
    fn sole_input(&mut self, block: Block, nth: usize) -> Option<Value> {
        let param = self.func.params(block)[nth];
        let (mut sole, mut is_sole, mut ones) = (None, true, 0);
        for pred in self.cfg.preds(block) {
            if !self.may_take(pred, block) {
                continue;
            }
            let input = self.func.resolve(self.func.args(&self.func[pred.edge])[nth]);
            if self.scratch.taken[pred.edge.index()] {
                is_sole &= *sole.get_or_insert(input) == input;
                ones |= self.ones(input);
            } else if input != param {
                is_sole &= sole == Some(input);
                ones |= self.ones(input);
            }
        }
        if self.func.ty(param).is_int() {
            self.set_ones(param, ones);
        }
        sole.filter(|_| is_sole)
    }

    /// An earlier parameter that is given the same values.
    fn twin(&self, block: Block, nth: usize) -> Option<Value> {
        let is_twin = |&other: &usize| {
            let preds = self.cfg.preds(block).iter().filter(|pred| self.may_take(pred, block));
            preds.map(|pred| self.func.args(&self.func[pred.edge])).all(|args| args[other] == args[nth])
        };
        let twin = self.func.params(block)[(nth.saturating_sub(MAX_TWINS)..nth).find(is_twin)?];
        (self.func[twin].op == Op::Param).then_some(twin)
    }

    /// Notes the truth of `condition` for the rest of the block and for all that it dominates.
    pub(super) fn assume(&mut self, condition: Value, holds: bool) {
        let relation = Relation::of(self.func, condition).when(holds);
        let conditions = &mut self.scratch.conditions;
        let older = conditions.first(relation.value, self.position);
        if relation.value.index() >= conditions.newest.len() {
            conditions.newest.resize(self.func.insts.len(), END);
        }
        conditions.newest[relation.value.index()] = conditions.facts.len() as u32;
        conditions.facts.push(Fact { relation, scope: self.scope, older });
    }

    /// The truth of a relation here, if it is known.
    #[inline]
    pub(super) fn decide(&mut self, question: &Relation) -> Option<bool> {
        let Relation { value, cond, bound } = *question;
        let (inst, is_equality) = (self.func[value], matches!(cond, Cond::Eq | Cond::Ne));
        let answer = match bound {
            Bound::Const(bits) if inst.op == Op::Const => {
                Range { low: inst.bits(), span: 0 }.decides(cond, bits, inst.ty)
            }
            Bound::Const(0) if is_equality && self.is_address(&inst) => Some(cond == Cond::Ne),
            Bound::Const(bits) if is_equality => (bits & !self.ones(value) != 0).then_some(cond == Cond::Ne),
            Bound::Const(bits) => Range { low: 0, span: self.ones(value) }.decides(cond, bits, inst.ty),
            Bound::Value(other) => match self.distance(value, other) {
                Some(0) => Range { low: 0, span: 0 }.decides(cond, 0, inst.ty),
                Some(_) if is_equality => Some(cond == Cond::Ne),
                _ => self.scratch.conditions.decide(other, question, inst.ty, self.position),
            },
        };
        answer.or_else(|| self.scratch.conditions.decide(value, question, inst.ty, self.position))
    }

    /// Whether the constant is an address that cannot be null.
    fn is_address(&self, inst: &Inst) -> bool {
        inst.op == Op::SlotAddr
            || inst.op == Op::SymAddr && self.context.decls[inst.sym()].linkage != Linkage::WeakImport
    }

    pub(super) fn leave(&mut self, block: Block, terminator: Value) {
        self.func.resolve_operands(terminator);
        let mut inst = self.func[terminator];
        if inst.op == Op::Branch {
            inst.args[0] = self.condition(inst.args[0]);
        }
        if matches!(inst.op, Op::Branch | Op::Switch)
            && let Some(bits) = self.func.as_const(inst.args[0])
        {
            self.func.keep_only(block, terminator, self.func.edge(block, self.func.edge_taken(&inst, bits)));
            inst = self.func[terminator];
        }
        self.list(inst, terminator);
        for edge in self.func.edge_ids(block) {
            self.scratch.taken[edge.index()] = true;
        }
        self.func.resolve_arguments(block);
    }
}
