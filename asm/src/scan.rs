//! Reads the parts of one statement: names, strings and punctuation.

use std::borrow::Cow;

/// What is wrong with a statement. The assembler adds where that is.
pub type Parsed<T = ()> = Result<T, String>;

/// How much of a statement a message shows.
const MAX_SHOWN: usize = 120;

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

/// Text of the input, as a message may show it.
pub fn shown(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text.trim_ascii()).replace('\t', " ");
    let escaped = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let rest = if text.chars().count() > MAX_SHOWN { "..." } else { "" };
    format!("`{}{rest}`", text.chars().take(MAX_SHOWN).map(escaped).collect::<String>())
}

/// A short name in lower case, as instructions, registers and directives are looked up.
#[derive(Clone, Copy)]
pub struct Word {
    bytes: [u8; 31],
    len: u8,
}

impl Word {
    /// A name that is too long to be a keyword gives an empty word.
    pub fn of(name: &[u8]) -> Word {
        let mut word = Word { bytes: [0; 31], len: 0 };
        if let Some(bytes) = word.bytes.get_mut(..name.len()) {
            bytes.iter_mut().zip(name).for_each(|(to, from)| *to = from.to_ascii_lowercase());
            word.len = name.len() as u8;
        }
        word
    }
}

impl std::ops::Deref for Word {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

/// A number in decimal digits alone, without a leading zero.
pub fn decimal(digits: &[u8]) -> Option<u32> {
    let is_plain = matches!(digits, [b'0'] | [b'1'..=b'9', ..]) && digits.len() < 10;
    let add = |sum: u32, &digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0'));
    is_plain.then(|| digits.iter().try_fold(0, add))?
}

/// Each method skips spaces first.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Scanner<'a> {
        Scanner { rest: text }
    }

    /// The next byte, or zero at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied().unwrap_or(0)
    }

    pub fn is_done(&mut self) -> bool {
        self.peek();
        self.rest.is_empty()
    }

    pub fn advance(&mut self, count: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(count);
        taken
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.advance(is_next.into());
        is_next
    }

    pub fn expect(&mut self, byte: u8) -> Parsed {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    pub fn expected(&mut self, what: &str) -> String {
        match self.is_done() {
            true => format!("expected {what} at the end of the statement"),
            false => format!("expected {what} before {}", shown(self.rest)),
        }
    }

    pub fn end(&mut self) -> Parsed {
        if self.is_done() { Ok(()) } else { Err(format!("unexpected {}", shown(self.rest))) }
    }

    #[inline]
    pub fn take_while(&mut self, holds: impl Fn(u8) -> bool) -> &'a [u8] {
        self.peek();
        self.advance(self.rest.iter().position(|&byte| !holds(byte)).unwrap_or(self.rest.len()))
    }

    pub fn take_rest(&mut self) -> &'a [u8] {
        self.advance(self.rest.len()).trim_ascii()
    }

    /// A name or a number, which is empty if there is none.
    #[inline]
    pub fn name(&mut self) -> &'a [u8] {
        self.take_while(is_name_byte)
    }

    pub fn word(&mut self) -> Word {
        Word::of(self.name())
    }

    /// Takes the next word if `meaning` has one for it.
    pub fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        meaning(&ahead.word()).inspect(|_| *self = ahead)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.keyword(|it| (it == word.as_bytes()).then_some(())).is_some()
    }

    /// The name of a symbol, which may be in quotes.
    pub fn symbol_name(&mut self) -> Parsed<Cow<'a, [u8]>> {
        let name = if self.peek() == b'"' { self.string()?.into() } else { Cow::from(self.name()) };
        if name.is_empty() || name.contains(&0) { Err(self.expected("a name")) } else { Ok(name) }
    }

    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        if !self.eat(b'"') {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        loop {
            match self.rest.split_off_first() {
                None => return Err("a string has no end".into()),
                Some(b'"') => return Ok(bytes),
                Some(b'\\') => bytes.push(self.escape()),
                Some(&byte) => bytes.push(byte),
            }
        }
    }

    /// The byte that the text behind a backslash stands for.
    pub fn escape(&mut self) -> u8 {
        match self.rest {
            [b'0'..=b'7', ..] => return self.digits(8, 3),
            [b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                self.advance(1);
                return self.digits(16, usize::MAX);
            }
            _ => {}
        }
        match self.rest.split_off_first().copied().unwrap_or(b'\\') {
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            other => other,
        }
    }

    fn digits(&mut self, radix: u32, most: usize) -> u8 {
        let digits = self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        self.advance(digits.clone().count());
        digits.fold(0u32, |sum, digit| sum.wrapping_mul(radix).wrapping_add(digit)) as u8
    }

    /// A literal such as `1.5e-3`, which may have GNU's prefix `0f` or `0d`.
    pub fn float<F: std::str::FromStr>(&mut self) -> Parsed<F> {
        let text = self.take_while(|byte| is_name_byte(byte) || matches!(byte, b'+' | b'-'));
        let digits = if let [b'0', b'f' | b'd' | b'F' | b'D', rest @ ..] = text { rest } else { text };
        let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        number.ok_or_else(|| format!("{} is not a decimal floating-point number", shown(text)))
    }
}
