//! Makes an x86-64 executable check the processor before it runs anything else.
//!
//! The runtime's [`CHECK`] asks for x86-64-v2, and its start-up code calls that. A program that needs more or less
//! replaces it. An object says what it needs by a symbol, which other linkers ignore.

use ir::{Data, Linkage, Module, Signature, SymbolKind, Target};

use crate::driver::generated::{define_forwarder, empty};

pub const CHECK: &str = "__check_processor";
const CONSTRUCTOR: &str = "__check_processor_first";
pub const V3_MARK: &str = "__bootlift_needs_x86_64_v3";

/// Marks a module that becomes an object for x86-64-v3.
pub fn mark(module: &mut Module) {
    let sym = module.decls.declare(V3_MARK, SymbolKind::Data, Linkage::Weak);
    module.decls[sym].hidden = true;
    module.data.push(Data { sym, size: 1, align: 1, bytes: vec![1], ..Data::default() });
}

pub fn check_for(target: Target, level: &str) -> Module {
    let mut module = empty(target);
    define_forwarder(&mut module, CHECK, &format!("{CHECK}_{level}"), &Signature::default());
    module.decls.symbols.iter_mut().for_each(|symbol| symbol.hidden = true);
    module
}

/// Calls the check where the start-up code is the system's.
pub fn constructor(target: Target) -> Module {
    let mut module = empty(target);
    let check = module.decls.declare(CHECK, SymbolKind::Func, Linkage::Import);
    let sym = module.decls.declare(CONSTRUCTOR, SymbolKind::Data, Linkage::Internal);
    module.data.push(crate::driver::generated::pointer(sym, check));
    module.sections.push((sym, ".preinit_array".into()));
    module
}

/// The linker keeps the order of the entries of `.preinit_array`, and the program may have some of its own.
pub fn put_constructor_first(program: &mut Module) {
    if let Some(at) = program.data.iter().position(|data| program.decls[data.sym].name == CONSTRUCTOR) {
        program.data[..=at].rotate_right(1);
    }
}
