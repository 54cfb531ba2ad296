//! The passes that work on one function, whatever its loops.

pub mod dce;
pub mod extend;
pub mod flow;
pub mod pairs;
pub mod recursion;
pub mod scopes;
pub mod select;
pub mod share;
pub mod simplify;
pub mod sink;
pub mod sizes;
pub mod slots;
pub mod strict;
pub mod thread;
