//! Tables. Lifted code reads them itself, and has the runtime change them.

use ir::{Cond, Mem, Op, Trap, Type, Value};

use super::Translator;
use crate::helpers::Helper;
use crate::types::{CONSTANT, TABLES, element, table};

impl Translator<'_> {
    fn table_address(&mut self, table: u32) -> Value {
        self.builder.sym_addr(self.wasm.tables[table as usize].sym)
    }

    pub(super) fn table_size(&mut self, table: u32) -> Value {
        if let Some(constant) = &self.wasm.tables[table as usize].constant {
            return self.builder.constant(Type::I32, constant.references.len() as u64);
        }
        let address = self.table_address(table);
        self.builder.load(Type::I32, TABLES, address, table::SIZE)
    }

    /// Checks the index, and gives the element's address and the way to read it.
    pub(super) fn element_address(&mut self, table: u32, index: Value) -> (Value, Mem) {
        let size = self.table_size(table);
        let is_outside = self.builder.cmp(Cond::GeU, index, size);
        self.builder.trap_if(is_outside, Trap::TableBounds);
        let pointer = self.decls.target.pointer();
        let (elements, mem) = match &self.wasm.tables[table as usize].constant {
            Some(constant) => (self.builder.sym_addr(constant.elements), CONSTANT),
            None => {
                let address = self.table_address(table);
                (self.builder.load(pointer, TABLES, address, table::ELEMENTS), TABLES)
            }
        };
        let index = self.builder.unary(Op::Zext, pointer, index);
        let offset = self.builder.binary_imm(Op::Shl, index, element::SIZE_BITS.into());
        (self.builder.binary(Op::Add, elements, offset), mem)
    }

    pub(super) fn table_get(&mut self, table: u32) -> Value {
        let (index, pointer) = (self.pop(), self.decls.target.pointer());
        let (address, mem) = self.element_address(table, index);
        if !self.wasm.tables[table as usize].holds_functions {
            return self.builder.load(pointer, mem, address, element::ADDRESS);
        }
        let reference = self.builder.load(Type::I32, mem, address, element::REFERENCE);
        self.builder.unary(Op::Zext, pointer, reference)
    }

    pub(super) fn table_set(&mut self, table: u32) {
        self.stack.push(self.builder.constant(Type::I32, 1));
        self.table_fill(table);
    }

    pub(super) fn table_fill(&mut self, table: u32) {
        let ([start, value, count], table) = (self.pop_array(), self.table_address(table));
        self.call_helper(Helper::TableFill, &[table, start, value, count]);
    }

    pub(super) fn table_grow(&mut self, table: u32) -> Value {
        let ([value, count], table) = (self.pop_array(), self.table_address(table));
        self.call_helper(Helper::TableGrow, &[table, value, count])
    }

    pub(super) fn table_copy(&mut self, to_table: u32, from_table: u32) {
        let [to, from, count] = self.pop_array();
        let [to_table, from_table] = [to_table, from_table].map(|table| self.table_address(table));
        self.call_helper(Helper::TableCopy, &[to_table, from_table, to, from, count]);
    }

    pub(super) fn table_init(&mut self, table: u32, segment: u32) {
        let ([to, from, count], table) = (self.pop_array(), self.table_address(table));
        let [contents, length] = self.segment(self.wasm.elements[segment as usize]);
        self.call_helper(Helper::TableInit, &[table, to, from, count, contents, length]);
    }
}
