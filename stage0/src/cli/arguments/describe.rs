//! The option table as `--help`, as a manual page, and as completions for shells.

use std::fmt::Write;

use super::table::{Argument, Entry, GROUPS};
use crate::options::Shell;

const SUMMARY: &str = "compiles WebAssembly and C to standalone native executables";
const USAGES: [&str; 3] =
    ["[OPTIONS] INPUT...", "run [OPTIONS] INPUT [ARG...]", "cc|as|ld|ar|ranlib|nm|strip [ARG...]"];
const INPUTS: &str = "An INPUT is a .c, .i, .s, .S, .wasm, .wat, .o, .a or .so file, or - for stdin. @FILE reads arguments from FILE.";
const RUN: &str =
    "run compiles one INPUT in memory and runs it. A module is then sandboxed unless --no-sandbox is given.";
const EXIT_STATUS: &str = "0, 1 for bad input, 2 for bad usage.";

const VARIABLES: &[(&str, &str)] = &[
    ("BOOTLIFT_CACHE", "the folder of run's cache; default: bootlift in $XDG_CACHE_HOME or ~/.cache"),
    ("BOOTLIFT_CACHE_MIB", "the size of that cache; default: 1024"),
    ("BOOTLIFT_LLVM", "where LLVM's tools are, for --backend=llvm"),
    (
        "BOOTLIFT_PROFILE",
        "where a program built with --profile appends its counts; default: bootlift.profile",
    ),
    ("CPATH, C_INCLUDE_PATH", "more folders of headers, with --libc=system"),
    ("LIBRARY_PATH", "more folders of libraries, with --libc=system"),
    ("NO_COLOR", "turns colour off"),
    ("SOURCE_DATE_EPOCH", "the time that __DATE__ and __TIME__ give"),
];

fn documented(entries: &[Entry]) -> impl Iterator<Item = &Entry> {
    entries.iter().filter(|entry| !entry.help.is_empty())
}

fn usage(entry: &Entry) -> String {
    match entry.argument {
        Argument::None => entry.names.join(", "),
        Argument::Value(what) => format!("{} {what}", entry.names[0]),
        Argument::Joined(what) => format!("{}{what}", entry.names[0]),
    }
}

/// What `--help` prints.
pub fn help() -> String {
    let usages = USAGES.join("\n       bootlift ");
    let mut text = format!("bootlift {SUMMARY}.\n\nUsage: bootlift {usages}\n\n{INPUTS}\n{RUN}\n");
    for (title, entries) in GROUPS {
        let _ = writeln!(text, "\n{title}:");
        for entry in documented(entries) {
            let _ = writeln!(text, "  {:<22} {}", usage(entry), entry.help);
        }
    }
    format!("{text}\nExit status: {EXIT_STATUS}\n")
}

pub fn manual(version: &str) -> String {
    let escape = |text: &str| format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-"));
    let item = |name: &str, text: &str| format!(".TP\n\\fB{}\\fR\n{}\n", escape(name), escape(text));
    let mut page = format!(".TH BOOTLIFT 1 \"\" \"bootlift {version}\"\n.SH NAME\nbootlift \\- {SUMMARY}\n");
    page += ".SH SYNOPSIS\n";
    page += &USAGES.map(|usage| format!(".B bootlift\n{usage}\n")).join(".br\n");
    page += &format!(".SH DESCRIPTION\n{}\n.PP\n{}\n.SH OPTIONS\n", escape(INPUTS), escape(RUN));
    for (title, entries) in GROUPS {
        page += &format!(".SS {title}\n");
        page.extend(documented(entries).map(|entry| item(&usage(entry), entry.help)));
    }
    page += ".SH ENVIRONMENT\n";
    page.extend(VARIABLES.iter().map(|(name, text)| item(name, text)));
    format!("{page}.SH EXIT STATUS\n{EXIT_STATUS}\n")
}

/// Each word that starts with a dash and that a user may want to type, with its meaning.
fn words() -> Vec<(String, &'static str)> {
    let mut words = Vec::new();
    for entry in GROUPS.iter().flat_map(|(_, entries)| documented(entries)) {
        for name in entry.names {
            let glue = if matches!(entry.argument, Argument::Joined(_)) { "" } else { "=" };
            let has_choices = !entry.choices.is_empty() && (glue.is_empty() || name.starts_with("--"));
            if has_choices {
                words
                    .extend(entry.choices.iter().map(|choice| (format!("{name}{glue}{choice}"), entry.help)));
            } else {
                words.push((name.to_string(), entry.help));
            }
        }
    }
    words
}

/// Options complete from the table, and every other word as a file.
pub fn completions(shell: Shell) -> String {
    let lines =
        |line: fn(&str, &str) -> String| words().iter().map(|(word, help)| line(word, help)).collect();
    let (template, list): (&str, String) = match shell {
        Shell::Bash => (include_str!("completions/bash"), lines(|word, _| format!(" {word}"))),
        Shell::Fish => (
            include_str!("completions/fish"),
            lines(|word, help| format!(" \\\n        '{word}' '{}'", help.replace('\'', "\\'"))),
        ),
        Shell::Zsh => (
            include_str!("completions/zsh"),
            lines(|word, help| format!("\n    '{word}:{}'", help.replace('\'', "'\\''"))),
        ),
    };
    template.replace("@WORDS@", &list)
}
