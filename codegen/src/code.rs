//! Machine code as a back end hands it to the linker.

use ir::Sym;

use crate::dwarf::Notes;

/// One compiled function. It may be placed at any multiple of `align`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Instructions, then the function's own constants and jump tables.
    pub bytes: Vec<u8>,
    /// Where the instructions end.
    pub text_size: u32,
    pub align: u32,
    pub relocs: Vec<Reloc>,
    /// Its rules for a [`FrameTable`](crate::dwarf::FrameTable), if it may be unwound and they are known.
    pub frame_rules: Option<Vec<u8>>,
    /// Whether it runs where the processor checks indirect branches and returns (x86-64's IBT and SHSTK).
    pub marks_branches: bool,
    pub notes: Option<Box<Notes>>,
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
    /// The distance to the argument of a call that finds a thread-local in any module. That call's own field
    /// lies 8 bytes further.
    TlsGeneralDynamic,
    /// AArch64's `bl`. This kind and those below fill the immediate of the instruction at the offset.
    Call26,
    /// A `b` to another function.
    Jump26,
    /// An `adrp` of the address.
    Page21,
    /// The address's low 12 bits, in an `add` (scale 0) or in an access of `1 << scale` bytes.
    Low12 { scale: u8 },
    /// An `adrp` of a word that holds the address.
    GotPage21,
    /// The `ldr` of that word.
    GotLow12,
    /// An `add` of bits 12 to 23 of a thread-local's offset from the thread pointer.
    TlsHigh12,
    /// An `add` of its low 12 bits.
    TlsLow12,
    /// An `adrp` of a word that holds a thread-local's offset.
    TlsGotPage21,
    /// The `ldr` of that word.
    TlsGotLow12,
    /// An `adrp` of the descriptor whose function gives a thread-local's offset.
    TlsDescriptorPage21,
    /// The low 12 bits of its address, in an `add` or the `ldr` of that function.
    TlsDescriptorLow12 { scale: u8 },
    /// Marks the call of that function.
    TlsDescriptorCall,
}
