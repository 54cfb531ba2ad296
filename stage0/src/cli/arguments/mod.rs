//! From the words of a command line to a [`Command`](crate::options::Command), by one table of options.

mod assembler;
mod describe;
mod flags;
mod linker;
mod machine;
mod parse;
mod parser;
mod response;
mod table;

pub use assembler::HELP as ASSEMBLER_HELP;
pub use describe::{completions, help, manual};
pub use linker::help as linker_help;
pub use parse::names_module;
pub use response::expand_response_files;
