//! The bundled libc. Each program in `runtime/tests/AREA/` must print what it prints when it is built with
//! gcc and glibc, and end with the same status. `LIBC_TEST=text` runs only those whose path holds the text.
//! An area that is named after an architecture is only for that one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use ir::Target;

use crate::support::{HOST, LEVELS, ROOT, Ran, Scratch, TESTS, scratches};

const SIGABRT_STATUS: i32 = 134;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn programs(target: Target) -> Vec<(Target, String)> {
    let filter = std::env::var("LIBC_TEST").unwrap_or_default();
    let is_foreign = |area: &Path| {
        Target::LINUX.iter().any(|&other| other != target && area.ends_with(other.architecture()))
    };
    entries(&Path::new(ROOT).join("runtime/tests"))
        .filter(|area| area.is_dir() && !is_foreign(area))
        .flat_map(|area| entries(&area))
        .map(|path| path.into_os_string().into_string().unwrap())
        .filter(|path| path.ends_with(".c") && path.contains(&filter))
        .map(|path| (target, path))
        .collect()
}

fn reference(target: Target, source: &str) -> Ran {
    let scratch = Scratch::on(target);
    // Without builtins the answers are glibc's, not the ones that gcc works out itself.
    scratch.gcc(&["-w", "-fno-builtin", source, "-o", "program", "-lm", "-lresolv", "-pthread"]).ok();
    scratch.run("./program", &[])
}

fn difference(target: Target, source: &str, level: &str, expected: &Ran) -> Option<String> {
    let scratch = Scratch::on(target);
    let built = scratch.bootlift(&[level, "--verify", source, "-o", "program"]);
    if built.status != 0 {
        return Some(format!("does not compile:\n{}", built.stderr));
    }
    let ran = scratch.run("./program", &[]);
    if (ran.status, &ran.stdout) == (expected.status, &expected.stdout) {
        return None;
    }
    let same = ran.stdout.lines().zip(expected.stdout.lines()).take_while(|(a, b)| a == b).count();
    let describe = |ran: &Ran| format!("status {}, {:?}", ran.status, ran.stdout.lines().nth(same));
    Some(format!(
        "line {}\n  glibc: {}\n  ours:  {}\n{}",
        same + 1,
        describe(expected),
        describe(&ran),
        ran.stderr
    ))
}

#[test]
fn programs_behave_as_with_glibc() {
    let programs = Target::LINUX.map(programs).concat();
    assert!(!programs.is_empty(), "no test program was found");
    let (queue, failures) = (Mutex::new(programs), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().pop();
    let work = || {
        while let Some((target, source)) = next() {
            let expected = reference(target, &source);
            assert!(!expected.stdout.is_empty(), "{source} prints nothing");
            for level in LEVELS {
                if let Some(text) = difference(target, &source, level, &expected) {
                    failures.lock().unwrap().push(format!("{source} at {level} for {target}: {text}"));
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_gcc_object_finds_its_stack_protector() {
    for scratch in scratches() {
        scratch.write(
            "fill.c",
            "void fill(int n) { volatile char bytes[8], *at = bytes; while (n--) *at++ = 1; }",
        );
        scratch
            .write("main.c", "void fill(int); int main(int argc, char **argv) { fill(argc == 1 ? 8 : 12); }");
        scratch.gcc(&["-O1", "-fstack-protector-all", "-c", "fill.c"]).ok();
        scratch.build_and_run(&["main.c", "fill.o"]).ok();
        scratch.run("./program", &["overflow"]).fails(SIGABRT_STATUS, &["stack has overflowed"]);
    }
}

#[test]
fn the_canary_is_random_from_the_start_and_in_every_thread() {
    for target in Target::ALL {
        let scratch = Scratch::on(target);
        let first = scratch.build_and_run(&[&format!("{TESTS}/libc/canary.c")]).ok();
        assert!((0..2).any(|_| scratch.run("./program", &[]).ok() != first), "{target} repeats {first}");
        let failed = scratch.run("./program", &["fail"]);
        assert!(failed.status != 0 && failed.stderr.contains("stack has overflowed"), "{target}: {failed:?}");
    }
}

#[test]
fn a_module_without_a_canary_asks_for_no_random_bytes() {
    let scratch = Scratch::on(Target::Wasm32Wasi);
    scratch.write("a.c", "int main(void) {}").bootlift(&["a.c", "-o", "a.wat"]).ok();
    let text = String::from_utf8(scratch.read("a.wat")).unwrap();
    assert!(text.contains("proc_exit") && !text.contains("random_get"));
}

/// On AArch64 gcc calls a function for each atomic operation, and for all arithmetic in long double.
#[test]
fn a_gcc_object_finds_its_support_routines() {
    let source = format!("{TESTS}/libc/support_routines.c");
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.gcc(&["-O1", "-moutline-atomics", "-c", &source, "-o", "object.o"]).ok();
    scratch.gcc(&["object.o", "-o", "reference"]).ok();
    assert_eq!(scratch.build_and_run(&["object.o"]).ok(), scratch.run("./reference", &[]).ok());
}

#[test]
fn aarch64_pages_may_be_large() {
    let scratch = Scratch::on(Target::Aarch64Linux);
    scratch.bootlift(&[&format!("{TESTS}/libc/pages.c"), "-o", "program"]).ok();
    for size in ["4096", "16384", "65536"] {
        let output = scratch.run("qemu-aarch64", &["-p", size, "program"]).ok();
        assert_eq!(output, format!("page {size}, guard {size}, misaligned by 0, kept 7\n"));
    }
}

#[test]
fn freeing_twice_in_a_row_aborts() {
    for size in ["-DSIZE=24", "-DSIZE=5000"] {
        let scratch = Scratch::new();
        scratch.write(
            "twice.c",
            "#include <stdlib.h>\nint main(void) { void *volatile p = malloc(SIZE); free(p); free(p); }",
        );
        scratch.build_and_run(&[size, "twice.c"]).fails(SIGABRT_STATUS, &["already free"]);
    }
}

#[test]
fn large_blocks_stay_within_the_limit_on_mappings() {
    let scratch = Scratch::new();
    scratch.build(&[&format!("{TESTS}/libc/mappings.c")]);
    for way in ["large with gaps", "large to small", "large to large", "huge to large"] {
        assert_eq!(scratch.run("./program", &[way]).status, 0, "{way}");
    }
}

#[test]
fn the_standards_hold_where_glibc_is_no_reference() {
    for target in [HOST, Target::X86_64Macos] {
        Scratch::on(target).build_and_run(&["-w", &format!("{TESTS}/libc/beyond_glibc.c")]).ok();
    }
}

#[test]
fn text_is_handled_on_every_system() {
    for target in Target::ALL {
        Scratch::on(target).build_and_run(&[&format!("{TESTS}/libc/text.c")]).ok();
    }
}

#[test]
fn a_name_server_is_not_trusted() {
    for scratch in scratches() {
        let network = format!("-I{ROOT}/runtime/tests/network");
        scratch.build_and_run(&[&network, &format!("{TESTS}/libc/bad_answers.c")]).ok();
    }
}

#[test]
fn passwords_hash_as_elsewhere() {
    for scratch in scratches() {
        scratch.build_and_run(&[&format!("{TESTS}/libc/crypt.c"), "-lcrypt"]).ok();
    }
}

#[test]
fn large_atomics_take_their_lock_with_either_libc() {
    for libc in ["--libc=bundled", "--libc=system"] {
        Scratch::new().build_and_run(&[libc, &format!("{TESTS}/libc/large_atomics.c")]).ok();
    }
}

#[test]
fn the_vdso_may_have_either_hash_table() {
    let scratch = Scratch::new();
    let others: String = (0..20).map(|nth| format!("void other_{nth}(void) {{}}\n")).collect();
    scratch.write(
        "vdso.c",
        others + "int __vdso_clock_gettime(int clock, long *now) { *now = 1234; return 0; }",
    );
    scratch.build(&[&format!("{TESTS}/libc/vdso.c")]);
    for style in ["gnu", "sysv"] {
        // Like the kernel's, the image is one segment.
        let layout = format!("-Wl,-N,--hash-style={style}");
        scratch.gcc(&["-shared", "-nostdlib", &layout, "vdso.c", "-o", "libvdso.so"]).ok();
        scratch.run("./program", &[]).ok();
    }
}

#[test]
fn a_sent_signal_is_no_trap() {
    let [host, module] = ["c", "wat"].map(|kind| format!("{TESTS}/libc/sent_signals.{kind}"));
    for target in Target::LINUX.into_iter().chain(Target::MACOS) {
        let scratch = Scratch::on(target);
        scratch.build(&[&host, &module]);
        // The test loader dies of Linux's signals.
        for (name, number) in [("ILL", 4), ("BUS", 7), ("SEGV", 11)] {
            for source in ["self", "child"] {
                let outcome = |action| {
                    let ran = scratch.run("./program", &[name, action, source]);
                    (ran.status, ran.stdout)
                };
                assert_eq!(
                    ["handle", "ignore", "default"].map(outcome),
                    [(0, "handled 1\n".into()), (0, "handled 0\n".into()), (128 + number, String::new())],
                    "SIG{name} from {source} on {target}"
                );
            }
        }
        for action in ["ignore", "default"] {
            assert_eq!(scratch.run("./program", &["SEGV", action, "fault"]).status, 128 + 11, "{target}");
        }
    }
}

#[test]
fn fortified_calls_stop_where_glibcs_do() {
    let source = format!("{TESTS}/libc/fortified.c");
    for level in 1..=3 {
        let (host, define) = (Scratch::new(), format!("-D_FORTIFY_SOURCE={level}"));
        host.gcc(&["-w", "-O2", &define, &source, "-o", "reference"]).ok();
        let expected = host.run("./reference", &[]).ok();
        let others = [Target::Aarch64Linux, Target::X86_64Macos, Target::Aarch64Macos];
        for target in [HOST, others[level - 1]] {
            let printed = Scratch::on(target).build_and_run(&["-w", &define, &source]).ok();
            let differences: Vec<_> = printed.lines().zip(expected.lines()).filter(|(a, b)| a != b).collect();
            assert!(printed == expected, "{define} for {target}: {differences:#?}");
        }
    }
}

#[test]
fn fortified_calls_stop_in_wasm() {
    let source = "#include <stdio.h>
        int main(int argc, char **argv) { char text[4]; sprintf(text, \"%d\", 998 + argc); puts(text); }";
    let scratch = Scratch::on(Target::Wasm32Wasi);
    assert_eq!(scratch.write("a.c", source).build_and_run(&["-D_FORTIFY_SOURCE=2", "a.c"]).ok(), "999\n");
    let ran = scratch.run("./program", &["longer"]);
    assert!(ran.status != 0 && ran.stderr.contains("would overflow"), "{ran:?}");
}

#[test]
fn hello_stays_small() {
    for scratch in scratches() {
        for (call, limit) in [("puts(\"hello\")", 4 << 10), ("printf(\"hello %d\\n\", argc)", 18 << 10)] {
            scratch
                .write("a.c", format!("#include <stdio.h>\nint main(int argc, char **argv) {{ {call}; }}"));
            let size = scratch.build(&["-s", "a.c"]).read("program").len();
            assert!(size <= limit, "{call} takes {size} bytes");
        }
    }
}

#[test]
fn unwanted_pages_read_as_zeros() {
    let source = "#include <sys/mman.h>
        int main(void) {
            char *page = mmap(0, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            page[100] = 1;
            return madvise(page, 1, MADV_DONTNEED) || page[100];
        }";
    for target in [HOST, Target::Wasm32Wasi] {
        Scratch::on(target).write("a.c", source).build_and_run(&["a.c"]).ok();
    }
}
