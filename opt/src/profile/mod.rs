//! Profiles: [`instrument`] makes a program count what it does, and [`apply`] puts the counts into its IR.
//!
//! Both work on functions as the front ends wrote them, so a profile suits any back end. The counts become weights of
//! edges, cold marks and each function's `calls`, and no later pass knows of the file. Whatever a profile says, the
//! program computes the same.

mod apply;
mod file;
mod instrument;
mod points;

pub use apply::{Match, apply};
pub use file::Profile;
pub use instrument::{ROUTINES, instrument};
