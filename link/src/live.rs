//! Dead stripping: finds the pieces that the program can reach.
//!
//! The same walk gives out the words of the global offset table and finds the undefined symbols, so a
//! reference from dead code costs nothing and is no error.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::error::quoted;
use crate::relocate::needs_got;
use crate::resolve::{Id, Program, Table};
use crate::{Binding, Error, Reloc, RelocKind};

pub(crate) struct Live {
    pub pieces: Table<bool>,
    /// The symbol of each word of the global offset table.
    pub got: Vec<Id>,
    pub got_index: FxHashMap<Id, u32>,
}

impl Live {
    /// Whether this very symbol is a definition in the image.
    pub fn has_symbol(&self, program: &Program<'_>, symbol: Id) -> bool {
        program.definitions[symbol] == symbol
            && program.piece_of(symbol).is_some_and(|piece| self.pieces[piece])
    }
}

pub(crate) fn mark(program: &Program<'_>, entry: Id) -> Result<Live, Error> {
    let pieces = Table::for_pieces(&program.objects, false);
    let live = Live { pieces, got: Vec::new(), got_index: FxHashMap::default() };
    let mut walk = Walk { program, live, work: Vec::new(), problems: BTreeMap::new() };
    let retained = program.pieces().filter(|(_, piece)| piece.retain).map(|(id, _)| id);
    retained.chain(program.piece_of(entry)).for_each(|piece| walk.reach(piece));
    while let Some(id) = walk.work.pop() {
        for reloc in program.objects[id.object as usize].relocs_of(program.piece(id)) {
            if reloc.kind != RelocKind::None {
                walk.follow(id, reloc);
            }
        }
    }
    let problems = walk.problems.into_iter().map(|((name, problem), files)| {
        format!("{problem} {}, referenced from {}", quoted(name), Vec::from_iter(files).join(", "))
    });
    Error::unless_empty(problems.collect())?;
    Ok(walk.live)
}

struct Walk<'p, 'a> {
    program: &'p Program<'a>,
    live: Live,
    work: Vec<Id>,
    /// The files in which each name meets each kind of problem.
    problems: BTreeMap<(&'a [u8], &'static str), BTreeSet<&'p str>>,
}

impl Walk<'_, '_> {
    fn reach(&mut self, piece: Id) {
        if !std::mem::replace(&mut self.live.pieces[piece], true) {
            self.work.push(piece);
        }
    }

    fn follow(&mut self, from: Id, reloc: &Reloc) {
        let program = self.program;
        let reference = from.sibling(reloc.symbol);
        let definition = program.definitions[reference];
        if let Some(piece) = program.piece_of(definition) {
            self.reach(piece);
            match (reloc.kind.is_thread_local(), program.piece(piece).section.is_thread_local()) {
                (true, false) => self.report(from, reference, "thread-local use of the ordinary symbol"),
                (false, true) => self.report(from, reference, "ordinary use of the thread-local symbol"),
                _ => {}
            }
        } else if !program.symbol(definition).is_defined() {
            match program.symbol(reference).binding {
                Binding::Global => self.report(from, reference, "undefined symbol"),
                Binding::Local => self.report(from, reference, "discarded symbol"),
                Binding::Weak => {}
            }
        }
        if needs_got(program.piece(from), reloc) {
            let Live { got, got_index, .. } = &mut self.live;
            got_index.entry(definition).or_insert_with(|| {
                got.push(definition);
                got.len() as u32 - 1
            });
        }
    }

    #[cold]
    fn report(&mut self, from: Id, symbol: Id, problem: &'static str) {
        let name = self.program.symbol(symbol).name;
        let files = self.problems.entry((name, problem)).or_default();
        let uses = &self.program.objects[symbol.object as usize].uses;
        let first = uses.partition_point(|&(used, _)| used < symbol.index);
        match &uses[first..uses.partition_point(|&(used, _)| used <= symbol.index)] {
            [] => files.extend([self.program.file_of(from)]),
            uses => files.extend(uses.iter().map(|&(_, file)| file)),
        }
    }
}
