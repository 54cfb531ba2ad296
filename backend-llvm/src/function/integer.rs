//! Integer operations, and sums that are addresses.

use ir::{Cond, NO_SIGNED_WRAP, NONZERO, Op, Value};

use super::Function;
use crate::writer::{I1, Operand, PTR, Ty};

fn predicate(cond: Cond) -> &'static str {
    match cond {
        Cond::Eq => "eq",
        Cond::Ne => "ne",
        Cond::LtS => "slt",
        Cond::GeS => "sge",
        Cond::GtS => "sgt",
        Cond::LeS => "sle",
        Cond::LtU => "ult",
        Cond::GeU => "uge",
        Cond::GtU => "ugt",
        Cond::LeU => "ule",
    }
}

impl Function<'_, '_> {
    pub(super) fn integer(&mut self, value: Value) -> Operand {
        let inst = self.func[value];
        let [a, b, c] = inst.args;
        if let Op::Add | Op::Sub = inst.op
            && let Some((base, offset)) = self.pointers.base_and_offset(self.func, value)
        {
            let (base, mut offset) = (self.get_as(base, PTR), self.get(offset));
            if inst.op == Op::Sub {
                offset = self.module.out.binary("sub", &Operand::zero(offset.ty), &offset);
            }
            return self.module.out.offset(&base, &offset);
        }
        match inst.op {
            Op::Cmp => {
                let is_pointer = self.pointers.has(a) || self.pointers.has(b);
                let ty = if is_pointer { PTR } else { Ty::of(self.func.ty(a)) };
                let (a, b) = (self.get_as(a, ty), self.get_as(b, ty));
                self.module.out.compare(predicate(inst.cond()), &a, &b)
            }
            Op::Select => {
                let ty = self.pointers.ty(self.func, value);
                let (condition, b, c) = (self.get_as(a, I1), self.get_as(b, ty), self.get_as(c, ty));
                self.module.out.select(&condition, &b, &c)
            }
            _ if self.func.operands(value).len() == 1 => self.integer_unary(&inst),
            _ => self.integer_binary(&inst),
        }
    }

    fn integer_unary(&mut self, inst: &ir::Inst) -> Operand {
        let (a, ty) = (self.get(inst.args[0]), Ty::of(inst.ty));
        let out = &mut self.module.out;
        let zero_is_poison = Operand::new(I1, inst.aux & NONZERO != 0 && !self.func.attributes.exact);
        match inst.op {
            Op::Clz => out.apply("ctlz", &[&a, &zero_is_poison]),
            Op::Ctz => out.apply("cttz", &[&a, &zero_is_poison]),
            Op::Popcnt => out.apply("ctpop", &[&a]),
            Op::Bswap => out.apply("bswap", &[&a]),
            Op::Sext8 | Op::Sext16 => {
                let low = out.cast("trunc", &a, Ty::int(if inst.op == Op::Sext8 { 8 } else { 16 }));
                out.cast("sext", &low, ty)
            }
            _ => out.resize(&a, ty, inst.op == Op::Sext),
        }
    }

    fn integer_binary(&mut self, inst: &ir::Inst) -> Operand {
        let (a, b) = (self.get(inst.args[0]), self.get(inst.args[1]));
        let (out, bits) = (&mut self.module.out, a.ty.bits());
        let never_wraps = inst.aux & NO_SIGNED_WRAP != 0 && !self.func.attributes.exact;
        let op = match inst.op {
            Op::Add if never_wraps => "add nsw",
            Op::Sub if never_wraps => "sub nsw",
            Op::Mul if never_wraps => "mul nsw",
            Op::DivS => "sdiv",
            Op::DivU => "udiv",
            Op::RemS => "srem",
            Op::RemU => "urem",
            Op::Rotl => return out.apply("fshl", &[&a, &a, &b]),
            Op::Rotr => return out.apply("fshr", &[&a, &a, &b]),
            Op::Shl | Op::ShrS | Op::ShrU => {
                let count = match self.func.as_const(inst.args[1]) {
                    Some(count) => Operand::int(a.ty, (count % u64::from(bits)) as i64),
                    None => out.binary_int("and", &b, (bits - 1).into()),
                };
                let op = if inst.op == Op::ShrS { "ashr" } else { "lshr" };
                return out.binary(if inst.op == Op::Shl { "shl" } else { op }, &a, &count);
            }
            Op::MulHiS | Op::MulHiU => {
                let [wide_a, wide_b] =
                    [&a, &b].map(|it| out.resize(it, Ty::int(2 * bits), inst.op == Op::MulHiS));
                let product = out.binary("mul", &wide_a, &wide_b);
                let high = out.binary_int("lshr", &product, bits.into());
                return out.cast("trunc", &high, a.ty);
            }
            op => op.name(),
        };
        out.binary(op, &a, &b)
    }
}
