//! The floating-point operations of a function that may change the rounding mode or read the exception flags.
//! There each is one of LLVM's constrained intrinsics.

use crate::writer::{Operand, Ty, Writer, commas};

const ROUNDING: &str = "round.dynamic";
const EXCEPTIONS: &str = "fpexcept.strict";

/// The metadata that an operation's intrinsic ends with, if it has one.
fn terms(op: &str) -> Option<&'static [&'static str]> {
    match op {
        "fadd" | "fsub" | "fmul" | "fdiv" | "fma" | "sqrt" | "fptrunc" | "sitofp" | "uitofp" => {
            Some(&[ROUNDING, EXCEPTIONS])
        }
        "fpext" | "fptosi" | "fptoui" | "ceil" | "floor" | "trunc" | "roundeven" => Some(&[EXCEPTIONS]),
        _ => None,
    }
}

impl Writer {
    /// The operation as an intrinsic, if it must be one. Only a conversion's name has two types.
    pub fn constrained(&mut self, op: &str, ty: Ty, args: &[&Operand]) -> Option<Operand> {
        let from = args[0].ty;
        let terms = terms(op).filter(|_| self.is_strict && (ty.is_float() || from.is_float()))?;
        let overloads = if from == ty { &[ty][..] } else { &[ty, from] };
        // LLVM folds an exact sum of constants, though the sign of a zero depends on the rounding mode.
        let fenced =
            matches!(op, "fadd" | "fsub" | "fma").then(|| self.apply("arithmetic.fence", &args[..1]));
        let args = [&[fenced.as_ref().unwrap_or(args[0])], &args[1..]].concat();
        Some(self.call_constrained(op, overloads, ty, &args, terms))
    }

    /// Only a comparison of order raises an exception for a quiet NaN.
    pub fn constrained_comparison(&mut self, predicate: &str, a: &Operand, b: &Operand) -> Operand {
        let op = if matches!(predicate, "oeq" | "une" | "uno") { "fcmp" } else { "fcmps" };
        self.call_constrained(op, &[a.ty], a.ty.with_int(1), &[a, b], &[predicate, EXCEPTIONS])
    }

    fn call_constrained(
        &mut self,
        op: &str,
        overloads: &[Ty],
        ty: Ty,
        args: &[&Operand],
        terms: &[&str],
    ) -> Operand {
        let suffix: String = overloads.iter().map(|ty| ty.suffix()).collect();
        let head = format!("{ty} @llvm.experimental.constrained.{op}{suffix}");
        let (types, metadata) = (commas(args.iter().map(|arg| arg.ty)), ", metadata".repeat(terms.len()));
        self.intrinsics.insert(format!("declare {head}({types}{metadata})\n"));
        let terms = commas(terms.iter().map(|term| format!("metadata !\"{term}\"")));
        self.value(ty, format_args!("call {head}({}, {terms}) strictfp", commas(args)))
    }
}
