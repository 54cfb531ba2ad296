//! gcc's vector types, of sixteen bytes.
//!
//! Each lane is a field without a name, so a subscript by a constant is a member like any other.

use ir::{Lanes, Type};

use super::{Class, Field, FieldId, Integer, Kind, Length, Ty, Types};

pub const VECTOR_BYTES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector {
    pub lanes: Lanes,
    pub signed: bool,
}

impl Vector {
    /// The class of one lane.
    pub fn element(self) -> Class {
        match self.lanes.is_float() {
            true => Class::Float(self.lanes.scalar()),
            false => Class::Integer(Integer { bits: 8 * self.lanes.bytes() as u8, signed: self.signed }),
        }
    }
}

impl Types {
    /// `None` if the type cannot be a lane.
    pub fn vector_of(&mut self, element: Ty) -> Option<Ty> {
        let element = self.plain(element);
        let vector = match self.class(element) {
            Class::Integer(Integer { bits: bits @ 8..=64, signed }) if self.is_integer(element) => {
                Vector { lanes: Lanes::of_bytes((bits / 8).into()), signed }
            }
            Class::Float(Type::F32) => Vector { lanes: Lanes::F32, signed: true },
            Class::Float(Type::F64) => Vector { lanes: Lanes::F64, signed: true },
            _ => return None,
        };
        if let Some(&known) = self.vectors.get(&element) {
            return Some(known);
        }
        let (kind, size) = (Kind::Vector(FieldId::new(self.fields.len())), vector.lanes.bytes());
        let field =
            |lane| Field { name: None, ty: element, offset: u64::from(lane * size), align: size, bits: None };
        self.fields.extend((0..vector.lanes.count()).map(field));
        let ty = self.add(kind, Class::Vector(vector), Some(VECTOR_BYTES.into()), VECTOR_BYTES);
        self.vectors.insert(element, ty);
        Some(ty)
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
        self.vector(a).zip(self.vector(b)).is_some_and(|(a, b)| a.lanes == b.lanes)
    }

    /// The field of a vector's lane, if there is such a lane.
    pub fn lane(&self, ty: Ty, lane: i128) -> Option<FieldId> {
        let Kind::Vector(first) = self.kind(ty) else { return None };
        (0..self.vector(ty)?.lanes.count().into()).contains(&lane).then(|| FieldId(first.0 + lane as u32))
    }

    /// The same as [`Types::array`], but for vectors too.
    #[inline]
    pub fn elements(&self, ty: Ty) -> Option<(Ty, Length)> {
        let Kind::Vector(first) = self.kind(ty) else { return self.array(ty) };
        let count = self.vector(ty)?.lanes.count();
        Some((self.field(first).ty.with(ty.qualifiers()), Length::Fixed(count.into())))
    }
}
