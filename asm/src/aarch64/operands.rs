//! Reads operands.

use link::aarch64::{Field, Subject};

use super::names;
use crate::assembler::Assembler;
use crate::expression::{Expr, Modifier, Part};
use crate::scan::{Parsed, Scanner, Word, decimal, shown};

/// The number that stands for the stack pointer. It is encoded as 31, like the register of zeros.
pub const SP: u8 = 32;

/// How a vector is divided. Sizes are logarithms of bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lanes {
    pub size: u8,
    /// Zero if only the size is written.
    pub count: u8,
}

/// The operands of an address are among those of the instruction, between an `Open` and a `Close`.
#[derive(Clone, Copy)]
pub enum Operand {
    /// A number and a size.
    General(u8, u8),
    Scalar(u8, u8),
    Vector(u8, Lanes),
    Element(u8, Lanes, u8),
    /// The first register, how many there are, and the lane if it is only one of each.
    List(u8, u8, Lanes, Option<u8>),
    Number(Expr),
    Float(f64),
    Shift(Shift, Option<Expr>),
    /// A condition, or the name of a system register or an option.
    Name(Word),
    Open,
    /// Says whether the address is written back.
    Close(bool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    /// `lsl`, `lsr`, `asr` or `ror`, by its number.
    Plain(u8),
    /// `uxtb` to `sxtx`.
    Extend(u8),
    Ones,
}

impl Operand {
    pub fn value(&mut self) -> Option<&mut Expr> {
        match self {
            Operand::Number(value) | Operand::Shift(_, Some(value)) => Some(value),
            _ => None,
        }
    }
}

fn size_named(letter: u8) -> Option<u8> {
    b"bhsdq".iter().position(|&it| it == letter).map(|at| at as u8)
}

/// `.4s` or `.s`.
fn lanes(text: &[u8]) -> Option<Lanes> {
    let [b'.', count @ .., letter] = text else { return None };
    let count = if count.is_empty() { 0 } else { decimal(count).filter(|it| (1..=16).contains(it))? as u8 };
    Some(Lanes { size: size_named(letter.to_ascii_lowercase())?, count })
}

pub fn register(name: &[u8], arrangement: &[u8]) -> Option<Operand> {
    let (&letter, digits) = name.split_first()?;
    let number = decimal(digits).filter(|&it| it < 32).map(|it| it as u8);
    Some(match (name, letter, number) {
        (_, b'w' | b'x', Some(number @ ..31)) => Operand::General(number, 2 + letter - b'w'),
        (_, b'v', Some(number)) => Operand::Vector(number, lanes(arrangement)?),
        (_, _, Some(number)) => Operand::Scalar(number, size_named(letter)?),
        (b"wzr" | b"xzr", ..) => Operand::General(31, 2 + letter - b'w'),
        (b"wsp", ..) => Operand::General(SP, 2),
        _ => Operand::General(
            [("sp", SP), ("lr", 30), ("fp", 29), ("ip0", 16), ("ip1", 17)]
                .into_iter()
                .find(|it| it.0.as_bytes() == name)?
                .1,
            3,
        ),
    })
}

fn shift(name: &[u8]) -> Option<Shift> {
    let among = |names: &str| names.split(' ').position(|it| it.as_bytes() == name).map(|at| at as u8);
    let extend = || among("uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx").map(Shift::Extend);
    among("lsl lsr asr ror").map(Shift::Plain).or_else(extend).or((name == b"msl").then_some(Shift::Ones))
}

/// What is written between colons.
const MODIFIERS: &[(&str, Subject, Part)] = {
    use {Part::*, Subject::*};
    &[
        (":pg_hi21:", Address, Whole),
        (":lo12:", Address, Low12),
        (":abs_g0:", Address, Group(0, true)),
        (":abs_g0_nc:", Address, Group(0, false)),
        (":abs_g1:", Address, Group(1, true)),
        (":abs_g1_nc:", Address, Group(1, false)),
        (":abs_g2:", Address, Group(2, true)),
        (":abs_g2_nc:", Address, Group(2, false)),
        (":abs_g3:", Address, Group(3, true)),
        (":got:", GotEntry, Whole),
        (":got_lo12:", GotEntry, Low12),
        (":gotpage_lo15:", GotEntry, FromGotPage15),
        (":gottprel:", TlsGotEntry, Whole),
        (":gottprel_lo12:", TlsGotEntry, Low12),
        (":tlsdesc:", TlsDescriptor, Whole),
        (":tlsdesc_lo12:", TlsDescriptor, Low12),
        (":tlsgd:", TlsIndex, Whole),
        (":tlsgd_lo12:", TlsIndex, Low12),
        (":tprel_hi12:", TlsOffset, High12),
        (":tprel_lo12:", TlsOffset, Whole12),
        (":tprel_lo12_nc:", TlsOffset, Low12),
        (":tprel_g0:", TlsOffset, Group(0, true)),
        (":tprel_g0_nc:", TlsOffset, Group(0, false)),
        (":tprel_g1:", TlsOffset, Group(1, true)),
        (":tprel_g1_nc:", TlsOffset, Group(1, false)),
        (":tprel_g2:", TlsOffset, Group(2, true)),
    ]
};

fn modifier(name: &[u8]) -> Option<Modifier> {
    let &(_, subject, part) = MODIFIERS.iter().find(|it| it.0.trim_matches(':').as_bytes() == name)?;
    Some(Modifier::Aarch64(subject, part))
}

/// What stands before and behind a symbol's name to give a relocation.
pub fn spelling(
    subject: Subject,
    field: Field,
    is_macho: bool,
    is_thread_local: bool,
) -> (&'static str, &'static str) {
    let part = match field {
        Field::Low12 { .. } => Part::Low12,
        Field::Whole12 => Part::Whole12,
        Field::High12 => Part::High12,
        Field::FromGotPage15 => Part::FromGotPage15,
        Field::Move { group, is_last } => Part::Group(group, is_last),
        _ if subject == Subject::Address && !(is_macho && field == Field::Page21) => return ("", ""),
        _ => Part::Whole,
    };
    let of_macho = match subject {
        Subject::Address => ["@PAGE", "@PAGEOFF"],
        _ if is_thread_local => ["@TLVPPAGE", "@TLVPPAGEOFF"],
        _ => ["@GOTPAGE", "@GOTPAGEOFF"],
    };
    match is_macho {
        true => ("", of_macho[usize::from(part == Part::Low12)]),
        false => (MODIFIERS.iter().find(|it| (it.1, it.2) == (subject, part)).map_or("", |it| it.0), ""),
    }
}

/// The number of the register that a clobber or an `asm` label of C names, and whether it is one for floats. There `r0`
/// is `x0`.
pub fn register_named(name: &str) -> Option<(u8, bool)> {
    let name = name.to_ascii_lowercase();
    match register(
        name.strip_prefix('r').map_or_else(|| name.clone(), |digits| format!("x{digits}")).as_bytes(),
        b".b",
    )? {
        Operand::General(number, _) => Some((number.min(31), false)),
        Operand::Scalar(number, _) | Operand::Vector(number, _) => Some((number, true)),
        _ => None,
    }
}

/// Whether the number that `text` starts with has a point or an exponent.
fn is_float(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    let count = digits.iter().take_while(|it| it.is_ascii_digit()).count();
    count > 0 && matches!(digits.get(count), Some(b'.' | b'e' | b'E'))
}

impl Assembler<'_> {
    /// Adds what lies before the next comma. `arrangement` is for vectors that have none.
    pub(super) fn aarch64_operand(
        &mut self,
        text: &mut Scanner,
        (name, arrangement): (&[u8], &[u8]),
        out: &mut Vec<Operand>,
    ) -> Parsed {
        out.extend(text.eat(b'[').then_some(Operand::Open));
        let operand = match text.peek() {
            b'{' => self.register_list(text, arrangement)?,
            b'=' => {
                let Some(&(Operand::General(_, size @ (2 | 3)) | Operand::Scalar(_, size @ (2 | 3)))) =
                    out.first()
                else {
                    return Err("only a register of 32 or 64 bits can be loaded with a literal".into());
                };
                text.advance(1);
                let value = self.expression(text)?;
                Operand::Number(self.literal(if name == b"ldrsw" { 4 } else { 1 << size }, value))
            }
            _ if let Some(register) = self.aarch64_register(text, arrangement) => match register {
                Operand::Vector(number, lanes) if text.peek() == b'[' => {
                    Operand::Element(number, lanes, self.lane(text)?)
                }
                other => other,
            },
            _ if out.len() > 1
                && let Some(shift) = text.keyword(shift) =>
            {
                let has_amount = text.eat(b'#') || !matches!(text.peek(), b']' | b',' | 0);
                Operand::Shift(shift, has_amount.then(|| self.expression(text)).transpose()?)
            }
            first
                if first.is_ascii_alphabetic()
                    && let Some(word) =
                        text.keyword(|it| names::is_option(name, it).then(|| Word::of(it))) =>
            {
                Operand::Name(word)
            }
            _ => self.immediate(text)?,
        };
        out.push(operand);
        out.extend(text.eat(b']').then(|| Operand::Close(text.eat(b'!'))));
        Ok(())
    }

    pub(super) fn immediate(&mut self, text: &mut Scanner) -> Parsed<Operand> {
        text.eat(b'#');
        text.peek();
        if is_float(text.rest) {
            return text.float().map(Operand::Float);
        }
        if !text.eat(b':') {
            return self.expression(text).map(Operand::Number);
        }
        let name = text.word();
        let modifier =
            modifier(&name).ok_or_else(|| format!("{} is not a supported relocation", shown(&name)))?;
        text.expect(b':')?;
        Ok(Operand::Number(Expr { modifier, ..self.expression(text)? }))
    }

    fn aarch64_register(&mut self, text: &mut Scanner, arrangement: &[u8]) -> Option<Operand> {
        let mut ahead = *text;
        let whole = ahead.name();
        let (name, own) = whole.split_at(whole.iter().position(|&byte| byte == b'.').unwrap_or(whole.len()));
        let name = self.register_names.get(name).copied().unwrap_or_else(|| Word::of(name));
        let register = register(&name, if own.is_empty() { arrangement } else { own })?;
        (own.is_empty() || matches!(register, Operand::Vector(..))).then(|| *text = ahead).map(|()| register)
    }

    fn lane(&mut self, text: &mut Scanner) -> Parsed<u8> {
        text.expect(b'[')?;
        let lane =
            u8::try_from(self.number(text)?).ok().filter(|&it| it < 16).ok_or("there is no such lane")?;
        text.expect(b']').map(|()| lane)
    }

    /// `{v0.4s, v1.4s}` or `{v0.4s-v1.4s}`, and a lane behind it.
    fn register_list(&mut self, text: &mut Scanner, arrangement: &[u8]) -> Parsed<Operand> {
        let mut vector = |text: &mut Scanner| match self.aarch64_register(text, arrangement) {
            Some(Operand::Vector(number, lanes)) => Ok((number, lanes)),
            _ => Err(text.expected("a vector")),
        };
        text.expect(b'{')?;
        let ((first, lanes), mut count) = (vector(text)?, 1);
        while let separator @ (b',' | b'-') = text.peek() {
            text.advance(1);
            let (number, own) = vector(text)?;
            let new = number.wrapping_sub(first) % 32 + 1;
            if own != lanes || new > 4 || new <= count || separator == b',' && new != count + 1 {
                return Err("a list has up to four vectors that are alike and follow each other".into());
            }
            count = new;
        }
        text.expect(b'}')?;
        Ok(Operand::List(first, count, lanes, (text.peek() == b'[').then(|| self.lane(text)).transpose()?))
    }
}
