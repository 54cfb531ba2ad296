//! Finds the parameters of a loop that only gather terms, as a sum or a maximum does.

use ir::{Inst, Op, Type, VectorOp};

use crate::vector::node::{Id, Kind, Nodes};
use crate::vector::range::{Fit, Range};
use crate::vector::write::Fold;

/// How many nodes are visited for one parameter. Each choice on the way doubles what lies before it.
const MAX_STEPS: u32 = 1000;

struct Chain<'a, 'b> {
    nodes: &'a mut Nodes<'b>,
    nth: u32,
    ty: Type,
    reorders_floats: bool,
    kind: Option<Kind>,
    kept: Option<Fit>,
    steps: u32,
}

/// `first` holds what the parameter may be as the loop starts.
pub fn find(nodes: &mut Nodes, nth: u32, ty: Type, first: Range, reorders_floats: bool) -> Option<Fold> {
    let next = nodes.nexts[nth as usize];
    let next = if ty.is_int() { restated(nodes, nth, ty, first).unwrap_or(next) } else { next };
    let kept = if let Kind::Extend(fit) = nodes[next].kind { Some(fit) } else { None };
    let mut chain = Chain { nodes, nth, ty, reorders_floats, kind: None, kept, steps: MAX_STEPS };
    let terms = chain.terms(next)?;
    let (kind, kept) = (chain.kind?, chain.kept);
    let mut fold = Fold { kind, ty, terms, kept };
    fold.pack_terms(nodes);
    fold.terms.iter().all(|&term| nodes[term].is_known).then_some(fold)
}

/// The parameter's next value as a plain step of a chain, where its first value is what makes it one.
fn restated(nodes: &mut Nodes, nth: u32, ty: Type, first: Range) -> Option<Id> {
    let (next, own) = (nodes[nodes.nexts[nth as usize]], nodes.make(Kind::Carried(nth), ty, &[]));
    let other = |a: Id, b: Id| [(a, b), (b, a)].into_iter().find(|it| it.0 == own).map(|it| it.1);
    let [mask, yes, no] = next.args;
    match next.kind {
        // An extreme of narrow numbers is as narrow as they are.
        Kind::Extend(fit) => {
            let inner = next.args[0];
            let term = other(nodes[inner].args[0], nodes[inner].args[1])?;
            let is_extreme = matches!(nodes[inner].kind, Kind::Extreme { .. });
            (is_extreme && fit.holds(first.union(nodes[term].range))).then_some(inner)
        }
        Kind::Select => {
            let changed = other(yes, no)?;
            let choose = |nodes: &mut Nodes, new: Id, old: Id| {
                let [yes, no] = if yes == own { [old, new] } else { [new, old] };
                nodes.make(Kind::Select, ty, &[mask, yes, no])
            };
            match nodes[changed].kind {
                // A narrow total that some turns leave alone.
                Kind::Extend(fit) if fit.holds(first) => {
                    let choice = choose(nodes, nodes[changed].args[0], own);
                    Some(nodes.make(Kind::Extend(fit), ty, &[choice]))
                }
                // A flag that some turns set, and none sets back.
                _ => {
                    let set = nodes.number(changed).filter(|_| first.low == first.high)?;
                    let unset = nodes.constant(ty, first.low);
                    let term = choose(nodes, changed, unset);
                    Some(nodes.make(
                        Kind::Extreme { is_max: set > first.low, is_signed: true },
                        ty,
                        &[own, term],
                    ))
                }
            }
        }
        _ => None,
    }
}

impl Chain<'_, '_> {
    fn depends(&self, id: Id) -> bool {
        self.nodes[id].carried >> self.nth & 1 != 0
    }

    /// What has been folded into the parameter to give `id`.
    fn terms(&mut self, id: Id) -> Option<Vec<Id>> {
        self.steps = self.steps.checked_sub(1)?;
        let node = self.nodes[id];
        let [a, b, c] = node.args;
        match node.kind {
            Kind::Carried(nth) if nth == self.nth => Some(Vec::new()),
            Kind::Extend(fit) if matches!(self.kind, Some(Kind::Extreme { .. })) => {
                let is_first =
                    self.nodes[a].kind == Kind::Carried(self.nth) && self.kept.replace(fit).is_none();
                is_first.then(Vec::new)
            }
            Kind::Extend(fit) if self.kept.map_or(self.ty.bytes(), |kept| kept.bytes) <= fit.bytes => {
                self.terms(a)
            }
            Kind::Select if !self.depends(a) => self.chosen(a, b, c),
            _ if b == Id::NONE || self.depends(a) == self.depends(b) => None,
            Kind::Sub | Kind::Float(VectorOp::Sub) if self.depends(a) => {
                let is_float = !node.ty.is_int();
                let negated = self.nodes.make(
                    if is_float { Kind::Float(VectorOp::Neg) } else { Kind::Neg },
                    node.ty,
                    &[b],
                );
                self.step(if is_float { Kind::Float(VectorOp::Add) } else { Kind::Add }, node.ty, a, negated)
            }
            kind if self.depends(a) => self.step(kind, node.ty, a, b),
            kind => self.step(kind, node.ty, b, a),
        }
    }

    fn step(&mut self, kind: Kind, ty: Type, earlier: Id, term: Id) -> Option<Vec<Id>> {
        use VectorOp as V;
        let width = self.kept.map_or(self.ty.bytes(), |kept| kept.bytes);
        let associates = match kind {
            Kind::Add | Kind::Mul | Kind::And | Kind::Or | Kind::Xor => ty.bytes() >= width,
            Kind::Extreme { .. } => ty == self.ty && (self.kind.is_some() || self.kept.is_none()),
            Kind::Float(V::Add | V::Mul | V::PseudoMin | V::PseudoMax) => self.reorders_floats,
            Kind::Whole(Op::Vector2, aux) => {
                let inst = Inst::nullary(Op::Vector2, ty).with_aux(aux);
                let is_listed = matches!(
                    inst.vector_op(),
                    V::Add | V::And | V::Or | V::Xor | V::MinS | V::MinU | V::MaxS | V::MaxU
                );
                is_listed && !inst.lanes().is_float()
            }
            _ => false,
        };
        (associates && *self.kind.get_or_insert(kind) == kind).then_some(())?;
        let mut terms = self.terms(earlier)?;
        terms.push(term);
        Some(terms)
    }

    /// The terms that only one side has count only where that side is chosen.
    fn chosen(&mut self, mask: Id, yes: Id, no: Id) -> Option<Vec<Id>> {
        let (mut terms, others) = (self.terms(yes)?, self.terms(no)?);
        let shared = terms.iter().zip(&others).take_while(|(a, b)| a == b).count();
        let identity = self.identity()?;
        for term in &mut terms[shared..] {
            *term = self.nodes.select(self.ty, mask, *term, identity);
        }
        terms.extend(others[shared..].iter().map(|&term| self.nodes.select(self.ty, mask, identity, term)));
        Some(terms)
    }

    fn identity(&mut self) -> Option<Id> {
        let all = Range::of(self.ty);
        let bits = match self.kind? {
            Kind::Add | Kind::Or | Kind::Xor => 0,
            Kind::Mul => 1,
            Kind::And => -1,
            Kind::Extreme { .. } if self.kept.is_some() => return None,
            Kind::Extreme { is_max, is_signed: true } => [all.high, all.low][usize::from(is_max)],
            Kind::Extreme { is_max, .. } => i128::from(is_max) - 1,
            Kind::Float(VectorOp::Add) => 1 << (self.ty.bits() - 1),
            _ => return None,
        };
        Some(self.nodes.constant(self.ty, bits))
    }
}
