//! Folds arithmetic into addresses, and loads into their users.

use codegen::{MAX_UNROLLED_BYTES, Role, Select};
use ir::{HeapBase, Op, Type, Value, Width, near_offset};

use super::Selector;
use crate::encode::Size;
use crate::inst::{Alu, Amode, Anchor, Inst, NO_ARG, Src};

/// Leaves room for the offsets that a copy adds for its pieces.
const MAX_DISP: i32 = i32::MAX - MAX_UNROLLED_BYTES as i32;

/// An address whose registers are still values.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub anchor: Anchor,
    pub base: Option<Value>,
    pub index: Option<(Value, u8)>,
    pub disp: i32,
}

impl Sum {
    pub fn of(disp: i32) -> Sum {
        Sum { anchor: Anchor::None, base: None, index: None, disp }
    }

    fn add_disp(&mut self, amount: i64) -> bool {
        let total = amount.checked_add(self.disp.into());
        let fitted = match self.anchor {
            Anchor::Sym(_) | Anchor::Slot(_) => total.and_then(near_offset),
            _ => total.and_then(|total| i32::try_from(total).ok()).filter(|&disp| disp <= MAX_DISP),
        };
        fitted.map(|disp| self.disp = disp).is_some()
    }

    fn add_register(&mut self, value: Value) {
        if self.base.is_none() && matches!(self.anchor, Anchor::None | Anchor::Sym(_)) {
            self.base = Some(value);
        } else {
            self.index = Some((value, 0));
        }
    }
}

impl Selector<'_> {
    /// Moves the constant of `value + constant`, scaled, into the displacement.
    fn peel_constant(&self, value: Value, scale: u8, sum: &mut Sum) -> Value {
        let inst = &self.func[value];
        let is_spent = inst.op == Op::Add && self.usage.has_one_use(value) && self.is_cheap_to_repeat(value);
        match is_spent.then(|| self.immediate(inst.args[1])).flatten() {
            Some(amount) if sum.add_disp(i64::from(amount) << scale) => inst.args[0],
            _ => value,
        }
    }

    /// `value` as something shifted left by at most 3.
    fn as_scaled(&self, value: Value) -> Option<(Value, u8)> {
        let inst = &self.func[value];
        let scale =
            match (inst.op, matches!(inst.op, Op::Shl | Op::Mul).then(|| self.immediate(inst.args[1]))??) {
                (Op::Shl, count @ 1..=3) => count as u8,
                (Op::Mul, factor @ (2 | 4 | 8)) => factor.trailing_zeros() as u8,
                _ => return None,
            };
        self.is_cheap_to_repeat(value).then_some((inst.args[0], scale))
    }

    /// Takes a slot's or symbol's address as the anchor, if `others` more registers can join it.
    fn try_anchor(&self, value: Value, others: bool, sum: &mut Sum) -> bool {
        let inst = &self.func[value];
        let anchor = match inst.op {
            Op::SlotAddr => Anchor::Slot(inst.slot()),
            Op::SymAddr if self.options.is_near(&self.decls[inst.sym()]) && !(others && self.options.pic) => {
                Anchor::Sym(inst.sym())
            }
            _ => return false,
        };
        let mut anchored = Sum { anchor, ..*sum };
        let fits = anchored.add_disp(inst.addend().into());
        if fits {
            *sum = anchored;
        }
        fits
    }

    /// Adds the sum of two terms.
    pub(super) fn add_terms(&self, [a, b]: [Value; 2], sum: &mut Sum) {
        let mut terms = [Some(a), Some(b)];
        if let Some(at) = [a, b].iter().position(|&term| self.try_anchor(term, true, sum)) {
            terms[at] = None;
        }
        for term in &mut terms {
            if let Some((index, scale)) =
                term.and_then(|term| self.as_scaled(term)).filter(|_| sum.index.is_none())
            {
                sum.index = Some((self.peel_constant(index, scale, sum), scale));
                *term = None;
            }
        }
        for term in terms.into_iter().flatten() {
            let rest = self.peel_constant(term, 0, sum);
            sum.add_register(rest);
        }
    }

    /// Splits `value + disp` into the parts of an address.
    pub(super) fn split(&self, value: Value, disp: i32) -> Sum {
        let mut sum = Sum::of(disp);
        let value = self.peel_constant(value, 0, &mut sum);
        let inst = &self.func[value];
        if inst.op == Op::Add && self.func[inst.args[1]].op != Op::Const && self.is_cheap_to_repeat(value) {
            self.add_terms([inst.args[0], inst.args[1]], &mut sum);
        } else if !self.try_anchor(value, false, &mut sum) {
            sum.base = Some(value);
        }
        sum
    }

    pub(super) fn amode(&mut self, role: Role, sum: Sum) -> Amode {
        if matches!(sum.anchor, Anchor::Slot(_)) {
            self.touch_frame();
        }
        let base = sum.base.map_or(NO_ARG, |base| self.read(role, base));
        let (index, scale) = sum.index.map_or((NO_ARG, 0), |(index, scale)| (self.read(role, index), scale));
        Amode { anchor: sum.anchor, base, index, scale, disp: sum.disp }
    }

    pub(super) fn address(&mut self, role: Role, value: Value, disp: i32) -> Amode {
        self.amode(role, self.split(value, disp))
    }

    /// The address of a `Load` or `Store`, or with no offset of an atomic.
    pub(super) fn access(&mut self, role: Role, inst: &ir::Inst) -> Amode {
        let offset = if matches!(inst.op, Op::Load | Op::Store) { inst.offset() } else { 0 };
        if inst.mem().is_heap() {
            let sum = self.split_heap(inst.args[0], offset);
            self.amode(role, sum)
        } else {
            self.address(role, inst.args[0], offset as i32)
        }
    }

    fn split_heap(&mut self, mut address: Value, mut offset: i64) -> Sum {
        let mut sum = Sum::of(0);
        match self.decls.heap {
            Some(HeapBase::Fixed(base)) => offset += i64::from(base),
            _ => sum.anchor = Anchor::Heap,
        }
        if self.func.as_const(address).is_some_and(|bits| sum.add_disp(offset + bits as i64)) {
            return sum;
        }
        if !sum.add_disp(offset) {
            let far = self.func.constant(Type::I64, offset as u64);
            sum.add_register(self.aside(Type::I64, |this| {
                this.read(Role::Use, address);
                Inst::Alu { op: Alu::Add, size: Size::Quad, right: Src::Arg(this.read(Role::Use, far)) }
            }));
            return sum;
        }
        // Arithmetic that cannot wrap in 32 bits may as well be done in the address's 64.
        let inst = self.func[address];
        if inst.op == Op::Add
            && self.is_cheap_to_repeat(address)
            && self.greatest(address, 3) < u64::from(u32::MAX)
            && self.func.as_const(inst.args[1]).is_some_and(|amount| sum.add_disp(amount as i64))
        {
            address = inst.args[0];
        }
        match self.as_scaled(address) {
            Some(scaled) if self.greatest(address, 2) < u64::from(u32::MAX) => sum.index = Some(scaled),
            _ => sum.add_register(address),
        }
        sum
    }

    /// A bound on the unsigned `I32` `value`, which is below `u32::MAX` only if nothing wrapped.
    fn greatest(&self, value: Value, depth: u32) -> u64 {
        const UNKNOWN: u64 = u32::MAX as u64;
        let inst = &self.func[value];
        let constant = || self.func.as_const(inst.args[1]);
        let left = || if depth == 0 { UNKNOWN } else { self.greatest(inst.args[0], depth - 1) };
        let bound = match inst.op {
            Op::Load if inst.mem().width() == Width::U8 => Some(0xff),
            Op::Load if inst.mem().width() == Width::U16 => Some(0xffff),
            Op::And => constant(),
            Op::ShrU => constant().map(|count| UNKNOWN >> (count & 31)),
            Op::Shl => constant().map(|count| left() << (count & 31)),
            Op::Add => constant().map(|amount| left() + amount),
            _ => None,
        };
        bound.map_or(UNKNOWN, |bound| bound.min(UNKNOWN))
    }

    pub(super) fn fold_load(&mut self, role: Role, load: Value) -> Amode {
        self.fold(load);
        let inst = self.func[load];
        self.access(role, &inst)
    }
}
