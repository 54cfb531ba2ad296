//! Compiles a wasm module. Each job lifts, optimizes and finishes one function, so the IR of the whole
//! module is never held. The result is an object of its own, which the runtime and any C files complete.

use codegen::Code;
use ir::{Builder, Conv, Data, Decls, Func, Linkage, Module, Param, Signature, Sym, SymbolKind, Type};
use opt::Facts;
use wasm_lift::{Lifter, Role, Source, Wasm};

use crate::compile::{Error, Session};
use crate::generate::{self, Finish, Worker};
use crate::grants;
use crate::inputs::Loaded;
use crate::options::Emit;

/// About how many bytes of a body make one IR instruction.
const BYTES_PER_INSTRUCTION: usize = 3;

pub struct Lifted {
    pub module: Module,
    pub code: Vec<(Sym, Code)>,
    /// What the runtime needs to know of this executable, and for a command its `main`.
    pub glue: Module,
}

impl Session<'_> {
    pub fn lift(&self, file: &Loaded, role: Role) -> Result<Lifted, Error> {
        self.with_wasm(file, role, |mut module, wasm| {
            let code = self.stream(&mut module, wasm, true, generate::machine_code)?;
            Ok(Lifted { module, code, glue: self.glue(role, wasm)? })
        })
    }

    pub fn print_wasm(&self, file: &Loaded) -> Result<String, Error> {
        self.with_wasm(file, Role::Embedded, |mut module, wasm| match self.options.emit {
            Emit::WasmStack => {
                let mut text = String::new();
                (0..wasm.body_count()).try_for_each(|body| wasm.print_stack(body, &mut text))?;
                Ok(text)
            }
            Emit::Assembly => Ok(self.stream(&mut module, wasm, true, generate::assembly)?.join("\n")),
            emit => {
                let funcs = self.stream(&mut module, wasm, emit == Emit::Ir, generate::ir_text)?;
                Ok(ir::text::print_module(&module) + &funcs.concat())
            }
        })
    }

    pub fn with_wasm<T>(
        &self,
        file: &Loaded,
        role: Role,
        work: impl FnOnce(Module, &Wasm) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let options = wasm_lift::Options {
            target: self.options.target,
            role,
            position_independent: self.position_independent() || self.options.emit == Emit::C,
            bounds_checks: self.options.bounds_checks,
            host_paths: grants::wants_host_paths(&self.options.grants),
        };
        let source = self.observer.time("decode", || Source::new(&file.name, &file.bytes))?;
        let (module, wasm) = self.observer.time("decode", || wasm_lift::declare(&source, &options))?;
        work(module, &wasm)
    }

    /// Finishes every body, and then the small functions that the module came with.
    fn stream<T: Send>(
        &self,
        module: &mut Module,
        wasm: &Wasm,
        optimize: bool,
        finish: Finish<T>,
    ) -> Result<Vec<T>, Error> {
        let decls = &module.decls;
        let mut done =
            self.lift_bodies(decls, wasm, optimize, |worker, func| finish(self, worker, decls, func))?;
        done.extend(self.generate(module, &Facts::default(), finish)?);
        Ok(done)
    }

    pub fn lift_bodies<T: Send>(
        &self,
        decls: &Decls,
        wasm: &Wasm,
        optimize: bool,
        finish: impl Fn(&mut Worker, &mut Func) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let facts = Facts::default();
        let state = || (Lifter::default(), Builder::default(), self.worker());
        let run = |(lifter, builder, worker): &mut (Lifter, Builder, Worker), body| {
            self.observer.time("lift", || lifter.lift(wasm, decls, body, builder))?;
            self.observer.verify("lifting", decls, &builder.func);
            self.observer.verified()?;
            if optimize {
                self.optimize(worker, decls, &facts, &mut builder.func)?;
            }
            finish(worker, &mut builder.func)
        };
        let cost = |&body: &usize| wasm.body_size(body) / BYTES_PER_INSTRUCTION + 1;
        self.workers.map(0..wasm.body_count(), cost, state, run).into_iter().collect()
    }

    /// See [`Lifted::glue`].
    pub fn glue(&self, role: Role, wasm: &Wasm) -> Result<Module, Error> {
        let decls = Decls::new(self.options.target);
        let mut module = Module { name: "<command>".into(), decls, ..Module::default() };
        let files = self.observer.time("read", || self.embedded_files())?;
        for (name, bytes) in
            [("__wasi_grants", grants::records(self.options, wasm)?), ("__wasi_files", files)]
        {
            let sym = module.decls.declare(name, SymbolKind::Data, Linkage::Export);
            module.data.push(Data { sym, size: bytes.len() as u64, align: 1, bytes, ..Data::default() });
        }
        if role == Role::Command {
            let params = vec![Param::Value(Type::I32), Param::Value(self.options.target.pointer())];
            let signature = Signature { params, results: vec![Type::I32], variadic: None, conv: Conv::C };
            define_forwarder(&mut module, "main", "__wasi_main", &signature);
        }
        Ok(module)
    }
}

/// Defines `name` as a call of the runtime's `target`. They have at most one result.
pub fn define_forwarder(module: &mut Module, name: &str, target: &str, signature: &Signature) {
    let decls = &mut module.decls;
    let sig = decls.intern_sig(signature);
    let own = decls.declare(name, SymbolKind::Func, Linkage::Export);
    let target = decls.declare(target, SymbolKind::Func, Linkage::Import);
    let mut builder = Builder::default();
    builder.start(decls, own, sig);
    let callee = builder.sym_addr(target);
    let args: Vec<_> = (0..signature.params.len()).map(|nth| builder.param(nth)).collect();
    let result = [builder.call(decls, sig, callee, &args)];
    builder.ret(&result[..signature.results.len()]);
    builder.finish();
    module.funcs.push(builder.func);
}
