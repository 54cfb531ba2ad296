//! Our own back ends: a function's machine code, or its listing.

use codegen::{Backend, Code};
use ir::{Arch, Decls, Func, Sym, System};

use crate::driver::context::{Context, Error};
use crate::driver::observe::Observer;
use crate::driver::plan::Plan;
use crate::options::Level;

pub struct Machine<'a> {
    observer: &'a Observer<'a>,
    x64: backend_x64::Backend,
    aarch64: backend_aarch64::Backend,
}

impl<'a> Machine<'a> {
    pub fn new(cx: &'a Context, plan: &Plan) -> Machine<'a> {
        let (options, interposable) = (cx.options, plan.code.interposable);
        let options = codegen::Options {
            optimize: options.level != Level::O0,
            pic: plan.code.position_independent,
            interposable,
            dynamic_tls: interposable && !options.static_tls && options.target.system() == System::Linux,
            verify: options.inspection.verify,
            debug: plan.code.describes_source,
            cpu: options.cpu,
            for_size: options.level == Level::Os,
            register_limit: options.inspection.register_limit,
        };
        Machine { observer: &cx.observer, x64: Backend::new(options), aarch64: Backend::new(options) }
    }

    pub fn code(&mut self, decls: &Decls, func: &mut Func) -> Result<(Sym, Code), Error> {
        let laps = &mut self.observer.laps();
        let code = match decls.target.arch() {
            Arch::X86_64 => self.x64.compile_observed(decls, func, laps)?,
            Arch::Aarch64 => self.aarch64.compile_observed(decls, func, laps)?,
            Arch::Wasm32 => unreachable!("wasm has an emitter of its own"),
        };
        Ok((func.sym, code))
    }

    pub fn listing(&mut self, decls: &Decls, func: &mut Func) -> Result<String, Error> {
        let (sym, code) = self.code(decls, func)?;
        Ok(match decls.target.arch() {
            Arch::X86_64 => backend_x64::disassemble(decls, sym, &code),
            _ => backend_aarch64::disassemble(decls, sym, &code),
        })
    }
}
