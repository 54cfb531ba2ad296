//! Function calls and their arguments.

use super::convert::Context;
use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Flags};
use crate::types::{Prototype, Ty};

impl Checker<'_, '_> {
    pub(super) fn callee_flags(&self, callee: ExprId) -> Flags {
        if let ExprKind::Global(id) = self.kind(callee) { self.unit[id].flags } else { Flags::NONE }
    }

    pub(super) fn call_with(&mut self, callee: ExprId, arguments: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let first = self.operands.len();
        self.operands.extend_from_slice(arguments);
        self.call(callee, first, loc)
    }

    /// The arguments are on the operand stack, from `first` on.
    pub fn call(&mut self, callee: ExprId, first: usize, loc: Loc) -> Checked<ExprId> {
        let direct = match self.kind(callee) {
            ExprKind::Global(id) if self.types.is_function(self.ty(callee)) => Some(id),
            _ => None,
        };
        let callee = if direct.is_some() { callee } else { self.value(callee)? };
        let ty = self.ty(callee);
        let Some(prototype) = self.types.prototype(self.types.pointee(ty).unwrap_or(ty)) else {
            return self.fail(loc, format!("a value of type {} cannot be called", self.spell(ty)));
        };
        if !self.types.is_void(prototype.result) && self.types.size(prototype.result).is_none() {
            return self.fail(
                loc,
                format!("this call returns the incomplete type {}", self.spell(prototype.result)),
            );
        }
        self.convert_arguments(prototype, first, loc)?;
        if let Some(id) = direct {
            self.flow.calls_setjmp |= self.unit[id].flags.has(Flags::RETURNS_TWICE);
            if let Some(format) = self.known[id.index()].format {
                self.check_format(format, first);
            }
            if self.unit[id].flags.has(Flags::MEASURES) {
                (first..self.operands.len()).for_each(|index| self.mark_bounds(self.operands[index]));
            }
            if let Some(shortcut) = self.known[id.index()].shortcut
                && let Some(expr) = self.shortcut(shortcut, Some(callee), first, loc)?
            {
                return Ok(expr);
            }
        }
        let arguments = self.take_operands(first);
        Ok(self.node(ExprKind::Call(callee, arguments), prototype.result, loc))
    }

    pub(super) fn convert_arguments(&mut self, prototype: Prototype, first: usize, loc: Loc) -> Checked<()> {
        let (given, named) = (self.operands.len() - first, self.types.parameters(prototype).len());
        if given < named || given > named && !prototype.variadic && !prototype.unspecified {
            let (amount, least) = if given < named { ("few", prototype.variadic) } else { ("many", false) };
            let least = if least { "at least " } else { "" };
            return self.fail(loc, format!("too {amount} arguments: expected {least}{named}, found {given}"));
        }
        for index in 0..given {
            let value = self.value(self.operands[first + index])?;
            self.operands[first + index] = match self.types.parameters(prototype).get(index) {
                Some(&ty) => self.named_argument(index, value, ty)?,
                None if self.types.is_void(self.ty(value)) => {
                    return self.fail(self.loc(value), "an argument cannot have the type 'void'");
                }
                None => self.convert(value, self.types.argument_type(self.promoted_type(value))),
            };
        }
        Ok(())
    }

    #[inline]
    fn named_argument(&mut self, index: usize, value: ExprId, ty: Ty) -> Checked<ExprId> {
        if self.types.record(ty).is_some_and(|record| record.transparent)
            && self.types.is_scalar(self.ty(value))
        {
            let members = self.types.fields(ty).map(|field| self.types.field(field).ty);
            let exact =
                members.clone().find(|&member| self.types.compatible_unqualified(member, self.ty(value)));
            let as_pointer = self.types.is_pointer(self.ty(value)) || self.is_null(value);
            let member =
                exact.or_else(|| members.clone().find(|&member| as_pointer && self.types.is_pointer(member)));
            if let Some(member) = member {
                let value = self.coerce(value, member);
                return Ok(self.union_holding(value, ty));
            }
        }
        self.convert_for(Context::Argument(index), value, ty)
    }
}
