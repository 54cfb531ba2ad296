//! The fields whose values were not known when they were written: each gets its number, or a relocation.

use link::{RelocKind, SymbolKind};
use platform::Arch;

use crate::assembler::Assembler;
use crate::evaluate::Value;
use crate::expression::{Expr, Modifier};
use crate::scan::Parsed;
use crate::sections::Position;
use crate::source::Location;
use crate::symbols::SymbolId;

#[derive(Clone, Copy)]
pub struct Fixup {
    pub position: Position,
    pub field: Field,
    pub value: Expr,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub enum Field {
    Bytes(u8, Usage),
    Aarch64(link::aarch64::Subject, link::aarch64::Field),
    /// The whole AArch64 instruction of this number among those that wait for a constant.
    Late(u32),
}

/// What the program does with the bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Data,
    /// It extends them with their sign.
    Signed,
    /// It adds them to an address in the instruction, whose distance from the field the value has taken off.
    Relative,
    /// The same, in a `mov` of eight bytes, which a linker may turn into a `lea`.
    Load,
    Branch,
}

/// What is left to the linker.
pub struct Relocation {
    pub kind: RelocKind,
    pub symbol: SymbolId,
    pub addend: i64,
}

/// As with GNU as, a field holds whatever its bits can mean with either sign.
pub fn fits(number: i64, size: u8) -> bool {
    size >= 8 || matches!(number >> (8 * size), 0 | -1)
}

fn fits_signed(number: i64, size: u8) -> bool {
    matches!(number >> (8 * size - 1), 0 | -1)
}

pub fn too_large(number: i64, size: u8) -> String {
    format!("{number} does not fit in {} bits", 8 * size)
}

impl Assembler<'_> {
    /// Fills the field that `bytes` starts with.
    pub fn apply(&self, fixup: Fixup, bytes: &mut [u8]) -> Parsed<Option<Relocation>> {
        match fixup.field {
            Field::Bytes(size, usage) => self.fill_bytes(fixup, &mut bytes[..size.into()], usage),
            Field::Late(number) => self.encode_late(number, bytes).map(|()| None),
            Field::Aarch64(subject, field) => {
                let value = self.evaluate(fixup.value)?;
                let is_plain = subject == link::aarch64::Subject::Address;
                let number = match field.is_distance() {
                    true => self.distance_to(value, fixup.position),
                    false => value.constant().filter(|_| field != link::aarch64::Field::Page21),
                };
                match number.filter(|_| is_plain) {
                    Some(number) => {
                        field.fill(bytes, number).map(|()| None).map_err(|why| format!("the target is {why}"))
                    }
                    None => relocation(RelocKind::Aarch64(subject, field), value),
                }
            }
        }
    }

    /// From the field, if the linker has no say in it.
    fn distance_to(&self, value: Value, field: Position) -> Option<i64> {
        let symbol = value.plus.filter(|_| value.minus.is_none())?;
        let it = self.symbols[symbol].attributes;
        let is_fixed = !it.is_visible() && it.kind != Some(SymbolKind::Indirect);
        let distance = self.sections.distance(field, self.position_of(symbol)?)?;
        // Mach-O has no relocation for a short branch, and a section is never taken apart.
        (is_fixed || self.is_macho() && it.binding != Some(link::Binding::Weak))
            .then(|| distance.wrapping_add(value.number))
    }

    fn fill_bytes(&self, fixup: Fixup, field: &mut [u8], mut usage: Usage) -> Parsed<Option<Relocation>> {
        let (mut value, size, modifier) =
            (self.evaluate(fixup.value)?, field.len() as u8, fixup.value.modifier);
        let is_absolute = matches!(usage, Usage::Data | Usage::Signed);
        let number = match modifier {
            Modifier::None | Modifier::Plt if !is_absolute => self.distance_to(value, fixup.position),
            Modifier::None => value.constant(),
            _ => None,
        };
        if let Some(number) = number {
            field.copy_from_slice(&number.to_le_bytes()[..size.into()]);
            let is_held = if usage == Usage::Data { fits(number, size) } else { fits_signed(number, size) };
            return if is_held { Ok(None) } else { Err(too_large(number, size)) };
        }
        if let Some(origin) = value.minus.filter(|_| is_absolute).and_then(|minus| self.position_of(minus))
            && let Some(distance) = self.sections.distance(origin, fixup.position)
        {
            (value.minus, value.number, usage) = (None, value.number.wrapping_add(distance), Usage::Relative);
        }
        let kind = kind_of(modifier, size, usage)
            .filter(|kind| self.target.arch() == Arch::X86_64 || is_portable(*kind));
        relocation(
            kind.ok_or_else(|| format!("there is no such relocation for a field of {} bits", 8 * size))?,
            value,
        )
    }
}

fn relocation(kind: RelocKind, value: Value) -> Parsed<Option<Relocation>> {
    match value {
        Value { plus: Some(symbol), minus: None, number } => {
            Ok(Some(Relocation { kind, symbol, addend: number }))
        }
        Value { minus: None, .. } => Err("this needs a symbol, not a number".into()),
        _ => Err("the distance between these symbols is not known, since they are not in one section".into()),
    }
}

fn is_portable(kind: RelocKind) -> bool {
    matches!(kind, RelocKind::Abs32 | RelocKind::Abs64 | RelocKind::Rel32 | RelocKind::Rel64)
}

fn kind_of(modifier: Modifier, size: u8, usage: Usage) -> Option<RelocKind> {
    use {Modifier as M, RelocKind::*, Usage::*};
    Some(match (modifier, size, usage) {
        (M::None, 8, Data | Signed) => Abs64,
        (M::None, 4, Data) => Abs32,
        (M::None, 4, Signed) => Abs32Signed,
        (M::None, 8, _) => Rel64,
        (M::None, 4, Branch) | (M::Plt, 4, _) => Call32,
        (M::None, 4, _) => Rel32,
        (M::GotPcRel | M::Tlvp, 4, Load) => GotLoad32,
        (M::GotPcRel, 4, _) => GotRel32,
        (M::Got, 8, Data) => GotEntry64,
        (M::GotOff, 8, Data) => FromGot64,
        (M::GotTpOff, 4, Relative | Load) => TlsGotRel32,
        (M::TpOff, 4, Data | Signed) => TlsOffset32,
        (M::TpOff, 8, Data) => TlsOffset64,
        (M::DtpOff, 4, Data | Signed) => TlsBlockOffset32,
        (M::DtpOff, 8, Data) => TlsBlockOffset64,
        (M::TlsGd, 4, Relative) => TlsGeneralDynamic,
        (M::TlsLd, 4, Relative) => TlsLocalDynamic,
        (M::TlsDesc, 4, Relative) => TlsDescriptor,
        (M::TlsCall, 0, _) => TlsDescriptorCall,
        _ => return Option::None,
    })
}
