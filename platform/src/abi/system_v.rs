//! The rules of the System V x86-64 ABI, section 3.2.3.

use super::{MAX_PIECES, Passing, Piece, Pieces, Registers, Shape, VaList, WORD};
use crate::Type;

pub const INTEGER_REGISTERS: u32 = 6;
pub const FLOAT_REGISTERS: u32 = 8;

pub(super) const VA_LIST: VaList = VaList {
    tag: "__va_list_tag",
    fields: &[
        ("gp_offset", false),
        ("fp_offset", false),
        ("overflow_arg_area", true),
        ("reg_save_area", true),
    ],
    is_array: true,
};
/// A complex `long double` is returned in two x87 registers, though a struct of two is returned in memory.
pub const COMPLEX_X87: Pieces = [
    Some(Piece { offset: 0, bytes: 16, ty: Type::F80 }),
    Some(Piece { offset: 16, bytes: 16, ty: Type::F80 }),
    None,
    None,
];

/// Where the list's fields are.
pub const INTEGER_OFFSET: i32 = 0;
pub const FLOAT_OFFSET: i32 = 4;
pub const OVERFLOW_AREA: i32 = 8;
pub const SAVE_AREA: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Padding,
    Integer,
    Sse,
    /// A word of a vector, other than its first.
    SseUp,
    X87,
    X87Up,
    Memory,
}

impl Class {
    fn merge(self, other: Class) -> Class {
        match (self, other) {
            (Class::Padding, class) | (class, Class::Padding) => class,
            _ if self == other => self,
            (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
            (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
            (Class::Sse | Class::SseUp, Class::Sse | Class::SseUp) => Class::Sse,
            _ => Class::Memory,
        }
    }
}

/// The classes of a value's words, and whether the upper half of a `long double` may travel without the
/// lower. macOS keeps to a version of the ABI in which it may, as a `double`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Classes([Class; 4], bool);

impl Classes {
    pub(super) fn new(size: u32, may_tear: bool) -> Classes {
        Classes([if size > 2 * WORD { Class::Memory } else { Class::Padding }; 4], may_tear)
    }

    /// Lets a value of four words be classified, which a wide vector's register may hold.
    pub(super) fn clear(&mut self) {
        self.0 = [Class::Padding; 4];
    }

    pub(super) fn is_memory(self) -> bool {
        self.0.contains(&Class::Memory)
    }

    pub(super) fn add_scalar(&mut self, offset: u32, bytes: u32, ty: Type) {
        match ty {
            _ if !offset.is_multiple_of(bytes) => self.0 = [Class::Memory; 4],
            Type::F80 => self.add_run(offset, bytes, [Class::X87, Class::X87Up]),
            Type::I32 | Type::I64 => self.add(offset, bytes, Class::Integer),
            _ => self.add_run(offset, bytes, [Class::Sse, Class::SseUp]),
        }
    }

    /// As in gcc, a vector of one float goes in memory, and any other of less than a word counts as an integer.
    pub(super) fn add_vector(&mut self, offset: u32, bytes: u32, lane: Type) {
        match bytes {
            _ if lane.is_float() && lane.bytes() == bytes => self.add(offset, bytes, Class::Memory),
            ..WORD => self.add_scalar(offset, bytes, Type::I32),
            // So does, on macOS, a vector of one `long`.
            WORD if lane == Type::I64 && self.1 => self.add_scalar(offset, bytes, lane),
            _ => self.add_scalar(offset, bytes, Type::V128),
        }
    }

    /// Adds a value whose words behind the first have a class of their own.
    fn add_run(&mut self, offset: u32, bytes: u32, [first, rest]: [Class; 2]) {
        self.add(offset, bytes.min(WORD), first);
        if bytes > WORD {
            self.add(offset + WORD, bytes - WORD, rest);
        }
    }

    pub(super) fn add_part(&mut self, Classes(part, may_tear): Classes) {
        let is_torn = part[1] == Class::X87Up && part[0] != Class::X87 && !may_tear;
        self.0 =
            std::array::from_fn(|word| if is_torn { Class::Memory } else { self.0[word].merge(part[word]) });
    }

    pub(super) fn add_bits(&mut self, offset: u32, bytes: u32) {
        self.add(offset, bytes, Class::Integer);
    }

    fn add(&mut self, offset: u32, bytes: u32, class: Class) {
        for index in offset / WORD..(offset + bytes).div_ceil(WORD) {
            self.0[index as usize] = self.0[index as usize].merge(class);
        }
    }

    pub(super) fn result_pieces(self, size: u32) -> Option<Pieces> {
        if self.0[..2] == [Class::X87, Class::X87Up] && size == Type::F80.bytes() {
            return Some(whole(Type::F80));
        }
        self.pieces(size)
    }

    fn pieces(self, size: u32) -> Option<Pieces> {
        match self.0 {
            [Class::Sse, Class::SseUp, Class::SseUp, Class::SseUp] => return Some(whole(Type::V256)),
            _ if size > 2 * WORD => return None,
            [Class::Sse, Class::SseUp, ..] => return Some(whole(Type::V128)),
            _ => {}
        }
        let mut pieces = [None; MAX_PIECES];
        for (index, class) in self.0.into_iter().enumerate() {
            let offset = index as u32 * WORD;
            let bytes = size.saturating_sub(offset).min(WORD);
            let ty = match (class, bytes) {
                (Class::Padding, _) => continue,
                (Class::Integer, ..=4) => Type::I32,
                (Class::Integer, _) => Type::I64,
                (Class::Sse, ..=4) => Type::F32,
                (Class::Sse | Class::SseUp, _) => Type::F64,
                (Class::X87Up, _) if self.1 => Type::F64,
                (Class::X87 | Class::X87Up | Class::Memory, _) => return None,
            };
            pieces[index] = Some(Piece { offset, bytes: bytes.min(ty.bytes()), ty });
        }
        Some(pieces)
    }
}

fn whole(ty: Type) -> Pieces {
    [Some(Piece { offset: 0, bytes: ty.bytes(), ty }), None, None, None]
}

pub(super) fn pass(registers: &mut Registers, shape: &Shape, classes: Classes) -> Passing {
    let Some(pieces) = classes.pieces(shape.size) else { return Passing::Memory };
    let mut after = *registers;
    pieces.iter().flatten().for_each(|piece| after.scalar(piece.ty));
    if after.integers > registers.integers.max(INTEGER_REGISTERS)
        || after.floats > registers.floats.max(FLOAT_REGISTERS)
    {
        return Passing::Memory;
    }
    *registers = after;
    Passing::Pieces(pieces)
}
