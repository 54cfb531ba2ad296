//! Finds what the entry point reaches. A reference from dead code costs nothing, and is no error.

use rustc_hash::FxHashMap;
use symbols::{BadReferences, Binding, Error, Linkable, UNDEFINED};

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
    /// Each problem with the symbol that has it.
    problems: Vec<(&'static str, u32)>,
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
    let mut walk = Walk { program, live, work: vec![Target::Callee(program.entry)], problems: Vec::new() };
    while let Some(target) = walk.work.pop() {
        walk.follow(target);
    }
    report(program, walk.problems).map(|()| walk.live)
}

fn report(program: &Program<'_>, mut problems: Vec<(&'static str, u32)>) -> Result<(), Error> {
    let mut sources: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    program.whole.uses.iter().for_each(|&(name, file)| sources.entry(name).or_default().push(file));
    problems.sort_unstable();
    problems.dedup();
    let mut bad = BadReferences::default();
    for (problem, symbol) in problems {
        let (name, own) = (program.whole.symbols[symbol as usize].name, [program.file_of(symbol)]);
        bad.add(problem, name.as_bytes(), sources.get(name).map_or(&own[..], Vec::as_slice).iter().copied());
    }
    bad.check()
}

impl Walk<'_, '_> {
    fn follow(&mut self, target: Target) {
        let program = self.program;
        match target {
            Target::Callee(symbol) => {
                let callee = program.callees[symbol as usize];
                if program.whole.type_of(callee).is_none() {
                    self.problems.push(("call of the variable", symbol));
                } else if program.is_missing(callee) {
                    self.problems.push((UNDEFINED, symbol));
                } else {
                    self.reach(callee);
                }
            }
            Target::Address(symbol, _) if program.is_missing(symbol) => {
                if program.whole.symbols[symbol as usize].binding != Binding::Weak {
                    self.problems.push((UNDEFINED, symbol));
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
}
