//! Parses expressions, with the GNU assembler's operators and precedence.
//!
//! What is known at once is folded. The rest becomes a symbol without a name, which `evaluate` works out later.

use link::aarch64::Subject;

use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, shown};
use crate::symbols::{Meaning, SymbolId};

/// Of brackets and signs.
const MAX_DEPTH: u32 = 64;

/// A number, plus the value of a symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Expr {
    pub symbol: Option<SymbolId>,
    pub number: i64,
    pub modifier: Modifier,
}

/// What is wanted of a symbol in place of its address, as in `name@PLT` or `:lo12:name`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Modifier {
    #[default]
    None,
    Plt,
    Got,
    GotPcRel,
    GotOff,
    GotTpOff,
    TpOff,
    DtpOff,
    TlsGd,
    TlsLd,
    TlsDesc,
    TlsCall,
    Tlvp,
    Aarch64(Subject, Part),
}

/// Which bits of a value an AArch64 instruction takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// Its page or its distance, whichever the instruction works with.
    Whole,
    Low12,
    Whole12,
    High12,
    FromGotPage15,
    Group(u8, bool),
}

impl Modifier {
    /// The one that is written behind `@`.
    pub(crate) fn named(name: &[u8]) -> Option<Modifier> {
        use Modifier::*;
        Some(match name {
            b"plt" => Plt,
            b"got" => Got,
            b"gotpcrel" => GotPcRel,
            b"gotoff" | b"pltoff" => GotOff,
            b"gottpoff" => GotTpOff,
            b"tpoff" => TpOff,
            b"dtpoff" => DtpOff,
            b"tlsgd" => TlsGd,
            b"tlsld" => TlsLd,
            b"tlsdesc" => TlsDesc,
            b"tlscall" => TlsCall,
            b"tlvp" => Tlvp,
            b"page" => Aarch64(Subject::Address, Part::Whole),
            b"pageoff" => Aarch64(Subject::Address, Part::Low12),
            b"gotpage" | b"tlvppage" => Aarch64(Subject::GotEntry, Part::Whole),
            b"gotpageoff" | b"tlvppageoff" => Aarch64(Subject::GotEntry, Part::Low12),
            _ => return Option::None,
        })
    }
}

impl Expr {
    pub fn number(number: i64) -> Expr {
        Expr { number, ..Expr::default() }
    }

    pub fn symbol(symbol: SymbolId) -> Expr {
        Expr { symbol: Some(symbol), ..Expr::default() }
    }

    pub fn plus(self, number: i64) -> Expr {
        Expr { number: self.number.wrapping_add(number), ..self }
    }

    pub fn constant(self) -> Option<i64> {
        (self.symbol.is_none() && self.modifier == Modifier::None).then_some(self.number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    OrNot,
    Add,
    Subtract,
    /// Holds for these of the orders less, equal and greater.
    Compare([bool; 3]),
    Both,
    Either,
}

impl Operator {
    /// The operator that `text` starts with, its length, and how tightly it binds.
    fn at(text: &[u8]) -> Option<(Operator, usize, u8)> {
        use Operator::*;
        Some(match text {
            [b'<', b'<', ..] => (ShiftLeft, 2, 6),
            [b'>', b'>', ..] => (ShiftRight, 2, 6),
            [b'=', b'=', ..] => (Compare([false, true, false]), 2, 3),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Compare([true, false, true]), 2, 3),
            [b'<', b'=', ..] => (Compare([true, true, false]), 2, 3),
            [b'>', b'=', ..] => (Compare([false, true, true]), 2, 3),
            [b'&', b'&', ..] => (Both, 2, 2),
            [b'|', b'|', ..] => (Either, 2, 1),
            [b'*', ..] => (Multiply, 1, 6),
            [b'/', ..] => (Divide, 1, 6),
            [b'%', ..] => (Remainder, 1, 6),
            [b'|', ..] => (Or, 1, 5),
            [b'&', ..] => (And, 1, 5),
            [b'^', ..] => (Xor, 1, 5),
            [b'!', ..] => (OrNot, 1, 5),
            [b'+', ..] => (Add, 1, 4),
            [b'-', ..] => (Subtract, 1, 4),
            [b'<', ..] => (Compare([true, false, false]), 1, 3),
            [b'>', ..] => (Compare([false, false, true]), 1, 3),
            _ => return None,
        })
    }

    pub fn apply(self, a: i64, b: i64) -> Parsed<i64> {
        use Operator::*;
        let count = u32::try_from(b).unwrap_or(u32::MAX);
        Ok(match self {
            Divide | Remainder if b == 0 => return Err("division by zero".into()),
            Multiply => a.wrapping_mul(b),
            Divide => a.wrapping_div(b),
            Remainder => a.wrapping_rem(b),
            ShiftLeft => a.unbounded_shl(count),
            ShiftRight => (a as u64).unbounded_shr(count) as i64,
            Or => a | b,
            And => a & b,
            Xor => a ^ b,
            OrNot => a | !b,
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Compare(holds) => -i64::from(holds[(a.cmp(&b) as i8 + 1) as usize]),
            Both => (a != 0 && b != 0).into(),
            Either => (a != 0 || b != 0).into(),
        })
    }
}

/// The value of an integer literal.
pub fn integer(word: &[u8]) -> Option<u128> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    // Headers that C shares with assembly have its suffixes.
    let digits = &digits[..digits.iter().rposition(|byte| !b"uUlL".contains(byte))? + 1];
    let add = |sum: u128, &digit: &u8| {
        sum.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, add)
}

impl Assembler<'_> {
    pub fn expression(&mut self, text: &mut Scanner) -> Parsed<Expr> {
        self.operations(text, 1, 0)
    }

    /// An expression whose value must be known where it stands.
    pub fn number(&mut self, text: &mut Scanner) -> Parsed<i64> {
        let start = text.rest;
        let expr = self.expression(text)?;
        self.known(expr).ok_or_else(|| {
            format!("{} is not a constant here", shown(&start[..start.len() - text.rest.len()]))
        })
    }

    fn operations(&mut self, text: &mut Scanner, loosest: u8, depth: u32) -> Parsed<Expr> {
        let mut left = self.operand(text, depth)?;
        text.peek();
        while let Some((operator, length, binding)) = Operator::at(text.rest).filter(|it| it.2 >= loosest) {
            text.advance(length);
            let right = self.operations(text, binding + 1, depth)?;
            left = self.combine(operator, left, right)?;
        }
        Ok(left)
    }

    pub fn combine(&mut self, operator: Operator, a: Expr, b: Expr) -> Parsed<Expr> {
        let modifier = if a.modifier == Modifier::None { b.modifier } else { a.modifier };
        match (operator, a.constant(), b.constant()) {
            (_, Some(a), Some(b)) => return operator.apply(a, b).map(Expr::number),
            (Operator::Add, Some(a), _) => return Ok(b.plus(a)),
            (Operator::Add, _, Some(b)) => return Ok(a.plus(b)),
            (Operator::Subtract, _, Some(b)) => return Ok(a.plus(b.wrapping_neg())),
            _ => {}
        }
        let symbol = self.symbols.unnamed(Meaning::Operation(operator, a, b));
        let whole = Expr { modifier, ..Expr::symbol(symbol) };
        Ok(self.known(whole).map_or(whole, Expr::number))
    }

    fn operand(&mut self, text: &mut Scanner, depth: u32) -> Parsed<Expr> {
        if depth > MAX_DEPTH {
            return Err(format!("brackets nest deeper than the limit of {MAX_DEPTH}"));
        }
        let (operator, left) = match text.peek() {
            b'0'..=b'9' => return self.numeral(text.name()).and_then(|it| self.modified(it, text)),
            // GNU as takes `4+(%rdi)`, which a template's `4+%0` may give.
            b'(' if text.rest.starts_with(b"(%") => return Ok(Expr::number(0)),
            b'(' => {
                text.advance(1);
                let inner = self.operations(text, 1, depth + 1)?;
                return text.expect(b')').and_then(|()| self.modified(inner, text));
            }
            b'+' => (Operator::Add, 0),
            b'-' => (Operator::Subtract, 0),
            b'~' => (Operator::Xor, -1),
            b'!' => (Operator::Compare([false, true, false]), 0),
            _ => {
                let name = text.symbol_name().map_err(|_| text.expected("an expression"))?;
                let value = self.value_of(&name);
                return self.modified(value, text);
            }
        };
        text.advance(1);
        let right = self.operand(text, depth + 1)?;
        let result = self.combine(operator, Expr::number(left), right)?;
        if matches!(operator, Operator::Compare(_)) {
            self.combine(Operator::And, result, Expr::number(1))
        } else {
            Ok(result)
        }
    }

    fn value_of(&mut self, name: &[u8]) -> Expr {
        if name == b"." {
            return Expr::symbol(self.label_here());
        }
        let id = self.symbols.named(name);
        match self.symbols[id].meaning {
            Meaning::Equal(value) if value.symbol.is_none() => value,
            _ => Expr::symbol(id),
        }
    }

    /// A literal, or a numbered label such as `1f`.
    fn numeral(&mut self, word: &[u8]) -> Parsed<Expr> {
        if let [digits @ .., way @ (b'f' | b'b')] = word
            && let Some(number) = label_number(digits)
        {
            let id = if *way == b'f' {
                Some(self.symbols.next_numbered(number))
            } else {
                self.symbols.last_numbered(number)
            };
            let id = id.ok_or_else(|| format!("there is no label `{number}` before this"))?;
            self.symbols[id].location = self.source.location;
            return Ok(Expr::symbol(id));
        }
        let number = integer(word).and_then(|number| u64::try_from(number).ok());
        number
            .map(|number| Expr::number(number as i64))
            .ok_or_else(|| format!("{} is not a number of up to 64 bits", shown(word)))
    }

    fn modified(&mut self, value: Expr, text: &mut Scanner) -> Parsed<Expr> {
        if !text.eat(b'@') {
            return Ok(value);
        }
        let name = text.word();
        let modifier = Modifier::named(&name)
            .ok_or_else(|| format!("{} is not a supported relocation", shown(&name)))?;
        if let Some(symbol) = value.symbol.filter(|_| name.starts_with(b"tlvp")) {
            self.symbols[symbol].attributes.kind = Some(link::SymbolKind::ThreadLocal);
        }
        Ok(Expr { modifier, ..value })
    }
}

/// The number of a label that is written as `digits`.
pub fn label_number(digits: &[u8]) -> Option<u64> {
    digits.first().filter(|first| first.is_ascii_digit())?;
    str::from_utf8(digits).ok()?.parse().ok()
}
