//! The output is a row of pieces of text, of which only those are printed that `main` leads to by name.

use rustc_hash::FxHashMap;

use crate::tokens::prefixed_names;

#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    /// What it declares or defines. A use of a name takes every piece that has it here.
    pub names: Vec<String>,
    pub uses: Vec<String>,
}

impl Piece {
    pub fn new(name: impl Into<String>, text: String) -> Piece {
        Piece { names: vec![name.into()], uses: prefixed_names(&text), text }
    }

    /// Whether it holds the body of the function, and not only its prototype.
    pub fn defines_function(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name) && self.text.trim_end().ends_with('}')
    }

    /// The line that includes one of the host's headers, whose name is that of the piece.
    pub fn include(header: &str) -> Piece {
        Piece::new(header, format!("#include <{header}>\n"))
    }
}

/// The pieces that `root` leads to, in their order.
pub fn reached<'a>(pieces: &[&'a Piece], root: &str) -> Vec<&'a Piece> {
    let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, piece) in pieces.iter().enumerate() {
        piece.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
    }
    let (mut work, mut is_reached) = (vec![root], vec![false; pieces.len()]);
    while let Some(name) = work.pop() {
        for index in by_name.remove(name).unwrap_or_default() {
            if !std::mem::replace(&mut is_reached[index], true) {
                work.extend(pieces[index].uses.iter().map(String::as_str));
            }
        }
    }
    pieces.iter().zip(is_reached).filter_map(|(&piece, is_reached)| is_reached.then_some(piece)).collect()
}
