//! Selects loads, stores, block copies, atomics and changes to the stack.

use codegen::{MAX_UNROLLED_BYTES, RegSet, Role, Select, SelectCalls};
use ir::{Op, Rmw, Type, Value, Width};

use super::Selector;
use super::integer::alu_of;
use crate::abi::{CALL_CLOBBERS, RAX, RCX, RDI, RSI};
use crate::encode::{Opcode, Size};
use crate::inst::{
    Amode, CMPXCHG, Inst, MOV_LOAD, MOVSX8, MOVSX16, MOVSX32, MOVZX8, MOVZX16, Src, XADD, XCHG, load_opcode,
    size_of, store_opcode,
};

impl Selector<'_> {
    pub(super) fn memory(&mut self, inst: ir::Inst) {
        let [a, b, c] = inst.args;
        match inst.op {
            Op::Load | Op::AtomicLoad => return self.load(inst),
            Op::Store => return self.store(inst),
            Op::MemCopy => return self.copy(|this, role| this.address(role, a, 0), b, c.0),
            Op::MemZero => return self.clear(a, c.0),
            Op::AtomicStore => return self.exchange(XCHG, inst),
            Op::AtomicRmw => return self.exchange(if inst.rmw() == Rmw::Add { XADD } else { XCHG }, inst),
            Op::AtomicCas => return self.compare_and_exchange(inst),
            Op::TlsAddr if self.options.calls_for(&inst, self.decls.target) => {
                self.define_in(self.root, RAX);
                self.need_frame_record();
                return self.finish_clobbering(Inst::TlsCall(inst.sym()), CALL_CLOBBERS);
            }
            _ if inst.ty != Type::Void => _ = self.define(self.root),
            _ => {}
        }
        let selected = match inst.op {
            Op::Fence => Inst::Fence,
            Op::Prefetch => Inst::Prefetch(self.address(Role::Use, a, 0)),
            Op::TlsAddr => Inst::TlsAddr(inst.sym()),
            Op::StackSave => Inst::StackSave,
            Op::FrameAddress => Inst::FrameAddress,
            _ => {
                self.read(Role::Use, a);
                if inst.op == Op::Alloca { Inst::Alloca } else { Inst::StackRestore }
            }
        };
        self.finish(selected);
    }

    fn load(&mut self, inst: ir::Inst) {
        let size = size_of(inst.ty);
        let (opcode, size) = match inst.mem().width() {
            Width::Full => (load_opcode(inst.ty), size),
            Width::U8 => (MOVZX8, Size::Long),
            Width::U16 => (MOVZX16, Size::Long),
            Width::S8 => (MOVSX8, size),
            Width::S16 => (MOVSX16, size),
            Width::S32 if size == Size::Quad => (MOVSX32, size),
            Width::U32 | Width::S32 => (MOV_LOAD, Size::Long),
        };
        self.define(self.root);
        let src = Src::Mem(self.access(Role::Use, &inst));
        self.finish(Inst::Plain { opcode, size, src });
    }

    fn store(&mut self, inst: ir::Inst) {
        let value = inst.args[1];
        let bytes = inst.mem().width().bytes(self.func.ty(value));
        if let Some(lane) = self.stored_lane(value, bytes).filter(|_| !self.has_only_sse2()) {
            return self.store_lane(&inst, lane);
        }
        if let Some(half) = self.spent(value, Op::Half).filter(|half| half.lane() == 1) {
            return self.store_upper_half(&inst, half.args[0]);
        }
        if let Some((op, load, right)) = self.as_update(&inst, bytes) {
            self.fold(load);
            let (to, right) = (self.access(Role::Use, &inst), self.reg_or_immediate(right));
            return self.finish(Inst::AluInPlace { op, size: Size::of_bytes(bytes), to, right });
        }
        let to = self.access(Role::Use, &inst);
        self.store_to(to, value, bytes);
    }

    /// Finishes a store of the low `bytes` of `value`.
    pub(super) fn store_to(&mut self, to: Amode, value: Value, bytes: u32) {
        let stored = self.func[value];
        let constant = self
            .func
            .as_const(value)
            .map(|bits| if bytes < 8 { i64::from(bits as i32) } else { bits as i64 });
        let imm = constant.and_then(|bits| i32::try_from(bits).ok());
        let size = if stored.ty.is_int() || imm.is_some() { Size::of_bytes(bytes) } else { Size::Long };
        let src = imm.map_or_else(|| Src::Arg(self.reg(Role::Use, value)), Src::Imm);
        self.finish(Inst::Store { opcode: store_opcode(stored.ty, size), size, to, src });
    }

    /// The operation, its load and its other operand, if `store` writes back what it combined.
    fn as_update(&self, store: &ir::Inst, bytes: u32) -> Option<(crate::inst::Alu, Value, Value)> {
        let combined = self.func[store.args[1]];
        let op = alu_of(combined.op).filter(|_| self.usage.has_one_use(store.args[1]))?;
        let reads_same_place = |value: Value| {
            let load = &self.func[value];
            self.is_foldable_load(value)
                && (load.args[0], load.args[2]) == (store.args[0], store.args[2])
                && load.mem().width().bytes(load.ty) == bytes
        };
        let [a, b, _] = combined.args;
        if reads_same_place(a) {
            Some((op, a, b))
        } else {
            (combined.op.is_commutative() && reads_same_place(b)).then_some((op, b, a))
        }
    }

    /// Copies `bytes` from the address `from` to the address that `to` selects.
    pub(super) fn copy(&mut self, to: impl FnOnce(&mut Self, Role) -> Amode, from: Value, bytes: u32) {
        if bytes < 16 {
            self.scratch();
        }
        let is_long = bytes > MAX_UNROLLED_BYTES;
        let role = if is_long { Role::LateUse } else { Role::Use };
        let inst = Inst::Copy { to: to(self, role), from: self.address(role, from, 0), bytes };
        self.finish_clobbering(inst, if is_long { RegSet::of(&[RDI, RSI, RCX]) } else { RegSet::EMPTY });
    }

    fn clear(&mut self, to: Value, bytes: u32) {
        let clobbers = if bytes > MAX_UNROLLED_BYTES { RegSet::of(&[RDI, RAX, RCX]) } else { RegSet::EMPTY };
        let to = self.address(Role::Use, to, 0);
        self.finish_clobbering(Inst::Clear { to, bytes }, clobbers);
    }

    fn atomic_size(&self, inst: &ir::Inst) -> Size {
        Size::of_bytes(inst.mem().width().bytes(self.func.ty(inst.args[1])))
    }

    fn exchange(&mut self, opcode: Opcode, inst: ir::Inst) {
        let old = if inst.ty == Type::Void { self.temporary(Type::I64) } else { self.root };
        self.define(old);
        self.tied(inst.args[1]);
        let to = self.access(Role::LateUse, &inst);
        self.finish(Inst::Atomic { opcode, size: self.atomic_size(&inst), to, value: 0 });
    }

    fn compare_and_exchange(&mut self, inst: ir::Inst) {
        self.define_in(self.root, RAX);
        self.read_in(inst.args[1], RAX);
        let value = self.reg(Role::Use, inst.args[2]);
        let to = self.access(Role::Use, &inst);
        self.finish(Inst::Atomic { opcode: CMPXCHG, size: self.atomic_size(&inst), to, value });
    }
}
