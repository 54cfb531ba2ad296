//! A statement together with the places that its operands got.

use asm::{Assembly, Definitions, Role};
use ir::{Arch, Decls, InlineAsm, Sym};

use super::Template;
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
    pub definitions: &'a Definitions,
}

/// A statement's code, with what else it defines and refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub assembly: Assembly,
    /// The symbols that names in its text stand for.
    pub names: Vec<(String, Sym)>,
}

impl<Address: Copy> Bound<'_, Address> {
    /// `print` gets each operand with its number and its modifier. `symbol_in` gives the symbol of an address.
    pub fn assemble(
        &self,
        print: fn(Operand<Address>, usize, Option<char>) -> Option<String>,
        symbol_in: fn(Address) -> Option<Sym>,
    ) -> Result<Statement, String> {
        let (target, print) =
            (self.decls.target, &|index: usize, modifier| print(self.operands[index], index, modifier));
        let has_alternatives = target.arch() == Arch::X86_64;
        let template =
            Template { operands: self.operands.len(), print, unique: self.unique, has_alternatives };
        let text = template.substitute(&self.asm.template)?;
        let options = asm::Options {
            target,
            role: Role::Statement,
            definitions: Some(self.definitions),
            ..Default::default()
        };
        let (assembly, _) =
            asm::assemble(&options, &self.asm.location, text.as_bytes()).map_err(|messages| {
                messages.into_iter().find(|it| it.is_error).map(|it| it.text).unwrap_or_default()
            })?;
        let operands = self.operands.iter().enumerate().filter_map(|(index, operand)| match *operand {
            Operand::Symbol(sym, _) => Some((index, sym)),
            Operand::Memory(address) => Some((index, symbol_in(address)?)),
            _ => None,
        });
        let named = self.asm.symbols.iter().map(|&sym| (self.decls[sym].name.clone(), sym));
        Ok(Statement {
            assembly,
            names: operands
                .map(|(index, sym)| (format!("{OPERAND_SYMBOL}{index}"), sym))
                .chain(named)
                .collect(),
        })
    }
}
