//! The C interface of a wasm module that becomes a library: its header, and the C that implements it.
//!
//! The library holds the lifted module, those wrappers, and its own copy of the wasm and WASI runtimes. It shows
//! only names with its prefix, so a program may have any number of libraries.

mod header;
mod names;
mod wrappers;

pub use header::Library;
pub use names::check_prefix;

use crate::options::{Options, stem};

/// What the C names of the module in the file `name` start with.
pub fn prefix(options: &Options, name: &str) -> String {
    options.prefix.clone().unwrap_or_else(|| names::prefix_for(stem(name)))
}
