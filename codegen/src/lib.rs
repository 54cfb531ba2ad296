//! What bootlift's machine back ends share.

mod code;

pub use code::{Code, Reloc, RelocKind};
