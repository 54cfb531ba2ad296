//! The instructions for each kind of node, in the lanes that it is computed in.

use ir::VectorOp::{self, *};
use ir::{Feature, Inst, Lanes, Op, Type, Value};

use super::{Slice, Writer, type_for};
use crate::vector::node::{Id, Kind, Node};
use crate::vector::range::{Fit, Range};

impl Writer<'_, '_> {
    pub(super) fn compute(&mut self, id: Id, size: u32, slice: Slice) -> Option<Value> {
        let node = self.nodes[id];
        let [a, b, _] = node.args;
        match node.kind {
            Kind::Unknown | Kind::Carried(_) => None,
            Kind::Scalars => Some(self.scalars(id, size, slice)),
            Kind::Load => self.load(id, slice),
            Kind::Counter(nth) => Some(self.counter(id, nth, size, slice)),
            Kind::Delayed(nth) => self.delayed(id, nth, size, slice),
            Kind::Weave => self.weave(id, size, slice),
            Kind::Shl | Kind::Shr { .. } => self.shift(&node, size, slice),
            Kind::Extend(fit) => self.get(a, size, slice).map(|value| self.extend_in_place(value, fit, size)),
            Kind::Saturate(fit) => {
                let op = if fit.is_signed { NarrowS } else { NarrowU };
                self.narrow(Some(op), size, slice, |this, slice| this.get(a, 2 * size, slice))
            }
            Kind::Select => self.select(&node, size, slice),
            Kind::Convert(op) => self.convert(&node, op, slice),
            Kind::And if let Some(operands) = self.as_and_not(a, b).or_else(|| self.as_and_not(b, a)) => {
                let operands = [self.get(operands[0], size, slice)?, self.get(operands[1], size, slice)?];
                Some(self.apply(AndNot, Lanes::I8, &operands))
            }
            // The lanes that are not in use could raise a float exception, on which a program may trap.
            Kind::Float(Div | Sqrt) if slice.count * size < 16 => None,
            _ => {
                let operands: Option<Vec<Value>> =
                    node.operands().map(|it| self.get(it, size, slice)).collect();
                Some(self.operate(id, size, &operands?))
            }
        }
    }

    fn as_and_not(&self, kept: Id, other: Id) -> Option<[Id; 2]> {
        self.nodes.operands_of(other, Kind::Not).map(|(dropped, _)| [kept, dropped])
    }

    /// What the node `id` does, on these vectors.
    fn operate(&mut self, id: Id, size: u32, operands: &[Value]) -> Value {
        let node = self.nodes[id];
        let both = node.operands().map(|it| self.nodes[it].range).reduce(Range::union).unwrap_or(node.range);
        let lanes = self.lanes_of(node.args[0], size);
        match node.kind {
            Kind::Not => self.apply(Not, lanes, operands),
            Kind::Neg => self.apply(Neg, lanes, operands),
            Kind::Abs => self.apply(Abs, lanes, operands),
            Kind::Equal => self.apply(Eq, lanes, operands),
            Kind::Narrow(op, _) => self.apply(op, lanes, operands),
            Kind::Less { is_signed } => self.less(both.orders_signed(size, is_signed), lanes, operands),
            Kind::Distance => {
                let [least, most] = [false, true].map(|is_max| {
                    self.combine(Kind::Extreme { is_max, is_signed: true }, both, lanes, operands)
                });
                self.apply(Sub, lanes, &[most, least])
            }
            Kind::Bswap => self.shuffle([operands[0]; 2], 1, |byte| byte ^ (size - 1)),
            Kind::Whole(op, aux) => {
                let mut args = [Value(0); 3];
                args.iter_mut()
                    .zip(operands.iter().copied().chain(self.nodes.values(id)))
                    .for_each(|(to, it)| *to = it);
                self.emit(Inst { op, ty: self.ty(operands[0]), aux, args })
            }
            Kind::Mul if size == 8 && both.fit().bytes <= 4 => {
                // The back ends see that the factors are words, whose product takes one instruction.
                let before = self.cost;
                let product = self.apply(Mul, lanes, operands);
                self.cost = self.cost.min(before + 2);
                product
            }
            kind => self.combine(kind, both, lanes, operands),
        }
    }

    /// An operation that a reduction may have too. The operands lie within `range`.
    pub(super) fn combine(&mut self, kind: Kind, range: Range, lanes: Lanes, operands: &[Value]) -> Value {
        let op = match kind {
            Kind::Add => Add,
            Kind::Sub => Sub,
            Kind::Mul => Mul,
            Kind::And => And,
            Kind::Or => Or,
            Kind::Xor => Xor,
            Kind::Float(op) => op,
            Kind::Extreme { is_max, is_signed } => {
                match (is_max, range.orders_signed(lanes.bytes(), is_signed)) {
                    (_, is_signed) if lanes == Lanes::I64 => {
                        let (is_less, [a, b]) =
                            (self.less(is_signed, lanes, operands), [operands[0], operands[1]]);
                        return self.apply(
                            BitSelect,
                            lanes,
                            &if is_max { [b, a, is_less] } else { [a, b, is_less] },
                        );
                    }
                    (true, true) => MaxS,
                    (true, false) => MaxU,
                    (false, true) => MinS,
                    (false, false) => MinU,
                }
            }
            Kind::Whole(op, aux) => {
                return self
                    .emit(Inst::binary(op, self.ty(operands[0]), operands[0], operands[1]).with_aux(aux));
            }
            _ => unreachable!("the other kinds are written elsewhere"),
        };
        self.apply(op, lanes, operands)
    }

    /// Where unsigned lanes cannot be compared at once, their signs are flipped.
    fn less(&mut self, is_signed: bool, lanes: Lanes, operands: &[Value]) -> Value {
        if is_signed || lanes != Lanes::I64 && !self.nodes.has(Feature::SseLanes) {
            return self.apply(if is_signed { Lt } else { LtU }, lanes, operands);
        }
        let sign = self.repeated(self.ty(operands[0]), lanes, 1 << (8 * lanes.bytes() - 1));
        let flipped = [operands[0], operands[1]].map(|it| self.apply(Xor, lanes, &[it, sign]));
        self.apply(Lt, lanes, &flipped)
    }

    pub(super) fn shift_by(&mut self, op: VectorOp, lanes: Lanes, value: Value, count: u32) -> Value {
        let count = self.nodes.func.constant(Type::I32, count.into());
        self.apply(op, lanes, &[value, count])
    }

    fn shift(&mut self, node: &Node, size: u32, slice: Slice) -> Option<Value> {
        let ([a, count, _], lanes, bits) = (node.args, Lanes::of_bytes(size), 8 * size);
        let is_signed = node.kind == Kind::Shr { is_logical: false } && !self.nodes[a].range.is_natural();
        let (op, each) = match node.kind {
            Kind::Shl => (Shl, ShlEach),
            _ if is_signed => (ShrS, ShrSEach),
            _ => (ShrU, ShrUEach),
        };
        let (value, counts) = (self.get(a, size, slice)?, self.nodes[count].range);
        if counts.low == counts.high {
            return Some(match counts.low as u32 % node.ty.bits() {
                count if count < bits || is_signed => self.shift_by(op, lanes, value, count.min(bits - 1)),
                _ => self.repeated(self.ty(value), lanes, 0),
            });
        }
        if let Some(count) = self.nodes.uniform(count) {
            let count = self.scalar_unary(Op::Wrap, Type::I32, count);
            return Some(self.apply(op, lanes, &[value, count]));
        }
        let is_small = counts.is_natural() && counts.high < bits.into();
        let mut counts = self.get(count, size, slice)?;
        if !is_small {
            let mask = self.repeated(self.ty(value), lanes, (bits - 1).into());
            counts = self.apply(And, lanes, &[counts, mask]);
        }
        (self.nodes.has(Feature::ShiftsByLane) && each.exists_for(lanes))
            .then(|| self.apply(each, lanes, &[value, counts]))
    }

    fn extend_in_place(&mut self, value: Value, fit: Fit, size: u32) -> Value {
        let (lanes, spare) = (Lanes::of_bytes(size), 8 * size.saturating_sub(fit.bytes));
        if spare == 0 {
            value
        } else if fit.is_signed {
            let raised = self.shift_by(Shl, lanes, value, spare);
            self.shift_by(ShrS, lanes, raised, spare)
        } else {
            let mask = self.repeated(self.ty(value), lanes, ir::low_mask(8 * fit.bytes));
            self.apply(And, lanes, &[value, mask])
        }
    }

    fn select(&mut self, node: &Node, size: u32, slice: Slice) -> Option<Value> {
        let [mask, yes, no] = node.args;
        let is_zero =
            |id| self.nodes.uniform(id).and_then(|value| self.nodes.func.as_const(value)) == Some(0);
        let (op, operands) = match (is_zero(yes), is_zero(no)) {
            (_, true) => (And, &[yes, mask][..]),
            (true, _) => (AndNot, &[no, mask][..]),
            _ => (BitSelect, &[yes, no, mask][..]),
        };
        let operands: Option<Vec<Value>> = operands.iter().map(|&it| self.get(it, size, slice)).collect();
        Some(self.apply(op, Lanes::I8, &operands?))
    }

    fn convert(&mut self, node: &Node, op: Op, slice: Slice) -> Option<Value> {
        let (source, from) = (node.args[0], self.nodes[node.args[0]].ty);
        let (to_double, chops) =
            (node.ty == Type::F64, op == Op::FloatToS && self.nodes.has(Feature::SseLanes));
        let (vector_op, lanes) = match op {
            Op::Bitcast => return self.get(source, node.ty.bytes(), slice),
            Op::FConvert if to_double => (Promote, Lanes::F64),
            Op::FConvert => (Demote, Lanes::F32),
            Op::SToFloat => (FromIntS, if to_double { Lanes::F64 } else { Lanes::F32 }),
            Op::UToFloat => (FromIntU, if to_double { Lanes::F64 } else { Lanes::F32 }),
            Op::FloatToS | Op::FloatToSSat if from == Type::F32 => {
                (if chops { ChopF32 } else { FromF32S }, Lanes::I32)
            }
            Op::FloatToS | Op::FloatToSSat => (if chops { ChopF64 } else { FromF64S }, Lanes::I32),
            _ => (if from == Type::F32 { FromF32U } else { FromF64U }, Lanes::I32),
        };
        let source_size = if from == Type::F64 { 8 } else { 4 };
        let [source_type, ty] = [source_size, lanes.bytes()].map(|size| type_for(size * slice.count));
        let widens = (source_type, ty) == (Type::V128, Type::V256);
        if source_size * slice.count <= self.shape.bytes
            && vector_op.result_for(lanes, source_type, widens) == Some(ty)
        {
            let value = self.get(source, source_size, slice)?;
            return Some(self.apply_as(ty, vector_op, lanes, &[value]));
        }
        let [low, high] = slice.halves();
        let halves = [self.convert(node, op, low)?, self.convert(node, op, high)?];
        Some(self.concatenate(halves, low.count * lanes.bytes()))
    }
}
