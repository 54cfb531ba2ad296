//! Makes a module count its calls, its edges and the targets of its indirect calls.
//!
//! The module gets one variable, the `struct unit` of `runtime/c/support/profile.c`, and a constructor that hands it to
//! the runtime. So each object counts for itself. The counters are not atomic.

use ir::{
    Block, Builder, Cfg, Data, Editor, Hook, Inlining, Inst, Linkage, Mem, Module, Op, Param, Pointer, SigId,
    Signature, Sym, SymbolKind, Type, Value,
};

use super::file::SITE_WORDS;
use super::points::{Points, hash_name};
use crate::module::References;

/// What the module will use of the runtime, though nothing in it refers to them yet.
pub const ROUTINES: [&str; 3] = ["__profile_register", "__profile_note_call", "__profile_write"];
/// It ends the program without running destructors.
const WASI_EXIT: &str = "__wasi_proc_exit";
/// The next unit, and the numbers of the words of records and of the targets, which follow in that order.
const HEADER_WORDS: usize = 3;
const WORD: Type = Type::I64;

#[derive(Clone, Copy)]
struct Routine(Sym, SigId);

/// The variable so far.
struct Unit {
    sym: Sym,
    words: Vec<u64>,
    note_call: Routine,
}

pub fn instrument(module: &mut Module) {
    let references = References::new(module);
    let [register, note_call, write] = [0, 1, 2].map(|nth| {
        let params = vec![Param::Value(WORD); [1, 2, 0][nth]];
        let sig = module.decls.intern_sig(&Signature { params, ..Signature::default() });
        Routine(module.decls.require(ROUTINES[nth], SymbolKind::Func), sig)
    });
    let sym = module.decls.declare("__profile_unit", SymbolKind::Data, Linkage::Internal);
    let mut unit = Unit { sym, words: vec![0; HEADER_WORDS], note_call };
    let (mut cfg, mut targets) = (Cfg::default(), Vec::new());
    for func in module.funcs.iter_mut().filter(|func| !func.attributes.naked) {
        let name = &module.decls[func.sym].name;
        if ROUTINES.contains(&&**name) {
            continue;
        }
        let points = Points::of(func, &mut cfg);
        // The address would keep a function that may make sense only once it is inlined.
        if references[func.sym].escapes && func.attributes.inlining != Inlining::Always {
            targets.push((func.sym, points.key(name)));
        }
        if name == WASI_EXIT {
            let call = write.call(func.edit(), &[]);
            func.edit().insert(Block::ENTRY, 0, &[call]);
        }
        unit.add_record(func.edit(), name, &points);
    }
    module.data.push(unit.finish(&targets));
    add_hooks(module, sym, register, write);
}

impl Unit {
    fn add_record(&mut self, func: &mut Editor, name: &str, points: &Points) {
        let sites = points.indirect_calls.len();
        self.words.extend([hash_name(name), points.key(name), points.counters as u64, sites as u64]);
        self.count(func, Block::ENTRY);
        for &block in &points.forks {
            for edge in func.edge_ids(block) {
                let own = func.split_edge(edge);
                self.count(func, own);
            }
        }
        for calls in points.indirect_calls.chunk_by(|a, b| a.0 == b.0) {
            self.note_targets(func, calls);
        }
    }

    /// The calls are those of one block.
    fn note_targets(&mut self, func: &mut Editor, calls: &[(Block, Value)]) {
        let (block, body, mut calls) = (calls[0].0, func.begin_body(), calls.iter().peekable());
        for at in 0..func.body(block).len() {
            let value = func.body(block)[at];
            if calls.next_if(|call| call.1 == value).is_some() {
                let (unit, offset) =
                    (self.address(func), func.constant(WORD, self.reserve(SITE_WORDS) as u64));
                let args = [func.emit(Inst::binary(Op::Add, WORD, unit, offset)), func.operands(value)[0]];
                let note = self.note_call.call(func, &args);
                func.list(note);
            }
            func.list(value);
        }
        func.end_body(block, body);
    }

    fn count(&mut self, func: &mut Editor, block: Block) {
        let (unit, offset, one) = (self.address(func), self.reserve(1), func.constant(WORD, 1));
        let old = func.add(Inst::load(WORD, Mem::PLAIN, unit, offset));
        let new = func.add(Inst::binary(Op::Add, WORD, old, one));
        let store = func.add(Inst::store(Mem::PLAIN, unit, offset, new));
        func.insert(block, 0, &[old, new, store]);
    }

    fn address(&self, func: &mut Editor) -> Value {
        func.intern(Inst::sym_addr(WORD, self.sym, 0))
    }

    /// Gives the offset of that many new words.
    fn reserve(&mut self, count: usize) -> i32 {
        let offset = 8 * self.words.len();
        self.words.resize(self.words.len() + count, 0);
        offset as i32
    }

    /// `targets` are the functions that an indirect call may reach, with their keys.
    fn finish(mut self, targets: &[(Sym, u64)]) -> Data {
        (self.words[1], self.words[2]) = ((self.words.len() - HEADER_WORDS) as u64, targets.len() as u64);
        let mut pointers = Vec::new();
        for &(sym, key) in targets {
            pointers.push(Pointer { offset: self.reserve(1) as u32, sym, addend: 0 });
            self.words.push(key);
        }
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Data {
            sym: self.sym,
            size: bytes.len() as u64,
            align: 8,
            writable: true,
            bytes,
            pointers,
            code: None,
        }
    }
}

impl Routine {
    /// Gives an unlisted call.
    fn call(self, func: &mut Editor, args: &[Value]) -> Value {
        let callee = func.intern(Inst::sym_addr(WORD, self.0, 0));
        func.add_call(Type::Void, self.1, callee, args)
    }
}

/// The first of all constructors, and the last of all destructors.
fn add_hooks(module: &mut Module, unit: Sym, register: Routine, write: Routine) {
    let sym = module.decls.declare("__profile_start", SymbolKind::Func, Linkage::Internal);
    let mut builder = Builder::default();
    builder.start(&module.decls, sym, write.1);
    builder.func.attributes.marks_branches = module.funcs.iter().any(|func| func.attributes.marks_branches);
    let (callee, unit) = (builder.sym_addr(register.0), builder.sym_addr(unit));
    builder.call(&module.decls, register.1, callee, &[unit]);
    builder.ret(&[]);
    builder.finish();
    module.funcs.push(builder.func);
    module.constructors.push(Hook { sym, priority: 0 });
    module.destructors.insert(0, Hook { sym: write.0, priority: 0 });
}
