//! The outputs for `wasm32-wasip1`: a WASI command or an object from C, and a module in its other form.

use backend_wasm::{Backend, Code, LinkOptions, Object};
use ir::Module;
use ir::merge::Origins;
use link::Input;

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::linking::Linker;
use crate::options::{self, Emit, Language};

impl Session<'_> {
    /// Whether the output is wasm, or would have to be made from it.
    pub fn needs_wasm_output(&self, files: &[Loaded]) -> bool {
        let is_front_end_only =
            matches!(self.options.emit, Emit::Preprocessed { .. } | Emit::Macros | Emit::Nothing | Emit::Ir);
        self.options.target == ir::Target::Wasm32Wasi
            && (!is_front_end_only || files.iter().any(|file| file.language == Language::Wasm))
    }

    pub fn wasm_output(&self, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let Session { options, .. } = self;
        let is_supported = matches!(
            options.emit,
            Emit::Executable | Emit::Wat | Emit::Object | Emit::Assembly | Emit::Archive
        );
        if !is_supported || options.backend == options::Backend::Llvm {
            return Err(format!(
                "{} has only the outputs wasm, wat, obj, asm, ir and archives",
                options.target
            )
            .into());
        }
        let binary = match self.take_wasm(&mut files)? {
            Some(module) if files.is_empty() && options.links() && !options.grants.any() => {
                wasm_lift::Source::new(&module.name, &module.bytes)?.validated()?.into_owned()
            }
            Some(Loaded { name, .. }) => {
                return Err(format!(
                    "{name}: for {}, a module can only be converted between .wasm and .wat, by itself",
                    options.target
                )
                .into());
            }
            None if options.emit == Emit::Archive => self.archive(files)?,
            None if options.links() => self.wasm_command(files)?,
            None => self.wasm_object(files)?,
        };
        match options.emit {
            Emit::Wat | Emit::Assembly => Ok(backend_wasm::text(&binary)?.into_bytes()),
            _ => Ok(binary),
        }
    }

    pub fn wasm_object(&self, files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        if files.len() != 1 || files[0].language == Language::Linkable {
            return Err("this kind of output is made from one C input".into());
        }
        let mut module = self.compile_c(files)?.remove(0);
        let code = self.wasm_code(&mut module)?;
        let write = || Object::from_module(&module, &code, &Origins::default())?.write();
        Ok(self.observer.time("write object", write)?)
    }

    fn wasm_command(&self, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let linkables: Vec<_> = files.extract_if(.., |file| file.language == Language::Linkable).collect();
        let (modules, mut linker) = (self.compile_c(files)?, Linker::default());
        let mut program = self.observer.time("merge", || {
            linkables.iter().try_for_each(|file| linker.add_input(read(file)?, file.mode.whole_archive))?;
            linker.whole_program(self.options.target, modules, !self.options.no_runtime)
        })?;
        let code = self.wasm_code(&mut program)?;
        let (stored, origins) = linker.into_parts();
        let options = LinkOptions {
            stack_size: self.options.wasm.stack_size.unwrap_or(backend_wasm::DEFAULT_STACK_SIZE),
            names: !self.options.strip,
        };
        Ok(self.observer.time("link", || {
            let own = Object::from_module(&program, &code, &origins)?;
            backend_wasm::link([own].into_iter().chain(stored).collect(), options)
        })?)
    }

    fn wasm_code(&self, module: &mut Module) -> Result<Vec<Code>, Error> {
        backend_wasm::match_variadic_calls(module);
        let facts = self.optimize_module(module)?;
        let (funcs, decls) = (std::mem::take(&mut module.funcs), &module.decls);
        let run = |(worker, backend): &mut (_, Backend), mut func: ir::Func| {
            self.optimize(worker, decls, &facts, &mut func)?;
            Ok(self
                .observer
                .time("wasm", || backend.compile(decls, &mut func, self.options.wasm.exceptions))?)
        };
        let start = || (self.worker(), Backend::default());
        self.workers.map(funcs, |func| func.insts.len(), start, run).into_iter().collect()
    }
}

fn read(file: &Loaded) -> Result<Input<'_, Object<'_>>, link::Error> {
    if !elf::is_archive(&file.bytes) {
        return Object::read(file.name.clone(), &file.bytes).map(Input::Object);
    }
    // GNU ar does not know wasm objects, and writes no index of them.
    elf::read_archive(&file.name, &file.bytes, Object::read)?.indexed(|_| true).map(Input::Archive)
}
