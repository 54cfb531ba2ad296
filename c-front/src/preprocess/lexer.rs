//! Bytes to tokens.
//!
//! The fast path knows only ASCII and ignores line splices. When a token touches a backslash or a byte above
//! 127, it is scanned again from a small copy without the splices. So files are never rewritten, and a
//! token's location is its offset.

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
static MATTERS_WHEN_SKIPPING: [bool; 256] = byte_set(b"\n/\"'\\");

/// The punctuators that are never the start of a longer one.
static ALWAYS_ALONE: [Option<Kind>; 256] = {
    let mut kinds = [None; 256];
    kinds[b'(' as usize] = Some(Kind::LParen);
    kinds[b')' as usize] = Some(Kind::RParen);
    kinds[b'[' as usize] = Some(Kind::LBracket);
    kinds[b']' as usize] = Some(Kind::RBracket);
    kinds[b'{' as usize] = Some(Kind::LBrace);
    kinds[b'}' as usize] = Some(Kind::RBrace);
    kinds[b',' as usize] = Some(Kind::Comma);
    kinds[b';' as usize] = Some(Kind::Semicolon);
    kinds[b'?' as usize] = Some(Kind::Question);
    kinds[b'~' as usize] = Some(Kind::Tilde);
    kinds
};

/// The byte at a position. Past the end lies a line end, which stops every token.
#[inline]
pub fn byte(text: &[u8], position: usize) -> u8 {
    text.get(position).copied().unwrap_or(b'\n')
}

/// Counts up to eight spaces without a branch on how many there are, which could not be predicted.
#[inline(always)]
fn leading_spaces(text: &[u8], position: usize) -> usize {
    let Some(&chunk) = text[position..].first_chunk() else { return 0 };
    (u64::from_le_bytes(chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8
}

/// Where the word at `position` ends. Its first sixteen bytes are likewise tested all at once.
#[inline(always)]
fn word_end(text: &[u8], mut position: usize) -> usize {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    // Adding carries into a byte's top bit exactly when the byte is at least the bound.
    let within = |bytes: u64, low: u8, high: u8| (bytes + each(0x80 - low)) & !(bytes + each(0x7f - high));
    let others = |bytes: u64| {
        let low = bytes & each(0x7f);
        let word = within(low | each(0x20), b'a', b'z') | within(low, b'0', b'9') | within(low, b'_', b'_');
        (!word | bytes) & each(0x80)
    };
    if let Some(&chunk) = text[position..].first_chunk() {
        let bytes = u128::from_le_bytes(chunk);
        let stops = u128::from(others(bytes as u64)) | u128::from(others((bytes >> 64) as u64)) << 64;
        position += stops.trailing_zeros() as usize / 8;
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

/// If the line end at `newline` belongs to a splice, where its backslash is.
fn splice_start(text: &[u8], newline: usize) -> Option<usize> {
    let last = text[..newline].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
    (text[last] == b'\\').then_some(last)
}

/// Where the logical line ends, taking no notice of comments or quotes.
pub fn line_end(text: &[u8], start: usize) -> usize {
    let mut ends = memchr::memchr_iter(b'\n', &text[start..]).map(|length| start + length);
    ends.find(|&end| splice_start(text, end).is_none()).unwrap_or(text.len())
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
    memchr::memchr_iter(b'/', &text[start..]).map(|length| start + length).find(closes).map(|slash| slash + 1)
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
#[inline(always)]
pub fn skip_blank(text: &[u8], mut position: usize, across_lines: bool) -> (usize, Flags) {
    let mut flags = Flags::NONE;
    loop {
        let spaces = leading_spaces(text, position);
        position += spaces;
        flags = flags.with(if spaces > 0 { Flags::SPACE } else { Flags::NONE });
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
pub fn skip_line(text: &[u8], mut position: usize) -> usize {
    loop {
        while !MATTERS_WHEN_SKIPPING[usize::from(byte(text, position))] {
            position += 1;
        }
        position = match byte(text, position) {
            b'\n' => return position,
            b'/' => match comment_end(text, position) {
                Some(end) => end,
                None if byte(text, skip_splices(text, position + 1)) == b'*' => return position,
                None => position + 1,
            },
            b'\\' => splice_end(text, position).unwrap_or(position + 1),
            quote => skip_quoted(text, position + 1, quote),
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

/// Reads the token that starts at `start`.
#[inline(always)]
pub fn token(text: &[u8], start: usize, names: &mut Names) -> Lexeme {
    if let Some(kind) = ALWAYS_ALONE[usize::from(byte(text, start))] {
        return Lexeme { kind, flags: Flags::NONE, name: Name::default(), end: start + 1 };
    }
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
            lexeme.name = names.intern_prefix(text, length);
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
        (b'.', _) => (Kind::Dot, 1),
        (b':', b'>') => (Kind::RBracket, 2),
        (b':', _) => (Kind::Colon, 1),
        (b'+', b'+') => (Kind::PlusPlus, 2),
        (b'+', b'=') => (Kind::PlusEq, 2),
        (b'+', _) => (Kind::Plus, 1),
        (b'-', b'>') => (Kind::Arrow, 2),
        (b'-', b'-') => (Kind::MinusMinus, 2),
        (b'-', b'=') => (Kind::MinusEq, 2),
        (b'-', _) => (Kind::Minus, 1),
        (b'*', b'=') => (Kind::StarEq, 2),
        (b'*', _) => (Kind::Star, 1),
        (b'/', b'=') => (Kind::SlashEq, 2),
        // A comment that ends has been skipped before, so this one runs to the end of the file.
        (b'/', b'*') => (Kind::Other, 2),
        (b'/', _) => (Kind::Slash, 1),
        (b'%', b'=') => (Kind::PercentEq, 2),
        (b'%', b'>') => (Kind::RBrace, 2),
        (b'%', b':') if text[start + 2..].starts_with(b"%:") => (Kind::HashHash, 4),
        (b'%', b':') => (Kind::Hash, 2),
        (b'%', _) => (Kind::Percent, 1),
        (b'&', b'&') => (Kind::AmpAmp, 2),
        (b'&', b'=') => (Kind::AmpEq, 2),
        (b'&', _) => (Kind::Amp, 1),
        (b'|', b'|') => (Kind::PipePipe, 2),
        (b'|', b'=') => (Kind::PipeEq, 2),
        (b'|', _) => (Kind::Pipe, 1),
        (b'^', b'=') => (Kind::CaretEq, 2),
        (b'^', _) => (Kind::Caret, 1),
        (b'!', b'=') => (Kind::BangEq, 2),
        (b'!', _) => (Kind::Bang, 1),
        (b'=', b'=') => (Kind::EqEq, 2),
        (b'=', _) => (Kind::Eq, 1),
        (b'<', b'<') if byte(text, start + 2) == b'=' => (Kind::ShlEq, 3),
        (b'<', b'<') => (Kind::Shl, 2),
        (b'<', b'=') => (Kind::LessEq, 2),
        (b'<', b':') => (Kind::LBracket, 2),
        (b'<', b'%') => (Kind::LBrace, 2),
        (b'<', _) => (Kind::Less, 1),
        (b'>', b'>') if byte(text, start + 2) == b'=' => (Kind::ShrEq, 3),
        (b'>', b'>') => (Kind::Shr, 2),
        (b'>', b'=') => (Kind::GreaterEq, 2),
        (b'>', _) => (Kind::Greater, 1),
        (b'#', b'#') => (Kind::HashHash, 2),
        (b'#', _) => (Kind::Hash, 1),
        _ => (
            ALWAYS_ALONE[usize::from(first)].unwrap_or(Kind::Other),
            first_char(&text[start..]).map_or(1, char::len_utf8),
        ),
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
