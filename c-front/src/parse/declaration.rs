//! Declarations, at file scope and in blocks.

use super::declarator::Naming;
use super::{Parsed, Parser};
use crate::check::{Attributes, Declarator, Declared, Specifiers, Storage, Uninitialized};
use crate::preprocess::Since;
use crate::token::{Keyword, Kind, Name};
use crate::tree::LocalId;

impl Parser<'_, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        if self.at(Kind::Semicolon) {
            self.check.extension(self.token.loc, Since::Never, "a stray ';'");
        }
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        if self.eat(Kind::Semicolon) || self.at(Kind::Eof) {
            return Ok(());
        }
        if self.at(Kind::Keyword(Keyword::Asm)) {
            return self.file_scope_asm();
        }
        if !matches!(self.token.kind, Kind::Ident | Kind::Star | Kind::LParen) && !self.at_declaration() {
            return Err(self.unexpected("a declaration"));
        }
        self.declaration(attributes)
    }

    #[inline]
    pub(super) fn at_declaration(&self) -> bool {
        self.starts_specifiers(self.token) || self.keyword(self.token) == Some(Keyword::StaticAssert)
    }

    /// `attributes` are those that came before the specifiers.
    #[inline(never)]
    pub(super) fn declaration(&mut self, attributes: Attributes) -> Parsed<()> {
        if self.keyword(self.token) == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let first_length = self.check.length_mark();
        let specifiers = self.specifiers(attributes)?;
        if self.eat(Kind::Semicolon) {
            self.check.empty_declaration(&specifiers, first_length);
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let mut declarator = self.declarator(&specifiers, Naming::Required)?;
            let label = self.asm_label()?;
            self.attributes(&mut declarator.attributes)?;
            let declared = self.check.declared(&specifiers, &declarator, label, first_length)?;
            if is_first && specifiers.storage != Storage::Typedef && self.at_function_body(&declarator) {
                return self.function_definition(declared, *declarator.parameters.unwrap_or_default());
            }
            self.init_declarator(&specifiers, &declared)?;
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon();
            }
            is_first = false;
        }
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        let Some(parameters) = &declarator.parameters else { return false };
        let has_names = parameters.old_style.as_ref().is_some_and(|names| !names.is_empty());
        self.at(Kind::LBrace) || has_names && self.starts_specifiers(self.token)
    }

    fn asm_label(&mut self) -> Parsed<Option<Name>> {
        if !self.eat_keyword(Keyword::Asm) {
            return Ok(None);
        }
        self.expect(Kind::LParen)?;
        let (loc, text) = (self.token.loc, self.string_text()?);
        let label = self.check.asm_label(&text, loc)?;
        self.expect(Kind::RParen)?;
        Ok(Some(label))
    }

    fn init_declarator(&mut self, specifiers: &Specifiers, declared: &Declared) -> Parsed<()> {
        if specifiers.inferred {
            return self.inferred_variable(specifiers.storage, declared);
        }
        let equals = self.at(Kind::Eq).then_some(self.token.loc);
        let Some(variable) = self.check.declare(specifiers.storage, declared, equals)? else { return Ok(()) };
        self.advance();
        let local = match variable {
            Uninitialized::Static(id) => return self.static_initializer(id),
            Uninitialized::Automatic(local) => self.local_initializer(local).map(|()| local)?,
            Uninitialized::VariableArray(array, size) => {
                if !(self.eat(Kind::LBrace) && self.eat(Kind::RBrace)) {
                    return self
                        .check
                        .fail(declared.loc, "the only initializer for a variable-length array is '{}'");
                }
                self.check.clear_array(array, size, declared.loc).map(|()| array)?
            }
        };
        self.check.register_cleanup(local, declared.attributes.cleanup)
    }

    fn local_initializer(&mut self, local: LocalId) -> Parsed<()> {
        if !self.at(Kind::LBrace) && !self.check.types().is_array(self.check.local_type(local)) {
            let value = self.assignment()?;
            return self.check.initialize_local(local, value);
        }
        let steps = self.automatic_initializer(local)?;
        self.check.initialize_by_steps(local, steps);
        Ok(())
    }

    /// `__auto_type x = value`, and C23's `auto`.
    fn inferred_variable(&mut self, storage: Storage, declared: &Declared) -> Parsed<()> {
        self.check.check_inferable(storage, declared, self.at(Kind::Eq))?;
        self.advance();
        let value = self.assignment()?;
        self.check.define_inferred(storage, *declared, value)
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        self.check_keyword();
        let loc = self.advance().loc;
        self.expect(Kind::LParen)?;
        let holds = self.integer_constant()? != 0;
        if self.at(Kind::RParen) {
            self.check.extension(loc, Since::C23, "assertions without a message");
        }
        let reason = if self.eat(Kind::Comma) { format!(": {}", self.string_text()?) } else { String::new() };
        self.expect(Kind::RParen)?;
        if !holds {
            self.check.error(loc, format!("static assertion failed{reason}"));
        }
        self.expect_semicolon()
    }
}
