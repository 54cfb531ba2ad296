//! Compiles one of the runtime's sources. The build script has this file too.

use c_front::preprocess::{self, Files, Preprocessor};
use c_front::source::Text;
use codegen::{Backend, Machine};
use ir::{Arch, Data, Module, System, Target};
use opt::Facts;

/// The folders of this crate.
pub const HEADERS: &str = "include";
pub const SOURCES: &str = "c";
/// What nearly every lifted command takes much of. These are also kept as machine code, for a fixed address on Linux.
const FINISHED: [&str; 3] = ["c/system/", "c/wasi/", "c/wasm/"];

/// One unit of the library, or the diagnostics. It is optimized, to be fast at every level of a user's.
pub fn unit(target: Target, files: &dyn Files, path: &str) -> Result<Vec<u8>, String> {
    let mut module = Module { name: path.into(), ..parse(target, files, path)? };
    verify(&module)?;
    let facts = optimize(&mut module);
    verify(&module)?;
    let is_finished = target.system() == System::Linux && FINISHED.iter().any(|it| path.starts_with(it));
    let code = match target.arch() {
        Arch::X86_64 if is_finished => machine_code::<backend_x64::X64>(&module, &facts)?,
        Arch::Aarch64 if is_finished => machine_code::<backend_aarch64::Aarch64>(&module, &facts)?,
        _ => Vec::new(),
    };
    ir::binary::encode_unit(module, &code)
}

/// A seed only repeats what the build script has done.
fn verify(module: &Module) -> Result<(), String> {
    let verdict = if ir::IS_WHOLE { ir::verify_module(module) } else { Ok(()) };
    verdict.map_err(|error| format!("{}: {error}", module.name))
}

fn parse(target: Target, files: &dyn Files, path: &str) -> Result<Module, String> {
    let mut options = options(target);
    options.diagnostics.warnings_are_errors = true;
    let text = files.read(path).map_err(|error| format!("{path}: {error}"))?;
    let module = read(&options, files, path, text, |preprocessor| {
        c_front::compile(preprocessor, &c_front::Options::default())
    })?;
    Ok(module.expect("only an error leaves no module"))
}

pub fn options(target: Target) -> preprocess::Options {
    preprocess::Options {
        target,
        include_dirs: vec![HEADERS.into(), SOURCES.into()],
        ..preprocess::Options::default()
    }
}

/// Fails with the diagnostics.
pub fn read<T>(
    options: &preprocess::Options,
    files: &dyn Files,
    path: &str,
    text: Text,
    reader: impl FnOnce(&mut Preprocessor) -> T,
) -> Result<T, String> {
    let mut preprocessor = Preprocessor::new(options, files, path, text, c_front::FEATURES);
    let outcome = reader(&mut preprocessor);
    let report = preprocessor.report();
    if report.failed { Err(report.text) } else { Ok(outcome) }
}

fn optimize(module: &mut Module) -> Facts {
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
    facts
}

fn machine_code<M: Machine>(module: &Module, facts: &Facts) -> Result<Vec<Data>, String> {
    let options = codegen::Options { optimize: true, verify: true, ..codegen::Options::default() };
    let (mut optimizer, mut backend) = (opt::Optimizer::default(), Backend::<M>::new(options));
    let mut finished = Vec::new();
    for mut func in module.funcs.iter().cloned() {
        let level = if func.attributes.stays_compact { opt::Level::O0 } else { opt::Level::O2 };
        optimizer.optimize(
            &mut func,
            &module.decls,
            facts,
            &opt::Options { level, ..opt::Options::default() },
        );
        finished.extend(backend.compile(&module.decls, &mut func)?.into_data(func.sym));
    }
    Ok(finished)
}
