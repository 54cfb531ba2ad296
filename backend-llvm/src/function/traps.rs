//! Finds the accesses to linear memory that LLVM may treat as plain ones.
//!
//! LLVM does not know that an access may trap, so it would drop, narrow or delay one that does. A volatile access stays
//! as it is. In a command, which a trap ends, it is enough that *some* access traps before the next call. So of those
//! through one address only the one that reaches furthest is volatile, and none that an earlier one has shown to be in
//! bounds, since a memory never shrinks. Time is linear.

use ir::{Block, Cfg, Decls, Func, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many earlier accesses through an address are asked whether they cover a later one.
const MAX_WITNESSES: usize = 4;

#[derive(Default)]
struct Search {
    trapping: FxHashSet<Value>,
    /// By address: the access that reaches furthest, and how far, since the last effect that a trap must not cross.
    furthest: FxHashMap<Value, (Value, i64)>,
    /// By address: each block that has reached further through it, and how far.
    witnesses: FxHashMap<Value, Vec<(Block, i64)>>,
}

/// Those that must be volatile.
pub fn trapping(decls: &Decls, func: &Func) -> FxHashSet<Value> {
    let (mut cfg, mut search) = (Cfg::default(), Search::default());
    cfg.compute(func);
    cfg.compute_dominators();
    for &block in &cfg.order {
        for &value in func.body(block) {
            let inst = &func[value];
            match func.access(inst) {
                Some(access) if access.mem.is_heap() => {
                    let end = access.offset + i64::from(access.bytes());
                    let is_in_first_pages = func
                        .as_const(access.address)
                        .is_some_and(|it| it as u32 as u64 + end as u64 <= decls.least_heap_size);
                    if !is_in_first_pages && !search.is_witnessed(&cfg, block, access.address, end) {
                        search.add(value, access.address, end);
                    }
                }
                Some(_) => {}
                None if inst.has_effect() => search.settle(block),
                None => {}
            }
        }
    }
    search.trapping
}

impl Search {
    fn is_witnessed(&self, cfg: &Cfg, block: Block, address: Value, end: i64) -> bool {
        let mut latest = self.witnesses.get(&address).into_iter().flatten().rev().take(MAX_WITNESSES);
        latest.any(|&(earlier, reached)| reached >= end && cfg.dominates(earlier, block))
    }

    fn add(&mut self, access: Value, address: Value, end: i64) {
        let furthest = self.furthest.entry(address).or_insert((access, end));
        if end > furthest.1 {
            *furthest = (access, end);
        }
    }

    fn settle(&mut self, block: Block) {
        for (address, (access, end)) in std::mem::take(&mut self.furthest) {
            self.trapping.insert(access);
            self.witnesses.entry(address).or_default().push((block, end));
        }
    }
}
