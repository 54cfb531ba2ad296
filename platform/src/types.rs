//! The types of values.

/// Narrow integers exist only in memory, and 128-bit integers only as pairs of `I64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Type {
    /// The type of an instruction without a result.
    #[default]
    Void,
    I32,
    I64,
    F32,
    F64,
    /// The x87 format, padded to 16 bytes.
    F80,
    /// Sixteen bytes.
    V128,
    /// IEEE binary128. It is only moved about: front ends call the support library to compute with it.
    F128,
    /// Thirty-two bytes. It exists only for a processor that has such registers.
    V256,
}

impl Type {
    pub const ALL: [Type; 9] = [
        Type::Void,
        Type::I32,
        Type::I64,
        Type::F32,
        Type::F64,
        Type::F80,
        Type::V128,
        Type::F128,
        Type::V256,
    ];

    /// The size in memory.
    #[inline]
    pub fn bytes(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 => 8,
            Type::F80 | Type::V128 | Type::F128 => 16,
            Type::V256 => 32,
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// All the bits of a type of four or eight bytes.
    #[inline]
    pub fn mask(self) -> u64 {
        if self.bytes() == 4 { u32::MAX.into() } else { u64::MAX }
    }

    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    /// Whether the float operations work on it.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64 | Type::F80)
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Type::V128 | Type::V256)
    }

    pub fn name(self) -> &'static str {
        ["void", "i32", "i64", "f32", "f64", "f80", "v128", "f128", "v256"][self as usize]
    }
}

/// The lowest `count` bits, for a count from 1 to 64.
#[inline]
pub fn low_mask(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}
