//! `--emit=c`: what is printed must build with each compiler, and then behave as the native executable does.

use ir::Target;

use crate::programs::{self, C_PROGRAMS};
use crate::support::{HOST, Route, Scratch, TESTS, Way, chosen, run_wat};
use crate::{abi, exceptions, language, llvm, random_wasm, wasi};

const fn with(compiler: &'static [&'static str]) -> Way {
    Way { target: HOST, route: Route::C(compiler) }
}

const TCC: Way = with(&["tcc", "-Werror"]);
const GCC: Way = with(&["gcc", "-O2", "-Werror"]);
const CLANG: Way = with(&["clang-19", "-O2", "-Werror", "-Wno-literal-range"]);
const BOOTLIFT: Way = with(&[env!("CARGO_BIN_EXE_bootlift"), "-Werror"]);
const SANITIZED: Way =
    with(&["gcc", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all"]);
const ARM: Way =
    Way { target: Target::Aarch64Linux, route: Route::C(&["aarch64-linux-gnu-gcc", "-O1", "-static"]) };

#[test]
fn cases_from_c() {
    chosen([TCC], [TCC, SANITIZED, BOOTLIFT, CLANG]).into_iter().for_each(language::check_cases);
}

#[test]
fn cases_from_wasm() {
    for (way, level) in chosen([(TCC, "-O2")], [(TCC, "-O0"), (SANITIZED, "-O2"), (BOOTLIFT, "-O2")]) {
        wasi::check_cases(way, level);
    }
}

#[test]
fn the_language_behaves_as_in_native_code() {
    for name in ["atomics", "bit-fields", "calls", "control", "data", "target", "types", "wide"] {
        let source = format!("{TESTS}/language/{name}.c");
        for way in chosen([TCC], [TCC, SANITIZED, ARM]) {
            let expected = Scratch::on(way.target).build_and_run(&["-w", &source]);
            assert_eq!(Scratch::on(way).build_and_run(&["-w", &source]), expected, "{name} {way:?}");
        }
    }
}

/// `va_arg` has already become loads from where the ABI puts each argument.
#[test]
fn aggregates_travel_as_the_abi_says() {
    for (seed, way) in chosen([(15, with(&["gcc"]))], [(15, with(&["clang-19"])), (3, TCC), (7, BOOTLIFT)]) {
        let scratch = Scratch::on(way);
        let checks = abi::write_sources(seed, &scratch);
        let output = scratch.build_and_run(&["-O0", "-w", "caller.c", "callee.c"]).ok();
        assert_eq!(output, format!("{checks} checks"), "seed {seed} {way:?}");
    }
}

#[test]
fn random_modules() {
    for way in chosen([TCC], [TCC, SANITIZED, CLANG]) {
        random_wasm::check_in_one_command(way, 0..2);
    }
}

#[test]
fn exceptions_and_tail_calls() {
    for (way, level) in chosen([(TCC, "-O2")], [(TCC, "-O0"), (GCC, "-O2")]) {
        exceptions::check_cases(way, level);
    }
}

#[test]
fn real_programs() {
    for name in chosen(["lua"], C_PROGRAMS) {
        programs::check_c_program(name, TCC, "-O2");
    }
    for name in chosen(["zlib"], C_PROGRAMS) {
        programs::check_module(name, BOOTLIFT, "-O2");
    }
    programs::check_lua_libraries(BOOTLIFT, "-O0");
    for way in chosen([], [TCC]) {
        programs::check_sqlite_threads(way, "-O2");
    }
}

#[test]
fn c_embeds_a_module() {
    let [host, module] = ["c", "wat"].map(|kind| format!("{TESTS}/wasm/embedding.{kind}"));
    for way in chosen([GCC], [GCC, SANITIZED, BOOTLIFT]) {
        assert_eq!(Scratch::on(way).build_and_run(&[&host, &module]).ok(), "checked\n", "{way:?}");
    }
}

#[test]
fn traps_survive_an_optimizing_compiler() {
    check_kept_traps(&[TCC, GCC, CLANG, BOOTLIFT]);
}

#[test]
fn the_rules_of_wasm_survive_an_optimizing_compiler() {
    chosen([GCC, CLANG], [TCC, GCC, CLANG, ARM]).into_iter().for_each(|way| llvm::check_rules(way, "-O2"));
}

/// An optimizer would like to drop or narrow each of these loads, and to make a loop of the recursion.
pub fn check_kept_traps(ways: &[Way]) {
    let [module, host] = ["wat", "c"].map(|kind| format!("{TESTS}/wasm/kept_traps.{kind}"));
    let expected = Scratch::new().build_and_run(&[&host, &module]).ok();
    assert!(expected.lines().count() > 5 && !expected.contains("no error"), "{expected}");
    for &way in ways {
        assert_eq!(Scratch::on(way).build_and_run(&[&host, &module]).ok(), expected, "{way:?}");
    }
}

#[test]
fn a_trap_ends_a_command() {
    let ran = run_wat(TCC, r#"(func $again (export "_start") (call $again))"#, &[]);
    assert_eq!((ran.status, ran.stderr.as_str()), (134, "wasm trap: call stack exhausted\n"));
}

/// Ten million frames would not fit, and nor would 100,000 with a place for each of the 2,000 values.
#[test]
fn frames_are_small_and_tail_calls_take_none() {
    let step = "(local.set 1 (i64.rotl (i64.load (i32.wrap_i64 (local.get 1))) (local.get 1)))".repeat(1000);
    let text = format!(
        r#"(memory 1)
           (func $deep (param i32) (result i64) (local i64)
             (if (local.get 0) (then (return (call $deep (i32.sub (local.get 0) (i32.const 1))))))
             {step} (local.get 1))
           (func $even (param i32) (result i32)
             (if (local.get 0) (then (return_call $odd (i64.const 1) (local.get 0)))) (i32.const 1))
           (func $odd (param i64 i32) (result i32)
             (return_call $even (i32.sub (local.get 1) (i32.wrap_i64 (local.get 0)))))
           (func (export "_start")
             (drop (call $deep (i32.const 100000)))
             (br_if 0 (call $even (i32.const 10000000)))
             unreachable)"#
    );
    run_wat(TCC, &text, &[]).ok();
}

/// The thread's stack lies just above a guard page, and that above other data.
#[test]
fn a_large_frame_meets_the_guard_page() {
    let each = |part: fn(usize) -> String| (0..1500).map(part).collect::<String>();
    let module = format!(
        r#"(memory 1) (func $deep (export "deep") (call $deep) {} {})"#,
        each(|nth| format!("(i32.const {0}) (v128.load (i32.const {0}))", 16 * nth + 32)),
        each(|_| "v128.store ".into()),
    );
    let scratch = Scratch::on(with(&["gcc"]));
    let ran = scratch.write("m.wat", module).build_and_run(&[
        "-O0",
        "m.wat",
        &format!("{TESTS}/wasm/guard_page.c"),
    ]);
    assert_eq!(ran.ok(), "call stack exhausted\n".repeat(4));
}

#[test]
fn strict_floats_obey_the_environment() {
    let source = format!("{TESTS}/protections/float_environment.c");
    let reference = Scratch::new();
    reference.run("clang-19", &["-w", "-DPRAGMA", &source, "-lm", "-o", "reference"]).ok();
    for way in [GCC, CLANG] {
        let ran = Scratch::on(way).build_and_run(&["-DPRAGMA", &source]);
        assert_eq!(ran, reference.run("./reference", &[]), "{way:?}");
    }
}

#[test]
fn a_module_is_the_same_plain_c_for_every_target() {
    let module = programs::fetched("bzip2.wasm");
    let [text, other] =
        Target::LINUX.map(|target| Scratch::on(target).bootlift(&["-O1", &module, "--emit=c"]).ok());
    assert!(text == other, "the target shows in the output");
    let words: std::collections::HashSet<_> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_extension =
        |word: &&&str| ["asm", "__asm", "__builtin", "__attribute"].iter().any(|it| word.starts_with(it));
    assert_eq!(words.iter().find(is_extension), None);

    let scratch = Scratch::new();
    scratch.write("m.c", text).run("gcc", &["-std=c11", "-c", "m.c"]).ok();
    let symbols = scratch.run("nm", &["--defined-only", "--format=just-symbols", "m.o"]).ok();
    // A static variable in a function has a dot in its symbol.
    let is_bare =
        |name: &&str| !name.starts_with("bl") && !name.starts_with("bootlift_") && !name.contains('.');
    assert_eq!(symbols.lines().filter(is_bare).collect::<Vec<_>>(), ["main"]);
}

#[test]
fn names_are_never_taken_for_c() {
    let text = r#"(func $"*/ int \"x\n??/") (func $main (call 0)) (func $errno (export "_start") (call $main))
                  (memory 1) (data (i32.const 0) "??/\"*/\\1\001")"#;
    run_wat(GCC, text, &[]).ok();
    let source = "#include <stdio.h>\nint write = 1, index, _i0 = 2, bl_u32 = 3;\n\
                  int main(void) { return printf(\"%d\", write + index + _i0 + bl_u32) != 1; }";
    assert_eq!(Scratch::on(GCC).write("p.c", source).build_and_run(&["-O0", "p.c"]).ok(), "6");
}

#[test]
fn what_c_cannot_say_is_refused_by_name() {
    let scratch = Scratch::new();
    for (source, message) in [
        ("int main(void) { __asm__(\"nop\"); }", "p.c:1:18: in `main`: inline assembly"),
        ("int main(void) { return !__builtin_frame_address(0); }", "`main`: the address of a frame"),
        ("void free(void *p) {} int main(void) {}", "`free`: a replacement for the libc's allocator"),
        ("int missing(void); int main(void) { return missing(); }", "undefined symbol `missing`"),
        ("int kept __attribute__((section(\"a\"))); int main(void) {}", "the section 'a'"),
        ("__attribute__((aligned(64))) int main(void) {}", "`main`: a function's alignment"),
        ("__attribute__((stack_protect)) int main(void) {}", "`main`: a stack protector"),
        ("int other;", "undefined symbol `main`"),
    ] {
        scratch.write("p.c", source).bootlift(&["p.c", "-o", "out.c"]).fails(1, &[message]);
        assert!(!scratch.path("out.c").exists());
    }
    scratch.write("p.c", "int main(void) {}").bootlift(&["-c", "p.c"]).ok();
    scratch.bootlift(&["p.c", "-fstack-protector-all", "--emit=c"]).fails(2, &["a stack protector"]);
    scratch.bootlift(&["p.c", "-o", "out.c"]).ok();
    scratch.run("gcc", &["-ffast-math", "out.c"]).fails(1, &["without -ffast-math"]);
    scratch.bootlift(&["p.o", "--emit=c"]).fails(1, &["p.o: an object or an archive"]);
    scratch.bootlift(&["p.c", "--target=aarch64-linux", "-o", "out.c"]).ok();
    scratch.run("gcc", &["out.c"]).fails(1, &["written for aarch64-linux"]);
}

#[test]
fn no_input_is_overwritten() {
    let scratch = Scratch::new();
    let source = "#include \"part.c\"\nint main(void) { return part; }";
    scratch.write("p.c", source).write("part.c", "int part;");
    scratch.bootlift(&["p.c", "-o", "./p.c"]).fails(1, &["would overwrite"]);
    scratch.bootlift(&["p.c", "--emit=c", "-o", "p.c"]).fails(1, &["would overwrite"]);
    scratch.bootlift(&["p.c", "-o", "part.c"]).fails(1, &["would overwrite"]);
    assert_eq!((scratch.read("p.c"), scratch.read("part.c")), (source.into(), "int part;".into()));
}

#[test]
fn functions_with_unusual_declarations_go_to_the_hosts_libc() {
    let source = "#include <signal.h>
        #include <stdlib.h>
        static volatile sig_atomic_t seen;
        static void note(int number) { seen = number; }
        int main(void) { signal(SIGINT, note); raise(SIGINT); _Exit(seen); }";
    assert_eq!(Scratch::on(TCC).write("a.c", source).build_and_run(&["a.c"]).status, 2);
}

#[test]
fn a_fortified_call_is_stopped() {
    let source = "#include <unistd.h>
        int main(int count, char **words) { char room[8]; return read(0, room, 8 + count); }";
    let ran = Scratch::on(TCC).write("a.c", source).build_and_run(&["-O2", "-D_FORTIFY_SOURCE=2", "a.c"]);
    assert_eq!((ran.status, &*ran.stderr), (128 + 6, "a call would overflow its buffer\n"));
}
