//! Lays out a stack frame.
//!
//! Downward from the frame pointer lie the saved registers, the spill area, the function's own
//! slots from small to large, and the arguments of its calls. What is used most is nearest, where
//! offsets are shortest. With a canary the slots come before the spill area, in the order that protects them.

use ir::{Func, SlotId, refill};

use crate::STACK_ALIGN;

/// The size of the caller's frame pointer and the return address, at which the frame pointer points.
pub const FRAME_RECORD_BYTES: i32 = 16;
/// The distance between the places that a probe of the stack touches.
pub const PAGE: u32 = 4096;
/// The most of a frame's end that may be untouched at a call. gcc's probes on AArch64 count on no more.
const MAX_UNTOUCHED: u32 = 1024;
/// More pages are touched by a loop.
const MAX_UNROLLED_PAGES: u32 = 3;
/// The largest frame, which keeps every offset well inside 32 bits.
const MAX_FRAME_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Frame {
    /// From the frame pointer down to the stack pointer.
    pub size: u32,
    /// The spill area's offset from the frame pointer.
    pub spill_area: i32,
    offsets: Vec<i32>,
    order: Vec<SlotId>,
}

/// The bytes that a frame needs beside the function's slots.
pub struct FrameNeeds {
    pub saved: u32,
    pub spills: u32,
    pub outgoing: u32,
}

impl Frame {
    /// `guarded` has the canary and the slots below it, if there is one.
    pub fn lay_out(
        &mut self,
        func: &Func,
        is_slot_used: &[bool],
        guarded: &[SlotId],
        needs: FrameNeeds,
    ) -> Result<(), String> {
        refill(&mut self.offsets, func.slots.len(), 0);
        let mut depth = place(func, guarded, needs.saved.into(), &mut self.offsets);
        depth = depth.next_multiple_of(8) + u64::from(needs.spills);
        self.spill_area = (depth as i32).wrapping_neg();
        self.order.clear();
        let is_left = |&slot: &usize| is_slot_used[slot] && self.offsets[slot] == 0;
        self.order.extend((0..func.slots.len()).filter(is_left).map(SlotId::new));
        self.order.sort_unstable_by_key(|&slot| (func[slot].size, slot));
        depth = place(func, &self.order, depth, &mut self.offsets);
        let outgoing = u64::from(needs.outgoing).next_multiple_of(STACK_ALIGN.into());
        depth = depth.next_multiple_of(STACK_ALIGN.into()) + outgoing;
        if depth > MAX_FRAME_BYTES {
            return Err(format!("its stack frame takes {depth} bytes, and the limit is {MAX_FRAME_BYTES}"));
        }
        self.size = depth as u32;
        Ok(())
    }

    /// A slot's offset from the frame pointer.
    #[inline]
    pub fn offset(&self, slot: SlotId) -> i32 {
        self.offsets[slot.index()]
    }
}

/// Puts `slots` one below the other from `depth` on, and gives the new depth.
fn place(func: &Func, slots: &[SlotId], mut depth: u64, offsets: &mut [i32]) -> u64 {
    for &slot in slots {
        depth = (depth + u64::from(func[slot].size)).next_multiple_of(func[slot].align.max(1).into());
        offsets[slot.index()] = (depth as i32).wrapping_neg();
    }
    depth
}

/// The steps by which the stack pointer goes down without passing over a guard page. Each whole page is touched.
#[derive(Clone, Copy)]
pub struct Descent {
    pub pages: u32,
    pub is_loop: bool,
    /// The bytes below those pages.
    pub rest: u32,
    pub touches_end: bool,
}

impl Descent {
    /// A frame that grows touches its end, from which `alloca` then counts its pages.
    #[inline]
    pub(crate) fn new(bytes: u32, grows: bool) -> Descent {
        let (pages, rest) = (bytes / PAGE, bytes % PAGE);
        let touches_end = rest > if grows { 0 } else { MAX_UNTOUCHED };
        Descent { pages, is_loop: pages > MAX_UNROLLED_PAGES, rest, touches_end }
    }
}
