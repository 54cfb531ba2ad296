//! What the caller tells the preprocessor: the dialect, the search path, and how to read a file.

use std::io;

use ir::Target;

use crate::diagnostic::DiagnosticOptions;
use crate::source::Text;
use crate::token::Reserved;

/// Where included files come from. The front end does no I/O of its own.
pub trait Files {
    /// Unless the file is forbidden or too large, an error makes the search go on to the next folder.
    fn read(&self, path: &str) -> io::Result<Text>;

    /// Whether it is known to exist. If a folder of the search path is, one below it that is not is taken to be missing.
    fn has_folder(&self, _path: &str) -> bool {
        false
    }

    /// Whether two paths lead to one file, as links do.
    fn are_one_file(&self, _first: &str, _second: &str) -> bool {
        false
    }

    /// What to tell someone whose `<header>` was not found.
    fn advice_on_missing_header(&self) -> Option<&'static str> {
        None
    }
}

/// The parser's answers to `__has_builtin` and `__has_attribute`.
#[derive(Clone, Copy)]
pub struct Features {
    pub has_builtin: fn(&str) -> bool,
    /// Gets the name without its surrounding underscores.
    pub has_attribute: fn(&str) -> bool,
}

/// `-std=`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standard {
    /// 1989, 1999, 2011, 2017 or 2023.
    pub year: u16,
    pub gnu: bool,
}

impl Standard {
    pub fn parse(name: &str) -> Option<Standard> {
        let gnu = name.starts_with("gnu");
        let version = ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let year = match version {
            "89" | "90" | "1990" | "199409" => 1989,
            "99" | "9x" | "1999" => 1999,
            "11" | "1x" | "2011" => 2011,
            "17" | "18" | "2017" | "2018" => 2017,
            "23" | "2x" | "2024" => 2023,
            _ => return None,
        };
        Some(Standard { year, gnu })
    }

    pub(super) fn reserves(self, reserved: Reserved) -> bool {
        match reserved {
            Reserved::Always => true,
            Reserved::C99 => self.year >= 1999,
            Reserved::C99OrGnu => self.year >= 1999 || self.gnu,
            Reserved::C23 => self.year >= 2023,
            Reserved::C23OrGnu => self.year >= 2023 || self.gnu,
            Reserved::Gnu => self.gnu,
        }
    }

    pub(super) fn has_trigraphs(self) -> bool {
        !self.gnu && self.year < 2023
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Define {
    /// `-D`: `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    Set(String),
    /// `-U`
    Unset(String),
}

/// What preprocessed text keeps of `#define` and `#undef`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShownMacros {
    #[default]
    Nothing,
    /// `-dN`
    Names,
    /// `-dD`
    Definitions,
}

/// Replacements for the starts of paths that are written into the output.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(pub Vec<(String, String)>);

impl PrefixMap {
    /// The last replacement that fits holds.
    pub fn apply(&self, path: &str) -> String {
        let mapped =
            self.0.iter().rev().find_map(|(old, new)| Some(format!("{new}{}", path.strip_prefix(old)?)));
        mapped.unwrap_or_else(|| path.into())
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    pub standard: Standard,
    /// Unless it is given, the target decides.
    pub signed_char: Option<bool>,
    /// `-iquote`: searched only for `"file"`.
    pub quote_dirs: Vec<String>,
    /// `-I`
    pub include_dirs: Vec<String>,
    /// `-isystem`, then the bundled headers. Warnings in these are not shown.
    pub system_dirs: Vec<String>,
    pub defines: Vec<Define>,
    /// `-include`
    pub forced_includes: Vec<String>,
    /// `-imacros`
    pub macro_files: Vec<String>,
    /// `-undef`
    pub only_standard_macros: bool,
    /// `-MG`: a header that is not found is a dependency, and no error.
    pub lists_missing_headers: bool,
    pub shown_macros: ShownMacros,
    /// `-dI`
    pub shows_includes: bool,
    /// `-C`
    pub shows_comments: bool,
    /// The input has been preprocessed already, so nothing is predefined.
    pub preprocessed: bool,
    /// The input is assembly, in which much is allowed that C refuses, and `$` starts no name.
    pub assembly: bool,
    /// Seconds since 1970, for `__DATE__` and `__TIME__`.
    pub timestamp: u64,
    /// `-fmacro-prefix-map`
    pub macro_prefixes: PrefixMap,
    pub diagnostics: DiagnosticOptions,
}

impl Options {
    pub fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.target.char_is_signed())
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            target: Target::default(),
            standard: Standard { year: 2017, gnu: true },
            signed_char: None,
            quote_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_dirs: Vec::new(),
            defines: Vec::new(),
            forced_includes: Vec::new(),
            macro_files: Vec::new(),
            only_standard_macros: false,
            lists_missing_headers: false,
            shown_macros: ShownMacros::Nothing,
            shows_includes: false,
            shows_comments: false,
            preprocessed: false,
            assembly: false,
            timestamp: 0,
            macro_prefixes: PrefixMap::default(),
            diagnostics: DiagnosticOptions::default(),
        }
    }
}
