//! Complex types. One lies in memory like a struct, and its two parts are fields without a name.

use super::{Class, FieldId, Kind, Ty, Types};

impl Types {
    /// `None` unless `part` is a floating type or a standard integer type other than `bool`.
    pub fn complex_of(&mut self, part: Ty) -> Option<Ty> {
        let part = self.underlying(part);
        if !matches!(self.kind(part), Kind::Integer | Kind::Float) || part == Ty::BOOL {
            return None;
        }
        if let Some(&known) = self.complexes.get(&part) {
            return Some(known);
        }
        let kind = Kind::Complex(self.add_lanes(part, 2));
        let ty = self.add(kind, Class::Memory, Some(2 * self.size(part)?), self.align(part));
        self.complexes.insert(part, ty);
        Some(ty)
    }

    #[inline]
    pub fn is_complex(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Complex(_))
    }

    /// The fields of the real and the imaginary part.
    pub fn complex_parts(&self, ty: Ty) -> Option<[FieldId; 2]> {
        let Kind::Complex(real) = self.kind(ty) else { return None };
        Some([real, FieldId(real.0 + 1)])
    }

    /// The type of a complex number's parts. Any other type stays as it is.
    pub fn real_type(&self, ty: Ty) -> Ty {
        self.complex_parts(ty).map_or(ty, |[real, _]| self.field(real).ty)
    }

    /// Whether the type is arithmetic, be it real or complex.
    pub fn is_number(&self, ty: Ty) -> bool {
        self.is_arithmetic(ty) || self.is_complex(ty)
    }

    /// Whether one value initializes it, even in braces.
    #[inline]
    pub fn is_indivisible(&self, ty: Ty) -> bool {
        self.is_scalar(ty) || self.is_complex(ty)
    }
}
