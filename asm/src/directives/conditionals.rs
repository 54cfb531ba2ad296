//! `.if` and its kin.

use super::Handled;
use crate::assembler::Assembler;
use crate::scan::{Parsed, Scanner, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conditional {
    Taken,
    /// No branch has been taken yet.
    Waiting,
    /// One has, or all of it is skipped.
    Done,
}

fn without_spaces(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

impl Assembler<'_> {
    pub fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|&it| it != Conditional::Taken)
    }

    /// Looks at a statement that is skipped.
    pub fn skip(&mut self, mut text: Scanner) -> Parsed {
        let word = statement_word(&mut text);
        match word.strip_prefix(b".").and_then(|name| str::from_utf8(name).ok()) {
            Some(name) if name.starts_with("if") => self.conditionals.push(Conditional::Done),
            Some(name @ ("else" | "elseif" | "endif")) => return self.next_branch(name, &mut text),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn conditional_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        if matches!(name, "else" | "elseif" | "endif") {
            return Some(self.next_branch(name, text));
        }
        let holds = self.condition(name.strip_prefix("if")?, text)?;
        self.conditionals.push(match holds {
            Ok(true) => Conditional::Taken,
            Ok(false) => Conditional::Waiting,
            Err(_) => Conditional::Done,
        });
        Some(holds.map(|_| ()))
    }

    fn next_branch(&mut self, name: &str, text: &mut Scanner) -> Parsed {
        let state = self.conditionals.pop().ok_or_else(|| format!("`.{name}` has no `.if`"))?;
        match (name, state) {
            ("endif", _) => {}
            ("else", Conditional::Waiting) => self.conditionals.push(Conditional::Taken),
            (_, Conditional::Waiting) => return self.conditional_directive("if", text).unwrap_or(Ok(())),
            _ => {
                text.take_rest();
                self.conditionals.push(Conditional::Done);
            }
        }
        Ok(())
    }

    /// `test` is what follows `.if` in the directive's name.
    fn condition(&mut self, test: &str, text: &mut Scanner) -> Option<Parsed<bool>> {
        let holds: fn(&i64, &i64) -> bool = match test {
            "" | "ne" => i64::ne,
            "eq" => i64::eq,
            "lt" => i64::lt,
            "le" => i64::le,
            "gt" => i64::gt,
            "ge" => i64::ge,
            _ => {
                return self
                    .textual_condition(test, text)
                    .map(|it| it.map(|holds| holds != test.starts_with('n')));
            }
        };
        Some(self.number(text).map(|number| holds(&number, &0)))
    }

    fn textual_condition(&mut self, test: &str, text: &mut Scanner) -> Option<Parsed<bool>> {
        Some(match test {
            "def" | "ndef" | "notdef" => text.symbol_name().map(|name| {
                self.symbols.find(&name).is_some_and(|id| self.symbols.is_defined(id))
                    || self.register_names.contains_key(&*name)
            }),
            "b" | "nb" => Ok(text.take_rest().is_empty()),
            "c" | "nc" => {
                let first = without_spaces(text.take_while(|byte| byte != b','));
                text.expect(b',').map(|()| first == without_spaces(text.take_rest()))
            }
            "eqs" | "nes" => {
                text.string().and_then(|first| text.expect(b',').and_then(|()| Ok(first == text.string()?)))
            }
            _ => return None,
        })
    }
}

/// The first word of a statement behind its labels.
pub fn statement_word(text: &mut Scanner) -> Word {
    loop {
        let word = text.word();
        if !text.eat(b':') {
            return word;
        }
    }
}
