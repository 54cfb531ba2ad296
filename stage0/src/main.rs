//! The `bootlift` executable, native or as a WASI command.

#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    bootlift::main(&bootlift::host::Native).into()
}

#[cfg(target_family = "wasm")]
#[unsafe(no_mangle)]
extern "C" fn _start() {
    let host = bootlift::host::Wasi::start();
    host.exit(bootlift::main(&host));
}

/// Tells bootlift's runtime that this module resolves relative paths against `PWD`.
#[cfg(target_family = "wasm")]
#[unsafe(link_section = "bootlift:pwd")]
#[used]
static HONOURS_PWD: [u8; 1] = [1];
