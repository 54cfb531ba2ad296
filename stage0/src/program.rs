//! A static executable from the native back end, and the sorting of a program's inputs that other outputs share.

use ir::Module;
use ir::merge::Origins;
use wasm_lift::Role;

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::linking::Linker;
use crate::options::Language;
use crate::{generate, imports};

/// A program's inputs by kind.
pub struct Parts {
    /// A module alone is a WASI command. Beside other inputs it is embedded, and they supply `main` and its imports.
    pub wasm: Option<(Loaded, Role)>,
    pub linkables: Vec<Loaded>,
    /// The C files, compiled.
    pub modules: Vec<Module>,
}

impl Session<'_> {
    /// All C files and the runtime are optimized as one program.
    pub fn executable(&self, files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let Parts { wasm, linkables, mut modules } = self.parts(files)?;
        let mut lifted = wasm.map(|(file, role)| self.lift(&file, role)).transpose()?;
        let (mut linker, origins) = (self.linker(), Origins::default());
        if let Some(lifted) = &mut lifted {
            modules.push(std::mem::take(&mut lifted.glue));
            linker.add_lifted(&lifted.module, &lifted.code, &origins);
        }
        self.observer.time("merge", || linkables.iter().try_for_each(|file| linker.add_file(file)))?;
        self.link_statically(linker, modules)
    }

    pub fn linker<'a>(&self) -> Linker<'a> {
        Linker::new(self.options.cpu)
    }

    /// Compiles the modules with the runtime, and links them to what `linker` holds.
    pub fn link_statically(&self, mut linker: Linker, modules: Vec<Module>) -> Result<Vec<u8>, Error> {
        let options = self.options;
        let merge = || linker.whole_program(options.target, modules, !options.no_runtime);
        let mut program = self.observer.time("merge", merge)?;
        let facts = self.optimize_module(&mut program)?;
        let code = self.generate(&mut program, &facts, generate::machine_code)?;
        Ok(self.observer.time("link", || linker.executable(&program, &code, options))?)
    }

    pub fn parts(&self, mut files: Vec<Loaded>) -> Result<Parts, Error> {
        let role = if files.len() == 1 { Role::Command } else { Role::Embedded };
        let wasm = self.take_wasm(&mut files)?.map(|file| (file, role));
        self.set_lifted_command(matches!(wasm, Some((_, Role::Command))));
        let linkables = files.extract_if(.., |file| file.language == Language::Linkable).collect();
        let modules = self.compile_c(files)?;
        wasm.iter().try_for_each(|(file, _)| self.check_imports(file, &modules))?;
        Ok(Parts { wasm, linkables, modules })
    }

    pub fn check_imports(&self, wasm: &Loaded, modules: &[Module]) -> Result<(), Error> {
        if modules.is_empty() {
            return Ok(());
        }
        Ok(imports::check(&self.with_wasm(wasm, Role::Embedded, |_, wasm| Ok(wasm.interface()))?, modules)?)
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
}
