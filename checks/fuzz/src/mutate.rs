//! Changes that respect an input's form, which get past the first checks more often than libFuzzer's own.
//!
//! Each gives the changed input, or nothing if libFuzzer should take this turn.

use std::ops::Range;

use fastrand::Rng;

/// Words that can often stand for each other.
const KINDS: [&str; 6] = [
    "0 1 2 3 7 8 16 31 32 63 64 65 127 128 255 65536 2147483647 2147483648 4294967295 4294967296 \
     9223372036854775807 0xffffffffffffffff 1152921504606846976 -1 0.0 1.5f 1e999 1e-999L 0x1p63",
    "void _Bool char short int long unsigned signed float double __int128 _Float128 __builtin_va_list __auto_type",
    "const volatile _Atomic restrict static extern register inline typedef _Thread_local constexpr auto",
    "+ - * / % << >> & | ^ && || < > <= == != = += *= <<= /= , ! ~ ++ -- . -> ?: # ##",
    "struct union enum sizeof _Alignof __typeof__ _Alignas return goto break continue if while switch",
    "i32 i64 f32 f64 f80 f128 v128 i8x16 i16x8 i32x4 i64x2 f32x4 f64x2",
];
/// Those of ELF's symbols and relocations, of its sections, and of Mach-O's relocations, symbols and sections.
const RECORD_SIZES: [usize; 5] = [24, 64, 8, 16, 80];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Operator,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphanumeric() || byte == b'_' => Class::Word,
        _ if b"+-*/%<>&|^=!~#.".contains(&byte) => Class::Operator,
        _ => Class::Other,
    }
}

/// Every word, every operator, and everything in brackets.
fn phrases(text: &[u8]) -> Vec<Range<usize>> {
    let (mut phrases, mut open, mut start) = (Vec::new(), Vec::new(), 0);
    for token in text.chunk_by(|&a, &b| class(a) == class(b) && class(a) != Class::Other) {
        let end = start + token.len();
        match token[0] {
            b'(' | b'[' | b'{' => open.push(start),
            b')' | b']' | b'}' => phrases.extend(open.pop().map(|start| start..end)),
            first if class(first) != Class::Other => phrases.push(start..end),
            _ => {}
        }
        start = end;
    }
    phrases
}

/// Replaces a phrase with another of the text, or a word with one of its kind.
pub fn mutate_text(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let (mut random, phrases) = (Rng::with_seed(seed.into()), phrases(text));
    let old = random.choice(&phrases)?.clone();
    let is_old = |word: &str| word.as_bytes() == &text[old.clone()];
    let new = match (random.u8(..3), KINDS.iter().find(|kind| kind.split(' ').any(is_old))) {
        (0, _) => return None,
        (_, Some(kind)) => random.choice(Vec::from_iter(kind.split(' ')))?.as_bytes(),
        _ => {
            let is_operator = |phrase: &Range<usize>| class(text[phrase.start]) == Class::Operator;
            let alike: Vec<_> = phrases.iter().filter(|it| is_operator(it) == is_operator(&old)).collect();
            &text[random.choice(alike)?.clone()]
        }
    };
    Some([&text[..old.start], new, &text[old.end..]].concat())
}

/// Changes a field and moves nothing, since a binary file is full of offsets.
pub fn mutate_binary(file: &[u8], seed: u32) -> Option<Vec<u8>> {
    let (mut random, mut file) = (Rng::with_seed(seed.into()), file.to_vec());
    let (at, width) = (random.choice(0..file.len())?, 1 << random.u8(..4));
    match random.u8(..5) {
        0 => return None,
        1 => file[at] = random.u8(..48),
        2 => file[at] ^= 1 << random.u8(..8),
        3 => file.get_mut(at..at + width)?.fill(random.choice([0, 0xff])?),
        _ => {
            // The same field of a record nearby.
            let other = at + random.choice(RECORD_SIZES)? * random.usize(1..8);
            let (from, to) = if random.bool() { (at, other) } else { (other, at) };
            (other + width <= file.len()).then(|| file.copy_within(from..from + width, to))?;
        }
    }
    Some(file)
}
