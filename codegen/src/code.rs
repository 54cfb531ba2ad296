//! Machine code as a back end hands it to the linker.

use ir::Sym;
use link::RelocKind;

use crate::asm::Statement;
use crate::dwarf::Notes;

/// Stands in a relocation for the loader's function that finds a thread-local, which no module declares.
pub const TLS_FINDER: Sym = Sym(Sym::NONE.0 - 1);
pub(crate) const TLS_FINDER_NAME: &str = "__tls_get_addr";

/// One compiled function. It may be placed at any multiple of `align`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Instructions, then the function's own constants and jump tables.
    pub bytes: Vec<u8>,
    /// Where the instructions end.
    pub text_size: u32,
    pub align: u32,
    pub relocs: Vec<Reloc>,
    /// Each `asm` that is more than its bytes, with its offset.
    pub statements: Vec<(u32, Statement)>,
    /// Its rules for the unwind table, if it may be unwound and they are known.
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
    pub addend: i32,
}
