//! Prints a module as LLVM's IR, and has LLVM's tools take that as far as the plan asks.
//!
//! What becomes an object goes to LLVM in parts, on all cores, and a part's object is cached by its text.

mod commands;
mod remarks;
mod tools;

use backend_llvm::{Addressing, Compiled, Printed, Program};
use commands::Commands;
use ir::Decls;
use sha2::{Digest, Sha256};
use tools::Tools;

use crate::driver::cache;
use crate::driver::context::{Context, Error};
use crate::driver::plan::{LlvmForm, Plan, Purpose};
use crate::driver::products::{Emitted, LlvmObjects, Unit};
use crate::options::{Level, Options};

/// LLVM takes about a second for so many instructions.
const PART_SIZE: u32 = 8000;
/// Fewer instructions take LLVM little longer than it takes to start.
const LEAST_CACHED_SIZE: usize = 1000;

pub fn emit(cx: &Context, plan: &Plan, form: LlvmForm, unit: Unit) -> Result<Emitted, Error> {
    let options = printing(cx.options, plan, form);
    let program = cx.observer.time("split", || Program::new(&unit.module, &unit.reaches, &options));
    let print = |part| cx.observer.time("print LLVM IR", || program.print(part));
    if form == LlvmForm::Ir {
        return Ok(Emitted::Text(print(0)?.text.into_bytes()));
    }
    let (tools, decls) = (Tools::find(cx.host)?, &unit.module.decls);
    let commands = Commands::new(cx.options, form, options.addressing, decls);
    let is_cached = cx.options.llvm.caches
        && form == LlvmForm::Object
        && !cx.options.llvm.remarks
        && !cx.options.inspection.reports()
        && program.sizes().sum::<usize>() >= LEAST_CACHED_SIZE;
    let identity = is_cached.then(|| tools.identity()).flatten();
    let job = Job { cx, decls, tools, commands, identity };
    let compile = |(): &mut (), (part, _)| job.compile(print(part)?);
    let done = cx.workers.map(program.sizes().enumerate(), |&(_, size)| size + 1, || (), compile);
    let (mut parts, remarks): (Vec<_>, String) = done.into_iter().collect::<Result<_, Error>>()?;
    cx.record(&remarks, []);
    Ok(match form {
        LlvmForm::Object => {
            Emitted::Llvm(LlvmObjects { parts, decls: unit.module.decls, origins: unit.origins })
        }
        _ => Emitted::Text(parts.remove(0).bytes),
    })
}

fn printing(options: &Options, plan: &Plan, form: LlvmForm) -> backend_llvm::Options {
    backend_llvm::Options {
        cpu: options.cpu,
        addressing: match plan.code {
            code if code.is_whole_program && !code.position_independent => Addressing::Fixed,
            code if !code.is_whole_program && options.position_independent => Addressing::Interposable,
            _ => Addressing::Relative,
        },
        is_executable: plan.code.is_whole_program,
        for_size: options.level == Level::Os,
        debug: plan.code.describes_source,
        no_builtins: options.dialect.no_builtins || options.freestanding,
        traps_end_program: plan.purpose == Purpose::Command,
        exact_backtraces: matches!(options.level, Level::O0 | Level::O1),
        part_size: (form == LlvmForm::Object).then(|| options.inspection.part_size.unwrap_or(PART_SIZE)),
        inlines: options.level != Level::O0,
    }
}

struct Job<'a> {
    cx: &'a Context<'a>,
    decls: &'a Decls,
    tools: Tools<'a>,
    commands: Commands,
    /// That of the tools, if the cache is to be used.
    identity: Option<String>,
}

impl Job<'_> {
    /// Also gives the remarks.
    fn compile(&self, printed: Printed) -> Result<(Compiled, String), Error> {
        let key = self.key(&printed.text);
        if let Some(bytes) = key.and_then(|key| cache::recall(self.cx.host, &key)) {
            return Ok((Compiled { bytes, names: printed.names }, String::new()));
        }
        let (Printed { text, names }, mut remarks) = (printed, String::new());
        let mut bytes = text.into_bytes();
        if let Some(arguments) = &self.commands.opt {
            let finished =
                self.cx.observer.time("LLVM's opt", || self.tools.run("opt", arguments, &bytes))?;
            let rename =
                |name: String| names.internal(&name).map_or(name, |sym| self.decls[sym].name.clone());
            (bytes, remarks) = (finished.stdout, remarks::as_lines(&finished.stderr, rename));
        }
        if let Some(arguments) = &self.commands.llc {
            bytes = self.cx.observer.time("LLVM's llc", || self.tools.run("llc", arguments, &bytes))?.stdout;
        }
        key.inspect(|key| cache::keep(self.cx.host, key, &bytes));
        Ok((Compiled { bytes, names }, remarks))
    }

    /// There is none for assembly that reads a file, which may change.
    fn key(&self, text: &str) -> Option<[u8; 32]> {
        let described = format!("{:?}", (self.identity.as_ref()?, &self.commands));
        let mut statements = text.lines().filter(|line| line.contains(" asm "));
        (!statements.any(|line| line.to_ascii_lowercase().contains(".inc")))
            .then(|| Sha256::new().chain_update(described).chain_update(text).finalize().into())
    }
}
