//! What the text of a GNU `asm` statement has in common on every machine.

mod align;
mod expression;
mod labels;
mod operand;
mod template;

pub use align::Align;
pub use expression::{Value, evaluate, is_name_character};
pub use labels::Labels;
pub use operand::{Bound, OPERAND_SYMBOL, Operand};
pub use template::Template;

/// Fails with the text of an `.error` directive.
pub fn raise_error(name: &str, arguments: &str) -> Result<(), String> {
    if name.eq_ignore_ascii_case(".error") { Err(arguments.trim().trim_matches('"').into()) } else { Ok(()) }
}
