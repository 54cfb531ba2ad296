//! The maths library and the compiler support routines, against the host's.

use ir::Target;

use crate::support::{LEVELS, Scratch, TESTS, is_full_run, scratches};

fn source(name: &str) -> String {
    format!("{TESTS}/math/{name}")
}

/// `--nocapture` shows the worst error of each function.
#[test]
fn functions_are_within_one_ulp() {
    let calls = if is_full_run() { 60_000 } else { 1_000 };
    let scratch = Scratch::new();
    scratch.run("gcc", &["-fno-builtin", &source("judge.c"), "-o", "judge", "-lquadmath", "-lm"]).ok();
    for level in LEVELS {
        scratch.bootlift(&[level, "--verify", &source("sample.c"), "-o", "sample"]).ok();
        let script = format!("set -o pipefail; ./sample {calls} | ./judge");
        println!("{level}\n{}", scratch.run("bash", &["-c", &script]).ok());
    }
}

/// Here long double is as precise as glibc gets, so MPFR on the host judges it.
#[test]
fn functions_are_within_one_ulp_on_aarch64() {
    let (calls, levels) = if is_full_run() { (3_000, &LEVELS[..]) } else { (100, &LEVELS[1..]) };
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.gcc(&["-fno-builtin", &source("judge.c"), "-o", "judge", "-lm"]).ok();
    scratch.run("gcc", &[&source("judge_quad.c"), "-o", "judge_quad", "-l:libmpfr.so.6", "-lm"]).ok();
    let [sample, judge] = ["./sample", "./judge"].map(|program| scratch.command_for(program).join(" "));
    for level in levels {
        scratch.bootlift(&[level, "--verify", &source("sample.c"), "-o", "sample"]).ok();
        let script = format!("{sample} {calls} > calls && {judge} < calls && ./judge_quad < calls");
        println!("{level}\n{}", scratch.run("sh", &["-c", &script]).ok());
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
