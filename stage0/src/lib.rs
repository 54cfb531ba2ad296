//! Compiles WebAssembly and C to standalone native executables.
//!
//! [`compile`] is the one routine: the command line, the tests and every bootstrap stage go through it, and
//! differ only in what they do with the bytes that it returns. It reaches the outside only through a
//! [`Host`]. [`main`] is the command line around it.
//!
//! ```
//! use bootlift::{Input, Level, Options, Target, host::Native};
//!
//! let options = Options {
//!     inputs: vec![Input::memory("main.c", "int main(void) { return 42; }")],
//!     target: Target::Aarch64Linux,
//!     level: Level::Os,
//!     ..Options::default()
//! };
//! let executable = bootlift::compile(&options, &Native)?.bytes;
//! assert!(executable.starts_with(b"\x7fELF"));
//! # Ok::<(), bootlift::Failure>(())
//! ```

mod cli;
mod driver;
pub mod host;
pub mod options;
mod run;

pub use cli::{help, main};
pub use driver::{Failure, Output, compile};
pub use host::Host;
pub use ir::Target;
pub use options::{Emit, Input, Language, Level, Options};
