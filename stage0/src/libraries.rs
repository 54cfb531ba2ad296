//! Archives and shared libraries, and the linking of whatever uses the system's libc.

use elf::{DynamicOptions, SharedLibraries, VersionScript};
use ir::{Builder, Data, Decls, Hook, Linkage, Module, Param, Pointer, Signature, SymbolKind, Target};
use link::Loading;

use crate::compile::{Error, Session};
use crate::generate;
use crate::inputs::Loaded;
use crate::linking::{GENERATED, Linker};
use crate::options::{Backend, Emit, Language, file_name, stem};

impl Session<'_> {
    /// An archive with an object for each C file, and with the objects among the inputs.
    pub fn archive(&self, files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let is_wasm = self.options.target == ir::Target::Wasm32Wasi;
        let object = |file| if is_wasm { self.wasm_object(vec![file]) } else { self.c_unit(file) };
        let member = |file: Loaded| match file.language {
            Language::C | Language::PreprocessedC => Ok((format!("{}.o", stem(&file.name)), object(file)?)),
            Language::Linkable if !elf::is_archive(&file.bytes) => {
                Ok((file_name(&file.name).into(), file.bytes))
            }
            _ => Err(Error::from(format!("{}: an archive is made of C files and objects", file.name))),
        };
        let members = files.into_iter().map(member).collect::<Result<Vec<_>, _>>()?;
        if is_wasm {
            return Ok(elf::write_archive_of(&members, backend_wasm::Object::read)?);
        }
        Ok(elf::write_archive(&members)?)
    }

    /// An executable or a shared library that uses the system's libc. Its C files are optimized as one program,
    /// but LLVM gets them one by one.
    pub fn dynamic(&self, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let holds_wasm = self.options.emit == Emit::SharedLibrary
            && files.iter().any(|file| file.language == Language::Wasm);
        if holds_wasm {
            files = self.with_wasm_objects(files)?;
        } else if let Some(file) = self.take_wasm(&mut files)? {
            return Err(format!(
                "{}: to link a module with the system's libc, first make it an object with -c",
                file.name
            )
            .into());
        }
        let is_source = |file: &Loaded| file.language != Language::Linkable;
        if self.options.backend == Backend::Llvm {
            for file in files.iter_mut().filter(|file| is_source(file)) {
                let source =
                    Loaded { name: file.name.clone(), bytes: std::mem::take(&mut file.bytes), ..*file };
                (file.bytes, file.language) = (self.c_unit(source)?, Language::Linkable);
            }
        }
        let modules = self.compile_c(files.extract_if(.., |file| is_source(file)).collect())?;
        // A module's signal handlers must not outlive their code.
        self.link_dynamically(modules, &files, holds_wasm)
    }

    /// Links modules and the files of [`Language::Linkable`] for the system's loader.
    fn link_dynamically(
        &self,
        mut modules: Vec<Module>,
        linkables: &[Loaded],
        stays_loaded: bool,
    ) -> Result<Vec<u8>, Error> {
        let (options, linking) = (self.options, &self.options.linking);
        let (mut linker, libraries) = read_linkables(self.linker(), linkables, options.target)?;
        let loading = match options.emit {
            Emit::SharedLibrary => Loading::Library,
            _ if linking.fixed_address => Loading::Fixed,
            _ => Loading::Anywhere,
        };
        if !options.no_runtime && !linking.no_start_files {
            modules.push(handle(
                options.target,
                loading == Loading::Library && libraries.defines(b"__cxa_finalize"),
            ));
        }
        let dynamic = DynamicOptions {
            target: options.target,
            loading,
            symbols: !options.strip,
            libraries: &libraries,
            versions: &self.version_script()?,
            interpreter: linking.interpreter.as_deref(),
            soname: linking.soname.as_deref(),
            run_paths: &linking.run_paths,
            inherits_run_paths: linking.inherits_run_paths,
            exports_all: linking.exports_all,
            symbolic: linking.symbolic,
            no_undefined: linking.no_undefined,
            stays_loaded: stays_loaded || linking.stays_loaded,
            flags: &linking.flags,
        };
        let mut program =
            self.observer.time("merge", || linker.dynamic_program(modules, &dynamic, !options.no_runtime))?;
        let facts = self.optimize_module(&mut program)?;
        let code = self.generate(&mut program, &facts, generate::machine_code)?;
        Ok(self.observer.time("link", || elf::write_dynamic(linker.objects(&program, &code), &dynamic))?)
    }

    fn version_script(&self) -> Result<VersionScript, Error> {
        let mut script = VersionScript::default();
        for path in &self.options.linking.version_scripts {
            script.read(path, &String::from_utf8_lossy(&self.read_dependency(path, true)?))?;
        }
        Ok(script)
    }
}

/// The objects and archives, and the shared libraries.
fn read_linkables<'a>(
    mut linker: Linker<'a>,
    files: &'a [Loaded],
    target: Target,
) -> Result<(Linker<'a>, SharedLibraries<'a>), Error> {
    let mut libraries = SharedLibraries::default();
    for file in files {
        if elf::is_shared_library(&file.bytes) {
            let known_as = if file.is_searched { file_name(&file.name) } else { &file.name };
            libraries.add(&file.name, &file.bytes, known_as, file.mode.as_needed, target)?;
        } else {
            let mut input = elf::read(file.name.clone(), &file.bytes)?;
            if let link::Input::Archive(archive) = &mut input {
                // Whichever comes first supplies a name.
                archive.index.retain(|(name, _)| !libraries.defines(name));
            }
            linker.add_input(input, file.mode.whole_archive)?;
        }
    }
    Ok((linker, libraries))
}

/// What gcc's `crtbegin.o` would give: the handle under which `atexit` files this image's functions, and for a
/// library a destructor that runs them before it is unloaded.
fn handle(target: Target, finalizes: bool) -> Module {
    let mut module = Module { name: GENERATED.into(), decls: Decls::new(target), ..Module::default() };
    let decls = &mut module.decls;
    let sym = decls.declare("__dso_handle", SymbolKind::Data, Linkage::Weak);
    decls[sym].hidden = true;
    let pointers = vec![Pointer { offset: 0, sym, addend: 0 }];
    module.data.push(Data { sym, size: 8, align: 8, bytes: vec![0; 8], pointers, ..Data::default() });
    if finalizes {
        let destructor = decls.declare("finalize", SymbolKind::Func, Linkage::Internal);
        let finalize = decls.declare("__cxa_finalize", SymbolKind::Func, Linkage::Import);
        let plain = decls.intern_sig(&Signature::default());
        let sig = decls
            .intern_sig(&Signature { params: vec![Param::Value(target.pointer())], ..Signature::default() });
        let mut builder = Builder::default();
        builder.start(decls, destructor, plain);
        let (callee, handle) = (builder.sym_addr(finalize), builder.sym_addr(sym));
        builder.call(decls, sig, callee, &[handle]);
        builder.ret(&[]);
        builder.finish();
        module.funcs.push(builder.func);
        module.destructors.push(Hook { sym: destructor, priority: u16::MAX - 1 });
    }
    module
}
