//! Takes single functions and variables from a library as a program turns out to need them.

use rustc_hash::FxHashMap;

use super::Program;
use super::references::{make_null, rename_data, rename_func};
use crate::binary::{Definition, Entry, Library};
use crate::{Data, Linkage, Module, Sym, Symbol, SymbolKind};

/// Whether the library's own uses of a symbol go to a definition of that name in the program.
type Replaceable = fn(&Symbol) -> bool;

/// A library, and what one program has taken from it.
pub struct Provider<'a> {
    pub(super) name: &'a str,
    library: Library<'a>,
    is_replaceable: Replaceable,
    defined_elsewhere: &'a dyn Fn(&str) -> bool,
    /// The names that stay undefined, though the library has them.
    pub withholds: fn(&str) -> bool,
    /// Nothing is added to the program afterward, so what it has not taken by now stays absent.
    pub is_last: bool,
    /// Functions come as machine code where the library has that, and the program could not make them smaller.
    pub gives_machine_code: bool,
    /// The internal symbol of each entry that has one.
    symbols: FxHashMap<Entry, Sym>,
    /// The entries of internal symbols that are declared but not yet defined.
    pending: FxHashMap<Sym, Entry>,
}

impl<'a> Provider<'a> {
    /// `name` is for messages. `defined_elsewhere` knows the names that objects outside the program define.
    pub fn new(
        name: &'a str,
        library: Library<'a>,
        is_replaceable: Replaceable,
        defined_elsewhere: &'a dyn Fn(&str) -> bool,
    ) -> Provider<'a> {
        let (symbols, pending) = Default::default();
        Provider {
            name,
            library,
            is_replaceable,
            defined_elsewhere,
            withholds: |_| false,
            is_last: false,
            gives_machine_code: false,
            symbols,
            pending,
        }
    }

    /// Makes the library itself use whatever else defines one of its names, and never a copy of its own.
    pub fn yielding(self) -> Provider<'a> {
        Provider { is_replaceable: |_| true, ..self }
    }

    /// Gives `sym`, which has no definition, the library's if it has one.
    pub(super) fn define(&mut self, program: &mut Program, sym: Sym) {
        let Some(entry) = self.pending.remove(&sym).or_else(|| self.take_by_name(program, sym)) else {
            return;
        };
        match self.machine_code(entry).map_or_else(|| self.library.definition(entry), Definition::Data) {
            Definition::None => {}
            Definition::Func(mut func) => {
                let calls = func.insts.iter().filter(|inst| inst.op.is_call()).map(|inst| inst.sig());
                let mut sigs = FxHashMap::default();
                for sig in calls.chain([func.sig]) {
                    let intern = || program.module.decls.intern_sig(&self.library.signature(entry, sig));
                    sigs.entry(sig).or_insert_with(intern);
                }
                rename_func(&mut func, |used| self.reference(program, entry.sibling(used)), |sig| sigs[&sig]);
                program.add_func(sym, *func);
            }
            Definition::Data(mut data) => {
                rename_data(&mut data, |used| self.reference(program, entry.sibling(used)));
                program.add_data(sym, data);
            }
            Definition::Alias(target) => {
                let target = self.own_definition(program, entry.sibling(target));
                program.add_alias(sym, target);
            }
        }
    }

    fn machine_code(&self, entry: Entry) -> Option<Data> {
        let code = self.gives_machine_code.then(|| self.library.machine_code(entry))??;
        (!code.pointers.iter().any(|field| self.depends_on_program(entry.sibling(field.sym)))).then_some(code)
    }

    /// Whether it is a variable that the program defines, or that may be [absent](Self::settle_absent).
    fn depends_on_program(&self, entry: Entry) -> bool {
        let Symbol { name, kind, linkage, .. } = self.library.symbol(entry);
        kind == SymbolKind::Data
            && (linkage == Linkage::WeakImport
                || linkage == Linkage::Import && self.library.find(&name).is_none())
    }

    /// The library tests a weak reference to one of its variables to learn whether a program has the part that defines
    /// it. Where it has not, the address becomes null, so that the optimizer drops the test.
    pub(super) fn settle_absent(&self, program: &mut Program) {
        let Module { decls, funcs, .. } = &mut program.module;
        let is_absent = |sym: Sym| {
            let Symbol { name, kind, linkage, .. } = &decls[sym];
            (*kind, *linkage) == (SymbolKind::Data, Linkage::WeakImport)
                && !(self.defined_elsewhere)(name)
                && self.library.find(name).is_some()
        };
        funcs.iter_mut().for_each(|func| make_null(func, is_absent));
    }

    fn take_by_name(&mut self, program: &mut Program, sym: Sym) -> Option<Entry> {
        let symbol = &program.module.decls[sym];
        if symbol.linkage != Linkage::Import
            || (self.defined_elsewhere)(&symbol.name)
            || (self.withholds)(&symbol.name)
        {
            return None;
        }
        let entry = self.library.find(&symbol.name)?;
        program.take_over(sym, self.library.symbol(entry));
        Some(entry)
    }

    /// The program's symbol for a use of `entry` within the library.
    fn reference(&mut self, program: &mut Program, entry: Entry) -> Sym {
        let symbol = self.library.symbol(entry);
        if symbol.linkage == Linkage::Internal {
            return self.private_copy(program, entry);
        }
        if self.is_taken(program, &symbol.name)
            && let Some(own) = self.library.find(&symbol.name)
            && !(self.is_replaceable)(&self.library.symbol(own))
        {
            self.private_copy(program, own)
        } else {
            import(program, symbol)
        }
    }

    /// The symbol that holds the library's definition of `entry`, even if the program has its own.
    fn own_definition(&mut self, program: &mut Program, entry: Entry) -> Sym {
        let symbol = self.library.symbol(entry);
        if symbol.linkage == Linkage::Internal || self.is_taken(program, &symbol.name) {
            self.private_copy(program, entry)
        } else {
            import(program, symbol)
        }
    }

    /// Whether something other than the library defines `name`.
    fn is_taken(&self, program: &Program, name: &str) -> bool {
        let is_own = |sym: Sym| {
            program.module.decls[sym].linkage.is_defined()
                && program.origins.by_symbol[sym.index()] != program.origins.current()
        };
        program.find(name).is_some_and(is_own) || (self.defined_elsewhere)(name)
    }

    fn private_copy(&mut self, program: &mut Program, entry: Entry) -> Sym {
        *self.symbols.entry(entry).or_insert_with(|| {
            let sym = program.declare_internal(self.library.symbol(entry));
            self.pending.insert(sym, entry);
            sym
        })
    }
}

/// The program's symbol of the same name as `symbol`.
fn import(program: &mut Program, symbol: Symbol) -> Sym {
    let linkage = if symbol.linkage == Linkage::WeakImport { Linkage::WeakImport } else { Linkage::Import };
    program.resolve(Symbol { linkage, ..symbol }).0
}
