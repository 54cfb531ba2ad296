//! Function definitions, with a prototype or in the old style.

use rustc_hash::FxHashSet;

use super::declarator::Naming;
use super::{Parsed, Parser};
use crate::check::{Declared, Parameters, Spelled};
use crate::token::Kind;
use crate::tree::{Body, GlobalId};

impl Parser<'_, '_> {
    pub(super) fn function_definition(&mut self, declared: Declared, parameters: Parameters) -> Parsed<()> {
        let first_length = self.check.length_mark();
        let id = self.check.open_function(declared, &parameters)?;
        let body = self.function_body(id, &parameters, first_length);
        self.check.close_function(id, body)
    }

    fn function_body(&mut self, id: GlobalId, parameters: &Parameters, first_length: usize) -> Parsed<Body> {
        if let Some(names) = &parameters.old_style {
            self.old_style_declarations(names)?;
        }
        let body = self.check.open_body(id, parameters, first_length, self.token.loc)?;
        self.expect(Kind::LBrace)?;
        self.block_items()?;
        Ok(self.check.close_body(id, body, self.previous_loc))
    }

    /// Reads what stands between `f(a, b)` and the body.
    fn old_style_declarations(&mut self, names: &[Spelled]) -> Parsed<()> {
        let listed: FxHashSet<_> = names.iter().map(|parameter| parameter.name).collect();
        while !self.at(Kind::LBrace) {
            let specifiers = self.parameter_specifiers()?;
            loop {
                let local = self.parameter(&specifiers, Naming::Required)?;
                self.check.check_listed(local, &listed);
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect_semicolon()?;
        }
        Ok(())
    }
}
