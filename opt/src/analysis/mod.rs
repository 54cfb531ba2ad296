//! What passes ask about a function. None of it changes the function.
//!
//! | Module | Answers |
//! |---|---|
//! | `graph` | order, dominators, loops, frequencies and uses, kept until the editor changes what they rest on |
//! | `relation` | what one comparison says of another |
//! | `origin` | which object an address comes from, and whether it escapes |
//! | `alias` | whether two accesses may overlap |
//! | `effects` | what a function reads and writes |
//! | `natural` | the blocks, entries and latches of one loop |
//! | `linear` | sums of what stays the same in a loop |
//! | `evolution` | how values change from turn to turn, and how many turns there are |
//! | `dependence` | whether accesses in different turns may overlap |

pub mod alias;
pub mod cycles;
pub mod dependence;
pub mod effects;
pub mod evolution;
pub mod graph;
pub mod linear;
pub mod natural;
pub mod origin;
pub mod relation;
