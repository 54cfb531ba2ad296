//! How wasm's types, references and tables look in the IR. The layouts come from the runtime's headers.

use ir::{Conv, Decls, Mem, Param, Region, SigId, Signature, Sym, Target, Type, Width};
use runtime::layout::{self, BootliftValue};
use wasmparser::{AbstractHeapType, FuncType, HeapType, RefType, ValType};

use crate::throwing::is_exception;

pub const PAGE_BITS: u32 = 16;

pub const GLOBALS: Mem = Mem::new(Width::Full, Region(Region::FIRST_FREE));
pub const TABLES: Mem = Mem::new(Width::Full, Region(Region::FIRST_FREE + 1));
pub const MEMORY_RECORDS: Mem = Mem::new(Width::Full, Region(Region::FIRST_FREE + 2));
/// The contents of every memory that is not guarded.
pub const CHECKED_BYTES: Region = Region(Region::FIRST_FREE + 3);
pub const CONSTANT: Mem = Mem::new(Width::Full, Region::CONSTANT);

/// The size of a `union bootlift_value`, which also holds each result that goes through memory.
pub const VALUE_BYTES: u32 = BootliftValue::SIZE;

/// How many results one lifted function returns to another without going through memory.
pub const RESULT_REGISTERS: usize = 2;

/// Of a pointer, on every target that runs lifted code.
pub const WORD_BYTES: u32 = 8;

/// What code reads of a `struct __wasm_element`.
pub mod element {
    use runtime::layout::WasmElement;

    pub const SIZE_BITS: u32 = WasmElement::SIZE.ilog2();
    const _: () = assert!(WasmElement::SIZE.is_power_of_two());
    /// A function's code, or an externref itself.
    pub const ADDRESS: i32 = WasmElement::MEMBERS.address.accessed_as(super::WORD_BYTES);
    /// A `FunctionType::id`, or zero for null.
    pub const TYPE: i32 = WasmElement::MEMBERS.r#type.accessed_as(4);
    pub const REFERENCE: i32 = WasmElement::MEMBERS.reference.accessed_as(4);
}

/// What code reads of a `struct bootlift_table`.
pub mod table {
    use runtime::layout::BootliftTable;

    /// Its low half is enough.
    pub const SIZE: i32 = BootliftTable::MEMBERS.limits_size.accessed_as(8);
    pub const ELEMENTS: i32 = BootliftTable::MEMBERS.elements.accessed_as(super::WORD_BYTES);
}

/// What code reads of a `struct __wasm_memory`.
pub mod memory {
    use runtime::layout::WasmMemory;

    pub const RECORD_BYTES: u32 = WasmMemory::SIZE;
    pub const BASE: i32 = WasmMemory::MEMBERS.bytes_base.accessed_as(super::WORD_BYTES);
    pub const SIZE: i32 = WasmMemory::MEMBERS.bytes_size.accessed_as(8);
}

/// Every type that a module defines is a function's, since structs and arrays are refused.
pub fn is_function_reference(ty: RefType) -> bool {
    match ty.heap_type() {
        HeapType::Abstract { ty, .. } => matches!(ty, AbstractHeapType::Func | AbstractHeapType::NoFunc),
        _ => true,
    }
}

/// A funcref is its function's index plus one, which leaves zero for null.
pub fn function_reference(function: u32) -> u64 {
    u64::from(function) + 1
}

pub fn referenced_function(reference: u64) -> Option<usize> {
    (reference as usize).checked_sub(1)
}

pub fn lower(ty: ValType, target: Target) -> Type {
    match ty {
        ValType::I32 => Type::I32,
        ValType::I64 => Type::I64,
        ValType::F32 => Type::F32,
        ValType::F64 => Type::F64,
        ValType::V128 => Type::V128,
        ValType::Ref(_) => target.pointer(),
    }
}

/// Spells types as `enum bootlift_type` does.
pub fn letters(types: &[ValType]) -> String {
    let letter = |ty: &ValType| match *ty {
        ValType::I32 => layout::BOOTLIFT_I32,
        ValType::I64 => layout::BOOTLIFT_I64,
        ValType::F32 => layout::BOOTLIFT_F32,
        ValType::F64 => layout::BOOTLIFT_F64,
        ValType::V128 => layout::BOOTLIFT_V128,
        ValType::Ref(ty) if is_function_reference(ty) => layout::BOOTLIFT_FUNCREF,
        ty if is_exception(ty) => layout::BOOTLIFT_EXNREF,
        ValType::Ref(_) => layout::BOOTLIFT_EXTERNREF,
    };
    types.iter().map(letter).map(char::from).collect()
}

pub struct FunctionType {
    /// The same for equal types, and never zero.
    pub id: u32,
    pub params: Vec<Type>,
    pub results: Vec<Type>,
    /// Where lifted functions pass the arguments that find no register, if there are such and the module
    /// keeps them off the stack.
    pub argument_area: Option<Sym>,
}

impl FunctionType {
    pub fn new(id: u32, ty: &FuncType, area: Option<Sym>, target: Target) -> FunctionType {
        let lower_all = |types: &[ValType]| types.iter().map(|&ty| lower(ty, target)).collect();
        let (params, results) = (lower_all(ty.params()), lower_all(ty.results()));
        let ty = FunctionType { id, params, results, argument_area: None };
        FunctionType { argument_area: area.filter(|_| !ty.fits_registers(target)), ..ty }
    }

    /// Results that the convention cannot return go where one more parameter points.
    pub fn signature(&self, conv: Conv, decls: &mut Decls) -> SigId {
        let in_registers = if conv == Conv::Instance { RESULT_REGISTERS } else { 1 };
        let passed = self.places(decls.target).filter(|(_, place)| conv == Conv::C || place.is_none());
        let mut params: Vec<Param> = passed.map(|(ty, _)| Param::Value(ty)).collect();
        let mut results = self.results.clone();
        if results.len() > in_registers {
            params.push(Param::Value(decls.target.pointer()));
            results.clear();
        }
        decls.intern_sig(&Signature { params, results, variadic: None, conv })
    }
}
