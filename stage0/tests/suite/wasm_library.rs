//! Wasm modules as objects, archives, shared libraries and C, with hosts that gcc, clang, bootlift and Python make.

use std::fs;

use ir::Target;

use crate::macho::assert_libsystem_has;
use crate::support::{HOST, LEVELS, ROOT, Scratch, builds, macho_loader, words};

const EXAMPLE_OUTPUT: &str = "the module says: dividing\n84 / 0 traps: integer divide by zero\n\
                              the module says: dividing\n84 / 2 = 42\nthe sum is 6\n";
const TWINS_OUTPUT: &str =
    "wasm trap: unreachable instruction executed\n    in inner\n    in outer\nchecked\n";
const READER_OUTPUT: &str = "hello: granted, 7 bytes\nhello: embedded, 8 bytes\nthe host goes on\n";
const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"];

/// A folder that holds copies of the files in one of the repository's.
fn with_files(target: Target, folder: &str) -> Scratch {
    let scratch = Scratch::on(target);
    for entry in fs::read_dir(format!("{ROOT}/{folder}")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), scratch.path(entry.file_name())).unwrap();
    }
    scratch
}

fn fixtures(target: Target) -> Scratch {
    with_files(target, "stage0/tests/wasm_library")
}

fn write_each(scratch: &Scratch, arguments: &[&str], outputs: &[&str]) {
    for output in outputs {
        scratch.bootlift(&[arguments, &["--verify", "-o", output]].concat()).ok();
    }
}

fn run_from_gcc(scratch: &Scratch, inputs: &[&str]) -> String {
    scratch.gcc(&[inputs, &STRICT, &["-O1", "-L.", "-Wl,-rpath=$ORIGIN", "-o", "program"]].concat()).ok();
    scratch.run("./program", &[]).ok()
}

#[test]
fn the_example_runs_from_c_and_python() {
    let scratch = with_files(HOST, "examples/library");
    write_each(&scratch, &["calc.wat"], &["calc.h", "calc.o", "libcalc.a", "libcalc.so"]);
    for library in ["calc.o", "libcalc.a", "-lcalc"] {
        assert_eq!(run_from_gcc(&scratch, &["host.c", library]), EXAMPLE_OUTPUT, "{library}");
    }
    assert_eq!(scratch.build_and_run(&["host.c", "libcalc.a"]).ok(), EXAMPLE_OUTPUT);
    let dynamic = ["host.c", "--libc=system", "-L.", "-lcalc", "-Wl,-rpath,$ORIGIN"];
    assert_eq!(scratch.build_and_run(&dynamic).ok(), EXAMPLE_OUTPUT);
    let python = ["-X", "faulthandler", "host.py", "./libcalc.so"];
    assert_eq!(scratch.run("python3", &python).ok(), EXAMPLE_OUTPUT);
}

#[test]
fn two_libraries_share_a_program() {
    let expected = TWINS_OUTPUT;
    for (target, level) in builds() {
        let scratch = fixtures(target);
        write_each(&scratch, &["twin.wat", level, "--prefix=left"], &["left.h", "left.o", "libleft.so"]);
        fs::rename(scratch.path("twin.wat"), scratch.path("right.wat")).unwrap();
        let heap = if level == "-O0" { "--bounds-checks" } else { "-fPIC" };
        write_each(&scratch, &["right.wat", level, heap], &["right.h", "right.o"]);
        assert_eq!(run_from_gcc(&scratch, &["twins.c", "left.o", "right.o"]), expected);
        assert_eq!(run_from_gcc(&scratch, &["twins.c", "-lleft", "right.o"]), expected);
        assert_eq!(scratch.build_and_run(&["twins.c", "left.o", "right.o"]).ok(), expected);
    }
}

#[test]
fn imports_run_on_the_stack_of_the_caller() {
    for (target, level) in builds() {
        let scratch = fixtures(target);
        write_each(&scratch, &["twin.wat", level], &["twin.h", "twin.o"]);
        assert_eq!(run_from_gcc(&scratch, &["stacks.c", "twin.o"]), "checked\n", "{target} {level}");
        assert_eq!(scratch.build_and_run(&["stacks.c", "twin.o"]).ok(), "checked\n", "{target} {level}");
    }
}

#[test]
fn an_object_links_into_a_shared_library() {
    for target in Target::LINUX {
        let scratch = with_files(target, "examples/library");
        for setting in ["-fPIC", "-s"] {
            write_each(&scratch, &["calc.wat", setting], &["calc.h", "calc.o"]);
            scratch.gcc(&["-shared", "-Wl,-z,text,--fatal-warnings", "calc.o", "-o", "libown.so"]).ok();
            assert_eq!(run_from_gcc(&scratch, &["host.c", "-lown"]), EXAMPLE_OUTPUT, "{target} {setting}");
        }
    }
}

#[test]
fn the_handlers_of_a_closed_library_still_pass_signals_on() {
    let host = r#"#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <signal.h>
        #include <unistd.h>
        static void on_fault(int number) { _exit(number != SIGSEGV); }
        int main(void) {
            int (*instantiate)(void);
            void *library = dlopen("./libown.so", RTLD_NOW);
            signal(SIGSEGV, on_fault);
            *(void **)&instantiate = dlsym(library, "empty_instantiate");
            return instantiate() || dlclose(library) || raise(SIGSEGV) ? 2 : 3;
        }"#;
    let scratch = Scratch::new();
    write_each(scratch.write("empty.wat", "(module)").write("host.c", host), &["empty.wat"], &["empty.o"]);
    scratch.gcc(&["-shared", "empty.o", "-o", "libown.so"]).ok();
    run_from_gcc(&scratch, &["host.c"]);
}

#[test]
fn a_library_shows_only_its_prefix_and_needs_only_the_libc() {
    let scratch = fixtures(HOST);
    write_each(&scratch, &["twin.wat"], &["twin.h", "twin.o"]);
    for line in scratch.run("nm", &["-g", "twin.o"]).ok().lines() {
        let (kind, name) = line.trim_start_matches(|it: char| it != ' ').trim().split_once(' ').unwrap();
        let is_libcs = name == "__errno_location" || !name.starts_with("__") && !name.starts_with("bootlift");
        assert!(if matches!(kind, "U" | "w") { is_libcs } else { name.starts_with("twin_") }, "{line}");
    }
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        scratch.run("clang-19", &[&language[..], &STRICT, &["-fsyntax-only", "twin.h"]].concat()).ok();
    }
}

#[test]
fn wasi_works_in_a_library() {
    for target in Target::LINUX {
        let scratch = fixtures(target);
        let reactor =
            ["--target=wasm32-wasi", "-mexec-model=reactor", "-O1", "reader.wasi.c", "-o", "reader.wasm"];
        scratch.run("clang-19", &reactor).ok();
        scratch.write("data/file", "embedded");
        let options = ["reader.wasm", "--dir", "box", "--embed", "data", "--env", "GREETING=hello"];
        write_each(&scratch, &options, &["reader.h", "reader.o"]);
        assert!(run_from_gcc(&scratch, &["reader_host.c", "reader.o"]).starts_with("cannot open a folder"));
        scratch.write("box/file", "granted");
        let expected = READER_OUTPUT;
        assert_eq!(scratch.run("./program", &[]).ok(), expected);
        assert_eq!(scratch.build_and_run(&["reader_host.c", "reader.o"]).ok(), expected);
    }
}

#[test]
fn vectors_pass_both_ways() {
    let module = r#"(import "env" "flip" (func $flip (param v128) (result v128)))
        (func (export "twice") (param v128) (result v128)
          (i8x16.add (call $flip (local.get 0)) (local.get 0)))"#;
    let host = r#"#include "lanes.h"
        static struct lanes_v128 flip(struct lanes_v128 a) { a.bytes[15] = a.bytes[0]; return a; }
        int main(void) {
            struct lanes_v128 a = {{1, 2}};
            if (lanes_instantiate(&(struct lanes_imports){flip}) || lanes_call_twice(a, &a)) return 1;
            return a.bytes[0] != 2 || a.bytes[1] != 4 || a.bytes[15] != 1;
        }"#;
    let scratch = Scratch::new();
    write_each(
        scratch.write("lanes.wat", module).write("host.c", host),
        &["lanes.wat"],
        &["lanes.h", "lanes.o"],
    );
    run_from_gcc(&scratch, &["host.c", "lanes.o"]);
    write_each(&scratch, &["lanes.wat", "--library"], &["lanes.c"]);
    run_as_c(&scratch, &["gcc", "-O1"], &["host.c", "lanes.c"]);
}

#[test]
fn prefixes_are_plain_and_distinct() {
    let scratch = Scratch::new();
    scratch.write("3-d.wat", "(module)").write("3_d.wat", "(module)").write("m.c", "");
    assert!(scratch.bootlift(&["3-d.wat", "--emit=header"]).ok().contains("wasm_3_d_instantiate(void);"));
    scratch
        .bootlift(&["3-d.wat", "3_d.wat", "-o", "both.a"])
        .fails(1, &["already has the prefix 'wasm_3_d'"]);
    scratch.bootlift(&["3-d.wat", "-c", "--prefix", "a b"]).fails(2, &["expected a letter"]);
    scratch.bootlift(&["m.c", "-o", "m.h"]).fails(1, &["needs a wasm input"]);
}

/// Writes the twins, the module of `stacks.c`, and the reader with its folders. `ending` is that of the libraries.
fn write_all(scratch: &Scratch, options: &[&str], ending: &str) {
    let reactor = words("--target=wasm32-wasi -mexec-model=reactor -O1 reader.wasi.c -o reader.wasm");
    scratch.run("clang-19", &reactor).ok();
    scratch.write("data/file", "embedded").write("box/file", "granted");
    let libraries = [
        ("left", "twin.wat"),
        ("right", "twin.wat --bounds-checks"),
        ("twin", "twin.wat"),
        ("reader", "reader.wasm --dir box --embed data --env GREETING=hello"),
    ];
    for (name, line) in libraries {
        let arguments = [&words(line), options, &["--prefix", name]].concat();
        write_each(scratch, &arguments, &[&format!("{name}.h"), &format!("{name}{ending}")]);
    }
}

#[test]
fn libraries_for_macos_run() {
    for (target, level) in Target::MACOS.into_iter().flat_map(|target| LEVELS.map(|level| (target, level))) {
        let scratch = fixtures(target);
        write_all(&scratch, &[level], ".o");
        write_each(&scratch, &["twin.wat", level, "--prefix=left"], &["libleft.a"]);
        assert_eq!(scratch.build_and_run(&words("twins.c libleft.a right.o")).ok(), TWINS_OUTPUT);
        assert_eq!(scratch.build_and_run(&words("stacks.c twin.o")).ok(), "checked\n");
        assert_eq!(scratch.build_and_run(&words("reader_host.c reader.o")).ok(), READER_OUTPUT);
    }
}

#[test]
fn a_library_for_macos_needs_only_libsystem() {
    for (target, backend) in Target::MACOS.into_iter().flat_map(|it| [(it, "native"), (it, "llvm")]) {
        let scratch = fixtures(target);
        write_all(&scratch, &["-O1", "--backend", backend], ".a");
        scratch.clang(&words("-O1 -fno-builtin -fno-stack-protector -c apple_host.c apple_libc.c")).ok();
        let libsystem = macho_loader(target).replace("/loader", "/libSystem.dylib");
        let link = words("-fuse-ld=lld -nostdlib -Wl,-fixup_chains,-dead_strip -o program");
        scratch.clang(&[&link[..], &["apple_host.o", "apple_libc.o", "twin.a", &libsystem]].concat()).ok();
        assert_eq!(scratch.run("./program", &[]).ok(), TWINS_OUTPUT, "{target} {backend}");
        for library in ["twin.a", "reader.a"] {
            let listing = scratch.run("llvm-nm-19", &["-u", library]).ok();
            assert_libsystem_has(target, listing.split_once(".o:\n").unwrap().1);
        }
    }
}

#[test]
fn libraries_through_llvm_run() {
    for target in Target::LINUX {
        let scratch = fixtures(target);
        write_all(&scratch, &["--backend=llvm"], ".o");
        // Only below -O2 is a backtrace exact.
        write_each(&scratch, &words("twin.wat --backend=llvm -O1 --prefix=right"), &["right.o"]);
        write_each(&scratch, &words("twin.wat --backend=llvm -O0 --prefix=left"), &["libleft.so"]);
        assert_eq!(run_from_gcc(&scratch, &words("twins.c left.o right.o")), TWINS_OUTPUT);
        assert_eq!(run_from_gcc(&scratch, &words("twins.c -lleft right.o")), TWINS_OUTPUT);
        assert_eq!(scratch.build_and_run(&words("twins.c left.o right.o")).ok(), TWINS_OUTPUT);
        assert_eq!(run_from_gcc(&scratch, &words("stacks.c twin.o")), "checked\n");
        assert_eq!(run_from_gcc(&scratch, &words("reader_host.c reader.o")), READER_OUTPUT);
    }
}

fn run_as_c(scratch: &Scratch, compiler: &[&str], inputs: &[&str]) -> String {
    scratch.run(compiler[0], &[&compiler[1..], inputs, &["-lm", "-o", "program"]].concat()).ok();
    scratch.run("./program", &[]).ok()
}

#[test]
fn libraries_as_c_run() {
    let scratch = fixtures(HOST);
    write_all(&scratch, &["--library"], ".c");
    for compiler in [&["gcc", "-O2"][..], &["clang-19"]] {
        let run = |inputs| run_as_c(&scratch, compiler, &words(inputs));
        // C has no backtraces.
        assert_eq!(run("twins.c left.c right.c"), "wasm trap: unreachable instruction executed\nchecked\n");
        assert_eq!(run("stacks.c twin.c"), "checked\n");
        assert_eq!(run("reader_host.c reader.c"), READER_OUTPUT);
    }
    scratch.gcc(&words("-c reader.c")).ok();
    let names = scratch.run("nm", &words("-gj --defined-only reader.o")).ok();
    assert!(names.lines().all(|name| name.starts_with("reader_")), "{names}");

    let example = with_files(HOST, "examples/library");
    write_each(&example, &["calc.wat", "--library"], &["calc.h", "calc.c"]);
    for compiler in ["tcc", env!("CARGO_BIN_EXE_bootlift")] {
        assert_eq!(run_as_c(&example, &[compiler], &["host.c", "calc.c"]), EXAMPLE_OUTPUT);
    }
    example.run("clang-19", &words("-Werror -c calc.c")).ok();
}

#[test]
fn a_library_as_c_keeps_the_stores_before_each_of_its_traps() {
    let module = r#"(module (memory (export "memory") 1) (func (export "f") (param i32 i32)
        (i32.store (i32.const 0) (local.get 1)) (i32.store (local.get 0) (i32.const 8))
        (i32.store (i32.const 0) (i32.const 99))))"#;
    let host = r#"#include <stdio.h>
        #include "m.h"
        int main(void) {
            m_instantiate();
            for (int round = 1; round <= 2; round++) {
                int is_trap = m_call_f(1 << 20, round) == M_TRAP_MEMORY_BOUNDS;
                printf("%d %d\n", is_trap, *(char *)m_memory());
            }
        }"#;
    for target in [HOST, Target::X86_64Macos, Target::Aarch64Macos] {
        let scratch = Scratch::on(target);
        write_each(
            scratch.write("m.wat", module).write("host.c", host),
            &["m.wat", "--library"],
            &["m.h", "m.c"],
        );
        assert_eq!(scratch.build_and_run(&["host.c", "m.c"]).ok(), "1 1\n1 2\n", "{target}");
        if target == HOST {
            assert_eq!(run_as_c(&scratch, &["gcc", "-O2"], &["host.c", "m.c"]), "1 1\n1 2\n");
        }
    }
}
