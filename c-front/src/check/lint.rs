//! The checks that must be asked for, by `-pedantic` or by name, and that are more than a line where they apply.

use super::Checker;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::tree::ExprId;
use crate::types::Ty;

impl Checker<'_, '_> {
    /// False if no warning at all has been asked for.
    #[inline]
    pub fn is_watchful(&self) -> bool {
        self.pp.is_watchful()
    }

    #[inline]
    pub fn is_excused(&self) -> bool {
        self.is_excused
    }

    #[inline]
    pub fn set_excused(&mut self, is_excused: bool) {
        self.is_excused = is_excused;
    }

    /// Notes a use of what ISO C has only `since` some year, for `-pedantic`.
    #[inline]
    pub fn extension(&mut self, loc: Loc, since: Since, feature: &str) {
        self.named_extension(loc, since, "pedantic", feature);
    }

    /// The same for a feature with a warning of its own.
    #[inline]
    pub fn named_extension(&mut self, loc: Loc, since: Since, name: &'static str, feature: &str) {
        if self.pp.is_watchful() && !self.is_excused {
            self.pp.extension(loc, since, name, feature);
        }
    }

    /// For arithmetic on a pointer to `ty`, and for its `sizeof`.
    #[inline]
    pub(super) fn check_measurable(&mut self, ty: Ty, loc: Loc) {
        if self.pp.is_watchful() && (self.types.is_void(ty) || self.types.is_function(ty)) {
            self.named_extension(loc, Since::Never, "pointer-arith", "sizes for 'void' and functions");
        }
    }

    /// Takes what two pointers point to, of which one is converted to the other.
    pub(super) fn check_kinds_of_pointer(&mut self, to: Ty, from: Ty, loc: Loc) {
        if self.types.is_function(to) != self.types.is_function(from) {
            self.extension(loc, Since::Never, "conversions between pointers to functions and to objects");
        }
    }

    /// For a cast that the program has written.
    pub(super) fn check_cast(&mut self, value: ExprId, to: Ty, loc: Loc) {
        let from = self.ty(value);
        let decayed = self.types.is_function(from).then_some(from);
        let resizes = self.types.size(from) != self.types.size(to) && self.constant(value).is_none();
        match (self.types.pointee(to), self.types.pointee(from).or(decayed)) {
            (Some(to), Some(from)) if !self.is_null(value) => self.check_kinds_of_pointer(to, from, loc),
            (Some(_), None) if resizes && self.types.is_integer(from) => self.lint(
                loc,
                "int-to-pointer-cast",
                "this cast makes a pointer from an integer of another size",
            ),
            (None, Some(_)) if resizes && self.types.is_integer(to) && self.types.plain(to) != Ty::BOOL => {
                self.lint(
                    loc,
                    "pointer-to-int-cast",
                    "this cast puts a pointer in an integer of another size",
                )
            }
            _ => {}
        }
    }
}
