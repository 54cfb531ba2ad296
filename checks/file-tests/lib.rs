//! File tests: an input whose own comments say what some output must and must not contain.
//!
//! A directive is a line `; NAME: TEXT`, with one semicolon as in the IR or two as in WebAssembly's text.

use std::fs;
use std::path::Path;

/// The name and the text of each directive. A name is one word in lower case.
pub fn all_directives(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let comments = file.lines().filter_map(|line| line.trim_start().strip_prefix(';'));
    let pairs =
        comments.filter_map(|comment| comment.trim_start_matches(';').strip_prefix(' ')?.split_once(": "));
    pairs.filter(|(name, _)| !name.contains(|letter: char| letter == ' ' || letter.is_uppercase()))
}

/// The texts of the directives of one name.
pub fn directives<'a>(file: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    all_directives(file).filter(move |(own, _)| *own == name).map(|(_, text)| text)
}

/// The texts of `NAME` must be in `output` in their order, and those of `NAME-not` nowhere in it.
pub fn check(file: &str, name: &str, output: &str) -> Result<(), String> {
    let mut rest = output;
    for wanted in directives(file, name) {
        rest =
            rest.split_once(wanted).ok_or_else(|| format!("{name}: `{wanted}` is missing from\n{output}"))?.1;
    }
    match directives(file, &format!("{name}-not")).find(|unwanted| output.contains(unwanted)) {
        Some(unwanted) => Err(format!("{name}: `{unwanted}` is in\n{output}")),
        None => Ok(()),
    }
}

/// Tests the text of each file with that extension in `folders`, and then panics with every failure.
/// A folder without such a file fails too.
pub fn run(
    folders: impl IntoIterator<Item = impl AsRef<Path>>,
    extension: &str,
    test: impl Fn(&str) -> Result<(), String>,
) {
    let mut failures = Vec::new();
    for folder in folders {
        let entries = folder.as_ref().read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        let mut paths: Vec<_> = entries.filter(|path| path.extension() == Some(extension.as_ref())).collect();
        paths.sort();
        if paths.is_empty() {
            failures.push(format!("{} has no tests", folder.as_ref().display()));
        }
        for path in paths {
            let problem = test(&fs::read_to_string(&path).unwrap()).err();
            failures.extend(problem.map(|problem| format!("{}: {problem}", path.display())));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[cfg(test)]
mod tests {
    use super::{check, run};

    const FILE: &str =
        "; Prose: is no directive.\n; out: one\n  ;; out: two\n; out-not: three\n; other: four\n";

    #[test]
    fn each_kind_of_check_can_fail() {
        let problem = |output| check(FILE, "out", output).err().unwrap_or_default();
        assert_eq!(problem("one two"), "");
        assert_eq!(problem("two"), "out: `one` is missing from\ntwo");
        assert_eq!(problem("two one"), "out: `two` is missing from\ntwo one");
        assert_eq!(problem("three one two"), "out: `three` is in\nthree one two");
    }

    #[test]
    #[should_panic(expected = "lib.rs: wrong")]
    fn a_failure_names_its_file() {
        run([env!("CARGO_MANIFEST_DIR")], "rs", |_| Err("wrong".into()));
    }

    #[test]
    #[should_panic(expected = "absent has no tests")]
    fn a_folder_must_have_tests() {
        run(["absent"], "ir", |_| Ok(()));
    }
}
