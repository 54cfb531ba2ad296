//! The finished code that an output is linked from: the user's objects and libraries, and an early round's object.
//!
//! `join` asks it which names those define and need, and `package` takes them from it.

use elf::{DynamicOptions, SharedLibraries, VersionScript};
use ir::merge::{Origins, Program};
use ir::{Decls, HeapBase, IS_WHOLE, Sym, Target};
use link::{Archive, Binding, Claim, Input, Linkable, Loading, Object, Place, Section, SymbolKind};
use rustc_hash::FxHashMap;

use super::context::{Context, Error};
use super::load::Loaded;
use super::plan::{Package, Plan, Purpose};
use super::products::{Compiled, Emitted, LlvmObjects};
use super::renaming::Renaming;
use crate::options::{Emit, Linking, Options, file_name};

const LLVM_OBJECT: &str = "<LLVM's object>";

pub struct Linker<'a> {
    linking: &'a Linking,
    /// Otherwise the flags of `linking` are for a later plan.
    is_link: bool,
    pub files: &'a [Loaded],
    /// The target decides which of the two has any.
    pub native: Inputs<'a, Object<'a>>,
    pub wasm: Inputs<'a, backend_wasm::Object<'a>>,
    pub libraries: SharedLibraries<'a>,
    versions: VersionScript,
    renaming: Renaming<'a>,
    /// Where a lifted module's memory begins, if that is fixed.
    pub address_limit: Option<u64>,
}

pub struct Inputs<'a, O> {
    pub objects: Vec<O>,
    archives: Vec<Archive<'a, O>>,
}

impl<O> Default for Inputs<'_, O> {
    fn default() -> Self {
        Inputs { objects: Vec::new(), archives: Vec::new() }
    }
}

impl<'a, O: Linkable<'a>> Inputs<'a, O> {
    fn add(&mut self, input: Input<'a, O>, whole_archive: bool) -> Result<(), link::Error> {
        match input {
            Input::Object(object) => self.objects.push(object),
            Input::Archive(archive) if whole_archive => self.objects.extend(archive.into_objects()?),
            Input::Archive(archive) => self.archives.push(archive),
        }
        Ok(())
    }
}

impl<'a> Linker<'a> {
    pub fn read(cx: &Context<'a>, plan: &Plan, files: &'a [Loaded]) -> Result<Linker<'a>, Error> {
        let (linking, (native, wasm, libraries, versions, address_limit)) =
            (&cx.options.linking, Default::default());
        let renaming = Renaming::new(linking, files);
        let is_link = matches!(plan.package, Package::Executable | Package::Dynamic);
        let mut linker =
            Linker { linking, is_link, files, native, wasm, libraries, versions, renaming, address_limit };
        if is_link {
            let add = |file| linker.add_file(file, plan.package, cx.options.target);
            cx.observer.time("merge", || files.iter().try_for_each(add))?;
        }
        linker.native.objects.iter_mut().for_each(|object| linker.renaming.apply(object));
        if IS_WHOLE && plan.package == Package::Dynamic {
            linker.read_export_lists(cx)?;
        }
        Ok(linker)
    }

    fn read_export_lists(&mut self, cx: &Context) -> Result<(), Error> {
        let text =
            |path| Ok::<_, Error>(String::from_utf8_lossy(&cx.read_dependency(path, true)?).into_owned());
        for path in &self.linking.version_scripts {
            self.versions.read(path, &text(path)?)?;
        }
        for path in &self.linking.dynamic_lists {
            self.versions.read_list(path, &text(path)?)?;
        }
        self.linking.listed_symbols.iter().for_each(|pattern| self.versions.list(pattern));
        Ok(())
    }

    fn add_file(&mut self, file: &'a Loaded, package: Package, target: Target) -> Result<(), link::Error> {
        if IS_WHOLE && package == Package::Dynamic && elf::is_shared_library(&file.bytes) {
            let known_as = if file.is_searched { file_name(&file.name) } else { &file.name };
            return self.libraries.add(&file.name, &file.bytes, known_as, file.mode.as_needed, target);
        }
        if target.arch() == ir::Arch::Wasm32 {
            return self.wasm.add(read_wasm(file)?, file.mode.whole_archive);
        }
        let mut input = read_native(&file.name, &file.bytes)?;
        if let Input::Archive(archive) = &mut input {
            // Whichever comes first supplies a name.
            archive.index.retain(|(name, _)| !self.libraries.defines(name));
        }
        self.native.add(input, file.mode.whole_archive)
    }

    /// Adds what an early round has made, before the user's objects.
    pub fn add_early(&mut self, plan: &Plan, emitted: &'a Emitted) -> Result<(), Error> {
        let (mut object, decls) = match emitted {
            Emitted::MachineCode(compiled) => (object(compiled)?, &compiled.module.decls),
            Emitted::Llvm(llvm) if IS_WHOLE => (llvm_object(llvm)?, &llvm.decls),
            _ => unreachable!("an early round makes machine code"),
        };
        match (emitted, plan.package) {
            (Emitted::Llvm(_), Package::Library) => make_combinable(&mut object),
            (Emitted::MachineCode(_), Package::Executable) => weaken_unused(&mut object),
            _ => {}
        }
        if let Some(HeapBase::Fixed(address)) = decls.heap {
            self.address_limit = Some(address.into());
        }
        self.native.objects.insert(0, object);
        Ok(())
    }

    /// Takes from the archives what `program`, the shared libraries and `entry` need. Archives come before the
    /// runtime, as they come before libc on a linker's command line.
    pub fn load_members(&mut self, program: &Program, entry: Option<&str>) -> Result<(), link::Error> {
        let mut roots: Vec<&[u8]> = self.libraries.missing().collect();
        roots.extend(entry.map(str::as_bytes));
        let module = program.module();
        let others = || module.claims().chain(roots.iter().map(|&name| (name, Claim::Reference)));
        link::load_members(
            &mut self.wasm.objects,
            &self.wasm.archives,
            others().chain(self.linking.flags.claims()),
        )?;
        self.load_native_members(others())
    }

    pub fn load_native_members<'n>(
        &mut self,
        others: impl Iterator<Item = (&'n [u8], Claim)>,
    ) -> Result<(), link::Error>
    where
        'a: 'n,
    {
        let (Inputs { objects, archives }, others) =
            (&mut self.native, others.chain(self.linking.flags.claims()));
        link::load_members_with(objects, archives, others, |member| self.renaming.apply(member))
    }

    /// The names that the archives could supply.
    pub fn offers(&self) -> impl Iterator<Item = &'a [u8]> {
        self.native.archives.iter().flat_map(|archive| &archive.index).map(|&(name, _)| name)
    }

    /// Each name that an object or a flag defines or uses.
    pub fn claims(&self) -> impl Iterator<Item = (&'a [u8], Claim)> {
        let native = self.native.objects.iter().flat_map(Linkable::claims);
        native
            .chain(self.wasm.objects.iter().flat_map(Linkable::claims))
            .chain(self.linking.flags.claims().filter(|_| self.is_link))
    }

    pub fn dynamic_options<'o>(&'o self, options: &'o Options, plan: &Plan) -> DynamicOptions<'o> {
        let linking = &options.linking;
        let holds_module = plan.apart.iter().any(|apart| apart.plan.purpose == Purpose::Library);
        DynamicOptions {
            target: options.target,
            loading: match options.emit {
                Emit::SharedLibrary => Loading::Library,
                _ if linking.fixed_address => Loading::Fixed,
                _ => Loading::Anywhere,
            },
            symbols: !options.strip,
            libraries: &self.libraries,
            versions: &self.versions,
            interpreter: linking.interpreter.as_deref(),
            soname: linking.soname.as_deref(),
            run_paths: &linking.run_paths,
            inherits_run_paths: linking.inherits_run_paths,
            exports_all: linking.exports_all,
            symbolic: linking.symbolic,
            no_undefined: linking.no_undefined,
            // A module's signal handlers must not outlive their code.
            stays_loaded: holds_module || linking.stays_loaded,
            flags: &linking.flags,
        }
    }
}

pub fn object(compiled: &Compiled<(Sym, codegen::Code)>) -> Result<Object<'_>, String> {
    codegen::object(&compiled.module, &compiled.code, compiled.assembly.as_deref(), &compiled.origins)
}

/// Every lifted module declares all of the runtime's helpers. Those that it never calls need not be compiled.
fn weaken_unused(object: &mut Object) {
    let mut is_used = vec![false; object.symbols.len()];
    object.relocs.iter().for_each(|reloc| is_used[reloc.symbol as usize] = true);
    for (symbol, is_used) in object.symbols.iter_mut().zip(is_used) {
        if !is_used && !symbol.is_defined() {
            symbol.binding = Binding::Weak;
        }
    }
}

pub fn llvm_object(llvm: &LlvmObjects) -> Result<Object<'_>, Error> {
    let objects = llvm.parts.iter().map(|part| match read_native(LLVM_OBJECT, &part.bytes)? {
        Input::Object(object) => Ok(object),
        Input::Archive(_) => Err(format!("{LLVM_OBJECT}: not an object").into()),
    });
    let mut object = backend_llvm::join(&llvm.decls, &llvm.parts, objects.collect::<Result<_, Error>>()?)?;
    object.uses = uses(&object, &llvm.decls, &llvm.origins);
    Ok(object)
}

/// Makes LLVM's object like one of ours, as [`link::combine`] expects.
fn make_combinable(object: &mut Object) {
    // Only the symbols that are used get into the function table, and LLVM names a function by its section.
    let start = |symbol: &link::Symbol| match symbol.place {
        Place::Piece { piece, offset: 0 } => Some(piece),
        _ => None,
    };
    let functions = object.symbols.iter().zip(0..).filter(|(symbol, _)| symbol.kind == SymbolKind::Function);
    let functions: FxHashMap<u32, u32> =
        functions.filter_map(|(it, index)| Some((start(it)?, index))).collect();
    for reloc in &mut object.relocs {
        let function = start(&object.symbols[reloc.symbol as usize]).and_then(|piece| functions.get(&piece));
        reloc.symbol = function.copied().unwrap_or(reloc.symbol);
    }
    // Throwing has its own table by now. Nothing refers to LLVM's records, so as plain data they are dropped.
    let records = object.pieces.iter_mut().filter(|piece| piece.section == Section::Unwind);
    records.for_each(|piece| piece.section = Section::ReadOnly);
}

/// Each undefined symbol with each source that uses it.
fn uses<'a>(object: &Object, decls: &Decls, origins: &'a Origins) -> Vec<(u32, &'a str)> {
    let undefined = object.symbols.iter().zip(0..).filter(|(symbol, _)| !symbol.is_defined());
    let indices: FxHashMap<_, u32> = undefined.map(|(symbol, index)| (symbol.name, index)).collect();
    let locate = |(sym, file): (Sym, _)| Some((*indices.get(decls[sym].name.as_bytes())?, file));
    let mut uses: Vec<_> = origins.import_uses().filter_map(locate).collect();
    uses.sort_unstable();
    uses
}

fn read_native<'a>(name: &str, bytes: &'a [u8]) -> Result<Input<'a>, link::Error> {
    if !IS_WHOLE {
        return elf::read(name.into(), bytes);
    }
    if macho::is_macho(bytes) {
        return macho::read_object(name.into(), bytes).map(Input::Object);
    }
    match elf::read(name.into(), bytes)? {
        Input::Archive(archive) => macho::adopt_archive(archive).map(Input::Archive),
        object => Ok(object),
    }
}

fn read_wasm(file: &Loaded) -> Result<Input<'_, backend_wasm::Object<'_>>, link::Error> {
    let read = backend_wasm::Object::read;
    if !elf::is_archive(&file.bytes) {
        return read(file.name.clone(), &file.bytes).map(Input::Object);
    }
    // GNU ar does not know wasm objects, and writes no index of them.
    elf::read_archive(&file.name, &file.bytes, read)?.indexed(|_| true).map(Input::Archive)
}
