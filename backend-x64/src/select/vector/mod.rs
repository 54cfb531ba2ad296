//! Selects vector operations, as expressions of SSE4.2 instructions, or of their AVX2 forms.

mod float;
mod integer;
mod lanes;
mod scalar;
mod sse2;
mod wide;

use codegen::{Role, Select, SelectLanes};
use ir::{Feature, Lanes, Op, Type, Value, VectorOp};

use super::Selector;
use crate::encode::Size;
use crate::inst::{Cc, Inst, Shape, Src, Test, TestKind};
use crate::packed::{PCMPEQB, PCMPEQD, PCMPEQQ, PCMPEQW, PXOR, Packed};

/// The one of a row of instructions that suits integer `lanes`. A row starts with bytes.
fn sized<const N: usize>(lanes: Lanes, row: [Packed; N]) -> Packed {
    row[lanes.bytes().ilog2() as usize]
}

/// The same for a row that starts with lanes of two bytes.
fn widened<const N: usize>(lanes: Lanes, row: [Packed; N]) -> Packed {
    row[lanes.bytes().ilog2() as usize - 1]
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, inst: ir::Inst) {
        self.select_vector(inst, |this| match this.lane_test(this.root) {
            Some(test) => this.aside(Type::I32, |this| Inst::SetCc(this.test_lanes(test))),
            None if inst.lanes().is_float() => this.float_lanes(inst.vector_op(), inst.lanes(), inst.args),
            None => this.integer_lanes(inst.vector_op(), inst.lanes(), inst.args),
        });
    }

    /// The test of an `AnyTrue` or `AllTrue`.
    pub(super) fn test_lanes(&mut self, inst: ir::Inst) -> Test {
        let (mut vector, mut cc) = (inst.args[0], Cc::NOT_EQUAL);
        if inst.vector_op() == VectorOp::AllTrue {
            let zero = self.vector_constant(0);
            (vector, cc) = (self.equal(inst.lanes(), vector, zero), Cc::EQUAL);
        }
        if self.has_only_sse2() {
            let zeros = self.with_zero(PCMPEQB, vector);
            let bits = self.apply(VectorOp::Bitmask, Lanes::I8, zeros, zeros);
            let left = Src::Arg(self.read(Role::Use, bits));
            return Test { kind: TestKind::Compare, size: Size::Long, cc, left, right: Src::Imm(0xffff) };
        }
        let both = Src::Arg(self.read(Role::Use, vector));
        Test { kind: TestKind::Vector(self.func.ty(vector)), size: Size::Long, cc, left: both, right: both }
    }

    /// Only VEX forms take any address, and the constants behind the code are all that is surely aligned.
    fn source(&mut self, op: Packed, role: Role, value: Value) -> Src {
        if !op.reads_all || self.func.ty(value) != self.vector_type {
            Src::Arg(self.read(role, value))
        } else if self.func.as_wide(value).is_some_and(|bits| bits != 0) {
            Src::Literal(value)
        } else if self.has(Feature::ThreeOperands) {
            self.reg_or_memory(role, value)
        } else {
            Src::Arg(self.read(role, value))
        }
    }

    fn packed(
        &mut self,
        op: Packed,
        shape: Shape,
        imm: Option<u8>,
        src: impl FnOnce(&mut Self) -> Src,
    ) -> Value {
        let ty = self.vector_type;
        self.aside(ty, |this| Inst::Vector { op: op.on(ty), shape, src: src(this), imm })
    }

    fn is_wide(&self) -> bool {
        self.vector_type == Type::V256
    }

    /// Runs `select` for vectors of 16 bytes, whatever the root's are.
    fn narrowly(&mut self, select: impl FnOnce(&mut Self) -> Value) -> Value {
        let own = std::mem::replace(&mut self.vector_type, Type::V128);
        let result = select(self);
        self.vector_type = own;
        result
    }

    fn one(&mut self, op: Packed, a: Value) -> Value {
        self.one_operand(op, a, None)
    }

    fn one_with(&mut self, op: Packed, a: Value, imm: u8) -> Value {
        self.one_operand(op, a, Some(imm))
    }

    fn one_operand(&mut self, op: Packed, a: Value, imm: Option<u8>) -> Value {
        let replaced = self.has_only_sse2().then(|| self.replace(op, a, a, imm.unwrap_or(0))).flatten();
        replaced.unwrap_or_else(|| self.packed(op, Shape::Unary, imm, |this| this.source(op, Role::Use, a)))
    }

    /// An instruction that reads only the low half of `a`.
    fn one_of_half(&mut self, op: Packed, a: Value) -> Value {
        self.one_of_leading(op, a, 8)
    }

    /// The same for `bytes` of every sixteen that it writes.
    fn one_of_leading(&mut self, op: Packed, a: Value, bytes: u32) -> Value {
        let load = match bytes * self.vector_type.bytes() / 16 {
            16 => Some(a).filter(|&a| self.is_foldable_load(a)),
            bytes => self.leading_load(a, bytes),
        };
        match load {
            Some(load) => {
                self.packed(op, Shape::Unary, None, |this| Src::Mem(this.fold_load(Role::Use, load)))
            }
            None => self.one(op, a),
        }
    }

    fn two(&mut self, op: Packed, a: Value, b: Value) -> Value {
        self.two_with(op, a, b, None)
    }

    fn two_with(&mut self, op: Packed, a: Value, b: Value, imm: Option<u8>) -> Value {
        if self.has_only_sse2()
            && let Some(result) = self.replace(op, a, b, imm.unwrap_or(0))
        {
            return result;
        }
        let suits_right = |value: Value| self.func[value].op == Op::Wide || self.is_foldable_load(value);
        let (a, b) = if op.commutes && suits_right(a) && !suits_right(b) { (b, a) } else { (a, b) };
        let role =
            if op.commutes || a == b || self.has(Feature::ThreeOperands) { Role::Use } else { Role::LateUse };
        self.packed(op, Shape::Binary, imm, |this| {
            this.read_tied(a);
            let right = this.source(op, role, b);
            if op.commutes { this.tie_right(right) } else { right }
        })
    }

    /// An instruction whose right operand has `bits` in every lane.
    fn with_repeated(&mut self, op: Packed, a: Value, lanes: Lanes, bits: u64) -> Value {
        let constant = self.repeated(lanes, bits);
        self.two(op, a, constant)
    }

    fn with_zero(&mut self, op: Packed, a: Value) -> Value {
        self.with_repeated(op, a, Lanes::I8, 0)
    }

    fn not(&mut self, a: Value) -> Value {
        self.with_repeated(PXOR, a, Lanes::I8, 0xff)
    }

    fn equal(&mut self, lanes: Lanes, a: Value, b: Value) -> Value {
        self.two(sized(lanes, [PCMPEQB, PCMPEQW, PCMPEQD, PCMPEQQ]), a, b)
    }
}
