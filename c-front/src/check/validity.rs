//! C's constraints on declarations that the meaning of a valid program never depends on.

use super::{Attributes, Checked, Checker, Declared, Meaning, Storage};
use crate::source::Loc;
use crate::tree::Flags;
use crate::types::Ty;

impl Checker<'_, '_> {
    /// For a type that has just been given `restrict`.
    pub(super) fn check_restrict(&mut self, mut ty: Ty, loc: Loc) -> Checked<()> {
        while let Some((element, _)) = self.types.array(ty) {
            ty = element;
        }
        if self.types.pointee(ty).is_some_and(|pointee| !self.types.is_function(pointee)) {
            return Ok(());
        }
        self.fail(
            loc,
            format!("'restrict' applies to pointers to objects, not to {}", self.spell(ty.unqualified())),
        )
    }

    /// For `what`, which cannot have an `_Alignas`.
    #[inline]
    pub(super) fn forbid_alignas(&mut self, attributes: &Attributes, what: &str, loc: Loc) -> Checked<()> {
        if attributes.flags.has(Flags::ALIGNAS) {
            self.fail(loc, format!("{what} cannot have '_Alignas'"))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn check_storage(&mut self, storage: Storage, declared: &Declared) -> Checked<()> {
        let Declared { ty, loc, ref attributes, .. } = *declared;
        match (storage, self.types.is_function(ty)) {
            (Storage::Typedef, _) => self.forbid_alignas(attributes, "a typedef", loc),
            (Storage::Auto | Storage::Register, true) if self.scopes.depth() == 0 => {
                self.fail(loc, "a function cannot be 'auto' or 'register'")
            }
            (_, true) => self.forbid_alignas(attributes, "a function", loc),
            (Storage::Register, false) => self.forbid_alignas(attributes, "a 'register' variable", loc),
            _ if attributes.flags.has(Flags::ALIGNAS)
                && (1..self.types.align(ty)).contains(&attributes.align) =>
            {
                self.fail(loc, format!("'_Alignas' cannot lower the alignment of {}", self.spell(ty)))
            }
            _ => Ok(()),
        }
    }

    /// Follows the declaration in a `for`, which before C23 may declare only automatic variables.
    pub fn check_loop_variables(&mut self) {
        let mut bindings = self.scopes.innermost().iter().filter(|_| self.year() < 2023);
        if let Some(&other) =
            bindings.find(|it| matches!(it.meaning, Meaning::Global(_) | Meaning::Typedef(_)))
        {
            self.error(
                other.loc,
                format!(
                    "a 'for' can declare only automatic variables, which {} is not",
                    self.quote(other.name)
                ),
            );
        }
    }
}
