//! From IR to code or text, by the emitter that the round names.

mod c;
mod llvm;
mod machine;

use ir::{Decls, Func};
pub use machine::Machine;

use super::context::{Context, Error};
use super::plan::{Emitter, Plan, Round};
use super::products::{Compiled, Emitted, Joined, Unit};
use super::{front, jobs};

pub fn emit(cx: &Context, plan: &Plan, round: Round, joined: Joined) -> Result<Emitted, Error> {
    let Joined { mut unit, beside } = joined;
    Ok(match round.emitter {
        Emitter::MachineCode => {
            let assembly = front::assembly::file_scope(cx, &unit.module)?.map(Box::new);
            let machine = || Machine::new(cx, plan, assembly.as_deref());
            let code = jobs::all(cx, &mut unit, true, machine, Machine::code)?;
            Emitted::MachineCode(Compiled { module: unit.module, code, assembly, origins: unit.origins })
        }
        _ if !ir::IS_WHOLE => unreachable!("a seed refuses the other emitters"),
        Emitter::IrText { optimized } => ir_text(cx, unit, optimized)?,
        Emitter::Llvm(form) => llvm::emit(cx, plan, form, unit)?,
        Emitter::C => Emitted::Text(c::print(cx, plan, unit, beside)?.into_bytes()),
        Emitter::Wasm => wasm(cx, unit)?,
    })
}

fn ir_text(cx: &Context, mut unit: Unit, optimized: bool) -> Result<Emitted, Error> {
    let print =
        |(): &mut (), decls: &Decls, func: &mut Func| Ok(format!("\n{}", ir::text::print_func(decls, func)));
    let funcs = jobs::all(cx, &mut unit, optimized, || (), print)?;
    Ok(Emitted::Text((ir::text::print_module(&unit.module) + &funcs.concat()).into_bytes()))
}

fn wasm(cx: &Context, mut unit: Unit) -> Result<Emitted, Error> {
    let code = jobs::all(cx, &mut unit, true, backend_wasm::Backend::default, |backend, decls, func| {
        Ok(cx.observer.time("wasm", || backend.compile(decls, func, cx.options.wasm.exceptions))?)
    })?;
    Ok(Emitted::Wasm(Compiled { module: unit.module, code, assembly: None, origins: unit.origins }))
}
