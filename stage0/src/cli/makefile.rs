//! The rule of `-MD` and its kin, which tells make what an output was made from.

use std::collections::HashSet;

use c_front::preprocess::Dependency;

use crate::options::{Command, Emit, Input, Language, stem, without_extension};

/// Where gcc breaks its lines too.
const MAX_LINE: usize = 72;

pub struct Rule {
    pub path: String,
    /// The user gave the path.
    pub is_named: bool,
    pub text: String,
}

impl Rule {
    /// Whether `text` starts with a rule that shares a target, or its source's stem, with this one.
    pub fn succeeds(&self, text: &str) -> bool {
        let (Some(old), Some(new)) = (outline(text), outline(&self.text)) else { return false };
        old.targets.iter().any(|target| new.targets.contains(target)) || old.source == new.source
    }
}

struct Outline<'a> {
    targets: Vec<&'a str>,
    /// The stem of the first prerequisite.
    source: Option<&'a str>,
}

/// Of the first rule. A semicolon would make it a command, or a statement of D.
fn outline(text: &str) -> Option<Outline<'_>> {
    let mut lines = text.lines().skip_while(|line| line.trim().is_empty() || line.starts_with('#'));
    let (mut words, mut goes_on) = (Vec::new(), true);
    while let Some(line) = lines.next().filter(|_| goes_on) {
        goes_on = line.ends_with('\\');
        words.extend(line.trim_end_matches('\\').split_whitespace());
    }
    let last = words.iter().position(|word| word.ends_with(':'))?;
    let source = words.get(last + 1).map(|path| stem(path));
    let targets =
        words[..=last].iter().map(|word| word.trim_end_matches(':')).filter(|word| !word.is_empty());
    words.iter().all(|word| !word.contains(';')).then(|| Outline { targets: targets.collect(), source })
}

/// The rule for one of a command's compiles, if it is wanted and there is a source.
pub fn rule(command: &Command, inputs: &[Input], read: &[Dependency]) -> Result<Option<Rule>, String> {
    let makefile = &command.makefile;
    let is_source =
        |input: &&Input| !matches!(input.named_language(), Some(Language::Linkable | Language::Library));
    let mut sources: Vec<_> = inputs.iter().filter(is_source).map(|input| input.path.as_str()).collect();
    let Some(first) = sources.first().filter(|_| makefile.wanted) else { return Ok(None) };
    let object = format!("{}.o", stem(first));
    let output = command.output.as_deref().filter(|&path| path != "-");
    let path = match &makefile.path {
        Some(path) => path.clone(),
        None if makefile.only => output.unwrap_or("-").to_string(),
        None => format!("{}.d", without_extension(output.unwrap_or(&object))),
    };
    let built =
        output.filter(|_| !matches!(command.options.emit, Emit::Preprocessed { .. })).unwrap_or(&object);
    let targets = if makefile.targets.is_empty() { escape(built)? } else { makefile.targets.join(" ") };
    let mut seen = HashSet::new();
    let listed = read.iter().filter(|file| makefile.system_headers || !file.system);
    let headers: Vec<_> = listed.map(|file| file.path.as_str()).filter(|&path| seen.insert(path)).collect();
    sources.retain(|&path| path != "-");
    let is_named = makefile.path.is_some() || makefile.only;
    Ok(Some(Rule { path, is_named, text: text(&targets, &sources, &headers, makefile.phony_targets)? }))
}

/// `targets: sources headers`, and with `phony` a rule for each header that lets it be deleted.
fn text(targets: &str, sources: &[&str], headers: &[&str], phony: bool) -> Result<String, String> {
    let prerequisites = sources.iter().chain(headers).map(|path| escape(path));
    let prerequisites = prerequisites.collect::<Result<Vec<_>, _>>()?;
    let (mut text, mut width) = (format!("{targets}:"), targets.len());
    for (number, path) in prerequisites.iter().enumerate() {
        width += 1 + path.len();
        if width > MAX_LINE && number > 0 {
            (text, width) = (text + " \\\n", path.len());
        }
        text.extend([" ", path]);
    }
    text.push('\n');
    if phony {
        // With an equals sign the line would set a variable.
        let headers = prerequisites[sources.len()..].iter().filter(|header| !header.contains('='));
        text.extend(headers.map(|header| format!("{header}:\n")));
    }
    Ok(text)
}

/// A path as make and ninja both read it. They share no way to write one that would end the line or start a
/// command, so that is refused.
pub fn escape(path: &str) -> Result<String, String> {
    if path.contains(char::is_control) || path.contains(';') || path.contains("!=") || path.ends_with('\\') {
        return Err(format!("a makefile rule cannot name the file {path:?}"));
    }
    let (mut escaped, mut backslashes) = (String::new(), 0);
    for c in path.chars() {
        match c {
            '$' => escaped.push('$'),
            // Only before these do backslashes need doubling.
            ' ' | '#' | ':' => escaped.extend(std::iter::repeat_n('\\', backslashes + 1)),
            _ => {}
        }
        escaped.push(c);
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    Ok(escaped)
}
