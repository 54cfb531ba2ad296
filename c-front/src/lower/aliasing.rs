//! Which accesses C's types keep apart, as alias regions, and which `restrict` does, as alias scopes.
//!
//! Accesses of different kinds of scalar do not overlap, nor do members at different offsets in
//! their structs. This is more forgiving than the standard: signedness and what a pointer points to
//! do not count, and an access may overlap anything if it goes through a union or a cast, or if its
//! file asks for that anywhere, with `may_alias` or `optimize`.

use ir::{EXCLUSIVE, Inst, Op, Region, Type, Value, WHOLE_FUNCTION};

use super::{Lowerer, Operand};
use crate::tree::{BinaryOp, Body, ExprId, ExprKind, LocalId};
use crate::types::{Class, Qualifiers, Ty};

/// How many steps back from an access unions and casts are looked for.
const MAX_PATH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Byte = 1,
    Short,
    Int,
    Long,
    Pointer,
    Float,
    Double,
}

impl Lowerer<'_, '_> {
    pub(super) fn region(&self, lvalue: ExprId) -> Region {
        let ty = self.code[lvalue].ty;
        let is_strict = self.options.strict_aliasing && !self.pp.leniency.may_alias;
        match (self.scalar(ty), self.code[lvalue].kind) {
            (None, _) => Region::ANY,
            _ if ty.is(Qualifiers::CONST) && self.is_in_constant(lvalue) => Region::CONSTANT,
            _ if !is_strict || self.is_punned(lvalue) => Region::ANY,
            (Some(scalar), ExprKind::Member(_, field)) => match self.types.field(field) {
                field if field.bits.is_some() => Region::ANY,
                field => {
                    Region::part_of_family(scalar as u8, field.offset / self.types.size(ty).unwrap_or(1))
                }
            },
            (Some(Scalar::Byte), _) => Region::ANY,
            (Some(scalar), _) => Region::family(scalar as u8),
        }
    }

    fn scalar(&self, ty: Ty) -> Option<Scalar> {
        Some(match self.types.class(ty) {
            Class::Integer(_) if self.types.is_pointer(ty) => Scalar::Pointer,
            Class::Integer(integer) => match integer.bits {
                ..=8 => Scalar::Byte,
                16 => Scalar::Short,
                32 => Scalar::Int,
                64 => Scalar::Long,
                _ => return None,
            },
            Class::Float(Type::F32) => Scalar::Float,
            Class::Float(Type::F64) => Scalar::Double,
            _ => return None,
        })
    }

    /// Whether an object is plainly part of a `const` variable, which another file may define.
    fn is_in_constant(&self, mut expr: ExprId) -> bool {
        let mut is_object = true;
        for _ in 0..MAX_PATH {
            let ty = self.code[expr].ty;
            (expr, is_object) = match (self.code[expr].kind, is_object) {
                (_, true) if !ty.is(Qualifiers::CONST) || ty.is(Qualifiers::VOLATILE) => return false,
                (ExprKind::Global(_), true) => return true,
                (ExprKind::Member(outer, _), true) | (ExprKind::AddressOf(outer), false) => (outer, true),
                (ExprKind::Deref(pointer), true) | (ExprKind::Binary(BinaryOp::Add, pointer, _), false) => {
                    (pointer, false)
                }
                _ => return false,
            };
        }
        false
    }

    /// Whether the way to an object, through members and elements, passes a union or a cast.
    fn is_punned(&self, mut expr: ExprId) -> bool {
        let pointee = |expr: ExprId| self.types.pointee(self.code[expr].ty).map(Ty::unqualified);
        let mut is_object = true;
        for _ in 0..MAX_PATH {
            (expr, is_object) = match (self.code[expr].kind, is_object) {
                (ExprKind::Member(outer, _), true) => match self.types.record(self.code[outer].ty) {
                    Some(record) if !record.is_union => (outer, true),
                    _ => return true,
                },
                (ExprKind::Deref(pointer), true) => (pointer, false),
                (ExprKind::AddressOf(object), false) => (object, true),
                (ExprKind::Convert(inner), false) if pointee(inner) != pointee(expr) => return true,
                (
                    ExprKind::Convert(inner) | ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, inner, _),
                    false,
                ) => (inner, false),
                _ => return false,
            };
        }
        true
    }
}

/// `restrict`, which counts on parameters.
impl Lowerer<'_, '_> {
    pub(super) fn is_restricted(&self, parameter: LocalId) -> bool {
        let ty = self.unit[parameter].ty;
        ty.is(Qualifiers::RESTRICT) && self.types.is_pointer(ty)
    }

    pub(super) fn open_alias_scope(&mut self, body: &Body) -> Option<Value> {
        let is_restricted = |&(local, _): &(LocalId, Ty)| self.is_restricted(local);
        (self.options.restricts && body.parameters.iter().any(is_restricted)).then(|| {
            self.builder.func.attributes.has_scopes = true;
            self.builder.push(Inst::nullary(Op::Scope, self.pointer).with_aux(WHOLE_FUNCTION))
        })
    }

    /// Every pointer enters, so that it is known to be apart from the restricted ones even after inlining.
    pub(super) fn enter_alias_scope(
        &mut self,
        value: Operand,
        parameter: LocalId,
        scope: Option<Value>,
    ) -> Operand {
        let ty = self.unit[parameter].ty;
        let Some(scope) = scope.filter(|_| self.types.is_pointer(ty)) else { return value };
        let flags = if self.is_restricted(parameter) { EXCLUSIVE } else { 0 };
        Operand::Word(
            self.builder.push(Inst::binary(Op::Scoped, self.pointer, value.word(), scope).with_aux(flags)),
        )
    }
}
