//! Finds the tables that can be constant data.
//!
//! That takes knowing, before any body is lifted, that none changes the table. Decoding them all
//! twice would be slow, so a byte search picks the few that might, and only those are decoded.

use wasmparser::{ExternalKind, FunctionBody, Operator};

use crate::Role;
use crate::constants::Initial;
use crate::sections::{Mode, Sections};
use crate::types::is_function_reference;

/// Beyond this many elements in all, tables are made at run time to keep the executable small.
const MAX_CONSTANT_ELEMENTS: u64 = 1 << 20;

const TABLE_SET: u8 = 0x26;
const BULK_PREFIX: u8 = 0xfc;
/// What follows the prefix in `table.init`, `table.copy`, `table.grow` and `table.fill`.
const TABLE_WRITERS: [u8; 4] = [12, 14, 15, 17];
/// The bits of a number's first byte that are the same in all its LEB128 encodings.
const LOW_BITS: u8 = 0x7f;

/// For each table, its references if they are known and never change.
pub fn constant_tables(sections: &Sections, imported: usize, role: Role) -> Vec<Option<Vec<u64>>> {
    let mut room = MAX_CONSTANT_ELEMENTS;
    let mut tables = vec![None; imported];
    for (table, &fill) in sections.tables.iter().zip(&sections.table_fills).skip(imported) {
        tables.push(match fill {
            Initial::Bits(reference)
                if is_function_reference(table.element_type) && table.initial <= room =>
            {
                room -= table.initial;
                Some(vec![reference; table.initial as usize])
            }
            _ => None,
        });
    }
    for (_, export) in &sections.exports {
        if role == Role::Embedded && export.kind == ExternalKind::Table {
            tables[export.index as usize] = None;
        }
    }
    for segment in &sections.elements {
        if let Mode::Active { index, offset } = segment.mode {
            let table = &mut tables[index as usize];
            *table = table.take().and_then(|references| filled(references, offset, &segment.contents));
        }
    }
    if tables.iter().any(Option::is_some) {
        for body in &sections.bodies {
            if may_write_a_table(body.as_bytes(), tables.len()) {
                forget_written(body, &mut tables);
            }
        }
    }
    tables
}

fn filled(mut references: Vec<u64>, offset: Initial, items: &[Initial]) -> Option<Vec<u64>> {
    let Initial::Bits(offset) = offset else { return None };
    let places = references.get_mut(usize::try_from(offset).ok()?..)?.get_mut(..items.len())?;
    for (place, &item) in places.iter_mut().zip(items) {
        let Initial::Bits(reference) = item else { return None };
        *place = reference;
    }
    Some(references)
}

fn may_write_a_table(code: &[u8], table_count: usize) -> bool {
    memchr::memchr2_iter(TABLE_SET, BULK_PREFIX, code).any(|at| {
        let next = code.get(at + 1).map_or(LOW_BITS, |byte| byte & LOW_BITS);
        if code[at] == TABLE_SET { usize::from(next) < table_count } else { TABLE_WRITERS.contains(&next) }
    })
}

/// What does not decode is left for the lifter to refuse.
fn forget_written(body: &FunctionBody, tables: &mut [Option<Vec<u64>>]) {
    for operator in body.get_operators_reader().into_iter().flatten().map_while(Result::ok) {
        if let Operator::TableSet { table }
        | Operator::TableInit { table, .. }
        | Operator::TableCopy { dst_table: table, .. }
        | Operator::TableGrow { table }
        | Operator::TableFill { table } = operator
            && let Some(table) = tables.get_mut(table as usize)
        {
            *table = None;
        }
    }
}
