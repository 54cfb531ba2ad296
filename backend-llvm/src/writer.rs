//! LLVM's types and operands, and the one writer of instructions.
//!
//! An operand carries its type, so an instruction's types follow from its operands, and an intrinsic's
//! declaration from its call.

use std::collections::BTreeSet;
use std::fmt::{self, Arguments, Display, Write};

use ir::{Lanes, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    /// Of 32, 64, 80 or 128 bits.
    Float(u32),
    Ptr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub scalar: Scalar,
    /// Zero if it is not a vector.
    pub lanes: u32,
}

pub const I1: Ty = Ty::int(1);
pub const I8: Ty = Ty::int(8);
pub const I32: Ty = Ty::int(32);
pub const I64: Ty = Ty::int(64);
pub const PTR: Ty = Ty { scalar: Scalar::Ptr, lanes: 0 };

impl Ty {
    pub const fn int(bits: u32) -> Ty {
        Ty { scalar: Scalar::Int(bits), lanes: 0 }
    }

    pub const fn float(bits: u32) -> Ty {
        Ty { scalar: Scalar::Float(bits), lanes: 0 }
    }

    pub fn of(ty: Type) -> Ty {
        match ty {
            Type::I32 | Type::I64 => Ty::int(ty.bits()),
            Type::F32 | Type::F64 | Type::F128 => Ty::float(ty.bits()),
            Type::F80 => Ty::float(80),
            Type::V128 => I64.times(2),
            Type::V256 => I64.times(4),
            Type::Void => unreachable!("no value is void"),
        }
    }

    pub fn of_lanes(lanes: Lanes) -> Ty {
        let bits = 8 * lanes.bytes();
        if lanes.is_float() { Ty::float(bits) } else { Ty::int(bits) }.times(lanes.count())
    }

    pub fn times(self, lanes: u32) -> Ty {
        Ty { lanes, ..self }
    }

    pub fn lane(self) -> Ty {
        self.times(0)
    }

    /// Of one lane.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) | Scalar::Float(bits) => bits,
            Scalar::Ptr => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_))
    }

    /// As many integers, of this width.
    pub fn with_int(self, bits: u32) -> Ty {
        Ty::int(bits).times(self.lanes)
    }

    /// How the name of an intrinsic spells it.
    pub fn suffix(self) -> String {
        let lanes = if self.lanes == 0 { String::new() } else { format!("v{}", self.lanes) };
        match self.scalar {
            Scalar::Int(bits) => format!(".{lanes}i{bits}"),
            Scalar::Float(bits) => format!(".{lanes}f{bits}"),
            Scalar::Ptr => ".p0".into(),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            _ if self.lanes != 0 => write!(f, "<{} x {}>", self.lanes, self.lane()),
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Float(32) => f.write_str("float"),
            Scalar::Float(64) => f.write_str("double"),
            Scalar::Float(80) => f.write_str("x86_fp80"),
            Scalar::Float(_) => f.write_str("fp128"),
            Scalar::Ptr => f.write_str("ptr"),
        }
    }
}

/// It is displayed behind its type.
#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Ty,
    pub text: String,
}

impl Operand {
    pub fn new(ty: Ty, text: impl Display) -> Operand {
        Operand { ty, text: text.to_string() }
    }

    /// An integer, in every lane, or an address.
    pub fn int(ty: Ty, value: i64) -> Operand {
        match ty {
            PTR if value == 0 => Operand::new(ty, "null"),
            PTR => Operand::new(ty, format_args!("inttoptr (i64 {value} to ptr)")),
            Ty { lanes: 0, .. } => Operand::new(ty, value),
            _ => Operand::new(ty, format_args!("splat ({} {value})", ty.lane())),
        }
    }

    /// The constant with exactly these bits.
    pub fn from_bits(ty: Ty, bits: u128) -> Operand {
        let width = ty.bits();
        let low = |bits: u128| (bits << (128 - width)) as i128 >> (128 - width);
        if ty.lanes != 0 {
            let lanes =
                (0..ty.lanes).map(|lane| Operand::from_bits(ty.lane(), bits >> (lane * width % u128::BITS)));
            Operand::new(ty, format_args!("<{}>", commas(lanes)))
        } else if ty.is_float() {
            Operand::new(ty, format_args!("bitcast (i{width} {} to {ty})", low(bits)))
        } else {
            Operand::int(ty, low(bits) as i64)
        }
    }

    pub fn zero(ty: Ty) -> Operand {
        Operand::new(ty, "zeroinitializer")
    }

    /// The constant address `offset` bytes into a global.
    pub fn global(name: &str, offset: i32) -> Operand {
        match offset {
            0 => Operand::new(PTR, name),
            _ => Operand::new(PTR, format_args!("getelementptr (i8, ptr {name}, i64 {offset})")),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for (nth, item) in items.into_iter().enumerate() {
        let _ = write!(text, "{}{item}", if nth == 0 { "" } else { ", " });
    }
    text
}

/// The type in which a call gives these results.
pub fn result_type(results: &[Ty]) -> String {
    match results {
        [] => "void".into(),
        [ty] => ty.to_string(),
        _ => format!("{{ {} }}", commas(results)),
    }
}

/// A string literal, in which no byte is anything but data.
pub fn quoted(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            text.push(byte.into());
        } else {
            text.extend(
                [b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]].map(char::from),
            );
        }
    }
    text + "\""
}

#[derive(Default)]
pub struct Writer {
    pub text: String,
    /// The label of the block that is being written.
    pub block: String,
    /// The declarations of the intrinsics that were called.
    pub intrinsics: BTreeSet<String>,
    /// What follows each instruction, to say where in the source it is from.
    pub source: String,
    /// The function is one of those of [`crate::strict`].
    pub is_strict: bool,
    next_number: u32,
}

impl Writer {
    pub fn start_function(&mut self, is_strict: bool) {
        (self.next_number, self.is_strict) = (0, is_strict);
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.next_number += 1;
        format!("{prefix}{}", self.next_number)
    }

    pub fn new_label(&mut self) -> String {
        self.fresh("l")
    }

    pub fn start_block(&mut self, label: String) {
        let _ = writeln!(self.text, "{label}:");
        self.block = label;
    }

    /// An instruction without a result.
    pub fn effect(&mut self, instruction: Arguments) {
        let _ = writeln!(self.text, "  {instruction}{}", self.source);
    }

    /// An instruction whose result may be an aggregate. Gives its name.
    pub fn named(&mut self, instruction: Arguments) -> String {
        let name = self.fresh("%t");
        self.effect(format_args!("{name} = {instruction}"));
        name
    }

    pub fn value(&mut self, ty: Ty, instruction: Arguments) -> Operand {
        Operand { ty, text: self.named(instruction) }
    }

    /// An instruction whose type is the [`result_type`] of `results`. Gives the name of the whole, if any.
    pub fn call(&mut self, results: &[Ty], instruction: Arguments) -> String {
        if results.is_empty() {
            self.effect(instruction);
            return String::new();
        }
        self.named(instruction)
    }

    /// The parts of what [`Writer::call`] gave.
    pub fn unpack(&mut self, results: &[Ty], whole: &str) -> Vec<Operand> {
        if let &[ty] = results {
            return vec![Operand::new(ty, whole)];
        }
        let outer = result_type(results);
        let part = |(nth, &ty)| self.value(ty, format_args!("extractvalue {outer} {whole}, {nth}"));
        results.iter().enumerate().map(part).collect()
    }

    pub fn jump(&mut self, label: &str) {
        self.effect(format_args!("br label %{label}"));
    }

    pub fn unary(&mut self, op: &str, a: &Operand) -> Operand {
        self.value(a.ty, format_args!("{op} {a}"))
    }

    pub fn binary(&mut self, op: &str, a: &Operand, b: &Operand) -> Operand {
        debug_assert_eq!(a.ty, b.ty);
        self.constrained(op, a.ty, &[a, b])
            .unwrap_or_else(|| self.value(a.ty, format_args!("{op} {a}, {}", b.text)))
    }

    pub fn binary_int(&mut self, op: &str, a: &Operand, b: i64) -> Operand {
        self.binary(op, a, &Operand::int(a.ty, b))
    }

    pub fn compare(&mut self, predicate: &str, a: &Operand, b: &Operand) -> Operand {
        debug_assert_eq!(a.ty, b.ty);
        if self.is_strict && a.ty.is_float() {
            return self.constrained_comparison(predicate, a, b);
        }
        let op = if a.ty.is_float() { "fcmp" } else { "icmp" };
        self.value(a.ty.with_int(1), format_args!("{op} {predicate} {a}, {}", b.text))
    }

    pub fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.value(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    pub fn cast(&mut self, op: &str, a: &Operand, to: Ty) -> Operand {
        self.constrained(op, to, &[a]).unwrap_or_else(|| self.value(to, format_args!("{op} {a} to {to}")))
    }

    /// Cuts or extends integers.
    pub fn resize(&mut self, a: &Operand, to: Ty, is_signed: bool) -> Operand {
        match a.ty.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => a.clone(),
            std::cmp::Ordering::Greater => self.cast("trunc", a, to),
            std::cmp::Ordering::Less => self.cast(if is_signed { "sext" } else { "zext" }, a, to),
        }
    }

    /// The same value of the IR as another of the types that can stand for it.
    pub fn convert(&mut self, a: Operand, to: Ty) -> Operand {
        match (a.ty, to) {
            _ if a.ty == to => a,
            (_, I1) => self.compare("ne", &a, &Operand::zero(a.ty)),
            (I1, _) => self.cast("zext", &a, to),
            (PTR, _) => self.cast("ptrtoint", &a, to),
            (_, PTR) => self.cast("inttoptr", &a, to),
            _ => self.cast("bitcast", &a, to),
        }
    }

    pub fn offset(&mut self, base: &Operand, bytes: &Operand) -> Operand {
        self.value(PTR, format_args!("getelementptr i8, {base}, {bytes}"))
    }

    pub fn displace(&mut self, base: Operand, bytes: i64) -> Operand {
        if bytes == 0 { base } else { self.offset(&base, &Operand::int(I64, bytes)) }
    }

    /// The lanes of `a` and then `b` that have these numbers.
    pub fn shuffle(&mut self, a: &Operand, b: &Operand, lanes: impl Iterator<Item = u32>) -> Operand {
        let lanes: Vec<_> = lanes.map(|lane| Operand::int(I32, lane.into())).collect();
        let count = lanes.len() as u32;
        let mask = format!("{} <{}>", I32.times(count), commas(lanes));
        self.value(a.ty.times(count), format_args!("shufflevector {a}, {b}, {mask}"))
    }

    /// Calls `llvm.NAME`, whose full name ends in the `overloads`. Gives its result, if it has one.
    pub fn intrinsic(&mut self, name: &str, overloads: &[Ty], results: &[Ty], args: &[&Operand]) -> String {
        let suffix: String = overloads.iter().map(|ty| ty.suffix()).collect();
        let head = format!("{} @llvm.{name}{suffix}", result_type(results));
        self.intrinsics.insert(format!("declare {head}({})\n", commas(args.iter().map(|arg| arg.ty))));
        self.call(results, format_args!("call {head}({}){}", commas(args), self.strictness()))
    }

    /// The attribute that every call in a strict function needs.
    pub fn strictness(&self) -> &'static str {
        if self.is_strict { " strictfp" } else { "" }
    }

    pub fn compute(&mut self, name: &str, overloads: &[Ty], ty: Ty, args: &[&Operand]) -> Operand {
        Operand { ty, text: self.intrinsic(name, overloads, &[ty], args) }
    }

    /// An intrinsic whose one overload and result have the type of its first argument.
    pub fn apply(&mut self, name: &str, args: &[&Operand]) -> Operand {
        let ty = args[0].ty;
        self.constrained(name, ty, args).unwrap_or_else(|| self.compute(name, &[ty], ty, args))
    }
}
