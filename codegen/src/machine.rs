//! A function after instruction selection, as the register allocator sees it.
//!
//! It keeps the IR's blocks, edges and values, and replaces each block's instructions by machine
//! instructions. Only their operands are known here: the back end keeps what they do in a vector
//! of its own, by the same index. The entry block's parameters are defined by instructions.
//!
//! A constant has no defining instruction. The allocator asks for it anew wherever it is used.

use ir::{Span, Value};

use crate::{Reg, RegSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Read before anything but temporaries is written.
    Use,
    /// Still read after results are written, so it shares no register with them or a clobber.
    LateUse,
    Def,
    /// Written while the uses are still needed. A temporary is one that nothing reads.
    EarlyDef,
}

/// In `Operand::next_use`: no use follows.
pub(crate) const DEAD: u32 = u32::MAX;
/// In `Operand::next_use`: the next use is past the end of the block.
pub(crate) const LIVE_OUT: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    pub role: Role,
    /// Before allocation the register that it must be in, if any. After, the one that it is in, or
    /// none for a use that reads the value's spill slot.
    pub reg: Reg,
    /// Whether a use may read the spill slot.
    pub may_be_memory: bool,
    /// Whether the instruction is cheapest when its result takes this use's register.
    pub tied: bool,
    /// The next instruction that reads the value.
    pub(crate) next_use: u32,
}

impl Operand {
    #[inline]
    pub fn new(role: Role, value: Value) -> Operand {
        Operand { value, role, reg: Reg::NONE, may_be_memory: false, tied: false, next_use: DEAD }
    }

    #[inline]
    pub fn is_use(&self) -> bool {
        matches!(self.role, Role::Use | Role::LateUse)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MachineInst {
    /// In `MachineFunc::operands`.
    pub operands: Span,
    /// Overwritten after the uses are read.
    pub clobbers: RegSet,
}

impl MachineInst {
    /// Whether it overwrites so much that values need preserved registers to outlive it.
    #[inline]
    pub(crate) fn clobbers_many(&self) -> bool {
        /// More than any one instruction overwrites, and fewer than a call does.
        const MANY: u32 = 9;
        !self.clobbers.is_empty() && self.clobbers.count() >= MANY
    }
}

#[derive(Default)]
pub struct MachineFunc {
    /// Block after block, in reverse postorder.
    pub insts: Vec<MachineInst>,
    pub operands: Vec<Operand>,
    /// Each block's span of `insts`. Its last instruction leaves it, and defines only temporaries.
    pub blocks: Vec<Span>,
    /// Each block's span of `operands`, within which its instructions may have any order.
    pub block_operands: Vec<Span>,
}

impl MachineFunc {
    #[inline]
    pub fn operands(&self, inst: usize) -> &[Operand] {
        &self.operands[self.insts[inst].operands.range()]
    }
}

/// Where a move reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Reg(Reg),
    /// The spill slot this many bytes into the spill area.
    Slot(u32),
    /// As a source only: the constant that is the move's value.
    Constant,
}

/// A copy of `value` that the allocator asks for.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Place,
    pub from: Place,
    pub value: Value,
}
