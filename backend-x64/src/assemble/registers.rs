//! The names of registers.

use crate::encode::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    General(u8, Size),
    /// `ah`, `ch`, `dh` and `bh`, by their encodings 4 to 7.
    HighByte(u8),
    Vector {
        number: u8,
        is_wide: bool,
    },
    /// A place on the x87 stack.
    Stack(u8),
}

const SIZES: [Size; 4] = [Size::Byte, Size::Word, Size::Long, Size::Quad];
#[rustfmt::skip]
const GENERAL: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"], ["cl", "cx", "ecx", "rcx"], ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"], ["spl", "sp", "esp", "rsp"], ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"], ["dil", "di", "edi", "rdi"], ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"], ["r10b", "r10w", "r10d", "r10"], ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"], ["r13b", "r13w", "r13d", "r13"], ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];
pub const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
/// The number that the register allocator gives `xmm0`.
const FIRST_VECTOR: u8 = 32;

pub fn general_name(number: u8, size: Size) -> &'static str {
    GENERAL[usize::from(number)][size as usize]
}

impl Register {
    pub fn named(name: &str) -> Option<Register> {
        let below = |digits: &str, limit: u8| digits.parse().ok().filter(|&number| number < limit);
        if let Some(digits) = name.strip_prefix("xmm").or_else(|| name.strip_prefix("ymm")) {
            return below(digits, 16)
                .map(|number| Register::Vector { number, is_wide: name.starts_with('y') });
        }
        if let Some(place) = name.strip_prefix("st") {
            let digits = if place.is_empty() { "0" } else { place.strip_prefix('(')?.strip_suffix(')')? };
            return below(digits, 8).map(Register::Stack);
        }
        let general = GENERAL.as_flattened().iter().position(|&known| known == name);
        let general = general.map(|index| Register::General(index as u8 / 4, SIZES[index % 4]));
        general.or_else(|| Some(Register::HighByte(4 + HIGH_BYTES.iter().position(|&it| it == name)? as u8)))
    }
}

/// The register that a clobber or an `asm` label names in any width: 0 to 15, or 32 + N for `xmmN`.
pub fn register_number(name: &str) -> Option<u8> {
    match Register::named(name.strip_prefix('%').unwrap_or(name))? {
        Register::General(number, _) => Some(number),
        Register::HighByte(encoding) => Some(encoding - 4),
        Register::Vector { number, .. } => Some(FIRST_VECTOR + number),
        Register::Stack(_) => None,
    }
}
