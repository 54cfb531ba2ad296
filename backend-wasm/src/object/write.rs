//! Writes the relocatable object of WebAssembly's tool conventions, version 2, which `wasm-ld` reads too.

use symbols::{Binding, Error};
use wasm_encoder::{
    ConstExpr, CustomSection, Encode, EntityType, FunctionSection, ImportSection, Module, RawSection,
    SectionId, TypeSection,
};
use wasmparser::{RelocationType, SymbolFlags};

use super::{
    ALIGNMENTS, DESTRUCTORS, Form, Hole, JUMP_TAG, Meaning, Object, STACK_POINTER, Target, address_list,
};
use crate::linker::{STACK_POINTER_TYPE, memory_type, table_type, tag_type};

const VERSION: u32 = 2;
/// The module of the imports that only stand for undefined symbols.
pub(super) const ENVIRONMENT: &str = "env";
const SEGMENT_INFO: u8 = 5;
const INIT_FUNCS: u8 = 6;
const SYMBOL_TABLE: u8 = 8;
const FUNCTION_SYMBOL: u8 = 0;
const DATA_SYMBOL: u8 = 1;
const GLOBAL_SYMBOL: u8 = 2;
const TAG_SYMBOL: u8 = 4;

/// A count, and that many encoded entries.
#[derive(Default)]
struct List {
    count: u32,
    bytes: Vec<u8>,
}

impl List {
    fn entry(&mut self) -> &mut Vec<u8> {
        self.count += 1;
        &mut self.bytes
    }

    fn append_to(&self, out: &mut Vec<u8>) {
        self.count.encode(out);
        out.extend(&self.bytes);
    }

    fn subsection(&self, id: u8, out: &mut Vec<u8>) {
        let mut payload = Vec::new();
        self.append_to(&mut payload);
        out.push(id);
        payload.as_slice().encode(out);
    }
}

struct Writer<'o, 'a> {
    object: &'o Object<'a>,
    /// Each function symbol's index among the imported and then the defined functions.
    indices: Vec<u32>,
    uses_jumps: bool,
    segment_names: Vec<String>,
}

impl Object<'_> {
    pub fn write(mut self) -> Result<Vec<u8>, Error> {
        let mut segment_names: Vec<_> = (0..self.segments.len()).map(|nth| format!(".data.{nth}")).collect();
        for (priority, symbol) in std::mem::take(&mut self.destructors) {
            self.add_segment(address_list([symbol].into_iter()));
            segment_names.push(format!("{DESTRUCTORS}{priority}"));
        }
        let no_arguments = self.types.procedure(0);
        for nth in 0..self.constructors.len() {
            self.constructors[nth].1 = self.callable_as(self.constructors[nth].1, no_arguments);
        }
        let jump_type = self.types.procedure(1);
        let uses_jumps =
            self.functions.iter().flat_map(|it| &it.holes).any(|it| it.target == Target::JumpTag);
        Writer { object: &self, indices: Vec::new(), uses_jumps, segment_names }.module(jump_type)
    }
}

impl Writer<'_, '_> {
    fn module(&mut self, jump_type: u32) -> Result<Vec<u8>, Error> {
        const CODE_INDEX: u32 = 3;
        let (mut types, mut functions) = (TypeSection::new(), FunctionSection::new());
        self.object.types.all.iter().for_each(|ty| types.ty().func_type(ty));
        self.object.functions.iter().for_each(|function| _ = functions.function(function.ty));
        let mut module = Module::new();
        module.section(&types).section(&self.imports(jump_type)).section(&functions);
        let ((code, code_holes), (data, data_holes)) = (self.code()?, self.data()?);
        module.section(&RawSection { id: SectionId::Code as u8, data: &code });
        module.section(&RawSection { id: SectionId::Data as u8, data: &data });
        module.section(&CustomSection { name: "linking".into(), data: self.linking().into() });
        for (name, index, holes) in
            [("reloc.CODE", CODE_INDEX, code_holes), ("reloc.DATA", CODE_INDEX + 1, data_holes)]
        {
            let mut payload = Vec::new();
            index.encode(&mut payload);
            holes.append_to(&mut payload);
            module.section(&CustomSection { name: name.into(), data: payload.into() });
        }
        let alignments: Vec<u8> = self.object.functions.iter().map(|function| function.align_bits).collect();
        if alignments.iter().any(|&bits| bits > 0) {
            module.section(&CustomSection { name: ALIGNMENTS.into(), data: alignments.into() });
        }
        Ok(module.finish())
    }

    fn imports(&mut self, jump_type: u32) -> ImportSection {
        let (object, mut imports) = (self.object, ImportSection::new());
        let size: u64 = object.segments.iter().map(|it| u64::from(it.size) + u64::from(it.align)).sum();
        imports.import(ENVIRONMENT, "__linear_memory", memory_type(size));
        imports.import(ENVIRONMENT, "__indirect_function_table", table_type(0, None));
        imports.import(ENVIRONMENT, STACK_POINTER, STACK_POINTER_TYPE);
        if self.uses_jumps {
            imports.import(ENVIRONMENT, JUMP_TAG, tag_type(jump_type));
        }
        let mut count = 0;
        self.indices.resize(object.symbols.len(), 0);
        for (symbol, index) in object.symbols.iter().zip(&mut self.indices) {
            if let Meaning::MissingFunction { ty, import } = symbol.meaning {
                let (module, name) = import.unwrap_or((ENVIRONMENT, symbol.name));
                imports.import(module, name, EntityType::Function(ty));
                *index = count;
                count += 1;
            }
        }
        for (symbol, index) in object.symbols.iter().zip(&mut self.indices) {
            if let Meaning::Function(function) = symbol.meaning {
                *index = count + function;
            }
        }
        imports
    }

    fn code(&self) -> Result<(Vec<u8>, List), Error> {
        let (mut section, mut relocations) = (Vec::new(), List::default());
        self.object.functions.len().encode(&mut section);
        for function in &self.object.functions {
            function.bytes.as_ref().encode(&mut section);
            let start = section.len() - function.bytes.len();
            function
                .holes
                .iter()
                .try_for_each(|hole| self.relocate(hole, start, &mut section, &mut relocations))?;
        }
        Ok((section, relocations))
    }

    fn data(&self) -> Result<(Vec<u8>, List), Error> {
        let (mut section, mut relocations, mut address) = (Vec::new(), List::default(), 0);
        self.object.segments.len().encode(&mut section);
        for segment in &self.object.segments {
            address = u64::next_multiple_of(address, segment.align.into());
            if address + u64::from(segment.size) > i32::MAX as u64 {
                return Err(Error::new(format!(
                    "{}: an object holds at most 2 GiB of data",
                    self.object.name
                )));
            }
            section.push(0);
            ConstExpr::i32_const(address as i32).encode(&mut section);
            segment.size.encode(&mut section);
            let start = section.len();
            section.extend(segment.bytes);
            section.resize(start + segment.size as usize, 0);
            segment
                .holes
                .iter()
                .try_for_each(|hole| self.relocate(hole, start, &mut section, &mut relocations))?;
            address += u64::from(segment.size);
        }
        Ok((section, relocations))
    }

    /// Lists a hole. An index is also written into it, so that the object is a valid module by itself.
    fn relocate(
        &self,
        hole: &Hole,
        start: usize,
        section: &mut [u8],
        relocations: &mut List,
    ) -> Result<(), Error> {
        use RelocationType::*;
        let (symbols, at) = (&self.object.symbols, start + hole.offset as usize);
        let by_form = |in_code, in_data| if hole.form == Form::Word { in_data } else { in_code };
        let (kind, index, addend, value) = match hole.target {
            Target::Callee(symbol) => (FunctionIndexLeb, symbol, None, self.indices[symbol as usize]),
            Target::Address(symbol, addend) if self.object.type_of(symbol).is_none() => {
                (by_form(MemoryAddrSleb, MemoryAddrI32), symbol, Some(addend), 0)
            }
            Target::Address(symbol, 0) => (by_form(TableIndexSleb, TableIndexI32), symbol, None, 0),
            Target::Address(symbol, _) => {
                let name = symbols::quoted(symbols[symbol as usize].name.as_bytes());
                return Err(Error::new(format!(
                    "a wasm object cannot hold an offset from the function {name}"
                )));
            }
            Target::Type(ty) => (TypeIndexLeb, ty, None, ty),
            Target::StackPointer => (GlobalIndexLeb, symbols.len() as u32, None, 0),
            Target::JumpTag => (EventIndexLeb, symbols.len() as u32 + 1, None, 0),
            Target::Table => return Ok(()),
        };
        for (nth, byte) in section[at..][..hole.form.bytes()].iter_mut().enumerate() {
            *byte |= (value >> (7 * nth)) as u8 & 0x7f;
        }
        let entry = relocations.entry();
        entry.push(kind as u8);
        at.encode(entry);
        index.encode(entry);
        addend.iter().for_each(|addend| addend.encode(entry));
        Ok(())
    }

    fn linking(&self) -> Vec<u8> {
        let (mut segments, mut constructors) = (List::default(), List::default());
        for (segment, name) in self.object.segments.iter().zip(&self.segment_names) {
            name.as_str().encode(segments.entry());
            [segment.align.ilog2(), 0].iter().for_each(|field| field.encode(&mut segments.bytes));
        }
        for (priority, symbol) in &self.object.constructors {
            priority.encode(constructors.entry());
            symbol.encode(&mut constructors.bytes);
        }
        let mut section = vec![VERSION as u8];
        self.symbol_table().subsection(SYMBOL_TABLE, &mut section);
        segments.subsection(SEGMENT_INFO, &mut section);
        constructors.subsection(INIT_FUNCS, &mut section);
        section
    }

    fn symbol_table(&self) -> List {
        let mut table = List::default();
        for (symbol, index) in self.object.symbols.iter().zip(&self.indices) {
            let is_data = matches!(symbol.meaning, Meaning::Data { .. } | Meaning::MissingData);
            let has_own_name = matches!(symbol.meaning, Meaning::MissingFunction { import: Some(_), .. });
            let mut flags = SymbolFlags::empty();
            flags.set(SymbolFlags::BINDING_LOCAL, symbol.binding == Binding::Local);
            flags.set(SymbolFlags::BINDING_WEAK, symbol.binding == Binding::Weak);
            flags.set(SymbolFlags::UNDEFINED, !symbol.is_defined());
            flags.set(SymbolFlags::EXPLICIT_NAME, has_own_name);
            let entry = table.entry();
            entry.push(if is_data { DATA_SYMBOL } else { FUNCTION_SYMBOL });
            flags.bits().encode(entry);
            if !is_data {
                index.encode(entry);
            }
            if is_data || has_own_name || symbol.is_defined() {
                symbol.name.encode(entry);
            }
            if let Meaning::Data { segment, offset, size } = symbol.meaning {
                [segment, offset, size].iter().for_each(|field| field.encode(entry));
            }
        }
        for kind in [GLOBAL_SYMBOL].into_iter().chain(self.uses_jumps.then_some(TAG_SYMBOL)) {
            table.entry().extend([kind, SymbolFlags::UNDEFINED.bits() as u8, 0]);
        }
        table
    }
}
