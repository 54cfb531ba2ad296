//! Errors and warnings: collected with a location while compiling, and drawn once at the end with the source
//! line, a caret, and the trail of macros and includes that led there.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;

use crate::source::{Expansion, Loc, Position, Sources};
use crate::token::Names;

/// After this many errors the compiler gives up on a file.
const MAX_ERRORS: usize = 20;
const MAX_SHOWN_WARNINGS: usize = 200;
const MAX_SHOWN_EXPANSIONS: usize = 6;
const MAX_SHOWN_INCLUDES: usize = 10;
/// Drawing takes time in proportion to the line, and a generated file may be all one line.
const MAX_SHOWN_LINE_BYTES: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct DiagnosticOptions {
    pub color: bool,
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
    pub fn error(&mut self, loc: Loc, message: impl Into<String>) {
        if self.errors == MAX_ERRORS {
            self.fatal(Loc::NONE, format!("stopping after {MAX_ERRORS} errors"));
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
            if diagnostic.warning.is_none() || warnings <= MAX_SHOWN_WARNINGS {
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
    fn groups<'a>(&self, level: Level<'a>, sources: &'a Sources, names: &Names) -> Vec<Group<'a>> {
        let title = match self.warning {
            Some(name) => format!("{} [-W{name}]", self.message),
            None => self.message.clone(),
        };
        let mut first = located(level, title, sources.position(self.loc));
        let includer = |loc: &Loc| sources.position(*loc).map(|at| at.included_at);
        let includes =
            std::iter::successors(includer(&self.loc), includer).filter_map(|loc| sources.position(loc));
        for at in includes.take(MAX_SHOWN_INCLUDES) {
            first = first.element(Level::NOTE.message(format!(
                "included from {}:{}",
                printable(at.path),
                at.line
            )));
        }

        let mut groups = vec![first];
        let outer = |(_, inner): &(Loc, &Expansion)| sources.expansion(inner.used_at);
        let expansions: Vec<_> = std::iter::successors(sources.expansion(self.loc), outer).collect();
        for (spelled_at, expansion) in expansions.iter().take(MAX_SHOWN_EXPANSIONS).rev() {
            let title = format!("in the expansion of macro '{}'", names.text(expansion.name));
            groups.push(located(Level::NOTE, title, sources.position(*spelled_at)));
        }
        for (loc, note) in &self.notes {
            groups.push(located(Level::NOTE, note.clone(), sources.position(*loc)));
        }
        groups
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
