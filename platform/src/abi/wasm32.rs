//! The rules of WebAssembly's basic C ABI, as clang follows them.
//!
//! An aggregate that only wraps one scalar travels as that scalar, an empty one not at all, and any other
//! by address. Variable arguments lie side by side in a buffer, which the back end fills.

use super::{MAX_PIECES, Passing, Piece, Pieces, VaList};
use crate::Type;

pub(super) const VA_LIST: VaList = VaList { tag: "__va_list", fields: &[("__next", true)], is_array: false };

/// Finds out whether a value holds just one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalars {
    None,
    One { bytes: u32, ty: Type },
    Many,
}

impl Scalars {
    pub(super) fn new(size: u32) -> Scalars {
        if size > Type::F128.bytes() { Scalars::Many } else { Scalars::None }
    }

    pub(super) fn add_part(&mut self, part: Scalars) {
        *self = match (*self, part) {
            (Scalars::None, scalars) | (scalars, Scalars::None) => scalars,
            _ => Scalars::Many,
        };
    }

    /// The values that carry a whole of `size` bytes, unless it goes by address. A 128-bit integer has two.
    pub(super) fn pieces(self, size: u32) -> Option<Pieces> {
        match self {
            Scalars::None => Some([None; MAX_PIECES]),
            Scalars::One { bytes, ty } if bytes == size => Some(std::array::from_fn(|index| {
                let offset = index as u32 * ty.bytes();
                (offset < size).then(|| Piece { offset, bytes: size.min(ty.bytes()), ty })
            })),
            _ => None,
        }
    }

    pub(super) fn pass(self, size: u32) -> Passing {
        self.pieces(size).map_or(Passing::Reference, Passing::Pieces)
    }
}
