//! A module: symbols, signatures, functions and data.
//!
//! [`Decls`] is all that compiling one function needs to know of the rest, so workers share it
//! while each owns its function.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::{Func, SigId, Sym, Target, Type, source};

/// The import that throws: a `Conv::Instance` function without parameters, which leaves every frame up to the
/// innermost catching call.
pub const UNWIND: &str = "__wasm_unwind";

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The file that it came from, for errors.
    pub name: String,
    pub decls: Decls,
    pub funcs: Vec<Func>,
    pub data: Vec<Data>,
    /// Second names: the first symbol of each pair is defined to be the second.
    pub aliases: Vec<(Sym, Sym)>,
    pub constructors: Vec<Hook>,
    pub destructors: Vec<Hook>,
    /// The definitions that lie in a section of the program's choice, through which it may reach them.
    pub sections: Vec<(Sym, String)>,
    /// A module that has this is never merged with another.
    pub assembly: Option<FileAsm>,
}

/// All the `asm` outside a file's functions.
#[derive(Clone, Debug, Default)]
pub struct FileAsm {
    /// With line markers.
    pub text: String,
    /// The symbols that the text may name, as [`bind_asm_symbols`](crate::merge::bind_asm_symbols) finds them.
    pub symbols: Vec<Sym>,
    /// `file:line:column` of the first, for errors.
    pub location: String,
}

impl Module {
    /// The symbols that are used though no IR names them: constructors, destructors, and those in a section or in `asm`.
    pub fn implicit_uses(&self) -> impl Iterator<Item = Sym> {
        let hooks = self.constructors.iter().chain(&self.destructors).map(|hook| hook.sym);
        let in_assembly = self.assembly.iter().flat_map(|it| it.symbols.iter().copied());
        hooks.chain(self.sections.iter().map(|&(sym, _)| sym)).chain(in_assembly)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Decls {
    pub target: Target,
    pub symbols: Vec<Symbol>,
    /// Where the heap region starts, if the module has one.
    pub heap: Option<HeapBase>,
    /// The variable and the offset at which an `I64` tells the heap's present size, unless other threads share it.
    pub heap_size: Option<(Sym, i32)>,
    /// The bytes that the heap has from the start.
    pub least_heap_size: u64,
    /// Whether it imports [`UNWIND`], so that an exception may pass through any `Conv::Instance` function.
    pub unwinds: bool,
    /// What the stack protector uses, once that is declared.
    pub canary: Option<crate::canary::Symbols>,
    /// The sources, if a debugger is to know them.
    pub units: Vec<source::Unit>,
    sigs: Vec<Signature>,
    sig_ids: FxHashMap<Signature, SigId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapBase {
    /// An address below 2 GiB, which becomes part of each access's displacement.
    Fixed(u32),
    /// The address that this variable holds. It is set before any `Conv::Instance` function runs, and
    /// the back end keeps it in a register.
    Variable(Sym),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Internal symbols need not have distinct names, or any.
    pub name: String,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    /// Not visible outside the executable or library that it is linked into.
    pub hidden: bool,
    /// It is an alias of a function that is called once, as the program is loaded, and gives the address to use.
    pub is_indirect: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Func,
    Data,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Defined elsewhere.
    Import,
    /// Defined elsewhere, or null.
    WeakImport,
    Internal,
    Export,
    /// Defined here, unless another module defines it too.
    Weak,
}

impl Linkage {
    pub fn is_defined(self) -> bool {
        !matches!(self, Linkage::Import | Linkage::WeakImport)
    }

    /// Whether the definition in this module is the one that the program uses.
    pub fn is_final(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Export)
    }
}

/// A call carries its own signature, which for a variadic callee lists the actual arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: Vec<Param>,
    /// At most two integers and two floats, or on AArch64 four floats. More go through memory.
    pub results: Vec<Type>,
    /// For a variadic function, how many of `params` are named.
    pub variadic: Option<u32>,
    pub conv: Conv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// In the next free register of its class, or on the stack.
    Value(Type),
    /// The value is an address, and the callee's is that of a copy on the stack.
    Copied { size: u32, align: u32 },
    /// The address for a result in memory, where that has a register of its own: `x8` on AArch64.
    ResultAddress,
}

impl Param {
    pub fn ty(self, target: Target) -> Type {
        match self {
            Param::Value(ty) => ty,
            Param::Copied { .. } | Param::ResultAddress => target.pointer(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Conv {
    /// The target's C convention.
    #[default]
    C,
    /// Between the functions of one instance, which alone reach its heap region, make tail calls and pass its
    /// exceptions on. A function of either convention may call the other kind.
    Instance,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    pub sym: Sym,
    pub size: u64,
    pub align: u32,
    pub writable: bool,
    /// The first bytes, which cover every pointer. The rest are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub pointers: Vec<Pointer>,
    /// With this it is a function that is compiled already. To a pass that is only bytes which name symbols.
    pub code: Option<Box<MachineCode>>,
}

/// What a compiled function has beside its bytes and the symbols that they name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineCode {
    /// Where the instructions end.
    pub text_size: u32,
    /// How each pointer is written, in the back end's own numbers.
    pub kinds: Vec<u8>,
    /// For the unwind table.
    pub frame_rules: Option<Vec<u8>>,
}

/// What a function may read and write beside its own frame, as another optimizer is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub reads: Touched,
    pub writes: Touched,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    Nothing,
    /// The objects that its pointer parameters lie in.
    Arguments,
    #[default]
    Anything,
}

/// A word of data that holds an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub offset: u32,
    pub sym: Sym,
    pub addend: i32,
}

/// A function to run at start or exit. Constructors of lower priority run first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    pub sym: Sym,
    pub priority: u16,
}

impl Decls {
    pub fn new(target: Target) -> Decls {
        Decls { target, ..Decls::default() }
    }

    pub fn declare(&mut self, name: impl Into<String>, kind: SymbolKind, linkage: Linkage) -> Sym {
        self.symbols.push(Symbol { name: name.into(), kind, linkage, hidden: false, is_indirect: false });
        Sym::new(self.symbols.len() - 1)
    }

    /// The visible symbol of this name, which is imported unless the module defines it.
    pub fn require(&mut self, name: &str, kind: SymbolKind) -> Sym {
        let known = self.symbols.iter().position(|it| it.name == name && it.linkage != Linkage::Internal);
        let sym = known.map_or_else(|| self.declare(name, kind, Linkage::Import), Sym::new);
        if !self[sym].linkage.is_defined() {
            (self[sym].kind, self[sym].linkage) = (kind, Linkage::Import);
        }
        sym
    }

    /// Equal signatures get equal ids.
    pub fn intern_sig(&mut self, sig: &Signature) -> SigId {
        if let Some(&id) = self.sig_ids.get(sig) {
            return id;
        }
        let id = SigId::new(self.sigs.len());
        self.sigs.push(sig.clone());
        self.sig_ids.insert(sig.clone(), id);
        id
    }

    pub fn sigs(&self) -> &[Signature] {
        &self.sigs
    }
}

impl Index<Sym> for Decls {
    type Output = Symbol;

    fn index(&self, sym: Sym) -> &Symbol {
        &self.symbols[sym.index()]
    }
}

impl IndexMut<Sym> for Decls {
    fn index_mut(&mut self, sym: Sym) -> &mut Symbol {
        &mut self.symbols[sym.index()]
    }
}

impl Index<SigId> for Decls {
    type Output = Signature;

    fn index(&self, sig: SigId) -> &Signature {
        &self.sigs[sig.index()]
    }
}
