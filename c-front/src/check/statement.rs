//! Blocks, branches, loops and switches, which become a flat list of labels and jumps as they are read.
//!
//! What holds other statements is opened and closed. Opening gives a value that remembers the enclosing state,
//! and closing takes it back, so the parser's recursion is the only stack.

use ir::Span;

use super::expression::Evaluation;
use super::flow::Switch;
use super::{Checked, Checker, Failed, Meaning, Spelled};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::tree::{BlockId, Case, ExprId, ExprKind, GuardId, GuardKind, LabelId, Stmt};
use crate::types::{Qualifiers, Ty};

/// A loop's condition of at most this many nodes is also tested before the loop, which then needs no jump.
const MAX_COPIED_CONDITION: usize = 40;

pub struct OpenBlock {
    own: BlockId,
    outer: BlockId,
    outer_guard: GuardId,
    outer_outline: u32,
}

/// A loop's condition.
#[derive(Clone, Copy)]
pub struct Test {
    condition: ExprId,
    may_copy: bool,
    loc: Loc,
}

/// Where a loop's condition starts, in the source and in the tree.
pub struct TestStart {
    exprs: usize,
    statements: usize,
    loc: Loc,
}

pub struct OpenLoop {
    top: LabelId,
    next: LabelId,
    end: LabelId,
    outer_continue: Option<LabelId>,
    outer_break: Option<LabelId>,
}

/// A `while` or `for` loop, whose test is put at the bottom.
pub struct OpenTestedLoop {
    body: OpenLoop,
    bottom: LabelId,
    test: Test,
}

pub struct OpenSwitch {
    value: ExprId,
    /// Of the dispatch among the function's statements.
    position: usize,
    end: LabelId,
    outer: Option<Switch>,
    outer_break: Option<LabelId>,
}

pub struct OpenStatementExpression {
    loc: Loc,
    first_local: usize,
    first_statement: usize,
    own_block: BlockId,
    evaluation: Evaluation,
    is_nested: bool,
}

impl Checker<'_, '_> {
    /// Opens a scope that also bounds the lives of its variables.
    #[inline]
    pub fn open_block(&mut self, loc: Loc) -> OpenBlock {
        let (outer_guard, outer_outline) = (self.flow.guard, self.open_outline(loc));
        let own = BlockId::new(self.unit.block_ends.len());
        let outer = std::mem::replace(&mut self.flow.innermost_block, own);
        self.unit.block_ends.push(own);
        self.scopes.open();
        OpenBlock { own, outer, outer_guard, outer_outline }
    }

    #[inline]
    pub fn close_block(&mut self, block: OpenBlock) {
        self.unit.block_ends[block.own.index()] = BlockId::new(self.unit.block_ends.len());
        self.flow.innermost_block = block.outer;
        self.close_guards(block.outer_guard);
        self.scopes.close();
        self.flow.block = block.outer_outline;
    }

    /// One that `is_result` ends a statement expression.
    #[inline]
    pub fn expression_statement(&mut self, value: ExprId, is_result: bool) {
        if is_result {
            self.flow.last_value = Some((value, self.flow.statements.len()));
        } else {
            self.check_discarded(value);
        }
        self.emit(Stmt::Expr(value));
    }

    #[inline]
    pub fn condition(&mut self, condition: ExprId, is_parenthesized: bool) -> Checked<ExprId> {
        if matches!(self.kind(condition), ExprKind::Assign(..)) && !is_parenthesized {
            self.lint(self.loc(condition), "parentheses", "an assignment is used as a condition");
        }
        self.scalar_value(condition)
    }

    /// Gives the label that is reached if the condition is false, for the caller to place.
    #[inline]
    pub fn open_if(&mut self, condition: ExprId) -> LabelId {
        let otherwise = self.new_label();
        self.jump_if(condition, false, otherwise);
        otherwise
    }

    /// Gives the label behind the whole chain, which is `end` if an earlier `else` has made one.
    #[inline]
    pub fn open_else(&mut self, otherwise: LabelId, end: Option<LabelId>) -> LabelId {
        let end = end.unwrap_or_else(|| self.new_label());
        self.jump(end);
        self.place(otherwise);
        end
    }

    pub fn start_test(&self, loc: Loc) -> TestStart {
        TestStart { exprs: self.code.exprs.len(), statements: self.code.statements.len(), loc }
    }

    pub fn loop_test(&self, TestStart { exprs, statements, loc }: TestStart, condition: ExprId) -> Test {
        // A statement expression has labels, which can be placed only once.
        let is_small = self.code.exprs.len() - exprs <= MAX_COPIED_CONDITION;
        Test { condition, may_copy: is_small && self.code.statements.len() == statements, loc }
    }

    pub fn endless(&mut self, loc: Loc) -> Test {
        Test { condition: self.literal(1, Ty::INT, loc), may_copy: true, loc }
    }

    fn open_loop(&mut self, [top, next, end]: [LabelId; 3]) -> OpenLoop {
        self.place(top);
        let (outer_continue, outer_break) =
            (self.flow.continue_label.replace(next), self.flow.break_label.replace(end));
        OpenLoop { top, next, end, outer_continue, outer_break }
    }

    pub fn open_do_loop(&mut self) -> OpenLoop {
        let labels = [(); 3].map(|()| self.new_label());
        self.open_loop(labels)
    }

    pub fn close_loop_body(&mut self, body: &OpenLoop) {
        (self.flow.continue_label, self.flow.break_label) = (body.outer_continue, body.outer_break);
        self.place(body.next);
    }

    pub fn close_loop(&mut self, body: OpenLoop, condition: ExprId) {
        self.jump_if(condition, true, body.top);
        self.place(body.end);
    }

    pub fn open_tested_loop(&mut self, test: Test) -> OpenTestedLoop {
        let [top, next, bottom, end] = [(); 4].map(|()| self.new_label());
        let entered = self.flow.reachable;
        if test.may_copy {
            self.jump_if(test.condition, false, end);
        } else {
            self.jump(bottom);
            self.flow.reachable = entered;
        }
        OpenTestedLoop { body: self.open_loop([top, next, end]), bottom, test }
    }

    pub fn close_tested_loop(
        &mut self,
        OpenTestedLoop { body, bottom, test }: OpenTestedLoop,
        step: Option<ExprId>,
    ) {
        self.close_loop_body(&body);
        if let Some(step) = step {
            self.locate(self.loc(step));
            self.emit(Stmt::Expr(step));
        }
        self.place(bottom);
        self.locate(test.loc);
        self.close_loop(body, test.condition);
    }

    pub fn open_switch(&mut self, value: ExprId) -> Checked<OpenSwitch> {
        let value = self.integer_value(value, "the value of a switch")?;
        let value = self.promote(value);
        let (end, position) = (self.new_label(), self.flow.statements.len());
        let (guard, reached) = (self.flow.guard, self.flow.reachable);
        self.emit(Stmt::Switch { value, cases: Span::default(), default: end });
        let inner = Switch { ty: self.ty(value), guard, reached, cases: Vec::new(), default: None };
        let (outer, outer_break) = (self.flow.switch.replace(inner), self.flow.break_label.replace(end));
        Ok(OpenSwitch { value, position, end, outer, outer_break })
    }

    pub fn close_switch(&mut self, OpenSwitch { value, position, end, outer, outer_break }: OpenSwitch) {
        self.flow.break_label = outer_break;
        if let Some(Switch { cases, default, reached, .. }) = std::mem::replace(&mut self.flow.switch, outer)
        {
            let cases = self.sorted_cases(cases);
            self.unit[end].reached |= reached && default.is_none();
            let default = default.map_or(end, |(label, _)| label);
            self.flow.statements[position] = Stmt::Switch { value, cases, default };
        }
        self.place(end);
    }

    fn sorted_cases(&mut self, mut cases: Vec<Case>) -> Span {
        cases.sort_by_key(|case| case.low);
        for pair in cases.windows(2).filter(|pair| pair[1].low <= pair[0].high) {
            self.conflict(pair[1].loc, format!("duplicate case value {}", pair[1].low), pair[0].loc);
        }
        let first = self.unit.cases.len();
        self.unit.cases.append(&mut cases);
        Span::new(first, self.unit.cases.len())
    }

    /// Places a label that the innermost switch jumps to.
    fn switch_label(&mut self, loc: Loc) -> Checked<(LabelId, &mut Switch)> {
        let Some(&Switch { guard, reached, .. }) = self.flow.switch.as_ref() else {
            return self.fail(loc, "this label is not inside a switch");
        };
        // Labels in a row share one place, so that the switch sees one target.
        let label = match self.flow.statements.last() {
            Some(&Stmt::Label(label)) if self.unit[label].guard == self.flow.guard => label,
            _ => {
                let label = self.new_label();
                self.place(label);
                label
            }
        };
        self.check_entry(guard, label, loc);
        self.unit[label].reached |= reached;
        self.flow.reachable |= reached;
        self.flow.switch.as_mut().map(|switch| (label, switch)).ok_or(Failed)
    }

    pub fn case_label(&mut self, low: i128, high: i128, loc: Loc) -> Checked<()> {
        let integer = self.flow.switch.as_ref().and_then(|switch| self.types.integer(switch.ty));
        let [low, high] = [low, high].map(|value| integer.map_or(value, |integer| integer.wrap(value)));
        let (label, switch) = self.switch_label(loc)?;
        if low <= high {
            switch.cases.push(Case { low, high, label, loc });
        } else {
            self.warn(loc, "switch", "this case range is empty");
        }
        Ok(())
    }

    pub fn default_label(&mut self, loc: Loc) -> Checked<()> {
        let (label, switch) = self.switch_label(loc)?;
        if let Some((_, earlier)) = switch.default.replace((label, loc)) {
            self.conflict(loc, "a switch has only one 'default' label".to_owned(), earlier);
        }
        Ok(())
    }

    pub fn break_statement(&mut self, loc: Loc) -> Checked<()> {
        let target =
            self.flow.break_label.ok_or_else(|| self.error(loc, "'break' outside a loop or switch"))?;
        self.jump(target);
        Ok(())
    }

    pub fn continue_statement(&mut self, loc: Loc) -> Checked<()> {
        let target = self.flow.continue_label.ok_or_else(|| self.error(loc, "'continue' outside a loop"))?;
        self.jump(target);
        Ok(())
    }

    pub fn computed_goto(&mut self, target: ExprId) -> Checked<()> {
        let ty = self.types.pointer_to(Ty::VOID.with(Qualifiers::CONST));
        let target = self.convert_for_initializer(target, ty)?;
        self.emit(Stmt::ComputedGoto(target));
        Ok(())
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, loc: Loc) -> Checked<()> {
        let value = self.returned_value(value, loc)?;
        self.emit(Stmt::Return { value, from: self.flow.guard });
        Ok(())
    }

    pub fn declare_local_label(&mut self, Spelled { name, loc }: Spelled) {
        let index = self.new_named_label(name, loc);
        self.scopes.bind(name, loc, Meaning::Label(index));
    }

    /// Comes before the block is opened.
    pub fn open_statement_expression(&mut self, loc: Loc) -> Checked<OpenStatementExpression> {
        if self.flow.function.is_none() {
            return self.fail(loc, "a statement expression is only allowed inside a function");
        }
        self.extension(loc, Since::Never, "statement expressions");
        let evaluation = self.skip_if(false);
        self.in_static_initializer = false;
        Ok(OpenStatementExpression {
            loc,
            first_local: self.unit.locals.len(),
            first_statement: self.flow.statements.len(),
            own_block: BlockId::new(self.unit.block_ends.len()),
            evaluation,
            is_nested: std::mem::replace(&mut self.flow.in_statement_expression, true),
        })
    }

    /// Forbids jumps into a statement expression's block.
    pub fn guard_statement_expression(&mut self, loc: Loc) -> GuardId {
        self.open_guard(GuardKind::StatementExpression, loc);
        self.flow.guard
    }

    /// Takes the last statement as the value of a statement expression, if it is an expression.
    pub fn take_last_value(&mut self, own_guard: GuardId) -> ExprId {
        let last =
            self.flow.last_value.take().filter(|&(_, position)| position + 1 == self.flow.statements.len());
        let Some((value, _)) = last.filter(|&(value, _)| !self.types.is_void(self.ty(value))) else {
            return ExprId::NONE;
        };
        self.flow.statements.pop();
        if self.flow.guard == own_guard {
            return value;
        }
        let (assignment, copy) = self.temporary(value);
        self.emit(Stmt::Expr(assignment));
        copy
    }

    /// Leaves the statement expression, even if its block has failed.
    pub fn close_statement_expression(
        &mut self,
        open: OpenStatementExpression,
        value: Checked<ExprId>,
    ) -> Checked<ExprId> {
        let OpenStatementExpression { loc, first_local, first_statement, own_block, .. } = open;
        self.flow.in_statement_expression = open.is_nested;
        // The expression may well be one that is not evaluated.
        self.resume(open.evaluation);
        let start = self.code.statements.len();
        self.code.statements.extend(self.flow.statements.drain(first_statement..));
        let value = value?;
        let statements = Span::new(start, self.code.statements.len());
        let ty = if value == ExprId::NONE { Ty::VOID } else { self.ty(value).unqualified() };
        if self.types.is_pointer(ty) || !self.types.is_scalar(ty) && ty != Ty::VOID {
            // The value may lie in one of its variables, and is read afterward.
            let own = self.unit.locals[first_local..].iter_mut().filter(|local| local.block == own_block);
            own.for_each(|local| local.block = self.flow.innermost_block);
        }
        if statements.len == 0 && value != ExprId::NONE && self.constant(value).is_some() {
            return Ok(value);
        }
        Ok(self.node(ExprKind::Statements(statements, value), ty, loc))
    }
}
