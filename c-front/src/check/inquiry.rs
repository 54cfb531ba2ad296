//! The builtins that ask about the source, a type or a value.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Intrinsic};
use crate::types::{Class, Kind, Ty};

impl Checker<'_, '_> {
    /// `__builtin_constant_p`. What inlining could yet make constant is left to the optimizer.
    pub(super) fn is_constant(&mut self, value: ExprId, loc: Loc) -> ExprId {
        let is_string = matches!(self.kind(value), ExprKind::AddressOf(object) if matches!(self.kind(object), ExprKind::String(_)));
        let parts = self.written_parts(value).unwrap_or([value; 2]);
        let is_character =
            matches!(self.kind(value), ExprKind::Deref(pointer) if self.constant_string(pointer).is_some());
        let is_constant =
            is_string || is_character || parts.iter().all(|&part| self.constant(part).is_some());
        let can_wait = self.options.optimizes && self.flow.function.is_some() && !self.wants_constant();
        let is_word = matches!(self.types.class(self.ty(value)), Class::Integer(_) | Class::Float(_))
            && self.types.size(self.ty(value)) <= Some(8);
        if !is_constant && can_wait && is_word && self.is_inert(value) {
            return self.intrinsic(Intrinsic::IsConstant, &[value], Ty::INT, loc);
        }
        self.literal(is_constant.into(), Ty::INT, loc)
    }

    /// `__builtin_classify_type`, with gcc's numbers.
    pub(super) fn type_class(&mut self, value: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(value);
        let number = match self.types.kind(ty) {
            Kind::Void => 0,
            Kind::Integer | Kind::Enum(_) => 1,
            Kind::Pointer(_) | Kind::NullPointer | Kind::Array(..) | Kind::Function(_) => 5,
            Kind::Float => 8,
            Kind::Complex(_) => 9,
            Kind::Record(_) => 12 + i128::from(self.types.record(ty).is_some_and(|record| record.is_union)),
            Kind::BitInt(_) => 18,
            Kind::Vector(_) => 19,
        };
        self.literal(number, Ty::INT, loc)
    }

    /// `__builtin_LINE`, or else `__builtin_FILE`.
    pub(super) fn source_position(&mut self, wants_line: bool, loc: Loc) -> Checked<ExprId> {
        let (line, path) = self.pp.sources.position(loc).map_or((0, ""), |at| (at.line, at.path));
        if wants_line {
            return Ok(self.literal(line.into(), Ty::INT, loc));
        }
        let path = self.pp.options().macro_prefixes.apply(path);
        self.constant_text(path.as_bytes(), loc).and_then(|text| self.value(text))
    }
}
