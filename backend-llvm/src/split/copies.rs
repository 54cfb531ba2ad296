//! Chooses what a part may inline and fold of the others.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use ir::{Inlining, Module, Sym};

use super::{Owner, Part};
use crate::outline::{Heat, Outline};

/// The instructions of the largest callee that LLVM is likely to inline. Each step further from the part's own code
/// takes a quarter off, down to the least.
const USUAL_CALLEE: u32 = 100;
const HOT_CALLEE: u32 = 600;
const LEAST_CALLEE: u32 = 16;
const MAX_CONSTANT_BYTES: u64 = 1024;

/// `room` is for so many instructions. `elsewhere` gives the owner of what another part defines.
pub fn choose<'a>(
    module: &Module,
    outlines: &[Outline],
    part: &mut Part,
    mut room: u32,
    elsewhere: &dyn Fn(Sym) -> Option<&'a Owner>,
) {
    // The nearest callees go first, and among them the smallest, in case the room runs out.
    let calls_of = |func: usize, depth: u32| {
        outlines[func]
            .calls
            .iter()
            .map(move |it| Reverse((depth, outlines[it.callee].size, it.callee, it.heat)))
    };
    let mut calls: BinaryHeap<_> = part.funcs.iter().flat_map(|&func| calls_of(func, 0)).collect();
    let mut copied = BTreeSet::new();
    while let Some(Reverse((depth, size, callee, heat))) = calls.pop() {
        let func = &module.funcs[callee];
        let is_wanted = func.attributes.inlining == Inlining::Always || size <= limit(heat, depth).min(room);
        if is_wanted
            && outlines[callee].can_be_copied
            && elsewhere(func.sym).is_some()
            && copied.insert(callee)
        {
            room = room.saturating_sub(size);
            calls.extend(calls_of(callee, depth + 1));
        }
    }
    part.copied_funcs = copied.into_iter().collect();

    let named = part.funcs.iter().chain(&part.copied_funcs).flat_map(|&func| &outlines[func].named);
    let is_foldable = |&at: &usize| {
        let data = &module.data[at];
        let is_constant = !data.writable && module.decls[data.sym].linkage.is_final();
        is_constant && data.pointers.is_empty() && data.size <= MAX_CONSTANT_BYTES
    };
    let constants: BTreeSet<_> = named.filter_map(|&sym| elsewhere(sym)?.data).filter(is_foldable).collect();
    part.copied_data = constants.into_iter().collect();
}

fn limit(heat: Heat, depth: u32) -> u32 {
    let first = match heat {
        Heat::Cold => LEAST_CALLEE,
        Heat::Usual => USUAL_CALLEE,
        Heat::Hot => HOT_CALLEE,
    };
    (0..depth.min(u32::BITS)).fold(first, |limit, _| limit * 3 / 4).max(LEAST_CALLEE)
}
