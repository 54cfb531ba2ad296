//! A sample of the campaign of loops over arrays, in C and in wasm. `checks/campaign/loops` writes them.

use crate::support::{ROOT, Scratch, asked_seeds, is_full_run};

#[test]
fn random_loops_do_what_their_references_do() {
    let seeds = asked_seeds().unwrap_or(if is_full_run() { 0..1000 } else { 0..100 });
    let compiler = concat!("BOOTLIFT=", env!("CARGO_BIN_EXE_bootlift"));
    let (script, seeds) = (format!("{ROOT}/scripts/differential"), format!("{seeds:?}"));
    Scratch::new().run("env", &[compiler, &script, "loops", &seeds, "--shrink=0"]).ok();
}
