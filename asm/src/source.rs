//! The stream of statements, from files and from what macros and repeats expand to.
//!
//! A statement comes without its comments, and with each character constant written as a number.

use std::borrow::Cow;

use platform::{Arch, Target};

use crate::scan::{Parsed, Scanner, decimal};

/// Of included files, macros and repeats within each other.
const MAX_DEPTH: usize = 256;
/// Of all the text that they give.
const MAX_EXPANDED_MIB: u64 = 256;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A line of a file. That of a macro's statements is where the macro was called.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Location {
    pub file: u32,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// With the location of its next statement.
    File(Location),
    /// With the number of conditionals that were open at the call.
    Macro(usize),
    /// With the number of rounds that are still to start.
    Repeat(u64),
}

struct Frame<'a> {
    text: Cow<'a, [u8]>,
    at: usize,
    kind: Kind,
}

pub struct Source<'a> {
    target: Target,
    frames: Vec<Frame<'a>>,
    pub files: Vec<String>,
    /// That of the last statement.
    pub location: Location,
    expanded: u64,
}

impl<'a> Source<'a> {
    pub fn new(target: Target, name: &str, text: &'a [u8]) -> Source<'a> {
        let (frames, files) = (Vec::new(), Vec::new());
        let mut source = Source { target, frames, files, location: Location::default(), expanded: 0 };
        let frame = source.file(name, text.into());
        source.frames.push(frame);
        source
    }

    fn file(&mut self, name: &str, text: Cow<'a, [u8]>) -> Frame<'a> {
        let at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Frame { text, at, kind: Kind::File(Location { file: self.file_number(name), line: 1 }) }
    }

    fn file_number(&mut self, name: &str) -> u32 {
        if self.files.last().is_none_or(|last| last != name) {
            self.files.push(name.into());
        }
        self.files.len() as u32 - 1
    }

    pub fn include(&mut self, name: &str, text: Vec<u8>) -> Parsed {
        let frame = self.file(name, text.into());
        self.push(frame, 1)
    }

    pub fn expand_macro(&mut self, text: Vec<u8>, open_conditionals: usize) -> Parsed {
        self.push(Frame { text: text.into(), at: 0, kind: Kind::Macro(open_conditionals) }, 1)
    }

    pub fn repeat(&mut self, text: Vec<u8>, count: u64) -> Parsed {
        let Some(more) = count.checked_sub(1) else { return Ok(()) };
        self.push(Frame { text: text.into(), at: 0, kind: Kind::Repeat(more) }, count)
    }

    /// Fails if text of this size could not be expanded any more.
    pub fn check_room(&mut self, bytes: u64) -> Parsed {
        if self.expanded.saturating_add(bytes) <= MAX_EXPANDED_MIB << 20 {
            return Ok(());
        }
        self.stop();
        Err(format!("macros, repeats and included files give more than the limit of {MAX_EXPANDED_MIB} MiB"))
    }

    fn push(&mut self, frame: Frame<'a>, count: u64) -> Parsed {
        let bytes = count.saturating_mul(frame.text.len() as u64 + 1);
        self.check_room(bytes)?;
        if self.frames.len() > MAX_DEPTH {
            self.stop();
            return Err(format!(
                "macros, repeats and included files nest deeper than the limit of {MAX_DEPTH}"
            ));
        }
        self.expanded += bytes;
        self.frames.push(frame);
        Ok(())
    }

    /// Leaves the innermost macro, and gives the number of conditionals that were open at its call.
    pub fn leave_macro(&mut self) -> Option<usize> {
        let open = |(at, frame): (usize, &Frame)| {
            if let Kind::Macro(open) = frame.kind { Some((at, open)) } else { None }
        };
        let (at, open) = self.frames.iter().enumerate().rev().find_map(open)?;
        self.frames.truncate(at);
        Some(open)
    }

    pub fn stop(&mut self) {
        self.frames.clear();
    }

    /// Puts the next statement, which may be empty, into `out`. Says whether there was one.
    pub fn next_statement(&mut self, out: &mut Vec<u8>) -> bool {
        out.clear();
        let frame = loop {
            match self.frames.last_mut() {
                None => return false,
                Some(frame) if frame.at < frame.text.len() => break frame,
                Some(Frame { kind: Kind::Repeat(more @ 1..), at, .. }) => (*at, *more) = (0, *more - 1),
                Some(_) => _ = self.frames.pop(),
            }
        };
        let text = &frame.text[frame.at..];
        let (length, lines) = clean(text, self.target, out);
        let marker = line_marker(&text[..length]);
        frame.at += length;
        if let Kind::File(next) = &mut frame.kind {
            self.location = *next;
            next.line = next.line.saturating_add(lines);
            if let Some((line, name)) = marker {
                let kind = Kind::File(Location { file: self.file_number(&name), line });
                self.frames.last_mut().into_iter().for_each(|frame| frame.kind = kind);
            }
        }
        true
    }
}

/// What the preprocessor's `# 12 "file.S"` says of the next line.
fn line_marker(line: &[u8]) -> Option<(u32, String)> {
    let mut scanner = Scanner::new(line.strip_prefix(b"# ")?);
    let line = decimal(scanner.name())?;
    Some((line, String::from_utf8_lossy(&scanner.string().ok()?).into()))
}

/// Copies the first statement of `text`. Gives its length there, with its end, and how many lines it has ended.
fn clean(text: &[u8], target: Target, out: &mut Vec<u8>) -> (usize, u32) {
    // In Apple's arm64 assembly `;` starts a comment, and `%%` separates.
    let (is_apple, is_x86) = (target == Target::Aarch64Macos, target.arch() == Arch::X86_64);
    let (mut rest, mut lines) = (text, 0);
    let line_length = |text: &[u8]| memchr::memchr(b'\n', text).unwrap_or(text.len());
    loop {
        let is_special = |&byte: &u8| {
            matches!(byte, b'\n' | b';' | b'#' | b'/' | b'"' | b'\'') || is_apple && byte == b'%'
        };
        let plain = rest.iter().position(is_special).unwrap_or(rest.len());
        out.extend_from_slice(&rest[..plain]);
        rest = &rest[plain..];
        let used = text.len() - rest.len();
        let skipped = match rest {
            [] => return (used, lines),
            [b'\n', ..] => return (used + 1, lines + 1),
            [b';', ..] if !is_apple => return (used + 1, lines),
            [b'%', b'%', ..] => return (used + 2, lines),
            [b';', ..] | [b'/', b'/', ..] => line_length(rest),
            [b'#', ..] if is_x86 || out.trim_ascii().is_empty() => line_length(rest),
            [b'/', b'*', inner @ ..] => {
                let length = memchr::memmem::find(inner, b"*/").map_or(rest.len(), |end| end + 4);
                lines += memchr::memchr_iter(b'\n', &rest[..length]).count() as u32;
                out.push(b' ');
                length
            }
            [b'"', ..] => {
                let length = string_length(rest);
                out.extend_from_slice(&rest[..length]);
                length
            }
            [b'\'', next, ..] if *next != b'\n' => character(rest, out),
            [byte, ..] => {
                out.push(*byte);
                1
            }
        };
        rest = &rest[skipped..];
    }
}

/// Of the string that `text` starts with, with its quotes. One without an end stops with its line.
pub fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', next, ..] if next != b'\n' => at += 2,
            _ => at += 1,
        }
    }
}

/// Writes the value of a constant such as `'a` or `'\n'`, and gives its length.
fn character(text: &[u8], out: &mut Vec<u8>) -> usize {
    let mut scanner = Scanner::new(&text[2..]);
    let value = if text[1] == b'\\' { scanner.escape() } else { text[1] };
    out.extend_from_slice(value.to_string().as_bytes());
    text.len() - scanner.rest.len() + usize::from(scanner.rest.starts_with(b"'"))
}
