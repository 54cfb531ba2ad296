//! What Linux gives to a program that runs as a guest in bootlift's own process.

mod memory;
mod perf_map;
mod process;
mod settled;

pub use memory::{Contents, Memory, PAGE, Region};
pub use perf_map::PerfMap;
pub use process::{Stack, hand_over_signals, has_room};
pub use settled::Settled;

pub use super::threads::beside;
