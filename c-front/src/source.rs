//! Source files, and the 32-bit locations that point into them.
//!
//! Every inclusion of a file takes the next range of locations, one for each byte. Every macro expansion
//! takes a range in the upper half, which mirrors the macro's body. So a [`Loc`] alone leads to its line and
//! to the whole trail of includes and macros, and lines are only counted when someone asks for one.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use crate::token::Name;
use crate::{chunk, roomy};

/// A place in the source. The default is no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc(pub(crate) u32);

const FIRST_MACRO_LOC: u32 = 1 << 31;

/// Past this many expansions, tokens point at the macro's use and lose their trail, to bound memory.
const MAX_RECORDED_EXPANSIONS: usize = 1 << 22;

/// Enough for a macro's call, whose arguments are expanded before its body.
const MAX_RECOUNTED_BYTES: u32 = 2048;

impl Loc {
    pub const NONE: Loc = Loc(0);

    fn in_macro(self) -> bool {
        self.0 >= FIRST_MACRO_LOC
    }
}

/// A file's bytes: borrowed for the bundled headers, owned for the rest.
pub type Text = Cow<'static, [u8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u32);

pub(crate) struct File<'a> {
    pub path: String,
    pub text: Cow<'a, [u8]>,
    line_starts: OnceCell<Vec<u32>>,
    /// The furthest offset whose line was counted, and that line.
    counted: Cell<(u32, usize)>,
}

impl File<'_> {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            chunk::for_each(b'\n', &self.text, |end| starts.push(end as u32 + 1));
            starts
        })
    }

    /// The line, from zero, that holds an offset.
    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The same without the table, unless it lies far before an offset that was asked for earlier.
    fn count_lines(&self, offset: u32) -> usize {
        let count =
            |from: u32, to: u32| memchr::memchr_iter(b'\n', &self.text[from as usize..to as usize]).count();
        let (furthest, line) = self.counted.get();
        match furthest.checked_sub(offset) {
            Some(..=MAX_RECOUNTED_BYTES) => line - count(offset, furthest),
            Some(_) => self.line_index(offset),
            None => {
                self.counted.set((offset, line + count(furthest, offset)));
                self.counted.get().1
            }
        }
    }
}

struct Inclusion {
    base: u32,
    file: FileId,
    included_at: Loc,
    system: bool,
    renumberings: Vec<Renumbering>,
}

/// What a `#line` says about the lines from `offset` on.
struct Renumbering {
    offset: u32,
    line: u32,
    path: String,
    system: bool,
}

pub(crate) struct Expansion {
    base: u32,
    body: Loc,
    pub used_at: Loc,
    /// `used_at`, or a use further out, so that a long trail of macros is walked only once.
    shortcut: Cell<Loc>,
    pub name: Name,
}

/// A location as people read it, after `#line`.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    pub path: &'a str,
    pub line: u32,
    /// The bytes before the location on its line.
    pub offset_in_line: usize,
    /// The whole line, without its end.
    pub line_text: &'a [u8],
    pub system: bool,
    pub included_at: Loc,
}

impl Position<'_> {
    /// The column in characters, from one.
    pub fn column(&self) -> usize {
        let before = &self.line_text[..self.offset_in_line.min(self.line_text.len())];
        String::from_utf8_lossy(before).chars().count() + 1
    }
}

pub struct Sources<'a> {
    files: Vec<File<'a>>,
    inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
    bytes: u64,
    next_file_loc: u32,
    next_macro_loc: u32,
}

impl Default for Sources<'_> {
    fn default() -> Self {
        Sources {
            files: Vec::new(),
            inclusions: Vec::new(),
            expansions: roomy(),
            bytes: 0,
            next_file_loc: 1,
            next_macro_loc: FIRST_MACRO_LOC,
        }
    }
}

impl<'a> Sources<'a> {
    pub(crate) fn add_file(&mut self, path: String, text: Cow<'a, [u8]>) -> FileId {
        self.bytes += text.len() as u64;
        self.files.push(File { path, text, line_starts: OnceCell::new(), counted: Cell::default() });
        FileId(self.files.len() as u32 - 1)
    }

    /// The size of all the files.
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    #[inline]
    pub(crate) fn file(&self, file: FileId) -> &File<'a> {
        &self.files[file.0 as usize]
    }

    /// Gives the location of the file's first byte, or nothing if the locations have run out.
    pub(crate) fn include(&mut self, file: FileId, included_at: Loc, system: bool) -> Option<Loc> {
        let base = self.next_file_loc;
        let size = u32::try_from(self.file(file).text.len() + 1).ok()?;
        self.next_file_loc = base.checked_add(size).filter(|&end| end < FIRST_MACRO_LOC)?;
        self.inclusions.push(Inclusion { base, file, included_at, system, renumberings: Vec::new() });
        Some(Loc(base))
    }

    /// Records a use of the macro whose body is the `size` bytes at `body`. Gives what to add to the
    /// location of a token in the body, or nothing if the token should take the location of the use.
    #[inline]
    pub(crate) fn expand(&mut self, name: Name, used_at: Loc, body: Loc, size: u32) -> Option<u32> {
        let base = self.next_macro_loc;
        if self.expansions.len() >= MAX_RECORDED_EXPANSIONS {
            return None;
        }
        self.next_macro_loc = base.checked_add(size)?;
        self.expansions.push(Expansion { base, body, used_at, shortcut: used_at.into(), name });
        Some(base - body.0)
    }

    /// Makes the line that starts at `start` line `line` of `path`.
    pub(crate) fn renumber(&mut self, start: Loc, line: u32, path: String, system: bool) {
        let index = self.inclusion_index(start);
        let inclusion = &mut self.inclusions[index];
        inclusion.renumberings.push(Renumbering { offset: start.0 - inclusion.base, line, path, system });
    }

    fn inclusion_index(&self, loc: Loc) -> usize {
        self.inclusions.partition_point(|inclusion| inclusion.base <= loc.0) - 1
    }

    /// The file that a place outside macros lies in, and the location of its first byte.
    pub(crate) fn file_and_base(&self, loc: Loc) -> (FileId, Loc) {
        let inclusion = &self.inclusions[self.inclusion_index(loc)];
        (inclusion.file, Loc(inclusion.base))
    }

    /// Whether one place in a file was read before another.
    pub(crate) fn comes_before(&self, first: Loc, second: Loc) -> bool {
        let trail = |loc: Loc| {
            let includer = |&loc: &Loc| Some(self.inclusions[self.inclusion_index(loc)].included_at);
            let outward = std::iter::successors(Some(loc), |loc| includer(loc).filter(|&it| it != Loc::NONE));
            let mut trail: Vec<u32> = outward.map(|loc| loc.0).collect();
            trail.reverse();
            trail
        };
        trail(first) < trail(second)
    }

    /// For a token that came out of a macro: where the body spells it, and the expansion.
    pub(crate) fn expansion(&self, loc: Loc) -> Option<(Loc, &Expansion)> {
        loc.in_macro().then(|| {
            let index = self.expansions.partition_point(|expansion| expansion.base <= loc.0) - 1;
            let expansion = &self.expansions[index];
            (Loc(expansion.body.0 + (loc.0 - expansion.base)), expansion)
        })
    }

    /// The place in a file where the outermost macro was used.
    pub(crate) fn outside_macros(&self, mut loc: Loc) -> Loc {
        let mut inner: Option<&Expansion> = None;
        while let Some((_, expansion)) = self.expansion(loc) {
            loc = expansion.shortcut.get();
            if let Some(inner) = inner.replace(expansion) {
                inner.shortcut.set(loc);
            }
        }
        loc
    }

    /// The path of a location's file and its offset there; for a token from a macro, those of the macro's use.
    pub(crate) fn offset(&self, loc: Loc) -> Option<(&str, usize)> {
        let loc = Some(self.outside_macros(loc)).filter(|&loc| loc != Loc::NONE)?;
        let inclusion = &self.inclusions[self.inclusion_index(loc)];
        Some((&self.file(inclusion.file).path, (loc.0 - inclusion.base) as usize))
    }

    /// The file and line of a location; for a token from a macro, those of the macro's use.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let loc = self.outside_macros(loc);
        if loc == Loc::NONE {
            return None;
        }
        let inclusion = &self.inclusions[self.inclusion_index(loc)];
        let file = self.file(inclusion.file);
        let offset = loc.0 - inclusion.base;
        let index = file.line_index(offset);
        let start = file.line_starts()[index] as usize;
        let end = file.line_starts().get(index + 1).map_or(file.text.len(), |&next| next as usize - 1);
        let line_text = &file.text[start..end];
        let mut position = Position {
            path: &file.path,
            line: index as u32 + 1,
            offset_in_line: offset as usize - start,
            line_text: line_text.strip_suffix(b"\r").unwrap_or(line_text),
            system: inclusion.system,
            included_at: inclusion.included_at,
        };
        let earlier = inclusion.renumberings.partition_point(|renumbering| renumbering.offset <= offset);
        if let Some(renumbering) = inclusion.renumberings[..earlier].last() {
            position.path = &renumbering.path;
            position.line =
                renumbering.line.wrapping_add((index - file.line_index(renumbering.offset)) as u32);
            position.system = renumbering.system;
        }
        Some(position)
    }

    /// The path and the line of a `position`, for `__FILE__` and `__LINE__`. A few uses of them are not worth a table
    /// of all the lines.
    pub(crate) fn path_and_line(&self, loc: Loc) -> Option<(&str, u32)> {
        let loc = Some(self.outside_macros(loc)).filter(|&loc| loc != Loc::NONE)?;
        let inclusion = &self.inclusions[self.inclusion_index(loc)];
        let (file, offset) = (self.file(inclusion.file), loc.0 - inclusion.base);
        if inclusion.renumberings.first().is_some_and(|first| first.offset <= offset) {
            return self.position(loc).map(|at| (at.path, at.line));
        }
        Some((&file.path, file.count_lines(offset) as u32 + 1))
    }

    /// `file:line:column`, for messages that outlive the sources.
    pub fn describe(&self, loc: Loc) -> String {
        self.position(loc).map_or_else(String::new, |at| format!("{}:{}:{}", at.path, at.line, at.column()))
    }
}
