//! gcc's vector types.
//!
//! Each lane is a field without a name, so a subscript by a constant is a member like any other.

use ir::{Lanes, Target, Type};

use super::{Class, Field, FieldId, Integer, Kind, Length, Ty, Types};

/// The size of the vector registers that every target has.
pub const CHUNK_BYTES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector {
    /// A lane of 128 bits is two of `I64`.
    pub lanes: Lanes,
    pub signed: bool,
    lane_bytes: u8,
    bytes: u16,
}

impl Vector {
    #[inline]
    pub fn bytes(self) -> u32 {
        self.bytes.into()
    }

    pub fn lane_bytes(self) -> u32 {
        self.lane_bytes.into()
    }

    pub fn count(self) -> u32 {
        self.bytes() / self.lane_bytes()
    }

    /// Whether its lanes are 128-bit integers.
    pub fn has_pairs(self) -> bool {
        self.lane_bytes() > self.lanes.bytes()
    }

    /// Whether the tree can hold one as a constant.
    pub fn folds(self) -> bool {
        self.bytes() <= CHUNK_BYTES && !self.has_pairs()
    }

    /// The class of one lane.
    pub fn element(self) -> Class {
        match self.lanes.is_float() {
            true => Class::Float(self.lanes.scalar()),
            false => Class::Integer(Integer { bits: 8 * self.lane_bytes, signed: self.signed }),
        }
    }
}

impl Types {
    /// `None` if the type cannot be a lane. `bytes` is a power of two, and holds at least one lane.
    pub fn vector_of(&mut self, element: Ty, bytes: u16) -> Option<Ty> {
        let element = self.plain(element);
        let (lanes, signed) = match self.class(element) {
            Class::Integer(Integer { bits: bits @ 8.., signed }) if self.is_integer(element) => {
                (Lanes::of_bytes((bits.min(64) / 8).into()), signed)
            }
            Class::Float(Type::F32) => (Lanes::F32, true),
            Class::Float(Type::F64) => (Lanes::F64, true),
            _ => return None,
        };
        if let Some(&known) = self.vectors.get(&(element, bytes)) {
            return Some(known);
        }
        let vector = Vector { lanes, signed, lane_bytes: self.size(element)? as u8, bytes };
        let align = match self.target {
            Target::X86_64Linux | Target::Wasm32Wasi => vector.bytes(),
            _ => vector.bytes().min(CHUNK_BYTES),
        };
        let kind = Kind::Vector(self.add_lanes(element, vector.count()));
        let ty = self.add(kind, Class::Vector(vector), Some(bytes.into()), align);
        self.vectors.insert((element, bytes), ty);
        Some(ty)
    }

    /// Adds the fields of `count` scalars that lie side by side, and gives the first.
    pub(super) fn add_lanes(&mut self, ty: Ty, count: u32) -> FieldId {
        let (first, align) = (FieldId::new(self.fields.len()), self.align(ty));
        let field = |lane| Field { name: None, ty, offset: u64::from(lane * align), align, bits: None };
        self.fields.extend((0..count).map(field));
        first
    }

    #[inline]
    pub fn vector(&self, ty: Ty) -> Option<Vector> {
        match self.class(ty) {
            Class::Vector(vector) => Some(vector),
            _ => None,
        }
    }

    #[inline]
    pub fn is_vector(&self, ty: Ty) -> bool {
        self.vector(ty).is_some()
    }

    /// Whether both are vectors, which differ at most in their sign.
    pub fn have_same_lanes(&self, a: Ty, b: Ty) -> bool {
        self.vector(a).zip(self.vector(b)).is_some_and(|(a, b)| Vector { signed: b.signed, ..a } == b)
    }

    /// The field of a vector's lane, if there is such a lane.
    pub fn lane(&self, ty: Ty, lane: i128) -> Option<FieldId> {
        let Kind::Vector(first) = self.kind(ty) else { return None };
        (0..self.vector(ty)?.count().into()).contains(&lane).then(|| FieldId(first.0 + lane as u32))
    }

    /// The same as [`Types::array`], but for vectors too.
    #[inline]
    pub fn elements(&self, ty: Ty) -> Option<(Ty, Length)> {
        let Kind::Vector(first) = self.kind(ty) else { return self.array(ty) };
        let count = self.vector(ty)?.count();
        Some((self.field(first).ty.with(ty.qualifiers()), Length::Fixed(count.into())))
    }
}
