//! Rules for vectors: lanes whose contents are in sight, and pairs of operations that are one.

use ir::{Inst, Lanes, Op, Type, Value, VectorOp, low_mask};

use super::Sweep;

impl Sweep<'_> {
    #[inline(never)]
    pub(super) fn fold_vector(&mut self, inst: Inst) -> Option<Value> {
        let ([a, b, _], lanes) = (inst.args, inst.lanes());
        match inst.op {
            Op::Splat if inst.ty == Type::V256 => {
                Some(self.func.wide_constant(inst.ty, lanes.repeat(self.func.as_const(a)?)))
            }
            Op::Splat => self.fold_splat(lanes, a),
            Op::GetLane => self.fold_get_lane(lanes, a, inst.lane()),
            Op::SetLane => {
                let bits = lanes.put(self.func.as_wide(a)?, inst.lane(), self.func.as_const(b)?);
                Some(self.func.wide_constant(Type::V128, bits))
            }
            _ if inst.vector_op() == VectorOp::And => {
                let masked = |kept, other| Some([kept, self.complemented(other)?]);
                let operands = masked(a, b).or_else(|| masked(b, a))?;
                Some(self.emit(Inst { ty: inst.ty, ..Inst::vector(VectorOp::AndNot, lanes, &operands) }))
            }
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn fold_halves(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        let source = self.func[a];
        match (inst.op, source.op) {
            (_, Op::Wide) if inst.op == Op::Half || a == b => {
                Some(self.func.wide_constant(inst.ty, self.func.wide_bits(&source)))
            }
            (Op::Half, Op::Join) => Some(source.args[inst.lane() as usize]),
            (Op::Join, Op::Half) => {
                let whole = self.operand_of(b, Op::Half).filter(|&whole| whole == source.args[0])?;
                ((source.lane(), self.func[b].lane()) == (0, 1)).then_some(whole)
            }
            _ => None,
        }
    }

    fn complemented(&self, value: Value) -> Option<Value> {
        self.operand_of(value, Op::Vector1).filter(|_| self.func[value].vector_op() == VectorOp::Not)
    }

    fn fold_splat(&mut self, lanes: Lanes, scalar: Value) -> Option<Value> {
        if let Some(bits) = self.func.as_const(scalar) {
            return Some(self.func.wide_constant(Type::V128, lanes.repeat(bits)));
        }
        let source = Some(self.func[scalar]).filter(|it| it.op == Op::GetLane && it.lanes() == lanes)?;
        let numbers =
            std::array::from_fn(|at| (source.lane() * lanes.bytes() + at as u32 % lanes.bytes()) as u8);
        let numbers = self.func.wide_constant(Type::V128, u128::from_le_bytes(numbers));
        Some(self.emit(Inst::shuffle(source.args[0], source.args[0], numbers)))
    }

    fn fold_get_lane(&mut self, lanes: Lanes, vector: Value, lane: u32) -> Option<Value> {
        if let Some(bits) = self.func.as_wide(vector) {
            return Some(self.constant(lanes.scalar(), lanes.pick(bits, lane)));
        }
        let source = self.func[vector];
        let scalar = match source.op {
            Op::Splat | Op::SetLane if source.lanes() != lanes => return None,
            Op::Splat => source.args[0],
            Op::SetLane if source.lane() == lane => source.args[1],
            Op::SetLane => return Some(self.emit(Inst::get_lane(lanes, source.args[0], lane))),
            _ => return None,
        };
        let is_narrow = lanes.bytes() < 4;
        Some(if is_narrow { self.binary_imm(Op::And, scalar, low_mask(8 * lanes.bytes())) } else { scalar })
    }
}
