//! A function's body: its flat list of statements becomes blocks.

use ir::source::Line;
use ir::{Arch, Attributes, Block, Extensions, Hint, Inlining, Inst, Op, Protector, Span, Sym, Type, refill};

use super::intrinsic::STACK_ALIGNMENT;
use super::place::Home;
use super::{Lowerer, Operand};
use crate::tree::{
    BinaryOp, Body, Case, ExprId, Flags, GlobalId, GuardId, GuardKind, LabelId, LocalId, Stmt,
};
use crate::types::Class;

impl Lowerer<'_, '_> {
    pub(super) fn define_function(&mut self, id: GlobalId, sym: Sym, body: &Body) {
        self.code = body.code.take();
        self.lower_body(id, sym, body);
        // Such a function may have several copies.
        if self.unit[id].flags.has(Flags::INLINE_ONLY | Flags::FORWARDS) {
            body.code.set(std::mem::take(&mut self.code));
        }
    }

    fn lower_body(&mut self, id: GlobalId, mut sym: Sym, body: &Body) {
        self.function.has_wide_vectors = self.has_wide_vectors(id);
        let function = &mut self.function;
        (function.id, function.result_address, function.dispatch) = (id, None, None);
        (function.first_local, function.first_label) =
            (body.locals.start as usize, body.labels.start as usize);
        refill(&mut function.homes, body.locals.len as usize, None);
        refill(&mut function.blocks, body.labels.len as usize, Block::NONE);

        (function.first_block, function.statement) = (body.first_block, 0);

        let forwarded = self.forwarded_types.remove(&sym);
        if self.own_prototype().is_microsoft && !self.unit[id].flags.has(Flags::NAKED) {
            sym = self.define_microsoft_entry(sym, body);
        }
        self.enter(sym, body, forwarded.as_deref());
        self.builder.func.attributes = self.attributes(id, body);
        if self.options.describes() {
            self.describe_function(id, body);
        }
        if self.builder.func.attributes.naked {
            self.naked_body(body.statements);
        } else {
            self.receive_parameters(body, forwarded.as_deref());
            if self.realigns_stack() {
                self.realign_stack();
            }
            if self.options.describes() {
                self.describe_variables(body);
            }
            self.statements(body.statements);
            self.dispatch(body.labels);
        }
        if self.builder.is_too_large() {
            return self.pp.diagnostics.fatal(self.unit[id].loc, ir::TooLarge.to_string());
        }
        self.builder.finish();
        // A copy has no spare room, and leaves the builder its buffers.
        self.module.funcs.push(self.builder.func.trimmed());
    }

    pub(super) fn attributes(&self, id: GlobalId, body: &Body) -> Attributes {
        let (flags, options) = (self.unit[id].flags, self.options);
        let naked = flags.has(Flags::NAKED);
        let inlining = match () {
            () if naked || flags.has(Flags::NO_INLINE) => Inlining::Never,
            () if flags.has(Flags::ALWAYS_INLINE) => Inlining::Always,
            () if options.no_inlining => Inlining::Never,
            () if flags.has(Flags::INLINE) => Inlining::Wanted,
            () => Inlining::Auto,
        };
        let protector = match () {
            () if naked || flags.has(Flags::NO_CANARY) => Protector::None,
            () if flags.has(Flags::CANARY) => Protector::All,
            () => options.protector,
        };
        Attributes {
            inlining,
            calls_setjmp: body.calls_setjmp,
            naked,
            align: self.unit[id].align.max(options.function_alignment),
            protector,
            marks_branches: options.marks_branches,
            may_fork: options.may_fork,
            extensions: Extensions(self.extensions(id).0 & !options.level_extensions.0),
            no_tail_calls: options.no_tail_calls,
            strict_float: body.strict_floats,
            compares_quietly: body.compares_quietly,
            ..Attributes::default()
        }
    }

    /// No other machine lets a caller misalign the stack.
    pub(super) fn realigns_stack(&self) -> bool {
        self.unit[self.function.id].flags.has(Flags::REALIGNS_STACK)
            && self.types.target.arch() == Arch::X86_64
    }

    fn realign_stack(&mut self) {
        // An `Alloca` tells the back end that the stack pointer moves.
        let nothing = self.builder.constant(self.pointer, 0);
        self.alloca(nothing, STACK_ALIGNMENT);
        let stack = self.builder.push(Inst::nullary(Op::StackSave, self.pointer));
        let aligned = self.builder.binary_imm(Op::And, stack, -i64::from(STACK_ALIGNMENT));
        self.builder.push(Inst::unary(Op::StackRestore, Type::Void, aligned));
    }

    fn naked_body(&mut self, statements: Span) {
        let unit = self.unit;
        for at in statements.range() {
            match self.code.statements[at] {
                Stmt::Asm(index) if unit.asms[index as usize].operands.is_empty() => {
                    self.asm(&unit.asms[index as usize])
                }
                Stmt::Return { value: ExprId::NONE, .. } | Stmt::Label(_) | Stmt::At(..) => {}
                _ => {
                    self.error(
                        unit[self.function.id].loc,
                        "a naked function may hold only 'asm' statements without operands",
                    );
                    break;
                }
            }
        }
        self.builder.unreachable();
    }

    pub(super) fn statements(&mut self, statements: Span) {
        for at in statements.range() {
            let statement = self.code.statements[at];
            if self.builder.is_too_large() {
                return;
            }
            if self.builder.is_open() || matches!(statement, Stmt::Label(_)) {
                self.function.statement += u32::from(self.function.depth == 0);
                self.statement(statement);
            }
        }
    }

    #[inline]
    fn statement(&mut self, statement: Stmt) {
        match statement {
            Stmt::At(loc, block) => {
                let line = self.line(loc, block);
                self.builder.set_line(line);
            }
            Stmt::Expr(expr) => self.effect(expr),
            Stmt::Initialize(local, steps) => self.initialize(local, steps),
            Stmt::Allocate { array, size, saved } => self.allocate(array, size, saved),
            Stmt::Label(label) => {
                let is_target =
                    self.function.blocks[label.index() - self.function.first_label] != Block::NONE;
                if is_target || self.unit[label].reached_later {
                    let block = self.block(label);
                    self.builder.switch_to(block);
                    // What leads on from here is no part of the statement above.
                    if self.options.describes() && self.function.depth == 0 {
                        self.builder.set_line(Line::default());
                    }
                }
            }
            Stmt::Goto { label, from } => {
                self.leave(from, self.unit[label].guard, true);
                let block = self.block(label);
                self.builder.jump(block);
            }
            Stmt::JumpIf { condition, when, label } => {
                let block = self.block(label);
                self.jump_if(condition, when, block, Hint::None);
            }
            Stmt::Switch { value, cases, default } => {
                self.switch(value, &self.unit.cases[cases.range()], default)
            }
            Stmt::ComputedGoto(target) => self.computed_goto(target),
            Stmt::Return { value, from } => self.return_value(value, from),
            Stmt::Leave { from, to } => self.leave(from, to, true),
            Stmt::Asm(index) => self.asm(&self.unit.asms[index as usize]),
        }
    }

    #[inline]
    fn block(&mut self, label: LabelId) -> Block {
        let block = &mut self.function.blocks[label.index() - self.function.first_label];
        if *block == Block::NONE {
            *block = self.builder.new_block();
        }
        *block
    }

    /// Does the work of the guards from `from` out to `to`. A return need not free the stack.
    pub(super) fn leave(&mut self, mut from: GuardId, to: GuardId, frees_stack: bool) {
        while from != to {
            match self.unit[from].kind {
                GuardKind::Cleanup(call) => self.effect(call),
                GuardKind::Stack(saved) if frees_stack => {
                    let place = self.local(saved);
                    let pointer = self.load(place, self.unit[saved].ty).word();
                    self.builder.push(Inst::unary(Op::StackRestore, Type::Void, pointer));
                }
                _ => {}
            }
            from = self.unit[from].parent;
        }
    }

    fn allocate(&mut self, array: LocalId, size: ExprId, saved: LocalId) {
        let size = self.word(size);
        let (before, place) =
            (self.builder.push(Inst::nullary(Op::StackSave, self.pointer)), self.local(saved));
        self.store(place, self.unit[saved].ty, Operand::Word(before));
        let address = self.alloca(size, self.unit[array].align.max(self.types.align(self.unit[array].ty)));
        if let Home::Indirect(variable) = self.home(array) {
            self.builder.write(variable, address);
        }
        self.show_address(array, address);
    }

    fn switch(&mut self, value: ExprId, cases: &[Case], default: LabelId) {
        let (class, operand) = (self.class(value), self.value(value));
        let default = self.block(default);
        let Operand::Word(word) = operand else { return self.wide_switch(class, operand, cases, default) };
        let mask = u64::MAX >> (64 - self.word_type(class).bits());
        let mut ranges: Vec<ir::Case> = Vec::with_capacity(cases.len());
        for case in cases {
            ranges.push(ir::Case {
                low: case.low as u64 & mask,
                high: case.high as u64 & mask,
                to: self.block(case.label),
            });
        }
        self.builder.switch(word, &ranges, default);
    }

    fn wide_switch(&mut self, class: Class, value: Operand, cases: &[Case], default: Block) {
        for case in cases {
            let (low, high) = (self.constant(class, case.low), self.constant(class, case.high));
            let (above, below) = (
                self.operate(BinaryOp::Ge, class, value, low),
                self.operate(BinaryOp::Le, class, value, high),
            );
            let (inside, block) =
                (self.builder.binary(Op::And, above.word(), below.word()), self.block(case.label));
            self.builder.branch_away(inside, true, block, Hint::None);
        }
        self.builder.jump(default);
    }

    fn computed_goto(&mut self, target: ExprId) {
        let number = self.word(target);
        let builder = &mut self.builder;
        let (block, variable) = *self
            .function
            .dispatch
            .get_or_insert_with(|| (builder.new_block(), builder.new_var(self.pointer)));
        builder.write(variable, number);
        builder.jump(block);
    }

    /// Writes the block that takes every computed goto to the label of its number.
    fn dispatch(&mut self, labels: Span) {
        let Some((block, variable)) = self.function.dispatch else { return };
        let nowhere = self.builder.new_block();
        let mut targets = Vec::new();
        for (label, &target) in self.unit.labels[labels.range()].iter().zip(&self.function.blocks) {
            if label.address != 0 && target != Block::NONE {
                targets.resize(targets.len().max(label.address as usize + 1), nowhere);
                targets[label.address as usize] = target;
            }
        }
        self.builder.switch_to(block);
        let number = self.builder.read(variable);
        self.builder.jump_table(number, &targets, nowhere);
        self.builder.switch_to(nowhere);
        self.builder.unreachable();
    }
}
