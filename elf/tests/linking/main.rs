//! Links gcc's objects and runs the result. gcc's own link and binutils are the references.

mod errors;
mod executables;
mod support;
