//! The names that a listing of machine code gives to symbols and places.

use ir::{Decls, Sym};

use crate::code::{TLS_FINDER, TLS_FINDER_NAME};

pub fn label(function: &str, offset: u64) -> String {
    format!(".L{function}.{offset:x}")
}

pub fn name_of(decls: &Decls, sym: Sym) -> String {
    if sym == TLS_FINDER {
        return TLS_FINDER_NAME.into();
    }
    match decls[sym].name.as_str() {
        "" => format!(".Lsym{}", sym.0),
        name => name.escape_debug().to_string(),
    }
}
