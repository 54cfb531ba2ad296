//! Selects vector operations. Most are one NEON instruction.

mod lanes;
mod sums;

use codegen::{Role, Select, SelectLanes};
use ir::Lanes::{self, F32, F64, I8, I16, I32, I64};
use ir::VectorOp::{self, *};
use ir::{Type, Value};

use super::{Selector, ZERO_REGISTER, pattern};
use crate::encode;
use crate::inst::{Form, Inst, NO_ARG};
use crate::neon::*;

/// The instruction that is all of an operation on float lanes.
fn float_word(op: VectorOp, lanes: Lanes) -> Option<u32> {
    let word = match op {
        Neg => FNEG,
        Abs => FABS,
        Sqrt => FSQRT,
        Ceil => FRINTP,
        Floor => FRINTM,
        Trunc => FRINTZ,
        Nearest => FRINTN,
        Add => FADD,
        Sub => FSUB,
        Mul => FMUL,
        Div => FDIV,
        Min => FMIN,
        Max => FMAX,
        Eq => FCMEQ,
        Lt => FCMGT,
        Le => FCMGE,
        FromIntS if lanes == F32 => SCVTF,
        FromIntU if lanes == F32 => UCVTF,
        Demote => FCVTN,
        Promote => FCVTL,
        _ => return None,
    };
    Some(word | size(lanes))
}

fn integer_word(op: VectorOp, lanes: Lanes) -> Option<u32> {
    let word = match op {
        Not => MVN,
        And => AND,
        Or => ORR,
        Xor => EOR,
        AndNot => BIC,
        Neg => NEG,
        Abs => ABS,
        Popcnt => CNT,
        Add => ADD,
        Sub => SUB,
        Mul if lanes != I64 => MUL,
        AddSatS => SQADD,
        AddSatU => UQADD,
        SubSatS => SQSUB,
        SubSatU => UQSUB,
        MinS => SMIN,
        MinU => UMIN,
        MaxS => SMAX,
        MaxU => UMAX,
        AverageU => URHADD,
        MulQ15 => SQRDMULH,
        Swizzle => TBL,
        ShlEach => USHL,
        Eq => CMEQ,
        Lt => CMGT,
        Le => CMGE,
        LtU => CMHI,
        LeU => CMHS,
        FromF32S => return Some(FCVTZS),
        FromF32U => return Some(FCVTZU),
        _ => return widening_word(op, lanes),
    };
    Some(word | size(lanes))
}

/// These instructions go by the lanes of their operands.
fn widening_word(op: VectorOp, lanes: Lanes) -> Option<u32> {
    let narrow = Lanes::of_bytes(lanes.bytes().div_ceil(2));
    let word = match op {
        ExtendLowS | ExtendHighS => SSHLL | left_by(narrow, 0),
        ExtendLowU | ExtendHighU => USHLL | left_by(narrow, 0),
        MulLowS | MulHighS => SMULL | size(narrow),
        MulLowU | MulHighU => UMULL | size(narrow),
        AddPairsS => SADDLP | size(narrow),
        AddPairsU => UADDLP | size(narrow),
        _ => return None,
    };
    Some(if matches!(op, ExtendHighS | ExtendHighU | MulHighS | MulHighU) { word | UPPER } else { word })
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, inst: ir::Inst) {
        if self.lane_test(self.root).is_some() {
            return self.conditional(inst);
        }
        self.select_vector(inst, |this| this.apply(inst.vector_op(), inst.lanes(), &inst.args));
    }

    /// An `I64` that is zero if an `AllTrue` holds, or if an `AnyTrue` does not.
    pub(super) fn lane_summary(&mut self, test: ir::Inst) -> Value {
        let mut vector = test.args[0];
        if test.vector_op() == AllTrue {
            vector = self.neon(CMEQ_ZERO | size(test.lanes()), [vector]);
        }
        let halved = self.neon(UMAXP | size(I32), [vector; 2]);
        self.get_lane(I64, halved, 0)
    }

    fn neon<const N: usize>(&mut self, word: u32, inputs: [Value; N]) -> Value {
        self.computed(Type::V128, pattern(word, inputs))
    }

    /// An instruction that also reads its result, which starts as `first`.
    fn updating<const N: usize>(&mut self, word: u32, first: Value, inputs: [Value; N]) -> Value {
        self.aside(Type::V128, |this| {
            this.read_tied(first);
            let mut args = [0, NO_ARG, NO_ARG, NO_ARG];
            for (arg, input) in args[1..].iter_mut().zip(inputs) {
                *arg = this.read(if input == first { Role::Use } else { Role::LateUse }, input);
            }
            Inst::Update(Form { word, args })
        })
    }

    fn apply(&mut self, op: VectorOp, lanes: Lanes, operands: &[Value]) -> Value {
        let [a, b, c] = [0, 1, 2].map(|nth| operands.get(nth).copied().unwrap_or(Value::NONE));
        let word = if lanes.is_float() { float_word(op, lanes) } else { integer_word(op, lanes) };
        match (op, word) {
            (Eq, _) if !lanes.is_float() && self.is_zero_vector(b) => self.neon(CMEQ_ZERO | size(lanes), [a]),
            (Add, _)
                if !lanes.is_float()
                    && let Some(sum) = self.fused_sum(lanes, a, b) =>
            {
                sum
            }
            (Lt | Le | LtU | LeU, Some(greater)) => self.neon(greater, [b, a]),
            (_, Some(word)) if op.operand_count() == 1 => self.neon(word, [a]),
            (_, Some(word)) => self.neon(word, [a, b]),
            (Ne, _) => {
                let equal = self.apply(Eq, lanes, operands);
                self.neon(MVN, [equal])
            }
            (BitSelect, _) => self.updating(BSL, c, [a, b]),
            (PseudoMin | PseudoMax, _) => {
                let takes_b = self.apply(Lt, lanes, &if op == PseudoMin { [b, a] } else { [a, b] });
                self.updating(BSL, takes_b, [b, a])
            }
            (MulAdd, _) => {
                let (a, is_negated) = self.unnegated(lanes, a);
                self.updating(if is_negated { FMLS } else { FMLA } | size(lanes), c, [a, b])
            }
            (Mul, _) => self.multiply_doublewords(a, b),
            (Dot, _) => {
                let products = [MulLowS, MulHighS].map(|half| self.apply(half, lanes, operands));
                self.neon(ADDP | size(lanes), products)
            }
            (Shl | ShrS | ShrU, _) => self.shift_lanes(op, lanes, a, b),
            (ShrSEach | ShrUEach, _) => {
                let leftward = self.apply(Neg, lanes, &[b]);
                self.neon(if op == ShrSEach { SSHL } else { USHL } | size(lanes), [a, leftward])
            }
            (Bitmask, _) => self.bitmask(lanes, a),
            _ => self.change_width(op, lanes, a, b),
        }
    }

    fn change_width(&mut self, op: VectorOp, lanes: Lanes, a: Value, b: Value) -> Value {
        let (first, second) = match op {
            NarrowS | NarrowU => {
                let word = if op == NarrowS { SQXTN } else { SQXTUN } | size(lanes);
                let low = self.neon(word, [a]);
                return self.updating(word | UPPER, low, [b]);
            }
            FromIntS => (SSHLL | left_by(I32, 0), SCVTF | size(F64)),
            FromIntU => (USHLL | left_by(I32, 0), UCVTF | size(F64)),
            FromF64S => (FCVTZS | size(F64), SQXTN | size(I32)),
            FromF64U => (FCVTZU | size(F64), UQXTN | size(I32)),
            _ => unreachable!("the other operations are selected elsewhere"),
        };
        let between = self.neon(first, [a]);
        self.neon(second, [between])
    }

    /// The product of the low words, plus the two products of a low and a high one.
    fn multiply_doublewords(&mut self, a: Value, b: Value) -> Value {
        let low_words = [a, b].map(|factor| match self.func[factor] {
            inst if inst.op == ir::Op::Vector1
                && matches!(inst.vector_op(), ExtendLowS | ExtendLowU)
                && inst.lanes() == I64 =>
            {
                inst.args[0]
            }
            _ => self.neon(XTN | size(I32), [factor]),
        });
        if self.fits_signed_words(a) && self.fits_signed_words(b) {
            return self.neon(SMULL | size(I32), low_words);
        }
        let low = self.neon(UMULL | size(I32), low_words);
        if self.fits_words(a) && self.fits_words(b) {
            return low;
        }
        let exchanged = self.neon(REV64 | size(I32), [b]);
        let crossed = self.neon(MUL | size(I32), [a, exchanged]);
        let sums = self.neon(UADDLP | size(I32), [crossed]);
        let high = self.neon(SHL | left_by(I64, 32), [sums]);
        self.neon(ADD | size(I64), [low, high])
    }

    fn shift_lanes(&mut self, op: VectorOp, lanes: Lanes, a: Value, count: Value) -> Value {
        let greatest = u64::from(8 * lanes.bytes() - 1);
        match (op, self.func.as_const(count).map(|count| (count & greatest) as u32)) {
            (_, Some(0)) => a,
            (Shl, Some(count)) => self.neon(SHL | left_by(lanes, count), [a]),
            (_, Some(count)) => self.neon(if op == ShrS { SSHR } else { USHR } | right_by(lanes, count), [a]),
            (_, None) => {
                // A negative count shifts right, and only a lane's low byte is read.
                let mask = encode::logical_immediate(encode::AND, greatest).expect("it is a run of ones");
                let mut count = self.computed(Type::I32, pattern(mask, [count]));
                if op != Shl {
                    count = self.computed(Type::I32, pattern(encode::SUB, [ZERO_REGISTER, count]));
                }
                let counts = self.splat(I8, count);
                self.neon(if op == ShrS { SSHL } else { USHL } | size(lanes), [a, counts])
            }
        }
    }

    /// Gives each negative lane its own bit, and adds them up.
    fn bitmask(&mut self, lanes: Lanes, a: Value) -> Value {
        let weights = (0..lanes.count()).map(|lane| 1 << (8 * lanes.bytes() * lane + lane % 8)).sum();
        let (negative, weights) = (self.neon(CMLT_ZERO | size(lanes), [a]), self.vector_constant(weights));
        let mut bits = self.neon(AND, [negative, weights]);
        if lanes == I8 {
            let high = self.window(8, [bits; 2]);
            bits = self.neon(ZIP1, [bits, high]);
        }
        let sum = self.neon(ADDV | size(I16), [bits]);
        self.get_lane(I16, sum, 0)
    }
}
