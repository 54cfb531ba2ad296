//! The maths library and the compiler support routines, against the host's.

use crate::support::{LEVELS, Scratch, scratches};

fn source(name: &str) -> String {
    format!("{}/tests/math/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// `--nocapture` shows the worst error of each function.
#[test]
fn functions_are_within_one_ulp() {
    let calls = if std::env::var_os("BOOTLIFT_FULL").is_some() { 60_000 } else { 1_000 };
    let scratch = Scratch::new();
    scratch.run("gcc", &["-fno-builtin", &source("judge.c"), "-o", "judge", "-lquadmath", "-lm"]).ok();
    for level in LEVELS {
        scratch.bootlift(&[level, "--verify", &source("sample.c"), "-o", "sample"]).ok();
        let script = format!("set -o pipefail; ./sample {calls} | ./judge");
        println!("{level}\n{}", scratch.run("bash", &["-c", &script]).ok());
    }
}

fn prints_what_gcc_prints(name: &str) {
    for scratch in scratches() {
        scratch.gcc(&["-fno-builtin", &source(name), "-o", "reference", "-lm"]).ok();
        let expected = scratch.run("./reference", &[]).ok();
        for level in LEVELS {
            assert_eq!(scratch.build_and_run(&[level, &source(name)]).ok(), expected, "{level}");
        }
    }
}

#[test]
fn environment_and_macros() {
    prints_what_gcc_prints("environment.c");
}

#[test]
fn support_routines() {
    prints_what_gcc_prints("support.c");
}
