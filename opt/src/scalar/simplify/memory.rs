//! The sweep over loads, stores and other effects.

use ir::{Inst, Mem, NO_SIGNED_WRAP, Op, Type, Value, Width, low_mask};

use super::Sweep;
use super::forward::Happening;
use crate::analysis::alias::Place;
use crate::analysis::effects::{self, Use};

/// How many operations deep an address is searched for constant terms.
const MAX_ADDRESS_DEPTH: u32 = 4;
/// Keeps sums of offsets and sizes far from overflow.
const MAX_OFFSET: i64 = 1 << 28;

/// The type and width with which `size` bytes move as one integer.
pub fn integer_access(size: u32) -> Option<(Type, Mem)> {
    let (ty, width) = match size {
        1 => (Type::I32, Width::U8),
        2 => (Type::I32, Width::U16),
        4 => (Type::I32, Width::Full),
        8 => (Type::I64, Width::Full),
        _ => return None,
    };
    Some((ty, Mem::PLAIN.with_width(width)))
}

impl Sweep<'_> {
    /// The value of a load. If that needs an instruction, `home` is reused for it.
    pub(super) fn load(&mut self, mut inst: Inst, home: Value) -> Value {
        self.fold_address(&mut inst);
        let (mem, place) = (inst.mem(), self.aliasing.accessed(self.func, self.context.facts, &inst));
        if !mem.is_volatile()
            && let Some((content, position)) =
                self.read_constant(&inst).or_else(|| self.recall(place, inst.args[0], inst.ty))
        {
            return self.extract(content, position, &inst);
        }
        let value = self.list(inst, home);
        self.set_ones(value, self.possible_ones(&inst));
        if !mem.is_volatile() {
            self.scratch.history.record(Happening::Access {
                place,
                address: inst.args[0],
                content: value,
                store: None,
            });
        }
        if inst.has_effect() {
            self.scratch.history.observe();
        }
        value
    }

    #[inline]
    fn read_constant(&mut self, load: &Inst) -> Option<(Value, u32)> {
        let address = Some(self.func[load.args[0]]).filter(|address| address.op == Op::SymAddr)?;
        let (offset, size) = (load.offset() + i64::from(address.addend()), load.mem().width().bytes(load.ty));
        let pointer = self.context.decls.target.pointer();
        let constant = self.context.facts.read(address.sym(), offset, size, load.ty, pointer)?;
        Some((self.func.intern(constant), 0))
    }

    /// What `load` gives, when the bytes that it reads start `position` bytes up in `content`.
    fn extract(&mut self, mut content: Value, position: u32, load: &Inst) -> Value {
        let (width, from) = (load.mem().width(), self.func.ty(content));
        if from == load.ty && width == Width::Full {
            return content;
        }
        let integer = |ty: Type| if ty.bytes() == 4 { Type::I32 } else { Type::I64 };
        if !from.is_int() {
            content = self.unary(Op::Bitcast, integer(from), content);
        }
        if position > 0 {
            content = self.binary_imm(Op::ShrU, content, (8 * position).into());
        }
        content = self.resized(content, integer(load.ty));
        let bits = 8 * width.bytes(load.ty);
        match width {
            Width::Full if load.ty.is_int() => content,
            Width::Full => self.unary(Op::Bitcast, load.ty, content),
            _ if width.is_signed() => self.sign_extended(content, bits),
            _ => self.binary_imm(Op::And, content, low_mask(bits)),
        }
    }

    /// Moves the constant terms of an access's address into its offset.
    #[inline]
    fn fold_address(&mut self, access: &mut Inst) {
        let (address, offset) = (access.args[0], access.offset());
        if access.mem().is_heap() {
            if let Some((base, term)) = self.with_constant(address, Op::Add)
                && self.ones(base).max(offset as u64) + term <= u32::MAX.into()
            {
                *access = access.at(base, offset + term as i64);
            }
        } else if self.func[address].op == Op::Add {
            let (base, term) = self.split_constant(address, MAX_ADDRESS_DEPTH);
            let sum = offset.wrapping_add(term);
            if (-MAX_OFFSET..MAX_OFFSET).contains(&sum) {
                *access = access.at(base, sum);
            }
        }
    }

    /// A value and a constant whose sum is the 64-bit `value`.
    fn split_constant(&mut self, value: Value, depth: u32) -> (Value, i64) {
        let Inst { op, ty, aux, args: [a, b, _] } = self.func[value];
        match op {
            _ if depth == 0 => {}
            Op::Add if self.func[b].op == Op::Const => {
                let (rest, term) = self.split_constant(a, depth - 1);
                return (rest, term.wrapping_add(self.func[b].signed()));
            }
            Op::Add => {
                let ((x, first), (y, second)) =
                    (self.split_constant(a, depth - 1), self.split_constant(b, depth - 1));
                if (x, y) != (a, b) {
                    let sum = Inst::binary(Op::Add, ty, x, y).with_aux(aux & !NO_SIGNED_WRAP);
                    return (self.emit(sum), first.wrapping_add(second));
                }
            }
            Op::Shl | Op::Mul => {
                if let Some((_, factor)) = self.scaled(value)
                    && let (rest, term) = self.split_constant(a, depth - 1)
                    && rest != a
                {
                    return (self.binary(op, rest, b), term.wrapping_mul(factor as i64));
                }
            }
            Op::Sext => {
                if let Some((rest, term)) = self.with_constant(a, Op::Add)
                    && self.func[a].aux & NO_SIGNED_WRAP != 0
                {
                    return (self.unary(Op::Sext, ty, rest), (term as i32).into());
                }
            }
            _ => {}
        }
        (value, 0)
    }

    pub(super) fn store(&mut self, mut inst: Inst, home: Value) {
        self.fold_address(&mut inst);
        let (mem, content) = (inst.mem(), inst.args[1]);
        let place = self.aliasing.accessed(self.func, self.context.facts, &inst);
        if !mem.is_volatile() && self.changes_nothing(&inst, place) {
            return;
        }
        if !mem.is_volatile() && !mem.is_heap() {
            self.drop_overwritten_store(&place.untyped());
        }
        self.narrow_store(&mut inst, place.size);
        let store = Some(self.list(inst, home));
        let history = &mut self.scratch.history;
        history.record(if mem.is_volatile() {
            Happening::Written(place)
        } else {
            Happening::Access { place, address: inst.args[0], content, store }
        });
        if mem.is_volatile() || mem.is_heap() {
            history.observe();
        }
    }

    /// Whether a store puts back what was loaded. One of another type gives allocated memory that type.
    #[inline]
    fn changes_nothing(&mut self, store: &Inst, place: Place) -> bool {
        let [address, content, offset] = store.args;
        let source = self.func[content];
        (source.op, source.args[0], source.args[2]) == (Op::Load, address, offset)
            && source.mem().region() == store.mem().region()
            && !self.aliasing.may_be_shared(&place)
            && self.recall(place.untyped(), address, source.ty) == Some((content, 0))
    }

    /// Stores the bytes from where they first are, without masks or changes of type.
    #[inline]
    fn narrow_store(&mut self, store: &mut Inst, size: u32) {
        if size > 4 || !self.func.ty(store.args[1]).is_int() {
            return;
        }
        let mut content = self.for_bits(store.args[1], low_mask(8 * size));
        if matches!(self.func[content].op, Op::Sext | Op::Zext | Op::Wrap) {
            content = self.func[content].args[0];
        }
        store.args[1] = content;
        if size == 4 {
            let width = if self.func.ty(content) == Type::I32 { Width::Full } else { Width::U32 };
            *store = store.with_mem(store.mem().with_width(width));
        }
    }

    pub(super) fn copy(&mut self, to: Value, from: Value, size: u32) {
        if let Some((ty, mem)) = integer_access(size) {
            let content = self.load(Inst::load(ty, mem, from, 0), Value::NONE);
            self.store(Inst::store(mem, to, 0, content), Value::NONE);
        } else if size > 0 && to != from {
            let inst = Inst::mem_copy(to, from, size);
            self.list(inst, Value::NONE);
            self.scratch.history.observe();
            self.scratch.history.record(Happening::Written(self.aliasing.bulk(
                self.func,
                self.context.facts,
                &inst,
            )));
        }
    }

    pub(super) fn clear(&mut self, to: Value, size: u32) {
        if let Some((ty, mem)) = integer_access(size) {
            let zero = self.constant(ty, 0);
            self.store(Inst::store(mem, to, 0, zero), Value::NONE);
        } else if size > 0 {
            let inst = Inst::mem_zero(to, size);
            self.list(inst, Value::NONE);
            self.scratch.history.record(Happening::Zeroed(self.aliasing.bulk(
                self.func,
                self.context.facts,
                &inst,
            )));
        }
    }

    /// Keeps what is needed of an effect or a projection, and gives its value.
    pub(super) fn effect(&mut self, mut inst: Inst, value: Value) -> Value {
        let ([a, b, _], size) = (inst.args, inst.byte_count());
        match inst.op {
            Op::Store => self.store(inst, value),
            Op::MemCopy => self.copy(a, b, size),
            Op::MemZero => self.clear(a, size),
            Op::TrapIf => {
                inst.args[0] = self.condition(a);
                if self.func.as_const(inst.args[0]) != Some(0) {
                    self.list(inst, value);
                    self.assume(inst.args[0], false);
                    self.scratch.history.observe();
                }
            }
            Op::Result | Op::Threw => self.func.list(value),
            _ => {
                if let Some(result) = self.fold_call(value) {
                    return result;
                }
                self.func.list(value);
                self.record_effects(value);
            }
        }
        value
    }

    fn record_effects(&mut self, effect: Value) {
        let (func, history) = (&**self.func, &mut self.scratch.history);
        let places = |side| effects::places(func, self.context.facts, self.aliasing, effect, side);
        history.note_call();
        match places(Use::Read) {
            Some(places) => places.for_each(|place| history.record(Happening::Read(place))),
            None => history.observe(),
        }
        match places(Use::Write) {
            Some(places) => places.for_each(|place| history.record(Happening::Written(place))),
            // Only an alias scope is worth searching on for. What is kept across a call needs a register saved.
            None if func[effect].op == Op::Call && func.attributes.has_scopes => {
                history.record(Happening::Unknown)
            }
            None => history.forget(),
        }
    }
}
