//! The builtins behind `<stdarg.h>`, and their forms for `ms_abi`, whose list is a plain `char *`.

use ir::Arch;

use super::{Checked, Checker};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{BinaryOp, ExprId, GlobalId, Intrinsic};
use crate::types::{MICROSOFT_WORD, Ty};

impl Checker<'_, '_> {
    fn is_microsoft_list(&self, list: ExprId) -> bool {
        self.types.target.arch() == Arch::X86_64 && self.types.pointee(self.ty(list)) == Some(Ty::CHAR)
    }

    /// The address of the structure that a `va_list` holds.
    fn va_list(&mut self, list: ExprId) -> Checked<ExprId> {
        let is_array = ir::abi::va_list(self.types.target).is_array;
        let list = if is_array { self.value(list)? } else { list };
        let (ty, loc) = (self.ty(list), self.loc(list));
        let structure = if is_array { self.types.pointee(ty) } else { Some(ty) };
        if structure.map(Ty::unqualified) != Some(self.va_list_tag) {
            return self.fail(loc, format!("expected a 'va_list', found {}", self.spell(ty)));
        }
        if is_array { Ok(list) } else { self.unseen_address_of(list, loc) }
    }

    /// The list itself, of either kind.
    fn list_object(&mut self, list: ExprId, loc: Loc) -> Checked<ExprId> {
        if self.is_microsoft_list(list) {
            Ok(list)
        } else {
            self.va_list(list).and_then(|it| self.dereference(it, loc))
        }
    }

    /// The function that is being read, which the builtin `name` needs to have variable arguments.
    pub(super) fn variadic_function(&mut self, name: Name, loc: Loc) -> Checked<GlobalId> {
        let is_variadic =
            |&id: &GlobalId| self.types.prototype(self.unit[id].ty).is_some_and(|it| it.variadic);
        self.flow.function.filter(is_variadic).ok_or_else(|| {
            let name = self.pp.names.text(name).replacen("__builtin_", "", 1);
            self.error(loc, format!("'{name}' is used in a function without '...'"))
        })
    }

    pub(super) fn va_start(&mut self, name: Name, list: ExprId, loc: Loc) -> Checked<ExprId> {
        let function = self.variadic_function(name, loc)?;
        if self.types.prototype(self.unit[function].ty).is_none_or(|prototype| !prototype.is_microsoft) {
            let list = self.va_list(list)?;
            return Ok(self.intrinsic(Intrinsic::VaStart, &[list], Ty::VOID, loc));
        }
        if !self.is_microsoft_list(list) {
            return self.fail(loc, "an 'ms_abi' function needs a '__builtin_ms_va_list'");
        }
        let words = self.intrinsic(Intrinsic::MicrosoftArguments, &[], Ty::VOID_POINTER, loc);
        self.assign(list, words, loc).map(|start| self.convert(start, Ty::VOID))
    }

    pub(super) fn va_end(&mut self, list: ExprId, loc: Loc) -> Checked<ExprId> {
        self.list_object(list, loc).map(|list| self.convert(list, Ty::VOID))
    }

    pub(super) fn va_copy(&mut self, to: ExprId, from: ExprId, loc: Loc) -> Checked<ExprId> {
        let (to, from) = (self.list_object(to, loc)?, self.list_object(from, loc)?);
        self.assign(to, from, loc).map(|copy| self.convert(copy, Ty::VOID))
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let address = if self.is_microsoft_list(list) { None } else { Some(self.va_list(list)?) };
        let ty = ty.unqualified();
        if self.types.size(ty).is_none() || self.types.is_array(ty) {
            return self.fail(loc, format!("'va_arg' cannot read {}", self.spell(ty)));
        }
        let passed = self.types.argument_type(ty);
        if passed != self.types.underlying(ty) {
            self.warn(loc, "varargs", format!("{} is passed as {}", self.spell(ty), self.spell(passed)));
        }
        let argument = match address {
            Some(list) => self.intrinsic(Intrinsic::VaArg, &[list], passed, loc),
            None => self.next_microsoft_argument(list, passed, loc)?,
        };
        Ok(self.convert(argument, ty))
    }

    fn next_microsoft_argument(&mut self, list: ExprId, ty: Ty, loc: Loc) -> Checked<ExprId> {
        let (step, pointer) = (self.literal(MICROSOFT_WORD.into(), Ty::INT, loc), self.types.pointer_to(ty));
        let mut address = self.update(BinaryOp::Add, list, step, true, loc)?;
        if !self.types.fills_microsoft_word(ty) {
            address = self.first_word(address, loc)?;
        }
        let address = self.convert(address, pointer);
        self.dereference(address, loc).map(|object| self.conversion(object, ty))
    }
}
