//! Prints operands into a template, by their modifiers.

use codegen::asm::OPERAND_SYMBOL;

/// One in memory is at the address in the register of that number.
type Operand = codegen::asm::Operand<u8>;

pub fn print(operand: Operand, index: usize, modifier: Option<char>) -> Option<String> {
    Some(match (operand, modifier) {
        (Operand::Register { reg, .. }, None) => {
            format!("{}{}", if reg.is_float() { 'v' } else { 'x' }, reg.number())
        }
        (Operand::Register { reg, .. }, Some(size @ ('w' | 'x'))) if !reg.is_float() => {
            format!("{size}{}", reg.number())
        }
        (Operand::Register { reg, .. }, Some(size @ ('b' | 'h' | 's' | 'd' | 'q'))) if reg.is_float() => {
            format!("{size}{}", reg.number())
        }
        (Operand::Register { reg, .. }, Some('a')) if !reg.is_float() => format!("[x{}]", reg.number()),
        (Operand::Memory(base), None) => format!("[x{base}]"),
        (Operand::Number(0), Some(size @ ('w' | 'x'))) => format!("{size}zr"),
        (Operand::Number(value), None | Some('c' | 'w' | 'x')) => value.to_string(),
        (Operand::Number(value), Some('n')) => value.wrapping_neg().to_string(),
        (Operand::Symbol(_, offset), None | Some('c')) => format!("{OPERAND_SYMBOL}{index}{offset:+}"),
        _ => return None,
    })
}
