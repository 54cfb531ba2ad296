//! The directives `.align`, `.balign` and `.p2align`.
//!
//! A statement is assembled as if it started at a multiple of its greatest alignment, and is then put there.

use ir::Target;

use super::{Value, evaluate};

/// Keeps the padding in proportion to the text that asks for it.
const MAX_ALIGN: i64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Align {
    pub bytes: u32,
    /// What to pad with, if not with instructions that do nothing.
    pub fill: Option<u8>,
    /// If it takes more padding than this, there is none.
    most: u32,
}

impl Align {
    /// Gives nothing for another directive.
    pub fn parse(name: &str, arguments: &str, target: Target) -> Option<Result<Align, String>> {
        let is_power = match name {
            ".align" => target != Target::X86_64Linux,
            ".balign" => false,
            ".p2align" => true,
            _ => return None,
        };
        Some(Align::of(arguments, is_power).ok_or_else(|| {
            format!(
                "`{name} {arguments}` does not ask for a power of two up to the limit of {MAX_ALIGN} bytes"
            )
        }))
    }

    fn of(arguments: &str, is_power: bool) -> Option<Align> {
        let mut numbers = [None; 3];
        for (nth, text) in arguments.split(',').map(str::trim).enumerate().filter(|it| !it.1.is_empty()) {
            let text = text.strip_prefix('#').unwrap_or(text);
            *numbers.get_mut(nth)? = Some(evaluate(text).and_then(Value::constant).filter(|&it| it >= 0)?);
        }
        let [amount, fill, most] = numbers;
        let bytes = if is_power { 1 << amount?.min(32) } else { amount?.max(1) };
        let most = most.filter(|&most| most > 0).map_or(bytes, |most| most.min(bytes));
        (bytes <= MAX_ALIGN && bytes.count_ones() == 1).then_some(Align {
            bytes: bytes as u32,
            fill: fill.map(|fill| fill as u8),
            most: most as u32,
        })
    }

    /// How many bytes it adds at `offset` from the statement's start.
    pub fn padding(self, offset: usize) -> usize {
        let wanted = offset.wrapping_neg() % self.bytes as usize;
        if wanted <= self.most as usize { wanted } else { 0 }
    }
}
