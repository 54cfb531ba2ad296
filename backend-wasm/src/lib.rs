//! Compiles IR to WebAssembly.
