//! The forms of the SSE instructions, and of their AVX counterparts with a second source.

use super::emit::{Emitter, INVALID_OPERANDS, Outcome, byte_constant, extension};
use super::mnemonics::Vector;
use super::registers::Register::{self, General};
use super::syntax::Argument::{self, Immediate, Memory, Register as Reg};
use crate::encode::{Imm, Opcode, Size};

/// An instruction with its operands sorted into the fields that hold them.
struct Fields<'a> {
    opcode: Opcode,
    size: Size,
    reg: Register,
    second: Register,
    rm: &'a Argument<'a>,
    imm: Imm,
}

/// Whether the registers are all vectors of one width, which is 128 bits unless `may_be_wide`.
fn are_vectors(arguments: &[Argument], may_be_wide: bool) -> bool {
    let mut width = (!may_be_wide).then_some(false);
    arguments.iter().all(|argument| match argument {
        Reg(Register::Vector { is_wide, .. }) => *width.get_or_insert(*is_wide) == *is_wide,
        _ => matches!(argument, Memory(_)),
    })
}

impl<'a> Fields<'a> {
    fn new(opcode: Opcode, reg: Register, rm: &'a Argument) -> Fields<'a> {
        Fields { opcode, size: Size::Long, reg, second: extension(0), rm, imm: Imm::NONE }
    }

    fn of_vectors(
        form: Vector,
        opcode: Opcode,
        is_vex: bool,
        arguments: &'a [Argument],
    ) -> Option<Fields<'a>> {
        use Vector::*;
        let is_scalar = matches!(opcode.prefix, 0xf2 | 0xf3) && opcode.byte < 0x60;
        let is_narrow = is_scalar || (opcode.map, opcode.byte) == (3, 0x63);
        if !are_vectors(arguments, is_vex && !is_narrow) {
            return None;
        }
        Some(match (form, is_vex, arguments) {
            // Between registers, AVX's scalar moves merge two sources.
            (Move(_), true, [Reg(_), Reg(_)]) if is_scalar => return None,
            (Move(_) | Unary | UnaryWithConstant, _, [from, Reg(to)])
            | (Binary | BinaryWithConstant, false, [from, Reg(to)]) => Fields::new(opcode, *to, from),
            (Move(byte), _, [Reg(from), to]) => Fields::new(Opcode { byte, ..opcode }, *from, to),
            (Binary | BinaryWithConstant, true, [from, Reg(second), Reg(to)]) => {
                Fields { second: *second, ..Fields::new(opcode, *to, from) }
            }
            (Shift(number), false, [from @ Reg(to)]) | (Shift(number), true, [from @ Reg(_), Reg(to)]) => {
                Fields { second: *to, ..Fields::new(opcode, extension(number), from) }
            }
            _ => return None,
        })
    }

    fn of_scalar_move(load: Opcode, size: Size, arguments: &'a [Argument]) -> Option<Fields<'a>> {
        let [from, to] = arguments else { return None };
        let store = Opcode { byte: 0x7e, ..load };
        let (opcode, vector, other) = match (from, to) {
            (_, Reg(vector @ Register::Vector { is_wide: false, .. })) => (load, *vector, from),
            (Reg(vector @ Register::Vector { is_wide: false, .. }), _) => (store, *vector, to),
            _ => return None,
        };
        Some(match (other, size) {
            (Reg(General(_, Size::Quad)), _) => {
                Fields { size: Size::Quad, ..Fields::new(opcode, vector, other) }
            }
            (Reg(General(_, Size::Long)) | Memory(_), Size::Long) => Fields::new(opcode, vector, other),
            (Memory(_), _) if opcode == store => Fields::new(Opcode { byte: 0xd6, ..store }, vector, other),
            (Memory(_) | Reg(Register::Vector { is_wide: false, .. }), Size::Quad) => {
                Fields::new(store.prefixed(0xf3), vector, other)
            }
            _ => return None,
        })
    }
}

impl Emitter<'_> {
    pub fn vector(&mut self, form: Vector, opcode: Opcode, is_vex: bool, arguments: &[Argument]) -> Outcome {
        use Vector::*;
        let fields = match (form, arguments) {
            (MoveScalar(size), _) => Fields::of_scalar_move(opcode, size, arguments),
            (Mask, [from @ Reg(_), Reg(to @ General(_, Size::Long | Size::Quad))]) => {
                are_vectors(&[*from], is_vex).then(|| Fields::new(opcode, *to, from))
            }
            (Broadcast, [from, Reg(to @ Register::Vector { .. })]) => {
                are_vectors(&[*from], false).then(|| Fields::new(opcode, *to, from))
            }
            (UnaryWithConstant | BinaryWithConstant | Shift(_), [Immediate(value), rest @ ..]) => {
                let imm = byte_constant(value)?;
                Fields::of_vectors(form, opcode, is_vex, rest).map(|fields| Fields { imm, ..fields })
            }
            (Move(_) | Unary | Binary, _) => Fields::of_vectors(form, opcode, is_vex, arguments),
            _ => None,
        };
        let Fields { opcode, size, reg, second, rm, imm } = fields.ok_or(INVALID_OPERANDS)?;
        if is_vex {
            self.vex(opcode, size, [reg, second], rm, imm)
        } else {
            self.op_imm(opcode, size, reg, rm, imm)
        }
    }
}
