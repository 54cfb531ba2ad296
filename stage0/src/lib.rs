//! Compiles WebAssembly and C to standalone native executables.

pub mod linking;
