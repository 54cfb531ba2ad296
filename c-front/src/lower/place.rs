//! Where objects live, and how they are read and written.
//!
//! A scalar whose address is never taken is an SSA variable. Everything else is in memory.

use ir::{Inst, Lifetime, Mem, Op, Slot, Type, Value, Var, Width};

use super::intrinsic::STACK_ALIGNMENT;
use super::{Lowerer, Operand, is_pair};
use crate::source::Loc;
use crate::tree::{BinaryOp, BlockId, ExprId, ExprKind, Flags, GlobalId, LocalId};
use crate::types::{Bits, Class, Integer, Qualifiers, Ty, Vector};

/// No object on the stack, and none that is copied, is larger.
const MAX_VALUE_BYTES: u32 = 1 << 30;
const LAYER_OF_TEMPORARIES: u32 = Lifetime::FIRST_INLINED_LAYER - 1;

/// Where a local lives.
#[derive(Clone, Copy)]
pub enum Home {
    Variable(Var),
    Variables(Var, Var),
    /// A stack slot, or the caller's copy of a parameter.
    Fixed(Value),
    /// A variable-length array, at the address in the variable.
    Indirect(Var),
}

#[derive(Clone, Copy)]
pub struct Location {
    pub base: Value,
    pub offset: i32,
    pub mem: Mem,
}

impl Location {
    pub fn at(base: Value) -> Location {
        Location { base, offset: 0, mem: Mem::PLAIN }
    }

    /// A few bytes on. Offsets are kept small enough for that.
    pub fn plus(self, bytes: u32) -> Location {
        Location { offset: self.offset + bytes as i32, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Variable(Var),
    Variables(Var, Var),
    Memory(Location),
    BitField(Location, Bits),
    /// One lane of a variable.
    Lane(Var, Vector, u32),
}

/// The width of an access to `bytes` bytes of an integer of type `ty`.
pub fn width(bytes: u32, signed: bool, ty: Type) -> Width {
    match (bytes, signed) {
        _ if bytes >= ty.bytes() => Width::Full,
        (1, false) => Width::U8,
        (1, true) => Width::S8,
        (2, false) => Width::U16,
        (2, true) => Width::S16,
        (_, false) => Width::U32,
        (_, true) => Width::S32,
    }
}

/// The smallest integer type with room for `bytes` bytes.
pub fn integer_for(bytes: u32) -> Type {
    if bytes <= 4 { Type::I32 } else { Type::I64 }
}

impl Lowerer<'_, '_> {
    /// The size of a type whose values are copied or kept on the stack.
    pub(super) fn size(&mut self, ty: Ty, loc: Loc) -> u32 {
        let size = self.types.size(ty).unwrap_or(0);
        if size > MAX_VALUE_BYTES.into() {
            let loc = if loc == Loc::NONE { self.unit[self.function.id].loc } else { loc };
            self.pp.diagnostics.fatal(
                loc,
                format!("a variable or value is larger than the limit of {MAX_VALUE_BYTES} bytes"),
            );
            return 0;
        }
        size as u32
    }

    /// The address of a new temporary.
    pub(super) fn temporary(&mut self, ty: Ty) -> Value {
        let size = self.size(ty, Loc::NONE);
        self.temporary_bytes(size, self.types.align(ty))
    }

    pub(super) fn temporary_bytes(&mut self, size: u32, align: u32) -> Value {
        let lifetime = match self.function.statement {
            0 => Lifetime::WHOLE,
            start => Lifetime { layer: LAYER_OF_TEMPORARIES, start, end: start + 1 },
        };
        self.slot(Slot { lifetime, ..Slot::new(size, align) })
    }

    fn slot(&mut self, mut slot: Slot) -> Value {
        // Only a slot that asks for more than the stack is known to have is aligned at run time.
        if slot.align == STACK_ALIGNMENT && self.realigns_stack() {
            slot.align *= 2;
        }
        let slot = self.builder.func.push_slot(slot);
        self.builder.slot_addr(slot)
    }

    /// Blocks count from the function's first.
    fn lifetime(&self, block: BlockId) -> Lifetime {
        let first = self.function.first_block.0;
        match self.unit.block_ends.get(block.index()) {
            Some(end) if block.0 >= first => {
                Lifetime { layer: 0, start: block.0 - first, end: end.0 - first }
            }
            _ => Lifetime::WHOLE,
        }
    }

    #[inline]
    pub(super) fn home(&mut self, id: LocalId) -> Home {
        match self.function.homes.get(id.index().wrapping_sub(self.function.first_local)) {
            Some(&Some(home)) => home,
            _ => self.new_home(id),
        }
    }

    fn new_home(&mut self, id: LocalId) -> Home {
        let local = &self.unit[id];
        let class = self.types.class(local.ty);
        let must_be_stored =
            local.address_taken || local.ty.is(Qualifiers::VOLATILE) || local.ty.is(Qualifiers::ATOMIC);
        // C allows `longjmp` to undo changes to a variable, but programs count on what gcc's unoptimized code does.
        let stores_all = self.builder.func.attributes.calls_setjmp || self.options.keeps_variables;
        let home = if self.types.is_variable_array(local.ty) {
            Home::Indirect(self.builder.new_var(self.pointer))
        } else if must_be_stored || stores_all && local.name.is_some() || self.is_in_memory(class) {
            let size = self.size(local.ty, local.loc);
            let (align, holds) = (local.align.max(self.types.align(local.ty)), self.types.holds(local.ty));
            Home::Fixed(self.slot(Slot { size, align, holds, lifetime: self.lifetime(local.block) }))
        } else if is_pair(class) {
            Home::Variables(self.builder.new_var(Type::I64), self.builder.new_var(Type::I64))
        } else {
            Home::Variable(self.builder.new_var(self.word_type(class)))
        };
        self.set_home(id, home);
        home
    }

    /// The length in another function's prototype is no local of this one, and needs no lasting home.
    pub(super) fn set_home(&mut self, id: LocalId, home: Home) {
        if let Some(entry) = self.function.homes.get_mut(id.index().wrapping_sub(self.function.first_local)) {
            *entry = Some(home);
        }
    }

    #[inline]
    pub(super) fn local(&mut self, id: LocalId) -> Place {
        match self.home(id) {
            Home::Variable(variable) => Place::Variable(variable),
            Home::Variables(low, high) => Place::Variables(low, high),
            Home::Fixed(address) => Place::Memory(Location::at(address)),
            Home::Indirect(variable) => Place::Memory(Location::at(self.builder.read(variable))),
        }
    }

    fn global_address(&mut self, id: GlobalId) -> Value {
        let sym = self.symbol(id);
        if self.unit[id].flags.has(Flags::THREAD_LOCAL) {
            let flags = if self.unit[id].flags.has(Flags::STATIC_TLS) { ir::STATIC_BLOCK } else { 0 };
            return self.builder.push(Inst::tls_addr(self.pointer, sym).with_aux(flags));
        }
        self.builder.sym_addr(sym)
    }

    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let (mut base, mut offset, mut bits) = (expr, 0, None);
        while let ExprKind::Member(record, field) = self.code[base].kind {
            let field = self.types.field(field);
            (base, offset, bits) = (record, offset + field.offset as i64, bits.or(field.bits));
        }
        let address = match self.code[base].kind {
            ExprKind::Local(local) | ExprKind::Literal(local, _) => {
                if let ExprKind::Literal(_, steps) = self.code[base].kind {
                    self.deeper(expr, (), |lowerer| lowerer.initialize(local, steps));
                }
                match self.local(local) {
                    Place::Memory(location) => location.base,
                    Place::Variable(vector) if base != expr => {
                        return self.lane_of(vector, self.code[base].ty, offset);
                    }
                    variable => return variable,
                }
            }
            ExprKind::Global(id) => self.global_address(id),
            ExprKind::String(id) => {
                let sym = self.string_symbol(id);
                self.builder.sym_addr(sym)
            }
            ExprKind::Deref(pointer) => match self.code[pointer].kind {
                ExprKind::Binary(BinaryOp::Add, start, bytes)
                    if let ExprKind::Constant(bytes) = self.code[bytes].kind =>
                {
                    offset = offset.wrapping_add(bytes as i64);
                    self.word(start)
                }
                _ => self.word(pointer),
            },
            _ if !self.is_in_memory(self.class(base)) => {
                let (value, vector) =
                    (self.word(base), self.builder.new_var(self.word_type(self.class(base))));
                self.builder.write(vector, value);
                return self.lane_of(vector, self.code[base].ty, offset);
            }
            _ => self.word(base),
        };
        let mut location =
            Location { mem: Mem::new(Width::Full, self.region(expr)), ..self.offset_by(address, offset) };
        if self.code[expr].ty.is(Qualifiers::VOLATILE) {
            location.mem = location.mem.volatile();
        }
        bits.map_or(Place::Memory(location), |bits| Place::BitField(location, bits))
    }

    #[inline]
    pub(super) fn offset_by(&mut self, base: Value, offset: i64) -> Location {
        match ir::near_offset(offset) {
            Some(offset) => Location { base, offset, mem: Mem::PLAIN },
            None => Location::at(self.builder.binary_imm(Op::Add, base, offset)),
        }
    }

    #[inline]
    pub(super) fn address(&mut self, Location { base, offset, .. }: Location) -> Value {
        if offset == 0 { base } else { self.builder.binary_imm(Op::Add, base, offset.into()) }
    }

    pub(super) fn address_of(&mut self, object: ExprId) -> Value {
        match self.place(object) {
            Place::Memory(location) => self.address(location),
            _ => unreachable!("an object whose address is taken is in memory"),
        }
    }

    /// Evaluates an lvalue.
    #[inline]
    pub(super) fn read(&mut self, expr: ExprId) -> Operand {
        let ty = self.code[expr].ty;
        let place = self.place(expr);
        self.load(place, ty)
    }

    #[inline]
    pub(super) fn load(&mut self, place: Place, ty: Ty) -> Operand {
        match place {
            Place::Variable(variable) => Operand::Word(self.builder.read(variable)),
            Place::Variables(low, high) => Operand::Pair(self.builder.read(low), self.builder.read(high)),
            Place::Memory(location) if ty.is(Qualifiers::ATOMIC) && !self.types.is_void(ty) => {
                let address = self.address(location);
                self.atomic_load(address, ty.unqualified())
            }
            Place::Memory(location) => self.load_from(location, ty),
            Place::Lane(variable, vector, lane) => self.read_lane(variable, vector, lane),
            Place::BitField(location, bits) => self.load_bit_field(location, bits, self.types.class(ty)),
        }
    }

    pub(super) fn load_from(&mut self, location: Location, ty: Ty) -> Operand {
        let Location { base, offset, mem } = location;
        match self.types.class(ty) {
            Class::Void => Operand::None,
            Class::Vector(vector) if self.fits_register(vector) => {
                Operand::Word(self.load_bytes(location, vector.bytes(), self.register_type(vector)))
            }
            Class::Memory | Class::Vector(_) if self.is_volatile_aggregate(location, ty) => {
                Operand::Memory(self.read_volatile(location, ty))
            }
            Class::Memory | Class::Vector(_) => Operand::Memory(self.address(location)),
            Class::Float(format) => Operand::Word(self.builder.load(format, mem, base, offset)),

            Class::Half => Operand::Word(self.load_bytes(location, 2, Type::I32)),
            Class::BitInt(integer) => {
                let container = self.types.size(ty).and_then(|size| self.types.integer_of_size(size, false));
                let whole = self.load_from(location, container.expect("a container is a standard type"));
                self.cut_to(integer, whole)
            }
            Class::Integer(Integer { bits: 128, .. }) => Operand::Pair(
                self.builder.load(Type::I64, mem, base, offset),
                self.builder.load(Type::I64, mem, base, offset + 8),
            ),
            class @ Class::Integer(Integer { bits, signed }) => {
                let (mem, ty) = (mem.of_pointer(self.types.is_pointer(ty)), self.word_type(class));
                Operand::Word(self.builder.load(
                    ty,
                    mem.with_width(width(bits.div_ceil(8).into(), signed, ty)),
                    base,
                    offset,
                ))
            }
        }
    }

    #[inline]
    pub(super) fn store(&mut self, place: Place, ty: Ty, value: Operand) {
        match (place, value) {
            (Place::Variable(variable), _) => self.builder.write(variable, value.word()),
            (Place::Variables(low, high), Operand::Pair(a, b)) => {
                self.builder.write(low, a);
                self.builder.write(high, b);
            }
            (Place::Variables(..), _) => unreachable!("two variables hold a pair"),
            (Place::Memory(location), _) if ty.is(Qualifiers::ATOMIC) => {
                let address = self.address(location);
                self.atomic_store(address, ty.unqualified(), value);
            }
            (Place::Memory(location), _) => self.store_to(location, ty, value),
            (Place::Lane(variable, vector, lane), _) => self.write_lane(variable, vector, lane, value),
            (Place::BitField(location, bits), _) => self.store_bit_field(location, bits, value),
        }
    }

    pub(super) fn store_to(&mut self, location: Location, ty: Ty, value: Operand) {
        let Location { base, offset, mem } = location;
        match value {
            Operand::None => {}
            Operand::Word(word) => self.store_bytes(location, self.types.size(ty).unwrap_or(4) as u32, word),
            Operand::Pair(low, high) => {
                self.builder.store(mem, base, offset, low);
                self.builder.store(mem, base, offset + 8, high);
            }
            Operand::Memory(source) if self.is_volatile_aggregate(location, ty) => {
                self.write_volatile(location, source, ty)
            }
            Operand::Memory(source) => {
                let (target, size) = (self.address(location), self.size(ty, Loc::NONE));
                if size > 0 {
                    self.builder.mem_copy(target, source, size);
                }
            }
        }
    }

    /// The address of the value, which is first stored in a temporary unless it is an aggregate.
    pub(super) fn in_memory(&mut self, value: Operand, ty: Ty) -> Value {
        if let Operand::Memory(address) = value {
            return address;
        }
        self.copy_of(value, ty)
    }

    /// The address of a new temporary that holds the value.
    pub(super) fn copy_of(&mut self, value: Operand, ty: Ty) -> Value {
        let address = self.temporary(ty);
        self.store_to(Location::at(address), ty, value);
        address
    }

    /// Reads any number of bytes that fits in `ty`, zero-extended, touching no others.
    pub(super) fn load_bytes(
        &mut self,
        Location { base, offset, mem }: Location,
        bytes: u32,
        ty: Type,
    ) -> Value {
        if !ty.is_int() && bytes < ty.bytes() {
            let word = self.load_bytes(Location { base, offset, mem }, bytes, integer_for(bytes));
            return if ty.is_vector() {
                self.chunk_of_word(word)
            } else {
                self.builder.unary(Op::Bitcast, ty, word)
            };
        }
        let first = 1 << bytes.ilog2();
        let low = self.builder.load(ty, mem.with_width(width(first, false, ty)), base, offset);
        if first == bytes {
            return low;
        }
        let rest = self.load_bytes(Location { base, offset, mem }.plus(first), bytes - first, ty);
        let high = self.builder.binary_imm(Op::Shl, rest, (first * 8).into());
        self.builder.binary(Op::Or, low, high)
    }

    pub(super) fn store_bytes(&mut self, location: Location, bytes: u32, mut value: Value) {
        match self.builder.func.ty(value) {
            ty if ty.is_int() || bytes >= ty.bytes() => {}
            Type::V128 => value = self.first_word(value, integer_for(bytes)),
            _ => value = self.builder.unary(Op::Bitcast, integer_for(bytes), value),
        }
        let first = 1 << bytes.ilog2();
        let mem = location.mem.with_width(width(first, false, self.builder.func.ty(value)));
        self.builder.store(mem, location.base, location.offset, value);
        if first < bytes {
            let rest = self.builder.binary_imm(Op::ShrU, value, (first * 8).into());
            self.store_bytes(location.plus(first), bytes - first, rest);
        }
    }
}
