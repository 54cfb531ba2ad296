//! Expressions. An operand always has exactly the C type of its IR type, so no promotion changes its meaning.

use ir::{Cond, FloatCond, Inst, Linkage, Op, Type, Value, Width};

use super::plan::Form;
use super::{Writer, put};
use crate::symbols::Binding;
use crate::types::c_type;

fn signed_type(ty: Type) -> &'static str {
    if ty == Type::I32 { "bl_s32" } else { "bl_s64" }
}

fn operator(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add | Op::FAdd => "+",
        Op::Sub | Op::FSub => "-",
        Op::Mul | Op::FMul => "*",
        // The blank keeps a `*` from starting a comment.
        Op::DivU | Op::DivS | Op::FDiv => "/ ",
        Op::RemU | Op::RemS => "%",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::ShrU | Op::ShrS => ">>",
        _ => return None,
    })
}

impl Writer<'_> {
    /// Writes a value so that it binds as tightly as a cast does.
    pub(super) fn operand(&mut self, value: Value) {
        let inst = &self.func[value];
        if inst.op.is_constant() {
            return self.constant(value);
        }
        if self.plan[value].form != Form::Nested {
            let variable = self.variable(value);
            return put!(self, "{variable}");
        }
        let is_narrow_load = inst.op == Op::Load && inst.mem().width() != Width::Full;
        if is_narrow_load || matches!(inst.op, Op::Cmp | Op::FCmp | Op::DivS | Op::RemS | Op::ShrS) {
            put!(self, "({})", c_type(inst.ty));
        }
        if operator(inst.op).is_some() || matches!(inst.op, Op::Cmp | Op::FCmp | Op::Select) {
            self.text.push('(');
            self.computation(value);
            self.text.push(')');
        } else {
            self.computation(value);
        }
    }

    /// Writes a value where C converts it to its type, and nothing binds more tightly than a comma.
    pub(super) fn whole(&mut self, value: Value) {
        if self.plan[value].form == Form::Nested { self.computation(value) } else { self.operand(value) }
    }

    pub(super) fn list(&mut self, values: &[Value]) {
        for (nth, &value) in values.iter().enumerate() {
            self.text.extend((nth > 0).then_some(','));
            self.whole(value);
        }
    }

    /// Writes what holds if the integer `value` is not zero, or without `when` if it is.
    pub(super) fn condition(&mut self, value: Value, when: bool) {
        let inst = &self.func[value];
        match (when, self.plan[value].form, inst.op) {
            (true, ..) => self.whole(value),
            (false, Form::Nested, Op::Cmp) => self.compare(inst, inst.cond().negated()),
            _ => {
                self.text.push('!');
                self.operand(value);
            }
        }
    }

    /// Writes what goes before a `?`.
    pub(super) fn selector(&mut self, value: Value) {
        if matches!(self.func[value].op, Op::Cmp | Op::FCmp) {
            self.whole(value)
        } else {
            self.operand(value)
        }
    }

    /// Writes a value that C then cuts to `bytes`, which it would warn of for a constant.
    pub(super) fn narrowed(&mut self, value: Value, bytes: u32) {
        let ty = self.func.ty(value);
        match self.func.as_const(value) {
            Some(bits) if bytes < ty.bytes() => self.number(ty, bits & ((1 << (8 * bytes)) - 1)),
            _ => self.whole(value),
        }
    }

    fn constant(&mut self, value: Value) {
        let inst = &self.func[value];
        match inst.op {
            // Or the C compiler would compute with it, in the default rounding mode and raising nothing.
            Op::Const | Op::Wide if self.func.attributes.strict_float && inst.ty != Type::V128 => {
                put!(self, "(volatile {}){{", c_type(inst.ty));
                self.literal(inst);
                return self.text.push('}');
            }
            Op::Const | Op::Wide => return self.literal(inst),
            _ => {}
        }
        let addend = inst.addend();
        self.text.extend((addend != 0).then_some('('));
        match inst.op {
            Op::SlotAddr => self.slot_address(inst.slot()),
            _ if self.printer.decls[inst.sym()].linkage == Linkage::WeakImport => self.text += "0ul",
            _ => put!(self, "(bl_u64)&{}", self.printer.symbols.name(inst.sym())),
        }
        if addend != 0 {
            put!(self, "{addend:+})");
        }
    }

    fn literal(&mut self, inst: &Inst) {
        if inst.op == Op::Const { self.number(inst.ty, inst.bits()) } else { self.wide(inst) }
    }

    /// Only a positive, normal float is a literal, since compilers differ on the others.
    fn number(&mut self, ty: Type, bits: u64) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match ty {
            Type::I32 if (bits as i32) < 0 => put!(self, "~{}u", !(bits as u32)),
            Type::I32 => put!(self, "{bits}u"),
            Type::I64 if (bits as i64) < 0 => put!(self, "~{}ul", !bits),
            Type::I64 => put!(self, "{bits}ul"),
            Type::F32 if bits == 0 || single.is_normal() && single > 0.0 => put!(self, "{single:e}f"),
            Type::F64 if bits == 0 || double.is_normal() && double > 0.0 => put!(self, "{double:e}"),
            _ => put!(self, "bl_bitcast_{}({bits:#x}u)", ty.name()),
        }
    }

    fn wide(&mut self, inst: &Inst) {
        let (index, bits) = (inst.wide_number(), self.func.wide_bits(inst));
        let halves = format!("{:#x}ul,{:#x}ul", bits as u64, bits >> 64);
        if inst.ty == Type::V128 {
            self.locals.insert(format!("static const bl_v128 _k{index}={{{{{halves}}}}};\n"));
            put!(self, "_k{index}");
        } else {
            put!(self, "bl_long_double({halves})");
        }
    }

    fn cast(&mut self, ty: &str, value: Value) {
        put!(self, "({ty})");
        self.operand(value);
    }

    fn signed(&mut self, value: Value) {
        match self.func[value] {
            inst @ Inst { op: Op::Const, ty, .. } if (0..=i32::MAX.into()).contains(&inst.signed()) => {
                put!(self, "{}{}", inst.signed(), if ty == Type::I64 { "l" } else { "" });
            }
            inst => self.cast(signed_type(inst.ty), value),
        }
    }

    fn operand_as(&mut self, value: Value, is_signed: bool) {
        if is_signed { self.signed(value) } else { self.operand(value) }
    }

    /// Writes what a pure instruction or a load computes.
    pub(super) fn computation(&mut self, value: Value) {
        let inst = &self.func[value];
        let (ty, [a, b, c]) = (inst.ty, inst.args);
        match inst.op {
            Op::Add if self.func[b].op == Op::Const && self.func[b].signed() < 0 => {
                self.operand(a);
                self.text.push('-');
                self.number(ty, self.func[b].signed().unsigned_abs());
            }
            Op::Shl | Op::ShrU | Op::ShrS => self.shift(inst),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.float_arithmetic(inst),
            op if let Some(operator) = operator(op) => {
                let is_signed = matches!(op, Op::DivS | Op::RemS);
                self.operand_as(a, is_signed);
                self.text += operator;
                self.operand_as(b, is_signed);
            }
            Op::Cmp => self.compare(inst, inst.cond()),
            Op::FCmp => {
                self.operand(a);
                self.text += float_comparison(inst.float_cond());
                self.operand(b);
            }
            Op::Select => {
                self.selector(a);
                self.text.push('?');
                self.operand(b);
                self.text.push(':');
                self.operand(c);
            }
            // gcc drops a promotion and the demotion that undoes it, which leaves a NaN signalling.
            Op::FConvert if self.func.attributes.exact && ty == Type::F32 => {
                put!(self, "({})", c_type(ty));
                self.hidden(a);
            }
            Op::Zext | Op::Wrap | Op::FConvert => self.cast(c_type(ty), a),
            Op::UToFloat if self.func.ty(a) == Type::I32 => {
                put!(self, "({})", c_type(ty));
                self.cast("bl_s64", a);
            }
            Op::Sext | Op::SToFloat => {
                put!(self, "({})", c_type(ty));
                self.signed(a);
            }
            Op::Sext8 | Op::Sext16 => {
                put!(self, "({})", c_type(ty));
                self.cast(if inst.op == Op::Sext8 { "bl_s8" } else { "bl_s16" }, a);
            }
            Op::Load => self.place(value, ty),
            Op::TlsAddr => match self.printer.symbols.binding(inst.sym()) {
                Binding::Own(sym) => put!(self, "bl_thread_address({})", self.printer.symbols.name(*sym)),
                _ => put!(self, "(bl_u64)&{}", self.printer.symbols.name(inst.sym())),
            },
            op => {
                let is_extended = matches!(op, Op::FloatToS | Op::FloatToU) && self.func.ty(a) == Type::F80;
                put!(self, "bl_{}_{}{}(", op.name(), ty.name(), if is_extended { "_f80" } else { "" });
                self.list(self.func.operands(value));
                self.text.push(')');
            }
        }
    }

    fn compare(&mut self, inst: &Inst, cond: Cond) {
        self.operand_as(inst.args[0], cond.is_signed());
        self.text += match cond {
            Cond::Eq => "==",
            Cond::Ne => "!=",
            Cond::LtS | Cond::LtU => "<",
            Cond::LeS | Cond::LeU => "<=",
            Cond::GtS | Cond::GtU => ">",
            Cond::GeS | Cond::GeU => ">=",
        };
        self.operand_as(inst.args[1], cond.is_signed());
    }

    fn shift(&mut self, inst: &Inst) {
        let ([value, count, _], mask) = (inst.args, u64::from(inst.ty.bits() - 1));
        self.operand_as(value, inst.op == Op::ShrS);
        self.text += if inst.op == Op::Shl { "<<" } else { ">>" };
        if let Some(count) = self.func.as_const(count) {
            return put!(self, "{}", count & mask);
        }
        self.text.push('(');
        self.operand(count);
        put!(self, "&{mask})");
    }

    /// A C compiler may take `x * 1` for `x`, but wasm wants a signalling NaN made quiet. And some compute
    /// with two constants in more bits, which rounds twice.
    fn float_arithmetic(&mut self, inst: &Inst) {
        let [a, b, _] = inst.args;
        let both_known = self.func[a].op == Op::Const && self.func[b].op == Op::Const;
        let (sign, one) = match inst.ty {
            Type::F32 => (1 << 31, u64::from(1_f32.to_bits())),
            _ => (1 << 63, 1_f64.to_bits()),
        };
        let neutral = if matches!(inst.op, Op::FAdd | Op::FSub) { 0 } else { one };
        for (value, operator) in [(a, operator(inst.op)), (b, None)] {
            let is_neutral = self.func.as_const(value).is_some_and(|bits| bits & !sign == neutral);
            if both_known || is_neutral && self.func.attributes.exact {
                self.hidden(value)
            } else {
                self.operand(value)
            }
            self.text.extend(operator);
        }
    }

    /// Writes a float of which the C compiler knows nothing.
    fn hidden(&mut self, value: Value) {
        put!(self, "bl_hide_{}(", self.func.ty(value).name());
        self.whole(value);
        self.text.push(')');
    }

    /// The letter of the macros for an access: pinned, volatile, or plain memory.
    pub(super) fn manner(&self, access: Value) -> char {
        match self.plan[access].is_volatile {
            true if self.plan.may_be_skipped(self.func, access) => 'p',
            true => 'v',
            false => 'm',
        }
    }

    /// Writes the lvalue of a load or store of type `ty`.
    pub(super) fn place(&mut self, access: Value, ty: Type) {
        let (inst, manner) = (&self.func[access], self.manner(access));
        let cell = match (inst.mem().width(), ty) {
            (Width::U8, _) => "8",
            (Width::S8, _) => "s8",
            (Width::U16, _) => "16",
            (Width::S16, _) => "s16",
            (Width::S32, _) => "s32",
            (Width::U32, _) | (_, Type::I32) => "32",
            (_, Type::I64) => "64",
            (_, Type::F32) => "f32",
            (_, Type::F64) => "f64",
            _ => "ld",
        };
        put!(self, "bl_{manner}{cell}(");
        self.address(inst);
        self.text.push(')');
    }

    pub(super) fn address(&mut self, access: &Inst) {
        if access.mem().is_heap() {
            self.uses_heap = true;
            self.text += "_m+";
        }
        self.operand(access.args[0]);
        if access.offset() != 0 {
            put!(self, "{:+}", access.offset());
        }
    }
}

fn float_comparison(cond: FloatCond) -> &'static str {
    match cond {
        FloatCond::Eq => "==",
        FloatCond::Ne => "!=",
        FloatCond::Lt => "<",
        FloatCond::Le => "<=",
        FloatCond::Gt => ">",
        FloatCond::Ge => ">=",
    }
}
