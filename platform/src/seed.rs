//! Whether this build is a seed: the least of the toolchain that lifts wasm and builds C, for one target.
//!
//! A seed has all the same source. Where it lacks something, a test of [`IS_WHOLE`] stands in front of the
//! way in, and the linker drops what lies behind. The driver refuses those things by name before it gets there.

use crate::Target;

/// The one target of a seed.
pub const SEED: Option<Target> = if cfg!(feature = "seed-aarch64") {
    Some(Target::Aarch64Linux)
} else if cfg!(feature = "seed-x86_64") {
    Some(Target::X86_64Linux)
} else {
    None
};

pub const IS_WHOLE: bool = SEED.is_none();
