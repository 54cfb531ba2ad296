//! Packs nodes of one member each into one node that has them all.
//!
//! Members that do the same become one operation on the packs of their operands. Others are packed by their position
//! in a repeating pattern, and woven together. In straight code they may also stay scalars.

use ir::{Feature, Op, Type, Value, VectorOp};

use super::node::{Access, Id, Kind, Nodes};
use super::write::Fold;

/// How many operations deep two operands are compared, to put those of a sum or the like in the same order.
const LOOKAHEAD: u32 = 3;
/// In straight code, strands of fewer members are not worth weaving.
const SHORTEST_STRAND: usize = 4;
const MAX_TERMS: usize = 256;
const MAX_REGROUPED: usize = 8;

impl Nodes<'_> {
    pub fn pack(&mut self, members: &[Id]) -> Id {
        if let [only] = *members
            && self[only].carried == 0
        {
            return only;
        }
        if let Some(&known) = self.packs.get(members) {
            return known;
        }
        // A value that is carried round in a circle finds this.
        self.packs.insert(members.to_vec(), Id::UNKNOWN);
        let (first, all_alike) = (members[0], members.iter().all(|&it| self.are_alike(members[0], it)));
        let packed = match self[first].kind {
            _ if members.iter().any(|&it| !self[it].is_known) => Id::UNKNOWN,
            Kind::Carried(nth) => self.delayed(nth, members),
            _ if !self.is_loop
                && members.iter().all(|&it| it == first)
                && self[first].origin != Value::NONE =>
            {
                self.as_scalars(members)
            }
            Kind::Load if all_alike && !self.can_meet(members) => self.as_scalars(members),
            _ if all_alike => self.side_by_side(members),
            _ => self.mixed(members),
        };
        self.packs.insert(members.to_vec(), packed);
        if !self.is_loop {
            self.members.entry(packed).or_insert_with(|| members.to_vec());
        }
        packed
    }

    /// Whether the loads can all be done where the first is.
    fn can_meet(&self, loads: &[Id]) -> bool {
        let windows = loads.iter().map(|&it| self.access(it, 0).window);
        windows.clone().map(|it| it.0).max() <= windows.map(|it| it.1).min()
    }

    /// A parameter is what the turn before passed on, so the members are one lane behind these.
    fn delayed(&mut self, nth: u32, members: &[Id]) -> Id {
        let ahead = [&members[1..], &[self.nexts[nth as usize]]].concat();
        let (ty, ahead) = (self[members[0]].ty, self.pack(&ahead));
        let fits = self[ahead].ty == ty || ty.is_int() && self[ahead].ty == Type::I32;
        if fits && ty != Type::V128 { self.make(Kind::Delayed(nth), ty, &[ahead]) } else { Id::UNKNOWN }
    }

    pub fn are_alike(&self, a: Id, b: Id) -> bool {
        let (x, y) = (&self[a], &self[b]);
        match x.kind {
            Kind::Scalars if x.ty.is_int() => y.kind == x.kind && y.ty.is_int(),
            _ if (x.kind, x.ty) != (y.kind, y.ty) || x.operands().count() != y.operands().count() => false,
            Kind::Load => {
                let (first, second) = (self.access(a, 0), self.access(b, 0));
                first.stream == second.stream && first.bytes == second.bytes && x.range == y.range
            }
            Kind::Whole(..) => self.list(a) == self.list(b),
            Kind::Shr { .. } => x.args[1] == y.args[1] || self.has(Feature::ShiftsByLane),
            Kind::Shl => x.args[1] == y.args[1] || self.has(Feature::ShiftsByLane),
            Kind::Convert(_) | Kind::Float(_) => {
                let (from, other) = (self[x.args[0]].ty, self[y.args[0]].ty);
                from == other || from.is_int() && other.is_int()
            }
            _ => true,
        }
    }

    /// How well `b` would do as the member after `a`, in a pack of `count`.
    pub fn likeness(&self, a: Id, b: Id, count: usize, depth: u32) -> u32 {
        let (x, y) = (&self[a], &self[b]);
        match x.kind {
            _ if matches!(x.kind, Kind::Carried(_)) => 2,
            _ if !self.are_alike(a, b) => 0,
            Kind::Load => {
                let (first, second) = (self.access(a, 0), self.access(b, 0));
                let (gap, step) = (second.offset - first.offset, self.streams[first.stream].step);
                if gap == first.bytes.into() || gap * count as i64 == step.abs() { 8 } else { 2 }
            }
            Kind::Scalars => 1 + 3 * u32::from(a == b),
            _ if depth == 0 => 1,
            kind => {
                let score = |others: [Id; 3]| {
                    x.operands()
                        .zip(others)
                        .map(|(own, other)| self.likeness(own, other, count, depth - 1))
                        .sum::<u32>()
                };
                let swapped = if kind.commutes() { score([y.args[1], y.args[0], Id::NONE]) } else { 0 };
                1 + score(y.args).max(swapped)
            }
        }
    }

    fn side_by_side(&mut self, members: &[Id]) -> Id {
        let first = self[members[0]];
        let mut rows: Vec<[Id; 3]> = members.iter().map(|&it| self[it].args).collect();
        for at in (1..rows.len()).filter(|_| first.kind.commutes() || self.is_commutative_whole(first.kind)) {
            let ([a, b, _], [x, y, _]) = (rows[at - 1], rows[at]);
            let score = |x, y| {
                self.likeness(a, x, members.len(), LOOKAHEAD) + self.likeness(b, y, members.len(), LOOKAHEAD)
            };
            if score(y, x) > score(x, y) {
                rows[at].swap(0, 1);
            }
        }
        let column = |nth: usize| rows.iter().map(|row| row[nth]).collect::<Vec<_>>();
        let is_regular =
            |nth| rows.iter().all(|row| self.likeness(rows[0][nth], row[nth], members.len(), 0) > 0);
        if first.kind == Kind::Add
            && !(is_regular(0) && is_regular(1))
            && let Some(sum) = self.regrouped(members)
        {
            return sum;
        }
        let operands: Vec<Id> = (0..first.operands().count()).map(|nth| self.pack(&column(nth))).collect();
        let listers = if matches!(first.kind, Kind::Whole(..)) { &members[..1] } else { members };
        let list: Vec<u32> = listers.iter().flat_map(|&it| self.list(it)).copied().collect();
        let ty = self.common_type(members).unwrap_or(first.ty);
        self.listing(first.kind, ty, &operands, &list)
    }

    /// The terms of a sum of integers, as far as there are few.
    fn terms_of(&self, sum: Id) -> Vec<Id> {
        let (mut terms, ty) = (vec![sum], self[sum].ty);
        while let Some(at) = terms.iter().position(|&it| self[it].kind == Kind::Add && self[it].ty == ty) {
            if terms.len() == MAX_REGROUPED {
                break;
            }
            terms.splice(at..=at, self[terms[at]].operands().collect::<Vec<_>>());
        }
        terms
    }

    /// Packs sums that have like terms, but group them differently.
    fn regrouped(&mut self, members: &[Id]) -> Option<Id> {
        let mut columns: Vec<Vec<Id>> =
            self.terms_of(members[0]).into_iter().map(|term| vec![term]).collect();
        for &member in &members[1..] {
            let mut terms = Some(self.terms_of(member)).filter(|terms| terms.len() == columns.len())?;
            for column in &mut columns {
                let last = column[column.len() - 1];
                let score = |at: &usize| self.likeness(last, terms[*at], members.len(), LOOKAHEAD);
                let best = (0..terms.len()).rev().max_by_key(score).filter(|at| score(at) > 0)?;
                column.push(terms.remove(best));
            }
        }
        let (ty, packs) =
            (self[members[0]].ty, columns.iter().map(|column| self.pack(column)).collect::<Vec<_>>());
        packs.into_iter().reduce(|sum, term| self.make(Kind::Add, ty, &[sum, term]))
    }

    fn is_commutative_whole(&self, kind: Kind) -> bool {
        let Kind::Whole(op @ Op::Vector2, aux) = kind else { return false };
        let op = ir::Inst::nullary(op, Type::V128).with_aux(aux).vector_op();
        matches!(op, VectorOp::Add | VectorOp::Mul | VectorOp::And | VectorOp::Or | VectorOp::Xor)
    }

    fn common_type(&self, members: &[Id]) -> Option<Type> {
        let mut types = members.iter().map(|&it| self[it].ty);
        types.try_fold(self[members[0]].ty, |all, own| match all == own {
            true => Some(all),
            false => (all.is_int() && own.is_int()).then_some(Type::I64),
        })
    }

    fn mixed(&mut self, members: &[Id]) -> Id {
        let Some(ty) = self.common_type(members) else { return Id::UNKNOWN };
        if let Some(sums) = self.as_sums(ty, members).filter(|_| !self.is_loop) {
            return self.pack(&sums);
        }
        let period = (2..=members.len()).find(|period| members.len().is_multiple_of(*period)).unwrap_or(1);
        let strand = |first: usize| members[first..].iter().step_by(period).copied().collect::<Vec<_>>();
        let is_regular = |first| strand(first).iter().all(|&it| self.are_alike(members[first], it));
        if !self.is_loop && (members.len() / period < SHORTEST_STRAND || !(0..period).all(is_regular)) {
            return self.as_scalars(members);
        }
        let strands: Vec<Id> = (0..period).map(|first| self.pack(&strand(first))).collect();
        self.weave(ty, &strands)
    }

    /// Sums and differences of floats as sums alone, in which a sign is flipped or is not.
    fn as_sums(&mut self, ty: Type, members: &[Id]) -> Option<Vec<Id>> {
        let is_sum = |&it: &Id| matches!(self[it].kind, Kind::Float(VectorOp::Add | VectorOp::Sub));
        let model = *members.iter().find(|&&it| self[it].kind == Kind::Float(VectorOp::Sub))?;
        members.iter().all(is_sum).then_some(())?;
        let [left, right, _] = self[model].args;
        let integer = if ty == Type::F32 { Type::I32 } else { Type::I64 };
        let as_sum = |this: &mut Self, member: Id| {
            let ([mut a, mut b, _], negates) = (this[member].args, this[member].kind == this[model].kind);
            let score = |a, b| {
                this.pair_likeness(left, a, members.len()) + this.pair_likeness(right, b, members.len())
            };
            if !negates && score(b, a) > score(a, b) {
                (a, b) = (b, a);
            }
            let sign = this.constant(integer, i128::from(negates) << (ty.bits() - 1));
            let bits = this.make(Kind::Convert(Op::Bitcast), integer, &[b]);
            let flipped = this.make(Kind::Xor, integer, &[bits, sign]);
            let signed = this.make(Kind::Convert(Op::Bitcast), ty, &[flipped]);
            this.make(Kind::Float(VectorOp::Add), ty, &[a, signed])
        };
        Some(members.iter().map(|&member| as_sum(self, member)).collect())
    }

    /// The likeness of two members in either order.
    fn pair_likeness(&self, a: Id, b: Id, count: usize) -> u32 {
        self.likeness(a, b, count, LOOKAHEAD).max(self.likeness(b, a, count, LOOKAHEAD))
    }

    fn as_scalars(&mut self, members: &[Id]) -> Id {
        let values: Vec<u32> = members.iter().map(|&it| self[it].origin.0).collect();
        match self.common_type(members) {
            Some(ty) if !values.contains(&Value::NONE.0) => self.listing(Kind::Scalars, ty, &[], &values),
            _ => Id::UNKNOWN,
        }
    }
}

impl Fold {
    /// Replaces the terms, which have one member each, by as few packs of them as suit.
    pub fn pack_terms(&mut self, nodes: &mut Nodes) {
        let (mut work, mut terms) = (std::mem::take(&mut self.terms), Vec::new());
        while let Some(term) = work.pop() {
            let node = nodes[term];
            if node.kind == self.kind && node.ty == self.ty && work.len() + terms.len() < MAX_TERMS {
                work.extend(node.operands());
            } else {
                terms.push((nodes.first_load(term), term));
            }
        }
        terms.sort_by_key(|it| it.0.map(|access| (access.stream, access.offset)));
        while let Some(&(access, first)) = terms.first() {
            let alike: Vec<_> =
                terms.iter().copied().filter(|it| nodes.likeness(first, it.1, 1, LOOKAHEAD) > 0).collect();
            let run = access.map_or(1, |access| nodes.run_length(access, alike.iter().map(|it| it.0)));
            let members: Vec<Id> = alike.iter().map(|it| it.1).take(run).collect();
            let members = if members.is_empty() { vec![first] } else { members };
            for member in &members {
                terms.iter().position(|it| it.1 == *member).map(|at| terms.remove(at));
            }
            self.terms.push(nodes.pack(&members));
        }
    }
}

impl Nodes<'_> {
    /// The lowest access that a node reads near its top, in the first stream that it reads.
    fn first_load(&self, id: Id) -> Option<Access> {
        self.load_within(id, 2 * LOOKAHEAD)
    }

    fn load_within(&self, id: Id, depth: u32) -> Option<Access> {
        if self[id].kind == Kind::Load {
            return Some(self.access(id, 0));
        }
        let deeper = depth.checked_sub(1)?;
        self[id]
            .operands()
            .filter_map(|it| self.load_within(it, deeper))
            .min_by_key(|it| (it.stream, it.offset))
    }

    /// How many of these accesses to take together: those at even distances that fill one turn's step, or in straight
    /// code a power of two of them.
    fn run_length(&self, first: Access, accesses: impl Iterator<Item = Option<Access>>) -> usize {
        let offsets: Vec<i64> =
            accesses.map_while(|it| it.filter(|it| it.stream == first.stream)).map(|it| it.offset).collect();
        let [start, second, ..] = offsets[..] else { return 1 };
        let (gap, step) = (second - start, self.streams[first.stream].step.abs());
        let even = (0..).zip(&offsets).take_while(|&(nth, &offset)| offset == start + nth * gap).count();
        match gap {
            0 => 1,
            _ if !self.is_loop => 1 << even.ilog2(),
            _ if step % gap == 0 && (1..=even as i64).contains(&(step / gap)) => (step / gap) as usize,
            _ if gap == first.bytes.into() && step > gap * even as i64 => 1 << even.ilog2(),
            _ => 1,
        }
    }
}
