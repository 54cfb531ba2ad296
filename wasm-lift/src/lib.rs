//! Lifts WebAssembly to bootlift's IR.
