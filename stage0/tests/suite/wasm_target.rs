//! C compiled to WebAssembly: run by wasmtime, by node and lifted again, against gcc's and clang's builds.

use std::fmt::Write;

use ir::Target;

use crate::support::{LEVELS, ROOT, Ran, Random, Scratch, TESTS, chosen};
use crate::{language, programs};

const WASM: Target = Target::Wasm32Wasi;
const LEGACY: &str = "--wasm-exceptions=legacy";
const TRAP: i32 = 134;

fn source(name: &str) -> String {
    format!("{TESTS}/{name}.c")
}

fn transcript(ran: Ran) -> String {
    format!("{}{}exit {}\n", ran.stdout, ran.stderr, ran.status)
}

fn in_node(scratch: &Scratch) -> Ran {
    scratch.run("node", &["--no-warnings", &format!("{ROOT}/scripts/run-wasi.mjs"), "program"])
}

/// Lifts `./program` to this machine.
fn lifted(scratch: &Scratch, level: &str) -> Scratch {
    let host = Scratch::new();
    host.write("module.wasm", scratch.read("program")).build(&["module.wasm", level]);
    host
}

fn by_gcc(arguments: &[&str]) -> String {
    let scratch = Scratch::new();
    scratch.gcc(&[arguments, &["-w", "-o", "reference", "-lm"]].concat()).ok();
    transcript(scratch.run("./reference", &[]))
}

/// Compiles with clang and the bundled headers.
fn clang_object(scratch: &Scratch, arguments: &[&str]) {
    let headers = format!("{ROOT}/runtime/include");
    let flags = ["--target=wasm32-wasi", "-nostdinc", "-isystem", &headers, "-w", "-Wno-implicit-int", "-c"];
    scratch.run("clang-19", &[&flags, arguments].concat()).ok();
}

/// wasmtime runs the program at both levels, and node and the lifter run one each.
#[track_caller]
fn check_everywhere(arguments: &[&str], expected: &str) {
    let scratch = Scratch::on(WASM);
    for level in LEVELS {
        let ran = scratch.build_and_run(&[arguments, &["-w", level]].concat());
        assert_eq!(transcript(ran), expected, "{arguments:?} at {level} in wasmtime");
    }
    assert_eq!(transcript(lifted(&scratch, "-O0").run("./program", &[])), expected, "{arguments:?} lifted");
    scratch.build(&[arguments, &["-w", "-O0", LEGACY]].concat());
    assert_eq!(transcript(in_node(&scratch)), expected, "{arguments:?} in node");
}

#[test]
fn cases() {
    for source in language::sources("cases") {
        let expected = std::fs::read_to_string(format!("{}out", source.trim_end_matches('c'))).unwrap();
        check_everywhere(&[&source], &expected);
    }
}

#[test]
fn programs_behave_as_with_gcc() {
    for name in ["language/control", "wasm_target/jumps", "wasm_target/system"] {
        check_everywhere(&[&source(name)], &by_gcc(&[&source(name)]));
    }
}

/// AArch64 has the same `long double`, which the program prints its floats as.
#[test]
fn vectors_become_simd() {
    for name in ["vectors", "vector-sizes"] {
        let (arm, source) = (Scratch::on(Target::Aarch64Linux), source(&format!("language/{name}")));
        arm.gcc(&["-w", "-fsigned-char", &source, "-o", "reference", "-lm"]).ok();
        check_everywhere(&[&source], &transcript(arm.run("./reference", &[])));
    }
}

/// What these print depends on the data model. clang's objects bring its own support routines.
#[test]
fn programs_behave_as_with_clang() {
    let scratch = Scratch::on(WASM);
    let routines = scratch.run("clang-19", &["--target=wasm32-wasi", "-print-libgcc-file-name"]).ok();
    scratch.write("guard.c", "unsigned long __stack_chk_guard;");
    for name in chosen(["calls", "wide"], ["calls", "frames", "types", "wide"]) {
        let source = source(&format!("language/{name}"));
        clang_object(&scratch, &[&source, "-O1", "-o", "clang.o"]);
        let expected = transcript(scratch.build_and_run(&["clang.o", "guard.c", routines.trim()]));
        let status = if name == "types" { 3 } else { 0 };
        assert!(expected.ends_with(&format!("exit {status}\n")), "{expected}");
        check_everywhere(&[&source], &expected);
    }
}

#[test]
fn calls_follow_clangs_convention() {
    let (scratch, source) = (Scratch::on(WASM), source("wasm_target/abi"));
    for (side, flag) in [("caller", "-DCALLER"), ("callee", "-DCALLEE")] {
        clang_object(&scratch, &[&source, flag, "-O1", "-o", &format!("clang-{side}.o")]);
        scratch.bootlift(&[&source, flag, "-w", "-c", "-o", &format!("{side}.o")]).ok();
    }
    let expected = scratch.build_and_run(&["clang-caller.o", "clang-callee.o"]).ok();
    assert_eq!(expected.lines().count(), 16);
    assert_eq!(scratch.build_and_run(&["caller.o", "clang-callee.o"]).ok(), expected);
    assert_eq!(scratch.build_and_run(&["clang-caller.o", "callee.o"]).ok(), expected);
    // Another linker takes the objects, and finds that the types agree.
    let flags = ["--no-entry", "--export-all", "--import-undefined", "--fatal-warnings", "-o", "lld.wasm"];
    scratch.run("wasm-ld-19", &[&flags[..], &["caller.o", "callee.o"]].concat()).ok();
    scratch.bootlift(&["lld.wasm", "--emit=wat"]).ok();
}

#[test]
fn symbols_resolve_alike_in_sources_objects_and_archives() {
    let (symbols, others) = (source("wasm_target/symbols"), source("wasm_target/others"));
    let expected = by_gcc(&[&symbols, &others]);
    check_everywhere(&[&symbols, &others], &expected);
    let scratch = Scratch::on(WASM);
    scratch.write("unused.c", "int missing(void); int main(void) { return missing(); }");
    scratch.bootlift(&["-w", "-O0", "-c", &symbols, &others, "unused.c"]).ok();
    scratch.bootlift(&["others.o", "unused.c", "-o", "libours.a"]).ok();
    scratch.run("ar", &["rc", "libgnu.a", "unused.o", "others.o"]).ok();
    let inputs: [&[&str]; 4] = [
        &["symbols.o", "others.o"],
        &[&others, "symbols.o"],
        &["symbols.o", "-L.", "-lours"],
        &["-w", &symbols, "libgnu.a"],
    ];
    for inputs in inputs {
        assert_eq!(transcript(scratch.build_and_run(inputs)), expected, "{inputs:?}");
    }
    scratch.bootlift(&["unused.o"]).fails(1, &["undefined symbol `missing`, referenced from unused.o"]);
    scratch.bootlift(&["unused.c"]).fails(1, &["undefined symbol `missing`, referenced from unused.c"]);
    scratch
        .bootlift(&["symbols.o", "unused.o"])
        .fails(1, &["duplicate symbol `main`", "symbols.o and unused.o"]);
}

/// A function whose blocks jump anywhere, and pass four variables around in changing order.
fn random_graph(random: &mut Random, name: usize, text: &mut String) {
    let blocks = 2 + random.below(40);
    let _ = writeln!(
        text,
        "unsigned f{name}(unsigned a, int fuel) {{ unsigned b = 1, c = 2, t; long long d = 3;"
    );
    for block in 0..blocks {
        // Near targets make loops that nest and overlap.
        let [x, y, z] = [(); 3].map(|()| match random.below(4) {
            0 => random.below(blocks),
            _ => (block + blocks + random.below(7)).saturating_sub(3) % blocks,
        });
        let work = [
            "t = a, a = b, b = t",
            "t = b, b = c, c = a, a = t",
            "d = d * 3 % 1000003 + c",
            "c ^= d",
            "b = 7",
        ];
        let _ = write!(text, "l{block}: a = a * 69069 + {block}; {}; ", work[random.below(work.len())]);
        let _ = match random.below(4) {
            0 => writeln!(text, "if (--fuel < 0) goto out; goto l{x};"),
            1 => writeln!(text, "if (a >> 20 & 1 && --fuel > 0) goto l{x};"),
            2 => writeln!(text, "if (--fuel < 0) goto out; if (a > b) goto l{x}; else goto l{y};"),
            _ => writeln!(
                text,
                "if (--fuel > 0) switch (a >> 29) {{ case 0: case 3: goto l{x}; case 1: case 5: goto l{y}; \
                 case 2: case 6: goto l{z}; }}"
            ),
        };
    }
    text.push_str("out: return a + 3 * b + 5 * c + d + fuel; }\n");
}

#[test]
fn random_graphs_irreducible_ones_included() {
    const FUNCTIONS: usize = 40;
    for seed in chosen(0..1, 0..8) {
        let (mut random, mut text) = (Random::new(seed), "int printf(const char *, ...);\n".to_string());
        (0..FUNCTIONS).for_each(|name| random_graph(&mut random, name, &mut text));
        let names: String = (0..FUNCTIONS).map(|name| format!("f{name}, ")).collect();
        let _ = write!(
            text,
            "unsigned (*all[])(unsigned, int) = {{ {names} }};\n\
             int main(void) {{ for (unsigned i = 0; i < 8 * {FUNCTIONS}; i++) \
             printf(\"%u\\n\", all[i / 8](i * 2654435761u, 300)); }}"
        );
        let scratch = Scratch::new();
        let path = scratch.write("graphs.c", text).path("graphs.c").display().to_string();
        check_everywhere(&[&path], &by_gcc(&[&path]));
    }
}

/// More values than an engine has locals, which live across more blocks than liveness is worth.
#[test]
fn large_functions_fit() {
    let each = |count, item: fn(usize) -> String| (0..count).map(item).collect::<String>();
    let text = format!(
        "volatile unsigned v = 1; int main(void) {{ unsigned s = 0; {} {} {} {} return s % 100; }}",
        each(1500, |i| format!("unsigned x{i} = v + {i};")),
        each(1500, |i| format!("if (v > {i}) s++;")),
        each(1500, |i| format!("s = s * 3 + x{i};")),
        each(26_000, |_| "s ^= s << 3, s += s >> 5;".into()),
    );
    let scratch = Scratch::on(WASM);
    let path = scratch.write("large.c", text).path("large.c").display().to_string();
    assert_eq!(transcript(in_node(scratch.build(&["-O0", &path]))), by_gcc(&[&path]));
}

#[test]
fn paths_follow_preopens_and_pwd() {
    let scratch = Scratch::on(WASM);
    scratch.write(
        "cat.c",
        "#include <stdio.h>\nint main(int n, char **v) { while (*++v) { FILE *f = fopen(*v, \"r\"); \
         putchar(f ? getc(f) : '-'); } }",
    );
    let host = lifted(scratch.build(&["cat.c"]), "-O0");
    host.write("top", "t").write("a/one", "1").write("b/two", "2");
    let absolute = host.path("a/one").display().to_string();
    assert_eq!(host.run("./program", &["top", &absolute, "a/../b/two", "/top"]).ok(), "t12-");
    host.build(&["module.wasm", "-O0", "--dir", "a::/data", "--dir", "b::/data/inner"]);
    let paths = ["/data/one", "data//inner/./two", "../data/one", "/dataone", "/data/../top", "top"];
    assert_eq!(host.run("./program", &paths).ok(), "121---");
}

#[test]
fn what_wasi_lacks_fails_cleanly() {
    let scratch = Scratch::on(WASM);
    scratch.write(
        "lacks.c",
        "#include <errno.h>\n#include <pthread.h>\n#include <stdlib.h>\n#include <unistd.h>\n\
         int main(void) { pthread_t t; return fork() != -1 || errno != ENOSYS || system(\"true\") != -1 \
         || system(0) || pthread_create(&t, 0, 0, 0) != ENOTSUP; }",
    );
    scratch.build_and_run(&["lacks.c"]).ok();
    scratch.write("abort.c", "#include <assert.h>\nint main(int n, char **v) { assert(n == 2); }");
    scratch.build_and_run(&["abort.c"]).fails(TRAP, &["n == 2", "abort"]);
    scratch.write(
        "deep.c",
        "int main(int n, char **v) { volatile char big[9 << 20]; big[n] = 0; return big[n]; }",
    );
    scratch.build_and_run(&["deep.c"]).fails(TRAP, &["out of bounds"]);
    scratch.build_and_run(&["deep.c", "--wasm-stack=10000000"]).ok();
}

#[test]
fn command_line() {
    let (scratch, hello) = (Scratch::new(), format!("{ROOT}/examples/hello.c"));
    scratch.bootlift(&[&hello, "-o", "hello.wasm"]).ok();
    scratch.bootlift(&[&hello, "--emit=wasm", "-j1", "-o", "same"]).ok();
    assert_eq!(scratch.read("same"), scratch.read("hello.wasm"));
    let text = scratch.bootlift(&[&hello, "--emit=wat"]).ok();
    assert!(text.contains("(func $_start") && !text.contains("v128") && !text.contains("(tag"), "{text}");
    assert!(!scratch.bootlift(&[&hello, "--emit=wat", "-s"]).ok().contains("$_start"));
    assert!(scratch.bootlift(&[&hello, "--target=wasm32-wasi", "-S"]).ok().contains("__stack_pointer"));

    scratch.bootlift(&["hello.wasm", "-o", "hello.wat"]).ok();
    assert_eq!(scratch.read("hello.wat"), text.as_bytes());
    scratch.bootlift(&["hello.wat", "--emit=wasm", "-o", "program"]).ok();
    assert_eq!(in_node(&scratch).ok(), "Hello, world!\n");

    scratch
        .write("bad.wat", "(module (func (result i32)))")
        .write("asm.c", "int main(void) { asm(\"nop\"); }");
    scratch.bootlift(&["bad.wat", "--emit=wasm"]).fails(1, &["bad.wat:1:", "type mismatch"]);
    scratch.bootlift(&["hello.wasm", &hello, "--emit=wasm"]).fails(1, &["only be converted"]);
    scratch.bootlift(&["asm.c", "--emit=wasm"]).fails(1, &["inline assembly at asm.c:1:"]);
    scratch.bootlift(&[&hello, "--emit=wasm", "--target=x86_64-linux"]).fails(2, &["wasm32-wasip1"]);
    scratch.bootlift(&[&hello, "-c", "-o", "native.o"]).ok();
    scratch.bootlift(&["native.o", "--emit=wasm"]).fails(1, &["native.o: not an object for wasm32-wasip1"]);
}

#[test]
fn damaged_objects_are_no_cause_for_panic() {
    let scratch = Scratch::on(WASM);
    scratch.bootlift(&["-w", "-c", &source("wasm_target/others")]).ok();
    scratch.write("main.c", "extern int (*table[])(int); int shared; int main(void) { return table[0](0); }");
    scratch.bootlift(&["-c", "main.c"]).ok();
    let (object, mut random) = (scratch.read("others.o"), Random::new(1));
    for _ in chosen(0..40, 0..400) {
        // The tables are at the two ends, and between them is an array.
        let (mut damaged, distance) = (object.clone(), 8 + random.below(450));
        let at = if random.below(3) == 0 { distance } else { object.len() - distance };
        damaged[at] = random.below(256) as u8;
        let ran = scratch.write("damaged.o", damaged).bootlift(&["-O0", "main.o", "damaged.o"]);
        assert!(ran.status <= 1, "at {at}: {}", ran.stderr);
    }
}

#[test]
fn real_programs() {
    let all = programs::C_PROGRAMS.into_iter().flat_map(|name| LEVELS.map(|level| (name, level)));
    for (name, level) in chosen([("lua", "-O2"), ("bzip2", "-O2")], all) {
        let (scratch, expected) =
            (programs::build_c_program(name, WASM.into(), &[level]), programs::expected_output(name));
        assert_eq!(scratch.run("./program", &[]).ok(), expected, "{name} at {level} in wasmtime");
        if level == "-O2" {
            assert_eq!(lifted(&scratch, level).run("./program", &[]).ok(), expected, "{name} lifted");
            let legacy =
                (name == "lua").then(|| programs::build_c_program(name, WASM.into(), &[level, LEGACY]));
            assert_eq!(in_node(&legacy.unwrap_or(scratch)).ok(), expected, "{name} in node");
        }
    }
}

#[test]
fn real_programs_file_by_file() {
    for (name, level) in chosen([("zlib", "-O2")], [("zlib", "-O2"), ("lua", "-O0")]) {
        programs::check_c_file_by_file(name, WASM.into(), level);
    }
}

#[test]
fn csmith_programs_behave_as_with_clang() {
    language::check_csmith(WASM, if crate::support::is_full_run() { 20 } else { 3 });
}

#[test]
fn descriptor_sets_tell_all_descriptors_apart() {
    let source = "#include <sys/select.h>
        int main(int argc, char **argv) {
            fd_set set;
            FD_ZERO(&set);
            FD_SET(argc + 39, &set);
            int count = 0;
            for (int fd = 0; fd < FD_SETSIZE; fd++)
                count += FD_ISSET(fd, &set);
            return count != 1;
        }";
    let scratch = Scratch::on(WASM);
    scratch.write("sets.c", source);
    scratch.build_and_run(&["sets.c"]).ok();
}
