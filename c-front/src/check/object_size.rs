//! `__builtin_object_size`, and what callers tell the functions that use it.
//!
//! The optimizer answers it after inlining. The IR knows only whole objects, so an argument that plainly points
//! into a member, or into an array of another file, is marked with that size here.

use ir::{AT_LEAST, AT_RUN_TIME, OF_MEMBER};

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{BinaryOp, ExprId, ExprKind, Flags, Intrinsic};
use crate::types::{Length, Qualifiers, Ty};

/// How far an operand is looked into.
const MAX_DEPTH: usize = 16;

impl Checker<'_, '_> {
    pub(super) fn object_size(
        &mut self,
        pointer: ExprId,
        kind: ExprId,
        is_dynamic: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        let Some(kind @ 0..=3) = self.constant(kind) else {
            return self.fail(loc, "the kind of an object's size must be a constant from 0 to 3");
        };
        let mode = kind as u16 | if is_dynamic { AT_RUN_TIME } else { 0 };
        let any_pointer = self.types.pointer_to(Ty::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE));
        let pointer = self.convert_for_initializer(pointer, any_pointer)?;
        if let Some(size) = self.evident_size(pointer, mode) {
            return Ok(self.literal(size.into(), Ty::SIZE, loc));
        }
        // The operand is never evaluated, so one that could tell is not looked at.
        let function = self.flow.function.filter(|_| !self.in_static_initializer && self.is_inert(pointer));
        let Some(function) = function else {
            return Ok(self.literal(if mode & AT_LEAST == 0 { -1 } else { 0 }, Ty::SIZE, loc));
        };
        self.unit[function].flags |= Flags::MEASURES;
        self.unit.measures_objects = true;
        self.mark_bounds(pointer);
        Ok(self.intrinsic(Intrinsic::ObjectSize(mode as u8), &[pointer], Ty::SIZE, loc))
    }

    /// The answer for the plain address of a variable, or of a member if that is what is asked for.
    fn evident_size(&self, mut pointer: ExprId, mode: u16) -> Option<u64> {
        while let ExprKind::Convert(inner) = self.kind(pointer) {
            pointer = inner;
        }
        let ExprKind::AddressOf(object) = self.kind(pointer) else { return None };
        match self.kind(object) {
            ExprKind::Local(_) | ExprKind::String(_) => self.types.size(self.ty(object)),
            _ => self.declared_bound(object).filter(|&(_, flags)| flags & !mode == 0).map(|(size, _)| size),
        }
    }

    /// Whether evaluating it has no effect and cannot fault.
    pub(super) fn is_inert(&self, expr: ExprId) -> bool {
        self.is_inert_within(expr, MAX_DEPTH)
    }

    fn is_inert_within(&self, expr: ExprId, depth: usize) -> bool {
        let inert = |expr| depth > 0 && self.is_inert_within(expr, depth - 1);
        match self.kind(expr) {
            _ if self.ty(expr).is(Qualifiers::VOLATILE) => false,
            ExprKind::Constant(_) | ExprKind::String(_) | ExprKind::Local(_) | ExprKind::Global(_) => true,
            ExprKind::Convert(inner)
            | ExprKind::Negate(inner)
            | ExprKind::Not(inner)
            | ExprKind::Member(inner, _) => inert(inner),
            ExprKind::AddressOf(object) => match self.kind(self.outermost(object)) {
                ExprKind::Deref(pointer) => inert(pointer),
                _ => inert(self.outermost(object)),
            },
            ExprKind::Binary(op, a, b) => {
                !matches!(op, BinaryOp::Div | BinaryOp::Rem) && inert(a) && inert(b)
            }
            ExprKind::Logical { operands, .. } => {
                self.unit.operands[operands.range()].iter().all(|&it| inert(it))
            }
            ExprKind::Conditional(a, b, c) => inert(a) && inert(b) && inert(c),
            _ => false,
        }
    }

    /// The object of which this is a member, at any depth, or else itself.
    pub(super) fn outermost(&self, mut object: ExprId) -> ExprId {
        while let ExprKind::Member(record, _) = self.kind(object) {
            object = record;
        }
        object
    }

    /// Wraps the address from which `pointer` is computed in a `Bounded`, if its type tells more than the IR will.
    pub(super) fn mark_bounds(&mut self, mut pointer: ExprId) {
        for _ in 0..MAX_DEPTH {
            pointer = match self.kind(pointer) {
                _ if !self.types.is_pointer(self.ty(pointer)) => return,
                ExprKind::Convert(inner) | ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, inner, _) => inner,
                ExprKind::AddressOf(object) if let ExprKind::Deref(inner) = self.kind(object) => inner,
                ExprKind::AddressOf(object) => return self.mark_address(pointer, object),
                _ => return,
            };
        }
    }

    fn mark_address(&mut self, address: ExprId, object: ExprId) {
        let Some((size, flags)) = self.declared_bound(object) else { return };
        let (ty, loc) = (self.ty(address), self.loc(address));
        let operands = [self.node(self.kind(address), ty, loc), self.literal(size.into(), Ty::SIZE, loc)];
        let bounded = self.intrinsic(Intrinsic::Bounded(flags as u8), &operands, ty, loc);
        self.code[address] = self.code[bounded];
    }

    /// The size of a member or a global array, with the flags for `Bounded`, if a program must keep to it.
    fn declared_bound(&self, object: ExprId) -> Option<(u64, u16)> {
        let size = self.types.size(self.ty(object)).filter(|&size| size > 0)?;
        match self.kind(object) {
            ExprKind::Global(_) if self.types.is_array(self.ty(object)) => Some((size, 0)),
            ExprKind::Member(record, _) => {
                let is_in_union = self.types.record(self.ty(record)).is_none_or(|record| record.is_union);
                (!is_in_union && !self.may_be_flexible(object)).then_some((size, OF_MEMBER))
            }
            _ => None,
        }
    }

    /// Whether a member ends its outermost struct, and could be meant to go on behind it.
    fn may_be_flexible(&self, mut member: ExprId) -> bool {
        let is_candidate = match (self.types.array(self.ty(member)), self.options.flexible_array_level) {
            (Some((_, Length::Fixed(1))), level) => level <= 1,
            (Some(_), level) => level == 0,
            (None, _) => self.types.record(self.ty(member)).is_some(),
        };
        while let ExprKind::Member(record, field) = self.kind(member) {
            let is_union = self.types.record(self.ty(record)).is_some_and(|record| record.is_union);
            if !is_union && self.types.fields(self.ty(record)).last() != Some(field) {
                return false;
            }
            member = record;
        }
        is_candidate && !matches!(self.kind(member), ExprKind::Local(_))
    }
}
