//! Prints operands into a template, by their modifiers.

use codegen::asm::{OPERAND_SYMBOL, Template, symbol_operand};
use ir::Sym;

use super::Operand;
use super::registers::{HIGH_BYTES, general_name};
use crate::encode::{Address, NO_REG, RIP, Size};

pub fn operand_symbol(name: &str, operands: &[Operand]) -> Option<Sym> {
    match operands.get(symbol_operand(name)?)? {
        Operand::Symbol(sym, _) => Some(*sym),
        Operand::Mem(address) => address.symbol.map(|(_, sym)| sym),
        _ => None,
    }
}

pub fn substitute(template: &str, operands: &[Operand], unique: u32) -> Result<String, String> {
    let print = &|index: usize, modifier| print(operands[index], index, modifier);
    Template { operands: operands.len(), print, unique, has_alternatives: true }.substitute(template)
}

/// Like gcc, it leaves out a displacement of zero, so that a template may write its own in front.
fn print_address(address: Address, operand_index: usize, extra: i64) -> String {
    let register = |number| match number {
        NO_REG => String::new(),
        RIP => "%rip".into(),
        _ => format!("%{}", general_name(number, Size::Quad)),
    };
    let registers = match (address.base, address.index) {
        (NO_REG, NO_REG) => String::new(),
        (base, NO_REG) => format!("({})", register(base)),
        (base, index) => format!("({},{},{})", register(base), register(index), 1 << address.scale),
    };
    match i64::from(address.disp) + extra {
        disp if address.symbol.is_some() => format!("{OPERAND_SYMBOL}{operand_index}{disp:+}{registers}"),
        0 if !registers.is_empty() => registers,
        disp => format!("{disp}{registers}"),
    }
}

fn print(operand: Operand, index: usize, modifier: Option<char>) -> Option<String> {
    let size = match modifier {
        Some('b') => Some(Size::Byte),
        Some('w') => Some(Size::Word),
        Some('k') => Some(Size::Long),
        Some('q') => Some(Size::Quad),
        _ => None,
    };
    let general = |number, size| format!("%{}", general_name(number, size));
    Some(match (operand, modifier.filter(|_| size.is_none())) {
        (Operand::Gpr { number, bytes }, None) => {
            general(number, size.unwrap_or(Size::of_bytes(bytes.into())))
        }
        (Operand::Gpr { number, .. }, Some('h')) => format!("%{}", HIGH_BYTES.get(usize::from(number))?),
        (Operand::Gpr { number, .. }, Some('a')) => print_address(Address::at(number, 0), index, 0),
        (Operand::Gpr { bytes, .. }, Some('z')) => {
            ["b", "w", "l", "q"][Size::of_bytes(bytes.into()) as usize].into()
        }
        (Operand::Xmm(number), None | Some('x')) => format!("%xmm{number}"),
        (Operand::Xmm(number), Some('t')) => format!("%ymm{number}"),
        (Operand::Mem(address), None | Some('P')) => print_address(address, index, 0),
        (Operand::Mem(address), Some('H')) => print_address(address, index, 8),
        (Operand::Imm(value), None) => format!("${value}"),
        (Operand::Imm(value), Some('c' | 'P' | 'p' | 'a')) => value.to_string(),
        (Operand::Imm(value), Some('n')) => value.wrapping_neg().to_string(),
        (Operand::Symbol(_, offset), None) => format!("${OPERAND_SYMBOL}{index}{offset:+}"),
        (Operand::Symbol(_, offset), Some('c' | 'P' | 'p')) => format!("{OPERAND_SYMBOL}{index}{offset:+}"),
        (Operand::Symbol(_, offset), Some('a')) => format!("{OPERAND_SYMBOL}{index}{offset:+}(%rip)"),
        _ => return None,
    })
}
