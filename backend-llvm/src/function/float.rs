//! Floating-point operations.
//!
//! LLVM turns `x * 1.0` and its like into `x`, where wasm demands that a signalling NaN comes out quiet. So
//! in lifted code an operand that is, or could become, such a constant goes through a fence, which is no
//! instruction.

use ir::{Arch, FloatCond, Op, Value};

use super::Function;
use super::nans::magnitude;
use crate::writer::{Operand, Ty};

fn predicate(cond: FloatCond) -> &'static str {
    match cond {
        FloatCond::Eq => "oeq",
        FloatCond::Ne => "une",
        FloatCond::Lt => "olt",
        FloatCond::Le => "ole",
        FloatCond::Gt => "ogt",
        FloatCond::Ge => "oge",
    }
}

impl Function<'_, '_> {
    pub(super) fn float(&mut self, value: Value) -> Operand {
        let inst = self.func[value];
        let ([first, second, _], ty) = (inst.args, Ty::of(inst.ty));
        let a = self.get(first);
        let out = &mut self.module.out;
        match inst.op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.arithmetic(inst.op.name(), value, ty),
            Op::FMin => self.extreme("minimum", value, ty),
            Op::FMax => self.extreme("maximum", value, ty),
            Op::CopySign => {
                let b = self.get(second);
                self.module.out.apply("copysign", &[&a, &b])
            }
            Op::FCmp => {
                let (a, b) = (self.compared(a), self.get(second));
                self.module.out.compare(predicate(inst.float_cond()), &a, &b)
            }
            Op::FNeg => out.unary("fneg", &a),
            Op::Nearest => out.apply("roundeven", &[&a]),
            Op::FConvert if a.ty == ty => a,
            Op::FConvert if a.ty.bits() < ty.bits() => out.cast("fpext", &a, ty),
            Op::FConvert => self.demote(a, ty),
            Op::FloatToS | Op::FloatToU => {
                let result = out.cast(if inst.op == Op::FloatToS { "fptosi" } else { "fptoui" }, &a, ty);
                out.unary("freeze", &result)
            }
            Op::FloatToSSat => out.compute("fptosi.sat", &[ty, a.ty], ty, &[&a]),
            Op::FloatToUSat => out.compute("fptoui.sat", &[ty, a.ty], ty, &[&a]),
            Op::SToFloat => out.cast("sitofp", &a, ty),
            Op::UToFloat => out.cast("uitofp", &a, ty),
            Op::Bitcast => out.cast("bitcast", &a, ty),
            op => out.apply(op.name(), &[&a]),
        }
    }

    pub(super) fn fence(&mut self, a: Operand) -> Operand {
        if self.func.attributes.exact { self.module.out.apply("arithmetic.fence", &[&a]) } else { a }
    }

    /// The first operand of a comparison. For AArch64, LLVM makes `fminnm` of `x < 2 ? x : 2`, which for a
    /// signalling NaN gives neither of the two. It must not see that what it compares is what it selects.
    pub(super) fn compared(&mut self, a: Operand) -> Operand {
        if self.module.decls.target.arch() == Arch::Aarch64 { self.fence(a) } else { a }
    }

    /// Behind a fence, since LLVM drops a promotion and the demotion that undoes it.
    pub(super) fn demote(&mut self, a: Operand, ty: Ty) -> Operand {
        let a = self.fence(a);
        self.module.out.cast("fptrunc", &a, ty)
    }

    /// Whether the value is known to be neither zero nor plus or minus one, or can never be known.
    fn changes_other_operand(&self, value: Value) -> bool {
        self.opaque[value.index()] || magnitude(self.func, value).is_some_and(|it| it != 0.0 && it != 1.0)
    }

    fn is_quiet(&self, value: Value) -> bool {
        use Op::*;
        matches!(self.func[value].op, FAdd | FSub | FMul | FDiv | Sqrt | SToFloat | UToFloat)
    }

    /// Combines the first two operands of `value` as `ty`, which may be a vector.
    pub(super) fn arithmetic(&mut self, op: &str, value: Value, ty: Ty) -> Operand {
        let [first, second, _] = self.func[value].args;
        self.opaque[value.index()] = self.opaque[first.index()] || self.opaque[second.index()];
        let [a, b] = [(first, second), (second, first)].map(|(own, other)| {
            let operand = self.get_as(own, ty);
            if self.changes_other_operand(own) || self.is_quiet(other) {
                operand
            } else {
                self.fence(operand)
            }
        });
        self.module.out.binary(op, &a, &b)
    }

    /// LLVM's `minimum` and `maximum` may pass a NaN on as it is.
    pub(super) fn extreme(&mut self, name: &str, value: Value, ty: Ty) -> Operand {
        let [first, second, _] = self.func[value].args;
        let (a, b, nan) =
            (self.get_as(first, ty), self.get_as(second, ty), self.arithmetic("fadd", value, ty));
        self.opaque[value.index()] = false;
        let out = &mut self.module.out;
        let (is_nan, extreme) = (out.compare("uno", &a, &b), out.apply(name, &[&a, &b]));
        out.select(&is_nan, &nan, &extreme)
    }
}
