//! x86-64: every instruction that iced-x86 knows, in AT&T's syntax and in Intel's.
//!
//! `att` and `intel` read the operands, `spelling` finds what the name may mean, and `choose` takes the best of the
//! forms that `encode` can write.

mod att;
mod choose;
mod encode;
mod form;
mod instruction;
mod intel;
mod registers;
mod spelling;
mod table;

use encode::{Encoded, SEGMENT_PREFIXES};
use form::{Class, Mnemonic, Role, Slot};
use instruction::{Instruction, Memory, Operand, Prefixes};
use registers::Register;
pub(crate) use registers::dwarf_number;
pub use registers::{GENERAL, HIGH_BYTES, Named};

use crate::assembler::Assembler;
use crate::directives::Handled;
use crate::fixups::Field;
use crate::scan::{Parsed, Scanner, Word, shown};
use crate::sections::Filling;

const REX: u8 = 0x40;
const JUMP: u8 = 0xeb;
const JUMP_IF: u8 = 0x70;
pub(crate) const SHORT_JUMP: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Att,
    Intel,
}

pub(crate) fn short_jump(condition: Option<u8>) -> u8 {
    condition.map_or(JUMP, |condition| JUMP_IF + condition)
}

/// What precedes its distance of four bytes.
pub(crate) fn long_jump(condition: Option<u8>) -> Vec<u8> {
    condition.map_or_else(|| vec![0xe9], |condition| vec![0x0f, 0x80 + condition])
}

/// Appends `len` bytes that do nothing, in as few instructions as decode quickly.
pub fn pad_with_nops(bytes: &mut Vec<u8>, mut len: usize) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0f, 0x1f, 0x00],
        &[0x0f, 0x1f, 0x40, 0],
        &[0x0f, 0x1f, 0x44, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
        &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
        &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
    ];
    while len > 0 {
        let nop = NOPS[len.min(NOPS.len()) - 1];
        bytes.extend_from_slice(nop);
        len -= nop.len();
    }
}

/// The place among `prefixes` of the one that `name` is, and its byte.
fn prefix<'p>(name: &[u8], prefixes: &'p mut Prefixes) -> Option<(&'p mut u8, u8)> {
    Some(match name {
        b"lock" => (&mut prefixes.lock, 0xf0),
        b"rep" | b"repe" | b"repz" | b"xrelease" => (&mut prefixes.repeat, 0xf3),
        b"repne" | b"repnz" | b"bnd" | b"xacquire" => (&mut prefixes.repeat, 0xf2),
        b"data16" => (&mut prefixes.data, 0x66),
        b"addr32" => (&mut prefixes.address, 0x67),
        b"notrack" => (&mut prefixes.segment, 0x3e),
        [_, b's'] => (&mut prefixes.segment, SEGMENT_PREFIXES[usize::from(Register::named(name)?.number)]),
        b"rex" => (&mut prefixes.rex, REX),
        b"rex64" => (&mut prefixes.rex, REX | 8),
        [b'r', b'e', b'x', b'.', bits @ ..] => {
            let add = |rex: u8, bit: &u8| Some(rex | 1 << b"bxrw".iter().position(|it| it == bit)?);
            (&mut prefixes.rex, bits.iter().try_fold(REX, add)?)
        }
        _ => return None,
    })
}

impl Assembler<'_> {
    pub(crate) fn x86_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        self.syntax = match name {
            "intel_syntax" => Syntax::Intel,
            "att_syntax" => Syntax::Att,
            _ => return None,
        };
        _ = text.eat_word("prefix") || self.syntax == Syntax::Intel && text.eat_word("noprefix");
        Some(Ok(()))
    }

    pub(crate) fn x86_instruction(&mut self, mut text: Scanner) -> Parsed {
        let (whole, mut instruction) = (text.rest, Instruction::EMPTY);
        let Some(name) = self.read_prefixes(&mut text, &mut instruction)? else { return Ok(()) };
        self.read_operands(&mut text, &mut instruction)?;
        let mut is_known = false;
        for nth in 0..spelling::MEANINGS {
            let mut instruction = instruction;
            let Some(mnemonic) = spelling::meaning(nth, &name, &mut instruction) else { continue };
            let mnemonic = spelling::complete(mnemonic, &mut instruction, self.syntax)?;
            if self
                .put_instruction(mnemonic, &instruction)
                .map_err(|problem| format!("{problem} in {}", shown(whole)))?
            {
                return Ok(());
            }
            is_known = true;
        }
        Err(if is_known {
            format!("invalid operands in {}", shown(whole))
        } else {
            format!("unknown instruction {}", shown(whole))
        })
    }

    /// Gives the instruction's name, unless there are only prefixes. Those are then written.
    fn read_prefixes(&mut self, text: &mut Scanner, instruction: &mut Instruction) -> Parsed<Option<Word>> {
        loop {
            instruction.read_braces(text)?;
            if text.is_done() {
                let Prefixes { rex, .. } = instruction.prefixes;
                self.sections
                    .run()
                    .bytes
                    .extend(instruction.prefixes.bytes().chain((rex != 0).then_some(rex)));
                return Ok(None);
            }
            let name = text.word();
            let Some((place, byte)) = prefix(&name, &mut instruction.prefixes) else {
                if text.rest.starts_with(b",p") {
                    text.advance(1);
                    instruction.prefixes.segment = if &*text.word() == b"pt" { 0x3e } else { 0x2e };
                }
                return Ok(Some(name));
            };
            if *place != 0 {
                self.sections.put(&[*place]);
            }
            *place = byte;
            text.eat(b'/');
        }
    }

    fn read_operands(&mut self, text: &mut Scanner, instruction: &mut Instruction) -> Parsed {
        self.list(text, |this, text| {
            if text.peek() != b'{' {
                let operand = if this.syntax == Syntax::Att {
                    this.att_operand(text)
                } else {
                    this.intel_operand(text, instruction)
                }?;
                // A port is written like an address.
                if let Operand::Memory(memory) = operand
                    && memory.base != Some(Register::new(Class::Word, 2))
                {
                    memory.check()?;
                }
                instruction.push(operand)?;
            }
            instruction.read_braces(text)
        })?;
        if self.syntax == Syntax::Att {
            instruction.operands_mut().reverse();
        }
        text.end()
    }

    /// Says whether the mnemonic takes these operands.
    fn put_instruction(&mut self, mnemonic: Mnemonic, instruction: &Instruction) -> Parsed<bool> {
        if let [Operand::Memory(Memory { is_bare: true, displacement: target, .. })] = *instruction.operands()
            && let Some(short) =
                mnemonic.forms().find(|it| it.slots().eq([Slot(Class::Byte, Role::Branch(1))]))
            && let opcode @ (JUMP | JUMP_IF..0x80) = short.opcode as u8
        {
            let condition = (opcode != JUMP).then_some(opcode & 15);
            let size = if instruction.displacement_size == 4 {
                long_jump(condition).len() as u64 + 4
            } else {
                SHORT_JUMP
            };
            self.sections.run().bytes.extend(instruction.prefixes.bytes());
            self.sections.add_gap(Filling::Jump { target, condition }, size, self.source.location);
            return Ok(true);
        }
        let encoded = choose::choose(mnemonic, instruction, self.syntax)?;
        Ok(encoded.map(|encoded| self.put_encoded(&encoded)).is_some())
    }

    fn put_encoded(&mut self, encoded: &Encoded) {
        for open in encoded.open.into_iter().flatten() {
            self.add_fixup(open.at.into(), Field::Bytes(open.size, open.usage), open.value);
        }
        self.sections.put(encoded.bytes());
    }
}
