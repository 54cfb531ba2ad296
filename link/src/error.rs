//! Why a link failed.

use std::fmt;

/// Every problem that one phase found. Each is a line that names the files involved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub problems: Vec<String>,
}

impl Error {
    pub fn new(problem: String) -> Error {
        Error { problems: vec![problem] }
    }

    pub fn unless_empty(problems: Vec<String>) -> Result<(), Error> {
        if problems.is_empty() { Ok(()) } else { Err(Error { problems }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.join("\n"))
    }
}

impl std::error::Error for Error {}

/// A name from an input in quotes, with no control character that a terminal would act on.
pub fn quoted(name: &[u8]) -> String {
    format!("`{}`", String::from_utf8_lossy(name).escape_debug())
}
