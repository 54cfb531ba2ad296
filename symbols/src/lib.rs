//! The rules by which names join files, written once for native objects, wasm objects and modules of IR.
//!
//! Each of those is [`Linkable`]: it says what it [`Claim`]s of each global name. That is all that it takes to
//! choose the members of archives ([`load_members`]) and the symbol that holds each name ([`resolve`]). Both are
//! linear in the number of symbols. What a missing name means is known only once dead code is gone, so each linker
//! notes those in its own walk, as [`BadReferences`].

mod archive;
mod claim;
mod error;
mod resolve;
#[cfg(test)]
mod tests;

pub use archive::{Archive, Input, Member, Reader, load_members, load_members_with};
pub use claim::{Binding, Claim, Linkable, Verdict};
pub use error::{BadReferences, Error, UNDEFINED, duplicate, quoted};
pub use resolve::{Id, Resolution, resolve};
