//! The one routine: inputs and options in, the bytes of one output out.

use std::fmt;
use std::sync::Mutex;

use c_front::preprocess::Dependency;
use ir::merge::Origins;
use wasm_lift::Role;

use crate::inputs::{self, Loaded};
use crate::linking::{self, Linker};
use crate::observe::Observer;
use crate::options::{Backend, Emit, Language, Libc, Options};
use crate::parallel::{Workers, lock};
use crate::progress::Progress;
use crate::{Host, generate, system};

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

/// Labels each line that is not indented as an error. Names from the input cannot steer the terminal.
pub(crate) fn error_lines(text: &str, color: bool) -> String {
    let label = if color { "\x1b[1;91merror\x1b[0m: " } else { "error: " };
    let line = |line: &str| {
        format!(
            "{}{}\n",
            if line.starts_with(' ') { "" } else { label },
            line.replace(char::is_control, "\u{fffd}")
        )
    };
    text.lines().map(line).collect()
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
        if self.needs_wasm_output(&files) {
            return self.wasm_output(files);
        }
        let uses_llvm = self.options.backend == Backend::Llvm;
        match self.options.emit {
            _ if uses_llvm && self.options.links() => return self.program_through_llvm(files),
            emit if emit.is_linked() && self.options.linking.libc == Libc::System => {
                return self.dynamic(files);
            }
            Emit::Executable => return self.executable(files),
            Emit::Archive => return self.archive(self.with_wasm_objects(files)?),
            Emit::C => return self.c_output(files),
            _ => {}
        }
        let [file] =
            <[Loaded; 1]>::try_from(files).map_err(|_| "this kind of output is made from one input")?;
        match (file.language, self.options.emit) {
            (Language::Wasm | Language::C | Language::PreprocessedC, Emit::Llvm { .. }) => {
                self.unit_through_llvm(file)
            }
            (Language::Wasm, Emit::Assembly)
            | (Language::C | Language::PreprocessedC, Emit::Assembly | Emit::Object)
                if uses_llvm =>
            {
                self.unit_through_llvm(file)
            }
            (Language::Wasm, Emit::Assembly | Emit::Ir | Emit::WasmStack | Emit::WasmSsa) => {
                Ok(self.print_wasm(&file)?.into_bytes())
            }
            (Language::Wasm, Emit::Object) => self.lifted_object(&file),
            (Language::Wasm, Emit::Header) => self.wasm_header(&file),
            (_, Emit::WasmStack | Emit::WasmSsa | Emit::Header) => {
                Err(format!("{}: this output needs a wasm input", file.name).into())
            }
            (Language::C | Language::PreprocessedC, Emit::Preprocessed { .. } | Emit::Macros) => {
                self.preprocess(file)
            }
            (Language::C | Language::PreprocessedC, _) => self.translation_unit(file),
            _ => Err(format!("{}: this output needs a C input", file.name).into()),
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

    /// One C file on its own, without the runtime.
    pub fn translation_unit(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        let mut module = self.compile_c(vec![file])?.remove(0);
        if self.options.emit == Emit::Nothing {
            return Ok(Vec::new());
        }
        if !self.options.runtime_parts.is_empty() {
            module = linking::with_runtime(module, &self.options.runtime_parts)?;
        }
        let facts = self.optimize_module(&mut module)?;
        match self.options.emit {
            Emit::Ir => {
                let funcs = self.generate(&mut module, &facts, generate::ir_text)?;
                Ok((ir::text::print_module(&module) + &funcs.concat()).into_bytes())
            }
            Emit::Assembly => {
                Ok(self.generate(&mut module, &facts, generate::assembly)?.join("\n").into_bytes())
            }
            _ => {
                let code = self.generate(&mut module, &facts, generate::machine_code)?;
                Ok(self
                    .observer
                    .time("write object", || linking::relocatable(&module, &code, self.options))?)
            }
        }
    }

    /// Takes a program's wasm module from among its inputs.
    pub fn take_wasm(&self, files: &mut Vec<Loaded>) -> Result<Option<Loaded>, Error> {
        let mut modules = files.extract_if(.., |file| file.language == Language::Wasm);
        match (modules.next(), modules.next()) {
            (None, _) if self.options.grants.any() => {
                Err("--sandbox, --dir, --embed and --env apply only to a wasm input".into())
            }
            (_, Some(second)) => {
                Err(format!("{}: a program can hold only one wasm module", second.name).into())
            }
            (first, None) => Ok(first),
        }
    }

    /// All C files and the runtime are optimized as one program. A wasm module alone is a WASI command;
    /// beside other inputs it is embedded, and they supply `main` and its imports.
    fn executable(&self, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let role = if files.len() == 1 { Role::Command } else { Role::Embedded };
        let wasm = self.take_wasm(&mut files)?;
        let linkables: Vec<_> = files.extract_if(.., |file| file.language == Language::Linkable).collect();
        let mut modules = self.compile_c(files)?;
        self.set_lifted_command(wasm.is_some() && role == Role::Command);
        let mut lifted = wasm.map(|file| self.lift(&file, role)).transpose()?;

        let (mut linker, origins) = (Linker::default(), Origins::default());
        if let Some(lifted) = &mut lifted {
            modules.push(std::mem::take(&mut lifted.glue));
            linker.add_lifted(&lifted.module, &lifted.code, &origins);
        }
        let mut program = self.observer.time("merge", || {
            linkables.iter().try_for_each(|file| linker.add_file(file))?;
            linker.whole_program(self.options.target, modules, !self.options.no_runtime)
        })?;
        let facts = self.optimize_module(&mut program)?;
        let code = self.generate(&mut program, &facts, generate::machine_code)?;
        Ok(self.observer.time("link", || linker.executable(&program, &code, self.options))?)
    }
}
