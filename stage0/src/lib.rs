//! Compiles WebAssembly and C to standalone native executables.
//!
//! [`compile`] is the one routine: the command line, the tests and every bootstrap stage go through it, and
//! differ only in what they do with the bytes that it returns. It reaches the outside only through a
//! [`Host`]. [`main`] is the command line around it.

mod c;
mod command;
mod compile;
mod generate;
pub mod host;
mod inputs;
mod linking;
mod observe;
pub mod options;
mod output;
mod parallel;
mod progress;
mod run;
mod wasm;

pub use command::main;
pub use compile::{Failure, Output, compile};
pub use host::Host;
pub use options::{Emit, Input, Language, Level, Options};
