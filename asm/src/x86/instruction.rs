//! An instruction as it is written, in either syntax.

use super::form::Class;
use super::registers::{IP, Register};
use crate::expression::Expr;
use crate::scan::{Parsed, Scanner, decimal, shown};

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Memory(Memory),
    Immediate(Expr),
}

#[derive(Clone, Copy, Default)]
pub struct Memory {
    pub segment: Option<u8>,
    pub base: Option<Register>,
    pub index: Option<Register>,
    /// The logarithm of the index's factor.
    pub shift: u8,
    pub displacement: Expr,
    /// It is only an expression, which a branch takes as its target.
    pub is_bare: bool,
}

impl Memory {
    pub fn set_scale(&mut self, factor: i64) -> Parsed {
        self.shift = [1, 2, 4, 8]
            .iter()
            .position(|&it| it == factor)
            .ok_or("an index's factor must be 1, 2, 4 or 8")? as u8;
        Ok(())
    }

    /// Whether its registers have 32 bits.
    pub fn is_short(&self) -> bool {
        self.base.or(self.index).is_some_and(|it| it.class == Class::Long)
            || self.index.is_some_and(|it| it.class == Class::Long)
    }

    pub fn check(&self) -> Parsed {
        let class = if self.is_short() { Class::Long } else { Class::Quad };
        let suits = |it: Register| it.is_vector() || it.class == class && !matches!(it.number, 4 | IP);
        let is_relative = self.base.is_some_and(|it| it.number == IP);
        match self.base.is_none_or(|it| it.class == class)
            && self.index.is_none_or(|it| suits(it) && !is_relative)
        {
            true => Ok(()),
            false => Err("these registers do not make an address".into()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Toward(u8),
    /// `{sae}`, which only suppresses exceptions.
    Unchanged,
}

/// An encoding that a word in braces asks for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wish {
    #[default]
    None,
    Vex,
    LongVex,
    Evex,
}

/// The prefixes that are written out, in the order of their bytes. Zero is none.
#[derive(Clone, Copy, Default)]
pub struct Prefixes {
    pub segment: u8,
    pub address: u8,
    pub data: u8,
    pub repeat: u8,
    pub lock: u8,
    pub rex: u8,
}

impl Prefixes {
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        [self.segment, self.address, self.data, self.repeat, self.lock].into_iter().filter(|&byte| byte != 0)
    }
}

pub const MAX_OPERANDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Instruction {
    /// In Intel's order.
    operands: [Operand; MAX_OPERANDS],
    count: usize,
    pub prefixes: Prefixes,
    /// In bytes, each zero if nothing gives it: the suffix's size, the first operand's, that in memory, and the vector's.
    pub size: u8,
    pub result_size: u8,
    pub memory_size: u16,
    pub vector_size: u8,
    /// With the number of elements, or zero if that is not given.
    pub broadcast: Option<u8>,
    pub mask: u8,
    pub zeroes: bool,
    pub rounding: Option<Rounding>,
    pub wish: Wish,
    /// `{store}` or `{load}`.
    pub stores: Option<bool>,
    /// `{disp8}` or `{disp32}`, in bytes.
    pub displacement_size: u8,
}

impl Instruction {
    pub const EMPTY: Instruction = Instruction {
        operands: [Operand::Register(Register::new(Class::Byte, 0)); MAX_OPERANDS],
        count: 0,
        prefixes: Prefixes { segment: 0, address: 0, data: 0, repeat: 0, lock: 0, rex: 0 },
        size: 0,
        result_size: 0,
        memory_size: 0,
        vector_size: 0,
        broadcast: None,
        mask: 0,
        zeroes: false,
        rounding: None,
        wish: Wish::None,
        stores: None,
        displacement_size: 0,
    };

    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.count]
    }

    pub fn push(&mut self, operand: Operand) -> Parsed {
        *self.operands.get_mut(self.count).ok_or("too many operands")? = operand;
        self.count += 1;
        Ok(())
    }

    pub fn set_operands(&mut self, operands: &[Operand]) {
        self.count = operands.len();
        self.operands_mut().copy_from_slice(operands);
    }

    pub fn has_memory(&self) -> bool {
        self.operands().iter().any(|it| matches!(it, Operand::Memory(_)))
    }

    /// Reads the words in braces that come next, before the instruction or among its operands.
    pub fn read_braces(&mut self, text: &mut Scanner) -> Parsed {
        while text.eat(b'{') {
            text.eat(b'%');
            let word = crate::scan::Word::of(text.take_while(|byte| byte != b'}').trim_ascii());
            match &*word {
                [b'k', number @ b'1'..=b'7'] => self.mask = number - b'0',
                b"z" => self.zeroes = true,
                [b'1', b't', b'o', count @ ..] if let Some(count @ 2..=32) = decimal(count) => {
                    self.broadcast = Some(count as u8)
                }
                b"sae" => self.rounding = Some(Rounding::Unchanged),
                [b'r', way, b'-', b's', b'a', b'e']
                    if let Some(way) = b"nduz".iter().position(|it| it == way) =>
                {
                    self.rounding = Some(Rounding::Toward(way as u8))
                }
                b"vex" | b"vex2" => self.wish = Wish::Vex,
                b"vex3" => self.wish = Wish::LongVex,
                b"evex" => self.wish = Wish::Evex,
                b"load" | b"store" => self.stores = Some(word[0] == b's'),
                b"disp8" => self.displacement_size = 1,
                b"disp32" => self.displacement_size = 4,
                b"rex" => self.prefixes.rex |= super::REX,
                b"nooptimize" => {}
                other => return Err(format!("{} has no meaning in braces", shown(other))),
            }
            text.expect(b'}')?;
        }
        Ok(())
    }
}
