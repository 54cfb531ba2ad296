//! Splits IR text into words and punctuation, and reads them one at a time.

use std::fmt;
use std::str::FromStr;

use crate::Type;

const PUNCTUATION: &[u8] = b"()[]{},:=\n";

/// What is wrong with a text, and where. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}

pub type Result<T> = std::result::Result<T, Error>;

/// A token is a line's end, a punctuation mark, or a word, which may hold quoted parts. The empty
/// token ends the text.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    text: &'a str,
    next: usize,
    /// Where the token last taken or refused starts.
    last: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        Tokens { text, next: 0, last: 0 }
    }

    pub fn take(&mut self) -> &'a str {
        let bytes = self.text.as_bytes();
        let skip =
            |from: usize, test: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&b| test(b)).count();
        let mut at = skip(self.next, |byte| matches!(byte, b' ' | b'\t' | b'\r'));
        if bytes.get(at) == Some(&b';') {
            at = skip(at, |byte| byte != b'\n');
        }
        self.last = at;
        let mut in_quotes = false;
        while let Some(&byte) = bytes.get(at) {
            let ends_word = PUNCTUATION.contains(&byte) || b" \t\r;".contains(&byte);
            if byte == b'\n' || ends_word && !in_quotes {
                break;
            }
            in_quotes ^= byte == b'"';
            at += 1;
        }
        self.next = if at == self.last { bytes.len().min(at + 1) } else { at };
        &self.text[self.last..self.next]
    }

    pub fn peek(&self) -> &'a str {
        { *self }.take()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.take_as(&format!("`{token}`"), |found| (found == token).then_some(()))
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), "\n" | "")
    }

    pub fn end_line(&mut self) -> Result<()> {
        self.take_as("the end of the line", |found| matches!(found, "\n" | "").then_some(()))
    }

    pub fn skip_blank_lines(&mut self) {
        while self.eat("\n") {}
    }

    /// Takes a token that `read` must accept.
    pub fn take_as<T>(&mut self, wanted: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let token = self.take();
        read(token).ok_or_else(|| match token {
            "" | "\n" => self.error(format!("expected {wanted}")),
            _ => self.error(format!("expected {wanted}, found `{token}`")),
        })
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.take_as("a number", |word| word.parse().ok())
    }

    pub fn number_after<T: FromStr>(&mut self, token: &str) -> Result<T> {
        self.expect(token)?;
        self.number()
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.take_as("a type", |word| Type::ALL[1..].iter().copied().find(|ty| ty.name() == word))
    }

    pub fn string(&mut self) -> Result<String> {
        self.take_as("a string", |word| String::from_utf8(unquoted(word)?).ok())
    }

    /// Says whether a list has another item, and takes the comma before it or the `close` after.
    pub fn list_goes_on(&mut self, is_first: bool, close: &str) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if !is_first {
            self.take_as(&format!("`,` or `{close}`"), |token| (token == ",").then_some(()))?;
        }
        Ok(true)
    }

    /// An error at the token last taken.
    pub fn error(&self, message: impl Into<String>) -> Error {
        let before = &self.text[..self.last];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let (line, column) = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
        Error { line, column, message: message.into() }
    }
}

/// The bytes of a quoted word, in which `\` and two hexadecimal digits stand for a byte.
pub fn unquoted(word: &str) -> Option<Vec<u8>> {
    let mut pieces = word.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

/// Splits `@name+8` or `$0-4` into its base and its addend.
pub fn split_addend(word: &str) -> Option<(&str, i32)> {
    let after_quotes = word.rfind('"').unwrap_or(0);
    match word[after_quotes..].find(['+', '-']) {
        Some(at) => Some((&word[..after_quotes + at], word[after_quotes + at..].parse().ok()?)),
        None => Some((word, 0)),
    }
}
