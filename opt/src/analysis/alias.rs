//! Says whether two accesses to memory may overlap.
//!
//! They do not if their regions differ, if they lie at different offsets from one address, if they come from
//! different variables, if just one comes from an object that does not escape, or if an alias scope keeps them apart.

use ir::{Cfg, EXCLUSIVE, Func, Inst, Lifetime, Op, Region, Sym, Value, WHOLE_FUNCTION};

use super::origin::{Object, Origins};
use crate::facts::Facts;

/// As a size: all of an object.
const ANY_SIZE: u32 = u32::MAX / 2;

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

/// How a pointer entered an alias scope.
#[derive(Clone, Copy)]
struct Entry {
    root: Value,
    scope: Value,
    is_exclusive: bool,
    /// No access in the function that does not come from it can conflict with one that does.
    is_alone: bool,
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
            Object::Unknown | Object::Through(_) => return false,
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
    pub origins: Origins,
    /// In order of their roots.
    entries: Vec<Entry>,
    /// Some slot does not last as long as the function.
    has_short_lives: bool,
}

impl Aliasing {
    pub fn compute(&mut self, func: &Func, cfg: &Cfg) {
        self.origins.compute(func, cfg);
        self.has_short_lives = func.slots.iter().any(|slot| slot.lifetime != Lifetime::WHOLE);
        self.entries.clear();
        if func.attributes.has_scopes {
            let scoped = (0..).map(Value).zip(&func.insts).filter(|(_, inst)| inst.op == Op::Scoped);
            self.entries.extend(scoped.map(|(root, &Inst { aux, args: [_, scope, _], .. })| {
                let is_whole = func[scope].op == Op::Scope && func[scope].aux & WHOLE_FUNCTION != 0;
                Entry {
                    root,
                    scope,
                    is_exclusive: aux & EXCLUSIVE != 0,
                    is_alone: aux & EXCLUSIVE != 0 && is_whole,
                }
            }));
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

    /// All that can be reached from `address`. `user` is any value that is no address, so that offsets do not count.
    pub fn reach(&self, func: &Func, facts: &Facts, address: Value, user: Value) -> Place {
        Place { base: user, ..self.place(func, facts, address, ANY_SIZE, Region::ANY) }
    }

    /// The same for a variable.
    pub fn variable(facts: &Facts, sym: Sym, user: Value) -> Place {
        let object = if facts.has_other_name(sym) { Object::Unknown } else { Object::Symbol(sym) };
        Place { base: user, object, offset: 0, size: ANY_SIZE, region: Region::ANY }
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
            _ => (address, self.origins.object_of(func, address), 0),
        };
        if matches!(object, Object::Symbol(sym) if facts.has_other_name(sym)) {
            return Place { base: address, object: Object::Unknown, offset: 0, size, region };
        }
        Place { base, object, offset, size, region }
    }

    /// Whether the place may lie in a slot that will share its bytes, and so forget them between two lifetimes.
    #[inline]
    pub fn may_be_shared(&self, place: &Place) -> bool {
        self.has_short_lives && !matches!(place.object, Object::Symbol(_))
    }

    /// Whether no pointer of unknown origin, and so no callee, can conflict with an access to the place.
    #[inline]
    pub fn is_private(&self, place: &Place) -> bool {
        self.is_distinct(place.object) && !self.origins.escapes(place.object)
    }

    /// Must follow the removal of a `Scoped`. What came from it is then of unknown origin.
    pub fn forget_entry(&mut self, root: Value) {
        if let Ok(at) = self.entries.binary_search_by_key(&root, |entry| entry.root) {
            self.entries[at] = Entry { root, scope: root, is_exclusive: false, is_alone: false };
        }
    }

    fn entry(&self, object: Object) -> Option<&Entry> {
        let Object::Through(root) = object else { return None };
        Some(&self.entries[self.entries.binary_search_by_key(&root, |entry| entry.root).ok()?])
    }

    /// Whether it conflicts with no other object that is distinct too.
    #[inline]
    fn is_distinct(&self, object: Object) -> bool {
        match object {
            Object::Unknown => false,
            Object::Through(_) => self.entry(object).is_some_and(|entry| entry.is_alone),
            Object::Slot(_) | Object::Symbol(_) => true,
        }
    }

    /// The scope that keeps two objects apart, if there is one. It does so within one run of its `Scope`.
    #[inline]
    pub fn separating_scope(&self, a: Object, b: Object) -> Option<Value> {
        let (a, b) = (self.entry(a)?, self.entry(b)?);
        (a.root != b.root && a.scope == b.scope && (a.is_exclusive || b.is_exclusive)).then_some(a.scope)
    }

    #[inline]
    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        if a.shares_base(b) {
            return b.offset.wrapping_sub(a.offset) < a.size || a.offset.wrapping_sub(b.offset) < b.size;
        }
        self.may_share_object(a, b)
    }

    /// The same at any offsets.
    #[inline]
    pub fn may_share_object(&self, a: &Place, b: &Place) -> bool {
        if a.region == Region::CONSTANT || b.region == Region::CONSTANT {
            return false;
        }
        // Plainly one variable, whatever types the program reaches it by.
        if a.object == b.object && matches!(a.object, Object::Slot(_) | Object::Symbol(_)) {
            return true;
        }
        match (self.is_distinct(a.object), self.is_distinct(b.object)) {
            _ if !a.region.may_overlap(b.region) || self.separating_scope(a.object, b.object).is_some() => {
                false
            }
            (false, false) => true,
            (false, true) => a.region != Region::HEAP && self.origins.escapes(b.object),
            (true, false) => b.region != Region::HEAP && self.origins.escapes(a.object),
            (true, true) => a.object == b.object,
        }
    }
}
