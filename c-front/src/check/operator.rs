//! The arithmetic, comparison, logical and conditional operators.

use super::{Checked, Checker, Failed};
use crate::constant;
use crate::preprocess::Since;
use crate::source::Loc;
use crate::tree::{BinaryOp, ExprId, ExprKind};
use crate::types::Ty;

impl Checker<'_, '_> {
    /// A node for operands that already have one representation.
    #[inline]
    pub(super) fn fold(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: Ty, loc: Loc) -> ExprId {
        if let Some(a) = self.constant(left)
            && let Some(b) = self.constant(right)
            && let class = self.types.class(self.ty(left))
            && let Some(result) = constant::binary(op, class, a, b)
            && (!self.has_strict_floats() || constant::is_exact(op, class, a, b))
        {
            return self.literal(result, ty, loc);
        }
        self.node(ExprKind::Binary(op, left, right), ty, loc)
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> Checked<ExprId> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if self.types.is_pointer(self.ty(left)) || self.types.is_pointer(self.ty(right)) {
            return self.on_pointers(op, left, right, loc);
        }
        if self.types.is_vector(self.ty(left)) || self.types.is_vector(self.ty(right)) {
            return self.on_vectors(op, [left, right], loc);
        }
        if self.types.is_complex(self.ty(left)) || self.types.is_complex(self.ty(right)) {
            return self.on_complex(op, left, right, loc);
        }
        let ty = self.operation_type(op, left, right, loc)?;
        let evaluated = self.types.evaluated(ty);
        let (left, right) = (self.coerce(left, evaluated), self.coerce(right, evaluated));
        if op.is_comparison() {
            return Ok(self.fold(op, left, right, Ty::INT, loc));
        }
        let result = self.fold(op, left, right, evaluated, loc);
        Ok(self.narrowed(result, ty))
    }

    /// Checks an operation on numbers, and gives the type that it is computed in.
    pub(super) fn operation_type(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> Checked<Ty> {
        use BinaryOp::*;
        let suits = |ty| match op {
            Rem | And | Or | Xor | Shl | Shr => self.types.is_integer(ty),
            _ => self.types.is_arithmetic(ty),
        };
        if !suits(self.ty(left)) || !suits(self.ty(right)) {
            return Err(self.bad_operands(op.spelling(), left, right, loc));
        }
        let ty =
            if matches!(op, Shl | Shr) { self.promoted_type(left) } else { self.common_type(left, right) };
        if matches!(op, Div | Rem | Shl | Shr)
            && let (Some(amount), Some(integer)) = (self.constant(right), self.types.integer(ty))
        {
            if matches!(op, Div | Rem) && amount == 0 {
                self.warn_if_reached(loc, "div-by-zero", "division by zero");
            } else if matches!(op, Shl | Shr) && !(0..integer.bits.into()).contains(&amount) {
                self.warn_if_reached(loc, "shift-count-overflow", "the shift count is negative or too large");
            }
        }
        Ok(ty)
    }

    #[cold]
    pub(super) fn bad_operands(&mut self, operator: &str, left: ExprId, right: ExprId, loc: Loc) -> Failed {
        let [left, right] = [left, right].map(|operand| self.spell(self.ty(operand).unqualified()));
        self.error(loc, format!("'{operator}' cannot combine {left} and {right}"))
    }

    fn on_pointers(&mut self, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> Checked<ExprId> {
        let (a, b, types) = (self.ty(left), self.ty(right), &self.types);
        let is_word = |ty| types.is_pointer(ty) || types.is_integer(ty);
        match (op, types.pointee(a), types.pointee(b)) {
            (BinaryOp::Add | BinaryOp::Sub, Some(_), None) if types.is_integer(b) => {
                self.moved_pointer(op, left, right, loc)
            }
            (BinaryOp::Add, None, Some(_)) if types.is_integer(a) => self.moved_pointer(op, right, left, loc),
            (BinaryOp::Sub, Some(x), Some(y)) if types.compatible_unqualified(x, y) => {
                self.distance(left, right, x, loc)
            }
            _ if op.is_comparison() && is_word(a) && is_word(b) => {
                if let Some(name) = self.pointer_mismatch(left, right) {
                    self.warn(loc, name, format!("comparing {} with {}", self.spell(a), self.spell(b)));
                }
                let (left, right) = self.comparable_pointers(op, left, right, loc);
                Ok(self.fold(op, left, right, Ty::INT, loc))
            }
            _ => Err(self.bad_operands(op.spelling(), left, right, loc)),
        }
    }

    /// In a static initializer, addresses are compared by numbers that stand in the same order.
    fn comparable_pointers(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        loc: Loc,
    ) -> (ExprId, ExprId) {
        let (left, right) = (self.coerce(left, Ty::VOID_POINTER), self.coerce(right, Ty::VOID_POINTER));
        if !self.in_static_initializer {
            return (left, right);
        }
        let (a, b) = match (self.constant_address(left), self.constant_address(right)) {
            (Some(a), Some(b)) if a.base == b.base => (a.offset, b.offset),
            (Some(a), Some(b))
                if matches!(op, BinaryOp::Eq | BinaryOp::Ne)
                    && [a, b].iter().all(|&it| self.starts_own_object(it)) =>
            {
                (0, 1)
            }
            _ if self.constant(right) == Some(0) && self.is_never_null(left) => (1, 0),
            _ if self.constant(left) == Some(0) && self.is_never_null(right) => (0, 1),
            _ => return (left, right),
        };
        (self.literal(a.into(), Ty::SIZE, loc), self.literal(b.into(), Ty::SIZE, loc))
    }

    /// The warning for two values, at least one a pointer, that should not meet.
    fn pointer_mismatch(&self, left: ExprId, right: ExprId) -> Option<&'static str> {
        let types = &self.types;
        match (types.pointee(self.ty(left)), types.pointee(self.ty(right))) {
            (Some(a), Some(b))
                if types.compatible_unqualified(a, b) || types.is_void(a) || types.is_void(b) =>
            {
                None
            }
            (Some(_), Some(_)) => Some("distinct-pointer-types"),
            _ => (!self.is_null(left) && !self.is_null(right)).then_some("int-conversion"),
        }
    }

    /// The bytes in `count` objects of type `element`.
    pub(super) fn scaled(&mut self, count: ExprId, element: Ty, loc: Loc) -> Checked<ExprId> {
        self.check_measurable(element, loc);
        let count = self.coerce(count, Ty::PTRDIFF);
        let size = match self.types.size(element) {
            Some(1) => return Ok(count),
            Some(size) => self.literal(size.into(), Ty::PTRDIFF, loc),
            None => self.size_of(element, loc)?,
        };
        Ok(self.fold(BinaryOp::Mul, count, size, Ty::PTRDIFF, loc))
    }

    pub(super) fn moved_pointer(
        &mut self,
        op: BinaryOp,
        pointer: ExprId,
        count: ExprId,
        loc: Loc,
    ) -> Checked<ExprId> {
        let ty = self.ty(pointer).unqualified();
        let bytes = self.scaled(count, self.types.pointee(ty).unwrap_or(Ty::VOID), loc)?;
        Ok(self.fold(op, pointer, bytes, ty, loc))
    }

    fn distance(&mut self, left: ExprId, right: ExprId, element: Ty, loc: Loc) -> Checked<ExprId> {
        self.check_measurable(element, loc);
        let bytes = match self.constant_address(left).zip(self.constant_address(right)) {
            Some((a, b)) if a.base == b.base => {
                self.literal(a.offset.wrapping_sub(b.offset).into(), Ty::PTRDIFF, loc)
            }
            _ => self.fold(BinaryOp::Sub, left, right, Ty::PTRDIFF, loc),
        };
        let (op, amount) = match self.types.size(element) {
            Some(1) => return Ok(bytes),
            // The division is exact, so a shift needs no rounding.
            Some(size) if size.is_power_of_two() => {
                (BinaryOp::Shr, self.literal(size.ilog2().into(), Ty::PTRDIFF, loc))
            }
            _ => (BinaryOp::Div, self.size_of(element, loc)?),
        };
        Ok(self.fold(op, bytes, amount, Ty::PTRDIFF, loc))
    }

    /// The promoted operand of a unary operator.
    fn number_operand(&mut self, operator: char, operand: ExprId, loc: Loc) -> Checked<ExprId> {
        let value = self.value(operand)?;
        let ty = self.ty(value);
        let number = self.types.elements(ty).map_or(ty, |(lane, _)| lane);
        if !self.types.is_number(number) || operator == '~' && self.types.is_float(number) {
            return self.fail(loc, format!("unary '{operator}' does not apply to {}", self.spell(ty)));
        }
        Ok(self.promote(value))
    }

    pub fn plus(&mut self, operand: ExprId, loc: Loc) -> Checked<ExprId> {
        let value = self.number_operand('+', operand, loc)?;
        Ok(self.conversion(value, self.ty(value)))
    }

    pub fn negate(&mut self, operand: ExprId, loc: Loc) -> Checked<ExprId> {
        let value = self.number_operand('-', operand, loc)?;
        let ty = self.ty(value).unqualified();
        Ok(match self.constant(value) {
            None if self.types.is_complex(ty) => self.negate_complex(value, false, loc)?,
            None if ty == Ty::FLOAT16 => {
                let wide = self.convert(value, Ty::FLOAT);
                self.negate(wide, loc).map(|negated| self.narrowed(negated, ty))?
            }
            Some(constant) => self.literal(constant::negate(self.types.class(ty), constant), ty, loc),
            None => self.node(ExprKind::Negate(value), ty, loc),
        })
    }

    pub fn complement(&mut self, operand: ExprId, loc: Loc) -> Checked<ExprId> {
        let value = self.number_operand('~', operand, loc)?;
        let ty = self.ty(value).unqualified();
        if self.types.is_complex(ty) {
            return self.negate_complex(value, true, loc);
        }
        let ones = match self.types.elements(ty) {
            Some((lane, _)) => {
                let ones = self.literal(-1, lane, loc);
                self.splat(ones, ty)
            }
            None => self.literal(-1, ty, loc),
        };
        Ok(self.fold(BinaryOp::Xor, value, ones, ty, loc))
    }

    pub fn not(&mut self, operand: ExprId, loc: Loc) -> Checked<ExprId> {
        let value = self.scalar_value(operand)?;
        Ok(match self.truth(value) {
            Some(truth) => self.literal((!truth).into(), Ty::INT, loc),
            None => self.node(ExprKind::Not(value), Ty::INT, loc),
        })
    }

    /// Joins the operands on the stack from `first` on, by `&&` if `all` and else by `||`.
    pub fn logical(&mut self, all: bool, first: usize, loc: Loc) -> Checked<ExprId> {
        let (mut kept, mut decided) = (first, false);
        for index in first..self.operands.len() {
            let operand = self.scalar_value(self.operands[index])?;
            let truth = self.truth(operand);
            if !decided && truth != Some(all) {
                self.operands[kept] = operand;
                kept += 1;
                decided = truth.is_some();
            }
        }
        if kept == first + usize::from(decided) {
            self.operands.truncate(first);
            return Ok(self.literal((all != decided).into(), Ty::INT, loc));
        }
        self.operands.truncate(kept);
        let operands = self.take_operands(first);
        Ok(self.node(ExprKind::Logical { all, operands }, Ty::INT, loc))
    }

    /// `condition ? if_true : if_false`
    pub(super) fn choose(&mut self, condition: ExprId, if_true: ExprId, if_false: ExprId) -> Checked<ExprId> {
        let (if_true, if_false, loc) = (self.value(if_true)?, self.value(if_false)?, self.loc(condition));
        let ty = self.chosen_type(if_true, if_false, loc)?;
        if let Some(truth) = self.truth(condition) {
            return Ok(self.conversion(if truth { if_true } else { if_false }, ty));
        }
        let (if_true, if_false) = (self.coerce(if_true, ty), self.coerce(if_false, ty));
        Ok(self.node(ExprKind::Conditional(condition, if_true, if_false), ty, loc))
    }

    fn chosen_type(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Checked<Ty> {
        let (a, b, types) = (self.ty(left).unqualified(), self.ty(right).unqualified(), &self.types);
        let is_word = |ty| types.is_pointer(ty) || types.is_integer(ty);
        if types.is_arithmetic(a) && types.is_arithmetic(b) {
            return Ok(self.common_type(left, right));
        } else if types.is_number(a) && types.is_number(b) {
            return self.common_complex_type(left, right, loc);
        } else if types.plain(a) == types.plain(b) || types.have_same_lanes(a, b) {
            return Ok(a);
        } else if types.is_void(a) || types.is_void(b) {
            self.extension(loc, Since::Never, "'?:' with only one side that is 'void'");
            return Ok(Ty::VOID);
        } else if !is_word(a) || !is_word(b) {
            return Err(self.bad_operands("?:", left, right, loc));
        }
        if let Some(name) = self.pointer_mismatch(left, right) {
            self.warn(loc, name, format!("choosing between {} and {}", self.spell(a), self.spell(b)));
        }
        Ok(match (self.types.pointee(a), self.types.pointee(b)) {
            (Some(_), Some(_)) if self.is_null(left) => b,
            (Some(x), Some(y)) if !self.is_null(right) => {
                let (x_plain, y_plain) = (x.unqualified(), y.unqualified());
                let alike = self.types.compatible(x_plain, y_plain);
                let pointee = if alike { self.types.composite(x_plain, y_plain) } else { Ty::VOID };
                self.types.pointer_to(pointee.with(x.qualifiers() | y.qualifiers()))
            }
            (Some(_), _) => a,
            (None, _) if self.types.is_pointer(b) => b,
            (None, _) => a,
        })
    }
}
