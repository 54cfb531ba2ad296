//! Refuses a vector of 32 bytes where the ABI has it in a `ymm` register and the function has none, as with AVX alone.

use ir::Extensions;

use crate::lower::Lowerer;
use crate::source::Loc;
use crate::tree::{Body, ExprId, GlobalId};
use crate::types::Ty;

impl Lowerer<'_, '_> {
    /// All that the function may use.
    pub(in crate::lower) fn extensions(&self, function: GlobalId) -> Extensions {
        self.options.level_extensions | self.options.extensions.for_function(self.unit[function].extensions)
    }

    fn has_only_avx(&self) -> bool {
        self.options.wide_vectors
            && !self.function.has_wide_vectors
            && self.extensions(self.function.id).has_avx()
    }

    fn refuse_wide_among(&mut self, types: Vec<Ty>, loc: Loc) {
        let is_wide = |ty: Ty| {
            self.types.size(ty) == Some(32)
                && self.shape(ty, true).as_result() != self.shape(ty, false).as_result()
        };
        if types.into_iter().any(is_wide) {
            self.error(loc, "a vector of 32 bytes needs AVX2 here; without it only static functions can pass one to each other");
        }
    }

    pub(in crate::lower) fn check_own_vectors(&mut self, body: &Body) {
        if self.has_only_avx() && !self.is_private(self.function.id) {
            let types = body.parameters.iter().map(|it| it.1).chain([self.own_prototype().result]);
            self.refuse_wide_among(types.collect(), self.unit[self.function.id].loc);
        }
    }

    pub(in crate::lower) fn check_passed_vectors(
        &mut self,
        callee: ExprId,
        direct: Option<GlobalId>,
        arguments: &[ExprId],
        result: Ty,
    ) {
        let expects_wide =
            !self.function.has_wide_vectors && direct.is_some_and(|id| self.has_wide_vectors(id));
        if expects_wide || self.has_only_avx() && !direct.is_some_and(|id| self.is_private(id)) {
            let types = arguments.iter().map(|&it| self.code[it].ty).chain([result]);
            self.refuse_wide_among(types.collect(), self.code[callee].loc);
        }
    }
}
