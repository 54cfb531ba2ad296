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
    Binding, Dynamic, Error, Loading, Object, Piece, Place, Section, Symbol, SymbolKind, Unwinding, quoted,
};
use platform::Target;
use rustc_hash::FxHashSet;

use crate::declared::INTERPRETER_SECTION;
use crate::executable::{ENTRY, Linked, RELOCATED_PLAN, is_referred_to, stack_header};
use crate::indirect::{self, Caller};
use crate::machine::Machine;
use crate::script::{Scope, VersionScript};
use crate::shared::SharedLibraries;
use crate::tables::encoder;
use crate::versions::{self, Defaults};
use crate::{Flags, notes};
use file::LoaderTables;
use stand_ins::{REAL_SUFFIX, StandIns};
use symbols::Symbols;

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
        let is_wanted = self.is_library()
            || self.exports_all
            || self.libraries.mention(name)
            || self.versions.lists(name);
        is_wanted && self.versions.scope(name) != Scope::Local
    }

    fn is_library(&self) -> bool {
        self.loading == Loading::Library
    }

    fn is_preemptible(&self, export: &Symbol<'_>) -> bool {
        self.is_library()
            && !export.protected
            && match self.symbolic {
                _ if self.versions.lists(export.name) => true,
                Symbolic::None => true,
                Symbolic::Functions => export.kind != SymbolKind::Function,
                Symbolic::All => false,
            }
    }

    /// The index of the version that a definition's own name gives it, if the script has that version.
    fn own_version(&self, name: &[u8], defaults: &Defaults<'_>) -> Option<usize> {
        self.versions.index_of(given_version(name, defaults)?)
    }

    /// The loader's path with its final zero, or nothing. An object that has one makes a library a program too.
    fn interpreter(&self, objects: &[Object<'_>]) -> Vec<u8> {
        let mut pieces = objects.iter().flat_map(|object| &object.pieces);
        let own = pieces.find(|piece| piece.named_section == Some(INTERPRETER_SECTION.as_bytes()));
        let usual = self.interpreter.unwrap_or(Machine::of(self.target).interpreter).as_bytes();
        let path = match own {
            Some(piece) if self.is_library() => piece.bytes.split(|&byte| byte == 0).next(),
            _ => (!self.is_library() && !self.flags.has_no_interpreter).then_some(usual),
        };
        path.map_or(Vec::new(), |path| [path, b"\0"].concat())
    }
}

/// Links `objects` into a shared library, or into an executable that starts at `_start`.
pub fn write_dynamic<'a>(
    mut objects: Vec<Object<'a>>,
    options: &DynamicOptions<'a>,
) -> Result<Linked, Error> {
    let DynamicOptions { target, libraries, loading, flags, .. } = *options;
    flags.apply(&mut objects)?;
    let defaults = versions::settle(&mut objects);
    let (defined, hidden) = survey(&objects, &defaults, options)?;
    let is_imported =
        |name: &[u8]| libraries.defines(name) && !defined.contains(name) && !hidden.contains(name);
    check_imports(&objects, libraries, is_imported)?;
    let stand_ins = match loading {
        Loading::Library => StandIns::default(),
        _ => StandIns::find(&objects, libraries, is_imported),
    };
    let mut objects = objects;
    for object in &mut objects {
        indirect::make_plain(object, Caller::Loader);
        thread_local::defer_to_loader(object, options.is_library(), is_imported)?;
    }
    let is_called =
        |objects: &[Object<'_>], name: &str| flags.has_no_interpreter && is_referred_to(objects, name);
    crate::init::add_to_tables(&mut objects, &flags.hooks, is_called);
    let (stack, interpreter) = (stack_header(flags, &objects), options.interpreter(&objects));
    let passed_checks = objects.iter().fold(link::ALL_CHECKS, |checks, object| checks & object.passed_checks);
    objects.extend([stand_ins.object(target), fixed_parts(options, passed_checks | flags.claimed_checks)]);

    let takes_any = options.is_library() && !options.no_undefined || flags.allows_undefined;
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
        let is_wanted = match given_version(symbol.name, &defaults) {
            Some(_) if options.own_version(symbol.name, &defaults).is_some() => true,
            _ => options.exports(symbol.name) && versions::split(symbol.name).is_none(),
        };
        stand_ins.contains(symbol.name) || is_visible && is_wanted
    };
    let preemptible = |export: &Symbol<'_>| options.is_preemptible(export);
    let mut link_options = link::Options {
        target,
        base: if loading == Loading::Fixed { flags.base(target)? } else { 0 },
        page_size: flags.page_size(target),
        plan: &flags.plan(RELOCATED_PLAN),
        header_size: 0,
        entry: flags.entry.as_deref().or((!options.is_library()).then_some(ENTRY)),
        kept: &flags.kept,
        map: flags.wants_map,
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
    let symbols =
        Symbols::new(&marked.imports(), &marked.exports(), &stand_ins, &defaults, options, encoder(target));
    let tables = LoaderTables::plan(symbols, &marked, &stand_ins, options, link_options.base, interpreter);
    link_options.header_size = tables.size();
    Ok(tables.write(marked.finish(&link_options)?, stack))
}

type Names<'a> = FxHashSet<&'a [u8]>;

fn given_version<'n>(name: &'n [u8], defaults: &Defaults<'n>) -> Option<&'n [u8]> {
    versions::split(name).map(|(_, version)| version).or_else(|| defaults.get(name).copied())
}

/// The names that the objects define as well as a library, and those that any of them calls hidden.
fn survey<'a>(
    objects: &[Object<'a>],
    defaults: &Defaults<'a>,
    options: &DynamicOptions<'_>,
) -> Result<(Names<'a>, Names<'a>), Error> {
    let (mut defined, mut hidden) = (Names::default(), Names::default());
    for object in objects {
        for symbol in object.globals() {
            if symbol.is_defined()
                && options.is_library()
                && let Some(version) = given_version(symbol.name, defaults)
                && options.versions.index_of(version).is_none()
            {
                let (file, name, version) = (&object.name, quoted(symbol.name), quoted(version));
                return Err(Error::new(format!(
                    "{file}: {name} has the version {version}, which no version script defines"
                )));
            }
            defined.extend(
                (symbol.is_defined() && options.libraries.defines(symbol.name)).then_some(symbol.name),
            );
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
