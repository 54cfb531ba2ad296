//! The array of `struct bootlift_export`, and an adapter for each type of exported function.

use ir::{Mem, Sym};
use runtime::layout::{self, BootliftExport};
use rustc_hash::FxHashMap;
use wasmparser::{Export, ExternalKind, ValType};

use super::Instance;
use super::record::{self, Field};
use crate::Role;
use crate::types::{VALUE_BYTES, letters};
use crate::wasm::internal_data;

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
            Field::Address(strings, text.len() - string.len() - 1)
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
                    (layout::BOOTLIFT_FUNCTION, letters(ty.results()), self.code[index])
                }
                ExternalKind::Global => {
                    let ty = wasm.sections.globals[index].0.content_type;
                    (layout::BOOTLIFT_GLOBAL, letters(&[ty]), Some(wasm.globals[index].sym))
                }
                ExternalKind::Tag => {
                    params = letters(wasm.sections.types[wasm.tags[index].ty as usize].params());
                    (layout::BOOTLIFT_TAG, String::new(), Some(wasm.tags[index].sym))
                }
                ExternalKind::Table => {
                    let ty = ValType::Ref(wasm.sections.tables[index].element_type);
                    (layout::BOOTLIFT_TABLE, letters(&[ty]), Some(wasm.tables[index].sym))
                }
                _ => {
                    offset = wasm.memories.get(export.index).record_offset() as usize;
                    (layout::BOOTLIFT_MEMORY, String::new(), Some(wasm.memories.records))
                }
            };
            record.object(BootliftExport {
                name: add_string(export.name),
                name_length: Field::Number(export.name.len() as u64),
                kind: Field::Number(kind.into()),
                params: add_string(&params),
                results: add_string(&results),
                address: Field::Address(address.expect("an export is referable"), offset),
                adapter: Field::pointer(adapter),
            });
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
