//! Reads an operand in AT&T's syntax.

use super::form::Class;
use super::instruction::{Memory, Operand};
use super::registers::Register;
use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, Word, shown};

impl Assembler<'_> {
    pub(super) fn att_operand(&mut self, text: &mut Scanner) -> Parsed<Operand> {
        if text.eat(b'$') {
            return self.expression(text).map(Operand::Immediate);
        }
        let (is_indirect, mut memory) = (text.eat(b'*'), Memory::default());
        match self.register(text)? {
            Some(segment) if segment.class == Class::Segment && text.eat(b':') => {
                memory.segment = Some(segment.number)
            }
            Some(register) => return Ok(Operand::Register(register)),
            None => {}
        }
        let mut ahead = *text;
        let is_address = ahead.eat(b'(') && (ahead.peek() == b',' || self.register(&mut ahead)?.is_some());
        if !is_address {
            memory.displacement = self.expression(text)?;
        }
        if !text.eat(b'(') {
            return Ok(Operand::Memory(Memory {
                is_bare: !is_indirect && memory.segment.is_none(),
                ..memory
            }));
        }
        memory.base = self.register(text)?;
        if text.eat(b',') {
            memory.index = self.register(text)?;
            if (memory.index.is_none() || text.eat(b',')) && text.peek() != b')' {
                memory.set_scale(self.number(text)?)?;
            }
        }
        text.expect(b')').map(|()| Operand::Memory(memory))
    }

    /// Takes the register that comes next, if one does.
    pub(super) fn register(&mut self, text: &mut Scanner) -> Parsed<Option<Register>> {
        let mut ahead = *text;
        let has_sign = ahead.eat(b'%');
        if !has_sign && self.syntax != super::Syntax::Intel && self.register_names.is_empty() {
            return Ok(None);
        }
        let name = ahead.name();
        let mut register = match self.register_names.get(name).filter(|_| !has_sign) {
            Some(own) => Register::named(own),
            None => {
                Register::named(&Word::of(name)).filter(|_| has_sign || self.syntax == super::Syntax::Intel)
            }
        };
        match &mut register {
            None if has_sign => return Err(format!("there is no register {}", shown(name))),
            None => return Ok(None),
            Some(Register { class: Class::Stack, number, .. }) if ahead.eat(b'(') => {
                *number = u8::try_from(self.number(&mut ahead)?)
                    .ok()
                    .filter(|&it| it < 8)
                    .ok_or("the x87 has 8 registers")?;
                ahead.expect(b')')?;
            }
            Some(_) => {}
        }
        *text = ahead;
        Ok(register)
    }

    /// Takes a register that is all of the text, for a name to stand for.
    pub fn x86_register_name(&mut self, text: &mut Scanner) -> Option<Word> {
        let mut ahead = *text;
        let is_register = self.target.arch() == platform::Arch::X86_64
            && self.register(&mut ahead).ok()?.is_some()
            && ahead.is_done();
        is_register.then(|| {
            text.eat(b'%');
            let name = text.name();
            self.register_names.get(name).copied().unwrap_or_else(|| Word::of(name))
        })
    }
}
