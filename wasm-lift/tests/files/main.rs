//! Lifts the modules in the folders beside this file, and checks what their comments expect.
//!
//! `;; stack: TEXT` and `;; ssa: TEXT` lines must be found in that stage's text, in their order, and
//! `;; ssa-not: TEXT` nowhere. `;; error: TEXT` lines are the whole message, less the file's name.
//! A module is embedded unless it says `;; command`. What the code does when it runs is checked by
//! the driver's tests and the specification's scripts.

mod binary;

use std::fs;
use std::path::Path;

use bootlift_wasm_lift::{Error, Lifter, Options, Role, Source, declare};

#[derive(Debug, Default)]
struct Stages {
    stack: String,
    ssa: String,
}

fn lift(bytes: &[u8], role: Role) -> Result<Stages, Error> {
    let source = Source::new("m", bytes)?;
    let (module, wasm) = declare(&source, &Options { role, ..Options::default() })?;
    for func in &module.funcs {
        ir::verify(&module.decls, func).unwrap();
    }
    let (mut lifter, mut builder, mut stages) =
        (Lifter::default(), ir::Builder::default(), Stages::default());
    for body in 0..wasm.body_count() {
        lifter.lift(&wasm, &module.decls, body, &mut builder)?;
        ir::verify(&module.decls, &builder.func).unwrap();
        stages.ssa += &ir::text::print_func(&module.decls, &builder.func);
        wasm.print_stack(body, &mut stages.stack)?;
    }
    Ok(stages)
}

fn for_each_file(folder: &str, check: impl Fn(&Path, &str, Result<Stages, Error>)) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(folder);
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let role = if text.contains(";; command") { Role::Command } else { Role::Embedded };
        check(&path, &text, lift(text.as_bytes(), role));
    }
}

fn directives<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let prefix = format!(";; {name}: ");
    text.lines().filter_map(|line| line.trim_start().strip_prefix(&prefix)).collect()
}

#[test]
fn stages_hold_what_is_expected() {
    for_each_file("lift", |path, text, result| {
        let stages = result.unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(!directives(text, "ssa").is_empty(), "{path:?} expects nothing");
        for (stage, output) in [("stack", &stages.stack), ("ssa", &stages.ssa)] {
            let mut rest = &output[..];
            for wanted in directives(text, stage) {
                let found = rest.split_once(wanted);
                rest = found.unwrap_or_else(|| panic!("{path:?}: no `{wanted}` in its place:\n{output}")).1;
            }
        }
        for unwanted in directives(text, "ssa-not") {
            assert!(!stages.ssa.contains(unwanted), "{path:?}: found `{unwanted}`:\n{}", stages.ssa);
        }
    });
}

#[test]
fn errors_give_the_place_and_the_cause() {
    for_each_file("errors", |path, text, result| {
        let expected: Vec<_> = directives(text, "error").iter().map(|line| format!("m:{line}")).collect();
        assert_eq!(result.unwrap_err().to_string(), expected.join("\n"), "{path:?}");
    });
}
