//! Selects float arithmetic and conversions. The instructions mean just what the IR's operations do.

use codegen::Select;
use ir::{Op, Type};

use super::{Selector, pattern};
use crate::encode::{
    FABS, FADD, FCVT_TO_DOUBLE, FCVT_TO_SINGLE, FCVTZS, FCVTZU, FDIV, FMAX, FMIN, FMOV_FROM_INT, FMOV_TO_INT,
    FMUL, FNEG, FRINTM, FRINTN, FRINTP, FRINTZ, FSQRT, FSUB, SCVTF, UCVTF, size_of,
};
use crate::inst::Inst;

impl Selector<'_> {
    pub(super) fn float(&mut self, inst: ir::Inst) {
        let [a, b, _] = inst.args;
        let (from, to) = (size_of(self.func.ty(a)), size_of(inst.ty));
        let (binary, unary) = (|word| pattern(word | to, [a, b]), |word| pattern(word | from | to, [a]));
        let selected = match inst.op {
            Op::FAdd => binary(FADD),
            Op::FSub => binary(FSUB),
            Op::FMul => binary(FMUL),
            Op::FDiv => binary(FDIV),
            Op::FMin => binary(FMIN),
            Op::FMax => binary(FMAX),
            Op::FNeg => unary(FNEG),
            Op::FAbs => unary(FABS),
            Op::Sqrt => unary(FSQRT),
            Op::Ceil => unary(FRINTP),
            Op::Floor => unary(FRINTM),
            Op::Trunc => unary(FRINTZ),
            Op::Nearest => unary(FRINTN),
            Op::FConvert if inst.ty == Type::F64 => pattern(FCVT_TO_DOUBLE | from, [a]),
            Op::FConvert => unary(FCVT_TO_SINGLE),
            Op::FloatToS | Op::FloatToSSat => unary(FCVTZS),
            Op::FloatToU | Op::FloatToUSat => unary(FCVTZU),
            Op::SToFloat => unary(SCVTF),
            Op::UToFloat => unary(UCVTF),
            Op::Bitcast => unary(if inst.ty.is_int() { FMOV_TO_INT } else { FMOV_FROM_INT }),
            Op::CopySign => {
                self.define(self.root);
                self.input(a);
                self.input(b);
                return self.finish(Inst::CopySign(inst.ty));
            }
            _ => unreachable!("no block lists a floating value"),
        };
        self.plain(selected);
    }
}
