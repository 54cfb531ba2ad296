//! The string functions whose result is known for literals, where a constant is needed.

use super::{Checked, Checker};
use crate::source::Loc;
use crate::tree::{BinaryOp, ExprId};
use crate::types::Ty;

#[derive(Clone, Copy)]
pub enum StringFold {
    /// `strcmp` and `strncmp`.
    Compare,
    CompareBytes,
    Find,
}

impl Checker<'_, '_> {
    pub(super) fn fold_strings(
        &mut self,
        fold: StringFold,
        arguments: &[ExprId],
        loc: Loc,
    ) -> Checked<Option<ExprId>> {
        if let StringFold::Find = fold {
            return self.find_character(arguments[0], arguments[1], loc);
        }
        Ok(self.order_of_strings(fold, arguments).map(|order| self.literal(order, Ty::INT, loc)))
    }

    fn order_of_strings(&self, fold: StringFold, arguments: &[ExprId]) -> Option<i128> {
        let texts = [self.constant_string(arguments[0])?, self.constant_string(arguments[1])?];
        let limit = match arguments.get(2) {
            Some(&limit) => usize::try_from(self.constant(limit)?.min(u32::MAX.into())).ok()?,
            None => usize::MAX,
        };
        if matches!(fold, StringFold::CompareBytes) && texts.iter().any(|text| limit > text.len() + 1) {
            return None;
        }
        let [a, b] = texts.map(|text| &text[..limit.min(text.len())]);
        Some(a.cmp(b) as i128)
    }

    fn find_character(&mut self, string: ExprId, wanted: ExprId, loc: Loc) -> Checked<Option<ExprId>> {
        let Some((text, wanted)) = self.constant_string(string).zip(self.constant(wanted)) else {
            return Ok(None);
        };
        let position = text.iter().chain(&[0]).position(|&byte| byte == wanted as u8);
        let ty = self.types.pointer_to(Ty::CHAR);
        let Some(position) = position else { return Ok(Some(self.literal(0, ty, loc))) };
        let (start, distance) = (self.convert(string, ty), self.literal(position as i128, Ty::SIZE, loc));
        self.moved_pointer(BinaryOp::Add, start, distance, loc).map(Some)
    }
}
