//! Typed views of the instructions whose fields are more than plain operands.

use crate::{Func, InlineAsm, Inst, Mem, Op, SigId, Sym, Type, Value};

/// A `Load` or a `Store`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub address: Value,
    pub offset: i64,
    pub mem: Mem,
    /// The type of the value that is loaded or stored.
    pub ty: Type,
    /// None for a load.
    pub stored: Option<Value>,
}

impl Access {
    #[inline]
    pub fn bytes(&self) -> u32 {
        self.mem.width().bytes(self.ty)
    }
}

/// A `Call` or a `TailCall`.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub callee: Value,
    pub args: &'a [Value],
    pub sig: SigId,
    pub catches: bool,
}

impl Func {
    #[inline]
    pub fn access(&self, inst: &Inst) -> Option<Access> {
        let (ty, stored) = match inst.op {
            Op::Load => (inst.ty, None),
            Op::Store => (self.ty(inst.args[1]), Some(inst.args[1])),
            _ => return None,
        };
        Some(Access { address: inst.args[0], offset: inst.offset(), mem: inst.mem(), ty, stored })
    }

    #[inline]
    pub fn call(&self, value: Value) -> Option<Call<'_>> {
        let inst = Some(&self[value]).filter(|inst| inst.op.is_call())?;
        let (&callee, args) = self.lists[inst.list().range()].split_first()?;
        Some(Call { callee, args, sig: inst.sig(), catches: inst.catches() })
    }

    /// The function that `value` calls by its name, if it is such a call.
    #[inline]
    pub fn callee(&self, value: Value) -> Option<Sym> {
        let target = &self[self.call(value)?.callee];
        (target.op == Op::SymAddr && target.addend() == 0).then(|| target.sym())
    }

    /// The statement that an `Asm` runs.
    pub fn asm(&self, value: Value) -> &InlineAsm {
        &self.asms[self[value].args[2].index()]
    }

    /// The bits of a `Wide`.
    #[inline]
    pub fn wide_bits(&self, constant: &Inst) -> u128 {
        self.wide[constant.wide_number()]
    }

    /// Every value that the block's instructions and edges read.
    #[inline]
    pub fn for_each_use(&self, block: crate::Block, mut visit: impl FnMut(Value)) {
        for &value in self.body(block) {
            self.operands(value).iter().for_each(|&operand| visit(operand));
        }
        for edge in self.out_edges(block) {
            self.args(edge).iter().for_each(|&arg| visit(arg));
        }
    }

    /// Adds `amount` to the count of each operand of `value`. It has no branch on their number, which a processor
    /// could not foresee.
    #[inline]
    pub fn count_operands(&self, value: Value, amount: u32, counts: &mut [u32]) {
        let inst = &self[value];
        if inst.op.has_list() {
            return self.operands(value).iter().for_each(|operand| counts[operand.index()] += amount);
        }
        for operand in inst.operands_or(value) {
            counts[operand.index()] += amount * u32::from(operand != value);
        }
    }
}
