//! Dead stripping: finds the pieces that the program can reach.
//!
//! The same walk gives out the words of the global offset table and the stubs, and finds the imports and the
//! undefined symbols, so a reference from dead code costs nothing and is no error.

use rustc_hash::{FxHashMap, FxHashSet};
use symbols::{BadReferences, UNDEFINED};

use crate::relocate::needs_got;
use crate::resolve::{Id, Program, Table};
use crate::shortcut::Shortcuts;
use crate::{Access, Binding, Dynamic, Error, Loading, Options, Plan, Reloc, RelocKind, Section, SymbolKind};

/// Symbols, numbered in the order in which they were first met.
#[derive(Default)]
pub(crate) struct Numbered {
    pub list: Vec<Id>,
    indices: FxHashMap<Id, u32>,
}

impl Numbered {
    fn add(&mut self, symbol: Id) {
        self.indices.entry(symbol).or_insert_with(|| {
            self.list.push(symbol);
            self.list.len() as u32 - 1
        });
    }

    pub fn index_of(&self, symbol: Id) -> Option<u32> {
        self.indices.get(&symbol).copied()
    }
}

pub(crate) struct Live {
    pub pieces: Table<bool>,
    pub is_position_independent: bool,
    pub loading: Loading,
    /// The symbol of each word of the global offset table.
    pub got: Numbered,
    pub stubs: Numbered,
    /// The imports whose calls are bound lazily.
    pub lazy: Numbered,
    pub imports: Numbered,
    /// The imports to which some reference is not weak.
    pub required_imports: FxHashSet<Id>,
    pub thread_local_imports: FxHashSet<Id>,
    pub exports: Vec<Id>,
    preemptible: FxHashSet<Id>,
    pub shortcuts: Shortcuts,
    /// How many words outside the global offset table the loader may have to fill.
    pub loaded_words: usize,
    pub resolved_words: usize,
}

impl Live {
    /// Whether this very symbol is a definition in the image.
    pub fn has_symbol(&self, program: &Program<'_>, symbol: Id) -> bool {
        program.definitions[symbol] == symbol
            && program.piece_of(symbol).is_some_and(|piece| self.pieces[piece])
    }

    /// Whether the symbol's distance from the code is unknown until the image is loaded.
    #[inline]
    pub fn is_remote(&self, program: &Program<'_>, definition: Id) -> bool {
        self.is_position_independent
            && (program.piece_of(definition).is_none() || self.preemptible.contains(&definition))
    }
}

fn exports(program: &Program<'_>, dynamic: Dynamic<'_>) -> Vec<Id> {
    let exported = program.symbols().filter(|&(id, symbol)| {
        let is_loaded = |piece| program.piece(piece).section != Section::Debug;
        let is_definition = program.definitions[id] == id && program.piece_of(id).is_some_and(is_loaded);
        symbol.binding != Binding::Local && is_definition && (dynamic.exports)(symbol)
    });
    exported.map(|(id, _)| id).collect()
}

pub(crate) fn mark(program: &Program<'_>, entry: Option<Id>, options: &Options<'_>) -> Result<Live, Error> {
    let exports = options.dynamic.map_or(Vec::new(), |dynamic| exports(program, dynamic));
    let kept = options.kept.iter().filter_map(|name| program.globals.get(name.as_bytes()));
    let roots: Vec<Id> =
        entry.iter().chain(&exports).chain(kept).filter_map(|&id| program.piece_of(id)).collect();
    let is_preemptible =
        |&id: &Id| options.dynamic.is_some_and(|dynamic| (dynamic.preemptible)(program.symbol(id)));
    let preemptible: FxHashSet<Id> = exports.iter().copied().filter(is_preemptible).collect();
    // Mach-O tells the use of a thread-local by its symbol, and not by its relocation.
    let is_special = |id| preemptible.contains(&id) || options.target.system() == platform::System::Macos;
    let live = Live {
        loading: options.dynamic.map_or(Loading::Fixed, |dynamic| dynamic.loading),
        shortcuts: Shortcuts::new(program, is_special),
        preemptible,
        loaded_words: 0,
        resolved_words: 0,
        pieces: Table::for_pieces(&program.objects, false),
        is_position_independent: options.dynamic.is_some(),
        got: Numbered::default(),
        stubs: Numbered::default(),
        lazy: Numbered::default(),
        imports: Numbered::default(),
        required_imports: FxHashSet::default(),
        thread_local_imports: FxHashSet::default(),
        exports,
    };
    let (dynamic, plan) = (options.dynamic, options.plan);
    let mut walk =
        Walk { program, dynamic, plan, live, work: Vec::new(), problems: BadReferences::default() };
    let retained = program.pieces().filter(|(_, piece)| piece.retain).map(|(id, _)| id);
    retained.chain(roots).for_each(|piece| walk.reach(piece));
    while let Some(id) = walk.work.pop() {
        if let Some(companion) = program.piece(id).companion {
            walk.reach(id.sibling(companion));
        }
        for reloc in program.objects[id.object as usize].relocs_of(program.piece(id)) {
            if let Some(shortcut) = walk.live.shortcuts.of(id, reloc) {
                walk.reach(shortcut.piece);
            } else if reloc.kind != RelocKind::None {
                walk.follow(id, reloc);
            }
        }
    }
    walk.problems.check()?;
    Ok(walk.live)
}

struct Walk<'p, 'a> {
    program: &'p Program<'a>,
    dynamic: Option<Dynamic<'p>>,
    plan: &'p Plan,
    live: Live,
    work: Vec<Id>,
    problems: BadReferences<'p>,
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
            if program.piece(piece).section == Section::Debug {
                return self.report(from, reference, "the program uses the debug information at");
            }
            self.reach(piece);
            if self.live.preemptible.contains(&definition) {
                self.live.imports.add(definition);
            }
            match self.thread_local_sides(reference, reloc, program.piece(piece).section) {
                (true, false) => self.report(from, reference, "thread-local use of the ordinary symbol"),
                (false, true) => self.report(from, reference, "ordinary use of the thread-local symbol"),
                _ => {}
            }
        } else if !program.symbol(definition).is_defined() && !self.import(reference, reloc) {
            match program.symbol(reference).binding {
                Binding::Global => return self.report(from, reference, UNDEFINED),
                Binding::Local => return self.report(from, reference, "discarded symbol"),
                Binding::Weak => {}
            }
        }
        let is_remote = self.live.is_remote(program, definition);
        if needs_got(program.piece(from), reloc, is_remote) {
            self.live.got.add(definition);
        } else if is_remote && reloc.kind.is_branch() {
            self.add_stub(definition);
        } else if self.live.is_position_independent {
            let is_word = matches!(reloc.kind, RelocKind::Abs64 | RelocKind::Loader(_));
            let is_resolved = is_word && program.symbol(definition).kind == SymbolKind::Indirect;
            self.live.resolved_words += usize::from(is_resolved);
            self.live.loaded_words +=
                usize::from(is_resolved || is_word && (is_remote || self.live.loading != Loading::Fixed));
            if !self.can_move(from, reloc, definition) {
                self.report(from, reference, "code that is not position-independent uses");
            }
        }
    }

    fn add_stub(&mut self, callee: Id) {
        if self.dynamic.is_some_and(|dynamic| dynamic.binds_lazily)
            && self.live.imports.index_of(callee).is_some()
        {
            return self.live.lazy.add(callee);
        }
        self.live.got.add(callee);
        self.live.stubs.add(callee);
    }

    /// Whether a use takes its symbol for a thread-local, and whether the definition in `section` is one.
    fn thread_local_sides(&self, reference: Id, reloc: &Reloc, section: Section) -> (bool, bool) {
        let symbol = self.program.symbol(reference);
        // Mach-O reaches a descriptor as it does any variable, and only the kind of the reference tells.
        let system = self.program.objects[reference.object as usize].target.system();
        if system == platform::System::Macos && !symbol.is_defined() {
            return (symbol.kind == SymbolKind::ThreadLocal, section == Section::TlsDescriptors);
        }
        (reloc.kind.is_thread_local(), section.is_thread_local())
    }

    /// Makes an import of a reference that nothing defines, if the loader will find it.
    fn import(&mut self, reference: Id, reloc: &Reloc) -> bool {
        let (symbol, definition) = (self.program.symbol(reference), self.program.definitions[reference]);
        let is_import = symbol.binding != Binding::Local
            && self
                .dynamic
                .is_some_and(|dynamic| (dynamic.imports)(symbol.name, symbol.binding == Binding::Weak));
        if is_import {
            self.live.imports.add(definition);
            self.live.required_imports.extend((symbol.binding == Binding::Global).then_some(definition));
            self.live.thread_local_imports.extend(reloc.kind.is_thread_local().then_some(definition));
        }
        is_import
    }

    /// Whether a field that goes through no table can be right wherever the image is loaded.
    fn can_move(&self, from: Id, reloc: &Reloc, definition: Id) -> bool {
        let is_inside = self.program.piece_of(definition).is_some();
        let is_number = || !is_inside && self.live.imports.index_of(definition).is_none();
        match reloc.kind {
            RelocKind::Loader(_) => true,
            _ if self.live.loading == Loading::Fixed && (is_inside || is_number()) => true,
            RelocKind::Abs64 => {
                let access = self.plan.access(self.program.piece(from).section);
                matches!(access, Access::Relocate | Access::Write) || is_number()
            }
            kind if kind.is_fixed() => is_number(),
            // The code would miss the copy that an executable may make of the variable.
            _ if self.live.preemptible.contains(&definition) => {
                self.program.symbol(definition).kind != SymbolKind::Variable
            }
            kind => is_inside || kind.is_thread_local() && is_number(),
        }
    }

    #[cold]
    fn report(&mut self, from: Id, symbol: Id, problem: &'static str) {
        let name = self.program.symbol(symbol).name;
        let uses = &self.program.objects[symbol.object as usize].uses;
        let first = uses.partition_point(|&(used, _)| used < symbol.index);
        match &uses[first..uses.partition_point(|&(used, _)| used <= symbol.index)] {
            [] => self.problems.add(problem, name, [self.program.file_of(from)]),
            uses => self.problems.add(problem, name, uses.iter().map(|&(_, file)| file)),
        }
    }
}
