//! `--emit=c`: the whole program as one file of C.
//!
//! The libc is the host's. A lifted module's runtime comes as source text, and only the routines that C's own
//! operators need come from the runtime's IR.

use std::sync::LazyLock;

use backend_c::{Function, Library, Printer};
use ir::merge::Program;
use ir::{Arch, Func, Linkage, Module};
use opt::Facts;
use wasm_lift::{Role, Wasm};

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::linking;
use crate::options::Language;

const MAIN: &str = "main";
const FILES: &str = "__wasi_files";
const GRANTS: &str = "__wasi_grants";

static LIBRARY: LazyLock<Library> = LazyLock::new(Library::default);

impl Session<'_> {
    pub fn c_output(&self, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        if let Some(file) = files.iter().find(|file| file.language == Language::Linkable) {
            return Err(format!("{}: an object or an archive cannot be written as C", file.name).into());
        }
        if self.options.target.arch() == Arch::Wasm32 {
            return Err(format!("C cannot be written for {}", self.options.target).into());
        }
        let wasm = self.take_wasm(&mut files)?;
        let has_c = !files.is_empty();
        let modules = self.compile_c(files)?;
        let Some(file) = wasm else {
            return self.print_c(&self.c_program(modules, &[])?, None, has_c);
        };
        self.check_imports(&file, &modules)?;
        let role = if has_c { Role::Embedded } else { Role::Command };
        self.with_wasm(&file, role, |mut lifted, wasm| {
            let glue = self.glue(role, wasm)?;
            let imports = lifted.decls.symbols.iter().filter(|symbol| symbol.linkage == Linkage::Import);
            let imports: Vec<_> = imports.map(|symbol| symbol.name.as_str()).collect();
            let rest = self.c_program([&modules[..], &[glue]].concat(), &imports)?;
            self.optimize_functions(&mut lifted, &Facts::default())?;
            // The first module keeps its numbering, which the bodies that are still to be lifted rely on.
            let mut program = Program::new(lifted);
            program.add(rest);
            self.print_c(&finished(program)?, Some(wasm), has_c)
        })
    }

    /// Joins and optimizes the modules. Beside `main`, what is `wanted` of them stays visible.
    fn c_program(&self, modules: Vec<Module>, wanted: &[&str]) -> Result<Module, Error> {
        if modules.is_empty() {
            return Err("no input files".into());
        }
        let mut program = linking::join(self.options.target, modules);
        if program.find("free").is_some_and(|sym| program.symbols()[sym.index()].linkage.is_defined()) {
            return Err("`free`: a replacement for the libc's allocator cannot be written as C".into());
        }
        let visible: rustc_hash::FxHashSet<_> = wanted.iter().copied().chain([MAIN, GRANTS, FILES]).collect();
        let roots =
            wanted.iter().chain(&[MAIN, GRANTS, FILES]).filter_map(|name| program.find(name)).collect();
        let is_supplied = |name: &str| !name.starts_with("__") || LIBRARY.defines(name);
        program.keep_reachable(roots, Some(runtime::provider(self.options.target, &is_supplied).yielding()));
        program.internalize(|name| visible.contains(name));
        let mut module = finished(program)?;
        let facts = self.optimize_module(&mut module)?;
        self.optimize_functions(&mut module, &facts)?;
        Ok(module)
    }

    fn optimize_functions(&self, module: &mut Module, facts: &Facts) -> Result<(), Error> {
        module.funcs = self.generate(module, facts, |_, _, _, func| Ok(std::mem::take(func)))?;
        Ok(())
    }

    fn print_c(&self, module: &Module, wasm: Option<&Wasm>, has_c: bool) -> Result<Vec<u8>, Error> {
        if let Some((_, name)) = module.sections.first() {
            return Err(format!("a definition in the section '{name}' cannot be written as C").into());
        }
        let options = backend_c::Options { has_c, has_wasm: wasm.is_some() };
        let printer = Printer::new(module, &LIBRARY, options);
        let print = |func: &Func| -> Function { self.observer.time("print C", || printer.function(func)) };
        let mut functions = match wasm {
            Some(wasm) => self.lift_bodies(&module.decls, wasm, true, |_, func| Ok(print(func)))?,
            None => Vec::new(),
        };
        functions.extend(self.workers.map(
            &module.funcs,
            |func| func.insts.len(),
            || (),
            |(), func| print(func),
        ));
        Ok(self.observer.time("join C", || printer.file(&functions))?.into_bytes())
    }
}

fn finished(program: Program) -> Result<Module, Error> {
    Ok(program.finish().map_err(|problems| problems.join("\n"))?.0)
}
