//! Makes an object of a module whose functions are compiled.

use ir::merge::Origins;
use ir::{Linkage, Module, SigId, Sym, SymbolKind};
use rustc_hash::FxHashMap;
use symbols::{Binding, Error};

use super::{Form, Function, Hole, Meaning, Object, Segment, Target};
use crate::Code;
use crate::emit::Reference;
use crate::lower::function_type;

/// An undefined function of this name and then another is that import of WASI's, as in wasi-libc.
const WASI_PREFIX: &str = "__imported_wasi_snapshot_preview1_";
const WASI_MODULE: &str = "wasi_snapshot_preview1";

struct Builder<'a> {
    module: &'a Module,
    origins: &'a Origins,
    object: Object<'a>,
    /// By `Sym`, once it is defined or used.
    symbols: Vec<Option<u32>>,
    /// The symbol through which a function is called with a type.
    callees: FxHashMap<(Sym, u32), u32>,
    /// By `SigId`.
    types: Vec<Option<u32>>,
}

impl<'a> Object<'a> {
    pub fn from_module(
        module: &'a Module,
        code: &'a [Code],
        origins: &'a Origins,
    ) -> Result<Object<'a>, Error> {
        let decls = &module.decls;
        let uses = origins.import_uses().map(|(sym, file)| (decls[sym].name.as_str(), file)).collect();
        let mut builder = Builder {
            module,
            origins,
            object: Object { name: module.name.clone(), uses, ..Object::default() },
            symbols: vec![None; decls.symbols.len()],
            callees: FxHashMap::default(),
            types: vec![None; decls.sigs().len()],
        };
        builder.define_all(code)?;
        for (nth, code) in code.iter().enumerate() {
            let holes = code.body.references.iter().map(|&(offset, it)| builder.hole(offset, it)).collect();
            builder.object.functions[nth].holes = holes;
        }
        for (nth, data) in module.data.iter().enumerate() {
            for pointer in &data.pointers {
                let target = Target::Address(builder.symbol(pointer.sym), pointer.addend);
                builder.object.segments[nth].holes.push(Hole {
                    offset: pointer.offset,
                    form: Form::Word,
                    target,
                });
            }
        }
        builder.object.constructors = builder.hooks(&module.constructors);
        builder.object.destructors = builder.hooks(&module.destructors);
        Ok(builder.object)
    }
}

impl<'a> Builder<'a> {
    fn define_all(&mut self, code: &'a [Code]) -> Result<(), Error> {
        let module = self.module;
        for Code { sym, sig, align_bits, body } in code {
            let function = Function {
                ty: self.ty(*sig),
                align_bits: *align_bits,
                bytes: body.bytes.as_slice().into(),
                holes: Vec::new(),
            };
            let meaning = self.object.add_function(function);
            self.declare(*sym, meaning);
        }
        for data in &module.data {
            let name = || symbols::quoted(module.decls[data.sym].name.as_bytes());
            let size =
                u32::try_from(data.size).map_err(|_| Error::new(format!("{} is too large", name())))?;
            let segment = Segment { bytes: &data.bytes, size, align: data.align.max(1), holes: Vec::new() };
            let meaning = self.object.add_segment(segment);
            self.declare(data.sym, meaning);
        }
        let targets: FxHashMap<Sym, Sym> = module.aliases.iter().copied().collect();
        for &(alias, target) in &module.aliases {
            let chain = std::iter::successors(Some(target), |sym| targets.get(sym).copied());
            if let Some(defined) = chain.take(targets.len()).find_map(|sym| self.symbols[sym.index()]) {
                self.declare(alias, self.object.symbols[defined as usize].meaning);
            }
        }
        Ok(())
    }

    fn declare(&mut self, sym: Sym, meaning: Meaning<'a>) -> u32 {
        let ir::Symbol { name, linkage, .. } = &self.module.decls[sym];
        let binding = match linkage {
            Linkage::Internal => Binding::Local,
            Linkage::Import | Linkage::Export => Binding::Global,
            Linkage::WeakImport | Linkage::Weak => Binding::Weak,
        };
        let symbol = self.object.add_symbol(name, binding, meaning);
        self.object.symbols[symbol as usize].source = self.origins.file(sym);
        self.symbols[sym.index()].get_or_insert(symbol);
        symbol
    }

    fn ty(&mut self, sig: SigId) -> u32 {
        let intern = || self.object.types.intern(function_type(&self.module.decls[sig]));
        *self.types[sig.index()].get_or_insert_with(intern)
    }

    fn missing_function(&mut self, sym: Sym, ty: u32) -> u32 {
        let import = self.module.decls[sym].name.strip_prefix(WASI_PREFIX).map(|name| (WASI_MODULE, name));
        let symbol = self.declare(sym, Meaning::MissingFunction { ty, import });
        self.callees.insert((sym, ty), symbol);
        symbol
    }

    /// The symbol for an address. That of a missing function tells nothing of its type.
    fn symbol(&mut self, sym: Sym) -> u32 {
        match (self.symbols[sym.index()], self.module.decls[sym].kind) {
            (Some(symbol), _) => symbol,
            (None, SymbolKind::Func) => {
                let ty = self.object.types.procedure(0);
                self.missing_function(sym, ty)
            }
            (None, _) => self.declare(sym, Meaning::MissingData),
        }
    }

    /// A symbol has one type, so a missing function gets one for each type that it is called with.
    fn callee(&mut self, sym: Sym, ty: u32) -> u32 {
        if let Some(&known) = self.callees.get(&(sym, ty)) {
            return known;
        }
        let is_defined = |&symbol: &u32| self.object.symbols[symbol as usize].is_defined();
        let Some(defined) = self.symbols[sym.index()].filter(is_defined) else {
            return self.missing_function(sym, ty);
        };
        let callee = self.object.callable_as(defined, ty);
        self.callees.insert((sym, ty), callee);
        callee
    }

    fn hole(&mut self, offset: u32, reference: Reference) -> Hole {
        let target = match reference {
            Reference::Callee(sym, sig) => {
                let ty = self.ty(sig);
                Target::Callee(self.callee(sym, ty))
            }
            Reference::Address(sym, addend) => {
                return Hole {
                    offset,
                    form: Form::Signed,
                    target: Target::Address(self.symbol(sym), addend),
                };
            }
            Reference::Type(sig) => Target::Type(self.ty(sig)),
            Reference::StackPointer => Target::StackPointer,
            Reference::JumpTag => Target::JumpTag,
        };
        Hole { offset, form: Form::Unsigned, target }
    }

    fn hooks(&mut self, hooks: &[ir::Hook]) -> Vec<(u32, u32)> {
        hooks.iter().map(|hook| (hook.priority.into(), self.symbol(hook.sym))).collect()
    }
}
