//! The meaning of what the parser reads: scopes, typing rules, conversions and constant folding.
//!
//! Nothing here looks at tokens. Each operator's function checks its operands, makes their conversions
//! explicit, and folds constants on the spot, so a constant expression is simply a constant node.

mod call;
mod convert;
mod data;
mod flow;
mod format;
mod global;
mod library;
mod lint;
mod lvalue;
mod object_size;
mod operator;
mod scope;
mod vector;

use ir::Span;

pub use flow::{Flow, Switch};
pub use global::{Declared, Known, Linking};
pub use library::is_library_function;
pub use scope::{Binding, Meaning, Scopes, Space};

use crate::parse::Parser;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{Expr, ExprId, ExprKind, Intrinsic, Local, LocalId};
use crate::types::Ty;

impl Parser<'_, '_> {
    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: Ty, loc: Loc) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, loc });
        ExprId::new(self.unit.exprs.len() - 1)
    }

    #[inline]
    pub fn kind(&self, expr: ExprId) -> ExprKind {
        self.unit[expr].kind
    }

    #[inline]
    pub fn ty(&self, expr: ExprId) -> Ty {
        self.unit[expr].ty
    }

    #[inline]
    pub fn loc(&self, expr: ExprId) -> Loc {
        self.unit[expr].loc
    }

    #[inline]
    pub fn constant(&self, expr: ExprId) -> Option<i128> {
        self.unit.constant(expr, &self.types)
    }

    /// A constant of any scalar type: an integer, which is wrapped, or a float's bits.
    #[inline]
    pub fn literal(&mut self, value: i128, ty: Ty, loc: Loc) -> ExprId {
        let value = self.types.integer(ty).map_or(value, |integer| integer.wrap(value));
        if self.types.size(ty) <= Some(8) {
            return self.node(ExprKind::Constant(value as u64), ty, loc);
        }
        self.unit.wide.push(value);
        self.node(ExprKind::WideConstant(self.unit.wide.len() as u32 - 1), ty, loc)
    }

    /// Whether what is being read will run in a rounding mode, and with flags, that the program may use.
    #[inline]
    pub fn has_strict_floats(&self) -> bool {
        (self.flow.strict_floats || self.pp.leniency.strict_floats_here) && !self.in_static_initializer
    }

    /// Whether `value` lies in the range of the integer type.
    pub fn holds(&self, ty: Ty, value: i128) -> bool {
        self.types.integer(ty).is_some_and(|integer| integer.wrap(value) == value)
    }

    pub fn new_local(&mut self, name: Option<Name>, loc: Loc, ty: Ty) -> LocalId {
        self.unit.locals.push(Local {
            name,
            loc,
            ty,
            align: 0,
            address_taken: false,
            used: false,
            is_parameter: false,
            is_register: false,
            register: None,
            block: self.flow.innermost_block,
        });
        LocalId::new(self.unit.locals.len() - 1)
    }

    /// Gives an expression that evaluates `value`, and one that gives the same value again afterwards.
    pub fn temporary(&mut self, value: ExprId) -> (ExprId, ExprId) {
        if self.constant(value).is_some() { (value, value) } else { self.variable_holding(value) }
    }

    /// Gives an assignment of `value` to a new variable, and that variable.
    pub fn variable_holding(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let (ty, loc) = (self.ty(value).unqualified(), self.loc(value));
        let local = self.new_local(None, loc, ty);
        let variable = self.node(ExprKind::Local(local), ty, loc);
        (self.node(ExprKind::Assign(variable, value), ty, loc), variable)
    }

    /// Moves the top of the operand stack, from `first` on, into the tree.
    pub fn take_operands(&mut self, first: usize) -> Span {
        let start = self.unit.operands.len();
        self.unit.operands.extend_from_slice(&self.operands[first..]);
        self.operands.truncate(first);
        Span::new(start, self.unit.operands.len())
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[ExprId], ty: Ty, loc: Loc) -> ExprId {
        let start = self.unit.operands.len();
        self.unit.operands.extend_from_slice(operands);
        self.node(ExprKind::Intrinsic(intrinsic, Span::new(start, self.unit.operands.len())), ty, loc)
    }

    /// Evaluates the operands on the stack from `first` on, and then gives `last`.
    pub fn sequence(&mut self, first: usize, last: ExprId) -> ExprId {
        if self.operands.len() == first {
            return last;
        }
        self.operands.push(last);
        let operands = self.take_operands(first);
        self.node(ExprKind::Sequence(operands), self.ty(last).unqualified(), self.loc(last))
    }

    /// Runs the array lengths from `first` on before `expr`.
    pub fn after_lengths(&mut self, first: usize, expr: ExprId) -> ExprId {
        let start = self.operands.len();
        self.operands.extend(self.lengths.drain(first..));
        self.sequence(start, expr)
    }
}
