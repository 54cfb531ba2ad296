//! Defines what the runtime needs to make and call an instance: its variables, `__wasm_module`, and
//! the small functions between C and lifted code. `runtime/c/wasm/module.h` describes the records.

mod constant_tables;
mod exports;
mod initialize;
mod record;
mod tags;

pub use constant_tables::constant_tables;
use ir::{Builder, Conv, HeapBase, Linkage, Module, Param, SigId, Signature, Sym, SymbolKind, Type, Value};
use record::{Field, Record};
use runtime::layout::{BootliftTable, WasmElement, WasmMemory, WasmModule};

use crate::constants::Initial;
use crate::translate::{Calls, return_values};
use crate::types::{function_reference, referenced_function};
use crate::wasm::{Passive, Wasm};

struct Instance<'a> {
    wasm: &'a Wasm<'a>,
    module: &'a mut Module,
    builder: Builder,
    calls: Calls,
    /// The code behind each function's funcref, if it can have one.
    code: Vec<Option<Sym>>,
    /// The results of `Sections::computations`, in the function that initializes.
    computed: Vec<Value>,
    /// Of the functions that the runtime calls: three pointers in, nothing out.
    adapter_sig: SigId,
}

pub fn define(wasm: &Wasm, module: &mut Module) {
    let params = vec![Param::Value(module.decls.target.pointer()); 3];
    let adapter_sig = module.decls.intern_sig(&Signature { params, conv: Conv::C, ..Signature::default() });
    let (builder, calls, computed) = Default::default();
    let code = vec![None; wasm.functions.len()];
    let mut instance = Instance { wasm, module, builder, calls, code, computed, adapter_sig };
    for &function in wasm.sections.referenced.iter().chain(&wasm.sections.start) {
        instance.make_referable(function as usize);
    }
    instance.define_all_elements();
    instance.define_memories();
    instance.define_globals();
    instance.define_tables();
    instance.define_passive_segments();
    instance.define_descriptor();
    module.data.extend(wasm.define_argument_area());
}

impl Instance<'_> {
    fn record(&self) -> Record {
        Record::new(self.module.decls.target)
    }

    fn start_function(&mut self, name: String, sig: SigId) -> Sym {
        let sym = self.module.decls.declare(name, SymbolKind::Func, Linkage::Internal);
        crate::translate::start_function(&mut self.builder, &self.module.decls, sym, sig);
        sym
    }

    fn finish_function(&mut self) {
        self.builder.finish();
        self.module.funcs.push(std::mem::take(&mut self.builder.func));
    }

    /// All funcrefs are called as lifted functions are, so an import gets a wrapper.
    fn make_referable(&mut self, index: usize) {
        let function = self.wasm.functions[index];
        if index >= self.wasm.sections.imported_functions() {
            self.code[index] = Some(function.sym);
        } else if self.code[index].is_none() {
            let (ty, sig) = &self.wasm.types[function.ty as usize];
            let name = format!("{}.wrapper", self.module.decls[function.sym].name);
            self.code[index] = Some(self.start_function(name, *sig));
            let mut values = Vec::new();
            ty.receive(&mut values, &self.module.decls, &mut self.builder);
            let callee = self.builder.sym_addr(function.sym);
            self.calls.reset();
            self.calls.call(ty, function.sig, callee, &mut values, &self.module.decls, &mut self.builder);
            if let Some(throwing) = self.wasm.host_throwing() {
                throwing.throw_for_host(None, &self.module.decls, &mut self.builder);
            }
            return_values(&values, &self.module.decls, &mut self.builder);
            self.finish_function();
        }
    }

    fn define_globals(&mut self) {
        for (global, &(_, initial)) in self.wasm.globals.iter().zip(&self.wasm.sections.globals) {
            if let Some(initial) = initial {
                let mut record = self.record();
                match initial {
                    Initial::Vector(bytes) => record.vector(bytes),
                    _ if global.ty == Type::V128 => record.vector([0; 16]),
                    _ => record.integer(8, known_bits(initial)),
                };
                self.module.data.push(record.finish(global.sym, global.constant.is_none()));
            }
        }
    }

    /// An array of `struct __wasm_element`.
    fn define_elements(&mut self, sym: Sym, references: impl Iterator<Item = u64>) {
        let mut record = self.record();
        for reference in references {
            let function = referenced_function(reference);
            let id = function.map_or(0, |index| self.wasm.function_type(self.wasm.functions[index]).id);
            record.object(WasmElement {
                address: Field::pointer(function.and_then(|index| self.code[index])),
                r#type: Field::Number(id.into()),
                reference: Field::Number(reference),
            });
        }
        self.module.data.push(record.finish(sym, false));
    }

    /// What `call_ref` reads, and a table that changes is filled from. The linker drops it if there is neither.
    fn define_all_elements(&mut self) {
        let count = self.code.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let references = (0..count as u32).map(function_reference);
        self.define_elements(self.wasm.funcrefs, std::iter::once(0).chain(references));
    }

    /// An array of `struct __wasm_memory`.
    fn define_memories(&mut self) {
        let mut record = self.record();
        for memory in &self.wasm.memories.distinct {
            record.object(WasmMemory {
                bytes_base: Field::NULL,
                bytes_size: Field::Number(0),
                capacity: Field::Number(0),
                stated_size: Field::Number(memory.ty.initial),
                stated_maximum: Field::maximum(memory.ty.maximum),
                imported: Field::pointer(memory.import),
                has_64_bit_addresses: Field::Number(memory.ty.memory64.into()),
            });
        }
        self.module.data.push(record.finish(self.wasm.memories.records, true));
    }

    fn define_tables(&mut self) {
        for (table, ty) in self.wasm.tables.iter().zip(&self.wasm.sections.tables) {
            if let Some(constant) = &table.constant {
                self.define_elements(constant.elements, constant.references.iter().copied());
            }
            if !table.imported {
                let mut record = self.record();
                let elements = table.constant.as_ref().map(|constant| constant.elements);
                record.object(BootliftTable {
                    limits_size: Field::Number(ty.initial),
                    limits_maximum: Field::maximum(ty.maximum),
                    elements: Field::pointer(elements),
                    funcrefs: Field::NULL,
                });
                self.module.data.push(record.finish(table.sym, elements.is_none()));
            }
        }
    }

    fn define_passive_segments(&mut self) {
        let Wasm { sections, data, elements, .. } = self.wasm;
        for (segment, passive) in sections.data.iter().zip(data) {
            if let Some(passive) = passive {
                self.module.data.push(record::bytes(passive.contents, segment.contents.to_vec(), false));
                self.define_length(passive, segment.contents.len());
            }
        }
        for (segment, passive) in sections.elements.iter().zip(elements) {
            if let Some(passive) = passive {
                self.define_references(passive.contents, &segment.contents);
                self.define_length(passive, segment.contents.len());
            }
        }
    }

    fn define_length(&mut self, segment: &Passive, length: usize) {
        let mut record = self.record();
        record.integer(4, length as u64);
        self.module.data.push(record.finish(segment.length, true));
    }

    /// An array of `bootlift_ref`. Those that come from globals are written at the start.
    fn define_references(&mut self, sym: Sym, items: &[Initial]) {
        let mut record = self.record();
        for &item in items {
            record.word(known_bits(item));
        }
        let writable = items.iter().any(|item| !matches!(item, Initial::Bits(_)));
        self.module.data.push(record.finish(sym, writable));
    }

    /// The `struct __wasm_module`.
    fn define_descriptor(&mut self) {
        let fixed_base = match self.module.decls.heap {
            Some(HeapBase::Fixed(address)) => address,
            _ => 0,
        };
        let initialize = self.define_initialize();
        let (exports, export_count) = self.define_exports();
        let mut record = self.record();
        let memories = &self.wasm.memories;
        record.object(WasmModule {
            memories: Field::pointer((!memories.distinct.is_empty()).then_some(memories.records)),
            memory_count: Field::Number(memories.distinct.len() as u64),
            is_guarded: Field::Number(self.module.decls.heap.is_some().into()),
            fixed_base: Field::Number(fixed_base.into()),
            initialize: Field::Address(initialize, 0),
            exports: Field::Address(exports, 0),
            export_count: Field::Number(export_count as u64),
        });
        let sym = self.module.decls.declare("__wasm_module", SymbolKind::Data, Linkage::Export);
        self.module.data.push(record.finish(sym, false));
    }
}

fn known_bits(initial: Initial) -> u64 {
    match initial {
        Initial::Bits(bits) => bits,
        _ => 0,
    }
}
