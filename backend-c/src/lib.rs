//! Prints IR as C.
