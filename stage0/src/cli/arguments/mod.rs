//! From the words of a command line to a [`Command`](crate::options::Command), by one table of options.

mod describe;
mod flags;
mod linker;
mod machine;
mod parse;
mod parser;
mod table;

pub use describe::{completions, help, manual};
