//! C's types, interned.
//!
//! A [`Ty`] is an index with the qualifiers in its low bits, so qualifying a type costs nothing and equal
//! types are usually equal numbers. Sizes and alignments follow the [`Target`].

mod compatible;
mod complex;
mod display;
mod layout;
mod microsoft;
mod vector;

use std::ops::BitOr;

use ir::{Target, index_type};
use rustc_hash::FxHashMap;

pub use layout::{LayoutError, Member, Packing};
pub use microsoft::MICROSOFT_WORD;
pub use vector::{CHUNK_BYTES, Vector};

use crate::roomy;
use crate::token::Name;
use crate::tree::LocalId;

index_type! {
    /// A struct or union.
    RecordId
}
index_type! {
    /// A member of a struct or union.
    FieldId
}
index_type! {
    /// An enumeration.
    EnumId
}
index_type! {
    /// The result and parameters of a function type.
    PrototypeId
}

/// No object is larger, so that a size in bits and sums of a few sizes still fit in 64 bits.
const MAX_OBJECT_BYTES: u64 = 1 << 56;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers(0);
    pub const CONST: Qualifiers = Qualifiers(1);
    pub const VOLATILE: Qualifiers = Qualifiers(2);
    pub const RESTRICT: Qualifiers = Qualifiers(4);
    pub const ATOMIC: Qualifiers = Qualifiers(8);
    const BITS: u32 = 4;

    pub fn contains(self, other: Qualifiers) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 & !other.0)
    }
}

impl BitOr for Qualifiers {
    type Output = Qualifiers;

    fn bitor(self, other: Qualifiers) -> Qualifiers {
        Qualifiers(self.0 | other.0)
    }
}

/// A qualified type. The qualifiers of an array's elements are kept on the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

impl Ty {
    pub const VOID: Ty = Ty::at(0);
    pub const BOOL: Ty = Ty::at(1);
    pub const CHAR: Ty = Ty::at(2);
    pub const SCHAR: Ty = Ty::at(3);
    pub const UCHAR: Ty = Ty::at(4);
    pub const SHORT: Ty = Ty::at(5);
    pub const USHORT: Ty = Ty::at(6);
    pub const INT: Ty = Ty::at(7);
    pub const UINT: Ty = Ty::at(8);
    pub const LONG: Ty = Ty::at(9);
    pub const ULONG: Ty = Ty::at(10);
    pub const LLONG: Ty = Ty::at(11);
    pub const ULLONG: Ty = Ty::at(12);
    pub const INT128: Ty = Ty::at(13);
    pub const UINT128: Ty = Ty::at(14);
    pub const FLOAT16: Ty = Ty::at(15);
    pub const FLOAT: Ty = Ty::at(16);
    pub const FLOAT32: Ty = Ty::at(17);
    pub const FLOAT32X: Ty = Ty::at(18);
    pub const DOUBLE: Ty = Ty::at(19);
    pub const FLOAT64: Ty = Ty::at(20);
    pub const FLOAT64X: Ty = Ty::at(21);
    pub const LDOUBLE: Ty = Ty::at(22);
    pub const FLOAT128: Ty = Ty::at(23);
    pub const NULLPTR: Ty = Ty::at(24);
    pub const VOID_POINTER: Ty = Ty::at(25);
    pub const SIZE: Ty = Ty::ULONG;
    pub const PTRDIFF: Ty = Ty::LONG;

    const fn at(index: usize) -> Ty {
        Ty((index as u32) << Qualifiers::BITS)
    }

    /// A dense number for the type without its qualifiers. The basic types are ordered by rank.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> Qualifiers::BITS) as usize
    }

    #[inline]
    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers((self.0 & ((1 << Qualifiers::BITS) - 1)) as u8)
    }

    #[inline]
    pub fn is(self, qualifiers: Qualifiers) -> bool {
        self.qualifiers().contains(qualifiers)
    }

    #[inline]
    pub fn with(self, qualifiers: Qualifiers) -> Ty {
        Ty(self.0 | u32::from(qualifiers.0))
    }

    #[inline]
    pub fn unqualified(self) -> Ty {
        Ty::at(self.index())
    }

    /// The unsigned partner of a signed basic type.
    pub fn to_unsigned(self) -> Ty {
        match self {
            Ty::CHAR => Ty::UCHAR,
            Ty::SCHAR | Ty::SHORT | Ty::INT | Ty::LONG | Ty::LLONG | Ty::INT128 => Ty::at(self.index() + 1),
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// Counted at run time, into this variable.
    Variable(LocalId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    /// `bool` and the character and integer types.
    Integer,
    Float,
    NullPointer,
    Pointer(Ty),
    Array(Ty, Length),
    Function(PrototypeId),
    Record(RecordId),
    Enum(EnumId),
    /// With the field of its first lane.
    Vector(FieldId),
    /// With the field of its real part.
    Complex(FieldId),
    BitInt(Integer),
}

/// How a type's values are represented, which is all that constants and lowering need to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Void,
    /// Integers, enumerations and pointers. `bool` has one bit.
    Integer(Integer),
    /// A `_BitInt`, which is held and stored as its [container](Integer::container).
    BitInt(Integer),
    Float(ir::Type),
    /// `_Float16`, in which nothing is computed.
    Half,
    Vector(Vector),
    /// Arrays, functions, structs, unions and complex numbers.
    Memory,
}

/// libgcc's name for a float format.
pub fn machine_mode(format: ir::Type) -> &'static str {
    match format {
        ir::Type::F32 => "sf",
        ir::Type::F64 => "df",
        ir::Type::F128 => "tf",
        _ => "xf",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u8,
    pub signed: bool,
}

impl Integer {
    /// The smallest standard integer with as many bits.
    pub fn container(self) -> Integer {
        Integer { bits: self.bits.max(8).next_power_of_two(), ..self }
    }
    /// Wraps `value` into this type's range. The upper half of `unsigned __int128` shows as negative.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bits);
        if self.signed {
            (value << unused) >> unused
        } else {
            (((value as u128) << unused) >> unused) as i128
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    class: Class,
    /// `None` while the type is incomplete, and for arrays of variable size.
    size: Option<u64>,
    align: u32,
    /// The same type without the alignment that a typedef gave it.
    plain: Ty,
    /// The pointer to the unqualified type, or `VOID` until one is needed.
    pointer: Ty,
    parts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: Ty,
    first_parameter: u32,
    parameter_count: u32,
    pub variadic: bool,
    /// Declared as `f()`, or defined in the old style: calls promote their arguments and are not checked.
    pub unspecified: bool,
    /// It has the attribute `ms_abi`.
    pub is_microsoft: bool,
}

/// Where a bit-field lies, counted from the byte at its field's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub start: u8,
    pub width: u8,
    /// How many bytes an access reads and writes.
    pub bytes: u8,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: Option<Name>,
    pub ty: Ty,
    pub offset: u64,
    pub align: u32,
    pub bits: Option<Bits>,
}

#[derive(Default)]
pub struct Record {
    pub tag: Option<Name>,
    pub is_union: bool,
    pub has_const_member: bool,
    pub has_volatile_member: bool,
    holds: ir::Holds,
    /// Passed as its first member, and accepts an argument of any member's type.
    pub transparent: bool,
    first_field: u32,
    field_count: u32,
}

pub struct Enumeration {
    pub tag: Option<Name>,
    pub underlying: Ty,
}

pub struct Types {
    pub target: Target,
    entries: Vec<Entry>,
    derived: FxHashMap<Kind, Ty>,
    /// By the type of their lanes, and their size.
    vectors: FxHashMap<(Ty, u16), Ty>,
    /// By the type of their parts.
    complexes: FxHashMap<Ty, Ty>,
    /// The realigned copies of each type that was incomplete at the time.
    incomplete_copies: FxHashMap<Ty, Vec<Ty>>,
    prototypes: Vec<Prototype>,
    parameters: Vec<Ty>,
    records: Vec<Record>,
    fields: Vec<Field>,
    /// For each member name of a record, the field that has it or the anonymous member that holds it.
    members: FxHashMap<(RecordId, Name), FieldId>,
    enumerations: Vec<Enumeration>,
}

impl Types {
    pub fn new(target: Target, char_is_signed: bool) -> Types {
        let mut types = Types {
            target,
            entries: roomy(),
            derived: FxHashMap::default(),
            vectors: FxHashMap::default(),
            complexes: FxHashMap::default(),
            incomplete_copies: FxHashMap::default(),
            prototypes: roomy(),
            parameters: Vec::new(),
            records: Vec::new(),
            fields: roomy(),
            members: FxHashMap::default(),
            enumerations: Vec::new(),
        };
        types.add(Kind::Void, Class::Void, None, 1);
        types.add_integer(Kind::Integer, 1, false);
        types.add_integer(Kind::Integer, 8, char_is_signed);
        for bits in [8, 16, 32, types.pointer_bits(), 64, 128] {
            types.add_integer(Kind::Integer, bits, true);
            types.add_integer(Kind::Integer, bits, false);
        }
        types.add(Kind::Float, Class::Half, Some(2), 2);
        let (single, double, long) = (ir::Type::F32, ir::Type::F64, target.long_double());
        for format in [single, single, double, double, double, long, long, ir::Type::F128] {
            types.add(Kind::Float, Class::Float(format), Some(format.bytes().into()), format.bytes());
        }
        types.add_integer(Kind::NullPointer, types.pointer_bits(), false);
        types.pointer_to(Ty::VOID);
        types
    }

    /// Whether the target has this basic type. `_Float64x` must be wider than `double`.
    pub fn exists(&self, ty: Ty) -> bool {
        ty != Ty::FLOAT64X || self.size(ty) > self.size(Ty::DOUBLE)
    }

    /// `_BitInt(bits)`, for at most 128.
    pub fn bit_precise(&mut self, bits: u8, signed: bool) -> Ty {
        let integer = Integer { bits, signed };
        let (kind, bytes) = (Kind::BitInt(integer), u32::from(integer.container().bits / 8));
        if let Some(&known) = self.derived.get(&kind) {
            return known;
        }
        let align = if self.target.arch() == ir::Arch::Aarch64 { bytes } else { bytes.min(8) };
        let ty = self.add(kind, Class::BitInt(integer), Some(bytes.into()), align);
        self.derived.insert(kind, ty);
        ty
    }

    fn pointer_bits(&self) -> u8 {
        self.target.pointer().bits() as u8
    }

    /// The size of the largest object. The distance between its ends must fit in a `ptrdiff_t` too.
    pub fn max_object_bytes(&self) -> u64 {
        MAX_OBJECT_BYTES.min((1 << (self.pointer_bits() - 1)) - 1)
    }

    fn add(&mut self, kind: Kind, class: Class, size: Option<u64>, align: u32) -> Ty {
        let plain = Ty::at(self.entries.len());
        let inner_parts = match kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => self.parts(inner),
            Kind::Function(id) => {
                let prototype = self.prototypes[id.index()];
                let parameters = self.parameters(prototype).iter().map(|&ty| self.parts(ty));
                parameters.fold(self.parts(prototype.result), u32::saturating_add)
            }
            _ => 0,
        };
        let parts = inner_parts.saturating_add(1);
        self.entries.push(Entry { kind, class, size, align, plain, pointer: Ty::VOID, parts });
        plain
    }

    /// How many types there are. A new one has this index.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Ty> + use<> {
        (0..self.count()).map(Ty::at)
    }

    /// How many types this one names when it is written out without typedefs, which bounds any walk over it.
    /// A struct or union counts as one.
    pub fn parts(&self, ty: Ty) -> u32 {
        self.entries[ty.index()].parts
    }

    fn add_integer(&mut self, kind: Kind, bits: u8, signed: bool) -> Ty {
        let bytes = bits.div_ceil(8);
        self.add(kind, Class::Integer(Integer { bits, signed }), Some(bytes.into()), bytes.into())
    }

    pub fn pointer_to(&mut self, pointee: Ty) -> Ty {
        let cached = self.entries[pointee.index()].pointer;
        let unqualified = pointee == pointee.unqualified();
        if unqualified && cached != Ty::VOID {
            return cached;
        }
        let kind = Kind::Pointer(pointee);
        if let Some(&known) = self.derived.get(&kind) {
            return known;
        }
        let pointer = self.add_integer(kind, self.pointer_bits(), false);
        if unqualified {
            self.entries[pointee.index()].pointer = pointer;
        } else {
            self.derived.insert(kind, pointer);
        }
        pointer
    }

    /// The caller has checked that the array is no larger than [`Types::max_object_bytes`].
    pub fn array_of(&mut self, element: Ty, length: Length) -> Ty {
        let kind = Kind::Array(element.unqualified(), length);
        if let Some(&known) = self.derived.get(&kind) {
            return known.with(element.qualifiers());
        }
        let size = match length {
            Length::Fixed(count) => self.size(element).map(|size| size * count),
            Length::Unknown | Length::Variable(_) => None,
        };
        let array = self.add(kind, Class::Memory, size, self.align(element));
        self.derived.insert(kind, array);
        array.with(element.qualifiers())
    }

    /// Function types are not shared: they are compared by structure, and only when redeclared or assigned.
    pub fn function(&mut self, result: Ty, parameters: &[Ty], variadic: bool, unspecified: bool) -> Ty {
        let id = PrototypeId::new(self.prototypes.len());
        let (first_parameter, parameter_count) = (self.parameters.len() as u32, parameters.len() as u32);
        self.parameters.extend_from_slice(parameters);
        self.prototypes.push(Prototype {
            result,
            first_parameter,
            parameter_count,
            variadic,
            unspecified,
            is_microsoft: false,
        });
        self.add(Kind::Function(id), Class::Memory, None, 1)
    }

    pub fn new_record(&mut self, tag: Option<Name>, is_union: bool) -> Ty {
        self.records.push(Record { tag, is_union, ..Record::default() });
        self.add(Kind::Record(RecordId::new(self.records.len() - 1)), Class::Memory, None, 1)
    }

    pub fn new_enumeration(&mut self, tag: Option<Name>) -> Ty {
        self.enumerations.push(Enumeration { tag, underlying: Ty::UINT });
        self.add(Kind::Enum(EnumId::new(self.enumerations.len() - 1)), self.class(Ty::UINT), None, 1)
    }

    pub fn complete_enumeration(&mut self, ty: Ty, underlying: Ty) {
        if let Kind::Enum(id) = self.kind(ty) {
            self.enumerations[id.index()].underlying = underlying;
        }
        let Entry { class, size, align, .. } = self.entries[underlying.index()];
        let entry = &mut self.entries[ty.index()];
        (entry.class, entry.size, entry.align) = (class, size, align);
    }

    /// The type that `typedef ty name __attribute__((aligned(align)))` declares.
    pub fn realigned(&mut self, ty: Ty, align: u32) -> Ty {
        let entry = Entry { align, pointer: Ty::VOID, ..self.entries[ty.index()] };
        let copy = Ty::at(self.entries.len());
        self.entries.push(entry);
        if entry.size.is_none() {
            self.incomplete_copies.entry(entry.plain).or_default().push(copy);
        }
        copy.with(ty.qualifiers())
    }

    #[inline]
    pub fn kind(&self, ty: Ty) -> Kind {
        self.entries[ty.index()].kind
    }

    #[inline]
    pub fn class(&self, ty: Ty) -> Class {
        self.entries[ty.index()].class
    }

    /// The type without qualifiers or a typedef's alignment.
    #[inline]
    pub fn plain(&self, ty: Ty) -> Ty {
        self.entries[ty.index()].plain
    }

    /// The size, unless the type is incomplete or sized at run time.
    #[inline]
    pub fn size(&self, ty: Ty) -> Option<u64> {
        self.entries[ty.index()].size
    }

    #[inline]
    pub fn align(&self, ty: Ty) -> u32 {
        let entry = &self.entries[ty.index()];
        match entry.size {
            Some(size @ (2 | 4 | 8 | 16)) if ty.is(Qualifiers::ATOMIC) && !self.is_array(ty) => {
                entry.align.max(size as u32)
            }
            _ => entry.align,
        }
    }

    /// The representation of an integer, an enumeration or a pointer.
    #[inline]
    pub fn integer(&self, ty: Ty) -> Option<Integer> {
        match self.class(ty) {
            Class::Integer(integer) | Class::BitInt(integer) => Some(integer),
            _ => None,
        }
    }

    /// The basic integer type of this size, if there is one.
    pub fn integer_of_size(&self, bytes: u64, signed: bool) -> Option<Ty> {
        let candidates = [Ty::SCHAR, Ty::SHORT, Ty::INT, Ty::LONG, Ty::LLONG, Ty::INT128];
        let ty = candidates.into_iter().find(|&ty| self.size(ty) == Some(bytes))?;
        Some(if signed { ty } else { ty.to_unsigned() })
    }

    /// The basic type that holds an enumeration's values; any other type is only made plain.
    #[inline]
    pub fn underlying(&self, ty: Ty) -> Ty {
        match self.kind(ty) {
            Kind::Enum(id) => self.enumerations[id.index()].underlying,
            _ => self.plain(ty),
        }
    }

    #[inline]
    pub fn is_integer(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Integer | Kind::Enum(_) | Kind::BitInt(_))
    }

    #[inline]
    pub fn is_signed(&self, ty: Ty) -> bool {
        self.integer(ty).is_some_and(|integer| integer.signed)
    }

    #[inline]
    pub fn is_float(&self, ty: Ty) -> bool {
        matches!(self.class(ty), Class::Float(_) | Class::Half)
    }

    #[inline]
    pub fn is_arithmetic(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Integer | Kind::Enum(_) | Kind::BitInt(_) | Kind::Float)
    }

    #[inline]
    pub fn is_scalar(&self, ty: Ty) -> bool {
        matches!(self.class(ty), Class::Integer(_) | Class::BitInt(_) | Class::Float(_) | Class::Half)
    }

    #[inline]
    pub fn is_void(&self, ty: Ty) -> bool {
        self.class(ty) == Class::Void
    }

    #[inline]
    pub fn is_array(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Array(..))
    }

    #[inline]
    pub fn is_function(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    /// Whether the type is a pointer or `nullptr_t`.
    #[inline]
    pub fn is_pointer(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Pointer(_) | Kind::NullPointer)
    }

    #[inline]
    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self.kind(ty) {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// An array's qualified element type and its length.
    #[inline]
    pub fn array(&self, ty: Ty) -> Option<(Ty, Length)> {
        match self.kind(ty) {
            Kind::Array(element, length) => Some((element.with(ty.qualifiers()), length)),
            _ => None,
        }
    }

    /// Whether the type is an array whose size is known only at run time.
    pub fn is_variable_array(&self, ty: Ty) -> bool {
        self.size(ty).is_none() && matches!(self.array(ty), Some((_, Length::Fixed(_) | Length::Variable(_))))
    }

    /// Whether a run-time length appears in the type, perhaps behind pointers.
    pub fn is_variably_modified(&self, mut ty: Ty) -> bool {
        loop {
            match self.kind(ty) {
                Kind::Array(_, Length::Variable(_)) => return true,
                Kind::Array(inner, _) | Kind::Pointer(inner) => ty = inner,
                _ => return false,
            }
        }
    }

    pub fn is_complete(&self, ty: Ty) -> bool {
        self.size(ty).is_some() || self.is_variable_array(ty)
    }

    #[inline]
    pub fn prototype(&self, ty: Ty) -> Option<Prototype> {
        match self.kind(ty) {
            Kind::Function(id) => Some(self.prototypes[id.index()]),
            _ => None,
        }
    }

    #[inline]
    pub fn parameters(&self, prototype: Prototype) -> &[Ty] {
        &self.parameters[prototype.first_parameter as usize..][..prototype.parameter_count as usize]
    }

    #[inline]
    pub fn record(&self, ty: Ty) -> Option<&Record> {
        match self.kind(ty) {
            Kind::Record(id) => Some(&self.records[id.index()]),
            _ => None,
        }
    }

    pub fn enumeration(&self, id: EnumId) -> &Enumeration {
        &self.enumerations[id.index()]
    }

    pub fn make_transparent(&mut self, ty: Ty) {
        if let Kind::Record(id) = self.kind(ty) {
            self.records[id.index()].transparent = self.records[id.index()].is_union;
        }
    }

    #[inline]
    pub fn field(&self, id: FieldId) -> &Field {
        &self.fields[id.index()]
    }

    /// The type of a field, with the qualifiers that it takes from the type around it.
    #[inline]
    pub fn member_type(&self, outer: Ty, id: FieldId) -> Ty {
        self.field(id).ty.with(outer.qualifiers().without(Qualifiers::ATOMIC))
    }

    /// The fields of a struct or union, unnamed bit-fields among them; none for any other type.
    pub fn fields(&self, ty: Ty) -> impl Iterator<Item = FieldId> + Clone + use<> {
        let (first, count) =
            self.record(ty).map_or((0, 0), |record| (record.first_field, record.field_count));
        (first..first + count).map(FieldId)
    }

    /// The field of `ty` that is called `name`, or the anonymous member that holds that name.
    #[inline]
    pub fn member(&self, ty: Ty, name: Name) -> Option<FieldId> {
        match self.kind(ty) {
            Kind::Record(id) => self.members.get(&(id, name)).copied(),
            _ => None,
        }
    }
}
