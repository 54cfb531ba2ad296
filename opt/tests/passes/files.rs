//! Runs every `tests/<pass>/*.ir`. A file's comments say what to do with it:
//!
//! - `; passes: a, b` names function passes, or a level such as `O2` for the whole optimizer.
//! - `; run: f(1, 2) = 3` must hold before and after. The result may also be the name of a trap.
//! - `; check: text` must be in the optimized IR, after the text of the check before it.
//! - `; check-not: text` must be nowhere in it.

use std::path::Path;

use bootlift_opt::Level;
use file_tests::directives;
use ir::Module;
use ir::text::{parse, print_module};

use crate::interpret::{self, truncated};

fn number(text: &str) -> u64 {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
        None => text.parse::<i64>().unwrap() as u64,
    }
}

fn check_run(before: &Module, after: &Module, line: &str) -> Result<(), String> {
    let (call, wanted) = line.split_once(") = ").unwrap();
    let (name, args) = call.split_once('(').unwrap();
    let args: Vec<u64> = args.split(", ").filter(|arg| !arg.is_empty()).map(number).collect();
    let (old, new) = (interpret::run(before, name, &args), interpret::run(after, name, &args));
    let func = before.funcs.iter().find(|func| before.decls[func.sym].name == name).unwrap();
    let is_right = match &old.results {
        Ok(results) => results[0] == truncated(number(wanted), before.decls[func.sig].results[0]),
        Err(trap) => trap.name() == wanted,
    };
    if is_right && old == new { Ok(()) } else { Err(format!("{line}: before {old:?}, after {new:?}")) }
}

fn check_file(text: &str) -> Result<(), String> {
    let before = parse(text).map_err(|error| error.to_string())?;
    ir::verify_module(&before)?;
    let mut after = before.clone();
    match directives(text, "passes").next().ok_or("no passes")? {
        "O0" => crate::optimize(&mut after, Level::O0),
        "O2" => crate::optimize(&mut after, Level::O2),
        names => crate::run_passes(&mut after, &names.split(", ").collect::<Vec<_>>()),
    }
    file_tests::check(text, "check", &print_module(&after))?;
    directives(text, "run").try_for_each(|line| check_run(&before, &after, line))
}

#[test]
fn every_pass_has_files_that_hold() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    file_tests::run(bootlift_opt::pass_names().map(|pass| tests.join(pass)), "ir", check_file);
}
