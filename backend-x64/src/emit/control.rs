//! Encodes jumps, switches and traps.

use codegen::{Emit, Label, Naming, RelocKind};
use ir::{Block, EdgeId, Trap};

use super::{Emitter, literal_address};
use crate::encode::{Address, NO_REG, Opcode, Rm, Size};
use crate::inst::{Alu, Cc, LEA, MOVSX32, Src, Test, size_of};

pub(super) const INDIRECT: Opcode = Opcode::one(0xff);
pub(super) const CALL_EXTENSION: u8 = 2;
const JUMP_EXTENSION: u8 = 4;

impl Emitter<'_> {
    pub(super) fn jump_if(&mut self, cc: Cc, label: Label) {
        match cc {
            Cc::FLOAT_NOT_EQUAL => {
                self.buffer().jump(Some(Cc::NOT_EQUAL), label);
                self.buffer().jump(Some(Cc::PARITY), label);
            }
            Cc::FLOAT_EQUAL => self.unless(Cc::PARITY, |this| this.buffer().jump(Some(Cc::EQUAL), label)),
            _ => self.buffer().jump(Some(cc), label),
        }
    }

    /// Jumps over what `skipped` writes if `cc` holds.
    pub(super) fn unless(&mut self, cc: Cc, skipped: impl FnOnce(&mut Self)) {
        let past = self.buffer().new_label();
        self.jump_if(cc, past);
        skipped(self);
        self.bind(past);
    }

    /// Writes code that runs `then` if `cc` holds, and else `otherwise`.
    pub(super) fn either(&mut self, cc: Cc, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let done = self.buffer().new_label();
        self.unless(cc.negated(), |this| {
            then(this);
            this.buffer().jump(None, done);
        });
        otherwise(self);
        self.bind(done);
    }

    pub(super) fn switch(&mut self, block: Block, is_bounded: bool) {
        let func = self.plan.func;
        let (switch, first_edge) = (&func[func.terminator(block)], func[block].edges.start);
        let (entries, index) = (func.table(switch), self.reg(0));
        if is_bounded {
            self.alu(
                Alu::Cmp,
                size_of(func.ty(switch.args[0])),
                Rm::Reg(index),
                Src::Imm(entries.len() as i32),
            );
            let default = self.edge_label(EdgeId(first_edge));
            self.jump_if(Cc::ABOVE_OR_EQUAL, default);
        }
        let pic = self.plan.options.pic;
        let table =
            literal_address(self.switch_table(block, if pic { Naming::Distance } else { Naming::Address }));
        if !pic {
            let symbol = table.symbol.map(|(_, sym)| (RelocKind::Abs32Signed, sym));
            let entry = Address { base: NO_REG, index, scale: 3, symbol, ..table };
            self.exempt_from_tracking();
            return self.code().op(INDIRECT, Size::Long, JUMP_EXTENSION, Rm::Mem(entry));
        }
        let (start, target) = (self.reg(1), self.reg(2));
        self.code().op(LEA, Size::Quad, start, Rm::Mem(table));
        self.code().op(MOVSX32, Size::Quad, target, Rm::Mem(Address::indexed(start, index, 2, 0)));
        self.alu_from(Alu::Add, Size::Quad, target, Rm::Reg(start));
        self.exempt_from_tracking();
        self.jump_indirect(target);
    }

    /// A table is constant, so the jump that follows needs no landing pads.
    fn exempt_from_tracking(&mut self) {
        const NOTRACK: u8 = 0x3e;
        if self.plan.func.attributes.marks_branches {
            self.code().raw(&[NOTRACK]);
        }
    }

    pub(super) fn jump_indirect(&mut self, reg: u8) {
        self.code().op(INDIRECT, Size::Long, JUMP_EXTENSION, Rm::Reg(reg));
    }

    pub(super) fn trap_if(&mut self, test: &Test, trap: Trap) {
        self.test(test);
        let label = self.trap_label(trap);
        self.jump_if(test.cc, label);
    }
}
