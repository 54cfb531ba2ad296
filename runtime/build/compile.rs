//! Runs the C front end on one of the runtime's sources.

use std::{fs, io};

use c_front::preprocess::{self, Define, Files, Preprocessor};
use c_front::source::Text;
use c_front::survey::{Layouts, Survey};
use ir::{Module, Target};

use crate::{HEADERS, SOURCES};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Text> {
        fs::read(path).map(Text::Owned)
    }
}

/// One unit of the library, or the diagnostics. It is optimized, to be fast at every level of a user's.
pub fn unit(target: Target, path: &str, text: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut module = Module { name: path.into(), ..parse(target, path, text)? };
    let verify = |module: &Module| ir::verify_module(module).map_err(|error| format!("{path}: {error}"));
    verify(&module)?;
    optimize(&mut module);
    verify(&module)?;
    ir::binary::encode_unit(module)
}

fn parse(target: Target, path: &str, text: Vec<u8>) -> Result<Module, String> {
    let mut options = options(target);
    options.diagnostics.warnings_are_errors = true;
    let module = read(&options, path, text, |preprocessor| {
        c_front::compile(preprocessor, &c_front::Options::default())
    })?;
    Ok(module.expect("only an error leaves no module"))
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
    let text = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    read(&options, path, text, |preprocessor| survey.read(preprocessor))
}

pub fn layouts(target: Target, text: &str) -> Result<Layouts, String> {
    read(&options(target), "layouts.c", text.into(), c_front::survey::layouts)
}

fn options(target: Target) -> preprocess::Options {
    preprocess::Options {
        target,
        include_dirs: vec![HEADERS.into(), SOURCES.into()],
        ..preprocess::Options::default()
    }
}

/// Fails with the diagnostics.
fn read<T>(
    options: &preprocess::Options,
    path: &str,
    text: Vec<u8>,
    reader: impl FnOnce(&mut Preprocessor) -> T,
) -> Result<T, String> {
    let mut preprocessor = Preprocessor::new(options, &Disk, path, Text::Owned(text), c_front::FEATURES);
    let outcome = reader(&mut preprocessor);
    let report = preprocessor.report();
    if report.failed { Err(report.text) } else { Ok(outcome) }
}

fn optimize(module: &mut Module) {
    // Every program carries much of the runtime, and only the loops over strings and memory run long.
    let stays_compact = !module.name.contains("string");
    module.funcs.iter_mut().for_each(|func| func.attributes.stays_compact = stays_compact);
    let options = opt::Options::default();
    let facts = opt::optimize_module(module, &options, &|worker| worker());
    // The loop passes that add code run when a program is compiled, and must not run twice.
    let options = opt::Options { level: opt::Level::Os, ..options };
    let mut optimizer = opt::Optimizer::default();
    for func in &mut module.funcs {
        optimizer.optimize(func, &module.decls, &facts, &options);
    }
}
