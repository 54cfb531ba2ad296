//! The `bootlift` executable, native or as a WASI command.

#![cfg_attr(any(target_family = "wasm", all(target_os = "linux", target_env = "gnu", not(test))), no_main)]

mod exhaustion;
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
mod start;
#[cfg(all(target_family = "wasm", any(feature = "seed-x86_64", feature = "seed-aarch64")))]
mod unpack;

#[cfg(not(any(target_family = "wasm", all(target_os = "linux", target_env = "gnu", not(test)))))]
fn main() -> std::process::ExitCode {
    run().into()
}

#[cfg(not(target_family = "wasm"))]
fn run() -> u8 {
    exhaustion::survive_file_size_limit();
    exhaustion::report_lost_inputs();
    bootlift::main(&bootlift::host::Native)
}

#[cfg(target_family = "wasm")]
// SAFETY: this target has no start file, so nothing else defines the name.
#[unsafe(no_mangle)]
extern "C" fn _start() {
    let host = bootlift::host::Wasi::start();
    host.exit(bootlift::main(&host));
}

/// Tells bootlift's runtime that this module resolves relative paths against `PWD`.
#[cfg(target_family = "wasm")]
// SAFETY: in wasm this makes a custom section, which is never loaded or run.
#[unsafe(link_section = "bootlift:pwd")]
#[used]
static HONOURS_PWD: [u8; 1] = [1];
