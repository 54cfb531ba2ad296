//! What comes before the main file: the predefined macros and the command line's, `-imacros` and `-include`.

use super::{Options, Preprocessor, predefined};
use crate::token::Kind;

/// Marks the end of the files of `-imacros`, whose tokens are dropped.
const END_OF_MACRO_FILES: &str = ";\n";

/// Whether `-undef` leaves the macro whose name starts the text.
pub fn is_standard_macro(text: &str) -> bool {
    text.starts_with("__STDC") || text.starts_with("__ASSEMBLER__")
}

pub fn text(options: &Options) -> String {
    let whole = predefined::prologue(options);
    if options.macro_files.is_empty() && !options.only_standard_macros {
        return whole;
    }
    // Each part of the text follows those of the options that are left out here.
    let with = |defines: &[_], includes: &[_]| {
        predefined::prologue(&Options {
            defines: defines.to_vec(),
            forced_includes: includes.to_vec(),
            ..options.clone()
        })
    };
    let (built_in, defined) = (with(&[], &[]), with(&options.defines, &[]));
    let mut text: String = built_in
        .split_inclusive('\n')
        .filter(|line| {
            !options.only_standard_macros || line.strip_prefix("#define ").is_some_and(is_standard_macro)
        })
        .collect();
    text += &with(&options.defines, &options.macro_files)[built_in.len()..];
    text += if options.macro_files.is_empty() { "" } else { END_OF_MACRO_FILES };
    text + &whole[defined.len()..]
}

impl Preprocessor<'_> {
    /// The text of the prologue must have just been entered.
    pub(super) fn read_macro_files(&mut self) {
        let prologue = self.input.file;
        while !self.options.macro_files.is_empty() {
            let kind = self.next_expanded().kind;
            if kind == Kind::Eof || kind == Kind::Semicolon && self.input.file == prologue {
                break;
            }
        }
    }
}
