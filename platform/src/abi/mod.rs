//! How aggregates and variable arguments are passed, decided once for all back ends.
//!
//! A front end describes a value as a [`Shape`], and learns whether it travels as scalar [`Piece`]s or in
//! memory. The IR then sees only the kinds of parameter that it has, and a back end gives each scalar the next free
//! register of its class. A register that a convention leaves out is taken by a [`Padding`] argument.

pub mod aapcs64;
mod apple;
pub mod system_v;
mod wasm32;

use crate::{Arch, Target, Type};

/// The size of an integer register, and the least that an argument takes on the stack.
pub const WORD: u32 = 8;
/// A variadic function saves each float register in this many bytes.
pub const SAVED_FLOAT_BYTES: u32 = 16;
pub const MAX_PIECES: usize = 4;

/// A value's size and alignment, and the scalars in it.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub size: u32,
    /// Its alignment as an argument on the stack.
    pub align: u32,
    contents: Contents,
    is_apple: bool,
}

#[derive(Clone, Copy, Debug)]
enum Contents {
    SystemV(system_v::Classes),
    Aapcs64(aapcs64::Members),
    Wasm32(wasm32::Scalars),
}

/// The part of a value that one register holds. It may be narrower than its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub bytes: u32,
    pub ty: Type,
}

/// An empty aggregate has none.
pub type Pieces = [Option<Piece>; MAX_PIECES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Pieces(Pieces),
    /// An argument is copied to the stack. A result is written through a hidden parameter.
    Memory,
    /// The argument is the address of a copy that the caller makes.
    Reference,
}

/// Arguments of no meaning that go before an aggregate, to use up the registers that must stay empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Padding {
    pub ty: Type,
    pub count: u32,
}

impl Shape {
    /// `member_align` is the alignment without what an attribute of the whole asks for.
    pub fn new(target: Target, size: u32, align: u32, member_align: u32) -> Shape {
        let is_apple = target == Target::Aarch64Macos;
        let (align, contents) = match target.arch() {
            Arch::X86_64 => {
                (align, Contents::SystemV(system_v::Classes::new(size, target == Target::X86_64Macos)))
            }
            Arch::Wasm32 => (align, Contents::Wasm32(wasm32::Scalars::new(size))),
            Arch::Aarch64 => (
                if is_apple { apple::stack_align(align) } else { member_align.min(aapcs64::STACK_ALIGN) },
                Contents::Aapcs64(aapcs64::Members::new(size)),
            ),
        };
        Shape { size, align, contents, is_apple }
    }

    /// The same blank shape, for a call that has vector registers of 32 bytes.
    pub fn with_wide_vectors(mut self) -> Shape {
        if let Contents::SystemV(classes) = &mut self.contents
            && self.size == Type::V256.bytes()
        {
            classes.clear();
        }
        self
    }

    /// Whether the scalars inside have a say. If not, they need not be added.
    pub fn depends_on_contents(&self) -> bool {
        match self.contents {
            Contents::SystemV(classes) => !classes.is_memory(),
            Contents::Aapcs64(members) => members != aapcs64::Members::Mixed,
            Contents::Wasm32(scalars) => scalars != wasm32::Scalars::Many,
        }
    }

    /// Adds an integer or a float of `bytes` bytes, which a value of type `ty` holds.
    pub fn add_scalar(&mut self, offset: u32, bytes: u32, ty: Type) {
        match &mut self.contents {
            Contents::SystemV(classes) => classes.add_scalar(offset, bytes, ty),
            Contents::Aapcs64(members) => members.add_scalar(offset, bytes, ty),
            Contents::Wasm32(scalars) => scalars.add_part(wasm32::Scalars::One { bytes, ty }),
        }
    }

    /// Adds a vector of `bytes` bytes, whose lanes are each a `lane`.
    pub fn add_vector(&mut self, offset: u32, bytes: u32, lane: Type) {
        let is_wide = bytes > Type::V128.bytes();
        match &mut self.contents {
            Contents::SystemV(classes) => classes.add_vector(offset, bytes, lane),
            Contents::Aapcs64(members) if is_wide || bytes < WORD => *members = aapcs64::Members::Mixed,
            Contents::Wasm32(scalars) if is_wide => *scalars = wasm32::Scalars::Many,
            _ => self.add_scalar(offset, bytes, Type::V128),
        }
    }

    /// Adds the bytes that a bit-field touches, which need no alignment. `declared` is the size and the word of
    /// its type, if it has a name.
    pub fn add_bits(&mut self, offset: u32, bytes: u32, declared: Option<(u32, Type)>) {
        match &mut self.contents {
            Contents::SystemV(classes) => classes.add_bits(offset, bytes),
            Contents::Aapcs64(members) => *members = aapcs64::Members::Mixed,
            Contents::Wasm32(_) => {
                declared.into_iter().for_each(|(size, ty)| self.add_scalar(offset, size, ty))
            }
        }
    }

    /// Adds a member that was classified apart, at its offset in a blank shape of the whole.
    pub fn add_part(&mut self, part: &Shape) {
        match (&mut self.contents, part.contents) {
            (Contents::SystemV(classes), Contents::SystemV(part)) => classes.add_part(part),
            (Contents::Aapcs64(members), Contents::Aapcs64(part)) => members.add_part(part),
            (Contents::Wasm32(scalars), Contents::Wasm32(part)) => scalars.add_part(part),
            _ => unreachable!("a part has the target of its whole"),
        }
    }

    /// Adds a flexible array member, or an array of length zero.
    pub fn add_empty_array(&mut self, is_flexible: bool) {
        match &mut self.contents {
            Contents::Aapcs64(members) => *members = aapcs64::Members::Mixed,
            Contents::Wasm32(scalars) if is_flexible => *scalars = wasm32::Scalars::Many,
            _ => {}
        }
    }

    /// Never [`Passing::Reference`].
    pub fn as_result(&self) -> Passing {
        let pieces = match self.contents {
            Contents::SystemV(classes) => classes.result_pieces(self.size),
            Contents::Aapcs64(members) => members.pieces(self.size),
            Contents::Wasm32(scalars) => scalars.pieces(self.size),
        };
        pieces.map_or(Passing::Memory, Passing::Pieces)
    }
}

/// Counts the registers that a call's arguments have taken so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Registers {
    pub integers: u32,
    pub floats: u32,
    /// Whether the named arguments are all behind.
    pub are_variable: bool,
    /// Whether the vector registers have 32 bytes.
    pub are_wide: bool,
}

impl Registers {
    /// Accounts for a scalar argument, which goes to the stack by itself when its registers have run out.
    #[inline]
    pub fn scalar(&mut self, ty: Type) {
        match ty {
            Type::I32 | Type::I64 => self.integers += 1,
            Type::F32 | Type::F64 | Type::F128 | Type::V128 | Type::V256 => self.floats += 1,
            Type::F80 | Type::Void => {}
        }
    }

    /// Whether a scalar of `bytes` bytes, if it came next, would take less room on the stack than any type of
    /// the IR. It is then passed as a copy.
    #[inline]
    pub fn packs(&self, target: Target, bytes: impl FnOnce() -> u32) -> bool {
        target == Target::Aarch64Macos && self.integers >= aapcs64::REGISTERS && bytes() < Type::I32.bytes()
    }

    /// An aggregate goes to the stack as a whole unless every piece finds a register.
    pub fn aggregate(&mut self, shape: &Shape) -> (Padding, Passing) {
        match shape.contents {
            Contents::SystemV(classes) => (Padding::default(), system_v::pass(self, shape, classes)),
            Contents::Aapcs64(members) if shape.is_apple => apple::pass(self, shape, members),
            Contents::Aapcs64(members) => aapcs64::pass(self, shape, members),
            Contents::Wasm32(scalars) => (Padding::default(), scalars.pass(shape.size)),
        }
    }
}

/// The structure in a `va_list`.
pub struct VaList {
    pub tag: &'static str,
    /// Each is a pointer, or else a 32-bit count.
    pub fields: &'static [(&'static str, bool)],
    /// Whether a `va_list` is an array of one such structure.
    pub is_array: bool,
}

pub fn va_list(target: Target) -> VaList {
    match target.arch() {
        Arch::X86_64 => system_v::VA_LIST,
        Arch::Aarch64 if target == Target::Aarch64Macos => apple::VA_LIST,
        Arch::Aarch64 => aapcs64::VA_LIST,
        Arch::Wasm32 => wasm32::VA_LIST,
    }
}
