//! Vectors. What the IR has no operation for, such as an integer division, is done lane by lane.

use ir::Lanes::{self, F32, I8, I16, I32, I64};
use ir::{Inst, Op, Type, Value, Var, VectorOp};

use super::place::Place;
use super::{Lowerer, Operand};
use crate::tree::{BinaryOp, Initializer, InitializerKind, VectorBuiltin};
use crate::types::{Class, Ty, VECTOR_BYTES, Vector};

impl Lowerer<'_, '_> {
    fn vector_constant(&mut self, bits: u128) -> Value {
        self.builder.func.wide_constant(Type::V128, bits)
    }

    /// An operation whose right operand has `bits` in each of its `wide` lanes.
    fn with_repeated(&mut self, op: VectorOp, wide: Lanes, a: Value, bits: u64) -> Value {
        let constant = self.vector_constant(wide.repeat(bits));
        self.builder.vector(op, if op.exists_for(wide) { wide } else { I8 }, &[a, constant])
    }

    pub(super) fn get_lane(&mut self, vector: Vector, whole: Value, lane: u32) -> Operand {
        let word = self.builder.push(Inst::get_lane(vector.lanes, whole, lane));
        Operand::Word(if vector.signed { self.normalize(word, vector.element()) } else { word })
    }

    pub(super) fn set_lane(&mut self, lanes: Lanes, whole: Value, lane: u32, scalar: Value) -> Value {
        match self.builder.func.as_wide(whole).zip(self.builder.func.as_const(scalar)) {
            Some((whole, scalar)) => self.vector_constant(lanes.put(whole, lane, scalar)),
            None => self.builder.push(Inst::set_lane(lanes, whole, lane, scalar)),
        }
    }

    /// The lane that lies `offset` bytes into a variable of the vector type `ty`.
    pub(super) fn lane_of(&self, variable: Var, ty: Ty, offset: i64) -> Place {
        let vector = self.types.vector(ty).expect("only a vector has members outside memory");
        Place::Lane(variable, vector, offset as u32 / vector.lanes.bytes())
    }

    /// The value that an initializer's steps give a vector.
    pub(super) fn build_vector(&mut self, lanes: Lanes, steps: &[Initializer]) -> Value {
        let mut whole = self.vector_constant(0);
        for step in steps {
            let InitializerKind::Value(expr) = step.kind else { continue };
            let value = self.word(expr);
            whole = match self.class(expr) {
                Class::Vector(_) => value,
                _ => self.set_lane(lanes, whole, step.offset as u32 / lanes.bytes(), value),
            };
        }
        whole
    }

    fn lane_by_lane(&mut self, lanes: Lanes, mut compute: impl FnMut(&mut Self, u32) -> Operand) -> Value {
        (0..lanes.count()).fold(self.vector_constant(0), |whole, lane| {
            let scalar = compute(self, lane).word();
            self.set_lane(lanes, whole, lane, scalar)
        })
    }

    #[inline(never)]
    pub(super) fn on_vectors(&mut self, op: BinaryOp, vector: Vector, a: Value, b: Value) -> Value {
        let lanes = vector.lanes;
        let (code, lanes, b) = match op {
            BinaryOp::Add => (VectorOp::Add, lanes, b),
            BinaryOp::Sub => (VectorOp::Sub, lanes, b),
            BinaryOp::Mul if lanes == I8 => return self.multiply_bytes(a, b),
            BinaryOp::Mul => (VectorOp::Mul, lanes, b),
            BinaryOp::Div if lanes.is_float() => (VectorOp::Div, lanes, b),
            BinaryOp::And => (VectorOp::And, I8, b),
            BinaryOp::Or => (VectorOp::Or, I8, b),
            BinaryOp::Xor if self.builder.func.as_wide(b) == Some(u128::MAX) => {
                return self.builder.vector(VectorOp::Not, I8, &[a]);
            }
            BinaryOp::Xor => (VectorOp::Xor, I8, b),
            BinaryOp::Shl if let Some(count) = self.common_count(lanes, b) => (VectorOp::Shl, lanes, count),
            BinaryOp::Shr if let Some(count) = self.common_count(lanes, b) => {
                (if vector.signed { VectorOp::ShrS } else { VectorOp::ShrU }, lanes, count)
            }
            _ if op.is_comparison() => return self.compare_vectors(op, vector, [a, b]),
            _ => {
                return self.lane_by_lane(lanes, |this, lane| {
                    let [a, b] = [a, b].map(|whole| this.get_lane(vector, whole, lane));
                    this.operate(op, vector.element(), a, b)
                });
            }
        };
        self.builder.vector(code, lanes, &[a, b])
    }

    /// The `I32` that every lane of `counts` is seen to hold.
    fn common_count(&mut self, lanes: Lanes, counts: Value) -> Option<Value> {
        let inst = self.builder.func[counts];
        if inst.op == Op::Splat && inst.lanes() == lanes {
            return Some(self.resize(inst.args[0], false, Type::I32));
        }
        let bits = self.builder.func.as_wide(counts).filter(|&bits| lanes.repeat(bits as u64) == bits)?;
        Some(self.builder.constant(Type::I32, lanes.pick(bits, 0)))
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
        let Vector { lanes, mut signed } = vector;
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

    /// `last` is the type of the last operand.
    pub(super) fn vector_builtin(
        &mut self,
        builtin: VectorBuiltin,
        values: &[Operand],
        last: Ty,
        ty: Ty,
    ) -> Value {
        let (to, first) = (self.types.vector(ty).expect("the result is a vector"), values[0].word());
        match builtin {
            VectorBuiltin::Splat => self.builder.push(Inst::splat(to.lanes, first)),
            VectorBuiltin::Shuffle => {
                let [.., second, mask] = *values else { unreachable!("a shuffle has a source and a mask") };
                self.shuffle(Lanes::of_bytes(to.lanes.bytes()), [first, second.word()], mask.word())
            }
            VectorBuiltin::Convert => {
                self.convert_lanes(first, self.types.vector(last).expect("the operand is a vector"), to)
            }
        }
    }

    /// The mask's numbers count modulo the lanes of both sources.
    fn shuffle(&mut self, lanes: Lanes, [a, b]: [Value; 2], mask: Value) -> Value {
        let (size, greatest) = (lanes.bytes(), u64::from(2 * lanes.count() - 1));
        if let Some(mask) = self.builder.func.as_wide(mask) {
            let number = |at: u32| (lanes.pick(mask, at / size) & greatest) as u32 * size + at % size;
            return self.builder.shuffle(a, b, std::array::from_fn(|at| number(at as u32) as u8));
        }
        let mut numbers =
            self.with_repeated(VectorOp::And, lanes, mask, if a == b { greatest / 2 } else { greatest });
        if lanes != I8 {
            let starts = self.with_repeated(VectorOp::Mul, lanes, numbers, I8.repeat(size.into()) as u64);
            numbers = self.with_repeated(VectorOp::Add, lanes, starts, 0x0706_0504_0302_0100);
        }
        let from_a = self.builder.vector(VectorOp::Swizzle, I8, &[a, numbers]);
        if a == b {
            return from_a;
        }
        let numbers = self.with_repeated(VectorOp::Xor, I8, numbers, VECTOR_BYTES.into());
        let from_b = self.builder.vector(VectorOp::Swizzle, I8, &[b, numbers]);
        self.builder.vector(VectorOp::Or, I8, &[from_a, from_b])
    }

    fn convert_lanes(&mut self, whole: Value, from: Vector, to: Vector) -> Value {
        let code = match (from.lanes, to.lanes) {
            _ if from.lanes == to.lanes => return whole,
            (I32, F32) if from.signed => VectorOp::FromIntS,
            (I32, F32) => VectorOp::FromIntU,
            (F32, I32) if to.signed => VectorOp::FromF32S,
            (F32, I32) => VectorOp::FromF32U,
            _ => {
                return self.lane_by_lane(to.lanes, |this, lane| {
                    let scalar = this.get_lane(from, whole, lane);
                    this.convert(scalar, from.element(), to.element())
                });
            }
        };
        self.builder.vector(code, to.lanes, &[whole])
    }

    /// A cast to or from a vector keeps the bytes. The other type is a vector or a 128-bit integer.
    pub(super) fn cast_vector(&mut self, value: Operand, to: Class) -> Operand {
        match (value, to) {
            (Operand::Pair(low, high), _) => {
                Operand::Word(self.lane_by_lane(I64, |_, lane| Operand::Word([low, high][lane as usize])))
            }
            (_, Class::Vector(_)) => value,
            _ => {
                let [low, high] =
                    [0, 1].map(|lane| self.builder.push(Inst::get_lane(I64, value.word(), lane)));
                Operand::Pair(low, high)
            }
        }
    }
}
