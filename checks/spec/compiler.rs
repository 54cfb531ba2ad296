//! Compiles a script's modules through the one routine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::{fs, io};

use bootlift::host::Native;
use bootlift::options::{Backend, Cpu, Inspection};
use bootlift::{Emit, Input, Options};

use crate::process::Process;
use crate::settings::Setting;

const HARNESS: &str = include_str!("harness.c");

pub enum Refusal {
    /// The compiler's messages.
    Error(String),
    Panic,
}

impl From<Refusal> for String {
    fn from(refusal: Refusal) -> String {
        match refusal {
            Refusal::Error(messages) => messages,
            Refusal::Panic => "the compiler panicked".to_owned(),
        }
    }
}

pub struct Compiler {
    pub setting: Setting,
    harness: Vec<u8>,
}

impl Compiler {
    /// Compiling the runtime takes many times as long as a script's module does, so it goes into the harness.
    pub fn new(setting: Setting) -> Result<Compiler, String> {
        let mut compiler = Compiler { setting, harness: Vec::new() };
        // It is a link with the runtime that would take out the check for `x86-64-v2`.
        let check = if setting.cpu == Cpu::V1 { "void __check_processor(void) {}\n" } else { "" };
        let options =
            compiler.options(vec![Input::memory("harness.c", format!("{HARNESS}{check}"))], Emit::Object);
        compiler.harness = compile(&Options { runtime_parts: runtime_parts(setting), ..options })?;
        Ok(compiler)
    }

    /// `imports` is C that defines the module's imports.
    pub fn start(&self, module: &[u8], imports: &str) -> Result<Process, String> {
        let process = if self.setting.on_demand {
            let imports = compile(&self.options(vec![source_of(imports)], Emit::Object))?;
            Process::run(module, &[&self.harness, &imports], &self.setting)
        } else {
            Process::start(&self.executable(module, imports)?, &self.setting)
        };
        process.map_err(|error| error.to_string())
    }

    fn executable(&self, module: &[u8], imports: &str) -> Result<Vec<u8>, Refusal> {
        let mut inputs =
            vec![Input::memory("module.wasm", module), Input::memory("harness.o", &self.harness[..])];
        if !imports.is_empty() {
            inputs.push(source_of(imports));
        }
        if self.setting.c_compiler.is_empty() {
            return compile(&Options { no_runtime: true, ..self.options(inputs, Emit::Executable) });
        }
        inputs[1] = Input::memory("harness.c", HARNESS);
        build_c(self.setting.c_compiler, &compile(&self.options(inputs, Emit::C))?)
            .map_err(|error| Refusal::Error(error.to_string()))
    }

    /// Takes a module, binary or text, as far as it can go alone.
    pub fn check(&self, module: &[u8]) -> Result<(), Refusal> {
        compile(&self.options(vec![Input::memory("module.wasm", module)], Emit::Assembly)).map(drop)
    }

    fn options(&self, inputs: Vec<Input>, emit: Emit) -> Options {
        let Setting { target, level, position_independent, bounds_checks, cpu, .. } = self.setting;
        let inspection = Inspection { verify: true, ..Inspection::default() };
        let threads = Some(1);
        Options {
            inputs,
            emit,
            target,
            level,
            position_independent,
            bounds_checks,
            backend: if emit == Emit::Executable { self.setting.backend } else { Backend::Native },
            cpu,
            threads,
            inspection,
            ..Options::default()
        }
    }
}

fn source_of(imports: &str) -> Input {
    Input::memory("imports.c", format!("{}{imports}", crate::imports::PRELUDE))
}

fn compile(options: &Options) -> Result<Vec<u8>, Refusal> {
    let result = catch_unwind(AssertUnwindSafe(|| bootlift::compile(options, &Native)));
    match result.map_err(|_| Refusal::Panic)? {
        Ok(output) => Ok(output.bytes),
        Err(failure) => Err(Refusal::Error(failure.messages)),
    }
}

/// The entry point, and all that a module with a memory and a tag may ask of the runtime.
fn runtime_parts(setting: Setting) -> Vec<String> {
    let source = wasm_lift::Source::new("parts", b"(memory 1) (tag)").expect("it is valid");
    let options =
        wasm_lift::Options { target: setting.target, role: wasm_lift::Role::Embedded, ..Default::default() };
    let symbols = wasm_lift::declare(&source, &options).expect("it is valid").0.decls.symbols;
    let imports = symbols.into_iter().filter(|symbol| symbol.linkage == ir::Linkage::Import);
    let for_llvm = (setting.backend == Backend::Llvm).then(|| "__wasm_find_llvm_handler".into());
    let for_run = setting.on_demand.then(|| "__wasm_late_function_at".into());
    imports.map(|symbol| symbol.name).chain(["_start".to_owned()]).chain(for_llvm).chain(for_run).collect()
}

fn build_c(compiler: &[&str], text: &[u8]) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("module.c"), text)?;
    let mut command = Command::new(compiler[0]);
    command.args(&compiler[1..]).args(["module.c", "-lm", "-o", "module"]).current_dir(&folder);
    let output = command.output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    fs::read(folder.path().join("module"))
}
