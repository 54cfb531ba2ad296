//! Why a link failed, and the wording that all linkers share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The problem of a reference that is not weak, where nothing defines its name.
pub const UNDEFINED: &str = "undefined symbol";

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

/// The problem of a name that two files define.
pub fn duplicate(name: &[u8], first: &str, second: &str) -> String {
    format!("duplicate symbol {}, defined in {first} and {second}", quoted(name))
}

/// The files in which each name meets each kind of problem.
#[derive(Default)]
pub struct BadReferences<'a>(BTreeMap<(&'a [u8], &'static str), BTreeSet<&'a str>>);

impl<'a> BadReferences<'a> {
    /// In the message, the name follows `problem`.
    pub fn add(&mut self, problem: &'static str, name: &'a [u8], files: impl IntoIterator<Item = &'a str>) {
        self.0.entry((name, problem)).or_default().extend(files);
    }

    /// Fails with one line for each name and problem, if there is any.
    pub fn check(self) -> Result<(), Error> {
        let lines = self.0.into_iter().map(|((name, problem), files)| {
            format!("{problem} {}, referenced from {}", quoted(name), Vec::from_iter(files).join(", "))
        });
        Error::unless_empty(lines.collect())
    }
}
