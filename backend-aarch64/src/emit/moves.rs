//! Encodes the allocator's moves, and the making of constants.
//!
//! An integer is always moved as eight bytes, so that an `I32` may be read back as its extension.

use std::ops::Range;

use codegen::aarch64::{Field, Subject};
use codegen::{Emit, Move, Place, Reg, RelocKind};
use ir::{Op, Sym, Type, Value};

use super::Emitter;
use super::jumps::Jump;
use crate::abi::{V30, X16, ZR};
use crate::encode::{
    ADD_ZERO, ADRP, Access, DOUBLE, FMOV_FROM_INT, FMOV_TO_INT, MOVI_ZEROS, ORR, WIDE, constant,
    float_immediate,
};
use crate::neon;
use crate::reloc;

const FLOAT_SCRATCH: Reg = Reg::float(V30);
/// What a Mach-O relocation has room for.
const ADDENDS: Range<i32> = -(1 << 23)..1 << 23;

impl Emitter<'_> {
    pub(super) fn make_move(&mut self, step: &Move) {
        let ty = self.plan.func.ty(step.value);
        let bytes = ty.bytes().max(8);
        match (step.to, step.from) {
            (Place::Reg(to), Place::Constant) => self.constant(to, step.value),
            (Place::Reg(to), Place::Reg(from)) => self.move_register(to, from),
            (Place::Reg(to), Place::Slot(from)) => {
                self.spill_slot(Access::load(to.is_float(), bytes), to, from)
            }
            (Place::Slot(to), Place::Reg(from)) => {
                self.spill_slot(Access::store(from.is_float(), bytes), from, to)
            }
            (Place::Slot(to), Place::Constant) if self.plan.func.as_const(step.value) == Some(0) => {
                self.spill_slot(Access::store(false, bytes), Reg(ZR), to);
            }
            (Place::Slot(_), _) => {
                let via = Place::Reg(if bytes > 8 { FLOAT_SCRATCH } else { Reg(self.take_x17()) });
                self.make_move(&Move { to: via, ..*step });
                self.make_move(&Move { from: via, ..*step });
            }
            (Place::Constant, _) => unreachable!("a constant is only a source"),
        }
    }

    pub(super) fn move_register(&mut self, to: Reg, from: Reg) {
        let regs = [to.number(), from.number()];
        match (to.is_float(), from.is_float()) {
            _ if to == from => {}
            (false, false) => self.put(ORR | WIDE, &[to.number(), ZR, from.number()]),
            (false, true) => self.put(FMOV_TO_INT | WIDE | DOUBLE, &regs),
            (true, false) => self.put(FMOV_FROM_INT | WIDE | DOUBLE, &regs),
            (true, true) => self.move_vector(to.number(), from.number()),
        }
    }

    pub(super) fn move_vector(&mut self, to: u8, from: u8) {
        self.put(neon::ORR, &[to, from, from]);
    }

    fn spill_slot(&mut self, access: Access, reg: Reg, slot: u32) {
        let (base, offset) = self.in_frame(i64::from(self.plan.frame().spill_area) + i64::from(slot));
        self.pairable_access(access, reg.number(), base, offset);
    }

    fn constant(&mut self, to: Reg, value: Value) {
        let (inst, reg) = (self.plan.func[value], to.number());
        match inst.op {
            Op::SlotAddr => {
                let (base, offset) = self
                    .in_frame(i64::from(self.plan.frame().offset(inst.slot())) + i64::from(inst.addend()));
                self.code().add(reg, base, offset);
            }
            Op::SymAddr => self.symbol_address(reg, inst.sym(), inst.addend()),
            Op::Wide => self.float_constant(reg, inst.ty, self.plan.func.wide_bits(&inst)),
            _ if to.is_float() => self.float_constant(reg, inst.ty, inst.bits().into()),
            _ => self.code().constant(reg, inst.bits()),
        }
    }

    fn float_constant(&mut self, reg: u8, ty: Type, bits: u128) {
        let scalar = (ty.bytes() <= 8).then_some(bits as u64);
        if bits == 0 {
            self.put(MOVI_ZEROS, &[reg]);
        } else if let Some(word) = (ty == Type::V128).then(|| neon::immediate(bits)).flatten() {
            self.put(word, &[reg]);
        } else if let Some(word) = scalar.and_then(|bits| float_immediate(ty, bits)) {
            self.put(word, &[reg]);
        } else if let Some(bits) = scalar.filter(|&bits| constant(WIDE, bits).count() == 1) {
            self.code().constant(X16, bits);
            self.move_register(Reg::float(reg), Reg(X16));
        } else {
            self.take_x17();
            let offset = self.buffer().literal(bits, ty.bytes());
            let label = self.buffer().literal_label(offset);
            self.buffer().jump(Jump::Load { reg, bytes: ty.bytes() as u8 }, label);
        }
    }

    fn symbol_address(&mut self, reg: u8, sym: Sym, offset: i32) {
        let mut addend = 0;
        if self.plan.options.is_near(&self.plan.decls[sym]) {
            addend = if ADDENDS.contains(&offset) { offset } else { 0 };
            self.code().reloc(reloc::PAGE, sym, addend);
            self.put(ADRP, &[reg]);
            self.code().reloc(reloc::low(0), sym, addend);
            self.put(ADD_ZERO, &[reg, reg]);
        } else {
            self.load_word(reg, sym, Subject::GotEntry);
        }
        self.code().add(reg, reg, (offset - addend).into());
    }

    /// Loads a word: the symbol's own, or the one that a table has for it.
    pub(super) fn load_word(&mut self, reg: u8, sym: Sym, subject: Subject) {
        self.code().reloc(RelocKind::Aarch64(subject, Field::Page21), sym, 0);
        self.put(ADRP, &[reg]);
        self.code().reloc(RelocKind::Aarch64(subject, Field::Low12 { scale: 3 }), sym, 0);
        self.code().access(Access::load(false, 8), reg, reg, 0);
    }
}
