//! Images that a loader places at any address and joins with shared libraries.
//!
//! Code reaches an import through a word of the global offset table, and calls it through a stub that jumps
//! through that word. Every word of data that holds an address becomes a [`Fixup`]. The format encodes the
//! imports and fixups, in segments of its own behind the image.

use platform::Arch;

use crate::aarch64::Field;
use crate::image::Linked;
use crate::lazy::point_at;
use crate::live::Live;
use crate::relocate::Misfit;
use crate::resolve::{Id, Program};
use crate::{Reloc, RelocKind, Symbol, SymbolKind, TlsWord};

/// How an image that is position-independent meets other images.
#[derive(Clone, Copy)]
pub struct Dynamic<'o> {
    pub loading: Loading,
    /// Whether a call looks up its import only when it first happens.
    pub binds_lazily: bool,
    /// Whether the loader will look for this name, which no object defines, given whether the use is weak.
    pub imports: &'o dyn Fn(&[u8], bool) -> bool,
    /// Whether other images may use this global definition, which then stays.
    pub exports: &'o dyn Fn(&Symbol<'_>) -> bool,
    /// Whether another image may replace this export, which the image then imports too.
    pub preemptible: &'o dyn Fn(&Symbol<'_>) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// An executable at the address that it was linked for.
    Fixed,
    /// An executable at any address.
    Anywhere,
    /// At any address, and with its thread-locals at any distance from the thread pointer.
    Library,
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    /// Whether every use of it allows it to be missing.
    pub is_weak: bool,
}

/// Eight bytes that the loader fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub address: u64,
    /// Where they are in the file.
    pub offset: u64,
    pub value: FixupValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupValue {
    /// An address in the image, which moves with it.
    Rebase(u64),
    /// What the function at this address in the image returns.
    Resolve(u64),
    /// The address of the import with this index.
    Bind { import: u32, addend: i64 },
    /// The same for a call, once that happens. Until then it is the address that it holds, which moves with the image.
    Lazy { import: u32 },
    /// The offset from the thread pointer of the import with this index.
    BindThreadLocal { import: u32 },
    /// A fact about an imported thread-local, or about the image's own that lies at `addend` in its block.
    ThreadLocal { word: TlsWord, import: Option<u32>, addend: i64 },
}

/// `jmp *word(%rip)`, and two `int3`.
const X86_64_STUB: [u8; 8] = [0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc];
const X86_64_JUMP_BYTES: usize = 6;
/// `adrp x16, word; ldr x16, [x16, :lo12:word]; br x16`
const AARCH64_STUB: [u32; 3] = [0x9000_0010, 0xf940_0210, 0xd61f_0200];

pub(crate) fn stub_size(arch: Arch) -> u64 {
    if arch == Arch::X86_64 { size_of_val(&X86_64_STUB) as u64 } else { size_of_val(&AARCH64_STUB) as u64 }
}

fn write_stub(arch: Arch, stub: &mut [u8], address: u64, word: u64) -> Result<(), Misfit> {
    if arch == Arch::X86_64 {
        stub.copy_from_slice(&X86_64_STUB);
        return point_at(stub, X86_64_JUMP_BYTES, address, word);
    }
    stub.copy_from_slice(AARCH64_STUB.map(u32::to_le_bytes).as_flattened());
    Field::Page21.write(stub, word.wrapping_sub(Field::Page21.origin(address, 0)))?;
    Field::Low12 { scale: 3 }.write(&mut stub[4..], word)
}

impl Linked<'_, '_> {
    pub(crate) fn stub_address(&self, symbol: Id) -> Option<u64> {
        let index = self.live.stubs.index_of(symbol)?;
        Some(self.placement.addresses[self.tables.stubs] + stub_size(self.target.arch()) * u64::from(index))
    }

    pub(crate) fn fill_stubs(&self, table: &mut [u8], problems: &mut Vec<String>) {
        let (arch, start) = (self.target.arch(), self.placement.addresses[self.tables.stubs]);
        let size = stub_size(arch) as usize;
        for (index, (stub, &symbol)) in table.chunks_exact_mut(size).zip(&self.live.stubs.list).enumerate() {
            let word = self.got_entry(symbol);
            if let Err(misfit) = write_stub(arch, stub, start + (index * size) as u64, word) {
                problems.push(self.describe(misfit, self.tables.stubs, symbol, word));
            }
        }
    }

    /// What the loader must do to the field of `reloc`, whose symbol stands for `symbol`.
    #[inline]
    pub(crate) fn fixup_for(&self, reloc: &Reloc, symbol: Id) -> Option<FixupValue> {
        match reloc.kind {
            RelocKind::Abs64 => self.fixup_value(symbol, reloc.addend),
            RelocKind::Loader(word) => {
                let import = self.live.imports.index_of(symbol);
                let offset = if import.is_some() { 0 } else { self.value(symbol) as i64 };
                Some(FixupValue::ThreadLocal { word, import, addend: offset.wrapping_add(reloc.addend) })
            }
            _ => None,
        }
    }

    /// What the loader must do to a word that holds the address of `symbol` plus `addend`.
    pub(crate) fn fixup_value(&self, symbol: Id, addend: i64) -> Option<FixupValue> {
        if !self.live.is_position_independent {
            return None;
        }
        if let Some(import) = self.live.imports.index_of(symbol) {
            return Some(match self.live.thread_local_imports.contains(&symbol) {
                true => FixupValue::BindThreadLocal { import },
                false => FixupValue::Bind { import, addend },
            });
        }
        let section = self.program.piece(self.program.piece_of(symbol)?).section;
        if self.program.symbol(symbol).kind == SymbolKind::Indirect {
            return Some(FixupValue::Resolve(self.value(symbol)));
        }
        (!section.is_thread_local())
            .then(|| FixupValue::Rebase(self.value(symbol).wrapping_add_signed(addend)))
    }
}

impl Live {
    pub(crate) fn imports<'a>(&self, program: &Program<'a>) -> Vec<Import<'a>> {
        let import = |&id: &Id| {
            let Symbol { name, kind, .. } = *program.symbol(id);
            Import { name, kind, is_weak: !self.required_imports.contains(&id) }
        };
        self.imports.list.iter().map(import).collect()
    }
}
