//! AArch64's relocations.

/// The field of an instruction that a relocation fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A word offset of this many bits, in a branch or the load of a literal.
    Words(u8),
    /// The offset of a `bl`, which may go through a veneer.
    Call,
    /// The offset of a `b`, which may too.
    Jump,
    /// The byte offset of an `adr`.
    Bytes21,
    /// The page offset of an `adrp`.
    Page21,
    /// The low 12 bits, in an `add` or an access of `1 << scale` bytes.
    Low12 { scale: u8 },
    /// All of a 12-bit value, in an `add`.
    Whole12,
    /// The upper half of a 24-bit value, in an `add`.
    High12,
    /// All of a 15-bit value, in a load of 8 bytes.
    Whole15,
    /// Sixteen bits from bit `16 * group` on, in a `movz` or `movk`. The last group must hold all the rest.
    Move { group: u8, is_last: bool },
}

/// What an instruction's field is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Address,
    /// The word of the global offset table that holds the address.
    GotEntry,
    /// A thread-local's offset from the thread pointer.
    TlsOffset,
    /// The word of the global offset table that holds that offset.
    TlsGotEntry,
    /// The descriptor whose function gives that offset.
    TlsDescriptor,
}
