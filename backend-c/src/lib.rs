//! Prints a whole program's IR as one file of plain C.
//!
//! A [`Printer`] settles the names of one module. Each function is then a job of its own, and
//! [`Printer::file`] joins them with the variables and with what they need of the [`Library`].
//!
//! Every name at file scope starts with `bl_`, with `bl` and a symbol's number, or with `bootlift_`. Those in a
//! generated function start with `_`.

mod data;
mod file;
mod function;
mod interface;
mod library;
mod piece;
mod symbols;
mod tokens;
mod types;
mod vector;

pub use function::Function;
pub use interface::Interface;
use ir::{Decls, Func, Module, SigId, Sym};
pub use library::Library;
use piece::Piece;
use symbols::Symbols;
pub use tokens::is_reserved;
use types::Prototype;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Some of the code came from C, and so relies on the target's ABI.
    pub has_c: bool,
    /// Some of the code was lifted, so a trap goes to the runtime.
    pub has_wasm: bool,
    /// The file is a library, and has no `main`.
    pub interface: Option<&'a Interface>,
}

pub struct Printer<'a> {
    module: &'a Module,
    decls: &'a Decls,
    library: &'a Library,
    options: Options<'a>,
    symbols: Symbols,
    /// By signature.
    prototypes: Vec<Prototype>,
    /// The structures that the prototypes name.
    types: Vec<Piece>,
    /// By symbol, the signatures of the functions that the module holds.
    defined_by: Vec<Option<SigId>>,
}

impl<'a> Printer<'a> {
    /// The module may lack the bodies of functions that are only ever called by their own signatures.
    pub fn new(module: &'a Module, library: &'a Library, options: Options<'a>) -> Printer<'a> {
        let (decls, mut types) = (&module.decls, Vec::new());
        let prototypes =
            decls.sigs().iter().map(|sig| Prototype::new(sig, decls.target, &mut types)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        types.retain(|piece| seen.insert(piece.names.clone()));
        let mut defined_by = vec![None; decls.symbols.len()];
        module.funcs.iter().for_each(|func| defined_by[func.sym.index()] = Some(func.sig));
        let symbols = Symbols::new(module, library, options.has_c, options.interface);
        Printer { module, decls, library, options, symbols, prototypes, types, defined_by }
    }

    /// Never fails: what cannot be printed is reported by [`Printer::file`], if the program reaches it.
    pub fn function(&self, func: &Func) -> Function {
        function::print(self, func)
    }

    fn prototype(&self, sig: SigId) -> &Prototype {
        &self.prototypes[sig.index()]
    }

    fn refusal(&self, sym: Sym, what: &str) -> String {
        format!("`{}`: {what} cannot be written as C", self.decls[sym].name)
    }
}
