//! The front ends: from sources to IR, or to an output that needs none.

pub mod assembly;
mod c;
mod embed;
mod grants;
mod imports;
mod wasm;

pub use wasm::{declare, glue};
use wasm_lift::Source;

use super::context::{Context, Error};
use super::library::Library;
use super::load::Loaded;
use super::plan::{Front, Package, Plan, Purpose};
use super::products::{Parts, Translated, Unit};

/// The module in its binary form, which its bodies are read from until the last one is emitted.
pub fn decode<'a>(cx: &Context, file: &'a Loaded) -> Result<Source<'a>, Error> {
    Ok(cx.observer.time("decode", || Source::new(&file.name, &file.bytes))?)
}

pub fn front<'a>(
    cx: &Context,
    plan: &Plan,
    mut c_files: Vec<Loaded>,
    module: Option<&'a Source<'a>>,
) -> Result<Translated<'a>, Error> {
    let source = || module.expect("the plan refuses other inputs");
    Ok(Translated::Output(match plan.front {
        Front::Ir => return Ok(Translated::Parts(Box::new(parts(cx, plan, c_files, module)?))),
        Front::Assembled => {
            return Ok(Translated::Assembly(Box::new(assembly::file(cx, plan, c_files.remove(0))?)));
        }
        Front::Preprocessed { line_markers } => {
            c::preprocess(cx, plan, c_files, |it| it.print(line_markers))?
        }
        Front::Macros => c::preprocess(cx, plan, c_files, |it| it.print_macros())?,
        Front::Nothing => c::compile(cx, plan, c_files).map(|_| Vec::new())?,
        _ if !ir::IS_WHOLE => unreachable!("a seed refuses the other outputs"),
        Front::Header => Library::new(&plan.prefix, &declare(cx, plan, source())?.1).header().into_bytes(),
        Front::WasmStack => wasm::stack_text(&declare(cx, plan, source())?.1)?,
        Front::Validated => source().validated()?.to_vec(),
    }))
}

fn parts<'a>(
    cx: &Context,
    plan: &Plan,
    c_files: Vec<Loaded>,
    source: Option<&'a Source<'a>>,
) -> Result<Parts<'a>, Error> {
    let mut modules = c::compile(cx, plan, c_files)?;
    let Some(source) = source else { return Ok(Parts { modules, ..Parts::default() }) };
    let (module, wasm) = declare(cx, plan, source)?;
    if plan.has_c {
        imports::check(&wasm.interface(), &modules)?;
    }
    if ir::IS_WHOLE && plan.package == Package::Library {
        modules.push(c::compile_generated(cx, "<library>", Library::new(&plan.prefix, &wasm).wrappers())?);
    }
    let glue = (plan.purpose != Purpose::Nothing).then(|| glue(cx, plan, &module, &wasm)).transpose()?;
    Ok(Parts { modules, lifted: Some(Unit { module, bodies: Some(wasm), ..Unit::default() }), glue })
}
