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

mod c;
mod c_output;
mod command;
mod compile;
mod default_names;
mod embed;
mod generate;
mod grants;
pub mod host;
mod imports;
mod inputs;
mod libraries;
mod linking;
mod llvm;
mod makefile;
mod messages;
mod observe;
pub mod options;
mod output;
mod parallel;
mod processor;
mod program;
mod progress;
mod run;
mod system;
mod unit;
mod wasm;
mod wasm_library;
mod wasm_output;

pub use command::main;
pub use compile::{Failure, Output, compile};
pub use host::Host;
pub use ir::Target;
pub use options::{Emit, Input, Language, Level, Options};
