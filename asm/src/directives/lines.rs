//! `.file` and `.loc`, and the table of lines that is made of them.

use std::collections::BTreeMap;

use super::Handled;
use crate::assembler::Assembler;
use crate::expression::Expr;
use crate::layout::put_leb;
use crate::scan::{Parsed, Scanner, shown};
use crate::sections::Position;
use crate::symbols::Meaning;

const MAX_FILES: i64 = 1 << 20;

/// DWARF's numbers of the operations.
mod op {
    pub const COPY: u8 = 1;
    pub const ADVANCE_PC: u8 = 2;
    pub const ADVANCE_LINE: u8 = 3;
    pub const SET_FILE: u8 = 4;
    pub const SET_COLUMN: u8 = 5;
    pub const NEGATE_STMT: u8 = 6;
    pub const SET_PROLOGUE_END: u8 = 10;
    pub const SET_EPILOGUE_BEGIN: u8 = 11;
    pub const FIRST_SPECIAL: u8 = 13;
    pub const END_SEQUENCE: [u8; 3] = [0, 1, 1];
    pub const SET_ADDRESS: [u8; 3] = [0, 9, 2];
}

/// The steps of the line that one byte can say.
const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
/// The least length of an instruction and the operations in it, that rows start as statements, those steps, and how
/// many operands each operation has.
const PARAMETERS: [u8; 18] =
    [1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, op::FIRST_SPECIAL, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// In version 5: an entry of a table has a path, as a string, and that of a file also the number of its folder.
const FOLDER_FORMAT: [u8; 3] = [1, 1, 0x08];
const FILE_FORMAT: [u8; 5] = [2, 1, 0x08, 2, 0x0b];
/// A unit without children that has its lines, its first address and its length, its name and its language.
const UNIT_ABBREVIATION: [u8; 16] =
    [1, 0x11, 0, 0x10, 0x17, 0x11, 0x01, 0x12, 0x07, 0x03, 0x08, 0x13, 0x05, 0, 0, 0];
const LANGUAGE_ASSEMBLY: u16 = 0x8001;

#[derive(Clone, Copy)]
struct Row {
    position: Position,
    file: i64,
    line: i64,
    column: i64,
    is_statement: bool,
    /// An operation that marks it.
    mark: Option<u8>,
}

#[derive(Default)]
pub struct Lines {
    files: BTreeMap<i64, Vec<u8>>,
    folder: Vec<u8>,
    rows: Vec<Row>,
    /// How many rows before the last have its address.
    view: i64,
    /// Those of the text itself, which count only if it has no others.
    own_rows: Vec<Row>,
}

impl Assembler<'_> {
    pub(super) fn line_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        match name {
            "loc" => Some(self.location(text)),
            "file" => Some(self.name_file(text)),
            _ => None,
        }
    }

    fn name_file(&mut self, text: &mut Scanner) -> Parsed {
        if text.peek() == b'"' {
            return text.string().map(|_| ());
        }
        let (number, mut path) = (self.number(text)?, text.string()?);
        if text.peek() == b'"' {
            let folder = std::mem::replace(&mut path, text.string()?);
            match number {
                0 => self.lines.folder = folder,
                _ if path.starts_with(b"/") || folder.is_empty() => {}
                _ => path = [&folder[..], b"/", &path].concat(),
            }
        }
        // Its checksum.
        text.take_rest();
        if !(0..MAX_FILES).contains(&number)
            || path.is_empty()
            || path.contains(&0)
            || self.lines.folder.contains(&0)
        {
            return Err(format!("`.file` needs a name, and a number below the limit of {MAX_FILES}"));
        }
        self.lines.files.insert(number, path);
        Ok(())
    }

    fn location(&mut self, text: &mut Scanner) -> Parsed {
        let (file, line) = (self.number(text)?, self.number(text)?);
        if !self.lines.files.contains_key(&file) {
            return Err(format!("no `.file` has the number {file}"));
        }
        let column = if text.peek().is_ascii_digit() { self.number(text)? } else { 0 };
        let (last, position) = (self.lines.rows.last(), self.sections.here());
        let mut row = Row {
            position,
            file,
            line,
            column,
            is_statement: last.is_none_or(|it| it.is_statement),
            mark: None,
        };
        self.lines.view =
            if last.is_some_and(|it| it.position == position) { self.lines.view + 1 } else { 0 };
        while !text.is_done() {
            match &*text.word() {
                b"is_stmt" => row.is_statement = self.number(text)? != 0,
                b"prologue_end" => row.mark = Some(op::SET_PROLOGUE_END),
                b"epilogue_begin" => row.mark = Some(op::SET_EPILOGUE_BEGIN),
                b"basic_block" => {}
                b"discriminator" | b"isa" => _ = self.number(text)?,
                b"view" if matches!(text.peek(), b'-' | b'0') => self.lines.view = self.number(text)?,
                b"view" => _ = self.symbols.assign(&text.symbol_name()?, Expr::number(self.lines.view))?,
                _ => return Err(format!("`.loc` does not know the option before {}", shown(text.rest))),
            }
        }
        self.lines.rows.push(row);
        Ok(())
    }

    pub fn note_instruction(&mut self) {
        if self.options.describes_lines && self.lines.files.is_empty() {
            let (position, at) = (self.sections.here(), self.source.location);
            let (file, line) = (i64::from(at.file) + 1, at.line.into());
            self.lines.own_rows.push(Row { position, file, line, column: 0, is_statement: true, mark: None });
        }
    }

    /// Writes `.debug_line`, once the code has been laid out. Only ELF files carry it.
    pub fn write_lines(&mut self) -> Parsed {
        let mut lines = std::mem::take(&mut self.lines);
        let is_own = lines.files.is_empty() && !lines.own_rows.is_empty();
        if is_own {
            lines.files = (1..)
                .zip(&self.source.files)
                .map(|(number, name)| (number, name.replace('\0', "").into()))
                .collect();
            lines.rows = std::mem::take(&mut lines.own_rows);
        }
        if lines.files.is_empty() || self.is_macho() {
            return Ok(());
        }
        self.enter_named(b".debug_line", 0);
        let table = self.label_here();
        lines.rows.sort_by_key(|row| {
            (self.sections.section_of(row.position), self.sections.offset_of(row.position))
        });
        let sections: Vec<&[Row]> = lines
            .rows
            .chunk_by(|a, b| self.sections.section_of(a.position) == self.sections.section_of(b.position))
            .collect();
        self.with_length(|this| {
            this.write_line_header(&lines)?;
            sections.iter().try_for_each(|rows| this.write_sequence(rows))
        })?;
        let has_units = self.sections.all.iter().any(|section| section.identity.name == b".debug_info");
        let first = lines.rows.first().filter(|_| !has_units);
        first.map_or(Ok(()), |first| self.write_unit(Expr::symbol(table), *first, &lines.files[&first.file]))
    }

    /// What `write` writes, behind its length in four bytes.
    pub(super) fn with_length(&mut self, write: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let start = self.sections.run().bytes.len();
        self.sections.put(&[0; 4]);
        write(self)?;
        let bytes = &mut self.sections.run().bytes;
        let length = (bytes.len() - start - 4) as u32;
        bytes[start..][..4].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    /// Only version 5 has a file number 0.
    fn write_line_header(&mut self, lines: &Lines) -> Parsed {
        let is_new = lines.files.contains_key(&0);
        self.sections.put(if is_new { &[5, 0, 8, 0] } else { &[4, 0] });
        self.with_length(|this| {
            let (out, last) =
                (&mut this.sections.run().bytes, lines.files.keys().next_back().copied().unwrap_or(0));
            out.extend(PARAMETERS);
            if is_new {
                out.extend([&FOLDER_FORMAT[..], &[1], &lines.folder, &[0], &FILE_FORMAT].concat());
                put_leb(out, last + 1, false, 1);
            } else {
                out.push(0);
            }
            for number in i64::from(!is_new)..=last {
                out.extend(lines.files.get(&number).map_or(&b"?"[..], |path| path));
                out.extend(&[0; 4][..if is_new { 2 } else { 4 }]);
            }
            out.extend((!is_new).then_some(0));
            Ok(())
        })
    }

    /// From `position` to the end of its section.
    fn rest_of_section(&self, position: Position) -> i64 {
        let section = &self.sections.all[self.sections.section_of(position) as usize];
        let last = &self.sections.runs[section.runs.values().next_back().copied().unwrap_or(0) as usize];
        (last.start + last.known_size() + last.stretch).wrapping_sub(self.sections.offset_of(position)) as i64
    }

    fn write_sequence(&mut self, rows: &[Row]) -> Parsed {
        self.sections.put(&op::SET_ADDRESS);
        let start = self.symbols.unnamed(Meaning::Label(rows[0].position));
        self.put_value(8, Expr::symbol(start))?;
        let (mut last, mut out) =
            (Row { file: 1, line: 1, column: 0, is_statement: true, ..rows[0] }, Vec::new());
        let put = |out: &mut Vec<u8>, op: u8, number: i64| {
            out.push(op);
            put_leb(out, number, op == op::ADVANCE_LINE, 1);
        };
        for row in rows {
            for (op, old, new) in
                [(op::SET_FILE, last.file, row.file), (op::SET_COLUMN, last.column, row.column)]
            {
                (old != new).then(|| put(&mut out, op, new));
            }
            out.extend(
                (row.is_statement != last.is_statement)
                    .then_some(op::NEGATE_STMT)
                    .into_iter()
                    .chain(row.mark),
            );
            let (bytes, lines) = (
                self.sections.distance(last.position, row.position).unwrap_or(0),
                row.line.wrapping_sub(last.line),
            );
            let is_near = (LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines);
            match is_near
                .then(|| lines - LINE_BASE + LINE_RANGE * bytes + i64::from(op::FIRST_SPECIAL))
                .and_then(|it| it.try_into().ok())
            {
                Some(special) => out.push(special),
                None => {
                    put(&mut out, op::ADVANCE_LINE, lines);
                    put(&mut out, op::ADVANCE_PC, bytes);
                    out.push(op::COPY);
                }
            }
            last = *row;
        }
        put(&mut out, op::ADVANCE_PC, self.rest_of_section(last.position));
        self.sections.put(&[&out[..], &op::END_SEQUENCE].concat());
        Ok(())
    }

    /// A debugger finds lines only through a unit.
    fn write_unit(&mut self, table: Expr, first: Row, name: &[u8]) -> Parsed {
        self.enter_named(b".debug_abbrev", 0);
        let abbreviations = Expr::symbol(self.label_here());
        self.sections.put(&UNIT_ABBREVIATION);
        self.enter_named(b".debug_info", 0);
        let start = Expr::symbol(self.symbols.unnamed(Meaning::Label(first.position)));
        let length = Expr::number(self.rest_of_section(first.position));
        let (version, address_size, abbreviation) = (Expr::number(4), Expr::number(8), Expr::number(1));
        self.with_length(|this| {
            let fields = [
                (2, version),
                (4, abbreviations),
                (1, address_size),
                (1, abbreviation),
                (4, table),
                (8, start),
                (8, length),
            ];
            fields.into_iter().try_for_each(|(size, value)| this.put_value(size, value))?;
            this.sections.put(&[name, &[0], &LANGUAGE_ASSEMBLY.to_le_bytes()].concat());
            Ok(())
        })
    }
}
