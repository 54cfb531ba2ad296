//! Declarators and parameter lists.
//!
//! A declarator is read once, without backtracking, into a stack of derivations in the order in which they
//! apply to the base type.

use super::specifier::qualifier;
use super::{Parsed, Parser, spelled};
use crate::check::{Attributes, Brackets, Declarator, Derivation, Parameters, Specifiers, Storage};
use crate::preprocess::Since;
use crate::token::{Keyword, Kind};
use crate::tree::LocalId;
use crate::types::{Length, Qualifiers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

impl Parser<'_, '_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let (mut declarator, first) = (Declarator::new(specifiers, self.token.loc), self.derivations.len());
        let stars = self.stars;
        self.derive(&mut declarator, naming)?;
        if self.stars != stars && !specifiers.is_parameter {
            return self.check.fail(declarator.loc, "only a prototype can have the length '[*]'");
        }
        let precedes_body = self.at(Kind::LBrace);
        self.check.derive(
            &mut declarator,
            self.derivations.drain(first..),
            specifiers.is_parameter,
            precedes_body,
        )?;
        Ok(declarator)
    }

    fn derive(&mut self, declarator: &mut Declarator, naming: Naming) -> Parsed<()> {
        self.attributes(&mut declarator.attributes)?;
        while self.eat(Kind::Star) {
            let qualifiers = self.qualifiers(&mut declarator.attributes)?;
            self.derivations.push(Derivation::Pointer(qualifiers));
        }
        let inner = self.derivations.len();
        if self.at(Kind::Ident) && naming != Naming::Forbidden {
            let token = self.advance();
            (declarator.name, declarator.loc) = (Some(token.name), token.loc);
        } else if self.at(Kind::LParen) && (naming == Naming::Required || self.at_nested_declarator()) {
            self.advance();
            self.nested(|parser| parser.derive(declarator, naming))?;
            self.expect(Kind::RParen)?;
        } else if naming == Naming::Required {
            return Err(self.unexpected("a name to declare"));
        }
        // Suffixes apply from the last to the first, and before what the parentheses hold.
        self.derivations[inner..].reverse();
        loop {
            self.attributes(&mut declarator.attributes)?;
            let loc = self.token.loc;
            let suffix = match self.token.kind {
                Kind::LBracket => self.array_suffix()?,
                Kind::LParen => Derivation::Function(self.nested(Self::parameter_list)?, loc),
                _ => break,
            };
            self.derivations.push(suffix);
        }
        self.derivations[inner..].reverse();
        Ok(())
    }

    /// Tells `(*p)` from the parameter list of a function without a name.
    fn at_nested_declarator(&mut self) -> bool {
        let next = self.peek();
        match next.kind {
            Kind::RParen | Kind::Ellipsis => false,
            Kind::Keyword(Keyword::Attribute) => true,
            _ => !self.starts_specifiers(next),
        }
    }

    pub(super) fn qualifiers(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Kind::Keyword(keyword) = self.token.kind else { return Ok(qualifiers) };
            let Some(qualifier) = qualifier(keyword) else { return Ok(qualifiers) };
            qualifiers = qualifiers | qualifier;
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        let loc = self.advance().loc;
        let mut qualifiers = self.qualifiers(&mut Attributes::default())?;
        let is_static = self.eat_keyword(Keyword::Static);
        if is_static {
            qualifiers = qualifiers | self.qualifiers(&mut Attributes::default())?;
        }
        if self.previous_loc != loc {
            self.check.extension(loc, Since::C99, "qualifiers in brackets");
        }
        let length = if self.at(Kind::RBracket) && !is_static {
            Length::Unknown
        } else if self.at(Kind::Star) && self.peek().kind == Kind::RBracket {
            self.advance();
            self.stars += 1;
            self.check.unspecified_length(loc)
        } else {
            let count = self.assignment()?;
            self.check.array_length(count)?
        };
        self.expect(Kind::RBracket)?;
        Ok(Derivation::Array(length, Brackets { qualifiers, is_static }, loc))
    }

    fn parameter_list(&mut self) -> Parsed<Box<Parameters>> {
        self.advance();
        let mut parameters = Box::<Parameters>::default();
        if self.eat(Kind::RParen) {
            parameters.old_style = (self.check.year() < 2023).then(Vec::new);
            return Ok(parameters);
        }
        if self.at(Kind::Ident)
            && !self.starts_specifiers(self.token)
            && matches!(self.peek().kind, Kind::Comma | Kind::RParen)
        {
            let mut names = vec![spelled(self.advance())];
            while self.eat(Kind::Comma) {
                names.push(self.name()?);
            }
            self.expect(Kind::RParen)?;
            parameters.old_style = Some(names);
            return Ok(parameters);
        }
        self.check.open_scope();
        let (first_length, stars) = (self.check.length_mark(), self.stars);
        loop {
            if self.eat(Kind::Ellipsis) {
                parameters.variadic = true;
                break;
            }
            let specifiers = self.parameter_specifiers()?;
            if parameters.locals.is_empty()
                && self.check.types().is_void(specifiers.ty)
                && self.at(Kind::RParen)
            {
                if specifiers.ty != specifiers.ty.unqualified() {
                    self.check.error(specifiers.loc, "the 'void' of an empty list cannot be qualified");
                }
                break;
            }
            parameters.locals.push(self.parameter(&specifiers, Naming::Optional)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RParen)?;
        parameters.has_star = std::mem::replace(&mut self.stars, stars) != stars;
        self.check.close_parameters(&mut parameters, first_length);
        Ok(parameters)
    }

    pub(super) fn parameter_specifiers(&mut self) -> Parsed<Specifiers> {
        if !self.starts_specifiers(self.token) && !self.at_unknown_type() && !self.at_attributes() {
            return Err(self.unexpected("a parameter's type"));
        }
        let specifiers = self.specifiers(Attributes::default())?;
        if specifiers.has_storage_but(Storage::Register) {
            return self.check.fail(specifiers.loc, "the only storage class for a parameter is 'register'");
        }
        Ok(Specifiers { is_parameter: true, ..specifiers })
    }

    pub(super) fn parameter(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<LocalId> {
        let declarator = self.declarator(specifiers, naming)?;
        self.check.declare_parameter(specifiers.storage, &declarator)
    }
}
