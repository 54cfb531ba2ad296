//! C's operators on vectors. What the IR has no operation for, such as an integer division, is done lane by lane.

use ir::Lanes::{self, I8, I16, I64};
use ir::{Inst, Op, Type, Value, VectorOp};

use crate::lower::{Lowerer, Operand};
use crate::tree::BinaryOp;
use crate::types::{CHUNK_BYTES, Class, Ty, Vector};

impl Lowerer<'_, '_> {
    /// An operation whose right operand has `bits` in each of its `wide` lanes.
    pub(super) fn with_repeated(&mut self, op: VectorOp, wide: Lanes, a: Value, bits: u64) -> Value {
        let constant = self.builder.func.wide_constant(self.builder.func.ty(a), wide.repeat(bits));
        self.builder.vector(op, if op.exists_for(wide) { wide } else { I8 }, &[a, constant])
    }

    /// One register with the scalar in every lane. Only the operators are given it.
    pub(super) fn splat(&mut self, vector: Vector, scalar: Operand) -> Operand {
        let ty = self.register_type(vector);
        Operand::Word(match (scalar, self.builder.func.as_const(scalar.word())) {
            (Operand::Pair(low, high), _) => {
                let chunk = self.chunk_of_pair(low, high);
                if ty == Type::V256 { self.joined(chunk, chunk) } else { chunk }
            }
            (_, Some(bits)) => self.builder.func.wide_constant(ty, vector.lanes.repeat(bits)),
            (_, None) => self.builder.push(Inst { ty, ..Inst::splat(vector.lanes, scalar.word()) }),
        })
    }

    pub(in crate::lower) fn negate_vector(&mut self, vector: Vector, value: Operand) -> Operand {
        if vector.has_pairs() {
            let zero = self.builder.func.wide_constant(self.register_type(vector), 0);
            return self.on_vectors(BinaryOp::Sub, vector, Operand::Word(zero), value);
        }
        self.on_each_register(VectorOp::Neg, vector, value)
    }

    /// Applies a unary operation that gives the lanes of `vector`.
    pub(super) fn on_each_register(&mut self, op: VectorOp, vector: Vector, value: Operand) -> Operand {
        let mut registers = self.registers(vector, value);
        registers.iter_mut().for_each(|it| *it = self.builder.vector(op, vector.lanes, &[*it]));
        self.of_registers(vector, &registers)
    }

    #[inline(never)]
    pub(in crate::lower) fn on_vectors(
        &mut self,
        op: BinaryOp,
        vector: Vector,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let (left, right) = (self.registers(vector, a), self.registers(vector, b));
        let results = left.into_iter().zip(right).map(|(a, b)| self.on_registers(op, vector, a, b));
        if let Some(results) = results.collect::<Option<Vec<_>>>() {
            return self.of_registers(vector, &results);
        }
        let operands = [a, b].map(|operand| self.chunks(vector, operand));
        self.lane_by_lane(vector, |this, lane| {
            let [a, b] = operands.each_ref().map(|chunks| this.get_lane(vector, chunks, lane));
            let result = this.operate(op, vector.element(), a, b);
            if op.is_comparison() { this.mask_lane(vector, result) } else { result }
        })
    }

    /// The lane that is all ones if `truth` is one.
    fn mask_lane(&mut self, vector: Vector, truth: Operand) -> Operand {
        let int = self.types.class(Ty::INT);
        let mask = self.negate(truth, int);
        match vector.element() {
            Class::Float(format) => {
                let bits = self.resize(mask.word(), true, Lanes::of_bytes(format.bytes()).scalar());
                Operand::Word(self.builder.unary(Op::Bitcast, format, bits))
            }
            integer => self.convert(mask, int, integer),
        }
    }

    fn on_registers(&mut self, op: BinaryOp, vector: Vector, a: Value, b: Value) -> Option<Value> {
        let lanes = vector.lanes;
        // The lanes that a short vector leaves unused could raise exceptions.
        let must_spare_lanes =
            lanes.is_float() && vector.bytes() < CHUNK_BYTES && self.builder.func.attributes.strict_float;
        let (code, lanes, b) = match op {
            BinaryOp::And => (VectorOp::And, I8, b),
            BinaryOp::Or => (VectorOp::Or, I8, b),
            BinaryOp::Xor if self.builder.func.as_wide(b) == Some(u128::MAX) => {
                return Some(self.builder.vector(VectorOp::Not, I8, &[a]));
            }
            BinaryOp::Xor => (VectorOp::Xor, I8, b),
            _ if vector.has_pairs() || must_spare_lanes => return None,
            BinaryOp::Add => (VectorOp::Add, lanes, b),
            BinaryOp::Sub => (VectorOp::Sub, lanes, b),
            BinaryOp::Mul if lanes == I8 => return Some(self.multiply_bytes(a, b)),
            BinaryOp::Mul => (VectorOp::Mul, lanes, b),
            BinaryOp::Div if lanes.is_float() => (VectorOp::Div, lanes, b),
            BinaryOp::Shl | BinaryOp::Shr => return self.shift_lanes(op, vector, a, b),
            _ if op.is_comparison() => return Some(self.compare_vectors(op, vector, [a, b])),
            _ => return None,
        };
        Some(self.builder.vector(code, lanes, &[a, b]))
    }

    fn shift_lanes(&mut self, op: BinaryOp, vector: Vector, a: Value, counts: Value) -> Option<Value> {
        let (by_one_count, by_lane) = match (op, vector.signed) {
            (BinaryOp::Shl, _) => (VectorOp::Shl, VectorOp::ShlEach),
            (_, true) => (VectorOp::ShrS, VectorOp::ShrSEach),
            (_, false) => (VectorOp::ShrU, VectorOp::ShrUEach),
        };
        if let Some(count) = self.common_count(vector, counts) {
            return Some(self.builder.vector(by_one_count, vector.lanes, &[a, count]));
        }
        (self.function.has_wide_vectors && by_lane.exists_for(vector.lanes))
            .then(|| self.builder.vector(by_lane, vector.lanes, &[a, counts]))
    }

    /// The `I32` that every lane of `counts` is seen to hold.
    fn common_count(&mut self, vector: Vector, counts: Value) -> Option<Value> {
        let (inst, lanes) = (self.builder.func[counts], vector.lanes);
        if inst.op == Op::Splat && inst.lanes() == lanes {
            return Some(self.resize(inst.args[0], false, Type::I32));
        }
        let bits = self.builder.func.as_wide(counts)?;
        let is_first = |lane| lanes.pick(bits, lane) == lanes.pick(bits, 0);
        (0..vector.count().min(lanes.count()))
            .all(is_first)
            .then(|| self.builder.constant(Type::I32, lanes.pick(bits, 0)))
    }

    /// Multiplies the even and the odd bytes apart, in lanes of twice the size.
    fn multiply_bytes(&mut self, a: Value, b: Value) -> Value {
        let eight = self.builder.constant(Type::I32, 8);
        let pairs = self.builder.vector(VectorOp::Mul, I16, &[a, b]);
        let even = self.with_repeated(VectorOp::And, I16, pairs, 0xff);
        let lowered = self.builder.vector(VectorOp::ShrU, I16, &[a, eight]);
        let in_place = self.with_repeated(VectorOp::And, I16, b, 0xff00);
        let odd = self.builder.vector(VectorOp::Mul, I16, &[lowered, in_place]);
        self.builder.vector(VectorOp::Or, I8, &[even, odd])
    }

    fn compare_vectors(&mut self, op: BinaryOp, vector: Vector, mut operands: [Value; 2]) -> Value {
        let Vector { lanes, mut signed, .. } = vector;
        if matches!(op, BinaryOp::Gt | BinaryOp::Ge) {
            operands.reverse();
        }
        if lanes == I64 && !signed && !matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            (operands, signed) =
                (operands.map(|it| self.with_repeated(VectorOp::Xor, I64, it, 1 << 63)), true);
        }
        let code = match (op, signed) {
            (BinaryOp::Eq, _) => VectorOp::Eq,
            (BinaryOp::Ne, _) => VectorOp::Ne,
            (BinaryOp::Lt | BinaryOp::Gt, true) => VectorOp::Lt,
            (BinaryOp::Lt | BinaryOp::Gt, false) => VectorOp::LtU,
            (_, true) => VectorOp::Le,
            (_, false) => VectorOp::LeU,
        };
        self.builder.vector(code, lanes, &operands)
    }
}
