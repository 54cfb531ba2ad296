//! What is known about symbols beyond their declarations.

use ir::{Data, Inst, Sym, Type};

use crate::analysis::effects::Effects;

/// A function of the C library whose meaning the optimizer knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builtin {
    Copy,
    Move,
    Set,
    Length,
    Search,
    Compare,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        Some(match name {
            "memcpy" => Builtin::Copy,
            "memmove" => Builtin::Move,
            "memset" => Builtin::Set,
            "strlen" => Builtin::Length,
            "memchr" | "strchr" | "strrchr" => Builtin::Search,
            "memcmp" | "strcmp" | "strncmp" => Builtin::Compare,
            _ => return None,
        })
    }

    pub fn effects(self) -> Effects {
        match self {
            Builtin::Copy | Builtin::Move => Effects::on_arguments(&[1], &[0]),
            Builtin::Set => Effects::on_arguments(&[], &[0]),
            Builtin::Length | Builtin::Search => Effects::on_arguments(&[0], &[]),
            Builtin::Compare => Effects::on_arguments(&[0, 1], &[]),
        }
    }
}

/// The passes that a function has been through.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Progress {
    #[default]
    None,
    /// The early ones.
    Simplified,
    /// All that it is worth.
    Finished,
}

#[derive(Clone, Default)]
pub(crate) struct SymbolFacts {
    pub builtin: Option<Builtin>,
    pub effects: Effects,
    pub progress: Progress,
    pub is_read_only: bool,
    /// An alias, or what one stands for.
    pub has_other_name: bool,
    /// The size of a variable whose definition is final.
    pub size: u64,
    /// The contents of a small read-only variable.
    pub contents: Option<Box<Data>>,
}

/// What module passes have learned. The default knows nothing.
#[derive(Default)]
pub struct Facts {
    pub(crate) symbols: Vec<SymbolFacts>,
}

impl Facts {
    #[inline]
    pub(crate) fn of(&self, sym: Sym) -> Option<&SymbolFacts> {
        self.symbols.get(sym.index())
    }

    #[inline]
    pub(crate) fn is_read_only(&self, sym: Sym) -> bool {
        self.of(sym).is_some_and(|facts| facts.is_read_only)
    }

    #[inline]
    pub(crate) fn has_other_name(&self, sym: Sym) -> bool {
        self.of(sym).is_some_and(|facts| facts.has_other_name)
    }

    /// The constant in the `size` bytes at `offset` in a read-only variable, zero-extended to `ty`.
    pub(crate) fn read(&self, sym: Sym, offset: i64, size: u32, ty: Type, pointer: Type) -> Option<Inst> {
        let data = self.of(sym)?.contents.as_ref()?;
        let start = u64::try_from(offset).ok()?;
        let end = Some(start + u64::from(size)).filter(|&end| end <= data.size && size <= 8)?;
        let next = data.pointers.partition_point(|it| u64::from(it.offset + pointer.bytes()) <= start);
        if let Some(found) = data.pointers.get(next).filter(|it| u64::from(it.offset) < end) {
            let is_whole = u64::from(found.offset) == start && ty == pointer && size == ty.bytes();
            let addend = ir::near_offset(found.addend.into()).filter(|_| is_whole)?;
            return Some(Inst::sym_addr(ty, found.sym, addend));
        }
        let byte = |at: u64| if at < data.bytes.len() as u64 { data.bytes[at as usize] } else { 0 };
        let bits = (start..end).rev().fold(0, |bits, at| bits << 8 | u64::from(byte(at)));
        Some(Inst::constant(ty, bits))
    }

    /// The length of the string at `offset` in a read-only variable.
    pub(crate) fn string_length(&self, sym: Sym, offset: i32) -> Option<u64> {
        let data = self.of(sym)?.contents.as_ref().filter(|data| data.pointers.is_empty())?;
        let text = data.bytes.get(usize::try_from(offset).ok()?..)?;
        let padded = (data.size > data.bytes.len() as u64).then_some(text.len());
        text.iter().position(|&byte| byte == 0).or(padded).map(|length| length as u64)
    }
}
