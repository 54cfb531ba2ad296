//! Addresses, and the lists of vectors that are loaded and stored.

use link::aarch64::Field;

use super::{Attempt, require};
use crate::aarch64::operands::{Lanes, Operand, SP, Shift};
use crate::expression::Part;

/// How an address with an offset is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Update {
    Never,
    Before,
    After,
}

impl Attempt<'_> {
    /// `M` is any address of one register, and `Mo` one that is not updated. Of the others, `Mu` has an offset that is
    /// not scaled, `M0` has none, `Mp` is that of a pair and `Mn` the same without an update, and `Mv` that of a list.
    pub(super) fn address(&mut self, mode: &[u8]) -> Option<()> {
        let (Some(Operand::Open), Some(Operand::General(base @ (..=30 | SP), 3))) =
            (self.next(), self.next())
        else {
            return None;
        };
        self.put(base.min(31), 5);
        match (mode, self.rest) {
            (b"v", _) => return self.list_update(),
            (b"" | b"o", [Operand::General(..), ..]) => return self.index(),
            (b"" | b"o", _) if self.linked_offset() => return self.close(),
            _ => {}
        }
        let (offset, update) = self.offset()?;
        require(update == Update::Never || matches!(mode, b"" | b"p"))?;
        let scaled = |scale: u8| Some(offset >> scale).filter(|it| it << scale == offset);
        match mode {
            b"0" => require(offset == 0),
            b"p" | b"n" => {
                let offset = scaled(self.size).filter(|it| (-64..64).contains(it))?;
                self.put(if mode == b"n" { 0 } else { [2u32, 3, 1][update as usize] }, 23)
                    .and(self.put(offset as u32 & 127, 15))
            }
            _ => match scaled(self.scale())
                .filter(|it| (0..0x1000).contains(it) && update == Update::Never && mode != b"u")
            {
                Some(offset) => self.put(1 << 14 | offset as u32, 10),
                None => require((-256..256).contains(&offset))
                    .and(self.put((offset as u32 & 511) << 2 | [0, 3, 1][update as usize], 10)),
            },
        }
    }

    /// The logarithm of the bytes that one register loads or stores.
    fn scale(&self) -> u8 {
        const WHOLE_VECTOR: u32 = 0x0480_0000;
        if self.word.bits & WHOLE_VECTOR == WHOLE_VECTOR { 4 } else { (self.word.bits >> 30) as u8 }
    }

    fn close(&mut self) -> Option<()> {
        require(matches!(self.next()?, Operand::Close(false)))
    }

    fn linked_offset(&mut self) -> bool {
        let scale = self.scale();
        let field = |part| match part {
            Part::Low12 => Some(Field::Low12 { scale }),
            Part::FromGotPage15 => Some(Field::FromGotPage15),
            _ => None,
        };
        self.relocated(field).and_then(|_| self.put(true, 24)).is_some()
    }

    fn offset(&mut self) -> Option<(i64, Update)> {
        use Operand::{Close, Number};
        let (offset, update) = match *std::mem::take(&mut self.rest) {
            [Close(false)] => return Some((0, Update::Never)),
            [Close(true)] => return Some((0, Update::Before)),
            [Number(offset), Close(false)] => (offset, Update::Never),
            [Number(offset), Close(true)] => (offset, Update::Before),
            [Close(false), Number(offset)] => (offset, Update::After),
            _ => return None,
        };
        Some((offset.constant()?, update))
    }

    fn index(&mut self) -> Option<()> {
        let Operand::General(number @ ..SP, size) = self.next()? else { return None };
        let (kind, amount) = match self.shift()? {
            None => (3, None),
            Some((Shift::Plain(0), amount @ Some(_))) => (3, amount),
            Some((Shift::Extend(kind @ (2 | 6 | 7)), amount)) => (kind, amount),
            _ => return None,
        };
        let is_scaled = amount == Some(self.scale().into());
        require(kind & 3 == size && (is_scaled || amount.unwrap_or(0) == 0))?;
        self.put(32 | number, 16)
            .and(self.put(kind << 3 | u8::from(is_scaled) << 2 | 2, 10))
            .and(self.close())
    }

    fn list_update(&mut self) -> Option<()> {
        self.close()?;
        match self.next() {
            None => Some(()),
            Some(Operand::General(number @ ..31, 3)) => self.put(128 | number, 16),
            Some(Operand::Number(bytes)) if bytes.constant() == Some(self.moved) => self.put(128u8 | 31, 16),
            _ => None,
        }
    }

    /// The kind is `v` for whole vectors, `r` for a lane that is repeated, `l` for one lane, and `t` for a table.
    /// A count of `*` is any, which then goes into the instruction.
    pub(super) fn list(&mut self, kind: u8, wanted: u8) -> Option<()> {
        let Operand::List(first, count, lanes, lane) = self.next()? else { return None };
        let own = match kind {
            b'l' => Lanes { size: self.size, count: lanes.count },
            b't' => self.lanes(0, true),
            _ => self.lanes(self.size, self.is_full),
        };
        require(
            lanes == own && (wanted == b'*' || wanted == b'0' + count) && lane.is_some() == (kind == b'l'),
        )?;
        self.moved = i64::from(count) << if kind == b'v' { 3 + u8::from(self.is_full) } else { self.size };
        match (kind, lane) {
            (b't', _) => return self.put(first, 5).and(self.put(count - 1, 13)),
            (_, Some(lane)) => {
                let place = u32::from(lane) << self.size;
                require(place < 16).and(self.put(place >> 3, 30)).and(self.put(place & 7, 10))?
            }
            _ if wanted == b'*' => self.put([7u8, 10, 6, 2][usize::from(count - 1)], 12)?,
            _ => {}
        }
        self.put(first, 0)
    }
}
