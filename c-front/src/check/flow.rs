//! The statements of the function being read: labels, jumps, and the guards that jumps may leave but not enter.

use rustc_hash::FxHashMap;

use super::convert::Context;
use super::scope::Space;
use super::{Checked, Checker, Meaning};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{
    BlockId, Case, ExprId, ExprKind, Flags, GlobalId, Guard, GuardId, GuardKind, Intrinsic, Label, LabelId,
    Outline, Stmt,
};
use crate::types::Ty;

pub struct Switch {
    pub ty: Ty,
    pub guard: GuardId,
    pub reached: bool,
    pub cases: Vec<Case>,
    pub default: Option<(LabelId, Loc)>,
}

#[derive(Clone, Copy)]
struct NamedLabel {
    name: Name,
    label: LabelId,
    /// Its definition, or else its first use.
    loc: Loc,
    used: bool,
}

pub struct Flow {
    pub function: Option<GlobalId>,
    pub result: Ty,
    pub statements: Vec<Stmt>,
    pub first_label: usize,
    pub first_local: usize,
    pub calls_setjmp: bool,
    pub strict_floats: bool,
    pub compares_quietly: bool,
    /// `NONE` in the function's own block.
    pub innermost_block: BlockId,
    /// Whether the next statement can be reached, as far as warnings care.
    pub reachable: bool,
    pub guard: GuardId,
    pub break_label: Option<LabelId>,
    pub continue_label: Option<LabelId>,
    pub switch: Option<Switch>,
    pub in_statement_expression: bool,
    /// The expression that ends a statement expression, and its place among the statements.
    pub last_value: Option<(ExprId, usize)>,
    pub outline: Outline,
    /// The innermost of the outline's blocks.
    pub block: u32,
    named: Vec<NamedLabel>,
    by_name: FxHashMap<Name, usize>,
    gotos: Vec<(GuardId, LabelId, Loc)>,
    label_addresses: u32,
}

impl Default for Flow {
    fn default() -> Flow {
        Flow {
            function: None,
            result: Ty::VOID,
            statements: Vec::new(),
            first_label: 0,
            first_local: 0,
            calls_setjmp: false,
            strict_floats: false,
            compares_quietly: false,
            innermost_block: BlockId::NONE,
            reachable: true,
            guard: GuardId::NONE,
            break_label: None,
            continue_label: None,
            switch: None,
            in_statement_expression: false,
            last_value: None,
            outline: Outline::default(),
            block: 0,
            named: Vec::new(),
            by_name: FxHashMap::default(),
            gotos: Vec::new(),
            label_addresses: 0,
        }
    }
}

impl Flow {
    pub fn start(&mut self, function: GlobalId, result: Ty, first_label: usize) {
        let mut statements = std::mem::take(&mut self.statements);
        statements.clear();
        let (function, first_local) = (Some(function), self.first_local);
        *self = Flow { function, result, statements, first_label, first_local, ..Flow::default() };
    }
}

impl Checker<'_, '_> {
    #[inline]
    pub(super) fn emit(&mut self, statement: Stmt) {
        self.flow.reachable &= match statement {
            Stmt::Goto { .. } | Stmt::Switch { .. } | Stmt::ComputedGoto(_) | Stmt::Return { .. } => false,
            Stmt::Expr(expr) => !self.never_returns(expr),
            _ => true,
        };
        self.flow.statements.push(statement);
    }

    /// Tells a debugger where the next statement is. A statement expression counts as part of its statement.
    #[inline]
    pub fn locate(&mut self, loc: Loc) {
        if self.options.describes() && !self.flow.in_statement_expression {
            self.flow.statements.push(Stmt::At(loc, self.flow.block));
        }
    }

    /// Opens one of the outline's blocks, and gives the one to go back to.
    #[inline]
    pub(super) fn open_outline(&mut self, loc: Loc) -> u32 {
        let Flow { outline, block, .. } = &mut self.flow;
        if !self.options.describes() {
            return 0;
        }
        outline.blocks.push((loc, *block));
        std::mem::replace(block, outline.blocks.len() as u32 - 1)
    }

    fn never_returns(&self, mut expr: ExprId) -> bool {
        loop {
            expr = match self.kind(expr) {
                ExprKind::Call(callee, _) => return self.callee_flags(callee).has(Flags::NO_RETURN),
                ExprKind::Intrinsic(Intrinsic::Unreachable | Intrinsic::Trap, _) => return true,
                ExprKind::Convert(inner) => inner,
                ExprKind::Sequence(operands) => self.unit.operands[operands.range().end - 1],
                _ => return false,
            }
        }
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        let guard = self.flow.guard;
        self.unit.labels.push(Label {
            guard,
            placed: false,
            reached: false,
            reached_later: false,
            address: 0,
        });
        LabelId::new(self.unit.labels.len() - 1)
    }

    pub fn place(&mut self, label: LabelId) {
        let data = &mut self.unit[label];
        (data.placed, data.guard) = (true, self.flow.guard);
        self.flow.reachable |= data.reached;
        self.flow.statements.push(Stmt::Label(label));
    }

    fn note_jump(&mut self, label: LabelId) {
        let data = &mut self.unit[label];
        data.reached |= self.flow.reachable;
        // A statement expression may be lowered after what follows it, as the step of a `for` is.
        data.reached_later |= data.placed || self.flow.in_statement_expression;
    }

    pub(super) fn jump(&mut self, label: LabelId) {
        self.note_jump(label);
        self.emit(Stmt::Goto { label, from: self.flow.guard });
    }

    pub(super) fn jump_if(&mut self, condition: ExprId, when: bool, label: LabelId) {
        match self.truth(condition) {
            Some(truth) if truth == when => self.jump(label),
            Some(_) => {}
            None => {
                self.note_jump(label);
                self.emit(Stmt::JumpIf { condition, when, label });
            }
        }
    }

    pub(super) fn new_named_label(&mut self, name: Name, loc: Loc) -> usize {
        let label = self.new_label();
        self.flow.named.push(NamedLabel { name, label, loc, used: false });
        self.flow.named.len() - 1
    }

    fn named_label(&mut self, name: Name, loc: Loc) -> usize {
        if let Some(Meaning::Label(index)) =
            self.scopes.find(Space::Label, name).map(|binding| binding.meaning)
        {
            return index;
        }
        if let Some(&index) = self.flow.by_name.get(&name) {
            return index;
        }
        let index = self.new_named_label(name, loc);
        self.flow.by_name.insert(name, index);
        index
    }

    fn used_label(&mut self, name: Name, loc: Loc) -> LabelId {
        let index = self.named_label(name, loc);
        self.flow.named[index].used = true;
        self.flow.named[index].label
    }

    /// An `excused` label is not reported if it is unused.
    pub fn define_label(&mut self, name: Name, loc: Loc, excused: bool) {
        let index = self.named_label(name, loc);
        let earlier = self.flow.named[index];
        if self.unit[earlier.label].placed {
            self.conflict(loc, format!("the label {} is defined twice", self.quote(name)), earlier.loc);
            return;
        }
        self.flow.named[index] = NamedLabel { loc, used: earlier.used || excused, ..earlier };
        self.place(earlier.label);
        self.flow.reachable = true;
    }

    pub fn goto(&mut self, name: Name, loc: Loc) {
        let label = self.used_label(name, loc);
        self.flow.gotos.push((self.flow.guard, label, loc));
        self.jump(label);
    }

    /// `&&name`, which is a small number.
    pub fn label_address(&mut self, name: Name, loc: Loc) -> Checked<ExprId> {
        if self.flow.function.is_none() {
            return self.fail(loc, "a label has an address only inside its function");
        }
        self.extension(loc, Since::Never, "addresses of labels");
        let label = self.used_label(name, loc);
        if self.unit[label].address == 0 {
            self.flow.label_addresses += 1;
            (self.unit[label].address, self.unit[label].reached_later) = (self.flow.label_addresses, true);
        }
        Ok(self.literal(self.unit[label].address.into(), Ty::VOID_POINTER, loc))
    }

    /// Opens a guard that lasts to the end of the block.
    pub(super) fn open_guard(&mut self, kind: GuardKind, loc: Loc) {
        self.unit.guards.push(Guard { parent: self.flow.guard, end: u32::MAX, kind, loc });
        self.flow.guard = GuardId::new(self.unit.guards.len() - 1);
    }

    /// Closes the guards that were opened inside `outer`.
    #[inline]
    pub(super) fn close_guards(&mut self, outer: GuardId) {
        let (from, mut has_work) = (self.flow.guard, false);
        while self.flow.guard != outer {
            let end = self.unit.guards.len() as u32;
            let guard = &mut self.unit[self.flow.guard];
            guard.end = end;
            has_work |= matches!(guard.kind, GuardKind::Cleanup(_) | GuardKind::Stack(_));
            self.flow.guard = guard.parent;
        }
        if has_work {
            self.emit(Stmt::Leave { from, to: outer });
        }
    }

    /// Reports a jump, from inside the guard `from`, that would enter the label's guard.
    pub(super) fn check_entry(&mut self, from: GuardId, label: LabelId, loc: Loc) {
        let target = self.unit[label].guard;
        if target == GuardId::NONE || (target.0..self.unit[target].end).contains(&from.0) {
            return;
        }
        let what = match self.unit[target].kind {
            GuardKind::Cleanup(_) => "the scope of a variable with a cleanup function",
            GuardKind::Stack(_) | GuardKind::VariableType => "the scope of a variable-length array",
            GuardKind::StatementExpression => "a statement expression",
        };
        self.error(loc, format!("this jump enters {what}"));
        self.pp.diagnostics.note(self.unit[target].loc, "it starts here");
    }

    /// Checks the function's labels, once all of it has been read.
    pub(super) fn check_jumps(&mut self) {
        for NamedLabel { name, label, loc, used } in std::mem::take(&mut self.flow.named) {
            if used && !self.unit[label].placed {
                self.error(loc, format!("the label {} is not defined", self.quote(name)));
            } else if !used {
                self.lint(loc, "unused-label", format!("unused label {}", self.quote(name)));
            }
        }
        for (from, label, loc) in std::mem::take(&mut self.flow.gotos) {
            self.check_entry(from, label, loc);
        }
    }

    /// What a `return` gives, or `NONE`.
    pub(super) fn returned_value(&mut self, value: Option<ExprId>, loc: Loc) -> Checked<ExprId> {
        const NEEDS_VALUE: &str = "this 'return' needs a value";
        match (value, self.types.is_void(self.flow.result)) {
            (Some(value), false) => return self.convert_for(Context::Return, value, self.flow.result),
            (Some(value), true) => {
                if !self.types.is_void(self.ty(value)) {
                    let message = "a function that returns 'void' returns a value";
                    self.pp.diagnostics.violation(loc, "return-type", message);
                } else {
                    self.extension(loc, Since::Never, "'return' with an expression in a 'void' function");
                }
                let value = self.value(value)?;
                self.emit(Stmt::Expr(value));
            }
            (None, false) if self.year() < 1999 => self.warn(loc, "return-type", NEEDS_VALUE),
            (None, false) => self.pp.diagnostics.violation(loc, "return-type", NEEDS_VALUE),
            (None, true) => {}
        }
        Ok(ExprId::NONE)
    }

    /// Warns about an expression statement whose value should have been used.
    pub(super) fn check_discarded(&mut self, expr: ExprId) {
        match self.kind(expr) {
            ExprKind::Call(callee, _) if self.callee_flags(callee).has(Flags::MUST_USE) => {
                self.warn(self.loc(expr), "unused-result", "the result of this call should be used");
            }
            ExprKind::Binary(..) => {
                self.lint(self.loc(expr), "unused-value", "the computed value is not used")
            }
            _ => {}
        }
    }
}
