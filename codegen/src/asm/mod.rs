//! What the text of a GNU `asm` statement has in common on every machine.

mod expression;
mod operand;
mod template;

pub use expression::{Value, evaluate, is_name_character};
pub use operand::{Bound, OPERAND_SYMBOL, Operand};
pub use template::Template;

/// Which of `count` statements defines the label that statement `from` calls `name`. `1f` and `1b` are
/// the nearest label `1` after and before it.
pub fn find_label(
    name: &str,
    from: usize,
    count: usize,
    is_label: impl Fn(usize, &str) -> bool,
) -> Option<usize> {
    let numbered = name.starts_with(|c: char| c.is_ascii_digit());
    let wanted = if numbered { &name[..name.len() - 1] } else { name };
    let is_wanted = |&index: &usize| is_label(index, wanted);
    match (numbered, name.ends_with('f')) {
        (true, true) => (from..count).find(is_wanted),
        (true, false) => (0..from).rfind(is_wanted),
        (false, _) => (0..count).find(is_wanted),
    }
}
