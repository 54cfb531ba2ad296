//! Response files: `@FILE` stands for the words in FILE.

use crate::host::{self, Host};

/// Response files may name others; this ends a cycle of them.
const MAX_RESPONSE_FILES: usize = 1000;

/// Counts the files that one command reads.
#[derive(Default)]
pub struct ResponseFiles(usize);

impl ResponseFiles {
    /// The file's words, the first one last.
    pub fn read(&mut self, path: &str, host: &dyn Host) -> Result<Vec<String>, String> {
        self.0 += 1;
        if self.0 > MAX_RESPONSE_FILES {
            return Err(format!("more than the limit of {MAX_RESPONSE_FILES} response files, at '{path}'"));
        }
        let text = host.read(path).map_err(|error| host::cannot_read(path, &error))?;
        Ok(split_words(&String::from_utf8_lossy(&text)).into_iter().rev().collect())
    }
}

pub fn expand_response_files(mut rest: Vec<String>, host: &dyn Host) -> Result<Vec<String>, String> {
    let (mut words, mut files) = (Vec::new(), ResponseFiles::default());
    rest.reverse();
    while let Some(word) = rest.pop() {
        match word.strip_prefix('@') {
            Some(path) => rest.extend(files.read(path, host)?),
            None => words.push(word),
        }
    }
    Ok(words)
}

/// The words of a response file, which quotes and escapes as a shell does.
pub fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.trim_start_matches('\u{feff}').chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.get_or_insert_default().extend(chars.next()),
            _ if quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            _ if c.is_whitespace() && quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}
