//! Runs the optimizer: the passes over a whole module now, and those over a function within its [job](super::jobs).

use ir::{Decls, Func, IS_WHOLE, Module};
use opt::{Facts, Optimizer};

use super::context::{Context, Error};
use super::plan::{Emitter, Plan, Round};
use super::products::Unit;
use crate::options::{Emit, Vectorizing};

pub fn optimize(cx: &Context, plan: &Plan, round: Round, unit: &mut Unit) -> Result<(), Error> {
    let module = &mut unit.module;
    match round.emitter {
        // No pass may judge a module of which it sees only a part.
        _ if unit.bodies.is_some() => return Ok(()),
        Emitter::Llvm(_) if IS_WHOLE => {
            lifted(cx, module, cx.options.vectorizing)?;
            unit.reaches =
                with_options(cx, |options| opt::prepare_for_export(module, options, &|worker| worker()))?;
            return Ok(());
        }
        Emitter::Wasm if IS_WHOLE => backend_wasm::match_variadic_calls(module),
        _ => {}
    }
    let threads = cx.workers.count(module.funcs.iter().map(|func| func.insts.len()).sum());
    let on_threads = |worker: &(dyn Fn() + Sync)| cx.host.on_threads(threads, worker);
    let interposable = plan.code.interposable;
    let is_lifted = module.funcs.iter().any(|func| func.attributes.arrives_optimized);
    let passes = match is_lifted {
        true => opt::optimize_lifted,
        false if round.is_runtime_of_command => opt::optimize_joined,
        false => opt::optimize_module,
    };
    unit.facts =
        with_options(cx, |&options| passes(module, &opt::Options { interposable, ..options }, &on_threads))?;
    ir::canary::declare(module);
    Ok(())
}

/// Runs the function passes on the lifted functions alone. LLVM knows too little of their traps to vectorize them, but it
/// makes more of C as that was written.
pub fn lifted(cx: &Context, module: &mut Module, vectorizing: Vectorizing) -> Result<(), Error> {
    let (funcs, facts) =
        (module.funcs.iter_mut().filter(|func| func.attributes.arrives_optimized), Facts::default());
    let run = |optimizer: &mut Optimizer, func: &mut Func| {
        with_options(cx, |&options| {
            optimizer.optimize(func, &module.decls, &facts, &opt::Options { vectorizing, ..options })
        })
    };
    cx.workers.map(funcs, |func| func.insts.len(), Optimizer::default, run).into_iter().collect()
}

pub fn function(
    cx: &Context,
    optimizer: &mut Optimizer,
    decls: &Decls,
    facts: &Facts,
    func: &mut Func,
) -> Result<(), Error> {
    with_options(cx, |options| optimizer.optimize(func, decls, facts, options))
}

pub fn with_options<T>(cx: &Context, run: impl FnOnce(&opt::Options) -> T) -> Result<T, Error> {
    let observe = |event: opt::Event| cx.observer.pass(event);
    // A C compiler does better with the plain loops.
    let is_passed_on = matches!(cx.options.emit, Emit::C);
    let result = run(&opt::Options {
        level: cx.options.level,
        cpu: cx.options.cpu,
        limit: cx.options.inspection.opt_limit,
        no_builtins: cx.options.dialect.no_builtins || cx.options.freestanding,
        interposable: false,
        no_sharing: cx.options.no_stack_reuse,
        profile_total: cx.profile.get().map_or(0, |profile| profile.total()),
        vectorizing: if is_passed_on { Vectorizing::NONE } else { cx.options.vectorizing },
        observer: if IS_WHOLE && cx.observer.watches_passes() { Some(&observe) } else { None },
    });
    cx.observer.verified()?;
    Ok(result)
}
