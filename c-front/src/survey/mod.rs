//! What a source's text holds at file scope, for a tool that must take the text apart and keep it as written.
//!
//! The compiler proper reads the source and notes where each declaration ends and what it declares. It sees one
//! side of every `#if`, so a [`Survey`] gathers several readings, each with other macros defined.

mod items;
mod layout;

use std::collections::{BTreeMap, BTreeSet};

pub use items::{Include, Item, Role};
pub use layout::{Layouts, Member, Record, layouts};

use crate::check::Note;
use crate::preprocess::Preprocessor;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    pub name: String,
    pub entity: Entity,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entity {
    Macro,
    Typedef,
    Enumerator,
    Tag {
        is_definition: bool,
    },
    Variable {
        is_static: bool,
        is_definition: bool,
    },
    /// `pointers` says of each parameter whether it is one.
    Function {
        is_static: bool,
        is_definition: bool,
        pointers: Vec<bool>,
    },
}

/// What the readings have found in one file, by offset.
#[derive(Default)]
struct Findings {
    /// The last token of each declaration, or the macro that gave it.
    ends: BTreeSet<usize>,
    /// The names of members that no `.` or `->` precedes.
    members: BTreeSet<usize>,
    declarations: BTreeSet<(usize, Declaration)>,
}

#[derive(Default)]
pub struct Survey {
    files: BTreeMap<String, Findings>,
}

impl Survey {
    /// Reads a source and all that it includes. The preprocessor's report holds any errors.
    pub fn read(&mut self, preprocessor: &mut Preprocessor) {
        let notes = crate::parse::survey(preprocessor);
        let Preprocessor { sources, names, .. } = preprocessor;
        for (loc, note) in notes {
            // A member counts where it is spelled, even in a macro; a declaration counts where it takes effect.
            let spelled = sources.expansion(loc).filter(|_| matches!(note, Note::Member));
            let Some((path, offset)) = sources.offset(spelled.map_or(loc, |(body, _)| body)) else {
                continue;
            };
            let file = self.files.entry(path.to_owned()).or_default();
            match note {
                Note::End => file.ends.insert(offset),
                Note::Member => file.members.insert(offset),
                Note::Declares(name, entity) => {
                    file.declarations.insert((offset, Declaration { name: names.text(name).into(), entity }))
                }
            };
        }
    }

    /// What the file declares, other than macros.
    pub fn declarations(&self, path: &str) -> impl Iterator<Item = &Declaration> {
        self.files
            .get(path)
            .into_iter()
            .flat_map(|file| &file.declarations)
            .map(|(_, declaration)| declaration)
    }

    /// Cuts up the file's text. Fails if some declaration in it was part of no reading.
    pub fn items<'a>(&self, path: &str, text: &'a str) -> Result<Vec<Item<'a>>, String> {
        items::cut(text, self.files.get(path).unwrap_or(&Findings::default())).map_err(|offset| {
            let line = text[..offset].matches('\n').count() + 1;
            format!("{path}:{line}: this declaration was never read, or ends in another conditional group")
        })
    }
}

#[cfg(test)]
mod tests;
