//! What splitting needs to know of each function: its size, what it names and calls, and how it may end.

use std::collections::{BTreeMap, BTreeSet};

use ir::{Block, Conv, Func, HeapBase, Op, Sym};

use crate::library::is_known_routine;
use crate::program::Program;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    Cold,
    Usual,
    /// By a profile.
    Hot,
}

/// All direct calls of one function of the module, by its place there.
pub struct Call {
    pub callee: usize,
    pub heat: Heat,
}

#[derive(Default)]
pub struct Outline {
    /// In instructions.
    pub size: u32,
    /// Each once.
    pub named: Vec<Sym>,
    pub calls: Vec<Call>,
    pub can_be_copied: bool,
    /// It lies in a section of the program's choice, whose order must stay.
    pub is_tied: bool,
    pub may_return: bool,
    /// An exception may leave it.
    pub may_throw: bool,
}

pub fn of_all(program: &Program) -> Vec<Outline> {
    let outline = |(func, pointers): (&Func, &crate::pointers::Pointers)| {
        let mut outline = scan(program, func, &pointers.blocks);
        outline.is_tied = program.sections.contains_key(&func.sym);
        outline.can_be_copied = !program.stays_apart(func);
        outline
    };
    let mut outlines: Vec<_> = program.module.funcs.iter().zip(&program.pointers).map(outline).collect();
    spread_throwing(&mut outlines);
    outlines
}

fn scan(program: &Program, func: &Func, blocks: &[Block]) -> Outline {
    let decls = &program.module.decls;
    let (mut outline, mut calls) = (Outline::default(), BTreeMap::new());
    let in_instance = decls[func.sig].conv == Conv::Instance;
    for (block, value) in blocks.iter().flat_map(|&block| func.body(block).iter().map(move |&it| (block, it)))
    {
        let inst = &func[value];
        outline.size += 1;
        outline.may_return |= matches!(inst.op, Op::Return | Op::TailCall | Op::Asm);
        if !inst.op.is_call() {
            continue;
        }
        let callee = func.callee(value).map(|sym| program.resolve(sym));
        if let Some(place) = callee.and_then(|sym| program.final_place(sym)) {
            let heat = program.heat(func, block, &program.module.funcs[place]);
            calls.entry(place).and_modify(|known| *known = heat.max(*known)).or_insert(heat);
        } else {
            let is_quiet = callee.is_some_and(|sym| is_known_routine(&decls[sym].name))
                || in_instance && decls[inst.sig()].conv == Conv::C;
            outline.may_throw |= !is_quiet;
        }
    }
    outline.calls = calls.into_iter().map(|(callee, heat)| Call { callee, heat }).collect();
    let mut named: BTreeSet<_> = func.named_symbols().map(|sym| program.resolve(sym)).collect();
    if let Some(HeapBase::Variable(base)) = decls.heap.filter(|_| in_instance) {
        named.insert(base);
    }
    Outline { named: named.into_iter().collect(), ..outline }
}

fn spread_throwing(outlines: &mut [Outline]) {
    let mut callers = vec![Vec::new(); outlines.len()];
    for (caller, outline) in outlines.iter().enumerate() {
        outline.calls.iter().for_each(|call| callers[call.callee].push(caller));
    }
    let mut work: Vec<_> = (0..outlines.len()).filter(|&func| outlines[func].may_throw).collect();
    while let Some(func) = work.pop() {
        let callers = callers[func].iter().copied();
        work.extend(callers.filter(|&caller| !std::mem::replace(&mut outlines[caller].may_throw, true)));
    }
}
