//! Object files, whatever their format.
//!
//! Whoever builds an [`Object`] guarantees that its indices are in range, that each relocated field lies
//! within its piece's bytes, and that sizes and alignments respect the limits here.

use std::borrow::Cow;
use std::ops::Range;

use symbols::{Binding, Claim, Linkable};

use crate::aarch64::{Field, Subject};

/// The largest piece, and the highest address: all of a 47-bit address space.
pub const MAX_SIZE: u64 = 1 << 47;
pub const MAX_ALIGN: u64 = 1 << 28;
/// The checks that x86-64 can make, by their bits in ELF: of indirect branches (IBT) and of returns (SHSTK).
pub const ALL_CHECKS: u32 = 3;

#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    /// The file, as messages name it.
    pub name: String,
    pub target: platform::Target,
    pub pieces: Vec<Piece<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    pub relocs: Vec<Reloc>,
    /// The names of its COMDAT groups. Of all groups with one name, only the first is linked.
    pub groups: Vec<&'a [u8]>,
    /// If it was compiled from several sources: each undefined symbol with each source that uses it, sorted.
    pub uses: Vec<(u32, &'a str)>,
    /// Those of [`ALL_CHECKS`] that its code is known to pass.
    pub passed_checks: u32,
    pub wants_executable_stack: bool,
}

impl<'a> Object<'a> {
    pub fn relocs_of(&self, piece: &Piece<'_>) -> &[Reloc] {
        &self.relocs[piece.relocs.start as usize..piece.relocs.end as usize]
    }

    /// Adds a piece and returns its index.
    pub fn add_piece(&mut self, piece: Piece<'a>) -> u32 {
        self.pieces.push(piece);
        self.pieces.len() as u32 - 1
    }

    /// Adds a piece with its relocations, and returns its index.
    pub fn add_relocated(&mut self, piece: Piece<'a>, relocs: impl Iterator<Item = Reloc>) -> u32 {
        let start = self.relocs.len() as u32;
        self.relocs.extend(relocs);
        self.add_piece(Piece { relocs: start..self.relocs.len() as u32, align: piece.align.max(1), ..piece })
    }

    /// Adds a local symbol without a name, and returns its index.
    pub fn add_label(&mut self, place: Place) -> u32 {
        self.symbols.push(Symbol::new(b"", SymbolKind::Other, Binding::Local, place));
        self.symbols.len() as u32 - 1
    }

    /// The symbols that other objects can see.
    pub fn globals(&self) -> impl Iterator<Item = &Symbol<'a>> {
        self.symbols.iter().filter(|symbol| symbol.binding != Binding::Local)
    }
}

impl<'a> Linkable<'a> for Object<'a> {
    fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    #[inline]
    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        let symbol = &self.symbols[symbol as usize];
        let claim = Claim::of(symbol.binding, symbol.is_defined())?;
        Some((symbol.name, if matches!(symbol.place, Place::Common { .. }) { Claim::Common } else { claim }))
    }

    fn file_of(&self, symbol: u32) -> &str {
        match self.symbols[symbol as usize].place {
            Place::Piece { piece, .. } => self.pieces[piece as usize].source.unwrap_or(&self.name),
            _ => &self.name,
        }
    }
}

/// Code or data that is kept or dropped, and placed, as a whole.
#[derive(Clone, Debug)]
pub struct Piece<'a> {
    pub section: Section,
    /// The first bytes. Zeros follow, up to `size`.
    pub bytes: Cow<'a, [u8]>,
    pub size: u64,
    /// A power of two.
    pub align: u32,
    /// Its part of the object's relocations.
    pub relocs: Range<u32>,
    /// Within a section, lower ranks come first, and equal ranks stay in input order.
    pub rank: u32,
    /// Whether it stays even if nothing refers to it.
    pub retain: bool,
    /// A piece that stays whenever this one does, such as its unwind record.
    pub companion: Option<u32>,
    pub group: Option<u32>,
    /// The name of a section that the program chose. Pieces that share one are placed together.
    pub named_section: Option<&'a [u8]>,
    /// The source file for messages, where an object was compiled from several.
    pub source: Option<&'a str>,
    /// How an object that is written must show it, if that is not up to the writer.
    pub declared: Option<Box<Declaration<'a>>>,
}

/// A section as assembly or an ELF object declares it.
#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub name: &'a [u8],
    /// ELF's `sh_type`, `sh_flags` and `sh_entsize`.
    pub kind: u32,
    pub flags: u64,
    pub entry_size: u64,
    /// The piece whose order it follows.
    pub follows: Option<u32>,
}

impl<'a> Piece<'a> {
    /// The rank of an ordinary piece.
    pub const DEFAULT_RANK: u32 = 1 << 16;
    /// That of a constructor in `.preinit_array`, which runs before those of shared libraries too.
    pub const EARLY_RANK: u32 = 0;

    /// The rank of a constructor or destructor. The last priority is that of one that names none.
    pub fn rank_of(priority: u16) -> u32 {
        u32::from(priority) + 1
    }

    pub fn new(section: Section, bytes: Cow<'a, [u8]>, size: u64, align: u32) -> Piece<'a> {
        Piece {
            section,
            bytes,
            size,
            align,
            relocs: 0..0,
            rank: Piece::DEFAULT_RANK,
            retain: section.is_note() || matches!(section, Section::InitArray | Section::FiniArray),
            companion: None,
            group: None,
            named_section: None,
            source: None,
            declared: None,
        }
    }

    /// Whether it is for debuggers, and so goes when a file is stripped.
    pub fn is_debug_information(&self) -> bool {
        self.section == Section::Debug && self.named_section.is_some_and(|name| name.starts_with(b".debug_"))
    }

    pub fn zeros(section: Section, size: u64, align: u32) -> Piece<'a> {
        Piece::new(section, Cow::Borrowed(&[]), size, align)
    }
}

/// The kinds of pieces, from those that allow the least to those that allow the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// ELF's notes: on what the code needs of the loader, on which build this is, and any other.
    Properties,
    BuildId,
    Note,
    ReadOnly,
    /// Records that say how to unwind the stack.
    Unwind,
    /// Constants that hold addresses.
    Relocated,
    InitArray,
    FiniArray,
    /// What ELF tells its loader.
    Dynamic,
    /// The global offset table.
    Got,
    /// The initial values of thread-locals.
    TlsData,
    TlsZero,
    Text,
    Data,
    /// The variables through which Mach-O code finds thread-locals.
    TlsDescriptors,
    Zero,
    /// For debuggers and other tools, under its piece's section name. It is never loaded.
    Debug,
}

impl Section {
    pub fn is_note(self) -> bool {
        self <= Section::Note
    }

    pub fn is_thread_local(self) -> bool {
        matches!(self, Section::TlsData | Section::TlsZero)
    }

    /// Whether it takes no room in a file.
    pub fn is_zero(self) -> bool {
        matches!(self, Section::Zero | Section::TlsZero)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: SymbolKind,
    pub binding: Binding,
    /// Whether it is kept out of a shared library's interface.
    pub hidden: bool,
    /// Whether a shared library that exports it uses its own definition, whatever another file defines.
    pub protected: bool,
    pub place: Place,
    pub size: u64,
}

impl<'a> Symbol<'a> {
    pub fn new(name: &'a [u8], kind: SymbolKind, binding: Binding, place: Place) -> Symbol<'a> {
        Symbol { name, kind, binding, hidden: false, protected: false, place, size: 0 }
    }

    pub fn is_defined(&self) -> bool {
        self.place != Place::Undefined
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    /// A function that gives the address of the one that is meant (`ifunc`).
    Indirect,
    Variable,
    ThreadLocal,
    /// A label, a section, or a symbol of which nothing is known.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Piece {
        piece: u32,
        offset: u64,
    },
    Absolute(u64),
    /// Zeros that all common symbols of this name share, unless something defines it.
    Common {
        align: u32,
    },
}

/// A field at `offset` in a piece that gets the address of `symbol` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reloc {
    pub offset: u32,
    pub symbol: u32,
    pub kind: RelocKind,
    pub addend: i64,
}

/// What encoders ask for, formats store, and the linker does. As in ELF, a distance counts from the field's own
/// address, so the addend of an x86-64 call is -4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocKind {
    /// Does nothing, and does not keep its symbol alive.
    None,
    Abs64,
    /// An address that is extended with zeros.
    Abs32,
    /// An address that is extended with its sign, as in x86-64's displacements and most of its immediates.
    Abs32Signed,
    Rel32,
    /// The distance from the symbol forward to the field.
    Back32,
    Rel64,
    /// The distance to a function, or to a stub that jumps there.
    Call32,
    /// The distance to a word of the global offset table that holds the address.
    GotRel32,
    /// Like `GotRel32`, in an instruction that may be rewritten not to need the table.
    GotLoad32,
    /// The offset of the symbol's word within the global offset table.
    GotEntry64,
    /// The symbol's distance from the global offset table.
    FromGot64,
    /// A thread-local's offset from the thread pointer.
    TlsOffset32,
    TlsOffset64,
    /// A thread-local's offset within its module's block.
    TlsBlockOffset32,
    TlsBlockOffset64,
    /// What only the loader knows of a thread-local.
    Loader(TlsWord),
    /// The distance to a word of the global offset table that holds a thread-local's offset.
    TlsGotRel32,
    /// The argument of a call that finds a thread-local in any module.
    TlsGeneralDynamic,
    /// The argument of a call that finds this module's thread-locals.
    TlsLocalDynamic,
    /// The distance to a descriptor whose function gives a thread-local's offset.
    TlsDescriptor,
    /// Marks the call of that function.
    TlsDescriptorCall,
    /// A part of an AArch64 instruction.
    Aarch64(Subject, Field),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlsWord {
    /// The number of the module that defines it.
    Module,
    /// The number of the module that refers to it.
    OwnModule,
    BlockOffset,
    /// Its offset from the thread pointer.
    ThreadOffset,
    /// Two words: a function that gives that offset, and its argument.
    Descriptor,
}

impl RelocKind {
    /// The size of the field in bytes.
    pub fn width(self) -> u32 {
        use RelocKind::*;
        match self {
            None | TlsDescriptorCall => 0,
            Abs64 | Rel64 | GotEntry64 | FromGot64 | TlsOffset64 | TlsBlockOffset64 | Loader(_) => 8,
            _ => 4,
        }
    }

    pub fn is_branch(self) -> bool {
        matches!(self, RelocKind::Call32 | RelocKind::Aarch64(Subject::Address, Field::Call | Field::Jump))
    }

    /// Whether it is a part of an address that no loader can move.
    pub(crate) fn is_fixed(self) -> bool {
        use RelocKind::*;
        matches!(self, Abs32 | Abs32Signed | Aarch64(Subject::Address, Field::Move { .. }))
    }

    pub fn is_thread_pointer_offset(self) -> bool {
        use RelocKind::*;
        matches!(self, TlsOffset32 | TlsOffset64 | Aarch64(Subject::TlsOffset, _))
    }

    pub fn is_thread_local(self) -> bool {
        use RelocKind::*;
        self.is_thread_pointer_offset()
            || matches!(
                self,
                TlsBlockOffset32
                    | TlsBlockOffset64
                    | Loader(_)
                    | TlsGotRel32
                    | Aarch64(Subject::TlsGotEntry, _)
            )
    }
}
