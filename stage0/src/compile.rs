//! The one routine: inputs and options in, the bytes of one output out.

use std::fmt;
use std::sync::Mutex;

use c_front::preprocess::Dependency;

use crate::inputs::{self, Loaded};
use crate::messages::error_lines;
use crate::observe::Observer;
use crate::options::{Backend, Emit, Language, Libc, Options};
use crate::parallel::{Workers, lock};
use crate::progress::Progress;
use crate::{Host, host, system};

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// Warnings, and what `--time` and `--dump-after` print.
    pub messages: String,
    /// The libraries, headers and embedded files that were read.
    pub dependencies: Vec<Dependency>,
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

/// Compiles `options.inputs` to one output, and writes nothing.
pub fn compile(options: &Options, host: &dyn Host) -> Result<Output, Failure> {
    let options = &*system::complete(options, host);
    let progress = options.progress.then(Progress::default);
    let session = Session {
        options,
        host,
        workers: Workers { host, limit: options.threads, progress: progress.as_ref() },
        observer: Observer::new(host, &options.inspection, progress.as_ref()),
        output: Mutex::default(),
    };
    let mut result = Ok(Vec::new());
    let mut work = || host.on_large_stack(&mut || result = session.run());
    match &progress {
        Some(progress) => progress.show_during(host, &mut work),
        None => work(),
    }
    let mut output = std::mem::take(&mut *lock(&session.output));
    output.messages += &session.observer.report();
    match result {
        Ok(bytes) => Ok(Output { bytes, ..output }),
        Err(Error::Reported) => Err(Failure { messages: output.messages }),
        Err(Error::Message(text)) => {
            Err(Failure { messages: output.messages + &error_lines(&text, options.c.diagnostics.color) })
        }
    }
}

pub(crate) enum Error {
    /// The session's messages say what is wrong.
    Reported,
    Message(String),
}

impl<T: fmt::Display> From<T> for Error {
    fn from(error: T) -> Error {
        Error::Message(error.to_string())
    }
}

/// One call of [`compile`].
pub(crate) struct Session<'a> {
    pub options: &'a Options,
    pub host: &'a dyn Host,
    pub workers: Workers<'a>,
    pub observer: Observer<'a>,
    output: Mutex<Output>,
}

impl Session<'_> {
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

    pub fn set_lifted_command(&self, is_command: bool) {
        lock(&self.output).is_lifted_command = is_command;
    }

    pub fn position_independent(&self) -> bool {
        let options = self.options;
        options.position_independent
            || matches!(options.emit, Emit::Object | Emit::Archive)
            || options.linking.libc == Libc::System
            || options.target.system() == ir::System::Macos
    }

    /// Only ELF files carry debug information.
    pub fn describes_source(&self) -> bool {
        let is_dropped = self.options.strip && self.options.emit != Emit::Object;
        self.options.debug && self.options.target.system() == ir::System::Linux && !is_dropped
    }

    fn run(&self) -> Result<Vec<u8>, Error> {
        if self.options.inspection.verbose {
            self.record(&system::describe(self.options), []);
        }
        let files = self.observer.time("read", || self.load())?;
        let options = self.options;
        match options.emit {
            _ if self.needs_wasm_output(&files) => self.wasm_output(files),
            _ if options.backend == Backend::Llvm && options.links() => self.program_through_llvm(files),
            emit if emit.is_linked() && options.linking.libc == Libc::System => self.dynamic(files),
            Emit::Executable => self.executable(files),
            Emit::Archive => self.archive(self.with_wasm_objects(files)?),
            Emit::C => self.c_output(files),
            _ => self.unit(files),
        }
    }

    fn load(&self) -> Result<Vec<Loaded>, Error> {
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        for input in &self.options.inputs {
            match inputs::load_all(input, self.options, self.host) {
                Ok(loaded) => {
                    let found = loaded
                        .iter()
                        .filter(|file| file.language == Language::Linkable && file.name != input.path);
                    self.record("", found.map(|file| Dependency { path: file.name.clone(), system: true }));
                    files.extend(loaded);
                }
                Err(problem) => problems.push(problem),
            }
        }
        if problems.is_empty() { Ok(files) } else { Err(problems.join("\n").into()) }
    }
}
