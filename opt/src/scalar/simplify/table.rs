//! The table in which equal pure instructions find each other.
//!
//! An entry lapses when the sweep leaves the blocks that its value dominates. The table is a cache
//! of bounded size: when a few places in a row are in use, it forgets one of them.

use ir::{Func, Inst, Value, refill};

const MAX_ENTRIES: usize = 1 << 13;
const PROBES: usize = 4;

#[derive(Clone, Copy, Default)]
struct Entry {
    value: Value,
    scope: u32,
}

#[derive(Default)]
pub struct Table {
    entries: Vec<Entry>,
    mask: usize,
}

/// Spreads `key` over 32 bits, the same way on every host.
#[inline]
pub fn scatter(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize
}

impl Table {
    pub fn reset(&mut self, instructions: usize) {
        self.mask = (2 * instructions).next_power_of_two().min(MAX_ENTRIES) - 1;
        refill(&mut self.entries, self.mask + PROBES, Entry::default());
    }

    /// An equal value that is still in scope, or else the place for a new one.
    #[inline]
    pub fn find(&self, func: &Func, inst: &Inst, position: u32) -> Result<Value, usize> {
        let [a, b, c] = inst.args;
        // The sum is the same for either order of the operands.
        let operands =
            u64::from(a.0) + u64::from(b.0) + (u64::from(a.0 ^ b.0) << 20) + (u64::from(c.0) << 10);
        let first = scatter(operands << 8 ^ inst.op as u64 ^ u64::from(inst.aux) << 5) & self.mask;
        let swapped = Inst { args: if inst.op.is_commutative() { [b, a, c] } else { inst.args }, ..*inst };
        let mut vacancy = first;
        for at in (first..first + PROBES).rev() {
            let Entry { value, scope } = self.entries[at];
            if scope <= position {
                vacancy = at;
            } else if func[value] == *inst || func[value] == swapped {
                return Ok(value);
            }
        }
        Err(vacancy)
    }

    #[inline]
    pub fn fill(&mut self, vacancy: usize, value: Value, scope: u32) {
        self.entries[vacancy] = Entry { value, scope };
    }
}
