//! What Linux gives to a program that runs as a guest in bootlift's own process.

mod memory;
mod perf_map;
mod process;

pub use memory::{Contents, Memory, PAGE, Region};
pub use perf_map::PerfMap;
pub use process::{Stack, beside, hand_over_signals, has_room};
