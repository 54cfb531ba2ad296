//! What the two vectorizers share: `loops::vectorize`, and `slp` for straight code.
//!
//! Scalar instructions are first *read* as a graph of nodes, in which idioms such as a minimum or a saturating sum are
//! one node each, and every integer has a range. Nodes that do the same to neighbouring data are then *packed* into one,
//! whose *members* they are. A node is *written* for some number of turns, as vectors whose lanes are the members of
//! the first turn, then those of the second, and so on. So one mechanism serves a plain loop (one member, many turns),
//! straight code (many members, one turn), and loops that are unrolled, work on structs, or have vectors already.
//!
//! The cost of the result is counted as it is written, and what does not pay is left as garbage.

pub mod cost;
mod idioms;
pub mod node;
mod pack;
pub mod range;
mod read;
pub mod slp;
pub mod write;

/// What the vectorizers may do.
#[derive(Clone, Copy, Debug)]
pub struct Vectorizing {
    pub loops: bool,
    pub straight_code: bool,
    /// Float sums and products may be taken in another order, which rounds them differently.
    pub reorders_floats: bool,
}

impl Vectorizing {
    pub const NONE: Vectorizing = Vectorizing { loops: false, straight_code: false, reorders_floats: false };
}

impl Default for Vectorizing {
    fn default() -> Vectorizing {
        Vectorizing { loops: true, straight_code: true, reorders_floats: false }
    }
}
