//! A compiled function as [`Data`], in which form a library holds it, and a join takes it along with the IR.

use ir::{Data, MachineCode, Pointer, Sym};
use link::RelocKind::{self, Aarch64};
use link::aarch64::{Field, Subject};

use crate::Code;

/// What code at a fixed address has. [`MachineCode::kinds`] counts in this table.
const KINDS: [RelocKind; 15] = [
    RelocKind::Abs64,
    RelocKind::Abs32Signed,
    RelocKind::Rel32,
    RelocKind::Call32,
    RelocKind::TlsOffset32,
    Aarch64(Subject::Address, Field::Call),
    Aarch64(Subject::Address, Field::Jump),
    Aarch64(Subject::Address, Field::Page21),
    Aarch64(Subject::Address, Field::Low12 { scale: 0 }),
    Aarch64(Subject::Address, Field::Low12 { scale: 1 }),
    Aarch64(Subject::Address, Field::Low12 { scale: 2 }),
    Aarch64(Subject::Address, Field::Low12 { scale: 3 }),
    Aarch64(Subject::Address, Field::Low12 { scale: 4 }),
    Aarch64(Subject::TlsOffset, Field::High12),
    Aarch64(Subject::TlsOffset, Field::Low12 { scale: 0 }),
];

impl Code {
    /// None if it is more than bytes and the relocations above.
    pub fn into_data(self, sym: Sym) -> Option<Data> {
        let Code { bytes, text_size, align, relocs, statements, frame_rules, marks_branches, notes } = self;
        if !statements.is_empty() || marks_branches || notes.is_some() {
            return None;
        }
        let number = |kind| KINDS.iter().position(|&known| known == kind).map(|nth| nth as u8);
        let kinds = relocs.iter().map(|reloc| number(reloc.kind)).collect::<Option<_>>()?;
        let pointers = relocs.iter().map(|it| Pointer { offset: it.offset, sym: it.sym, addend: it.addend });
        Some(Data {
            sym,
            size: bytes.len() as u64,
            align,
            writable: false,
            bytes,
            pointers: pointers.collect(),
            code: Some(Box::new(MachineCode { text_size, kinds, frame_rules })),
        })
    }
}

pub(crate) fn relocs(data: &Data, code: &MachineCode) -> impl ExactSizeIterator<Item = link::Reloc> {
    data.pointers.iter().zip(&code.kinds).map(|(field, &kind)| link::Reloc {
        offset: field.offset,
        symbol: field.sym.0,
        kind: KINDS[kind as usize],
        addend: field.addend.into(),
    })
}
