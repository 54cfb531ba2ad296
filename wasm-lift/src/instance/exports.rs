//! The array of `struct bootlift_export`, and an adapter for each type of exported function.

use ir::{Mem, Sym};
use rustc_hash::FxHashMap;
use wasmparser::{Export, ExternalKind, ValType};

use super::{Instance, record};
use crate::Role;
use crate::types::{VALUE_BYTES, letters};
use crate::wasm::internal_data;

/// `enum bootlift_kind`.
enum Kind {
    Function,
    Global,
    Memory,
    Table,
    Tag,
}

impl Instance<'_> {
    /// Gives the array, which is sorted by name, and its length.
    pub(super) fn define_exports(&mut self) -> (Sym, usize) {
        let wasm = self.wasm;
        let is_used = |export: &Export| wasm.options.role == Role::Embedded || export.name == "_start";
        let mut exports: Vec<Export> = wasm.sections.exports.iter().map(|it| it.1).filter(is_used).collect();
        exports.sort_unstable_by_key(|export| export.name);

        let array = internal_data(&mut self.module.decls, "exports");
        let strings = internal_data(&mut self.module.decls, "exports.strings");
        let mut text = Vec::new();
        let mut add_string = |string: &str| {
            text.extend(string.bytes().chain([0]));
            text.len() - string.len() - 1
        };
        let mut adapters = FxHashMap::default();
        let mut record = self.record();
        for export in &exports {
            let index = export.index as usize;
            let (mut params, mut adapter, mut offset) = (String::new(), None, 0);
            let (kind, results, address) = match export.kind {
                ExternalKind::Func => {
                    let function = wasm.functions[index];
                    let ty = &wasm.sections.types[function.ty as usize];
                    let id = wasm.function_type(function).id;
                    params = letters(ty.params());
                    adapter = Some(*adapters.entry(id).or_insert_with(|| self.define_adapter(function.ty)));
                    (Kind::Function, letters(ty.results()), self.code[index])
                }
                ExternalKind::Global => {
                    let ty = wasm.sections.globals[index].0.content_type;
                    (Kind::Global, letters(&[ty]), Some(wasm.globals[index].sym))
                }
                ExternalKind::Tag => {
                    params = letters(wasm.sections.types[wasm.tags[index].ty as usize].params());
                    (Kind::Tag, String::new(), Some(wasm.tags[index].sym))
                }
                ExternalKind::Table => {
                    let ty = ValType::Ref(wasm.sections.tables[index].element_type);
                    (Kind::Table, letters(&[ty]), Some(wasm.tables[index].sym))
                }
                _ => {
                    offset = wasm.memories.get(export.index).record_offset() as usize;
                    (Kind::Memory, String::new(), Some(wasm.memories.records))
                }
            };
            record.pointer_into(strings, add_string(export.name));
            record.integer(4, export.name.len() as u64).integer(4, kind as u64);
            record.pointer_into(strings, add_string(&params)).pointer_into(strings, add_string(&results));
            record.pointer_into(address.expect("an export is referable"), offset).pointer(adapter);
        }
        self.module.data.extend([record.finish(array, false), record::bytes(strings, text, false)]);
        (array, exports.len())
    }

    /// `adapter(code, arguments, results)` calls any lifted function of one type.
    fn define_adapter(&mut self, type_index: u32) -> Sym {
        let (ty, sig) = &self.wasm.types[type_index as usize];
        let sym = self.start_function(format!("type[{type_index}].adapter"), self.adapter_sig);
        let builder = &mut self.builder;
        let [code, arguments, results] = [0, 1, 2].map(|nth| builder.param(nth));
        let offsets = || (0..).step_by(VALUE_BYTES as usize);
        let load = |(&ty, offset)| builder.load(ty, Mem::PLAIN, arguments, offset);
        let mut values: Vec<_> = ty.params.iter().zip(offsets()).map(load).collect();
        self.calls.reset();
        self.calls.call(ty, *sig, code, &mut values, &self.module.decls, builder);
        for (value, offset) in values.into_iter().zip(offsets()) {
            builder.store(Mem::PLAIN, results, offset, value);
        }
        builder.ret(&[]);
        self.finish_function();
        sym
    }
}
