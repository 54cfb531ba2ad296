//! From modules, objects and archives to one executable.
//!
//! Linking has two steps with the optimizer and the back end between them. First the modules and what they
//! need of the runtime become one module, in which only the names that objects use stay visible. Then its
//! machine code is linked with those objects.

use codegen::{Code, Cpu, object};
use ir::merge::{Origins, Program};
use ir::{Arch, Decls, HeapBase, Linkage, Module, Sym, System, Target};
use link::{Archive, Binding, Claim, Error, Input, Linkable, Loading, Object};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inputs::Loaded;
use crate::options::Options;
use crate::processor;

const ENTRY: &str = "_start";
const MAIN: &str = "main";
/// The name of a module that no source gave.
pub const GENERATED: &str = "<command>";

/// `O` is a native object or a wasm one.
#[derive(Default)]
pub struct Linker<'a, O = Object<'a>> {
    objects: Vec<O>,
    archives: Vec<Archive<'a, O>>,
    origins: Origins,
    /// Where a lifted module's memory begins, if that is fixed.
    address_limit: Option<u64>,
    split: Option<Split>,
    /// What the modules are compiled for.
    cpu: Cpu,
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
    pub fn new(cpu: Cpu) -> Linker<'a> {
        Linker { cpu, ..Linker::default() }
    }

    /// Adds an object or an archive.
    pub fn add_file(&mut self, file: &'a Loaded) -> Result<(), Error> {
        self.add_input(read(&file.name, &file.bytes)?, file.mode.whole_archive)
    }

    /// Adds a lifted module, which is compiled apart from the rest.
    pub fn add_lifted(&mut self, module: &'a Module, functions: &'a [(Sym, Code)], origins: &'a Origins) {
        let mut object = object(module, functions, origins);
        // Every module declares all of the runtime's helpers. Those that it never calls need not be compiled.
        let mut is_used = vec![false; object.symbols.len()];
        object.relocs.iter().for_each(|reloc| is_used[reloc.symbol as usize] = true);
        for (symbol, is_used) in object.symbols.iter_mut().zip(is_used) {
            if !is_used && !symbol.is_defined() {
                symbol.binding = Binding::Weak;
            }
        }
        self.add_compiled(object, &module.decls);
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

    /// The same for a program that the loader completes. What it exports stays too. The runtime gives only its
    /// reserved names, such as the routines that compiled code calls, and only where no library has them.
    pub fn dynamic_program(
        &mut self,
        modules: Vec<Module>,
        options: &elf::DynamicOptions<'_>,
        with_runtime: bool,
    ) -> Result<Module, Error> {
        let entry = (options.loading != Loading::Library).then_some(ENTRY);
        let checks = with_runtime && entry.is_some() && options.target.arch() == Arch::X86_64;
        let mut program = join(options.target, modules);
        self.load_members(&program, options.libraries.missing().chain(entry.map(str::as_bytes)))?;
        if checks {
            program.add(processor::constructor(options.target));
            self.choose_check(options.target, &mut program);
        }
        let is_exported = |symbol: &&ir::Symbol| {
            matches!(symbol.linkage, Linkage::Export | Linkage::Weak)
                && !symbol.hidden
                && options.exports(symbol.name.as_bytes())
        };
        let mut exports: FxHashSet<String> =
            program.symbols().iter().filter(is_exported).map(|symbol| symbol.name.clone()).collect();
        exports.extend(entry.map(String::from));
        let symbols = program.symbols().iter().zip(0..);
        let roots = symbols
            .filter(|(symbol, _)| symbol.linkage != Linkage::Internal && exports.contains(&symbol.name));
        let mut roots: Vec<Sym> = roots.map(|(_, index)| Sym(index)).collect();
        roots.extend(entry.map(|name| program.require(name)));

        let is_reserved = |name: &str| name.starts_with("__") || name.starts_with("bootlift_");
        let from_runtime = with_runtime
            .then_some(|name: &str| is_reserved(name) && !options.libraries.defines(name.as_bytes()));
        let mut module =
            self.finish(options.target, program, roots, |name| exports.contains(name), from_runtime)?;
        for symbol in module
            .decls
            .symbols
            .iter_mut()
            .filter(|symbol| matches!(symbol.linkage, Linkage::Export | Linkage::Weak))
        {
            symbol.hidden |= !exports.contains(&symbol.name);
        }
        processor::put_constructor_first(&mut module);
        self.mark_added_code(&mut module);
        Ok(module)
    }

    /// If all of the user's code has `-fcf-protection`, so has what bootlift adds, or the output could not claim it.
    fn mark_added_code(&self, module: &mut Module) {
        let is_added = |sym| matches!(self.origins.file(sym), Some(runtime::NAME | GENERATED));
        if self.objects.iter().all(|object| object.passed_checks != 0)
            && module.funcs.iter().all(|func| func.attributes.marks_branches || is_added(func.sym))
        {
            module.funcs.iter_mut().for_each(|func| func.attributes.marks_branches |= !func.attributes.naked);
        }
    }

    /// Links the module that [`Linker::whole_program`] gave, now compiled, into an executable.
    pub fn executable(
        mut self,
        module: &Module,
        functions: &[(Sym, Code)],
        options: &Options,
    ) -> Result<Vec<u8>, Error> {
        let (target, symbols, address_limit) = (module.decls.target, !options.strip, self.address_limit);
        let objects = self.objects(module, functions);
        match target.system() {
            System::Macos => {
                macho::write_executable(objects, &macho::Options { target, symbols, min_os: options.min_os })
            }
            _ => {
                let (debug, flags) = (options.debug, &options.linking.flags);
                elf::write_executable(objects, &elf::Options { target, symbols, address_limit, debug, flags })
            }
        }
    }

    /// Takes all the objects, behind that of the compiled program.
    pub fn objects<'o>(&'o mut self, module: &'o Module, functions: &'o [(Sym, Code)]) -> Vec<Object<'o>> {
        let others = std::mem::take(&mut self.objects);
        [object(module, functions, &self.origins)].into_iter().chain(others).collect()
    }
}

/// The first step, which needs only the symbols of objects.
impl<'a, O: Linkable<'a>> Linker<'a, O> {
    pub fn add_input(&mut self, input: Input<'a, O>, whole_archive: bool) -> Result<(), Error> {
        match input {
            Input::Object(object) => self.objects.push(object),
            Input::Archive(archive) if whole_archive => self.objects.extend(archive.into_objects()?),
            Input::Archive(archive) => self.archives.push(archive),
        }
        Ok(())
    }

    /// Joins modules, of which there may be none, and the runtime, and drops what is unreachable.
    pub fn whole_program(
        &mut self,
        target: Target,
        modules: Vec<Module>,
        with_runtime: bool,
    ) -> Result<Module, Error> {
        let mut program = join(target, modules);
        self.load_members(&program, [if with_runtime { MAIN } else { ENTRY }.as_bytes()])?;
        if with_runtime && self.split.is_none() {
            self.choose_check(target, &mut program);
        }
        let roots = vec![program.require(ENTRY)];
        let from_runtime = with_runtime.then_some(|_: &str| true);
        self.finish(target, program, roots, |name| matches!(name, ENTRY | MAIN), from_runtime)
    }

    /// The objects must be settled, since one of them may need more than the modules.
    fn choose_check(&self, target: Target, program: &mut Program) {
        let is_mark = |(name, _): (&[u8], _)| name == processor::V3_MARK.as_bytes();
        if self.cpu == Cpu::V3 || self.objects.iter().flat_map(O::claims).any(is_mark) {
            program.add(processor::check_for_v3(target));
        }
    }

    /// Keeps what `roots` and the objects reach, and hides the names that neither objects nor `is_visible` want.
    fn finish(
        &mut self,
        target: Target,
        mut program: Program,
        mut roots: Vec<Sym>,
        is_visible: impl Fn(&str) -> bool,
        from_runtime: Option<impl Fn(&str) -> bool>,
    ) -> Result<Module, Error> {
        let (mut named_by_objects, mut defined_by_objects) = (FxHashSet::default(), FxHashSet::default());
        for (name, claim) in self.objects.iter().flat_map(O::claims) {
            // No module has a name that is not UTF-8.
            let Ok(name) = str::from_utf8(name) else { continue };
            named_by_objects.insert(name);
            if claim.is_definition() {
                defined_by_objects.insert(name);
            }
            roots.extend(if claim.wants_definition() {
                Some(program.require(name))
            } else {
                program.find(name)
            });
        }
        for &name in ir::canary::imports(program.module()) {
            named_by_objects.insert(name);
            roots.push(program.require(name));
        }
        let split = self.split.take();
        let defined_elsewhere = |name: &str| {
            defined_by_objects.contains(name) || !from_runtime.as_ref().is_some_and(|gives| gives(name))
        };
        let with_runtime = from_runtime.is_some();
        let mut provider = with_runtime.then(|| runtime::provider(target, &defined_elsewhere));
        if let Some(split) = split {
            roots.extend(split.needed.iter().map(|name| program.require(name)));
            provider.iter_mut().for_each(|provider| provider.withholds = split.leaves_out);
        }
        program.keep_reachable(roots, provider);
        let shared = split.map(|split| split.shared_names(&program, with_runtime)).unwrap_or_default();
        program
            .internalize(|name| named_by_objects.contains(name) || is_visible(name) || shared.contains(name));
        let (module, origins) = program.finish().map_err(|problems| Error { problems })?;
        self.origins = origins;
        Ok(module)
    }

    /// The objects that [`Linker::whole_program`] has settled on, for another linker than this one.
    pub fn into_parts(self) -> (Vec<O>, Origins) {
        (self.objects, self.origins)
    }

    /// Archives come before the runtime, as they come before libc on a linker's command line.
    fn load_members<'n>(
        &mut self,
        program: &'n Program,
        roots: impl IntoIterator<Item = &'n [u8]>,
    ) -> Result<(), Error>
    where
        'a: 'n,
    {
        let (module, roots) = (program.module(), roots.into_iter().map(|name| (name, Claim::Reference)));
        link::load_members(&mut self.objects, &self.archives, module.claims().chain(roots))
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

fn read<'a>(name: &str, bytes: &'a [u8]) -> Result<Input<'a>, Error> {
    if macho::is_macho(bytes) {
        return macho::read_object(name.into(), bytes).map(Input::Object);
    }
    match elf::read(name.into(), bytes)? {
        Input::Archive(archive) => macho::adopt_archive(archive).map(Input::Archive),
        object => Ok(object),
    }
}

pub fn read_object<'a>(name: &str, bytes: &'a [u8]) -> Result<Object<'a>, Error> {
    let mut linker = Linker::default();
    linker.add_input(read(name, bytes)?, false)?;
    linker.objects.pop().ok_or_else(|| Error { problems: vec![format!("{name}: not an object")] })
}

/// The relocatable object of one compiled module.
pub fn relocatable(module: &Module, functions: &[(Sym, Code)], options: &Options) -> Result<Vec<u8>, Error> {
    let origins = Origins::default();
    let object = object(module, functions, &origins);
    match object.target.system() {
        System::Macos => macho::write_object(object, options.min_os),
        _ => elf::write_object(&object),
    }
}

/// Adds to a module what it reaches of the runtime, and what `parts` do. All names stay visible.
pub fn with_runtime(module: Module, parts: &[String]) -> Result<Module, Error> {
    let (target, count) = (module.decls.target, module.decls.symbols.len());
    let mut program = Program::new(module);
    let roots = (0..count).map(Sym::new).chain(parts.iter().map(|name| program.require(name))).collect();
    program.keep_reachable(roots, Some(runtime::provider(target, &|_| false)));
    Ok(program.finish().map_err(|problems| Error { problems })?.0)
}
