//! The values of numbers, character constants and string literals, for `#if` and the parser alike.
//!
//! Each function takes a token's spelling. An error is a message that the caller gives a location.

use ir::{Target, Type};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};

use crate::chunk;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Integer(Integer),
    /// The bits of a `float`.
    Float(u32),
    /// The bits of a `double`.
    Double(u64),
    /// The bits of a `long double`, in the target's format.
    LongDouble(u128),
}

/// An integer constant, with what decides its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub value: u64,
    pub decimal: bool,
    pub unsigned: bool,
    /// How many `l`s the suffix has.
    pub longs: u8,
}

/// A literal's prefix: none, `u8`, `u`, `U` or `L`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    pub fn of(spelling: &[u8]) -> Encoding {
        match spelling {
            [b'u', b'8', ..] => Encoding::Utf8,
            [b'u', ..] => Encoding::Utf16,
            [b'U', ..] => Encoding::Utf32,
            [b'L', ..] => Encoding::Wide,
            _ => Encoding::Plain,
        }
    }

    /// The bytes in one element.
    pub fn unit_size(self) -> usize {
        match self {
            Encoding::Plain | Encoding::Utf8 => 1,
            Encoding::Utf16 => 2,
            Encoding::Utf32 | Encoding::Wide => 4,
        }
    }

    /// The encoding of two adjacent string literals.
    pub fn join(self, other: Encoding) -> Result<Encoding, String> {
        match (self, other) {
            (Encoding::Plain, joined) | (joined, Encoding::Plain) => Ok(joined),
            _ if self == other => Ok(self),
            _ => Err("adjacent string literals have different prefixes".to_string()),
        }
    }
}

pub fn number(spelling: &[u8], target: Target) -> Result<Number, String> {
    if let Some(integer) = plain_integer(spelling) {
        return Ok(Number::Integer(integer));
    }
    let (radix, start) = match spelling {
        [b'0', b'x' | b'X', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F' | b'.', ..] => (16, 2),
        [b'0', b'b' | b'B', b'0'..=b'9', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let is_digit =
        |byte: &u8| byte.is_ascii_digit() || *byte == b'\'' || radix == 16 && byte.is_ascii_hexdigit();
    let length = spelling[start..].iter().take_while(|byte| is_digit(byte)).count();
    let (digits, suffix) = spelling[start..].split_at(length);
    match (radix, suffix.first()) {
        (16, Some(b'.' | b'p' | b'P')) | (8 | 10, Some(b'.' | b'e' | b'E')) => {
            float(spelling, radix == 16, target)
        }
        _ => integer(digits, radix, suffix).map(Number::Integer),
    }
}

/// The usual integer: decimal or hexadecimal, without separators, and too short to overflow.
#[inline]
fn plain_integer(spelling: &[u8]) -> Option<Integer> {
    static DIGITS: [u8; 256] = {
        let (mut digits, mut value) = ([u8::MAX; 256], 0);
        while value < 16 {
            let digit = b"0123456789abcdef"[value];
            (digits[digit as usize], digits[digit.to_ascii_uppercase() as usize]) =
                (value as u8, value as u8);
            value += 1;
        }
        digits
    };
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'1'..=b'9', ..] => (10, spelling),
        _ => return None,
    };
    let digits =
        rest.iter().take(16).map(|&byte| DIGITS[usize::from(byte)]).take_while(|&digit| digit < radix);
    let (value, length) = digits
        .fold((0, 0), |(value, length), digit| (value * u64::from(radix) + u64::from(digit), length + 1));
    with_suffix(value, radix == 10, &rest[length..]).filter(|_| length > 0)
}

/// The number in the text of a NaN, modulo 2^128.
pub(crate) fn payload(text: &[u8]) -> Option<u128> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    digits.iter().try_fold(0u128, |value, &byte| {
        Some(value.wrapping_mul(radix.into()).wrapping_add(char::from(byte).to_digit(radix)?.into()))
    })
}

fn integer(digits: &[u8], radix: u32, suffix: &[u8]) -> Result<Integer, String> {
    let mut value = 0u64;
    for &byte in digits.iter().filter(|&&byte| byte != b'\'') {
        let digit = char::from(byte)
            .to_digit(radix)
            .ok_or_else(|| format!("invalid digit '{}' in a base-{radix} constant", char::from(byte)))?;
        value = value
            .checked_mul(radix.into())
            .and_then(|value| value.checked_add(digit.into()))
            .ok_or("integer constant does not fit in 64 bits")?;
    }
    with_suffix(value, radix == 10, suffix).ok_or_else(|| bad_suffix(suffix, "an integer"))
}

#[inline]
fn with_suffix(value: u64, decimal: bool, suffix: &[u8]) -> Option<Integer> {
    let (unsigned, length) = match suffix {
        [b'u' | b'U', rest @ ..] | [rest @ .., b'u' | b'U'] => (true, rest),
        _ => (false, suffix),
    };
    let integer = Integer { value, decimal, unsigned, longs: length.len() as u8 };
    matches!(length, b"" | b"l" | b"L" | b"ll" | b"LL").then_some(integer)
}

fn bad_suffix(suffix: &[u8], constant: &str) -> String {
    format!("invalid suffix '{}' on {constant} constant", String::from_utf8_lossy(suffix))
}

fn float(spelling: &[u8], hex: bool, target: Target) -> Result<Number, String> {
    let text: String = spelling.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)).collect();
    let skip = |from: usize, accept: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !accept(c)).map_or(text.len(), |length| from + length)
    };
    let mut end = skip(if hex { 2 } else { 0 }, &|c| c == '.' || c.is_digit(if hex { 16 } else { 10 }));
    if text[end..].starts_with(if hex { ['p', 'P'] } else { ['e', 'E'] }) {
        let digits = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = skip(digits, &|c| c.is_ascii_digit());
        if end == digits {
            return Err("exponent has no digits".to_string());
        }
    } else if hex {
        return Err("hexadecimal floating constant has no exponent".to_string());
    }
    let (digits, suffix) = text.split_at(end);
    // The standard library's decimal conversion is exact too, and much the faster.
    let number = match suffix {
        "" if hex => digits.parse().ok().map(|x: Double| Number::Double(x.to_bits() as u64)),
        "" => digits.parse().ok().map(|x: f64| Number::Double(x.to_bits())),
        "f" | "F" if !hex => digits.parse().ok().map(|x: f32| Number::Float(x.to_bits())),
        "f" | "F" => digits.parse().ok().map(|x: Single| Number::Float(x.to_bits() as u32)),
        "l" | "L" if target.long_double() == Type::F64 => {
            digits.parse().ok().map(|x: Double| Number::LongDouble(x.to_bits()))
        }
        "l" | "L" if target.long_double() == Type::F128 => {
            digits.parse().ok().map(|x: Quad| Number::LongDouble(x.to_bits()))
        }
        "l" | "L" => digits.parse().ok().map(|x: X87DoubleExtended| Number::LongDouble(x.to_bits())),
        _ => return Err(bad_suffix(suffix.as_bytes(), "a floating")),
    };
    number.ok_or_else(|| "malformed floating constant".to_string())
}

/// A character constant's value, already extended as its type demands.
pub fn character(spelling: &[u8], target: Target, char_is_signed: bool) -> Result<(i64, Encoding), String> {
    let encoding = Encoding::of(spelling);
    let mut bytes = Vec::new();
    string(spelling, encoding, &mut bytes)?;
    let shift_in = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
    let value = match (encoding, &bytes[..]) {
        (_, []) => return Err("empty character constant".to_string()),
        (Encoding::Plain, &[byte]) if char_is_signed => i64::from(byte as i8),
        (Encoding::Plain, _) => i64::from(bytes.iter().fold(0, shift_in) as i32),
        // Of several wide characters, gcc keeps the last.
        (Encoding::Wide, _) => {
            let last = bytes.iter().rev().take(4).fold(0, shift_in);
            if target.wchar_is_signed() { i64::from(last as i32) } else { last.into() }
        }
        _ if bytes.len() == encoding.unit_size() => i64::from(bytes.iter().rev().fold(0, shift_in)),
        _ => return Err("character constant does not fit in one code unit".to_string()),
    };
    Ok((value, encoding))
}

/// Appends a literal's elements in `encoding`, which may be wider than its own prefix, to `out`:
/// little-endian, and without a final zero.
pub fn string(spelling: &[u8], encoding: Encoding, out: &mut Vec<u8>) -> Result<(), String> {
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).unwrap_or(0);
    let mut rest = spelling.get(open + 1..spelling.len().saturating_sub(1)).unwrap_or_default();
    let size = encoding.unit_size();
    loop {
        let (plain, escaped) = rest.split_at(chunk::find(b"\\", rest, 0).unwrap_or(rest.len()));
        if size == 1 {
            out.extend_from_slice(plain);
        } else {
            let plain = str::from_utf8(plain).map_err(|_| "wide literal is not valid UTF-8")?;
            plain.chars().for_each(|c| push_char(c, size, out));
        }
        match escaped {
            [_, tail @ ..] if !tail.is_empty() => rest = escape(tail, size, out)?,
            _ => return Ok(()),
        }
    }
}

fn push_char(c: char, size: usize, out: &mut Vec<u8>) {
    match size {
        1 => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        2 => out.extend(c.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| unit.to_le_bytes())),
        _ => out.extend_from_slice(&u32::from(c).to_le_bytes()),
    }
}

/// Reads up to `most` digits, and gives their value (modulo 2^32) and count.
fn digits(text: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value.wrapping_mul(radix).wrapping_add(digit), count + 1))
}

/// The character that a universal character name stands for, and its length, from the `u` or `U` on.
pub(crate) fn universal_character(text: &[u8]) -> Option<(char, usize)> {
    let length = match text.first()? {
        b'u' => 4,
        b'U' => 8,
        _ => return None,
    };
    let (value, count) = digits(&text[1..], 16, length);
    char::from_u32(value).filter(|_| count == length).map(|c| (c, length + 1))
}

/// Decodes the escape sequence after a backslash, and gives the text that follows it.
fn escape<'a>(text: &'a [u8], size: usize, out: &mut Vec<u8>) -> Result<&'a [u8], String> {
    let (value, length) = match text[0] {
        b'0'..=b'7' => digits(text, 8, 3),
        b'x' => match digits(&text[1..], 16, usize::MAX) {
            (_, 0) => return Err("'\\x' has no hexadecimal digits".to_string()),
            (value, count) => (value, count + 1),
        },
        b'u' | b'U' => {
            let (c, length) = universal_character(text).ok_or("invalid universal character name")?;
            push_char(c, size, out);
            return Ok(&text[length..]);
        }
        b'a' => (7, 1),
        b'b' => (8, 1),
        b't' => (9, 1),
        b'n' => (10, 1),
        b'v' => (11, 1),
        b'f' => (12, 1),
        b'r' => (13, 1),
        b'e' | b'E' => (27, 1),
        0x80.. => return Ok(text),
        other => (other.into(), 1),
    };
    out.extend_from_slice(&value.to_le_bytes()[..size]);
    Ok(&text[length..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_rounded_once() {
        let cases = [
            ("1.", Number::Double(1f64.to_bits())),
            ("09.5e-1", Number::Double(0.95f64.to_bits())),
            ("1'000.5f", Number::Float(1000.5f32.to_bits())),
            ("0x.8p1", Number::Double(1f64.to_bits())),
            ("0X1P-1074", Number::Double(1)),
            ("0x1.000001000001p0F", Number::Float(0x3f80_0001)),
            // Through `double` this would be a tie, and round down.
            ("1.00000005960464477539062500001f", Number::Float(0x3f80_0001)),
            ("1e99999999999999999999f", Number::Float(f32::INFINITY.to_bits())),
            ("0.1L", Number::LongDouble(0x3ffb_cccc_cccc_cccc_cccd)),
            ("0x1p-16445L", Number::LongDouble(1)),
            ("0x0p0L", Number::LongDouble(0)),
        ];
        for (spelling, value) in cases {
            assert_eq!(number(spelling.as_bytes(), Target::X86_64Linux), Ok(value), "{spelling}");
        }
        for spelling in ["1e", "1e+f", "0x1.0", "0x.p1", "1.2.3", "1.2.3L", "1.0ff", "1.0i", "0b1.0", "0x"] {
            assert!(number(spelling.as_bytes(), Target::X86_64Linux).is_err(), "{spelling}");
        }
    }

    #[test]
    fn strings_in_each_encoding() {
        let decode = |spelling: &str, encoding| {
            let mut bytes = Vec::new();
            string(spelling.as_bytes(), encoding, &mut bytes).map(|()| bytes)
        };
        assert_eq!(decode(r#""\1011\x00041\e\u00e9\"""#, Encoding::Plain).unwrap(), b"A1A\x1b\xc3\xa9\"");
        assert_eq!(decode(r#""é\U0001F600""#, Encoding::Utf16).unwrap(), b"\xe9\0\x3d\xd8\0\xde");
        assert_eq!(decode(r#"L"é\xffffffff""#, Encoding::Wide).unwrap(), b"\xe9\0\0\0\xff\xff\xff\xff");
        assert!(decode(r#""\ud800""#, Encoding::Plain).is_err());
        assert!(decode(r#""\xg""#, Encoding::Plain).is_err());
    }
}
