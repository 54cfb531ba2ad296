//! The forms of the integer instructions.

use codegen::{Reloc, RelocKind};

use super::emit::{Emitter, INVALID_OPERANDS, Outcome, byte_constant, extension, sized_constant};
use super::mnemonics::Integer;
use super::registers::Register::{self, General};
use super::syntax::Argument::{self, Immediate, Memory, Register as Reg};
use crate::encode::{Imm, Opcode, Size, fits_byte};
use codegen::asm::Value;

const CL: Argument = Reg(General(1, Size::Byte));

impl Emitter<'_> {
    pub fn integer(&mut self, family: Integer, arguments: &[Argument]) -> Outcome {
        use Integer::*;
        let (one, two) = (Opcode::one, Opcode::two);
        match (family, arguments) {
            (Arithmetic(number), [Immediate(value), to]) => {
                self.op_constant([one(0x81), one(0x83)], self.size(&[to])?, extension(number), to, value)
            }
            (Arithmetic(number), [Reg(from), to]) => self.any_size(one(8 * number + 1), *from, to),
            (Arithmetic(number), [from, Reg(to)]) => self.any_size(one(8 * number + 3), *to, from),
            (Test, [Immediate(value), other]) => {
                self.op_constant([one(0xf7); 2], self.size(&[other])?, extension(0), other, value)
            }
            (Test, [Reg(reg), other] | [other, Reg(reg)]) => self.any_size(one(0x85), *reg, other),
            (Move, [Immediate(value), to]) => self.move_constant(value, to),
            (Move, [Reg(from), to]) => self.any_size(one(0x89), *from, to),
            (Move, [from, Reg(to)]) => self.any_size(one(0x8b), *to, from),
            (MoveAbsolute, [Immediate(value), to @ Reg(General(number, Size::Quad))]) => {
                self.require_quad(to).map(|()| self.move_quad(value, *number))
            }
            (Extend(opcode, from_size), [from, Reg(to)]) => self.extend(opcode, from_size, from, *to),
            (LoadAddress, [from @ Memory(_), Reg(to)]) => self.not_bytes(one(0x8d), *to, from, Imm::NONE),
            (Exchange, [Reg(reg), other] | [other, Reg(reg)]) => self.any_size(one(0x87), *reg, other),
            (Unary(opcode, number), [operand]) => self.extended(opcode, number, operand, Imm::NONE),
            (Multiply, _) => self.multiply(arguments),
            (Shift(number), [to] | [Immediate(Value { number: 1, name: None }), to]) => {
                self.extended(one(0xd1), number, to, Imm::NONE)
            }
            (Shift(number), [Immediate(count), to]) => {
                self.extended(one(0xc1), number, to, byte_constant(count)?)
            }
            (Shift(number), [CL, to]) => self.extended(one(0xd3), number, to, Imm::NONE),
            (DoubleShift(byte), [Immediate(count), Reg(from), to]) => {
                self.not_bytes(two(byte), *from, to, byte_constant(count)?)
            }
            (DoubleShift(byte), [CL, Reg(from), to] | [Reg(from), to]) => {
                self.not_bytes(two(byte + 1), *from, to, Imm::NONE)
            }
            (BitTest(number), [Immediate(bit), bits]) => {
                self.op_imm(two(0xba), self.wide_size(&[bits])?, extension(number), bits, byte_constant(bit)?)
            }
            (BitTest(number), [Reg(bit), bits]) => {
                self.not_bytes(two(0x83 + 8 * number), *bit, bits, Imm::NONE)
            }
            (ToRegister(opcode), [from, Reg(to)])
                if opcode.map == 1 || !matches!(to, General(_, Size::Word)) =>
            {
                self.not_bytes(opcode, *to, from, Imm::NONE)
            }
            (FromRegister(opcode), [Reg(from), to]) => self.any_size(opcode, *from, to),
            (Checksum, [from, Reg(to @ General(_, to_size))]) => self.checksum(from, *to, *to_size),
            (Set(condition), [to]) if matches!(self.stated_size(&[to])?, None | Some(Size::Byte)) => {
                self.op(two(0x90 + condition), Size::Byte, extension(0), to)
            }
            (Random(number), [to @ Reg(_)]) => {
                self.op(two(0xc7), self.wide_size(&[to])?, extension(number), to)
            }
            (Push | Pop, [operand]) => self.stack(matches!(family, Push), operand),
            (Nop, [operand]) => self.op(two(0x1f), self.wide_size(&[operand])?, extension(0), operand),
            (ThreeOperands(opcode), [from, Reg(second), Reg(to)])
            | (ByCount(opcode), [Reg(second), from, Reg(to)]) => {
                let size = self.vex_size(&[from, &Reg(*second), &Reg(*to)])?;
                self.vex(opcode, size, [*to, *second], from, Imm::NONE)
            }
            (RotateByConstant, [Immediate(count), from, Reg(to)]) => {
                let (opcode, size) = (two(0xf0).in_map(3).prefixed(0xf2), self.vex_size(&[from, &Reg(*to)])?);
                self.vex(opcode, size, [*to, extension(0)], from, byte_constant(count)?)
            }
            _ => self.without_modrm(family, arguments),
        }
    }

    fn without_modrm(&mut self, family: Integer, arguments: &[Argument]) -> Outcome {
        let is_quad = matches!(self.suffix, None | Some(Size::Quad));
        match (family, arguments) {
            (Integer::ByteSwap, [operand @ Reg(General(number, Size::Long | Size::Quad))]) => {
                self.out.op_plus_reg(Opcode::two(0xc8), self.size(&[operand])?, *number);
            }
            (Integer::String(byte), []) => {
                let size = self.size(&[])?;
                self.out.op_plus_reg(Opcode::one(byte).sized(size, 0), size, 0);
            }
            (Integer::Return, []) if is_quad => self.out.raw(&[0xc3]),
            (Integer::Nop, []) if self.suffix.is_none() => self.out.raw(&[0x90]),
            (Integer::Interrupt, [Immediate(Value { number: 3, name: None })]) => self.out.raw(&[0xcc]),
            (Integer::Interrupt, [Immediate(vector)]) => {
                self.out.raw(&[0xcd, byte_constant(vector)?.bits as u8])
            }
            _ => return Err(INVALID_OPERANDS),
        }
        Ok(())
    }

    fn wide_size(&self, arguments: &[&Argument]) -> Outcome<Size> {
        Some(self.size(arguments)?).filter(|&size| size != Size::Byte).ok_or(INVALID_OPERANDS)
    }

    fn vex_size(&self, arguments: &[&Argument]) -> Outcome<Size> {
        Some(self.size(arguments)?).filter(|size| size.bits() >= 32).ok_or(INVALID_OPERANDS)
    }

    fn any_size(&mut self, opcode: Opcode, reg: Register, rm: &Argument) -> Outcome {
        let size = self.size(&[&Reg(reg), rm])?;
        self.op(opcode.sized(size, 0), size, reg, rm)
    }

    fn not_bytes(&mut self, opcode: Opcode, reg: Register, rm: &Argument, imm: Imm) -> Outcome {
        self.op_imm(opcode, self.wide_size(&[&Reg(reg), rm])?, reg, rm, imm)
    }

    fn extended(&mut self, opcode: Opcode, number: u8, rm: &Argument, imm: Imm) -> Outcome {
        let size = self.size(&[rm])?;
        self.op_imm(opcode.sized(size, 0), size, extension(number), rm, imm)
    }

    fn move_constant(&mut self, value: &Value, to: &Argument) -> Outcome {
        let size = self.size(&[to])?;
        match (to, value.constant()) {
            (Reg(General(number, Size::Long)), Some(_)) => {
                let imm = sized_constant(value, size)?;
                self.out.op_plus_reg(Opcode::one(0xb8), size, *number);
                self.out.raw(&imm.bits.to_le_bytes());
            }
            (Reg(General(number, Size::Quad)), Some(constant)) if i32::try_from(constant).is_err() => {
                self.move_quad(value, *number);
            }
            _ => self.op_constant([Opcode::one(0xc7); 2], size, extension(0), to, value)?,
        }
        Ok(())
    }

    fn move_quad(&mut self, value: &Value, number: u8) {
        self.out.op_plus_reg(Opcode::one(0xb8), Size::Quad, number);
        let (offset, addend) = (self.out.bytes.len() as u32, value.number as i32);
        self.out.relocs.extend(self.symbol.map(|sym| Reloc { offset, kind: RelocKind::Abs64, sym, addend }));
        self.out.raw(&value.constant().unwrap_or(0).to_le_bytes());
    }

    /// The suffix gives the destination's size, and the mnemonic or the register the source's.
    fn extend(&mut self, opcode: Opcode, from_size: Option<Size>, from: &Argument, to: Register) -> Outcome {
        let size = self.size(&[&Reg(to)])?;
        self.suffix = from_size;
        let is_signed = opcode.byte == 0xbf;
        match self.size(&[from])? {
            from_size if from_size.bits() >= size.bits() => Err(INVALID_OPERANDS),
            Size::Long if is_signed => self.op(Opcode::one(0x63), size, to, from),
            Size::Long => Err(INVALID_OPERANDS),
            from_size => self.op(opcode.sized(from_size, 0), size, to, from),
        }
    }

    fn multiply(&mut self, arguments: &[Argument]) -> Outcome {
        match arguments {
            [factor] => self.extended(Opcode::one(0xf7), 5, factor, Imm::NONE),
            [Immediate(value), from @ Reg(to)] | [Immediate(value), from, Reg(to)] => {
                let size = self.wide_size(&[from, &Reg(*to)])?;
                self.op_constant([Opcode::one(0x69), Opcode::one(0x6b)], size, *to, from, value)
            }
            [from, Reg(to)] => self.not_bytes(Opcode::two(0xaf), *to, from, Imm::NONE),
            _ => Err(INVALID_OPERANDS),
        }
    }

    /// The suffix gives the source's size. The sum has 64 bits only beside a source of 8 or 64.
    fn checksum(&mut self, from: &Argument, to: Register, to_size: Size) -> Outcome {
        let opcode = Opcode::two(0xf1).in_map(2).prefixed(0xf2);
        match (self.size(&[from])?, to_size) {
            (Size::Byte, Size::Long | Size::Quad) => self.op(opcode.sized(Size::Byte, 0), to_size, to, from),
            (size @ (Size::Word | Size::Long), Size::Long) | (size @ Size::Quad, Size::Quad) => {
                self.op(opcode, size, to, from)
            }
            _ => Err(INVALID_OPERANDS),
        }
    }

    fn stack(&mut self, is_push: bool, operand: &Argument) -> Outcome {
        if let (true, Immediate(value), None | Some(Size::Quad)) = (is_push, operand, self.suffix) {
            let bits = value.constant().and_then(|it| i32::try_from(it).ok()).ok_or(INVALID_OPERANDS)?;
            let (opcode, len) = if fits_byte(bits) { (0x6a, 1) } else { (0x68, 4) };
            self.out.raw(&[opcode]);
            self.out.raw(&bits.to_le_bytes()[..len]);
            return Ok(());
        }
        self.require_quad(operand)?;
        let (in_opcode, opcode, number) = if is_push { (0x50, 0xff, 6) } else { (0x58, 0x8f, 0) };
        if let Reg(General(register, _)) = operand {
            self.out.op_plus_reg(Opcode::one(in_opcode), Size::Long, *register);
            return Ok(());
        }
        self.op(Opcode::one(opcode), Size::Long, extension(number), operand)
    }
}
