//! Compiles IR to WebAssembly, and links it into a WASI command.
//!
//! A function is lowered to a graph of wasm instructions, ordered for the operand stack, given locals, and
//! written inside the scopes that its control flow needs. A module's functions and data make an [`Object`],
//! which can be stored as a standard relocatable object, or linked.

mod emit;
mod graph;
mod linker;
mod locals;
mod lower;
mod object;
mod scalar;
mod stackify;
mod structure;
mod vector;

use ir::{Cfg, Decls, Func, Module, Op, SigId, Sym};

pub use linker::{DEFAULT_STACK_SIZE, LinkOptions, link};
use object::MAX_FUNCTION_ALIGN_BITS;
pub use object::{Object, is_object};

/// The instructions that `setjmp` catches a `longjmp` with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exceptions {
    /// `try_table`
    #[default]
    Standard,
    /// `try` and `catch`
    Legacy,
}

/// One compiled function.
pub struct Code {
    sym: Sym,
    sig: SigId,
    align_bits: u8,
    body: emit::Body,
}

/// Keep one for each thread, since it reuses its storage.
#[derive(Default)]
pub struct Backend {
    cfg: Cfg,
    graph: graph::Graph,
    plan: stackify::Plan,
}

impl Backend {
    /// Fails with the function's name, and with what WebAssembly cannot do.
    pub fn compile(
        &mut self,
        decls: &Decls,
        func: &mut Func,
        exceptions: Exceptions,
    ) -> Result<Code, String> {
        self.cfg.compute(func);
        let guarded = ir::canary::protect(func, decls, &self.cfg.order).unwrap_or_default();
        if !guarded.is_empty() {
            self.cfg.compute(func);
        }
        let body = lower::lower(decls, func, &guarded, &self.cfg, &mut self.graph).and_then(|frame| {
            self.plan.compute(&self.graph);
            emit::emit(&self.graph, &self.plan, frame, exceptions)
        });
        let located = |problem| format!("in {}: {problem}", symbols::quoted(decls[func.sym].name.as_bytes()));
        let align_bits = func.attributes.align.max(1).ilog2() as u8;
        if align_bits > MAX_FUNCTION_ALIGN_BITS {
            return Err(located(format!(
                "its alignment is above the limit of {}",
                1 << MAX_FUNCTION_ALIGN_BITS
            )));
        }
        Ok(Code { sym: func.sym, sig: func.sig, align_bits, body: body.map_err(located)? })
    }
}

/// Makes each direct call agree with its callee's definition on which arguments are variable. A call through
/// a wrong prototype then works as it does in registers. The linker's adapters see to other differences.
pub fn match_variadic_calls(module: &mut Module) {
    let Module { decls, funcs, .. } = module;
    let mut definitions = vec![None; decls.symbols.len()];
    funcs.iter().for_each(|func| definitions[func.sym.index()] = Some(decls[func.sig].variadic));
    for func in funcs {
        for call in (0..func.insts.len()).map(ir::Value::new) {
            if func[call].op == Op::Call
                && let (target, sig) = (func[func.operands(call)[0]], &decls[func[call].sig()])
                && target.op == Op::SymAddr
                && let Some(variadic) = definitions[target.sym().index()]
                && variadic != sig.variadic
                && variadic.is_none_or(|named| named as usize <= sig.params.len())
            {
                let matching = ir::Signature { variadic, ..sig.clone() };
                func.edit().retain_arguments(call, decls.intern_sig(&matching), |_| true);
            }
        }
    }
}

/// The text form of a module or an object.
pub fn text(binary: &[u8]) -> Result<String, String> {
    wasmprinter::print_bytes(binary).map_err(|error| error.to_string())
}
