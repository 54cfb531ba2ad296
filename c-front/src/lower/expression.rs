//! Expressions, for their value, for their effects alone, or as conditions that branch.

use ir::{Block, Hint, Span, Type, Value};

use super::place::{Location, Place};
use super::{Lowerer, Operand, is_pair};
use crate::constant;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Intrinsic};
use crate::types::{Class, Qualifiers, Ty};

/// How deep an expression's tree may be. Chains of one kind of operator count once.
const MAX_DEPTH: u32 = 2048;

impl<'l> Lowerer<'l, '_> {
    /// Runs `lower` one level further down the tree, unless that is too deep.
    #[inline]
    pub(super) fn deeper<T>(&mut self, expr: ExprId, fallback: T, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.function.depth == MAX_DEPTH {
            self.too_deep(expr);
            return fallback;
        }
        self.function.depth += 1;
        let result = lower(self);
        self.function.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self, expr: ExprId) {
        self.pp
            .diagnostics
            .fatal(self.code[expr].loc, format!("the expression is deeper than the limit of {MAX_DEPTH}"));
    }

    #[inline]
    pub(super) fn operands(&self, span: Span) -> &'l [ExprId] {
        &self.unit.operands[span.range()]
    }

    #[inline]
    pub(super) fn word(&mut self, expr: ExprId) -> Value {
        self.value(expr).word()
    }

    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Operand {
        match self.deeper(expr, None, |lowerer| Some(lowerer.evaluate(expr))) {
            Some(value) => value,
            None => self.constant(self.class(expr), 0),
        }
    }

    fn evaluate(&mut self, expr: ExprId) -> Operand {
        let Expr { kind, ty, .. } = self.code[expr];
        match kind {
            ExprKind::Constant(bits) => {
                Operand::Word(self.builder.constant(self.word_type(self.types.class(ty)), bits))
            }
            ExprKind::WideConstant(index) => {
                self.constant(self.types.class(ty), self.unit.wide[index as usize])
            }
            ExprKind::Local(local) if !ty.is(Qualifiers::VOLATILE) => {
                let place = self.local(local);
                self.load(place, ty)
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::String(_)
            | ExprKind::Literal(..)
            | ExprKind::Deref(_)
            | ExprKind::Member(..) => self.read(expr),
            ExprKind::AddressOf(object) => Operand::Word(self.address_of(object)),
            ExprKind::Convert(inner) if self.types.is_void(ty) => {
                self.effect(inner);
                Operand::None
            }
            ExprKind::Convert(inner) => {
                let value = self.value(inner);
                self.convert(value, self.class(inner), self.types.class(ty))
            }
            ExprKind::Negate(inner) => {
                let value = self.value(inner);
                self.negate(value, self.class(inner))
            }
            ExprKind::Not(inner) => {
                let value = self.value(inner);
                Operand::Word(self.compare_with_zero(BinaryOp::Eq, value, self.class(inner)))
            }
            ExprKind::Binary(..) => self.binary_chain(expr),
            ExprKind::Logical { all, operands } => self.logical_value(all, self.operands(operands)),
            ExprKind::Sequence(operands) => {
                let last = self.all_but_last(operands);
                self.value(last)
            }
            ExprKind::Conditional(..) => self.conditional(expr, ty),
            ExprKind::Assign(target, value) => self.assign(target, value, true),
            ExprKind::Update { op, gives_old, target, operand } => {
                self.update(op, target, operand, Some(gives_old))
            }
            ExprKind::Modify { gives_old, target, old, new } => self.modify(target, old, new, gives_old),
            ExprKind::Call(callee, arguments) => self.call(callee, self.operands(arguments), ty, None),
            ExprKind::Intrinsic(intrinsic, operands) => {
                self.intrinsic(intrinsic, self.operands(operands), ty)
            }
            ExprKind::Statements(statements, value) => {
                self.statements(statements);
                if value == ExprId::NONE { Operand::None } else { self.value(value) }
            }
        }
    }

    pub(super) fn constant(&mut self, class: Class, value: i128) -> Operand {
        let ty = self.word_type(class);
        match class {
            Class::Void => Operand::None,
            _ if self.is_in_memory(class) => Operand::Memory(self.builder.constant(ty, value as u64)),
            Class::Float(Type::F80 | Type::F128) | Class::Vector(_) => {
                Operand::Word(self.builder.func.wide_constant(ty, value as u128))
            }
            _ if is_pair(class) => Operand::Pair(
                self.builder.constant(ty, value as u64),
                self.builder.constant(ty, (value >> 64) as u64),
            ),
            _ => Operand::Word(self.builder.constant(ty, value as u64)),
        }
    }

    /// Evaluates the first operands of a sequence, and gives the last.
    fn all_but_last(&mut self, operands: Span) -> ExprId {
        let operands = self.operands(operands);
        operands[..operands.len() - 1].iter().for_each(|&operand| self.effect(operand));
        operands[operands.len() - 1]
    }

    pub(super) fn effect(&mut self, expr: ExprId) {
        self.deeper(expr, (), |lowerer| {
            let Expr { kind, ty, .. } = lowerer.code[expr];
            match kind {
                ExprKind::Constant(_) => {}
                ExprKind::Assign(target, value) => _ = lowerer.assign(target, value, false),
                ExprKind::Update { op, target, operand, .. } => _ = lowerer.update(op, target, operand, None),
                ExprKind::Convert(inner) if !lowerer.builder.func.attributes.strict_float => {
                    lowerer.effect(inner)
                }
                ExprKind::Sequence(operands) => {
                    lowerer.operands(operands).iter().for_each(|&operand| lowerer.effect(operand))
                }
                ExprKind::Conditional(..) => _ = lowerer.conditional(expr, Ty::VOID),
                ExprKind::Deref(_) | ExprKind::Member(..)
                    if !ty.is(Qualifiers::VOLATILE) && !ty.is(Qualifiers::ATOMIC) =>
                {
                    _ = lowerer.place(expr)
                }
                _ => _ = lowerer.evaluate(expr),
            }
        });
    }

    /// Walks down the left operands without recursion, since `a + b + c + ...` may be very long.
    fn binary_chain(&mut self, mut expr: ExprId) -> Operand {
        let bottom = self.spine.len();
        while let ExprKind::Binary(_, left, _) = self.code[expr].kind {
            self.spine.push(expr);
            expr = left;
        }
        let mut value = self.value(expr);
        while self.spine.len() > bottom
            && let Some(Expr { kind: ExprKind::Binary(op, left, right), ty, .. }) =
                self.spine.pop().map(|expr| self.code[expr])
        {
            let right = self.value(right);
            value = match self.types.is_pointer(ty) {
                true => self.move_pointer(op, value, right),
                false => self.operate(op, self.class(left), value, right),
            };
        }
        value
    }

    fn logical_value(&mut self, all: bool, operands: &[ExprId]) -> Operand {
        let (&last, first) = operands.split_last().expect("a chain has operands");
        let (result, done) = (self.builder.new_var(Type::I32), self.builder.new_block());
        let decided = self.builder.constant(Type::I32, (!all).into());
        self.builder.write(result, decided);
        for &operand in first {
            self.jump_if(operand, !all, done, Hint::None);
        }
        let value = self.value(last);
        let truth = if self.is_boolean(last) {
            value.word()
        } else {
            self.compare_with_zero(BinaryOp::Ne, value, self.class(last))
        };
        self.builder.write(result, truth);
        self.builder.switch_to(done);
        Operand::Word(self.builder.read(result))
    }

    fn is_boolean(&self, expr: ExprId) -> bool {
        match self.code[expr].kind {
            ExprKind::Binary(op, ..) => op.is_comparison(),
            ExprKind::Not(_) | ExprKind::Logical { .. } => true,
            _ => false,
        }
    }

    /// Lowers `a ? b : c ? d : ...` in a loop. With the type `void`, only for its effects.
    fn conditional(&mut self, mut expr: ExprId, ty: Ty) -> Operand {
        let result = match self.types.class(ty) {
            Class::Void => None,
            class if self.is_in_memory(class) => Some(Place::Memory(Location::at(self.temporary(ty)))),
            class if is_pair(class) => {
                Some(Place::Variables(self.builder.new_var(Type::I64), self.builder.new_var(Type::I64)))
            }
            class => Some(Place::Variable(self.builder.new_var(self.word_type(class)))),
        };
        let done = self.builder.new_block();
        while let ExprKind::Conditional(condition, if_true, if_false) = self.code[expr].kind {
            let otherwise = self.builder.new_block();
            self.jump_if(condition, false, otherwise, Hint::None);
            self.arm(if_true, result, ty);
            self.builder.jump(done);
            self.builder.switch_to(otherwise);
            expr = if_false;
        }
        self.arm(expr, result, ty);
        self.builder.switch_to(done);
        result.map_or(Operand::None, |place| self.load(place, ty))
    }

    fn arm(&mut self, expr: ExprId, result: Option<Place>, ty: Ty) {
        match result {
            Some(place) => {
                let value = self.value(expr);
                self.store(place, ty, value);
            }
            None => self.effect(expr),
        }
    }

    /// Jumps to `target` if the truth of `condition` is `when`, and else goes on. The hint speaks of the condition.
    pub(super) fn jump_if(&mut self, condition: ExprId, when: bool, target: Block, hint: Hint) {
        self.deeper(condition, (), |lowerer| lowerer.branch(condition, when, target, hint));
    }

    fn branch(&mut self, condition: ExprId, when: bool, target: Block, hint: Hint) {
        let class = self.class(condition);
        let is_zero = |expr: ExprId| matches!(self.code[expr].kind, ExprKind::Constant(0));
        match self.code[condition].kind {
            ExprKind::Constant(bits) if constant::is_true(class, bits.into()) == when => {
                self.builder.jump(target)
            }
            ExprKind::Constant(_) => {}
            ExprKind::Not(inner) => self.jump_if(inner, !when, target, hint.negated()),
            ExprKind::Binary(BinaryOp::Eq, inner, zero) if is_zero(zero) => {
                self.jump_if(inner, !when, target, hint.negated())
            }
            ExprKind::Binary(BinaryOp::Ne, inner, zero) if is_zero(zero) => {
                self.jump_if(inner, when, target, hint)
            }
            ExprKind::Convert(inner) if keeps_truth(self.class(inner), class) => {
                self.jump_if(inner, when, target, hint)
            }
            ExprKind::Intrinsic(Intrinsic::Expect(expected), operands) => {
                self.jump_if(
                    self.operands(operands)[0],
                    when,
                    target,
                    if expected { Hint::Likely } else { Hint::Unlikely },
                );
            }
            ExprKind::Sequence(operands) => {
                let last = self.all_but_last(operands);
                self.jump_if(last, when, target, hint);
            }
            ExprKind::Logical { all, operands } => {
                self.logical_branch(all, self.operands(operands), when, target, hint)
            }
            _ => {
                let truth = match self.evaluate(condition) {
                    Operand::Word(word) if matches!(class, Class::Integer(_)) => word,
                    value => self.compare_with_zero(BinaryOp::Ne, value, class),
                };
                match self.builder.func.as_const(truth) {
                    Some(bits) if (bits != 0) == when => self.builder.jump(target),
                    Some(_) => {}
                    None => self.builder.branch_away(truth, when, target, hint),
                }
            }
        }
    }

    fn logical_branch(&mut self, all: bool, operands: &[ExprId], when: bool, target: Block, hint: Hint) {
        let (&last, first) = operands.split_last().expect("a chain has operands");
        // A likely `&&` has likely operands, but an unlikely one may owe that to any of them.
        let early_hint = if (hint == Hint::Likely) == all { hint } else { Hint::None };
        let decided = if when == all { self.builder.new_block() } else { target };
        for &operand in first {
            self.jump_if(operand, !all, decided, early_hint);
        }
        self.jump_if(last, when, target, hint);
        if when == all {
            self.builder.switch_to(decided);
        }
    }

    fn assign(&mut self, target: ExprId, value: ExprId, is_used: bool) -> Operand {
        let (value, ty) = (self.value(value), self.code[target].ty);
        let place = self.place(target);
        self.store(place, ty, value);
        if is_used { self.stored(place, ty, value) } else { Operand::None }
    }

    /// The value of an assignment, without reading a scalar or a volatile object again.
    fn stored(&mut self, place: Place, ty: Ty, value: Operand) -> Operand {
        match place {
            Place::BitField(_, bits) => self.truncated(value, bits, self.types.is_signed(ty)),
            // An aggregate is read only when it is used, and by then the source may have changed.
            Place::Memory(location) if matches!(value, Operand::Memory(_)) && ty == ty.unqualified() => {
                Operand::Memory(self.address(location))
            }
            _ => value,
        }
    }

    /// `gives_old` is `None` if the result is not used.
    fn update(&mut self, op: BinaryOp, target: ExprId, operand: ExprId, gives_old: Option<bool>) -> Operand {
        let (ty, class, operand) = (self.code[target].ty, self.class(operand), self.value(operand));
        let place = self.place(target);
        let (old, new) = match place {
            Place::Memory(location) if ty.is(Qualifiers::ATOMIC) => {
                let address = self.address(location);
                self.atomic_update(address, ty.unqualified(), op, class, operand, false)
            }
            _ => {
                let old = match self.load(place, ty) {
                    old @ Operand::Memory(_) if gives_old == Some(true) => {
                        Operand::Memory(self.copy_of(old, ty.unqualified()))
                    }
                    old => old,
                };
                let new = match self.types.is_pointer(ty) {
                    true => self.move_pointer(op, old, operand),
                    false => self.combine(op, self.types.class(ty), class, old, operand),
                };
                self.store(place, ty, new);
                (old, new)
            }
        };
        match gives_old {
            Some(true) => old,
            Some(false) => self.stored(place, ty, new),
            None => Operand::None,
        }
    }

    #[inline(never)]
    fn modify(&mut self, target: ExprId, old: ExprId, new: ExprId, gives_old: bool) -> Operand {
        let (ty, place, variable) = (self.code[target].ty, self.place(target), self.place(old));
        let change = |this: &mut Self, value| {
            this.store(variable, ty.unqualified(), value);
            this.value(new)
        };
        let new = match place {
            Place::Memory(location) if ty.is(Qualifiers::ATOMIC) => {
                let address = self.address(location);
                self.atomic_loop(address, ty.unqualified(), change).1
            }
            _ => {
                let value = self.load(place, ty);
                let new = change(self, value);
                self.store(place, ty, new);
                new
            }
        };
        if gives_old { self.value(old) } else { self.stored(place, ty, new) }
    }

    /// Computes `old op operand` in the operand's class, and converts the outcome back.
    #[inline]
    pub(super) fn combine(
        &mut self,
        op: BinaryOp,
        own: Class,
        class: Class,
        old: Operand,
        operand: Operand,
    ) -> Operand {
        let widened = self.convert(old, own, class);
        let result = self.operate(op, class, widened, operand);
        self.convert(result, class, own)
    }
}

/// Whether a conversion leaves zero, and only zero, as zero.
fn keeps_truth(from: Class, to: Class) -> bool {
    match (from, to) {
        (Class::Integer(from), Class::Integer(to)) => to.bits >= from.bits || to.bits == 1,
        _ => false,
    }
}
