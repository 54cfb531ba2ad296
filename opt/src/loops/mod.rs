//! The passes that work on one loop at a time. A function without a cycle pays nothing for them.

pub mod batch;
pub mod carry;
pub mod defer;
pub mod forward;
mod front;
pub mod hoist;
pub mod ranges;
pub mod reduce;
pub mod repeat;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod widen;
