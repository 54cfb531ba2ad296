//! The stack of open files, and the search for headers.
//!
//! Each path is asked for once, and none in a folder that is known to be missing. A header whose whole text is
//! inside an include guard is not scanned again while the guard is defined.

use std::borrow::Cow;
use std::io::ErrorKind;

use rustc_hash::FxHashMap;

use super::print::Event;
use super::{Options, Preprocessor, lexer, prologue};
use crate::chunk;
use crate::source::{FileId, Loc, Sources, Text};
use crate::token::{Flags, Kind, Name, Token};

/// The name of the text that holds the predefined macros and those of `-D`.
pub const COMMAND_LINE: &str = "<command line>";
const MAX_INCLUDE_DEPTH: usize = 200;
const MAX_INCLUSIONS: usize = 1 << 20;
/// How much may be included or embedded. A file counts each time.
const MAX_INCLUDED_MIB: usize = 256;
/// How much may be held. `__has_include` reads a file too, and one file has any number of paths.
const MAX_READ_GIB: u64 = 2;

/// A file that is being read.
#[derive(Clone, Copy)]
pub struct Input {
    pub file: FileId,
    pub position: usize,
    base: Loc,
    /// What came before the token at `position`.
    pub spacing: Flags,
    pub first_token: Loc,
    /// How many conditionals were open when the file was entered.
    pub outer_conditionals: usize,
    /// Where in the search path `#include_next` goes on.
    next_dir: usize,
    system: bool,
    /// How far it has been searched for `//`, and whether there was any.
    pub checked: usize,
    pub has_line_comment: bool,
}

impl Input {
    pub fn is_system(&self) -> bool {
        self.system
    }

    /// What stands in for a file until the first one is entered.
    pub fn outermost(sources: &mut Sources) -> Input {
        let file = sources.add_file(String::new(), Text::default());
        let (base, first_token, spacing) = Default::default();
        Input {
            file,
            position: 0,
            checked: 0,
            has_line_comment: false,
            base,
            spacing,
            first_token,
            outer_conditionals: 0,
            next_dir: 0,
            system: false,
        }
    }

    /// Moves past a token that starts at `start`, behind `spacing`.
    #[inline(always)]
    pub fn take(&mut self, lexeme: lexer::Lexeme, start: usize, spacing: Flags) -> Token {
        self.position = lexeme.end;
        let flags = spacing.with(lexeme.flags).with(std::mem::take(&mut self.spacing));
        Token { kind: lexeme.kind, flags, pack: 0, name: lexeme.name, loc: self.loc(start) }
    }

    /// Moves to the end of a line, which reads as `Eof`.
    #[inline(always)]
    pub fn end_line(&mut self, position: usize) -> Token {
        self.position = position;
        Token { loc: self.loc(position), ..Token::default() }
    }

    /// An input for reading the tokens at an earlier place.
    pub fn moved_to(self, loc: Loc, sources: &Sources) -> Input {
        let (file, base) = sources.file_and_base(loc);
        Input { file, base, position: (loc.0 - base.0) as usize, spacing: Flags::NONE, ..self }
    }

    #[inline]
    pub fn loc(&self, position: usize) -> Loc {
        Loc(self.base.0 + position as u32)
    }
}

/// A file that the source read, for a makefile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: String,
    pub system: bool,
}

pub struct Includes<'a> {
    /// The search path: each folder, and whether it holds system headers.
    dirs: Vec<(&'a str, bool)>,
    first_angled_dir: usize,
    /// The files that included the current one, outermost first.
    outer: Vec<Input>,
    by_path: FxHashMap<String, Option<FileId>>,
    /// For a folder that headers name, such as `sys`: whether each of `dirs` has it, once that has been asked.
    subfolders: FxHashMap<String, Vec<Option<bool>>>,
    /// For each of `dirs`: whether it is itself known to exist, once that has been asked.
    known_dirs: Vec<Option<bool>>,
    guards: FxHashMap<FileId, Name>,
    /// The files that said `#pragma once`, by the length of their text.
    once: FxHashMap<usize, Vec<FileId>>,
    dependencies: Vec<Dependency>,
    count: usize,
    bytes: usize,
}

impl<'a> Includes<'a> {
    pub fn new(options: &'a Options) -> Includes<'a> {
        let mut dirs: Vec<_> = options.quote_dirs.iter().map(|dir| (dir.as_str(), false)).collect();
        let first_angled_dir = dirs.len();
        let user_dirs = options.include_dirs.iter().filter(|dir| !options.system_dirs.contains(dir));
        for (dir, system) in
            user_dirs.map(|dir| (dir, false)).chain(options.system_dirs.iter().map(|dir| (dir, true)))
        {
            // A folder named twice would make `#include_next` find the same file again.
            if !dirs[first_angled_dir..].contains(&(dir.as_str(), system)) {
                dirs.push((dir, system));
            }
        }
        let known_dirs = vec![None; dirs.len()];
        let (outer, by_path, subfolders, guards, once, dependencies, count, bytes) = Default::default();
        Includes {
            dirs,
            first_angled_dir,
            outer,
            by_path,
            subfolders,
            known_dirs,
            guards,
            once,
            dependencies,
            count,
            bytes,
        }
    }

    /// How many files are open around the current one.
    pub fn depth(&self) -> usize {
        self.outer.len()
    }
}

pub struct HeaderName {
    pub text: String,
    angled: bool,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub struct Found {
    pub file: FileId,
    next_dir: usize,
    system: bool,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn includes_neighbour(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, b"include")
        .any(|at| text[at + "include".len()..].trim_ascii_start().starts_with(b"\""))
}

impl<'a> Preprocessor<'a> {
    /// The files that have been read besides the main one, in order.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.includes.dependencies
    }

    /// Opens the main file and, to be read before it, the predefined macros and the command line's.
    pub(super) fn start(&mut self, path: &str, text: Cow<'a, [u8]>) {
        self.enter_text(path, text);
        self.includes.outer.clear();
        if !self.options.preprocessed {
            self.enter_text(COMMAND_LINE, prologue::text(self.options).into_bytes().into());
            self.read_macro_files();
        }
    }

    fn enter_text(&mut self, path: &str, text: Cow<'a, [u8]>) {
        let file = self.sources.add_file(path.to_string(), text);
        self.enter(Found { file, next_dir: 0, system: false }, Loc::NONE);
    }

    pub(super) fn main_file(&self) -> FileId {
        self.includes.outer.first().unwrap_or(&self.input).file
    }

    pub(crate) fn main_path(&self) -> &str {
        &self.sources.file(self.main_file()).path
    }

    fn enter(&mut self, found: Found, included_at: Loc) {
        let Found { mut file, next_dir, system } = found;
        let source = self.sources.file(file);
        if let Cow::Owned(text) = translate(&source.text, self.options.standard.has_trigraphs()) {
            file = self.sources.add_file(source.path.clone(), text.into());
        }
        let Some(base) = self.sources.include(file, included_at, system) else {
            return self
                .diagnostics
                .fatal(included_at, "the source and its headers are larger than the limit of 2 GiB");
        };
        let text = &self.sources.file(file).text;
        let mut position = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        if text.starts_with(b"#!") {
            position = lexer::line_end(text, 0);
        }
        position = lexer::skip_blank(text, position, true).0;
        let first_token = Loc(base.0 + position as u32);
        let outer_conditionals = self.conditionals.len();
        let input = Input {
            file,
            position,
            base,
            spacing: Flags::SPACING,
            first_token,
            outer_conditionals,
            next_dir,
            system,
            checked: if self.sources.file(file).path == COMMAND_LINE { usize::MAX } else { 0 },
            has_line_comment: false,
        };
        self.includes.outer.push(std::mem::replace(&mut self.input, input));
        self.record(|_| Event::Enter(base));
    }

    /// Goes back to the including file, if there is one.
    #[inline(never)]
    pub(super) fn leave_file(&mut self) -> bool {
        self.check_line_comments();
        while let Some(conditional) = self.pop_conditional() {
            self.diagnostics.error(conditional.loc, "this conditional has no #endif");
        }
        let Some(outer) = self.includes.outer.pop() else { return false };
        self.input = outer;
        self.record(|this| Event::Leave(this.next_line()));
        true
    }

    /// At the `#endif` of a conditional that opened the file: it is a guard if nothing follows.
    pub(super) fn note_guard(&mut self, guard: Name) {
        self.finish_line();
        if lexer::skip_blank(self.text(), self.input.position, true).0 == self.text().len() {
            self.includes.guards.insert(self.input.file, guard);
        }
    }

    pub(super) fn include_only_once(&mut self) {
        self.includes.once.entry(self.text().len()).or_default().push(self.input.file);
    }

    /// Treats the rest of the current file as a system header.
    pub(super) fn become_system_header(&mut self) {
        let next_line = self.next_line();
        if let Some(at) = self.sources.position(next_line) {
            self.sources.renumber(next_line, at.line, at.path.to_string(), true);
            self.input.system = true;
        }
    }

    pub(super) fn include(&mut self, directive: Token) {
        let name = self.header_name_on_line().map(|(name, _)| name);
        self.finish_line();
        let Some(name) = name else { return };
        let next = self.is_word(directive, "include_next");
        if self.options.shows_includes {
            let (open, close) = if name.angled { ('<', '>') } else { ('"', '"') };
            self.record(|this| {
                Event::Directive(
                    directive.loc,
                    format!("{} {open}{}{close}", this.names.text(directive.name), name.text).into(),
                )
            });
        }
        if self.options.lists_missing_headers && self.find(&name, next).is_none() {
            let system = name.angled || self.input.system;
            return self.includes.dependencies.push(Dependency { path: name.text, system });
        }
        let Some(found) = self.require(&name, next) else { return };
        if self.would_be_empty(found.file) {
            return;
        }
        self.includes.count += 1;
        if self.includes.depth() == MAX_INCLUDE_DEPTH {
            self.diagnostics
                .fatal(name.loc, format!("#include nests deeper than the limit of {MAX_INCLUDE_DEPTH}"));
        } else if self.includes.count > MAX_INCLUSIONS {
            self.diagnostics
                .fatal(name.loc, format!("more than the limit of {MAX_INCLUSIONS} files are included"));
        } else if self.count_included(self.sources.file(found.file).text.len(), name.loc) {
            self.enter(found, directive.loc);
        }
    }

    /// Counts included bytes against the limit, and tells whether to go on.
    pub(super) fn count_included(&mut self, bytes: usize, loc: Loc) -> bool {
        self.includes.bytes += bytes;
        if self.includes.bytes > MAX_INCLUDED_MIB << 20 {
            let message = format!("the included text is larger than the limit of {MAX_INCLUDED_MIB} MiB");
            self.diagnostics.fatal(loc, message);
        }
        !self.diagnostics.stopped()
    }

    fn would_be_empty(&self, file: FileId) -> bool {
        self.includes.guards.get(&file).is_some_and(|&guard| self.macros.is_defined(guard))
            || !self.includes.once.is_empty() && self.said_once(file)
    }

    /// Whether this file has said `#pragma once`, by any path. So has a copy of the same name, such as an installed
    /// one, unless it could include other neighbours than the first did.
    fn said_once(&self, file: FileId) -> bool {
        let source = self.sources.file(file);
        let text = translate(&source.text, self.options.standard.has_trigraphs());
        let is_copy = |path: &str| file_name(path) == file_name(&source.path) && !includes_neighbour(&text);
        let earlier =
            self.includes.once.get(&text.len()).into_iter().flatten().map(|&other| self.sources.file(other));
        earlier.filter(|other| other.text == text).any(|other| {
            other.path == source.path
                || is_copy(&other.path)
                || self.files.are_one_file(&other.path, &source.path)
        })
    }

    /// Reads the rest of a directive: a file's name, and the expanded tokens after it.
    pub(super) fn header_name_on_line(&mut self) -> Option<(HeaderName, Vec<Token>)> {
        let text = self.text();
        let start = lexer::skip_blank(text, self.input.position, false).0;
        let loc = self.input.loc(start);
        // Between the delimiters nothing is a comment, an escape or a macro.
        if let [open @ (b'<' | b'"'), rest @ ..] = &text[start..] {
            let close = if *open == b'<' { b'>' } else { b'"' };
            if let Some(length) =
                chunk::find(&[close, b'\n'], rest, 0).filter(|&length| rest[length] == close)
            {
                let text = String::from_utf8_lossy(&rest[..length]).into_owned();
                self.input.position = start + length + 2;
                return Some((HeaderName { text, angled: close == b'>', loc }, self.expanded_line()));
            }
        }
        let tokens = self.expanded_line();
        self.header_name(&tokens, loc).map(|(name, rest)| (name, rest.to_vec()))
    }

    /// Takes a file's name from the front of `tokens`.
    pub(super) fn header_name<'t>(
        &mut self,
        tokens: &'t [Token],
        loc: Loc,
    ) -> Option<(HeaderName, &'t [Token])> {
        let close = tokens.iter().position(|token| token.kind == Kind::Greater);
        let (text, angled, length) = match (tokens.first().map(|&token| self.names.spelling(token)), close) {
            (Some([b'"', text @ .., b'"']), _) => (String::from_utf8_lossy(text).into_owned(), false, 1),
            (Some(b"<"), Some(close)) => (self.spell(&tokens[1..close]), true, close + 1),
            _ => {
                self.diagnostics.error(loc, "expected \"FILENAME\" or <FILENAME>");
                return None;
            }
        };
        Some((HeaderName { text, angled, loc }, &tokens[length..]))
    }

    pub(super) fn require(&mut self, name: &HeaderName, next: bool) -> Option<Found> {
        let found = self.find(name, next);
        if found.is_none() {
            let mut message = format!("cannot find the file '{}'", name.text);
            if let Some(advice) = self.files.advice_on_missing_header().filter(|_| name.angled) {
                message = format!("{message}; {advice}");
            }
            self.diagnostics.fatal(name.loc, message);
        }
        found
    }

    /// Searches for a file; with `next`, only in the folders after the current file's.
    pub(super) fn find(&mut self, name: &HeaderName, next: bool) -> Option<Found> {
        if name.text.starts_with('/') {
            return self.load(name.text.clone(), false, name.loc).map(|file| Found {
                file,
                next_dir: 0,
                system: false,
            });
        }
        if !name.angled && !next {
            let includer = &self.sources.file(self.input.file).path;
            let beside = format!("{}{}", &includer[..includer.len() - file_name(includer).len()], name.text);
            let Input { next_dir, system, .. } = self.input;
            if let Some(file) = self.load(beside, system, name.loc) {
                return Some(Found { file, next_dir, system });
            }
        }
        let first = if name.angled { self.includes.first_angled_dir } else { 0 };
        let first = if next { first.max(self.input.next_dir) } else { first };
        let folder = name.text.rsplit_once('/').map(|it| it.0);
        let known = folder.and_then(|folder| self.includes.subfolders.remove_entry(folder));
        let (key, mut present) = known
            .unwrap_or_else(|| (folder.unwrap_or_default().into(), vec![None; self.includes.dirs.len()]));
        let found =
            (first..present.len()).find_map(|index| self.find_in(index, name, folder, &mut present[index]));
        if folder.is_some() {
            self.includes.subfolders.insert(key, present);
        }
        found
    }

    /// Looks in one folder of the search path, of which `present` says whether it has the file's `folder`.
    fn find_in(
        &mut self,
        index: usize,
        name: &HeaderName,
        folder: Option<&str>,
        present: &mut Option<bool>,
    ) -> Option<Found> {
        if *present == Some(false) {
            return None;
        }
        let (dir, system) = self.includes.dirs[index];
        let within = |rest: &str| [dir.trim_end_matches('/'), "/", rest].concat();
        let file = self.load(within(&name.text), system, name.loc);
        if let Some(folder) = folder.filter(|_| present.is_none()) {
            let is_known = &mut self.includes.known_dirs[index];
            let is_missing = file.is_none()
                && *is_known.get_or_insert_with(|| self.files.has_folder(dir))
                && !self.files.has_folder(&within(folder));
            *present = Some(!is_missing);
        }
        Some(Found { file: file?, next_dir: index + 1, system })
    }

    fn load(&mut self, path: String, system: bool, loc: Loc) -> Option<FileId> {
        if let Some(&known) = self.includes.by_path.get(&path) {
            return known;
        }
        let file = match self.files.read(&path) {
            Ok(text) if self.sources.bytes() + text.len() as u64 > MAX_READ_GIB << 30 => {
                let message = format!("the files read are larger than the limit of {MAX_READ_GIB} GiB");
                self.diagnostics.fatal(loc, message);
                None
            }
            Ok(text) => {
                self.includes.dependencies.push(Dependency { path: path.clone(), system });
                Some(self.sources.add_file(path.clone(), text))
            }
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::FileTooLarge) => {
                self.diagnostics.fatal(loc, format!("cannot read '{path}': {error}"));
                None
            }
            Err(_) => None,
        };
        self.includes.by_path.insert(path, file);
        file
    }
}

/// The first phase of translation, for the rare file that needs it: trigraphs, and lines that end in CR.
fn translate(text: &[u8], trigraphs: bool) -> Cow<'_, [u8]> {
    const TRIGRAPHS: &[u8] = b"=(/)'<!>-";
    const MEANINGS: &[u8] = b"#[\\]^{|}~";
    let mut text = Cow::Borrowed(text);
    if chunk::find(b"\n", &text, 0).is_none() && text.contains(&b'\r') {
        text = text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    if !trigraphs || memchr::memmem::find(&text, b"??").is_none() {
        return text;
    }
    let mut translated = Vec::with_capacity(text.len());
    for &byte in text.iter() {
        match TRIGRAPHS.iter().position(|&last| last == byte).filter(|_| translated.ends_with(b"??")) {
            Some(index) => {
                translated.truncate(translated.len() - 2);
                translated.push(MEANINGS[index]);
            }
            None => translated.push(byte),
        }
    }
    translated.into()
}
