//! Links objects into a WASI command.
//!
//! The objects become one, whose symbols are resolved by name. What `_start` reaches is kept and numbered in
//! the order of the input. Memory holds the stack first, so that its overflow traps, then the data, and
//! then the variables that start as zeros.

mod live;
mod resolve;
mod write;

use symbols::Error;
use wasm_encoder::{GlobalType, MemoryType, RefType, TableType, TagKind, TagType, ValType};

use crate::Object;

pub const DEFAULT_STACK_SIZE: u32 = 8 << 20;
const PAGE_SIZE: u64 = 1 << 16;
const ENTRY: &str = "_start";

#[derive(Clone, Copy)]
pub struct LinkOptions {
    pub stack_size: u32,
    /// Whether to write a name section.
    pub names: bool,
}

pub fn link(objects: Vec<Object<'_>>, options: LinkOptions) -> Result<Vec<u8>, Error> {
    let program = resolve::Program::new(objects)?;
    write::command(&program, &live::mark(&program)?, options)
}

pub(crate) const STACK_POINTER_TYPE: GlobalType =
    GlobalType { val_type: ValType::I32, mutable: true, shared: false };

pub(crate) fn memory_type(bytes: u64) -> MemoryType {
    let minimum = bytes.div_ceil(PAGE_SIZE);
    MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None }
}

pub(crate) fn table_type(minimum: u64, maximum: Option<u64>) -> TableType {
    TableType { element_type: RefType::FUNCREF, table64: false, minimum, maximum, shared: false }
}

pub(crate) fn tag_type(func_type_idx: u32) -> TagType {
    TagType { kind: TagKind::Exception, func_type_idx }
}
