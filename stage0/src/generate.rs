//! From IR to machine code: module passes once, then one job for each function.

use codegen::{Backend, Code};
use ir::{Arch, Decls, Func, Module, Sym};
use opt::{Facts, Level, Optimizer};

use crate::Emit;
use crate::compile::{Error, Session};

/// What one thread reuses from function to function.
pub struct Worker {
    optimizer: Optimizer,
    x64: backend_x64::Backend,
    aarch64: backend_aarch64::Backend,
}

/// What a function's job makes of it once it is optimized.
pub type Finish<T> = fn(&Session, &mut Worker, &Decls, &mut Func) -> Result<T, Error>;

pub fn machine_code(
    session: &Session,
    worker: &mut Worker,
    decls: &Decls,
    func: &mut Func,
) -> Result<(Sym, Code), Error> {
    let laps = &mut session.observer.laps();
    let code = match decls.target.arch() {
        Arch::X86_64 => worker.x64.compile_observed(decls, func, laps)?,
        Arch::Aarch64 => worker.aarch64.compile_observed(decls, func, laps)?,
        Arch::Wasm32 => return Err("wasm32 has no machine code".into()),
    };
    Ok((func.sym, code))
}

pub fn assembly(
    session: &Session,
    worker: &mut Worker,
    decls: &Decls,
    func: &mut Func,
) -> Result<String, Error> {
    let (sym, code) = machine_code(session, worker, decls, func)?;
    Ok(match decls.target.arch() {
        Arch::X86_64 => backend_x64::disassemble(decls, sym, &code),
        _ => backend_aarch64::disassemble(decls, sym, &code),
    })
}

pub fn ir_text(_: &Session, _: &mut Worker, decls: &Decls, func: &mut Func) -> Result<String, Error> {
    Ok(format!("\n{}", ir::text::print_func(decls, func)))
}

impl Session<'_> {
    pub fn worker(&self) -> Worker {
        let interposable = match self.options.emit {
            Emit::Object | Emit::Archive => self.options.position_independent,
            emit => emit == Emit::SharedLibrary,
        };
        let options = codegen::Options {
            optimize: self.options.level != Level::O0,
            pic: self.position_independent(),
            interposable,
            dynamic_tls: interposable
                && !self.options.static_tls
                && self.options.target.system() == ir::System::Linux,
            verify: self.options.inspection.verify,
            debug: self.describes_source(),
            cpu: self.options.cpu,
            for_size: self.options.level == Level::Os,
            register_limit: self.options.inspection.register_limit,
        };
        Worker { optimizer: Optimizer::default(), x64: Backend::new(options), aarch64: Backend::new(options) }
    }

    fn with_pass_options<T>(&self, run: impl FnOnce(&opt::Options) -> T) -> Result<T, Error> {
        let observe = |event: opt::Event| self.observer.pass(event);
        let result = run(&opt::Options {
            level: self.options.level,
            cpu: self.options.cpu,
            limit: self.options.inspection.opt_limit,
            no_builtins: self.options.dialect.no_builtins || self.options.freestanding,
            no_sharing: self.options.no_stack_reuse,
            observer: if self.observer.watches_passes() { Some(&observe) } else { None },
        });
        self.observer.verified()?;
        Ok(result)
    }

    pub fn optimize_module(&self, module: &mut Module) -> Result<Facts, Error> {
        let threads = self.workers.count(module.funcs.iter().map(|func| func.insts.len()).sum());
        let facts = self.with_pass_options(|options| {
            opt::optimize_module(module, options, &|worker| self.host.on_threads(threads, worker))
        });
        ir::canary::declare(module);
        facts
    }

    pub fn prepare_for_export(&self, module: &mut Module) -> Result<(), Error> {
        self.with_pass_options(|options| opt::prepare_for_export(module, options, &|worker| worker()))
    }

    pub fn optimize(
        &self,
        worker: &mut Worker,
        decls: &Decls,
        facts: &Facts,
        func: &mut Func,
    ) -> Result<(), Error> {
        self.with_pass_options(|options| worker.optimizer.optimize(func, decls, facts, options))
    }

    /// Takes the functions out of a module, so that each one's IR is freed as soon as it is finished.
    pub fn generate<T: Send>(
        &self,
        module: &mut Module,
        facts: &Facts,
        finish: Finish<T>,
    ) -> Result<Vec<T>, Error> {
        let funcs = std::mem::take(&mut module.funcs);
        let run = |worker: &mut Worker, mut func: Func| {
            self.optimize(worker, &module.decls, facts, &mut func)?;
            finish(self, worker, &module.decls, &mut func)
        };
        self.workers.map(funcs, |func| func.insts.len(), || self.worker(), run).into_iter().collect()
    }
}
