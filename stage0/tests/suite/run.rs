//! `bootlift run`: what the program inherits, scripts, the sandbox, and the cache.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::support::{Ran, Scratch};

pub const BOOTLIFT: &str = env!("CARGO_BIN_EXE_bootlift");
const HELLO_WAT: &str = include_str!("../../../examples/hello.wat");

const ECHO: &str = r#"
#include <stdio.h>
int main(int argc, char **argv) {
    for (int i = 0; i < argc; i++)
        printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;)
        putchar(c);
    return 40 + argc;
}"#;

/// Runs a shell command in which `bootlift` is on the path, and has its cache in the scratch folder.
pub fn shell(scratch: &Scratch, command: &str) -> Ran {
    let folder = BOOTLIFT.rsplit_once('/').unwrap().0;
    scratch.run("sh", &["-c", &format!("export PATH='{folder}':$PATH BOOTLIFT_CACHE=$PWD/cache; {command}")])
}

#[test]
fn arguments_input_and_status_pass_through() {
    let scratch = Scratch::new();
    scratch.write("echo.c", ECHO);
    let ran = shell(&scratch, "echo in | bootlift run -O1 -lm echo.c -o 'a b' @c --help");
    assert_eq!((ran.status, &*ran.stdout), (45, "[echo.c][-o][a b][@c][--help]in\n"), "{}", ran.stderr);
    let bytes = shell(&scratch, r#"bootlift run echo.c "$(printf '\377')" | od -An -tx1 | tr -d ' \n'"#).ok();
    assert!(bytes.ends_with("5bff5d"), "{bytes}");
    assert_eq!(shell(&scratch, "ls -A").ok(), "echo.c\n");
}

#[test]
fn signals_reach_the_program_and_end_it() {
    let scratch = Scratch::new();
    scratch.write(
        "wait.c",
        r#"#include <signal.h>
        #include <unistd.h>
        static void leave(int number) { _exit(number); }
        int main(void) { signal(SIGTERM, leave); write(1, "ready\n", 6); for (;;) pause(); }"#,
    );
    let command = "mkfifo out; bootlift run wait.c >out & read -r line <out; kill $!; wait $!";
    assert_eq!(shell(&scratch, command).status, 15);
    scratch.write("yes.c", "#include <unistd.h>\nint main(void) { while (write(1, \"y\\n\", 2) > 0); }");
    assert_eq!(
        shell(&scratch, "(bootlift run yes.c; echo $? >status) | head -n 1; cat status").ok(),
        "y\n141\n"
    );
}

/// What every system but Linux does, and Linux too where a policy forbids running from memory.
#[test]
fn a_temporary_file_serves_where_memory_may_not_run() {
    let scratch = Scratch::new();
    scratch.write("echo.c", ECHO).write("refuse.c", "int memfd_create(void) { return -1; }");
    scratch.gcc(&["-w", "-shared", "-fPIC", "refuse.c", "-o", "refuse.so"]).ok();
    // The pipe stays open until the process that removes the file has ended.
    let command = "mkdir tmp; TMPDIR=$PWD/tmp LD_PRELOAD=./refuse.so bootlift run echo.c x | cat; ls tmp";
    assert_eq!(shell(&scratch, command).ok(), "[echo.c][x]");
    shell(&scratch, "TMPDIR=none LD_PRELOAD=./refuse.so bootlift run echo.c")
        .fails(1, &["cannot start 'echo.c'"]);
}

#[test]
fn scripts_run() {
    let scratch = Scratch::new();
    scratch.write_program("by-env", format!("#!/usr/bin/env -S bootlift run{ECHO}"));
    scratch.write_program("direct", format!("#!{BOOTLIFT} run -O0 -DUNUSED{ECHO}"));
    scratch.write_program("module", format!("#!{BOOTLIFT} run\n{HELLO_WAT}")).write("hello.wat", HELLO_WAT);
    scratch.write_program("wrong", format!("#!{BOOTLIFT} run\nint main(void) {{ return missing; }}"));
    let hello = shell(&scratch, "bootlift hello.wat && ./hello").ok();
    assert_eq!(
        shell(&scratch, "./by-env a; ./direct b; ./module").ok(),
        format!("[./by-env][a][./direct][b]{hello}")
    );
    shell(&scratch, "./wrong").fails(1, &["./wrong:2:25"]);
}

#[test]
fn a_module_is_sandboxed_unless_told_otherwise() {
    let scratch = Scratch::new();
    scratch.write("data/file", "").write(
        "open.c",
        "#include <stdio.h>\nint main(int argc, char **argv) { return fopen(argv[1], \"r\") ? 0 : 3; }",
    );
    scratch.run("clang-19", &["--target=wasm32-wasi", "-O1", "open.c", "-o", "open.wasm"]).ok();
    let status = |options: &str| shell(&scratch, &format!("bootlift run {options} data/file")).status;
    assert_eq!(
        ["open.wasm", "--dir data open.wasm", "--no-sandbox open.wasm", "open.c"].map(status),
        [3, 0, 0, 0]
    );
}

#[test]
fn what_cannot_run_is_refused() {
    let scratch = Scratch::new();
    scratch.write("echo.c", ECHO).write("run/file", "");
    scratch.bootlift(&["run"]).fails(2, &["no input files"]);
    scratch.bootlift(&["run", "-c", "echo.c"]).fails(2, &["writes no file"]);
    scratch.bootlift(&["run", "--target=aarch64-linux", "echo.c"]).fails(2, &["cannot run", "aarch64-linux"]);
    scratch.bootlift(&["--no-cache", "echo.c"]).fails(2, &["only 'bootlift run'"]);
    scratch.bootlift(&["run", "missing.c"]).fails(1, &["cannot read 'missing.c'"]);
}

/// A folder with `large.c`, which prints `NUMBER` from a header, and whose executable is over 400 KiB.
fn with_large_program() -> Scratch {
    let scratch = Scratch::new();
    let source = format!(
        r#"#include <stdio.h>
        #include "number.h"
        #warning seen
        volatile char filler[] = "{}";
        int main(void) {{ printf("%d", NUMBER + filler[0] - 'x'); }}"#,
        "x".repeat(400 << 10)
    );
    scratch.write("large.c", source).write("far/number.h", "#ifndef NUMBER\n#define NUMBER 1\n#endif");
    scratch
}

pub fn entries(scratch: &Scratch) -> Vec<(PathBuf, u64)> {
    let files = fs::read_dir(scratch.path("cache")).into_iter().flatten().map(Result::unwrap);
    let mut entries: Vec<_> = files.map(|file| (file.path(), file.metadata().unwrap().ino())).collect();
    entries.sort();
    entries
}

#[test]
fn the_cache_serves_only_what_a_compile_would_give() {
    let scratch = with_large_program();
    let run = |options: &str| {
        let ran = shell(&scratch, &format!("bootlift run -Ifar {options} large.c"));
        assert!(ran.stderr.contains("seen"), "{}", ran.stderr);
        ran.ok()
    };
    assert_eq!((run("--no-cache"), entries(&scratch).len()), ("1".into(), 0));
    assert_eq!(run(""), "1");
    let first = entries(&scratch);
    // A miss would have put a new file in the old one's place.
    assert_eq!((run("-j1"), entries(&scratch)), ("1".into(), first));
    assert_eq!((run("-DNUMBER=2"), entries(&scratch).len()), ("2".into(), 2));
    scratch.write("far/number.h", "#define NUMBER 3");
    assert_eq!(run(""), "3");
    scratch.write("number.h", "#define NUMBER 4");
    assert_eq!(run(""), "4");
    let other_build = r#"cp "$(command -v bootlift)" other; echo >>other; ./other run -Ifar large.c"#;
    assert_eq!((shell(&scratch, other_build).ok(), entries(&scratch).len()), ("4".into(), 3));
}

#[test]
fn the_cache_survives_damage_and_crowds() {
    let scratch = with_large_program();
    let crowd = "for i in 1 2 3 4; do bootlift run -w -Ifar large.c & done; wait";
    assert_eq!(shell(&scratch, crowd).ok(), "1111");
    let [(path, _)] = &entries(&scratch)[..] else { panic!("{:?}", entries(&scratch)) };
    assert_eq!(fs::metadata(path).unwrap().mode() & 0o777, 0o600);
    let whole = fs::read(path).unwrap();
    let filler = whole.windows(64).position(|bytes| bytes == [b'x'; 64]).unwrap();
    let changed = [&whole[..filler], b"y", &whole[filler + 1..]].concat();
    for damaged in [&whole[..0], &whole[..whole.len() / 2], &changed] {
        fs::write(path, damaged).unwrap();
        assert_eq!(shell(&scratch, "bootlift run -w -Ifar large.c").ok(), "1");
        assert!(fs::read(path).unwrap() == whole);
    }
    assert_eq!(shell(&scratch, "BOOTLIFT_CACHE=large.c/no bootlift run -w -Ifar large.c").ok(), "1");
}

#[test]
fn the_cache_is_bounded_and_keeps_what_is_not_its_own() {
    let scratch = with_large_program();
    scratch.write("cache/notes", vec![0; 2 << 20]);
    let run = |number| {
        shell(&scratch, &format!("BOOTLIFT_CACHE_MIB=1 bootlift run -Ifar -DNUMBER={number} large.c"))
    };
    run(1).ok();
    let first = entries(&scratch);
    assert_eq!([2, 1, 3].map(|number| run(number).ok()), ["2", "1", "3"]);
    let last = entries(&scratch);
    assert!(last.len() == 3 && first.iter().all(|entry| last.contains(entry)), "{first:?} {last:?}");
}
