//! Relocation: fills in the fields that hold addresses, and checks that each value fits.

use crate::aarch64::Subject;
use crate::image::Linked;
use crate::quoted;
use crate::resolve::Id;
use crate::synthetic::GOT_ENTRY;
use crate::{Fixup, Piece, Reloc, RelocKind, TlsWord};

/// Why a value cannot be put into its field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Range,
    Alignment,
}

/// Whether the field needs a word in the global offset table. An x86-64 load, call or jump through
/// the table does not: it goes to the symbol itself, unless that is remote.
pub(crate) fn needs_got(piece: &Piece<'_>, reloc: &Reloc, is_remote: bool) -> bool {
    match reloc.kind {
        RelocKind::GotRel32 | RelocKind::GotEntry64 | RelocKind::TlsGotRel32 => true,
        RelocKind::Aarch64(subject, _) => matches!(subject, Subject::GotEntry | Subject::TlsGotEntry),
        RelocKind::GotLoad32 => is_remote || direct_form(piece, reloc).is_none(),
        _ => false,
    }
}

/// The two bytes before the field, as they are in the x86-64 instruction that needs no table.
fn direct_form(piece: &Piece<'_>, reloc: &Reloc) -> Option<[u8; 2]> {
    match *piece.bytes[..reloc.offset as usize].last_chunk().filter(|_| reloc.addend == -4)? {
        // `mov` becomes `lea`.
        [0x8b, operands] => Some([0x8d, operands]),
        // `addr32 call`, and `nop; jmp`.
        [0xff, 0x15] => Some([0x67, 0xe8]),
        [0xff, 0x25] => Some([0x90, 0xe9]),
        _ => None,
    }
}

impl Linked<'_, '_> {
    /// Relocates `bytes`, the image's copy of a piece, which starts at `offset` in the file.
    pub(crate) fn relocate(
        &self,
        id: Id,
        bytes: &mut [u8],
        offset: u64,
        fixups: &mut Vec<Fixup>,
        problems: &mut Vec<String>,
    ) {
        let piece = self.program.piece(id);
        let address = self.placement.addresses[id];
        for reloc in self.program.objects[id.object as usize].relocs_of(piece) {
            let at = reloc.offset as usize;
            let symbol = self.program.definitions[id.sibling(reloc.symbol)];
            if let Some(value) = self.fixup_for(reloc, symbol) {
                fixups.push(Fixup { address: address + at as u64, offset: offset + at as u64, value });
            }
            let target = if let Some(shortcut) = self.live.shortcuts.of(id, reloc) {
                self.placement.addresses[shortcut.piece] + u64::from(shortcut.offset)
            } else if needs_got(piece, reloc, self.live.is_remote(self.program, symbol)) {
                self.got_entry(symbol)
            } else if reloc.kind.is_branch() {
                self.branch_target(symbol)
            } else {
                if reloc.kind == RelocKind::GotLoad32
                    && let Some(direct) = direct_form(piece, reloc)
                {
                    bytes[at - 2..at].copy_from_slice(&direct);
                }
                self.value(symbol)
            };
            let origin = origin(reloc.kind, address + u64::from(reloc.offset), self.got());
            let value = target.wrapping_add_signed(reloc.addend).wrapping_sub(origin);
            if let Err(misfit) = write_field(&mut bytes[at..], reloc.kind, value)
                && self.veneer_for(id, reloc).is_none_or(|veneer| {
                    write_field(&mut bytes[at..], reloc.kind, veneer.wrapping_sub(origin)).is_err()
                })
            {
                problems.push(self.describe(misfit, id, symbol, value));
            }
        }
    }

    pub(crate) fn describe(&self, misfit: Misfit, piece: Id, symbol: Id, value: u64) -> String {
        let problem = match (misfit, self.target.arch()) {
            (Misfit::Range, platform::Arch::X86_64) => "out of reach of a 32-bit field",
            (Misfit::Range, _) => "out of reach of the field that refers to it",
            (Misfit::Alignment, _) => "not aligned for the instruction that refers to it",
        };
        let (file, name) = (self.program.file_of(piece), quoted(self.program.symbol(symbol).name));
        format!("{file}: {name} is {problem} ({value:#x})")
    }

    fn got(&self) -> u64 {
        self.placement.addresses[self.tables.got]
    }

    pub(crate) fn got_entry(&self, symbol: Id) -> u64 {
        self.got() + GOT_ENTRY * u64::from(self.live.got.index_of(symbol).expect("the walk gave it a word"))
    }

    pub(crate) fn branch_target(&self, symbol: Id) -> u64 {
        self.stub_address(symbol)
            .or_else(|| self.lazy_stub_address(symbol))
            .unwrap_or_else(|| self.value(symbol))
    }
}

/// The address from which a field counts.
fn origin(kind: RelocKind, field: u64, got: u64) -> u64 {
    use RelocKind::*;
    match kind {
        Rel32 | Back32 | Rel64 | Call32 | GotRel32 | GotLoad32 | TlsGotRel32 => field,
        Aarch64(_, part) => part.origin(field, got),
        GotEntry64 | FromGot64 => got,
        _ => 0,
    }
}

impl RelocKind {
    /// Makes the field at the address `at` refer to `target`, if that fits. For code that needs no offset table.
    pub fn fill(self, field: &mut [u8], at: u64, target: u64) -> bool {
        write_field(field, self, target.wrapping_sub(origin(self, at, 0))).is_ok()
    }
}

fn write_field(field: &mut [u8], kind: RelocKind, value: u64) -> Result<(), Misfit> {
    let value = if kind == RelocKind::Back32 { value.wrapping_neg() } else { value };
    let fits = match (kind, kind.width()) {
        (RelocKind::Aarch64(_, part), _) => return part.write(field, value),
        (RelocKind::Loader(word), _) if word != TlsWord::BlockOffset => true,
        (_, 4) => {
            field[..4].copy_from_slice(&(value as u32).to_le_bytes());
            match kind {
                RelocKind::Abs32 => u32::try_from(value).is_ok(),
                _ => i32::try_from(value as i64).is_ok(),
            }
        }
        (_, 8) => {
            field[..8].copy_from_slice(&value.to_le_bytes());
            true
        }
        _ => true,
    };
    if fits { Ok(()) } else { Err(Misfit::Range) }
}
