//! The `bootlift` executable, native or as a WASI command.

#![cfg_attr(target_family = "wasm", no_main)]

mod exhaustion;
#[cfg(all(target_family = "wasm", any(feature = "seed-x86_64", feature = "seed-aarch64")))]
mod unpack;

// With gcc's unwinder linked in, the loader has one library fewer to map at each start.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
unsafe extern "C" {}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    exhaustion::survive_file_size_limit();
    bootlift::main(&bootlift::host::Native).into()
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
