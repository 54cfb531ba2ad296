//! Compiles C to bootlift's IR.

pub mod diagnostic;
pub mod literal;
pub mod preprocess;
pub mod source;
pub mod token;
