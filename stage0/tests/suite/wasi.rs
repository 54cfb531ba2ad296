//! Lifted WASI commands: the shared cases, what a program may reach, and how it ends.
//!
//! Most tests are transcripts of `tests/wasi/probe.wasi.c`. They touch only their own scratch folder.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::sync::LazyLock;

use ir::Target;

use crate::support::{HOST, LEVELS, Ran, Scratch, TESTS, Way, builds};

pub const TRAP_STATUS: i32 = 134;

pub fn build_module(source: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.run("clang-19", &["--target=wasm32-wasi", "-O1", "-w", source, "-o", "module.wasm"]).ok();
    scratch.read("module.wasm")
}

pub static PROBE: LazyLock<Vec<u8>> = LazyLock::new(|| build_module(&format!("{TESTS}/wasi/probe.wasi.c")));

/// The probe, marked as bootlift's own modules are.
fn probe_honouring_pwd() -> Vec<u8> {
    [&PROBE, b"\x00\x0d\x0cbootlift:pwd".as_slice()].concat()
}

fn lift(module: &[u8], options: &[&str]) -> Scratch {
    lift_for(HOST, module, options)
}

pub fn lift_for(way: impl Into<Way>, module: &[u8], options: &[&str]) -> Scratch {
    let scratch = Scratch::on(way);
    scratch.write("module", module).build(&[options, &["--from-wasm", "module"]].concat());
    scratch
}

/// The scratch folder's absolute path, with no symbolic link in it.
pub fn top(scratch: &Scratch) -> String {
    scratch.path("").canonicalize().unwrap().display().to_string()
}

/// Runs a shell command with the left sides of `transcript` as input, and expects the whole as output.
/// In both, `TOP` stands for the scratch folder.
#[track_caller]
pub fn check(scratch: &Scratch, command: &str, transcript: &str) {
    let top = top(scratch);
    let transcript = transcript.replace("TOP", &top);
    let lines: Vec<_> = transcript.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let input: String = lines.iter().flat_map(|line| [line.split_once(" =>").unwrap().0, "\n"]).collect();
    let output = scratch.run_with_input("sh", &["-c", &command.replace("TOP", &top)], input.as_bytes()).ok();
    for (got, expected) in output.lines().zip(&lines) {
        assert_eq!(got, *expected, "from {command}");
    }
    assert_eq!(output.lines().count(), lines.len());
}

/// Shell words that run a program as it is, and as where `openat2` is missing or filtered out.
pub fn launchers(scratch: &Scratch) -> [String; 3] {
    const ENOSYS: i32 = 38;
    const EPERM: i32 = 1;
    scratch.run("gcc", &[&format!("{TESTS}/wasi/without_openat2.c"), "-o", "without"]).ok();
    let without = |error| format!("{} {error}", scratch.path("without").display());
    [String::new(), without(ENOSYS), without(EPERM)]
}

fn as_case_output(ran: &Ran) -> String {
    let status = if ran.status == TRAP_STATUS { "trap".into() } else { ran.status.to_string() };
    format!("{}exit {status}\n", ran.stdout)
}

fn check_case(way: Way, name: &str, module: &[u8], options: &[&str], launcher: &str) {
    let expected = fs::read_to_string(format!("{TESTS}/cases/{name}.out")).unwrap();
    let scratch = lift_for(way, module, options);
    let program = scratch.command_for("./program").join(" ");
    let ran = scratch.run("sh", &["-c", &format!("mkdir empty && cd empty && exec {launcher} {program}")]);
    assert_eq!(as_case_output(&ran), expected, "{name} {way:?} {options:?} {launcher}\n{}", ran.stderr);
}

pub fn check_cases(way: Way, level: &str) {
    for name in [
        "dead-code-and-endless-loops",
        "multi-value-results-and-block-params",
        "shift-rotate-divide-constant-operands",
    ] {
        let module = fs::read(format!("{TESTS}/cases/{name}.wat")).unwrap();
        check_case(way, name, &module, &[level, "--verify"], "");
    }
    for (name, module) in C_CASES.iter() {
        check_case(way, name, module, &[level, "--verify", "--dir", "."], "");
    }
}

static C_CASES: LazyLock<[(&str, Vec<u8>); 3]> = LazyLock::new(|| {
    ["path-operation-errors", "poll-clock-subscriptions", "readdir-large-directory"]
        .map(|name| (name, build_module(&format!("{TESTS}/cases/{name}.wasi.c"))))
});

#[test]
fn cases() {
    builds().for_each(|(target, level)| check_cases(target.into(), level));
}

#[test]
fn path_errors_are_the_same_in_every_mode() {
    let (name, module) = &C_CASES[0];
    check_case(HOST.into(), name, module, &[], "");
    let tools = Scratch::new();
    for launcher in &launchers(&tools)[1..] {
        check_case(HOST.into(), name, module, &["--dir", "."], launcher);
    }
}

#[test]
fn descriptors() {
    check_descriptors(HOST);
}

pub fn check_descriptors(target: Target) {
    let scratch = lift_for(target, &PROBE, &["--dir", "."]);
    scratch.write("folder/file", "0123456789");
    check(
        &scratch,
        &scratch.command_for("./program").join(" "),
        "open folder/file r => 4
         open folder/file w => 5
         open folder/file rw => 6
         fd-status 4 => type 4 flags 0 r-
         fd-status 5 => type 4 flags 0 -w
         fd-status 6 => type 4 flags 0 rw
         fd-write 4 x => BADF
         fd-read 5 => BADF
         fd-write 5 ab => ok
         fd-write-at 5 4 => ok
         fd-skip 5 0 => 2
         fd-skip 5 -3 => INVAL
         fd-read-at 4 1 => b23@56789
         fd-truncate 6 6 => ok
         fd-flags 5 1 => ok
         fd-status 5 => type 4 flags 1 -w
         fd-write 5 end => ok
         fd-skip 5 0 => 9
         fd-read 6 => ab23@5end
         fd-flags 1 4 => NOTSUP
         fd-shutdown 4 => NOTSOCK
         fd-shutdown 99 => BADF
         fd-renumber 4 9 => BADF
         fd-renumber 4 4 => ok
         fd-renumber 4 5 => ok
         fd-status 5 => type 4 flags 0 r-
         fd-close 4 => BADF
         open folder r => 4
         fd-status 4 => type 3 flags 0 --
         fd-skip 4 0 => BADF
         fd-skip 3 0 => BADF
         fd-shutdown 4 => NOTSOCK
         stat 4:file => 9 bytes
         stat 4:.. => PERM
         stat 5:file => NOTDIR
         stat 0:file => NOTDIR
         fd-close 3 => ok
         stat :folder => BADF",
    );
}

#[test]
fn default_access_has_the_users_files_and_environment() {
    let scratch = lift(&PROBE, &["--env", "SET=new", "--env", "ADDED=a=b"]);
    scratch.write("work/here", "one").write("above", "two");
    check(
        &scratch,
        "cd work && KEPT=kept SET=old ../program '' 'two words'",
        "arguments => [][two words]
         variable KEPT => kept
         variable SET => new
         variable ADDED => a=b
         read here => one
         read ./here => one
         read ../above => two
         read TOP/work/here => one
         read :TOP/above => two
         symlink TOP/above link => ok
         read link => two
         mkdir TOP/work/made => ok
         stat made => directory",
    );
}

#[test]
fn rights_can_be_dropped_but_not_regained() {
    let scratch = lift(&PROBE, &["--dir", "."]);
    scratch.write("folder/file", "text");
    // Each right by its bit, and a call that needs it.
    let on_file = [
        (1, "fd-read 4"),
        (1, "fd-read-at 4 0"),
        (2, "fd-skip 4 1"),
        (2, "fd-write-at 4 0"),
        (3, "fd-flags 4 1"),
        (5, "fd-skip 4 0"),
        (6, "fd-write 4 x"),
        (22, "fd-truncate 4 0"),
        (23, "fd-touch 4"),
    ];
    let on_folder = [
        (9, "mkdir 4:new"),
        (10, "visit 4:new c"),
        (11, "link 4:file new"),
        (12, "link folder/file 4:new"),
        (13, "read 4:file"),
        (14, "fd-parent 4"),
        (15, "readlink 4:file"),
        (16, "rename 4:file new"),
        (17, "rename folder/file 4:new"),
        (18, "stat 4:file"),
        (19, "visit 4:file t"),
        (20, "touch 4:file"),
        (24, "symlink file 4:new"),
        (25, "rmdir 4:file"),
        (26, "unlink 4:file"),
    ];
    let mut transcript = String::new();
    for (opened, calls) in [("folder/file rw", &on_file[..]), ("folder r", &on_folder)] {
        for (bit, call) in calls {
            transcript += &format!(
                "open {opened} => 4
                 fd-drop 4 {bit} => ok
                 {call} => NOTCAPABLE
                 fd-regain 4 {bit} => NOTCAPABLE
                 fd-close 4 => ok\n"
            );
        }
    }
    transcript += "fd-disinherit 3 6 => ok
                   open :folder/file w => NOTCAPABLE
                   open :folder r => 4
                   open 4:file rw => NOTCAPABLE
                   open 4:file r => 5
                   fd-drop 5 2 => ok
                   fd-read 5 => text
                   fd-drop 5 1 => ok
                   fd-status 5 => type 4 flags 0 --";
    check(&scratch, "./program", &transcript);
}

#[test]
fn a_grant_outside_the_sandbox_takes_nothing_away() {
    let shared = Scratch::new();
    shared.write("file", "fixed");
    let folder = top(&shared);
    let scratch = lift(&PROBE, &["--no-sandbox", "--dir", &folder, "--dir", "."]);
    scratch.write("work/here", "here").write("above", "above");
    let transcript = format!(
        "read {folder}/file => fixed
         read here => here
         read ../above => above"
    );
    check(&scratch, "cd work && ../program", &transcript);
}

#[test]
fn modules_that_honour_pwd_get_the_real_root() {
    let scratch = lift(&probe_honouring_pwd(), &[]);
    scratch.write("work/here", "here").write("above", "above");
    symlink("work", scratch.path("alias")).unwrap();
    check(
        &scratch,
        "cd alias && ../program",
        "preopens => [/]
         variable PWD => TOP/work
         read TOP/work/here => here
         read TOP/above => above",
    );
    let scratch = lift(&probe_honouring_pwd(), &["--dir", "./data/"]);
    scratch.write("data/file", "");
    check(&scratch, "./program", "preopens => [/data]\nenvironment => [PWD=/]");
}

#[test]
fn the_sandbox_has_only_what_is_granted() {
    let scratch = lift(&PROBE, &["--sandbox"]);
    check(&scratch, "./program", "preopens => ok\nenvironment => ok\nread :module => BADF");

    let directories = ["--dir", "one::/data", "--dir", "two::."];
    let variables = ["--env", "PASSED", "--env", "ABSENT", "--env", "SET=1", "--env", "SET= $x=/y"];
    let scratch = lift(&PROBE, &[directories.as_slice(), &variables].concat());
    scratch.write("later/one/file", "one").write("later/two/file", "two");
    check(
        &scratch,
        "cd later && PASSED=yes HIDDEN=no ../program TOP/module",
        "preopens => [/][/data]
         environment => [PASSED=yes][SET= $x=/y]
         read /data/file => one
         read file => two
         read TOP/module => NOENT
         rename /data/file moved => ok
         read /moved => one",
    );
    scratch.run("./program", &[]).fails(1, &["cannot open directory two: no such directory"]);
    let output = scratch.run_with_input("sh", &["-c", "cd later && ../program"], b"write \xe9 text\n");
    assert!(output.ok().ends_with("=> ILSEQ\n"));
}

#[test]
fn a_module_learns_its_target_and_sets_the_run_bit() {
    check_conventions(HOST);
}

pub fn check_conventions(target: Target) {
    let scratch = lift_for(target, &PROBE, &["--dir", "."]);
    check(
        &scratch,
        &format!("umask 027 && {}", scratch.command_for("./program").join(" ")),
        &format!(
            "query target => {target}
         query other => NOENT
         write plain x => ok
         write-executable tool x => ok"
        ),
    );
    let mode = |name| fs::metadata(scratch.path(name)).unwrap().mode() & 0o777;
    assert_eq!((mode("plain"), mode("tool")), (0o640, 0o750));
}

#[test]
fn exit_statuses_pass_through() {
    let scratch = lift(&PROBE, &[]);
    for status in [0, 1, 10, 125, 200, 255] {
        let ran = scratch.run_with_input("./program", &[], format!("exit {status}").as_bytes());
        assert_eq!((ran.status, ran.stderr.as_str()), (status, ""));
    }
}

#[test]
fn a_trap_names_its_kind_and_its_callers() {
    for (body, kind) in [
        ("unreachable", "unreachable"),
        ("(drop (i32.load (i32.const 65533)))", "out of bounds"),
        ("(drop (i32.div_u (i32.const 1) (i32.load (i32.const 0))))", "divide by zero"),
        ("(call $middle) (call $middle)", "stack"),
        ("(drop (call $random (i32.const 65535) (i32.const 2)))", "out of bounds"),
    ] {
        // The module closes its standard error first, which must not silence the report.
        let module = format!(
            r#"(module
                 (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
                 (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
                 (memory (export "memory") 1)
                 (func $innermost {body})
                 (func $middle (call $innermost) (i32.store (i32.const 8) (i32.const 1)))
                 (func (export "_start") (drop (call $close (i32.const 2))) (call $middle)))"#
        );
        for level in LEVELS {
            let ran = lift(module.as_bytes(), &[level]).run("./program", &[]);
            ran.fails(TRAP_STATUS, &[kind, "innermost", "middle"]);
        }
    }
}
