//! Macros whose value is computed: `__LINE__` and its kin, the `__has_*` tests, and `_Pragma`.

use super::Preprocessor;
use super::predefined::date_and_time;
use super::print::quote;
use crate::token::{Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    File,
    FileName,
    BaseFile,
    Date,
    Time,
    Timestamp,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    Has(Query),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Include,
    IncludeNext,
    Embed,
    Builtin,
    Attribute,
    StandardAttribute,
    Feature,
}

pub const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::Has(Query::Include)),
    ("__has_include_next", Builtin::Has(Query::IncludeNext)),
    ("__has_embed", Builtin::Has(Query::Embed)),
    ("__has_builtin", Builtin::Has(Query::Builtin)),
    ("__has_attribute", Builtin::Has(Query::Attribute)),
    ("__has_c_attribute", Builtin::Has(Query::StandardAttribute)),
    ("__has_feature", Builtin::Has(Query::Feature)),
    ("__has_extension", Builtin::Has(Query::Feature)),
];

const STANDARD_ATTRIBUTES: &[&str] = &["deprecated", "fallthrough", "maybe_unused", "nodiscard", "noreturn"];
const STANDARD_ATTRIBUTES_VERSION: u32 = 202311;
const FEATURES: &[&str] =
    &["c_alignas", "c_alignof", "c_atomic", "c_generic_selections", "c_static_assert", "c_thread_local"];

/// The moment of `__DATE__` and `__TIME__`, as `asctime` writes it. A file's own date never reaches the output.
fn timestamp(seconds: u64) -> String {
    const DAYS_FROM_THE_EPOCH: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
    let ((date, time), weekday) =
        (date_and_time(seconds), DAYS_FROM_THE_EPOCH[(seconds / (24 * 60 * 60) % 7) as usize]);
    let (day, year) = date.trim_matches('"').rsplit_once(' ').unwrap_or_default();
    format!("\"{weekday} {day} {} {year}\"", time.trim_matches('"'))
}

impl Preprocessor<'_> {
    /// Pushes the value of a built-in macro, and tells whether it was expanded.
    pub(super) fn builtin(&mut self, builtin: Builtin, name: Token) -> bool {
        let position = || self.sources.path_and_line(name.loc).unwrap_or_default();
        let path = || position().0;
        let (prefixes, moment) = (&self.options.macro_prefixes, || date_and_time(self.options.timestamp));
        let (kind, spelling) = match builtin {
            Builtin::Date => (Kind::String, moment().0),
            Builtin::Time => (Kind::String, moment().1),
            Builtin::Timestamp => (Kind::String, timestamp(self.options.timestamp)),
            Builtin::File => (Kind::String, quote(&prefixes.apply(path()))),
            Builtin::FileName => (Kind::String, quote(path().rsplit('/').next().unwrap_or_default())),
            Builtin::BaseFile => (Kind::String, quote(&prefixes.apply(self.main_path()))),
            Builtin::Line => (Kind::Number, position().1.to_string()),
            Builtin::IncludeLevel => (Kind::Number, self.includes.depth().to_string()),
            Builtin::Counter => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            // In an argument it waits for the rescan, so that it takes effect in its place.
            Builtin::Pragma if self.expander.in_argument() => return false,
            Builtin::Pragma => {
                self.nested(name.loc, |this| this.pragma_operator(name));
                return true;
            }
            Builtin::Has(query) => {
                let mut answer = 0;
                self.nested(name.loc, |this| answer = this.answer(query, name).unwrap_or(0));
                (Kind::Number, answer.to_string())
            }
        };
        if matches!(builtin, Builtin::Date | Builtin::Time | Builtin::Timestamp) {
            self.lint(name.loc, "date-time", "this macro makes the output depend on the time of the build");
        }
        let token = self.make_token(kind, spelling.as_bytes(), name.loc);
        self.pending.push(token);
        self.spend_on_long_tokens(self.pending.len() - 1, name.loc);
        true
    }

    /// The tokens in the parentheses after `name`, unexpanded.
    pub(super) fn operand_of(&mut self, name: Token) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = u32::from(self.next_expanded().kind == Kind::LParen);
        while depth > 0 {
            let token = self.next_raw();
            match token.kind {
                Kind::Eof => break,
                Kind::RParen if depth == 1 => return self.spend(tokens.len(), name.loc).then_some(tokens),
                Kind::RParen => depth -= 1,
                Kind::LParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
        self.diagnostics
            .error(name.loc, format!("{} needs an operand in parentheses", self.names.describe(name)));
        None
    }

    fn answer(&mut self, query: Query, name: Token) -> Option<u32> {
        let mut tokens = self.operand_of(name)?;
        if let Query::Include | Query::IncludeNext | Query::Embed = query {
            if tokens.first().is_some_and(|token| token.kind == Kind::Ident) {
                tokens = self.expand_all(&tokens, name.loc);
            }
            let (header, parameters) = self.header_name(&tokens, name.loc)?;
            return Some(match query {
                Query::Embed => self.has_embed(&header, parameters),
                _ => self.find(&header, query == Query::IncludeNext).is_some().into(),
            });
        }
        let text = self.spell(&tokens).replace(' ', "");
        let vendor_attribute = text.strip_prefix("gnu::").or(text.strip_prefix("__gnu__::"));
        let bare = vendor_attribute.unwrap_or(&text).trim_matches('_');
        Some(match query {
            Query::Builtin => (self.features.has_builtin)(&text).into(),
            Query::Feature => FEATURES.contains(&bare).into(),
            Query::StandardAttribute if vendor_attribute.is_none() => {
                STANDARD_ATTRIBUTES_VERSION * u32::from(STANDARD_ATTRIBUTES.contains(&bare))
            }
            _ => (self.features.has_attribute)(bare).into(),
        })
    }
}
