//! What a module asks of its host and offers to it, for whoever writes the C between them.

use rustc_hash::FxHashMap;
use wasmparser::{ExternalKind, GlobalType, TypeRef};

use crate::Wasm;
use crate::imports::WASI;
use crate::types::letters;

/// Types are spelled as in `enum bootlift_type`, with a letter for each value.
pub enum Item {
    Function { params: String, results: String },
    Global { ty: String, mutable: bool },
    Memory(Limits),
    Table(Limits),
    Tag,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub size: u64,
    /// `u64::MAX` if there is none.
    pub maximum: u64,
}

impl Limits {
    fn new(size: u64, maximum: Option<u64>) -> Limits {
        Limits { size, maximum: maximum.unwrap_or(u64::MAX) }
    }
}

pub struct Import {
    pub module: String,
    pub name: String,
    pub item: Item,
}

/// Both lists are in the module's order.
pub struct Interface {
    /// Each once, and without those of WASI.
    pub imports: Vec<Import>,
    pub exports: Vec<(String, Item)>,
    pub uses_wasi: bool,
}

impl Wasm<'_> {
    pub fn interface(&self) -> Interface {
        let sections = &self.sections;
        let export = |(_, export): &(u64, wasmparser::Export)| {
            let index = export.index as usize;
            let item = match export.kind {
                ExternalKind::Func => self.item(TypeRef::Func(sections.functions[index])),
                ExternalKind::Global => self.item(TypeRef::Global(sections.globals[index].0)),
                ExternalKind::Memory => self.item(TypeRef::Memory(sections.memories[index])),
                ExternalKind::Table => self.item(TypeRef::Table(sections.tables[index])),
                _ => Item::Tag,
            };
            (export.name.to_owned(), item)
        };
        let exports = sections.exports.iter().map(export).collect();
        Interface { imports: self.host_imports(), exports, uses_wasi: self.uses_wasi() }
    }

    pub(crate) fn uses_wasi(&self) -> bool {
        self.sections.imports.iter().any(|(_, import)| import.module == WASI)
    }

    fn host_imports(&self) -> Vec<Import> {
        let (mut imports, mut places) = (Vec::<Import>::new(), FxHashMap::default());
        for (_, import) in self.sections.imports.iter().filter(|(_, import)| import.module != WASI) {
            let item = self.item(import.ty);
            let place = *places.entry((import.module, import.name)).or_insert(imports.len());
            match (imports.get_mut(place).map(|first| &mut first.item), item) {
                (None, item) => {
                    imports.push(Import { module: import.module.into(), name: import.name.into(), item })
                }
                // The one memory or table must suit every import of it.
                (
                    Some(Item::Memory(limits) | Item::Table(limits)),
                    Item::Memory(more) | Item::Table(more),
                ) => {
                    *limits = Limits {
                        size: limits.size.max(more.size),
                        maximum: limits.maximum.min(more.maximum),
                    };
                }
                _ => {}
            }
        }
        imports
    }

    fn item(&self, ty: TypeRef) -> Item {
        match ty {
            TypeRef::Func(index) | TypeRef::FuncExact(index) => {
                let ty = &self.sections.types[index as usize];
                Item::Function { params: letters(ty.params()), results: letters(ty.results()) }
            }
            TypeRef::Global(GlobalType { content_type, mutable, .. }) => {
                Item::Global { ty: letters(&[content_type]), mutable }
            }
            TypeRef::Memory(ty) => Item::Memory(Limits::new(ty.initial, ty.maximum)),
            TypeRef::Table(ty) => Item::Table(Limits::new(ty.initial, ty.maximum)),
            TypeRef::Tag(_) => Item::Tag,
        }
    }
}
