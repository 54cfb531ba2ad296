//! What instruction selection needs to know before it walks a function backward: how often each
//! value is used, and where a load may move without passing an effect.

use ir::{Block, Cfg, Editor, Func, Inst, Kind, Op, SlotId, Type, Value, refill};

/// The alignment of a frame on every target.
pub const STACK_ALIGN: u32 = 16;

#[derive(Default)]
pub struct Usage {
    /// By value, as are `epochs`.
    uses: Vec<u32>,
    /// An epoch begins at each block and after each effect.
    epochs: Vec<u32>,
    /// By block.
    pub makes_call: Vec<bool>,
    first_epochs: Vec<u32>,
    /// By slot.
    pub is_slot_used: Vec<bool>,
    pub grows_frame: bool,
    pub reads_varargs: bool,
    pub reads_frame_address: bool,
}

impl Usage {
    /// Also rewrites slots that need more alignment than the frame has.
    pub fn compute(&mut self, func: &mut Func, cfg: &Cfg, pointer: Type) {
        if func.slots.iter().any(|slot| slot.align > STACK_ALIGN) {
            align_slots_by_hand(func.edit(), pointer);
        }
        refill(&mut self.uses, func.insts.len(), 0);
        refill(&mut self.epochs, func.insts.len(), 0);
        refill(&mut self.makes_call, func.blocks.len(), false);
        refill(&mut self.first_epochs, func.blocks.len(), 0);
        (self.grows_frame, self.reads_varargs, self.reads_frame_address) = (false, false, false);
        let mut epoch = 0;
        for &block in &cfg.order {
            epoch = self.count_block(func, block, epoch + 1);
        }
        refill(&mut self.is_slot_used, func.slots.len(), false);
        if !func.slots.is_empty() {
            for (inst, &uses) in func.insts.iter().zip(&self.uses) {
                if inst.op == Op::SlotAddr && uses > 0 {
                    self.is_slot_used[inst.slot().index()] = true;
                }
            }
        }
    }

    fn count_block(&mut self, func: &Func, block: Block, mut epoch: u32) -> u32 {
        self.first_epochs[block.index()] = epoch;
        let (uses, epochs) = (&mut self.uses[..], &mut self.epochs[..]);
        // A bit for each operation that the block has.
        let mut ops = 0_u128;
        for &value in func.body(block) {
            func.count_operands(value, 1, uses);
            epochs[value.index()] = epoch;
            let inst = &func[value];
            ops |= 1 << inst.op as u8;
            // Two heap loads raise the same trap, so they may change places.
            let is_volatile_load = (inst.op == Op::Load) & inst.mem().is_volatile();
            epoch += u32::from((inst.op.kind() == Kind::Effect) | is_volatile_load);
        }
        const { assert!(Op::ALL.len() <= u128::BITS as usize) };
        let has = |op: Op| ops >> op as u8 & 1 != 0;
        self.makes_call[block.index()] = has(Op::Call);
        self.grows_frame |= has(Op::Alloca) | has(Op::StackRestore);
        self.reads_varargs |= has(Op::VaStart);
        self.reads_frame_address |= has(Op::FrameAddress);
        for edge in func.out_edges(block) {
            for arg in func.args(edge) {
                uses[arg.index()] += 1;
            }
        }
        epoch
    }

    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value.index()]
    }

    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses(value) == 1
    }

    /// Whether `value`, which something in `block` uses, is computed there too.
    #[inline]
    pub fn is_local(&self, value: Value, block: Block) -> bool {
        self.epochs[value.index()] >= self.first_epochs[block.index()]
    }

    /// Whether `earlier` may be put off until `later`.
    #[inline]
    pub fn may_sink(&self, earlier: Value, later: Value) -> bool {
        self.epochs[earlier.index()] == self.epochs[later.index()]
    }
}

/// Pads each such slot, and computes its addresses in the entry block by rounding up.
fn align_slots_by_hand(func: &mut Editor, pointer: Type) {
    let mut computed = Vec::new();
    for value in (0..func.insts.len()).map(Value::new) {
        let inst = func[value];
        if inst.op != Op::SlotAddr || func[inst.slot()].align <= STACK_ALIGN {
            continue;
        }
        let align = func[inst.slot()].align;
        let past = func.add(inst.with_addend(align as i32 - 1));
        let mask = func.constant(pointer, u64::from(align).wrapping_neg());
        let base = func.add(Inst::binary(Op::And, pointer, past, mask));
        let offset = func.constant(pointer, i64::from(inst.addend()) as u64);
        func.set(value, Inst::binary(Op::Add, pointer, base, offset));
        computed.extend([base, value]);
    }
    func.insert(Block::ENTRY, 0, &computed);
    for slot in (0..func.slots.len()).map(SlotId::new) {
        if func[slot].align > STACK_ALIGN {
            let size = func[slot].size.saturating_add(func[slot].align);
            func.set_slot(slot, ir::Slot { size, align: STACK_ALIGN, ..func[slot] });
        }
    }
}
