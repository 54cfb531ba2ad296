//! Folds many lanes into one value, as a sum or a maximum does. The order of the lanes does not matter, so a sum widens
//! its terms by adding neighbours.

use ir::{Feature, Inst, Lanes, Op, Type, Value, VectorOp};

use super::Writer;
use crate::vector::node::{Id, Kind, Nodes};
use crate::vector::range::{Fit, Range};

/// `value = value op term`, for every lane of the terms.
pub struct Fold {
    pub kind: Kind,
    pub ty: Type,
    pub terms: Vec<Id>,
    /// What is kept of the value after each step, if it is narrower than its type.
    pub kept: Option<Fit>,
}

impl Fold {
    fn range(&self, nodes: &Nodes) -> Range {
        self.terms.iter().map(|&it| nodes[it].range).reduce(Range::union).unwrap_or(Range::TRUTH)
    }

    /// The size of the lanes in which the value gathers.
    fn size(&self, nodes: &Nodes) -> u32 {
        let native = self.terms.iter().map(|&it| nodes[it].native).max().unwrap_or(1);
        match self.kind {
            Kind::Add => self.kept.map_or(self.ty.bytes(), |fit| fit.bytes),
            Kind::Mul => self.kept.map_or(self.ty.bytes(), |fit| fit.bytes).max(2),
            Kind::Extreme { .. } => native.max(self.range(nodes).fit().bytes),
            _ => native.max(self.range(nodes).fit().bytes).min(self.ty.bytes()),
        }
    }

    /// The bytes that each turn adds to it, as a power of two.
    pub fn bytes_per_turn(&self, nodes: &Nodes) -> u32 {
        self.terms
            .iter()
            .map(|&it| crate::vector::node::low_bit(nodes[it].members * nodes[it].floor))
            .min()
            .unwrap_or(1)
    }
}

impl Writer<'_, '_> {
    fn fold_lanes(&self, fold: &Fold) -> Lanes {
        match fold.kind {
            Kind::Whole(op, aux) => Inst::nullary(op, fold.ty).with_aux(aux).lanes(),
            _ => self.lanes_of(fold.terms[0], fold.size(self.nodes)),
        }
    }

    /// Whether folding a value in twice changes nothing, so that it can fill every lane at the start.
    fn is_idempotent(fold: &Fold) -> bool {
        use VectorOp::*;
        match fold.kind {
            Kind::Whole(op, aux) => {
                !matches!(Inst::nullary(op, fold.ty).with_aux(aux).vector_op(), Add | Xor)
            }
            kind => matches!(kind, Kind::Float(PseudoMin | PseudoMax)),
        }
    }

    /// The vector of type `ty` in which the terms gather, before any has. `value` is what they will be folded into.
    pub fn fold_start(&mut self, fold: &Fold, ty: Type, value: Value) -> Value {
        let lanes = self.fold_lanes(fold);
        let sign = 1 << (8 * lanes.bytes() - 1);
        let bits = match fold.kind {
            Kind::Whole(..) if Self::is_idempotent(fold) => {
                return self.of_vectors(&[value; 2][..ty.bytes() as usize / 16]);
            }
            _ if Self::is_idempotent(fold) => return self.emit(Inst { ty, ..Inst::splat(lanes, value) }),
            Kind::Mul => 1,
            Kind::And => u64::MAX,
            Kind::Float(VectorOp::Mul) if lanes == Lanes::F32 => 1f32.to_bits().into(),
            Kind::Float(VectorOp::Mul) => 1f64.to_bits(),
            Kind::Float(_) => sign,
            Kind::Extreme { is_max, is_signed } => {
                let least =
                    if fold.range(self.nodes).orders_signed(lanes.bytes(), is_signed) { sign } else { 0 };
                if is_max { least } else { !least }
            }
            _ => 0,
        };
        self.repeated(ty, lanes, bits)
    }

    /// One vector in which all the lanes of the terms have gathered.
    pub fn fold_terms(&mut self, fold: &Fold) -> Option<Value> {
        let size = fold.size(self.nodes);
        let mut vectors = Vec::new();
        for &term in &fold.terms {
            vectors.extend(if fold.kind == Kind::Add {
                self.addends(term, size)
            } else {
                self.full_vectors(term, size)
            }?);
        }
        let narrowest = vectors.iter().map(|&it| self.ty(it)).min_by_key(|ty| ty.bytes())?;
        let mut all = None;
        for mut vector in vectors {
            if self.ty(vector) != narrowest {
                vector = self.fold_halves(fold, vector);
            }
            all = Some(all.map_or(vector, |all| self.fold_together(fold, all, vector)));
        }
        all
    }

    pub fn fold_together(&mut self, fold: &Fold, a: Value, b: Value) -> Value {
        self.combine(fold.kind, fold.range(self.nodes), self.fold_lanes(fold), &[a, b])
    }

    fn fold_halves(&mut self, fold: &Fold, vector: Value) -> Value {
        let [low, high] = [0, 1].map(|number| self.half(vector, number));
        self.fold_together(fold, low, high)
    }

    /// None if some lanes would not be in use.
    fn full_vectors(&mut self, id: Id, size: u32) -> Option<Vec<Value>> {
        (self.per_vector(id, size) * size >= 16).then(|| self.vectors(id, size))?
    }

    fn full_pairs(&mut self, op: VectorOp, lanes: Lanes, [a, b]: [Id; 2], size: u32) -> Option<Vec<Value>> {
        let pairs = self.full_vectors(a, size)?.into_iter().zip(self.full_vectors(b, size)?);
        Some(pairs.map(|(a, b)| self.apply(op, lanes, &[a, b])).collect())
    }

    /// Vectors whose lanes of `size` bytes add up to what those of `term` do.
    fn addends(&mut self, term: Id, size: u32) -> Option<Vec<Value>> {
        let node = self.nodes[term];
        let ([a, b, _], is_signed) = (node.args, !node.range.is_natural());
        let holds = |fit: Fit, id| fit.holds(self.nodes[id].range) && self.nodes[id].floor <= fit.bytes;
        let (fills, has_sums) =
            (|own| self.per_vector(term, own) * own >= 16, self.nodes.has(Feature::SseLanes));
        match node.kind {
            Kind::Distance
                if has_sums
                    && size > 1
                    && fills(1)
                    && [a, b].iter().all(|&it| holds(Fit::unsigned(1), it)) =>
            {
                self.full_pairs(VectorOp::DistanceSum, Lanes::I64, [a, b], 1)
            }
            Kind::Mul if size == 4 && fills(2) && [a, b].iter().all(|&it| holds(Fit::signed(2), it)) => {
                self.full_pairs(VectorOp::Dot, Lanes::I32, [a, b], 2)
            }
            _ if node.native >= size || !fills(node.native) => self.full_vectors(term, size),
            _ if node.native == 1 && has_sums && !is_signed => {
                let bytes = self.full_vectors(term, 1)?;
                let zero = self.repeated(self.ty(bytes[0]), Lanes::I8, 0);
                Some(
                    bytes
                        .into_iter()
                        .map(|it| self.apply(VectorOp::DistanceSum, Lanes::I64, &[it, zero]))
                        .collect(),
                )
            }
            _ if size == 8 => self.full_vectors(term, size),
            _ => {
                let op = if is_signed { VectorOp::AddPairsS } else { VectorOp::AddPairsU };
                let sizes = [2, 4].into_iter().filter(|it| (2 * node.native..=size).contains(it));
                let vectors = self.full_vectors(term, node.native)?.into_iter();
                Some(
                    vectors
                        .map(|it| sizes.clone().fold(it, |it, to| self.apply(op, Lanes::of_bytes(to), &[it])))
                        .collect(),
                )
            }
        }
    }

    /// `value`, with all the lanes of `vector` folded into it.
    pub fn fold_end(&mut self, fold: &Fold, mut vector: Value, value: Value) -> Value {
        if self.ty(vector) == Type::V256 {
            vector = self.fold_halves(fold, vector);
        }
        if fold.ty == Type::V128 {
            return self.fold_together(fold, vector, value);
        }
        let lanes = self.fold_lanes(fold);
        for position in [8, 4, 2, 1].into_iter().filter(|&it| it >= lanes.bytes()) {
            let rest = self.moved_down(vector, position);
            vector = self.fold_together(fold, vector, rest);
        }
        let mut total = self.emit(Inst::get_lane(lanes, vector, 0));
        if !lanes.is_float() {
            total = self.scalar_extended(
                total,
                fold.ty,
                Fit { bytes: lanes.bytes(), ..fold.range(self.nodes).fit() },
            );
        }
        self.fold_scalars(fold, value, total)
    }

    fn fold_scalars(&mut self, fold: &Fold, mut value: Value, total: Value) -> Value {
        let op = match fold.kind {
            Kind::Add => Op::Add,
            Kind::Mul => Op::Mul,
            Kind::And => Op::And,
            Kind::Or => Op::Or,
            Kind::Xor => Op::Xor,
            Kind::Float(VectorOp::Add) => Op::FAdd,
            Kind::Float(VectorOp::Mul) => Op::FMul,
            Kind::Extreme { is_max, is_signed } => {
                value = fold.kept.map_or(value, |fit| self.scalar_extended(value, fold.ty, fit));
                let is_less =
                    self.emit(Inst::cmp(if is_signed { ir::Cond::LtS } else { ir::Cond::LtU }, value, total));
                let arms = if is_max { [is_less, total, value] } else { [is_less, value, total] };
                return self.emit(Inst::ternary(Op::Select, fold.ty, arms));
            }
            _ => return total,
        };
        let result = self.emit(Inst::binary(op, fold.ty, value, total));
        fold.kept.map_or(result, |fit| self.scalar_extended(result, fold.ty, fit))
    }

    /// What a lane of `fit` would give back of `value`, as a `ty`.
    fn scalar_extended(&mut self, value: Value, ty: Type, fit: Fit) -> Value {
        let extension = if fit.is_signed { Op::Sext } else { Op::Zext };
        if fit.bytes == 8 {
            return self.scalar_unary(Op::Wrap, ty, value);
        }
        let word = self.scalar_unary(Op::Wrap, Type::I32, value);
        let word = match (fit.bytes, fit.is_signed) {
            (4, _) => word,
            (1, true) => self.emit(Inst::unary(Op::Sext8, Type::I32, word)),
            (_, true) => self.emit(Inst::unary(Op::Sext16, Type::I32, word)),
            (bytes, false) => {
                let mask = self.nodes.func.constant(Type::I32, ir::low_mask(8 * bytes));
                self.emit(Inst::binary(Op::And, Type::I32, word, mask))
            }
        };
        self.scalar_unary(extension, ty, word)
    }
}
