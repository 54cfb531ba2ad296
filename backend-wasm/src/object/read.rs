//! Reads a relocatable object: bootlift's own, or one that clang compiled from C without `-fPIC` or threads.

use std::ops::Range;

use link::{Allowance, Binding, Error};
use wasm_encoder::{FuncType, ValType};
use wasmparser::{
    BinaryReader, Import, Linking, LinkingSectionReader, Parser, Payload, RelocSectionReader,
    RelocationEntry, RelocationType, SymbolFlags, SymbolInfo, TypeRef,
};

use super::write::ENVIRONMENT;
use super::{
    ALIGNMENTS, DESTRUCTORS, Form, Function, Hole, JUMP_TAG, MAX_FUNCTION_ALIGN_BITS, Meaning, Object,
    STACK_POINTER, Segment, Target,
};

/// clang's name for a `main` that takes arguments.
const CLANG_MAIN: &str = "__main_argc_argv";
const MAX_ALIGNMENT_BITS: u32 = 28;

/// Why a file cannot be linked.
struct Problem(String);

impl From<wasmparser::BinaryReaderError> for Problem {
    fn from(error: wasmparser::BinaryReaderError) -> Problem {
        malformed(&error.to_string())
    }
}

fn malformed(what: &str) -> Problem {
    Problem(format!("malformed wasm object: {what}"))
}

fn unsupported(what: &str) -> Problem {
    Problem(format!("{what} is not supported in a wasm object"))
}

fn entry<T: Copy>(table: &[T], index: u32) -> Result<T, Problem> {
    table.get(index as usize).copied().ok_or_else(|| malformed("an index is out of range"))
}

/// Whether the file is a module with a linking section.
pub fn is_object(bytes: &[u8]) -> bool {
    let is_linking =
        |payload| matches!(payload, Payload::CustomSection(section) if section.name() == "linking");
    Parser::is_core_wasm(bytes) && Parser::new(0).parse_all(bytes).map_while(Result::ok).any(is_linking)
}

/// Where a section's functions or segments lie in the file, and where the offsets of its holes count from.
#[derive(Default)]
struct Owners {
    section: Option<u32>,
    base: u64,
    ranges: Vec<Range<u64>>,
}

/// What one of the file's symbols is here.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Symbol(u32),
    Global(Option<&'a str>),
    Tag(Option<&'a str>),
    Other,
}

#[derive(Default)]
struct Reader<'a> {
    object: Object<'a>,
    allowance: Allowance,
    types: Vec<u32>,
    function_types: Vec<u32>,
    function_imports: Vec<(Import<'a>, u32)>,
    global_imports: Vec<&'a str>,
    tag_imports: Vec<&'a str>,
    code: Owners,
    data: Owners,
    entries: Vec<Entry<'a>>,
    /// The segments that list destructors, with their priorities.
    destructor_lists: Vec<(usize, u32)>,
}

impl<'a> Object<'a> {
    pub fn read(name: String, bytes: &'a [u8]) -> Result<Object<'a>, Error> {
        if !is_object(bytes) {
            return Err(Error::new(format!("{name}: not an object for {}", ir::Target::Wasm32Wasi)));
        }
        let mut reader = Reader { allowance: Allowance::for_file(bytes), ..Reader::default() };
        match reader.sections(bytes) {
            Ok(()) => Ok(Object { name, ..reader.object }),
            Err(Problem(problem)) => Err(Error::new(format!("{name}: {problem}"))),
        }
    }
}

fn value_types(types: &[wasmparser::ValType]) -> Result<Vec<ValType>, Problem> {
    let convert = |ty: &wasmparser::ValType| match ty {
        wasmparser::ValType::I32 => Ok(ValType::I32),
        wasmparser::ValType::I64 => Ok(ValType::I64),
        wasmparser::ValType::F32 => Ok(ValType::F32),
        wasmparser::ValType::F64 => Ok(ValType::F64),
        wasmparser::ValType::V128 => Ok(ValType::V128),
        wasmparser::ValType::Ref(_) => Err(unsupported("a reference type")),
    };
    types.iter().map(convert).collect()
}

impl<'a> Reader<'a> {
    fn sections(&mut self, bytes: &'a [u8]) -> Result<(), Problem> {
        let mut index = 0;
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            let is_section = payload.as_section().is_some();
            self.section(payload, index)?;
            index += u32::from(is_section);
        }
        for &(segment, priority) in &self.destructor_lists {
            let holes = std::mem::take(&mut self.object.segments[segment].holes);
            self.object
                .destructors
                .extend(holes.iter().filter_map(|hole| Some((priority, hole.target.symbol()?))));
        }
        Ok(())
    }

    fn section(&mut self, payload: Payload<'a>, index: u32) -> Result<(), Problem> {
        match payload {
            Payload::TypeSection(section) => {
                for ty in section.into_iter_err_on_gc_types() {
                    let ty = ty?;
                    if ty.results().len() > 1 {
                        return Err(unsupported("a function with several results"));
                    }
                    let ty = FuncType::new(value_types(ty.params())?, value_types(ty.results())?);
                    self.types.push(self.object.types.intern(ty));
                }
            }
            Payload::ImportSection(section) => section.into_imports().try_for_each(|it| self.import(it?))?,
            Payload::FunctionSection(section) => {
                self.function_types =
                    section.into_iter().map(|ty| entry(&self.types, ty?)).collect::<Result<_, _>>()?;
            }
            Payload::CodeSectionStart { unchecked_range, .. } => {
                (self.code.section, self.code.base) = (Some(index), unchecked_range.start);
            }
            Payload::CodeSectionEntry(body) => {
                let ty = entry(&self.function_types, self.object.functions.len() as u32)?;
                self.object.add_function(Function {
                    ty,
                    align_bits: 0,
                    bytes: body.as_bytes().into(),
                    holes: Vec::new(),
                });
                self.code.ranges.push(body.range());
            }
            Payload::DataSection(section) => {
                (self.data.section, self.data.base) = (Some(index), section.range().start);
                section
                    .into_iter()
                    .try_for_each(|data| data.map(|data| self.segment(data.data, data.range.end)))?;
            }
            Payload::CustomSection(section) => {
                let reader = BinaryReader::new(section.data(), section.data_offset());
                if section.name() == "linking" {
                    LinkingSectionReader::new(reader)?.subsections().try_for_each(|it| self.linking(it?))?;
                } else if section.name().starts_with("reloc.") {
                    self.relocations(&RelocSectionReader::new(reader)?)?;
                } else if section.name() == ALIGNMENTS {
                    if section.data().iter().any(|&bits| bits > MAX_FUNCTION_ALIGN_BITS) {
                        return Err(malformed("a function's alignment is too large"));
                    }
                    self.object
                        .functions
                        .iter_mut()
                        .zip(section.data())
                        .for_each(|(it, &bits)| it.align_bits = bits);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn import(&mut self, import: Import<'a>) -> Result<(), Problem> {
        match import.ty {
            TypeRef::Func(ty) => self.function_imports.push((import, entry(&self.types, ty)?)),
            TypeRef::Global(_) => self.global_imports.push(import.name),
            TypeRef::Tag(_) => self.tag_imports.push(import.name),
            TypeRef::Memory(memory) if memory.memory64 => return Err(unsupported("a 64-bit memory")),
            _ => {}
        }
        Ok(())
    }

    fn segment(&mut self, bytes: &'a [u8], end: u64) {
        let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let size = bytes.len() as u32;
        self.object.add_segment(Segment { bytes: &bytes[..used], size, align: 1, holes: Vec::new() });
        self.data.ranges.push(end - u64::from(size)..end);
    }

    fn linking(&mut self, subsection: Linking<'a>) -> Result<(), Problem> {
        match subsection {
            Linking::SymbolTable(symbols) => {
                for symbol in symbols {
                    let entry = self.symbol(symbol?)?;
                    self.entries.push(entry);
                }
            }
            Linking::SegmentInfo(infos) => {
                for ((nth, segment), info) in self.object.segments.iter_mut().enumerate().zip(infos) {
                    let info = info?;
                    if info.alignment > MAX_ALIGNMENT_BITS {
                        return Err(malformed("an alignment is too large"));
                    }
                    segment.align = 1 << info.alignment;
                    let priority = info.name.strip_prefix(DESTRUCTORS).and_then(|it| it.parse().ok());
                    self.destructor_lists.extend(priority.map(|priority| (nth, priority)));
                }
            }
            Linking::InitFuncs(constructors) => {
                for constructor in constructors {
                    let constructor = constructor?;
                    self.object
                        .constructors
                        .push((constructor.priority, self.named(constructor.symbol_index)?));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn symbol(&mut self, info: SymbolInfo<'a>) -> Result<Entry<'a>, Problem> {
        let (flags, name, meaning) = match info {
            SymbolInfo::Func { flags, index, name } => match self.function_imports.get(index as usize) {
                Some(&(Import { module, name: field, .. }, ty)) => {
                    self.allowance
                        .take(module.as_bytes())
                        .and(self.allowance.take(field.as_bytes()))
                        .map_err(Problem)?;
                    let import = (module != ENVIRONMENT).then_some((module, field));
                    (flags, name.unwrap_or(field), Meaning::MissingFunction { ty, import })
                }
                None => {
                    let function = index - self.function_imports.len() as u32;
                    self.code
                        .ranges
                        .get(function as usize)
                        .ok_or_else(|| malformed("a function is missing"))?;
                    (flags, name.unwrap_or_default(), Meaning::Function(function))
                }
            },
            SymbolInfo::Data { flags, name, symbol: None } => (flags, name, Meaning::MissingData),
            SymbolInfo::Data { flags, name, symbol: Some(place) } => {
                let segment = self.object.segments.get(place.index as usize);
                segment
                    .filter(|it| place.offset <= it.size)
                    .ok_or_else(|| malformed("a variable is missing"))?;
                (flags, name, Meaning::Data { segment: place.index, offset: place.offset, size: place.size })
            }
            SymbolInfo::Global { index, .. } => {
                return Ok(Entry::Global(entry(&self.global_imports, index).ok()));
            }
            SymbolInfo::Event { index, .. } => return Ok(Entry::Tag(entry(&self.tag_imports, index).ok())),
            _ => return Ok(Entry::Other),
        };
        let binding = match flags {
            _ if flags.contains(SymbolFlags::BINDING_LOCAL) => Binding::Local,
            _ if flags.contains(SymbolFlags::BINDING_WEAK) => Binding::Weak,
            _ => Binding::Global,
        };
        Ok(Entry::Symbol(self.object.add_symbol(
            if name == CLANG_MAIN { "main" } else { name },
            binding,
            meaning,
        )))
    }

    fn named(&self, index: u32) -> Result<u32, Problem> {
        match entry(&self.entries, index)? {
            Entry::Symbol(symbol) => Ok(symbol),
            _ => Err(malformed("a symbol is of the wrong kind")),
        }
    }

    fn target(&self, relocation: RelocationEntry) -> Result<(Form, Target), Problem> {
        use RelocationType::*;
        let RelocationEntry { ty, index, addend, .. } = relocation;
        let address = || self.named(index).map(|symbol| Target::Address(symbol, addend as i32));
        Ok(match ty {
            FunctionIndexLeb => (Form::Unsigned, Target::Callee(self.named(index)?)),
            MemoryAddrLeb => (Form::Unsigned, address()?),
            TableIndexSleb | MemoryAddrSleb => (Form::Signed, address()?),
            TableIndexI32 | MemoryAddrI32 => (Form::Word, address()?),
            TypeIndexLeb => (Form::Unsigned, Target::Type(entry(&self.types, index)?)),
            TableNumberLeb => (Form::Unsigned, Target::Table),
            GlobalIndexLeb | EventIndexLeb => match entry(&self.entries, index)? {
                Entry::Global(Some(STACK_POINTER)) => (Form::Unsigned, Target::StackPointer),
                Entry::Tag(Some(JUMP_TAG)) => (Form::Unsigned, Target::JumpTag),
                Entry::Tag(_) => return Err(unsupported("another compiler's exception or setjmp")),
                _ => return Err(unsupported("a global variable of -fPIC or of threads")),
            },
            _ => return Err(unsupported(&format!("a relocation of type {}", ty as u8))),
        })
    }

    /// Those of other sections than code and data, such as debug information, are left out with them.
    fn relocations(&mut self, section: &RelocSectionReader<'a>) -> Result<(), Problem> {
        let in_code = self.code.section == Some(section.section_index());
        if !in_code && self.data.section != Some(section.section_index()) {
            return Ok(());
        }
        for relocation in section.entries() {
            let relocation = relocation?;
            let (form, target) = self.target(relocation)?;
            let Owners { base, ranges, .. } = if in_code { &self.code } else { &self.data };
            let at = base + u64::from(relocation.offset);
            let owner = ranges.partition_point(|range| range.end < at + form.bytes() as u64);
            let range =
                ranges.get(owner).filter(|range| range.start <= at && in_code != (form == Form::Word));
            let offset = (at - range.ok_or_else(|| malformed("a relocation is out of place"))?.start) as u32;
            let holes = match in_code {
                true => &mut self.object.functions[owner].holes,
                false => &mut self.object.segments[owner].holes,
            };
            if holes.last().is_some_and(|last| last.offset as usize + last.form.bytes() > offset as usize) {
                return Err(malformed("its relocations are out of order"));
            }
            holes.push(Hole { offset, form, target });
        }
        Ok(())
    }
}
