//! Reads and validates every section of a module but the function bodies, which it only finds.

use rustc_hash::FxHashMap;
use wasmparser::types::TypesRef;
use wasmparser::{
    BranchHintSectionReader, CompositeInnerType, CustomSectionReader, DataKind, ElementItems, ElementKind,
    Export, FuncType, FunctionBody, GlobalType, Import, KnownCustom, MemoryType, Name, NameSectionReader,
    Payload, Result, TableInit, TableType, TypeRef, TypeSectionReader, ValidPayload, ValidatorResources,
};

use crate::constants::{Computation, Initial};
use crate::proposals::{self, SUPPORTED};
use crate::types::function_reference;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Copied into the table or memory `index` at the start, and then dropped.
    Active {
        index: u32,
        offset: Initial,
    },
    Passive,
    Declared,
}

pub struct Segment<T> {
    pub mode: Mode,
    pub contents: T,
}

/// In each index space the imports come first.
#[derive(Default)]
pub struct Sections<'a> {
    pub types: Vec<FuncType>,
    /// For each type, a number that is the same for equal types, and never zero.
    pub type_ids: Vec<u32>,
    /// Each with its offset.
    pub imports: Vec<(u64, Import<'a>)>,
    /// The type of each function.
    pub functions: Vec<u32>,
    pub tables: Vec<TableType>,
    /// What each table is filled with at first.
    pub table_fills: Vec<Initial>,
    pub memories: Vec<MemoryType>,
    /// The type of each tag.
    pub tags: Vec<u32>,
    /// An import has no initial value.
    pub globals: Vec<(GlobalType, Option<Initial>)>,
    /// Each with its offset.
    pub exports: Vec<(u64, Export<'a>)>,
    pub start: Option<u32>,
    pub elements: Vec<Segment<Vec<Initial>>>,
    pub data: Vec<Segment<&'a [u8]>>,
    pub computations: Vec<Computation>,
    pub bodies: Vec<FunctionBody<'a>>,
    /// What validating a body needs, if there is one.
    pub resources: Option<ValidatorResources>,
    /// The functions of which a funcref may be made, in no order and with repeats.
    pub referenced: Vec<u32>,
    pub function_names: Vec<(u32, &'a str)>,
    /// A function, an offset in its body, and whether the branch there is likely. Sorted.
    pub branch_hints: Vec<(u32, u32, bool)>,
    pub honours_pwd: bool,
    /// If there is one, the module must be refused, and the rest of this is not to be trusted.
    pub first_gc_use: Option<u64>,
}

impl<'a> Sections<'a> {
    pub fn read(binary: &'a [u8]) -> Result<Sections<'a>> {
        let mut sections = Sections::default();
        let mut validator = proposals::validator(SUPPORTED);
        for payload in proposals::parser(SUPPORTED).parse_all(binary) {
            let payload = payload?;
            match validator.payload(&payload)? {
                ValidPayload::Func(func, body) => {
                    sections.resources = Some(func.resources);
                    sections.bodies.push(body);
                }
                ValidPayload::End(types) => sections.number_types(types.as_ref()),
                _ => sections.add(payload)?,
            }
        }
        sections.branch_hints.sort_unstable();
        Ok(sections)
    }

    pub fn imported_functions(&self) -> usize {
        self.functions.len() - self.bodies.len()
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => self.add_types(types)?,
            Payload::ImportSection(imports) => {
                for import in imports.into_imports_with_offsets() {
                    self.add_import(import?);
                }
            }
            Payload::FunctionSection(types) => {
                for ty in types {
                    self.functions.push(ty?);
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    let table = table?;
                    let fill = match table.init {
                        TableInit::RefNull => Initial::Bits(0),
                        TableInit::Expr(expression) => self.evaluate(&expression)?,
                    };
                    self.add_table(table.ty, fill);
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.memories.push(memory?);
                }
            }
            Payload::TagSection(tags) => {
                for tag in tags {
                    self.tags.push(tag?.func_type_idx);
                }
            }
            Payload::GlobalSection(globals) => {
                for global in globals {
                    let global = global?;
                    let initial = self.evaluate(&global.init_expr)?;
                    self.globals.push((global.ty, Some(initial)));
                }
            }
            Payload::ExportSection(exports) => {
                self.exports = exports.into_iter_with_offsets().collect::<Result<_>>()?;
                let functions = self.exports.iter().filter(|it| it.1.kind == wasmparser::ExternalKind::Func);
                self.referenced.extend(functions.map(|export| export.1.index));
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::ElementSection(segments) => {
                for segment in segments {
                    self.add_elements(segment?)?;
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    self.add_data(segment?)?;
                }
            }
            Payload::CustomSection(section) => self.add_custom(&section),
            _ => {}
        }
        Ok(())
    }

    fn add_types(&mut self, groups: TypeSectionReader<'a>) -> Result<()> {
        for group in groups {
            for (offset, ty) in group?.into_types_and_offsets() {
                match ty.composite_type.inner {
                    CompositeInnerType::Func(function) if ty.supertype_idxs.is_empty() => {
                        self.types.push(function)
                    }
                    _ => _ = self.first_gc_use.get_or_insert(offset),
                }
            }
        }
        Ok(())
    }

    /// The validator has already found which types are equal, however they refer to each other.
    fn number_types(&mut self, types: TypesRef) {
        let mut ids = FxHashMap::default();
        let id = |index| *ids.entry(types.core_type_at_in_module(index)).or_insert(index + 1);
        self.type_ids = (0..types.core_type_count_in_module()).map(id).collect();
    }

    fn add_table(&mut self, ty: TableType, fill: Initial) {
        self.tables.push(ty);
        self.table_fills.push(fill);
    }

    fn add_import(&mut self, import: (u64, Import<'a>)) {
        match import.1.ty {
            TypeRef::Func(ty) => self.functions.push(ty),
            TypeRef::Table(ty) => self.add_table(ty, Initial::Bits(0)),
            TypeRef::Memory(ty) => self.memories.push(ty),
            TypeRef::Global(ty) => self.globals.push((ty, None)),
            TypeRef::Tag(ty) => self.tags.push(ty.func_type_idx),
            TypeRef::FuncExact(_) => unreachable!("the validator refuses such an import"),
        }
        self.imports.push(import);
    }

    fn add_elements(&mut self, segment: wasmparser::Element<'a>) -> Result<()> {
        let mode = match segment.kind {
            ElementKind::Passive => Mode::Passive,
            ElementKind::Declared => Mode::Declared,
            ElementKind::Active { table_index, offset_expr } => {
                Mode::Active { index: table_index.unwrap_or(0), offset: self.evaluate(&offset_expr)? }
            }
        };
        let contents: Result<_> = match segment.items {
            ElementItems::Functions(items) => {
                items.into_iter().map(|item| Ok(self.refer_to(item?))).collect()
            }
            ElementItems::Expressions(_, items) => {
                items.into_iter().map(|item| self.evaluate(&item?)).collect()
            }
        };
        self.elements.push(Segment { mode, contents: contents? });
        Ok(())
    }

    fn add_data(&mut self, segment: wasmparser::Data<'a>) -> Result<()> {
        let mode = match segment.kind {
            DataKind::Passive => Mode::Passive,
            DataKind::Active { memory_index, offset_expr } => {
                Mode::Active { index: memory_index, offset: self.evaluate(&offset_expr)? }
            }
        };
        self.data.push(Segment { mode, contents: segment.data });
        Ok(())
    }

    pub(crate) fn refer_to(&mut self, function: u32) -> Initial {
        self.referenced.push(function);
        Initial::Bits(function_reference(function))
    }

    /// A malformed custom section does not make a module invalid, so each is read as far as it goes.
    fn add_custom(&mut self, section: &CustomSectionReader<'a>) {
        self.honours_pwd |= match section.name() {
            "go:buildid" | "bootlift:pwd" => true,
            "producers" => memchr::memmem::find(section.data(), b"Go cmd/compile").is_some(),
            _ => false,
        };
        match section.as_known() {
            KnownCustom::Name(names) => self.add_names(names),
            KnownCustom::BranchHints(functions) => self.add_branch_hints(functions),
            _ => {}
        }
    }

    fn add_names(&mut self, subsections: NameSectionReader<'a>) {
        for subsection in subsections.map_while(Result::ok) {
            if let Name::Function(names) = subsection {
                let names = names.into_iter().map_while(Result::ok);
                self.function_names.extend(names.map(|naming| (naming.index, naming.name)));
            }
        }
    }

    fn add_branch_hints(&mut self, functions: BranchHintSectionReader<'a>) {
        for function in functions.into_iter().map_while(Result::ok) {
            let hints = function.hints.into_iter().map_while(Result::ok);
            self.branch_hints.extend(hints.map(|hint| (function.func, hint.func_offset, hint.taken)));
        }
    }
}
