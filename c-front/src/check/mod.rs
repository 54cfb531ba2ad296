//! The meaning of what the parser reads: scopes, typing rules, conversions and constant folding.
//!
//! The [`Checker`] builds the [`Unit`], and never sees a token. Each operator's function checks its operands,
//! makes their conversions explicit, and folds constants on the spot, so a constant expression is simply a
//! constant node.

mod asm;
mod atomic;
mod attribute;
mod builtin;
mod call;
mod complex;
mod convert;
mod cursor;
mod data;
mod declaration;
mod declarator;
mod expression;
mod flow;
mod format;
mod function;
mod global;
mod initializer;
mod inquiry;
mod library;
mod lint;
mod literal;
mod long_jump;
mod lvalue;
mod machine;
mod message;
mod notes;
mod numeric;
mod object_size;
mod operator;
mod overflow;
mod record;
mod scope;
mod statement;
mod string_folds;
mod validity;
mod variadic;
mod vector;

use ir::Span;
use rustc_hash::FxHashMap;

pub use asm::{WrittenAsm, WrittenOperand};
pub use attribute::{Attribute, Attributes, BIGGEST_ALIGNMENT, PrintFormat, has_attribute};
pub use builtin::{Builtin, has_builtin};
pub use cursor::{List, Repetition};
pub use declaration::{Specifiers, Storage, Uninitialized};
pub use declarator::{Brackets, Declarator, Derivation, Parameters};
pub use global::Declared;
pub use initializer::{Part, Progress, Unnamed};
pub use message::{Checked, Failed, MAX_NESTING};
pub use notes::Note;
pub use record::{TagKind, Tagged};
pub use scope::Meaning;
pub use statement::Test;

use crate::preprocess::Preprocessor;
use crate::source::Loc;
use crate::token::{Name, Names};
use crate::tree::{Code, Expr, ExprId, ExprKind, GlobalId, Intrinsic, Local, LocalId, Unit};
use crate::types::{Ty, Types};
use crate::{Options, roomy};
use flow::Flow;
use global::Known;
use scope::Scopes;

/// A name or a literal, and where it stands.
#[derive(Clone, Copy)]
pub struct Spelled {
    pub name: Name,
    pub loc: Loc,
}

pub struct Checker<'p, 'a> {
    /// For its names, its diagnostics and what pragmas have said.
    pp: &'p mut Preprocessor<'a>,
    options: &'p Options,
    types: Types,
    unit: Unit,
    /// Of the declaration at file scope that is being read.
    code: Code,
    scopes: Scopes,
    /// The names with linkage, whatever scope declared them.
    linked: FxHashMap<Name, GlobalId>,
    /// What else the compiler knows about each global.
    known: Vec<Known>,
    flow: Flow,
    /// The structure that a `va_list` is, or is an array of.
    va_list_tag: Ty,
    /// What is being read is the initializer of a static object.
    in_static_initializer: bool,
    /// In `Unit::intrinsics`.
    intrinsic_numbers: rustc_hash::FxHashMap<Name, u16>,
    /// What is being read must be an integer constant.
    needs_constant: bool,
    /// What is being read follows `__extension__`, so `-pedantic` lets it pass.
    is_excused: bool,
    /// Some variable is `constexpr`, so it may be read anywhere.
    has_constexpr: bool,
    /// The values of the `const` automatic variables that have a constant initializer.
    local_constants: FxHashMap<LocalId, i128>,
    /// A stack of the operands of unfinished calls and chains.
    operands: Vec<ExprId>,
    /// A stack of the assignments that give variable-length array types their lengths, which whoever asked
    /// for the type must run.
    lengths: Vec<ExprId>,
    /// How many bytes the initializers of static objects have written.
    static_bytes: u64,
    /// How many copies of values the ranges in designators have made.
    range_copies: u64,
    /// Only for a survey.
    notes: Option<Vec<(Loc, Note)>>,
}

/// The heights of the checker's stacks, to go back to after an error.
pub struct Checkpoint {
    operands: usize,
    lengths: usize,
    scopes: usize,
}

impl<'p, 'a> Checker<'p, 'a> {
    pub fn new(pp: &'p mut Preprocessor<'a>, options: &'p Options) -> Self {
        let mut checker = Checker {
            types: Types::new(pp.options().target, pp.options().char_is_signed()),
            pp,
            options,
            unit: Unit { locals: roomy(), globals: roomy(), ..Unit::default() },
            code: Code { exprs: roomy(), statements: Vec::new() },
            scopes: Scopes::new(),
            linked: FxHashMap::default(),
            known: roomy(),
            flow: Flow::default(),
            va_list_tag: Ty::VOID,
            in_static_initializer: false,
            intrinsic_numbers: Default::default(),
            is_excused: false,
            needs_constant: false,
            has_constexpr: false,
            local_constants: FxHashMap::default(),
            operands: Vec::new(),
            lengths: Vec::new(),
            static_bytes: 0,
            range_copies: 0,
            notes: None,
        };
        checker.predeclare_types();
        checker
    }

    /// Where the locals of the next declaration will start.
    #[inline]
    pub fn local_mark(&self) -> usize {
        self.unit.locals.len()
    }

    /// Ends a declaration at file scope, and forgets what only it had. A type may still name the variable of a length.
    pub fn close_external(&mut self, first_local: usize) {
        self.code.exprs.clear();
        self.code.statements.clear();
        let unowned = first_local.max(self.flow.first_local);
        if self.unit.locals[unowned..].iter().all(|local| local.is_parameter) {
            self.unit.locals.truncate(unowned);
        }
    }

    /// Ends the file.
    pub fn finish(mut self) -> (Unit, Types) {
        self.finish_globals();
        (self.unit, self.types)
    }

    /// Lends the preprocessor to the parser, which takes its tokens from it.
    #[inline]
    pub fn preprocessor(&mut self) -> &mut Preprocessor<'a> {
        self.pp
    }

    #[inline]
    pub fn names(&self) -> &Names {
        &self.pp.names
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// Of the chosen standard.
    #[inline]
    pub fn year(&self) -> u16 {
        self.pp.options().standard.year
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { operands: self.operands.len(), lengths: self.lengths.len(), scopes: self.scopes.depth() }
    }

    /// Forgets what was left unfinished. What follows counts as unreachable, which spares it some warnings.
    pub fn recover(&mut self, checkpoint: Checkpoint) {
        self.operands.truncate(checkpoint.operands);
        self.lengths.truncate(checkpoint.lengths);
        while self.scopes.depth() > checkpoint.scopes {
            self.scopes.close();
        }
        self.flow.reachable = false;
    }

    #[inline]
    fn node(&mut self, kind: ExprKind, ty: Ty, loc: Loc) -> ExprId {
        self.code.exprs.push(Expr { kind, ty, loc });
        ExprId::new(self.code.exprs.len() - 1)
    }

    #[inline]
    fn kind(&self, expr: ExprId) -> ExprKind {
        self.code[expr].kind
    }

    #[inline]
    fn ty(&self, expr: ExprId) -> Ty {
        self.code[expr].ty
    }

    #[inline]
    pub fn loc(&self, expr: ExprId) -> Loc {
        self.code[expr].loc
    }

    #[inline]
    fn constant(&self, expr: ExprId) -> Option<i128> {
        self.unit.constant(&self.code[expr], &self.types)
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
    fn has_strict_floats(&self) -> bool {
        (self.flow.strict_floats || self.pp.leniency.strict_floats_here) && !self.in_static_initializer
    }

    /// Whether only a constant will do here. Then `const` variables are read, and more calls are folded.
    #[inline]
    fn wants_constant(&self) -> bool {
        self.in_static_initializer || self.needs_constant
    }

    /// Whether `value` lies in the range of the integer type.
    fn holds(&self, ty: Ty, value: i128) -> bool {
        self.types.integer(ty).is_some_and(|integer| integer.wrap(value) == value)
    }

    fn new_local(&mut self, name: Option<Name>, loc: Loc, ty: Ty) -> LocalId {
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
    fn temporary(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let parts = self.written_parts(value).unwrap_or([value; 2]);
        if parts.iter().all(|&part| self.constant(part).is_some()) {
            (value, value)
        } else {
            self.variable_holding(value)
        }
    }

    /// Gives an assignment of `value` to a new variable, and that variable.
    fn variable_holding(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let (ty, loc) = (self.ty(value).unqualified(), self.loc(value));
        let local = self.new_local(None, loc, ty);
        let variable = self.node(ExprKind::Local(local), ty, loc);
        (self.node(ExprKind::Assign(variable, value), ty, loc), variable)
    }

    /// Where on the operand stack the next operand will be.
    #[inline]
    pub fn operand_mark(&self) -> usize {
        self.operands.len()
    }

    #[inline]
    pub fn push_operand(&mut self, operand: ExprId) {
        self.operands.push(operand);
    }

    /// Moves the top of the operand stack, from `first` on, into the tree.
    fn take_operands(&mut self, first: usize) -> Span {
        let start = self.unit.operands.len();
        self.unit.operands.extend_from_slice(&self.operands[first..]);
        self.operands.truncate(first);
        Span::new(start, self.unit.operands.len())
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[ExprId], ty: Ty, loc: Loc) -> ExprId {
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

    /// Where on the stack of array lengths those of the next type will start.
    #[inline]
    pub fn length_mark(&self) -> usize {
        self.lengths.len()
    }

    /// Forgets the array lengths from `first` on, which belong to a type that is only compared.
    pub fn drop_lengths(&mut self, first: usize) {
        self.lengths.truncate(first);
    }

    /// Runs the array lengths from `first` on before `expr`.
    pub fn after_lengths(&mut self, first: usize, expr: ExprId) -> ExprId {
        let start = self.operands.len();
        self.operands.extend(self.lengths.drain(first..));
        self.sequence(start, expr)
    }
}
