//! Declarators and parameter lists.
//!
//! A declarator is read once, without backtracking, into a stack of derivations in the order in which they
//! apply to the base type.

use super::specifier::{Specifiers, Storage, qualifier};
use super::{Attributes, Parsed, Parser};
use crate::check::{Binding, Meaning};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name, Token};
use crate::tree::{ExprId, ExprKind, LocalId};
use crate::types::{Length, Qualifiers, Ty};

/// The most [parts](crate::types::Types::parts) that a type may have. Typedefs can double them at each step.
const MAX_TYPE_PARTS: u32 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

pub enum Derivation {
    Pointer(Qualifiers),
    /// The qualifiers are those of a parameter's `[const]`.
    Array(Length, Qualifiers, Loc),
    Function(Box<Parameters>, Loc),
}

/// A parameter list, with all that a definition needs to enter its scope again.
#[derive(Default)]
pub struct Parameters {
    pub locals: Vec<LocalId>,
    pub variadic: bool,
    /// The names of an old-style list, or none at all for `()`.
    pub old_style: Option<Vec<Token>>,
    pub bindings: Vec<Binding>,
    pub lengths: Vec<ExprId>,
}

pub struct Declarator {
    pub name: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    /// Those of the specifiers too.
    pub attributes: Attributes,
    /// If the declarator itself makes a function.
    pub parameters: Option<Box<Parameters>>,
    array_qualifiers: Qualifiers,
}

impl Parser<'_, '_> {
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator {
            name: None,
            loc: self.token.loc,
            ty: specifiers.ty,
            attributes: specifiers.attributes,
            parameters: None,
            array_qualifiers: Qualifiers::NONE,
        };
        let first = self.derivations.len();
        self.derive(&mut declarator, naming)?;
        if declarator.attributes.is_vector {
            declarator.ty = self.vector_type(declarator.ty, declarator.loc)?;
        }
        self.derivations[first..].reverse();
        while self.derivations.len() > first
            && let Some(derivation) = self.derivations.pop()
        {
            declarator.parameters = None;
            declarator.ty = match derivation {
                Derivation::Pointer(qualifiers) => self.types.pointer_to(declarator.ty).with(qualifiers),
                Derivation::Array(length, qualifiers, loc) => {
                    declarator.array_qualifiers = qualifiers;
                    self.array_type(declarator.ty, length, loc)?
                }
                Derivation::Function(parameters, loc) => {
                    let ty = self.function_type(declarator.ty, &parameters, loc)?;
                    declarator.parameters = Some(parameters);
                    ty
                }
            };
        }
        if declarator.attributes.mode != 0 {
            declarator.ty = self.in_mode(declarator.ty, declarator.attributes.mode, declarator.loc)?;
        }
        self.check_type_parts(declarator.ty, declarator.loc)?;
        Ok(declarator)
    }

    pub(super) fn check_type_parts(&mut self, ty: Ty, loc: Loc) -> Parsed<()> {
        if self.types.parts(ty) <= MAX_TYPE_PARTS {
            return Ok(());
        }
        Err(self.fatal(loc, format!("this type has more than the limit of {MAX_TYPE_PARTS} parts")))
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

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Parsed<Qualifiers> {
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
        if self.eat_keyword(Keyword::Static) {
            qualifiers = qualifiers | self.qualifiers(&mut Attributes::default())?;
        }
        if self.previous_loc != loc {
            self.extension(loc, Since::C99, "qualifiers in brackets");
        }
        let length = if self.at(Kind::RBracket) {
            Length::Unknown
        } else if self.at(Kind::Star) && self.peek().kind == Kind::RBracket {
            self.advance();
            Length::Variable(self.new_local(None, loc, Ty::SIZE))
        } else {
            let count = self.assignment()?;
            self.array_length(count)?
        };
        self.expect(Kind::RBracket)?;
        Ok(Derivation::Array(length, qualifiers, loc))
    }

    fn array_length(&mut self, count: ExprId) -> Parsed<Length> {
        let count = self.integer_value(count, "the length of an array")?;
        let loc = self.loc(count);
        match self.constant(count) {
            Some(value) if value < 0 => self.fail(loc, "the length of an array is negative"),
            Some(value) => {
                if value == 0 {
                    self.extension(loc, Since::Never, "arrays without elements");
                }
                Ok(Length::Fixed(u64::try_from(value).unwrap_or(u64::MAX)))
            }
            None => {
                self.named_extension(loc, Since::C99, "vla", "variable-length arrays");
                let local = self.new_local(None, loc, Ty::SIZE);
                let target = self.node(ExprKind::Local(local), Ty::SIZE, loc);
                let count = self.convert(count, Ty::SIZE);
                let assignment = self.node(ExprKind::Assign(target, count), Ty::SIZE, loc);
                self.lengths.push(assignment);
                Ok(Length::Variable(local))
            }
        }
    }

    pub(super) fn array_type(&mut self, element: Ty, length: Length, loc: Loc) -> Parsed<Ty> {
        if !self.types.is_complete(element) {
            return self.fail(loc, format!("an array cannot have elements of type {}", self.spell(element)));
        }
        if let (Length::Fixed(count), Some(size)) = (length, self.types.size(element))
            && count.saturating_mul(size) > self.types.max_object_bytes()
        {
            return self.fail(
                loc,
                format!("the array is too large: the limit is {} bytes", self.types.max_object_bytes()),
            );
        }
        Ok(self.types.array_of(element, length))
    }

    fn function_type(&mut self, result: Ty, parameters: &Parameters, loc: Loc) -> Parsed<Ty> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(loc, format!("a function cannot return {}", self.spell(result)));
        }
        let types: Vec<Ty> =
            parameters.locals.iter().map(|&local| self.unit[local].ty.unqualified()).collect();
        let unspecified = parameters.old_style.is_some();
        if parameters.old_style.as_ref().is_some_and(Vec::is_empty) && !self.at(Kind::LBrace) {
            self.lint(loc, "strict-prototypes", "this declaration is not a prototype");
        }
        Ok(self.types.function(result.unqualified(), &types, parameters.variadic, unspecified))
    }

    fn parameter_list(&mut self) -> Parsed<Box<Parameters>> {
        self.advance();
        let mut parameters = Box::<Parameters>::default();
        if self.eat(Kind::RParen) {
            parameters.old_style = (self.pp.options().standard.year < 2023).then(Vec::new);
            return Ok(parameters);
        }
        if self.at(Kind::Ident)
            && !self.starts_specifiers(self.token)
            && matches!(self.peek().kind, Kind::Comma | Kind::RParen)
        {
            let mut names = vec![self.advance()];
            while self.eat(Kind::Comma) {
                names.push(self.expect(Kind::Ident)?);
            }
            self.expect(Kind::RParen)?;
            parameters.old_style = Some(names);
            return Ok(parameters);
        }
        self.scopes.open();
        let first_length = self.lengths.len();
        loop {
            if self.eat(Kind::Ellipsis) {
                parameters.variadic = true;
                break;
            }
            let specifiers = self.parameter_specifiers()?;
            if parameters.locals.is_empty() && self.types.is_void(specifiers.ty) && self.at(Kind::RParen) {
                break;
            }
            parameters.locals.push(self.parameter(&specifiers, Naming::Optional)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RParen)?;
        parameters.lengths = self.lengths.split_off(first_length);
        parameters.bindings = self.scopes.innermost().to_vec();
        self.scopes.close();
        Ok(parameters)
    }

    pub(super) fn parameter_specifiers(&mut self) -> Parsed<Specifiers> {
        if !self.starts_specifiers(self.token) && !self.at_unknown_type() && !self.at_attributes() {
            return Err(self.unexpected("a parameter's type"));
        }
        let specifiers = self.specifiers(Attributes::default())?;
        if specifiers.has_storage_but(Storage::Register) {
            return self.fail(specifiers.loc, "the only storage class for a parameter is 'register'");
        }
        Ok(specifiers)
    }

    pub(super) fn parameter(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<LocalId> {
        let Declarator { name, loc, mut ty, array_qualifiers, .. } = self.declarator(specifiers, naming)?;
        if let Some((element, _)) = self.types.array(ty) {
            ty = self.types.pointer_to(element).with(array_qualifiers);
        } else if self.types.is_function(ty) {
            ty = self.types.pointer_to(ty);
        } else if self.types.is_void(ty) {
            return self.fail(loc, "a parameter cannot have the type 'void'");
        }
        let local = self.new_local(name, loc, ty);
        self.unit[local].is_parameter = true;
        self.unit[local].is_register = specifiers.storage == Storage::Register;
        if let Some(name) = name {
            self.declare_name(name, loc, Meaning::Local(local));
        }
        Ok(local)
    }
}
