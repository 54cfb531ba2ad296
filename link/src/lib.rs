//! The linker of bootlift.
