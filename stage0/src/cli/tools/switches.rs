//! The command lines of the small tools, read as `getopt_long` would, from a table that is also their help.

use std::fmt::Write;

/// Its letters, its long name, the name of its value if it takes one, and what it does.
pub type Switch = (&'static str, &'static str, &'static str, &'static str);

const COMMON: [Switch; 2] = [("h", "help", "", "print this help"), ("V", "version", "", "print the version")];

#[derive(Default)]
pub struct Line {
    /// Each by its long name, with its value.
    pub switches: Vec<(&'static str, String)>,
    pub operands: Vec<String>,
}

impl Line {
    pub fn parse(arguments: Vec<String>, table: &[Switch]) -> Result<Line, String> {
        let (mut line, mut rest) = (Line::default(), arguments.into_iter());
        let known = || table.iter().chain(&COMMON);
        while let Some(word) = rest.next() {
            let unknown = || format!("the option '{word}' is not supported");
            let mut add = |&(_, long, what, _): &Switch, attached: Option<&str>| {
                let value = match attached {
                    None if !what.is_empty() => {
                        rest.next().ok_or(format!("'{word}' must be followed by {what}"))?
                    }
                    _ => attached.unwrap_or_default().into(),
                };
                line.switches.push((long, value));
                Ok::<(), String>(())
            };
            if word == "--" {
                line.operands.extend(&mut rest);
            } else if let Some(long) = word.strip_prefix("--") {
                let (long, value) =
                    long.split_once('=').map_or((long, None), |(long, value)| (long, Some(value)));
                add(
                    known()
                        .find(|it| it.1 == long && (value.is_none() || !it.2.is_empty()))
                        .ok_or_else(unknown)?,
                    value,
                )?;
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (at, letter) in letters.char_indices() {
                    let switch = known().find(|switch| switch.0.contains(letter)).ok_or_else(unknown)?;
                    let takes_value = !switch.2.is_empty();
                    add(switch, Some(&letters[at + 1..]).filter(|value| takes_value && !value.is_empty()))?;
                    if takes_value {
                        break;
                    }
                }
            } else {
                line.operands.push(word);
            }
        }
        Ok(line)
    }

    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.switches.iter().filter(|(long, _)| *long == name).map(|(_, value)| value.clone()).collect()
    }

    pub fn last(&self, name: &str) -> Option<&str> {
        self.switches.iter().rev().find(|(long, _)| *long == name).map(|(_, value)| value.as_str())
    }
}

pub fn help(usage: &str, table: &[Switch]) -> String {
    let mut text = format!("Usage: {usage}\n");
    for (letters, long, what, meaning) in table.iter().chain(&COMMON).filter(|switch| !switch.3.is_empty()) {
        let short: String = letters.chars().map(|letter| format!("-{letter}, ")).collect();
        let _ = writeln!(text, "  {:<32} {meaning}", format!("{short}--{long} {what}"));
    }
    text
}
