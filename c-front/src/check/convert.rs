//! Conversions: of operands to values, the promotions, those of assignment, and casts.

use ir::Span;

use super::{Checked, Checker};
use crate::constant;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::tree::{Expr, ExprId, ExprKind, Initializer, InitializerKind, Intrinsic};
use crate::types::{Bits, Class, Kind, Qualifiers, Ty};

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Context {
    Assignment,
    Initializer,
    Return,
    /// Counts from zero.
    Argument(usize),
}

impl Checker<'_, '_> {
    /// Prepares an operand to be read: arrays and functions become pointers.
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> Checked<ExprId> {
        if self.types.is_scalar(self.ty(expr)) && !(self.wants_constant() || self.has_constexpr) {
            return Ok(expr);
        }
        self.uncommon_value(expr)
    }

    #[inline(never)]
    fn uncommon_value(&mut self, expr: ExprId) -> Checked<ExprId> {
        let Expr { kind, ty, loc } = self.code[expr];
        match self.types.kind(ty) {
            Kind::Array(element, _) => Ok(self.address(expr, element.with(ty.qualifiers()), loc)),
            Kind::Function(_) => Ok(self.address(expr, ty, loc)),
            Kind::Record(_) if self.types.size(ty).is_none() => {
                self.fail(loc, format!("this value has the incomplete type {}", self.spell(ty)))
            }
            Kind::Record(_) | Kind::Complex(_) | Kind::Void => Ok(expr),
            Kind::Vector(_) if self.types.vector(ty).is_some_and(|vector| !vector.folds()) => Ok(expr),
            _ if matches!(kind, ExprKind::Constant(_)) => Ok(expr),
            _ => Ok(self.known_value(expr)),
        }
    }

    pub fn scalar_value(&mut self, expr: ExprId) -> Checked<ExprId> {
        let value = self.value(expr)?;
        if self.types.is_complex(self.ty(value)) || self.types.class(self.ty(value)) == Class::Half {
            return Ok(self.conversion(value, Ty::BOOL));
        }
        if !self.types.is_scalar(self.ty(value)) {
            return self.fail(
                self.loc(expr),
                format!("a condition cannot have the type {}", self.spell(self.ty(expr))),
            );
        }
        Ok(value)
    }

    /// `role` says what the integer is for.
    pub(super) fn integer_value(&mut self, expr: ExprId, role: &str) -> Checked<ExprId> {
        let value = self.value(expr)?;
        if !self.types.is_integer(self.ty(value)) {
            return self.fail(
                self.loc(expr),
                format!("{role} must be an integer, not {}", self.spell(self.ty(value))),
            );
        }
        Ok(value)
    }

    /// Converts a value, without asking whether that is allowed.
    #[inline]
    pub(super) fn convert(&mut self, value: ExprId, ty: Ty) -> ExprId {
        if self.ty(value).index() == ty.index() { value } else { self.conversion(value, ty) }
    }

    /// Like `convert`, for a value whose exact type nothing will ask for: only the representation changes.
    #[inline]
    pub(super) fn coerce(&mut self, value: ExprId, ty: Ty) -> ExprId {
        let (from, class) = (self.ty(value), self.types.class(ty));
        let is_alike =
            from.index() == ty.index() || class == self.types.class(from) && !matches!(class, Class::Memory);
        if is_alike { value } else { self.conversion(value, ty) }
    }

    /// A new node, which is never an lvalue.
    pub(super) fn conversion(&mut self, mut value: ExprId, ty: Ty) -> ExprId {
        let ty = ty.unqualified();
        if let ExprKind::Intrinsic(Intrinsic::Narrow, precise) = self.kind(value) {
            value = self.unit.operands[precise.start as usize];
        }
        let Expr { ty: from, loc, .. } = self.code[value];
        if self.types.is_complex(from) && !self.types.is_void(ty) || self.types.is_complex(ty) {
            return self.complex_conversion(value, ty);
        }
        let (from, to) = (self.types.class(from), self.types.class(ty));
        let may_fold = |&v: &i128| !self.has_strict_floats() || constant::converts_exactly(v, from, to);
        let folded = self.constant(value).filter(may_fold).and_then(|v| constant::convert(v, from, to));
        match folded.or_else(|| (ty == Ty::BOOL).then(|| self.truth(value))?.map(i128::from)) {
            Some(constant) => self.literal(constant, ty, loc),
            None => self.node(ExprKind::Convert(value), ty, loc),
        }
    }

    /// The result of arithmetic whose type is `ty`, though it was done in a wider one.
    #[inline]
    pub(super) fn narrowed(&mut self, value: ExprId, ty: Ty) -> ExprId {
        match self.ty(value) == ty || self.constant(value).is_some() {
            true => self.convert(value, ty),
            false => self.intrinsic(Intrinsic::Narrow, &[value], ty, self.loc(value)),
        }
    }

    /// The truth of a scalar, if it is constant.
    #[inline]
    pub fn truth(&self, value: ExprId) -> Option<bool> {
        match self.constant(value) {
            Some(constant) => Some(constant::is_true(self.types.class(self.ty(value)), constant)),
            None => (self.in_static_initializer && self.is_never_null(value)).then_some(true),
        }
    }

    /// The bit-field whose value the expression has.
    #[inline]
    pub(super) fn bit_field(&self, mut expr: ExprId) -> Option<Bits> {
        loop {
            expr = match self.kind(expr) {
                ExprKind::Member(_, field) => return self.types.field(field).bits,
                ExprKind::Assign(target, _) | ExprKind::Update { target, .. } => target,
                ExprKind::Sequence(operands) => self.unit.operands[operands.range().end - 1],
                _ => return None,
            }
        }
    }

    #[inline]
    pub(super) fn promoted_type(&self, value: ExprId) -> Ty {
        let ty = self.types.promoted(self.ty(value));
        if ty == Ty::INT || matches!(self.types.kind(ty), Kind::BitInt(_)) {
            return ty;
        }
        match self.bit_field(value).map(|bits| bits.width) {
            Some(32) if !self.types.is_signed(ty) => Ty::UINT,
            Some(..=32) => Ty::INT,
            _ => ty,
        }
    }

    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.promoted_type(value))
    }

    /// The type in which two arithmetic values meet.
    #[inline]
    pub(super) fn common_type(&self, a: ExprId, b: ExprId) -> Ty {
        self.types.common(self.promoted_type(a), self.promoted_type(b))
    }

    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let ty = self.ty(value).unqualified();
        ty == Ty::NULLPTR
            || self.constant(value) == Some(0) && (ty == Ty::VOID_POINTER || self.types.is_integer(ty))
    }

    pub(super) fn convert_for_initializer(&mut self, expr: ExprId, ty: Ty) -> Checked<ExprId> {
        self.convert_for(Context::Initializer, expr, ty)
    }

    #[inline]
    pub(super) fn convert_for(&mut self, context: Context, expr: ExprId, ty: Ty) -> Checked<ExprId> {
        let value = self.value(expr)?;
        if self.ty(value).index() == ty.index() { Ok(value) } else { self.convert_unlike(context, value, ty) }
    }

    fn convert_unlike(&mut self, context: Context, value: ExprId, to: Ty) -> Checked<ExprId> {
        use Kind::{Enum, Integer, NullPointer, Pointer, Record};
        let Expr { ty: from, loc, .. } = self.code[value];
        let complaint = match (self.types.kind(to), self.types.kind(from)) {
            (Integer | Enum(_), Integer | Enum(_)) => {
                self.loses_constant(value, to).then_some(("overflow", "changes the constant"))
            }
            _ if self.types.is_number(to) && self.types.is_number(from) => None,
            (Pointer(_) | NullPointer, _) if self.is_null(value) => None,
            (Pointer(to), Pointer(from)) => {
                self.check_kinds_of_pointer(to, from, loc);
                self.pointee_mismatch(to, from)
            }
            (Integer, Pointer(_) | NullPointer) if self.types.plain(to) == Ty::BOOL => None,
            (Pointer(_), Integer | Enum(_)) => Some(("int-conversion", "makes a pointer from an integer")),
            (Integer | Enum(_), Pointer(_)) => Some(("int-conversion", "makes an integer from a pointer")),
            (Record(a), Record(b)) if a == b => None,
            _ if self.types.have_same_lanes(to, from) => None,
            _ => return self.fail(loc, format!("{} is not possible", self.describe(context, from, to))),
        };
        if let Some((name, complaint)) = complaint {
            let message = format!("{} {complaint}", self.describe(context, from, to));
            match name {
                "pointer-sign" => self.lint(loc, name, message),
                "overflow" => self.warn_if_reached(loc, name, message),
                _ => self.warn(loc, name, message),
            }
        }
        Ok(self.coerce(value, to))
    }

    /// Whether `value` is a constant that fits neither the signed nor the unsigned form of `ty`.
    fn loses_constant(&self, value: ExprId, ty: Ty) -> bool {
        let (Some(value), Some(integer)) = (self.constant(value), self.types.integer(ty)) else {
            return false;
        };
        (8..128).contains(&integer.bits) && !(-1 << (integer.bits - 1)..1 << integer.bits).contains(&value)
    }

    fn pointee_mismatch(&self, to: Ty, from: Ty) -> Option<(&'static str, &'static str)> {
        let types = &self.types;
        let is_atomic = |ty: Ty| ty.is(Qualifiers::ATOMIC);
        let alike = types.compatible_unqualified(to, from) && is_atomic(to) == is_atomic(from);
        if !(alike || types.is_void(to) || types.is_void(from)) {
            let unsigned = |ty| types.underlying(ty).to_unsigned();
            return Some(
                if types.is_integer(to) && unsigned(to) == unsigned(from) && is_atomic(to) == is_atomic(from)
                {
                    ("pointer-sign", "changes the sign of what is pointed to")
                } else {
                    ("incompatible-pointer-types", "mixes incompatible pointer types")
                },
            );
        }
        let kept = to.is(from.qualifiers().without(Qualifiers::ATOMIC));
        (!kept).then_some(("discarded-qualifiers", "discards a qualifier"))
    }

    #[cold]
    fn describe(&self, context: Context, from: Ty, to: Ty) -> String {
        let (from, to) = (self.spell(from.unqualified()), self.spell(to.unqualified()));
        match context {
            Context::Assignment => format!("assigning {from} to {to}"),
            Context::Initializer => format!("initializing {to} with {from}"),
            Context::Return => format!("returning {from} as {to}"),
            Context::Argument(index) => format!("passing {from} as argument {} of type {to}", index + 1),
        }
    }

    pub(super) fn cast(&mut self, expr: ExprId, to: Ty, loc: Loc) -> Checked<ExprId> {
        let value = self.value(expr)?;
        let (from, types) = (self.ty(value), &self.types);
        let mixes_float_and_pointer =
            types.is_float(from) && types.is_pointer(to) || types.is_pointer(from) && types.is_float(to);
        let fills_bytes = |ty| types.integer(ty).is_some_and(|integer| integer == integer.container());
        let has_lanes = |ty| types.is_vector(ty) || types.is_integer(ty) && fills_bytes(ty);
        if types.is_void(to)
            || has_lanes(to) && has_lanes(from) && types.size(to) == types.size(from)
            || types.is_number(to) && types.is_number(from)
            || types.is_scalar(to) && types.is_scalar(from) && !mixes_float_and_pointer
            || types.record(to).is_some() && types.plain(to) == types.plain(from)
        {
            return Ok(self.conversion(value, to));
        }
        let is_union = types.record(to).is_some_and(|record| record.is_union);
        if is_union && types.fields(to).any(|field| types.compatible_unqualified(types.field(field).ty, from))
        {
            self.extension(loc, Since::Never, "casts to a union");
            return Ok(self.union_holding(value, to));
        }
        self.fail(loc, format!("cannot cast {} to {}", self.spell(from), self.spell(to)))
    }

    /// A union whose first bytes are `value`.
    pub(super) fn union_holding(&mut self, value: ExprId, ty: Ty) -> ExprId {
        let (loc, first) = (self.loc(value), self.unit.initializers.len());
        self.unit.initializers.push(Initializer { offset: 0, kind: InitializerKind::Value(value) });
        let local = self.new_local(None, loc, ty);
        let literal = self.node(ExprKind::Literal(local, Span::new(first, first + 1)), ty, loc);
        self.conversion(literal, ty)
    }
}
