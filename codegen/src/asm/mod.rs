//! GNU `asm` statements: their operands go into the text, and the crate `asm` assembles that.

mod statement;
mod template;

pub use statement::{Bound, OPERAND_SYMBOL, Operand, Statement};
pub use template::Template;
