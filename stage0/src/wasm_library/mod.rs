//! A wasm module as a library for C: one object, and the header that describes it.
//!
//! The object holds the lifted module, generated C that implements the header, and its own copy of the wasm
//! and WASI runtimes. Only the header's names are visible, so a program may have any number of such
//! libraries. It leaves the libc to its host, and uses only what glibc and the bundled one lay out alike.

mod header;
mod names;
mod wrappers;

use std::collections::{BTreeMap, BTreeSet};

use c_front::preprocess::{self, Preprocessor};
use ir::merge::Origins;
use ir::{Linkage, Module, System};
use link::{Binding, Object, Symbol, SymbolKind};
use wasm_lift::{Interface, Role};

pub use names::check_prefix;

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::options::{Backend, Language, stem};
use crate::{c, generate, linking, processor};

/// A reactor's function that must run before any other.
const INITIALIZE: &str = "_initialize";

/// What the header and its implementation are written from.
struct Library {
    prefix: String,
    interface: Interface,
}

/// Whether the runtime leaves a name to the host's libc.
fn is_hosts(name: &str) -> bool {
    name == "__errno_location" || !name.starts_with("__") && !name.starts_with("bootlift_")
}

/// Joins the modules and the runtime. What stays visible is what `lifted` imports, and the names with this
/// `start`.
fn with_runtime(modules: Vec<Module>, lifted: &Module, start: &str) -> Result<Module, Error> {
    let target = lifted.decls.target;
    let mut program = linking::join(target, modules);
    let imports = lifted.decls.symbols.iter().filter(|symbol| symbol.linkage == Linkage::Import);
    let public =
        program.symbols().iter().filter(|it| it.linkage == Linkage::Export && it.name.starts_with(start));
    let names: BTreeSet<String> = imports.chain(public).map(|symbol| symbol.name.clone()).collect();
    let roots = names.iter().map(|name| program.require(name)).collect();
    let mut provider = runtime::provider(target, &|_| false);
    provider.withholds = is_hosts;
    program.keep_reachable(roots, Some(provider));
    program.internalize(|name| names.contains(name));
    Ok(program.finish().map_err(|problems| problems.join("\n"))?.0)
}

/// Makes the object's own uses of its public names go to local twins. In a shared library another file could
/// take such a name's place, so linkers refuse the distances to them that the function table holds.
fn bind_locally(object: &mut Object) {
    let mut twins = BTreeMap::new();
    for reloc in &mut object.relocs {
        let symbol = object.symbols[reloc.symbol as usize];
        if symbol.is_defined() && symbol.binding != Binding::Local {
            reloc.symbol = *twins.entry(reloc.symbol).or_insert_with(|| {
                object.symbols.push(Symbol::new(b"", SymbolKind::Other, Binding::Local, symbol.place));
                object.symbols.len() as u32 - 1
            });
        }
    }
}

impl Session<'_> {
    fn library(&self, file: &Loaded) -> Result<Library, Error> {
        let prefix = self.options.prefix.clone().unwrap_or_else(|| names::prefix_for(stem(&file.name)));
        Ok(Library {
            prefix,
            interface: self.with_wasm(file, Role::Embedded, |_, wasm| Ok(wasm.interface()))?,
        })
    }

    pub fn wasm_header(&self, file: &Loaded) -> Result<Vec<u8>, Error> {
        Ok(self.library(file)?.header().into_bytes())
    }

    /// Replaces each wasm module among the inputs of an archive or a shared library with its object.
    pub fn with_wasm_objects(&self, mut files: Vec<Loaded>) -> Result<Vec<Loaded>, Error> {
        let mut prefixes = BTreeSet::new();
        for file in files.iter_mut().filter(|file| file.language == Language::Wasm) {
            let prefix = self.library(file)?.prefix;
            if !prefixes.insert(prefix.clone()) {
                return Err(format!("{}: another module already has the prefix '{prefix}'", file.name).into());
            }
            file.bytes = self.lifted_object(file)?;
            (file.name, file.language) = (format!("{prefix}.o"), Language::Linkable);
        }
        Ok(files)
    }

    pub fn lifted_object(&self, file: &Loaded) -> Result<Vec<u8>, Error> {
        let target = self.options.target;
        if target.system() != System::Linux || self.options.backend != Backend::Native {
            let limit = "a wasm module becomes a library only for Linux, and only with the native back end";
            return Err(format!("{}: {limit}", file.name).into());
        }
        let (library, lifted) = (self.library(file)?, self.lift(file, Role::Embedded)?);
        let wrappers = self.compile_generated(library.wrappers())?;
        let start = format!("{}_", library.prefix);
        let mut rest = with_runtime(vec![wrappers, lifted.glue], &lifted.module, &start)?;
        self.note_processor(&mut rest);
        let facts = self.optimize_module(&mut rest)?;
        let code = self.generate(&mut rest, &facts, generate::machine_code)?;

        let origins = Origins::default();
        let objects: [Object; 2] = [
            codegen::object(&lifted.module, &lifted.code, &origins),
            codegen::object(&rest, &code, &origins),
        ];
        let is_public =
            |name: &[u8]| name.starts_with(start.as_bytes()) || name == processor::V3_MARK.as_bytes();
        let mut combined = link::combine(&objects, &is_public, !self.options.strip)?;
        bind_locally(&mut combined);
        Ok(self.observer.time("write object", || elf::write_object(&combined))?)
    }

    /// The options that the user has given for C do not apply.
    fn compile_generated(&self, text: String) -> Result<Module, Error> {
        let system_dirs = vec![c::BUNDLED_DIR.into()];
        let options = preprocess::Options { target: self.options.target, system_dirs, ..Default::default() };
        let mut preprocessor =
            Preprocessor::new(&options, self, "<library>", text.into_bytes().into(), c_front::FEATURES);
        let module = c_front::compile(&mut preprocessor, &c_front::Options::default());
        let report = preprocessor.report();
        module.filter(|_| !report.failed).ok_or(Error::Message(report.text))
    }
}
