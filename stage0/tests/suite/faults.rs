//! A fault of the machine leaves the old output whole. `tests/faults/launch.c` makes the faults.
//!
//! `BOOTLIFT` names another compiler to test, such as `stage1`.

use std::fs::{self, OpenOptions, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::support::{Ran, Scratch, TESTS, words};

const STAGE0: &str = env!("CARGO_BIN_EXE_bootlift");
const KILLED: i32 = 128 + 9;
const BROKEN_PIPE: i32 = 128 + 13;
const OLD: &[u8] = b"the old output";

/// A command for each kind of output, which is its last word.
const WRITERS: [&str; 13] = [
    "main.c -o out/program",
    "main.c -o out/a.o",
    "main.c -o out/a.a",
    "main.c -o out/a.so",
    "main.c -o out/a.wasm",
    "main.c -o out/a.s",
    "main.c -o out/a.i",
    "main.c -o out/a.c",
    "main.c -o out/a.ll",
    "main.c -M -MF out/a.d",
    "main.c -c -o out/a.o -MD -MF out/a.d",
    "empty.wat -o out/a.h",
    "empty.wat -o out/a.ir",
];

static COMPILER: LazyLock<String> = LazyLock::new(|| std::env::var("BOOTLIFT").unwrap_or(STAGE0.into()));

static LAUNCHER: LazyLock<&str> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/launch");
    Scratch::new().gcc(&[&format!("{TESTS}/faults/launch.c"), "-o", path]).ok();
    path
});

fn output_of(line: &str) -> &str {
    line.rsplit(' ').next().unwrap()
}

/// Sources that anyone may read, and an old file for every output.
fn with_old_outputs() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("main.c", "#include \"seven.h\"\nint main(void) { return SEVEN; }\n")
        .write("seven.h", "#define SEVEN 7\n")
        .write("empty.wat", "(module (func (export \"nothing\")))");
    for line in WRITERS {
        scratch.write(output_of(line), OLD);
    }
    ["", "main.c", "seven.h", "empty.wat"].iter().for_each(|path| set_mode(&scratch, path, 0o755));
    scratch
}

fn set_mode(scratch: &Scratch, path: &str, mode: u32) {
    fs::set_permissions(scratch.path(path), Permissions::from_mode(mode)).unwrap();
}

/// Temporary files and the cache go to `out` too, where the tests would find them.
fn launch(scratch: &Scratch, fault: &str, compiler: &str, line: &str) -> Ran {
    let start = ["TMPDIR=out", "BOOTLIFT_CACHE=out", *LAUNCHER, fault, compiler];
    scratch.run("env", &[&start[..], &words(line)].concat())
}

/// Asserts that the old outputs are whole, and gives the names of any other files beside them.
#[track_caller]
fn strays(scratch: &Scratch) -> Vec<String> {
    let outputs = WRITERS.map(output_of);
    for output in outputs {
        assert!(scratch.read(output) == OLD, "{output} has changed");
    }
    let entries = fs::read_dir(scratch.path("out")).unwrap();
    let paths = entries.map(|entry| format!("out/{}", entry.unwrap().file_name().display()));
    paths.filter(|path| !outputs.contains(&path.as_str())).collect()
}

#[track_caller]
fn assert_untouched(scratch: &Scratch) {
    assert_eq!(strays(scratch), [""; 0]);
}

/// Only where a file can be written before it has a name does a kill leave nothing.
#[track_caller]
fn assert_whole_after_kill(scratch: &Scratch, compiler: &str) {
    let nameless = OpenOptions::new().write(true).custom_flags(::libc::O_TMPFILE).open(scratch.path("out"));
    let is_used = nameless.is_ok_and(|file| file.metadata().unwrap().permissions().mode() & 0o002 == 0);
    let strays = strays(scratch);
    assert!(strays.iter().all(|path| path.contains(".bootlift-")), "{strays:?}");
    assert!(strays.is_empty() || !is_used || compiler != STAGE0, "{strays:?}");
}

#[test]
fn a_full_disk() {
    let scratch = with_old_outputs();
    for line in WRITERS {
        let message = format!("cannot write '{}': No space left on device", output_of(line));
        launch(&scratch, "full-disk", &COMPILER, line).fails(1, &[&message]);
        assert_untouched(&scratch);
    }
    let to_stdout = scratch.run("sh", &["-c", "\"$0\" -E main.c >/dev/full", &COMPILER]);
    to_stdout.fails(1, &["cannot write '-': No space left on device"]);
}

#[test]
fn an_unwritable_folder() {
    let scratch = with_old_outputs();
    WRITERS.iter().for_each(|line| set_mode(&scratch, output_of(line), 0o666));
    set_mode(&scratch, "out", 0o555);
    let results = WRITERS.map(|line| (line, launch(&scratch, "plain-user", &COMPILER, line)));
    set_mode(&scratch, "out", 0o755);
    for (line, ran) in results {
        ran.fails(1, &[&format!("cannot write '{}': Permission denied", output_of(line)), "its folder"]);
    }
    assert_untouched(&scratch);
}

#[test]
fn a_kill_in_mid_write() {
    let scratch = with_old_outputs();
    for line in WRITERS {
        launch(&scratch, "kill", &COMPILER, line).fails(KILLED, &[]);
        assert_whole_after_kill(&scratch, &COMPILER);
    }
    scratch.run(&COMPILER, &words(WRITERS[0])).ok();
    assert_eq!(scratch.run("./out/program", &[]).status, 7);
}

#[test]
fn a_closed_pipe() {
    let scratch = with_old_outputs();
    for line in ["-E main.c", "main.c -o -", "main.c -o /dev/fd/1", "--help"] {
        let ran = launch(&scratch, "closed-stdout", &COMPILER, line);
        assert!(matches!(ran.status, 0 | BROKEN_PIPE) && ran.stderr.is_empty(), "{line}: {ran:?}");
    }
    let failed = launch(&scratch, "closed-stderr", &COMPILER, "main.c missing.c -o out/program");
    assert!(matches!(failed.status, 1 | BROKEN_PIPE), "{failed:?}");
    assert_untouched(&scratch);
}

#[test]
fn a_running_executable() {
    let scratch = Scratch::new();
    scratch
        .write("wait.c", "#include <unistd.h>\nint main(void) { char c; return read(0, &c, 1) + STATUS; }");
    scratch.run(&COMPILER, &words("wait.c -DSTATUS=7 -o program")).ok();
    let mut running = Command::new(scratch.path("program")).stdin(Stdio::piped()).spawn().unwrap();
    let replaced = scratch.run(&COMPILER, &words("wait.c -DSTATUS=8 -o program"));
    // Waiting closes its input.
    assert_eq!(running.wait().unwrap().code(), Some(7));
    replaced.ok();
    assert_eq!(scratch.run("./program", &[]).status, 8);
}

#[test]
fn an_object_and_its_rule_change_together() {
    let scratch = with_old_outputs();
    for (object, rule) in
        [("out/a.o", "missing/a.d"), ("missing/a.o", "out/a.d"), ("out/a.o", "/dev/full"), ("out", "out/a.d")]
    {
        let ran = scratch.run(&COMPILER, &["-c", "main.c", "-o", object, "-MD", "-MF", rule]);
        ran.fails(1, &["cannot write"]);
        assert_untouched(&scratch);
    }
}

#[test]
fn one_failed_object_does_not_stop_the_others() {
    let scratch = with_old_outputs();
    scratch.write("other.c", "int main(void) { return 8; }").write("main.o/in-the-way", "");
    scratch.run(&COMPILER, &words("-c main.c other.c")).fails(1, &["cannot write 'main.o'"]);
    assert_eq!(scratch.build_and_run(&["other.o"]).status, 8);
}

#[test]
fn a_limit_on_file_size_is_an_error_and_not_a_signal() {
    let scratch = with_old_outputs();
    for line in [WRITERS[0], "-c --backend=llvm main.c -o out/a.o"] {
        launch(&scratch, "size-limit", STAGE0, line).fails(1, &[output_of(line), "File too large"]);
        assert_untouched(&scratch);
    }
    let source =
        "#include <signal.h>\nint main(void) { return signal(SIGXFSZ, SIG_DFL) == SIG_DFL ? 7 : 8; }";
    assert_eq!(scratch.write("asks.c", source).bootlift(&["run", "asks.c"]).status, 7);
    assert_eq!(scratch.run("sh", &["-c", "trap '' XFSZ; \"$0\" run asks.c", STAGE0]).status, 8);
}

#[test]
fn exhausted_memory() {
    let scratch = with_old_outputs();
    let ran = scratch.run("sh", &["-c", "ulimit -v 200000; \"$0\" -xc /dev/zero -o out/program", STAGE0]);
    assert_eq!((ran.status, &*ran.stderr), (1, "error: out of memory\n"));
    assert_untouched(&scratch);
}

/// The pipe holds the link up once it has mapped the first object.
#[test]
fn an_object_that_shrinks_during_the_link() {
    let scratch = with_old_outputs();
    scratch.write("large.c", "char large[1 << 16] = {[60000] = 1}; int main(void) { return large[0]; }");
    scratch.write("small.c", "int small;").bootlift(&["-c", "large.c", "small.c"]).ok();
    let script = "mkfifo pipe.o; { : >large.o; cat small.o; } >pipe.o & \"$0\" large.o pipe.o -o out/program";
    scratch.run("sh", &["-c", script, STAGE0]).fails(1, &["an input of the link was cut short"]);
    assert_untouched(&scratch);
}

#[test]
fn a_source_that_shrinks_during_its_compile() {
    let scratch = with_old_outputs();
    let padding = " ".repeat(64 << 10);
    scratch.write("large.c", format!("#include \"pipe.h\"\n{padding}int main(void) {{}}\n"));
    let script = "mkfifo pipe.h; { : >large.c; echo; } >pipe.h & \"$0\" large.c -o out/program";
    scratch.run("sh", &["-c", script, STAGE0]).fails(1, &["was cut short"]);
    assert_untouched(&scratch);
}

#[test]
fn the_cache_of_run() {
    let scratch = with_old_outputs();
    scratch.write("large.c", format!("/*{}*/ int main(void) {{ return 7; }}", " ".repeat(256 << 10)));
    set_mode(&scratch, "large.c", 0o644);
    let run = |fault| launch(&scratch, fault, STAGE0, "run large.c");
    // The program cannot be written to memory either, nor to a temporary file.
    run("full-disk").fails(1, &["cannot start 'large.c': No space left on device"]);
    set_mode(&scratch, "out", 0o555);
    let uncached = run("plain-user");
    set_mode(&scratch, "out", 0o755);
    assert_eq!((uncached.status, &*uncached.stderr), (7, ""));
    assert_untouched(&scratch);
    run("kill").fails(KILLED, &[]);
    assert_whole_after_kill(&scratch, STAGE0);
}
