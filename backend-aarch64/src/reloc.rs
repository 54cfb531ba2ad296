//! Short names for the relocations that this back end writes. Each fills the immediate of one instruction.

use codegen::RelocKind::{self, Aarch64};
use codegen::aarch64::{Field, Subject};

/// A `bl`, and a `b` to another function.
pub const CALL: RelocKind = Aarch64(Subject::Address, Field::Call);
pub const JUMP: RelocKind = Aarch64(Subject::Address, Field::Jump);
/// An `adrp` of the address.
pub const PAGE: RelocKind = Aarch64(Subject::Address, Field::Page21);

/// The address's low 12 bits, in an `add` (scale 0) or in an access of `1 << scale` bytes.
pub const fn low(scale: u8) -> RelocKind {
    Aarch64(Subject::Address, Field::Low12 { scale })
}
