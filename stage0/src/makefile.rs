//! The rule of `-MD` and its kin, which tells make what an output was made from.

use std::collections::HashSet;

use c_front::preprocess::Dependency;

use crate::options::{Command, Emit, Input, Language, Options, stem, without_extension};

pub struct Rule {
    pub path: String,
    pub text: String,
}

/// The rule for one of a command's compiles, if it is wanted and there is a source.
pub fn rule(command: &Command, job: &Options, read: &[Dependency]) -> Result<Option<Rule>, String> {
    let makefile = &command.makefile;
    let is_source =
        |input: &&Input| !matches!(input.named_language(), Some(Language::Linkable | Language::Library));
    let mut sources: Vec<_> = job.inputs.iter().filter(is_source).map(|input| input.path.as_str()).collect();
    let Some(first) = sources.first().filter(|_| makefile.wanted) else { return Ok(None) };
    let object = format!("{}.o", stem(first));
    let output = command.output.as_deref().filter(|&path| path != "-");
    let path = match &makefile.path {
        Some(path) => path.clone(),
        None if makefile.only => output.unwrap_or("-").to_string(),
        None => format!("{}.d", without_extension(output.unwrap_or(&object))),
    };
    let built = output.filter(|_| !matches!(job.emit, Emit::Preprocessed { .. })).unwrap_or(&object);
    let targets = if makefile.targets.is_empty() { escape(built)? } else { makefile.targets.join(" ") };
    let mut seen = HashSet::new();
    let listed = read.iter().filter(|file| makefile.system_headers || !file.system);
    let headers: Vec<_> = listed.map(|file| file.path.as_str()).filter(|&path| seen.insert(path)).collect();
    sources.retain(|&path| path != "-");
    Ok(Some(Rule { path, text: text(&targets, &sources, &headers, makefile.phony_targets)? }))
}

/// `targets: sources headers`, and with `phony` a rule for each header that lets it be deleted.
fn text(targets: &str, sources: &[&str], headers: &[&str], phony: bool) -> Result<String, String> {
    let prerequisites = sources.iter().chain(headers).map(|path| escape(path));
    let prerequisites = prerequisites.collect::<Result<Vec<_>, _>>()?;
    let mut text = format!("{targets}: {}\n", prerequisites.join(" \\\n "));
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
