//! Relations between types: compatibility, composites and the arithmetic conversions.

use std::cmp::Ordering;

use super::{Kind, Length, Prototype, Ty, Types};

impl Types {
    pub fn compatible_unqualified(&self, a: Ty, b: Ty) -> bool {
        self.compatible(a.unqualified(), b.unqualified())
    }

    pub fn compatible(&self, mut a: Ty, mut b: Ty) -> bool {
        while a.qualifiers() == b.qualifiers() {
            if self.plain(a) == self.plain(b) {
                return true;
            }
            (a, b) = match (self.kind(a), self.kind(b)) {
                (Kind::Pointer(a), Kind::Pointer(b)) => (a, b),
                (Kind::Array(_, Length::Fixed(m)), Kind::Array(_, Length::Fixed(n))) if m != n => {
                    return false;
                }
                (Kind::Array(a, _), Kind::Array(b, _)) => (a, b),
                (Kind::Function(a), Kind::Function(b)) => {
                    let (a, b) = (self.prototypes[a.index()], self.prototypes[b.index()]);
                    if a.is_microsoft != b.is_microsoft || !self.parameters_agree(a, b) {
                        return false;
                    }
                    (a.result, b.result)
                }
                (Kind::Enum(_), Kind::Integer) | (Kind::Integer, Kind::Enum(_)) => {
                    return self.underlying(a) == self.underlying(b);
                }
                _ => return false,
            };
        }
        false
    }

    fn parameters_agree(&self, a: Prototype, b: Prototype) -> bool {
        if a.unspecified || b.unspecified {
            let other = if a.unspecified { b } else { a };
            let unpromoted = |&ty: &Ty| self.argument_type(ty) == self.underlying(ty);
            return !other.variadic && self.parameters(other).iter().all(unpromoted);
        }
        let (left, right) = (self.parameters(a), self.parameters(b));
        a.variadic == b.variadic
            && left.len() == right.len()
            && left.iter().zip(right).all(|(&a, &b)| self.compatible(a, b))
    }

    /// Joins what two compatible types know: array lengths and prototypes.
    pub fn composite(&mut self, a: Ty, b: Ty) -> Ty {
        if a == b {
            return a;
        }
        let joined = match (self.kind(a), self.kind(b)) {
            (Kind::Pointer(x), Kind::Pointer(y)) => {
                let pointee = self.composite(x, y);
                self.pointer_to(pointee)
            }
            (Kind::Array(x, m), Kind::Array(y, n)) => {
                let element = self.composite(x, y);
                self.array_of(
                    element,
                    if m == Length::Unknown || matches!(n, Length::Fixed(_)) { n } else { m },
                )
            }
            (Kind::Function(x), _) if self.prototypes[x.index()].unspecified => b,
            _ => a,
        };
        joined.with(a.qualifiers())
    }

    /// The integer promotions.
    #[inline]
    pub fn promoted(&self, ty: Ty) -> Ty {
        let ty = self.underlying(ty);
        if (Ty::BOOL.index()..Ty::INT.index()).contains(&ty.index()) { Ty::INT } else { ty }
    }

    /// The default argument promotions.
    pub fn argument_type(&self, ty: Ty) -> Ty {
        match self.promoted(ty) {
            Ty::FLOAT => Ty::DOUBLE,
            promoted => promoted,
        }
    }

    /// The usual arithmetic conversions, on promoted types.
    #[inline]
    pub fn common(&self, a: Ty, b: Ty) -> Ty {
        let (low, high) = if a.index() < b.index() { (a, b) } else { (b, a) };
        match (self.integer(low), self.integer(high)) {
            _ if matches!(self.kind(high), Kind::BitInt(_)) => self.common_with_bit_precise(low, high),
            (Some(x), Some(y)) if !x.signed && x.bits == y.bits => high.to_unsigned(),
            _ => high,
        }
    }

    /// A standard type outranks a `_BitInt` of the same width.
    #[cold]
    fn common_with_bit_precise(&self, other: Ty, precise: Ty) -> Ty {
        let Some((x, y)) = self.integer(other).zip(self.integer(precise)) else { return other };
        match x.bits.cmp(&y.bits) {
            Ordering::Less => precise,
            Ordering::Equal if !y.signed && self.kind(other) == Kind::Integer => other.to_unsigned(),
            Ordering::Equal if !y.signed => precise,
            _ => other,
        }
    }

    /// The type in which arithmetic of the plain type `ty` is done.
    #[inline]
    pub fn evaluated(&self, ty: Ty) -> Ty {
        if ty == Ty::FLOAT16 { Ty::FLOAT } else { ty }
    }
}
