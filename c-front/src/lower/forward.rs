//! `__builtin_va_arg_pack`: a function that passes its variable arguments on.
//!
//! Each list of their types gets a private copy of the function, in which they are ordinary parameters.

use ir::{Sym, Type};

use super::{Lowerer, Operand};
use crate::tree::{ExprId, ExprKind, GlobalId, Intrinsic};
use crate::types::Ty;

impl Lowerer<'_, '_> {
    /// Splits `__builtin_va_arg_pack()` off a call's arguments, and gives those that it stands for.
    #[inline]
    pub(super) fn split_forwarded<'e>(&self, arguments: &'e [ExprId]) -> (&'e [ExprId], Vec<(Operand, Ty)>) {
        match (arguments, &self.function.forwarded) {
            ([written @ .., last], Some(forwarded))
                if matches!(self.code[*last].kind, ExprKind::Intrinsic(Intrinsic::ForwardedArguments, _)) =>
            {
                (written, forwarded.clone())
            }
            _ => (arguments, Vec::new()),
        }
    }

    /// The copy of a function for a call with arguments of these types behind the named ones.
    pub(super) fn forwarding_copy(&mut self, id: GlobalId, types: Vec<Ty>) -> Sym {
        let sym = self.inline_copy(id, types.clone());
        self.forwarded_types.insert(sym, types);
        sym
    }

    /// Either builtin as a value, which only the count has.
    pub(super) fn forwarded_count(&mut self, is_count: bool) -> Operand {
        let count = self.function.forwarded.as_ref().filter(|_| is_count).map(Vec::len);
        if count.is_none() {
            let message = "variable arguments can be passed on only as the last of a call's, by a function that is only called directly";
            self.error(self.unit[self.function.id].loc, message);
        }
        Operand::Word(self.builder.constant(Type::I32, count.unwrap_or(0) as u64))
    }
}
