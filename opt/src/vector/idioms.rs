//! Makes nodes in their plainest form, and finds the idioms that vectors have instructions for.

use ir::{Feature, Type, VectorOp};

use super::node::{Id, Kind, Nodes};
use super::range::{Fit, Range};

const MIN: Kind = Kind::Extreme { is_max: false, is_signed: true };
const MAX: Kind = Kind::Extreme { is_max: true, is_signed: true };

impl Nodes<'_> {
    /// One where `mask` holds, and else zero.
    pub(super) fn truth(&mut self, mask: Id) -> Id {
        self.make(Kind::Neg, Type::I32, &[mask])
    }

    fn as_truth(&self, id: Id) -> Option<Id> {
        self.operands_of(id, Kind::Neg).map(|it| it.0).filter(|&mask| self[mask].range == Range::MASK)
    }

    /// Where the integer `id` is not zero.
    pub fn mask_of(&mut self, id: Id) -> Id {
        self.as_truth(id).unwrap_or_else(|| {
            let zero = self.constant(Type::I32, 0);
            let is_zero = self.make(Kind::Equal, Type::I32, &[id, zero]);
            self.not(is_zero)
        })
    }

    pub fn not(&mut self, id: Id) -> Id {
        self.operands_of(id, Kind::Not).map_or_else(|| self.make(Kind::Not, self[id].ty, &[id]), |it| it.0)
    }

    pub(super) fn logic(&mut self, kind: Kind, ty: Type, a: Id, b: Id) -> Id {
        let mask = match (self.as_truth(a), self.as_truth(b), kind, self.number(b)) {
            (Some(a), Some(b), ..) => self.make(kind, Type::I32, &[a, b]),
            (Some(a), _, Kind::Xor, Some(1)) => self.not(a),
            (.., Kind::Xor, Some(-1)) => return self.make(Kind::Not, ty, &[a]),
            (.., Kind::And, Some(0xff)) => return self.extend(ty, Fit::unsigned(1), a),
            (.., Kind::And, Some(0xffff)) => return self.extend(ty, Fit::unsigned(2), a),
            (.., Kind::And, Some(0xffff_ffff)) => return self.extend(ty, Fit::unsigned(4), a),
            _ => return self.make(kind, ty, &[a, b]),
        };
        self.truth(mask)
    }

    pub(super) fn extend(&mut self, ty: Type, fit: Fit, a: Id) -> Id {
        match self[a].kind {
            _ if fit.holds(self[a].range) => a,
            Kind::Extend(inner) if inner.bytes >= fit.bytes => self.extend(ty, fit, self[a].args[0]),
            _ => self.make(Kind::Extend(fit), ty, &[a]),
        }
    }

    pub(super) fn add(&mut self, ty: Type, a: Id, b: Id) -> Id {
        match (self[a].kind, self.number(b).and_then(|number| i32::try_from(number).ok())) {
            (kind @ Kind::Counter(_), Some(more))
                if let Some(sum) =
                    (self.list(a)[0] as i32).checked_add(more).filter(|_| self[a].ty == ty) =>
            {
                self.listing(kind, ty, &[], &[sum as u32])
            }
            _ => self.make(Kind::Add, ty, &[a, b]),
        }
    }

    pub(super) fn subtract(&mut self, ty: Type, a: Id, b: Id) -> Id {
        let top = i128::from(ty.bits() - 1);
        let sign_of =
            self.operands_of(b, Kind::Shr { is_logical: false }).filter(|it| self.number(it.1) == Some(top));
        match sign_of {
            _ if self.number(a) == Some(0) => self.make(Kind::Neg, ty, &[b]),
            Some((x, _))
                if [Some((x, b)), Some((b, x))].contains(&self.operands_of(a, Kind::Xor))
                    && self[b].ty == ty =>
            {
                self.absolute(ty, x)
            }
            _ => self.make(Kind::Sub, ty, &[a, b]),
        }
    }

    /// The operands of a node of this kind that does not wrap.
    fn exact_operands(&self, id: Id, kind: Kind) -> Option<(Id, Id)> {
        self.operands_of(id, kind).filter(|_| self.is_exact(id))
    }

    /// The lanes of one or two bytes that hold both, and in which neither needs more.
    fn narrow_fit(&self, a: Id, b: Id, is_signed: bool) -> Option<Fit> {
        let range = self[a].range.union(self[b].range);
        let fit =
            Fit { bytes: range.fit_as(is_signed).bytes.max(self[a].floor).max(self[b].floor), is_signed };
        (fit.bytes <= 2 && fit.holds(range)).then_some(fit)
    }

    fn absolute(&mut self, ty: Type, x: Id) -> Id {
        match self.exact_operands(x, Kind::Sub) {
            Some((a, b)) if self[a].range.union(self[b].range).fit().bytes <= 2 => {
                self.make(Kind::Distance, ty, &[a, b])
            }
            _ => self.make(Kind::Abs, ty, &[x]),
        }
    }

    pub(super) fn shift_right(&mut self, ty: Type, is_logical: bool, a: Id, count: Id) -> Id {
        let is_logical = is_logical && !self[a].range.is_natural();
        let special = match self.number(count) {
            Some(1) if !is_logical => self.average(ty, a),
            Some(16) if self.has(Feature::SseLanes) => self.product_top(ty, a, is_logical),
            _ => None,
        };
        special.unwrap_or_else(|| self.make(Kind::Shr { is_logical }, ty, &[a, count]))
    }

    /// Half of `sum`, if that adds two narrow numbers and one.
    fn average(&mut self, ty: Type, sum: Id) -> Option<Id> {
        let (x, y) = self.exact_operands(sum, Kind::Add)?;
        let split = |inner, other| self.exact_operands(inner, Kind::Add).map(|(p, q)| [p, q, other]);
        let mut terms = split(x, y).or_else(|| split(y, x))?;
        let one = terms.iter().position(|&term| self.number(term) == Some(1))?;
        terms.swap(one, 2);
        let fit = self.narrow_fit(terms[0], terms[1], false)?;
        Some(self.make(Kind::Narrow(VectorOp::AverageU, fit), ty, &terms[..2]))
    }

    /// A logical shift of 32 bits gives the same lane as an arithmetic one, but as an unsigned number.
    fn product_top(&mut self, ty: Type, product: Id, is_logical: bool) -> Option<Id> {
        let (a, b) = self.operands_of(product, Kind::Mul).filter(|_| self[product].ty == ty)?;
        let is_signed = self.narrow_fit(a, b, true).or_else(|| self.narrow_fit(a, b, false))?.is_signed;
        let op = if is_signed { VectorOp::MulTopS } else { VectorOp::MulTopU };
        let top = self.make(Kind::Narrow(op, Fit { bytes: 2, is_signed }), ty, &[a, b]);
        match ty {
            _ if self.is_exact(product) && !is_logical => Some(top),
            Type::I32 => Some(self.extend(ty, Fit { bytes: 2, is_signed: !is_logical }, top)),
            _ => None,
        }
    }

    pub fn select(&mut self, ty: Type, mask: Id, yes: Id, no: Id) -> Id {
        if yes == no {
            return yes;
        }
        if let Some((opposite, _)) = self.operands_of(mask, Kind::Not) {
            return self.select(ty, opposite, no, yes);
        }
        let [x, y, _] = self[mask].args;
        let special = match self[mask].kind {
            Kind::Float(VectorOp::Lt) if (yes, no) == (x, y) => {
                Some(self.make(Kind::Float(VectorOp::PseudoMin), ty, &[y, x]))
            }
            Kind::Float(VectorOp::Lt) if (yes, no) == (y, x) => {
                Some(self.make(Kind::Float(VectorOp::PseudoMax), ty, &[x, y]))
            }
            _ if !ty.is_int() => None,
            Kind::Less { is_signed } => self.choice_by_order(ty, is_signed, [x, y], [yes, no]),
            Kind::Equal => self.clamp_by_bits(ty, [x, y], [yes, no]),
            _ => None,
        };
        let special = special.or_else(|| self.extended_choice(ty, mask, [yes, no]));
        special.unwrap_or_else(|| self.make(Kind::Select, ty, &[mask, yes, no]))
    }

    /// Chooses before it extends, where the other side is a constant that the extension would leave alone.
    fn extended_choice(&mut self, ty: Type, mask: Id, mut arms: [Id; 2]) -> Option<Id> {
        let side = arms.iter().position(|&arm| matches!(self[arm].kind, Kind::Extend(_)))?;
        let (Kind::Extend(fit), inner) = (self[arms[side]].kind, self[arms[side]].args[0]) else {
            return None;
        };
        self.number(arms[1 - side]).filter(|_| fit.holds(self[arms[1 - side]].range))?;
        arms[side] = inner;
        let choice =
            self.select(if self[inner].ty == Type::I64 { Type::I64 } else { ty }, mask, arms[0], arms[1]);
        Some(self.extend(ty, fit, choice))
    }

    /// What `x < y ? yes : no` is known as.
    fn choice_by_order(
        &mut self,
        ty: Type,
        is_signed: bool,
        [x, y]: [Id; 2],
        [yes, no]: [Id; 2],
    ) -> Option<Id> {
        let is_plain = is_signed || self[x].range.union(self[y].range).is_natural();
        if (yes, no) == (x, y) || (yes, no) == (y, x) {
            return Some(self.extreme(ty, yes == y, is_plain, [x, y]));
        }
        if !is_plain {
            return self.clamp_by_unsigned(ty, [x, y], [yes, no]);
        }
        let difference = |id, a, b| self.exact_operands(id, Kind::Sub) == Some((a, b));
        let negates =
            |id, other| self.operands_of(id, Kind::Neg).is_some_and(|it| it.0 == other) && self[id].ty == ty;
        match (self.number(x), self.number(y)) {
            (_, Some(0 | 1)) if negates(yes, x) && no == x => Some(self.absolute(ty, x)),
            (Some(-1 | 0), _) if negates(no, y) && yes == y => Some(self.absolute(ty, y)),
            _ if difference(yes, y, x) && difference(no, x, y) => Some(self.absolute(ty, yes)),
            _ if difference(yes, y, x) && self.number(no) == Some(0) => {
                Some(self.extreme(ty, true, true, [yes, no]))
            }
            _ if difference(no, x, y) && self.number(yes) == Some(0) => {
                Some(self.extreme(ty, true, true, [no, yes]))
            }
            (_, Some(bound)) => self.bounding(ty, x, bound, [yes, no]),
            (Some(bound), _) => self.bounding(ty, y, bound + 1, [no, yes]),
            _ => None,
        }
    }

    /// `x < bound ? below : above` as a minimum or a maximum. `x` may be bounded on its other side already.
    fn bounding(&mut self, ty: Type, x: Id, bound: i128, [below, above]: [Id; 2]) -> Option<Id> {
        let is_max = self.number(below).is_some();
        let (limit, kept) = if is_max { (below, above) } else { (above, below) };
        let number = self.number(limit).filter(|number| (bound - 1..=bound).contains(number))?;
        let other_bound = self.operands_of(kept, if is_max { MIN } else { MAX }).filter(|it| it.0 == x);
        let leaves_room = |other| if is_max { other >= number } else { other <= number };
        (kept == x || other_bound.and_then(|it| self.number(it.1)).is_some_and(leaves_room))
            .then(|| self.extreme(ty, is_max, true, [kept, limit]))
    }

    /// `x` between zero and `top`, if `outside` is the nearer of those two for an `x` beyond them.
    fn clamp(&mut self, ty: Type, x: Id, top: i128, outside: Id) -> Option<Id> {
        let [mask, yes, no] = Some(self[outside].args).filter(|_| self[outside].kind == Kind::Select)?;
        let (a, b) = self.operands_of(mask, Kind::Less { is_signed: true })?;
        let (low, high) = match (self.number(a), self.number(b)) {
            (_, Some(bound)) if a == x && (0..=top + 1).contains(&bound) => (yes, no),
            (Some(bound), _) if b == x && (-1..=top).contains(&bound) => (no, yes),
            _ => return None,
        };
        (top > 0 && (self.number(low), self.number(high)) == (Some(0), Some(top))).then(|| {
            let natural = self.extreme(ty, true, true, [x, low]);
            self.extreme(ty, false, true, [natural, high])
        })
    }

    /// `(unsigned)x <= top ? x : x < 0 ? 0 : top`.
    fn clamp_by_unsigned(&mut self, ty: Type, [x, y]: [Id; 2], [yes, no]: [Id; 2]) -> Option<Id> {
        match (self.number(x), self.number(y)) {
            (Some(top), _) if no == y => self.clamp(ty, y, top, yes),
            (_, Some(count)) if yes == x => self.clamp(ty, x, count - 1, no),
            _ => None,
        }
    }

    /// `(x & ~top) == 0 ? x : x < 0 ? 0 : top`.
    fn clamp_by_bits(&mut self, ty: Type, [bits, zero]: [Id; 2], [yes, no]: [Id; 2]) -> Option<Id> {
        let (x, mask) =
            self.operands_of(bits, Kind::And).filter(|it| it.0 == yes && self.number(zero) == Some(0))?;
        let top = self.number(mask).map(|mask| !mask).filter(|top| top & (top + 1) == 0)?;
        self.clamp(ty, x, top, no)
    }

    fn extreme(&mut self, ty: Type, is_max: bool, is_signed: bool, [a, b]: [Id; 2]) -> Id {
        let operands = if self.number(a).is_some() { [b, a] } else { [a, b] };
        let id = self.make(Kind::Extreme { is_max, is_signed }, ty, &operands);
        self.saturating(ty, id).unwrap_or(id)
    }

    /// What `id` bounds, if it gives just the nearest number that lanes of `fit` hold.
    fn clamped(&self, id: Id, fit: Fit) -> Option<Id> {
        let (mut inner, limits) = (id, fit.range());
        for _ in 0..2 {
            let bounded =
                |kind, limit| self.operands_of(inner, kind).filter(|it| self.number(it.1) == Some(limit));
            inner = bounded(MIN, limits.high).or_else(|| bounded(MAX, limits.low)).map_or(inner, |it| it.0);
        }
        (inner != id && fit.holds(self[id].range)).then_some(inner)
    }

    fn saturating(&mut self, ty: Type, id: Id) -> Option<Id> {
        use VectorOp::*;
        let fit = self[id].range.fit();
        let inner = self.clamped(id, fit).filter(|&inner| self.is_exact(inner))?;
        let op = match (self[inner].kind, fit.is_signed) {
            (Kind::Add, true) => AddSatS,
            (Kind::Add, false) => AddSatU,
            (Kind::Sub, true) => SubSatS,
            (Kind::Sub, false) => SubSatU,
            _ => return None,
        };
        let [a, b, _] = self[inner].args;
        (self.narrow_fit(a, b, fit.is_signed) == Some(fit))
            .then(|| self.make(Kind::Narrow(op, fit), ty, &[a, b]))
    }

    /// A node with the same low `bytes` as `id`, for a store. Narrowing saturates for nothing.
    pub fn for_store(&mut self, id: Id, bytes: u32) -> Id {
        let node = self[id];
        if matches!(node.kind, Kind::Extend(fit) if fit.bytes >= bytes) {
            return self.for_store(node.args[0], bytes);
        }
        let fit = Fit { bytes, is_signed: !node.range.is_natural() };
        let is_signed_lane =
            |it: &Id| self[*it].range.fit_as(true).bytes <= self[*it].native && self[*it].native <= 4;
        let inner = (bytes <= 2 && node.ty.is_int()).then(|| self.clamped(id, fit)).flatten();
        let Some(mut inner) = inner.filter(is_signed_lane).filter(|&it| self[it].native > bytes) else {
            return id;
        };
        if !Fit::signed(2 * bytes).holds(self[inner].range) {
            inner = self.make(Kind::Saturate(Fit::signed(2)), node.ty, &[inner]);
        }
        self.make(Kind::Saturate(fit), node.ty, &[inner])
    }
}
