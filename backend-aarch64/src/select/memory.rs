//! Selects loads, stores, block copies, atomics and changes to the stack, and folds their addresses.

use codegen::{MAX_UNROLLED_BYTES, Operand, Reg, Role, Select, SelectCalls};
use ir::{Op, Rmw, Type, Value, near_offset};

use super::{Selector, pattern};
use crate::abi::{FP, SP, TLS_CLOBBERS};
use crate::encode::{ADD_ZERO, Access, DMB, Extend, ISH, LDAR, STLR, Shift, with};
use crate::inst::{Amode, Atomic, Base, Form, Inst, NO_ARG, ZERO};

impl Selector<'_> {
    pub(super) fn memory(&mut self, inst: ir::Inst) {
        let [a, b, c] = inst.args;
        let selected = match inst.op {
            Op::Load => {
                let mut access = Access::load_extending(inst.ty, inst.mem().width());
                access.is_volatile = inst.mem().is_volatile();
                Inst::Access(access, self.define(self.root), self.place(access, inst))
            }
            Op::Store => {
                let bytes = inst.mem().width().bytes(self.func.ty(b));
                if let Some(lane) = self.stored_lane(b, bytes) {
                    return self.store_lane(inst, lane);
                }
                return self.store(b, bytes, |this, access| this.place(access, inst));
            }
            Op::MemCopy => return self.copy(|this| this.based(a, 0), b, c.0),
            Op::MemZero => Inst::Clear { to: self.based(a, 0), bytes: c.0 },
            _ => Inst::Access(Access::PREFETCH, NO_ARG, self.address(Access::PREFETCH, a, 0)),
        };
        self.finish(selected);
    }

    /// Stores the low `bytes` of `value` at the address that `to` selects.
    pub(super) fn store(&mut self, value: Value, bytes: u32, to: impl FnOnce(&mut Self, Access) -> Amode) {
        let is_zero = self.func.as_const(value) == Some(0);
        let mut access = Access::store(!is_zero && !self.func.ty(value).is_int(), bytes);
        access.is_volatile = self.func.access(&self.func[self.root]).is_some_and(|it| it.mem.is_volatile());
        let source = if is_zero { ZERO } else { self.input(value) };
        let to = to(self, access);
        self.finish(Inst::Access(access, source, to));
    }

    /// Copies `bytes` from the address `from` to the address that `to` selects.
    pub(super) fn copy(&mut self, to: impl FnOnce(&mut Self) -> (Base, i32), from: Value, bytes: u32) {
        if bytes > MAX_UNROLLED_BYTES {
            self.scratch();
        }
        let inst = Inst::Copy { to: to(self), from: self.based(from, 0), bytes };
        self.finish(inst);
    }

    /// The address of a `Load` or `Store`.
    pub(super) fn place(&mut self, access: Access, inst: ir::Inst) -> Amode {
        if inst.mem().is_heap() {
            self.heap_address(inst.args[0], inst.offset() as u32)
        } else {
            self.address(access, inst.args[0], inst.offset() as i32)
        }
    }

    fn heap_address(&mut self, address: Value, offset: u32) -> Amode {
        match self.func.as_const(address).and_then(|bits| offset.checked_add(bits as u32)) {
            Some(sum) => Amode::Heap(NO_ARG, sum),
            None => Amode::Heap(self.input(address), offset),
        }
    }

    pub(super) fn address(&mut self, access: Access, value: Value, offset: i32) -> Amode {
        let inst = self.func[value];
        let [a, b, _] = inst.args;
        if offset != 0
            || inst.op != Op::Add
            || self.immediate(b).is_some()
            || !self.is_cheap_to_repeat(value)
            || self.is_wanted(value)
        {
            let (base, offset) = self.based(value, offset);
            return Amode::Offset(base, offset);
        }
        let (left, right) = (self.as_index(access, a), self.as_index(access, b));
        let (base, (index, extend, is_scaled)) =
            if right.0 == b && left.0 != a { (b, left) } else { (a, right) };
        Amode::Indexed { base: self.input(base), index: self.input(index), extend, is_scaled }
    }

    /// Strips from `value` what an access can do to its index.
    fn as_index(&self, access: Access, value: Value) -> (Value, Extend, bool) {
        let inst = self.func[value];
        let is_scaled =
            self.as_shift(inst) == Some((Shift::Left, access.scale())) && self.is_cheap_to_repeat(value);
        let index = if is_scaled { inst.args[0] } else { value };
        match self.extended(index) {
            Some((narrow, extend @ (Extend::U32 | Extend::S32))) => (narrow, extend, is_scaled),
            _ => (index, Extend::None, is_scaled),
        }
    }

    /// `value + offset` as a register or a slot, and a constant.
    fn based(&mut self, value: Value, offset: i32) -> (Base, i32) {
        let inst = self.func[value];
        let plus = |amount: i64| amount.checked_add(offset.into()).and_then(near_offset);
        if let (Op::SlotAddr, Some(sum)) = (inst.op, plus(inst.addend().into())) {
            self.touch_frame();
            return (Base::Slot(inst.slot()), sum);
        }
        let added = self.foldable(value).filter(|inst| inst.op == Op::Add);
        match added.and_then(|inst| plus(self.immediate(inst.args[1])?)) {
            Some(sum) => (Base::Reg(self.input(inst.args[0])), sum),
            None => (Base::Reg(self.input(value)), offset),
        }
    }

    pub(super) fn atomic(&mut self, inst: ir::Inst) {
        if inst.op == Op::Fence {
            return self.finish(Inst::Plain(Form { word: DMB | ISH, args: [NO_ARG; 4] }));
        }
        let [mut address, b, c] = inst.args;
        if inst.mem().is_heap() {
            address = self.aside(Type::I64, |this| Inst::Address(this.heap_address(address, 0)));
        }
        let bytes =
            inst.mem().width().bytes(if inst.op == Op::AtomicLoad { inst.ty } else { self.func.ty(b) });
        let (op, inputs) = match inst.op {
            Op::AtomicLoad => return self.plain(pattern(LDAR | bytes.ilog2() << 30, [address])),
            Op::AtomicStore => {
                let source = self.input(self.or_zero(b));
                let form = self.form(source, pattern(STLR | bytes.ilog2() << 30, [address]));
                return self.finish(Inst::Plain(form));
            }
            Op::AtomicCas => (Atomic::CompareAndExchange, [address, c, b]),
            _ if inst.rmw() == Rmw::Add => (Atomic::Add, [address, b, Value::NONE]),
            _ => (Atomic::Exchange, [address, b, Value::NONE]),
        };
        self.add_operand(Operand::new(Role::EarlyDef, self.root));
        for value in inputs {
            self.input(value);
        }
        self.finish(Inst::Atomic { op, bytes });
    }

    pub(super) fn special_address(&mut self, inst: ir::Inst) {
        match inst.op {
            Op::StackSave => self.plain(pattern(with(ADD_ZERO, &[0, SP]), [])),
            Op::FrameAddress => self.plain(pattern(with(ADD_ZERO, &[0, FP]), [])),
            Op::StackRestore => {
                let form = self.form(NO_ARG, pattern(with(ADD_ZERO, &[SP]), [inst.args[0]]));
                self.finish(Inst::Plain(form));
            }
            Op::TlsAddr if self.options.calls_for(&inst, self.decls.target) => {
                self.define_in(self.root, Reg(0));
                self.need_frame_record();
                self.finish_clobbering(Inst::TlsCall(inst.sym()), TLS_CLOBBERS);
            }
            Op::TlsAddr => {
                self.define(self.root);
                self.finish(Inst::TlsAddr(inst.sym()));
            }
            _ => {
                let bytes = self.zero_extended(inst.args[0]);
                self.define(self.root);
                self.input(bytes);
                self.finish(Inst::Alloca);
            }
        }
    }
}
