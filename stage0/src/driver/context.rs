//! What every stage of one compile shares: the options, the machine, and the messages so far.

use std::fmt;
use std::sync::{Mutex, OnceLock};

use c_front::preprocess::Dependency;
use opt::profile::Profile;

use super::lock::lock;
use super::messages::error_lines;
use super::observe::Observer;
use super::parallel::Workers;
use super::progress::Progress;
use crate::host::{self, Host};
use crate::options::Options;

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// Warnings, and what `--time` and the dumps print.
    pub messages: String,
    /// The libraries, headers and embedded files that were read.
    pub dependencies: Vec<Dependency>,
    /// The linker's map, if the options ask for one.
    pub map: String,
    /// It is a WASI command that was lifted, and not a C program.
    pub is_lifted_command: bool,
}

/// All the messages of a compile that failed, ready for the terminal.
#[derive(Clone, Debug)]
pub struct Failure {
    pub messages: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages)
    }
}

impl std::error::Error for Failure {}

pub enum Error {
    /// The context's messages say what is wrong.
    Reported,
    Message(String),
}

impl<T: fmt::Display> From<T> for Error {
    fn from(error: T) -> Error {
        Error::Message(error.to_string())
    }
}

pub struct Context<'a> {
    pub options: &'a Options,
    pub host: &'a dyn Host,
    pub workers: Workers<'a>,
    pub observer: Observer<'a>,
    /// That of `--use-profile`, once it is read.
    pub profile: OnceLock<Profile>,
    output: Mutex<Output>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, host: &'a dyn Host, progress: Option<&'a Progress>) -> Context<'a> {
        Context {
            options,
            host,
            workers: Workers { host, limit: options.threads, progress },
            observer: Observer::new(host, &options.inspection, progress),
            profile: OnceLock::new(),
            output: Mutex::default(),
        }
    }

    pub fn record(&self, messages: &str, dependencies: impl IntoIterator<Item = Dependency>) {
        let mut output = lock(&self.output);
        output.messages += messages;
        output.dependencies.extend(dependencies);
    }

    /// Reads a file that an option names, and lists it among the dependencies.
    pub fn read_dependency(&self, path: &str, system: bool) -> Result<Vec<u8>, Error> {
        let bytes = self.host.read(path).map_err(|error| host::cannot_read(path, &error))?;
        self.record("", [Dependency { path: path.into(), system }]);
        Ok(bytes)
    }

    pub fn set_map(&self, map: String) {
        lock(&self.output).map = map;
    }

    pub fn set_lifted_command(&self, is_command: bool) {
        lock(&self.output).is_lifted_command = is_command;
    }

    /// Puts all that was recorded beside the result.
    pub fn finish(&self, result: Result<Vec<u8>, Error>) -> Result<Output, Failure> {
        result.map(|bytes| Output { bytes, ..self.take_output() }).map_err(|error| self.failure(error))
    }

    pub fn failure(&self, error: Error) -> Failure {
        let messages = self.take_output().messages;
        match error {
            Error::Reported => Failure { messages },
            Error::Message(text) => {
                Failure { messages: messages + &error_lines(&text, self.options.c.diagnostics.color) }
            }
        }
    }

    fn take_output(&self) -> Output {
        let mut output = std::mem::take(&mut *lock(&self.output));
        output.messages += &self.observer.report();
        output
    }
}
