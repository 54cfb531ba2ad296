//! From modules, objects and archives to one executable.
//!
//! Linking has two steps with the optimizer and the back end between them. First the modules and what they
//! need of the runtime become one module, in which only the names that objects use stay visible. Then its
//! machine code is linked with those objects.

use codegen::Code;
use ir::merge::{Origins, Program};
use ir::{Decls, HeapBase, Linkage, Module, Sym, Target};
use link::{Archive, Binding, Error, Input, Object};
use rustc_hash::{FxHashMap, FxHashSet};

const ENTRY: &str = "_start";
const MAIN: &str = "main";

#[derive(Default)]
pub struct Linker<'a> {
    objects: Vec<Object<'a>>,
    archives: Vec<Archive<'a>>,
    origins: Origins,
    /// Where a lifted module's memory begins, if that is fixed.
    address_limit: Option<u64>,
    split: Option<Split>,
}

/// How the runtime is divided between a module that LLVM compiles, and the rest that is linked to it.
#[derive(Clone, Copy)]
pub struct Split {
    pub leaves_out: fn(&str) -> bool,
    /// The module's functions that the rest calls.
    pub needed: &'static [&'static str],
}

impl Split {
    /// What the rest may use. The runtime's variables must exist only once.
    fn shared_names(&self, program: &Program, with_runtime: bool) -> FxHashSet<String> {
        let is_shared = |ir::Symbol { name, kind, .. }: &&ir::Symbol| match kind {
            ir::SymbolKind::Func => {
                self.needed.contains(&&**name) || !with_runtime && (self.leaves_out)(name)
            }
            _ => name.starts_with("__") || name == "environ",
        };
        program.symbols().iter().filter(is_shared).map(|symbol| symbol.name.clone()).collect()
    }
}

impl<'a> Linker<'a> {
    /// Adds an object or an archive.
    pub fn add_file(&mut self, name: String, bytes: &'a [u8]) -> Result<(), Error> {
        match elf::read(name, bytes)? {
            Input::Object(object) => self.objects.push(object),
            Input::Archive(archive) => self.archives.push(archive),
        }
        Ok(())
    }

    /// Adds a lifted module, which is compiled apart from the rest.
    pub fn add_lifted(&mut self, module: &'a Module, functions: &'a [(Sym, Code)], origins: &'a Origins) {
        self.add_compiled(object(module, functions, origins), &module.decls);
    }

    fn add_compiled(&mut self, object: Object<'a>, decls: &Decls) {
        if let Some(HeapBase::Fixed(address)) = decls.heap {
            self.address_limit = Some(address.into());
        }
        self.objects.push(object);
    }

    /// Adds LLVM's object of the module that [`Linker::first_part`] gave. It comes before the user's.
    pub fn add_program(&mut self, mut object: Object<'a>, decls: &Decls, origins: &'a Origins) {
        let undefined = object.symbols.iter().zip(0..).filter(|(symbol, _)| !symbol.is_defined());
        let indices: FxHashMap<_, u32> = undefined.map(|(symbol, index)| (symbol.name, index)).collect();
        let locate = |(sym, file): (Sym, _)| Some((*indices.get(decls[sym].name.as_bytes())?, file));
        object.uses = origins.import_uses().filter_map(locate).collect();
        object.uses.sort_unstable();
        self.add_compiled(object, decls);
        self.objects.rotate_right(1);
    }

    /// Like [`Linker::whole_program`], which must follow to give the rest.
    pub fn first_part(
        &mut self,
        target: Target,
        modules: Vec<Module>,
        with_runtime: bool,
        split: Split,
    ) -> Result<(Module, Origins), Error> {
        self.split = Some(split);
        let module = self.whole_program(target, modules, with_runtime)?;
        Ok((module, std::mem::take(&mut self.origins)))
    }

    /// Joins modules, of which there may be none, and the runtime, and drops what is unreachable.
    pub fn whole_program(
        &mut self,
        target: Target,
        modules: Vec<Module>,
        with_runtime: bool,
    ) -> Result<Module, Error> {
        let (mut program, split) = (join(target, modules), self.split.take());
        self.load_members(&program, if with_runtime { MAIN } else { ENTRY })?;

        let mut roots = vec![program.require(ENTRY)];
        let mut visible = FxHashSet::from_iter([ENTRY, MAIN]);
        let mut defined_by_objects = FxHashSet::default();
        for symbol in self.objects.iter().flat_map(Object::globals) {
            // No module has a name that is not UTF-8.
            let Ok(name) = str::from_utf8(symbol.name) else { continue };
            visible.insert(name);
            if symbol.is_defined() {
                defined_by_objects.insert(name);
            }
            let is_required = !symbol.is_defined() && symbol.binding == Binding::Global;
            roots.extend(if is_required { Some(program.require(name)) } else { program.find(name) });
        }
        let defined_elsewhere = |name: &str| defined_by_objects.contains(name);
        let mut provider = with_runtime.then(|| runtime::provider(target, &defined_elsewhere));
        if let Some(split) = split {
            roots.extend(split.needed.iter().map(|name| program.require(name)));
            provider.iter_mut().for_each(|provider| provider.withholds = split.leaves_out);
        }
        program.keep_reachable(roots, provider);
        let shared = split.map(|split| split.shared_names(&program, with_runtime)).unwrap_or_default();
        program.internalize(|name| visible.contains(name) || shared.contains(name));
        let (module, origins) = program.finish().map_err(|problems| Error { problems })?;
        self.origins = origins;
        Ok(module)
    }

    /// Archives come before the runtime, as they come before libc on a linker's command line.
    fn load_members(&mut self, program: &Program, start: &str) -> Result<(), Error> {
        let named = |accepts: fn(Linkage) -> bool| {
            let symbols = program.symbols().iter().filter(move |symbol| accepts(symbol.linkage));
            symbols.map(|symbol| symbol.name.as_bytes())
        };
        let defined = named(|linkage| matches!(linkage, Linkage::Export | Linkage::Weak));
        let wanted = named(|linkage| linkage == Linkage::Import).chain([start.as_bytes()]);
        link::load_members(&mut self.objects, &self.archives, defined, wanted)
    }

    /// Links the module that [`Linker::whole_program`] gave, now compiled, into an executable.
    pub fn executable(
        self,
        module: &Module,
        functions: &[(Sym, Code)],
        symbols: bool,
    ) -> Result<Vec<u8>, Error> {
        let mut objects = vec![object(module, functions, &self.origins)];
        objects.extend(self.objects);
        elf::write_executable(
            objects,
            &elf::Options { target: module.decls.target, symbols, address_limit: self.address_limit },
        )
    }
}

/// Makes one program of modules, of which there may be none.
pub fn join(target: Target, modules: Vec<Module>) -> Program {
    let mut modules = modules.into_iter();
    let empty = || Module { decls: Decls::new(target), ..Module::default() };
    let mut program = Program::new(modules.next().unwrap_or_else(empty));
    modules.for_each(|module| program.add(module));
    program
}

pub fn read_object<'a>(name: &str, bytes: &'a [u8]) -> Result<Object<'a>, Error> {
    let mut linker = Linker::default();
    linker.add_file(name.into(), bytes)?;
    linker.objects.pop().ok_or_else(|| Error { problems: vec![format!("{name}: not an object")] })
}

fn object<'a>(module: &'a Module, functions: &'a [(Sym, Code)], origins: &'a Origins) -> Object<'a> {
    Object::from_module(module, functions.iter().map(|(sym, code)| (*sym, code)), origins)
}

/// The relocatable object of one compiled module.
pub fn relocatable(module: &Module, functions: &[(Sym, Code)]) -> Vec<u8> {
    elf::write_object(&object(module, functions, &Origins::default()))
}

/// Adds to a module what it reaches of the runtime, and what `parts` do. All names stay visible.
pub fn with_runtime(module: Module, parts: &[String]) -> Result<Module, Error> {
    let (target, count) = (module.decls.target, module.decls.symbols.len());
    let mut program = Program::new(module);
    let roots = (0..count).map(Sym::new).chain(parts.iter().map(|name| program.require(name))).collect();
    program.keep_reachable(roots, Some(runtime::provider(target, &|_| false)));
    Ok(program.finish().map_err(|problems| Error { problems })?.0)
}
