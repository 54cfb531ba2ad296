//! Chooses among an instruction's forms as GNU as does, which is mostly the shortest.

use super::Syntax;
use super::encode::{Encoded, encode};
use super::form::{self, Class, Form, Mnemonic, Role, Scheme, Slot};
use super::instruction::{Instruction, MAX_OPERANDS, Memory, Operand, Rounding, Wish};
use super::registers::{IP, Register};
use crate::expression::Expr;
use crate::fixups::fits;
use crate::scan::Parsed;

/// Gives nothing if no form takes the operands.
pub fn choose(mnemonic: Mnemonic, instruction: &Instruction, syntax: Syntax) -> Parsed<Option<Encoded>> {
    let (mut best, mut sizes) = (None::<(_, &Form, Encoded)>, (u16::MAX, 0));
    // `call name` goes to the name, and not through it.
    let is_branch = |form: &Form| form.slots().any(|it| matches!(it.1, Role::Branch(_)));
    let is_direct = matches!(instruction.operands(), [Operand::Memory(it)] if it.is_bare)
        && mnemonic.forms().any(is_branch);
    let kinds = kinds(instruction.operands());
    let likely = mnemonic.forms().filter(|form| form.may_take(&kinds));
    for form in likely.filter(|form| takes(form, instruction) && (!is_direct || is_branch(form))) {
        let Some(encoded) = encode(form, instruction) else { continue };
        if !form.has(form::WORD) || !form.has(form::X87) {
            sizes = (sizes.0.min(form.memory), sizes.1.max(form.memory));
        }
        let rank = rank(form, instruction, &encoded);
        if best.as_ref().is_none_or(|best| rank < best.0) {
            best = Some((rank, form, encoded));
        }
    }
    let Some((_, form, encoded)) = best else { return Ok(None) };
    let has_operand_in_memory =
        instruction.has_memory() || form.slots().any(|it| matches!(it.1, Role::Implied(_)));
    let is_usual = form.has(form::USUAL_SIZE) && (syntax == Syntax::Att || form.size == 8);
    if has_operand_in_memory && sizes.0 < sizes.1 && !is_usual {
        return Err("the size of the operand in memory is not clear".into());
    }
    Ok(Some(encoded))
}

fn kinds(operands: &[Operand]) -> [u16; MAX_OPERANDS] {
    std::array::from_fn(|nth| match operands.get(nth) {
        Some(Operand::Register(it)) => it.class.kind(),
        Some(Operand::Memory(_)) => form::IN_MEMORY,
        Some(Operand::Immediate(_)) => form::IMMEDIATE,
        // A string instruction may leave its operands out.
        None if operands.is_empty() => u16::MAX,
        None => form::ABSENT,
    })
}

/// The least is the best.
fn rank(form: &Form, instruction: &Instruction, encoded: &Encoded) -> impl Ord + use<> {
    let stores = form.slots().next().is_some_and(|it| it.1 == Role::RmOrMemory);
    let immediate_bytes: u8 =
        form.slots().map(|it| if let Role::Immediate(bytes) = it.1 { bytes } else { 0 }).sum();
    let lateness = u8::from(form.scheme == Scheme::Evex) + 2 * u8::from(form.has(form::LATE_VEX));
    let is_unusual = instruction.has_memory() && !form.has(form::USUAL_SIZE) && form.size != 0;
    let is_fma4 = (form.scheme, form.map) == (Scheme::Vex, 3) && form.opcode >= 0x5c && form.slots[3] != 0;
    let flags = [
        instruction.stores == Some(!stores),
        form.has(form::WORD),
        is_unusual && form.scheme == Scheme::Legacy,
    ];
    (lateness, flags, encoded.bytes().len(), immediate_bytes, form.has(form::W) != is_fma4)
}

fn takes(form: &Form, instruction: &Instruction) -> bool {
    let operands = instruction.operands();
    if form.slots().count() != operands.len() {
        // A string instruction needs no operands.
        let is_string = operands.is_empty() && form.slots().any(|it| matches!(it.1, Role::Implied(_)));
        return is_string && has_sizes(form, instruction);
    }
    form.slots().zip(operands).all(|(slot, operand)| holds(slot, operand, form))
        && has_sizes(form, instruction)
        && has_decorations(form, instruction)
        && !is_false_nop(form, operands)
}

/// `xchg %eax, %eax` clears the upper half of the register, and the short form would not.
fn is_false_nop(form: &Form, operands: &[Operand]) -> bool {
    (form.map, form.opcode, form.size) == (0, 0x90, 4)
        && matches!(operands, [Operand::Register(Register { number: 0, .. }), _])
}

fn holds(Slot(class, role): Slot, operand: &Operand, form: &Form) -> bool {
    match (*operand, role) {
        (Operand::Register(it), Role::Fixed(number)) => it == Register::new(class, number),
        (
            Operand::Register(it),
            Role::Reg | Role::Rm | Role::RmOrMemory | Role::Vvvv | Role::InOpcode | Role::InImmediate,
        ) => {
            it.class == class
                && it.number < if form.scheme == Scheme::Evex && it.is_vector() { 32 } else { 16 }
        }
        (Operand::Memory(memory), _) => holds_memory(Slot(class, role), memory, form),
        (Operand::Immediate(value), Role::One) => value.constant() == Some(1),
        (Operand::Immediate(value), Role::Nibble) => value.constant().is_some_and(|it| (0..16).contains(&it)),
        (Operand::Immediate(value), Role::Immediate(bytes)) => holds_immediate(class, bytes, value),
        _ => false,
    }
}

fn holds_memory(Slot(class, role): Slot, memory: Memory, form: &Form) -> bool {
    let Memory { base, index, displacement, .. } = memory;
    let is_far = displacement.constant().is_some_and(|it| i32::try_from(it).is_err());
    match role {
        Role::Branch(_) => memory.is_bare,
        Role::Absolute => base.is_none() && index.is_none(),
        Role::Implied(number) => {
            base.is_some_and(|it| it.number == number)
                && index.is_none()
                && displacement.constant() == Some(0)
        }
        // The sum wraps where it has only 32 bits.
        _ if is_far
            && !((memory.is_short() || (form.opcode, form.size) == (0x8d, 4))
                && fits(displacement.number, 4)) =>
        {
            false
        }
        Role::Gathered => {
            index.is_some_and(|it| it.class == class && (it.number < 16 || form.scheme == Scheme::Evex))
        }
        Role::IndexedMemory if base.is_some_and(|it| it.number == IP) => false,
        Role::RmOrMemory | Role::Memory | Role::IndexedMemory => !index.is_some_and(Register::is_vector),
        _ => false,
    }
}

fn holds_immediate(class: Class, bytes: u8, value: Expr) -> bool {
    let size = class.bytes().unwrap_or(8);
    let Some(number) = value.constant() else { return bytes == size || bytes == 4 };
    let extended = |bytes: u8| number << (64 - 8 * bytes) >> (64 - 8 * bytes);
    fits(number, size) && extended(size) == extended(bytes)
}

fn has_sizes(form: &Form, instruction: &Instruction) -> bool {
    let Instruction { size, result_size, memory_size, vector_size, .. } = *instruction;
    let is_any_size =
        || form.slots().any(|it| matches!(it.1, Role::Memory | Role::Gathered)) && !form.has(form::X87);
    let own = if instruction.broadcast.is_some() { form.broadcast.into() } else { form.memory };
    (size == 0
        || size == form.size
        || form.size == 0 && form.scheme == Scheme::Legacy && size == 8 && form.slots[0] == 0)
        && (result_size == 0 || form.slots().next().and_then(|it| it.0.bytes()) == Some(result_size))
        && (memory_size == 0 || instruction.has_memory() && (memory_size == own || own == 0 || is_any_size()))
        && (vector_size == 0 || vector_size == 16 << form.length)
}

fn has_decorations(form: &Form, instruction: &Instruction) -> bool {
    let stores = matches!(instruction.operands(), [Operand::Memory(_), ..]);
    let rounds = match instruction.rounding {
        None => true,
        Some(Rounding::Unchanged) => form.has(form::SUPPRESSES) && !instruction.has_memory(),
        Some(_) => form.has(form::ROUNDS) && !instruction.has_memory(),
    };
    let broadcasts = |count: u8| {
        form.broadcast != 0 && (count == 0 || u16::from(count) * u16::from(form.broadcast) == form.memory)
    };
    let is_wished = match instruction.wish {
        Wish::None => true,
        Wish::Evex => form.scheme == Scheme::Evex,
        Wish::Vex | Wish::LongVex => form.scheme == Scheme::Vex,
    };
    (if instruction.mask == 0 { !form.has(form::NEEDS_MASK) } else { form.has(form::MASKS) })
        && (!instruction.zeroes || form.has(form::ZEROES) && instruction.mask != 0 && !stores)
        && instruction.broadcast.is_none_or(|count| broadcasts(count) && instruction.has_memory())
        && rounds
        && is_wished
}
