//! Makes one module of many, with what it reaches of the runtime. Nothing else takes from the runtime's IR.

mod policy;
pub mod processor;

use ir::merge::{Origins, Program};
use ir::{Decls, Linkage, Module};
use policy::Policy;
use rustc_hash::FxHashSet;

use super::context::{Context, Error};
use super::linker::Linker;
use super::plan::{Emitter, Plan, Round, Runtime};
use super::products::{Joined, Parts, Unit};
use super::{generated, jobs};
use crate::options::{Cpu, Emit, Options, Training};

/// Takes from `parts` what the round is to compile.
pub fn join<'a>(
    cx: &Context,
    plan: &Plan,
    round: Round,
    parts: &mut Parts<'a>,
    linker: &mut Linker,
) -> Result<Joined<'a>, Error> {
    let mut lifted = parts.lifted.take();
    if let Some(lifted) = lifted.as_mut().filter(|_| needs_all_bodies(cx.options, round.emitter)) {
        lift_whole(cx, lifted)?;
    }
    let mut unit = match (round.runtime, lifted.take_if(|_| round.runtime != Runtime::Text)) {
        (Runtime::None, Some(unit)) => return Ok(Joined { unit, beside: None }),
        (Runtime::None, None) => Unit { module: parts.modules.remove(0), ..Unit::default() },
        (_, whole) => {
            let (modules, glue) = (std::mem::take(&mut parts.modules), parts.glue.take());
            let modules = match whole {
                // It goes first, so that the program has its heap.
                Some(whole) => [whole.module].into_iter().chain(glue).chain(modules).collect(),
                None => modules.into_iter().chain(glue).collect(),
            };
            let beside = lifted.as_ref().map(|lifted| &lifted.module);
            cx.observer.time("merge", || with_runtime(cx, plan, round, modules, beside, linker))?
        }
    };
    if plan.code.marks_processor {
        processor::mark(&mut unit.module);
    }
    Ok(Joined { unit, beside: lifted })
}

/// LLVM takes all of a module at once, and so do a profile's counters and its inlining.
fn needs_all_bodies(options: &Options, emitter: Emitter) -> bool {
    match emitter {
        Emitter::Llvm(_) => true,
        Emitter::IrText { optimized: false } => false,
        _ => options.llvm.training != Training::None,
    }
}

fn lift_whole(cx: &Context, unit: &mut Unit) -> Result<(), Error> {
    let Some(wasm) = unit.bodies.take() else { return Ok(()) };
    let bodies = jobs::bodies(cx, &unit.module.decls, &wasm, false, || (), |(), _, func| Ok(func.clone()))?;
    unit.module.funcs.splice(..0, bodies);
    Ok(())
}

fn with_runtime<'a>(
    cx: &Context,
    plan: &Plan,
    round: Round,
    modules: Vec<Module>,
    beside: Option<&Module>,
    linker: &mut Linker,
) -> Result<Unit<'a>, Error> {
    let (options, runtime) = (cx.options, round.runtime);
    let handle = (runtime == Runtime::BesideSystem).then(|| handle(options, linker)).flatten();
    let mut modules = modules.into_iter().chain(handle);
    let empty = || Module { decls: Decls::new(options.target), ..Module::default() };
    let mut program = Program::new(modules.next().unwrap_or_else(empty));
    modules.for_each(|module| program.add(module));
    let policy = match runtime {
        Runtime::None => unreachable!("a module that stays as it is joins nothing"),
        Runtime::Parts => policy::parts(options, &mut program),
        Runtime::Whole => policy::whole(options, &mut program, linker)?,
        _ if !ir::IS_WHOLE => unreachable!("a seed refuses what needs the others"),
        Runtime::WholeForLlvm => policy::whole_for_llvm(options, &mut program, linker)?,
        Runtime::BesideSystem => policy::beside_system(options, plan, &mut program, linker)?,
        Runtime::Library => policy::library(options, plan, &mut program, linker),
        Runtime::Text => policy::text(&program, beside)?,
    };
    // The runtime's machine code is for a fixed address and the default processor.
    let takes_machine_code =
        round.is_runtime_of_command && !plan.code.position_independent && options.cpu != Cpu::V1;
    let (mut module, origins, exports) =
        apply(policy, program, runtime == Runtime::Whole, takes_machine_code)?;
    match runtime {
        _ if !ir::IS_WHOLE => {}
        Runtime::WholeForLlvm => {
            let optimized =
                module.funcs.iter_mut().filter(|func| origins.file(func.sym) == Some(runtime::NAME));
            optimized.for_each(backend_llvm::forget_assumptions);
        }
        Runtime::BesideSystem => {
            hide_all_but(&mut module, &exports);
            processor::put_constructor_first(&mut module);
            mark_added_code(&mut module, &origins, linker);
        }
        _ => {}
    }
    // An object's messages name the object.
    let origins =
        if matches!(runtime, Runtime::Parts | Runtime::Library) { Origins::default() } else { origins };
    Ok(Unit { module, origins, ..Unit::default() })
}

/// The one start file that comes from the compiler, and not from the system's libc.
fn handle(options: &Options, linker: &Linker) -> Option<Module> {
    let finalizes = options.emit == Emit::SharedLibrary && linker.libraries.defines(b"__cxa_finalize");
    (!options.no_runtime && !options.linking.no_start_files)
        .then(|| generated::handle(options.target, finalizes))
}

/// Keeps what the roots reach, takes what that lacks from the runtime, and hides the names that nothing else
/// wants. Also gives the policy's exports.
fn apply(
    policy: Policy,
    mut program: Program,
    is_last: bool,
    takes_machine_code: bool,
) -> Result<(Module, Origins, FxHashSet<String>), Error> {
    let Policy { roots, exports, shares, supply } = policy;
    let target = program.module().decls.target;
    let provider = supply.as_ref().map(|supply| {
        let mut provider = runtime::provider(target, &*supply.is_elsewhere);
        (provider.withholds, provider.is_last) = (supply.withholds, is_last);
        provider.gives_machine_code = takes_machine_code;
        if supply.yields { provider.yielding() } else { provider }
    });
    program.keep_reachable(roots, provider);
    let shared = program.symbols().iter().filter(|symbol| shares(symbol));
    let shared: FxHashSet<_> = shared.map(|symbol| symbol.name.clone()).collect();
    program.internalize(|name| exports.contains(name) || shared.contains(name));
    let (module, origins) = program.finish().map_err(|problems| link::Error { problems })?;
    Ok((module, origins, exports))
}

/// What only objects use stays out of the loader's sight.
fn hide_all_but(module: &mut Module, exports: &FxHashSet<String>) {
    let symbols = module.decls.symbols.iter_mut();
    for symbol in symbols.filter(|symbol| matches!(symbol.linkage, Linkage::Export | Linkage::Weak)) {
        symbol.hidden |= !exports.contains(&symbol.name);
    }
}

/// If all of the user's code has `-fcf-protection`, so has what bootlift adds, or the output could not claim it.
fn mark_added_code(module: &mut Module, origins: &Origins, linker: &Linker) {
    let is_added = |sym| matches!(origins.file(sym), Some(runtime::NAME | generated::NAME));
    if linker.native.objects.iter().all(|object| object.passed_checks != 0)
        && module.funcs.iter().all(|func| func.attributes.marks_branches || is_added(func.sym))
    {
        module.funcs.iter_mut().for_each(|func| func.attributes.marks_branches |= !func.attributes.naked);
    }
}
