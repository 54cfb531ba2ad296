//! The names of the warnings, their groups, and what `-W` options and `-pedantic` make of them.

use crate::diagnostic::{DiagnosticOptions, Treatment};

/// On unless turned off.
const DEFAULT: &str = "\
    attributes cpp deprecated-declarations div-by-zero implicit-function-declaration \
    implicit-int macro-redefined overflow pragmas return-type shift-count-overflow switch tentative-array \
    undefined-internal unused-result varargs discarded-qualifiers distinct-pointer-types excess-initializers \
    incompatible-pointer-types int-conversion missing-declarations unknown-warning-option";
const ALL: &str = "\
    format parentheses pointer-sign return-type unused-function unused-label unused-value unused-variable \
    implicit-function-declaration implicit-int";
/// On only if named.
const NAMED: &str = "\
    alloca date-time declaration-after-statement format-nonliteral format-security int-to-pointer-cast \
    long-long missing-prototypes old-style-definition pedantic pointer-arith pointer-to-int-cast \
    strict-prototypes undef variadic-macros vla";
/// These always tell of what ISO C forbids.
const VIOLATIONS: &str = "\
    discarded-qualifiers distinct-pointer-types excess-initializers implicit-function-declaration \
    implicit-int incompatible-pointer-types int-conversion macro-redefined missing-declarations pointer-sign \
    undefined-internal";
/// Tells of a `-Werror=NAME` that nothing here can set off.
pub(crate) const UNKNOWN: &str = "unknown-warning-option";

fn words(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(' ')
}

/// The warnings that a name stands for: none if it is not known.
pub(crate) fn members(name: &str) -> Vec<&'static str> {
    let group = match name {
        "all" | "extra" => ALL,
        "format=1" => "format",
        "format=2" => "format format-nonliteral format-security",
        "implicit" => "implicit-function-declaration implicit-int",
        "unused" => "unused-function unused-label unused-value unused-variable",
        _ => {
            return [DEFAULT, ALL, NAMED]
                .into_iter()
                .flat_map(words)
                .find(|&known| known == name)
                .into_iter()
                .collect();
        }
    };
    words(group).collect()
}

impl DiagnosticOptions {
    /// Obeys `-WFLAG`.
    pub fn apply(&mut self, flag: &str) {
        let prefixes =
            [("error=", Treatment::Error), ("no-error=", Treatment::Warn), ("no-", Treatment::Ignore)];
        let prefixed =
            prefixes.iter().find_map(|&(prefix, treatment)| Some((flag.strip_prefix(prefix)?, treatment)));
        match (flag, prefixed) {
            ("error" | "no-error", _) => self.warnings_are_errors = flag == "error",
            ("error-implicit-function-declaration", _) => self.apply("error=implicit-function-declaration"),
            (_, Some((name, treatment))) => self.treat(name, treatment),
            (_, None) => self.enable(flag),
        }
    }

    /// Obeys `-pedantic`, or with `as_errors` `-pedantic-errors`.
    pub fn be_pedantic(&mut self, as_errors: bool) {
        self.enabled.extend(["pedantic", "pointer-sign"]);
        self.violations_are_errors |= as_errors;
    }

    fn enable(&mut self, name: &str) {
        // As in gcc, a group does not undo what was said of one of its members.
        self.overrides.retain(|&(other, treatment)| other != name || treatment != Treatment::Ignore);
        // This one only lets `-pedantic` speak.
        self.enabled.extend(members(name).into_iter().filter(|&member| member != "variadic-macros"));
    }

    fn treat(&mut self, name: &str, treatment: Treatment) {
        let members = members(name);
        self.unknown.retain(|other| other != name);
        if treatment == Treatment::Error {
            self.enabled.extend(&members);
            self.unknown.extend(members.is_empty().then(|| name.to_string()));
        }
        // `-Wno-extra` says nothing of the warnings of `-Wall`, which `-Wextra` only borrows.
        if name != "extra" && (name != "all" || treatment != Treatment::Ignore) {
            self.overrides.extend(members.into_iter().map(|member| (member, treatment)));
        }
    }

    pub(crate) fn treatment(
        &self,
        warning: &str,
        by_pragma: Option<Treatment>,
        is_violation: bool,
    ) -> Treatment {
        let by_option = || self.overrides.iter().rfind(|&&(name, _)| name == warning).map(|&(_, it)| it);
        match by_pragma.or_else(by_option) {
            _ if self.no_warnings => Treatment::Ignore,
            Some(treatment) => treatment,
            None if self.warnings_are_errors && warning != UNKNOWN => Treatment::Error,
            None if self.violations_are_errors
                && (is_violation || words(VIOLATIONS).any(|it| it == warning)) =>
            {
                Treatment::Error
            }
            None => Treatment::Warn,
        }
    }
}
