//! The runtime's functions that lifted code calls. `runtime/c/wasm/module.h` declares them.

use ir::{Builder, Conv, Decls, Linkage, Param, SigId, Signature, Sym, SymbolKind, Trap, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Helper {
    MemoryGrow,
    MemoryCopy,
    MemoryFill,
    MemoryCopyAny,
    MemoryFillAny,
    MemoryInit,
    MemoryLoad,
    MemoryWait,
    TableCreate,
    TableGrow,
    TableCopy,
    TableFill,
    TableInit,
}

/// In the order of `Helper`: the name, the parameters (`i` and `I` for 32 and 64 bits, `p` for an
/// address or a reference), and the trap that a nonzero result stands for. Each returns an `I32`,
/// but `MemoryGrow` an `I64`.
const HELPERS: [(&str, &str, Option<Trap>); 13] = [
    ("__wasm_memory_grow", "pI", None),
    ("__wasm_memory_copy", "iii", Some(Trap::MemoryBounds)),
    ("__wasm_memory_fill", "iii", Some(Trap::MemoryBounds)),
    ("__wasm_memory_copy_any", "ppIII", Some(Trap::MemoryBounds)),
    ("__wasm_memory_fill_any", "pIiI", Some(Trap::MemoryBounds)),
    ("__wasm_memory_init", "pIiipi", Some(Trap::MemoryBounds)),
    ("__wasm_memory_load", "pi", Some(Trap::MemoryBounds)),
    ("__wasm_memory_wait", "iI", None),
    ("__wasm_table_create", "pIIp", None),
    ("__wasm_table_grow", "ppi", None),
    ("__wasm_table_copy", "ppiii", Some(Trap::TableBounds)),
    ("__wasm_table_fill", "pipi", Some(Trap::TableBounds)),
    ("__wasm_table_init", "piiipi", Some(Trap::TableBounds)),
];

pub struct Helpers([(Sym, SigId); HELPERS.len()]);

impl Helpers {
    pub fn declare(decls: &mut Decls) -> Helpers {
        let pointer = decls.target.pointer();
        let param = |letter| match letter {
            'i' => Param::Value(Type::I32),
            'I' => Param::Value(Type::I64),
            _ => Param::Value(pointer),
        };
        Helpers(HELPERS.map(|(name, params, _)| {
            let params = params.chars().map(param).collect();
            let result = if name == HELPERS[Helper::MemoryGrow as usize].0 { Type::I64 } else { Type::I32 };
            let sig = Signature { params, results: vec![result], variadic: None, conv: Conv::C };
            (decls.declare(name, SymbolKind::Func, Linkage::Import), decls.intern_sig(&sig))
        }))
    }

    /// The trap is raised by the caller, so that it heads the backtrace.
    pub fn call(&self, helper: Helper, args: &[Value], decls: &Decls, builder: &mut Builder) -> Value {
        let (sym, sig) = self.0[helper as usize];
        let callee = builder.sym_addr(sym);
        let result = builder.call(decls, sig, callee, args);
        if let Some(trap) = HELPERS[helper as usize].2 {
            builder.trap_if(result, trap);
        }
        result
    }
}
