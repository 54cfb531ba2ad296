//! The names and numbers of registers.

use super::form::Class;
use crate::scan::decimal;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register {
    pub class: Class,
    pub number: u8,
    /// It is `ah`, `ch`, `dh` or `bh`, whose numbers mean other registers behind a REX prefix.
    pub is_high: bool,
}

/// The number that stands for the instruction pointer in an address.
pub const IP: u8 = 32;

/// By their numbers, from the byte up to the whole.
#[rustfmt::skip]
pub const GENERAL: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"], ["cl", "cx", "ecx", "rcx"], ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"], ["spl", "sp", "esp", "rsp"], ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"], ["dil", "di", "edi", "rdi"], ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"], ["r10b", "r10w", "r10d", "r10"], ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"], ["r13b", "r13w", "r13d", "r13"], ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];
pub const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
const SEGMENTS: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];

/// Those that are written with a number, and how many there are.
const NUMBERED: [(&str, Class, u32); 10] = [
    ("xmm", Class::Xmm, 32),
    ("ymm", Class::Ymm, 32),
    ("zmm", Class::Zmm, 32),
    ("k", Class::Mask, 8),
    ("mm", Class::Mmx, 8),
    ("tmm", Class::Tile, 8),
    ("bnd", Class::Bound, 4),
    ("cr", Class::Control, 16),
    ("dr", Class::Debug, 16),
    ("db", Class::Debug, 16),
];

impl Register {
    pub const fn new(class: Class, number: u8) -> Register {
        Register { class, number, is_high: false }
    }

    /// `name` is in lower case. The x87's are all `st`, which a number in brackets may follow.
    pub fn named(name: &[u8]) -> Option<Register> {
        // Byte by byte, since the names are too short to be worth a call of `memcmp`.
        let is_it = |it: &&str| it.len() == name.len() && it.bytes().rev().eq(name.iter().rev().copied());
        let position = |names: &[&str]| names.iter().position(is_it).map(|at| at as u8);
        let general = match name {
            [.., b'0'..=b'9'] if name[0] != b'r' => &[],
            [b'r', b'0'..=b'9', ..] => &GENERAL[8..],
            _ => &GENERAL[..8],
        };
        if let Some(at) = position(general.as_flattened()) {
            let first = if name[1].is_ascii_digit() { 8 } else { 0 };
            return Some(Register::new(
                [Class::Byte, Class::Word, Class::Long, Class::Quad][usize::from(at % 4)],
                first + at / 4,
            ));
        }
        let numbered = |&(start, class, count): &(&str, Class, u32)| {
            decimal(name.strip_prefix(start.as_bytes())?)
                .filter(|&it| it < count)
                .map(|it| Register::new(class, it as u8))
        };
        NUMBERED.iter().find_map(numbered).or_else(|| match name {
            b"rip" => Some(Register::new(Class::Quad, IP)),
            b"eip" => Some(Register::new(Class::Long, IP)),
            b"st" => Some(Register::new(Class::Stack, 0)),
            _ if let Some(at) = position(&HIGH_BYTES) => {
                Some(Register { is_high: true, ..Register::new(Class::Byte, 4 + at) })
            }
            _ => position(&SEGMENTS).map(|at| Register::new(Class::Segment, at)),
        })
    }

    pub fn is_vector(self) -> bool {
        matches!(self.class, Class::Xmm | Class::Ymm | Class::Zmm)
    }
}

/// The number that unwind tables have for a register.
pub fn dwarf_number(name: &[u8]) -> Option<i64> {
    const FIRST_EIGHT: [u8; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    let Register { class, number, .. } = Register::named(name)?;
    Some(i64::from(match (class, number) {
        (Class::Quad, ..8) => FIRST_EIGHT[usize::from(number)],
        (Class::Quad, IP) => 16,
        (Class::Quad, _) => number,
        (Class::Xmm, ..16) => 17 + number,
        (Class::Xmm, _) => 67 + number - 16,
        (Class::Mmx, _) => 41 + number,
        (Class::Segment, _) => 50 + number,
        _ => return None,
    }))
}

/// A register as a clobber or an `asm` label of C names it, in any width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    General(u8),
    Vector(u8),
    /// One that compiled code leaves alone, such as a mask or the x87's.
    Other,
}

impl Named {
    pub fn of(name: &str) -> Option<Named> {
        // gcc's own numbers of the first registers.
        const BY_NUMBER: [u8; 8] = [0, 2, 1, 3, 6, 7, 5, 4];
        let name = name.trim_start_matches('%').split('(').next()?.to_ascii_lowercase();
        if let Some(number) = decimal(name.as_bytes()) {
            return BY_NUMBER.get(number as usize).copied().map(Named::General);
        }
        let register = Register::named(name.as_bytes()).filter(|it| it.number != IP)?;
        Some(match register.class.bytes() {
            Some(_) => Named::General(register.number - 4 * u8::from(register.is_high)),
            None if register.is_vector() && register.number < 16 => Named::Vector(register.number),
            None => Named::Other,
        })
    }
}
