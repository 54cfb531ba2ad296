//! Names as values, and the operators that leave an operand unevaluated: `?:`, `sizeof` and `_Generic`.

use super::{Checked, Checker, Failed, Meaning, Spelled};
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind};
use crate::types::Ty;

/// How many of those before it an association is compared with, so that a long list takes linear time.
const MAX_COMPARED_ASSOCIATIONS: usize = 64;

/// Whether what is being read will run, and whether it must be constant.
pub struct Evaluation {
    reachable: bool,
    in_static_initializer: bool,
    needs_constant: bool,
}

/// A `_Generic` whose associations are being read.
pub struct Selection {
    ty: Ty,
    associations: Vec<Ty>,
    chosen: Option<ExprId>,
    default: Option<ExprId>,
}

impl Checker<'_, '_> {
    /// Until [`Self::resume`], what is read is never evaluated if `skipped`.
    #[inline]
    pub fn skip_if(&mut self, skipped: bool) -> Evaluation {
        let before = Evaluation {
            reachable: self.flow.reachable,
            in_static_initializer: self.in_static_initializer,
            needs_constant: self.needs_constant,
        };
        self.flow.reachable &= !skipped;
        before
    }

    /// Until [`Self::resume`], only types matter, so a compound literal need not be constant anywhere.
    pub fn stop_evaluating(&mut self) -> Evaluation {
        let before = self.skip_if(true);
        self.in_static_initializer = false;
        before
    }

    /// Until [`Self::resume`], nothing can be left for the optimizer to decide.
    pub fn require_constant(&mut self) -> Evaluation {
        let before = self.skip_if(false);
        self.needs_constant = true;
        before
    }

    #[inline]
    pub fn resume(&mut self, before: Evaluation) {
        self.needs_constant = before.needs_constant;
        (self.flow.reachable, self.in_static_initializer) = (before.reachable, before.in_static_initializer);
    }

    /// A use of a name, unless it stands for no value.
    #[inline]
    pub fn named_value(&mut self, meaning: Meaning, loc: Loc) -> Option<ExprId> {
        Some(match meaning {
            Meaning::Local(id) => {
                self.unit[id].used = true;
                self.node(ExprKind::Local(id), self.unit[id].ty, loc)
            }
            Meaning::Global(id) => self.global(id, loc),
            Meaning::Enumerator(bits, ty) => self.node(ExprKind::Constant(bits), ty, loc),
            _ => return None,
        })
    }

    /// Reports the name, once in its scope.
    pub fn undeclared(&mut self, Spelled { name, loc }: Spelled) -> Failed {
        self.scopes.bind(name, loc, Meaning::Undeclared);
        self.error(loc, format!("{} is not declared", self.quote(name)))
    }

    pub fn integer_constant(&mut self, expr: ExprId, loc: Loc) -> Checked<i128> {
        let expr = self.value(expr)?;
        match self.constant(expr) {
            Some(value) if self.types.is_integer(self.ty(expr)) => Ok(value),
            _ => self.fail(loc, "expected an integer constant expression"),
        }
    }

    /// The condition and the middle operand of `condition ?: other`.
    pub fn repeated_condition(&mut self, condition: ExprId) -> Checked<(ExprId, ExprId)> {
        let condition = self.value(condition)?;
        if self.truth(condition).is_some() || !self.types.is_indivisible(self.ty(condition)) {
            return Ok((condition, condition));
        }
        // A variable of a bit-field's declared type would not promote as the bit-field does.
        let is_bit_field = self.bit_field(condition).is_some();
        let condition = if is_bit_field { self.promote(condition) } else { condition };
        Ok(self.temporary(condition))
    }

    /// Joins a chain of `?:` from the right. Each condition and middle operand is on the stack from `first` on.
    pub fn conditional_chain(&mut self, first: usize, mut last: ExprId) -> Checked<ExprId> {
        for index in (first..self.operands.len()).step_by(2).rev() {
            last = self.choose(self.operands[index], self.operands[index + 1], last)?;
        }
        self.operands.truncate(first);
        Ok(last)
    }

    /// A cast that the program has written, whose type's array lengths start at `first_length`.
    pub fn written_cast(
        &mut self,
        operand: ExprId,
        ty: Ty,
        first_length: usize,
        loc: Loc,
    ) -> Checked<ExprId> {
        if self.pp.is_watchful() {
            self.check_cast(operand, ty, loc);
        }
        let cast = self.cast(operand, ty, loc)?;
        Ok(self.after_lengths(first_length, cast))
    }

    /// The type of an expression under `sizeof` or `_Alignof`.
    pub fn measured_type(&mut self, expr: ExprId) -> Checked<Ty> {
        if matches!(self.kind(expr), ExprKind::Member(..)) && self.bit_field(expr).is_some() {
            return self.fail(self.loc(expr), "a bit-field has no size or alignment");
        }
        Ok(self.ty(expr))
    }

    /// `operand` is the expression that has the type, if there is one.
    pub fn sizeof(
        &mut self,
        ty: Ty,
        operand: Option<ExprId>,
        first_length: usize,
        loc: Loc,
    ) -> Checked<ExprId> {
        self.check_measurable(ty, loc);
        let size = self.size_of(ty, loc)?;
        if !self.types.is_variable_array(ty) {
            self.lengths.truncate(first_length);
        } else if let Some(operand) = operand {
            let evaluated = self.value(operand)?;
            self.lengths.push(evaluated);
        }
        Ok(self.after_lengths(first_length, size))
    }

    pub fn alignof(
        &mut self,
        ty: Ty,
        operand: Option<ExprId>,
        first_length: usize,
        loc: Loc,
    ) -> Checked<ExprId> {
        self.lengths.truncate(first_length);
        if !self.types.is_array(ty) {
            self.size_of(ty, loc)?;
        }
        let align = match operand.map(|operand| self.kind(operand)) {
            Some(ExprKind::Member(_, field)) => self.types.field(field).align,
            Some(ExprKind::Local(id)) => self.unit[id].align.max(self.types.align(ty)),
            Some(ExprKind::Global(id)) => self.unit[id].align.max(self.types.align(ty)),
            _ => self.types.align(ty),
        };
        Ok(self.literal(align.into(), Ty::SIZE, loc))
    }

    pub fn open_selection(&mut self, controlling: ExprId) -> Checked<Selection> {
        let controlling = self.value(controlling)?;
        Ok(Selection {
            ty: self.ty(controlling).unqualified(),
            associations: Vec::new(),
            chosen: None,
            default: None,
        })
    }

    /// `association` is `None` for `default`, here and below.
    pub fn selects(&self, selection: &Selection, association: Option<Ty>) -> bool {
        association.is_some_and(|ty| self.types.compatible(selection.ty, ty))
    }

    pub fn associate(
        &mut self,
        selection: &mut Selection,
        association: Option<Ty>,
        expr: ExprId,
        loc: Loc,
    ) -> Checked<()> {
        let repeated = match association {
            None => selection.default.replace(expr).is_some(),
            Some(ty) if self.types.size(ty).is_none() || self.types.is_variably_modified(ty) => {
                return self.fail(loc, format!("an association cannot have the type {}", self.spell(ty)));
            }
            Some(ty) => {
                let mut earlier = selection.associations.iter().rev().take(MAX_COMPARED_ASSOCIATIONS);
                let is_repeated = earlier.any(|&other| self.types.compatible(other, ty));
                selection.associations.push(ty);
                is_repeated
                    || self.selects(selection, association) && selection.chosen.replace(expr).is_some()
            }
        };
        if repeated {
            return self.fail(loc, "two associations of this '_Generic' match the same type");
        }
        Ok(())
    }

    pub fn close_selection(
        &mut self,
        Selection { ty, chosen, default, .. }: Selection,
        loc: Loc,
    ) -> Checked<ExprId> {
        chosen.or(default).ok_or_else(|| {
            self.error(loc, format!("this '_Generic' has no association for {}", self.spell(ty)))
        })
    }
}
