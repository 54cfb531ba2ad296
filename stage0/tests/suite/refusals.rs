//! Every combination that the plan refuses.

use bootlift::host::Native;
use bootlift::{Emit, Input, Options, Target, compile};

use crate::support::{Scratch, words};

/// Options that do not go together are bad usage, whatever the inputs are.
const OF_OPTIONS: &[(&str, &str)] = &[
    ("--wasm-stack=4096", "apply only to wasm32-wasip1"),
    ("--min-os=13", "'--min-os' applies only to macOS"),
    ("--target=aarch64-linux -fcf-protection", "'-fcf-protection' applies only to x86-64"),
    ("--target=aarch64-macos -shared", "shared libraries are written only for Linux"),
    ("--target=wasm32-wasip1 -shared", "shared libraries are written only for Linux"),
    ("--target=aarch64-macos --libc=system", "'--libc=system' is supported only on Linux"),
    ("--target=aarch64-macos -Wl,--no-gc-sections", "'--no-gc-sections' is supported only on Linux"),
    ("--target=aarch64-macos -Wl,-z,separate-code", "'-z separate-code' is not supported on macOS"),
    ("--target=wasm32-wasip1 -Wl,--export-dynamic", "'--export-dynamic' is not supported for wasm32"),
    ("--target=wasm32-wasip1 --profile", "a profile does not apply to wasm32"),
    ("--emit=c --profile", "a profile does not apply to C output"),
    ("--emit=c -fstack-protector", "cannot be written as C"),
    ("--library", "'--library' applies only to C output"),
    ("--emit=c --libc=system", "'--libc=system' does not apply to C output"),
    ("--emit=llvm --backend=llvm --libc=system", "holds the bundled libc"),
    ("--target=aarch64-macos -r", "'-r' is supported only on Linux"),
    ("--libc=bundled -shared", "cannot use '--libc=bundled'"),
    ("-pie", "'-pie' needs --libc=system"),
    ("--sysroot=.", "'--sysroot' needs --libc=system"),
    ("-nostartfiles", "'-nostartfiles' and '-nodefaultlibs' need --libc=system"),
];

const OF_INPUTS: &[(&str, &str)] = &[
    ("a.c --target=wasm32-wasip1 --emit=c", "wasm32-wasip1 has only the outputs"),
    ("a.c --target=wasm32-wasip1 --backend=llvm", "wasm32-wasip1 has only the outputs"),
    ("m.wat --target=wasm32-wasip1 --emit=ir", "wasm32-wasip1 has only the outputs"),
    ("m.wat --target=wasm32-wasip1 -c", "m.wat: for wasm32-wasip1, a module can only be converted"),
    ("m.wat a.c --emit=wasm", "m.wat: for wasm32-wasip1, a module can only be converted"),
    ("a.c liba.a -o out.a", "liba.a: an archive is made of C files, modules and objects"),
    ("-lm --emit=c", "no input files"),
    ("a.c a.o --emit=c", "a.o: an object or an archive cannot be written as C"),
    ("m.wat --libc=system", "m.wat: to link a module with the system's libc, first make it an object"),
    ("a.c --emit=header", "a.c: this output needs a wasm input"),
    ("m.wat -E", "m.wat: this output needs a C input"),
    ("object -c", "object: this output needs a C input"),
    ("a.c --emit=c --library", "'--library' applies only to a wasm input"),
    ("a.c --sandbox", "apply only to a wasm input"),
    ("m.wat -c --profile", "m.wat: '--profile' is not supported for a module that becomes a library"),
    ("m.wat n.wat --prefix=p -o out.a", "n.wat: another module already has the prefix 'p'"),
    ("m.wat a.c --emit=c --library", "a library in C is made from one module alone"),
    ("m.wat --emit=c --library --prefix=bl", "m.wat: C output keeps the prefix 'bl' for itself"),
    ("m.wat n.wat", "n.wat: a program can hold only one wasm module"),
];

#[test]
fn each_combination_is_refused_by_name() {
    let scratch = Scratch::new();
    // No front end would accept these, so a refusal comes before any has run.
    scratch.write("a.c", "?").write("m.wat", "?").write("n.wat", "?");
    scratch.write("a.o", b"\x7fELF").write("object", b"\x7fELF").write("liba.a", "!<arch>\n");
    for (options, message) in OF_OPTIONS {
        scratch.bootlift(&words(&format!("missing.c {options}"))).fails(2, &[message]);
    }
    for (line, message) in OF_INPUTS {
        scratch.bootlift(&words(line)).fails(1, &[message]);
    }
}

#[test]
fn the_one_routine_refuses_without_a_command_line() {
    let cases = [
        (Emit::SharedLibrary, Target::Aarch64Macos, "only for Linux"),
        (Emit::Wat, Target::X86_64Linux, "a wasm output needs the target wasm32-wasip1"),
        (Emit::Object, Target::X86_64Linux, "made from one input"),
    ];
    for (emit, target, message) in cases {
        let inputs = vec![Input::memory("a.c", "?"), Input::memory("b.c", "?")];
        let failure = compile(&Options { inputs, emit, target, ..Options::default() }, &Native).unwrap_err();
        assert!(failure.messages.contains(message), "{failure}");
    }
}
