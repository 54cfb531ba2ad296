//! Prints operands into a template, by their modifiers.

use asm::x86::{GENERAL, HIGH_BYTES};
use codegen::Reg;
use codegen::asm::OPERAND_SYMBOL;

use crate::encode::{Address, NO_REG, RIP, Size};

type Operand = codegen::asm::Operand<Address>;

fn general_name(number: u8, size: Size) -> &'static str {
    GENERAL[usize::from(number)][size as usize]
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

pub fn print(operand: Operand, index: usize, modifier: Option<char>) -> Option<String> {
    let size = match modifier {
        Some('b') => Some(Size::Byte),
        Some('w') => Some(Size::Word),
        Some('k') => Some(Size::Long),
        Some('q') => Some(Size::Quad),
        _ => None,
    };
    let general = |number, size| format!("%{}", general_name(number, size));
    Some(match (operand, modifier.filter(|_| size.is_none())) {
        (Operand::Register { reg, bytes: 32 }, None) => format!("%ymm{}", reg.number()),
        (Operand::Register { reg, .. }, None | Some('x')) if reg.is_float() => {
            format!("%xmm{}", reg.number())
        }
        (Operand::Register { reg, .. }, Some('t')) if reg.is_float() => format!("%ymm{}", reg.number()),
        (Operand::Register { reg, .. }, _) if reg.is_float() => return None,
        (Operand::Register { reg: Reg(number), bytes }, None) => {
            general(number, size.unwrap_or(Size::of_bytes(bytes.into())))
        }
        (Operand::Register { reg: Reg(number), .. }, Some('h')) => {
            format!("%{}", HIGH_BYTES.get(usize::from(number))?)
        }
        (Operand::Register { reg: Reg(number), .. }, Some('a')) => {
            print_address(Address::at(number, 0), index, 0)
        }
        (Operand::Register { bytes, .. }, Some('z')) => {
            ["b", "w", "l", "q"][Size::of_bytes(bytes.into()) as usize].into()
        }
        (Operand::Register { reg: Reg(number), .. }, Some('V')) => general_name(number, Size::Quad).into(),
        (Operand::Memory(address), None | Some('P' | 'a')) => print_address(address, index, 0),
        (Operand::Memory(address), Some('H')) => print_address(address, index, 8),
        (Operand::Number(value), None) => format!("${value}"),
        (Operand::Number(value), Some('c' | 'P' | 'p' | 'a')) => value.to_string(),
        (Operand::Number(value), Some('n')) => value.wrapping_neg().to_string(),
        (Operand::Symbol(_, offset), None) => format!("${OPERAND_SYMBOL}{index}{offset:+}"),
        (Operand::Symbol(_, offset), Some('c' | 'P' | 'p')) => format!("{OPERAND_SYMBOL}{index}{offset:+}"),
        (Operand::Symbol(_, offset), Some('a')) => format!("{OPERAND_SYMBOL}{index}{offset:+}(%rip)"),
        _ => return None,
    })
}
