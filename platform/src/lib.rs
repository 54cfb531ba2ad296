//! What every stage may ask about the machine that it compiles for.
//!
//! [`Target`] gives the data model and [`abi`] the calling conventions. [`Cpu`] says which instructions exist, and
//! [`Costs`] what the optimizer should make of them.

pub mod abi;
mod costs;
mod cpu;
mod extensions;
mod seed;
mod target;
mod types;

pub use costs::Costs;
pub use cpu::{Cpu, Feature};
pub use extensions::{Extension, Extensions};
pub use seed::{IS_WHOLE, SEED};
pub use target::{Arch, System, Target};
pub use types::{Type, low_mask};
