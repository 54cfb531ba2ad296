//! A statement together with the places that its operands got.

use ir::{Decls, InlineAsm, Sym};

use super::Template;
use super::expression::check_nesting;
use crate::Reg;

/// With the operand's number after it, the name that a symbol has in the text. Its own could be any.
pub const OPERAND_SYMBOL: &str = ".operand";

/// Where an operand is, once registers are allocated.
#[derive(Clone, Copy, Debug)]
pub enum Operand<Address> {
    Register {
        reg: Reg,
        bytes: u8,
    },
    Memory(Address),
    Number(i64),
    /// A constant that is an address, with its offset.
    Symbol(Sym, i32),
}

/// A statement that is ready for the assembler.
pub struct Bound<'a, Address> {
    pub asm: &'a InlineAsm,
    pub operands: &'a [Operand<Address>],
    /// The value of `%=`.
    pub unique: u32,
    pub decls: &'a Decls,
}

impl<Address: Copy> Bound<'_, Address> {
    /// The template with its operands in it. `print` gets each with its number and its modifier.
    pub fn text(
        &self,
        print: fn(Operand<Address>, usize, Option<char>) -> Option<String>,
        has_alternatives: bool,
    ) -> Result<String, String> {
        check_nesting(&self.asm.template)?;
        let print = &|index: usize, modifier| print(self.operands[index], index, modifier);
        Template { operands: self.operands.len(), print, unique: self.unique, has_alternatives }
            .substitute(&self.asm.template)
    }

    /// The symbol that has this name in the text. `symbol_in` gives that of an operand in memory.
    pub fn symbol(&self, name: &str, symbol_in: fn(Address) -> Option<Sym>) -> Option<Sym> {
        let index = name.strip_prefix(OPERAND_SYMBOL).and_then(|digits| digits.parse::<usize>().ok());
        match index.and_then(|index| self.operands.get(index)) {
            Some(&Operand::Symbol(sym, _)) => Some(sym),
            Some(&Operand::Memory(address)) => symbol_in(address),
            _ => self
                .asm
                .symbols
                .iter()
                .copied()
                .find(|&sym| self.decls[sym].name == self.decls.target.c_name(name)),
        }
    }
}
