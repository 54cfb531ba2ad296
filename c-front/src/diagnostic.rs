//! Errors and warnings: collected with a location while compiling, and drawn once at the end with the source
//! line, a caret, and the trail of macros and includes that led there.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;

use crate::source::{Expansion, Loc, Position, Sources};
use crate::token::Names;

/// After this many errors the compiler gives up on a file.
const USUAL_ERROR_LIMIT: usize = 20;
const MAX_ERROR_LIMIT: usize = 100_000;
const MAX_SHOWN_WARNINGS: usize = 200;
const MAX_SHOWN_EXPANSIONS: usize = 6;
const MAX_SHOWN_INCLUDES: usize = 10;
/// Drawing takes time in proportion to the line, and a generated file may be all one line.
const MAX_SHOWN_LINE_BYTES: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct DiagnosticOptions {
    pub color: bool,
    /// Each message is one line that starts with its place, as the tools that read gcc's messages expect.
    pub in_gnu_form: bool,
    /// `-fmax-errors`, where zero means as many as can be.
    pub error_limit: Option<usize>,
    /// `-w`
    pub no_warnings: bool,
    /// `-Werror`
    pub warnings_are_errors: bool,
    /// `-pedantic-errors`
    pub(crate) violations_are_errors: bool,
    /// The warnings that have been asked for, though they are off by default.
    pub(crate) enabled: Vec<&'static str>,
    /// `-Wno-NAME`, `-Werror=NAME` and the like, in order: the last one for a name holds.
    pub(crate) overrides: Vec<(&'static str, Treatment)>,
    /// The names in `-Werror=NAME` that no warning has.
    pub(crate) unknown: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Ignore,
    Warn,
    Error,
}

/// What `#pragma GCC diagnostic` has said so far.
#[derive(Default)]
pub(crate) struct Overrides {
    current: FxHashMap<&'static str, Treatment>,
    /// Each change's warning, and its treatment before.
    changes: Vec<(&'static str, Option<Treatment>)>,
    /// How many changes there were at each `push`.
    pushes: Vec<usize>,
}

impl Overrides {
    pub fn set(&mut self, warning: &'static str, treatment: Treatment) {
        let before = self.current.insert(warning, treatment);
        self.changes.push((warning, before));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.current.is_empty()
    }

    pub fn enables(&self, warning: &str) -> bool {
        self.current.get(warning).is_some_and(|&treatment| treatment != Treatment::Ignore)
    }

    pub fn push(&mut self) {
        self.pushes.push(self.changes.len());
    }

    pub fn pop(&mut self) {
        for (warning, before) in self.changes.drain(self.pushes.pop().unwrap_or(0)..).rev() {
            match before {
                Some(treatment) => self.current.insert(warning, treatment),
                None => self.current.remove(warning),
            };
        }
    }
}

struct Diagnostic {
    /// The warning's name, or nothing for an error.
    warning: Option<&'static str>,
    by_pragma: Option<Treatment>,
    /// It tells of something that ISO C forbids.
    is_violation: bool,
    loc: Loc,
    message: String,
    notes: Vec<(Loc, String)>,
}

#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    error_limit: Option<usize>,
    stopped: bool,
    pub(crate) by_pragma: Overrides,
}

/// What a compile had to say, ready for the terminal.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub text: String,
    /// There was an error, or a warning that counts as one.
    pub failed: bool,
}

impl Diagnostics {
    pub fn new(options: &DiagnosticOptions) -> Diagnostics {
        let error_limit = options
            .error_limit
            .map(|limit| if limit == 0 { MAX_ERROR_LIMIT } else { limit.min(MAX_ERROR_LIMIT) });
        Diagnostics { error_limit, ..Diagnostics::default() }
    }

    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        let limit = self.error_limit.unwrap_or(USUAL_ERROR_LIMIT);
        if self.errors == limit {
            self.fatal(Loc::NONE, format!("stopping after {limit} errors"));
        }
        self.push(None, loc, message.into());
    }

    /// An error that ends the compile: the preprocessor gives no more tokens, and later messages are dropped.
    pub fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.push(None, loc, message.into());
        self.stopped = true;
    }

    /// A warning that `-Wno-NAME` turns off. Those in system headers are not shown.
    pub fn warning(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.push(Some(name), loc, message.into());
    }

    /// A warning that `-pedantic-errors` makes an error.
    pub fn violation(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        self.warning(loc, name, message);
        if let Some(last) = self.list.last_mut().filter(|_| !self.stopped) {
            last.is_violation = true;
        }
    }

    /// Adds a second place to the last error or warning.
    pub fn note(&mut self, loc: Loc, message: impl Into<String>) {
        if let Some(last) = self.list.last_mut().filter(|_| !self.stopped) {
            last.notes.push((loc, message.into()));
        }
    }

    fn push(&mut self, warning: Option<&'static str>, loc: Loc, message: String) {
        if !self.stopped {
            self.errors += usize::from(warning.is_none());
            let by_pragma = warning.and_then(|name| self.by_pragma.current.get(name).copied());
            self.list.push(Diagnostic {
                warning,
                by_pragma,
                is_violation: false,
                loc,
                message,
                notes: Vec::new(),
            });
        }
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn stopped(&self) -> bool {
        self.stopped
    }

    pub fn report(&self, sources: &Sources, names: &Names, options: &DiagnosticOptions) -> Report {
        let renderer = if options.color { Renderer::styled() } else { Renderer::plain() };
        let mut report = Report::default();
        let mut warnings = 0;
        for diagnostic in &self.list {
            let in_system_header = || sources.position(diagnostic.loc).is_some_and(|at| at.system);
            let treatment = diagnostic.warning.map_or(Treatment::Error, |name| {
                options.treatment(name, diagnostic.by_pragma, diagnostic.is_violation)
            });
            if treatment == Treatment::Ignore || diagnostic.warning.is_some() && in_system_header() {
                continue;
            }
            report.failed |= treatment == Treatment::Error;
            warnings += usize::from(diagnostic.warning.is_some());
            let is_shown = diagnostic.warning.is_none() || warnings <= MAX_SHOWN_WARNINGS;
            if is_shown && (options.in_gnu_form || !ir::IS_WHOLE) {
                report.text += &diagnostic.lines(
                    if treatment == Treatment::Error { "error" } else { "warning" },
                    sources,
                    names,
                );
            } else if is_shown {
                let level = if treatment == Treatment::Error { Level::ERROR } else { Level::WARNING };
                let groups = diagnostic.groups(level, sources, names);
                let _ = writeln!(report.text, "{}", renderer.render(&groups));
            }
        }
        if warnings > MAX_SHOWN_WARNINGS {
            let _ = writeln!(report.text, "{} more warnings are not shown", warnings - MAX_SHOWN_WARNINGS);
        }
        report
    }
}

impl Diagnostic {
    fn title(&self) -> String {
        match self.warning {
            Some(name) => format!("{} [-W{name}]", self.message),
            None => self.message.clone(),
        }
    }

    /// The `#include` lines that led here, the innermost first.
    fn includes<'a>(&self, sources: &'a Sources) -> impl Iterator<Item = String> + use<'a> {
        let includer = |loc: &Loc| sources.position(*loc).map(|at| at.included_at);
        let includes =
            std::iter::successors(includer(&self.loc), includer).filter_map(|loc| sources.position(loc));
        includes
            .take(MAX_SHOWN_INCLUDES)
            .map(|at| format!("included from {}:{}", printable(at.path), at.line))
    }

    /// The macros that led here, and then its own notes.
    fn all_notes(&self, sources: &Sources, names: &Names) -> Vec<(Loc, String)> {
        let outer = |(_, inner): &(Loc, &Expansion)| sources.expansion(inner.used_at);
        let expansions = std::iter::successors(sources.expansion(self.loc), outer).take(MAX_SHOWN_EXPANSIONS);
        let mut notes = Vec::from_iter(expansions.map(|(spelled_at, expansion)| {
            (spelled_at, format!("in the expansion of macro '{}'", names.text(expansion.name)))
        }));
        notes.reverse();
        notes.extend_from_slice(&self.notes);
        notes
    }

    fn groups<'a>(&self, level: Level<'a>, sources: &'a Sources, names: &Names) -> Vec<Group<'a>> {
        let first = located(level, self.title(), sources.position(self.loc));
        let first = first.elements(self.includes(sources).map(|text| Level::NOTE.message(text)));
        let notes = self.all_notes(sources, names).into_iter();
        [first]
            .into_iter()
            .chain(notes.map(|(loc, note)| located(Level::NOTE, note, sources.position(loc))))
            .collect()
    }

    fn lines(&self, level: &str, sources: &Sources, names: &Names) -> String {
        let line = |loc, level: &str, text: &str| {
            let place = sources.position(loc).map(|at| {
                let column = if at.offset_in_line > MAX_SHOWN_LINE_BYTES {
                    at.offset_in_line + 1
                } else {
                    at.column()
                };
                format!("{}:{}:{column}: ", at.path, at.line)
            });
            printable(&format!("{}{level}: {text}", place.unwrap_or_default())) + "\n"
        };
        let mut text: String = self.includes(sources).map(|text| format!("In file {text}:\n")).collect();
        text += &line(self.loc, level, &self.title());
        text.extend(self.all_notes(sources, names).iter().map(|(loc, note)| line(*loc, "note", note)));
        text
    }
}

/// Replaces the characters that move the cursor, start an escape sequence, or reorder the text around them.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| c.is_control() || reorders(c), "\u{fffd}")
}

/// The renderer makes ASCII's control characters visible, but not these, which some terminals obey too.
fn without_high_controls(text: &str) -> String {
    text.replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}")
}

/// A title, and under it the source line with the word or character at the position marked.
fn located<'a>(level: Level<'a>, title: String, position: Option<Position<'a>>) -> Group<'a> {
    let group = Group::with_title(level.primary_title(without_high_controls(&title)));
    let Some(at) = position else { return group };
    if at.line_text.len() > MAX_SHOWN_LINE_BYTES {
        return group
            .element(Origin::path(printable(at.path)).line(at.line as usize).char_column(at.column()));
    }
    let (before, after) = at.line_text.split_at(at.offset_in_line.min(at.line_text.len()));
    let shown = |bytes| without_high_controls(&String::from_utf8_lossy(bytes));
    let (before, after) = (shown(before), shown(after));
    let word = after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len());
    let width = word.max(after.chars().next().map_or(0, char::len_utf8));
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + width);
    let line = Snippet::source(format!("{before}{after}")).line_start(at.line as usize);
    group.element(line.path(printable(at.path)).annotation(mark))
}
