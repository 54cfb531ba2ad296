//! The types that specifiers and declarators make, and the parameters that they declare.

use super::scope::Binding;
use super::{Attributes, Checked, Checker, Meaning, Specifiers, Spelled, Storage};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{ExprId, ExprKind, Flags, LocalId};
use crate::types::{Length, Qualifiers, Ty};

/// How the names of other compilers' built-in types begin.
const UNSUPPORTED_TYPES: [&str; 6] = ["_Float", "__float", "__bf16", "_Decimal", "__m128", "__m256"];
/// The most [parts](crate::types::Types::parts) that a type may have. Typedefs can double them at each step.
const MAX_TYPE_PARTS: u32 = 4096;

/// `__BITINT_MAXWIDTH__`
const MAX_PRECISE_BITS: u8 = 128;

pub enum Derivation {
    Pointer(Qualifiers),
    Array(Length, Brackets, Loc),
    Function(Box<Parameters>, Loc),
}

/// What stands before the length of an array, as in `[static const 3]`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Brackets {
    pub qualifiers: Qualifiers,
    pub is_static: bool,
}

/// A parameter list, with all that a definition needs to enter its scope again.
#[derive(Default)]
pub struct Parameters {
    pub locals: Vec<LocalId>,
    pub variadic: bool,
    /// Some array among them has the length `[*]`.
    pub has_star: bool,
    /// The names of an old-style list, or none at all for `()`.
    pub old_style: Option<Vec<Spelled>>,
    pub(super) bindings: Vec<Binding>,
    pub(super) lengths: Vec<ExprId>,
}

pub struct Declarator {
    pub name: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    /// Those of the specifiers too.
    pub attributes: Attributes,
    /// If the declarator itself makes a function.
    pub parameters: Option<Box<Parameters>>,
    /// Those of the last derivation, if that makes an array.
    brackets: Brackets,
}

impl Declarator {
    /// One that derives nothing and has no name yet.
    #[inline]
    pub fn new(specifiers: &Specifiers, loc: Loc) -> Declarator {
        let Specifiers { ty, attributes, .. } = *specifiers;
        Declarator { name: None, loc, ty, attributes, parameters: None, brackets: Brackets::default() }
    }
}

impl Checker<'_, '_> {
    /// Reports a name that must be a type, which from here on means `int`.
    pub fn unknown_type(&mut self, Spelled { name, loc }: Spelled) -> Ty {
        let text = self.pp.names.text(name);
        let message = if UNSUPPORTED_TYPES.iter().any(|prefix| text.starts_with(prefix)) {
            format!("type '{text}' is not supported")
        } else {
            format!("unknown type name '{text}'")
        };
        self.error(loc, message);
        self.scopes.bind(name, loc, Meaning::Typedef(Ty::INT));
        Ty::INT
    }

    /// Takes the constant in `_BitInt(...)`.
    pub fn bit_precise_width(&mut self, width: i128, loc: Loc) -> Checked<u8> {
        match u8::try_from(width) {
            Ok(bits @ 1..=MAX_PRECISE_BITS) => Ok(bits),
            _ => self.fail(loc, format!("a '_BitInt' must have from 1 to {MAX_PRECISE_BITS} bits")),
        }
    }

    pub fn bit_precise_type(&mut self, bits: u8, signed: bool, loc: Loc) -> Checked<Ty> {
        if signed && bits == 1 {
            return self.fail(loc, "a signed '_BitInt' needs at least 2 bits");
        }
        Ok(self.types.bit_precise(bits, signed))
    }

    /// Applies the qualifiers among the specifiers.
    #[inline]
    pub fn qualified(&mut self, ty: Ty, qualifiers: Qualifiers, loc: Loc) -> Checked<Ty> {
        let is_function = self.types.is_function(ty);
        if qualifiers.contains(Qualifiers::ATOMIC) && (is_function || self.types.is_array(ty)) {
            return self.fail(loc, format!("{} cannot be atomic", self.spell(ty)));
        }
        if qualifiers.contains(Qualifiers::RESTRICT) {
            self.check_restrict(ty, loc)?;
        }
        Ok(if is_function { ty } else { ty.with(qualifiers) })
    }

    /// `typeof`, which evaluates only an operand of variably modified type.
    pub fn type_of(&mut self, operand: ExprId) -> Checked<Ty> {
        if self.types.is_variably_modified(self.ty(operand)) {
            let evaluated = self.value(operand)?;
            self.lengths.push(evaluated);
        }
        Ok(self.ty(operand))
    }

    /// Gives `ty` the alignment that an attribute asks for, unless that is zero.
    pub fn aligned(&mut self, ty: Ty, align: u32) -> Ty {
        if align == 0 { ty } else { self.types.realigned(ty, align) }
    }

    /// Gives the declarator its type. `precedes_body` says that a `{` follows it.
    #[inline]
    pub fn derive(
        &mut self,
        declarator: &mut Declarator,
        derivations: impl Iterator<Item = Derivation>,
        is_parameter: bool,
        precedes_body: bool,
    ) -> Checked<()> {
        if declarator.attributes.vector_bytes != 0 {
            if let Some(mode) = declarator.attributes.mode.take() {
                declarator.ty = self.in_mode(declarator.ty, mode, declarator.loc)?;
            }
            declarator.ty =
                self.vector_type(declarator.ty, declarator.attributes.vector_bytes, declarator.loc)?;
        }
        for derivation in derivations {
            self.forbid_brackets(declarator)?;
            declarator.parameters = None;
            declarator.ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.types.pointer_to(declarator.ty);
                    self.qualified(pointer, qualifiers, declarator.loc)?
                }
                Derivation::Array(length, brackets, loc) => {
                    declarator.brackets = brackets;
                    self.array_type(declarator.ty, length, loc)?
                }
                Derivation::Function(parameters, loc) => {
                    let ty = self.function_type(declarator.ty, &parameters, precedes_body, loc)?;
                    declarator.parameters = Some(parameters);
                    ty
                }
            };
        }
        if !is_parameter {
            self.forbid_brackets(declarator)?;
        }
        if declarator.attributes.flags.has(Flags::MICROSOFT) {
            self.check_type_parts(declarator.ty, declarator.loc)?;
            let ty = self.types.with_microsoft_convention(declarator.ty);
            declarator.ty =
                ty.ok_or_else(|| self.error(declarator.loc, "attribute 'ms_abi' applies only to functions"))?;
        }
        if let Some(mode) = declarator.attributes.mode {
            declarator.ty = self.in_mode(declarator.ty, mode, declarator.loc)?;
        }
        self.check_type_parts(declarator.ty, declarator.loc)
    }

    #[inline]
    fn forbid_brackets(&mut self, declarator: &Declarator) -> Checked<()> {
        if declarator.brackets == Brackets::default() {
            return Ok(());
        }
        self.fail(declarator.loc, "only the first brackets of a parameter can hold 'static' or a qualifier")
    }

    pub(super) fn check_type_parts(&mut self, ty: Ty, loc: Loc) -> Checked<()> {
        if self.types.parts(ty) <= MAX_TYPE_PARTS {
            return Ok(());
        }
        Err(self.fatal(loc, format!("this type has more than the limit of {MAX_TYPE_PARTS} parts")))
    }

    /// `[*]`
    pub fn unspecified_length(&mut self, loc: Loc) -> Length {
        Length::Variable(self.new_local(None, loc, Ty::SIZE))
    }

    pub fn array_length(&mut self, count: ExprId) -> Checked<Length> {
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

    pub(super) fn array_type(&mut self, element: Ty, length: Length, loc: Loc) -> Checked<Ty> {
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

    fn function_type(
        &mut self,
        result: Ty,
        parameters: &Parameters,
        precedes_body: bool,
        loc: Loc,
    ) -> Checked<Ty> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(loc, format!("a function cannot return {}", self.spell(result)));
        }
        let types: Vec<Ty> =
            parameters.locals.iter().map(|&local| self.unit[local].ty.unqualified()).collect();
        let unspecified = parameters.old_style.is_some();
        if parameters.old_style.as_ref().is_some_and(Vec::is_empty) && !precedes_body {
            self.lint(loc, "strict-prototypes", "this declaration is not a prototype");
        }
        Ok(self.types.function(result.unqualified(), &types, parameters.variadic, unspecified))
    }

    /// Closes the scope of a parameter list, whose array lengths start at `first_length`.
    pub fn close_parameters(&mut self, parameters: &mut Parameters, first_length: usize) {
        parameters.lengths = self.lengths.split_off(first_length);
        parameters.bindings = self.scopes.innermost().to_vec();
        self.scopes.close();
    }

    pub fn declare_parameter(&mut self, storage: Storage, declarator: &Declarator) -> Checked<LocalId> {
        let Declarator { name, loc, mut ty, brackets, .. } = *declarator;
        self.forbid_alignas(&declarator.attributes, "a parameter", loc)?;
        if let Some((element, _)) = self.types.array(ty) {
            ty = self.types.pointer_to(element).with(brackets.qualifiers);
        } else if self.types.is_function(ty) {
            ty = self.types.pointer_to(ty);
        } else if self.types.is_void(ty) {
            return self.fail(loc, "a parameter cannot have the type 'void'");
        }
        let local = self.new_local(name, loc, ty);
        self.unit[local].is_parameter = true;
        self.unit[local].is_register = storage == Storage::Register;
        if let Some(name) = name {
            self.declare_name(name, loc, Meaning::Local(local));
        }
        Ok(local)
    }
}
