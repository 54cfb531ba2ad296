//! The warnings that must be asked for, and among them those of `-pedantic`: what the chosen ISO C does not have.

use super::{Preprocessor, lexer};
use crate::source::Loc;
use crate::warnings;

/// The first standard that has a feature.
#[derive(Clone, Copy)]
pub enum Since {
    C99 = 1999,
    C11 = 2011,
    C23 = 2023,
    Never = 9999,
}

impl Preprocessor<'_> {
    /// False if no warning at all has been asked for, which is quick to see.
    #[inline]
    pub(crate) fn is_watchful(&self) -> bool {
        !self.options.diagnostics.enabled.is_empty() || !self.diagnostics.by_pragma.is_empty()
    }

    /// Whether a warning that is off by default has been asked for.
    pub(crate) fn wants(&self, name: &str) -> bool {
        self.options.diagnostics.enabled.contains(&name) || self.diagnostics.by_pragma.enables(name)
    }

    /// A warning that is off by default.
    pub(crate) fn lint(&mut self, loc: Loc, name: &'static str, message: impl Into<String>) {
        if self.wants(name) {
            self.diagnostics.warning(loc, name, message);
        }
    }

    /// Reports a use of `feature` under `-pedantic` if it is too new, and in any case if its own warning is wanted.
    #[inline]
    pub(crate) fn extension(&mut self, loc: Loc, since: Since, name: &'static str, feature: &str) {
        let is_too_new = self.options.standard.year < since as u16 && self.wants("pedantic");
        if (is_too_new || name != "pedantic" && self.wants(name)) && !self.is_spelled_by_system(loc) {
            self.report_extension(loc, is_too_new, name, feature);
        }
    }

    #[cold]
    fn report_extension(&mut self, loc: Loc, is_too_new: bool, name: &'static str, feature: &str) {
        if is_too_new {
            let year = self.options.standard.year % 100;
            self.diagnostics.violation(loc, name, format!("ISO C{year} does not have {feature}"));
        } else {
            self.diagnostics.warning(loc, name, format!("this is a use of {feature}"));
        }
    }

    /// Whether the token comes from a macro that is predefined or is a system header's.
    fn is_spelled_by_system(&self, loc: Loc) -> bool {
        let spelled_at = self.sources.expansion(loc).and_then(|(body, _)| self.sources.position(body));
        spelled_at.is_some_and(|at| at.system || at.path == super::include::COMMAND_LINE)
    }

    /// Looks for `//` in what was read of the file since the last look, as C89 has no such comments. The lexer is
    /// spared that.
    pub(super) fn check_line_comments(&mut self) {
        let standard = self.options.standard;
        if standard.year >= Since::C99 as u16 || self.input.is_system() {
            return;
        }
        let (mut position, end) = (self.input.checked, self.input.position.min(self.text().len()));
        while position < end {
            let (text, start) = (self.text(), position);
            let (is_comment, could_divide) =
                (text[start..].starts_with(b"//"), text[start..].starts_with(b"//*"));
            let follows_code = || {
                text[..start].iter().rev().take_while(|&&it| it != b'\n').any(|it| !it.is_ascii_whitespace())
            };
            let divides = could_divide && !standard.gnu && follows_code();
            position = match text[start] {
                _ if is_comment => lexer::line_end(text, start),
                b'/' => lexer::comment_end(text, start).unwrap_or(start + 1),
                quote @ (b'"' | b'\'') => lexer::skip_quoted(text, start + 1, quote),
                _ => start + 1,
            };
            if divides {
                let message = "'//*' starts a comment here, and in C89 divides; put a space after either '/'";
                self.diagnostics.error(self.input.loc(start), message);
            } else if is_comment && !std::mem::replace(&mut self.input.has_line_comment, true) {
                self.extension(self.input.loc(start), Since::C99, "pedantic", "'//' comments");
            }
        }
    }

    pub(super) fn report_unknown_warnings(&mut self) {
        for name in &self.options.diagnostics.unknown {
            let message = format!("'-Werror={name}' checks nothing: there is no such warning");
            self.diagnostics.warning(Loc::NONE, warnings::UNKNOWN, message);
        }
    }
}
