//! String literals, of which adjacent ones are joined.

use super::{Parsed, Parser, spelled};
use crate::token::{Kind, Name};
use crate::tree::ExprId;

impl Parser<'_, '_> {
    fn string_pieces(&mut self) -> Parsed<()> {
        self.string_pieces.clear();
        while self.at(Kind::String) || self.string_pieces.is_empty() {
            let piece = self.expect(Kind::String)?;
            self.string_pieces.push(spelled(piece));
        }
        Ok(())
    }

    pub(super) fn string(&mut self) -> Parsed<ExprId> {
        self.string_pieces()?;
        self.check.string(&self.string_pieces)
    }

    /// Reads a string that is meant for the compiler, not for the program.
    pub(super) fn string_text(&mut self) -> Parsed<String> {
        self.string_pieces()?;
        self.check.string_text(&self.string_pieces)
    }

    pub(super) fn string_as_name(&mut self) -> Parsed<Name> {
        let text = self.string_text()?;
        Ok(self.check.preprocessor().names.intern(&text))
    }
}
