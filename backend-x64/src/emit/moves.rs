//! Encodes the allocator's moves, and the making of constants.
//!
//! An integer is always spilled as eight bytes, so that an `I32` may be read back as its extension.

use codegen::{Emit, Move, Place, Reg, RelocKind};
use ir::{Op, Type, Value};

use super::{Emitter, literal_address};
use crate::abi::{RAX, RBP, SCRATCH};
use crate::encode::{Address, Imm, Opcode, RIP, Rm, Size};
use crate::inst::{Alu, LEA, MOVAPS, MOVD_TO_FLOAT, MOVD_TO_INT, XORPS, load_opcode, size_of, store_opcode};
use crate::packed::PCMPEQD;

const MOV_IMMEDIATE: Opcode = Opcode::one(0xb8);

impl Emitter<'_> {
    pub(super) fn make_move(&mut self, step: &Move) {
        let ty = self.plan.func.ty(step.value);
        match (step.to, step.from) {
            (Place::Reg(to), Place::Constant) => self.constant(to, step.value),
            (Place::Reg(to), Place::Reg(from)) if to.is_float() && !from.is_float() => {
                self.code().op(MOVD_TO_FLOAT, Size::Quad, to.number(), Rm::Reg(from.number()));
            }
            (Place::Reg(to), Place::Reg(from)) if !to.is_float() && from.is_float() => {
                self.code().op(MOVD_TO_INT, Size::Quad, from.number(), Rm::Reg(to.number()));
            }
            (Place::Reg(to), Place::Reg(from)) => self.fetch(to.number(), Rm::Reg(from.number()), ty),
            (Place::Reg(to), Place::Slot(from)) => self.reload(to, from, ty),
            (Place::Slot(to), Place::Reg(from)) => self.spill(to, from, ty),
            (Place::Slot(to), Place::Slot(from)) => {
                self.reload(SCRATCH, from, ty);
                self.spill(to, SCRATCH, ty);
            }
            (Place::Slot(to), Place::Constant) => self.spill_constant(to, step.value),
            (Place::Constant, _) => unreachable!("a constant is only a source"),
        }
    }

    /// Copies a value of type `ty` into a register of its class, unless it is there.
    #[inline]
    pub(super) fn fetch(&mut self, to: u8, from: Rm, ty: Type) {
        match from {
            Rm::Reg(reg) if reg == to => {}
            Rm::Reg(_) if !ty.is_int() => {
                self.code().op(MOVAPS.widened_if(ty == Type::V256), Size::Long, to, from)
            }
            _ => self.code().op(load_opcode(ty), size_of(ty), to, from),
        }
    }

    fn reload(&mut self, to: Reg, slot: u32, ty: Type) {
        let ty = if to.is_float() && ty.is_int() { Type::F64 } else { ty };
        self.fetch(to.number(), Rm::Mem(self.spill_slot(slot)), ty);
    }

    fn spill(&mut self, slot: u32, from: Reg, ty: Type) {
        let ty = match (ty.is_int(), from.is_float()) {
            (true, true) => Type::F64,
            (true, false) => Type::I64,
            _ => ty,
        };
        let (to, size) = (self.spill_slot(slot), size_of(ty));
        self.code().op(store_opcode(ty, size), size, from.number(), Rm::Mem(to));
    }

    fn spill_constant(&mut self, slot: u32, value: Value) {
        let inst = self.plan.func[value];
        match inst.op {
            Op::Const if i32::try_from(inst.bits() as i64).is_ok() => {
                self.store_immediate(Size::Quad, self.spill_slot(slot), inst.bits() as i32);
            }
            Op::Const | Op::Wide => {
                let ty = if inst.op == Op::Wide { inst.ty } else { Type::F64 };
                let bits = self.bits_of(value);
                let literal = literal_address(self.buffer().literal(bits, ty.bytes()));
                self.fetch(SCRATCH.number(), Rm::Mem(literal), ty);
                self.spill(slot, SCRATCH, ty);
            }
            // An address needs an integer register, and none may be free.
            _ => {
                self.step(&Move { to: Place::Reg(SCRATCH), from: Place::Reg(RAX), value });
                self.constant(RAX, value);
                self.spill(slot, RAX, inst.ty);
                self.step(&Move { to: Place::Reg(RAX), from: Place::Reg(SCRATCH), value });
            }
        }
    }

    fn bits_of(&self, value: Value) -> u128 {
        let inst = &self.plan.func[value];
        if inst.op == Op::Wide { self.plan.func.wide_bits(inst) } else { inst.bits().into() }
    }

    pub(super) fn literal(&mut self, value: Value) -> Address {
        let (bits, bytes) = (self.bits_of(value), self.plan.func.ty(value).bytes());
        literal_address(self.buffer().literal(bits, bytes))
    }

    fn constant(&mut self, to: Reg, value: Value) {
        let (inst, reg) = (self.plan.func[value], to.number());
        match inst.op {
            Op::SlotAddr => {
                let address = Address::at(RBP.0, self.plan.frame().offset(inst.slot()) + inst.addend());
                self.code().op(LEA, Size::Quad, reg, Rm::Mem(address));
            }
            Op::SymAddr => self.symbol_address(reg, &inst),
            _ if !to.is_float() => self.mov_constant(reg, inst.bits()),
            _ if self.bits_of(value) == 0 => self.code().op(XORPS, Size::Long, reg, Rm::Reg(reg)),
            _ if self.bits_of(value) == u128::MAX => {
                self.packed(PCMPEQD.on(inst.ty), [reg; 2], Rm::Reg(reg), Imm::NONE)
            }
            _ => {
                let literal = self.literal(value);
                self.fetch(reg, Rm::Mem(literal), inst.ty);
            }
        }
    }

    fn symbol_address(&mut self, reg: u8, inst: &ir::Inst) {
        let (sym, addend) = (inst.sym(), inst.addend());
        let is_near = self.plan.options.is_near(&self.plan.decls[sym]);
        if !self.plan.options.pic && addend >= 0 {
            self.code().op_plus_reg(MOV_IMMEDIATE, Size::Long, reg);
            self.code().field(RelocKind::Abs32Signed, sym, addend);
        } else if is_near {
            self.code().op(
                LEA,
                Size::Quad,
                reg,
                Rm::Mem(Address::of_symbol(RIP, RelocKind::Rel32, sym, addend)),
            );
        } else {
            self.mov(Size::Quad, reg, Rm::Mem(Address::of_symbol(RIP, RelocKind::GotLoad32, sym, 0)));
            if addend != 0 {
                self.code().op(LEA, Size::Quad, reg, Rm::Mem(Address::at(reg, addend)));
            }
        }
    }

    /// Changes the flags if `bits` is zero, unless they hold a carry.
    pub(super) fn mov_constant(&mut self, reg: u8, bits: u64) {
        if bits == 0 && !self.holds_carry {
            self.alu_from(Alu::Xor, Size::Long, reg, Rm::Reg(reg));
        } else if let Ok(low) = u32::try_from(bits) {
            self.code().op_plus_reg(MOV_IMMEDIATE, Size::Long, reg);
            self.code().raw(&low.to_le_bytes());
        } else if let Ok(imm) = i32::try_from(bits as i64) {
            self.code().op_imm(Opcode::one(0xc7), Size::Quad, 0, Rm::Reg(reg), Imm::sized(Size::Quad, imm));
        } else {
            self.code().op_plus_reg(MOV_IMMEDIATE, Size::Quad, reg);
            self.code().raw(&bits.to_le_bytes());
        }
    }
}
