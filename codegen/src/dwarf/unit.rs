//! One compilation unit: its line table, and the entries of its functions, scopes and variables.

use std::ops::Range;

use gimli::LineEncoding;
use gimli::constants::*;
use gimli::write::{self, AttributeValue as Value, Expression, FileId, LineProgram, LineString, UnitEntryId};
use ir::source::{Body, Declaration, Global, Line, Type, Unit};
use ir::{Decls, Sym};
use rustc_hash::FxHashMap;

use super::types::{Entries, string};
use super::{ENCODING, Function, address};
use crate::FRAME_RECORD_BYTES;

/// The output must not depend on where it was made, so a debugger looks for sources from its own folder.
const FOLDER: &str = ".";

struct Writer<'a> {
    decls: &'a Decls,
    source: &'a Unit,
    entries: Entries,
    /// By unit and file.
    files: FxHashMap<(u32, u32), FileId>,
    /// What the inlined copies of a function refer to, by unit and function.
    origins: FxHashMap<(u32, u32), UnitEntryId>,
    /// By the function that they are local to.
    globals: FxHashMap<Option<u32>, Vec<&'a Global>>,
    number: u32,
}

fn file_name(path: &str) -> LineString {
    LineString::String(string(if path.is_empty() { "?" } else { path }))
}

pub fn write(decls: &Decls, number: u32, functions: &[(Function, &Body)]) -> write::Unit {
    let source = &decls.units[number as usize];
    let lines = LineProgram::new(
        ENCODING,
        LineEncoding::default(),
        file_name(FOLDER),
        None,
        file_name(&source.files[0]),
        None,
    );
    let entries = Entries::new(write::Unit::new(ENCODING, lines), &source.types);
    let (files, origins, globals) = Default::default();
    let mut writer = Writer { decls, source, entries, files, origins, globals, number };
    for global in source.globals.iter().filter(|global| decls[global.sym].linkage.is_defined()) {
        writer.globals.entry(global.function).or_default().push(global);
    }
    let root = writer.describe_root(functions);
    writer.add_globals(None, &[Some(root)]);
    functions.iter().for_each(|&(function, body)| writer.add_function(function, body));
    writer.entries.unit
}

/// Where each line starts. Of several at one offset, the last is the one that has code.
fn rows(function: Function, opening: Option<Line>) -> Vec<(u32, Line)> {
    let mut rows = Vec::from_iter(opening.map(|line| (0, line)));
    for &(offset, line) in function.notes.lines.iter().filter(|&&(offset, _)| offset < function.size) {
        rows.pop_if(|(start, _)| *start == offset);
        rows.extend(rows.last().is_none_or(|&(_, last)| last != line).then_some((offset, line)));
    }
    rows
}

/// The code of each scope but the first, with that of the scopes in it.
fn extents(body: &Body, rows: &[(u32, Line)], size: u32) -> Vec<Vec<Range<u32>>> {
    let mut extents: Vec<Vec<Range<u32>>> = vec![Vec::new(); body.scopes.len()];
    let ends = rows.iter().skip(1).map(|&(start, _)| start).chain([size]);
    for (&(start, line), end) in rows.iter().zip(ends) {
        let mut scope = line.scope as usize;
        while scope != 0 {
            let start = extents[scope].pop_if(|last| last.end == start).map_or(start, |last| last.start);
            extents[scope].push(start..end);
            scope = body.scopes[scope].opening.scope as usize;
        }
    }
    extents
}

impl Writer<'_> {
    fn describe_root(&mut self, functions: &[(Function, &Body)]) -> UnitEntryId {
        let root = self.entries.unit.root();
        let producer = concat!("bootlift ", env!("CARGO_PKG_VERSION"));
        self.entries.set(root, DW_AT_producer, Value::String(string(producer)));
        self.entries.set(root, DW_AT_language, Value::Language(DW_LANG_C11));
        self.entries.set_name(root, &self.source.files[0]);
        self.entries.set(root, DW_AT_comp_dir, Value::String(string(FOLDER)));
        self.entries.set(root, DW_AT_low_pc, Value::Address(write::Address::Constant(0)));
        self.set_ranges(root, functions.iter().map(|(function, _)| (function.sym, 0..function.size)));
        root
    }

    fn set_ranges(&mut self, id: UnitEntryId, ranges: impl Iterator<Item = (Sym, Range<u32>)>) {
        let range = |(sym, Range { start, end })| write::Range::StartEnd {
            begin: address(sym, start),
            end: address(sym, end),
        };
        let list = self.entries.unit.ranges.add(write::RangeList(ranges.map(range).collect()));
        self.entries.set(id, DW_AT_ranges, Value::RangeListRef(list));
    }

    fn file(&mut self, unit: u32, file: u32) -> FileId {
        let lines = &mut self.entries.unit.line_program;
        *self.files.entry((unit, file)).or_insert_with(|| {
            let path = &self.decls.units[unit as usize].files[file as usize];
            lines.add_file(file_name(path), lines.default_directory(), None)
        })
    }

    fn set_line(&mut self, id: UnitEntryId, [file_is, line_is]: [DwAt; 2], unit: u32, line: Line) {
        if line.line != 0 {
            let file = self.file(unit, line.file);
            self.entries.set(id, file_is, Value::FileIndex(Some(file)));
            self.entries.set(id, line_is, Value::Udata(line.line.into()));
        }
    }

    /// Adds an entry for what `unit` declares, without its type.
    fn declare(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        unit: u32,
        declaration: &Declaration,
    ) -> UnitEntryId {
        let id = self.entries.unit.add(parent, tag);
        self.entries.set_name(id, &declaration.name);
        self.entries.set_flag(id, DW_AT_external, declaration.is_external);
        self.set_line(id, [DW_AT_decl_file, DW_AT_decl_line], unit, declaration.line);
        id
    }

    fn add_variable(
        &mut self,
        scopes: &[Option<UnitEntryId>],
        tag: DwTag,
        declaration: &Declaration,
        place: Option<Expression>,
    ) {
        let Some(parent) = scopes[declaration.line.scope as usize] else { return };
        let id = self.declare(parent, tag, self.number, declaration);
        self.entries.set_type(id, declaration.ty);
        if let Some(place) = place {
            self.entries.set(id, DW_AT_location, Value::Exprloc(place));
        }
    }

    fn add_globals(&mut self, function: Option<u32>, scopes: &[Option<UnitEntryId>]) {
        for global in self.globals.remove(&function).unwrap_or_default() {
            let mut place = Expression::new();
            place.op_addr(address(global.sym, 0));
            self.add_variable(scopes, DW_TAG_variable, &global.declaration, Some(place));
        }
    }

    fn add_function(&mut self, function: Function, body: &Body) {
        let opening = body.scopes[0].function.map(|own| self.source.functions[own as usize].line);
        let rows = rows(function, opening);
        self.add_lines(function, body, &rows);
        let scopes = self.add_scopes(function, body, &rows);
        for (variable, offset) in body.variables.iter().zip(&function.notes.offsets) {
            let place = offset.map(|offset| {
                let mut place = Expression::new();
                place.op_fbreg((offset - FRAME_RECORD_BYTES).into());
                if variable.is_indirect {
                    place.op_deref();
                }
                place
            });
            let tag = if variable.is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
            self.add_variable(&scopes, tag, &variable.declaration, place);
        }
        if body.scopes[0].function.is_some() {
            self.add_globals(body.scopes[0].function, &scopes);
        }
    }

    fn add_lines(&mut self, function: Function, body: &Body, rows: &[(u32, Line)]) {
        let first_statement = rows.iter().find(|(_, line)| line.column != 0);
        self.entries.unit.line_program.begin_sequence(Some(address(function.sym, 0)));
        for row @ &(offset, line) in rows {
            let file = self.file(body.scopes[line.scope as usize].unit, line.file);
            let lines = &mut self.entries.unit.line_program;
            let next = lines.row();
            (next.address_offset, next.file) = (offset.into(), file);
            (next.line, next.column) = (line.line.into(), line.column.into());
            next.prologue_end = Some(row) == first_statement;
            lines.generate_row();
        }
        self.entries.unit.line_program.end_sequence(function.size.into());
    }

    /// Gives each scope's entry. One without code has none.
    fn add_scopes(
        &mut self,
        function: Function,
        body: &Body,
        rows: &[(u32, Line)],
    ) -> Vec<Option<UnitEntryId>> {
        let mut ids = vec![Some(self.add_subprogram(function, body))];
        for (scope, ranges) in body.scopes.iter().zip(extents(body, rows, function.size)).skip(1) {
            let parent = ids[scope.opening.scope as usize].filter(|_| !ranges.is_empty());
            let tag = if scope.function.is_some() { DW_TAG_inlined_subroutine } else { DW_TAG_lexical_block };
            ids.push(parent.map(|parent| self.entries.unit.add(parent, tag)));
            let Some(&Some(id)) = ids.last() else { continue };
            self.set_ranges(id, ranges.into_iter().map(|range| (function.sym, range)));
            if let Some(callee) = scope.function {
                let (origin, caller) =
                    (self.origin(scope.unit, callee), body.scopes[scope.opening.scope as usize]);
                self.entries.set(id, DW_AT_abstract_origin, Value::UnitRef(origin));
                self.set_line(id, [DW_AT_call_file, DW_AT_call_line], caller.unit, scope.opening);
            }
        }
        ids
    }

    fn add_subprogram(&mut self, function: Function, body: &Body) -> UnitEntryId {
        let unknown = Declaration { name: self.decls[function.sym].name.clone(), ..Declaration::default() };
        let own = body.scopes[0].function.map_or(&unknown, |own| &self.source.functions[own as usize]);
        let id = self.declare(self.entries.unit.root(), DW_TAG_subprogram, self.number, own);
        if let Some(&Type::Function { result, .. }) = own.ty.map(|ty| &self.source.types[ty as usize]) {
            self.entries.set_type(id, result);
            self.entries.set_flag(id, DW_AT_prototyped, true);
        }
        self.entries.set(id, DW_AT_low_pc, Value::Address(address(function.sym, 0)));
        self.entries.set(id, DW_AT_high_pc, Value::Udata(function.size.into()));
        let mut base = Expression::new();
        base.op(DW_OP_call_frame_cfa);
        self.entries.set(id, DW_AT_frame_base, Value::Exprloc(base));
        id
    }

    fn origin(&mut self, unit: u32, function: u32) -> UnitEntryId {
        self.origins.get(&(unit, function)).copied().unwrap_or_else(|| {
            let declaration = &self.decls.units[unit as usize].functions[function as usize];
            let id = self.declare(self.entries.unit.root(), DW_TAG_subprogram, unit, declaration);
            self.entries.set(id, DW_AT_inline, Value::Inline(DW_INL_inlined));
            self.origins.insert((unit, function), id);
            id
        })
    }
}
