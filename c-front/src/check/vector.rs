//! The operators and builtins on vectors, by gcc's rules for C.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{BinaryOp, ExprId, ExprKind, Intrinsic, VectorBuiltin};
use crate::types::{Qualifiers, Ty};

impl Checker<'_, '_> {
    /// Gives `element` the attribute `vector_size`.
    pub(super) fn vector_type(&mut self, element: Ty, bytes: u16, loc: Loc) -> Checked<Ty> {
        if self.types.size(element) > Some(bytes.into()) {
            return self
                .fail(loc, format!("a vector of {bytes} bytes has no room for {}", self.spell(element)));
        }
        match self.types.vector_of(element, bytes) {
            Some(vector) => Ok(vector.with(element.qualifiers())),
            None => self.fail(loc, format!("a vector of {} is not supported", self.spell(element))),
        }
    }

    fn element_type(&self, vector: Ty) -> Ty {
        self.types.elements(vector).expect("the type is a vector").0
    }

    /// The vector with as many bytes as `like`, whose lanes are of the type `element`.
    fn vector_like(&mut self, like: Ty, element: Ty, loc: Loc) -> Checked<Ty> {
        self.vector_type(element, self.types.size(like).unwrap_or(0) as u16, loc)
    }

    /// A scalar in every lane of the vector type `ty`.
    pub(super) fn splat(&mut self, scalar: ExprId, ty: Ty) -> ExprId {
        let (lane, loc) = (self.convert(scalar, self.element_type(ty)), self.loc(scalar));
        match self.constant(lane).zip(self.types.vector(ty).filter(|vector| vector.folds())) {
            Some((bits, vector)) => self.literal(vector.lanes.repeat(bits as u64) as i128, ty, loc),
            None => self.intrinsic(Intrinsic::Vector(VectorBuiltin::Splat), &[lane], ty, loc),
        }
    }

    /// Checks an operation of which at least one operand is a vector, and gives the type of the first such.
    pub(super) fn vector_operation_type(
        &mut self,
        op: BinaryOp,
        [left, right]: [ExprId; 2],
        loc: Loc,
    ) -> Checked<Ty> {
        use BinaryOp::*;
        let types = &self.types;
        let ty = self.ty(if types.is_vector(self.ty(left)) { left } else { right }).unqualified();
        let is_float = types.is_float(self.element_type(ty));
        let suits = |other| {
            types.have_same_lanes(other, ty) || types.is_integer(other) || is_float && types.is_float(other)
        };
        let needs_integers = matches!(op, Rem | And | Or | Xor | Shl | Shr);
        if !suits(self.ty(left)) || !suits(self.ty(right)) || is_float && needs_integers {
            return Err(self.bad_operands(op.spelling(), left, right, loc));
        }
        Ok(ty)
    }

    pub(super) fn vector_operand(&mut self, value: ExprId, ty: Ty) -> ExprId {
        if self.types.is_vector(self.ty(value)) { self.coerce(value, ty) } else { self.splat(value, ty) }
    }

    pub(super) fn on_vectors(&mut self, op: BinaryOp, operands: [ExprId; 2], loc: Loc) -> Checked<ExprId> {
        let mut ty = self.vector_operation_type(op, operands, loc)?;
        let mut result = ty;
        if op.is_comparison() {
            let mut types = operands.into_iter().map(|operand| self.ty(operand).unqualified());
            ty = types.find(|&ty| self.types.vector(ty).is_some_and(|vector| !vector.signed)).unwrap_or(ty);
            let size = self.types.size(self.element_type(ty));
            let mask = size.and_then(|size| self.types.integer_of_size(size, true));
            result = self.vector_like(ty, mask.expect("a lane is as large as some integer"), loc)?;
        }
        let [left, right] = operands.map(|operand| self.vector_operand(operand, ty));
        Ok(self.fold(op, left, right, result, loc))
    }

    /// `vector[index]`. Only a constant index leaves the vector in a register.
    pub(super) fn lane(&mut self, vector: ExprId, index: ExprId, loc: Loc) -> Checked<ExprId> {
        let (ty, index) = (self.ty(vector), self.integer_value(index, "an index")?);
        let element = self.element_type(ty);
        let element = element.unqualified().with(element.qualifiers().without(Qualifiers::ATOMIC));
        if let Some(field) = self.constant(index).and_then(|lane| self.types.lane(ty, lane)) {
            return Ok(self.node(ExprKind::Member(vector, field), element, loc));
        }
        if self.is_lvalue(vector) {
            let first = self.address(vector, element, loc);
            return self.subscript(first, index, loc);
        }
        let (first, (stored, variable)) = (self.operands.len(), self.variable_holding(vector));
        let lane = self.lane(variable, index, loc)?;
        self.operands.push(stored);
        Ok(self.sequence(first, lane))
    }

    /// Checks that a builtin's two sources are vectors of one kind, and gives that.
    fn shuffled_type(&mut self, [a, b]: [ExprId; 2], loc: Loc) -> Checked<Ty> {
        if !self.types.have_same_lanes(self.ty(a), self.ty(b)) {
            let [a, b] = [a, b].map(|source| self.spell(self.ty(source).unqualified()));
            return self.fail(loc, format!("a shuffle needs vectors of one kind, not {a} and {b}"));
        }
        Ok(self.ty(a).unqualified())
    }

    /// `__builtin_shufflevector`.
    pub(super) fn shuffle_by_constants(
        &mut self,
        sources: [ExprId; 2],
        numbers: &[ExprId],
        loc: Loc,
    ) -> Checked<ExprId> {
        let ty = self.shuffled_type(sources, loc)?;
        let vector = self.types.vector(ty).expect("the type is a vector");
        let bytes = self.vector_size(numbers.len() as i128 * i128::from(vector.lane_bytes()), loc)?;
        let result = self.vector_type(self.element_type(ty), bytes, loc)?;
        let (mut operands, limit) = (sources.to_vec(), 2 * i128::from(vector.count()));
        for (&number, lane) in numbers.iter().zip(0..) {
            operands.push(match self.constant(number).filter(|_| self.types.is_integer(self.ty(number))) {
                // Any lane will do, and one that stays makes the simplest shuffle.
                Some(-1) => self.literal(lane % limit, Ty::INT, loc),
                Some(source) if (0..limit).contains(&source) => number,
                _ => {
                    let message = format!("a lane's number must be a constant from -1 to {}", limit - 1);
                    return self.fail(self.loc(number), message);
                }
            });
        }
        Ok(self.intrinsic(Intrinsic::Vector(VectorBuiltin::Pick), &operands, result, loc))
    }

    /// `__builtin_shuffle`, whose operands are one or two sources and a mask.
    pub(super) fn shuffle_by_mask(&mut self, operands: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let ty = self.shuffled_type([operands[0], operands[operands.len() - 2]], loc)?;
        let mask = self.ty(operands[operands.len() - 1]);
        if !self.have_as_many_lanes(mask, ty)
            || self.types.size(mask) != self.types.size(ty)
            || self.types.is_float(self.element_type(mask))
        {
            return self
                .fail(loc, format!("{} cannot number the lanes of {}", self.spell(mask), self.spell(ty)));
        }
        Ok(self.intrinsic(Intrinsic::Vector(VectorBuiltin::Shuffle), operands, ty, loc))
    }

    /// `__builtin_convertvector`.
    pub fn convert_lanes(&mut self, vector: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let (vector, from) = (self.value(vector)?, self.ty(vector));
        if !self.have_as_many_lanes(from, ty) {
            return self.fail(
                loc,
                format!("cannot convert the lanes of {} to {}", self.spell(from), self.spell(ty)),
            );
        }
        Ok(self.intrinsic(Intrinsic::Vector(VectorBuiltin::Convert), &[vector], ty.unqualified(), loc))
    }

    fn have_as_many_lanes(&self, a: Ty, b: Ty) -> bool {
        let vectors = self.types.vector(a).zip(self.types.vector(b));
        vectors.is_some_and(|(a, b)| a.count() == b.count())
    }
}
