//! Finds the value that a place in memory is known to hold.
//!
//! Every access leaves an event that points at the one before it, and a merge of blocks leaves one
//! that leads to the last event of each predecessor. A search walks back from the present until it
//! meets the place or something that may have written it. Where the paths of a merge hold different
//! values, it gives the block a parameter. The heads of loops end a search, as do a budget and a call that may write the place,
//! and a place that nothing has touched yet is not searched for at all.

use ir::{Block, Func, Region, Type, Value, refill};

use super::Sweep;
use super::table::scatter;
use crate::analysis::alias::Place;
use crate::analysis::origin::Object;

/// How many events one search may look at. It also bounds the search's recursion.
const MAX_STEPS: u32 = 64;
const MAX_MERGED_PATHS: usize = 8;
/// How many events back an overwritten store is looked for.
const MAX_OVERWRITE_DISTANCE: usize = 8;
/// Places are filed by chunks of this many bytes, and by no more than the first few.
const CHUNK: u32 = 8;
const MAX_CHUNKS: u32 = 16;
/// As an event: nothing is known before this.
const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Happening {
    /// The low bytes of `content` were loaded from the place, or were put there by `store`.
    Access {
        place: Place,
        address: Value,
        content: Value,
        store: Option<Value>,
    },
    Zeroed(Place),
    Written(Place),
    /// A call may have read it.
    Read(Place),
    /// A call may have read or written anything that it can reach.
    Unknown,
    /// Remembers its answer to the latest search.
    Merge {
        block: Block,
        search: u32,
        found: Value,
    },
}

struct Event {
    happening: Happening,
    before: u32,
}

#[derive(Default)]
pub struct History {
    events: Vec<Event>,
    latest: u32,
    /// The last event of each block.
    exits: Vec<u32>,
    /// The first event that touched each chunk, by its hash.
    firsts: Vec<u32>,
    /// Stores before this event may have been seen by something that left no event.
    observed: u32,
    /// The events from this one on follow the latest call of the block.
    after_calls: u32,
    searches: u32,
}

impl History {
    pub fn reset(&mut self, func: &Func, instructions: usize) {
        self.events.clear();
        refill(&mut self.exits, func.blocks.len(), UNKNOWN);
        refill(&mut self.firsts, instructions.next_power_of_two(), UNKNOWN);
        self.searches = 0;
    }

    #[inline]
    fn first(&mut self, place: &Place, chunk: u32) -> &mut u32 {
        let object = match place.object {
            Object::Unknown | Object::Through(_) => 0,
            Object::Slot(slot) => !slot.0,
            Object::Symbol(sym) => sym.0,
        };
        let key = u64::from(place.base.0 ^ object) << 16 ^ u64::from(place.offset / CHUNK + chunk);
        let at = scatter(key) & (self.firsts.len() - 1);
        &mut self.firsts[at]
    }

    #[inline]
    pub fn record(&mut self, happening: Happening) {
        let number = self.events.len() as u32;
        if let Happening::Access { place, .. } | Happening::Zeroed(place) = &happening {
            for chunk in 0..place.size.div_ceil(CHUNK).min(MAX_CHUNKS) {
                let first = self.first(place, chunk);
                *first = number.min(*first);
            }
        }
        self.events.push(Event { happening, before: std::mem::replace(&mut self.latest, number) });
    }

    /// Anything may have been read, or the program may have stopped.
    #[inline]
    pub fn observe(&mut self) {
        self.observed = self.events.len() as u32;
    }

    #[inline]
    pub fn note_call(&mut self) {
        self.after_calls = self.events.len() as u32;
    }

    /// Whether this block has made `load`, and has done nothing to memory since but read it.
    pub fn only_reads_since(&self, load: Value) -> bool {
        let recent = self.events[self.after_calls as usize..].iter().rev().take(MAX_STEPS as usize);
        let mut loads = recent.map_while(|event| match event.happening {
            Happening::Access { content, store: None, .. } => Some(content),
            _ => None,
        });
        loads.any(|content| content == load)
    }

    /// Anything may have been written.
    pub fn forget(&mut self) {
        self.latest = UNKNOWN;
    }
}

struct Search {
    place: Place,
    /// The load's address. In the heap only the same one proves that the load will not trap.
    address: Value,
    ty: Type,
    oldest: u32,
    steps: u32,
}

impl Sweep<'_> {
    pub(super) fn enter_history(&mut self, block: Block) {
        let preds = self.cfg.preds(block).iter().filter(|pred| self.may_take(pred, block));
        // A block that is yet to be visited has an unknown exit.
        let mut exits = preds.map(|pred| self.scratch.history.exits[pred.block.index()]);
        let first = exits.next().unwrap_or(UNKNOWN);
        let (mut count, mut differ, mut unknown) = (1, false, first == UNKNOWN);
        for exit in exits {
            (count, differ, unknown) = (count + 1, differ || exit != first, unknown || exit == UNKNOWN);
        }
        let history = &mut self.scratch.history;
        history.latest = first;
        if unknown || differ && count > MAX_MERGED_PATHS {
            history.forget();
        } else if differ {
            history.record(Happening::Merge { block, search: 0, found: Value::NONE });
        }
        history.observe();
        history.note_call();
    }

    pub(super) fn leave_history(&mut self, block: Block) {
        self.scratch.history.exits[block.index()] = self.scratch.history.latest;
    }

    /// A value that holds the bytes of `place`, and how many bytes up in it they start.
    #[inline]
    pub(super) fn recall(&mut self, place: Place, address: Value, ty: Type) -> Option<(Value, u32)> {
        let history = &mut self.scratch.history;
        let (oldest, latest) = (*history.first(&place, 0), history.latest);
        history.searches += 1;
        let before = self.func.version();
        let found = self.search(&mut Search { place, address, ty, oldest, steps: MAX_STEPS }, latest);
        // So that the next load does not ask for another parameter.
        if let Some((content, 0)) = found.filter(|_| self.func.version() != before) {
            self.scratch.history.record(Happening::Access { place, address, content, store: None });
        }
        found
    }

    fn search(&mut self, search: &mut Search, mut at: u32) -> Option<(Value, u32)> {
        while at != UNKNOWN && at >= search.oldest {
            search.steps = search.steps.checked_sub(1)?;
            let Event { happening, before } = &self.scratch.history.events[at as usize];
            let written = match happening {
                Happening::Access { place, address, content, store } => {
                    if let Some(position) = place.position_of(&search.place)
                        && (place.region == Region::HEAP) == (search.place.region == Region::HEAP)
                        && (place.region != Region::HEAP || *address == search.address)
                        && (place.size <= 8 || self.func.ty(*content) == search.ty)
                    {
                        return Some((*content, position));
                    }
                    store.and(Some(place))
                }
                Happening::Zeroed(place) if place.position_of(&search.place).is_some() => {
                    return Some((self.constant(search.ty, 0), 0));
                }
                Happening::Zeroed(place) | Happening::Written(place) => Some(place),
                Happening::Read(_) => None,
                Happening::Unknown if self.aliasing.is_private(&search.place) => None,
                Happening::Unknown => break,
                &Happening::Merge { block, search: number, found } => {
                    let is_answered = number == self.scratch.history.searches;
                    return Some((
                        if is_answered { found } else { self.search_merge(search, at, block)? },
                        0,
                    ));
                }
            };
            if written.is_some_and(|place| self.aliasing.may_overlap(place, &search.place)) {
                break;
            }
            at = *before;
        }
        None
    }

    fn search_merge(&mut self, search: &mut Search, at: u32, block: Block) -> Option<Value> {
        let mut inputs = [(ir::EdgeId::NONE, Value::NONE); MAX_MERGED_PATHS];
        let mut count = 0;
        for pred in self.cfg.preds(block) {
            if self.may_take(pred, block) {
                let (value, 0) = self.search(search, self.scratch.history.exits[pred.block.index()])? else {
                    return None;
                };
                inputs[count] = (pred.edge, value);
                count += 1;
            }
        }
        let (inputs, mut found) = (&inputs[..count], inputs[0].1);
        if inputs.iter().any(|input| input.1 != found) {
            let ty = self.func.ty(found);
            // What a wasm producer left in the heap, it did not think worth a register.
            if search.place.region == Region::HEAP || inputs.iter().any(|input| self.func.ty(input.1) != ty) {
                return None;
            }
            found = self.func.push_param(block, ty);
            inputs.iter().for_each(|&(edge, value)| self.func.push_arg(edge, value));
            if ty.is_int() {
                self.set_ones(found, inputs.iter().fold(0, |ones, input| ones | self.ones(input.1)));
            }
        }
        let history = &mut self.scratch.history;
        history.events[at as usize].happening = Happening::Merge { block, search: history.searches, found };
        Some(found)
    }

    /// Drops an earlier store of this block that nothing has seen and that `target` covers.
    pub(super) fn drop_overwritten_store(&mut self, target: &Place) {
        let history = &mut self.scratch.history;
        let mut at = history.latest;
        for _ in 0..MAX_OVERWRITE_DISTANCE {
            if at == UNKNOWN || at < history.observed {
                return;
            }
            let event = &mut history.events[at as usize];
            match event.happening {
                Happening::Access { place, store: None, .. } | Happening::Read(place)
                    if self.aliasing.may_overlap(&place, target) =>
                {
                    return;
                }
                Happening::Access { place, store: Some(store), .. }
                    if target.position_of(&place).is_some() =>
                {
                    event.happening = Happening::Written(place);
                    return self.func.unlist(store);
                }
                _ => {}
            }
            at = event.before;
        }
    }
}
