//! From an instruction's arguments to the fields of the encoder, with the checks that all families need.

use codegen::{Reloc, RelocKind};
use ir::Sym;

use super::mnemonics::{Branch, Family, Integer, MOVE_SCALAR, STORE_STATUS_WORD, Vector};
use super::registers::Register;
use super::syntax::{Argument, Memory, narrow};
use crate::encode::{Address, BYTE_REG, BYTE_RM, Encoder, Imm, Opcode, RIP, Rm, Size, fits_byte};
use codegen::asm::Value;

pub type Outcome<T = ()> = Result<T, &'static str>;

pub const INVALID_OPERANDS: &str = "invalid operands";
const OUT_OF_RANGE: &str = "a constant out of range";

/// Encodes one instruction.
pub struct Emitter<'a> {
    pub out: &'a mut Encoder,
    /// What the one name among the arguments stands for.
    pub symbol: Option<Sym>,
    pub suffix: Option<Size>,
}

/// An opcode's extension, in the place of a register.
pub fn extension(number: u8) -> Register {
    Register::General(number, Size::Long)
}

/// A constant of one byte, whatever the size of the other operands.
pub fn byte_constant(value: &Value) -> Outcome<Imm> {
    let number = value.constant().and_then(|number| narrow(number, Size::Byte)).ok_or(OUT_OF_RANGE)?;
    Ok(Imm::byte(number as i32))
}

/// A constant as wide as the operands. Those of 64 bits extend the sign of 32.
pub fn sized_constant(value: &Value, size: Size) -> Outcome<Imm> {
    let number = narrow(value.number, size).and_then(|number| i32::try_from(number).ok());
    let has_room = value.name.is_none() || size.bits() >= 32;
    Ok(Imm::sized(size, number.filter(|_| has_room).ok_or(OUT_OF_RANGE)?))
}

fn encoding(register: Register) -> Outcome<u8> {
    match register {
        Register::General(number, _) | Register::HighByte(number) | Register::Vector { number, .. } => {
            Ok(number)
        }
        Register::Stack(_) => Err(INVALID_OPERANDS),
    }
}

impl Emitter<'_> {
    pub fn instruction(&mut self, family: Family, arguments: &[Argument]) -> Outcome {
        let has_vector = arguments.iter().any(|it| matches!(it, Argument::Register(Register::Vector { .. })));
        match (family, arguments) {
            (Family::Fixed(bytes), []) => self.out.raw(bytes),
            (Family::Integer(Integer::Move), _) if has_vector && self.suffix == Some(Size::Quad) => {
                self.vector(Vector::MoveScalar(Size::Quad), MOVE_SCALAR, false, arguments)?;
            }
            (Family::Integer(integer), _) => self.integer(integer, arguments)?,
            (Family::Vector { form, opcode, is_vex }, _) => self.vector(form, opcode, is_vex, arguments)?,
            (Family::Branch(branch @ (Branch::Call | Branch::Jump)), [target]) => {
                self.require_quad(target)?;
                let number = if matches!(branch, Branch::Call) { 2 } else { 4 };
                self.op(Opcode::one(0xff), Size::Long, extension(number), target)?;
            }
            (Family::InMemory(opcode, size, number), [memory @ Argument::Memory(_)]) => {
                self.op(opcode, size, extension(number), memory)?;
            }
            (Family::InMemory(opcode, _, number), [Argument::Register(Register::General(0, Size::Word))])
                if (opcode, number) == STORE_STATUS_WORD =>
            {
                self.out.raw(&[0xdf, 0xe0]);
            }
            (Family::OnStack([first, second], Some(place)), [])
            | (Family::OnStack([first, second], _), &[Argument::Register(Register::Stack(place))]) => {
                self.out.raw(&[first, second + place]);
            }
            _ => return Err(INVALID_OPERANDS),
        }
        Ok(())
    }

    /// The size that the suffix and all the registers agree on. The arguments may not be constants.
    pub fn size(&self, arguments: &[&Argument]) -> Outcome<Size> {
        self.stated_size(arguments)?.ok_or("operands of unknown size")
    }

    pub fn stated_size(&self, arguments: &[&Argument]) -> Outcome<Option<Size>> {
        let mut agreed = self.suffix;
        for argument in arguments {
            let size = match argument {
                Argument::Register(Register::General(_, size)) => *size,
                Argument::Register(Register::HighByte(_)) => Size::Byte,
                Argument::Memory(_) => continue,
                _ => return Err(INVALID_OPERANDS),
            };
            if *agreed.get_or_insert(size) != size {
                return Err("operands of different sizes");
            }
        }
        Ok(agreed)
    }

    /// For branches and the stack, which work on 64 bits without being told.
    pub fn require_quad(&self, argument: &Argument) -> Outcome {
        matches!(self.stated_size(&[argument])?, None | Some(Size::Quad))
            .then_some(())
            .ok_or(INVALID_OPERANDS)
    }

    /// Writes the prefixes that the address needs.
    fn address(&mut self, memory: &Memory) -> Outcome<Address> {
        let Memory { segment, displacement, base, index, scale, is_narrow } = *memory;
        self.out.raw(segment.as_slice());
        self.out.raw(is_narrow.then_some(0x67).as_slice());
        let number =
            if is_narrow { narrow(displacement.number, Size::Long) } else { Some(displacement.number) };
        let disp = number.and_then(|number| i32::try_from(number).ok()).ok_or(OUT_OF_RANGE)?;
        let kind = if base == RIP { RelocKind::Rel32 } else { RelocKind::Abs32Signed };
        let symbol = displacement.name.and(self.symbol).map(|sym| (kind, sym));
        // A relative addend also counts the instruction's remaining bytes, for which there must be room.
        if symbol.is_some() && disp < i32::MIN + 8 {
            return Err(OUT_OF_RANGE);
        }
        Ok(Address { base, index, scale, disp, symbol })
    }

    fn rm(&mut self, argument: &Argument) -> Outcome<Rm> {
        match argument {
            Argument::Register(register) => encoding(*register).map(Rm::Reg),
            Argument::Memory(memory) => self.address(memory).map(Rm::Mem),
            Argument::Immediate(_) => Err(INVALID_OPERANDS),
        }
    }

    pub fn op(&mut self, opcode: Opcode, size: Size, reg: Register, rm: &Argument) -> Outcome {
        self.op_imm(opcode, size, reg, rm, Imm::NONE)
    }

    pub fn op_imm(&mut self, opcode: Opcode, size: Size, reg: Register, rm: &Argument, imm: Imm) -> Outcome {
        let registers = [reg, if let Argument::Register(other) = rm { *other } else { extension(0) }];
        let [reg_is_byte, rm_is_byte] = registers.map(|it| matches!(it, Register::General(_, Size::Byte)));
        let byte_operands = u8::from(reg_is_byte) * BYTE_REG + u8::from(rm_is_byte) * BYTE_RM;
        let field = self.rm(rm)?;
        let start = self.out.bytes.len();
        self.out.op_imm(opcode.on_bytes(byte_operands), size, encoding(reg)?, field, imm);
        // With a REX prefix, the encodings of the high bytes name other registers.
        let first = self.out.bytes[start..].iter().find(|byte| !matches!(byte, 0x66 | 0xf2 | 0xf3));
        if registers.iter().any(|it| matches!(it, Register::HighByte(_)))
            && matches!(first, Some(0x40..=0x4f))
        {
            return Err("a high byte register beside one that needs a REX prefix");
        }
        Ok(())
    }

    /// `registers` are the ModRM field and the extra source.
    pub fn vex(
        &mut self,
        opcode: Opcode,
        size: Size,
        registers: [Register; 2],
        rm: &Argument,
        imm: Imm,
    ) -> Outcome {
        const TWO_BYTE_VEX: u8 = 0xc5;
        const WIDE: u8 = 4;
        let field = self.rm(rm)?;
        let start = self.out.bytes.len();
        self.out.vex(opcode, size, [encoding(registers[0])?, encoding(registers[1])?], field, imm);
        let is_wide = |register: &Register| matches!(register, Register::Vector { is_wide: true, .. });
        if registers.iter().any(is_wide) || matches!(rm, Argument::Register(register) if is_wide(register)) {
            let last_of_prefix = start + if self.out.bytes[start] == TWO_BYTE_VEX { 1 } else { 2 };
            self.out.bytes[last_of_prefix] |= WIDE;
        }
        Ok(())
    }

    /// An instruction that ends in `value`, as wide as the operands or, if it fits, as the `short` opcode's byte.
    pub fn op_constant(
        &mut self,
        [full, short]: [Opcode; 2],
        size: Size,
        reg: Register,
        rm: &Argument,
        value: &Value,
    ) -> Outcome {
        let imm = sized_constant(value, size)?;
        if let Some(sym) = value.name.and(self.symbol) {
            self.op_imm(full, size, reg, rm, Imm { bits: 0, ..imm })?;
            let offset = self.out.bytes.len() as u32 - 4;
            self.out.relocs.push(Reloc { offset, kind: RelocKind::Abs32Signed, sym, addend: imm.bits });
            Ok(())
        } else if short != full && size != Size::Byte && fits_byte(imm.bits) {
            self.op_imm(short, size, reg, rm, Imm::byte(imm.bits))
        } else {
            self.op_imm(full.sized(size, 0), size, reg, rm, imm)
        }
    }
}
