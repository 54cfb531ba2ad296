//! Accesses to linear memory, and the frame. There is one thread, so atomic accesses are plain ones.

use ir::{Cond, Inst, Op, Rmw, SlotId, Type, Value, Width};
use wasm_encoder::{Instruction, ValType};

use super::{Lowerer, NO_PARTS, Parts, STACK_ALIGNMENT, part_count, value_type};
use crate::graph::{Action, Mobility, NodeId};
use crate::scalar;

/// An access adds its offset without wrapping, where the IR's base may have wrapped below zero. No object
/// lies below this address, so with an offset up to it the base has not.
const LOWEST_ADDRESS: i32 = 1024;
/// A longer run is left to `memory.copy` or `memory.fill`, which cost as much as a call.
const MAX_UNROLLED_BYTES: u32 = 96;
pub(super) const COPY: Instruction = Instruction::MemoryCopy { src_mem: 0, dst_mem: 0 };

/// The type and width of each access that covers `size` bytes, with its offset.
fn pieces(size: u32) -> impl Iterator<Item = (i32, Type, Width)> {
    let kinds =
        [(Type::I64, Width::Full), (Type::I32, Width::Full), (Type::I32, Width::U16), (Type::I32, Width::U8)];
    let mut done = 0;
    std::iter::from_fn(move || {
        let (ty, width) = kinds.into_iter().find(|&(ty, width)| done + width.bytes(ty) <= size)?;
        done += width.bytes(ty);
        Some(((done - width.bytes(ty)) as i32, ty, width))
    })
}

impl Lowerer<'_> {
    /// Makes room in the frame, and says where.
    pub(super) fn reserve(&mut self, size: u32, align: u32) -> i32 {
        let start = self.frame.size.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
        self.frame.size = start.saturating_add(size.max(1));
        self.frame.align = self.frame.align.max(align);
        start as i32
    }

    /// Makes sure that there is a frame, and that the stack pointer is set back from it.
    pub(super) fn claim_frame(&mut self) {
        self.frame.size = self.frame.size.max(1);
        self.frame.is_claimed = true;
    }

    pub(super) fn slot(&mut self, id: SlotId) -> i32 {
        let slot = self.func[id];
        let at = self.slots[id.index()].unwrap_or_else(|| self.reserve(slot.size, slot.align));
        *self.slots[id.index()].insert(at)
    }

    pub(super) fn frame_address(&mut self, at: i32) -> NodeId {
        self.repeatable(Action::Frame(at), Type::I32)
    }

    /// The operand and the offset of an access to `base + offset`.
    fn address(&mut self, base: NodeId, offset: i32) -> (NodeId, u32) {
        match self.graph[base].action {
            Action::Frame(at) if at.wrapping_add(offset) >= 0 => {
                (self.frame_address(0), at.wrapping_add(offset) as u32)
            }
            Action::Address(sym, addend) if offset != 0 => {
                (self.repeatable(Action::Address(sym, addend.wrapping_add(offset)), Type::I32), 0)
            }
            _ if (0..=LOWEST_ADDRESS).contains(&offset) => (base, offset as u32),
            _ => (self.binary_imm(Op::Add, Type::I32, base, offset as u64), 0),
        }
    }

    fn access(&mut self, ty: Type, width: Width, base: NodeId, offset: i32, mobility: Mobility) -> NodeId {
        let (base, offset) = self.address(base, offset);
        self.graph.add(Action::Plain(scalar::load(ty, width, offset)), value_type(ty), mobility, &[base])
    }

    pub(super) fn load(&mut self, ty: Type, width: Width, base: NodeId, offset: i32) -> NodeId {
        self.access(ty, width, base, offset, Mobility::Read)
    }

    pub(super) fn store(
        &mut self,
        ty: Type,
        width: Width,
        base: NodeId,
        offset: i32,
        node: NodeId,
    ) -> NodeId {
        let (base, offset) = self.address(base, offset);
        self.effect(Action::Plain(scalar::store(ty, width, offset)), Type::Void, &[base, node])
    }

    pub(super) fn load_parts(
        &mut self,
        ty: Type,
        width: Width,
        base: NodeId,
        offset: i32,
        mobility: Mobility,
    ) -> Parts {
        let (mut parts, word) = (NO_PARTS, if ty == Type::F128 { Type::I64 } else { ty });
        for (part, distance) in parts[..part_count(ty)].iter_mut().zip([0, 8]) {
            *part = self.access(word, width, base, offset.wrapping_add(distance), mobility);
        }
        parts
    }

    pub(super) fn load_value(&mut self, inst: Inst) -> Parts {
        let base = self.node(inst.args[0]);
        let mobility = if inst.has_effect() { Mobility::Effect } else { Mobility::Read };
        self.load_parts(inst.ty, inst.mem().width(), base, inst.offset() as i32, mobility)
    }

    pub(super) fn store_value(&mut self, width: Width, base: NodeId, offset: i32, value: Value) -> NodeId {
        let (ty, [low, high]) = (self.func.ty(value), self.parts(value));
        if ty != Type::F128 {
            return self.store(ty, width, base, offset, low);
        }
        self.store(Type::I64, width, base, offset, low);
        self.store(Type::I64, width, base, offset.wrapping_add(8), high)
    }

    pub(super) fn stack_pointer(&mut self) -> NodeId {
        self.claim_frame();
        self.graph.add(Action::GetStackPointer, Some(ValType::I32), Mobility::Read, &[])
    }

    /// Lowers `inst` if it is about memory, and not a plain load. Without a result it gives any node.
    pub(super) fn memory_operation(&mut self, inst: Inst) -> Option<NodeId> {
        let [a, b, _] = inst.args;
        Some(match inst.op {
            Op::Store | Op::AtomicStore => {
                let base = self.node(a);
                self.store_value(inst.mem().width(), base, inst.offset() as i32, b)
            }
            Op::AtomicLoad | Op::AtomicRmw | Op::AtomicCas => self.atomic(inst),
            Op::MemCopy | Op::MemZero => self.bulk(inst),
            Op::Fence | Op::Prefetch => NodeId::NONE,
            Op::TlsAddr => self.repeatable(Action::Address(inst.sym(), 0), Type::I32),
            Op::Alloca => {
                let (top, size) = (self.stack_pointer(), self.node(a));
                let room = self.binary(Op::Sub, Type::I32, top, size);
                let aligned =
                    self.binary_imm(Op::And, Type::I32, room, STACK_ALIGNMENT.wrapping_neg().into());
                self.effect(Action::SetStackPointer, Type::Void, &[aligned]);
                aligned
            }
            Op::StackSave => self.stack_pointer(),
            Op::StackRestore => {
                let top = self.node(a);
                self.effect(Action::SetStackPointer, Type::Void, &[top])
            }
            Op::VaStart => {
                let list = self.node(a);
                self.store(Type::I32, Width::Full, list, 0, self.variable_arguments)
            }
            Op::FrameAddress => {
                self.claim_frame();
                self.frame_address(0)
            }
            _ => return None,
        })
    }

    fn atomic(&mut self, inst: Inst) -> NodeId {
        let (ty, width, base) = (inst.ty, inst.mem().width(), self.node(inst.args[0]));
        let old = self.access(ty, width, base, 0, Mobility::Effect);
        if inst.op == Op::AtomicLoad {
            return old;
        }
        let mut operand = self.node(inst.args[1]);
        if inst.op == Op::AtomicCas {
            if width != Width::Full {
                operand = self.binary_imm(Op::And, ty, operand, (1 << (8 * width.bytes(ty))) - 1);
            }
            let is_expected = self.pure(scalar::comparison(Cond::Eq, ty), Type::I32, &[old, operand]);
            let new = self.node(inst.args[2]);
            operand = self.pure(Instruction::Select, ty, &[new, old, is_expected]);
        } else if inst.rmw() == Rmw::Add {
            operand = self.binary(Op::Add, ty, old, operand);
        }
        self.store(ty, width, base, 0, operand);
        old
    }

    fn bulk(&mut self, inst: Inst) -> NodeId {
        let (to, size) = (self.node(inst.args[0]), inst.byte_count());
        let from = (inst.op == Op::MemCopy).then(|| self.node(inst.args[1]));
        if size > MAX_UNROLLED_BYTES {
            let instruction = if from.is_some() { COPY } else { Instruction::MemoryFill(0) };
            let source = from.unwrap_or_else(|| self.constant(Type::I32, 0));
            let size = self.constant(Type::I32, size.into());
            return self.effect(Action::Plain(instruction), Type::Void, &[to, source, size]);
        }
        for (offset, ty, width) in pieces(size) {
            let word = match from {
                Some(from) => self.load(ty, width, from, offset),
                None => self.constant(ty, 0),
            };
            self.store(ty, width, to, offset, word);
        }
        NodeId::NONE
    }
}
