//! `-Wformat`: compares a `printf` format with the arguments that follow it.

use crate::parse::{Parser, PrintFormat};
use crate::tree::ExprId;
use crate::types::Ty;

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

impl Parser<'_, '_> {
    /// The call's converted arguments are on the operand stack, from `first` on.
    pub(super) fn check_format(&mut self, positions: PrintFormat, first: usize) {
        if !self.wants("format") {
            return;
        }
        let Some(&format) = self.operands.get(first + usize::from(positions.format)) else { return };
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
