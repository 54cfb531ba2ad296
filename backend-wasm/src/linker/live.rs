//! Finds what the entry point reaches. A reference from dead code costs nothing, and is no error.

use std::collections::{BTreeMap, BTreeSet};

use link::{Binding, Error, quoted};

use super::resolve::Program;
use crate::object::{Meaning, Target};

pub struct Live {
    pub functions: Vec<bool>,
    pub segments: Vec<bool>,
    pub types: Vec<bool>,
    /// By symbol: the definitions and imports that are used, and those whose address is.
    pub symbols: Vec<bool>,
    pub addressed: Vec<bool>,
    pub uses_jumps: bool,
}

struct Walk<'p, 'a> {
    program: &'p Program<'a>,
    live: Live,
    work: Vec<Target>,
    /// Each fault and the name that it concerns, with the files that have it.
    problems: BTreeMap<(&'static str, &'a str), BTreeSet<&'p str>>,
}

pub fn mark(program: &Program<'_>) -> Result<Live, Error> {
    let whole = &program.whole;
    let live = Live {
        functions: vec![false; whole.functions.len()],
        segments: vec![false; whole.segments.len()],
        types: vec![false; whole.types.all.len()],
        symbols: vec![false; whole.symbols.len()],
        addressed: vec![false; whole.symbols.len()],
        uses_jumps: false,
    };
    let mut walk =
        Walk { program, live, work: vec![Target::Callee(program.entry)], problems: BTreeMap::new() };
    while let Some(target) = walk.work.pop() {
        walk.follow(target);
    }
    let mut sources: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    whole.uses.iter().for_each(|&(name, file)| _ = sources.entry(name).or_default().insert(file));
    let describe = |((problem, name), files): ((_, &str), BTreeSet<&str>)| {
        let files = Vec::from_iter(sources.get(name).unwrap_or(&files).iter().copied()).join(", ");
        format!("{problem} {}, referenced from {files}", quoted(name.as_bytes()))
    };
    let problems: Vec<_> = walk.problems.into_iter().map(describe).collect();
    if problems.is_empty() { Ok(walk.live) } else { Err(Error { problems }) }
}

impl Walk<'_, '_> {
    fn follow(&mut self, target: Target) {
        let program = self.program;
        match target {
            Target::Callee(symbol) => {
                let callee = program.callees[symbol as usize];
                if program.whole.type_of(callee).is_none() {
                    self.report("call of the variable", symbol);
                } else if program.is_missing(callee) {
                    self.report("undefined symbol", symbol);
                } else {
                    self.reach(callee);
                }
            }
            Target::Address(symbol, _) if program.is_missing(symbol) => {
                if program.whole.symbols[symbol as usize].binding != Binding::Weak {
                    self.report("undefined symbol", symbol);
                }
            }
            Target::Address(symbol, _) => {
                let definition = program.definitions[symbol as usize];
                self.live.addressed[definition as usize] = true;
                self.reach(definition);
            }
            Target::Type(ty) => self.live.types[ty as usize] = true,
            Target::JumpTag => {
                self.live.uses_jumps = true;
                self.live.types[program.jump_type as usize] = true;
            }
            Target::StackPointer | Target::Table => {}
        }
    }

    fn reach(&mut self, symbol: u32) {
        let (whole, live) = (&self.program.whole, &mut self.live);
        live.symbols[symbol as usize] = true;
        whole.type_of(symbol).into_iter().for_each(|ty| live.types[ty as usize] = true);
        let (is_live, holes) = match whole.symbols[symbol as usize].meaning {
            Meaning::Function(it) => (&mut live.functions[it as usize], &whole.functions[it as usize].holes),
            Meaning::Data { segment: it, .. } => {
                (&mut live.segments[it as usize], &whole.segments[it as usize].holes)
            }
            Meaning::MissingFunction { .. } | Meaning::MissingData => return,
        };
        if !std::mem::replace(is_live, true) {
            self.work.extend(holes.iter().map(|hole| hole.target));
        }
    }

    fn report(&mut self, problem: &'static str, symbol: u32) {
        let name = self.program.whole.symbols[symbol as usize].name;
        self.problems.entry((problem, name)).or_default().insert(self.program.file_of(symbol));
    }
}
