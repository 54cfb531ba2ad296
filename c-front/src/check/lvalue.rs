//! Objects and their addresses: `*`, `&`, members, subscripts, sizes and assignment.

use super::convert::Context;
use super::{Checked, Checker};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Flags};
use crate::types::{FieldId, Length, Qualifiers, Ty};

impl Checker<'_, '_> {
    #[inline]
    pub(super) fn is_lvalue(&self, mut expr: ExprId) -> bool {
        while let ExprKind::Member(record, _) = self.kind(expr) {
            expr = record;
        }
        use ExprKind::{Deref, Global, Literal, Local, String};
        matches!(self.kind(expr), Local(_) | Global(_) | Deref(_) | Literal(..) | String(_))
    }

    #[inline]
    pub fn dereference(&mut self, expr: ExprId, loc: Loc) -> Checked<ExprId> {
        let pointer = self.value(expr)?;
        match self.types.pointee(self.ty(pointer)) {
            Some(pointee) => Ok(self.node(ExprKind::Deref(pointer), pointee, loc)),
            None => self.fail(loc, format!("{} is not a pointer", self.spell(self.ty(pointer)))),
        }
    }

    /// The record that `->` looks into.
    pub fn arrow(&mut self, expr: ExprId, loc: Loc) -> Checked<ExprId> {
        if self.types.record(self.ty(expr)).is_some() {
            return self.fail(loc, format!("{} is not a pointer: use '.'", self.spell(self.ty(expr))));
        }
        self.dereference(expr, loc)
    }

    pub fn address_of(&mut self, expr: ExprId, loc: Loc) -> Checked<ExprId> {
        match self.kind(self.outermost(expr)) {
            ExprKind::Local(local) if self.unit[local].is_register && self.is_lvalue(expr) => {
                self.fail(loc, "cannot take the address of a 'register' variable")
            }
            _ => self.unseen_address_of(expr, loc),
        }
    }

    /// An address that the program does not get to see, and so may be that of a `register` variable.
    pub(super) fn unseen_address_of(&mut self, expr: ExprId, loc: Loc) -> Checked<ExprId> {
        let Expr { kind, ty, .. } = self.code[expr];
        let obstacle = match kind {
            _ if !self.is_lvalue(expr) => "a value that is not an object",
            ExprKind::Member(..) if self.bit_field(expr).is_some() => "a bit-field",
            _ => return Ok(self.address(expr, ty, loc)),
        };
        self.fail(loc, format!("cannot take the address of {obstacle}"))
    }

    /// The address of `object`, as a pointer to `pointee`.
    pub(super) fn address(&mut self, object: ExprId, pointee: Ty, loc: Loc) -> ExprId {
        let ty = self.types.pointer_to(pointee);
        let (mut base, mut offset) = (object, 0);
        while let ExprKind::Member(record, field) = self.kind(base) {
            (base, offset) = (record, offset + i128::from(self.types.field(field).offset));
        }
        match self.kind(base) {
            ExprKind::Local(local) | ExprKind::Literal(local, _) => self.unit[local].address_taken = true,
            ExprKind::Global(global) => self.unit[global].flags |= Flags::ADDRESS_TAKEN,
            // This is how `offsetof` is often written.
            ExprKind::Deref(pointer) if let Some(address) = self.constant(pointer) => {
                return self.literal(address + offset, ty, loc);
            }
            _ => {}
        }
        self.node(ExprKind::AddressOf(object), ty, loc)
    }

    /// The field of `ty` that has the name, or the anonymous member that holds it.
    #[inline]
    pub(super) fn find_member(&mut self, ty: Ty, name: Name, loc: Loc) -> Checked<FieldId> {
        match self.types.member(ty, name) {
            Some(field) => Ok(field),
            None => self.no_such_member(ty.unqualified(), name, loc),
        }
    }

    #[cold]
    fn no_such_member(&mut self, ty: Ty, name: Name, loc: Loc) -> Checked<FieldId> {
        let reason = if self.types.pointee(ty).is_some_and(|pointee| self.types.record(pointee).is_some()) {
            ": it is a pointer, so use '->'"
        } else if self.types.record(ty).is_none() {
            ": it is not a struct or union"
        } else if self.types.size(ty).is_none() {
            ": it is incomplete"
        } else {
            ""
        };
        self.fail(loc, format!("{} has no member {}{reason}", self.spell(ty), self.quote(name)))
    }

    pub fn member(&mut self, mut expr: ExprId, name: Name, loc: Loc) -> Checked<ExprId> {
        loop {
            let outer = self.ty(expr);
            let id = self.find_member(outer, name, loc)?;
            expr = self.node(ExprKind::Member(expr, id), self.types.member_type(outer, id), loc);
            if self.types.field(id).name.is_some() {
                return Ok(expr);
            }
        }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, loc: Loc) -> Checked<ExprId> {
        if self.types.is_vector(self.ty(base)) {
            return self.lane(base, index, loc);
        }
        let (mut base, mut index) = (self.value(base)?, self.value(index)?);
        if self.types.pointee(self.ty(base)).is_none() {
            if self.types.pointee(self.ty(index)).is_none() {
                return self.fail(loc, format!("{} is not an array or a pointer", self.spell(self.ty(base))));
            }
            (base, index) = (index, base);
        }
        let index = self.integer_value(index, "an index")?;
        let address = self.moved_pointer(BinaryOp::Add, base, index, loc)?;
        self.dereference(address, loc)
    }

    /// `sizeof`, which as in gcc is one for `void` and for functions.
    pub(super) fn size_of(&mut self, ty: Ty, loc: Loc) -> Checked<ExprId> {
        if let Some(size) = self.types.size(ty) {
            return Ok(self.literal(size.into(), Ty::SIZE, loc));
        }
        if self.types.is_void(ty) || self.types.is_function(ty) {
            return Ok(self.literal(1, Ty::SIZE, loc));
        }
        let (mut element, mut lengths) = (ty, Vec::new());
        while let (None, Some((inner, length))) = (self.types.size(element), self.types.array(element)) {
            lengths.push(match length {
                Length::Fixed(count) => self.literal(count.into(), Ty::SIZE, loc),
                Length::Variable(local) => self.node(ExprKind::Local(local), Ty::SIZE, loc),
                Length::Unknown => break,
            });
            element = inner;
        }
        let Some(element_size) = self.types.size(element) else {
            return self
                .fail(loc, format!("the size of the incomplete type {} is not known", self.spell(ty)));
        };
        let size = self.literal(element_size.into(), Ty::SIZE, loc);
        Ok(lengths
            .into_iter()
            .fold(size, |size, length| self.fold(BinaryOp::Mul, size, length, Ty::SIZE, loc)))
    }

    #[inline]
    pub(super) fn check_modifiable(&mut self, target: ExprId) -> Checked<()> {
        let Expr { ty, loc, .. } = self.code[target];
        let obstacle = if !self.is_lvalue(target) {
            "a value that is not an object"
        } else if ty.is(Qualifiers::CONST) {
            "a read-only object"
        } else if self.types.is_indivisible(ty) || self.types.is_vector(ty) {
            return Ok(());
        } else {
            match self.types.record(ty) {
                Some(record) if record.has_const_member => "an object with a read-only member",
                Some(_) if self.types.size(ty).is_some() => return Ok(()),
                _ => "an object",
            }
        };
        self.fail(loc, format!("cannot assign to {obstacle}, of type {}", self.spell(ty)))
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId, loc: Loc) -> Checked<ExprId> {
        self.check_modifiable(target)?;
        let ty = self.ty(target).unqualified();
        let value = self.convert_for(Context::Assignment, value, ty)?;
        Ok(self.node(ExprKind::Assign(target, value), ty, loc))
    }

    /// `++` and `--`.
    pub fn step(&mut self, op: BinaryOp, target: ExprId, gives_old: bool, loc: Loc) -> Checked<ExprId> {
        let one = self.literal(1, Ty::INT, loc);
        self.update(op, target, one, gives_old, loc)
    }

    /// `target op= operand`
    pub fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        gives_old: bool,
        loc: Loc,
    ) -> Checked<ExprId> {
        self.check_modifiable(target)?;
        let (ty, operand) = (self.ty(target).unqualified(), self.value(operand)?);
        let moves = matches!(op, BinaryOp::Add | BinaryOp::Sub) && self.types.is_integer(self.ty(operand));
        let operand = match self.types.pointee(ty) {
            Some(pointee) if moves => {
                let bytes = self.scaled(operand, pointee, loc)?;
                self.coerce(bytes, Ty::SIZE)
            }
            _ if self.types.is_vector(ty) => {
                self.vector_operation_type(op, [target, operand], loc)?;
                self.vector_operand(operand, ty)
            }
            _ if self.types.is_complex(ty) || self.types.is_complex(self.ty(operand)) => {
                return self.update_complex(op, target, operand, gives_old, loc);
            }
            _ => {
                let common = self.operation_type(op, target, operand, loc)?;
                self.coerce(operand, self.types.evaluated(common))
            }
        };
        Ok(self.node(ExprKind::Update { op, gives_old, target, operand }, ty, loc))
    }
}
