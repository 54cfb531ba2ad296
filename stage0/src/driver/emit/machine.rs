//! Our own back ends: a function's machine code.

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
    pub fn new(cx: &'a Context, plan: &Plan, assembly: Option<&asm::Assembly>) -> Machine<'a> {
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
        let (mut x64, mut aarch64) = (Backend::new(options), Backend::new(options));
        if let Some(assembly) = assembly {
            (x64.definitions, aarch64.definitions) =
                (assembly.definitions.clone(), assembly.definitions.clone());
        }
        Machine { observer: &cx.observer, x64, aarch64 }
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
}
