//! For each kind of output: what must stay, what the runtime may give, and which names remain visible.

use std::collections::BTreeSet;
use std::rc::Rc;

use ir::merge::Program;
use ir::{Arch, Linkage, Module, Sym, Symbol, SymbolKind, System};
use link::Claim;
use rustc_hash::{FxHashMap, FxHashSet};

use super::processor;
use crate::driver::context::Error;
use crate::driver::generated::{FILES, FIND_HANDLER, GRANTS, PREOPEN};
use crate::driver::linker::Linker;
use crate::driver::plan::Plan;
use crate::options::{Cpu, Emit, Input, Language, Options, Training};

const ENTRY: &str = "_start";
const MAIN: &str = "main";

pub struct Policy<'a> {
    pub roots: Vec<Sym>,
    /// The names that the output shows.
    pub exports: FxHashSet<String>,
    /// Whether other code of the same output may use a symbol.
    pub shares: Box<dyn Fn(&Symbol) -> bool + 'a>,
    /// Without one, nothing comes from the runtime.
    pub supply: Option<Supply<'a>>,
}

pub struct Supply<'a> {
    /// The names that the program gets from something else. The runtime may keep a copy for its own use.
    pub is_elsewhere: Box<dyn Fn(&str) -> bool + 'a>,
    /// The names that stay undefined even for the runtime.
    pub withholds: fn(&str) -> bool,
    /// The runtime never keeps such a copy.
    pub yields: bool,
}

impl Default for Supply<'_> {
    fn default() -> Self {
        Supply { is_elsewhere: Box::new(|_| false), withholds: |_| false, yields: false }
    }
}

fn is_reserved(name: &str) -> bool {
    name.starts_with("__") || name.starts_with("bootlift_")
}

/// All names stay visible.
pub fn parts(options: &Options, program: &mut Program) -> Policy<'static> {
    let own = (0..program.symbols().len()).map(Sym::new);
    Policy {
        roots: own.chain(options.runtime_parts.iter().map(|name| program.require(name))).collect(),
        exports: FxHashSet::default(),
        shares: Box::new(|_| true),
        supply: Some(Supply::default()),
    }
}

pub fn whole<'a>(
    options: &Options,
    program: &mut Program,
    linker: &'a mut Linker,
) -> Result<Policy<'a>, Error> {
    load_for_start(options, program, linker)?;
    if !options.no_runtime {
        choose_check(options, program, linker);
    }
    Ok(from_start(options, program, linker))
}

/// A few routines that LLVM knows better by name come from our own back end afterward, as do any others whose
/// calls LLVM invents.
pub fn whole_for_llvm<'a>(
    options: &Options,
    program: &mut Program,
    linker: &'a mut Linker,
) -> Result<Policy<'a>, Error> {
    // LLVM must not see that throwing returns to no caller, nor choose the check's instructions.
    let leaves_out: fn(&str) -> bool =
        |name| backend_llvm::is_known_routine(name) || name == ir::UNWIND || name == processor::CHECK;
    let (unwinds, no_runtime) = (program.module().decls.unwinds, options.no_runtime);
    load_for_start(options, program, linker)?;
    let Policy { mut roots, exports, shares, supply } = from_start(options, program, linker);
    roots.extend(unwinds.then(|| program.require(FIND_HANDLER)));
    // The runtime's variables must exist only once.
    let is_for_the_rest = move |Symbol { name, kind, .. }: &Symbol| match kind {
        SymbolKind::Func => unwinds && name == FIND_HANDLER || no_runtime && leaves_out(name),
        _ => name.starts_with("__") || name == "environ",
    };
    Ok(Policy {
        roots,
        exports,
        shares: Box::new(move |symbol| shares(symbol) || is_for_the_rest(symbol)),
        supply: supply.map(|supply| Supply { withholds: leaves_out, ..supply }),
    })
}

fn load_for_start(options: &Options, program: &Program, linker: &mut Linker) -> Result<(), link::Error> {
    linker.load_members(program, Some(if options.no_runtime { entry(options) } else { MAIN }))
}

fn entry(options: &Options) -> &str {
    options.linking.flags.entry.as_deref().unwrap_or(ENTRY)
}

fn from_start<'a>(options: &Options, program: &mut Program, linker: &'a Linker) -> Policy<'a> {
    let (roots, exports) = (vec![program.require(entry(options))], [entry(options), MAIN].map(String::from));
    beside_objects(
        options,
        program,
        linker,
        roots,
        exports.into_iter().collect(),
        (!options.no_runtime).then_some(|_: &str| true),
    )
}

/// What the program exports stays too. The runtime gives only its reserved names, such as the routines that
/// compiled code calls, and only where no library has them.
pub fn beside_system<'a>(
    options: &Options,
    plan: &Plan,
    program: &mut Program,
    linker: &'a mut Linker,
) -> Result<Policy<'a>, Error> {
    let (target, entry) = (options.target, (options.emit != Emit::SharedLibrary).then_some(entry(options)));
    linker.load_members(program, entry)?;
    let linker: &'a Linker = linker;
    if !options.no_runtime && entry.is_some() && target.arch() == Arch::X86_64 {
        program.add(processor::constructor(target));
        choose_check(options, program, linker);
    }
    let dynamic = linker.dynamic_options(options, plan);
    let is_exported = |symbol: &&Symbol| {
        matches!(symbol.linkage, Linkage::Export | Linkage::Weak)
            && !symbol.hidden
            && dynamic.exports(symbol.name.as_bytes())
    };
    let exported = program.symbols().iter().filter(is_exported).map(|symbol| symbol.name.clone());
    let exports: FxHashSet<_> = exported.chain(entry.map(String::from)).collect();
    let symbols = program.symbols().iter().zip(0..);
    let roots = symbols.filter(|(it, _)| it.linkage != Linkage::Internal && exports.contains(&it.name));
    let mut roots: Vec<_> = roots.map(|(_, index)| Sym(index)).collect();
    roots.extend(entry.map(|name| program.require(name)));
    let is_static = options.linking.wants_static;
    let archived: FxHashSet<_> = linker.offers().filter(|_| is_static).collect();
    let gives = move |name: &str| {
        is_reserved(name) && !linker.libraries.defines(name.as_bytes()) && !archived.contains(name.as_bytes())
    };
    let is_libgcc = |input: &Input| input.language == Some(Language::Library) && input.path == "gcc";
    let has_runtime =
        !options.no_runtime || !options.linking.follows_inputs && options.inputs.iter().any(is_libgcc);
    Ok(beside_objects(options, program, linker, roots, exports, has_runtime.then_some(gives)))
}

/// The objects must be settled, since one of them may need more than the modules.
fn choose_check(options: &Options, program: &mut Program, linker: &Linker) {
    let is_mark = |(name, _): (&[u8], _)| name == processor::V3_MARK.as_bytes();
    if options.cpu == Cpu::V3 || linker.claims().any(is_mark) {
        program.add(processor::check_for(options.target, "v3"));
    } else if options.cpu == Cpu::V1 {
        program.add(processor::check_for(options.target, "v1"));
    }
}

/// Also keeps, and shares, what the linker's objects name. The runtime, if there is one, `gives` only what they do
/// not define.
fn beside_objects<'a>(
    options: &Options,
    program: &mut Program,
    linker: &'a Linker,
    mut roots: Vec<Sym>,
    exports: FxHashSet<String>,
    gives: Option<impl Fn(&str) -> bool + 'a>,
) -> Policy<'a> {
    // Each name that the objects have, with the strongest claim to it and whether any wants a definition.
    let (mut claims, mut names) = (FxHashMap::default(), Vec::new());
    for (name, claim) in linker.claims() {
        let (strongest, is_wanted) = claims.entry(name).or_insert_with(|| {
            names.push(name);
            (claim, false)
        });
        (*strongest, *is_wanted) = (claim.max(*strongest), *is_wanted || claim.wants_definition());
    }
    // No module has a name that is not UTF-8.
    for name in names.into_iter().filter_map(|name| str::from_utf8(name).ok()) {
        let ((strongest, is_wanted), known) = (claims[name.as_bytes()], program.find(name));
        let is_needed = is_wanted && (known.is_some() || !strongest.is_definition());
        roots.extend(if is_needed { Some(program.require(name)) } else { known });
    }
    let counting = opt::profile::ROUTINES.iter().filter(|_| options.llvm.training == Training::Count);
    for &name in ir::canary::imports(program.module()).iter().chain(counting) {
        claims.entry(name.as_bytes()).or_insert((Claim::Reference, true));
        roots.push(program.require(name));
    }
    let claims = Rc::new(claims);
    let named = claims.clone();
    let is_defined = move |name: &str| claims.get(name.as_bytes()).is_some_and(|it| it.0.is_definition());
    Policy {
        roots,
        exports,
        shares: Box::new(move |symbol| named.contains_key(symbol.name.as_bytes())),
        supply: gives.map(|gives| Supply {
            is_elsewhere: Box::new(move |name| is_defined(name) || !gives(name)),
            ..Supply::default()
        }),
    }
}

/// What stays visible is what the module's object needs, and the header's names.
pub fn library(options: &Options, plan: &Plan, program: &mut Program, linker: &Linker) -> Policy<'static> {
    let needed = linker.claims().filter(|(_, claim)| !claim.is_definition());
    let needed = needed.map(|(name, _)| String::from_utf8_lossy(name).into_owned());
    let start = format!("{}_", plan.prefix);
    let public =
        program.symbols().iter().filter(|it| it.linkage == Linkage::Export && it.name.starts_with(&start));
    let names: BTreeSet<_> = needed.chain(public.map(|symbol| symbol.name.clone())).collect();
    let withholds = if options.target.system() == System::Macos { is_libsystems } else { is_glibcs };
    Policy {
        roots: names.iter().map(|name| program.require(name)).collect(),
        exports: names.into_iter().collect(),
        shares: Box::new(|_| false),
        supply: Some(Supply { withholds, ..Supply::default() }),
    }
}

/// A library's runtime uses only what glibc and the bundled libc lay out alike, so it leaves all of that to its host.
fn is_glibcs(name: &str) -> bool {
    name == "__errno_location" || !is_reserved(name)
}

/// On macOS the libc's other functions stay in the library, since they are what knows libSystem's names and
/// habits. These hold the state of the process, or are faster there.
fn is_libsystems(name: &str) -> bool {
    const NAMES: &str = "abort calloc environ exit free malloc memchr memcmp memcpy memmove memset realloc strchr \
        strcmp strlen strncmp strrchr";
    NAMES.split(' ').any(|known| known == name)
}

/// Beside `main`, what a lifted module and its runtime need stays visible.
pub fn text(program: &Program, lifted: Option<&Module>) -> Result<Policy<'static>, Error> {
    if program.find("free").is_some_and(|sym| program.symbols()[sym.index()].linkage.is_defined()) {
        return Err("`free`: a replacement for the libc's allocator cannot be written as C".into());
    }
    let symbols = lifted.iter().flat_map(|lifted| &lifted.decls.symbols);
    let imports =
        symbols.filter(|symbol| symbol.linkage == Linkage::Import).map(|symbol| symbol.name.as_str());
    let names: Vec<_> = imports.chain([MAIN, GRANTS, FILES, PREOPEN]).collect();
    let is_elsewhere = Box::new(|name: &str| {
        !name.starts_with("__") || ir::IS_WHOLE && backend_c::Library::get().defines(name)
    });
    Ok(Policy {
        roots: names.iter().filter_map(|name| program.find(name)).collect(),
        exports: names.into_iter().map(String::from).collect(),
        shares: Box::new(|_| false),
        supply: Some(Supply { is_elsewhere, yields: true, ..Supply::default() }),
    })
}
