//! The stages for a module whose bodies are compiled one at a time, while it runs.
//!
//! All but the bodies is linked as usual. Their symbols get addresses that the caller chooses, and the executable
//! starts with a *directory* in place of an entry point: a word with the address of each other symbol, by which the
//! caller relocates a body that it has compiled later.

use std::ops::Range;
use std::sync::OnceLock;

use codegen::Code;
use ir::{Data, Hook, Linkage, Module, Param, Pointer, Signature, Sym, SymbolKind, Type};
use link::{Binding, Object, Place, Section};
use wasm_lift::{Source, Wasm};

use super::context::{Context, Error, Failure, Output};
use super::emit::{self, Machine};
use super::generated::define_forwarder;
use super::jobs::Lifting;
use super::linker::Linker;
use super::load::{self, Loaded};
use super::plan::{self, Plan, Purpose};
use super::products::{Emitted, Joined, Parts, Unit};
use super::round::round;
use super::{front, package};
use crate::host::Host;
use crate::options::{Backend, Input, Language, Libc, Options, Training};

const DIRECTORY: &str = "__wasm_directory";
/// The directory's first words, before those of the module's symbols.
const FIXED_WORDS: [(&str, SymbolKind); 2] =
    [("_start", SymbolKind::Func), ("__function_table", SymbolKind::Data)];
pub const START_WORD: usize = 0;
pub const FUNCTION_TABLE_WORD: usize = 1;
pub const WORD_BYTES: usize = 8;
/// How many bytes of bodies one job validates.
const BATCH_BYTES: usize = 128 << 10;

/// Why these options need a whole executable, if they do.
pub fn obstacle(options: &Options) -> Option<&'static str> {
    let obstacles = [
        (options.backend == Backend::Llvm, "--backend=llvm"),
        (options.llvm.training != Training::None, "a profile"),
        (options.linking.libc == Libc::System, "--libc=system"),
        (options.linking.flags.entry.is_some(), "another entry point"),
        (options.position_independent, "-fPIC"),
        (options.debug, "-g"),
        (options.inspection.reports(), "a report of the compile"),
    ];
    obstacles.into_iter().find_map(|(holds, name)| holds.then_some(name))
}

/// The addresses that the executable leaves to its caller.
pub struct Places {
    pub body: fn(usize) -> u64,
    /// A function that a command calls as it ends.
    pub farewell: u64,
    /// The `struct __function_table` of the bodies.
    pub functions: u64,
}

/// What a symbol in a body's code stands for.
#[derive(Clone, Copy)]
pub enum Referent {
    Body(usize),
    /// Its word in the directory.
    Word(usize),
}

pub struct Function {
    pub code: Code,
    /// For backtraces.
    pub name: String,
}

/// What all threads share to compile bodies.
pub struct Bodies<'a> {
    cx: &'a Context<'a>,
    plan: Plan,
    libraries: Vec<Loaded>,
    source: &'a Source<'a>,
    module: Module,
    wasm: Wasm<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// [`Bodies::link`] must come first.
    Unlinked,
    /// By an earlier run, with the same options.
    Linked,
}

/// Declares the module `name`, beside the libraries that are the options' inputs.
pub fn open<T>(
    options: &Options,
    host: &dyn Host,
    (name, bytes): (&str, &[u8]),
    stage: Stage,
    work: impl FnOnce(Bodies) -> T,
) -> Result<T, Failure> {
    let mut options = options.clone();
    // The plan needs only the module's name and language, so its bytes are not copied.
    options.inputs.push(Input { language: Some(Language::Wasm), ..Input::memory(name, []) });
    options.linking.flags.entry = Some(DIRECTORY.into());
    let cx = Context::new(&options, host, None);
    let declare_and_work = || -> Result<T, Error> {
        plan::check(cx.options)?;
        let mut libraries = load::load(&cx)?;
        let plan = Plan {
            is_on_demand: true,
            presumes_no_tail_calls: stage == Stage::Unlinked,
            ..Plan::new(cx.options, &libraries)?
        };
        libraries.pop();
        let source = Source::new(name, bytes)?;
        let (module, wasm) = front::declare(&cx, &plan, &source)?;
        Ok(work(Bodies { cx: &cx, plan, libraries, source: &source, module, wasm }))
    };
    declare_and_work().map_err(|error| cx.failure(error))
}

enum Job<'a> {
    Link(&'a mut Module),
    Validate(Range<usize>),
}

impl<'a> Bodies<'a> {
    pub fn count(&self) -> usize {
        self.wasm.body_count()
    }

    pub fn size(&self, body: usize) -> usize {
        self.wasm.body_size(body)
    }

    pub fn total_size(&self) -> usize {
        (0..self.count()).map(|body| self.size(body)).sum()
    }

    /// How many threads the bodies are worth.
    pub fn threads(&self) -> usize {
        self.cx.workers.count(self.total_size())
    }

    /// Whether the module is all of the program.
    pub fn is_command(&self) -> bool {
        self.plan.purpose == Purpose::Command
    }

    pub fn referent(&self, sym: Sym) -> Referent {
        referent(sym, &self.wasm.body_symbols())
    }

    /// Each address of a body in constant data: the directory's word of that data, the offset in it, and the body.
    pub fn constant_pointers(&self) -> impl Iterator<Item = (usize, u32, usize)> {
        let constants = self.module.data.iter().filter(|data| !data.writable);
        let pointers = constants.flat_map(|data| data.pointers.iter().map(|pointer| (data.sym, pointer)));
        pointers.filter_map(|(owner, pointer)| match (self.referent(owner), self.referent(pointer.sym)) {
            (Referent::Word(word), Referent::Body(body)) => Some((word, pointer.offset, body)),
            _ => None,
        })
    }

    /// Validates every body, and meanwhile makes the executable that lacks them.
    pub fn link(&mut self, places: &Places) -> Result<Output, Failure> {
        let linked = self.validate_and_link(places);
        self.cx.finish(linked)
    }

    fn validate_and_link(&mut self, places: &Places) -> Result<Vec<u8>, Error> {
        let mut module = std::mem::take(&mut self.module);
        let linked = OnceLock::new();
        let jobs = [Job::Link(&mut module)].into_iter().chain(self.batches().into_iter().map(Job::Validate));
        let cost = |job: &Job| if matches!(job, Job::Link(_)) { BATCH_BYTES + 1 } else { BATCH_BYTES };
        let has_tail_call = |(): &mut (), job| match job {
            Job::Link(module) => {
                linked.get_or_init(|| self.executable(module, places));
                Ok(false)
            }
            Job::Validate(bodies) => self.wasm.validate(bodies),
        };
        let found: Result<Vec<_>, _> =
            self.cx.workers.map(jobs, cost, || (), has_tail_call).into_iter().collect();
        let mut linked = linked.into_inner().expect("the first job links");
        if found?.contains(&true) {
            self.plan.presumes_no_tail_calls = false;
            (module, self.wasm) = front::declare(self.cx, &self.plan, self.source)?;
            linked = self.executable(&mut module, places);
        }
        self.module = module;
        linked
    }

    fn batches(&self) -> Vec<Range<usize>> {
        let (mut batches, mut start, mut size) = (Vec::new(), 0, 0);
        for body in 0..self.count() {
            size += self.size(body);
            if size >= BATCH_BYTES || body + 1 == self.count() {
                batches.push(start..body + 1);
                (start, size) = (body + 1, 0);
            }
        }
        batches
    }

    fn executable(&self, module: &mut Module, places: &Places) -> Result<Vec<u8>, Error> {
        let (cx, plan) = (self.cx, &self.plan);
        let mut parts = Parts { glue: Some(self.glue(module)?), ..Parts::default() };
        let directory = add_directory(module, &self.wasm.body_symbols());
        let mut placed = vec![(late_symbol(module, "__wasm_late_functions"), places.functions)];
        if self.is_command() {
            let sym = late_symbol(module, "__wasm_farewell");
            module.destructors.push(Hook { sym, priority: u16::MAX });
            placed.push((sym, places.farewell));
        }
        let unit = Unit { module: std::mem::take(module), ..Unit::default() };
        let early = plan.early.expect("a module has a round of its own");
        let early = emit::emit(cx, plan, early, Joined { unit, beside: None })?;

        let mut linker = Linker::read(cx, plan, &self.libraries)?;
        linker.add_early(plan, &early)?;
        let object = &mut linker.native.objects[0];
        if let Place::Piece { piece, .. } = object.symbols[directory.index()].place {
            // The linker takes only code for an entry point.
            object.pieces[piece as usize].section = Section::Text;
        }
        placed.into_iter().for_each(|(sym, address)| place(object, sym.index(), Binding::Global, address));
        for (body, symbol) in self.wasm.body_symbols().enumerate() {
            place(object, symbol, Binding::Local, (places.body)(body));
        }
        let last = round(cx, plan, plan.last, &mut parts, &mut linker)?;
        let executable = package::package(cx, plan, linker, last)?;
        let Emitted::MachineCode(compiled) = early else { unreachable!("the back end is our own") };
        *module = compiled.module;
        Ok(executable)
    }

    fn glue(&self, module: &Module) -> Result<Module, Error> {
        let mut glue = front::glue(self.cx, &self.plan, module, &self.wasm)?;
        let takes = |ty| Signature { params: vec![Param::Value(ty)], ..Signature::default() };
        let finds = Signature { results: vec![Type::I64], ..takes(Type::I64) };
        define_forwarder(&mut glue, "__wasm_function_at", "__wasm_late_function_at", &finds);
        if self.is_command() {
            // So that every end leads through the destructors. A command has none but the farewell.
            define_forwarder(&mut glue, "__wasi_proc_exit", "exit", &takes(Type::I32));
        }
        Ok(glue)
    }

    /// Each thread has its own.
    pub fn compiler(&self) -> impl FnMut(usize) -> Result<Function, Failure> {
        let (mut lifting, mut machine) = (Lifting::default(), Machine::new(self.cx, &self.plan, None));
        let (cx, decls) = (self.cx, &self.module.decls);
        move |body| {
            let func = lifting.lift(cx, decls, &self.wasm, body, true);
            let (_, code) = func.and_then(|func| machine.code(decls, func)).map_err(|it| cx.failure(it))?;
            Ok(Function {
                code,
                name: if cx.options.strip { String::new() } else { self.wasm.body_name(body) },
            })
        }
    }
}

fn referent(sym: Sym, bodies: &Range<usize>) -> Referent {
    match sym.index() {
        index if index < bodies.start => Referent::Word(FIXED_WORDS.len() + index),
        index if index < bodies.end => Referent::Body(index - bodies.start),
        index => Referent::Word(FIXED_WORDS.len() + index - bodies.len()),
    }
}

/// It lists all that a body can name: the imports and the data.
fn add_directory(module: &mut Module, bodies: &Range<usize>) -> Sym {
    let decls = &mut module.decls;
    let symbols = (0..decls.symbols.len()).map(Sym::new);
    let imports = symbols.filter(|&sym| decls[sym].linkage == Linkage::Import);
    let named = imports.chain(module.data.iter().map(|data| data.sym));
    let word = |sym| if let Referent::Word(word) = referent(sym, bodies) { Some((word, sym)) } else { None };
    let mut words: Vec<_> = named.filter_map(word).collect();
    let size = WORD_BYTES * (FIXED_WORDS.len() + decls.symbols.len() - bodies.len());
    words.extend(
        FIXED_WORDS.map(|(name, kind)| decls.declare(name, kind, Linkage::Import)).into_iter().enumerate(),
    );
    words.sort_unstable();
    let pointer = |(word, sym)| Pointer { offset: (word * WORD_BYTES) as u32, sym, addend: 0 };
    let sym = decls.declare(DIRECTORY, SymbolKind::Data, Linkage::Export);
    module.data.push(Data {
        sym,
        size: size as u64,
        align: WORD_BYTES as u32,
        writable: false,
        bytes: vec![0; size],
        pointers: words.into_iter().map(pointer).collect(),
        code: None,
    });
    sym
}

fn late_symbol(module: &mut Module, name: &str) -> Sym {
    module.decls.declare(name, SymbolKind::Data, Linkage::Export)
}

fn place(object: &mut Object, symbol: usize, binding: Binding, address: u64) {
    let symbol = &mut object.symbols[symbol];
    *symbol = link::Symbol::new(symbol.name, link::SymbolKind::Other, binding, Place::Absolute(address));
}
