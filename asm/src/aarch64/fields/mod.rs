//! Puts operands into the bits of an instruction. Each word that `forms.txt` has for an operand is explained where it is
//! matched: registers here, and the rest in `numbers` and `memory`.

mod memory;
mod numbers;

use link::aarch64::{Field, Subject};

use super::operands::{Lanes, Operand, SP};
use super::table::Form;
use crate::expression::Expr;

/// An instruction, and the field in it whose value is not known yet.
#[derive(Clone, Copy, Default)]
pub struct Word {
    pub bits: u32,
    pub open: Option<(Subject, Field, Expr)>,
}

/// An attempt at one variant of a form.
struct Attempt<'a> {
    word: Word,
    rest: &'a [Operand],
    size: u8,
    is_full: bool,
    /// How many bytes a list of vectors loads or stores.
    moved: i64,
}

pub fn encode(form: &Form, operands: &[Operand]) -> Option<Word> {
    form.variants().find_map(|variant| {
        let (word, is_full) = (
            Word { bits: form.bits ^ variant.bits, open: None },
            variant.is_full.unwrap_or(form.bits >> 30 & 1 != 0),
        );
        let mut attempt = Attempt { word, rest: operands, size: variant.size, is_full, moved: 0 };
        form.operands.split_ascii_whitespace().try_for_each(|code| attempt.operand(code))?;
        attempt.rest.is_empty().then_some(attempt.word)
    })
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl Attempt<'_> {
    fn next(&mut self) -> Option<Operand> {
        self.rest.split_off_first().copied()
    }

    fn put(&mut self, value: impl Into<u32>, position: u32) -> Option<()> {
        self.word.bits |= value.into() << position;
        Some(())
    }

    /// The bits of a register or a lane.
    fn width(&self) -> i64 {
        8 << self.size
    }

    fn operand(&mut self, code: &str) -> Option<()> {
        match code.as_bytes() {
            [b'M', mode @ ..] => self.address(mode),
            [b'{', kind, count, b'}'] => self.list(*kind, *count),
            [kind @ b'A'..=b'Z', fields @ ..] | [b'.', kind, fields @ ..] => {
                let number = self.register(*kind)? & 31;
                // The fields of the destination, the first source, the addend and the second source.
                let position = |field: &u8| Some([0, 5, 10, 16][b"dnam".iter().position(|it| it == field)?]);
                fields.iter().try_for_each(|field| self.put(number, position(field)?))
            }
            _ => self.number_operand(code),
        }
    }

    fn lanes(&self, size: u8, is_full: bool) -> Lanes {
        Lanes { size, count: (8 << u8::from(is_full)) >> size }
    }

    fn register(&mut self, kind: u8) -> Option<u8> {
        let (size, is_full) = (self.size, self.is_full);
        match self.next()? {
            Operand::General(number, own) => {
                let (wanted, takes_sp) = match kind {
                    // Of the variant's size: where 31 means zero, and where it means the stack pointer.
                    b'R' => (size, false),
                    b'P' => (size, true),
                    b'W' => (2, false),
                    b'X' => (3, false),
                    // The least that holds a lane.
                    b'Z' => (size.max(2), false),
                    // One with an even number, and the next behind it.
                    b'O' if number % 2 == 0
                        && matches!(self.next()?, Operand::General(odd, it) if (odd, it) == (number + 1, own)) =>
                    {
                        (size, false)
                    }
                    _ => return None,
                };
                (own == wanted && number != if takes_sp { 31 } else { SP }).then_some(number.min(31))
            }
            Operand::Scalar(number, own) => {
                // Of the variant's size, of twice that, or of one that is named behind a dot.
                let named = b"bhsdq".iter().position(|&it| it == kind).map(|at| at as u8);
                (Some(own)
                    == [(b'S', size), (b'L', size + 1)]
                        .into_iter()
                        .find(|it| it.0 == kind)
                        .map(|it| it.1)
                        .or(named))
                .then_some(number)
            }
            Operand::Vector(number, own) => {
                let wanted = match kind {
                    b'V' => self.lanes(size, is_full),
                    // With lanes twice as wide: a whole vector of them, or as many bytes as the variant has.
                    b'U' => self.lanes(size + 1, true),
                    b'H' => self.lanes(size + 1, is_full),
                    // As many bytes, or two lanes.
                    b'B' => self.lanes(0, is_full),
                    b'C' => Lanes { size, count: 2 },
                    _ => return None,
                };
                (own == wanted).then_some(number)
            }
            Operand::Element(number, lanes, index) => self.element(kind, number, lanes, index),
            _ => None,
        }
    }

    fn element(&mut self, kind: u8, number: u8, lanes: Lanes, index: u8) -> Option<u8> {
        let size = if (lanes.size, lanes.count) == (0, 4) && kind == b'G' { 2 } else { lanes.size };
        require(size == self.size && index < 16 >> size && (kind == b'G') == (size != lanes.size))?;
        match kind {
            // The factor of a product, which for `G` is a group of four bytes.
            b'E' | b'G' => {
                let spread = index << (size - 1);
                require(size > 1 || number < 16)?;
                self.put(spread >> 2, 11).and(self.put(spread & 3, 20))
            }
            // One that gives the size too, and one beside that.
            b'I' => self.put((2 * index + 1) << size, 16),
            b'J' => self.put(index << size, 11),
            // The upper half, and a word for SM3.
            b'K' => require(index == 1),
            b'N' => self.put(index, 12),
            _ => None,
        }?;
        Some(number)
    }
}
