//! The pure operations, and the sequences that stand in for those that wasm lacks.

use ir::{Cond, Inst, Op, Type, Value, VectorOp};
use wasm_encoder::{Instruction, ValType};

use super::{Lowerer, NO_PARTS, Parts, part_count};
use crate::graph::{Action, Mobility, NodeId};
use crate::{scalar, vector};

impl Lowerer<'_> {
    /// An operation on integers.
    pub(super) fn unary(&mut self, op: Op, ty: Type, a: NodeId) -> NodeId {
        self.pure(scalar::operation(op, ty, ty).expect("wasm has it"), ty, &[a])
    }

    pub(super) fn binary(&mut self, op: Op, ty: Type, a: NodeId, b: NodeId) -> NodeId {
        self.pure(scalar::operation(op, ty, ty).expect("wasm has it"), ty, &[a, b])
    }

    pub(super) fn binary_imm(&mut self, op: Op, ty: Type, a: NodeId, bits: u64) -> NodeId {
        let b = self.constant(ty, bits);
        self.binary(op, ty, a, b)
    }

    /// An `i32` that is zero if the integer `value` is.
    pub(super) fn condition(&mut self, value: Value) -> NodeId {
        let node = self.node(value);
        if self.func.ty(value) == Type::I64 {
            let zero = self.constant(Type::I64, 0);
            return self.pure(Instruction::I64Ne, Type::I32, &[node, zero]);
        }
        node
    }

    pub(super) fn select(&mut self, inst: Inst) -> Parts {
        let [condition, if_true, if_false] = inst.args;
        let (condition, if_true, if_false) =
            (self.condition(condition), self.parts(if_true), self.parts(if_false));
        let mut parts = NO_PARTS;
        for part in 0..part_count(inst.ty) {
            parts[part] =
                self.pure(Instruction::Select, inst.ty, &[if_true[part], if_false[part], condition]);
        }
        parts
    }

    pub(super) fn compute(&mut self, value: Value) -> NodeId {
        let (inst, operands) = (self.func[value], self.func.operands(value));
        let (from, mut nodes) = (self.func.ty(operands[0]), [NodeId::NONE; 3]);
        nodes.iter_mut().zip(operands).for_each(|(node, &operand)| *node = self.node(operand));
        let [a, b, c] = nodes;
        let instruction = match inst.op {
            Op::Cmp => return self.compare(inst, a, b),
            Op::MulHiS | Op::MulHiU => return self.high_product(inst.op == Op::MulHiS, inst.ty, a, b),
            Op::Bswap => return self.swap_bytes(inst.ty, a),
            Op::FCmp => scalar::float_comparison(inst.float_cond(), from),
            Op::Splat => vector::splat(inst.lanes()),
            Op::GetLane => vector::get_lane(inst.lanes(), inst.lane() as u8),
            Op::SetLane => vector::set_lane(inst.lanes(), inst.lane() as u8),
            Op::Shuffle => {
                let picks = self.func.wide_bits(&self.func[operands[2]]);
                return self.pure(Instruction::I8x16Shuffle(picks.to_le_bytes()), inst.ty, &[a, b]);
            }
            Op::Vector3 if inst.vector_op() == VectorOp::MulAdd => {
                let product = self.pure(vector::operation(VectorOp::Mul, inst.lanes()), inst.ty, &[a, b]);
                return self.pure(vector::operation(VectorOp::Add, inst.lanes()), inst.ty, &[product, c]);
            }
            Op::Vector1 | Op::Vector2 | Op::Vector3 => vector::operation(inst.vector_op(), inst.lanes()),
            op => scalar::operation(op, inst.ty, from).expect("the other operations are lowered elsewhere"),
        };
        self.pure(instruction, inst.ty, &nodes[..operands.len()])
    }

    fn compare(&mut self, inst: Inst, a: NodeId, b: NodeId) -> NodeId {
        let ty = self.func.ty(inst.args[0]);
        match (inst.cond(), ty, self.func.as_const(inst.args[1])) {
            (Cond::Eq, Type::I32, Some(0)) => self.pure(Instruction::I32Eqz, Type::I32, &[a]),
            (Cond::Eq, _, Some(0)) => self.pure(Instruction::I64Eqz, Type::I32, &[a]),
            (Cond::Ne, Type::I32, Some(0)) => {
                self.graph.add(Action::NonZero, Some(ValType::I32), Mobility::Pure, &[a])
            }
            (cond, ..) => self.pure(scalar::comparison(cond, ty), Type::I32, &[a, b]),
        }
    }

    /// Multiplies half words, as on paper. The high halves carry the signs.
    fn high_product(&mut self, signed: bool, ty: Type, a: NodeId, b: NodeId) -> NodeId {
        let (half, down) = (u64::from(ty.bits() / 2), if signed { Op::ShrS } else { Op::ShrU });
        let [a_low, b_low] = [a, b].map(|it| self.binary_imm(Op::And, ty, it, (1 << half) - 1));
        let [a_high, b_high] = [a, b].map(|it| self.binary_imm(down, ty, it, half));
        let lowest = self.binary(Op::Mul, ty, a_low, b_low);
        let carry = self.binary_imm(Op::ShrU, ty, lowest, half);
        let first = self.multiply_add(ty, a_high, b_low, carry);
        let kept = self.binary_imm(Op::And, ty, first, (1 << half) - 1);
        let second = self.multiply_add(ty, a_low, b_high, kept);
        let [first, second] = [first, second].map(|it| self.binary_imm(down, ty, it, half));
        let carries = self.binary(Op::Add, ty, first, second);
        self.multiply_add(ty, a_high, b_high, carries)
    }

    fn multiply_add(&mut self, ty: Type, a: NodeId, b: NodeId, addend: NodeId) -> NodeId {
        let product = self.binary(Op::Mul, ty, a, b);
        self.binary(Op::Add, ty, product, addend)
    }

    /// Exchanges neighbouring bytes, then neighbouring pairs if there are four, and last the halves.
    fn swap_bytes(&mut self, ty: Type, mut word: NodeId) -> NodeId {
        let half = u64::from(ty.bits() / 2);
        let rounds = [(8, 0x00ff_00ff_00ff_00ff), (16, 0x0000_ffff_0000_ffff)];
        for (distance, mask) in rounds.into_iter().filter(|&(distance, _)| distance < half) {
            let low = self.binary_imm(Op::And, ty, word, mask);
            let raised = self.binary_imm(Op::Shl, ty, low, distance);
            let lowered = self.binary_imm(Op::ShrU, ty, word, distance);
            let high = self.binary_imm(Op::And, ty, lowered, mask);
            word = self.binary(Op::Or, ty, raised, high);
        }
        self.binary_imm(Op::Rotl, ty, word, half)
    }
}
