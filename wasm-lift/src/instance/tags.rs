//! Sets up tags, and tells the runtime of the globals and tables that can hold exceptions.

use ir::Mem;
use runtime::layout::BootliftTag;
use wasmparser::{TypeRef, ValType};

use super::Instance;
use super::record::{self, Field};
use crate::throwing::is_exception;
use crate::types::{WORD_BYTES, letters};
use crate::wasm::internal_data;

const PARAMS: i32 = BootliftTag::MEMBERS.params.accessed_as(WORD_BYTES);

impl Instance<'_> {
    /// A part of the function that initializes, behind the making of the tables.
    pub(super) fn prepare_exceptions(&mut self) {
        let (wasm, pointer) = (self.wasm, self.module.decls.target.pointer());
        let Some(throwing) = &wasm.throwing else { return };
        let imported = wasm.sections.imports.iter().filter(|it| matches!(it.1.ty, TypeRef::Tag(_))).count();
        for tag in &wasm.tags[imported..] {
            let mut record = self.record();
            record.object(BootliftTag { params: Field::NULL });
            self.module.data.push(record.finish(tag.sym, true));
        }
        for (index, tag) in wasm.tags.iter().enumerate() {
            let text = letters(wasm.sections.types[tag.ty as usize].params()) + "\0";
            let params = internal_data(&mut self.module.decls, format!("tag[{index}].params"));
            self.module.data.push(record::bytes(params, text.into_bytes(), false));
            let [tag, params] = [tag.sym, params].map(|sym| self.builder.sym_addr(sym));
            self.builder.store(Mem::PLAIN, tag, PARAMS, params);
        }

        let null = self.builder.constant(pointer, 0);
        for (global, (ty, _)) in wasm.globals.iter().zip(&wasm.sections.globals) {
            if is_exception(ty.content_type) {
                let args = [self.builder.sym_addr(global.sym), null];
                throwing.root.call(&args, &self.module.decls, &mut self.builder);
            }
        }
        for (table, ty) in wasm.tables.iter().zip(&wasm.sections.tables) {
            if is_exception(ValType::Ref(ty.element_type)) {
                let args = [null, self.builder.sym_addr(table.sym)];
                throwing.root.call(&args, &self.module.decls, &mut self.builder);
            }
        }
    }
}
