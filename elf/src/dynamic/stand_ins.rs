//! Stand-ins: definitions in an executable for what its code expects at a fixed distance, but a library has.
//!
//! A variable gets a copy, which the loader fills and the library then uses too. A function gets a jump, whose
//! address then counts as the function's everywhere.

use std::borrow::Cow;

use link::aarch64::{Field, Subject};
use link::{Binding, Object, Piece, Place, Reloc, RelocKind, Section, Symbol, SymbolKind};
use platform::{Arch, Target};
use rustc_hash::FxHashSet;

use crate::shared::{Definition, SharedLibraries};

/// Ends the name under which a function's stand-in imports the real one.
pub(super) const REAL_SUFFIX: &[u8] = b"@plt";

/// `endbr64; jmp`, since calls through its address land here.
const X86_64_JUMP: [u8; 9] = [0xf3, 0x0f, 0x1e, 0xfa, 0xe9, 0, 0, 0, 0];
const AARCH64_JUMP: [u8; 4] = 0x1400_0000u32.to_le_bytes();

#[derive(Default)]
pub(super) struct StandIns<'a> {
    /// Each with the name by which it is imported.
    functions: Vec<(&'a [u8], Vec<u8>)>,
    /// All the names of each variable, the largest first.
    variables: Vec<Vec<Definition<'a>>>,
    names: FxHashSet<&'a [u8]>,
}

/// Whether the loader cannot make this field refer to a library.
fn is_direct(piece: &Piece<'_>, reloc: &Reloc) -> bool {
    use RelocKind::*;
    match reloc.kind {
        Abs64 => matches!(piece.section, Section::ReadOnly | Section::Unwind | Section::Text),
        Abs32 | Abs32Signed | Rel32 | Rel64 | FromGot64 => true,
        Aarch64(Subject::Address, _) => !reloc.kind.is_branch(),
        _ => false,
    }
}

impl<'a> StandIns<'a> {
    pub fn find(
        objects: &[Object<'_>],
        libraries: &SharedLibraries<'a>,
        is_imported: impl Fn(&[u8]) -> bool,
    ) -> StandIns<'a> {
        let mut found = StandIns::default();
        for object in objects {
            for piece in &object.pieces {
                for reloc in object.relocs_of(piece).iter().filter(|reloc| is_direct(piece, reloc)) {
                    let symbol = &object.symbols[reloc.symbol as usize];
                    if !symbol.is_defined()
                        && !found.contains(symbol.name)
                        && let Some(real) = libraries.find(symbol.name).filter(|_| is_imported(symbol.name))
                        && real.name == symbol.name
                    {
                        found.add(&real, libraries, &is_imported);
                    }
                }
            }
        }
        found
    }

    fn add(
        &mut self,
        real: &Definition<'a>,
        libraries: &SharedLibraries<'a>,
        is_imported: impl Fn(&[u8]) -> bool,
    ) {
        if real.kind == SymbolKind::Function {
            self.names.insert(real.name);
            self.functions.push((real.name, [real.name, REAL_SUFFIX].concat()));
        } else if real.kind == SymbolKind::Variable {
            let place = |other: &Definition<'_>| (other.library, other.address, other.kind);
            let is_alias = |other: &Definition<'_>| place(other) == place(real) && is_imported(other.name);
            let mut aliases: Vec<_> = libraries.definitions.iter().copied().filter(is_alias).collect();
            aliases.sort_by_key(|alias| std::cmp::Reverse(alias.size));
            self.names.extend(aliases.iter().map(|alias| alias.name));
            self.variables.push(aliases);
        }
    }

    pub fn contains(&self, name: &[u8]) -> bool {
        self.names.contains(name)
    }

    /// One name of each variable that the loader must copy.
    pub fn copies(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.variables.iter().map(|aliases| aliases[0].name)
    }

    pub fn object(&self, target: Target) -> Object<'_> {
        let mut object = Object { name: "the linker".into(), target, ..Object::default() };
        let global =
            |name, kind, piece| Symbol::new(name, kind, Binding::Global, Place::Piece { piece, offset: 0 });
        for aliases in &self.variables {
            let piece = object.add_piece(Piece::zeros(Section::Zero, aliases[0].size, aliases[0].align));
            let define = |alias| {
                let &Definition { name, kind, size, .. } = alias;
                Symbol { size, ..global(name, kind, piece) }
            };
            object.symbols.extend(aliases.iter().map(define));
        }
        let (code, offset, kind, addend) = match target.arch() {
            Arch::X86_64 => (&X86_64_JUMP[..], 5, RelocKind::Call32, -4),
            _ => (&AARCH64_JUMP[..], 0, RelocKind::Aarch64(Subject::Address, Field::Jump), 0),
        };
        let mut jumps = Vec::new();
        for (name, real) in &self.functions {
            let jump = Piece::new(Section::Text, Cow::Borrowed(code), code.len() as u64, 4);
            let reloc = Reloc { offset, symbol: object.symbols.len() as u32, kind, addend };
            let piece = object.add_relocated(jump, [reloc].into_iter());
            object.symbols.push(Symbol::new(real, SymbolKind::Function, Binding::Global, Place::Undefined));
            jumps.push((object.symbols.len() as u32, code.len() as u32, &[][..]));
            object.symbols.push(global(name, SymbolKind::Function, piece));
        }
        object.add_unwind_table(jumps.into_iter());
        object
    }
}
