//! Encodes moves, arithmetic, logic and conditional selects.

use super::syntax::Argument::{self, General as Reg, Number};
use super::syntax::{CONDITIONS, General, SHIFTS, look_up};
use super::{Encoded, Line};
use crate::abi::ZR;
use crate::encode::{
    ADC, ADD, ADD_ZERO, AND, ANDS, CLZ, CSEL, CSINC, CSINV, CSNEG, Cc, DOUBLE, EOR, Extend, FMOV,
    FMOV_FROM_INT, FMOV_TO_INT, INVERTS, MADD, MOVK, MOVN, MOVZ, MSUB, MUL, ORR, RBIT, SDIV, SETS_FLAGS,
    SMULH, SUB, SUBTRACTS, Shift, UDIV, UMULH, WIDE, arithmetic_immediate, byte_swap, constant,
    logical_immediate, move_wide, with,
};
use crate::reloc;

/// Each with the position at which it leaves out the zero register, if it does.
#[rustfmt::skip]
const ARITHMETIC_AND_LOGIC: [(&str, (u32, Option<usize>)); 18] = [
    ("add", (ADD, None)), ("adds", (ADD | SETS_FLAGS, None)), ("cmn", (ADD | SETS_FLAGS, Some(0))),
    ("sub", (SUB, None)), ("subs", (SUB | SETS_FLAGS, None)), ("cmp", (SUB | SETS_FLAGS, Some(0))),
    ("neg", (SUB, Some(1))), ("negs", (SUB | SETS_FLAGS, Some(1))),
    ("and", (AND, None)), ("ands", (ANDS, None)), ("tst", (ANDS, Some(0))),
    ("orr", (ORR, None)), ("eor", (EOR, None)),
    ("bic", (AND | INVERTS, None)), ("bics", (ANDS | INVERTS, None)), ("eon", (EOR | INVERTS, None)),
    ("orn", (ORR | INVERTS, None)), ("mvn", (ORR | INVERTS, Some(1))),
];
/// Each with how many registers it takes, all of one size.
#[rustfmt::skip]
const OF_REGISTERS: [(&str, (u32, usize)); 13] = [
    ("clz", (CLZ, 2)), ("rbit", (RBIT, 2)), ("udiv", (UDIV, 3)), ("sdiv", (SDIV, 3)),
    ("mul", (MUL, 3)), ("umulh", (UMULH, 3)), ("smulh", (SMULH, 3)), ("madd", (MADD, 4)), ("msub", (MSUB, 4)),
    ("adc", (ADC, 3)), ("adcs", (ADC | SETS_FLAGS, 3)),
    ("sbc", (ADC | SUBTRACTS, 3)), ("sbcs", (ADC | SUBTRACTS | SETS_FLAGS, 3)),
];
/// Each with how many registers it names.
#[rustfmt::skip]
const SELECTS: [(&str, (u32, usize)); 9] = [
    ("csel", (CSEL, 3)), ("csinc", (CSINC, 3)), ("csinv", (CSINV, 3)), ("csneg", (CSNEG, 3)),
    ("cinc", (CSINC, 2)), ("cinv", (CSINV, 2)), ("cneg", (CSNEG, 2)), ("cset", (CSINC, 1)), ("csetm", (CSINV, 1)),
];
const WIDE_MOVES: [(&str, u32); 3] = [("movz", MOVZ), ("movn", MOVN), ("movk", MOVK)];

impl Line<'_> {
    pub(super) fn data(&mut self) -> Encoded {
        let (name, arguments) = (self.mnemonic, self.arguments);
        if let ("add", [Reg(to), Reg(from), Argument::LowBits(_)]) = (name, arguments) {
            let regs = to.or_sp(WIDE).zip(from.or_sp(WIDE));
            return Some(
                regs.and_then(|(to, from)| self.relocated(with(ADD_ZERO, &[to, from]), reloc::low(0))),
            );
        }
        let by_name = || match name {
            "mov" => Some(mov(arguments)),
            "fmov" => Some(float_move(arguments)),
            "rev" => Some(size_of(arguments).and_then(|size| of_registers(byte_swap(size), 2, arguments))),
            _ => None,
        };
        look_up(&ARITHMETIC_AND_LOGIC, name)
            .map(|(word, omitted)| arithmetic_or_logic(word, omitted, arguments))
            .or_else(|| {
                look_up(&OF_REGISTERS, name).map(|(word, count)| of_registers(word, count, arguments))
            })
            .or_else(|| look_up(&SELECTS, name).map(|(word, count)| select(word, count, arguments)))
            .or_else(|| look_up(&SHIFTS, name).map(|kind| shift(kind, arguments)))
            .or_else(|| look_up(&WIDE_MOVES, name).map(|word| wide_move(word, arguments)))
            .or_else(by_name)
    }
}

fn size_of(arguments: &[Argument]) -> Option<u32> {
    if let Reg(first) = arguments.first()? { Some(first.size) } else { None }
}

fn of_registers(word: u32, count: usize, arguments: &[Argument]) -> Option<u32> {
    let size = size_of(arguments)? | word & WIDE;
    let number = |argument: &Argument| if let Reg(reg) = argument { reg.or_zero(size) } else { None };
    let regs = arguments.iter().map(number).collect::<Option<Vec<u8>>>()?;
    (regs.len() == count).then(|| with(word | size, &regs))
}

/// Whether the number suits a register of this size, read as signed or as unsigned.
fn fits(reg: &General, number: i64) -> bool {
    reg.size == WIDE || matches!(number >> 32, 0 | -1)
}

fn arithmetic_or_logic(word: u32, omitted: Option<usize>, arguments: &[Argument]) -> Option<u32> {
    let (size, mut arguments) = (size_of(arguments)?, arguments.to_vec());
    if let Some(position) = omitted {
        arguments.insert(position, Reg(General::zero(size)));
    }
    let [Reg(to), Reg(left), right @ ..] = &arguments[..] else { return None };
    let (word, is_arithmetic) = (word | size, word & ADD == ADD);
    let sets_flags = if is_arithmetic { word & SETS_FLAGS != 0 } else { word & ANDS == ANDS };
    let to_or_sp = if sets_flags { to.or_zero(size) } else { to.or_sp(size) };
    let with_sp = |word: u32, right: u8| Some(with(word, &[to_or_sp?, left.or_sp(size)?, right]));
    let shifted = |right: &General, shift: Shift, count: u32| {
        let is_valid = count < to.bits() && !(is_arithmetic && shift == Shift::Rotate);
        let regs = [to.or_zero(size)?, left.or_zero(size)?, right.or_zero(size)?];
        is_valid.then(|| with(word | shift.of_operand(count), &regs))
    };
    match *right {
        [Number(value)] if is_arithmetic => with_sp(arithmetic_immediate(word, value)?, 0),
        [Number(value @ 1..0x1000), Argument::Shift(Shift::Left, 12)] if is_arithmetic => {
            with_sp(arithmetic_immediate(word, value << 12)?, 0)
        }
        [Number(mask)] if fits(to, mask) && word & INVERTS == 0 => {
            Some(with(logical_immediate(word, mask as u64)?, &[to_or_sp?, left.or_zero(size)?]))
        }
        [Reg(right)] if is_arithmetic && (to.is_sp || left.is_sp) => {
            with_sp(word | Extend::None.of_operand(0), right.or_zero(size)?)
        }
        [Reg(right), Argument::Extend(extend, count @ ..=4)] if is_arithmetic => {
            with_sp(word | extend.of_operand(count), right.or_zero(0)?)
        }
        [Reg(right)] => shifted(&right, Shift::Left, 0),
        [Reg(right), Argument::Shift(shift, count)] => shifted(&right, shift, count),
        _ => None,
    }
}

fn mov(arguments: &[Argument]) -> Option<u32> {
    match arguments {
        [Reg(to), Reg(from)] if to.is_sp || from.is_sp => {
            Some(with(ADD_ZERO, &[to.or_sp(WIDE)?, from.or_sp(WIDE)?]))
        }
        [Reg(_), Reg(_)] => arithmetic_or_logic(ORR, Some(1), arguments),
        [Reg(to), Number(value)] if fits(to, *value) && to.number != ZR => {
            let mut words = constant(to.size, *value as u64);
            words.next().filter(|_| words.next().is_none()).map(|word| with(word, &[to.number]))
        }
        _ => None,
    }
}

fn wide_move(word: u32, arguments: &[Argument]) -> Option<u32> {
    let (to, value, position) = match *arguments {
        [Reg(to), Number(value)] => (to, value, 0),
        [Reg(to), Number(value), Argument::Shift(Shift::Left, position)] => (to, value, position),
        _ => return None,
    };
    let (value, number) = (u64::from(u16::try_from(value).ok()?), to.or_zero(to.size)?);
    (position % 16 == 0 && position < to.bits())
        .then(|| with(move_wide(word | to.size, value << position, position), &[number]))
}

fn float_move(arguments: &[Argument]) -> Option<u32> {
    let sizes =
        |bytes: u32| [(4, (0, 0)), (8, (WIDE, DOUBLE))].iter().find(|it| it.0 == bytes).map(|it| it.1);
    match *arguments {
        [Reg(to), Argument::Float { number, bytes }] => {
            let (int, float) = sizes(bytes)?;
            Some(with(FMOV_TO_INT | int | float, &[to.or_zero(int)?, number]))
        }
        [Argument::Float { number, bytes }, Reg(from)] => {
            let (int, float) = sizes(bytes)?;
            Some(with(FMOV_FROM_INT | int | float, &[number, from.or_zero(int)?]))
        }
        [Argument::Float { number, bytes }, Argument::Float { number: from, bytes: its }] if bytes == its => {
            Some(with(FMOV | sizes(bytes)?.1, &[number, from]))
        }
        _ => None,
    }
}

fn shift(kind: Shift, arguments: &[Argument]) -> Option<u32> {
    let [Reg(to), Reg(from), Number(count)] = *arguments else {
        return of_registers(kind.by_register(), 3, arguments);
    };
    let count = u32::try_from(count).ok().filter(|&count| count < to.bits())?;
    let (number, from) = (to.or_zero(to.size)?, from.or_zero(to.size)?);
    Some(with(
        kind.by_constant(to.size, count),
        &[number, from, if kind == Shift::Rotate { from } else { 0 }],
    ))
}

/// The forms that name fewer than three registers repeat the source, or zero, and negate the condition.
fn select(word: u32, count: usize, arguments: &[Argument]) -> Option<u32> {
    let (condition, regs) = arguments.split_last().filter(|(_, regs)| regs.len() == count)?;
    let (cc, mut regs): (Cc, _) = (condition.word(&CONDITIONS)?, regs.to_vec());
    regs.resize(3, regs.get(1).cloned().unwrap_or(Reg(General::zero(size_of(arguments)?))));
    of_registers(word | if count == 3 { cc } else { cc.negated() }.field(), 3, &regs)
}
