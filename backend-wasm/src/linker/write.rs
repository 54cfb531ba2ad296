//! Numbers and places what is live, fills the holes with their shortest forms, and writes the module.

use symbols::Error;
use wasm_encoder::{
    CodeSection, ConstExpr, CustomSection, DataSection, ElementSection, Elements, Encode, EntityType,
    ExportKind, ExportSection, FunctionSection, GlobalSection, ImportSection, MemorySection, Module, NameMap,
    NameSection, TableSection, TagSection, TypeSection,
};

use super::live::Live;
use super::resolve::Program;
use super::{ENTRY, LinkOptions, PAGE_SIZE, STACK_POINTER_TYPE, memory_type, table_type, tag_type};
use crate::lower::STACK_ALIGNMENT;
use crate::object::{Form, Function, Meaning, Object, STACK_POINTER, Segment, Target};

/// Tells bootlift's runtime that the module resolves relative paths against `PWD`.
const HONOURS_PWD: &str = "bootlift:pwd";
/// A run of zeros as long as this is left out of the file. Engines limit the number of segments, too.
const MIN_GAP: usize = 256;
/// No function has the address of a null pointer, or that of `SIG_IGN`.
const FIRST_ELEMENT: u32 = 2;

/// The numbers that things have in the output.
struct Numbering<'p, 'a> {
    program: &'p Program<'a>,
    types: Vec<u32>,
    /// By symbol, for those that are functions.
    functions: Vec<u32>,
    /// Each function's name, and its place in the table or zero.
    names: Vec<&'a str>,
    elements: Vec<u32>,
    table: Vec<u32>,
    /// By segment.
    addresses: Vec<u32>,
    stack_top: u32,
    memory_size: u64,
}

/// For each flag, how many before it are set.
fn ranks(flags: &[bool]) -> Vec<u32> {
    flags.iter().scan(0, |next, &is_set| Some(std::mem::replace(next, *next + u32::from(is_set)))).collect()
}

fn kept<'t, T>(items: &'t [T], flags: &'t [bool]) -> impl Iterator<Item = (usize, &'t T)> + Clone {
    items.iter().enumerate().filter(|&(nth, _)| flags[nth])
}

fn is_all_zeros(segment: &Segment) -> bool {
    segment.bytes.is_empty() && segment.holes.is_empty()
}

pub fn command(program: &Program<'_>, live: &Live, options: LinkOptions) -> Result<Vec<u8>, Error> {
    let (whole, mut numbering) = (&program.whole, Numbering::new(program, live));
    numbering.place_data(live, options.stack_size)?;
    let imports = numbering.number_functions(live);
    let (mut types, mut functions, mut code) =
        (TypeSection::new(), FunctionSection::new(), CodeSection::new());
    kept(&whole.types.all, &live.types).for_each(|(_, ty)| types.ty().func_type(ty));
    for (_, function) in kept(&whole.functions, &live.functions) {
        functions.function(numbering.types[function.ty as usize]);
        code.raw(&numbering.body(function));
    }
    let (mut module, table_size) = (Module::new(), numbering.table.len() as u64 + u64::from(FIRST_ELEMENT));
    module.section(&types).section(&imports).section(&functions);
    module.section(TableSection::new().table(table_type(table_size, Some(table_size))));
    module.section(MemorySection::new().memory(memory_type(numbering.memory_size)));
    if live.uses_jumps {
        module.section(TagSection::new().tag(tag_type(numbering.types[program.jump_type as usize])));
    }
    module.section(
        GlobalSection::new().global(STACK_POINTER_TYPE, &ConstExpr::i32_const(numbering.stack_top as i32)),
    );
    let entry = numbering.value(Target::Callee(program.entry));
    module.section(ExportSection::new().export("memory", ExportKind::Memory, 0).export(
        ENTRY,
        ExportKind::Func,
        entry,
    ));
    let elements = Elements::Functions(numbering.table.as_slice().into());
    module.section(ElementSection::new().active(None, &ConstExpr::i32_const(FIRST_ELEMENT as i32), elements));
    module.section(&code).section(&numbering.data(live));
    if options.names {
        module.section(&numbering.name_section());
    }
    module.section(&CustomSection { name: HONOURS_PWD.into(), data: Default::default() });
    Ok(module.finish())
}

impl<'p, 'a> Numbering<'p, 'a> {
    fn new(program: &'p Program<'a>, live: &Live) -> Numbering<'p, 'a> {
        let Object { symbols, segments, .. } = &program.whole;
        Numbering {
            program,
            types: ranks(&live.types),
            functions: vec![0; symbols.len()],
            names: Vec::new(),
            elements: Vec::new(),
            table: Vec::new(),
            addresses: vec![0; segments.len()],
            stack_top: 0,
            memory_size: 0,
        }
    }

    fn place_data(&mut self, live: &Live, stack_size: u32) -> Result<(), Error> {
        let mut end = u64::from(stack_size).max(PAGE_SIZE).next_multiple_of(STACK_ALIGNMENT.into());
        self.stack_top = end as u32;
        let segments = kept(&self.program.whole.segments, &live.segments);
        let filled = segments.clone().filter(|(_, segment)| !is_all_zeros(segment));
        for (nth, segment) in filled.chain(segments.filter(|(_, segment)| is_all_zeros(segment))) {
            end = end.next_multiple_of(segment.align.into());
            self.addresses[nth] = end as u32;
            end += u64::from(segment.size);
        }
        self.memory_size = end;
        match u32::try_from(end) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::new("the stack and the variables do not fit in WebAssembly's 4 GiB".into())),
        }
    }

    /// The imports come first.
    fn number_functions(&mut self, live: &Live) -> ImportSection {
        let (symbols, mut imports) = (&self.program.whole.symbols, ImportSection::new());
        for (nth, symbol) in kept(symbols, &live.symbols) {
            if let Meaning::MissingFunction { ty, import: Some((module, name)) } = symbol.meaning {
                self.functions[nth] = imports.len();
                imports.import(module, name, EntityType::Function(self.types[ty as usize]));
                self.names.push(name);
            }
        }
        let ranks = ranks(&live.functions);
        self.names.resize(self.names.len() + live.functions.iter().filter(|&&it| it).count(), "");
        self.elements.resize(self.names.len(), 0);
        for (nth, symbol) in kept(symbols, &live.symbols) {
            let mut align = 1;
            if let Meaning::Function(function) = symbol.meaning {
                align <<= self.program.whole.functions[function as usize].align_bits;
                self.functions[nth] = imports.len() + ranks[function as usize];
                self.names[self.functions[nth] as usize] = symbol.name;
            }
            let function = self.functions[nth];
            let is_function = self.program.whole.type_of(nth as u32).is_some();
            if is_function && live.addressed[nth] && self.elements[function as usize] == 0 {
                // The entries that an alignment skips hold the function too, so that one segment fills the table.
                let address = (FIRST_ELEMENT + self.table.len() as u32).next_multiple_of(align);
                self.elements[function as usize] = address;
                self.table.resize((address - FIRST_ELEMENT + 1) as usize, function);
            }
        }
        imports
    }

    fn value(&self, target: Target) -> u32 {
        let program = self.program;
        match target {
            Target::Callee(symbol) => self.functions[program.callees[symbol as usize] as usize],
            Target::Address(symbol, addend) => {
                let definition = program.definitions[symbol as usize] as usize;
                let address = match program.whole.symbols[definition].meaning {
                    _ if program.is_missing(symbol) => 0,
                    Meaning::Data { segment, offset, .. } => self.addresses[segment as usize] + offset,
                    _ => self.elements[self.functions[definition] as usize],
                };
                address.wrapping_add_signed(addend)
            }
            Target::Type(ty) => self.types[ty as usize],
            Target::StackPointer | Target::JumpTag | Target::Table => 0,
        }
    }

    fn body(&self, function: &Function) -> Vec<u8> {
        let (mut bytes, mut done) = (Vec::with_capacity(function.bytes.len()), 0);
        for hole in &function.holes {
            bytes.extend_from_slice(&function.bytes[done..hole.offset as usize]);
            match hole.form {
                Form::Signed => (self.value(hole.target) as i32).encode(&mut bytes),
                _ => self.value(hole.target).encode(&mut bytes),
            }
            done = hole.offset as usize + hole.form.bytes();
        }
        bytes.extend_from_slice(&function.bytes[done..]);
        bytes
    }

    fn data(&self, live: &Live) -> DataSection {
        let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
        let segments = kept(&self.program.whole.segments, &live.segments);
        for (nth, segment) in segments.filter(|(_, segment)| !is_all_zeros(segment)) {
            let address = self.addresses[nth] as usize;
            let joined = runs.pop_if(|(start, bytes)| address - (*start + bytes.len()) < MIN_GAP);
            let (start, mut bytes) = joined.unwrap_or((address, Vec::new()));
            bytes.resize(address - start, 0);
            bytes.extend_from_slice(segment.bytes);
            for hole in &segment.holes {
                let at = address - start + hole.offset as usize;
                bytes.resize(bytes.len().max(at + Form::Word.bytes()), 0);
                bytes[at..][..Form::Word.bytes()].copy_from_slice(&self.value(hole.target).to_le_bytes());
            }
            runs.push((start, bytes));
        }
        let mut section = DataSection::new();
        runs.into_iter()
            .for_each(|(start, bytes)| _ = section.active(0, &ConstExpr::i32_const(start as i32), bytes));
        section
    }

    fn name_section(&self) -> NameSection {
        let (mut functions, mut globals, mut section) = (NameMap::new(), NameMap::new(), NameSection::new());
        self.names.iter().zip(0..).for_each(|(name, index)| functions.append(index, name));
        globals.append(0, STACK_POINTER);
        section.functions(&functions);
        section.globals(&globals);
        section
    }
}
