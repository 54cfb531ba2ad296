//! The one routine: inputs and options in, the bytes of one output out.
//!
//! ```text
//! load -> plan -> front -> join -> profile -> optimize -> emit -> package
//! ```
//!
//! [`plan`] chooses the way through the stages, or refuses the combination. Each stage does what the plan says,
//! and hands one of the [`products`] to the next.

pub mod cache;
mod context;
mod emit;
mod front;
mod generated;
mod jobs;
mod join;
pub mod library;
mod linker;
pub mod load;
pub mod lock;
pub mod messages;
mod observe;
#[cfg(target_os = "linux")]
pub mod on_demand;
mod optimize;
mod package;
pub mod parallel;
pub mod plan;
mod products;
mod profile;
mod progress;
mod renaming;
mod round;

use context::{Context, Error};
pub use context::{Failure, Output};
use ir::IS_WHOLE;
use linker::Linker;
use load::{Loaded, system};
use plan::{Plan, Purpose};
use products::{Parts, Translated};
use progress::Progress;
use round::round;

use crate::host::Host;
use crate::options::{Language, Options};

/// Compiles `options.inputs` to one output, and writes nothing but to the cache, if the options ask for that.
pub fn compile(options: &Options, host: &dyn Host) -> Result<Output, Failure> {
    let options = &*system::complete(options, host);
    let progress = options.progress.then(Progress::default);
    let cx = Context::new(options, host, progress.as_ref());
    let mut result = Ok(Vec::new());
    let mut work = || host.on_large_stack(&mut || result = plan_and_build(&cx));
    match &progress {
        Some(progress) => progress.show_during(host, &mut work),
        None => work(),
    }
    cx.finish(result)
}

fn plan_and_build(cx: &Context) -> Result<Vec<u8>, Error> {
    plan::check(cx.options)?;
    let files = load::load(cx)?;
    let plan = Plan::new(cx.options, &files)?;
    cx.set_lifted_command(plan.purpose == Purpose::Command);
    if IS_WHOLE {
        profile::read(cx, &plan)?;
    }
    build(cx, &plan, files)
}

/// Takes loaded files through the stages.
fn build(cx: &Context, plan: &Plan, mut files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
    for apart in &plan.apart {
        let source = files[apart.input].leave_object(&apart.name);
        files[apart.input].bytes = build(cx, &apart.plan, vec![source])?.into();
    }
    let (mut linkables, mut sources): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.language == Language::Linkable);
    let module = sources.extract_if(.., |file| file.language == Language::Wasm).next();

    let decoded = module.as_ref().map(|file| front::decode(cx, file)).transpose()?;
    let mut parts = match front::front(cx, plan, sources, decoded.as_ref())? {
        Translated::Parts(parts) => parts,
        Translated::Output(bytes) => return package::in_form(plan, bytes),
        Translated::Assembly(assembly) => return package::object(cx.options, assembly.object()?),
    };
    if let Some(own) = &plan.with_assembly {
        let modules = parts.modules.extract_if(.., |module| module.assembly.is_some());
        let objects: Result<Vec<_>, _> = modules.map(|module| object_of(cx, own, module)).collect();
        linkables.splice(..0, objects?);
    }
    let mut linker = Linker::read(cx, plan, &linkables)?;
    let early = round(cx, plan, plan.early, &mut parts, &mut linker)?;
    early.iter().try_for_each(|emitted| linker.add_early(plan, emitted))?;
    let last = round(cx, plan, plan.last, &mut parts, &mut linker)?;

    // Memory is scarcest while the output is laid out, and a module's file may be large.
    drop(parts);
    drop(decoded);
    drop(module);
    package::package(cx, plan, linker, last)
}

fn object_of(cx: &Context, plan: &Plan, module: ir::Module) -> Result<Loaded, Error> {
    let (name, mut linker) = (module.name.clone(), Linker::read(cx, plan, &[])?);
    let emitted =
        round(cx, plan, plan.last, &mut Parts { modules: vec![module], ..Parts::default() }, &mut linker)?;
    let bytes = package::package(cx, plan, linker, emitted)?.into();
    Ok(Loaded { name, language: Language::Linkable, bytes, mode: Default::default(), is_searched: false })
}
