//! Declares a wasm module, and makes the glue between it and the runtime. Its bodies are lifted later, one by one.

use ir::{Conv, Data, Linkage, Module, Param, Signature, SymbolKind, Type};
use wasm_lift::{Role, Source, Wasm};

use super::{embed, grants};
use crate::driver::context::{Context, Error};
use crate::driver::generated::{self, FIND_HANDLER, define_forwarder};
use crate::driver::plan::{Emitter, Plan, Purpose};

pub fn declare<'a>(cx: &Context, plan: &Plan, source: &'a Source<'a>) -> Result<(Module, Wasm<'a>), Error> {
    let options = wasm_lift::Options {
        target: cx.options.target,
        role: if plan.purpose == Purpose::Command { Role::Command } else { Role::Embedded },
        position_independent: plan.code.position_independent || plan.first_emitter() == Some(Emitter::C),
        bounds_checks: cx.options.bounds_checks,
        is_on_demand: plan.is_on_demand,
        presumes_no_tail_calls: plan.presumes_no_tail_calls,
        host_paths: grants::wants_host_paths(&cx.options.grants),
    };
    Ok(cx.observer.time("decode", || wasm_lift::declare(source, &options))?)
}

pub fn stack_text(wasm: &Wasm) -> Result<Vec<u8>, Error> {
    let mut text = String::new();
    (0..wasm.body_count()).try_for_each(|body| wasm.print_stack(body, &mut text))?;
    Ok(text.into_bytes())
}

pub fn glue(cx: &Context, plan: &Plan, lifted: &Module, wasm: &Wasm) -> Result<Module, Error> {
    let target = cx.options.target;
    let mut module = generated::empty(target);
    let files = cx.observer.time("read", || embed::pack(cx))?;
    for (name, bytes) in [(generated::GRANTS, grants::records(cx.options, wasm)?), (generated::FILES, files)]
    {
        let sym = module.decls.declare(name, SymbolKind::Data, Linkage::Export);
        module.data.push(Data { sym, size: bytes.len() as u64, align: 1, bytes, ..Data::default() });
    }
    let preopener = grants::preopener(&cx.options.grants, wasm)?;
    let preopener = module.decls.declare(preopener, SymbolKind::Func, Linkage::Import);
    let sym = module.decls.declare(generated::PREOPEN, SymbolKind::Data, Linkage::Export);
    module.data.push(generated::pointer(sym, preopener));
    if plan.purpose == Purpose::Command {
        let params = vec![Param::Value(Type::I32), Param::Value(target.pointer())];
        let signature = Signature { params, results: vec![Type::I32], variadic: None, conv: Conv::C };
        define_forwarder(&mut module, "main", "__wasi_main", &signature);
    }
    if lifted.decls.unwinds && matches!(plan.first_emitter(), Some(Emitter::Llvm(_))) {
        let signature = Signature { params: vec![Param::Value(Type::I64)], ..Signature::default() };
        define_forwarder(&mut module, FIND_HANDLER, "__wasm_find_llvm_handler", &signature);
    }
    Ok(module)
}
