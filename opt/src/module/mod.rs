//! The passes that need the whole module.
//!
//! Functions are optimized in waves, callees before their callers. Those of one wave are jobs for
//! any thread: each reads only the finished bodies and the facts of earlier waves, so the result
//! does not depend on which thread runs what.

mod constants;
mod export;
mod fork;
mod hot;
mod inline;
mod peel;
mod references;
mod strip;
mod summary;
mod tables;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ir::{Copier, Editor, Func, Inlining, Linkage, Module, Op};

use crate::analysis::effects::Effects;
use crate::facts::{Builtin, Progress, SymbolFacts};
use crate::pipeline::{Context, EARLY};
use crate::{Facts, Level, Optimizer, Options, Threads};
pub use export::prepare_for_export;
use inline::{Callees, Outcome};
pub(crate) use references::References;
use summary::Summary;

const CONSTANTS: &str = "constants";
const INLINE: &str = "inline";
const HOT: &str = "hot";
const STRIP: &str = "strip";
const TABLES: &str = "tables";
const PEEL: &str = "peel";
const FORK: &str = "fork";
pub const PASSES: [&str; 7] = [CONSTANTS, INLINE, HOT, STRIP, TABLES, PEEL, FORK];

/// A wave with fewer instructions is not worth starting threads for.
const MIN_PARALLEL_WAVE: usize = 4000;
/// The contents of read-only variables up to this size are kept for folding loads.
const MAX_CONTENTS: usize = 4096;

/// Call it at every level. Symbols that are not `Internal` are taken to be used from outside.
pub fn optimize_module(module: &mut Module, options: &Options, threads: Threads) -> Facts {
    let must_inline = module.funcs.iter().any(|func| func.attributes.inlining == Inlining::Always);
    if options.level == Level::O0 && !must_inline {
        return Facts::default();
    }
    options.tell(CONSTANTS, false, &module.decls, &module.funcs);
    let references =
        if options.level == Level::O0 { References::unscanned(module) } else { References::new(module) };
    let mut facts = first_facts(module, &references, options);
    if options.level != Level::O0 && options.limit.is_none() {
        constants::propagate_arguments(module, &references, &facts);
    }
    options.tell(CONSTANTS, true, &module.decls, &module.funcs);
    let waves =
        if options.level == Level::O0 { references.forced_waves(module) } else { references.waves(module) };
    let summaries = run_waves(module, waves, &references, &mut facts, options, threads);
    inline_hot(module, &summaries, &references, &facts, options, threads);
    run_pass(STRIP, module, options, |module, _| strip::strip(module));
    if !matches!(options.level, Level::O0 | Level::O1) {
        run_pass(TABLES, module, options, tables::tables);
    }
    arrange_by_counts(module, options);
    run_pass(FORK, module, options, |module, options| fork::fork(module, &facts, options, threads));
    facts
}

/// Takes the place of [`optimize_module`] for a module that arrives optimized, which can gain only by a profile.
pub fn optimize_lifted(module: &mut Module, options: &Options, threads: Threads) -> Facts {
    if !module.funcs.iter().any(|func| options.spends_on(func)) {
        return Facts::default();
    }
    let references = References::new(module);
    let mut facts = Facts { symbols: vec![SymbolFacts::default(); module.decls.symbols.len()] };
    // Within one wave nothing is inlined.
    let wave = (0..module.funcs.len()).collect();
    let summaries = run_waves(module, vec![wave], &references, &mut facts, options, threads);
    // Any call may trap, after which all of memory is seen.
    facts.symbols.iter_mut().for_each(|facts| facts.effects = Effects::default());
    inline_hot(module, &summaries, &references, &facts, options, threads);
    run_pass(STRIP, module, options, |module, _| strip::strip(module));
    arrange_by_counts(module, options);
    facts
}

/// Takes the place of [`optimize_module`] for a module whose files were each optimized for size, and which would gain
/// little from inlining. It only folds what one file asks of another's constants, and drops what that leaves unused.
/// The late passes are then for the functions that need not stay compact.
pub fn optimize_joined(module: &mut Module, options: &Options, threads: Threads) -> Facts {
    if options.level == Level::O0 {
        return Facts::default();
    }
    let references = References::new(module);
    let mut facts = first_facts(module, &references, options);
    let wave =
        (0..module.funcs.len()).filter(|&index| asks_of_constant(&module.funcs[index], &facts)).collect();
    run_waves(module, vec![wave], &references, &mut facts, options, threads);
    run_pass(STRIP, module, options, |module, _| strip::strip(module));
    for func in &module.funcs {
        facts.symbols[func.sym.index()].progress =
            if func.attributes.stays_compact { Progress::Finished } else { Progress::Simplified };
    }
    facts
}

/// Whether the function reads a constant variable, or tests an address that has become null.
fn asks_of_constant(func: &Func, facts: &Facts) -> bool {
    func.order.iter().any(|&value| match (func[value].op, func.operands(value).first().map(|&it| func[it])) {
        (Op::Load, Some(address)) => address.op == Op::SymAddr && facts.is_read_only(address.sym()),
        (Op::Cmp | Op::Branch | Op::Select, Some(tested)) => tested.op == Op::Const,
        _ => false,
    })
}

fn run_pass(
    name: &'static str,
    module: &mut Module,
    options: &Options,
    pass: impl FnOnce(&mut Module, &Options),
) {
    options.tell(name, false, &module.decls, &module.funcs);
    pass(module, options);
    options.tell(name, true, &module.decls, &module.funcs);
}

fn arrange_by_counts(module: &mut Module, options: &Options) {
    if module.funcs.iter().any(Func::has_run) {
        run_pass(PEEL, module, options, peel::peel);
        hot::sort_by_heat(module);
    }
}

fn first_facts(module: &Module, references: &References, options: &Options) -> Facts {
    let mut symbols = vec![SymbolFacts::default(); module.decls.symbols.len()];
    for (facts, symbol) in symbols.iter_mut().zip(&module.decls.symbols) {
        // A `static` function may have a library function's name and another meaning.
        let is_static = symbol.linkage == Linkage::Internal && !symbol.hidden;
        facts.builtin = Builtin::named(&symbol.name).filter(|_| !options.no_builtins && !is_static);
        facts.effects = facts.builtin.map(Builtin::effects).unwrap_or_default();
    }
    for sym in module.aliases.iter().flat_map(|&(alias, sym)| [alias, sym]) {
        symbols[sym.index()].has_other_name = true;
    }
    for data in module.data.iter().filter(|data| module.decls[data.sym].linkage.is_final()) {
        let facts = &mut symbols[data.sym.index()];
        facts.size = data.size;
        facts.is_read_only = !data.writable || !references[data.sym].escapes;
        if facts.is_read_only && references[data.sym].is_named && data.bytes.len() <= MAX_CONTENTS {
            facts.contents = Some(Box::new(data.clone()));
        }
    }
    Facts { symbols }
}

#[derive(Default)]
struct Worker {
    optimizer: Optimizer,
    copier: Copier,
    /// Where the function is edited, and where it is compacted.
    workspace: Func,
    spare: Func,
}

/// A panic in one worker reaches the caller anyway.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does each job on some thread, with a worker that is taken from `idle` if there is one.
fn share_out<Job: Send>(
    jobs: &mut [Job],
    size: usize,
    idle: &Mutex<Vec<Worker>>,
    threads: Threads,
    run: impl Fn(&mut Worker, &mut Job) + Sync,
) {
    let is_parallel = jobs.len() > 1 && size >= MIN_PARALLEL_WAVE;
    let queue = Mutex::new(jobs.iter_mut());
    let work = || {
        let mut worker = lock(idle).pop().unwrap_or_default();
        std::iter::from_fn(|| lock(&queue).next()).for_each(|job| run(&mut worker, job));
        lock(idle).push(worker);
    };
    if is_parallel { threads(&work) } else { work() }
}

fn run_waves(
    module: &mut Module,
    waves: Vec<Vec<usize>>,
    references: &References,
    facts: &mut Facts,
    options: &Options,
    threads: Threads,
) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); module.funcs.len()];
    let idle: Mutex<Vec<Worker>> = Mutex::default();
    for wave in waves {
        let take = |&index: &usize| (std::mem::take(&mut module.funcs[index]), Default::default());
        let mut jobs: Vec<(Func, (Summary, Effects))> = wave.iter().map(take).collect();
        let size: usize = jobs.iter().map(|(func, _)| func.insts.len()).sum();
        let context = Context { decls: &module.decls, facts, options };
        let callees = Callees { funcs: &module.funcs, summaries: &summaries, references };
        share_out(&mut jobs, size, &idle, threads, |worker, (func, findings)| {
            *findings = worker.improve(func, &callees, &context);
        });
        for (index, (func, (summary, effects))) in wave.into_iter().zip(jobs) {
            let known = &mut facts.symbols[func.sym.index()];
            known.progress = Progress::Simplified;
            let ir::Symbol { linkage, hidden, .. } = module.decls[func.sym];
            let is_replaceable = options.interposable && linkage == Linkage::Export && !hidden;
            if known.builtin.is_none() && linkage.is_final() && !is_replaceable {
                known.effects = effects;
            }
            (module.funcs[index], summaries[index]) = (func, summary);
        }
    }
    summaries
}

/// Each job works on a copy, so that all read the functions as the waves left them.
fn inline_hot(
    module: &mut Module,
    summaries: &[Summary],
    references: &References,
    facts: &Facts,
    options: &Options,
    threads: Threads,
) {
    let callers = module.funcs.iter().enumerate().filter(|(_, func)| options.spends_on(func));
    let mut jobs: Vec<(usize, Func)> = callers.map(|(index, func)| (index, func.clone())).collect();
    let size = jobs.iter().map(|(_, func)| func.insts.len()).sum();
    let context = Context { decls: &module.decls, facts, options };
    let callees = Callees { funcs: &module.funcs, summaries, references };
    share_out(&mut jobs, size, &Mutex::default(), threads, |worker, (index, func)| {
        worker.inline_hot(func, hot::Room::new(summaries[*index].size), &callees, &context);
    });
    jobs.into_iter().for_each(|(index, func)| module.funcs[index] = func);
}

impl Worker {
    fn improve(&mut self, func: &mut Func, callees: &Callees, context: &Context) -> (Summary, Effects) {
        let mut workspace = std::mem::take(&mut self.workspace);
        workspace.load(func);
        let has_inlined = self.inline_and_simplify(workspace.edit(), callees, context);
        self.workspace = workspace;
        if !context.options.covers(func) && !has_inlined && func.attributes.inlining != Inlining::Always {
            return Default::default();
        }
        // Freed first, so that the copy may take its place.
        *func = Func::default();
        *func = self.copier.compact(&self.workspace, &mut self.spare);
        let Optimizer { graph, aliasing, .. } = &mut self.optimizer;
        let effects = Effects::of(func, context.facts, &mut graph.cfg, &mut aliasing.origins);
        (Summary::of(func, context), effects)
    }

    /// Says whether anything was inlined.
    fn inline_and_simplify(&mut self, func: &mut Editor, callees: &Callees, context: &Context) -> bool {
        let outcome = self.inline(func, callees, context);
        self.optimizer.run(EARLY, func, context);
        if outcome.may_reveal_calls && self.inline(func, callees, context).changed {
            self.optimizer.run(EARLY, func, context);
        }
        outcome.changed
    }

    fn inline_hot(&mut self, func: &mut Func, mut room: hot::Room, callees: &Callees, context: &Context) {
        for _ in 0..hot::ROUNDS {
            let graph = &mut self.optimizer.graph;
            graph.forget();
            context.options.tell(HOT, false, context.decls, std::slice::from_ref(func));
            let changed = hot::inline_hot(func.edit(), &mut room, callees, context, graph, &mut self.copier);
            context.options.tell(HOT, true, context.decls, std::slice::from_ref(func));
            if !changed {
                break;
            }
            self.optimizer.run(EARLY, func.edit(), context);
            *func = self.copier.compact(func, &mut self.spare);
        }
    }

    fn inline(&mut self, func: &mut Editor, callees: &Callees, context: &Context) -> Outcome {
        context.options.tell(INLINE, false, context.decls, std::slice::from_ref(&**func));
        let outcome = inline::inline(func, callees, context, &mut self.optimizer.graph, &mut self.copier);
        context.options.tell(INLINE, true, context.decls, std::slice::from_ref(&**func));
        outcome
    }
}
