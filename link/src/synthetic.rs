//! What the linker itself defines: the bounds of sections, the global offset table, stubs and the function table.
//!
//! A bound is an empty piece that is ranked before or after all the others of its section. A name is
//! provided only if something refers to it and nothing defines it.

use std::collections::BTreeMap;

use crate::dynamic::stub_size;
use crate::frame_table::FrameTable;
use crate::live::Live;
use crate::resolve::{Id, Program};
use crate::unwind::RECORD_ALIGN;
use crate::{Binding, Options, Piece, Place, Section, Symbol, SymbolKind, Unwinding, lazy};

pub(crate) const FUNCTION_TABLE: &str = "__function_table";
/// The sizes of the parts of `struct __function_table` in the runtime's `function_table.h`.
pub(crate) const FUNCTION_TABLE_HEADER: usize = 4;
pub(crate) const FUNCTION_ENTRY: usize = 12;
pub(crate) const GOT_ENTRY: u64 = 8;
/// How many of the linker's own pieces are code, with a record in the unwind table.
pub(crate) const DESCRIBED_PIECES: usize = 2;

/// The ranks of the bounds of a whole section. A bound goes before other pieces of its rank.
const FIRST: u32 = 0;
const LAST: u32 = u32::MAX;
const AFTER_EARLY: u32 = Piece::EARLY_RANK + 1;
const EARLY_START: &str = "__preinit_array_start";

const BOUNDS: [(&str, Section, u32); 16] = [
    (EARLY_START, Section::InitArray, FIRST),
    ("__preinit_array_end", Section::InitArray, AFTER_EARLY),
    ("__rela_iplt_start", Section::ReadOnly, FIRST),
    ("__rela_iplt_end", Section::ReadOnly, AFTER_EARLY),
    ("__etext", Section::Text, LAST),
    ("__end__", Section::Zero, LAST),
    ("__init_array_end", Section::InitArray, LAST),
    ("__fini_array_start", Section::FiniArray, FIRST),
    ("__fini_array_end", Section::FiniArray, LAST),
    ("etext", Section::Text, LAST),
    ("_etext", Section::Text, LAST),
    ("edata", Section::Data, LAST),
    ("_edata", Section::Data, LAST),
    ("__bss_start", Section::Zero, FIRST),
    ("end", Section::Zero, LAST),
    ("_end", Section::Zero, LAST),
];

const IMAGE_START: [&str; 3] = ["__ehdr_start", "__executable_start", "__dso_handle"];

/// The linker's own pieces.
pub(crate) struct Tables {
    /// An empty piece that stands for the image's first byte.
    pub start: Id,
    pub got: Id,
    pub stubs: Id,
    pub lazy_stubs: Id,
    pub lazy_words: Id,
    pub functions: Id,
    /// The unwind table of the two kinds of stubs, and their symbols.
    frames: Id,
    described: [u32; DESCRIBED_PIECES],
}

pub(crate) fn provide(program: &mut Program<'_>, options: &Options<'_>) -> Tables {
    let got = add_piece(program, Piece::zeros(Section::Got, 0, GOT_ENTRY as u32));
    program.piece_mut(got).retain = true;
    let stubs = add_piece(program, Piece::zeros(Section::Text, 0, 4));
    program.piece_mut(stubs).retain = options.dynamic.is_some();
    let is_lazy = options.dynamic.is_some_and(|dynamic| dynamic.binds_lazily);
    let [lazy_stubs, lazy_words] =
        [(Section::Text, 4), (Section::Data, GOT_ENTRY as u32)].map(|(section, align)| {
            add_piece(program, Piece { retain: is_lazy, ..Piece::zeros(section, 0, align) })
        });
    let described = [stubs, lazy_stubs].map(|id| program.objects[id.object as usize].add_label(start_of(id)));
    // A length of zero ends the unwind table.
    let [frames, _] = [(0, FIRST), (4, LAST)].map(|(size, rank)| {
        let retain = options.unwinding != Unwinding::Nobody;
        add_piece(program, Piece { retain, rank, ..Piece::zeros(Section::Unwind, size, RECORD_ALIGN) })
    });
    let start = add_piece(program, Piece::zeros(Section::ReadOnly, 0, 1));
    let functions = add_piece(program, Piece::zeros(Section::ReadOnly, 0, 4));
    let mut provided = vec![];
    let mut offer = |program: &Program<'_>, name: &str, place| {
        provided.extend(missing(program, name.as_bytes()).map(|symbol| (symbol, place)));
    };
    offer(program, "_GLOBAL_OFFSET_TABLE_", start_of(got));
    offer(program, FUNCTION_TABLE, start_of(functions));
    // Offsets within the one block of thread-locals count from the thread pointer.
    offer(program, "_TLS_MODULE_BASE_", Place::Absolute(0));
    for name in IMAGE_START {
        offer(program, name, start_of(start));
    }
    // A libc that does not ask for the early constructors runs them with the others.
    let first = if missing(program, EARLY_START.as_bytes()).is_some() { AFTER_EARLY } else { FIRST };
    for (name, section, rank) in BOUNDS.into_iter().chain([("__init_array_start", Section::InitArray, first)])
    {
        provide_bound(program, name.as_bytes(), section, rank, &mut provided);
    }
    group_named_sections(program, &mut provided);
    define(program, &provided);
    Tables { start, got, stubs, lazy_stubs, lazy_words, functions, frames, described }
}

fn start_of(piece: Id) -> Place {
    Place::Piece { piece: piece.index, offset: 0 }
}

fn add_piece<'a>(program: &mut Program<'a>, piece: Piece<'a>) -> Id {
    let own = program.objects.len() - 1;
    Id::new(own, program.objects[own].add_piece(piece) as usize)
}

/// The undefined symbol that all references to `name` share.
fn missing(program: &Program<'_>, name: &[u8]) -> Option<Id> {
    program.globals.get(name).copied().filter(|&id| !program.symbol(id).is_defined())
}

/// Returns whether the program wanted the bound.
fn provide_bound(
    program: &mut Program<'_>,
    name: &[u8],
    section: Section,
    rank: u32,
    provided: &mut Vec<(Id, Place)>,
) -> bool {
    let Some(symbol) = missing(program, name) else { return false };
    let piece = add_piece(program, Piece { rank, retain: false, ..Piece::zeros(section, 0, 1) });
    provided.push((symbol, start_of(piece)));
    true
}

/// Ranks the pieces of each named section together, between `__start_NAME` and `__stop_NAME`.
fn group_named_sections(program: &mut Program<'_>, provided: &mut Vec<(Id, Place)>) {
    let mut sections: BTreeMap<&[u8], Vec<Id>> = BTreeMap::new();
    for (id, piece) in program.pieces().filter(|(_, piece)| !piece.section.is_thread_local()) {
        if let Some(name) = piece.named_section.filter(|_| piece.section != Section::Debug) {
            sections.entry(name).or_default().push(id);
        }
    }
    for ((name, pieces), rank) in sections.into_iter().zip((Piece::DEFAULT_RANK + 1..).step_by(2)) {
        // The section that allows the most, so that constants may share it with variables.
        let most = pieces.iter().map(|&id| program.piece(id).section).max().unwrap_or(Section::Data);
        let section = most.min(Section::Data);
        let align = pieces.iter().map(|&id| program.piece(id).align).max().unwrap_or(1);
        let start = provide_bound(program, &[b"__start_", name].concat(), section, rank, provided);
        if start && let Some(bound) = program.objects.last_mut().and_then(|own| own.pieces.last_mut()) {
            bound.align = align;
        }
        let stop = provide_bound(program, &[b"__stop_", name].concat(), section, rank + 1, provided);
        for id in pieces {
            let piece = program.piece_mut(id);
            (piece.section, piece.rank) = (section, rank);
            piece.retain |= start || stop;
        }
    }
}

/// Gives each undefined symbol a definition in the linker's own object.
fn define(program: &mut Program<'_>, provided: &[(Id, Place)]) {
    let own = program.objects.len() - 1;
    for &(symbol, place) in provided {
        let name = program.symbol(symbol).name;
        let symbols = &mut program.objects[own].symbols;
        program.globals.insert(name, Id::new(own, symbols.len()));
        symbols.push(Symbol { hidden: true, ..Symbol::new(name, SymbolKind::Other, Binding::Global, place) });
    }
    program.rebind(provided.iter().map(|&(symbol, _)| symbol).collect());
}

/// Sizes the tables, and returns the symbols that the function table will list.
pub(crate) fn size_tables(
    program: &mut Program<'_>,
    tables: &Tables,
    live: &Live,
    options: &Options<'_>,
) -> Vec<Id> {
    program.piece_mut(tables.got).size = GOT_ENTRY * live.got.list.len() as u64;
    program.piece_mut(tables.stubs).size = stub_size(options.target.arch()) * live.stubs.list.len() as u64;
    let (arch, count) = (options.target.arch(), live.lazy.list.len());
    if count > 0 {
        program.piece_mut(tables.lazy_stubs).size = lazy::stub_offset(arch, count);
        program.piece_mut(tables.lazy_words).size = lazy::word_offset(count);
    }
    if live.pieces[tables.frames] {
        describe_stubs(program, tables, &lazy::frame_rules(arch, count), options);
    }
    if !live.pieces[tables.functions] {
        return Vec::new();
    }
    let is_listed = |&(id, symbol): &(Id, &Symbol<'_>)| {
        symbol.kind == SymbolKind::Function && live.has_symbol(program, id)
    };
    let functions: Vec<Id> = program.symbols().filter(is_listed).map(|(id, _)| id).collect();
    let names = match options.symbols {
        true => functions.iter().map(|&id| program.symbol(id).name.len() + 1).sum(),
        false => 1,
    };
    let size = FUNCTION_TABLE_HEADER + FUNCTION_ENTRY * functions.len() + names;
    program.piece_mut(tables.functions).size = size as u64;
    functions
}

fn describe_stubs(program: &mut Program<'_>, tables: &Tables, lazy_rules: &[u8], options: &Options<'_>) {
    let own = &mut program.objects[tables.frames.object as usize];
    let mut table = FrameTable::new(options.target);
    let stubs = [(tables.stubs, &[][..]), (tables.lazy_stubs, lazy_rules)];
    for ((id, rules), symbol) in stubs.into_iter().zip(tables.described) {
        if let size @ 1.. = own.pieces[id.index as usize].size {
            table.add(symbol, 0, size as u32, rules);
        }
    }
    if !table.relocs.is_empty() {
        own.pieces[tables.frames.index as usize] = table.into_piece(own);
    }
}
