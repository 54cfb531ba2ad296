//! Tests of the whole compiler, which run the code that it generates. One binary keeps the build quick.

mod abi;
mod aliasing;
mod c_errors;
mod calls;
mod command_line;
mod debugging;
mod diagnostics;
mod drop_in;
mod embedded_files;
mod embedding;
mod exceptions;
mod install;
mod language;
mod libc;
mod link;
mod llvm;
mod math;
mod memories;
mod preprocessor;
mod programs;
mod random_wasm;
mod run;
mod support;
mod system_libc;
mod wasi;
mod wasm_target;
