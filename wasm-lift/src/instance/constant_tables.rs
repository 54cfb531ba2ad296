//! Finds the tables that can be constant data.
//!
//! That takes knowing, before any body is lifted, that none changes the table. Decoding them all
//! twice would be slow, so a byte search picks the few that might, and only those are decoded.

use wasmparser::{BinaryReader, ExternalKind, FunctionBody, Operator};

use crate::constants::Initial;
use crate::sections::{Mode, Sections};
use crate::types::is_function_reference;
use crate::{Role, scan};

/// Beyond this many elements in all, tables are made at run time to keep the executable small.
const MAX_CONSTANT_ELEMENTS: u64 = 1 << 20;

const TABLE_SET: u8 = 0x26;
const BULK_PREFIX: u8 = 0xfc;
/// What follows the prefix.
const TABLE_INIT: u32 = 12;
const TABLE_COPY: u32 = 14;
const TABLE_GROW: u32 = 15;
const TABLE_FILL: u32 = 17;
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
            if may_write_a_table(body.as_bytes(), sections) {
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

fn may_write_a_table(code: &[u8], sections: &Sections) -> bool {
    let last_table = (sections.tables.len() - 1).min(LOW_BITS.into()) as u8;
    let may_start = |first, second: u8| {
        let number = second & LOW_BITS;
        (first == TABLE_SET) & (number <= last_table)
            | (first == BULK_PREFIX)
                & (number.wrapping_sub(TABLE_INIT as u8) <= (TABLE_FILL - TABLE_INIT) as u8)
    };
    scan::any(code, may_start, |rest| has_operands_of_writer(rest, sections) == Some(true))
}

/// Whether these bytes are a valid instruction that writes a table, if they are an instruction at all.
fn has_operands_of_writer(code: &[u8], sections: &Sections) -> Option<bool> {
    let mut reader = BinaryReader::new(&code[1..], 0);
    let mut number = || reader.read_var_u32().ok();
    let is_table = |index: u32| (index as usize) < sections.tables.len();
    Some(match (code[0], number()?) {
        (TABLE_SET, table) => is_table(table),
        (_, TABLE_INIT) => (number()? as usize) < sections.elements.len() && is_table(number()?),
        (_, TABLE_COPY) => is_table(number()?) && is_table(number()?),
        (_, TABLE_GROW | TABLE_FILL) => is_table(number()?),
        _ => false,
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
