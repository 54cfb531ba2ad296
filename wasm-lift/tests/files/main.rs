//! Lifts the modules in the folders beside this file, and checks what their comments expect.
//!
//! `;; stack: TEXT` and `;; ssa: TEXT` lines must be found in that stage's text, in their order, and
//! `;; ssa-not: TEXT` nowhere. `;; error: TEXT` lines are the whole message, less the file's name.
//! A module is embedded unless it says `;; command`. What the code does when it runs is checked by
//! the driver's tests and the specification's scripts.

mod binary;

use std::path::Path;

use bootlift_wasm_lift::{Error, Lifter, Options, Role, Source, declare};
use file_tests::directives;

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

fn for_each_file(folder: &str, check: impl Fn(&str, Result<Stages, Error>) -> Result<(), String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(folder);
    file_tests::run([folder], "wat", |text| {
        let role = if text.contains(";; command") { Role::Command } else { Role::Embedded };
        check(text, lift(text.as_bytes(), role))
    });
}

#[test]
fn stages_hold_what_is_expected() {
    for_each_file("lift", |text, result| {
        let stages = result.map_err(|error| error.to_string())?;
        directives(text, "ssa").next().ok_or("it expects nothing")?;
        file_tests::check(text, "stack", &stages.stack)?;
        file_tests::check(text, "ssa", &stages.ssa)
    });
}

#[test]
fn errors_give_the_place_and_the_cause() {
    for_each_file("errors", |text, result| {
        let expected: Vec<_> = directives(text, "error").map(|line| format!("m:{line}")).collect();
        let error = result.err().ok_or("it is accepted")?.to_string();
        if error == expected.join("\n") { Ok(()) } else { Err(format!("the error is\n{error}")) }
    });
}
