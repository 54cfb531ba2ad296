//! A whole program, or a module's library, as one file of C.

use backend_c::{Function, Printer};
use ir::merge::Program;
use ir::{Func, Module};
use wasm_lift::Wasm;

use crate::driver::context::{Context, Error};
use crate::driver::jobs;
use crate::driver::library::Library;
use crate::driver::plan::{Plan, Purpose};
use crate::driver::products::Unit;

pub fn print(cx: &Context, plan: &Plan, unit: Unit, lifted: Option<Unit>) -> Result<String, Error> {
    let rest = optimized(cx, unit)?;
    let Some(mut lifted) = lifted else { return file(cx, plan, &rest, None) };
    let wasm = lifted.bodies.take();
    // The first module keeps its numbering, which the bodies that are still to be lifted rely on.
    let mut program = Program::new(optimized(cx, lifted)?);
    program.add(rest);
    let (module, _) = program.finish().map_err(|problems| problems.join("\n"))?;
    file(cx, plan, &module, wasm.as_ref())
}

/// The printer settles its names from the functions that a module holds, so those are optimized first.
fn optimized(cx: &Context, mut unit: Unit) -> Result<Module, Error> {
    let funcs = jobs::held(cx, &mut unit, || (), |(), _, func| Ok(std::mem::take(func)))?;
    Ok(Module { funcs, ..unit.module })
}

fn file(cx: &Context, plan: &Plan, module: &Module, wasm: Option<&Wasm>) -> Result<String, Error> {
    if let Some((_, name)) = module.sections.first() {
        return Err(format!("a definition in the section '{name}' cannot be written as C").into());
    }
    let library =
        wasm.filter(|_| plan.purpose == Purpose::Library).map(|wasm| Library::new(&plan.prefix, wasm));
    let interface = library.map(|library| library.in_c_output());
    let options =
        backend_c::Options { has_c: plan.has_c, has_wasm: wasm.is_some(), interface: interface.as_ref() };
    let printer = Printer::new(module, backend_c::Library::get(), options);
    let print = |func: &Func| -> Function { cx.observer.time("print C", || printer.function(func)) };
    let mut functions = match wasm {
        Some(wasm) => jobs::bodies(cx, &module.decls, wasm, true, || (), |(), _, func| Ok(print(func)))?,
        None => Vec::new(),
    };
    functions.extend(cx.workers.map(&module.funcs, |func| func.insts.len(), || (), |(), func| print(func)));
    Ok(cx.observer.time("join C", || printer.file(&functions))?)
}
