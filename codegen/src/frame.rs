//! Lays out a stack frame.
//!
//! Downward from the frame pointer lie the saved registers, the spill area, the function's own
//! slots from small to large, and the arguments of its calls. What is used most is nearest, where
//! offsets are shortest.

use ir::{Func, SlotId, refill};

use crate::STACK_ALIGN;

/// The size of the caller's frame pointer and the return address, at which the frame pointer points.
pub const FRAME_RECORD_BYTES: i32 = 16;
/// The distance between the places that a probe of the stack touches.
pub const PAGE: u32 = 4096;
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
    pub fn lay_out(&mut self, func: &Func, is_slot_used: &[bool], needs: FrameNeeds) -> Result<(), String> {
        let mut depth = u64::from(needs.saved) + u64::from(needs.spills);
        self.spill_area = -(depth as i32);
        refill(&mut self.offsets, func.slots.len(), 0);
        self.order.clear();
        self.order.extend((0..func.slots.len()).filter(|&slot| is_slot_used[slot]).map(SlotId::new));
        self.order.sort_unstable_by_key(|&slot| (func[slot].size, slot));
        for &slot in &self.order {
            depth = (depth + u64::from(func[slot].size)).next_multiple_of(func[slot].align.max(1).into());
            self.offsets[slot.index()] = (depth as i32).wrapping_neg();
        }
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
