//! Runs compiled functions under qemu, by way of `runner.c`.

use std::io::{Seek, Write};
use std::process::Command;
use std::sync::Once;

pub use bootlift_backend_aarch64::Backend;
use codegen::Options;
use ir::Target;

use crate::operations::Trial;

pub const TARGET: Target = Target::Aarch64Linux;
const RUNNER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/aarch64-runner");
const CODE_ADDRESS: u64 = 0x10_0000_0000;
const RETURN: u32 = 0xd65f_03c0;

pub fn variants(options: Options) -> Vec<Options> {
    vec![options]
}

/// The address of a function that does nothing.
pub fn empty_function() -> u64 {
    CODE_ADDRESS
}

fn build_runner() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/runner.c");
    let arguments = ["-O1", "-static", &format!("-DCODE_ADDRESS={CODE_ADDRESS}"), source, "-o", RUNNER];
    assert!(Command::new("aarch64-linux-gnu-gcc").args(arguments).status().unwrap().success());
}

/// The result for each input of each trial.
pub fn run(trials: &[Trial]) -> Vec<u64> {
    static BUILT: Once = Once::new();
    BUILT.call_once(build_runner);
    let (mut text, mut calls) = (RETURN.to_le_bytes().to_vec(), Vec::new());
    for Trial { code, inputs } in trials {
        assert_eq!(code.relocs, []);
        text.resize(text.len().next_multiple_of(code.align as usize), 0);
        calls.extend(inputs.iter().flat_map(|&[a, b]| [text.len() as u64, a, b]).flat_map(u64::to_le_bytes));
        text.extend(&code.bytes);
    }
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(&[&(text.len() as u64).to_le_bytes()[..], &text, &calls].concat()).unwrap();
    input.rewind().unwrap();
    let output = Command::new("qemu-aarch64").arg(RUNNER).stdin(input).output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    output.stdout.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}
