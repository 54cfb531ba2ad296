//! Errors and warnings, and the spelling of names and types in them.

use super::Checker;
use crate::source::Loc;
use crate::token::Name;
use crate::types::Ty;

/// How deep statements, expressions, declarators and initializers may nest, all counted together.
pub const MAX_NESTING: u32 = 1024;

/// An error has been reported.
pub struct Failed;

pub type Checked<T> = Result<T, Failed>;

impl Checker<'_, '_> {
    #[cold]
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) -> Failed {
        self.pp.diagnostics.error(loc, message);
        Failed
    }

    #[cold]
    pub fn fail<T>(&mut self, loc: Loc, message: impl Into<String>) -> Checked<T> {
        Err(self.error(loc, message))
    }

    /// An error after which nothing more is read.
    #[cold]
    pub fn fatal(&mut self, loc: Loc, message: String) -> Failed {
        self.pp.diagnostics.fatal(loc, message);
        Failed
    }

    #[cold]
    pub fn too_deep(&mut self, loc: Loc) -> Failed {
        self.fatal(loc, format!("nesting is deeper than the limit of {MAX_NESTING}"))
    }

    /// An error about something that `earlier` has already declared.
    #[cold]
    pub(super) fn conflict(&mut self, loc: Loc, message: String, earlier: Loc) -> Failed {
        self.error(loc, message);
        self.pp.diagnostics.note(earlier, "the earlier one is here");
        Failed
    }

    #[cold]
    pub fn warn(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.pp.diagnostics.warning(loc, name, message);
    }

    /// A warning about a value, which would be noise in code that a constant condition has turned off.
    #[cold]
    pub(super) fn warn_if_reached(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        if self.flow.reachable {
            self.warn(loc, name, message);
        }
    }

    /// A warning that is off by default.
    #[cold]
    pub(super) fn lint(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.pp.lint(loc, name, message);
    }

    /// The name in quotes.
    pub fn quote(&self, name: Name) -> String {
        format!("'{}'", self.pp.names.text(name))
    }

    /// The type in quotes.
    pub(super) fn spell(&self, ty: Ty) -> String {
        format!("'{}'", self.types.spell(ty, &self.pp.names))
    }
}
