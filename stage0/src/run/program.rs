//! The input that is to run, which is read at most once, and the ways in which running it can come to nothing.

use crate::driver::Failure;
use crate::driver::load::{self, Loaded};
use crate::host::Host;
use crate::options::{Input, Language, Options};

pub enum Ending {
    /// Nothing has run, and for this reason it cannot be compiled on demand.
    Declined(String),
    Failed(Failure),
    Error(String),
}

pub struct Program {
    /// Their inputs are the libraries.
    options: Options,
    input: Input,
    file: Option<Loaded>,
}

impl Program {
    /// The last of the inputs.
    pub fn of(options: &Options) -> Option<Program> {
        let mut options = options.clone();
        Some(Program { input: options.inputs.pop()?, options, file: None })
    }

    #[cfg(target_os = "linux")]
    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn read(&mut self, host: &dyn Host) -> Result<&Loaded, String> {
        if self.file.is_none() {
            self.file = load::read(&self.input, &self.options, host)?;
        }
        Ok(self.file.as_ref().ok_or("no input files")?)
    }

    /// The language decides whether there is a sandbox.
    pub fn options_for(&self, language: Language) -> Options {
        let mut options = self.options.clone();
        if language == Language::Wasm {
            options.grants.sandbox.get_or_insert(true);
        }
        options
    }

    /// The options that compile all of it.
    pub fn into_options(mut self, host: &dyn Host) -> Result<Options, String> {
        let language = self.read(host)?.language;
        let mut options = self.options_for(language);
        let input = |file: Loaded| Input { language: Some(language), ..Input::memory(file.name, file.bytes) };
        options.inputs.extend(self.file.map(input));
        Ok(options)
    }
}
