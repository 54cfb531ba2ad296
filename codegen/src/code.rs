//! Machine code as a back end hands it to the linker.

use ir::Sym;

/// One compiled function. It may be placed at any multiple of `align`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Instructions, then the function's own constants and jump tables.
    pub bytes: Vec<u8>,
    /// Where the instructions end.
    pub text_size: u32,
    pub align: u32,
    pub relocs: Vec<Reloc>,
}

/// A field at `offset` that the linker fills with the address of `sym` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reloc {
    pub offset: u32,
    pub kind: RelocKind,
    pub sym: Sym,
    /// As in ELF: a relative field counts from its own address, so a call's addend is -4.
    pub addend: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocKind {
    /// The address in 64 bits.
    Abs64,
    /// The address in 32 bits, which must be below 2 GiB. Never in position-independent code.
    Abs32,
    /// The distance from the field.
    Rel32,
    /// The distance from the field to a function, or to a stub that jumps there.
    Call32,
    /// The distance from the field to a word that holds the address.
    GotRel32,
    /// A thread-local's offset from the thread pointer.
    TlsOffset32,
    /// The distance from the field to a word that holds a thread-local's offset.
    TlsGotRel32,
}
