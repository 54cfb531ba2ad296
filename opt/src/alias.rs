//! Says whether two accesses to memory may overlap.
//!
//! They do not if their regions differ, if they lie at different offsets from one address, if they
//! lie in different variables, or if just one lies in a slot whose address never escapes. As in C,
//! pointer arithmetic never leads from one variable into another. A sum of integers may lead to any
//! whose address has escaped.

use ir::{Block, Cfg, Func, Inst, Lifetime, Op, Region, SlotId, Sym, Value, refill};

use crate::facts::Facts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Unknown,
    Slot(SlotId),
    Symbol(Sym),
}

/// The `size` bytes at `base + offset`. Without a base, the offset counts from the object's start.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Value,
    pub object: Object,
    /// Modulo 2^32, which is exact for the heap. Elsewhere offsets are far smaller.
    pub offset: u32,
    pub size: u32,
    pub region: Region,
}

impl Place {
    /// The same bytes, whatever their type. A store may give allocated memory a new type, so types
    /// cannot show that it is needless.
    #[inline]
    pub fn untyped(self) -> Place {
        if self.region == Region::HEAP { self } else { Place { region: Region::ANY, ..self } }
    }

    #[inline]
    pub fn shares_base(&self, other: &Place) -> bool {
        self.base == other.base && self.object == other.object
    }

    /// Whether the place is plainly inside a variable.
    pub fn cannot_fault(&self, func: &Func, facts: &Facts) -> bool {
        let size = match self.object {
            _ if self.base != Value::NONE => return false,
            Object::Slot(slot) => func[slot].size.into(),
            // A variable that is defined elsewhere may be empty, as a linker's mark for a section's end is.
            Object::Symbol(sym) => facts.of(sym).map_or(0, |facts| facts.size),
            Object::Unknown => return false,
        };
        u64::from(self.offset) + u64::from(self.size) <= size
    }

    /// How many bytes into this place `inner` starts, if all of it lies here.
    #[inline]
    pub fn position_of(&self, inner: &Place) -> Option<u32> {
        let position = inner.offset.wrapping_sub(self.offset);
        let fits = u64::from(position) + u64::from(inner.size) <= u64::from(self.size);
        (self.shares_base(inner) && fits).then_some(position)
    }
}

#[derive(Default)]
pub struct Aliasing {
    /// The slot into which each value points, if it was computed from that slot's address.
    slots: Vec<SlotId>,
    escapes: Vec<bool>,
    /// Some slot does not last as long as the function.
    has_short_lives: bool,
}

impl Aliasing {
    pub fn compute(&mut self, func: &Func, cfg: &Cfg) {
        self.slots.clear();
        self.escapes.clear();
        self.has_short_lives = func.slots.iter().any(|slot| slot.lifetime != Lifetime::WHOLE);
        if func.slots.iter().any(|slot| slot.size > 0) {
            // A `longjmp` comes back by no edge, and with whatever was stored on its way.
            refill(&mut self.escapes, func.slots.len(), func.attributes.calls_setjmp);
            cfg.order.iter().for_each(|&block| self.scan(func, block));
        }
    }

    fn scan(&mut self, func: &Func, block: Block) {
        for &value in func.body(block) {
            let operands = func.operands(value);
            let escaping = match func[value].op {
                Op::Load | Op::MemCopy | Op::MemZero => continue,
                Op::Store => &operands[1..],
                Op::Add | Op::Sub if let Some((_, offset)) = func.base_and_offset(value) => {
                    self.derive(func, value);
                    &[offset]
                }
                _ => operands,
            };
            self.escape(func, escaping);
        }
        func.out_edges(block).iter().for_each(|edge| self.escape(func, func.args(edge)));
    }

    fn escape(&mut self, func: &Func, values: &[Value]) {
        for &value in values {
            if let Some(slot) = self.slot_of(func, value) {
                self.escapes[slot.index()] = true;
            }
        }
    }

    /// Notes the slot into which an `Add` or `Sub` points, if any. Call it for each new one.
    #[inline]
    pub fn derive(&mut self, func: &Func, sum: Value) {
        if !self.escapes.is_empty()
            && let Some(slot) = func.base_and_offset(sum).and_then(|(base, _)| self.slot_of(func, base))
        {
            self.slots.resize(func.insts.len(), SlotId::NONE);
            self.slots[sum.index()] = slot;
        }
    }

    #[inline]
    fn slot_of(&self, func: &Func, value: Value) -> Option<SlotId> {
        match func[value].op {
            Op::SlotAddr => Some(func[value].slot()),
            _ => self.slots.get(value.index()).copied().filter(|&slot| slot != SlotId::NONE),
        }
    }

    /// The place that a `Load` reads or a `Store` writes.
    #[inline]
    pub fn accessed(&self, func: &Func, facts: &Facts, inst: &Inst) -> Place {
        let access = func.access(inst).expect("only loads and stores access one value");
        let mut place = self.place(func, facts, access.address, access.bytes(), access.mem.region());
        place.offset = place.offset.wrapping_add(access.offset as u32);
        if matches!(place.object, Object::Symbol(sym) if facts.is_read_only(sym)) {
            place.region = Region::CONSTANT;
        }
        place
    }

    /// The place that a `MemCopy` or `MemZero` writes.
    pub fn bulk(&self, func: &Func, facts: &Facts, inst: &Inst) -> Place {
        self.place(func, facts, inst.args[0], inst.byte_count(), Region::ANY)
    }

    #[inline]
    fn place(&self, func: &Func, facts: &Facts, address: Value, size: u32, region: Region) -> Place {
        let inst = &func[address];
        let (base, object, offset) = match inst.op {
            Op::Const if region == Region::HEAP => (Value::NONE, Object::Unknown, inst.bits() as u32),
            Op::Add if region == Region::HEAP && func[inst.args[1]].op == Op::Const => {
                (inst.args[0], Object::Unknown, func[inst.args[1]].bits() as u32)
            }
            _ if region == Region::HEAP => (address, Object::Unknown, 0),
            Op::SymAddr => (Value::NONE, Object::Symbol(inst.sym()), inst.addend() as u32),
            Op::SlotAddr => (Value::NONE, Object::Slot(inst.slot()), inst.addend() as u32),
            _ => (address, self.object_of(func, address), 0),
        };
        if matches!(object, Object::Symbol(sym) if facts.of(sym).is_some_and(|it| it.has_other_name)) {
            return Place { base: address, object: Object::Unknown, offset: 0, size, region };
        }
        Place { base, object, offset, size, region }
    }

    fn object_of(&self, func: &Func, mut address: Value) -> Object {
        /// Enough for an element of a two-dimensional array.
        const MAX_SUMS: usize = 3;
        if let Some(slot) = self.slot_of(func, address) {
            return Object::Slot(slot);
        }
        for _ in 0..MAX_SUMS {
            let Some((base, _)) = func.base_and_offset(address) else { break };
            address = base;
        }
        match func[address].op {
            Op::SymAddr | Op::TlsAddr => Object::Symbol(func[address].sym()),
            _ => Object::Unknown,
        }
    }

    /// Whether the place may lie in a slot that will share its bytes, and so forget them between two lifetimes.
    #[inline]
    pub fn may_be_shared(&self, place: &Place) -> bool {
        self.has_short_lives && !matches!(place.object, Object::Symbol(_))
    }

    /// Whether no pointer of unknown origin, and so no callee, can reach the place.
    #[inline]
    pub fn is_private(&self, place: &Place) -> bool {
        matches!(place.object, Object::Slot(slot) if self.escapes.get(slot.index()) == Some(&false))
    }

    #[inline]
    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        if a.shares_base(b) {
            return b.offset.wrapping_sub(a.offset) < a.size || a.offset.wrapping_sub(b.offset) < b.size;
        }
        match (a.object, b.object) {
            _ if a.region == Region::CONSTANT || b.region == Region::CONSTANT => false,
            // Plainly one variable, whatever types the program reaches it by.
            _ if a.object == b.object && a.object != Object::Unknown => true,
            _ if !a.region.may_overlap(b.region) => false,
            (Object::Unknown, Object::Unknown) => true,
            (Object::Unknown, _) => a.region != Region::HEAP && !self.is_private(b),
            (_, Object::Unknown) => b.region != Region::HEAP && !self.is_private(a),
            _ => false,
        }
    }
}
