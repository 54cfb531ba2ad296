//! Compiles C to bootlift's IR.
