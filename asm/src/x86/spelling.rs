//! What a written name and its operands may mean: AT&T's suffixes, and the operands that may be left out or added.

use super::Syntax;
use super::form::{self, Class, Mnemonic, Role, Slot};
use super::instruction::{Instruction, Memory, Operand};
use super::registers::Register;
use crate::expression::Expr;
use crate::scan::Parsed;

fn size_of(suffix: u8) -> Option<u8> {
    b"bwlq".iter().position(|&it| it == suffix).map(|at| 1 << at)
}

/// The meaning of this number among those that a name can have. Puts what its suffix says into `instruction`.
pub fn meaning(nth: u32, name: &[u8], instruction: &mut Instruction) -> Option<Mnemonic> {
    let (&suffix, stem) = name.split_last()?;
    match nth {
        0 => Mnemonic::find(name),
        1 if name[0] == b'f' && Mnemonic::find(stem)?.forms().any(|it| it.has(form::X87)) => {
            let sizes = if name[1] == b'i' {
                [(b's', 2), (b'l', 4), (b'q', 8)]
            } else {
                [(b's', 4), (b'l', 8), (b't', 10)]
            };
            instruction.memory_size = sizes.into_iter().find(|it| it.0 == suffix)?.1;
            Mnemonic::find(stem)
        }
        1 => {
            match b"xyz".iter().position(|&it| it == suffix).filter(|_| name[0] == b'v') {
                Some(at) => instruction.vector_size = 16 << at,
                None => instruction.size = size_of(suffix)?,
            }
            Mnemonic::find(stem)
        }
        _ if let Some(stem) = name.strip_suffix(b"ll").filter(|it| it.starts_with(b"fi")) => {
            instruction.memory_size = 8;
            Mnemonic::find(stem)
        }
        _ => {
            let [b'm', b'o', b'v', kind @ (b's' | b'z'), sizes @ ..] = name else { return None };
            let size = |nth: usize| {
                sizes.get(nth).map_or(Some(0), |&suffix| size_of(suffix).filter(|_| sizes.len() <= 2))
            };
            (instruction.size, instruction.result_size) = (size(0)?, size(1)?);
            Mnemonic::find(&[b'm', b'o', b'v', *kind, b'x'])
        }
    }
}

pub const MEANINGS: u32 = 3;

fn register(class: Class, number: u8) -> Operand {
    Operand::Register(Register::new(class, number))
}

fn is(operand: &Operand, class: Class) -> bool {
    matches!(operand, Operand::Register(it) if it.class == class)
}

/// Brings the operands to what the table lists, and gives the mnemonic that they then belong to.
pub fn complete(mnemonic: Mnemonic, instruction: &mut Instruction, syntax: Syntax) -> Parsed<Mnemonic> {
    use Operand::{Immediate, Register as Reg};
    let (name, written) = (mnemonic.name(), *instruction);
    let other = |name: &[u8]| Mnemonic::find(name).unwrap_or(mnemonic);
    match (name, written.operands()) {
        (b"rol" | b"ror" | b"rcl" | b"rcr" | b"shl" | b"sal" | b"shr" | b"sar", [_]) => {
            instruction.push(Immediate(Expr::number(1)))?
        }
        (b"shld" | b"shrd", [_, _]) => instruction.push(register(Class::Byte, 1))?,
        (b"imul", &[target, factor @ Immediate(_)]) => instruction.set_operands(&[target, target, factor]),
        (b"enter", _) if syntax == Syntax::Att => instruction.operands_mut().reverse(),
        (b"fnstsw" | b"fstsw", []) => instruction.push(register(Class::Word, 0))?,
        (b"xchg" | b"test", [Reg(_), Operand::Memory(_)]) => instruction.operands_mut().reverse(),
        (b"xchg", [Reg(Register { number: 0, .. }), Reg(it)]) if it.class != Class::Byte => {
            instruction.operands_mut().reverse()
        }
        (b"monitor" | b"monitorx" | b"mwait" | b"mwaitx", [Reg(_), ..]) => instruction.set_operands(&[]),
        (b"blendvps" | b"blendvpd" | b"pblendvb" | b"sha256rnds2", &[a, b, Reg(last)])
            if last == Register::new(Class::Xmm, 0) =>
        {
            instruction.set_operands(&[a, b])
        }
        (b"int", [Immediate(number)]) if number.constant() == Some(3) => {
            instruction.set_operands(&[]);
            return Ok(other(b"int3"));
        }
        (b"movd" | b"vmovd", operands) if operands.iter().any(|it| is(it, Class::Quad)) => {
            return Ok(other(if name == b"movd" { b"movq" } else { b"vmovq" }));
        }
        ([b'i', b'n', ..] | [b'o', b'u', b't', ..], _) => {
            instruction.operands_mut().iter_mut().for_each(|operand| {
                if let Operand::Memory(Memory {
                    base: Some(port @ Register { class: Class::Word, .. }),
                    ..
                }) = *operand
                {
                    *operand = Reg(port);
                }
            })
        }
        ([b'f', ..], _) => return Ok(complete_x87(mnemonic, instruction, syntax)),
        _ => {}
    }
    mnemonic.immediate.into_iter().try_for_each(|it| instruction.push(Immediate(Expr::number(it.into()))))?;
    Ok(mnemonic)
}

fn complete_x87(mut mnemonic: Mnemonic, instruction: &mut Instruction, syntax: Syntax) -> Mnemonic {
    const TOP: Slot = Slot(Class::Stack, Role::Fixed(0));
    let takes_top = |mnemonic: Mnemonic, nth| mnemonic.forms().any(|form| form.slots().nth(nth) == Some(TOP));
    if !takes_top(mnemonic, 0) && !takes_top(mnemonic, 1) || instruction.has_memory() {
        return mnemonic;
    }
    // Arithmetic without operands pops.
    if instruction.operands().is_empty() && takes_top(mnemonic, 0) && takes_top(mnemonic, 1) {
        mnemonic = Mnemonic::find(&[mnemonic.name(), b"p"].concat()).unwrap_or(mnemonic);
    }
    let (top, other) = (
        register(Class::Stack, 0),
        instruction.operands().first().copied().unwrap_or(register(Class::Stack, 1)),
    );
    if instruction.operands().len() < 2 {
        instruction.set_operands(&if takes_top(mnemonic, 0) { [top, other] } else { [other, top] });
    }
    // AT&T's assemblers have always had the two orders of operands the wrong way round, where the result is not on top.
    let is_on_top = matches!(instruction.operands()[0], Operand::Register(Register { number: 0, .. }))
        && takes_top(mnemonic, 0);
    let (stem, rest) = mnemonic.name().split_at(4);
    let swapped =
        if let [b'r', rest @ ..] = rest { [stem, rest].concat() } else { [stem, b"r", rest].concat() };
    let is_swapped = syntax == Syntax::Att && matches!(stem, b"fsub" | b"fdiv") && !is_on_top;
    Mnemonic::find(&swapped).filter(|_| is_swapped).unwrap_or(mnemonic)
}
