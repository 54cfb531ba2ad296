//! Strip: drops the internal definitions that nothing reaches any more.

use ir::{Linkage, Module, Sym};

#[derive(Clone, Copy)]
enum Definition {
    None,
    Func(usize),
    Data(usize),
    Alias(Sym),
}

pub fn strip(module: &mut Module) {
    let symbols = &module.decls.symbols;
    let mut definitions = vec![Definition::None; symbols.len()];
    let funcs = module.funcs.iter().enumerate().map(|(at, func)| (func.sym, Definition::Func(at)));
    let data = module.data.iter().enumerate().map(|(at, data)| (data.sym, Definition::Data(at)));
    let aliases = module.aliases.iter().map(|&(alias, sym)| (alias, Definition::Alias(sym)));
    funcs.chain(data).chain(aliases).for_each(|(sym, definition)| definitions[sym.index()] = definition);

    let visible = (0..symbols.len()).filter(|&at| symbols[at].linkage != Linkage::Internal).map(Sym::new);
    let hooks = module.implicit_uses();
    let mut work: Vec<Sym> = visible.chain(hooks).collect();
    let mut reached = vec![false; symbols.len()];
    while let Some(sym) = work.pop() {
        if !std::mem::replace(&mut reached[sym.index()], true) {
            match definitions[sym.index()] {
                Definition::Func(at) => work.extend(module.funcs[at].named_symbols()),
                Definition::Data(at) => {
                    work.extend(module.data[at].pointers.iter().map(|pointer| pointer.sym))
                }
                Definition::Alias(target) => work.push(target),
                Definition::None => {}
            }
        }
    }
    module.funcs.retain(|func| reached[func.sym.index()]);
    module.data.retain(|data| reached[data.sym.index()]);
    module.aliases.retain(|(alias, _)| reached[alias.index()]);
    // As when modules are merged, what is gone becomes an import that nothing uses.
    for (symbol, _) in module.decls.symbols.iter_mut().zip(reached).filter(|(_, reached)| !reached) {
        symbol.linkage = Linkage::WeakImport;
    }
}
