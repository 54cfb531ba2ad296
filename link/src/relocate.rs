//! Relocation: fills in the fields that hold addresses, and checks that each value fits.

use crate::error::quoted;
use crate::image::Linked;
use crate::resolve::Id;
use crate::synthetic::GOT_ENTRY;
use crate::{Piece, Reloc, RelocKind};

/// x86-64 opcodes, which precede a field by two bytes.
const MOV: u8 = 0x8b;
const LEA: u8 = 0x8d;

/// Whether the field needs a word in the global offset table. A load from the table does not: it becomes
/// a `lea` of the symbol itself.
pub(crate) fn needs_got(piece: &Piece<'_>, reloc: &Reloc) -> bool {
    match reloc.kind {
        RelocKind::GotRel32 | RelocKind::GotEntry64 | RelocKind::TlsGotRel32 => true,
        RelocKind::GotLoad32 => {
            !(reloc.addend == -4 && reloc.offset >= 2 && piece.bytes[reloc.offset as usize - 2] == MOV)
        }
        _ => false,
    }
}

impl Linked<'_, '_> {
    /// Relocates `bytes`, the image's copy of a piece.
    pub(crate) fn relocate(&self, id: Id, bytes: &mut [u8], problems: &mut Vec<String>) {
        let piece = self.program.piece(id);
        let address = self.placement.addresses[id];
        for reloc in self.program.objects[id.object as usize].relocs_of(piece) {
            let at = reloc.offset as usize;
            let symbol = self.program.definitions[id.sibling(reloc.symbol)];
            let target = if needs_got(piece, reloc) {
                self.got() + GOT_ENTRY * u64::from(self.live.got_index[&symbol])
            } else {
                if reloc.kind == RelocKind::GotLoad32 {
                    bytes[at - 2] = LEA;
                }
                self.value(symbol)
            };
            let origin = self.origin(reloc.kind, address + u64::from(reloc.offset));
            let value = target.wrapping_add_signed(reloc.addend).wrapping_sub(origin);
            if !write_field(&mut bytes[at..], reloc.kind, value) {
                let (file, name) = (self.program.file_of(id), quoted(self.program.symbol(symbol).name));
                problems.push(format!("{file}: {name} is out of reach of a 32-bit field ({value:#x})"));
            }
        }
    }

    fn got(&self) -> u64 {
        self.placement.addresses[self.tables.got]
    }

    /// The address from which a field counts.
    fn origin(&self, kind: RelocKind, field: u64) -> u64 {
        use RelocKind::*;
        match kind {
            Rel32 | Rel64 | Call32 | GotRel32 | GotLoad32 | TlsGotRel32 => field,
            GotEntry64 | FromGot64 => self.got(),
            _ => 0,
        }
    }
}

/// Returns whether the value fits.
fn write_field(field: &mut [u8], kind: RelocKind, value: u64) -> bool {
    match kind.width() {
        4 => {
            field[..4].copy_from_slice(&(value as u32).to_le_bytes());
            match kind {
                RelocKind::Abs32 => u32::try_from(value).is_ok(),
                _ => i32::try_from(value as i64).is_ok(),
            }
        }
        8 => {
            field[..8].copy_from_slice(&value.to_le_bytes());
            true
        }
        _ => true,
    }
}
