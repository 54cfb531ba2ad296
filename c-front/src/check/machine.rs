//! Calls of intrinsics, and the builtins that ask what the processor has.

use ir::{Extension, Extensions};

use super::{Checked, Checker, Meaning};
use crate::intrinsics::{Element, Instance, Kind, Shape};
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{ExprId, Intrinsic};
use crate::types::{Qualifiers, Ty};

/// A type that the headers of intrinsics declare, and without which their names are ordinary ones.
const MARK: &str = "__bootlift_intrinsics";

impl Checker<'_, '_> {
    fn typedef_named(&mut self, name: &str) -> Option<Ty> {
        let name = self.pp.names.intern(name);
        if let Meaning::Typedef(ty) = self.scopes.ordinary(name)? { Some(ty) } else { None }
    }

    /// The number in `Unit::intrinsics` of the one that an undeclared name calls.
    pub(super) fn find_intrinsic(&mut self, name: Name) -> Option<u16> {
        self.typedef_named(MARK)?;
        self.intrinsic_numbers.get(&name).copied().or_else(|| {
            let instance = Instance::find(self.types.target.arch(), &self.pp.names.text(name))?;
            let (recipe, number) = (instance.recipe(), self.unit.intrinsics.len() as u16);
            self.unit.intrinsics.push((instance, recipe));
            Some(*self.intrinsic_numbers.entry(name).or_insert(number))
        })
    }

    /// Whether an undeclared name can only be an intrinsic that the tables lack, which no library would supply.
    pub(super) fn is_missing_intrinsic(&mut self, name: &str) -> bool {
        let is_neon = name.starts_with('v')
            && name
                .split('_')
                .skip(1)
                .any(|it| matches!(it.as_bytes(), [b's' | b'u' | b'f' | b'p', b'1'..=b'8', ..]));
        let has_prefix = ["_mm_", "_mm256_", "_mm512_", "wasm_"].iter().any(|it| name.starts_with(it));
        (has_prefix || is_neon && self.types.target.arch() == ir::Arch::Aarch64)
            && self.typedef_named(MARK).is_some()
    }

    fn type_of_shape(&mut self, shape: Shape, loc: Loc) -> Checked<Ty> {
        Ok(match shape {
            Shape::Nothing => Ty::VOID,
            Shape::Constant(..) => Ty::INT,
            Shape::Pointer { is_written: true } => Ty::VOID_POINTER,
            Shape::Pointer { .. } => self.types.pointer_to(Ty::VOID.with(Qualifiers::CONST)),
            Shape::Scalar(Element { kind: Kind::Float, bytes }) => {
                if bytes == 4 {
                    Ty::FLOAT
                } else {
                    Ty::DOUBLE
                }
            }
            Shape::Scalar(Element { kind, bytes: 8 }) if self.types.target != ir::Target::Aarch64Linux => {
                if kind == Kind::Signed {
                    Ty::LLONG
                } else {
                    Ty::ULLONG
                }
            }
            Shape::Scalar(Element { kind, bytes }) => {
                self.types.integer_of_size(bytes.into(), kind == Kind::Signed).unwrap_or(Ty::INT)
            }
            Shape::Vector(element, bytes, count) => {
                let name = shape.typedef(self.types.target.arch()).unwrap_or_default();
                let size = u64::from(bytes * count.max(1));
                let is_right = |this: &Self, ty| {
                    this.types.size(ty) == Some(size)
                        && this.types.is_vector(ty) == (count == 0)
                        && element.bytes > 0
                };
                match self.typedef_named(&name).filter(|&ty| is_right(self, ty)) {
                    Some(ty) => ty,
                    None => {
                        return self
                            .fail(loc, format!("this intrinsic needs the type '{name}' of its header"));
                    }
                }
            }
        })
    }

    /// What the function that is being checked may use.
    fn extensions(&self) -> Extensions {
        let own = self.flow.function.map_or(Extensions(0), |id| self.unit[id].extensions);
        self.options.level_extensions | self.options.extensions.for_function(own)
    }

    pub(super) fn call_intrinsic(&mut self, number: u16, arguments: &[ExprId], loc: Loc) -> Checked<ExprId> {
        let (instance, _) = &self.unit.intrinsics[usize::from(number)];
        let (result, shapes) = (instance.result, instance.parameters.clone());
        if !instance.is_allowed_by(self.extensions()) {
            let (name, needs) = (&instance.name, instance.needs);
            let flag = if instance.arch == ir::Arch::Aarch64 { "-march=armv8-a+" } else { "-m" };
            return self.fail(loc, format!("'{name}' needs {flag}{needs}, or a function with that target"));
        }
        let types =
            shapes.iter().map(|&shape| self.type_of_shape(shape, loc)).collect::<Checked<Vec<Ty>>>()?;
        let (result, first) = (self.type_of_shape(result, loc)?, self.operands.len());
        let function = self.types.function(result, &types, false, false);
        self.operands.extend(arguments);
        self.convert_arguments(self.types.prototype(function).expect("it is a function"), first, loc)?;
        let arguments = self.operands.split_off(first);
        for (shape, &argument) in shapes.into_iter().zip(&arguments) {
            let Shape::Constant(least, most) = shape else { continue };
            // A whole byte may be given with either sign.
            let allowed = if most == 255 { -128 } else { least.into() }..=most.into();
            if !self.constant(argument).is_some_and(|it| allowed.contains(&it)) {
                return self.fail(
                    self.loc(argument),
                    format!("this argument must be a constant from {least} to {most}"),
                );
            }
        }
        Ok(self.intrinsic(Intrinsic::Machine(number), &arguments, result, loc))
    }

    /// `__builtin_cpu_supports`.
    pub(super) fn cpu_supports(&mut self, name: ExprId, loc: Loc) -> Checked<ExprId> {
        let (arch, name) = (self.types.target.arch(), self.constant_string(name).unwrap_or_default());
        let name = String::from_utf8_lossy(name).trim_end_matches('\0').to_owned();
        let wanted = Extension::named(arch, &name)
            .and(Extensions::named(arch, &name))
            .or(Extensions::of_processor(arch, &name));
        let Some(wanted) = wanted.filter(|_| arch == ir::Arch::X86_64) else {
            return self.fail(
                loc,
                "'__builtin_cpu_supports' needs the name of an extension of x86-64, as a string literal",
            );
        };
        let wanted = self.literal(wanted.0.into(), Ty::ULLONG, loc);
        Ok(self.intrinsic(Intrinsic::Supports, &[wanted], Ty::INT, loc))
    }
}
