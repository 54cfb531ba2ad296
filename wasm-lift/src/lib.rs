//! Lifts WebAssembly to bootlift's IR.
//!
//! [`declare`] reads all of a module but its code. It gives an [`ir::Module`] with every symbol,
//! signature and variable and a few small functions for the runtime, and a [`Wasm`] that workers
//! share. Each worker's [`Lifter`] then validates and translates one body at a time, so the IR of
//! the whole module need never exist at once. A module is valid only once every body is lifted.

mod arguments;
mod constants;
mod decode;
mod demangle;
mod error;
mod helpers;
mod imports;
mod instance;
mod interface;
mod memories;
mod paths;
mod proposals;
mod scan;
mod sections;
mod source;
mod stack;
mod tail_calls;
mod throwing;
mod translate;
mod types;
mod validate;
mod wasm;

pub use error::Error;
pub use imports::import_symbol;
pub use interface::{Import, Interface, Item, Limits};
pub use paths::PathStyle;
pub use source::{Source, is_binary};
pub use translate::Lifter;
pub use wasm::{Wasm, declare};

/// What the module is in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The whole program: it imports only WASI, and only its `_start` is called.
    #[default]
    Command,
    /// A part of a C program, which supplies its other imports and may use all its exports.
    Embedded,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub target: ir::Target,
    pub role: Role,
    /// Let the system choose where the linear memory lies.
    pub position_independent: bool,
    /// Check every access, so that the memory needs no reservation.
    pub bounds_checks: bool,
    /// Make the module's paths and working folder the host's.
    pub host_paths: bool,
    /// The bodies are compiled later, and put elsewhere. Their symbols have numbers for names, which is far quicker, and
    /// [`Wasm::body_name`] has the real ones.
    pub is_on_demand: bool,
    /// Skip the search for tail calls. If [`Wasm::validate`] then finds one, the module must be declared again.
    pub presumes_no_tail_calls: bool,
}
