//! The two kinds of scripts that GNU ld reads: those that stand for a list of libraries, as glibc's `libc.so`
//! does, or define symbols; and version scripts, which say what a shared library exports.

use std::cmp::Reverse;

use link::{Error, quoted};

use crate::Definition;

/// ELF numbers versions in 15 bits, and those that a file needs take numbers too.
const MAX_VERSIONS: usize = 10_000;

/// What a script may say of the output without changing it. The big-endian format is only an alternative.
const FORMATS: [&str; 5] =
    ["elf64-x86-64", "elf64-littleaarch64", "elf64-bigaarch64", "i386:x86-64", "aarch64"];

/// A file or `-lNAME` that a linker script names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptInput<'a> {
    pub name: &'a str,
    pub as_needed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Script<'a> {
    pub inputs: Vec<ScriptInput<'a>>,
    pub definitions: Vec<Definition>,
}

/// Reads a script that only names inputs and defines symbols.
pub fn read_script<'a>(file: &str, text: &'a str) -> Result<Script<'a>, Error> {
    let mut words = Words { file, text, rest: text, punctuation: "(),;=", was_quoted: false };
    let (mut inputs, mut definitions) = (Vec::new(), Vec::new());
    while let Some(command) = words.next() {
        let names_inputs = match command {
            "GROUP" | "INPUT" => true,
            "OUTPUT_FORMAT" | "OUTPUT_ARCH" | "TARGET" => false,
            ";" => continue,
            _ if words.eat("=") => {
                let (value, rest) =
                    words.rest.split_once(';').ok_or_else(|| words.error("the script ends too early"))?;
                definitions
                    .push(Definition::parse(command, value).ok_or_else(|| words.error(Definition::FORMS))?);
                words.rest = rest;
                continue;
            }
            _ => return Err(words.unexpected("GROUP or INPUT, since no other script is supported", command)),
        };
        words.expect("(")?;
        let mut as_needed = false;
        loop {
            match words.require()? {
                ")" if as_needed => as_needed = false,
                ")" => break,
                "," => {}
                "AS_NEEDED" => {
                    words.expect("(")?;
                    as_needed = true;
                }
                name if names_inputs => inputs.push(ScriptInput { name, as_needed }),
                format if FORMATS.contains(&format) => {}
                format => {
                    return Err(words.unexpected("a format of 64-bit ELF for x86-64 or AArch64", format));
                }
            }
        }
    }
    Ok(Script { inputs, definitions })
}

#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub name: String,
    pub parents: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Local,
    /// With the index of its version, if that has a name.
    Global(Option<usize>),
}

#[derive(Clone, Debug, Default)]
pub struct VersionScript {
    pub(crate) versions: Vec<Version>,
    names: rustc_hash::FxHashMap<Vec<u8>, Scope>,
    /// In the order in which they are tried.
    patterns: Vec<(String, Scope)>,
    /// Whether it has a version without a name, which must be the only one.
    is_anonymous: bool,
    /// The names of the dynamic lists, as the global ones of a script.
    listed: Option<Box<VersionScript>>,
}

impl VersionScript {
    /// Adds a dynamic list: names that an executable exports, and that other files may replace in a library.
    pub fn read_list(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let mut words = Words { file, text, rest: text, punctuation: "{};:", was_quoted: false };
        loop {
            words.expect("{")?;
            self.listed.get_or_insert_default().read_names(&mut words, Scope::Global(None))?;
            words.expect(";")?;
            if { words }.next().is_none() {
                return Ok(());
            }
        }
    }

    /// Adds one pattern to the dynamic list.
    pub fn list(&mut self, pattern: &str) {
        self.listed.get_or_insert_default().add(pattern, Scope::Global(None));
    }

    pub(crate) fn lists(&self, name: &[u8]) -> bool {
        self.listed.as_ref().is_some_and(|listed| listed.find(name) == Some(Scope::Global(None)))
    }

    pub(crate) fn index_of(&self, version: &[u8]) -> Option<usize> {
        self.versions.iter().position(|known| known.name.as_bytes() == version)
    }

    /// Adds the versions of one file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let mut words = Words { file, text, rest: text, punctuation: "{};:", was_quoted: false };
        while let Some(name) = words.next() {
            if self.versions.len() == MAX_VERSIONS {
                return Err(words.error(&format!("more than the limit of {MAX_VERSIONS} versions")));
            }
            let version = (name != "{").then_some(self.versions.len());
            if self.is_anonymous || version.is_none() && !self.versions.is_empty() {
                return Err(words.error("a version without a name must be the only one"));
            } else if self.versions.iter().any(|known| known.name == name) {
                return Err(words.error(&format!("the version {} is defined twice", quoted(name.as_bytes()))));
            }
            self.is_anonymous = version.is_none();
            if version.is_some() {
                words.expect("{")?;
            }
            self.read_names(&mut words, Scope::Global(version))?;
            let mut parents = Vec::new();
            loop {
                match words.require()? {
                    ";" => break,
                    parent if self.versions.iter().any(|known| known.name == parent) => parents
                        .extend((!parents.iter().any(|known| known == parent)).then(|| parent.to_string())),
                    word => return Err(words.unexpected("an earlier version or `;`", word)),
                }
            }
            self.versions.extend(version.map(|_| Version { name: name.into(), parents }));
        }
        // As in GNU ld: a lone star comes last, global before local, and a later version before an earlier.
        self.patterns.sort_by_key(|(pattern, scope)| (pattern == "*", Reverse(*scope)));
        Ok(())
    }

    fn read_names(&mut self, words: &mut Words<'_, '_>, global: Scope) -> Result<(), Error> {
        let (mut scope, mut is_in_extern) = (global, false);
        loop {
            let word = words.require()?;
            match word {
                _ if words.was_quoted => _ = self.names.entry(word.into()).or_insert(scope),
                "}" if is_in_extern => is_in_extern = false,
                "}" => return Ok(()),
                ";" => {}
                "global" if words.eat(":") => scope = global,
                "local" if words.eat(":") => scope = Scope::Local,
                "extern" if !is_in_extern => {
                    match words.require()? {
                        "C" | "c" => words.expect("{")?,
                        language => {
                            return Err(
                                words.unexpected("\"C\", since no other language is supported", language)
                            );
                        }
                    }
                    is_in_extern = true;
                }
                "extern" | "{" | ":" => return Err(words.unexpected("the name of a symbol", word)),
                _ if word.contains('\\') => return Err(words.unexpected("a name without `\\`", word)),
                _ => self.add(word, scope),
            }
        }
    }

    fn add(&mut self, pattern: &str, scope: Scope) {
        if pattern.contains(['*', '?', '[']) {
            self.patterns.push((pattern.into(), scope));
        } else {
            self.names.entry(pattern.into()).or_insert(scope);
        }
    }

    pub(crate) fn scope(&self, name: &[u8]) -> Scope {
        self.find(name).unwrap_or(Scope::Global(None))
    }

    fn find(&self, name: &[u8]) -> Option<Scope> {
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| matches(pattern.as_bytes(), name));
        let scope = self.names.get(name).or_else(|| by_pattern().map(|(_, scope)| scope));
        scope.copied()
    }
}

/// Matches as a shell does. On a mismatch only the last star takes more, so the time is at most quadratic.
pub(crate) fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut last_star = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            (pattern, last_star) = (rest, Some((rest, name)));
        } else if name.is_empty() {
            return pattern.is_empty();
        } else if let Some(rest) = after_match(pattern, name[0]) {
            (pattern, name) = (rest, &name[1..]);
        } else if let Some((rest, [_, later @ ..])) = last_star {
            (pattern, name, last_star) = (rest, later, Some((rest, later)));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first element matches `byte`.
fn after_match(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (&first, rest) = pattern.split_first()?;
    if first != b'[' {
        return (first == b'?' || first == byte).then_some(rest);
    }
    let end = rest.iter().position(|&byte| byte == b']')?;
    let (set, wanted) = match &rest[..end] {
        [b'!' | b'^', set @ ..] => (set, false),
        set => (set, true),
    };
    let in_range = |range: &[u8]| range[1] == b'-' && (range[0]..=range[2]).contains(&byte);
    ((set.contains(&byte) || set.windows(3).any(in_range)) == wanted).then_some(&rest[end + 1..])
}

/// The words of a script, without its comments and quotes.
#[derive(Clone, Copy)]
struct Words<'f, 'a> {
    file: &'f str,
    text: &'a str,
    rest: &'a str,
    punctuation: &'static str,
    /// Of the last word.
    was_quoted: bool,
}

impl<'a> Words<'_, 'a> {
    fn next(&mut self) -> Option<&'a str> {
        let until = |text: &'a str, end| text.split_once(end).unwrap_or((text, ""));
        loop {
            let text = self.rest.trim_start();
            self.was_quoted = text.starts_with('"');
            let length = match text.chars().next()? {
                '#' => {
                    self.rest = until(text, "\n").1;
                    continue;
                }
                '/' if text.starts_with("/*") => {
                    self.rest = until(&text[2..], "*/").1;
                    continue;
                }
                '"' => {
                    let (word, rest) = until(&text[1..], "\"");
                    self.rest = rest;
                    return Some(word);
                }
                first if self.punctuation.contains(first) => 1,
                _ => text
                    .find(|c: char| c.is_whitespace() || self.punctuation.contains(c))
                    .unwrap_or(text.len()),
            };
            self.rest = &text[length..];
            return Some(&text[..length]);
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.next() == Some(word);
        if found {
            *self = ahead;
        }
        found
    }

    fn require(&mut self) -> Result<&'a str, Error> {
        self.next().ok_or_else(|| self.error("the script ends too early"))
    }

    fn expect(&mut self, expected: &str) -> Result<(), Error> {
        let word = self.require()?;
        if word == expected { Ok(()) } else { Err(self.unexpected(&format!("`{expected}`"), word)) }
    }

    fn unexpected(&self, expected: &str, word: &str) -> Error {
        self.error(&format!("found {}, but expected {expected}", quoted(word.as_bytes())))
    }

    fn error(&self, problem: &str) -> Error {
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        Error::new(format!("{}:{line}: {problem}", self.file))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn patterns_match_as_in_a_shell() {
        let cases = [
            ("*", "", true),
            ("a*b*c", "abbxbcc", true),
            ("a*b", "abc", false),
            ("?x", "x", false),
            ("[a-c]_*", "b_1", true),
            ("[!a-c]*", "b", false),
            ("[ab", "a", false),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(super::matches(pattern.as_bytes(), name.as_bytes()), expected, "{pattern} {name}");
        }
    }
}
