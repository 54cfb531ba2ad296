//! Compiles a script's modules through the one routine.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bootlift::host::Native;
use bootlift::options::Inspection;
use bootlift::{Emit, Input, Options};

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
    pub fn new(setting: Setting) -> Result<Compiler, String> {
        let mut compiler = Compiler { setting, harness: Vec::new() };
        compiler.harness = compiler.compile(vec![Input::memory("harness.c", HARNESS)], Emit::Object)?;
        Ok(compiler)
    }

    /// `imports` is C that defines the module's imports.
    pub fn executable(&self, module: &[u8], imports: &str) -> Result<Vec<u8>, Refusal> {
        let mut inputs =
            vec![Input::memory("module.wasm", module), Input::memory("harness.o", &self.harness[..])];
        if !imports.is_empty() {
            inputs.push(Input::memory("imports.c", format!("{}{imports}", crate::imports::PRELUDE)));
        }
        self.compile(inputs, Emit::Executable)
    }

    /// Takes a module, binary or text, as far as it can go alone.
    pub fn check(&self, module: &[u8]) -> Result<(), Refusal> {
        self.compile(vec![Input::memory("module.wasm", module)], Emit::Assembly).map(drop)
    }

    fn compile(&self, inputs: Vec<Input>, emit: Emit) -> Result<Vec<u8>, Refusal> {
        let Setting { target, level, position_independent, bounds_checks, cpu, .. } = self.setting;
        let inspection = Inspection { verify: true, ..Inspection::default() };
        let threads = Some(1);
        let options = Options {
            inputs,
            emit,
            target,
            level,
            position_independent,
            bounds_checks,
            cpu,
            threads,
            inspection,
            ..Options::default()
        };
        let result = catch_unwind(AssertUnwindSafe(|| bootlift::compile(&options, &Native)));
        match result.map_err(|_| Refusal::Panic)? {
            Ok(output) => Ok(output.bytes),
            Err(failure) => Err(Refusal::Error(failure.messages)),
        }
    }
}
