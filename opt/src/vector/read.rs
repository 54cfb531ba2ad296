//! Reads scalar instructions as nodes.

use ir::{Cond, FloatCond, Inst, Op, Type, Value, VectorOp, Width};

use super::node::{Id, Kind, Nodes};
use super::range::{Fit, Range};

/// How many operations deep the range of a scalar is looked for.
const BOUND_DEPTH: u32 = 3;

fn float_op(op: Op) -> Option<VectorOp> {
    Some(match op {
        Op::FAdd => VectorOp::Add,
        Op::FSub => VectorOp::Sub,
        Op::FMul => VectorOp::Mul,
        Op::FDiv => VectorOp::Div,
        Op::FMin => VectorOp::Min,
        Op::FMax => VectorOp::Max,
        Op::FNeg => VectorOp::Neg,
        Op::FAbs => VectorOp::Abs,
        Op::Sqrt => VectorOp::Sqrt,
        Op::Ceil => VectorOp::Ceil,
        Op::Floor => VectorOp::Floor,
        Op::Trunc => VectorOp::Trunc,
        Op::Nearest => VectorOp::Nearest,
        _ => return None,
    })
}

fn has_lanes(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64 | Type::V128)
}

impl Nodes<'_> {
    /// The node that `value` has been named for. Any other value is taken as it is.
    pub fn of(&mut self, value: Value) -> Id {
        self.by_value.get(&value).copied().unwrap_or_else(|| self.scalar(value))
    }

    pub fn is_named(&self, value: Value) -> bool {
        self.by_value.contains_key(&value)
    }

    pub fn scalar(&mut self, value: Value) -> Id {
        self.bounded_scalar(value, BOUND_DEPTH)
    }

    fn bounded_scalar(&mut self, value: Value, depth: u32) -> Id {
        let inst = self.func[value];
        if !has_lanes(inst.ty) {
            return Id::UNKNOWN;
        }
        let id = self.listing(Kind::Scalars, inst.ty, &[], &[value.0]);
        if self[id].origin == Value::NONE {
            self.originate(id, value);
            if let Some(range) = self.bound_of(&inst, depth).filter(|_| inst.ty.is_int()) {
                self.bound(id, range);
            }
        }
        id
    }

    fn bound_of(&mut self, inst: &Inst, depth: u32) -> Option<Range> {
        if inst.op == Op::Load {
            let width = Some(inst.mem().width()).filter(|&width| width != Width::Full)?;
            return Some(Fit { bytes: width.bytes(inst.ty), is_signed: width.is_signed() }.range());
        }
        let deeper = depth.checked_sub(1).filter(|_| inst.op.kind() == ir::Kind::Pure)?;
        let same = self.read_with(inst, &mut |this, operand| this.bounded_scalar(operand, deeper));
        self[same].is_known.then(|| self[same].range)
    }

    pub fn load(&mut self, access: usize, mask: Option<Id>) -> Id {
        let ty = self.func.access(&self.func[self.accesses[access].value]).map_or(Type::Void, |it| it.ty);
        if has_lanes(ty) {
            self.listing(Kind::Load, ty, mask.as_slice(), &[access as u32])
        } else {
            Id::UNKNOWN
        }
    }

    /// The node for a pure instruction.
    pub fn read(&mut self, inst: &Inst) -> Id {
        self.read_with(inst, &mut Self::of)
    }

    fn read_with(&mut self, inst: &Inst, of: &mut dyn FnMut(&mut Self, Value) -> Id) -> Id {
        let [a, b, c] =
            inst.operands_or(Value::NONE).map(|it| if it == Value::NONE { Id::NONE } else { of(self, it) });
        let is_known = [a, b, c].iter().all(|&id| id == Id::NONE || self[id].is_known);
        match inst.op {
            _ if !is_known || !has_lanes(inst.ty) || a == Id::NONE => Id::UNKNOWN,
            Op::Select => {
                let mask = self.mask_of(a);
                if inst.ty == Type::V128 { Id::UNKNOWN } else { self.select(inst.ty, mask, b, c) }
            }
            _ if inst.ty == Type::V128 => self.read_whole(inst, [a, b, c]),
            _ if self[a].ty.is_int() && inst.ty.is_int() => self.read_integer(inst, a, b),
            _ => self.read_float(inst, a, b),
        }
    }

    fn read_integer(&mut self, inst: &Inst, a: Id, b: Id) -> Id {
        let ty = inst.ty;
        match inst.op {
            Op::Add => self.add(ty, a, b),
            Op::Sub => self.subtract(ty, a, b),
            Op::Mul => self.make(Kind::Mul, ty, &[a, b]),
            Op::MulHiU => self.word_quotient(ty, a, b).unwrap_or(Id::UNKNOWN),
            Op::And => self.logic(Kind::And, ty, a, b),
            Op::Or => self.logic(Kind::Or, ty, a, b),
            Op::Xor => self.logic(Kind::Xor, ty, a, b),
            Op::Shl => self.make(Kind::Shl, ty, &[a, b]),
            Op::ShrS | Op::ShrU => self.shift_right(ty, inst.op == Op::ShrU, a, b),
            Op::Rotl | Op::Rotr => self.rotation(inst, a, b),
            Op::Bswap => self.make(Kind::Bswap, ty, &[a]),
            Op::Cmp => {
                let mask = self.compare(inst.cond(), a, b);
                self.truth(mask)
            }
            Op::Sext => a,
            Op::Sext8 => self.extend(ty, Fit::signed(1), a),
            Op::Sext16 => self.extend(ty, Fit::signed(2), a),
            Op::Wrap => self.extend(ty, Fit::signed(4), a),
            Op::Zext => self.extend(ty, Fit::unsigned(4), a),
            _ => Id::UNKNOWN,
        }
    }

    /// The high half of a word's product with a constant, which is how a division of words is spelled.
    fn word_quotient(&mut self, ty: Type, word: Id, factor: Id) -> Option<Id> {
        let is_word = ty == Type::I64 && Fit::unsigned(4).holds(self[word].range);
        let factor = self.number(factor).filter(|&factor| is_word && factor >= 0)?;
        let [low, high, half] = [factor & 0xffff_ffff, factor >> 32, 32].map(|it| self.constant(ty, it));
        let [low, high] = [low, high].map(|part| self.make(Kind::Mul, ty, &[word, part]));
        let carry = self.shift_right(ty, true, low, half);
        let sum = self.add(ty, high, carry);
        Some(self.shift_right(ty, true, sum, half))
    }

    fn rotation(&mut self, inst: &Inst, a: Id, count: Id) -> Id {
        let (ty, bits) = (inst.ty, i128::from(inst.ty.bits()));
        let Some(count) = self.number(count).filter(|count| (1..bits).contains(count)) else {
            return Id::UNKNOWN;
        };
        let left = if inst.op == Op::Rotl { count } else { bits - count };
        let [up, down] = [left, bits - left].map(|count| self.constant(ty, count));
        let parts =
            [self.make(Kind::Shl, ty, &[a, up]), self.make(Kind::Shr { is_logical: true }, ty, &[a, down])];
        self.make(Kind::Or, ty, &parts)
    }

    fn compare(&mut self, cond: Cond, a: Id, b: Id) -> Id {
        let less = Kind::Less { is_signed: cond.is_signed() };
        match cond {
            Cond::Eq if self.number(b) == Some(0) => {
                let is_set = self.mask_of(a);
                self.not(is_set)
            }
            Cond::Eq => self.make(Kind::Equal, Type::I32, &[a, b]),
            Cond::LtS | Cond::LtU => self.make(less, Type::I32, &[a, b]),
            Cond::GtS | Cond::GtU => self.make(less, Type::I32, &[b, a]),
            _ => {
                let opposite = self.compare(cond.negated(), a, b);
                self.not(opposite)
            }
        }
    }

    fn read_float(&mut self, inst: &Inst, a: Id, b: Id) -> Id {
        let (from, to) = (self.func.ty(inst.args[0]), inst.ty);
        let convert = |this: &mut Self, op| this.make(Kind::Convert(op), to, &[a]);
        match inst.op {
            op if let Some(op) = float_op(op) => {
                self.make(Kind::Float(op), to, &[a, b][..op.operand_count()])
            }
            Op::FCmp => {
                let mask = self.compare_floats(inst.float_cond(), a, b);
                self.truth(mask)
            }
            Op::FConvert | Op::Bitcast => convert(self, inst.op),
            Op::FloatToS | Op::FloatToU | Op::FloatToSSat | Op::FloatToUSat if to == Type::I32 => {
                convert(self, inst.op)
            }
            Op::SToFloat | Op::UToFloat => match self[a].range {
                range if !range.is_natural() && inst.op == Op::UToFloat && from == Type::I64 => Id::UNKNOWN,
                range if !range.is_natural() && inst.op == Op::UToFloat => convert(self, Op::UToFloat),
                range if Fit::signed(4).holds(range) => convert(self, Op::SToFloat),
                range if Fit::unsigned(4).holds(range) => convert(self, Op::UToFloat),
                _ => Id::UNKNOWN,
            },
            _ => Id::UNKNOWN,
        }
    }

    fn compare_floats(&mut self, cond: FloatCond, a: Id, b: Id) -> Id {
        let (op, operands) = match cond {
            FloatCond::Eq | FloatCond::Ne => (VectorOp::Eq, [a, b]),
            FloatCond::Lt => (VectorOp::Lt, [a, b]),
            FloatCond::Le => (VectorOp::Le, [a, b]),
            FloatCond::Gt => (VectorOp::Lt, [b, a]),
            FloatCond::Ge => (VectorOp::Le, [b, a]),
        };
        let mask = self.make(Kind::Float(op), Type::I32, &operands);
        if cond == FloatCond::Ne { self.not(mask) } else { mask }
    }

    fn read_whole(&mut self, inst: &Inst, operands: [Id; 3]) -> Id {
        let (vectors, extra) = match inst.op {
            Op::Shuffle => (2, Some(inst.args[2])),
            Op::Vector1 | Op::Vector2 | Op::Vector3 => match inst.vector_op() {
                op if op.result_for(inst.lanes(), Type::V256, false) != Some(Type::V256) => {
                    return Id::UNKNOWN;
                }
                op if op.is_shift() && self[operands[1]].kind != Kind::Scalars => return Id::UNKNOWN,
                op if op.is_shift() => (1, self.uniform(operands[1])),
                op => (op.operand_count(), None),
            },
            _ => return Id::UNKNOWN,
        };
        self.listing(
            Kind::Whole(inst.op, inst.aux),
            Type::V128,
            &operands[..vectors],
            extra.map(|it| it.0).as_slice(),
        )
    }
}
