//! The arithmetic that traps: each case is tested first, and then the plain operation is safe.

use ir::{Cond, FloatCond, Op, Trap, Type, Value};

use super::Translator;

impl Translator<'_> {
    pub(super) fn divide(&mut self, ty: Type, op: Op) -> Value {
        let [a, mut b] = self.pop_array();
        let builder = &mut *self.builder;
        let least = i64::MIN >> (64 - ty.bits());
        let divisor = builder.func.as_const(b).map(|_| builder.func[b].signed());
        match (divisor, op) {
            (Some(0), _) => {
                builder.trap(Trap::DivideByZero);
                return a;
            }
            (Some(-1), Op::RemS) => return builder.constant(ty, 0),
            (Some(-1), Op::DivS) => {
                let overflows = builder.cmp_imm(Cond::Eq, a, least);
                builder.trap_if(overflows, Trap::IntegerOverflow);
                let zero = builder.constant(ty, 0);
                return builder.binary(Op::Sub, zero, a);
            }
            (Some(_), _) => return builder.binary(op, a, b),
            (None, _) => {}
        }
        let is_zero = builder.cmp_imm(Cond::Eq, b, 0);
        builder.trap_if(is_zero, Trap::DivideByZero);
        if op == Op::DivS {
            let (not_least, not_minus_one) =
                (builder.binary_imm(Op::Xor, a, least), builder.binary_imm(Op::Add, b, 1));
            let either = builder.binary(Op::Or, not_least, not_minus_one);
            let overflows = builder.cmp_imm(Cond::Eq, either, 0);
            builder.trap_if(overflows, Trap::IntegerOverflow);
        } else if op == Op::RemS {
            // Every remainder by -1 is that by 1, which cannot overflow.
            let (is_minus_one, one) = (builder.cmp_imm(Cond::Eq, b, -1), builder.constant(ty, 1));
            b = builder.select(is_minus_one, one, b);
        }
        builder.binary(op, a, b)
    }

    pub(super) fn truncate(&mut self, to: Type, op: Op, from: Type) -> Value {
        let a = self.pop();
        let is_nan = self.builder.fcmp(FloatCond::Ne, a, a);
        self.builder.trap_if(is_nan, Trap::InvalidConversion);
        let half = (1_u64 << (to.bits() - 1)) as f64;
        let (too_low, too_high) = match (op, to, from) {
            (Op::FloatToU, ..) => ((FloatCond::Le, -1.0), 2.0 * half),
            // Only here are there floats just below the least integer that truncate to it.
            (_, Type::I32, Type::F64) => ((FloatCond::Le, -half - 1.0), half),
            _ => ((FloatCond::Lt, -half), half),
        };
        for (cond, bound) in [too_low, (FloatCond::Ge, too_high)] {
            let bits = if from == Type::F32 { (bound as f32).to_bits().into() } else { bound.to_bits() };
            let bound = self.builder.constant(from, bits);
            let overflows = self.builder.fcmp(cond, a, bound);
            self.builder.trap_if(overflows, Trap::IntegerOverflow);
        }
        self.builder.unary(op, to, a)
    }
}
