//! Tags, and the part of the runtime that a module with tags uses: `runtime/c/wasm/exception.c`.

use ir::{
    Block, Builder, Conv, Decls, Hint, Linkage, Mem, Param, SigId, Signature, Sym, SymbolKind, Type, Value,
};
use runtime::layout::WasmThrown;
use wasmparser::{AbstractHeapType, HeapType, ValType};

use crate::types::{VALUE_BYTES, WORD_BYTES};

pub fn is_exception(ty: ValType) -> bool {
    let heap_type = ty.as_reference_type().map(|reference| reference.heap_type());
    matches!(heap_type, Some(HeapType::Abstract { ty: AbstractHeapType::Exn, .. }))
}

#[derive(Clone, Copy)]
pub struct Tag {
    /// A `struct bootlift_tag`, whose address is the tag's identity.
    pub sym: Sym,
    pub ty: u32,
}

#[derive(Clone, Copy)]
pub struct Routine(Sym, SigId);

impl Routine {
    pub fn call(self, args: &[Value], decls: &Decls, builder: &mut Builder) -> Value {
        let callee = builder.sym_addr(self.0);
        builder.call(decls, self.1, callee, args)
    }
}

/// The members of a `struct __wasm_thrown`.
const TAG: i32 = WasmThrown::MEMBERS.tag.accessed_as(WORD_BYTES);
const IS_FROM_HOST: i32 = WasmThrown::MEMBERS.is_from_host.accessed_as(WORD_BYTES);

fn payload_offset(nth: usize) -> i32 {
    (WasmThrown::MEMBERS.values.offset + nth as u32 * VALUE_BYTES) as i32
}

pub struct Throwing {
    thrown: Sym,
    pointer: Type,
    unwind: Routine,
    pub keep: Routine,
    pub resume: Routine,
    pub hold: Routine,
    pub root: Routine,
}

impl Throwing {
    pub fn declare(decls: &mut Decls) -> Throwing {
        decls.unwinds = true;
        let pointer = decls.target.pointer();
        let thrown = decls.declare("__wasm_thrown", SymbolKind::Data, Linkage::Import);
        let mut routine = |name: &str, params: usize, results: &[Type], conv: Conv| {
            let params = vec![Param::Value(pointer); params];
            let sig =
                decls.intern_sig(&Signature { params, results: results.to_vec(), variadic: None, conv });
            Routine(decls.declare(name, SymbolKind::Func, Linkage::Import), sig)
        };
        Throwing {
            thrown,
            pointer,
            unwind: routine(ir::UNWIND, 0, &[], Conv::Instance),
            keep: routine("__wasm_exception_keep", 0, &[pointer], Conv::C),
            resume: routine("__wasm_exception_resume", 1, &[Type::I32], Conv::C),
            hold: routine("__wasm_exception_hold", 2, &[], Conv::C),
            root: routine("__wasm_exception_root", 2, &[], Conv::C),
        }
    }

    fn load(&self, ty: Type, offset: i32, builder: &mut Builder) -> Value {
        let thrown = builder.sym_addr(self.thrown);
        builder.load(ty, Mem::PLAIN, thrown, offset)
    }

    fn store(&self, value: Value, offset: i32, builder: &mut Builder) {
        let thrown = builder.sym_addr(self.thrown);
        builder.store(Mem::PLAIN, thrown, offset, value);
    }

    /// The tag of the exception that is being thrown.
    pub fn tag(&self, builder: &mut Builder) -> Value {
        self.load(self.pointer, TAG, builder)
    }

    pub fn push_payload(&self, types: &[Type], stack: &mut Vec<Value>, builder: &mut Builder) {
        stack.extend(types.iter().enumerate().map(|(nth, &ty)| self.load(ty, payload_offset(nth), builder)));
    }

    pub fn set_exception(&self, tag: Tag, payload: &[Value], builder: &mut Builder) {
        self.store(builder.sym_addr(tag.sym), TAG, builder);
        for (nth, &value) in payload.iter().enumerate() {
            self.store(value, payload_offset(nth), builder);
        }
    }

    /// Sends the exception to `landing` in this function, or else to the callers.
    pub fn throw(&self, landing: Option<Block>, decls: &Decls, builder: &mut Builder) {
        if let Some(landing) = landing {
            return builder.jump(landing);
        }
        self.unwind.call(&[], decls, builder);
        builder.unreachable();
    }

    /// Follows the call of an import, and throws if that has called `bootlift_throw`.
    pub fn throw_for_host(&self, landing: Option<Block>, decls: &Decls, builder: &mut Builder) {
        let (throws, returns) = (builder.new_block(), builder.new_block());
        let is_from_host = self.load(self.pointer, IS_FROM_HOST, builder);
        builder.branch(is_from_host, throws, returns, Hint::Unlikely);
        builder.switch_to(throws);
        builder.set_cold();
        self.store(builder.constant(self.pointer, 0), IS_FROM_HOST, builder);
        self.throw(landing, decls, builder);
        builder.switch_to(returns);
    }
}
