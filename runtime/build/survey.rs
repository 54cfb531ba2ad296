//! Asks the C front end what the runtime's files declare.

use std::{fs, io};

use c_front::preprocess::{self, Define, Files};
use c_front::source::Text;
use c_front::survey::{Layouts, Survey};
use ir::Target;

use crate::compile::{options, read};

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Text> {
        fs::read(path).map(Text::Owned)
    }
}

/// Adds a reading of the file to the survey, with the `macros` defined and behind any `prelude`.
pub fn survey(
    survey: &mut Survey,
    target: Target,
    macros: &[&str],
    prelude: Option<&str>,
    path: &str,
) -> Result<(), String> {
    let options = preprocess::Options {
        defines: macros.iter().map(|&name| Define::Set(name.into())).collect(),
        forced_includes: prelude.into_iter().map(String::from).collect(),
        ..options(target)
    };
    let text = Disk.read(path).map_err(|error| format!("{path}: {error}"))?;
    read(&options, &Disk, path, text, |preprocessor| survey.read(preprocessor))
}

pub fn layouts(target: Target, text: &str) -> Result<Layouts, String> {
    read(&options(target), &Disk, "layouts.c", Text::Owned(text.into()), c_front::survey::layouts)
}
