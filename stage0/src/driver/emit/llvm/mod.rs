//! Prints a module as LLVM's IR, and has LLVM's tools take that as far as the plan asks.

mod remarks;
mod tools;

use backend_llvm::{Addressing, Printed};
use ir::{Arch, Decls, Module};
use tools::Tools;

use crate::driver::context::{Context, Error};
use crate::driver::plan::{LlvmForm, Plan, Purpose};
use crate::driver::products::{Emitted, LlvmObject, Unit};
use crate::options::{Level, Options};

pub fn emit(cx: &Context, plan: &Plan, form: LlvmForm, unit: Unit) -> Result<Emitted, Error> {
    let printed = print(cx, plan, &unit.module)?;
    if form == LlvmForm::Ir {
        return Ok(Emitted::Text(printed.text.into_bytes()));
    }
    let (tools, decls) = (Tools::find(cx.host)?, unit.module.decls);
    let bytes = match (form, cx.options.level) {
        (LlvmForm::OptimizedIr, _) => run_opt(cx, &tools, &printed, &decls, "-S")?,
        (_, Level::O0) => run_llc(cx, plan, form, &tools, printed.text.as_bytes(), &decls)?,
        _ => run_llc(cx, plan, form, &tools, &run_opt(cx, &tools, &printed, &decls, "-f")?, &decls)?,
    };
    Ok(match form {
        LlvmForm::Object => {
            Emitted::Llvm(LlvmObject { bytes, decls, names: printed.names, origins: unit.origins })
        }
        _ => Emitted::Text(bytes),
    })
}

fn print(cx: &Context, plan: &Plan, module: &Module) -> Result<Printed, Error> {
    let options = cx.options;
    let llvm_options = backend_llvm::Options {
        cpu: options.cpu,
        addressing: addressing(cx.options, plan),
        is_executable: plan.code.is_whole_program,
        for_size: options.level == Level::Os,
        debug: plan.code.describes_source,
        no_builtins: options.dialect.no_builtins || options.freestanding,
        traps_end_program: plan.purpose == Purpose::Command,
        exact_backtraces: matches!(options.level, Level::O0 | Level::O1),
    };
    Ok(cx.observer.time("print LLVM IR", || backend_llvm::print(module, &llvm_options))?)
}

fn addressing(options: &Options, plan: &Plan) -> Addressing {
    match plan.code {
        code if code.is_whole_program && !code.position_independent => Addressing::Fixed,
        code if !code.is_whole_program && options.position_independent => Addressing::Interposable,
        _ => Addressing::Relative,
    }
}

fn run_opt(
    cx: &Context,
    tools: &Tools,
    printed: &Printed,
    decls: &Decls,
    form: &str,
) -> Result<Vec<u8>, Error> {
    // For size it is the functions' `optsize` that counts.
    let level = if cx.options.level == Level::Os { Level::O2 } else { cx.options.level };
    let passes = format!("-passes=default<{level:?}>");
    let mut arguments = vec![&*passes, form];
    if cx.options.llvm.remarks {
        arguments.extend(remarks::ARGUMENTS);
    }
    let finished =
        cx.observer.time("LLVM's opt", || tools.run("opt", &arguments, printed.text.as_bytes()))?;
    let rename = |name: String| printed.names.internal(&name).map_or(name, |sym| decls[sym].name.clone());
    cx.record(&remarks::as_lines(&finished.stderr, rename), []);
    Ok(finished.stdout)
}

fn run_llc(
    cx: &Context,
    plan: &Plan,
    form: LlvmForm,
    tools: &Tools,
    input: &[u8],
    decls: &Decls,
) -> Result<Vec<u8>, Error> {
    let options = cx.options;
    let level = match options.level {
        Level::O0 => "-O0",
        Level::O1 => "-O1",
        Level::O2 | Level::Os => "-O2",
        Level::O3 => "-O3",
    };
    let is_fixed = addressing(cx.options, plan) == Addressing::Fixed;
    let conditions = [
        (true, level),
        (true, if form == LlvmForm::Listing { "-filetype=asm" } else { "-filetype=obj" }),
        (true, if is_fixed { "-relocation-model=static" } else { "-relocation-model=pic" }),
        (!plan.code.is_whole_program, "-function-sections"),
        (!plan.code.is_whole_program, "-data-sections"),
        // A trap before the prologue would leave its caller out of the backtrace.
        (options.level == Level::O1, "-enable-shrink-wrap=false"),
        // Or a branch would skip even a volatile load that only a `select` uses, and so its trap.
        (options.target.arch() == Arch::X86_64, "-x86-cmov-converter-force-mem-operand=false"),
        // The quick selector lets the offsets of a short copy wrap around at 2 GiB.
        (options.level == Level::O0 && options.target.arch() == Arch::X86_64, "-fast-isel=false"),
        (decls.unwinds, "-emit-dwarf-unwind=always"),
        // A handler must find the stack pointer as the call left it, so arguments are never pushed.
        (decls.unwinds && options.target.arch() == Arch::X86_64, "-no-x86-call-frame-opt"),
    ];
    let arguments: Vec<_> =
        conditions.into_iter().filter(|&(holds, _)| holds).map(|(_, word)| word).collect();
    Ok(cx.observer.time("LLVM's llc", || tools.run("llc", &arguments, input))?.stdout)
}
