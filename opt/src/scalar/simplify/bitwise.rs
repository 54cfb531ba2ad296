//! Rules for masks and shifts.

use ir::{Cond, Inst, Op, Type, Value};

use super::Sweep;

impl Sweep<'_> {
    pub(super) fn fold_and(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        let Some(mask) = self.func.as_const(b) else { return (a == b).then_some(a) };
        if self.ones(a) & !mask == 0 {
            return Some(a);
        }
        if let Some((x, inner)) = self.with_constant(a, Op::And) {
            return Some(self.binary_imm(Op::And, x, inner & mask));
        }
        let plainer = self.for_bits(a, mask);
        if plainer != a {
            return Some(self.binary(Op::And, plainer, b));
        }
        let Inst { op, args: [x, y, _], .. } = self.func[a];
        match op {
            Op::Sext | Op::Zext if op == Op::Zext || mask >> 32 == 0 => {
                let narrow = self.binary_imm(Op::And, x, mask);
                Some(self.unary(Op::Zext, Type::I64, narrow))
            }
            Op::ShrS if mask <= inst.ty.mask() >> self.with_count(a, op)?.1 => {
                let shifted = self.binary(Op::ShrU, x, y);
                Some(self.binary(Op::And, shifted, b))
            }
            _ => None,
        }
    }

    pub(super) fn fold_or(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        match self.func.as_const(b) {
            Some(0) => Some(a),
            Some(bits) if self.ones(a) & !bits == 0 => Some(b),
            Some(bits) => {
                let (x, inner) = self.with_constant(a, Op::Or)?;
                Some(self.binary_imm(Op::Or, x, inner | bits))
            }
            None if a == b => Some(a),
            None => self
                .fold_rotation(a, b)
                .or_else(|| self.fold_bytes(inst))
                .or_else(|| self.fold_lower_product(a, b))
                .or_else(|| self.fold_lower_product(b, a)),
        }
    }

    pub(super) fn fold_xor(&mut self, inst: Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        match self.func.as_const(b) {
            Some(0) => Some(a),
            Some(1) if self.func[a].op == Op::Cmp => Some(self.cmp_imm(Cond::Eq, a, 0)),
            Some(bits) => {
                let (x, inner) = self.with_constant(a, Op::Xor)?;
                Some(self.binary_imm(Op::Xor, x, inner ^ bits))
            }
            None if a == b => Some(self.constant(inst.ty, 0)),
            None => match self.operands_of(a, Op::Xor) {
                Some((x, y)) if x == b => Some(y),
                Some((x, y)) if y == b => Some(x),
                _ => self.fold_constant_rotation(a, b),
            },
        }
    }

    pub(super) fn fold_shift(&mut self, inst: Inst) -> Option<Value> {
        let ([a, b, _], top) = (inst.args, u64::from(inst.ty.bits() - 1));
        if inst.op == Op::ShrS && self.is_non_negative(a) {
            return Some(self.binary(Op::ShrU, a, b));
        }
        match self.func.as_const(b) {
            Some(0) => Some(a),
            Some(count) if count > top => Some(self.binary_imm(inst.op, a, count & top)),
            Some(count) => self.shift_by_constant(inst, count as u32),
            None => {
                let count = self.plain_count(b);
                (count != b).then(|| self.binary(inst.op, a, count))
            }
        }
    }

    /// A shift count without the masks that shifts apply anyway.
    fn plain_count(&mut self, count: Value) -> Value {
        let top = u64::from(self.func.ty(count).bits() - 1);
        let Inst { op, args: [narrow, ..], .. } = self.func[count];
        match op {
            Op::Sext | Op::Zext => {
                let plainer = self.for_bits(narrow, top);
                if op == Op::Zext && plainer == narrow {
                    count
                } else {
                    self.unary(Op::Zext, Type::I64, plainer)
                }
            }
            _ => self.for_bits(count, top),
        }
    }

    fn shift_by_constant(&mut self, inst: Inst, count: u32) -> Option<Value> {
        let (a, ty, width, all) = (inst.args[0], inst.ty, inst.ty.bits(), inst.ty.mask());
        let inner = self.func[a].op;
        if !matches!(inner, Op::Shl | Op::ShrS | Op::ShrU) {
            let plainer = match inst.op {
                Op::Shl => self.for_bits(a, all >> count),
                Op::ShrS | Op::ShrU => self.for_bits(a, all << count & all),
                _ => a,
            };
            return (plainer != a).then(|| self.binary(inst.op, plainer, inst.args[1]));
        }
        let (x, first) = self.with_count(a, inner)?;
        Some(match (inner, inst.op) {
            (Op::ShrS, Op::ShrS) => self.binary_imm(inner, x, (first + count).min(width - 1).into()),
            _ if inner == inst.op && first + count >= width => self.constant(ty, 0),
            _ if inner == inst.op => self.binary_imm(inner, x, (first + count).into()),
            (Op::ShrS, Op::ShrU) if count == width - 1 => self.binary_imm(Op::ShrU, x, count.into()),
            _ if first != count => return None,
            (Op::Shl, Op::ShrU) => self.binary_imm(Op::And, x, all >> count),
            (_, Op::Shl) => self.binary_imm(Op::And, x, all << count),
            (Op::Shl, Op::ShrS) if matches!(width - count, 8 | 16 | 32) => {
                self.sign_extended(x, width - count)
            }
            _ => return None,
        })
    }
}
