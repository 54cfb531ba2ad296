//! Writes what the system's loader completes: executables that use shared libraries, and such libraries.
//!
//! What is special to ELF is first rewritten into plain pieces and symbols. The linker then says what the image
//! imports and exports, which fixes the size of the loader's tables, and leaves room for them behind the
//! headers. Unless the flags say otherwise, every symbol is bound at load time, and all tables of addresses are read-only afterward.

mod file;
mod stand_ins;
mod symbols;
mod thread_local;

use link::{
    Access, Binding, Dynamic, Error, Loading, Object, Piece, Place, Plan, Section, Symbol, SymbolKind,
    Unwinding, quoted,
};
use platform::Target;
use rustc_hash::FxHashSet;

use crate::executable::BASE;
use crate::machine::Machine;
use crate::script::{Scope, VersionScript};
use crate::shared::SharedLibraries;
use crate::tables::encoder;
use crate::{Flags, notes};
use file::LoaderTables;
use stand_ins::{REAL_SUFFIX, StandIns};
use symbols::Symbols;

const PLAN: Plan = {
    use Section::*;
    Plan {
        segments: &[
            (Access::Read, &[Properties, BuildId, Note, ReadOnly, Unwind]),
            (Access::Execute, &[Text]),
            (Access::Relocate, &[TlsData, TlsZero, Relocated, InitArray, FiniArray, Dynamic, Got]),
            (Access::Write, &[Data, TlsDescriptors, Zero]),
        ],
        pads_file: false,
    }
};

/// Which of a shared library's exports its own code uses, whatever another file defines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    None,
    Functions,
    All,
}

#[derive(Clone, Copy, Debug)]
pub struct DynamicOptions<'o> {
    pub target: Target,
    pub loading: Loading,
    /// Whether to write the symbol table that debuggers read.
    pub symbols: bool,
    pub libraries: &'o SharedLibraries<'o>,
    pub versions: &'o VersionScript,
    /// The loader's path, if it is not the target's usual one.
    pub interpreter: Option<&'o str>,
    pub soname: Option<&'o str>,
    /// Where the loader looks for libraries.
    pub run_paths: &'o [String],
    /// Whether those folders come before `LD_LIBRARY_PATH`, and serve the libraries' own needs too.
    pub inherits_run_paths: bool,
    /// Whether an executable exports more than what its libraries name.
    pub exports_all: bool,
    pub symbolic: Symbolic,
    /// Whether a shared library may use only what its own libraries define.
    pub no_undefined: bool,
    /// Whether `dlclose` leaves it loaded.
    pub stays_loaded: bool,
    pub flags: &'o Flags,
}

impl DynamicOptions<'_> {
    /// Whether a definition of this name is exported, unless it is hidden.
    pub fn exports(&self, name: &[u8]) -> bool {
        let is_wanted = self.is_library() || self.exports_all || self.libraries.mention(name);
        is_wanted && self.versions.scope(name) != Scope::Local
    }

    fn is_library(&self) -> bool {
        self.loading == Loading::Library
    }

    fn is_preemptible(&self, export: &Symbol<'_>) -> bool {
        self.is_library()
            && !export.protected
            && match self.symbolic {
                Symbolic::None => true,
                Symbolic::Functions => export.kind != SymbolKind::Function,
                Symbolic::All => false,
            }
    }
}

/// Links `objects` into a shared library, or into an executable that starts at `_start`.
pub fn write_dynamic(objects: Vec<Object<'_>>, options: &DynamicOptions<'_>) -> Result<Vec<u8>, Error> {
    let DynamicOptions { target, libraries, loading, .. } = *options;
    let (defined, hidden) = survey(&objects)?;
    let is_imported =
        |name: &[u8]| libraries.defines(name) && !defined.contains(name) && !hidden.contains(name);
    check_imports(&objects, libraries, is_imported)?;
    let stand_ins = match loading {
        Loading::Library => StandIns::default(),
        _ => StandIns::find(&objects, libraries, is_imported),
    };
    let mut objects = objects;
    for object in &mut objects {
        thread_local::defer_to_loader(object, options.is_library(), is_imported)?;
    }
    options.flags.apply(&mut objects);
    crate::init::add_to_tables(&mut objects)?;
    let passed_checks = objects.iter().fold(link::ALL_CHECKS, |checks, object| checks & object.passed_checks);
    objects.extend([stand_ins.object(target), fixed_parts(options, passed_checks)]);

    let takes_any = options.is_library() && !options.no_undefined;
    let imports = |name: &[u8], is_weak: bool| {
        let is_found = match name.strip_suffix(REAL_SUFFIX) {
            Some(real) => stand_ins.contains(real),
            None => libraries.defines(name),
        };
        let may_appear = (takes_any || is_weak && options.is_library()) && !name.contains(&b'@');
        (is_found || may_appear) && !hidden.contains(name)
    };
    let exports = |symbol: &Symbol<'_>| {
        let is_visible = !symbol.hidden && !hidden.contains(symbol.name);
        stand_ins.contains(symbol.name) || is_visible && options.exports(symbol.name)
    };
    let preemptible = |export: &Symbol<'_>| options.is_preemptible(export);
    let mut link_options = link::Options {
        target,
        base: if loading == Loading::Fixed { BASE } else { 0 },
        page_size: Machine::of(target).page_size,
        plan: &options.flags.plan(PLAN),
        header_size: 0,
        entry: (!options.is_library()).then_some("_start"),
        dynamic: Some(Dynamic {
            loading,
            binds_lazily: options.flags.binds_lazily,
            imports: &imports,
            exports: &exports,
            preemptible: &preemptible,
        }),
        address_limit: None,
        symbols: options.symbols,
        unwinding: Unwinding::Program,
    };
    let marked = link::mark(objects, &link_options)?;
    let symbols = Symbols::new(&marked.imports(), &marked.exports(), &stand_ins, options, encoder(target));
    let tables = LoaderTables::plan(symbols, &marked, &stand_ins, options, link_options.base);
    link_options.header_size = tables.size();
    Ok(tables.write(marked.finish(&link_options)?))
}

type Names<'a> = FxHashSet<&'a [u8]>;

/// The names that the objects define, and those that any of them calls hidden.
fn survey<'a>(objects: &[Object<'a>]) -> Result<(Names<'a>, Names<'a>), Error> {
    let (mut defined, mut hidden) = (Names::default(), Names::default());
    for object in objects {
        for symbol in object.globals() {
            if symbol.is_defined() && symbol.name.contains(&b'@') {
                let (file, name) = (&object.name, quoted(symbol.name));
                return Err(Error::new(format!(
                    "{file}: {name} has its version from .symver, which is not supported"
                )));
            }
            defined.extend(symbol.is_defined().then_some(symbol.name));
            hidden.extend(symbol.hidden.then_some(symbol.name));
        }
    }
    Ok((defined, hidden))
}

/// The loader would bind a thread-local to an ordinary symbol, or the reverse, without a word.
fn check_imports(
    objects: &[Object<'_>],
    libraries: &SharedLibraries<'_>,
    is_imported: impl Fn(&[u8]) -> bool,
) -> Result<(), Error> {
    let mut problems = Vec::new();
    for object in objects {
        let mut is_used = vec![false; object.symbols.len()];
        object.relocs.iter().for_each(|reloc| is_used[reloc.symbol as usize] = true);
        let used =
            object.symbols.iter().zip(is_used).filter_map(|(symbol, is_used)| is_used.then_some(symbol));
        for symbol in used.filter(|symbol| !symbol.is_defined() && symbol.binding != Binding::Local) {
            let Some(real) = libraries.find(symbol.name).filter(|_| is_imported(symbol.name)) else {
                continue;
            };
            let problem = match [symbol.kind, real.kind].map(|kind| kind == SymbolKind::ThreadLocal) {
                [true, false] => "thread-local use of the ordinary symbol",
                [false, true] => "ordinary use of the thread-local symbol",
                _ => continue,
            };
            let (name, library) = (quoted(symbol.name), libraries.list[real.library].soname.escape_ascii());
            problems.push(format!("{problem} {name} of {library}, referenced from {}", object.name));
        }
    }
    Error::unless_empty(problems)
}

/// Room for the dynamic section, and the note that all the code passes those checks.
fn fixed_parts(options: &DynamicOptions<'_>, passed_checks: u32) -> Object<'static> {
    let mut object = Object { name: "the linker".into(), target: options.target, ..Object::default() };
    let size = file::dynamic_section_size(options);
    let piece = object.add_piece(Piece { retain: true, ..Piece::zeros(Section::Dynamic, size, 8) });
    let symbol =
        Symbol::new(b"_DYNAMIC", SymbolKind::Variable, Binding::Weak, Place::Piece { piece, offset: 0 });
    object.symbols.push(Symbol { hidden: true, ..symbol });
    object.pieces.extend(notes::properties(passed_checks));
    object
}
