//! Bytes to tokens.
//!
//! Most tokens are a word or one character, and [`common_token`] takes those with hardly a branch. The scanner behind
//! it knows only ASCII and ignores line splices. When a token touches a backslash or a byte above
//! 127, it is scanned again from a small copy without the splices. So files are never rewritten, and a
//! token's location is its offset.

use crate::chunk::{self, Chunk};
use crate::literal::universal_character;
use crate::token::{Flags, Kind, Name, Names};

const fn byte_set(bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    let mut index = 0;
    while index < bytes.len() {
        set[bytes[index] as usize] = true;
        index += 1;
    }
    set
}

static WORD: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");
static MAY_BE_BLANK: [bool; 256] = byte_set(b" \t\r\n\x0b\x0c\0/\\");

/// What a token's first byte says of it.
#[derive(Clone, Copy)]
struct Start {
    /// Its kind, if it is a word or this one character.
    kind: Kind,
    /// The [`FOLLOWERS`] that may make it something else.
    joins: u16,
}

/// A bit for each group of bytes that go on some token. The lowest is for those that no common token precedes.
static FOLLOWERS: [u16; 256] = {
    const GROUPS: [&[u8]; 15] = [
        b"\\$",
        b"\"'",
        b"0123456789",
        b"=",
        b"+",
        b"-",
        b">",
        b"<",
        b"&",
        b"|",
        b":",
        b"%",
        b"#",
        b".",
        b"*/",
    ];
    let mut bits = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut group = 0;
        while group < GROUPS.len() {
            bits[byte] |= (byte_set(GROUPS[group])[byte] as u16) << group;
            group += 1;
        }
        bits[byte] |= (byte >= 0x80) as u16;
        byte += 1;
    }
    bits
};

static STARTS: [Start; 256] = {
    let mut starts = [Start { kind: Kind::Other, joins: 0 }; 256];
    let mut byte = 0;
    while byte < 256 {
        let (kind, followers): (Kind, &[u8]) = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Kind::Ident, b"\\'"),
            b'0'..=b'9' => (Kind::Number, b"\\'.+-"),
            b'(' => (Kind::LParen, b""),
            b')' => (Kind::RParen, b""),
            b'[' => (Kind::LBracket, b""),
            b']' => (Kind::RBracket, b""),
            b'{' => (Kind::LBrace, b""),
            b'}' => (Kind::RBrace, b""),
            b',' => (Kind::Comma, b""),
            b';' => (Kind::Semicolon, b""),
            b'?' => (Kind::Question, b""),
            b'~' => (Kind::Tilde, b""),
            b'.' => (Kind::Dot, b"\\.0"),
            b':' => (Kind::Colon, b"\\>"),
            b'+' => (Kind::Plus, b"\\+="),
            b'-' => (Kind::Minus, b"\\-=>"),
            b'*' => (Kind::Star, b"\\="),
            b'/' => (Kind::Slash, b"\\=*"),
            b'%' => (Kind::Percent, b"\\=>:"),
            b'&' => (Kind::Amp, b"\\=&"),
            b'|' => (Kind::Pipe, b"\\=|"),
            b'^' => (Kind::Caret, b"\\="),
            b'!' => (Kind::Bang, b"\\="),
            b'=' => (Kind::Eq, b"\\="),
            b'<' => (Kind::Less, b"\\=<:%"),
            b'>' => (Kind::Greater, b"\\=>"),
            b'#' => (Kind::Hash, b"\\#"),
            _ => (Kind::Other, b""),
        };
        starts[byte].kind = kind;
        let mut index = 0;
        while index < followers.len() {
            starts[byte].joins |= FOLLOWERS[followers[index] as usize];
            index += 1;
        }
        byte += 1;
    }
    starts
};

/// The byte at a position. Past the end lies a line end, which stops every token.
#[inline]
pub fn byte(text: &[u8], position: usize) -> u8 {
    text.get(position).copied().unwrap_or(b'\n')
}

/// Moves past the spaces and tabs in the next chunk, and past its line ends too if `across_lines`.
#[inline(always)]
pub fn skip_spaces(text: &[u8], position: usize, across_lines: bool) -> (usize, Flags) {
    let Some(chunk) = Chunk::at(text, position) else { return (position, Flags::NONE) };
    let line_ends = if across_lines { chunk.any_of(b"\n") } else { 0 };
    let blanks = chunk.any_of(b" \t") | line_ends;
    let mut flags = Flags::NONE;
    flags.set(Flags::SPACE, blanks & 1 != 0);
    flags.set(Flags::LINE_START, line_ends & !(blanks + 1) != 0);
    (position + blanks.trailing_ones() as usize, flags)
}

/// Where the word at `position` ends.
#[inline(always)]
fn word_end(text: &[u8], mut position: usize) -> usize {
    while let Some(length) = Chunk::at(text, position).map(Chunk::word_length) {
        position += length;
        if length < chunk::LENGTH {
            break;
        }
    }
    while WORD[usize::from(byte(text, position))] {
        position += 1;
    }
    position
}

/// If a backslash at `position` ends its line, where the next line starts.
#[inline]
fn splice_end(text: &[u8], position: usize) -> Option<usize> {
    if byte(text, position) != b'\\' {
        return None;
    }
    let blanks = text[position + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    let end = position + 1 + blanks;
    (byte(text, end) == b'\n').then_some(text.len().min(end + 1))
}

#[inline]
fn skip_splices(text: &[u8], mut position: usize) -> usize {
    while let Some(end) = splice_end(text, position) {
        position = end;
    }
    position
}

/// Whether a `(` comes next, without any space.
#[inline]
pub fn is_parenthesis_at(text: &[u8], position: usize) -> bool {
    byte(text, skip_splices(text, position)) == b'('
}

/// If the line end at `newline` belongs to a splice, where its backslash is.
fn splice_start(text: &[u8], newline: usize) -> Option<usize> {
    let last = text[..newline].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
    (text[last] == b'\\').then_some(last)
}

/// Of each such byte from `start` on.
#[inline(always)]
fn positions(byte: &[u8; 1], text: &[u8], mut start: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || chunk::find(byte, text, start).inspect(|found| start = found + 1))
}

/// Where the logical line ends, taking no notice of comments or quotes.
pub fn line_end(text: &[u8], start: usize) -> usize {
    positions(b"\n", text, start).find(|&end| splice_start(text, end).is_none()).unwrap_or(text.len())
}

/// Where the comment whose text starts at `start` ends.
fn block_comment_end(text: &[u8], start: usize) -> Option<usize> {
    let closes = |&slash: &usize| {
        let mut end = slash;
        while end > start && text[end - 1] == b'\n' {
            end = splice_start(text, end - 1).unwrap_or(start);
        }
        end > start && text[end - 1] == b'*'
    };
    positions(b"/", text, start).find(closes).map(|slash| slash + 1)
}

/// If the slash at `position` starts a comment that ends, where it ends.
pub fn comment_end(text: &[u8], position: usize) -> Option<usize> {
    let second = skip_splices(text, position + 1);
    match byte(text, second) {
        b'*' => block_comment_end(text, second + 1),
        b'/' => Some(line_end(text, second + 1)),
        _ => None,
    }
}

/// Skips white space and comments, and line ends too if `across_lines`. Stops at a comment that never ends.
#[inline]
pub fn skip_blank(text: &[u8], mut position: usize, across_lines: bool) -> (usize, Flags) {
    let mut flags = Flags::NONE;
    loop {
        let (end, spacing) = skip_spaces(text, position, across_lines);
        (position, flags) = (end, flags.with(spacing));
        let Some(&byte) = text.get(position).filter(|&&byte| MAY_BE_BLANK[usize::from(byte)]) else { break };
        position = match byte {
            b'\n' if across_lines => {
                flags = Flags::SPACING;
                position + 1
            }
            b'/' => match comment_end(text, position) {
                Some(end) => end,
                None => break,
            },
            b'\\' => match splice_end(text, position) {
                Some(end) => {
                    position = end;
                    continue;
                }
                None => break,
            },
            b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' | 0 => position + 1,
            _ => break,
        };
        flags = flags.with(Flags::SPACE);
    }
    (position, flags)
}

/// Skips the rest of a logical line without making tokens. Stops at a comment that never ends.
pub fn skip_line(text: &[u8], position: usize) -> usize {
    skip_until(text, position, b"\n/\\\"'", b"\"'")
}

/// Where the logical line ends, if the rest of it surely has no `#`, and no comment that never ends.
pub fn plain_line_end(text: &[u8], position: usize) -> Option<usize> {
    // Only the scanner can tell a quote from a separator of digits.
    let end = skip_until(text, position, b"\n/\\\"'#%", b"\"");
    (byte(text, end) == b'\n').then_some(end)
}

/// Moves to the first of `notable` that starts no splice, comment or literal in `quotes`, and does not divide.
#[inline(always)]
fn skip_until<const N: usize>(text: &[u8], mut position: usize, notable: &[u8; N], quotes: &[u8]) -> usize {
    loop {
        position = chunk::find(notable, text, position).unwrap_or(text.len().max(position));
        position = match byte(text, position) {
            b'\n' => return position,
            b'/' => match comment_end(text, position) {
                Some(end) => end,
                None if byte(text, skip_splices(text, position + 1)) == b'*' => return position,
                None => position + 1,
            },
            b'\\' => splice_end(text, position).unwrap_or(position + 1),
            quote if quotes.contains(&quote) => skip_quoted(text, position + 1, quote),
            _ => return position,
        };
    }
}

pub fn skip_quoted(text: &[u8], mut position: usize, quote: u8) -> usize {
    let mut escaped = false;
    loop {
        position = skip_splices(text, position);
        match byte(text, position) {
            b'\n' => return position,
            byte if byte == quote && !escaped => return position + 1,
            byte => escaped = byte == b'\\' && !escaped,
        }
        position += 1;
    }
}

/// A token without its location.
#[derive(Clone, Copy)]
pub struct Lexeme {
    pub kind: Kind,
    pub flags: Flags,
    pub name: Name,
    pub end: usize,
}

/// The token at `start`, if it is a word, one character or an operator, and what follows leaves no doubt of that.
#[inline(always)]
pub fn common_token(text: &[u8], start: usize, names: &mut Names) -> Option<Lexeme> {
    let window: &[u8; 2 * chunk::LENGTH + 1] = text.get(start..)?.first_chunk()?;
    let Start { kind, joins } = STARTS[usize::from(window[0])];
    let is_word = (kind == Kind::Ident) | (kind == Kind::Number);
    let mut length = if is_word { Chunk::at(window, 0)?.word_length() } else { 1 };
    if length == chunk::LENGTH {
        length += Chunk::at(window, length)?.word_length();
    }
    if kind == Kind::Other || length == 2 * chunk::LENGTH {
        return None;
    }
    if FOLLOWERS[usize::from(*window.get(length)?)] & joins != 0 {
        let (kind, length) = long_operator(window)?;
        return Some(Lexeme {
            kind,
            flags: Flags::NONE,
            name: Name::default(),
            end: start + usize::from(length),
        });
    }
    let name = if is_word { names.of_token(kind, window, length) } else { Name::default() };
    Some(Lexeme { kind, flags: Flags::NONE, name, end: start + length })
}

/// The operator that starts the text and its length, unless it could be a digraph or hold a splice.
#[inline(never)]
fn long_operator(text: &[u8]) -> Option<(Kind, u8)> {
    let is_operator =
        |byte| matches!(byte, b'-' | b'+' | b'&' | b'|' | b'=' | b'!' | b'<' | b'>' | b'*' | b'^');
    let &[first, second, third] = text.first_chunk()?;
    (is_operator(first) && is_operator(second) && third != b'\\').then(|| {
        let (kind, end) = scan(text, 0);
        (kind, end as u8)
    })
}

/// Reads the token that starts at `start`.
#[inline]
pub fn token(text: &[u8], start: usize, names: &mut Names) -> Lexeme {
    let (kind, end) = scan(text, start);
    let (next, after) = (byte(text, end), byte(text, end + 1));
    if next == b'\\' || next >= 0x80 || kind == Kind::Other || after == b'\\' && next != b' ' {
        return irregular_token(text, start, names);
    }
    finish(kind, &text[start..], end - start, end, names)
}

/// The `$` at `start`, as a token of its own.
pub fn dollar(start: usize, names: &mut Names) -> Lexeme {
    finish(Kind::Other, b"$", 1, start + 1, names)
}

/// Makes the token that is spelled by the first `length` bytes of `text`.
#[inline(always)]
fn finish(kind: Kind, text: &[u8], length: usize, end: usize, names: &mut Names) -> Lexeme {
    let mut lexeme = Lexeme { kind, flags: Flags::NONE, name: Name::default(), end };
    match kind {
        Kind::Ident | Kind::Number | Kind::Char | Kind::String | Kind::Other => {
            lexeme.name = names.of_token(kind, text, length);
        }
        _ if matches!(&text[..length], b"<:" | b":>" | b"<%" | b"%>" | b"%:" | b"%:%:") => {
            lexeme.flags = Flags::DIGRAPH
        }
        _ => {}
    }
    lexeme
}

/// The positions of the bytes from `start` on that are not part of a splice.
fn unspliced(text: &[u8], start: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), |&position| Some(skip_splices(text, position + 1)))
        .take_while(|&position| position < text.len())
}

#[cold]
fn irregular_token(text: &[u8], start: usize, names: &mut Names) -> Lexeme {
    /// More than the scanner ever looks past a token's end: a universal character name.
    const LOOKAHEAD: usize = 12;
    let mut window = 2 * LOOKAHEAD;
    loop {
        let copy: Vec<u8> = unspliced(text, start).take(window).map(|position| text[position]).collect();
        let (mut kind, mut length) = scan(&copy, 0);
        let mut word = String::new();
        if matches!(kind, Kind::Ident | Kind::Other) {
            let word_length = extended_word(&copy, &mut word);
            if word_length > 0 {
                (kind, length) = (Kind::Ident, word_length);
            }
        }
        if length + LOOKAHEAD <= copy.len() || copy.len() < window {
            let end = unspliced(text, start).nth(length - 1).map_or(text.len(), |last| last + 1);
            let spelling = if kind == Kind::Ident { word.as_bytes() } else { &copy[..length] };
            return finish(kind, spelling, spelling.len(), end, names);
        }
        window *= 4;
    }
}

/// Reads an identifier that may hold UTF-8 and universal character names, and gives its length in `text`.
fn extended_word(text: &[u8], word: &mut String) -> usize {
    let mut position = 0;
    loop {
        let next = match &text[position..] {
            [b'\\', rest @ ..] => universal_character(rest).map(|(c, length)| (c, length + 1)),
            rest => first_char(rest).map(|c| (c, c.len_utf8())),
        };
        match next {
            Some((c, length)) if is_word_char(c) => {
                word.push(c);
                position += length;
            }
            _ => return position,
        }
    }
}

fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// As in C11, anything beyond ASCII will do except spaces, punctuation and operators.
fn is_word_char(c: char) -> bool {
    match c {
        '\0'..='\x7f' => WORD[c as usize],
        '\u{80}'..='\u{ff}' | '\u{2000}'..='\u{206f}' | '\u{2190}'..='\u{2bff}' | '\u{3000}'..='\u{3003}' => {
            c.is_alphanumeric() || c == '\u{b7}'
        }
        _ => c != '\u{feff}',
    }
}

/// The kind and end of the token at `start`, supposing that it holds no splice.
#[inline(always)]
pub fn scan(text: &[u8], start: usize) -> (Kind, usize) {
    let first = byte(text, start);
    if first.is_ascii_digit() {
        return (Kind::Number, number_end(text, start));
    }
    if WORD[usize::from(first)] {
        let end = word_end(text, start);
        if matches!(byte(text, end), b'"' | b'\'') && matches!(&text[start..end], b"L" | b"u" | b"U" | b"u8")
        {
            return quoted(text, end);
        }
        return (Kind::Ident, end);
    }
    let (kind, length) = match (first, byte(text, start + 1)) {
        (b'"' | b'\'', _) => return quoted(text, start),
        (b'.', b'0'..=b'9') => return (Kind::Number, number_end(text, start)),
        (b'.', b'.') if byte(text, start + 2) == b'.' => (Kind::Ellipsis, 3),
        (b':', b'>') => (Kind::RBracket, 2),
        (b'+', b'+') => (Kind::PlusPlus, 2),
        (b'+', b'=') => (Kind::PlusEq, 2),
        (b'-', b'>') => (Kind::Arrow, 2),
        (b'-', b'-') => (Kind::MinusMinus, 2),
        (b'-', b'=') => (Kind::MinusEq, 2),
        (b'*', b'=') => (Kind::StarEq, 2),
        (b'/', b'=') => (Kind::SlashEq, 2),
        // A comment that ends has been skipped before, so this one runs to the end of the file.
        (b'/', b'*') => (Kind::Other, 2),
        (b'%', b'=') => (Kind::PercentEq, 2),
        (b'%', b'>') => (Kind::RBrace, 2),
        (b'%', b':') if text[start + 2..].starts_with(b"%:") => (Kind::HashHash, 4),
        (b'%', b':') => (Kind::Hash, 2),
        (b'&', b'&') => (Kind::AmpAmp, 2),
        (b'&', b'=') => (Kind::AmpEq, 2),
        (b'|', b'|') => (Kind::PipePipe, 2),
        (b'|', b'=') => (Kind::PipeEq, 2),
        (b'^', b'=') => (Kind::CaretEq, 2),
        (b'!', b'=') => (Kind::BangEq, 2),
        (b'=', b'=') => (Kind::EqEq, 2),
        (b'<', b'<') if byte(text, start + 2) == b'=' => (Kind::ShlEq, 3),
        (b'<', b'<') => (Kind::Shl, 2),
        (b'<', b'=') => (Kind::LessEq, 2),
        (b'<', b':') => (Kind::LBracket, 2),
        (b'<', b'%') => (Kind::LBrace, 2),
        (b'>', b'>') if byte(text, start + 2) == b'=' => (Kind::ShrEq, 3),
        (b'>', b'>') => (Kind::Shr, 2),
        (b'>', b'=') => (Kind::GreaterEq, 2),
        (b'#', b'#') => (Kind::HashHash, 2),
        (0x80.., _) => (Kind::Other, first_char(&text[start..]).map_or(1, char::len_utf8)),
        _ => (STARTS[usize::from(first)].kind, 1),
    };
    (kind, start + length)
}

fn number_end(text: &[u8], start: usize) -> usize {
    let mut end = start + 1;
    loop {
        match byte(text, end) {
            b'+' | b'-' if matches!(text[end - 1], b'e' | b'E' | b'p' | b'P') => {}
            b'\'' if byte(text, end + 1).is_ascii_hexdigit() => {}
            next if next == b'.' || WORD[usize::from(next)] => {}
            _ => return end,
        }
        end += 1;
    }
}

/// A literal from its opening quote. One that a splice or the line's end cuts short is `Other`.
fn quoted(text: &[u8], open: usize) -> (Kind, usize) {
    let quote = text[open];
    let mut position = open + 1;
    loop {
        match byte(text, position) {
            b'\n' => return (Kind::Other, position),
            b'\\' if splice_end(text, position).or(splice_end(text, position + 1)).is_some() => {
                return (Kind::Other, position + 1);
            }
            b'\\' => position += 2,
            b'"' if quote == b'"' => return (Kind::String, position + 1),
            b'\'' if quote == b'\'' => return (Kind::Char, position + 1),
            _ => position += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_tokens_are_those_that_the_scanner_finds() {
        let (mut names, long) = (Names::default(), "a".repeat(40));
        let singles = (0..=u8::MAX).map(|byte| vec![byte]);
        let words = (2..long.len()).map(|length| &long[..length]).chain(["u8", "1e", "0x1p"]);
        for first in singles.chain(words.map(|word| word.into())) {
            for next in 0..=u8::MAX {
                for rest in ["\n=", "\\\n.", "..", "1'", "=", "\\\n="] {
                    let text = [&first[..], &[next], rest.as_bytes(), &[b' '; 40]].concat();
                    let Some(common) = common_token(&text, 0, &mut names) else { continue };
                    let scanned = token(&text, 0, &mut names);
                    let facts = |it: Lexeme| (it.kind, it.flags, it.end, names.bytes(it.name));
                    assert_eq!(facts(common), facts(scanned), "{}", text.escape_ascii());
                }
            }
        }
    }
}
