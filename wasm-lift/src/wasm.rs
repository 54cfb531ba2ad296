//! Gives every part of a module its symbol, and holds what lifting a body needs to know of them.

use std::ops::Range;

use ir::{Conv, Decls, Hint, Linkage, Module, Param, SigId, Signature, Sym, SymbolKind, Type};
use rustc_hash::FxHashMap;
use wasmparser::{ExternalKind, TypeRef};

use crate::constants::Initial;
use crate::demangle::demangle;
use crate::error::plain_text;
use crate::helpers::Helpers;
use crate::memories::Memories;
use crate::paths::{PathStyle, Paths};
use crate::sections::{Mode, Sections, Segment};
use crate::throwing::{Tag, Throwing};
use crate::types::{self, FunctionType};
use crate::{Error, Options, Source, import_symbol, imports, instance, proposals, tail_calls, validate};

/// A module that has been declared.
pub struct Wasm<'a> {
    pub(crate) source: &'a Source<'a>,
    pub(crate) sections: Sections<'a>,
    pub(crate) options: Options,
    /// Each with its signature between lifted functions.
    pub(crate) types: Vec<(FunctionType, SigId)>,
    pub(crate) functions: Vec<Function>,
    names: Vec<&'a str>,
    pub(crate) globals: Vec<Global>,
    pub(crate) tables: Vec<Table>,
    /// Only passive segments have symbols. The others are empty by the time that code runs.
    pub(crate) data: Vec<Option<Passive>>,
    pub(crate) elements: Vec<Option<Passive>>,
    pub(crate) memories: Memories,
    /// The `struct __wasm_element` of every funcref, by number.
    pub(crate) funcrefs: Sym,
    pub(crate) helpers: Helpers,
    pub(crate) tags: Vec<Tag>,
    /// Only a module with a tag can throw.
    pub(crate) throwing: Option<Throwing>,
    pub(crate) argument_area: Option<Sym>,
    /// Only under `Options::host_paths`.
    paths: Option<Result<Paths, Error>>,
    /// What a patched `chdir` calls.
    pub(crate) settle_folder: Option<(Sym, SigId)>,
}

#[derive(Clone, Copy)]
pub struct Function {
    pub ty: u32,
    pub sym: Sym,
    pub sig: SigId,
}

#[derive(Clone, Copy)]
pub struct Global {
    pub ty: Type,
    pub sym: Sym,
    pub constant: Option<u64>,
}

pub struct Table {
    /// A `struct bootlift_table`.
    pub sym: Sym,
    pub imported: bool,
    pub holds_functions: bool,
    pub constant: Option<ConstantTable>,
}

/// A table whose contents are known now and never change.
pub struct ConstantTable {
    pub elements: Sym,
    pub references: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Passive {
    pub contents: Sym,
    /// An `I32` variable, which dropping the segment sets to zero.
    pub length: Sym,
}

/// Reads and checks all of a module but its function bodies.
pub fn declare<'a>(source: &'a Source<'a>, options: &Options) -> Result<(Module, Wasm<'a>), Error> {
    let sections = Sections::read(&source.binary).map_err(|error| source.invalid(&error))?;
    if sections.first_gc_use.is_some() {
        return Err(source.error(&proposals::unsupported(&source.binary, sections.first_gc_use)));
    }
    let problems = imports::check(&sections, options.role);
    if !problems.is_empty() {
        // That the module is invalid, or needs a proposal, is the more basic thing to say.
        validate::bodies(&sections, 0..sections.bodies.len()).map_err(|error| source.invalid(&error))?;
        return Err(source.error(&problems));
    }
    let mut decls = Decls::new(options.target);
    let needs_area =
        !options.presumes_no_tail_calls && tail_calls::need_argument_area(&sections, options.target);
    let argument_area = needs_area.then(|| internal_data(&mut decls, "arguments"));
    let mut wasm = Wasm {
        source,
        options: *options,
        types: declare_types(&sections, argument_area, &mut decls),
        functions: Vec::with_capacity(sections.functions.len()),
        names: function_names(&sections),
        globals: Vec::new(),
        tables: Vec::new(),
        data: declare_segments(&sections.data, "data", &mut decls),
        elements: declare_segments(&sections.elements, "elem", &mut decls),
        memories: Memories::declare(&sections, options, &mut decls),
        funcrefs: internal_data(&mut decls, "funcrefs"),
        helpers: Helpers::declare(&mut decls),
        tags: Vec::new(),
        throwing: (!sections.tags.is_empty()).then(|| Throwing::declare(&mut decls)),
        argument_area,
        paths: None,
        settle_folder: None,
        sections,
    };
    wasm.declare_imports(&mut decls);
    wasm.declare_functions(&mut decls);
    wasm.declare_globals(&mut decls);
    wasm.declare_tables(&mut decls);
    wasm.declare_tags(&mut decls);
    if options.host_paths && wasm.uses_wasi() {
        wasm.adapt_paths(&mut decls);
    }
    let mut module = Module { name: source.name.to_owned(), decls, ..Module::default() };
    instance::define(&wasm, &mut module);
    Ok((module, wasm))
}

fn function_names<'a>(sections: &Sections<'a>) -> Vec<&'a str> {
    let imports = sections.imports.iter().filter(|import| matches!(import.1.ty, TypeRef::Func(_)));
    let mut names: Vec<_> = imports.map(|import| import.1.name).collect();
    names.resize(sections.functions.len(), "");
    let exports = sections.exports.iter().rev().filter(|export| export.1.kind == ExternalKind::Func);
    let exports = exports.map(|export| (export.1.index, export.1.name));
    for (index, name) in exports.chain(sections.function_names.iter().copied()) {
        if let Some(known) = names.get_mut(index as usize).filter(|_| !name.is_empty()) {
            *known = name;
        }
    }
    names
}

fn numbered(function: usize) -> String {
    format!("func[{function}]")
}

fn declare_types(sections: &Sections, area: Option<Sym>, decls: &mut Decls) -> Vec<(FunctionType, SigId)> {
    let declare = |(ty, &id)| {
        let ty = FunctionType::new(id, ty, area, decls.target);
        let sig = ty.signature(Conv::Instance, decls);
        (ty, sig)
    };
    sections.types.iter().zip(&sections.type_ids).map(declare).collect()
}

fn declare_segments<T>(segments: &[Segment<T>], kind: &str, decls: &mut Decls) -> Vec<Option<Passive>> {
    let declare = |(index, segment): (usize, &Segment<T>)| {
        (segment.mode == Mode::Passive).then(|| Passive {
            contents: internal_data(decls, format!("{kind}[{index}]")),
            length: internal_data(decls, format!("{kind}[{index}].length")),
        })
    };
    segments.iter().enumerate().map(declare).collect()
}

pub(crate) fn internal_data(decls: &mut Decls, name: impl Into<String>) -> Sym {
    decls.declare(name, SymbolKind::Data, Linkage::Internal)
}

impl Wasm<'_> {
    /// How many functions the module defines. They are numbered from zero, without the imports.
    pub fn body_count(&self) -> usize {
        self.sections.bodies.len()
    }

    /// The size of a body in bytes, by which to share out the work.
    pub fn body_size(&self, body: usize) -> usize {
        self.sections.bodies[body].as_bytes().len()
    }

    /// The indices of their symbols.
    pub fn body_symbols(&self) -> Range<usize> {
        let first = self.functions.get(self.sections.imported_functions()).map_or(0, |it| it.sym.index());
        first..first + self.body_count()
    }

    pub fn body_name(&self, body: usize) -> String {
        self.function_name(self.sections.imported_functions() + body)
    }

    /// Refuses an invalid body as lifting it would, and tells whether any has a tail call.
    pub fn validate(&self, bodies: Range<usize>) -> Result<bool, Error> {
        validate::bodies(&self.sections, bodies).map_err(|error| self.source.invalid(&error))
    }

    /// Whether the module resolves relative paths against `PWD` itself.
    pub fn honours_pwd(&self) -> bool {
        self.sections.honours_pwd
    }

    /// How the module's paths are made the host's, or why they cannot be. Nothing unless that was asked for.
    pub fn path_style(&self) -> Option<Result<PathStyle, Error>> {
        self.paths.as_ref().map(|paths| paths.as_ref().map(|paths| paths.style).map_err(Error::clone))
    }

    pub(crate) fn adapted_paths(&self) -> Option<&Paths> {
        self.paths.as_ref()?.as_ref().ok()
    }

    fn adapt_paths(&mut self, decls: &mut Decls) {
        self.paths = Some(Paths::find(self, decls));
        if self.adapted_paths().is_some_and(Paths::settles_folder) {
            let signature = Signature { params: vec![Param::Value(Type::I32)], ..Signature::default() };
            let sym = decls.declare("__wasi_settle_folder", SymbolKind::Func, Linkage::Import);
            self.settle_folder = Some((sym, decls.intern_sig(&signature)));
        }
    }

    /// What to test after calling an import, if it could ask for an exception. WASI's never do.
    pub(crate) fn host_throwing(&self) -> Option<&Throwing> {
        self.throwing.as_ref().filter(|_| self.options.role != crate::Role::Command)
    }

    pub(crate) fn function_type(&self, function: Function) -> &FunctionType {
        &self.types[function.ty as usize].0
    }

    /// The type of a table's indices and sizes.
    pub(crate) fn table_index_type(&self, table: u32) -> Type {
        if self.sections.tables[table as usize].table64 { Type::I64 } else { Type::I32 }
    }

    pub(crate) fn branch_hint(&self, function: u32, offset: u32) -> Hint {
        let hints = &self.sections.branch_hints;
        match hints.binary_search_by_key(&(function, offset), |hint| (hint.0, hint.1)) {
            Ok(found) if hints[found].2 => Hint::Likely,
            Ok(_) => Hint::Unlikely,
            Err(_) => Hint::None,
        }
    }

    /// From the name section, else an export's or import's name, else `func[index]`.
    pub(crate) fn function_name(&self, index: usize) -> String {
        match self.names[index] {
            "" => numbered(index),
            name => plain_text(demangle(name).as_deref().unwrap_or(name)),
        }
    }

    fn declare_imports(&mut self, decls: &mut Decls) {
        let mut symbols = FxHashMap::default();
        for (_, import) in &self.sections.imports {
            if matches!(import.ty, TypeRef::Memory(_)) {
                continue;
            }
            let kind =
                if matches!(import.ty, TypeRef::Func(_)) { SymbolKind::Func } else { SymbolKind::Data };
            let sym = *symbols.entry((import.module, import.name)).or_insert_with(|| {
                decls.declare(import_symbol(import.module, import.name), kind, Linkage::Import)
            });
            match import.ty {
                TypeRef::Func(ty) => {
                    let sig = self.types[ty as usize].0.signature(Conv::C, decls);
                    self.functions.push(Function { ty, sym, sig });
                }
                TypeRef::Global(ty) => {
                    let ty = types::lower(ty.content_type, decls.target);
                    self.globals.push(Global { ty, sym, constant: None });
                }
                TypeRef::Tag(ty) => self.tags.push(Tag { sym, ty: ty.func_type_idx }),
                TypeRef::Table(ty) => {
                    let holds_functions = types::is_function_reference(ty.element_type);
                    self.tables.push(Table { sym, imported: true, holds_functions, constant: None });
                }
                _ => {}
            }
        }
    }

    fn declare_functions(&mut self, decls: &mut Decls) {
        for (index, &ty) in self.sections.functions.iter().enumerate().skip(self.functions.len()) {
            let name = if self.options.is_on_demand { numbered(index) } else { self.function_name(index) };
            let sym = decls.declare(name, SymbolKind::Func, Linkage::Internal);
            self.functions.push(Function { ty, sym, sig: self.types[ty as usize].1 });
        }
    }

    fn declare_tags(&mut self, decls: &mut Decls) {
        for (index, &ty) in self.sections.tags.iter().enumerate().skip(self.tags.len()) {
            self.tags.push(Tag { sym: internal_data(decls, format!("tag[{index}]")), ty });
        }
    }

    fn declare_globals(&mut self, decls: &mut Decls) {
        for (index, &(ty, initial)) in self.sections.globals.iter().enumerate().skip(self.globals.len()) {
            let constant = match initial {
                Some(Initial::Bits(bits)) if !ty.mutable => Some(bits),
                _ => None,
            };
            let sym = internal_data(decls, format!("global[{index}]"));
            self.globals.push(Global { ty: types::lower(ty.content_type, decls.target), sym, constant });
        }
    }

    fn declare_tables(&mut self, decls: &mut Decls) {
        let contents = instance::constant_tables(&self.sections, self.tables.len(), self.options.role);
        for (index, references) in contents.into_iter().enumerate().skip(self.tables.len()) {
            let constant = references.map(|references| ConstantTable {
                elements: internal_data(decls, format!("table[{index}].elements")),
                references,
            });
            let sym = internal_data(decls, format!("table[{index}]"));
            let holds_functions = types::is_function_reference(self.sections.tables[index].element_type);
            self.tables.push(Table { sym, imported: false, holds_functions, constant });
        }
    }
}
