//! The intermediate representation of bootlift.

mod ids;
mod target;
mod types;

pub use ids::{Block, EdgeId, SigId, SlotId, Sym, Value};
pub use target::Target;
pub use types::Type;
