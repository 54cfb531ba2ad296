//! What only AVX2 has: moves between the halves of a vector, and accesses under a mask.

use codegen::{Role, Select, SelectLanes};
use ir::{Op, Type, Value};

use super::Selector;
use crate::inst::{Inst, Shape, Src};
use crate::packed::*;

impl Selector<'_> {
    pub(in crate::select) fn wide_vector(&mut self, inst: ir::Inst) {
        let [a, b, c] = inst.args;
        match inst.op {
            Op::Join => self.select_vector(inst, |this| this.join(a, b)),
            Op::Half if inst.lane() == 0 => self.select_vector(inst, |_| a),
            Op::Half => self.select_vector(inst, |this| {
                this.aside(Type::V128, |this| this.upper_half(a, |_| Src::Arg(0)))
            }),
            // A mask for lanes of eight bytes serves as one for lanes of four.
            Op::LoadWhere => {
                self.define(self.root);
                self.read(Role::Use, b);
                let src = Src::Mem(self.address(Role::Use, a, 0));
                self.finish(Inst::Vector {
                    op: VPMASKMOVD.on(inst.ty),
                    shape: Shape::Binary,
                    src,
                    imm: None,
                });
            }
            _ => {
                self.read(Role::Use, b);
                self.read(Role::Use, c);
                let (op, src) = (VPMASKMOVD_OUT.on(self.func.ty(b)), Src::Mem(self.address(Role::Use, a, 0)));
                self.finish(Inst::Vector { op, shape: Shape::MaskedStore, src, imm: None });
            }
        }
    }

    pub(in crate::select) fn store_upper_half(&mut self, store: &ir::Inst, vector: Value) {
        let inst = self.upper_half(vector, |this| Src::Mem(this.access(Role::Use, store)));
        self.finish(inst);
    }

    fn upper_half(&mut self, vector: Value, to: impl FnOnce(&mut Self) -> Src) -> Inst {
        let shape = Shape::Extract(self.read(Role::Use, vector));
        Inst::Vector { op: VEXTRACTI128.on(Type::V256), shape, src: to(self), imm: Some(1) }
    }

    /// The register that holds `half`, and which of its halves that is.
    fn place_of_half(&self, half: Value) -> (Value, u8) {
        let inst = self.func[half];
        let is_picked = inst.op == Op::Half && self.is_cheap_to_repeat(half);
        if is_picked { (inst.args[0], inst.lane() as u8) } else { (half, 0) }
    }

    fn join(&mut self, low: Value, high: Value) -> Value {
        match (self.place_of_half(low), self.place_of_half(high)) {
            ((low, 0), (high, 0)) => self.packed(VINSERTI128, Shape::Binary, Some(1), |this| {
                this.read_tied(low);
                if this.func.ty(high) == Type::V128 && this.is_foldable_load(high) {
                    Src::Mem(this.fold_load(Role::Use, high))
                } else {
                    Src::Arg(this.read(Role::Use, high))
                }
            }),
            ((low, first), (high, second)) => {
                self.two_with(VPERM2I128, low, high, Some((2 + second) << 4 | first))
            }
        }
    }
}
