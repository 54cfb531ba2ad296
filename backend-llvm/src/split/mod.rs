//! Splits a program into parts that LLVM can compile side by side.
//!
//! A function stays with its only caller, so that LLVM still sees all of its uses. A part also gets *copies* of the
//! small functions that it calls elsewhere, and of small constants, only to inline and fold. An internal symbol that
//! two parts name is *shared*. The split depends on the program alone, and most changes to a function leave the text
//! of every other part as it was. Time is linear, but for sorting.

mod copies;
mod groups;
mod obstacles;

use ir::{Linkage, Module, Sym};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::outline::Outline;

/// A larger variable lies with no function, so that a change to the code does not print it again.
const MAX_OWN_BYTES: usize = 64 << 10;

/// Each list has places in the module's own.
#[derive(Default)]
pub struct Part {
    pub funcs: Vec<usize>,
    pub data: Vec<usize>,
    pub aliases: Vec<usize>,
    pub copied_funcs: Vec<usize>,
    pub copied_data: Vec<usize>,
    /// It has what belongs to no function: constructors, destructors and `asm`.
    pub has_rest: bool,
    /// About how many instructions LLVM has to compile.
    pub size: u32,
}

pub struct Split {
    pub parts: Vec<Part>,
    pub shared: FxHashSet<Sym>,
}

impl Split {
    pub fn whole(module: &Module, outlines: &[Outline]) -> Split {
        let all = |count| (0..count).collect();
        let part = Part {
            funcs: all(module.funcs.len()),
            data: all(module.data.len()),
            aliases: all(module.aliases.len()),
            has_rest: true,
            size: outlines.iter().map(|outline| outline.size).sum(),
            ..Part::default()
        };
        Split { parts: vec![part], shared: FxHashSet::default() }
    }

    /// `meant` gives the definition behind an alias.
    pub fn new(
        module: &Module,
        outlines: &[Outline],
        meant: &dyn Fn(Sym) -> Sym,
        size: u32,
        copies: bool,
    ) -> Split {
        let groups = groups::of(module, outlines, size);
        if groups.len() <= 1 || obstacles::exist(module, meant) {
            return Split::whole(module, outlines);
        }
        let part = |funcs: Vec<usize>| Part { funcs, ..Part::default() };
        let mut parts: Vec<Part> = groups.into_iter().map(part).collect();
        parts.push(Part { has_rest: true, ..Part::default() });
        let owners = place_data(module, outlines, meant, &mut parts);
        for (number, part) in parts.iter_mut().enumerate() {
            if copies {
                copies::choose(module, outlines, part, size, &|sym| {
                    owners.get(&sym).filter(|it| it.part != number)
                });
            }
            part.size = part.funcs.iter().chain(&part.copied_funcs).map(|&func| outlines[func].size).sum();
        }
        let mut shared = FxHashSet::default();
        for (number, part) in parts.iter().enumerate() {
            let is_elsewhere = |sym: &Sym| owners.get(sym).is_some_and(|owner| owner.part != number);
            let used = uses(module, outlines, part).flat_map(|sym| [sym, meant(sym)]).filter(is_elsewhere);
            shared.extend(used.filter(|&sym| module.decls[sym].linkage == Linkage::Internal));
        }
        Split { parts, shared }
    }
}

fn uses<'a>(module: &'a Module, outlines: &'a [Outline], part: &'a Part) -> impl Iterator<Item = Sym> {
    let in_code = part.funcs.iter().chain(&part.copied_funcs).flat_map(|&func| &outlines[func].named);
    let in_data = part.data.iter().flat_map(|&data| &module.data[data].pointers).map(|pointer| pointer.sym);
    in_code.copied().chain(in_data).chain(part.has_rest.then(|| module.implicit_uses()).into_iter().flatten())
}

/// Where a symbol is defined.
#[derive(Clone, Copy)]
struct Owner {
    part: usize,
    /// Its place among the module's variables, if it is one.
    data: Option<usize>,
}

/// A variable goes to the part whose code and data alone name it, and else to the last. An alias follows its target.
fn place_data(
    module: &Module,
    outlines: &[Outline],
    meant: &dyn Fn(Sym) -> Sym,
    parts: &mut [Part],
) -> FxHashMap<Sym, Owner> {
    let (last, mut owners) = (parts.len() - 1, FxHashMap::default());
    // The order within a section of the program's choice must stay.
    let mut claims: Vec<_> = module.sections.iter().map(|&(sym, _)| (sym, last)).collect();
    let large = module.data.iter().filter(|data| data.bytes.len() > MAX_OWN_BYTES);
    claims.extend(large.map(|data| (data.sym, last)));
    for (part, &func) in
        parts.iter().enumerate().flat_map(|(nth, it)| it.funcs.iter().map(move |it| (nth, it)))
    {
        owners.insert(module.funcs[func].sym, Owner { part, data: None });
        claims.extend(outlines[func].named.iter().map(|&sym| (sym, part)));
    }
    let places: FxHashMap<_, _> = module.data.iter().enumerate().map(|(at, data)| (data.sym, at)).collect();
    let mut homes = vec![None; module.data.len()];
    while let Some((sym, claimant)) = claims.pop() {
        let Some(&at) = places.get(&meant(sym)) else { continue };
        let home = if homes[at].is_some_and(|known| known != claimant) { last } else { claimant };
        if homes[at].replace(home) != Some(home) {
            claims.extend(module.data[at].pointers.iter().map(|pointer| (pointer.sym, home)));
        }
    }
    for (at, (data, home)) in module.data.iter().zip(homes).enumerate() {
        let part = home.unwrap_or(last);
        parts[part].data.push(at);
        owners.insert(data.sym, Owner { part, data: Some(at) });
    }
    for (at, &(alias, _)) in module.aliases.iter().enumerate() {
        let part = owners.get(&meant(alias)).map_or(last, |owner| owner.part);
        parts[part].aliases.push(at);
        owners.insert(alias, Owner { part, data: None });
    }
    owners
}
