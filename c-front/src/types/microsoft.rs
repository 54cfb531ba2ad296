//! The function types that have the attribute `ms_abi`.

use super::{Class, Kind, Prototype, PrototypeId, Ty, Types};

/// The room that each argument takes.
pub const MICROSOFT_WORD: u32 = 8;

impl Types {
    /// Gives the attribute to the function type that `ty` is, or leads to through pointers and arrays.
    pub fn with_microsoft_convention(&mut self, ty: Ty) -> Option<Ty> {
        let changed = match self.kind(ty) {
            Kind::Function(id) => {
                self.prototypes.push(Prototype { is_microsoft: true, ..self.prototypes[id.index()] });
                self.add(Kind::Function(PrototypeId::new(self.prototypes.len() - 1)), Class::Memory, None, 1)
            }
            Kind::Pointer(pointee) => {
                self.with_microsoft_convention(pointee).map(|it| self.pointer_to(it))?
            }
            Kind::Array(element, length) => {
                self.with_microsoft_convention(element).map(|it| self.array_of(it, length))?
            }
            _ => return None,
        };
        Some(changed.with(ty.qualifiers()))
    }

    /// Whether an argument of this type is its own word. For any other, the word is the address of a copy.
    pub fn fills_microsoft_word(&self, ty: Ty) -> bool {
        matches!(self.size(ty), Some(1 | 2 | 4 | 8))
    }
}
