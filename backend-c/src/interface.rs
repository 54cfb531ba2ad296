//! A library's interface: C that the file holds as it is, in place of `main`.

use std::collections::BTreeSet;

use crate::library::Library;
use crate::piece::Piece;
use crate::tokens::lexemes;

/// The name of its piece, which no text can spell.
pub(crate) const ROOT: &str = "/interface";

pub struct Interface {
    /// What every name with linkage is to start with, so that a program can hold several such files.
    pub prefix: String,
    /// It may use the runtime by the names in its sources, and sees the macro `BL_LIBRARY`.
    pub text: String,
    /// The symbols that the text defines, for the module or in place of the runtime's.
    pub defines: BTreeSet<String>,
}

impl Interface {
    pub(crate) fn piece(&self, library: &Library) -> Piece {
        let reserved: BTreeSet<_> = lexemes(&self.text).filter(|word| word.starts_with("__")).collect();
        let definitions = reserved.into_iter().filter_map(|name| library.definition(name));
        let renames: String = definitions.map(|it| format!("#define {} {}\n", it.symbol, it.name)).collect();
        Piece::new(ROOT, renames + &self.text)
    }

    /// The names in the file of the runtime's functions that the text defines anew.
    pub(crate) fn replaced(&self, library: &Library) -> Vec<&'static str> {
        self.defines.iter().filter_map(|name| Some(library.definition(name)?.name)).collect()
    }

    /// The macros that put the prefix before those of the names in `pieces` which have linkage.
    pub(crate) fn renames(&self, library: &Library, pieces: &[&Piece], others: &[String]) -> String {
        let has_linkage: BTreeSet<_> = library.names_with_linkage().collect();
        let names =
            pieces.iter().flat_map(|piece| &piece.names).filter(|name| has_linkage.contains(name.as_str()));
        let own = self.defines.iter().map(|name| library.definition(name).map_or(&**name, |it| it.name));
        let names: BTreeSet<_> = names.chain(others).map(String::as_str).chain(own).collect();
        names.into_iter().map(|name| format!("#define {name} {}_{name}\n", self.prefix)).collect()
    }
}
