//! Reads the arguments of an instruction.

use codegen::Reg;
use codegen::asm::{Value, evaluate};

use crate::abi::{FP, LR, SP, ZR};
use crate::encode::{Cc, Extend, Shift, WIDE};

/// An integer register.
#[derive(Clone, Copy, Debug)]
pub struct General {
    pub number: u8,
    /// `WIDE` or zero.
    pub size: u32,
    pub is_sp: bool,
}

impl General {
    pub fn zero(size: u32) -> General {
        General { number: ZR, size, is_sp: false }
    }

    pub fn bits(self) -> u32 {
        if self.size == WIDE { 64 } else { 32 }
    }

    /// Its number in a field of this size in which 31 is the zero register.
    pub fn or_zero(self, size: u32) -> Option<u8> {
        (self.size == size && !self.is_sp).then_some(self.number)
    }

    /// Its number in a field of this size in which 31 is the stack pointer.
    pub fn or_sp(self, size: u32) -> Option<u8> {
        (self.size == size && (self.is_sp || self.number != ZR)).then_some(self.number)
    }
}

#[derive(Clone, Debug)]
pub enum Argument<'a> {
    General(General),
    Float {
        number: u8,
        bytes: u32,
    },
    Number(i64),
    /// A label, a symbol, or a word such as a condition.
    Name(Value<'a>),
    /// `:lo12:symbol`.
    LowBits(Value<'a>),
    Shift(Shift, u32),
    Extend(Extend, u32),
    /// What the brackets hold, and whether `!` follows.
    Memory(Vec<Argument<'a>>, bool),
    Invalid,
}

impl<'a> Argument<'a> {
    /// The name in it, with its offset.
    pub fn named(&self) -> Option<Value<'a>> {
        match self {
            Argument::Name(value) | Argument::LowBits(value) => Some(*value),
            Argument::Memory(parts, _) => parts.last()?.named(),
            _ => None,
        }
    }

    /// Its meaning, if it is one of the words in `table`.
    pub fn word<T: Copy>(&self, table: &[(&str, T)]) -> Option<T> {
        let Argument::Name(Value { number: 0, name: Some(name) }) = self else { return None };
        look_up(table, name)
    }
}

pub fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1)
}

#[rustfmt::skip]
pub const CONDITIONS: [(&str, Cc); 16] = [
    ("eq", Cc(0)), ("ne", Cc(1)), ("cs", Cc(2)), ("hs", Cc(2)), ("cc", Cc(3)), ("lo", Cc(3)),
    ("mi", Cc(4)), ("pl", Cc(5)), ("vs", Cc(6)), ("vc", Cc(7)), ("hi", Cc(8)), ("ls", Cc(9)),
    ("ge", Cc(10)), ("lt", Cc(11)), ("gt", Cc(12)), ("le", Cc(13)),
];
pub const SHIFTS: [(&str, Shift); 4] =
    [("lsl", Shift::Left), ("lsr", Shift::RightU), ("asr", Shift::RightS), ("ror", Shift::Rotate)];
#[rustfmt::skip]
const EXTENSIONS: [(&str, Extend); 6] = [
    ("uxtb", Extend::U8), ("uxth", Extend::U16), ("uxtw", Extend::U32),
    ("sxtb", Extend::S8), ("sxth", Extend::S16), ("sxtw", Extend::S32),
];

fn register(name: &str) -> Option<Argument<'static>> {
    let general = |number, size, is_sp| Some(Argument::General(General { number, size, is_sp }));
    let name = name.to_ascii_lowercase();
    match name.as_str() {
        "sp" => return general(SP, WIDE, true),
        "xzr" => return general(ZR, WIDE, false),
        "wzr" => return general(ZR, 0, false),
        "fp" => return general(FP, WIDE, false),
        "lr" => return general(LR, WIDE, false),
        _ => {}
    }
    let (letter, digits) = name.split_at_checked(1)?;
    let number = digits.parse::<u8>().ok().filter(|number| *number < 32 && number.to_string() == digits)?;
    match letter {
        "x" if number != ZR => general(number, WIDE, false),
        "w" if number != ZR => general(number, 0, false),
        _ => Some(Argument::Float { number, bytes: 1 << "bhsdq".find(letter)? }),
    }
}

/// The register that a clobber or a register variable names. There `r0` is `x0`, and `v0` is `q0`.
pub fn allocator_register(name: &str) -> Option<Reg> {
    let renamed = [('r', 'x'), ('v', 'q')]
        .iter()
        .find_map(|&(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?)));
    match register(renamed.as_deref().unwrap_or(name))? {
        Argument::General(general) => Some(Reg(general.number)),
        Argument::Float { number, .. } => Some(Reg::float(number)),
        _ => None,
    }
}

/// Splits at the commas outside brackets.
pub fn arguments(text: &str) -> Vec<Argument<'_>> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    if text.trim().is_empty() {
        return Vec::new();
    }
    text.split(is_separator).map(|text| argument(text.trim()).unwrap_or(Argument::Invalid)).collect()
}

fn argument(text: &str) -> Option<Argument<'_>> {
    if let Some(inside) = text.strip_prefix('[').filter(|inside| !inside.contains('[')) {
        let (inside, after) = inside.split_once(']')?;
        return matches!(after.trim(), "" | "!")
            .then(|| Argument::Memory(arguments(inside), !after.is_empty()));
    }
    let (word, rest) = text.split_at(text.find([' ', '\t', '#']).unwrap_or(text.len()));
    let count = || u32::try_from(evaluate(rest.trim().trim_start_matches('#'))?.constant()?).ok();
    if let Some(shift) = look_up(&SHIFTS, word) {
        return Some(Argument::Shift(shift, count()?));
    }
    if let Some(extend) = look_up(&EXTENSIONS, word) {
        return Some(Argument::Extend(extend, if rest.is_empty() { 0 } else { count()? }));
    }
    let value = text.strip_prefix('#').unwrap_or(text);
    if let Some(symbol) = value.strip_prefix(":lo12:") {
        return evaluate(symbol).map(Argument::LowBits);
    }
    register(text).or_else(|| {
        evaluate(value).map(|value| value.constant().map_or(Argument::Name(value), Argument::Number))
    })
}
