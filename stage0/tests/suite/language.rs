//! The C language, by running programs: those in `tests/language/` and csmith's against gcc's builds of them,
//! and those in `tests/cases/` against their recorded output.

use std::fs;
use std::process::Command;

use ir::{System, Target};

use crate::support::{HOST, LEVELS, ROOT, Ran, Scratch, TESTS, Way, is_full_run};

pub fn sources(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(format!("{TESTS}/{folder}")).unwrap();
    let mut paths: Vec<String> = entries.map(|entry| entry.unwrap().path().display().to_string()).collect();
    paths.retain(|path| path.ends_with(".c") && !path.ends_with(".wasi.c"));
    paths.sort();
    assert!(!paths.is_empty(), "there is no program in {folder}");
    paths
}

fn transcript(ran: Ran) -> String {
    format!("{}exit {}\n", ran.stdout, ran.status)
}

fn check(way: Way, source: &str, expected: &str) {
    for level in LEVELS {
        let actual = transcript(Scratch::on(way).build_and_run(&[level, "-w", source]));
        for (ours, right) in actual.lines().zip(expected.lines()) {
            assert_eq!(ours, right, "{source} at {level} for {way:?}");
        }
        assert_eq!(actual, expected, "{source} at {level} for {way:?}");
    }
}

/// This one makes system calls.
const FOR_LINUX: &str = "/asm.c";
/// These show `char`, `long double` or other things in which Apple's arm64 differs, and clang cannot build them all.
const DIFFER_FOR_APPLE: [&str; 6] =
    ["/atomics.c", "/bit-fields.c", "/frames.c", "/target.c", "/types.c", "/wide.c"];

/// What gcc's build for the same processor does, or where that cannot serve, our own back end's.
fn reference(target: Target, source: &str) -> String {
    if target == Target::Aarch64Macos && DIFFER_FOR_APPLE.iter().any(|name| source.ends_with(name)) {
        return transcript(Scratch::on(target).build_and_run(&["-O0", "-w", source]));
    }
    let scratch = Scratch::on(Target::LINUX.into_iter().find(|linux| linux.arch() == target.arch()).unwrap());
    scratch.gcc(&["-w", source, "-o", "reference", "-lm", "-latomic", "-pthread"]).ok();
    transcript(scratch.run("./reference", &[]))
}

/// The programs whose paths are `wanted`.
pub fn check_programs(way: Way, wanted: impl Fn(&str) -> bool) {
    for source in sources("language").into_iter().filter(|source| wanted(source)) {
        if way.target.system() == System::Linux || !source.ends_with(FOR_LINUX) {
            check(way, &source, &reference(way.target, &source));
        }
    }
}

#[test]
fn programs_behave_as_with_gcc() {
    Target::LINUX.into_iter().for_each(|target| check_programs(target.into(), |_| true));
}

pub fn check_cases(way: Way) {
    for source in sources("cases") {
        let expected = fs::read_to_string(format!("{}out", source.trim_end_matches('c'))).unwrap();
        check(way, &source, &expected);
    }
}

#[test]
fn cases_print_their_recorded_output() {
    Target::LINUX.into_iter().for_each(|target| check_cases(target.into()));
}

#[test]
fn csmith_programs_behave_as_with_gcc() {
    for target in Target::LINUX {
        let count = match (is_full_run(), target == HOST) {
            (true, true) => 200,
            (true, false) => 60,
            (false, true) => 8,
            (false, false) => 4,
        };
        check_csmith(target, count);
    }
}

pub fn check_csmith(target: Target, count: u32) {
    let mut script = Command::new(format!("{ROOT}/scripts/csmith"));
    let output = script
        .args(["1", &count.to_string(), &target.to_string()])
        .env("BOOTLIFT", env!("CARGO_BIN_EXE_bootlift"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
fn options_change_the_language() {
    let scratch = Scratch::new();
    scratch
        .write("wrap.c", "int main(int n, char **v) { int big = 0x7ffffffe + n; return big + 1 > big; }")
        .write("char.c", "int main(void) { char c = -1; return c < 0 || '\\377' < 0; }")
        .write("first.c", "int shared; inline int one(void) { return 1; }")
        .write("second.c", "int shared; int one(void); int main(void) { return one() - 1 + shared; }")
        .write("auto.c", "int main() { auto half = 0.5; return half != 0.5; }");
    scratch.build_and_run(&["-fwrapv", "wrap.c"]).ok();
    scratch.build_and_run(&["-funsigned-char", "char.c"]).ok();
    let unsigned = Scratch::on(Target::Aarch64Linux);
    unsigned.write("char.c", scratch.read("char.c")).build_and_run(&["char.c"]).ok();
    assert_eq!(unsigned.build_and_run(&["-fsigned-char", "char.c"]).status, 1);
    scratch.build_and_run(&["-std=c23", "auto.c"]).ok();
    scratch.build_and_run(&["-fcommon", "-std=gnu89", "first.c", "second.c"]).ok();
    scratch.bootlift(&["-std=gnu89", "first.c", "second.c"]).fails(1, &["shared"]);
    scratch.bootlift(&["-fcommon", "first.c", "second.c"]).fails(1, &["one"]);
}

/// Each is far longer than any nesting limit, and must compile and give zero.
#[test]
fn long_chains_are_not_nesting() {
    const LENGTH: usize = 5000;
    let each = |item: fn(usize) -> String| (1..=LENGTH).map(item).collect::<String>();
    let bodies = [
        format!("{} return 0;", each(|i| format!("if (n == -{i}) return {i}; else "))),
        format!("return 0 {} != {LENGTH};", " + n".repeat(LENGTH)),
        format!("return !({} n);", "n && ".repeat(LENGTH)),
        format!("return ({} n) != {LENGTH} + 1;", "n++, ".repeat(LENGTH)),
        format!("return {} 0;", each(|i| format!("n == -{i} ? {i} : "))),
        format!("switch (n) {{ {} return 0; }} return 1;", each(|i| format!("case {i}: label{i}: "))),
        format!("int a[] = {{ {} }}; return a[{LENGTH} - n] != {LENGTH};", each(|i| format!("{i}, "))),
        format!(
            "static char *a[] = {{ {} }}; return *a[n] != 'x';",
            each(|i| format!("[{LENGTH} - {i}] = \"x\", "))
        ),
    ];
    for body in bodies {
        let scratch = Scratch::new();
        scratch.write("long.c", format!("int main(int n, char **v) {{ {body} }}"));
        scratch.build_and_run(&["-O0", "long.c"]).ok();
    }
}

#[test]
fn the_operations_on_atomic_flags_are_functions_too() {
    let source = "#include <stdatomic.h>
        int main(void) {
            atomic_flag flag = ATOMIC_FLAG_INIT;
            int seen = (atomic_flag_test_and_set)(&flag);
            (atomic_thread_fence)(memory_order_acquire);
            seen += 2 * (atomic_flag_test_and_set_explicit)(&flag, memory_order_acquire);
            (atomic_flag_clear)(&flag);
            (atomic_signal_fence)(memory_order_release);
            seen += 4 * atomic_flag_test_and_set(&flag);
            (atomic_flag_clear_explicit)(&flag, memory_order_release);
            return seen + 8 * atomic_flag_test_and_set(&flag);
        }";
    assert_eq!(Scratch::new().write("a.c", source).build_and_run(&["a.c"]).status, 2);
}
