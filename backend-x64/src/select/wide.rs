//! Selects the instructions that serve both halves of a 128-bit number.

use codegen::{Carrying, RegSet, Role, Select};
use ir::{Feature, Op, Value};

use super::Selector;
use crate::abi::{RAX, RDX};
use crate::inst::{Alu, Inst, Src, Unary, size_of};

impl Selector<'_> {
    pub(super) fn whole_product(&mut self, [low, high]: [Value; 2]) {
        let (ir::Inst { op, args: [a, b, _], .. }, size) = (self.func[high], self.root_size());
        let other = if low == self.root { high } else { low };
        self.fold(other);
        let (a, b) = if self.is_shared_load(a) || self.func[b].op == Op::Const { (b, a) } else { (a, b) };
        let is_free = op == Op::MulHiU && self.has(Feature::BitManipulation);
        if is_free {
            self.define(high);
            self.define(low);
        } else {
            self.define_in(high, RDX);
            self.define_in(low, RAX);
        }
        self.read_in(a, if is_free { RDX } else { RAX });
        let right = match self.is_shared_load(b) && a != b {
            true => Src::Mem(self.fold_load(Role::Use, b)),
            false => Src::Arg(self.reg_or_slot(Role::Use, b)),
        };
        match op {
            _ if is_free => self.finish(Inst::MulBoth { size, right }),
            Op::MulHiS => {
                self.finish_clobbering(Inst::Wide { op: Unary::MulS, size, right }, RegSet::of(&[RAX, RDX]))
            }
            _ => self.finish_clobbering(Inst::Wide { op: Unary::MulU, size, right }, RegSet::of(&[RAX, RDX])),
        }
    }

    /// Whether `value` is a load that only the two halves use, and that may be put off until the root.
    fn is_shared_load(&self, value: Value) -> bool {
        let inst = &self.func[value];
        inst.op == Op::Load
            && inst.mem().width() == ir::Width::Full
            && self.usage.uses(value) == 2
            && self.usage.may_sink(value, self.root)
            && !self.is_wanted(value)
    }

    pub(super) fn with_carry(
        &mut self,
        Carrying { operands: (a, b), compared: [less, more], lower }: Carrying,
    ) {
        let is_sum = self.func[self.root].op == Op::Add;
        self.ahead(|this| match lower {
            Some(lower) => {
                let ir::Inst { ty, args: [x, y, _], .. } = this.func[lower];
                this.fold(lower);
                this.define(lower);
                let (op, size) = (if is_sum { Alu::Add } else { Alu::Sub }, size_of(ty));
                let right = this.alu_operands(op, x, y);
                this.finish(Inst::Carrying { op, size, right });
            }
            None => {
                this.reg(Role::Use, less);
                let (size, right) = (size_of(this.func.ty(less)), this.any_source(Role::Use, more));
                this.finish(Inst::Carrying { op: Alu::Cmp, size, right });
            }
        });
        let (op, ty) = (if is_sum { Alu::Adc } else { Alu::Sbb }, self.func.ty(a));
        let b = b.unwrap_or_else(|| self.func.constant(ty, 0));
        self.define(self.root);
        let right = self.alu_operands(op, a, b);
        self.finish(Inst::Carrying { op, size: self.root_size(), right });
    }
}
