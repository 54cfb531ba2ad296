//! The small modules and functions that no source gives.

use ir::{Builder, Data, Decls, Hook, Linkage, Module, Param, Pointer, Signature, SymbolKind, Target};

/// The file that messages name for them.
pub const NAME: &str = "<command>";
/// What a lifted module's glue defines for the runtime. The last is there only if LLVM compiles code that throws.
pub const GRANTS: &str = "__wasi_grants";
pub const FILES: &str = "__wasi_files";
pub const PREOPEN: &str = "__wasi_preopen";
pub const FIND_HANDLER: &str = "__wasm_find_handler";

pub fn empty(target: Target) -> Module {
    Module { name: NAME.into(), decls: Decls::new(target), ..Module::default() }
}

/// Defines `name` as a call of the runtime's `target`. They have at most one result.
pub fn define_forwarder(module: &mut Module, name: &str, target: &str, signature: &Signature) {
    let decls = &mut module.decls;
    let sig = decls.intern_sig(signature);
    let own = decls.declare(name, SymbolKind::Func, Linkage::Export);
    let target = decls.declare(target, SymbolKind::Func, Linkage::Import);
    let mut builder = Builder::default();
    builder.start(decls, own, sig);
    let callee = builder.sym_addr(target);
    let args: Vec<_> = (0..signature.params.len()).map(|nth| builder.param(nth)).collect();
    let result = [builder.call(decls, sig, callee, &args)];
    builder.ret(&result[..signature.results.len()]);
    builder.finish();
    module.funcs.push(builder.func);
}

/// The constant `sym`, which holds the address of `target`.
pub fn pointer(sym: ir::Sym, target: ir::Sym) -> Data {
    let pointers = vec![Pointer { offset: 0, sym: target, addend: 0 }];
    Data { sym, size: 8, align: 8, bytes: vec![0; 8], pointers, ..Data::default() }
}

/// What gcc's `crtbegin.o` would give: the handle under which `atexit` files this image's functions, and for a
/// library a destructor that runs them before it is unloaded.
pub fn handle(target: Target, finalizes: bool) -> Module {
    let mut module = empty(target);
    let decls = &mut module.decls;
    let sym = decls.declare("__dso_handle", SymbolKind::Data, Linkage::Weak);
    decls[sym].hidden = true;
    module.data.push(pointer(sym, sym));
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
