//! Vector operations, as LLVM's portable ones in the forms that its back ends match.

use ir::{Arch, Lanes, Op, Type, Value, VectorOp};

use super::Function;
use crate::writer::{I8, I32, Operand, Ty, Writer};

impl Function<'_, '_> {
    pub(super) fn vector(&mut self, value: Value) -> Operand {
        let inst = self.func[value];
        let [a, b, _] = inst.args;
        if matches!(inst.op, Op::Shuffle | Op::Join | Op::Half) {
            return self.move_bytes(inst);
        }
        let ty = all_lanes(inst.lanes(), if inst.ty.is_vector() { inst.ty } else { self.func.ty(a) });
        match inst.op {
            Op::Splat => self.splat(a, ty),
            Op::GetLane => {
                let (vector, out) = (self.get_as(a, ty), &mut self.module.out);
                let lane = out.value(ty.lane(), format_args!("extractelement {vector}, i32 {}", inst.lane()));
                out.resize(&lane, Ty::of(inst.ty), false)
            }
            Op::SetLane => {
                let (vector, scalar) = (self.get_as(a, ty), self.get(b));
                set_lane(&mut self.module.out, &vector, inst.lane(), &scalar)
            }
            Op::Vector1 => self.vector_unary(inst.vector_op(), a, ty),
            Op::Vector2 => self.vector_binary(value, ty),
            _ => self.vector_ternary(value, ty),
        }
    }

    fn move_bytes(&mut self, inst: ir::Inst) -> Operand {
        let [a, b, c] = inst.args;
        let size = self.func.ty(a).bytes();
        let [a, b] = [a, if inst.op == Op::Half { a } else { b }].map(|it| self.get_as(it, I8.times(size)));
        let number = |at: u32| match inst.op {
            Op::Join => at,
            Op::Half => 16 * inst.lane() + at,
            _ => {
                let within = u32::from(self.func.wide_bits(&self.func[c]).to_le_bytes()[at as usize % 16]);
                within / 16 * size + at / 16 * 16 + within % 16
            }
        };
        let numbers: Vec<u32> = (0..inst.ty.bytes()).map(number).collect();
        self.module.out.shuffle(&a, &b, numbers.into_iter())
    }

    fn splat(&mut self, scalar: Value, ty: Ty) -> Operand {
        let scalar = self.get(scalar);
        spread(&mut self.module.out, &scalar, ty)
    }

    /// All the lanes of half the width that `value` holds, widened to those of `ty`.
    fn widen(&mut self, value: Value, ty: Ty, is_signed: bool) -> Operand {
        let narrow = self.get_as(value, Ty::int(ty.bits() / 2).times(2 * ty.lanes));
        self.module.out.resize(&narrow, ty.times(2 * ty.lanes), is_signed)
    }

    /// The same for one half of them.
    fn widen_half(&mut self, value: Value, ty: Ty, is_high: bool, is_signed: bool) -> Operand {
        let lane = Ty::int(ty.bits() / 2);
        let narrow = self.get_as(value, lane.times(8 * self.func.ty(value).bytes() / lane.bits()));
        // Each sixteen bytes of the operand fill as many lanes as they are worth.
        let each = ty.lanes / (self.func.ty(value).bytes() / 16);
        let number = |at: u32| at / each * 2 * each + at % each + if is_high { each } else { 0 };
        let half = self.module.out.shuffle(&narrow, &narrow, (0..ty.lanes).map(number));
        self.module.out.resize(&half, ty, is_signed)
    }

    /// As many of the lanes of `value` as `ty` has.
    fn low_lanes(&mut self, value: Value, lanes: Lanes, ty: Ty) -> Operand {
        let all = self.get_as(value, all_lanes(lanes, self.func.ty(value)));
        self.module.out.shuffle(&all, &all, 0..ty.lanes)
    }

    fn vector_unary(&mut self, op: VectorOp, value: Value, ty: Ty) -> Operand {
        use VectorOp::*;
        match op {
            ExtendLowS | ExtendLowU | ExtendHighS | ExtendHighU => {
                let is_high = matches!(op, ExtendHighS | ExtendHighU);
                self.widen_half(value, ty, is_high, matches!(op, ExtendLowS | ExtendHighS))
            }
            AddPairsS | AddPairsU => {
                let wide = self.widen(value, ty, op == AddPairsS);
                add_pairs(&mut self.module.out, &wide)
            }
            FromIntS | FromIntU => {
                let integers = self.low_lanes(value, Lanes::I32, ty);
                self.module.out.cast(if op == FromIntS { "sitofp" } else { "uitofp" }, &integers, ty)
            }
            Promote => {
                let floats = self.low_lanes(value, Lanes::F32, ty);
                self.module.out.cast("fpext", &floats, ty)
            }
            SwapMiddle => {
                let a = self.get_as(value, ty);
                self.module.out.shuffle(&a, &a, [0, 2, 1, 3].into_iter())
            }
            FromF32S | FromF32U | FromF64S | FromF64U | ChopF32 | ChopF64 | Demote => {
                let lanes = if matches!(op, FromF32S | FromF32U | ChopF32) { Lanes::F32 } else { Lanes::F64 };
                let floats = self.get_as(value, all_lanes(lanes, self.func.ty(value)));
                let part = ty.times(floats.ty.lanes);
                let name = if matches!(op, FromF32S | FromF64S) { "fptosi.sat" } else { "fptoui.sat" };
                let low = match op {
                    Demote => self.demote(floats, part),
                    ChopF32 | ChopF64 => {
                        let chopped = self.module.out.cast("fptosi", &floats, part);
                        self.module.out.unary("freeze", &chopped)
                    }
                    _ => self.module.out.compute(name, &[part, floats.ty], part, &[&floats]),
                };
                self.module.out.shuffle(&low, &Operand::zero(part), 0..ty.lanes)
            }
            _ => {
                let a = self.get_as(value, ty);
                lane_by_lane(&mut self.module.out, op, &a)
            }
        }
    }

    fn vector_binary(&mut self, value: Value, ty: Ty) -> Operand {
        use VectorOp::*;
        let (op, [first, second, _]) = (self.func[value].vector_op(), self.func[value].args);
        match op {
            Add | Sub | Mul | Div if ty.is_float() => self.arithmetic(&format!("f{}", op.name()), value, ty),
            Min => self.extreme("minimum", value, ty),
            Max => self.extreme("maximum", value, ty),
            PseudoMin | PseudoMax => {
                let [a, b] = [first, second].map(|it| self.get_as(it, ty));
                let (compared, out) = (self.compared(a.clone()), &mut self.module.out);
                let takes_b = out.compare(if op == PseudoMin { "ogt" } else { "olt" }, &compared, &b);
                out.select(&takes_b, &b, &a)
            }
            Shl | ShrS | ShrU => {
                let (a, counts) = (self.get_as(first, ty), self.splat_count(second, ty));
                let right = if op == ShrS { "ashr" } else { "lshr" };
                self.module.out.binary(if op == Shl { "shl" } else { right }, &a, &counts)
            }
            MulLowS | MulLowU | MulHighS | MulHighU => {
                let (is_high, is_signed) =
                    (matches!(op, MulHighS | MulHighU), matches!(op, MulLowS | MulHighS));
                let [a, b] = [first, second].map(|it| self.widen_half(it, ty, is_high, is_signed));
                self.module.out.binary("mul", &a, &b)
            }
            Dot => {
                let [a, b] = [first, second].map(|it| self.widen(it, ty, true));
                let products = self.module.out.binary("mul", &a, &b);
                add_pairs(&mut self.module.out, &products)
            }
            DistanceSum => {
                let ([a, b], out) =
                    ([first, second].map(|it| self.get_as(it, I8.times(8 * ty.lanes))), &mut self.module.out);
                let [most, least] = ["umax", "umin"].map(|name| out.apply(name, &[&a, &b]));
                let distances = out.binary("sub", &most, &least);
                let wide = out.resize(&distances, ty.times(8 * ty.lanes), false);
                (0..3).fold(wide, |sums, _| add_pairs(out, &sums))
            }
            NarrowS | NarrowU => {
                let [a, b] =
                    [first, second].map(|it| self.get_as(it, Ty::int(2 * ty.bits()).times(ty.lanes / 2)));
                // Each sixteen bytes take their lanes from the same sixteen of both operands.
                let each = 64 / ty.bits();
                let number = |at: u32| at / each % 2 * (ty.lanes / 2) + at / (2 * each) * each + at % each;
                let both = self.module.out.shuffle(&a, &b, (0..ty.lanes).map(number));
                saturate(&mut self.module.out, &both, ty, op == NarrowS)
            }
            _ => {
                let [a, b] = [first, second].map(|it| self.get_as(it, ty));
                // Of floats, only the comparisons are left.
                let a = if ty.is_float() { self.compared(a) } else { a };
                combine(&mut self.module.out, self.module.decls.target.arch(), op, &a, &b)
            }
        }
    }

    /// The count of a shift, reduced before it is spread so that LLVM sees one count for all lanes.
    fn splat_count(&mut self, count: Value, ty: Ty) -> Operand {
        let (count, out) = (self.get(count), &mut self.module.out);
        let count = out.binary_int("and", &count, (ty.bits() - 1).into());
        spread(out, &count, ty)
    }

    fn vector_ternary(&mut self, value: Value, ty: Ty) -> Operand {
        let inst = self.func[value];
        let [a, b, c] = inst.args.map(|operand| self.get_as(operand, ty));
        if inst.vector_op() == VectorOp::BitSelect {
            let out = &mut self.module.out;
            let different = out.binary("xor", &a, &b);
            let changed = out.binary("and", &different, &c);
            return out.binary("xor", &changed, &b);
        }
        let [a, b, c] = [a, b, c].map(|operand| self.fence(operand));
        if self.module.options.cpu.has(self.module.decls.target.arch(), ir::Feature::FusedMultiplyAdd) {
            return self.module.out.apply("fma", &[&a, &b, &c]);
        }
        let product = self.module.out.binary("fmul", &a, &b);
        self.module.out.binary("fadd", &product, &c)
    }
}

/// The lanes of a vector of the IR's type `whole`.
pub fn all_lanes(lanes: Lanes, whole: Type) -> Ty {
    Ty::of_lanes(lanes).times(if whole == Type::V256 { 2 * lanes.count() } else { lanes.count() })
}

fn set_lane(out: &mut Writer, vector: &Operand, lane: u32, scalar: &Operand) -> Operand {
    let scalar = out.resize(scalar, vector.ty.lane(), false);
    out.value(vector.ty, format_args!("insertelement {vector}, {scalar}, i32 {lane}"))
}

fn spread(out: &mut Writer, scalar: &Operand, ty: Ty) -> Operand {
    let first = set_lane(out, &Operand::zero(ty), 0, scalar);
    out.shuffle(&first, &first, (0..ty.lanes).map(|_| 0))
}

fn add_pairs(out: &mut Writer, a: &Operand) -> Operand {
    let [even, odd] = [0, 1].map(|first| out.shuffle(a, a, (first..a.ty.lanes).step_by(2)));
    out.binary("add", &even, &odd)
}

/// Brings signed lanes into the range of the narrower `ty`.
fn saturate(out: &mut Writer, a: &Operand, ty: Ty, is_signed: bool) -> Operand {
    let range = 1 << ty.bits();
    let least = if is_signed { -range / 2 } else { 0 };
    let raised = out.apply("smax", &[a, &Operand::int(a.ty, least)]);
    let lowered = out.apply("smin", &[&raised, &Operand::int(a.ty, least + range - 1)]);
    out.cast("trunc", &lowered, ty)
}

fn lane_by_lane(out: &mut Writer, op: VectorOp, a: &Operand) -> Operand {
    use VectorOp::*;
    let zero = Operand::zero(a.ty);
    let mut mask = |predicate| {
        let lanes = out.compare(predicate, a, &zero);
        out.cast("bitcast", &lanes, Ty::int(a.ty.lanes))
    };
    match op {
        AnyTrue | AllTrue => {
            let predicate = if op == AnyTrue { "ne" } else { "eq" };
            let bits = mask(predicate);
            out.compare(predicate, &bits, &Operand::zero(bits.ty))
        }
        Bitmask => {
            let bits = mask("slt");
            out.cast("zext", &bits, I32)
        }
        Not => out.binary_int("xor", a, -1),
        Neg if a.ty.is_float() => out.unary("fneg", a),
        Neg => out.binary("sub", &zero, a),
        Abs if a.ty.is_float() => out.apply("fabs", &[a]),
        Abs => out.apply("abs", &[a, &Operand::new(Ty::int(1), false)]),
        Popcnt => out.apply("ctpop", &[a]),
        Nearest => out.apply("roundeven", &[a]),
        _ => out.apply(op.name(), &[a]),
    }
}

/// The operations whose operands have the lanes of the result.
fn combine(out: &mut Writer, arch: Arch, op: VectorOp, a: &Operand, b: &Operand) -> Operand {
    use VectorOp::*;
    let ty = a.ty;
    let mut compare = |of_floats, of_integers| {
        let holds = out.compare(if ty.is_float() { of_floats } else { of_integers }, a, b);
        out.cast("sext", &holds, ty.with_int(ty.bits()))
    };
    match op {
        Eq => compare("oeq", "eq"),
        Ne => compare("une", "ne"),
        Lt => compare("olt", "slt"),
        Le => compare("ole", "sle"),
        LtU => compare("olt", "ult"),
        LeU => compare("ole", "ule"),
        AddSatS => out.apply("sadd.sat", &[a, b]),
        AddSatU => out.apply("uadd.sat", &[a, b]),
        SubSatS => out.apply("ssub.sat", &[a, b]),
        SubSatU => out.apply("usub.sat", &[a, b]),
        MinS => out.apply("smin", &[a, b]),
        MinU => out.apply("umin", &[a, b]),
        MaxS => out.apply("smax", &[a, b]),
        MaxU => out.apply("umax", &[a, b]),
        AndNot => {
            let inverted = out.binary_int("xor", b, -1);
            out.binary("and", a, &inverted)
        }
        AverageU | MulQ15 => {
            let (name, shift) = if op == MulQ15 { ("mul", 15) } else { ("add", 1) };
            let [a, b] = [a, b].map(|it| out.resize(it, ty.with_int(2 * ty.bits()), op == MulQ15));
            let exact = out.binary(name, &a, &b);
            let rounded = out.binary_int("add", &exact, 1 << (shift - 1));
            let result = out.binary_int("ashr", &rounded, shift);
            if op == MulQ15 { saturate(out, &result, ty, true) } else { out.cast("trunc", &result, ty) }
        }
        MulTopS | MulTopU => {
            let [a, b] = [a, b].map(|it| out.resize(it, ty.with_int(2 * ty.bits()), op == MulTopS));
            let product = out.binary("mul", &a, &b);
            let top = out.binary_int("lshr", &product, ty.bits().into());
            out.cast("trunc", &top, ty)
        }
        ShlEach | ShrSEach | ShrUEach => {
            let right = if op == ShrSEach { "ashr" } else { "lshr" };
            let shifted = out.binary(if op == ShlEach { "shl" } else { right }, a, b);
            // A lane that nothing wants may have any count, and must not poison those that it is mixed with.
            out.unary("freeze", &shifted)
        }
        Swizzle if arch == Arch::Aarch64 => out.apply("aarch64.neon.tbl1", &[a, b]),
        Swizzle => {
            // `pshufb` gives zero where the top bit is set, which this does to every number above 15.
            let numbers = out.apply("uadd.sat", &[b, &Operand::int(ty, 0x70)]);
            let name = if ty.lanes == 32 { "x86.avx2.pshuf.b" } else { "x86.ssse3.pshuf.b.128" };
            out.compute(name, &[], ty, &[a, &numbers])
        }
        _ => out.binary(op.name(), a, b),
    }
}
