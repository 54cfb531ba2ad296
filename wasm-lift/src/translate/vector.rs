//! SIMD. An access to less than a whole vector is a scalar access beside a lane operation.

use ir::{Inst, Lanes, Op, Type, Value, VectorOp, Width};

use super::Translator;
use crate::stack::Place;
use crate::stack::vector::{Loaded, VectorStep};

impl Translator<'_> {
    #[inline(never)]
    pub(super) fn vector(&mut self, step: VectorStep, wide: u128) {
        use VectorStep::*;
        let result = match step {
            Const => self.builder.func.wide_constant(Type::V128, wide),
            Shuffle => {
                let [a, b] = self.pop_array();
                self.builder.shuffle(a, b, wide.to_le_bytes())
            }
            Plain(op, lanes) => {
                let first = self.stack.len() - op.operand_count();
                let result = self.builder.vector(op, lanes, &self.stack[first..]);
                self.stack.truncate(first);
                result
            }
            Swapped(op, lanes) => {
                let [a, b] = self.pop_array();
                self.builder.vector(op, lanes, &[b, a])
            }
            Splat(lanes) => {
                let scalar = self.pop();
                self.builder.push(Inst::splat(lanes, scalar))
            }
            GetLane(lanes, lane) => self.pop_lane(lanes, lane),
            GetLaneS(lanes, lane) => {
                let narrow = self.pop_lane(lanes, lane);
                self.builder.unary(if lanes == Lanes::I8 { Op::Sext8 } else { Op::Sext16 }, Type::I32, narrow)
            }
            SetLane(lanes, lane) => {
                let [vector, scalar] = self.pop_array();
                self.builder.push(Inst::set_lane(lanes, vector, lane.into(), scalar))
            }
            NegatedMulAdd(lanes) => {
                let [a, b, c] = self.pop_array();
                let negated = self.builder.vector(VectorOp::Neg, lanes, &[a]);
                self.builder.vector(VectorOp::MulAdd, lanes, &[negated, b, c])
            }
            DotBytes => self.dot_bytes(),
            DotBytesAdd => {
                let (addend, pairs) = (self.pop(), self.dot_bytes());
                let sums = self.builder.vector(VectorOp::AddPairsS, Lanes::I32, &[pairs]);
                self.builder.vector(VectorOp::Add, Lanes::I32, &[sums, addend])
            }
            Load(loaded, lanes, at) => self.load_vector(loaded, lanes, at),
            LoadLane(lanes, lane, at) => {
                let (vector, scalar) = (self.pop(), self.load(lanes.scalar(), lanes.width(), at));
                self.builder.push(Inst::set_lane(lanes, vector, lane.into(), scalar))
            }
            Store(at) => return self.store(Width::Full, at),
            StoreLane(lanes, lane, at) => {
                let scalar = self.pop_lane(lanes, lane);
                self.stack.push(scalar);
                return self.store(lanes.width(), at);
            }
        };
        self.stack.push(result);
    }

    fn pop_lane(&mut self, lanes: Lanes, lane: u8) -> Value {
        let vector = self.pop();
        self.builder.push(Inst::get_lane(lanes, vector, lane.into()))
    }

    fn load_vector(&mut self, loaded: Loaded, lanes: Lanes, at: Place) -> Value {
        match loaded {
            Loaded::Whole => self.load(Type::V128, Width::Full, at),
            Loaded::ExtendS | Loaded::ExtendU => {
                let is_signed = matches!(loaded, Loaded::ExtendS);
                let half = self.load_vector(Loaded::Zero, Lanes::I64, at);
                let extend = if is_signed { VectorOp::ExtendLowS } else { VectorOp::ExtendLowU };
                self.builder.vector(extend, lanes, &[half])
            }
            Loaded::Splat => {
                let scalar = self.load(lanes.scalar(), lanes.width(), at);
                self.builder.push(Inst::splat(lanes, scalar))
            }
            Loaded::Zero => {
                let scalar = self.load(lanes.scalar(), lanes.width(), at);
                let zero = self.builder.constant(Type::V128, 0);
                self.builder.push(Inst::set_lane(lanes, zero, 0, scalar))
            }
        }
    }

    fn dot_bytes(&mut self) -> Value {
        let eight = self.builder.constant(Type::I32, 8);
        let odd = self.pop_array::<2>();
        let even = odd.map(|bytes| self.builder.vector(VectorOp::Shl, Lanes::I16, &[bytes, eight]));
        let products = [even, odd].map(|high_bytes| {
            let factors = high_bytes.map(|it| self.builder.vector(VectorOp::ShrS, Lanes::I16, &[it, eight]));
            self.builder.vector(VectorOp::Mul, Lanes::I16, &factors)
        });
        self.builder.vector(VectorOp::AddSatS, Lanes::I16, &products)
    }
}
