//! A relocatable object: functions and data with holes, and the symbols that fill them.
//!
//! Whoever builds one guarantees that its indices are in range, and that each owner's holes are in order,
//! do not overlap, and lie within it.

mod compiled;
mod read;
mod write;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use symbols::{Binding, Claim, Linkable};
use wasm_encoder::{Encode, FuncType, Instruction, ValType};

pub use read::is_object;

/// A hole in code is a LEB128 number of the greatest length.
pub const PADDED_ZERO: [u8; 5] = [0x80, 0x80, 0x80, 0x80, 0];
pub const STACK_POINTER: &str = "__stack_pointer";
/// The tag of the exception that `longjmp` throws. It carries the address of the `jmp_buf`.
pub const JUMP_TAG: &str = "__longjmp";
/// The custom section that has each function's `align_bits`, if any is not zero.
const ALIGNMENTS: &str = "bootlift:alignments";
/// Each step of an alignment takes an entry of the table.
pub const MAX_FUNCTION_ALIGN_BITS: u8 = 12;
/// The data segments that list destructors are named so, with a priority at the end.
const DESTRUCTORS: &str = ".fini_array.";

#[derive(Default)]
pub struct Object<'a> {
    /// The file, as messages name it.
    pub name: String,
    pub(crate) types: Types,
    pub(crate) symbols: Vec<Symbol<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) segments: Vec<Segment<'a>>,
    /// Each one's priority and symbol.
    pub(crate) constructors: Vec<(u32, u32)>,
    pub(crate) destructors: Vec<(u32, u32)>,
    /// If it was compiled from several sources: each undefined name with each source that uses it.
    pub(crate) uses: Vec<(&'a str, &'a str)>,
}

impl<'a> Linkable<'a> for Object<'a> {
    fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    fn claim(&self, symbol: u32) -> Option<(&'a [u8], Claim)> {
        let symbol = &self.symbols[symbol as usize];
        let is_import = matches!(symbol.meaning, Meaning::MissingFunction { import: Some(_), .. });
        let claim = match Claim::of(symbol.binding, symbol.is_defined())? {
            Claim::WeakReference if is_import => Claim::WeakHostImport,
            Claim::Reference if is_import => Claim::HostImport,
            claim => claim,
        };
        Some((symbol.name.as_bytes(), claim))
    }

    fn file_of(&self, symbol: u32) -> &str {
        self.symbols[symbol as usize].source.unwrap_or(&self.name)
    }
}

/// Function types, each once.
#[derive(Default)]
pub(crate) struct Types {
    pub all: Vec<FuncType>,
    numbers: FxHashMap<FuncType, u32>,
}

impl Types {
    pub fn intern(&mut self, ty: FuncType) -> u32 {
        *self.numbers.entry(ty).or_insert_with_key(|ty| {
            self.all.push(ty.clone());
            self.all.len() as u32 - 1
        })
    }

    /// The type of a function of so many `i32` parameters, and no result.
    pub fn procedure(&mut self, words: usize) -> u32 {
        self.intern(FuncType::new(vec![ValType::I32; words], []))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    pub name: &'a str,
    pub binding: Binding,
    pub meaning: Meaning<'a>,
    /// The file that defines it, where an object was compiled from several.
    pub source: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning<'a> {
    Function(u32),
    /// With the type that calls expect. Unless an object defines it, the host may, by a module and a name.
    MissingFunction {
        ty: u32,
        import: Option<(&'a str, &'a str)>,
    },
    Data {
        segment: u32,
        offset: u32,
        size: u32,
    },
    MissingData,
}

impl Symbol<'_> {
    pub fn is_defined(&self) -> bool {
        matches!(self.meaning, Meaning::Function(_) | Meaning::Data { .. })
    }
}

pub(crate) struct Function<'a> {
    pub ty: u32,
    /// So many low bits of its address are zero.
    pub align_bits: u8,
    /// The locals and the code.
    pub bytes: Cow<'a, [u8]>,
    pub holes: Vec<Hole>,
}

pub(crate) struct Segment<'a> {
    /// The first bytes. Zeros follow.
    pub bytes: &'a [u8],
    pub size: u32,
    pub align: u32,
    pub holes: Vec<Hole>,
}

#[derive(Clone, Copy)]
pub(crate) struct Hole {
    pub offset: u32,
    pub form: Form,
    pub target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Unsigned,
    Signed,
    /// Four bytes, in data.
    Word,
}

impl Form {
    pub fn bytes(self) -> usize {
        if self == Form::Word { 4 } else { PADDED_ZERO.len() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// The index of the function that a symbol names.
    Callee(u32),
    /// A symbol and an addend. A function's address is its place in the table.
    Address(u32, i32),
    Type(u32),
    StackPointer,
    JumpTag,
    Table,
}

impl Target {
    pub fn symbol(self) -> Option<u32> {
        match self {
            Target::Callee(symbol) | Target::Address(symbol, _) => Some(symbol),
            _ => None,
        }
    }
}

impl<'a> Object<'a> {
    pub(crate) fn add_symbol(&mut self, name: &'a str, binding: Binding, meaning: Meaning<'a>) -> u32 {
        self.symbols.push(Symbol { name, binding, meaning, source: None });
        self.symbols.len() as u32 - 1
    }

    pub(crate) fn add_function(&mut self, function: Function<'a>) -> Meaning<'a> {
        self.functions.push(function);
        Meaning::Function(self.functions.len() as u32 - 1)
    }

    pub(crate) fn add_segment(&mut self, segment: Segment<'a>) -> Meaning<'a> {
        let meaning = Meaning::Data { segment: self.segments.len() as u32, offset: 0, size: segment.size };
        self.segments.push(segment);
        meaning
    }

    /// The type of a symbol, if it is a function.
    pub(crate) fn type_of(&self, symbol: u32) -> Option<u32> {
        match self.symbols[symbol as usize].meaning {
            Meaning::Function(function) => Some(self.functions[function as usize].ty),
            Meaning::MissingFunction { ty, .. } => Some(ty),
            Meaning::Data { .. } | Meaning::MissingData => None,
        }
    }

    /// A symbol of type `ty` that calls `callee`, whatever type that has. As in registers, spare arguments are
    /// ignored, and integers may differ in width. What is missing, or is of another kind, is zero.
    pub(crate) fn callable_as(&mut self, callee: u32, ty: u32) -> u32 {
        let Some(actual) = self.type_of(callee).filter(|&actual| actual != ty) else { return callee };
        let (outer, inner) = (&self.types.all[ty as usize], &self.types.all[actual as usize]);
        let mut bytes = vec![0];
        for (nth, &wanted) in inner.params().iter().enumerate() {
            let given = outer.params().get(nth).copied();
            given.iter().for_each(|_| Instruction::LocalGet(nth as u32).encode(&mut bytes));
            coerce(given, Some(wanted), &mut bytes);
        }
        bytes.push(crate::emit::opcode::CALL);
        let hole = Hole { offset: bytes.len() as u32, form: Form::Unsigned, target: Target::Callee(callee) };
        bytes.extend(PADDED_ZERO);
        coerce(inner.results().first().copied(), outer.results().first().copied(), &mut bytes);
        Instruction::End.encode(&mut bytes);
        let adapter =
            self.add_function(Function { ty, align_bits: 0, bytes: bytes.into(), holes: vec![hole] });
        self.add_symbol(self.symbols[callee as usize].name, Binding::Local, adapter)
    }
}

/// Turns what is on top of the operand stack, if anything, into what is wanted there.
fn coerce(given: Option<ValType>, wanted: Option<ValType>, code: &mut Vec<u8>) {
    let instruction = match (given, wanted) {
        _ if given == wanted => return,
        (Some(ValType::I32), Some(ValType::I64)) => Instruction::I64ExtendI32S,
        (Some(ValType::I64), Some(ValType::I32)) => Instruction::I32WrapI64,
        (Some(_), _) => {
            Instruction::Drop.encode(code);
            return coerce(None, wanted, code);
        }
        (None, Some(ValType::I64)) => Instruction::I64Const(0),
        (None, Some(ValType::F32)) => Instruction::F32Const(0.0.into()),
        (None, Some(ValType::F64)) => Instruction::F64Const(0.0.into()),
        (None, Some(ValType::V128)) => Instruction::V128Const(0),
        (None, _) => Instruction::I32Const(0),
    };
    instruction.encode(code);
}

/// A segment that holds the addresses of these functions.
pub(crate) fn address_list(symbols: impl Iterator<Item = u32>) -> Segment<'static> {
    let hole = |(symbol, nth): (u32, u32)| Hole {
        offset: 4 * nth,
        form: Form::Word,
        target: Target::Address(symbol, 0),
    };
    let holes: Vec<_> = symbols.zip(0..).map(hole).collect();
    Segment { bytes: &[], size: 4 * holes.len() as u32, align: 4, holes }
}
