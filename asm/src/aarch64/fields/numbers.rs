//! Immediates, shifts, conditions, options and the targets of branches.

use link::aarch64::{Field, Subject};

use super::{Attempt, require};
use crate::aarch64::immediates::{bitmask, float_immediate};
use crate::aarch64::names;
use crate::aarch64::operands::{Operand, SP, Shift};
use crate::expression::{Expr, Modifier, Part};

const LSL: Shift = Shift::Plain(0);

impl Attempt<'_> {
    pub(super) fn number_operand(&mut self, code: &str) -> Option<()> {
        let (code, position) =
            code.split_once('@').map_or((code, 0), |(code, at)| (code, at.parse().unwrap_or(0)));
        let width = self.width();
        let value = match code {
            // Unsigned numbers of so many bits, the number of a bit, and that of a vector's byte.
            "u3" | "u4" | "u5" | "u6" | "u7" | "u16" => {
                self.within(0..1 << code[1..].parse::<u32>().ok()?)?
            }
            "bit" => self.within(0..width)?,
            "byte" => self.within(0..8 << u8::from(self.is_full))?,
            // Counts of a vector's shifts. `none` is that of a mere extension, which is not written.
            "left" => width as u32 + self.within(0..width)?,
            "right" => 2 * width as u32 - self.within(1..width + 1)?,
            "none" => width as u32,
            "width" => self.within(width..width + 1).map(|_| 0)?,
            // The bits of a fraction, of which the general register has at most its own.
            "fraction" => 64 - self.within(1..(32 << (self.word.bits >> 31)) + 1)?,
            "zero" => self.float().filter(|it| it.to_bits() == 0).map(|_| 0)?,
            "float" => float_immediate(self.float()?.to_bits(), true)?,
            "cond" => self.name(names::condition)?,
            "!cond" => self.name(names::condition).filter(|&it| it < 14)? ^ 1,
            "barrier" => self.name(names::barrier)?,
            "prefetch" => self.name(names::prefetch)?,
            "target" => self.name(names::target)?,
            "system" => self.name(names::system_register)?,
            "cache" => self.name(names::cache_operation)?,
            "state" => self.name(names::state_field)?,
            _ => return self.compound(code),
        };
        self.put(value, position)
    }

    /// Those that fill several fields, or take several operands.
    fn compound(&mut self, code: &str) -> Option<()> {
        match code {
            "call" => self.target(Field::Call),
            "jump" => self.target(Field::Jump),
            "near" => self.target(Field::Words(19)),
            "nearer" => self.target(Field::Words(14)),
            "adr" => self.target(Field::Bytes21),
            "page" => self.target(Field::Page21),
            "tested" => {
                self.within(0..self.width()).and_then(|bit| self.put((bit >> 5) << 12 | bit & 31, 19))
            }
            "addend" | "-addend" => self.addend(code == "-addend"),
            "shift" | "rotation" => self.shifted(if code == "shift" { 2 } else { 3 }),
            "extended" => self.extended(),
            "mask" | "~mask" => {
                let value = self.sized(code == "~mask")?;
                self.put(bitmask(value, self.size == 3)?, 0)
            }
            "wide" => self.wide(),
            "movz" | "movn" => {
                let value = self.sized(code == "movn")?;
                let position =
                    (0..self.width() as u32).step_by(16).find(|&it| value & !(0xffff << it) == 0)?;
                self.put((position / 16) << 16 | (value >> position) as u32, 5)
            }
            "lsl" | "lsr" | "insert" | "extract" => self.bit_field(code),
            "bytes" | "lanes" | "bits" | "floats" => self.vector_immediate(code),
            _ => unreachable!("the table has no such operand"),
        }
    }

    pub(super) fn constant(&mut self) -> Option<i64> {
        if let Operand::Number(value) = self.next()? { value.constant() } else { None }
    }

    fn within(&mut self, range: std::ops::Range<i64>) -> Option<u32> {
        self.constant().filter(|it| range.contains(it)).map(|it| it as u32)
    }

    /// A constant as a register of the variant holds it, or its complement.
    fn sized(&mut self, is_inverted: bool) -> Option<u64> {
        let value =
            self.constant().filter(|&it| crate::fixups::fits(it, 1 << self.size))? ^ -i64::from(is_inverted);
        Some(value as u64 & u64::MAX >> (64 - self.width()))
    }

    fn float(&mut self) -> Option<f64> {
        match self.next()? {
            Operand::Float(value) => Some(value),
            Operand::Number(value) => value.constant().map(|it| it as f64),
            _ => None,
        }
    }

    fn name(&mut self, number: fn(&[u8]) -> Option<u32>) -> Option<u32> {
        if let Operand::Name(name) = self.next()? { number(&name) } else { None }
    }

    /// The shift that comes next, if one does, and its amount, if it has one.
    pub(super) fn shift(&mut self) -> Option<Option<(Shift, Option<i64>)>> {
        let [Operand::Shift(shift, amount), ..] = *self.rest else { return Some(None) };
        self.next();
        Some(Some((shift, if let Some(amount) = amount { Some(amount.constant()?) } else { None })))
    }

    /// The amount of an `lsl` that may come next.
    fn left_shift(&mut self) -> Option<Option<i64>> {
        self.shift()?.map_or(Some(None), |(shift, amount)| amount.filter(|_| shift == LSL).map(Some))
    }

    /// Leaves a field to be filled later, if the next operand has a modifier for which `field` gives one.
    pub(super) fn relocated(&mut self, field: impl Fn(Part) -> Option<Field>) -> Option<Part> {
        let [Operand::Number(value @ Expr { modifier: Modifier::Aarch64(subject, part), .. }), ..] =
            *self.rest
        else {
            return None;
        };
        self.word.open = Some((subject, field(part)?, value));
        self.next().map(|_| part)
    }

    fn target(&mut self, field: Field) -> Option<()> {
        if self.relocated(|part| (part == Part::Whole).then_some(field)).is_some() {
            return Some(());
        }
        let Operand::Number(value @ Expr { modifier: Modifier::None | Modifier::Plt, .. }) = self.next()?
        else {
            return None;
        };
        let Some(distance) = value.constant() else {
            self.word.open = Some((Subject::Address, field, value));
            return Some(());
        };
        let mut bytes = self.word.bits.to_le_bytes();
        field.fill(&mut bytes, distance).ok().map(|()| self.word.bits = u32::from_le_bytes(bytes))
    }

    /// Twelve bits, which may be shifted by twelve.
    fn addend(&mut self, is_negated: bool) -> Option<()> {
        let field = |part| match part {
            _ if is_negated => None,
            Part::Low12 => Some(Field::Low12 { scale: 0 }),
            Part::Whole12 => Some(Field::Whole12),
            Part::High12 => Some(Field::High12),
            _ => None,
        };
        if let Some(part) = self.relocated(field) {
            let is_high = part == Part::High12;
            return require(self.left_shift()?.is_none_or(|it| it == 12 * i64::from(is_high)))
                .and(self.put(is_high, 22));
        }
        let value = self.constant()?.checked_mul(if is_negated { -1 } else { 1 })?;
        let (value, is_high) = match self.left_shift()? {
            None if value > 0xfff && value % 0x1000 == 0 => (value >> 12, true),
            None | Some(0) => (value, false),
            Some(amount) => (value, require(amount == 12).map(|()| true)?),
        };
        require((0..0x1000).contains(&value))
            .and(self.put(u32::from(is_high) << 12 | value as u32 & 0xfff, 10))
    }

    fn shifted(&mut self, last: u8) -> Option<()> {
        match self.shift()? {
            None => Some(()),
            Some((Shift::Plain(kind), Some(amount)))
                if kind <= last && (0..self.width()).contains(&amount) =>
            {
                self.put(kind, 22).and(self.put(amount as u32, 10))
            }
            _ => None,
        }
    }

    /// The second source, and how it is extended.
    fn extended(&mut self) -> Option<()> {
        let Operand::General(number @ ..SP, size) = self.next()? else { return None };
        let (kind, amount) = match self.shift()?.unwrap_or((LSL, None)) {
            (Shift::Extend(kind), amount) if size <= self.size => (kind, amount.unwrap_or(0)),
            (LSL, amount) if size == self.size => (size, amount.unwrap_or(0)),
            _ => return None,
        };
        require((0..=4).contains(&amount))
            .and(self.put(u32::from(number) << 6 | u32::from(kind) << 3 | amount as u32 & 7, 10))
    }

    /// Sixteen bits, and which sixteen they are.
    fn wide(&mut self) -> Option<()> {
        let field = |part| {
            if let Part::Group(group, is_last) = part { Some(Field::Move { group, is_last }) } else { None }
        };
        let (value, position) = match self.relocated(field) {
            Some(Part::Group(group, _)) => (0, 16 * i64::from(group)),
            _ => (self.within(0..0x10000)?, self.left_shift()?.unwrap_or(0)),
        };
        require((0..self.width()).contains(&position) && position % 16 == 0)
            .and(self.put(((position as u32 / 16) & 3) << 16 | value, 5))
    }

    /// What the aliases of the moves of bit fields make of a count, or of a field's start and length.
    fn bit_field(&mut self, code: &str) -> Option<()> {
        let (width, start) = (self.width() as u32, self.within(0..self.width())?);
        let length =
            if code.starts_with('l') { width - start } else { self.within(1..i64::from(width - start) + 1)? };
        let (rotation, last) = if matches!(code, "lsl" | "insert") {
            ((width - start) % width, length - 1)
        } else {
            (start, start + length - 1)
        };
        self.put(rotation << 6 | last, 10)
    }

    /// Eight bits for each lane, with `cmode` to say where they go. `bits` is for the logical instructions, and
    /// `bytes` has one bit for each byte.
    fn vector_immediate(&mut self, code: &str) -> Option<()> {
        let (byte, mode) = match code {
            "floats" => (float_immediate(self.float()?.to_bits(), true)?, 0),
            "bytes" => {
                let add =
                    |bits: u32, byte: u8| matches!(byte, 0 | 0xff).then_some(bits << 1 | u32::from(byte & 1));
                (self.constant()?.to_be_bytes().into_iter().try_fold(0, add)?, 0)
            }
            _ => {
                let byte = self.within(-128..256)? & 0xff;
                match (self.shift()?.unwrap_or((LSL, Some(0))), self.size) {
                    ((LSL, Some(amount @ (0 | 8 | 16 | 24))), _) if amount < self.width() => {
                        (byte, [14, 8, 0][usize::from(self.size)] | (amount as u32 / 4))
                    }
                    ((Shift::Ones, Some(amount @ (8 | 16))), 2) if code == "lanes" => {
                        (byte, 12 | (amount as u32 / 16))
                    }
                    _ => return None,
                }
            }
        };
        self.put((byte >> 5) << 11 | mode << 7 | byte & 31, 5)
    }
}
