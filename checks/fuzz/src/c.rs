//! The C front end: the preprocessor alone, and the parser through lowering and the IR's verifier.

use std::io;

use c_front::preprocess::{Files, Options, Preprocessor, Standard};
use c_front::source::Text;
use ir::Target;

use crate::{has_bit, unpack};

/// Predefining macros and drawing messages take longer than all else, so only one input in so many has them.
const THOROUGH_SHARE: usize = 16;

/// The second file of an input, which is every header whose name ends in `.h`.
struct Header<'a>(Option<&'a [u8]>);

impl Files for Header<'_> {
    fn read(&self, path: &str) -> io::Result<Text> {
        Ok(self.0.filter(|_| path.ends_with(".h")).ok_or(io::ErrorKind::NotFound)?.to_vec().into())
    }
}

/// Gives `work` a preprocessor and the byte of options, whose top three bits are left for it.
fn with_preprocessor(input: &[u8], work: impl FnOnce(&mut Preprocessor, u8)) {
    let (choice, files) = unpack(input);
    let is_thorough = input.len().is_multiple_of(THOROUGH_SHARE);
    let (year, gnu) = [(2017, true), (2023, true), (2011, false), (1989, true)][usize::from(choice >> 3 & 3)];
    let mut options = Options {
        target: Target::ALL[usize::from(choice & 7) % Target::ALL.len()],
        standard: Standard { year, gnu },
        system_dirs: vec!["system".into()],
        preprocessed: !is_thorough,
        ..Options::default()
    };
    if has_bit(choice, 6) {
        "all pedantic format=2 missing-prototypes undef"
            .split(' ')
            .for_each(|flag| options.diagnostics.apply(flag));
    }
    let (header, text) = (Header(files.get(1).copied()), files[0].to_vec().into());
    let mut preprocessor = Preprocessor::new(&options, &header, "main.c", text, c_front::FEATURES);
    work(&mut preprocessor, choice);
    if is_thorough {
        preprocessor.report();
    }
}

pub fn preprocessor(input: &[u8]) {
    with_preprocessor(input, |preprocessor, choice| match has_bit(choice, 7) {
        true => drop(preprocessor.print_macros()),
        false => drop(preprocessor.print(has_bit(choice, 6))),
    });
}

pub fn c_parser(input: &[u8]) {
    with_preprocessor(input, |preprocessor, choice| {
        let options = c_front::Options {
            strict_aliasing: has_bit(choice, 5),
            rounding_math: has_bit(choice, 6),
            describes: has_bit(choice, 7),
            keeps_variables: has_bit(choice, 7) && !has_bit(choice, 5),
            ..c_front::Options::default()
        };
        if let Some(module) = c_front::compile(preprocessor, &options) {
            ir::verify_module(&module).unwrap_or_else(|error| panic!("{error}"));
        }
    });
}
