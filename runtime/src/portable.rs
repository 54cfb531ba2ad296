//! The runtime as text for C output, in the pieces that `build/portable.rs` has made of it.

use std::str::SplitAsciiWhitespace as Words;

use crate::table;

macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// What every output starts with.
pub const PRELUDE: &str = include_str!("../portable/prelude.h");

/// One item at file scope, with every name prefixed.
pub struct Piece {
    pub text: &'static str,
    /// What it declares or defines.
    pub names: Words<'static>,
    /// The pieces and [`host_headers`] that it needs, beside those whose names are in its text.
    pub needs: Words<'static>,
}

/// A function or variable that generated code may use.
#[derive(Clone)]
pub struct Definition {
    /// As the runtime or the libc calls it.
    pub symbol: &'static str,
    /// As the pieces call it.
    pub name: &'static str,
    /// Whether each parameter is a pointer.
    pub pointers: Vec<bool>,
}

/// In an order in which each name is declared before it is used.
pub fn pieces() -> impl Iterator<Item = Piece> {
    table::decode(built!("pieces.txt")).map(|[names, needs, text]| Piece {
        text,
        names: names.split_ascii_whitespace(),
        needs: needs.split_ascii_whitespace(),
    })
}

pub fn definitions() -> impl Iterator<Item = Definition> {
    table::decode(built!("definitions.txt")).map(|[symbol, name, parameters]| Definition {
        symbol,
        name,
        pointers: parameters.bytes().map(|letter| letter == b'p').collect(),
    })
}

/// Each `extern` variable, and the number of the piece that declares it.
pub fn externs() -> impl Iterator<Item = (&'static str, usize)> {
    table::decode(built!("externs.txt")).map(|[name, piece]| (name, piece.parse().expect("it is a number")))
}

/// The host's headers that the pieces need.
pub fn host_headers() -> Words<'static> {
    built!("host_headers.txt").split_ascii_whitespace()
}

/// Each function and variable of the libc, and the header that declares it.
pub fn host_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = table::decode(built!("host_names.txt"));
    rows.flat_map(|[header, names]| names.split_ascii_whitespace().map(move |name| (name, header)))
}
