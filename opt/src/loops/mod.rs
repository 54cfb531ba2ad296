//! The passes that work on one loop at a time. A function without a cycle pays nothing for them.

pub mod bulk;
pub mod carry;
pub mod hoist;
pub mod ranges;
pub mod unroll;
pub mod widen;
