//! Compiles through LLVM.
//!
//! A program and what it reaches of the runtime become one LLVM module, but for a few routines that LLVM
//! knows better by name. Those, and any others whose calls LLVM invents, come from our own back end when the
//! object is linked. Lifted code goes through our optimizer first, since LLVM may not touch its accesses to
//! memory. C does not, since LLVM makes more of it as it was written.

mod remarks;
mod tools;

use backend_llvm::{Addressing, Printed, Profile, Profiling};
use ir::merge::Origins;
use ir::{Arch, Decls, Module, Param, Signature, Type};
use opt::Level;
use wasm_lift::Role;

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::linking::{self, Linker, Split};
use crate::messages::warning_line;
use crate::options::{Emit, Language, Training};
use crate::processor;
use crate::program::Parts;
use crate::wasm::define_forwarder;
use tools::Tools;

const OBJECT_NAME: &str = "<LLVM's object>";
const FIND_HANDLER: &str = "__wasm_find_handler";

impl Session<'_> {
    /// One input on its own, without the runtime.
    pub fn unit_through_llvm(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        let mut module = match file.language {
            Language::Wasm => self.lift_whole(&file, Role::Embedded)?.0,
            _ => self.compile_c(vec![file])?.remove(0),
        };
        self.note_processor(&mut module);
        let printed = self.print_llvm(&mut module, false)?;
        self.run_llvm(&printed, &module.decls)
    }

    pub fn program_through_llvm(&self, files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let Parts { wasm, linkables, mut modules } = self.parts(files)?;
        if let Some((file, role)) = &wasm {
            // It goes first, so that the program has its heap.
            let (module, glue) = self.lift_whole(file, *role)?;
            modules.splice(..0, [module, glue]);
        }
        let is_command = matches!(wasm, Some((_, Role::Command)));

        let mut linker = self.linker();
        linkables.iter().try_for_each(|file| linker.add_file(file))?;
        let (mut program, origins) = self.observer.time("merge", || self.join(&mut linker, modules))?;
        let printed = self.print_llvm(&mut program, is_command)?;
        let bytes = self.run_llvm(&printed, &program.decls)?;
        if self.options.emit != Emit::Executable {
            return Ok(bytes);
        }

        let mut object = linking::read_object(OBJECT_NAME, &bytes)?;
        if program.decls.unwinds {
            backend_llvm::add_unwind_table(&bytes, &mut object)?;
        }
        printed.names.restore(&program.decls, &mut object);
        linker.add_program(object, &program.decls, &origins);
        self.link_statically(linker, Vec::new())
    }

    /// The module with all its functions, and its glue.
    fn lift_whole(&self, file: &Loaded, role: Role) -> Result<(Module, Module), Error> {
        self.with_wasm(file, role, |mut module, wasm| {
            let bodies = self.lift_bodies(&module.decls, wasm, true, |_, func| Ok(func.clone()))?;
            module.funcs.splice(..0, bodies);
            let mut glue = self.glue(role, wasm)?;
            if module.decls.unwinds {
                let sig = Signature { params: vec![Param::Value(Type::I64)], ..Signature::default() };
                define_forwarder(&mut glue, FIND_HANDLER, "__wasm_find_llvm_handler", &sig);
            }
            Ok((module, glue))
        })
    }

    /// The one module that LLVM gets.
    fn join(&self, linker: &mut Linker, modules: Vec<Module>) -> Result<(Module, Origins), Error> {
        let options = self.options;
        let unwinds = modules.first().is_some_and(|module| module.decls.unwinds);
        let split = Split {
            // LLVM must not see that throwing returns to no caller, nor choose the check's instructions.
            leaves_out: |name| {
                backend_llvm::is_known_routine(name) || name == ir::UNWIND || name == processor::CHECK
            },
            needed: if unwinds { &[FIND_HANDLER] } else { &[] },
        };
        let (mut program, origins) =
            linker.first_part(options.target, modules, !options.no_runtime, split)?;
        let optimized = program.funcs.iter_mut().filter(|func| origins.file(func.sym) == Some(runtime::NAME));
        optimized.for_each(backend_llvm::forget_assumptions);
        Ok((program, origins))
    }

    fn print_llvm(&self, module: &mut Module, is_command: bool) -> Result<Printed, Error> {
        let options = self.options;
        self.prepare_for_export(module)?;
        let profile = self.read_profile()?;
        let llvm_options = backend_llvm::Options {
            cpu: options.cpu,
            addressing: self.addressing(),
            is_executable: options.links(),
            for_size: options.level == Level::Os,
            debug: self.describes_source(),
            no_builtins: options.dialect.no_builtins || options.freestanding,
            traps_end_program: is_command,
            exact_backtraces: matches!(options.level, Level::O0 | Level::O1),
            profiling: match &profile {
                Some(profile) => Profiling::Use(profile),
                None if options.llvm.training == Training::Count => Profiling::Count,
                None => Profiling::None,
            },
        };
        let printed = self.observer.time("print LLVM IR", || backend_llvm::print(module, &llvm_options))?;
        if let Training::Use(path) = &options.llvm.training
            && 2 * printed.profiled < module.funcs.len()
        {
            let (known, all) = (printed.profiled, module.funcs.len());
            let advice = "train again with the same sources and options";
            let problem = format!("'{path}' has counts for only {known} of {all} functions; {advice}");
            self.record(&warning_line(&problem), []);
        }
        Ok(printed)
    }

    fn addressing(&self) -> Addressing {
        match (self.position_independent(), self.options.links()) {
            (false, true) => Addressing::Fixed,
            (true, false) if self.options.position_independent => Addressing::Interposable,
            _ => Addressing::Relative,
        }
    }

    fn read_profile(&self) -> Result<Option<Profile>, Error> {
        let Training::Use(path) = &self.options.llvm.training else { return Ok(None) };
        let bytes = self.read_dependency(path, false)?;
        let damaged = || format!("'{path}' is not a profile that a program built with --profile wrote");
        Ok(Some(Profile::parse(&bytes).ok_or_else(damaged)?))
    }

    /// Takes the text as far as the output asks: an executable's goes as far as an object.
    fn run_llvm(&self, printed: &Printed, decls: &Decls) -> Result<Vec<u8>, Error> {
        let (emit, text) = (self.options.emit, printed.text.as_bytes());
        if let Emit::Llvm { optimized: false, .. } = emit {
            return Ok(text.into());
        }
        let tools = Tools::find(self.host)?;
        match (emit, self.options.level) {
            (Emit::Llvm { .. }, _) => self.optimize_in_llvm(&tools, printed, decls, "-S"),
            (_, Level::O0) => self.generate_in_llvm(&tools, text, decls),
            _ => self.generate_in_llvm(&tools, &self.optimize_in_llvm(&tools, printed, decls, "-f")?, decls),
        }
    }

    fn optimize_in_llvm(
        &self,
        tools: &Tools,
        printed: &Printed,
        decls: &Decls,
        form: &str,
    ) -> Result<Vec<u8>, Error> {
        // For size it is the functions' `optsize` that counts.
        let level = if self.options.level == Level::Os { Level::O2 } else { self.options.level };
        let passes = format!("-passes=default<{level:?}>");
        let mut arguments = vec![&*passes, form];
        if self.options.llvm.remarks {
            arguments.extend(remarks::ARGUMENTS);
        }
        let finished =
            self.observer.time("LLVM's opt", || tools.run("opt", &arguments, printed.text.as_bytes()))?;
        let rename = |name: String| printed.names.internal(&name).map_or(name, |sym| decls[sym].name.clone());
        self.record(&remarks::as_lines(&finished.stderr, rename), []);
        Ok(finished.stdout)
    }

    fn generate_in_llvm(&self, tools: &Tools, input: &[u8], decls: &Decls) -> Result<Vec<u8>, Error> {
        let options = self.options;
        let level = match options.level {
            Level::O0 => "-O0",
            Level::O1 => "-O1",
            Level::O2 | Level::Os => "-O2",
            Level::O3 => "-O3",
        };
        let is_fixed = self.addressing() == Addressing::Fixed;
        let conditions = [
            (true, level),
            (true, if options.emit == Emit::Assembly { "-filetype=asm" } else { "-filetype=obj" }),
            (true, if is_fixed { "-relocation-model=static" } else { "-relocation-model=pic" }),
            (!options.links(), "-function-sections"),
            (!options.links(), "-data-sections"),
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
        Ok(self.observer.time("LLVM's llc", || tools.run("llc", &arguments, input))?.stdout)
    }
}
