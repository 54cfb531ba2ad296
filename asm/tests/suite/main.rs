//! The assembler against GNU as.

mod errors;
mod files;
mod gnu;
mod instructions;
