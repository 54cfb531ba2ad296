//! Share: gives one place to stack slots that are never in use together.
//!
//! Slots of one kind and about one size are intervals to colour, which one sweep does with the fewest places.
//! The lifetimes are gone afterward, so no pass that forwards or drops an access may follow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ir::{Editor, Func, Holds, Lifetime, Slot, SlotId, refill};

use crate::Level;
use crate::pipeline::{Context, Optimizer};

/// As in gcc, unoptimized code spares small variables, so that a stale pointer to one still finds it.
const MIN_UNOPTIMIZED_BYTES: u32 = 32;

#[derive(Default)]
pub struct Scratch {
    candidates: Vec<SlotId>,
    /// The places of the current class, by the moment at which each is free again.
    places: BinaryHeap<Reverse<(u32, SlotId)>>,
    /// The slot whose place each one takes.
    homes: Vec<SlotId>,
}

pub fn share(func: &mut Editor, context: &Context, optimizer: &mut Optimizer) -> bool {
    let least = if context.options.level == Level::O0 { MIN_UNOPTIMIZED_BYTES } else { 1 };
    !context.options.no_sharing && optimizer.share.share(func, least)
}

/// What slots must have in common to share a place. The sizes differ by less than half.
fn class(slot: &Slot) -> (u32, Holds, u32) {
    (slot.lifetime.layer, slot.holds, slot.size.ilog2())
}

impl Scratch {
    /// Leaves alone the slots of fewer than `least` bytes.
    pub fn share(&mut self, func: &mut Editor, least: u32) -> bool {
        let may_share = |slot: &Slot| slot.size >= least && slot.lifetime != Lifetime::WHOLE;
        self.candidates.clear();
        self.candidates.extend((0..func.slots.len()).map(SlotId::new).filter(|&slot| may_share(&func[slot])));
        // A `longjmp` goes back into a scope that has been left.
        if self.candidates.len() < 2 || func.attributes.calls_setjmp {
            return false;
        }
        self.candidates.sort_unstable_by_key(|&slot| (class(&func[slot]), func[slot].lifetime, slot));
        self.choose_homes(func);
        let mut changed = false;
        for &slot in &self.candidates {
            let (own, home) = (Slot { lifetime: Lifetime::WHOLE, ..func[slot] }, self.homes[slot.index()]);
            let (size, align) = (func[home].size.max(own.size), func[home].align.max(own.align));
            func.set_slot(slot, Slot::new(0, 1));
            func.set_slot(home, Slot { size, align, ..own });
            changed |= home != slot;
        }
        if changed {
            let home = |slot: SlotId| Some(self.homes[slot.index()]).filter(|&home| home != SlotId::NONE);
            func.move_slots(|slot| home(slot).unwrap_or(slot));
        }
        changed
    }

    fn choose_homes(&mut self, func: &Func) {
        refill(&mut self.homes, func.slots.len(), SlotId::NONE);
        for group in self.candidates.chunk_by(|&a, &b| class(&func[a]) == class(&func[b])) {
            self.places.clear();
            for &slot in group {
                let Lifetime { start, end, .. } = func[slot].lifetime;
                let is_free = self.places.peek().is_some_and(|&Reverse((free_from, _))| free_from <= start);
                let reused = if is_free { self.places.pop() } else { None };
                let home = reused.map_or(slot, |Reverse((_, home))| home);
                self.homes[slot.index()] = home;
                self.places.push(Reverse((end, home)));
            }
        }
    }
}
