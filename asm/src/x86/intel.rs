//! Reads an operand in Intel's syntax.
//!
//! Its registers and keywords are taken out, and brackets become sums. What is left is an ordinary expression.

use super::form::Class;
use super::instruction::{Instruction, Memory, Operand};
use super::registers::Register;
use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, is_name_byte};
use crate::source::string_length;

fn size_named(word: &[u8]) -> Option<u16> {
    Some(match word {
        b"byte" => 1,
        b"word" => 2,
        b"dword" => 4,
        b"fword" => 6,
        b"qword" | b"mmword" => 8,
        b"tbyte" | b"xword" => 10,
        b"oword" | b"xmmword" => 16,
        b"ymmword" => 32,
        b"zmmword" => 64,
        _ => return None,
    })
}

/// An operand while it is taken apart.
#[derive(Default)]
struct Parts {
    memory: Memory,
    rest: Vec<u8>,
    is_memory: bool,
    is_offset: bool,
    depth: u32,
}

impl Parts {
    fn add(&mut self, register: Register, factor: Option<i64>) -> Parsed {
        let Memory { base, index, .. } = &mut self.memory;
        if self.depth == 0 || !matches!(self.rest.trim_ascii_end(), [.., b'+' | b'(']) {
            return Err("a register of an address must be added within brackets".into());
        }
        self.rest.push(b'0');
        match (base.is_none() && factor.is_none() && !register.is_vector(), &index) {
            (true, _) => *base = Some(register),
            // The stack pointer cannot be an index.
            (false, None) if register.number == 4 && factor.is_none() && !register.is_vector() => {
                *index = base.replace(register)
            }
            (false, None) => {
                *index = Some(register);
                return self.memory.set_scale(factor.unwrap_or(1));
            }
            (false, Some(_)) => return Err("an address has too many registers".into()),
        }
        Ok(())
    }
}

impl Assembler<'_> {
    pub(super) fn intel_operand(
        &mut self,
        text: &mut Scanner,
        instruction: &mut Instruction,
    ) -> Parsed<Operand> {
        let mut ahead = *text;
        if let Some(register) = self.register(&mut ahead)?.filter(|_| matches!(ahead.peek(), b',' | b'{' | 0))
        {
            *text = ahead;
            return Ok(Operand::Register(register));
        }
        let mut parts = Parts::default();
        while !text.is_done() && !matches!(text.peek(), b',' | b'{') {
            self.intel_part(text, &mut parts, instruction)?;
        }
        let mut rest = Scanner::new(&parts.rest);
        let displacement = self.expression(&mut rest)?;
        rest.end()?;
        Ok(match parts.is_memory {
            false if parts.is_offset || displacement.constant().is_some() => Operand::Immediate(displacement),
            is_memory => Operand::Memory(Memory { displacement, is_bare: !is_memory, ..parts.memory }),
        })
    }

    fn intel_part(&mut self, text: &mut Scanner, parts: &mut Parts, instruction: &mut Instruction) -> Parsed {
        let follows_value = matches!(parts.rest.trim_ascii_end(), [.., last] if *last == b')' || *last == b'"' || is_name_byte(*last));
        let mut ahead = *text;
        if let Some(size) = ahead.keyword(size_named)
            && let Some(is_broadcast) =
                ahead.keyword(|it| matches!(it, b"ptr" | b"bcst").then_some(it == b"bcst"))
        {
            (*text, instruction.memory_size, parts.is_memory) = (ahead, size, true);
            instruction.broadcast = instruction.broadcast.or(is_broadcast.then_some(0));
        } else if text.eat_word("offset") {
            parts.is_offset = true;
            _ = text.eat_word("flat") && text.eat(b':');
        } else if text.eat(b'[') {
            parts.rest.extend(if follows_value { &b"+("[..] } else { b"(" });
            (parts.depth, parts.is_memory) = (parts.depth + 1, true);
        } else if text.eat(b']') {
            parts.rest.push(b')');
            parts.depth = parts.depth.saturating_sub(1);
        } else if !follows_value && let Some(register) = self.register(text)? {
            if register.class == Class::Segment && text.eat(b':') {
                (parts.memory.segment, parts.is_memory) = (Some(register.number), true);
                return Ok(());
            }
            let factor = text.eat(b'*').then(|| self.number(&mut Scanner::new(text.name()))).transpose()?;
            return parts.add(register, factor);
        } else if !text.eat_word("short") {
            return self.intel_token(text, parts);
        }
        Ok(())
    }

    /// Copies a part of the expression, unless it is the factor of a register behind it.
    fn intel_token(&mut self, text: &mut Scanner, parts: &mut Parts) -> Parsed {
        let length = match text.peek() {
            b'"' => string_length(text.rest),
            _ => text.rest.iter().take_while(|&&byte| is_name_byte(byte)).count().max(1),
        };
        let (token, mut ahead) = (text.advance(length), *text);
        if is_name_byte(token[0])
            && ahead.eat(b'*')
            && let Some(register) = self.register(&mut ahead)?
        {
            *text = ahead;
            return parts.add(register, Some(self.number(&mut Scanner::new(token))?));
        }
        parts.rest.extend(token);
        parts.rest.extend(is_name_byte(token[0]).then_some(b' '));
        Ok(())
    }
}
