//! Builds through LLVM: that programs behave as they do natively, and the options and errors around it.

use std::fs;

use ir::Target;

use crate::programs::{C_PROGRAMS, check_boolector, check_c_file_by_file, check_c_program, check_module};
use crate::support::{HOST, Ran, Route, Scratch, Way, chosen, is_full_run};
use crate::{abi, exceptions, language, wasi};

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/llvm");
pub const TARGETS: [Target; 4] =
    [Target::X86_64Linux, Target::Aarch64Linux, Target::X86_64Macos, Target::Aarch64Macos];
const TRAP_STATUS: i32 = 134;

pub fn way(target: Target) -> Way {
    Way { target, route: Route::Llvm }
}

fn scratch() -> Scratch {
    Scratch::on(way(HOST))
}

fn text(scratch: &Scratch, name: &str) -> String {
    String::from_utf8(scratch.read(name)).unwrap()
}

#[test]
fn c_cases() {
    chosen([HOST], Target::LINUX).into_iter().for_each(|target| language::check_cases(way(target)));
}

#[test]
fn language_programs() {
    let samples = ["/asm.c", "/vectors.c", "/frames.c", "/calls.c"];
    for (target, sample) in TARGETS.into_iter().zip(samples) {
        language::check_programs(way(target), |source| is_full_run() || source.ends_with(sample));
    }
}

/// Each side of the calls is LLVM's once, and clang's once.
#[test]
fn aggregates_travel_as_apple_says() {
    for seed in chosen([15], 1..16) {
        let scratch = Scratch::on(way(Target::Aarch64Macos));
        let expected = format!("{} checks", abi::write_sources(seed, &scratch));
        for [ours, theirs] in [["caller.c", "callee.c"], ["callee.c", "caller.c"]] {
            scratch.clang(&["-c", theirs, "-o", "theirs.o"]).ok();
            assert_eq!(
                scratch.build_and_run(&["-O0", "-w", ours, "theirs.o"]).ok(),
                expected,
                "{seed} {ours}"
            );
        }
    }
}

#[test]
fn code_is_optimized_for_size() {
    let scratch = Scratch::new();
    let printed = scratch.write("sum.c", SUM).bootlift(&["-Os", "-c", "--emit-opt-ir", "sum.c"]).ok();
    assert!(!printed.contains("@add") && !printed.contains("<4 x i32>"), "{printed}");
}

#[test]
fn a_nan_from_c_loses_its_sign_to_a_mask() {
    let source = "volatile unsigned zero;
        int main(void) {
            union { float number; unsigned bits; } made = {zero * __builtin_inff()};
            return (made.bits & 0x7fffffff) >> 24;
        }";
    assert_eq!(scratch().write("p.c", source).build_and_run(&["p.c"]).status, 0x7f);
}

#[test]
fn every_native_target() {
    let narrow = "#define ALL long a, long b, long c, long d, long e, long f, long g, long h, char i, short j, char k, int l
        int narrow_again(ALL);
        int narrow(ALL) { return narrow_again(a, b, c, d, e, f, g, h, k, j + 3, i, l); }";
    for target in TARGETS {
        let scratch = Scratch::on(way(target));
        scratch.write("narrow.c", narrow).bootlift(&["-c", "narrow.c"]).ok();
        let output =
            scratch.build_and_run(&["--profile", &format!("{FIXTURES}/platform.c"), "narrow.o"]).ok();
        assert_eq!(output, "first\n8 3514 0.12\nearlier\nlast\n", "{target}");
        assert!(scratch.read("bootlift.profile").starts_with(b"blprof"));
    }
}

#[test]
fn wasm_cases() {
    for (target, level) in chosen([(HOST, "-O0")], [(HOST, "-O0"), (HOST, "-O3")]) {
        wasi::check_cases(way(target), level);
    }
}

#[test]
fn exceptions_and_tail_calls() {
    for target in chosen([HOST, Target::Aarch64Macos], TARGETS) {
        exceptions::check_cxx(way(target), "-O2");
    }
    for target in chosen([], Target::LINUX) {
        exceptions::check_cases(way(target), "-O3");
    }
    exceptions::check_tail_calls(way(HOST), "-O0");
}

#[test]
fn real_programs() {
    for name in chosen(["bzip2"], C_PROGRAMS) {
        let level = if name == "sqlite" { "-O0" } else { "-O2" };
        check_c_program(name, way(HOST), level);
        if is_full_run() {
            check_module(name, way(HOST), level);
        }
    }
    if is_full_run() {
        check_c_file_by_file("zlib", way(Target::Aarch64Linux), "-O2");
        check_boolector(way(HOST), "-O0");
    }
}

#[test]
fn the_rules_of_wasm_survive_optimization() {
    chosen(Target::LINUX, TARGETS).into_iter().for_each(|target| check_rules(way(target), "-O3"));
}

pub fn check_rules(way: Way, level: &str) {
    let [host, module, expected] = ["c", "wat", "out"].map(|kind| format!("{FIXTURES}/rules.{kind}"));
    let output = Scratch::on(way).build_and_run(&[level, &host, &module]).ok();
    assert_eq!(output, fs::read_to_string(&expected).unwrap(), "{way:?}");
}

#[test]
fn a_canary_stops_an_overflow() {
    let source = "#include <stdlib.h>
        __attribute__((noinline)) void fill(volatile char *to, int count) { while (count--) *to++ = 'x'; }
        __attribute__((noinline)) void copy(int count) { char name[16]; fill(name, count); }
        int main(int argc, char **argv) { copy(atoi(argv[1])); }";
    let kinds = TARGETS
        .into_iter()
        .zip(["", "-strong", "-all", "-strong"])
        .map(|(target, kind)| (target, kind, "bundled"));
    for (target, kind, libc) in kinds.chain([(HOST, "-strong", "system")]) {
        let scratch = Scratch::on(way(target));
        scratch.write("p.c", source).build(&["p.c", &format!("-fstack-protector{kind}"), "--libc", libc]);
        let statuses = ["16", "24"].map(|count| scratch.run("./program", &[count]).status);
        assert_eq!(statuses, [0, 134], "{target} {libc}");
    }
}

#[test]
fn functions_are_aligned_and_marked() {
    let source = "#include <string.h>
        int first(void) { return 1; }
        __attribute__((aligned(1024))) int second(void) { return 2; }
        int main(void) {
            int (*volatile address)(void) = second;
            return (long)address % 1024 != 0 || memcmp(address, \"\\xf3\\x0f\\x1e\\xfa\", 4);
        }";
    let scratch = scratch();
    scratch.write("p.c", source).build_and_run(&["p.c", "-fcf-protection"]).ok();
    scratch.bootlift(&["-c", "--backend=llvm", "-fcf-protection", "p.c"]).ok();
    assert!(scratch.run("readelf", &["-n", "p.o"]).ok().contains("IBT, SHSTK"));
}

#[test]
fn large_frames_meet_the_guard_page() {
    for target in Target::LINUX {
        let ran = Scratch::on(way(target)).build_and_run(&["-O1", &format!("{FIXTURES}/guard_page.c")]);
        assert_eq!(ran.ok(), "stopped 1, overwritten 0\n".repeat(3), "{target}");
    }
}

/// With `-fexceptions` gcc's cleanups run by unwinding, as destructors do.
#[test]
fn unwinding_passes_through_c() {
    let host = r#"#include <pthread.h>
        #include <stdio.h>
        extern int calls;
        void apply(void (*)(void));
        static void leave(void) { pthread_exit(NULL); }
        static void report(int *unused) { printf("cleaned up after %d", calls); }
        static void *work(void *unused) { __attribute__((cleanup(report))) int guard; apply(leave); return NULL; }
        int main(void) { pthread_t thread; return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL); }"#;
    for target in Target::LINUX {
        let scratch = Scratch::on(target);
        scratch
            .write("host.c", host)
            .write("apply.c", "int calls; void apply(void (*f)(void)) { calls++; f(); calls++; }");
        scratch.bootlift(&["-c", "--backend=llvm", "apply.c"]).ok();
        scratch.gcc(&["-fexceptions", "host.c", "apply.o", "-o", "program"]).ok();
        assert_eq!(scratch.run("./program", &[]).ok(), "cleaned up after 1", "{target}");
    }
}

#[test]
fn a_switch_has_a_line() {
    let source = "int main(int count, char **words) {
        switch (count) { case 0: return 5; case 1: return 7; case 2: return 1; case 3: return 9; case 4: return 2; }
    }";
    assert_eq!(scratch().write("p.c", source).build_and_run(&["-g", "p.c"]).status, 7);
}

#[test]
fn loads_keep_their_traps() {
    crate::c_output::check_kept_traps(&Target::LINUX.map(way));
}

/// On x86-64 the last two arguments are on the stack, and take 24 bytes.
#[test]
fn a_vector_on_the_stack_in_a_module_with_tail_calls() {
    let module = format!(
        r#"(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
        (memory (export "memory") 1)
        (type $long (func (param {}{}) (result i32)))
        (table funcref (elem $sum $call))
        (func $sum (type $long) (i32.add (i32x4.extract_lane 1 (local.get 8)) (local.get 15)))
        (func $call (result i32) {}{} (call_indirect (type $long) (i32.load (i32.const 0))))
        (func $jump (result i32) (return_call_indirect (result i32) (i32.eqz (i32.load (i32.const 0)))))
        (func (export "_start") (call $exit (call $jump)))"#,
        "v128 ".repeat(9),
        "i32 ".repeat(7),
        "(v128.const i32x4 0 40 0 0)".repeat(9),
        "(i32.const 2)".repeat(7),
    );
    assert_eq!(scratch().write("m.wat", module).build_and_run(&["m.wat"]).status, 42);
}

/// After a callee has popped its arguments, LLVM for AArch64 may reload a register before it has restored the stack
/// pointer. Whether it does is up to its register allocator, so this looks at the text.
#[test]
fn only_the_two_sides_of_a_tail_call_have_its_convention() {
    let module = format!(
        r#"(func $long (export "long") (param {}))
           (func $to (export "to") (param i64))
           (func $from (export "from") (param f32) (return_call $to (i64.const 0)))"#,
        "i32 ".repeat(11)
    );
    let scratch = Scratch::on(Target::Aarch64Linux);
    let printed = scratch.write("m.wat", module).bootlift(&["-O0", "--emit=llvm", "m.wat"]).ok();
    for head in ["internal void @long.", "internal tailcc void @to.", "internal tailcc void @from."] {
        assert!(printed.contains(head), "no {head} in:\n{printed}");
    }
}

#[test]
fn any_name_is_plain_text_and_returns_in_a_backtrace() {
    let names = ["llvm.trap", "llvm", "memcpy", "_start", "memcpy", ".L1", "\\\"@%;$\\\\ x", "é", "1"];
    let mut module = String::new();
    for (nth, name) in names.iter().enumerate() {
        module += &format!("(func $f{nth} (@name \"{name}\") (call $f{}))\n", nth + 1);
    }
    module +=
        &format!("(func $f{} (@name \"last\") unreachable) (export \"_start\" (func $f0))", names.len());
    let report = |scratch: Scratch| {
        let ran = scratch.write("m.wat", format!("(module {module})")).build_and_run(&["-O1", "m.wat"]);
        ran.fails(TRAP_STATUS, &["    in last\n    in 1\n", "in memcpy\n    in llvm\n    in llvm.trap\n"]);
        ran.stderr
    };
    assert_eq!(report(scratch()), report(Scratch::new()));

    let scratch = scratch();
    scratch.write(
        "-names.c",
        r#"#include <stdio.h>
           static int memcpy(int n) { return n + 1; }
           int odd(void) __asm__("a \"b\\");
           int odd(void) { return 2; }
           struct big { char bytes[9999]; } a = {"\"\\\n"}, b;
           int main(void) { struct big *volatile to = &b; *to = a; printf("%d %s", memcpy(odd()), to->bytes); }"#,
    );
    assert_eq!(scratch.build_and_run(&["-O0", "-w", "./-names.c"]).ok(), "3 \"\\\n");
    scratch.write("intrinsic.c", "int f(void) __asm__(\"llvm.trap\"); int g(void) { return f(); }");
    scratch
        .bootlift(&["--emit=llvm", "intrinsic.c"])
        .fails(1, &["LLVM cannot have a symbol named `llvm.trap`"]);
}

#[test]
fn the_text_is_deterministic_and_needs_no_llvm() {
    let scratch = Scratch::new();
    for input in ["rules.c", "rules.wat"].map(|name| format!("{FIXTURES}/{name}")) {
        let printed = with_variable(&scratch, "PATH=/nowhere", &["--emit=llvm", "-j1", &input]).ok();
        scratch.bootlift(&[&input, "-j2", "-o", "out.ll"]).ok();
        assert_eq!(text(&scratch, "out.ll"), printed);
        scratch.run("llvm-as-19", &["out.ll"]).ok();
    }
}

const SUM: &str = "static int add(int a, int b) { return a + b; }
    int sum(const int *row, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) total = add(total, row[i]);
        return total;
    }";

#[test]
fn optimized_text_and_remarks() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM);
    let plain = scratch.bootlift(&["--emit=llvm", "sum.c"]).ok();
    assert!(plain.contains("getelementptr") && !plain.contains("inttoptr"), "{plain}");
    let ran = scratch.bootlift(&["-c", "--emit-opt-ir", "--opt-remarks", "sum.c"]);
    ran.fails(
        0,
        &["remark: in sum: inline: 'add' inlined into 'sum'", "in sum: loop-vectorize: vectorized loop"],
    );
    assert!(ran.stdout.contains("<4 x i32>"), "{}", ran.stdout);
    assert!(scratch.bootlift(&["-S", "--backend=llvm", "sum.c"]).ok().contains("paddd"));
}

#[test]
fn objects_link_with_those_of_gcc() {
    let scratch = Scratch::new();
    scratch
        .write("sum.c", SUM)
        .write("main.c", "int sum(); int main(void) { return sum((int[]){4, 5}, 2); }");
    scratch.bootlift(&["-c", "--backend=llvm", "sum.c"]).ok();
    scratch.gcc(&["main.c", "sum.o", "-o", "by-gcc"]).ok();
    assert_eq!(scratch.run("./by-gcc", &[]).status, 9);
    scratch.gcc(&["-c", "main.c"]).ok();
    assert_eq!(scratch.build_and_run(&["--backend=llvm", "main.o", "sum.c"]).status, 9);
}

#[test]
fn a_profile_guides_the_build() {
    let scratch = scratch();
    let source = "volatile int seen;
        __attribute__((noinline)) void step(int n) { if (n % 100 == 0) seen++; }
        int main(void) { for (int n = 0; n < 1000; n++) step(n); return seen; }";
    scratch.write("steps.c", source).build(&["--profile", "steps.c"]);
    for _ in 0..2 {
        assert_eq!(scratch.run("./program", &[]).status, 10);
    }
    let guided = ["--use-profile", "bootlift.profile", "steps.c"];
    let printed = scratch.bootlift(&[&guided[..], &["--emit-opt-ir"]].concat());
    assert_eq!(printed.stderr, "");
    for expected in
        ["\"function_entry_count\", i64 2000}", "\"branch_weights\", i32 20, i32 1980}", "ProfileSummary"]
    {
        assert!(printed.stdout.contains(expected), "no {expected}");
    }
    assert_eq!(scratch.build_and_run(&guided).status, 10);

    // This one ends by `proc_exit`.
    let module = r#"(import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32))) (memory (export "memory") 1)
        (func (export "_start") (local i32)
          (loop (br_if 0 (i32.ne (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 78))))
          (call $exit (i32.const 3)))"#;
    scratch.write("m.wat", module).build(&["--profile", "-O0", "m.wat"]);
    assert_eq!(scratch.run("env", &["BOOTLIFT_PROFILE=m.profile", "./program"]).status, 3);
    let printed = scratch.bootlift(&["--use-profile=m.profile", "-O0", "--emit=llvm", "m.wat"]).ok();
    assert!(printed.contains("\"branch_weights\", i32 77, i32 1}"));
}

fn with_variable(scratch: &Scratch, setting: &str, arguments: &[&str]) -> Ran {
    let start = ["-u", "BOOTLIFT_LLVM", setting, env!("CARGO_BIN_EXE_bootlift")];
    scratch.run("env", &[&start, arguments].concat())
}

/// A folder of `opt` and `llc`, which are shell scripts with these bodies.
pub fn fake_tools(scratch: &Scratch, folder: &str, suffix: &str, body: impl Fn(&str) -> String) {
    for tool in ["opt", "llc"] {
        scratch.write_program(&format!("{folder}/{tool}{suffix}"), format!("#!/bin/sh\n{}\n", body(tool)));
    }
}

#[test]
fn llvm_is_found_or_the_message_says_what_to_install() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM);
    let real = scratch.run("llvm-config-19", &["--bindir"]).ok();
    let forward = |tool: &str| format!("exec '{}/{tool}' \"$@\"", real.trim());
    fake_tools(&scratch, "a b;$c/bin", "", forward);
    fake_tools(&scratch, "versioned", "-21", forward);
    fake_tools(&scratch, "old", "", |_| "echo 'Debian LLVM version 14.0.6'".into());
    fake_tools(&scratch, "broken", "-19", |_| "echo 'out of memory' >&2; exit 7".into());
    let build = |setting| with_variable(&scratch, setting, &["--backend=llvm", "-c", "sum.c"]);
    let advice = "apt install llvm-19";
    build("PATH=/nowhere").fails(1, &["'opt' and 'llc' are not on PATH", advice]);
    build("PATH=old").fails(1, &["'old/opt' is LLVM 14, which is too old", advice]);
    build("BOOTLIFT_LLVM=/nowhere").fails(1, &["BOOTLIFT_LLVM is '/nowhere'", advice]);
    build("BOOTLIFT_LLVM=broken").fails(1, &["'broken/opt-19' failed (exit status: 7)\n  out of memory"]);
    assert!(!scratch.path("sum.o").exists());
    build("PATH=old:versioned").ok();
    build("BOOTLIFT_LLVM=a b;$c").ok();
}

#[test]
fn errors_in_the_program_are_reported() {
    let scratch = Scratch::new();
    scratch.write("missing.c", "int missing(void); int main(void) { return missing(); }");
    scratch
        .bootlift(&["--backend=llvm", "-O0", "missing.c"])
        .fails(1, &["`missing`, referenced from missing.c"]);
    scratch.write("asm.c", "void f(void) { __asm__(\"nonsense\"); }\nvoid g(void) { __asm__(\"%3\" ::); }");
    scratch.bootlift(&["--emit=llvm", "asm.c"]).fails(1, &["asm.c:2:", "`%3` names no operand"]);
    scratch.write("asm.c", "void f(void) { __asm__(\"nonsense\"); }");
    scratch
        .bootlift(&["--backend=llvm", "-c", "asm.c"])
        .fails(1, &["invalid instruction mnemonic 'nonsense'"]);
}
