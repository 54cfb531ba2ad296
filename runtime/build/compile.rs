//! Compiles and optimizes one of the runtime's sources, so that it is fast at every level of a user's.

use std::{fs, io};

use c_front::preprocess::{self, Files, Preprocessor};
use c_front::source::Text;
use ir::{Module, Target};

use crate::{HEADERS, SOURCES};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Text> {
        fs::read(path).map(Text::Owned)
    }
}

/// One unit of the library, or the diagnostics.
pub fn unit(target: Target, path: &str, text: Vec<u8>) -> Result<Vec<u8>, String> {
    let mut module = Module { name: path.into(), ..parse(target, path, text)? };
    let verify = |module: &Module| ir::verify_module(module).map_err(|error| format!("{path}: {error}"));
    verify(&module)?;
    optimize(&mut module);
    verify(&module)?;
    ir::binary::encode_unit(module)
}

fn parse(target: Target, path: &str, text: Vec<u8>) -> Result<Module, String> {
    let mut options = preprocess::Options {
        target,
        include_dirs: vec![HEADERS.into(), SOURCES.into()],
        ..preprocess::Options::default()
    };
    options.diagnostics.warnings_are_errors = true;
    let mut preprocessor = Preprocessor::new(&options, &Disk, path, Text::Owned(text), c_front::FEATURES);
    let module = c_front::compile(&mut preprocessor, &c_front::Options::default());
    let report = preprocessor.report();
    module.filter(|_| !report.failed).ok_or(report.text)
}

fn optimize(module: &mut Module) {
    let options = opt::Options::default();
    let facts = opt::optimize_module(module, &options, &|worker| worker());
    // The loop passes that add code run when a program is compiled, and must not run twice.
    let options = opt::Options { level: opt::Level::Os, ..options };
    let mut optimizer = opt::Optimizer::default();
    for func in &mut module.funcs {
        optimizer.optimize(func, &module.decls, &facts, &options);
    }
}
