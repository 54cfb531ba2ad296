//! The C that the output may take in: the pieces of the runtime's sources, and the helpers for vectors.

use std::sync::LazyLock;

use runtime::portable::{self, Definition};
use rustc_hash::FxHashMap;

use crate::piece::Piece;
use crate::tokens::prefixed_names;

pub struct Library {
    pub(crate) pieces: Vec<Piece>,
    /// By their names in the sources, as are the next.
    definitions: FxHashMap<&'static str, Definition>,
    /// The pieces that declare an `extern` variable.
    pub(crate) externs: FxHashMap<&'static str, usize>,
}

impl Default for Library {
    fn default() -> Library {
        let own = portable::pieces().map(|portable::Piece { text, names, needs }| Piece {
            text: text.to_owned(),
            names: names.map(String::from).collect(),
            uses: prefixed_names(text).into_iter().chain(needs.map(String::from)).collect(),
        });
        let definitions = portable::definitions().map(|it| (it.symbol, it));
        Library {
            pieces: own.chain(crate::vector::helpers()).collect(),
            definitions: definitions.collect(),
            externs: portable::externs().collect(),
        }
    }
}

impl Library {
    /// The one that all compiles share.
    pub fn get() -> &'static Library {
        static LIBRARY: LazyLock<Library> = LazyLock::new(Library::default);
        &LIBRARY
    }

    /// Whether the library has the function or variable that the runtime or the libc calls `name`.
    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// As the pieces call them. What stands in for a function of the host's is static, or a macro.
    pub(crate) fn names_with_linkage(&self) -> impl Iterator<Item = &'static str> {
        self.definitions.values().map(|it| it.name).filter(|name| !name.starts_with("bl_libc_"))
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(name)
    }
}
