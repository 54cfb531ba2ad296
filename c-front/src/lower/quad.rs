//! Binary128, for which no processor has instructions: calls of the support library, by libgcc's names.

use ir::{Mem, Op, Type, Value};

use super::arithmetic::condition;

use super::{Lowerer, Operand};
use crate::tree::BinaryOp;
use crate::types::{Class, Integer, Ty, machine_mode};

/// The offset of the word that holds the sign.
const HIGH_WORD: i32 = 8;

impl Lowerer<'_, '_> {
    pub(super) fn on_quads(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let name = match op {
            BinaryOp::Add => "__addtf3",
            BinaryOp::Sub => "__subtf3",
            BinaryOp::Mul => "__multf3",
            BinaryOp::Div => "__divtf3",
            BinaryOp::Eq => "__eqtf2",
            BinaryOp::Lt => "__lttf2",
            BinaryOp::Le => "__letf2",
            BinaryOp::Gt => "__gttf2",
            BinaryOp::Ge => "__getf2",
            _ => "__netf2",
        };
        if !op.is_comparison() {
            return self.call_support(name, &[a, b], &[Type::F128]).word();
        }
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) || self.builder.func.attributes.strict_float {
            return self.compare_quads(name, op, a, b);
        }
        // Here `isless` and its kin are these operators, and must raise no flag for a quiet NaN.
        // The routines would, so they get zeros in its place.
        let unordered = self.compare_quads("__unordtf2", BinaryOp::Ne, a, b);
        let zero = self.builder.func.wide_constant(Type::F128, 0);
        let [a, b] = [a, b].map(|operand| self.builder.select(unordered, zero, operand));
        let holds = self.compare_quads(name, op, a, b);
        let never = self.builder.constant(Type::I32, 0);
        self.builder.select(unordered, never, holds)
    }

    /// Each routine's result relates to zero as its operands relate to each other.
    fn compare_quads(&mut self, routine: &str, op: BinaryOp, a: Value, b: Value) -> Value {
        let order = self.call_support(routine, &[a, b], &[Type::I32]).word();
        self.builder.cmp_imm(condition(op, true), order, 0)
    }

    /// Converts to or from binary128. The other side is a float or an integer of one word.
    pub(super) fn convert_quad(&mut self, mut value: Value, from: Class, to: Class) -> Operand {
        let name = match (from, to) {
            (Class::Integer(Integer { signed, .. }), _) => {
                value = self.resize(value, signed, Type::I64);
                if signed { "__floatditf" } else { "__floatunditf" }.to_owned()
            }
            (_, Class::Integer(Integer { signed, .. })) => {
                let name = if signed { "__fixtfdi" } else { "__fixunstfdi" };
                let whole = self.call_support(name, &[value], &[Type::I64]);
                return self.convert(whole, Class::Integer(Integer { bits: 64, signed }), to);
            }
            (Class::Float(Type::F128), _) => format!("__trunctf{}2", machine_mode(self.word_type(to))),
            _ => format!("__extend{}tf2", machine_mode(self.word_type(from))),
        };
        self.call_support(&name, &[value], &[self.word_type(to)])
    }

    /// The address of a copy of `value`, and its word with the sign.
    pub(super) fn high_word(&mut self, value: Value) -> (Value, Value) {
        let copy = self.in_memory(Operand::Word(value), Ty::FLOAT128);
        (copy, self.builder.load(Type::I64, Mem::PLAIN, copy, HIGH_WORD))
    }

    /// Applies `FNeg`, `FAbs` or `CopySign`, each of which flips the sign or leaves it.
    pub(super) fn change_quad_sign(&mut self, op: Op, value: Value, other: Operand) -> Value {
        let (copy, high) = self.high_word(value);
        let flips = match op {
            Op::FNeg => self.builder.constant(Type::I64, u64::MAX),
            Op::FAbs => high,
            _ => {
                let (_, wanted) = self.high_word(other.word());
                self.builder.binary(Op::Xor, high, wanted)
            }
        };
        let flip = self.builder.binary_imm(Op::And, flips, i64::MIN);
        let changed = self.builder.binary(Op::Xor, high, flip);
        self.builder.store(Mem::PLAIN, copy, HIGH_WORD, changed);
        self.builder.load(Type::F128, Mem::PLAIN, copy, 0)
    }
}
