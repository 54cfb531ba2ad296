//! Tables. Lifted code reads them itself, and has the runtime change them.

use ir::{Builder, Cond, Mem, Op, Trap, Type, Value};

use super::Translator;
use crate::helpers::Helper;
use crate::types::{CONSTANT, TABLES, element, table};

/// An index or a count as an `I32`. No table is nearly so large that the highest one would do for it, so that
/// stands for all that a 64-bit table's code may give beyond.
pub fn table_operand(builder: &mut Builder, value: Value) -> Value {
    if builder.func.ty(value) == Type::I32 {
        return value;
    }
    let highest = builder.constant(Type::I64, u32::MAX.into());
    let fits = builder.cmp(Cond::LtU, value, highest);
    let bounded = builder.select(fits, value, highest);
    builder.unary(Op::Wrap, Type::I32, bounded)
}

impl Translator<'_> {
    /// Gives a size, or -1, the type of the table's indices.
    fn table_result(&mut self, table: u32, size: Value) -> Value {
        if self.wasm.table_index_type(table) == Type::I32 {
            size
        } else {
            self.builder.unary(Op::Sext, Type::I64, size)
        }
    }

    pub(super) fn table_size(&mut self, table: u32) -> Value {
        let count = self.element_count(table);
        self.table_result(table, count)
    }

    fn table_address(&mut self, table: u32) -> Value {
        self.builder.sym_addr(self.wasm.tables[table as usize].sym)
    }

    fn element_count(&mut self, table: u32) -> Value {
        if let Some(constant) = &self.wasm.tables[table as usize].constant {
            return self.builder.constant(Type::I32, constant.references.len() as u64);
        }
        let address = self.table_address(table);
        self.builder.load(Type::I32, TABLES, address, table::SIZE)
    }

    /// Checks the index, and gives the element's address and the way to read it.
    pub(super) fn element_address(&mut self, table: u32, index: Value) -> (Value, Mem) {
        let (index, size) = (table_operand(self.builder, index), self.element_count(table));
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
        (self.builder.moved(Op::Add, elements, offset), mem)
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
        let [start, count] = [start, count].map(|it| table_operand(self.builder, it));
        self.call_helper(Helper::TableFill, &[table, start, value, count]);
    }

    pub(super) fn table_grow(&mut self, table: u32) -> Value {
        let [value, count] = self.pop_array();
        let args = [self.table_address(table), value, table_operand(self.builder, count)];
        let before = self.call_helper(Helper::TableGrow, &args);
        self.table_result(table, before)
    }

    pub(super) fn table_copy(&mut self, to_table: u32, from_table: u32) {
        let [to, from, count] = self.pop_array().map(|it| table_operand(self.builder, it));
        let [to_table, from_table] = [to_table, from_table].map(|table| self.table_address(table));
        self.call_helper(Helper::TableCopy, &[to_table, from_table, to, from, count]);
    }

    pub(super) fn table_init(&mut self, table: u32, segment: u32) {
        let ([to, from, count], table) = (self.pop_array(), self.table_address(table));
        let to = table_operand(self.builder, to);
        let [contents, length] = self.segment(self.wasm.elements[segment as usize]);
        self.call_helper(Helper::TableInit, &[table, to, from, count, contents, length]);
    }
}
