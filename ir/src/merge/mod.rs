//! Joins modules into one program, which can then be optimized as a whole.
//!
//! Symbols are resolved by the linker's own rules, one module at a time. The first module keeps its indices, so a
//! single one costs nothing to join, and no symbol of the program is ever renumbered.

mod assembly;
mod claims;
mod library;
mod references;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use symbols::{Claim, Verdict, duplicate, quoted};

use crate::{Data, Func, Hook, Linkage, Module, Sym, Symbol, SymbolKind};
pub use assembly::bind_asm_symbols;
pub use library::Provider;
use references::{data_references, rename_data, rename_func};

/// Where the module holds a symbol's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Home {
    Nowhere,
    Func(u32),
    Data(u32),
    Alias(u32),
}

/// The files that a program's definitions, and its uses of undefined symbols, came from.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    files: Vec<String>,
    by_symbol: Vec<u32>,
    /// Noted before inlining moves a use into another file's function.
    import_uses: Vec<(Sym, u32)>,
}

impl Origins {
    pub fn file(&self, sym: Sym) -> Option<&str> {
        self.by_symbol.get(sym.index()).map(|&file| self.files[file as usize].as_str())
    }

    /// Each symbol that the program needs from outside, with each file that uses it.
    pub fn import_uses(&self) -> impl Iterator<Item = (Sym, &str)> {
        self.import_uses.iter().map(|&(sym, file)| (sym, self.files[file as usize].as_str()))
    }

    /// The number of the file that is being added.
    fn current(&self) -> u32 {
        self.files.len() as u32 - 1
    }
}

pub struct Program {
    module: Module,
    names: FxHashMap<String, Sym>,
    homes: Vec<Home>,
    origins: Origins,
    problems: Vec<String>,
}

impl Program {
    pub fn new(module: Module) -> Program {
        let count = module.decls.symbols.len();
        let origins =
            Origins { files: vec![module.name.clone()], by_symbol: vec![0; count], import_uses: Vec::new() };
        let visible =
            module.decls.symbols.iter().zip(0..).filter(|(symbol, _)| symbol.linkage != Linkage::Internal);
        let names = visible.map(|(symbol, index)| (symbol.name.clone(), Sym(index))).collect();
        let mut program =
            Program { module, names, homes: vec![Home::Nowhere; count], origins, problems: Vec::new() };
        program.index_definitions();
        program
    }

    fn index_definitions(&mut self) {
        let Module { funcs, data, aliases, .. } = &self.module;
        let funcs = funcs.iter().zip(0..).map(|(func, at)| (func.sym, Home::Func(at)));
        let data = data.iter().zip(0..).map(|(data, at)| (data.sym, Home::Data(at)));
        let aliases = aliases.iter().zip(0..).map(|(&(sym, _), at)| (sym, Home::Alias(at)));
        for (sym, home) in funcs.chain(data).chain(aliases) {
            self.homes[sym.index()] = home;
        }
    }

    /// Adds another module. [`Program::finish`] reports the symbols that are defined twice.
    pub fn add(&mut self, module: Module) {
        let Module { name, decls, funcs, data, aliases, constructors, destructors, sections, assembly } =
            module;
        assert!(assembly.is_none(), "a module with `asm` outside functions is compiled alone");
        self.origins.files.push(name);
        let sigs: Vec<_> = decls.sigs().iter().map(|sig| self.module.decls.intern_sig(sig)).collect();
        // A definition that loses its name stays under a symbol of its own, for the sake of its aliases.
        let (uses, owners): (Vec<Sym>, Vec<Sym>) =
            decls.symbols.into_iter().map(|new| self.resolve(new)).unzip();
        let first_unit = self.module.decls.units.len() as u32;
        for mut unit in decls.units {
            unit.globals.iter_mut().for_each(|global| global.sym = owners[global.sym.index()]);
            self.module.decls.units.push(unit);
        }
        for mut func in funcs {
            func.source
                .iter_mut()
                .flat_map(|source| &mut source.scopes)
                .for_each(|scope| scope.unit += first_unit);
            rename_func(&mut func, |sym| uses[sym.index()], |sig| sigs[sig.index()]);
            self.add_func(owners[func.sym.index()], func);
        }
        for mut data in data {
            rename_data(&mut data, |sym| uses[sym.index()]);
            self.add_data(owners[data.sym.index()], data);
        }
        for (alias, target) in aliases {
            self.add_alias(owners[alias.index()], owners[target.index()]);
        }
        self.module.sections.extend(sections.into_iter().map(|(sym, name)| (owners[sym.index()], name)));
        let renamed = |hook: Hook| Hook { sym: uses[hook.sym.index()], ..hook };
        self.module.constructors.extend(constructors.into_iter().map(renamed));
        self.module.destructors.extend(destructors.into_iter().map(renamed));
    }

    /// The symbol that uses of `new` mean, and the one that takes its definition.
    fn resolve(&mut self, new: Symbol) -> (Sym, Sym) {
        let known = new.linkage.claim().and_then(|claim| Some((claim, self.find(&new.name)?)));
        let Some((claim, sym)) = known else {
            let sym = self.declare(new);
            return (sym, sym);
        };
        self.check_kinds(sym, &new);
        // A definition that `internalize` has hidden still holds its name.
        let earlier = self.module.decls[sym].linkage.claim().unwrap_or(Claim::Strong);
        match (claim.against(earlier), claim.is_definition()) {
            (Verdict::Wins, false) => self.module.decls[sym].linkage = new.linkage,
            (_, false) => {}
            (Verdict::Wins, true) => {
                if earlier.is_definition() {
                    self.displace(sym);
                }
                self.take_over(sym, new);
            }
            (verdict, true) => {
                if verdict == Verdict::Duplicate {
                    let [first, second] = self.rivals(sym);
                    self.problems.push(duplicate(new.name.as_bytes(), first, second));
                }
                return (sym, self.declare_internal(new));
            }
        }
        (sym, sym)
    }

    /// What `require` asks for passes as a function, whatever it is.
    fn check_kinds(&mut self, sym: Sym, new: &Symbol) {
        let kinds = [self.module.decls[sym].kind, new.kind];
        if kinds.contains(&SymbolKind::ThreadLocal) && kinds.contains(&SymbolKind::Data) {
            let (name, [first, second]) = (quoted(new.name.as_bytes()), self.rivals(sym));
            self.problems.push(format!("symbol {name}, thread-local in only one of {first} and {second}"));
        }
    }

    /// The file that has the symbol so far, and the one that is being added.
    fn rivals(&self, sym: Sym) -> [&str; 2] {
        let origins = &self.origins;
        [origins.by_symbol[sym.index()], origins.current()].map(|file| origins.files[file as usize].as_str())
    }

    fn declare(&mut self, symbol: Symbol) -> Sym {
        let sym = Sym::new(self.homes.len());
        if symbol.linkage != Linkage::Internal {
            self.names.insert(symbol.name.clone(), sym);
        }
        self.module.decls.symbols.push(symbol);
        self.homes.push(Home::Nowhere);
        self.origins.by_symbol.push(self.origins.current());
        sym
    }

    fn declare_internal(&mut self, symbol: Symbol) -> Sym {
        self.declare(Symbol { linkage: Linkage::Internal, ..symbol })
    }

    fn take_over(&mut self, sym: Sym, new: Symbol) {
        self.module.decls[sym] = new;
        self.origins.by_symbol[sym.index()] = self.origins.current();
    }

    /// Moves the definition of `sym` to a new internal symbol.
    fn displace(&mut self, sym: Sym) {
        let owner = self.declare_internal(self.module.decls[sym].clone());
        self.origins.by_symbol[owner.index()] = self.origins.by_symbol[sym.index()];
        self.homes.swap(sym.index(), owner.index());
        match self.homes[owner.index()] {
            Home::Func(at) => self.module.funcs[at as usize].sym = owner,
            Home::Data(at) => self.module.data[at as usize].sym = owner,
            Home::Alias(at) => self.module.aliases[at as usize].0 = owner,
            Home::Nowhere => {}
        }
        self.module.aliases.iter_mut().filter(|(_, target)| *target == sym).for_each(|alias| alias.1 = owner);
        self.module
            .sections
            .iter_mut()
            .filter(|(placed, _)| *placed == sym)
            .for_each(|entry| entry.0 = owner);
    }

    fn add_func(&mut self, sym: Sym, mut func: Func) {
        func.sym = sym;
        self.homes[sym.index()] = Home::Func(self.module.funcs.len() as u32);
        self.module.funcs.push(func);
    }

    fn add_data(&mut self, sym: Sym, data: Data) {
        self.homes[sym.index()] = Home::Data(self.module.data.len() as u32);
        self.module.data.push(Data { sym, ..data });
    }

    fn add_alias(&mut self, sym: Sym, target: Sym) {
        self.homes[sym.index()] = Home::Alias(self.module.aliases.len() as u32);
        self.module.aliases.push((sym, target));
    }

    /// The symbol, defined or not, that has `name` and is not internal.
    pub fn find(&self, name: &str) -> Option<Sym> {
        self.names.get(name).copied()
    }

    /// The symbol named `name`, which the program needs from now on.
    pub fn require(&mut self, name: &str) -> Sym {
        let kind = SymbolKind::Func;
        self.resolve(Symbol {
            name: name.into(),
            kind,
            linkage: Linkage::Import,
            hidden: false,
            is_indirect: false,
        })
        .0
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn symbols(&self) -> &[Symbol] {
        &self.module.decls.symbols
    }

    /// Drops the definitions that `roots`, constructors and destructors do not reach. Undefined symbols
    /// that they do reach are taken from `provider`.
    pub fn keep_reachable(&mut self, roots: Vec<Sym>, mut provider: Option<Provider<'_>>) {
        let mut work = roots;
        work.extend(self.module.implicit_uses());
        self.origins.files.push(provider.as_ref().map_or("", |provider| provider.name).into());
        let mut reached = Vec::new();
        while let Some(sym) = work.pop() {
            reached.resize(self.homes.len(), false);
            // A weak reference takes nothing, and leaves the symbol for a strong one to find.
            if reached[sym.index()] || self.module.decls[sym].linkage == Linkage::WeakImport {
                continue;
            }
            reached[sym.index()] = true;
            if let (Home::Nowhere, Some(provider)) = (self.homes[sym.index()], &mut provider) {
                provider.define(self, sym);
            }
            match self.homes[sym.index()] {
                Home::Func(at) => work.extend(self.module.funcs[at as usize].named_symbols()),
                Home::Data(at) => work.extend(data_references(&self.module.data[at as usize])),
                Home::Alias(at) => work.push(self.module.aliases[at as usize].1),
                Home::Nowhere => {}
            }
        }
        reached.resize(self.homes.len(), false);
        self.drop_definitions(&reached);
        if let Some(provider) = provider.filter(|provider| provider.is_last) {
            provider.settle_absent(self);
        }
        self.note_import_uses();
    }

    fn note_import_uses(&mut self) {
        let Module { decls, funcs, data, .. } = &self.module;
        if !decls.symbols.iter().any(|symbol| symbol.linkage == Linkage::Import) {
            return;
        }
        let in_funcs = funcs.iter().flat_map(|func| func.named_symbols().map(|used| (used, func.sym)));
        let in_data = data.iter().flat_map(|data| data_references(data).map(|used| (used, data.sym)));
        let imports = in_funcs.chain(in_data).filter(|&(used, _)| decls[used].linkage == Linkage::Import);
        let mut uses: Vec<_> =
            imports.map(|(used, user)| (used, self.origins.by_symbol[user.index()])).collect();
        uses.sort_unstable();
        uses.dedup();
        self.origins.import_uses = uses;
    }

    /// Turns every symbol that is not `kept` into an import that nothing uses.
    fn drop_definitions(&mut self, kept: &[bool]) {
        self.module.funcs.retain(|func| kept[func.sym.index()]);
        self.module.data.retain(|data| kept[data.sym.index()]);
        self.module.aliases.retain(|(alias, _)| kept[alias.index()]);
        for (symbol, _) in self.module.decls.symbols.iter_mut().zip(kept).filter(|(_, kept)| !**kept) {
            symbol.linkage = Linkage::WeakImport;
        }
        self.homes.fill(Home::Nowhere);
        self.index_definitions();
    }

    /// Makes every definition internal whose name is not needed outside the program. It also
    /// becomes hidden, which tells it from one that was internal to its own module.
    pub fn internalize(&mut self, is_needed: impl Fn(&str) -> bool) {
        for symbol in &mut self.module.decls.symbols {
            if matches!(symbol.linkage, Linkage::Export | Linkage::Weak) && !is_needed(&symbol.name) {
                (symbol.linkage, symbol.hidden) = (Linkage::Internal, true);
            }
        }
    }

    /// The joined module, or a message for each symbol that is defined twice.
    pub fn finish(self) -> Result<(Module, Origins), Vec<String>> {
        if self.problems.is_empty() { Ok((self.module, self.origins)) } else { Err(self.problems) }
    }
}
