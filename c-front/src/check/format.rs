//! `-Wformat` and `-Wformat-security`: is a `printf` format known, and does it suit the arguments that follow it?

use super::{Checker, PrintFormat};
use crate::tree::{Definition, ExprId, ExprKind, Intrinsic};
use crate::types::{Qualifiers, Ty};

/// A format that is a deeper expression is taken on trust.
const MAX_FORMAT_DEPTH: u32 = 8;

/// A conversion, and the type that it reads. A pointer stands for any pointer, an integer for either sign.
struct Wanted {
    conversion: String,
    ty: Ty,
}

/// `None` if the format has something that is not understood here.
fn wanted_arguments(format: &str) -> Option<Vec<Wanted>> {
    let (mut wanted, mut rest) = (Vec::new(), format);
    while let Some((_, tail)) = rest.split_once('%') {
        let options = tail.find(|c| !"-+ #'.*0123456789".contains(c))?;
        let end = options + tail[options..].find(|c| !"hlLqjzt".contains(c))?;
        let conversion = format!("%{}", tail.get(..=end)?);
        wanted.extend(
            tail[..options].matches('*').map(|_| Wanted { conversion: conversion.clone(), ty: Ty::INT }),
        );
        rest = &tail[end + 1..];
        let ty = match (&tail[options..end], tail.as_bytes()[end]) {
            (_, b'%' | b'm') => continue,
            (_, b's' | b'p' | b'n') => Ty::VOID_POINTER,
            ("L", b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G') => Ty::LDOUBLE,
            (_, b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G') => Ty::DOUBLE,
            (_, b'c') | ("" | "h" | "hh", b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b') => Ty::INT,
            ("l" | "z" | "t", b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b') => Ty::LONG,
            (_, b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b') => Ty::LLONG,
            _ => return None,
        };
        wanted.push(Wanted { conversion, ty });
    }
    Some(wanted)
}

impl Checker<'_, '_> {
    /// The call's converted arguments are on the operand stack, from `first` on.
    pub(super) fn check_format(&mut self, positions: PrintFormat, first: usize) {
        let format = self.operands.get(first + usize::from(positions.format));
        let Some(&format) = format.filter(|_| self.pp.is_watchful()) else { return };
        let is_forwarded =
            |&last: &ExprId| matches!(self.kind(last), ExprKind::Intrinsic(Intrinsic::ForwardedArguments, _));
        if self.operands.last().is_some_and(is_forwarded) {
            return;
        }
        if !self.is_fixed_format(format, MAX_FORMAT_DEPTH) {
            let is_alone = self.operands.len() <= first + usize::from(positions.first);
            return match is_alone && self.pp.wants("format-security") {
                true => self.warn(
                    self.loc(format),
                    "format-security",
                    "this format is not a literal, and has no arguments",
                ),
                false => self.lint(self.loc(format), "format-nonliteral", "this format is not a literal"),
            };
        }
        if self.pp.wants("format") {
            self.check_conversions(format, positions, first);
        }
    }

    /// Whether the format is one of a few texts that stand in the program.
    fn is_fixed_format(&self, format: ExprId, depth: u32) -> bool {
        let fixed = |format| depth == 0 || self.is_fixed_format(format, depth - 1);
        let is_constant = |object: ExprId| {
            let ty = self.ty(object);
            self.types
                .array(ty)
                .map_or(ty, |(element, _)| element.with(ty.qualifiers()))
                .is(Qualifiers::CONST)
        };
        match self.kind(format) {
            ExprKind::Constant(_) | ExprKind::String(_) => true,
            ExprKind::Global(id) => {
                is_constant(format) && matches!(self.unit[id].definition, Definition::Data(_))
            }
            ExprKind::Local(id) => is_constant(format) && !self.unit[id].is_parameter,
            ExprKind::AddressOf(object) if let ExprKind::Deref(pointer) = self.kind(object) => fixed(pointer),
            ExprKind::Convert(inner) | ExprKind::AddressOf(inner) | ExprKind::Binary(_, inner, _) => {
                fixed(inner)
            }
            ExprKind::Conditional(_, a, b) => fixed(a) && fixed(b),
            ExprKind::Sequence(operands) => fixed(self.unit.operands[operands.range().end - 1]),
            ExprKind::Call(callee, arguments) if let ExprKind::Global(id) = self.kind(callee) => {
                let position = self.known[id.index()].format_argument;
                position
                    .and_then(|nth| self.unit.operands[arguments.range()].get(usize::from(nth)))
                    .is_some_and(|&it| fixed(it))
            }
            _ => false,
        }
    }

    fn check_conversions(&mut self, format: ExprId, positions: PrintFormat, first: usize) {
        let text = self.constant_string(format).map(String::from_utf8_lossy);
        let Some(wanted) = text.and_then(|text| wanted_arguments(&text)) else { return };
        let given: Vec<ExprId> =
            self.operands.iter().skip(first + usize::from(positions.first)).copied().collect();
        for (Wanted { conversion, ty }, &argument) in wanted.iter().zip(&given) {
            let (types, actual) = (&self.types, self.ty(argument));
            let alike = types.is_pointer(*ty) == types.is_pointer(actual)
                && types.is_float(*ty) == types.is_float(actual);
            if !alike || !types.is_scalar(actual) || types.size(*ty) != types.size(actual) {
                let message =
                    format!("'{conversion}' does not suit an argument of type {}", self.spell(actual));
                self.warn(self.loc(argument), "format", message);
            }
        }
        if wanted.len() != given.len() {
            let message =
                format!("the format takes {} arguments, but the call has {}", wanted.len(), given.len());
            self.warn(self.loc(format), "format", message);
        }
    }
}
