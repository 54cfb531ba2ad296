//! Prints IR as LLVM IR.
