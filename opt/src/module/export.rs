//! Readies a module for another optimizer, and finds what its functions may read and write.

use ir::{Block, Func, Inst, Module, Op, Reach, Touched};

use super::references::References;
use super::{Worker, first_facts, optimize_module};
use crate::analysis::effects::{Effects, Target, Targets};
use crate::pipeline::{BEFORE_EXPORT, Context};
use crate::scalar::sizes;
use crate::{Facts, Level, Options, Threads};

/// Another optimizer may split a smaller slot into values, which it could not do with a shared one.
const MIN_EXPORTED_SHARE: u32 = 65;

/// The other optimizer knows neither of members' sizes nor of lifetimes. This takes the place of all other optimization.
/// Above `-O0` it tells of each function.
pub fn prepare_for_export(module: &mut Module, options: &Options, threads: Threads) -> Vec<Reach> {
    let unoptimized = Options { level: Level::O0, ..*options };
    // `always_inline` must hold at any level, and only inlining answers a wrapper's question about its argument.
    let must_inline = options.level == Level::O0 || module.funcs.iter().any(sizes::has_questions);
    let facts = if must_inline { optimize_module(module, &unoptimized, threads) } else { Facts::default() };
    let context = Context { decls: &module.decls, facts: &facts, options: &unoptimized };
    let mut worker = Worker::default();
    for func in &mut module.funcs {
        worker.optimizer.run(&[BEFORE_EXPORT], func.edit(), &context);
        if !options.no_sharing {
            worker.optimizer.share.share(func.edit(), MIN_EXPORTED_SHARE);
        }
        if options.level != Level::O0 {
            *func = worker.copier.compact(func, &mut worker.spare);
        }
    }
    if options.level == Level::O0 { Vec::new() } else { reaches(module, options, &mut worker) }
}

fn reaches(module: &Module, options: &Options, worker: &mut Worker) -> Vec<Reach> {
    let references = References::new(module);
    let mut facts = first_facts(module, &references, options);
    let mut reaches = vec![Reach::default(); module.funcs.len()];
    for index in references.waves(module).into_iter().flatten() {
        let (func, optimizer) = (&module.funcs[index], &mut worker.optimizer);
        let known = &facts.symbols[func.sym.index()];
        if known.builtin.is_none() && module.decls[func.sym].linkage.is_final() && !has_hidden_effects(func) {
            let effects =
                Effects::of(func, &facts, &mut optimizer.graph.cfg, &mut optimizer.aliasing.origins);
            reaches[index] =
                Reach { reads: touched(func, &effects.reads), writes: touched(func, &effects.writes) };
            facts.symbols[func.sym.index()].effects = effects;
        }
    }
    reaches
}

/// Here a trap or a volatile load only reads. The other optimizer would merge two calls that only read.
fn has_hidden_effects(func: &Func) -> bool {
    let is_observed = |inst: &Inst| {
        matches!(inst.op, Op::Trap | Op::TrapIf) || func.access(inst).is_some_and(|it| it.mem.is_volatile())
    };
    func.attributes.exact || func.attributes.strict_float || func.insts.iter().any(is_observed)
}

fn touched(func: &Func, targets: &Targets) -> Touched {
    let is_pointer = |nth: usize| func[func.params(Block::ENTRY)[nth]].is_pointer();
    match targets.as_deref() {
        Some([]) => Touched::Nothing,
        Some(all) if all.iter().all(|it| matches!(*it, Target::Argument(nth) if is_pointer(nth))) => {
            Touched::Arguments
        }
        _ => Touched::Anything,
    }
}
